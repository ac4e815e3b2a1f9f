//! All tests are in this one binary, because each binary has to link Polars.

mod cli;
mod cost;
mod docs;
mod files;
mod knobs;
mod naive;
mod pitfalls;
mod property;
mod python;
mod recorded;
mod repl;
mod screens;
mod support;
mod terminal;
mod translate;

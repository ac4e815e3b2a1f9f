//! All tests are in this one binary, because each binary has to link Polars.

mod cli;
mod docs;
mod naive;
mod property;
mod recorded;
mod repl;
mod screens;
mod support;
mod terminal;

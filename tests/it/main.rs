//! All tests are in this one binary, because each binary has to link Polars.

mod cli;
mod content;
mod cost;
mod dialects;
mod docs;
mod export;
mod files;
mod fuzz;
mod grader;
mod knobs;
mod limits;
mod naive;
mod packs;
mod pitfalls;
mod property;
mod python;
mod quick;
mod recorded;
mod repl;
mod screens;
mod servers;
mod spark;
mod support;
mod terminal;
mod tokens;
mod translate;

//! framewalk makes Spark's window functions visible.
//!
//! The life of a query such as `SELECT rank() OVER (ORDER BY amount) FROM sales`:
//!
//! 1. A front end (`cli`, `repl` or `tui`) hands the text to a `session`, which holds the tables and variables.
//! 2. `sql` or `pyspark` reads it into the syntax that both languages share.
//! 3. `plan::analysis` decides what it means: columns, Spark's types and casts, the default frame.
//! 4. `engine` runs the plan on Polars, and hands each window call to `window`.
//! 5. `window` sorts the rows into a layout of partitions and peers, on which each frame is a range.
//! 6. `walk` reads that same layout to say why any one row got its value.
//!
//! The crate is the `framewalk` program. Its public items are [`main`] and the [`Allocator`] to run it with.

#![warn(unreachable_pub)]

mod assist;
mod cli;
mod console;
mod cost;
mod course;
mod diagnostic;
mod engine;
mod export;
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod internal;
mod memory;
mod parallel;
mod pitfalls;
mod plan;
mod pyspark;
mod repl;
mod rewrite;
mod session;
mod spark;
mod sql;
mod store;
mod translate;
mod tui;
mod value;
mod walk;
mod window;

use std::process::ExitCode;

pub use memory::Allocator;

/// Queries are trees, walked by recursion. The limits on their depth fit a stack of this size, of which only the
/// part in use takes memory. Freeing a Python list that is nested a million deep needs the most.
const STACK_BYTES: usize = 256 << 20;

/// Runs the `framewalk` command with the arguments of this process.
pub fn main() -> ExitCode {
    memory::report_refusals();
    on_large_stack(cli::main)
}

fn large_stack() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(STACK_BYTES)
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = large_stack().spawn_scoped(scope, work);
        thread.expect("the system can start a thread").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

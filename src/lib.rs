//! framewalk makes Spark's window functions visible.
//!
//! The life of a query such as `SELECT rank() OVER (ORDER BY amount) FROM sales`:
//!
//! 1. A front end in `ui` hands the text to a `session`, which holds the tables and variables.
//! 2. `language::sql` or `language::pyspark` reads it into the syntax that both languages share.
//! 3. `plan::analysis` decides what it means, by the rules of a `plan::dialect`: columns, types, casts, the default frame.
//! 4. `engine` runs the plan on Polars columns, and hands each window call to `engine::window`.
//! 5. That sorts the rows into a layout of partitions and peers, on which each frame is a range.
//! 6. `explain::walk` lays the same rows out by the same code, to say why any one row got its value.
//!
//! The crate is the `framewalk` program. Its public items are [`main`] and the [`Allocator`] to run it with.

#![warn(unreachable_pub)]

mod allocator;
mod clock;
mod course;
mod diagnostic;
mod engine;
mod explain;
mod io;
mod language;
mod memory;
mod parallel;
mod plan;
mod session;
mod ui;
mod value;

use std::process::ExitCode;

pub use crate::allocator::Allocator;
#[cfg(feature = "internal")]
#[doc(hidden)]
pub use crate::ui::internal;

/// Queries are trees, walked by recursion. The limits on their depth fit a stack of this size, of which only the
/// part in use takes memory. Freeing a Python list that is nested a million deep needs the most.
const STACK_BYTES: usize = 256 << 20;

/// Runs the `framewalk` command with the arguments of this process.
pub fn main() -> ExitCode {
    memory::report_refusals();
    on_large_stack(ui::cli::main)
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

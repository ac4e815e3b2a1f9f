//! Runs a plan on Polars.

mod functions;

/// What a result depends on besides its plan.
#[derive(Clone, Debug)]
pub struct Settings {
    /// `spark.sql.ansi.enabled`.
    pub ansi: bool,
    /// The timestamp that `current_timestamp()` gives.
    pub now: i64,
}

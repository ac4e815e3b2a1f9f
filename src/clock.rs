//! The time now. Nothing else asks the system for it.

/// The present moment as a timestamp.
pub(crate) fn now() -> i64 {
    chrono::Utc::now().timestamp_micros()
}

/// The same, in seconds.
pub(crate) fn seconds() -> i64 {
    now() / 1_000_000
}

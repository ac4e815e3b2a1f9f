//! All tests are in this one binary, because each binary has to link Polars.

mod recorded;
mod support;

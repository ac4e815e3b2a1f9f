//! All tests are in this one binary, because each binary has to link Polars.

mod naive;
mod property;
mod recorded;
mod support;

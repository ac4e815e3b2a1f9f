mod diagnostic;
mod engine;
mod plan;
mod pyspark;
mod sql;
mod value;

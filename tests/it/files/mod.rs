//! The user's own files, in and out.

mod boxes;
mod delimited;
#[cfg(unix)]
mod inputs;
mod json;
mod large;
mod output;
mod saved;
pub mod spark;
pub mod values;

use itertools::Itertools;
use serde_json::Value;

use crate::support::{Output, framewalk};

/// The table that most tests here spell in one way or another.
const CLEAN: &str = r#"rep string, sale_date date, amount double, zip string
["Zoë","2026-01-31",1234.5,"01234"]
["Ben","2026-02-03",null,"98765"]"#;

fn saved(name: &str) -> String {
    format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn open(path: &str, options: &str) -> Output {
    let table = format!("t={path}");
    let options = shlex::split(options).unwrap();
    let options = options.iter().map(String::as_str);
    framewalk(
        &["run", "--format", "json", "-e", "SELECT * FROM t", "--table", &table]
            .into_iter()
            .chain(options)
            .collect_vec(),
    )
}

/// Saves `bytes` as a file of this name, and selects all of it.
fn load(name: &str, bytes: impl AsRef<[u8]>, options: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    open(folder.path().join(name).to_str().unwrap(), options)
}

/// A line of names with their types, and a line for each row.
#[track_caller]
fn table(output: Output) -> String {
    let table: Value = serde_json::from_str(&output.success()).unwrap();
    let column = |column: &Value| format!("{} {}", column["name"].as_str().unwrap(), column["type"].as_str().unwrap());
    let names = table["columns"].as_array().unwrap().iter().map(column).join(", ");
    std::iter::once(names).chain(table["rows"].as_array().unwrap().iter().map(Value::to_string)).join("\n")
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} is not all in: {text}");
}

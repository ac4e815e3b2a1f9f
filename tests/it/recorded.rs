//! Holds framewalk against the answers that real Spark gave, in `tests/spark/*.jsonl`.

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::support::{Output, on_program};

#[derive(Deserialize)]
pub struct Case {
    pub id: String,
    pub lang: String,
    pub program: String,
    /// The tables shown, or None if Spark refuses the program.
    pub expect: Option<Vec<Expected>>,
}

#[derive(Deserialize)]
pub struct Expected {
    pub columns: Value,
    pub rows: Vec<Value>,
    pub ordered: bool,
}

/// The cases of the files whose names start with `prefix`.
pub fn cases(prefix: &str) -> Vec<Case> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/spark")).unwrap();
    let files = folder.map(Result::unwrap).filter(|file| {
        file.file_name().to_str().is_some_and(|name| name.starts_with(prefix) && name.ends_with(".jsonl"))
    });
    let texts: Vec<String> = files.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
    let cases: Vec<Case> =
        texts.iter().flat_map(|text| text.lines()).map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!cases.is_empty(), "no recorded cases in {prefix}*");
    cases
}

pub fn same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_value(a, b)),
        _ if a.is_f64() || b.is_f64() => {
            a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * a.abs().max(1.0))
        }
        _ => a == b,
    }
}

/// How the output of `run --format json` on a translation or a rewrite of the case differs from Spark's answer.
pub fn difference(case: &Case, output: &Output) -> Option<String> {
    compare(case, output, true)
}

fn compare(case: &Case, output: &Output, translated: bool) -> Option<String> {
    let Some(expected) = &case.expect else {
        let taught =
            output.status == 1 && output.stderr.contains("help:") && !output.stderr.contains("does not support");
        return (!taught)
            .then(|| format!("Spark refuses this, but the status is {}: {}", output.status, output.stderr));
    };
    if output.status != 0 {
        return Some(output.stderr.clone());
    }
    let mut tables: Vec<Value> = output.json_lines().into_iter().filter(|line| line.get("columns").is_some()).collect();
    let mut expected: Vec<&Expected> = expected.iter().collect();
    // Only SQL answers a change of a setting with a table, so a translation has more of them or fewer.
    let is_setting = |row: &Value| row[0].as_str().is_some_and(|key| key.starts_with("spark.sql."));
    if translated {
        tables.retain(|table| !is_setting(&table["rows"][0]));
        expected.retain(|table| !table.rows.first().is_some_and(is_setting));
    }
    if tables.len() != expected.len() {
        return Some(format!("{} tables, and Spark shows {}", tables.len(), expected.len()));
    }
    expected.iter().zip(&tables).find_map(|(expected, table)| table_difference(expected, table))
}

fn table_difference(expected: &Expected, table: &Value) -> Option<String> {
    if table["columns"] != expected.columns {
        return Some(format!("the columns are {}, and Spark's are {}", table["columns"], expected.columns));
    }
    let mut rows = table["rows"].as_array()?.clone();
    for row in &expected.rows {
        let candidates = if expected.ordered { 1 } else { rows.len() };
        match rows.iter().take(candidates).position(|other| same_value(row, other)) {
            Some(at) => drop(rows.remove(at)),
            None => return Some(format!("Spark has the row {row}, and we have {:?}", rows.first())),
        }
    }
    rows.first().map(|row| format!("Spark lacks the row {row}"))
}

#[test]
fn every_recorded_case_agrees_with_spark() {
    let fault = |case: &Case| {
        compare(case, &on_program(&["run", "--format", "json"], &case.lang, &case.program), false)
            .map(|fault| format!("{}: {fault}", case.id))
    };
    let faults: Vec<String> = cases("").par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{} cases differ:\n{}", faults.len(), faults.join("\n"));
}

//! `spark.read`, against what real Spark made of the same files.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Deserialize;

use super::{assert_says, saved};
use crate::recorded::{Case, Outcome, fault};
use crate::support::{Output, on_program};

#[derive(Deserialize)]
struct Reading {
    #[serde(flatten)]
    case: Case,
    files: BTreeMap<String, String>,
    encoding: Option<String>,
}

fn run<'a>(program: &str, files: impl IntoIterator<Item = (&'a str, Vec<u8>)>) -> Output {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let [data, saved] = [folder.path().display().to_string(), saved(".")].map(|path| path.replace('\\', "/"));
    on_program(&["run", "--format", "json"], "py", &program.replace("DATA", &data).replace("SAVED", &saved))
}

fn readings() -> Vec<Reading> {
    let lines = std::fs::read_to_string(saved("spark_read.jsonl")).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn outcome(Reading { case, files, encoding }: &Reading) -> Outcome {
    let encoding = encoding_rs::Encoding::for_label(encoding.as_deref().unwrap_or("utf-8").as_bytes()).unwrap();
    run(&case.program, files.iter().map(|(name, text)| (name.as_str(), encoding.encode(text).0.into()))).outcome()
}

/// What framewalk says of the files that Spark refuses.
pub fn refusals() -> Vec<Outcome> {
    readings().iter().filter(|reading| reading.case.expect.is_none()).map(outcome).collect()
}

#[test]
fn each_file_is_read_as_spark_reads_it_or_else_refused() {
    let described =
        |reading: &Reading| Some(format!("{}: {}", reading.case.id, fault(&reading.case, &outcome(reading))?));
    let faults: Vec<String> = readings().par_iter().filter_map(described).collect();
    assert!(faults.is_empty(), "{} cases differ:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn what_is_lacking_is_named_and_what_spark_hides_is_said() {
    let read = |call: &str| run(&format!("spark.read.{call}.show()"), [("t.csv", b"1\nx\n".to_vec())]);
    assert_says(&read("option('lineSep', ';').csv('DATA/t.csv')").refusal(), &["the option `lineSep`"]);
    assert_says(&read("option('headers', True).csv('DATA/t.csv')").refusal(), &["did you mean `header`"]);
    assert_says(&read("csv('DATA/t.csv', delimiter=';')").refusal(), &["unexpected keyword argument 'delimiter'"]);
    assert_says(&read("csv('s3a://bucket/t.csv')").refusal(), &["not on this computer"]);
    assert_says(&read("csv('DATA/t.csv', 'n int')").stderr, &["\"x\" in `n` is no INT, so it is NULL"]);
}

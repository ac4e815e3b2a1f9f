//! Holds framewalk against the answers that real Spark gave, in `tests/spark/*.jsonl`.

use std::collections::HashSet;
use std::sync::LazyLock;

use framewalk::internal::{Session, error_classes, function_names, generator_names};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Case {
    pub id: String,
    pub lang: String,
    pub program: String,
    /// The tables shown, or None if Spark refuses the program.
    pub expect: Option<Vec<Expected>>,
    /// Spark's error class.
    error: Option<String>,
    /// For a refusal in which we name no class: words of our message, which hold it to its reason.
    says: Option<String>,
    /// We say that framewalk does not support this, whatever Spark does.
    #[serde(default)]
    pub unsupported: bool,
    /// The name of its file, without the extension.
    #[serde(skip)]
    file: String,
}

#[derive(Deserialize)]
pub struct Expected {
    pub columns: Value,
    pub rows: Vec<Value>,
    pub ordered: bool,
}

/// What `run --format json` prints, or the error.
pub type Outcome = Result<String, String>;

pub static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let mut cases = Vec::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/spark")).unwrap() {
        let path = entry.unwrap().path();
        let file = path.file_stem().unwrap().to_str().unwrap();
        let case = |line| Case { file: file.to_owned(), ..serde_json::from_str(line).unwrap() };
        cases.extend(std::fs::read_to_string(&path).unwrap().lines().map(case));
    }
    cases
});

/// The cases of one file.
pub fn cases(file: &str) -> Vec<&'static Case> {
    let cases: Vec<&Case> = CASES.iter().filter(|case| case.file == file).collect();
    assert!(!cases.is_empty(), "no recorded cases in {file}");
    cases
}

/// The cases that Spark and framewalk both answer.
pub fn answered() -> Vec<&'static Case> {
    CASES.iter().filter(|case| case.expect.is_some() && !case.unsupported).collect()
}

/// `language` is `sql` or `py`.
pub fn run(language: &str, program: &str) -> Outcome {
    Session::default().run_as(&format!("case.{language}"), program)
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

/// How what a translation of the case shows differs from Spark's answer.
pub fn difference(case: &Case, outcome: &Outcome) -> Option<String> {
    let json = match outcome {
        Ok(json) => json,
        Err(error) => return Some(error.clone()),
    };
    // Only SQL answers a change of a setting with a table, so a translation has more of them or fewer.
    let is_setting = |row: &Value| row[0].as_str().is_some_and(|key| key.starts_with("spark.sql."));
    let expected = case.expect.iter().flatten().filter(|table| !table.rows.first().is_some_and(is_setting));
    tables_difference(expected.collect(), tables(json).filter(|table| !is_setting(&table["rows"][0])).collect())
}

fn tables(json: &str) -> impl Iterator<Item = Value> {
    let lines = json.lines().map(|line| serde_json::from_str::<Value>(line).expect("each line is JSON"));
    lines.filter(|line| line.get("columns").is_some())
}

fn named_class(error: &str) -> Option<&str> {
    error.split_once("note: Spark reports this as ")?.1.split_whitespace().next()
}

pub fn fault(case: &Case, outcome: &Outcome) -> Option<String> {
    match (outcome, &case.expect) {
        (Err(error), _) if error.contains("framewalk does not support") => (!case.unsupported).then(|| error.clone()),
        _ if case.unsupported => Some(format!("this is marked as unsupported, but gives {outcome:?}")),
        (Ok(json), Some(expected)) => tables_difference(expected.iter().collect(), tables(json).collect()),
        (Ok(json), None) => Some(format!("Spark refuses this, and we answer {json}")),
        (Err(error), Some(_)) => Some(error.clone()),
        (Err(error), None) => refusal_fault(case, error).map(|fault| format!("{fault}: {error}")),
    }
}

fn refusal_fault(case: &Case, error: &str) -> Option<String> {
    let class = case.error.as_deref().expect("a case has an answer or an error");
    // We may leave the subclass out.
    let is_sparks =
        |named: &str| class.strip_prefix(named).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    match (named_class(error), &case.says) {
        _ if !error.contains("help:") => Some("there is no way out".to_owned()),
        (Some(named), _) => (!is_sparks(named)).then(|| format!("Spark reports {class}")),
        (None, Some(words)) => (!error.contains(words)).then(|| format!("the reason is no longer \"{words}\"")),
        (None, None) => Some(format!("name the class {class}, or give the case a \"says\"")),
    }
}

fn tables_difference(expected: Vec<&Expected>, tables: Vec<Value>) -> Option<String> {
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
    let described = |case: &Case| Some(format!("{}: {}", case.id, fault(case, &run(&case.lang, &case.program))?));
    let faults: Vec<String> = CASES.par_iter().filter_map(described).collect();
    assert!(faults.is_empty(), "{} cases differ:\n{}", faults.len(), faults.join("\n"));
}

/// With the test above, and that of `spark.read`, this shows that Spark gives each class where we do.
#[test]
fn each_error_class_that_we_can_name_is_named_in_a_recorded_case() {
    let refused = CASES.par_iter().filter(|case| case.error.is_some()).map(|case| run(&case.lang, &case.program));
    let outcomes: Vec<Outcome> = refused.chain(crate::files::spark::refusals()).collect();
    let named: HashSet<&str> = outcomes.iter().filter_map(|outcome| named_class(outcome.as_ref().err()?)).collect();
    let unconfirmed: Vec<&str> = error_classes("spark").into_iter().filter(|class| !named.contains(class)).collect();
    assert!(unconfirmed.is_empty(), "record a case for {unconfirmed:?}");
}

#[test]
fn each_function_and_operator_is_in_the_plan_of_a_case_that_spark_has_answered() {
    let calls = |case: &&Case| Session::default().calls(&format!("case.{}", case.lang), &case.program);
    let mut called: HashSet<&str> = answered().par_iter().flat_map_iter(calls).collect();
    // Analysis turns a function that makes rows into an operator, which leaves only the text to go by.
    let is_written = |name: &&str| answered().iter().any(|case| case.program.contains(&format!("{name}(")));
    called.extend(generator_names().into_iter().filter(is_written));
    // A function with several names must also have been written under each.
    let is_word = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let programs = answered().iter().map(|case| case.program.to_lowercase()).collect::<String>();
    let is_recorded = |name: &&str| called.contains(name) && (!is_word(name) || programs.contains(name));
    let unrecorded: Vec<&str> = function_names().into_iter().filter(|name| !is_recorded(name)).collect();
    assert!(unrecorded.is_empty(), "record a case for {unrecorded:?}");
}

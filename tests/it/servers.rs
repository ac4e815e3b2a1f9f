//! Holds framewalk against the answers that real PostgreSQL and MySQL gave, in `tests/sql/*.jsonl`.

use std::collections::HashSet;
use std::sync::LazyLock;

use framewalk::internal::{Session, error_classes};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::recorded::{Expected, Outcome, same_value};

#[derive(Deserialize)]
struct Case {
    id: String,
    dialect: String,
    program: String,
    /// The tables shown, or None if the server refuses the program.
    expect: Option<Vec<Expected>>,
    /// Its SQLSTATE, or MySQL's number.
    error: Option<String>,
    /// We say that framewalk does not support this, whatever the server does.
    #[serde(default)]
    unsupported: bool,
}

static OUTCOMES: LazyLock<Vec<(Case, Outcome)>> = LazyLock::new(|| {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sql")).unwrap();
    let text: String = files.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    let run = |line: &str| {
        let case: Case = serde_json::from_str(line).unwrap();
        let outcome = Session::in_dialect(&case.dialect).run_as("case.sql", &case.program);
        (case, outcome)
    };
    text.par_lines().map(run).collect()
});

fn named_class(outcome: &Outcome) -> Option<&str> {
    outcome.as_ref().err()?.split_once(" reports this as ")?.1.split_whitespace().nth(1)
}

fn fault(case: &Case, outcome: &Outcome) -> Option<String> {
    match (outcome, &case.expect) {
        (Err(error), _) if error.contains("framewalk does not support") => (!case.unsupported).then(|| error.clone()),
        _ if case.unsupported => Some(format!("this is marked as unsupported, but gives {outcome:?}")),
        (Ok(json), None) => Some(format!("the server refuses this, and we answer {json}")),
        (Ok(json), Some(expected)) => {
            let tables: Vec<Value> = json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
            let same = tables.len() == expected.len() && expected.iter().zip(&tables).all(|(a, b)| same_table(a, b));
            (!same).then(|| format!("the server answers otherwise than {json}"))
        }
        (Err(error), Some(_)) => Some(error.clone()),
        (Err(error), None) if !error.contains("help:") => Some(format!("there is no way out: {error}")),
        (Err(error), None) => named_class(outcome)
            .filter(|named| case.error.as_deref() != Some(named))
            .map(|_| format!("the server reports {:?}: {error}", case.error)),
    }
}

/// The types are left out, since the clients name them by their protocols and not as SQL does.
fn same_table(expected: &Expected, table: &Value) -> bool {
    let names =
        |columns: &Value| columns.as_array().unwrap().iter().map(|column| column["name"].clone()).collect::<Vec<_>>();
    let mut rows = table["rows"].as_array().unwrap().clone();
    let has = |row: &Value| {
        let candidates = if expected.ordered { 1 } else { rows.len() };
        rows.iter().take(candidates).position(|other| same_value(row, other)).map(|at| rows.remove(at)).is_some()
    };
    names(&expected.columns) == names(&table["columns"]) && expected.rows.iter().all(has) && rows.is_empty()
}

#[test]
fn every_recorded_case_agrees_with_its_server() {
    let described = |(case, outcome): &(Case, Outcome)| Some(format!("{}: {}", case.id, fault(case, outcome)?));
    let faults: Vec<String> = OUTCOMES.iter().filter_map(described).collect();
    assert!(faults.is_empty(), "{} cases differ:\n{}", faults.len(), faults.join("\n"));
}

/// With the test above, this shows that the server gives each code where we do.
#[test]
fn each_error_code_that_we_can_name_is_named_in_a_recorded_case() {
    let named: HashSet<&str> = OUTCOMES.iter().filter_map(|(_, outcome)| named_class(outcome)).collect();
    let codes = ["postgres", "mysql"].into_iter().flat_map(error_classes);
    let unconfirmed: Vec<&str> = codes.filter(|code| !named.contains(code)).collect();
    assert!(unconfirmed.is_empty(), "record a case for {unconfirmed:?}");
}

/// A translation is refused unless it gives the original's rows, so this shows that common answers have each form.
#[test]
fn most_blind_programs_translate_to_the_other_engines() {
    let answered = OUTCOMES.iter().filter(|(case, outcome)| case.id.contains("-b1-") && outcome.is_ok());
    let cases: Vec<&Case> = answered.map(|(case, _)| case).collect();
    for form in ["sql", "pyspark", "postgres", "mysql"] {
        let translates =
            |case: &&&Case| Session::in_dialect(&case.dialect).translate_to("case.sql", &case.program, form).is_ok();
        let count = cases.par_iter().filter(translates).count();
        assert!(2 * count > cases.len(), "{form}: {count} of {}", cases.len());
    }
}

//! The line at fault and the reason, through `drill grade`.

use rayon::prelude::*;
use serde_json::Value;

use crate::support::framewalk;

fn grade(drill: &str, form: &str, program: &str) -> Value {
    framewalk(&["drill", "grade", drill, "--lang", form, "--repair", "--format", "json", "-e", program])
        .json_lines()
        .remove(0)
}

/// Its writer says which lines are at fault.
#[test]
fn wrong_answers_that_were_written_blind_get_their_line() {
    let fault = |line: &str| {
        let case: Value = serde_json::from_str(line).unwrap();
        let [drill, form, program] = ["drill", "form", "program"].map(|field| case[field].as_str().unwrap());
        let verdict = grade(drill, form, program);
        let is_right = case["lines"].as_array().unwrap().contains(&verdict["line"]);
        (verdict["passed"] == true || !is_right).then(|| format!("{}: {verdict}", case["id"]))
    };
    let faults: Vec<_> = include_str!("../tutor/wrong.jsonl").par_lines().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_repair_passes_and_names_its_kind() {
    let wrong = "SELECT a.harbour, max(a.depth)\nFROM moorings a\nLEFT JOIN moorings b ON b.harbour = a.harbour AND b.depth > a.depth\nGROUP BY a.harbour";
    for form in ["sql", "postgres", "mysql"] {
        let verdict = grade("second-deepest", form, wrong);
        assert_eq!((&verdict["mistake"], &verdict["line"]), (&"join-kind".into(), &3.into()), "{verdict}");
        assert!(verdict["reason"].as_str().unwrap().contains("keeps it with NULLs"), "{verdict}");
        assert_eq!(grade("second-deepest", form, verdict["repair"].as_str().unwrap())["passed"], true);
    }
}

#[test]
fn without_a_repair_only_the_difference_is_told() {
    let right = "SELECT DISTINCT harbour, depth FROM moorings QUALIFY dense_rank() OVER (PARTITION BY harbour ORDER BY depth DESC) = 2";
    let doubled = format!("SELECT harbour, depth FROM ({right}) CROSS JOIN (SELECT explode(array(1, 2))) ORDER BY 1");
    let shifted = format!("SELECT upper(harbour), depth FROM ({right})");
    assert!(grade("second-deepest", "sql", &doubled)["reason"].as_str().unwrap().contains("repeated"));
    let verdict = grade("second-deepest", "sql", &shifted);
    let reason = verdict["reason"].as_str().unwrap();
    assert!(
        verdict["line"].is_null() && reason.starts_with("Only harbour differs. It is computed on line 1"),
        "{verdict}"
    );
}

#[test]
fn a_right_answer_passes_with_its_engines_digits_and_habits() {
    let average = crate::content::solutions(&crate::content::text("drills", "daily-loaves"), "mysql").remove(0);
    assert_eq!(grade("daily-loaves", "mysql", &average)["passed"], true);
    let distinct_on = "SELECT DISTINCT ON (a.harbour) a.harbour, a.depth FROM moorings a JOIN moorings b ON b.harbour = a.harbour AND b.depth > a.depth ORDER BY a.harbour, a.depth DESC";
    assert_eq!(grade("second-deepest", "postgres", distinct_on)["passed"], true);
}

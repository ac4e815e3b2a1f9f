//! Reads the built-in lessons and drills as text, apart from the product's own reader.

use std::path::PathBuf;

use crate::support::framewalk;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/lessons");

/// The ids on a shelf, by its command: `learn` or `drill`.
pub fn ids(command: &str) -> Vec<String> {
    let listed = framewalk(&[command, "list", "--format", "json"]).json_lines();
    listed.iter().map(|line| line["id"].as_str().unwrap().to_owned()).collect()
}

pub fn files(shelf: &str) -> Vec<(PathBuf, String)> {
    let paths = std::fs::read_dir(format!("{FOLDER}/{shelf}")).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

pub fn text(shelf: &str, id: &str) -> String {
    let is_it = |(path, _): &(PathBuf, String)| {
        path.file_stem().unwrap().to_str().unwrap().trim_start_matches(|c: char| c.is_ascii_digit() || c == '-') == id
    };
    files(shelf).into_iter().find(is_it).unwrap().1
}

/// The solution of each exercise in a file. `language` is `sql` or `python`.
pub fn solutions(text: &str, language: &str) -> Vec<String> {
    let block =
        |section: &str| Some(section.split_once(&format!("```{language}\n"))?.1.split_once("```")?.0.to_owned());
    text.split("\n### Solution").skip(1).map(|section| block(section).unwrap()).collect()
}

/// All of it takes minutes, and is a step of `.ci/run`.
#[test]
fn check_finds_no_fault_in_a_sample_of_the_built_in_pack() {
    let all = [ids("learn"), ids("drill")].concat();
    let arguments: Vec<&str> =
        ["check", "--strict", FOLDER].into_iter().chain(all.iter().step_by(12).map(String::as_str)).collect();
    assert!(framewalk(&arguments).success().starts_with("No faults"));
}

#[test]
fn there_are_enough_lessons_and_drills_of_each_level() {
    assert!(ids("learn").len() >= 31);
    let drills = framewalk(&["drill", "list", "--format", "json"]).json_lines();
    let count = |level: &str| drills.iter().filter(|drill| drill["level"] == level).count();
    assert!(
        drills.iter().all(|drill| drill["asked_as"] != "")
            && drills.len() >= 91
            && count("easy") >= 18
            && count("medium") >= 23
            && count("hard") >= 14
    );
}

#[test]
fn spark_has_answered_each_solution_as_it_stands() {
    let recorded = crate::recorded::cases("solutions");
    let stale = |solution: &&serde_json::Value| {
        !recorded.iter().any(|case| solution["program"] == case.program && case.expect.is_some())
    };
    let solutions = framewalk(&["check", "--solutions"]).json_lines();
    let stale: Vec<_> = solutions.iter().filter(stale).map(|solution| &solution["id"]).collect();
    assert!(solutions.len() > 200 && stale.is_empty(), "record these again, as docs/testing.md says: {stale:?}");
}

#[test]
fn each_server_has_answered_each_solution_as_it_stands() {
    for dialect in ["postgres", "mysql"] {
        let path = format!("{}/tests/sql/{dialect}-solutions.jsonl", env!("CARGO_MANIFEST_DIR"));
        let case = |line: &str| serde_json::from_str::<serde_json::Value>(line).unwrap();
        let recorded: Vec<_> =
            std::fs::read_to_string(path).unwrap().lines().map(case).filter(|case| case["expect"].is_array()).collect();
        let solutions = framewalk(&["check", "--solutions", "--dialect", dialect]).json_lines();
        let is_stale =
            |solution: &&serde_json::Value| !recorded.iter().any(|case| case["program"] == solution["program"]);
        let stale: Vec<_> = solutions.iter().filter(is_stale).map(|solution| &solution["id"]).collect();
        assert!(solutions.len() > 100 && stale.is_empty(), "record these again on {dialect}: {stale:?}");
    }
}

#[test]
fn no_solution_has_a_pitfall() {
    use rayon::prelude::*;

    for dialect in ["spark", "postgres", "mysql"] {
        framewalk(&["check", "--solutions", "--dialect", dialect]).json_lines().par_iter().for_each(|case| {
            let [language, program] = ["lang", "program"].map(|field| case[field].as_str().unwrap());
            let lint = ["lint", "--format", "json", "--dialect", dialect];
            assert_eq!(crate::support::on_program(&lint, language, program).success(), "", "{}", case["id"]);
        });
    }
}

//! Notebooks, and the pages of practice sites.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Output, framewalk, framewalk_with_input};

fn notebook(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/notebooks").join(name).display().to_string()
}

fn rows(output: &Output) -> Vec<Value> {
    output.json_lines().into_iter().filter_map(|line| line.get("rows").cloned()).collect()
}

fn cells(text: &str) -> Output {
    framewalk_with_input(&["run", "--format", "json", "-"], text)
}

/// Without ORDER BY the rows may come in any order.
fn sorted(rows: &Value) -> Vec<String> {
    let cell = |cell: &Value| cell.as_f64().map_or(cell.to_string(), |number| format!("{number:.8}"));
    let mut rows: Vec<String> = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row.as_array().unwrap().iter().map(cell).collect::<Vec<_>>().join(" "))
        .collect();
    rows.sort();
    rows
}

#[test]
fn each_notebook_shows_the_tables_that_spark_shows() {
    for line in include_str!("../notebooks/expected.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let output = framewalk(&["run", "--format", "json", &notebook(case["id"].as_str().unwrap())]);
        let expected: Vec<_> = case["expect"].as_array().unwrap().iter().map(|table| sorted(&table["rows"])).collect();
        assert_eq!(
            (output.status, rows(&output).iter().map(sorted).collect::<Vec<_>>()),
            (0, expected),
            "{}: {}",
            case["id"],
            output.stderr
        );
    }
}

#[test]
fn cells_of_both_languages_share_their_views() {
    let laps = json!([["lou", 1], ["kit", 2]]);
    for (name, expected) in [
        ("databricks-sql-cell.py", &laps),
        ("databricks-cells.sql", &laps),
        ("jupyter.ipynb", &laps),
        ("transcript.py", &laps),
        ("databricks-python-cell.sql", &json!([["z", 1, 1]])),
        ("sql-magic.py", &json!([[0, 1], [1, 2], [2, 3]])),
    ] {
        assert_eq!(
            rows(&framewalk(&["run", "--format", "json", &notebook(name)])),
            std::slice::from_ref(expected),
            "{name}"
        );
    }
}

#[test]
fn an_error_names_the_cell_and_its_line() {
    let cell = |kind: &str, source: &str| json!({"cell_type": kind, "source": source});
    let text = json!({"cells": [cell("markdown", "Laps"), cell("code", "x = 1"), cell("code", "%%sql\nSELECT 1,\n  nowhere")]});
    assert!(cells(&text.to_string()).refusal().contains("cell 3:3:3"));
    let export = "# Databricks notebook source\nx = 1\n\n# COMMAND ----------\n\n# DBTITLE 1,Two\ny = 2\nprint(z)\n";
    assert!(cells(export).refusal().contains("cell 2:2:7"));
    assert!(cells("{\"cells\": [\n{\"cell_type\": \"code\", \"source\": 7}]}").refusal().contains("line 2"));
}

#[test]
fn a_plot_is_skipped_and_what_it_sets_is_unknown() {
    let start = "# %%\nimport matplotlib.pyplot as plt, numpy as np\ndf = spark.range(2)\nxs = [1]\n";
    let plotted =
        cells(&format!("{start}# %%\nplt.plot(xs, df.toPandas().id)\nplt.show()\n# %%\nprint(xs)\ndf.show()"));
    assert!(
        plotted.stderr.contains("skipped the code for plots") && plotted.stdout.contains("[1]"),
        "{}",
        plotted.stderr
    );
    assert_eq!(rows(&plotted), [json!([[0], [1]])]);
    for skipped in ["xs.append(np.sqrt(4))", "xs = np.arange(2)", "xs[0] = np.sqrt(4)"] {
        let error = cells(&format!("{start}# %%\n{skipped}\ndf.filter(df.id.isin(xs)).show()")).refusal();
        assert!(error.contains("what cell 2, line 1 makes of `xs`"), "{error}");
    }
}

#[test]
fn a_skipped_cell_never_leaves_a_sample_in_its_table_s_place() {
    for skipped in ["%scala\nSeq(1).toDF.createOrReplaceTempView(\"sales\")", "%run ./set_up"] {
        let error = cells(&format!("# %%\n{skipped}\n# %% [sql]\nSELECT * FROM sales")).refusal();
        assert!(error.contains("was skipped, and may have made it"), "{error}");
    }
}

#[test]
fn several_statements_that_read_a_sample_are_told_so() {
    let told = |text: &str| framewalk(&["lint", "-e", text]).stderr.contains("built-in sample `sales`");
    assert!(told("CREATE TABLE sale (n INT); SELECT * FROM sales") && told("df = sales\ndf.show()"));
    assert!(!told("SELECT * FROM sales") && !told("CREATE TABLE sales (n INT); SELECT * FROM sales"));
}

#[test]
fn sql_cells_follow_the_database_that_the_notebook_connects_to() {
    let text = |scheme: &str| format!("# %%\n%sql {scheme}://me:hush@localhost/db\n# %%\n%%sql\nSELECT 7 / 2");
    assert_eq!(rows(&cells(&text("postgresql"))), [json!([[3]])]);
    let error = cells(&text("sqlite")).refusal();
    assert!(error.contains("--dialect") && !error.contains("hush"), "{error}");
}

fn solve(page: &str, answer: &str, options: &[&str]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, page).unwrap();
    framewalk(&[&["run", "--problem", file.path().to_str().unwrap(), "-e", answer], options].concat())
}

#[test]
fn each_page_is_read_and_its_answer_gives_its_output() {
    for line in include_str!("../problems/blind.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let Output { status, stderr, .. } =
            solve(case["page"].as_str().unwrap(), case["program"].as_str().unwrap(), &[]);
        let has = |(name, rows): (&String, &Value)| {
            stderr.to_lowercase().contains(&format!("{} has {rows} row", name.to_lowercase()))
        };
        let is_read =
            case["rows"].as_object().unwrap().iter().all(has) && (case["examples"] == 1) != stderr.contains("first of");
        assert!(status == 0 && is_read && stderr.contains("has the expected rows"), "{}: {stderr}", case["id"]);
    }
}

pub const PAGE: &str = include_str!("../problems/laps.txt");

#[test]
fn a_result_that_differs_fails_and_the_rows_are_named() {
    let right = "SELECT rank() OVER (ORDER BY secs) AS place, runner FROM Laps WHERE secs IS NOT NULL";
    assert_eq!(solve(PAGE, right, &[]).status, 0);
    let error = solve(PAGE, &right.replace("rank", "dense_rank"), &[]).refusal();
    assert!(
        ["lacks 1 expected row", "|mo|3|", "|2|mo|"]
            .iter()
            .all(|part| error.replace(' ', "").contains(&part.replace(' ', ""))),
        "{error}"
    );
    assert!(solve(PAGE, "SELECT * FROM sales", &[]).refusal().contains("the page's tables are Laps"));
}

#[test]
fn a_page_that_is_broken_or_in_doubt_names_the_place() {
    assert!(
        solve(&PAGE.replacen("| mo     | 61   |", "| mo 61 |", 1), "SELECT 1", &[])
            .refusal()
            .contains("line 21 has 1 cell")
    );
    assert!(solve("Only prose.", "SELECT 1", &[]).refusal().contains("no table of input rows"));
    let dates = "t table:\n| day |\n|---|\n| 03/04/2026 |\nOutput:\n| m |\n|---|\n| 4 |\n";
    assert!(solve(dates, "SELECT month(day) FROM t", &[]).refusal().contains("--dates dmy or --dates mdy"));
    assert_eq!(solve(dates, "SELECT month(day) FROM t", &["--dates", "dmy"]).status, 0);
}

#[test]
fn the_repl_answers_habits_from_other_shells() {
    let answer = |entry: &str| framewalk_with_input(&["repl"], &format!("{entry}\n")).success();
    assert!(["show tables;", "\\dt"].iter().all(|entry| answer(entry).contains("salaries (")));
    for entry in ["describe sales", "DESC sales;", "\\d sales"] {
        assert!(answer(entry).contains("amount") && !answer(entry).contains("salaries"), "{entry}");
    }
    assert_eq!(answer("help(F.lag)"), answer(":help lag"));
    assert_eq!(answer("sales.distinct().explain()"), answer(":cost sales.distinct()"));
    assert_eq!(answer("\\q\nSELECT 1;"), "");
    let pastes = answer("a\tb\n1\t2\n\nc\td\n3\t4\n\nSELECT a + d AS n FROM pasted, pasted2;");
    assert!(pastes.contains("|  5|"), "{pastes}");
}

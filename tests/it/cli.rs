//! The command-line contract: formats, files, exit statuses, and `trace`.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use polars::prelude::{ParquetWriter, df};
use serde_json::{Value, json};

use crate::support::{BINARY, framewalk, framewalk_with_input};

const RUNNING_TOTAL: &str = "sum(amount) OVER (PARTITION BY region ORDER BY sale_date)";
const AWKWARD: &str = r#"SELECT * FROM VALUES ('a,"b"', 1.50), ('=1|2', NULL) t(text, n)"#;

fn run(format: &str, text: &str) -> String {
    framewalk(&["run", "--format", format, "-e", text]).success()
}

/// The table that `run` gives with these arguments.
fn table(arguments: &[&str]) -> Value {
    serde_json::from_str(&framewalk(&[&["run", "--format", "json"], arguments].concat()).success()).unwrap()
}

fn named(name: &str, path: &Path) -> String {
    format!("{name}={}", path.display())
}

#[test]
fn each_format_keeps_text_as_text() {
    assert_eq!(
        run("text", AWKWARD).trim_end(),
        "+-----+----+\n| text|   n|\n+-----+----+\n|a,\"b\"|1.50|\n| =1|2|NULL|\n+-----+----+"
    );
    assert_eq!(run("csv", AWKWARD), "text,n\n\"a,\"\"b\"\"\",1.50\n'=1|2,\n");
    assert_eq!(run("markdown", AWKWARD), "| text | n |\n|---|---:|\n| a,\"b\" | 1.50 |\n| =1\\|2 | NULL |\n");
    assert!(framewalk(&["run", "--format", "csv", "--raw-csv", "-e", AWKWARD]).success().ends_with("\n=1|2,\n"));
    let columns = json!([{"name": "text", "type": "string"}, {"name": "n", "type": "decimal(3,2)"}]);
    assert_eq!(table(&["-e", AWKWARD]), json!({"columns": columns, "rows": [["a,\"b\"", "1.50"], ["=1|2", null]]}));
}

#[test]
fn json_spells_values_as_the_contract_says() {
    let query =
        "SELECT DATE '2026-01-31', TIMESTAMP '2026-01-31 09:30:00', INTERVAL 2 MINUTES, array(1), double('NaN')";
    assert_eq!(table(&["-e", query])["rows"], json!([["2026-01-31", "2026-01-31 09:30:00", 120.0, [1], "NaN"]]));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let query = r"SELECT *, first(x) OVER (PARTITION BY x) FROM VALUES ('a\u001b[2Jb\u0007\u009b') t(x)";
    let outputs = [run("text", query), run("markdown", query), framewalk(&["trace", "-e", query]).success()];
    for output in outputs.into_iter().chain([framewalk(&["run", "-e", "SELECT `\u{1b}[2J`"]).refusal()]) {
        assert!(output.contains("2J") && !output.contains(|c: char| c.is_control() && c != '\n'), "{output:?}");
    }
}

#[test]
fn a_cell_cannot_reverse_the_text_after_it() {
    let query = r"SELECT *, first(x) OVER (PARTITION BY x) FROM VALUES ('a\u202eb\u2067c') t(x)";
    for output in [run("text", query), run("markdown", query), framewalk(&["trace", "-e", query]).success()] {
        assert!(output.contains("202e") && !output.contains(['\u{202e}', '\u{2067}']), "{output:?}");
    }
}

#[test]
fn output_goes_to_a_file_only_if_the_program_succeeds() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("out.csv");
    let write = |text| framewalk(&["run", "--output", file.to_str().unwrap(), "-e", text]);
    assert_eq!(write("SELECT 1 AS n").success(), "");
    assert!(write("SELECT 2 AS n; SELECT 1 / 0").refusal().contains("DIVIDE_BY_ZERO"));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "n\n1\n");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1, "no temporary file is left");
}

#[test]
fn a_csv_file_gets_its_types_and_becomes_the_current_table() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("visits.csv");
    std::fs::write(&file, "city,day,n\n\"Oslo, NO\",2026-01-02,5\nLima,2026-01-01,\n").unwrap();
    let (visits, total) = (named("visits", &file), "sum(n) OVER (ORDER BY day) AS total");
    let result = table(&["--table", &visits, "-e", total]);
    assert_eq!(result["rows"], json!([["Lima", "2026-01-01", null, null], ["Oslo, NO", "2026-01-02", 5, 5]]));
    assert_eq!([1, 2].map(|column| &result["columns"][column]["type"]), ["date", "int"]);
    assert_eq!(table(&["--table", &visits, "--on", "events", "-e", "count(*) OVER ()"])["rows"][0][3], 5);
    assert_eq!(table(&["--table", &named("sales", &file), "-e", "SELECT count(*) FROM sales"])["rows"], json!([[2]]));
}

#[test]
fn a_parquet_file_keeps_its_types() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("t.parquet");
    let mut frame =
        df!("k" => ["b", "a", "b"], "n" => [Some(1i64), None, Some(3)], "x" => [0.5, 1.5, f64::NAN]).unwrap();
    ParquetWriter::new(std::fs::File::create(&file).unwrap()).finish(&mut frame).unwrap();
    let result = table(&["--table", &named("t", &file), "-e", "sum(n) OVER (PARTITION BY k)"]);
    assert_eq!(result["rows"], json!([["a", null, 1.5, null], ["b", 1, 0.5, 4], ["b", 3, "NaN", 4]]));
    assert_eq!([0, 1, 2].map(|column| &result["columns"][column]["type"]), ["string", "bigint", "double"]);
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("text.parquet"), "not Parquet").unwrap();
    std::fs::write(folder.path().join("ragged.csv"), "a,b\n1,2,3\n").unwrap();
    for name in ["missing.csv", "text.parquet", "ragged.csv", "notes.doc"] {
        let error =
            framewalk(&["run", "--table", &named("t", &folder.path().join(name)), "-e", "SELECT * FROM t"]).refusal();
        assert!(error.contains(name) && error.contains("help:"), "{error}");
    }
}

#[test]
fn a_refusal_is_status_1_and_wrong_usage_is_2() {
    assert_eq!(framewalk_with_input(&["run", "--format", "csv", "-"], "SELECT 7 AS n").success(), "n\n7\n");
    let refused = framewalk(&["run", "-e", "SELECT amont FROM sales"]);
    assert_eq!(refused.stdout, "");
    assert!(refused.refusal().contains("`amount`"));
    assert!(framewalk(&["run", "--on", "sale", "-e", "1"]).refusal().contains("`sales`"));
    assert!(framewalk(&["step", "-e", RUNNING_TOTAL]).refusal().contains("needs a terminal"));
    for arguments in
        [&["run"][..], &["walk"], &["run", "-e", "1", "--format", "xml"], &["run", "-e", "1", "--table", "t"]]
    {
        assert_eq!(framewalk(arguments).status, 2, "{arguments:?}");
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    for format in ["text", "json", "csv", "markdown"] {
        let mut command = Command::new(BINARY);
        command.args(["run", "--format", format, "-e", "SELECT id, repeat('x', 200) FROM range(2000)"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8(output.stderr).unwrap().as_str()),
            (Some(0), ""),
            "{format}"
        );
    }
}

#[test]
fn trace_says_why_each_row_got_its_value() {
    insta::assert_snapshot!("trace", framewalk(&["trace", "-e", RUNNING_TOTAL]).success());
}

#[test]
fn trace_lists_the_rows_that_each_call_reads() {
    let query =
        "SELECT sum(x) OVER w, lag(x) OVER w, rank() OVER w FROM VALUES (2), (1), (2) t(x) WINDOW w AS (ORDER BY x)";
    let trace =
        |choice: &[&str]| framewalk(&[&["trace", "--format", "json", "-e", query], choice].concat()).json_lines();
    let line = |window, frame: Value, value| json!({"window": window, "partition": 0, "row": 0, "peers": [0, 2], "frame": frame, "value": value});
    assert_eq!(trace(&["--row", "0"]), [line(0, json!([1, 0, 2]), 5), line(1, json!([1]), 1), line(2, json!(null), 2)]);
    assert_eq!(trace(&[]).len(), 9);
    assert_eq!(trace(&["--window", "1"])[0]["frame"], json!([]));
    assert!(framewalk(&["trace", "--row", "3", "-e", query]).refusal().contains("there is no row 3"));
}

#[test]
fn too_large_a_trace_is_refused_with_a_way_out() {
    for (format, rows) in [("text", 100_001), ("json", 5_000)] {
        let query = format!("SELECT count(*) OVER (PARTITION BY id < 3) FROM range({rows})");
        let arguments = ["trace", "--format", format, "-e", &query];
        assert!(framewalk(&arguments).refusal().contains("--partition N"));
        assert!(framewalk(&[&arguments[..], &["--partition", "1"]].concat()).success().lines().count() < 20);
    }
}

#[test]
fn every_sample_is_small_and_its_example_adds_a_column() {
    let samples = framewalk::internal::samples();
    assert_eq!(samples.len(), std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/datasets")).unwrap().count());
    let size = |table: Value| ["rows", "columns"].map(|part| table[part].as_array().unwrap().len());
    for (name, example) in samples {
        let [rows, columns] = size(table(&["-e", &format!("SELECT * FROM {name}")]));
        assert!((1..=20).contains(&rows), "{name}");
        assert_eq!(size(table(&["--on", name, "-e", example])), [rows, columns + 1], "{name}");
    }
}

#[test]
fn the_man_page_and_the_completions_know_each_command() {
    let (page, script) = (framewalk(&["man"]).success(), framewalk(&["completions", "bash"]).success());
    assert!(page.contains(".TH framewalk 1") && page.contains("FRAMEWALK DRILL MOCK") && page.contains(r"\-\-minutes"));
    assert!(script.contains("--minutes") && script.contains("translate"));
}

#[test]
fn a_full_screen_command_without_a_terminal_says_what_to_use() {
    for (command, instead) in [(&["learn"][..], "learn show"), (&["drill", "mock"], "`grade`"), (&[], "framewalk run")]
    {
        assert!(framewalk(command).refusal().contains(instead), "{command:?}");
    }
}

#[test]
fn trace_tells_each_kind_of_reading_of_a_counter() {
    let query = "SELECT counter_diff(c, timestamp_seconds(s)) OVER (ORDER BY t) \
                 FROM VALUES (1, 10, 0), (2, NULL, 0), (3, 25, 0), (4, 5, 0), (5, 9, 60) AS v(t, c, s)";
    let text = framewalk(&["trace", "-e", query]).success().split_whitespace().collect::<Vec<_>>().join(" ");
    for words in ["first reading", "passes over it", "25 - 10 = 15", "fell from 25 in row 3 to 5", "start time moved"] {
        assert!(text.contains(words), "{words}: {text}");
    }
    let lines = framewalk(&["trace", "--format", "json", "-e", query]).json_lines();
    assert_eq!(lines.iter().map(|line| line["frame"].clone()).collect::<Value>(), json!([[], [], [0], [2], [3]]));
}

#[test]
fn and_between_two_keys_is_explained() {
    for window in ["PARTITION BY region AND rep", "ORDER BY amount AND sale_date"] {
        assert!(framewalk(&["run", "-e", &format!("sum(amount) OVER ({window})")]).refusal().contains("put a comma"));
    }
}

/// Spark's parser accepts each of these, so calling one a mistake would be wrong.
#[test]
fn valid_sql_that_is_not_supported_is_no_syntax_error() {
    for text in [
        "CREATE TEMPORARY FUNCTION f(x INT) RETURNS INT RETURN x + 1",
        "EXECUTE IMMEDIATE 'select 1'",
        "ANALYZE TABLE sales COMPUTE STATISTICS",
        "DESC sales",
        "SELECT 1 << 2",
        "SELECT rep NOT ILIKE ALL ('a%', 'b%') FROM sales",
        "SELECT TIME '10:00:00'",
        "SELECT * FROM parquet.`data/orders`",
        "SELECT default.sales.rep FROM sales",
        "SELECT sum(amount) OVER w FROM sales ORDER BY 1 WINDOW w AS (ORDER BY amount)",
        "SELECT count(* EXCEPT (rep)) FROM sales",
        "FROM sales |> SELECT DISTINCT rep",
    ] {
        let error = crate::support::on_program(&["run"], "sql", text).refusal();
        assert!(error.contains("does not support"), "{text}: {error}");
    }
}

#[test]
fn a_tie_with_a_null_that_is_passed_over_is_no_doubt() {
    let doubts = |call: &str, tied: &str| {
        let query =
            format!("SELECT {call} OVER (ORDER BY t) FROM VALUES (1, 1), (2, {tied}), (2, 4), (3, 9) AS v(t, c)");
        framewalk(&["trace", "--row", "3", "-e", &query]).success().contains("Nothing orders the tie")
    };
    for call in ["counter_diff(c)", "lag(c) IGNORE NULLS"] {
        assert!(doubts(call, "2") && !doubts(call, "NULL"), "{call}");
    }
    assert!(doubts("lag(c)", "NULL"));
}

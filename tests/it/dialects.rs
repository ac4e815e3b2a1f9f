//! What the rest of the product says in PostgreSQL's and MySQL's SQL. The values are worked out by the definitions.

use framewalk::internal::{Knob, Session};
use serde_json::{Value, json};

use crate::support::framewalk;

const SCORES: &str = "CREATE TABLE t (id INT, team VARCHAR(9), score INT, day DATE);
INSERT INTO t VALUES (1, 'red', 10, DATE '2026-01-31'), (2, 'Red', 20, DATE '2026-02-01'), (3, 'blue', 20, DATE '2026-02-02'),
  (4, 'blue', 40, DATE '2026-02-03'), (5, 'red', NULL, DATE '2026-02-04');\n";

/// What a command prints for a query on those scores, on one line.
fn said(command: &[&str], query: &str) -> String {
    let program = format!("{SCORES}{query}");
    framewalk(&[command, &["-e", &program]].concat()).success().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_frame_has_the_rows_that_groups_and_exclude_leave() {
    for (frame, of_third_row) in [
        ("GROUPS 1 PRECEDING", json!([0, 1, 2])),
        ("GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW", json!([0, 1, 3])),
        ("GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP", json!([0, 3])),
        ("GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE TIES", json!([0, 2, 3])),
    ] {
        let program = format!("{SCORES}SELECT sum(score) OVER (ORDER BY score {frame}) FROM t");
        let trace = Session::in_dialect("postgres").trace(&program).unwrap();
        let third: Value = serde_json::from_str(trace.lines().nth(2).unwrap()).unwrap();
        assert_eq!(third["frame"], of_third_row, "{frame}");
    }
}

#[test]
fn the_sentence_tells_what_exclude_takes_out() {
    let query =
        "SELECT sum(score) OVER (ORDER BY score GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE TIES) FROM t";
    let words = said(&["trace", "--dialect", "postgres", "--row", "2"], query);
    for part in ["It takes each group whole: 4 rows", "takes out 1 row that ties with this one", "10 + 20 + 40 = 70"] {
        assert!(words.contains(part), "{part}: {words}");
    }
}

#[test]
fn the_knobs_write_the_dialect() {
    for (dialect, window, knob, turned) in [
        ("postgres", "ORDER BY score ROWS 1 PRECEDING", Knob::Exclusion, "ROWS 1 PRECEDING EXCLUDE CURRENT ROW"),
        ("postgres", "ORDER BY score RANGE 1 PRECEDING EXCLUDE TIES", Knob::Unit, "GROUPS 1 PRECEDING EXCLUDE TIES"),
        ("postgres", "ORDER BY score", Knob::Nulls, "ORDER BY score NULLS FIRST"),
        ("postgres", "ORDER BY day ROWS 2 PRECEDING", Knob::Unit, "RANGE INTERVAL '2' DAY PRECEDING"),
        ("mysql", "ORDER BY day ROWS 2 PRECEDING", Knob::Unit, "RANGE INTERVAL '2' DAY PRECEDING"),
    ] {
        let program = format!("{SCORES}SELECT sum(score) OVER ({window}) FROM t");
        let text = Session::in_dialect(dialect).turn(&program, 0, knob).unwrap();
        assert!(text.ends_with(&format!("{turned}) FROM t")), "{text}");
        Session::in_dialect(dialect).run(&text).unwrap();
    }
}

#[test]
fn engines_says_where_they_part_in_the_values_of_the_rows() {
    for (item, reason) in [
        ("rank() OVER (ORDER BY score DESC)", "score is NULL in row 5"),
        ("score / sum(score) OVER ()", "10 / 90 = 0"),
        ("count(*) OVER (PARTITION BY team)", "'red' and 'Red' are the same team"),
        ("stddev(score) OVER ()", "that of a population"),
        ("sum(score) OVER (ORDER BY id)", "Spark, PostgreSQL and MySQL give the same values"),
        ("sum(score) OVER (ORDER BY id GROUPS 1 PRECEDING)", "Only PostgreSQL has an answer"),
    ] {
        let words = said(&["engines"], &format!("SELECT id, {item} AS x FROM t"));
        assert!(words.contains(reason), "{item}: {words}");
    }
}

#[test]
fn engines_says_when_spark_runs_having_after_the_window() {
    let words = |having: &str| {
        let query = format!("SELECT region, count(*) OVER () AS n FROM sales GROUP BY ROLLUP(region) HAVING {having}");
        framewalk(&["engines", "-e", &query]).success().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let late = words("region IS NOT NULL");
    assert!(late.contains("sees all 3 rows") && late.contains("their window sees 2"), "{late}");
    assert!(words("sum(amount) < 500").contains("give the same values"));
}

#[test]
fn engines_gives_a_line_of_json_for_each() {
    let lines = framewalk(&["engines", "--format", "json", "-e", "SELECT 7 / 2 AS x"]).success();
    let cell =
        |line| serde_json::from_str::<Value>(line).map(|line| json!([line["dialect"], line["rows"][0][0]])).unwrap();
    let cells: Value = lines.lines().map(cell).collect();
    assert_eq!(cells, json!([["spark", 3.5], ["postgres", 3], ["mysql", "3.5000"]]));
}

#[test]
fn each_engine_has_its_own_pitfalls() {
    for (dialect, item, pitfall, fires) in [
        ("postgres", "score / sum(score) OVER ()", "integer-share", true),
        ("postgres", "1.0 * score / sum(score) OVER ()", "integer-share", false),
        ("postgres", "score % sum(score) OVER () AS rest, score / sum(score) OVER ()", "integer-share", false),
        ("mysql", "score / sum(score) OVER ()", "integer-share", false),
        ("postgres", "rank() OVER (ORDER BY score DESC)", "nulls-lead-descending", true),
        ("postgres", "rank() OVER (ORDER BY score)", "nulls-", false),
        ("mysql", "rank() OVER (ORDER BY score)", "nulls-sort-first", true),
        ("mysql", "day - row_number() OVER (ORDER BY day)", "date-minus-number", true),
        ("mysql", "day - lag(day) OVER (ORDER BY day)", "date-minus-number", true),
        ("postgres", "day - lag(day) OVER (ORDER BY day)", "date-minus-number", false),
        ("mysql", "rank() OVER (ORDER BY id) - rank() OVER (ORDER BY id DESC)", "unsigned-difference", true),
        ("postgres", "rank() OVER (ORDER BY id) - rank() OVER (ORDER BY id DESC)", "unsigned-difference", false),
    ] {
        let findings = said(&["lint", "--dialect", dialect], &format!("SELECT id, {item} AS x FROM t"));
        assert_eq!(findings.contains(pitfall), fires, "{dialect}, {item}: {findings}");
    }
}

#[test]
fn a_translation_spells_out_what_the_other_engine_would_do_otherwise() {
    for (from, item, to, written) in [
        ("postgres", "score / 3", "mysql", "score DIV 3"),
        ("postgres", "rank() OVER (ORDER BY score DESC)", "mysql", "ORDER BY score IS NOT NULL, score DESC"),
        ("mysql", "rank() OVER (ORDER BY score)", "postgres", "ORDER BY score NULLS FIRST"),
        ("mysql", "stddev(score) OVER ()", "sql", "stddev_pop(score)"),
        ("spark", "score / 3", "postgres", "CAST(score AS NUMERIC) / 3"),
    ] {
        let text = Session::in_dialect(from).translate_to("a.sql", &format!("{SCORES}SELECT {item} AS x FROM t"), to);
        assert!(text.as_ref().is_ok_and(|text| text.contains(written)), "{item}: {text:?}");
    }
}

#[test]
fn a_translation_that_would_change_a_value_is_refused() {
    let program = format!("{SCORES}SELECT id, count(*) OVER (PARTITION BY team) AS size FROM t ORDER BY id");
    let error = Session::in_dialect("mysql").translate_to("a.sql", &program, "postgres").unwrap_err();
    assert!(error.contains("in row 1, `size` would be 2 and not 3"), "{error}");
}

#[test]
fn parquet_holds_a_quotient_of_mysql_as_a_decimal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.parquet").display().to_string();
    framewalk(&["run", "--dialect", "mysql", "-e", "SELECT 2 / 3 AS x", "--output", &path]).success();
    let read =
        framewalk(&["run", "--table", &format!("t={path}"), "--format", "json", "-e", "SELECT x FROM t"]).success();
    assert!(read.contains("decimal(38,4)") && read.contains("\"0.6667\""), "{read}");
}

#[test]
fn inserts_in_a_row_are_each_judged_as_if_alone() {
    let run = |table: &str, rows: [&str; 3]| {
        let inserts = rows.map(|row| format!("INSERT INTO t VALUES ({row});\n")).concat();
        Session::in_dialect("postgres").run(&format!("CREATE TABLE t ({table});\n{inserts}SELECT count(*) FROM t"))
    };
    assert!(run("id int PRIMARY KEY", ["1", "2", "3"]).unwrap().contains("[[3]]"));
    assert!(run("id int PRIMARY KEY", ["1", "1", "3"]).unwrap_err().contains(":3:1"));
    // In one statement a row could name a later one.
    assert!(
        run("id int PRIMARY KEY, boss int REFERENCES t", ["1, 2", "2, NULL", "3, 1"]).unwrap_err().contains(":2:1")
    );
}

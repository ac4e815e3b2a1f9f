//! The REPL on piped input.

use crate::support::{Output, framewalk_with_input};

const RUNNING_TOTAL: &str = "sum(amount) OVER (PARTITION BY region ORDER BY sale_date) AS total";

fn repl(lines: &[&str]) -> Output {
    framewalk_with_input(&["repl"], &lines.join("\n"))
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in\n{rest}")).1);
}

#[test]
fn views_and_variables_last_across_entries_and_languages() {
    let output = repl(&[
        "CREATE TEMP VIEW big AS",
        "  SELECT * FROM sales",
        "  WHERE amount > 100;",
        "north = (spark.table('big')",
        "    .filter(\"region = 'north'\"))",
        "for n in (1, 2):",
        "    print('rows:', n * north.count())",
        "",
        "north.createOrReplaceTempView('n')",
        "SELECT sum(amount) FROM n;",
    ]);
    assert_in_order(&output.success(), &["rows: 2\nrows: 4\n", " 300|"]);
}

#[test]
fn a_failed_entry_is_reported_and_the_rest_still_run() {
    let output = repl(&["SELECT amont FROM sales;", ":stpe", ":trace", "SELECT 6 * 7;", ":quit", "SELECT 'unread';"]);
    assert!(output.stdout.contains(" 42|") && !output.stdout.contains("unread"), "{}", output.stdout);
    assert_in_order(&output.refusal(), &["`amount`", "`step`", "no query yet", "3 of the entries failed"]);
}

#[test]
fn commands_list_choose_and_explain() {
    let output = repl(&[":use events", ":tables", "max(ts) OVER ()", ":help ntile", ":help"]).success();
    assert_in_order(&output, &["|user|", "* events (user string, ts int, amount int)", "|max(ts)", "ntile(", ":step"]);
}

#[test]
fn load_reads_a_table_or_runs_a_program() {
    let folder = tempfile::tempdir().unwrap();
    let load = |name: &str, file: &str, text: &str| {
        std::fs::write(folder.path().join(file), text).unwrap();
        format!(":load {name}{}", folder.path().join(file).display())
    };
    let output = repl(&[
        &load("", "my data.csv", "n\n1\n2\n"),
        &load("other=", "b.csv", "m\n10\n"),
        &load("", "query.sql", "SELECT sum(n * m) FROM my_data, other"),
    ]);
    assert_in_order(&output.success(), &["* my_data (n int)", "* other (m int)", " 30|"]);
}

#[test]
fn trace_and_compare_work_on_the_last_query() {
    let output = repl(&[RUNNING_TOTAL, ":trace", ":compare"]).success();
    assert_in_order(&output, &["100 + 150 = 250", "RANGE (default)", "≠", "They differ on 1 of 6 rows"]);
}

#[test]
fn compare_takes_a_second_window_in_either_language() {
    let output = repl(&[
        "rank() OVER (ORDER BY amount)",
        ":compare dense_rank() OVER (ORDER BY amount)",
        ":compare F.rank().over(Window.orderBy('amount'))",
    ]);
    // Only the 200 comes after a tie.
    assert_in_order(&output.success(), &["They differ on 1 of 6 rows", "agree on every row"]);
    assert!(repl(&["SELECT 1;", ":compare"]).refusal().contains("has no window"));
}

#[test]
fn a_pitfall_is_named_after_its_query_and_lint_explains_it() {
    let output = repl(&[RUNNING_TOTAL, ":lint"]);
    assert_in_order(&output.stderr, &["! ", "with ROWS", ":lint"]);
    assert_in_order(&output.success(), &[" 490|", "default-range-ties", "fix:"]);
    assert_eq!(repl(&["sum(amount) OVER (PARTITION BY region)"]).stderr, "");
}

#[test]
fn translate_and_cost_work_on_the_last_query() {
    let output = repl(&[RUNNING_TOTAL, ":translate", ":translate sql", ":cost"]).success();
    assert_in_order(&output, &["partitionBy(\"region\")", "PARTITION BY region", "shuffle"]);
    assert!(repl(&[RUNNING_TOTAL, ":translate scala"]).refusal().contains(":translate sql, pyspark"));
}

//! Past each limit in `docs/limits.md` comes a clear error, and a session goes on with its state.

use framewalk::internal::Session;
use itertools::Itertools;
use rayon::prelude::*;

use crate::support::{framewalk_with_input, on_program};

/// `WITH t0 AS (first), t1 AS (step), ...`, where `@` in a step is the one before it.
fn chained(first: &str, step: &str, count: usize) -> String {
    let steps = (1..=count).map(|at| format!(", t{at} AS ({})", step.replace('@', &format!("t{}", at - 1)))).join("");
    format!("WITH t0 AS ({first}){steps} SELECT * FROM t{count}")
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

/// Each program, with words from the error that it must get.
fn sql_past_limits() -> Vec<(String, &'static str)> {
    let keys = (0..13).map(|at| format!("id + {at}")).join(", ");
    let built = [
        (format!("SELECT '{}'", "x".repeat(4 << 20)), "more than 4 MiB"),
        (format!("SELECT 1{}", "+1".repeat(500_000)), "1000000 words and signs"),
        (format!("SELECT {}", nested("(", "1", ")", 5_000)), "more than 200 levels"),
        (nested("SELECT * FROM (", "SELECT 1", ")", 300), "more than 200 levels"),
        (format!("SELECT 1{}", " + 1".repeat(20_000)), "2000 levels"),
        (format!("SELECT 1{}", " UNION ALL SELECT 1".repeat(3_000)), "2000 levels"),
        (chained("SELECT 1 AS a", "SELECT a FROM @", 1_000), "2000 levels"),
        (format!("SELECT 1{}", " UNION SELECT 1".repeat(20_000)), "20000 SELECTs"),
        (format!("SELECT {}", nested("CASE ", "1", " WHEN 1 THEN 1 WHEN 2 THEN 2 END", 30)), "100000 parts"),
        (chained("SELECT 1 AS a", "SELECT a FROM @ UNION SELECT a FROM @", 60), "100000 steps in a query"),
        (chained("SELECT 1 AS a", "SELECT (SELECT a FROM @) AS a FROM @", 60), "100000 steps in a query"),
        (chained("SELECT 1 AS a", "SELECT *, * FROM @", 60), "30000 columns"),
        (chained("SELECT 'x' AS a", "SELECT concat(*, *) FROM @", 60), "bytes in a column's name"),
        (chained("SELECT 1 AS a", "SELECT struct(a, a AS b) AS a FROM @", 60), "10000 fields"),
        (chained("SELECT 1 AS a", "SELECT array(a) AS a FROM @", 70), "64 arrays"),
        (chained("SELECT 'x' AS a", "SELECT a || a AS a FROM @", 60), "10,000,000 characters"),
        (format!("SELECT count(*) FROM range(1) GROUP BY CUBE({keys})"), "4096 grouping sets"),
    ];
    let written = [
        ("SELECT * FROM range(50000001)", "a range of more than 50000000 rows"),
        ("SELECT * FROM range(10000) a, range(10000) b", "a join of more than 50000000 rows"),
        ("SELECT * FROM range(30000) a JOIN range(30000) b ON a.id < b.id", "500000000 pairs"),
        ("SELECT repeat('ab', 2000000000)", "10,000,000 characters"),
        ("SELECT lpad('a', 2000000000, 'b')", "10,000,000 characters"),
        ("SELECT explode(sequence(1, 2000000000))", "10,000,000 characters"),
        ("SELECT array_repeat(array_repeat(1, 100000), 100000)", "10,000,000 characters"),
        ("SELECT repeat(string(id), 1000000) FROM range(100000)", "200 MB"),
        ("SELECT explode(sequence(1, 100000)) FROM range(100000)", "200 MB"),
        ("SELECT a, explode(a) FROM (SELECT sequence(1, 100000) AS a)", "200 MB"),
        ("SELECT * FROM (SELECT sequence(1, 100000) AS a), range(100000)", "200 MB"),
        ("SELECT transform(a, x -> a) FROM (SELECT sequence(1, 100000) AS a)", "200 MB"),
        ("SELECT first(if(id = 0, sequence(0, 100000), NULL)) OVER (ORDER BY id) FROM range(100000)", "200 MB"),
        ("SELECT collect_list(repeat('x', 100000)) OVER (ORDER BY id) FROM range(1000)", "20000000"),
        ("SELECT aggregate(sequence(0, 100000), 0L, (a, b) -> a + b)", "100000 elements"),
        ("SELECT levenshtein(repeat('a', 100000), repeat('b', 100000))", "comparisons of characters"),
        ("SELECT repeat('a', 60) RLIKE '^(a|aa)+\\\\1b'", "backtracks"),
        ("SELECT collect_list(id) OVER (ORDER BY id) FROM range(100000)", "20000000"),
        ("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r", "100 rounds"),
        ("SELECT (SELECT a.id) FROM range(20001) a", "20000 distinct values"),
    ];
    built.into_iter().chain(written.map(|(program, words)| (program.to_owned(), words))).collect()
}

fn python_past_limits() -> Vec<(String, &'static str)> {
    let built = [
        (nested("[", "", "]", 5_000), "200 levels of nesting"),
        (format!("x = 1{}", " + 1".repeat(20_000)), "10000 operators"),
        (format!("x = {}1", "-".repeat(20_000)), "10000 operators"),
    ];
    let written = [
        ("while True: 'x' * 100000", "20000000 steps"),
        ("try:\n    while True: 'x' * 100000\nexcept Exception: print('caught')", "20000000 steps"),
        ("def f(): f()\nf()", "1000 calls"),
        ("'x' * 10**10", "bytes in a string"),
        ("s = 'x'\nwhile True: s += s", "bytes in a string"),
        ("[0] * 10**10", "1000000 items"),
        ("list(range(10**12))", "1000000 items"),
        ("10 ** 10 ** 10", "128 bits"),
        ("from decimal import Decimal\nDecimal('1e1500')", "digits in a Decimal"),
        ("a = []\na.append(a)\nprint(a)", "200 levels of nesting"),
        ("c = F.lit(1)\nfor _ in range(99): c = c + c", "100000 parts"),
        ("d = sales\nfor _ in range(99): d = d.union(d)", "100000 steps in a query"),
        ("d = sales\nwhile True: d = d.limit(5)", "2000 levels"),
        ("spark.range(1000001).collect()", "1000000 rows in collect()"),
        ("spark.range(1000001).show(10**9)", "1000000 rows in show()"),
        ("def f(n):\n    while True: 'x' * 100000\nsales.select(F.udf(f)('rep')).show()", "20000000 steps"),
    ];
    built.into_iter().chain(written.map(|(program, words)| (program.to_owned(), words))).collect()
}

fn assert_refused(language: &str, programs: Vec<(String, &str)>) {
    let fault = |(program, words): &(String, &str)| {
        let output = on_program(&["run"], language, program);
        let clear = output.status == 1 && output.stderr.contains(words) && output.stderr.contains("help:");
        let brief = clear && output.stderr.len() < 5_000 && output.stdout.is_empty();
        (!brief).then(|| format!("{program:.100}: status {}: {:.400}", output.status, output.stderr))
    };
    let faults: Vec<String> = programs.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn sql_past_a_limit_is_refused() {
    assert_refused("sql", sql_past_limits());
}

#[test]
fn python_past_a_limit_is_refused() {
    assert_refused("py", python_past_limits());
}

#[test]
fn programs_just_inside_the_limits_on_depth_run() {
    for (language, program, answer) in [
        ("sql", format!("SELECT 0{} AS n", " + 1".repeat(1_900)), "1900"),
        ("sql", format!("SELECT {} AS n", nested("(1 + ", "0", ")", 90)), "90"),
        ("sql", chained("SELECT 0 AS a", "SELECT a + 1 AS a FROM @", 400), "400"),
        ("py", "def f(n): return n and 1 + f(n - 1)\nprint(f(990))".to_owned(), "990"),
        ("py", "d = spark.range(1)\nfor _ in range(900): d = d.withColumn('id', d.id + 1)\nd.show()".to_owned(), "900"),
    ] {
        let shown = on_program(&["run"], language, &program).success();
        assert!(shown.contains(answer), "{shown}");
    }
}

#[test]
fn a_session_keeps_its_state_past_a_limit() {
    let mut session = Session::default();
    session.run("kept = [6]\nspark.range(7).createTempView('seven')").unwrap();
    for (name, programs) in [("a.sql", sql_past_limits()), ("a.py", python_past_limits())] {
        for (program, words) in programs.into_iter().step_by(4) {
            assert!(session.run_as(name, &program).unwrap_err().contains(words), "{program:.100}");
            assert_eq!(session.run("print(kept[0] * spark.table('seven').count())").unwrap(), "{\"text\":\"42\"}\n");
        }
    }
}

#[test]
fn the_repl_goes_on_past_a_limit() {
    let output = framewalk_with_input(&["repl"], "n = 6\n'x' * 10**10\nSELECT * FROM range(1e12);\nprint(n * 7)\n");
    assert_eq!(output.stdout, "42\n");
    assert!(output.refusal().contains("2 of the entries failed"));
}

#[test]
fn a_program_can_only_read_tables_and_print() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("made").display().to_string().replace('\\', "/");
    for (language, program) in [
        ("py", "open('@', 'w').write('x')"),
        ("py", "import os\nos.mkdir('@')"),
        ("py", "import os\nos.system('mkdir @')"),
        ("py", "import subprocess\nsubprocess.run(['mkdir', '@'])"),
        ("py", "import pathlib\npathlib.Path('@').touch()"),
        ("py", "import socket\nsocket.socket()"),
        ("py", "__import__('os').mkdir('@')"),
        ("py", "eval('1')"),
        ("py", "exec('1')"),
        ("py", "().__class__.__base__.__subclasses__()"),
        ("py", "sales.write.csv('@')"),
        ("py", "sales.write.format('parquet').save('@')"),
        ("py", "spark._jvm.java.io.File('@').mkdir()"),
        ("sql", "CREATE TABLE t (a INT) USING csv LOCATION '@'"),
        ("sql", "INSERT OVERWRITE DIRECTORY '@' USING csv SELECT 1"),
        ("sql", "SELECT reflect('java.lang.System', 'getenv', 'HOME')"),
    ] {
        let error = on_program(&["run"], language, &program.replace('@', &path)).refusal();
        assert!(error.starts_with("error: "), "{program}: {error}");
    }
    let shell = on_program(&["run"], "py", &format!("!mkdir {path}\nimport os\nprint(dict(os.environ))"));
    assert_eq!(shell.success(), "{}\n");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

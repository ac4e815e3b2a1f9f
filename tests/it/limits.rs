//! Past each limit in `docs/limits.md` comes a clear error, and a session goes on with its state.

use framewalk::internal::{Limits, Session};
use itertools::Itertools;
use rayon::prelude::*;

use crate::support::{framewalk_with_input, on_program};

/// In place of the limits that take long to reach.
fn small_limits() -> Limits {
    Limits { growth: 2_000_000, subquery_runs: 200, collected: 20_000, ..Limits::default() }
}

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
        (format!("SELECT count(*) FROM range(1) GROUP BY CUBE({keys})"), "4096 grouping sets"),
    ];
    let written = [
        ("SELECT * FROM range(50000001)", "a range of more than 50000000 rows"),
        ("SELECT * FROM range(10000) a, range(10000) b", "a join of more than 50000000 rows"),
        ("SELECT * FROM range(30000) a JOIN range(30000) b ON a.id < b.id", "a join of more than 50000000 rows"),
        ("SELECT * FROM range(30000) a JOIN range(30000) b ON a.id * b.id = 7", "500000000 pairs"),
        ("SELECT repeat('ab', 2000000000)", "10,000,000 characters"),
        ("SELECT lpad('a', 2000000000, 'b')", "10,000,000 characters"),
        ("SELECT explode(sequence(1, 2000000000))", "10,000,000 characters"),
        ("SELECT array_repeat(array_repeat(1, 100000), 100000)", "10,000,000 characters"),
        ("SELECT repeat(string(id), 1000000) FROM range(100000)", "than 2 MB"),
        ("SELECT explode(sequence(1, 100000)) FROM range(100000)", "200 MB"),
        ("SELECT a, explode(a) FROM (SELECT sequence(1, 100000) AS a)", "200 MB"),
        ("SELECT * FROM (SELECT sequence(1, 100000) AS a), range(100000)", "200 MB"),
        ("SELECT transform(a, x -> a) FROM (SELECT sequence(1, 100000) AS a)", "200 MB"),
        ("SELECT first(if(id = 0, sequence(0, 100000), NULL)) OVER (ORDER BY id) FROM range(100000)", "200 MB"),
        ("SELECT collect_list(repeat('x', 100000)) OVER (ORDER BY id) FROM range(1000)", "20000 values"),
        ("SELECT aggregate(sequence(0, 100000), 0L, (a, b) -> a + b)", "100000 elements"),
        ("SELECT levenshtein(repeat('a', 100000), repeat('b', 100000))", "comparisons of characters"),
        ("SELECT repeat('a', 60) RLIKE '^(a|aa)+\\\\1b'", "backtracks"),
        ("SELECT collect_list(id) OVER (ORDER BY id) FROM range(1000)", "20000 values"),
        ("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r", "100 rounds"),
        ("SELECT (SELECT a.id) FROM range(201) a", "200 distinct values"),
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
        ("def f(n):\n    while True: 'x' * 100000\nsales.select(F.udf(f)('rep')).show()", "20000000 steps"),
    ];
    built.into_iter().chain(written.map(|(program, words)| (program.to_owned(), words))).collect()
}

/// Each program gets a brief error with its words and a way out, and then the session still has its state.
fn assert_refused(language: &str, limits: Limits, programs: Vec<(String, &str)>) {
    let fault = |(program, words): &(String, &str)| {
        let mut session = Session::default().limited(limits);
        session.run("kept = [6]\nspark.range(7).createTempView('seven')").unwrap();
        let result = session.run_as(&format!("a.{language}"), program);
        assert_eq!(session.run("print(kept[0] * spark.table('seven').count())").unwrap(), "{\"text\":\"42\"}\n");
        match result {
            Err(error) if error.contains(words) && error.contains("help:") && error.len() < 5_000 => None,
            Ok(text) | Err(text) => Some(format!("{program:.100}: {text:.400}")),
        }
    };
    let faults: Vec<String> = programs.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn sql_past_a_limit_is_refused() {
    assert_refused("sql", small_limits(), sql_past_limits());
}

#[test]
fn python_past_a_limit_is_refused() {
    assert_refused("py", small_limits(), python_past_limits());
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
fn the_command_fails_past_a_limit() {
    for (language, program, words) in [
        ("sql", "SELECT * FROM range(50000001)", "a range of more than 50000000 rows"),
        ("sql", &chained("SELECT 'x' AS a", "SELECT a || a AS a FROM @", 60), "10,000,000 characters"),
        ("py", "def f(): f()\nf()", "1000 calls"),
        ("py", "spark.range(1000001).show(10**9)", "1000000 rows in show()"),
    ] {
        let output = on_program(&["run"], language, program);
        assert_eq!(output.stdout, "");
        assert!(output.refusal().contains(words), "{program}");
    }
}

#[test]
fn the_limits_are_those_in_the_manual() {
    let Limits { made_rows, tested_pairs, growth, subquery_runs, collected, memory, .. } = Limits::default();
    assert_eq!((made_rows, tested_pairs, growth), (50_000_000, 500_000_000, 200_000_000));
    assert_eq!((subquery_runs, collected, memory), (20_000, 20_000_000, None));
}

/// The tests have no counting allocator, so these fail by the estimate that each step gives before it allocates.
#[test]
fn a_step_that_would_not_fit_in_memory_is_refused() {
    let programs = [
        "SELECT * FROM range(200000)",
        "SELECT * FROM range(400) a, range(400) b",
        "SELECT * FROM range(1000) a LEFT JOIN range(1000) b ON a.id % 2 = b.id % 2",
        "SELECT explode(a) FROM (SELECT sequence(1, 500) AS a), range(300)",
        "SELECT * FROM range(100000) UNION ALL SELECT * FROM range(100000)",
        "SELECT * FROM range(40000) EXCEPT SELECT * FROM range(40000)",
        "SELECT string(id) FROM range(100000)",
        "SELECT * FROM range(100000) ORDER BY -id",
        "SELECT 1 IN (SELECT id FROM range(100000))",
        "SELECT DISTINCT id FROM range(100000)",
        "SELECT id FROM range(100000) GROUP BY id",
        "SELECT rank() OVER (ORDER BY id) FROM range(100000)",
        "SELECT collect_list(id) OVER (ORDER BY id) FROM range(1000)",
    ];
    let limits = Limits { memory: Some(1_000_000), ..Limits::default() };
    assert_refused("sql", limits, programs.map(|program| (program.to_owned(), "1 MB of memory")).into());
}

/// Each step is small here, and only their sum is too much.
#[cfg(target_os = "linux")]
#[test]
fn the_repl_goes_on_when_the_memory_is_used_up() {
    let folder = tempfile::tempdir().unwrap();
    let (entries, huge) = (folder.path().join("entries"), folder.path().join("huge.csv"));
    std::fs::File::create(&huge).unwrap().set_len(200_000_000).unwrap();
    let texts = (0..40).map(|at| format!("repeat(string(id), {})", 100_000 + at)).join(", ");
    let lines = [
        "n = 6",
        &format!("SELECT {texts} FROM range(50);"),
        &format!("spark.read.csv('{}').count()", huge.display()),
        "a = ['x' * 1000000 + str(i) for i in range(1000)]",
        &format!("a = [{}]", "'x' * 15000000, ".repeat(40)),
        "d = spark.range(5).selectExpr('repeat(string(id), 1000000) AS s')",
        "for i in range(100): d.write.saveAsTable(f't{i}')\n",
        "print(n * 7, spark.table('t3').count())\n",
    ];
    std::fs::write(&entries, lines.join("\n")).unwrap();
    let output = std::process::Command::new("sh")
        .args(["-c", "ulimit -d 600000 && exec \"$0\" repl", crate::support::BINARY])
        .envs([("FRAMEWALK_HOME", folder.path().to_str().unwrap()), ("RAYON_NUM_THREADS", "2")])
        .stdin(std::fs::File::open(entries).unwrap())
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(errors.matches("`ulimit -d` leaves for data").count(), 5, "{errors}");
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stdout)), (Some(1), "42 5\n"));
}

/// Each of these joins has 1,000,000 rows or more. Their first rows are those of the whole join, in its order.
#[test]
fn a_limit_over_a_join_does_not_make_all_its_rows() {
    let mut session =
        Session::default().limited(Limits { made_rows: 300_000, tested_pairs: 300_000, ..Limits::default() });
    session.run("CREATE TABLE t AS SELECT id, id % 2 AS k FROM range(2000)").unwrap();
    for (from, first) in [
        ("t a JOIN t b ON a.k = b.k", [(0, 0), (0, 2)]),
        ("t a, t b WHERE a.id + 5 < b.id", [(0, 6), (0, 7)]),
        ("t a FULL JOIN t b ON a.k = b.k", [(0, 0), (0, 2)]),
        ("t a LEFT JOIN t b ON a.k = b.k WHERE a.id = 21 AND b.id > 1", [(21, 3), (21, 5)]),
        ("t a JOIN t c ON a.k = c.k JOIN t b ON b.k = c.k", [(0, 0), (0, 2)]),
        ("(SELECT *, rank() OVER (ORDER BY id DESC) AS r FROM t) a JOIN t b ON a.r % 2 = b.k", [(1999, 1), (1999, 3)]),
    ] {
        let query = format!("SELECT a.id * 10000 + b.id FROM {from}");
        let rows = first.map(|(a, b)| format!("[{}]", a * 10_000 + b)).join(",");
        let shown = session.run(&format!("{query} LIMIT 2")).unwrap();
        assert!(shown.contains(&format!("[{rows}]")), "{from}: {shown}");
        assert!(session.run(&format!("{query} ORDER BY 1 LIMIT 2")).unwrap_err().contains("a join"), "{from}");
    }
    let semi = session.run("SELECT count(*) FROM t a SEMI JOIN t b ON a.k = b.k").unwrap();
    assert!(semi.contains("[[2000]]"), "{semi}");
}

/// A join that ends early must not take the rows that it has not reached for rows without a partner.
#[test]
fn a_limit_over_a_join_gives_the_first_rows_of_the_whole() {
    let mut session = Session::default();
    session.run("CREATE TABLE t AS SELECT id, id % 7 AS k FROM range(100)").unwrap();
    let mut rows = |query: &str| {
        let shown: serde_json::Value = serde_json::from_str(&session.run(query).unwrap()).unwrap();
        shown["rows"].as_array().unwrap().clone()
    };
    for kind in ["INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"] {
        let query = format!("SELECT * FROM t a {kind} JOIN t b ON a.k = b.k + 1 AND a.id + b.id > 20");
        let whole = rows(&query);
        for (count, offset) in [(3, 0), (90, 0), (5, 400), (2_000, 1)] {
            let part = whole.iter().skip(offset).take(count).cloned().collect_vec();
            assert_eq!(rows(&format!("{query} LIMIT {count} OFFSET {offset}")), part, "{kind} {count} {offset}");
        }
    }
}

#[test]
fn show_over_a_join_does_not_make_all_its_rows() {
    let program = "spark.range(10000).crossJoin(spark.range(10000).toDF('b')).show(2)";
    let shown = on_program(&["run"], "py", program).success();
    assert!(shown.contains("|  0|  0|\n|  0|  1|\n+---+---+\nonly showing top 2 rows"), "{shown}");
}

/// A release build has blocks of 32,768 rows, which the tables of the other tests do not fill.
#[test]
fn windows_are_right_across_the_blocks_of_a_release_build() {
    let query =
        "SELECT count_if(n = id DIV 2 + 1 AND before <=> if(id < 2, NULL, id - 2) AND total = n * (id + id % 2) DIV 2
            AND least = greatest(id - 20, id % 2) AND size = 35000)
        FROM (SELECT id, row_number() OVER w AS n, lag(id) OVER w AS before, sum(id) OVER w AS total,
                min(id) OVER (PARTITION BY id % 2 ORDER BY id ROWS 10 PRECEDING) AS least,
                count(*) OVER (PARTITION BY id % 2) AS size
            FROM (SELECT id * 7919 % 70000 AS id FROM range(70000)) WINDOW w AS (PARTITION BY id % 2 ORDER BY id))";
    let shown = Session::default().run(query).unwrap();
    assert!(shown.contains("[[70000]]"), "{shown}");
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

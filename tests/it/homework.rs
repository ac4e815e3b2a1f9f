//! `assign`, `mark` and `autograder`, on the pack and the class in tests/homework.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use crate::support::{framewalk, on_program};

pub const PACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/homework/pack");
const CLASS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/homework/class");
const RIGHT: &str = "SELECT account, day, sum(amount) OVER (PARTITION BY account ORDER BY day) FROM payments";

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub fn put(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// The gradebook's rows, with its header.
fn mark(class: &str, folder: &Path, options: &[&str]) -> Vec<Vec<String>> {
    let book = folder.join("book.csv");
    framewalk(&[&["mark", PACK, class, "--output", text(&book)], options].concat()).success();
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_path(book).unwrap();
    reader.records().map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect()
}

#[test]
fn a_problem_needs_only_its_statement_tables_and_one_solution() {
    let output = framewalk(&["check", PACK]);
    assert!(output.stderr.contains("advice: ") && output.stderr.contains("no `### Hint`"), "{}", output.stderr);
    assert_eq!(output.success(), "No faults in 3 files.\n");
    assert!(framewalk(&["check", PACK, "share", "--strict"]).refusal().contains("in one language"));
    let statement = framewalk(&["drill", "show", "best", "--pack", PACK]).success().split_whitespace().join(" ");
    assert!(statement.contains("worth 3 points") && statement.contains("each team_id is in teams.id"), "{statement}");
}

#[test]
fn a_class_is_marked_whatever_its_set_up() {
    let folder = tempfile::tempdir().unwrap();
    let rows = mark(CLASS, folder.path(), &[]);
    assert_eq!(rows[0], ["student", "balance", "best", "share", "total", "notes"]);
    let own = |student: &str| rows.iter().find(|row| row[0] == student).unwrap();
    for student in ["create", "frames", "mysql", "notebook", "postgres"] {
        assert_eq!(own(&format!("right-{student}"))[1..5], ["4", "3", "1", "8"], "{rows:?}");
    }
    // One edit from right gets half of the 4 points. A right table after `result` does not replace it.
    assert_eq!([&own("wrong-one")[1..5], &own("wrong-two")[1..5]], [["2", "0", "0", "2"]; 2]);
    assert!(own("wrong-two")[5].contains("share: missing; shares.sql is not marked"));
    let notes = &own("no-window")[5];
    assert!(notes.contains("asks for a window") && notes.contains("cannot read best.ipynb"), "{notes}");

    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let page = read("book-feedback/wrong-two.html");
    assert!(page.contains("marked is <code>result</code>, from line 3") && !page.contains("<b>bold"));
    assert!(read("book-mistakes/summary.html").contains("The balance: no-partition, 2 students"));
    let demos = fs::read_dir(folder.path().join("book-mistakes")).unwrap().map(|entry| entry.unwrap().path());
    let demos = demos.filter(|path| text(path).ends_with(".md")).collect_vec();
    assert_eq!(demos.len(), 3);
    for demo in demos {
        let script = framewalk(&["present", "notes", text(&demo)]).success();
        assert!(script.contains("What the task expects") && !script.contains("SOMEONE"), "{script}");
    }
}

#[test]
#[cfg(unix)]
fn a_bad_submission_costs_only_its_own_mark() {
    let folder = tempfile::tempdir().unwrap();
    let (class, secret) = (folder.path().join("class"), folder.path().join("secret.txt"));
    put(&secret, "PRIVATE");
    let endless = "while True:\n    payments.crossJoin(spark.range(200000)).groupBy('day').count().collect()";
    put(&class.join("endless/balance.py"), endless);
    put(&class.join("reader/balance.py"), format!("result = spark.read.text({secret:?})"));
    put(&class.join("bytes/balance.sql"), b"SELECT '\xff'");
    put(&class.join("=1+1 <i>/balance.sql"), RIGHT);
    put(&class.join("loose.sql"), RIGHT);
    fs::create_dir(class.join("link")).unwrap();
    std::os::unix::fs::symlink(&secret, class.join("link/balance.sql")).unwrap();
    let rows = mark(text(&class), folder.path(), &["--only", "balance", "--seconds", "8"]);
    assert_eq!(rows[1][..3], ["'=1+1 <i>", "4", "4"]);
    let reasons = ["not UTF-8", "stopped after 8 seconds", "is a link", "not a student's folder", "reading a file"];
    assert_eq!(rows.len(), 2 + reasons.len());
    for (row, reason) in rows[2..].iter().zip(reasons) {
        assert!(row[1] == "0" && row[3].contains(reason), "{row:?}");
    }
    for page in fs::read_dir(folder.path().join("book-feedback")).unwrap().map(|entry| entry.unwrap().path()) {
        let markup = fs::read_to_string(&page).unwrap();
        assert!(!markup.contains("PRIVATE") && (!markup.contains("<i>") || !text(&page).ends_with("html")), "{page:?}");
    }
    let inside = framewalk(&["mark", PACK, text(&class), "--output", text(&class.join("book.csv"))]);
    assert!(inside.refusal().contains("reads the folder"));
}

#[test]
fn the_students_edition_has_no_answer_and_still_gives_a_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let edition = folder.path().join("homework");
    framewalk(&["assign", PACK, "--output", text(&edition)]).success();
    let all =
        ["balance", "best", "share"].map(|id| fs::read_to_string(edition.join(format!("drills/{id}.md"))).unwrap());
    for word in ["SECRET", "OVER", "Window.", "### Solution", "no-partition"] {
        assert!(!all.concat().contains(word), "{word}");
    }
    assert!(all[0].contains("running total"));
    let drill = |arguments: &[&str]| framewalk(&[&["drill", "--pack", text(&edition)], arguments].concat());
    assert!(drill(&["solution", "balance"]).refusal().contains("holds no solutions"));
    assert!(drill(&["grade", "balance", "-e", RIGHT]).success().contains("practice tables"));
    let wrong = &drill(&["grade", "balance", "--format", "json", "-e", &RIGHT.replace("PARTITION BY account", "")])
        .json_lines()[0];
    // Two accounts are the least on which the partition matters.
    assert_eq!(wrong["counterexample"]["payments"]["rows"].as_array().unwrap().len(), 2, "{wrong}");
    let marking = framewalk(&["mark", text(&edition), CLASS, "--output", text(&folder.path().join("book.csv"))]);
    assert!(marking.refusal().contains("the pack that it was made from"));

    // It can be written again, but not over what someone has changed, nor into the pack.
    framewalk(&["assign", PACK, "--only", "share", "--output", text(&edition)]).success();
    assert!(!edition.join("drills/best.md").exists());
    put(&edition.join("drills/share.md"), "mine");
    assert!(framewalk(&["assign", PACK, "--only", "share", "--output", text(&edition)]).refusal().contains("by hand"));
    assert!(framewalk(&["assign", PACK, "--output", PACK]).refusal().contains("holds other files"));
}

#[test]
fn a_hint_or_a_lesson_does_not_give_the_solution_out() {
    let folder = tempfile::tempdir().unwrap();
    let (pack, edition) = (folder.path().join("pack"), folder.path().join("out"));
    let read = |name: &str| fs::read_to_string(Path::new(PACK).join(name)).unwrap();
    put(&pack.join("pack.toml"), read("pack.toml"));
    put(&pack.join("drills/balance.md"), format!("{}\n### Hint\n\n```sql\n{RIGHT}\n```\n", read("drills/balance.md")));
    framewalk(&["assign", text(&pack), "--output", text(&edition)]).success();
    assert!(!fs::read_to_string(edition.join("drills/balance.md")).unwrap().contains("OVER"));
    put(
        &pack.join("course/sums.md"),
        format!("# Sums\n\n```text\n{}\n```\n", RIGHT.replace(" FROM", " AS balance FROM")),
    );
    assert!(
        framewalk(&["assign", text(&pack), "--output", text(&edition)])
            .refusal()
            .contains("`sums` shows this solution")
    );
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn the_autograders_scripts_run() {
    let folder = tempfile::tempdir().unwrap();
    let (root, archive) = (folder.path(), folder.path().join("autograder.zip"));
    // The debug binary would take long to pack, so a header stands in for it.
    put(&root.join("header"), [&b"\x7fELF"[..], &[0; 14], &[62]].concat());
    framewalk(&["autograder", PACK, "--output", text(&archive), "--binary", text(&root.join("header"))]).success();
    zip::ZipArchive::new(fs::File::open(&archive).unwrap()).unwrap().extract(root.join("source")).unwrap();
    put(&root.join("source/framewalk"), format!("#!/bin/sh\nexec {:?} \"$@\"\n", crate::support::BINARY));
    put(&root.join("submission/balance.sql"), RIGHT);
    for script in ["source/setup.sh", "source/run_autograder"] {
        assert!(
            std::process::Command::new(root.join(script)).env("AUTOGRADER", root).output().unwrap().status.success()
        );
    }
    let results: serde_json::Value =
        serde_json::from_slice(&fs::read(root.join("results/results.json")).unwrap()).unwrap();
    let test =
        |own: &serde_json::Value| format!("{} {}/{}", own["name"].as_str().unwrap(), own["score"], own["max_score"]);
    let tests = results["tests"].as_array().unwrap();
    assert_eq!(tests.iter().map(test).join(", "), "balance 4.0/4.0, best 0.0/3.0, share 0.0/1.0, Files 0.0/0.0");
    assert!(
        tests[0]["visibility"] == "after_published" && tests[3]["output"].as_str().unwrap().contains("best: missing")
    );
    assert!(
        framewalk(&["autograder", PACK, "--output", text(&archive), "--binary", text(&root.join("source/setup.sh"))])
            .refusal()
            .contains("cannot run")
    );
}

/// Whether the answer to `balance` passes, and which of its tables was marked.
fn graded(extension: &str, answer: &str) -> (bool, String) {
    let output = on_program(&["drill", "grade", "balance", "--pack", PACK, "--format", "json"], extension, answer);
    let verdict = &output.json_lines()[0];
    (verdict["passed"] == true, verdict["marked"].as_str().unwrap().to_owned())
}

const BALANCE: &str = "select('account', 'day', F.sum('amount').over(Window.partitionBy('account').orderBy('day')))";

#[test]
fn a_check_after_the_answer_is_not_marked() {
    for check in [
        "SELECT * FROM payments WHERE account = 'a'",
        "SELECT account, max(day), sum(amount) FROM payments GROUP BY account",
        "ANALYZE TABLE payments COMPUTE STATISTICS",
    ] {
        assert_eq!(graded("sql", &format!("{RIGHT};\n{check}")), (true, "the one on line 1".to_owned()), "{check}");
    }
    let wrong = RIGHT.replace("PARTITION BY account", "");
    assert_eq!(
        graded("sql", &format!("{wrong};\nSELECT * FROM payments WHERE amount > 0")),
        (false, "the one on line 1".to_owned())
    );
    for check in [
        "answer.filter(F.col('account') == 'a').show()",
        "answer.limit(1).show()\nspark.stop()",
        "assert answer.count() == 99\nspark.stop()",
        "answer.exceptAll(answer.limit(1)).show()",
        "# Sanity: no account is overdrawn.\nanswer.filter(F.col('account') > 'a').show()",
        "answer.write.mode('overwrite').csv('out')",
    ] {
        assert!(graded("py", &format!("answer = payments.{BALANCE}\nanswer.show()\n{check}")).0, "{check}");
    }
}

#[test]
fn a_wrong_last_step_is_not_taken_for_a_check() {
    assert!(!graded("sql", &format!("{RIGHT};\n{RIGHT} LIMIT 2")).0);
    for end in [
        "answer.show()\nanswer = answer.filter(F.col('account') == 'a')\nanswer.show()",
        "answer.show()\nanswer.filter(F.col('account') > 'a').show()",
        "answer.limit(2).show()",
        "answer.show()\n# My final answer\nanswer.limit(2).show()",
    ] {
        assert!(!graded("py", &format!("answer = payments.{BALANCE}\n{end}")).0, "{end}");
    }
}

#[test]
fn set_up_for_the_students_own_machine_gives_way() {
    for frame in [
        "spark.read.csv(os.path.join('/data', 'payments.csv'), header=True)",
        "spark.createDataFrame(pd.read_csv('mine.csv'))",
        "spark.createDataFrame(pd.DataFrame({'account': ['a', 'a'], 'day': ['x', 'y'], 'amount': [1, None]}))",
    ] {
        assert!(
            graded("py", &format!("import os\nimport pandas as pd\nown = {frame}\nown.{BALANCE}.show()")).0,
            "{frame}"
        );
    }
    for set_up in [
        "-- dialect: mysql\nUSE week3; SHOW TABLES; DESCRIBE payments; EXPLAIN SELECT 1;\n",
        "CREATE OR REPLACE TABLE payments (account STRING, day DATE, amount INT);\n",
        "WITH payments (account, day, amount) AS (VALUES ('a', DATE '2026-01-01', 1))\n",
    ] {
        assert!(graded("sql", &format!("{set_up}{RIGHT}")).0, "{set_up}");
    }
    // `account` and `day` are unique, so they settle `amount`.
    assert!(graded("sql", &format!("-- dialect: postgres\n{RIGHT} GROUP BY account, day")).0);
}

#[test]
fn a_rule_sees_through_a_stored_table() {
    let joined = "SELECT a.account, a.day, sum(b.amount) AS balance FROM payments a \
                  JOIN payments b ON b.account = a.account AND b.day <= a.day GROUP BY a.account, a.day";
    let windowed = RIGHT.replace(" FROM", " AS balance FROM");
    for dialect in ["spark", "postgres", "mysql"] {
        for (query, passes) in [(&windowed[..], true), (joined, false)] {
            let program = format!("-- dialect: {dialect}\nCREATE TABLE mine AS {query};\nSELECT * FROM mine");
            assert_eq!(graded("sql", &program).0, passes, "{program}");
        }
    }
}

#[test]
fn the_gradebook_says_where_the_marked_table_is_in_doubt() {
    let folder = tempfile::tempdir().unwrap();
    let class = folder.path().join("class");
    for (student, last) in [("a", "limit(2)"), ("b", "filter(F.col('account') > 'a')")] {
        put(
            &class.join(student).join("balance.py"),
            format!("answer = payments.{BALANCE}\nanswer.show()\nanswer.{last}.show()"),
        );
    }
    let rows = mark(text(&class), folder.path(), &["--only", "balance"]);
    assert!(rows[1][1] == "4" && rows[1][3].contains("CHECK BY HAND: the table on line 2 is marked"), "{rows:?}");
    assert!(rows[2][1] != "4" && rows[2][3].contains("CHECK BY HAND: the last table is marked"), "{rows:?}");
}

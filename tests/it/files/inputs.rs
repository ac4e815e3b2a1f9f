//! `--output` never takes the place of what the command reads, or of a file that is read-only.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use super::{assert_says, saved};
use crate::support::BINARY;

/// The status and the errors of a line for the shell, in which `fw` is framewalk.
fn shell(folder: &Path, line: &str) -> (Option<i32>, String) {
    let line = format!("fw() {{ \"$0\" \"$@\"; }}; {line}");
    let output = Command::new("sh").args(["-c", &line, BINARY]).current_dir(folder).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn assert_kept(folder: &Path, command: &str, output: &str, reason: &str) {
    let before = fs::read(folder.join(output)).ok();
    let (status, errors) = shell(folder, &format!("{command} --output {output}"));
    assert_eq!((status, fs::read(folder.join(output)).ok()), (Some(1), before), "{command}: {errors}");
    assert_says(&errors, &[reason]);
}

#[test]
fn an_input_is_refused_by_any_spelling() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::create_dir(path("parts")).unwrap();
    fs::copy(saved("int96.parquet"), path("parts/a.parquet")).unwrap();
    fs::write(path("t.csv"), "n\n1\n").unwrap();
    fs::write(path("t.md"), "| n |\n|---|\n| 1 |\n").unwrap();
    fs::write(path("q.sql"), "SELECT rank() OVER (ORDER BY amount) FROM sales").unwrap();
    for (target, link) in [("t.csv", "soft.csv"), ("parts", "door"), ("q.sql", "q.md")] {
        symlink(target, path(link)).unwrap();
    }
    fs::hard_link(path("t.csv"), path("hard.csv")).unwrap();
    fs::hard_link(path("parts/a.parquet"), path("hard.parquet")).unwrap();
    assert_eq!(shell(folder.path(), "fw new pack").0, Some(0));
    let lesson = fs::read_dir(path("pack/course")).unwrap().next().unwrap().unwrap().file_name();
    let lesson = lesson.to_str().unwrap();
    let export = "fw export --pack pack --lesson distance-so-far";
    for (command, outputs) in [
        ("fw run --table t.csv -e 'SELECT 2'", &["t.csv", "parts/../t.csv", "soft.csv", "hard.csv"][..]),
        ("fw run --table t=soft.csv -e 'SELECT 2'", &[path("t.csv").to_str().unwrap()]),
        ("fw run --table t=- -e 'SELECT 2' < t.csv", &["t.csv"]),
        ("fw run --table t=parts -e 'SELECT 2'", &["parts/a.parquet", "door/new.parquet", "hard.parquet"]),
        ("fw run q.sql", &["./q.sql", "q.md"]),
        ("fw run - < q.sql", &["q.sql"]),
        ("fw run -e 'spark.read.csv(\"t*.csv\").show()'", &["hard.csv"]),
        ("fw run -e 'spark.read.parquet(\"door\").show()'", &["parts/a.parquet", "parts/new.csv"]),
        ("fw export q.sql", &["q.md"]),
        ("fw export q.sql --table t.md", &["t.md"]),
        (export, &[&format!("pack/course/{lesson}"), "pack/drills/new.md"]),
    ] {
        outputs.iter().for_each(|output| assert_kept(folder.path(), command, output, "this command reads"));
    }
    let beside = format!("fw run --table t.csv -e 'SELECT 2' --output u.csv && {export} --output pack/sheet.md");
    assert_eq!(shell(folder.path(), &format!("{beside} && {beside}")).0, Some(0));
}

#[test]
fn a_file_is_not_replaced_with_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["t.csv", "t.jsonl", "t.md", "t.json", "t.txt"] {
        fs::write(folder.path().join(name), "old").unwrap();
        assert_kept(folder.path(), "fw run -e 'CREATE TEMP VIEW v AS SELECT 1'", name, "no table");
    }
    assert_kept(folder.path(), "fw run -e 'print(1)'", "t.csv", "no table");
    shell(folder.path(), "fw run -e 'print(1)' --output t.txt");
    assert_eq!(fs::read_to_string(folder.path().join("t.txt")).unwrap(), "1\n");
}

#[test]
fn a_read_only_file_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    for (command, name) in [
        ("fw run -e 'SELECT 1'", "run.csv"),
        ("fw generate --rows 1", "orders.csv"),
        ("fw export -e 'rank() over (order by amount)'", "walk.md"),
    ] {
        fs::write(folder.path().join(name), "old").unwrap();
        fs::set_permissions(folder.path().join(name), PermissionsExt::from_mode(0o444)).unwrap();
        assert_kept(folder.path(), command, name, "read-only");
    }
}

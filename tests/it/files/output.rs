//! `--output`, and `framewalk generate`.

use super::{assert_says, open, table};
use crate::support::framewalk;

const EACH_TYPE: &str = "SELECT * FROM VALUES
  (true, 1Y, 2S, 3, 4L, 0.5F, 1.5D, 2.50, '=é', DATE '1969-12-31', TIMESTAMP '2026-01-31 09:30:00.25',
   TIMESTAMP_NTZ '2026-01-31 09:30:00', array(1.5, NULL), named_struct('on', array(DATE '2026-01-31'))),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)";

#[test]
fn parquet_and_json_bring_each_type_back() {
    let folder = tempfile::tempdir().unwrap();
    for query in [EACH_TYPE, &format!("{EACH_TYPE} LIMIT 0")] {
        let expected = table(framewalk(&["run", "--format", "json", "-e", query]));
        for name in ["t.parquet", "t.json"] {
            let path = folder.path().join(name).display().to_string();
            framewalk(&["run", "--output", &path, "-e", query]).success();
            assert_eq!(table(open(&path, "")), expected, "{name}");
        }
    }
}

#[test]
fn json_brings_a_map_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.json").display().to_string();
    framewalk(&["run", "--output", &path, "-e", "SELECT map(1, 'a', 2, 'b') AS m"]).success();
    assert_eq!(
        framewalk(&["run", "--table", &path, "--format", "csv", "-e", "SELECT m[2] AS second FROM t"]).success(),
        "second\nb\n"
    );
}

#[test]
fn json_lines_are_one_object_a_row() {
    let query = "SELECT id, named_struct('n', id) AS s, NULL AS z FROM range(2)";
    assert_eq!(
        framewalk(&["run", "--format", "jsonl", "-e", query]).success(),
        "{\"id\":0,\"s\":{\"n\":0},\"z\":null}\n{\"id\":1,\"s\":{\"n\":1},\"z\":null}\n"
    );
}

#[test]
fn no_name_or_text_in_a_csv_is_a_formula() {
    let query = "SELECT '+1' AS `=a`, ' @x' AS b, -1 AS c, 'a=b' AS d";
    assert_eq!(framewalk(&["run", "--format", "csv", "-e", query]).success(), "'=a,b,c,d\n'+1,' @x,-1,a=b\n");
}

#[test]
fn what_parquet_cannot_hold_is_refused_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.parquet").display().to_string();
    for (program, said) in [
        ("SELECT 1; SELECT 2", "one table"),
        ("print(1)", "no table"),
        ("SELECT 1 AS a, 2 AS A", "two columns"),
        ("SELECT INTERVAL 1 DAY AS gap", "cast `gap`"),
    ] {
        assert_says(&framewalk(&["run", "--output", &path, "-e", program]).refusal(), &[said]);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    assert_says(&framewalk(&["run", "--format", "parquet", "-e", "SELECT 1"]).refusal(), &["--output"]);
}

/// A limit on the size of files makes a write fail half way, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_is_an_error_and_keeps_the_old_file() {
    let run = ["run", "-e", "SELECT id, md5(string(id)) AS text FROM range(5000)"];
    for (arguments, name) in
        itertools::iproduct!([run, ["generate", "--rows", "5000"]], ["t.csv", "t.parquet", "t.jsonl"])
    {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        std::fs::write(&path, "old").unwrap();
        let mut command = std::process::Command::new("sh");
        command.args(["-c", r#"trap "" XFSZ; ulimit -f 4; exec "$@""#, "sh", crate::support::BINARY]);
        let output = command.args(arguments).arg("--output").arg(&path).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{name}");
        assert_says(&String::from_utf8(output.stderr).unwrap(), &["cannot write", "too large", "room"]);
        assert_eq!(
            (std::fs::read_to_string(&path).unwrap().as_str(), folder.path().read_dir().unwrap().count()),
            ("old", 1)
        );
    }
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_links_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file.csv"), folder.path().join("link.csv"));
    std::fs::write(&file, "old").unwrap();
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    framewalk(&["run", "--output", link.to_str().unwrap(), "-e", "SELECT 1 AS n"]).success();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "n\n1\n");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_seed_gives_one_table_in_each_format_and_at_each_size() {
    let csv = |rows, seed| framewalk(&["generate", "--rows", rows, "--seed", seed]).success();
    assert!(csv("1k", "7").starts_with(&csv("10", "7")) && csv("10", "7") != csv("10", "8"));
    assert_eq!(csv("0", "7"), "id,customer,region,day,amount\n");
    let folder = tempfile::tempdir().unwrap();
    for name in ["t.parquet", "t.csv", "t.jsonl"] {
        let path = folder.path().join(name).display().to_string();
        framewalk(&["generate", "--rows", "1k", "--seed", "7", "--output", &path]).success();
        assert_eq!(
            framewalk(&["run", "--format", "csv", "--table", &path, "-e", "SELECT * FROM t"]).success(),
            csv("1k", "7")
        );
    }
}

#[test]
fn the_skew_is_the_share_of_the_first_customer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.parquet").display().to_string();
    let query = "SELECT count(DISTINCT customer), round(avg(int(customer = 1)), 1), max(id) FROM t";
    for (skew, expected) in [("0", "10,0.1,20000"), ("60%", "10,0.6,20000"), ("1", "1,1.0,20000")] {
        framewalk(&["generate", "--rows", "20k", "--customers", "10", "--skew", skew, "--output", &path]).success();
        let result = framewalk(&["run", "--format", "csv", "--table", &path, "-e", query]).success();
        assert_eq!(result.lines().last(), Some(expected));
    }
    assert_eq!(framewalk(&["generate", "--rows", "1", "--skew", "60"]).status, 2);
}

//! `run --engine spark`. The ignored tests need PySpark, Java and a Connect server:
//! `python scripts/with_connect_server.py cargo test -- --ignored spark::`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::files::values::AWKWARD;
use crate::recorded::{cases, difference};
use crate::support::{BINARY, Output, framewalk, on_program};

const RUNNING: &str = "SELECT who, sum(spent) OVER (PARTITION BY who ORDER BY day) FROM visits ORDER BY who, day";

/// A value of each type, with those that Python's own types cannot hold.
const EVERY_TYPE: &str = r"SELECT NULL AS a, true AS a, 1Y, 2S, 9223372036854775807L, 0.1F, 1e-320, double('nan'),
    double('-inf'), 12345678901234567890.123456789012345678, 0.00000000, 'é''\n\\😀', DATE '0001-01-01',
    TIMESTAMP '2026-03-29 02:30:00.000001', TIMESTAMP_NTZ '1500-01-01 00:00:00', INTERVAL '-1-2' YEAR TO MONTH,
    INTERVAL '3' YEAR, INTERVAL '1 02:03:04.5' DAY TO SECOND, array(DATE '2026-01-31', NULL),
    array(named_struct('x y', 1.5D, 'z', array(1)), NULL), map('k', DATE '2026-01-31', 'none', NULL)";

fn remote() -> String {
    std::env::var("FRAMEWALK_TEST_REMOTE").expect("run this test through scripts/with_connect_server.py")
}

fn on_server(arguments: &[&str]) -> Output {
    framewalk(&[&["run", "--engine", "spark", "--remote", &remote()], arguments].concat())
}

fn local(folder: &Path, environment: &[(&str, &Path)], arguments: &[&str]) -> Output {
    let mut command = Command::new(BINARY);
    command.args(["run", "--engine", "spark"]).args(arguments).current_dir(folder).envs(environment.iter().copied());
    let (output, text) = (command.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
    Output { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[track_caller]
fn rows(output: Output) -> Value {
    serde_json::from_str::<Value>(&output.success()).unwrap()["rows"].take()
}

fn files(folder: &Path) -> Vec<String> {
    let name = |file: std::io::Result<fs::DirEntry>| file.unwrap().file_name().into_string().unwrap();
    itertools::sorted(fs::read_dir(folder).unwrap().map(name)).collect()
}

/// The text of the part files in a folder that Spark has written.
fn parts(folder: &Path) -> String {
    assert!(folder.join("_SUCCESS").exists());
    let parts = files(folder).into_iter().filter(|name| name.starts_with("part-"));
    parts.map(|name| fs::read_to_string(folder.join(name)).unwrap()).collect()
}

#[test]
fn without_python_it_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let refusal =
        local(folder.path(), &[("PYSPARK_PYTHON", &folder.path().join("none"))], &["-e", "SELECT 1"]).refusal();
    assert!(refusal.contains("PySpark needs Python") && refusal.contains("pip install pyspark"), "{refusal}");
}

#[test]
fn options_that_contradict_each_other_are_wrong_usage() {
    for (options, reason) in [
        (["--master", "local", "--remote", "sc://127.0.0.1"], "cannot be used with"),
        (["--engine", "builtin", "--master", "local"], "--engine builtin"),
        (["--engine", "spark", "--remote", "127.0.0.1:15002"], "sc://"),
    ] {
        let output = framewalk(&[&["run", "-e", "SELECT 1"], &options[..]].concat());
        assert!(output.status == 2 && output.stderr.contains(reason), "{}", output.stderr);
    }
}

#[test]
fn a_format_that_spark_cannot_write_is_refused_before_it_starts() {
    let folder = tempfile::tempdir().unwrap();
    let python = folder.path().join("none");
    let refusal =
        local(folder.path(), &[("PYSPARK_PYTHON", &python)], &["-e", "SELECT 1", "--output", "a.md"]).refusal();
    assert!(refusal.contains("Spark writes Parquet, CSV and JSON"), "{refusal}");
}

#[test]
#[ignore = "needs Spark"]
fn without_pyspark_or_java_it_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let run = |variable| local(folder.path(), &[(variable, folder.path())], &["-e", "SELECT 1"]).refusal();
    let refusal = run("JAVA_HOME");
    assert!(refusal.contains("Spark needs Java") && refusal.contains("openjdk-17"), "{refusal}");
    fs::write(folder.path().join("pyspark.py"), "raise ModuleNotFoundError('hidden')").unwrap();
    let refusal = run("PYTHONPATH");
    assert!(refusal.contains("PySpark is not installed") && refusal.contains("pip install pyspark"), "{refusal}");
}

#[test]
#[ignore = "needs Spark"]
fn local_mode_prints_what_the_built_in_engine_prints_and_leaves_nothing_behind() {
    let (folder, scratch) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let long = folder.path().join("long.csv");
    fs::write(&long, (0..1500).fold("n,code\n".to_owned(), |text, n| text + &format!("{n},00{}\n", n % 3))).unwrap();
    let program = format!(
        "top = sales.agg(F.max('amount')).first()[0]
print(top, sales.count())
sales.select('rep', 'amount', F.col('amount') / top).orderBy('amount', 'rep').show(4)
spark.table('many').groupBy('code').agg(F.sum('n')).orderBy('code').show()
spark.sql({}).show(truncate=False)",
        json!(EVERY_TYPE.replace('😀', ""))
    );
    let arguments = ["--table", &format!("many={}", long.display()), "-e", &program];
    let environment = [("TMPDIR", scratch.path()), ("TZ", Path::new("Europe/Berlin"))];
    let on_spark = local(folder.path(), &environment, &arguments).success();
    assert_eq!(on_spark, framewalk(&[&["run"], &arguments[..]].concat()).success());
    assert_eq!(files(folder.path()), ["long.csv"]);
    assert!(!files(scratch.path()).iter().any(|name| name.starts_with("framewalk")));
}

#[test]
#[ignore = "needs Spark"]
fn a_master_writes_a_folder_that_both_engines_read() {
    let folder = tempfile::tempdir().unwrap();
    let query = "SELECT id, sum(id) OVER (ORDER BY id) AS total FROM range(4)";
    local(folder.path(), &[], &["--master", "local[1]", "-e", query, "--output", "out.parquet"]).success();
    let table = format!("t={}", folder.path().join("out.parquet").display());
    let arguments = ["--table", &table, "--verify", "--format", "json", "-e", "SELECT * FROM t ORDER BY id"];
    assert_eq!(rows(on_server(&arguments)), json!([[0, 0], [1, 1], [2, 3], [3, 6]]));
}

#[test]
#[ignore = "needs Spark"]
fn recorded_programs_give_their_recorded_tables() {
    let all = cases("programs");
    for case in all.iter().filter(|case| case.expect.is_some()).step_by(8) {
        let arguments = ["run", "--remote", &remote(), "--verify", "--format", "json"];
        assert_eq!(difference(case, &on_program(&arguments, &case.lang, &case.program).outcome()), None, "{}", case.id);
    }
}

#[test]
#[ignore = "needs Spark"]
fn each_type_comes_back_as_it_is() {
    let arguments = ["--format", "json", "-e", EVERY_TYPE];
    assert_eq!(on_server(&arguments).success(), framewalk(&[&["run"], &arguments[..]].concat()).success());
}

#[test]
#[ignore = "needs Spark"]
fn a_long_table_of_this_machine_is_sent_to_the_server() {
    let program = "CREATE TABLE t AS SELECT id, CAST(id AS INT) AS n, id / 8 AS x, CAST(id AS DECIMAL(9,2)) AS price,
        nullif('k' || id % 7, 'k0') AS key, id > 5 AS flag, DATE '2026-01-31' AS day, timestamp_seconds(id) AS moment,
        TIMESTAMP_NTZ '2026-01-31 09:30:00' AS clock, array('a', 'b') AS items, named_struct('a b', 'c') AS pair
        FROM range(1500);
        SELECT * FROM t";
    let output = on_server(&["--verify", "--format", "json", "-e", program]);
    assert_eq!(rows(output).as_array().unwrap().len(), 1500);
}

#[test]
#[ignore = "needs Spark"]
fn tables_may_be_the_clusters_alone() {
    let totals = json!([["Ada", 10], ["Ada", 40], ["Bo", 5]]);
    let answer = |arguments: &[&str]| rows(on_server(&[&["--format", "json"], arguments].concat()));
    assert_eq!(answer(&["-e", &RUNNING.replace("visits", "shop.visits")]), totals);
    assert_eq!(answer(&["--verify", "--table", "visits=visits.parquet", "-e", RUNNING]), totals);
    assert_eq!(answer(&["-e", "SELECT * FROM salaries"]), json!([["of the cluster"]]));

    let program = "v = spark.table('shop.visits')
same = spark.read.parquet('visits.parquet')
print(v.dtypes, same.count(), v.agg(F.max('spent')).collect())";
    let printed = "[('who', 'string'), ('day', 'int'), ('spent', 'int')] 3 [Row(max(spent)=30)]\n";
    assert_eq!(on_server(&["-e", program]).success(), printed);
}

#[test]
#[ignore = "needs Spark"]
fn spark_read_takes_its_schema_and_options_along() {
    let file = tempfile::Builder::new().prefix("codes").suffix(".csv").tempfile().unwrap();
    fs::write(file.path(), "a;b\n007;31.01.2026\n").unwrap();
    let options = "schema='`the code` string, day date', sep=';', header=True, dateFormat='dd.MM.yyyy'";
    let program = format!("spark.read.csv({}, {options}).show()", json!(file.path()));
    assert_eq!(rows(on_server(&["--verify", "--format", "json", "-e", &program])), json!([["007", "2026-01-31"]]));
}

#[test]
#[ignore = "needs Spark"]
fn what_cannot_be_answered_is_refused_with_the_cause() {
    for (arguments, cause) in [
        (&["-e", "SELECT * FROM shop.nothing"][..], "there is no table `shop.nothing`"),
        (&["-e", "SELECT * FROM blobs"], "the type binary of the column `bytes`"),
        (&["-e", "SELECT spent / (day - 1) FROM shop.visits"], "DIVIDE_BY_ZERO"),
        (&["-e", "SELECT * FROM t", "--table", "t=nothing.parquet"], "PATH_NOT_FOUND"),
        (&["-e", "spark.read.format('jdbc').load('t').show()"], "reading the format `jdbc`"),
        (&["-e", "spark.read.option('fs.file.impl', 'x').csv('t').show()"], "the setting `fs.file.impl`"),
        (&["-e", "sales.select(F.udf(lambda rep: rep)('rep')).show()"], "a UDF"),
        (&["-e", "SELECT 1; SELECT 2", "--output", "two.parquet"], "shows 2 tables"),
    ] {
        let refusal = on_server(arguments).refusal();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
#[ignore = "needs Spark"]
fn text_stays_text() {
    let texts = ["'); DROP TABLE shop.visits; --", "\\' OR 1=1", "${env:HOME}", "{x} \"\"\" __import__('os')"];
    let program = format!(
        "texts = {}
df = spark.createDataFrame([(n, text) for n, text in enumerate(texts)], ['n', 'a`b; --'])
df.filter(df[1].isin(texts)).orderBy('n').drop('n').show()",
        json!(texts)
    );
    assert_eq!(rows(on_server(&["--format", "json", "-e", &program])), json!(texts.map(|text| [text])));
}

#[test]
#[ignore = "needs Spark"]
fn the_cluster_writes_the_output_and_never_over_another() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, more: &[&str]| {
        let path = folder.path().join(name);
        let arguments = ["-e", "SELECT '=1+1' AS `@a`, -2 AS b", "--output", path.to_str().unwrap()];
        (on_server(&[&arguments, more].concat()), parts(&path))
    };
    assert_eq!(write("safe.csv", &[]).1, "'@a,b\n'=1+1,-2\n");
    assert_eq!(write("raw.csv", &["--raw-csv"]).1, "@a,b\n=1+1,-2\n");
    assert_eq!(write("rows.json", &[]).1, "{\"@a\":\"=1+1\",\"b\":-2}\n");
    let (again, kept) = write("raw.csv", &[]);
    assert!(again.refusal().contains("already exists") && kept == "@a,b\n=1+1,-2\n");
}

#[test]
#[ignore = "needs Spark"]
fn the_cluster_writes_the_same_csv_and_both_engines_read_it_back() {
    let folder = tempfile::tempdir().unwrap();
    let typed = "SELECT 1.50 AS n, DATE '2026-01-31' AS day, 1e10 AS x, true AS flag, ' =1' AS text";
    for (at, query) in AWKWARD.into_iter().chain([typed, "SELECT 1 AS n WHERE false"]).enumerate() {
        let path = folder.path().join(format!("{at}.csv"));
        on_server(&["-e", &format!("SELECT * FROM ({query}) LIMIT 99"), "--output", path.to_str().unwrap()]).success();
        assert_eq!(parts(&path), framewalk(&["run", "--format", "csv", "-e", query]).success());
        if AWKWARD.contains(&query) {
            let expected = rows(framewalk(&["run", "--format", "json", "-e", query]));
            let again = ["--format", "json", "--table", &format!("t={}", path.display()), "-e", "SELECT * FROM t"];
            assert_eq!(rows(on_server(&again)), expected);
            assert_eq!(rows(framewalk(&[&["run"], &again[..]].concat())), expected);
        }
    }
}

#[test]
#[ignore = "needs Spark"]
fn the_cluster_writes_nothing_into_what_it_reads() {
    let folder = tempfile::tempdir().unwrap();
    let (path, file) = (folder.path().to_str().unwrap(), folder.path().join("t.csv"));
    fs::write(&file, "n\n1\n").unwrap();
    let program = format!("spark.read.csv({}).show()", json!(path));
    for output in [file.to_str().unwrap(), &format!("file://{path}/new/out.csv")] {
        let refusal = on_server(&["-e", &program, "--output", output]).refusal();
        assert!(refusal.contains("this command reads"), "{refusal}");
    }
    assert_eq!(files(folder.path()), ["t.csv"]);
}

#[test]
#[ignore = "needs Spark"]
fn verify_shows_a_difference_and_overlooks_the_order_of_ties() {
    let same = on_server(&["--verify", "-e", "SELECT * FROM shop.visits ORDER BY day"]);
    assert!(same.stderr.contains("agree on 1 result"), "{}", same.stderr);
    // Each engine reads the clock for itself.
    let refusal = on_server(&["--verify", "-e", "SELECT current_timestamp() AS moment"]).refusal();
    for words in ["the engines differ in their rows", "only Spark has", "only the built-in engine has", "moment"] {
        assert!(refusal.contains(words), "{refusal}");
    }
}

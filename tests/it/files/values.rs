//! No reading changes a value in silence.

use super::{assert_says, load, open, saved, table};
use crate::support::framewalk;

/// The type and the values of a column with these cells, beside another one.
#[track_caller]
fn column(cells: &[&str], options: &str) -> String {
    let read = table(load("t.csv", csv(cells), options));
    read.replace("k string, v ", "").replace("\n[\"x\",", " ").replace(']', "")
}

fn csv(cells: &[&str]) -> String {
    cells.iter().fold("k,v\n".to_owned(), |text, cell| text + &format!("x,{cell}\n"))
}

#[test]
fn money_and_long_numbers_keep_each_digit() {
    for (cells, expected) in [
        (&["0.10", "0.20", "-0.30", ""][..], r#"decimal(18,2) "0.10" "0.20" "-0.30" null"#),
        (
            &["\" $1,200.00 \"", " $-   ", " $9.00 ", "\" $(4,533.75)\""],
            r#"decimal(18,2) "1200.00" "0.00" "9.00" "-4533.75""#,
        ),
        (&["5 €", "- €", "\"0,5 €\"", "-"], r#"decimal(18,1) "5.0" "0.0" "0.5" null"#),
        (&["$5", "-$20"], r#"decimal(18,0) "5" "-20""#),
        (
            &["99999999999999999999", "100000000000000000000", "5"],
            r#"decimal(38,0) "99999999999999999999" "100000000000000000000" "5""#,
        ),
        (&["100000000000000000000", "5"], r#"decimal(38,0) "100000000000000000000" "5""#),
        (&["9007199254740993", "0.5"], r#"decimal(18,1) "9007199254740993.0" "0.5""#),
        (&["0.30000000000000004", "0.25"], "double 0.30000000000000004 0.25"),
        (&["0.25", "NaN"], r#"double 0.25 "NaN""#),
        (&["1.10", "2.5", "2.0", "2.00"], "double 1.1 2.5 2.0 2.0"),
    ] {
        assert_eq!(column(cells, ""), expected);
    }
    assert_eq!(column(&["$0.10", "0.20"], "--type v=double"), "double 0.1 0.2");
    assert_eq!(column(&["99999999999999999999", "5"], "--type v=string"), r#"string "99999999999999999999" "5""#);
}

#[test]
fn where_a_type_could_change_a_value_the_user_is_asked() {
    let (long, fine) = ("9".repeat(40), "2025-01-01 10:00:00.123456701");
    for (cells, place, option, expected) in [
        (&["2024.1", "2024.10", "2024.2"][..], "line 2", "--type v=string", r#"string "2024.1" "2024.10" "2024.2""#),
        (&["1.100", "1.10"], "line 2", "--type v=double", "double 1.1 1.1"),
        (&["12", "12E3"], "line 3", "--type v=double", "double 12.0 12000.0"),
        (&[&long], "line 2", "--type v=double", "double 1e+40"),
        (&[fine], "line 2", "--type v=timestamp", r#"timestamp "2025-01-01 10:00:00.123456""#),
        (&["1.250", "980"], "line 2", "--decimal comma", "int 1250 980"),
        (&["1.250 €"], "line 2", "--decimal comma", r#"decimal(18,0) "1250""#),
        (&["\"1,234\"", "999"], "line 2", "--decimal point", "int 1234 999"),
        (&["26-01-31"], "line 2", "--dates ymd", r#"date "2026-01-31""#),
    ] {
        assert_says(&load("t.csv", csv(cells), "").refusal(), &[place, option]);
        assert_eq!(column(cells, option), expected);
    }
    assert_eq!(column(&["2025-01-01 10:00:00.123456000"], ""), r#"timestamp "2025-01-01 10:00:00.123456""#);
    assert_says(&load("t.tsv", "id\tamt\n1\t1.250 €\n2\t12.500 €\n3\t980 €\n", "").refusal(), &["--decimal"]);
}

#[test]
fn among_words_only_a_bare_null_is_null() {
    let cells = ["N/A", "NULL", "\"NULL\"", "\"\"", "", "\" a \"", " b "];
    assert_eq!(column(&cells, ""), r#"string "N/A" null "NULL" "" null " a " "b""#);
    assert_says(&load("t.csv", csv(&cells), "").stderr, &["\"NULL\" in line 3 is read as NULL", "--null N/A"]);
    assert_eq!(column(&cells, "--null N/A --null NULL --null ''"), r#"string null null null null null " a " "b""#);
    assert_eq!(column(&["1", "N/A", "\"\"", "\"2\""], ""), "int 1 null null 2");
    assert_eq!(column(&["1", "\"NULL\""], ""), r#"string "1" "NULL""#);
    assert_eq!(table(load("t.csv", "\"v\"\n\"1\"\n\"NULL\"", "")), "v int\n[1]\n[null]");
}

#[test]
fn a_sheet_says_what_is_text_and_what_is_money() {
    assert_says(&table(open(&saved("versions.xlsx"), "")), &["ver string", "\"2024.1\"", "\"2024.10\""]);
    assert_says(&table(open(&saved("versions.xlsx"), "--type ver=double")), &["ver double"]);
    assert_eq!(
        table(open(&saved("money.xlsx"), "")),
        "price decimal(18,2), share double, zip string\n\
         [\"0.10\",0.1,\"12345\"]\n[\"0.20\",0.25,\"98765\"]\n[\"-3.00\",1.0,\"54321\"]"
    );
}

#[test]
fn one_column_keeps_its_name_and_its_rows() {
    for (text, expected) in [
        ("tags\nred;blue\ngreen;red\nblue;black\n", "tags string\n[\"red;blue\"]\n[\"green;red\"]\n[\"blue;black\"]"),
        ("name\nLee, Ann\nOz, Bo\n", "name string\n[\"Lee, Ann\"]\n[\"Oz, Bo\"]"),
        ("my pairs\n1|2\n3|4\n", "my_pairs string\n[\"1|2\"]\n[\"3|4\"]"),
        ("item\napple\n(1 pack)\n", "item string\n[\"apple\"]\n[\"(1 pack)\"]"),
        ("Sales\nname;n\nAnn;1\n", "name string, n int\n[\"Ann\",1]"),
    ] {
        assert_eq!(table(load("t.csv", text, "")), expected);
    }
}

#[test]
fn a_row_that_may_be_data_is_never_dropped_unasked() {
    for (text, option, expected) in [
        ("firm,n\nShell,5\nTotal,5", "--totals keep", "firm string, n int\n[\"Shell\",5]\n[\"Total\",5]"),
        ("k,n\na,1\nb,2\nTotal:,3", "--totals drop", "k string, n int\n[\"a\",1]\n[\"b\",2]"),
        ("my tags\nred;blue\nx;y", "--header 1", "my_tags string\n[\"red;blue\"]\n[\"x;y\"]"),
        ("Our staff\nname;city\nAnn;Ulm", "--header 2", "name string, city string\n[\"Ann\",\"Ulm\"]"),
        (
            "k,Score 2024\n\nAnn,absent\nBo,5",
            "--header 1",
            "k string, score_2024 string\n[\"Ann\",\"absent\"]\n[\"Bo\",\"5\"]",
        ),
        ("Ann,2024\nBo,2025", "--header none", "_c0 string, _c1 int\n[\"Ann\",2024]\n[\"Bo\",2025]"),
        ("n\n1\n\n3\n\n", "--ragged pad", "n int\n[1]\n[null]\n[3]"),
        ("n\n1\n\n3", "--ragged skip", "n int\n[1]\n[3]"),
    ] {
        assert_says(&load("t.csv", text, "").refusal(), &[option]);
        assert_eq!(table(load("t.csv", text, option)), expected);
    }
}

/// Tables in which a careless CSV would lose a difference or a row.
pub(crate) const AWKWARD: [&str; 3] = [
    r#"SELECT * FROM VALUES (NULL, NULL), ('', ''), ('NULL', 'null'), (' a ', 'b\t'), ('N/A', '#N/A'), ('\\N', ' '),
       ('a', 'b'), ('x,"y"', 'one\n\ntwo'), (NULL, 'z'), ('Total', NULL) AS t(a, b)"#,
    "SELECT * FROM VALUES ('x;y'), (NULL), (''), ('p;q'), ('one\\n\\ntwo'), ('NULL'), ('(7 rows)'), (NULL) AS t(tags)",
    "SELECT * FROM VALUES (NULL), (1.234D), (-2.125D), (NULL) AS t(n)",
];

#[test]
fn our_csv_reads_back_as_it_was() {
    for query in AWKWARD {
        let run = |format| framewalk(&["run", "--format", format, "-e", query]);
        assert_eq!(table(load("t.csv", run("csv").success(), "")), table(run("json")));
    }
    let query = "SELECT NULL AS a, '' AS b, 'NULL' AS c, ' x' AS d, 'x y' AS e";
    assert_eq!(framewalk(&["run", "--format", "csv", "-e", query]).success(), "a,b,c,d,e\n,\"\",\"NULL\",\" x\",x y\n");
}

/// The files are those of which `spark_read.jsonl` has Spark's own reading.
#[test]
fn a_parquet_table_is_what_spark_reads() {
    let names = ["int96", "intervals", "legacy-dates", "legacy-lists", "date64"].map(|name| format!("{name}.parquet"));
    for path in names.iter().map(String::as_str).chain(["ways/usual", "ways/legacy"]).map(saved) {
        let program = format!("spark.read.parquet({path:?}).show()");
        assert_eq!(table(open(&path, "")), table(framewalk(&["run", "--format", "json", "-e", &program])));
    }
    assert_eq!(table(open(&saved("durations.parquet"), "")), "taken interval day to second\n[90.0]");
    let select = |query| framewalk(&["run", "--table", &saved("nanoseconds.parquet"), "-e", query]);
    assert_says(&select("SELECT whole FROM nanoseconds").success(), &["00:00:00.000002"]);
    assert_says(&select("SELECT fine FROM nanoseconds").refusal(), &["finer than a microsecond", "`fine`"]);
}

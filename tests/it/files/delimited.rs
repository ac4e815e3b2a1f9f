//! CSV and its kin, as people save them.

use super::{CLEAN, assert_says, load, table};
use crate::support::{framewalk, framewalk_with_input};

const PLAIN: &str = "rep,sale_date,amount,zip\nZoë,2026-01-31,1234.5,01234\nBen,2026-02-03,,98765\n";

#[test]
fn each_spelling_gives_the_clean_table() {
    let dates = |first, second| PLAIN.replace("2026-01-31", first).replace("2026-02-03", second);
    let amounts = |first, second| PLAIN.replace("1234.5", first).replace(",,", &format!(",{second},"));
    let spellings = [
        PLAIN.to_owned(),
        PLAIN.replace(',', ";"),
        PLAIN.replace(',', "\t"),
        PLAIN.replace(',', "|"),
        PLAIN.replace(',', " , "),
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace('\n', ",\n"),
        PLAIN.replace('\n', "\n\n,,,\n"),
        PLAIN.trim_end().to_owned(),
        format!("\u{feff}{PLAIN}"),
        format!("sep=;\n{}", PLAIN.replace(',', ";")),
        format!("Sales, first quarter\n\n{PLAIN}"),
        format!("Sales,,,\nPrinted 2026-04-01,,,\n{PLAIN}"),
        format!("# exported today\n{PLAIN}"),
        PLAIN.replace("Ben", "rep,sale_date,amount,zip\nBen"),
        PLAIN.replace("rep,sale_date,amount", " Rep ,Sale Date,AMOUNT"),
        PLAIN.replace(',', ";").replace("1234.5", "1.234,5"),
        PLAIN.replace(',', ";").replace("1234.5", "1 234,5"),
        PLAIN.replace("Zoë,", "\"Zoë\", ").replace("01234", " \"01234\""),
        amounts("\"1,234.5\"", "NULL"),
        amounts("\"1234,5\"", "N/A"),
        amounts("1234.5", "-"),
        amounts("1'234.5", "\\N"),
        amounts("１２３４．５", ""),
        format!("```csv\n{PLAIN}```\n"),
        amounts("1.2345E3", "NA"),
        dates("31/01/2026", "03/02/2026"),
        dates("1/31/2026", "2/3/2026"),
        dates("31.01.2026", "3.2.2026"),
        dates("2026/01/31", "2026/2/3"),
        dates("31-Jan-26", "3 February 2026"),
        dates("\"Jan 31, 2026\"", "\"Tuesday, February 3rd, 2026\""),
    ];
    for text in spellings {
        assert_eq!(table(load("t.csv", &text, "")), CLEAN, "{text}");
    }
}

#[test]
fn an_encoding_is_marked_or_named_and_never_guessed() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(table(load("t.txt", utf16(&format!("\u{feff}{PLAIN}"), bytes), "")), CLEAN);
    }
    let (western, unmarked) = (encoding_rs::WINDOWS_1252.encode(PLAIN).0, utf16(PLAIN, u16::to_le_bytes));
    assert_says(&load("t.csv", &western, "").refusal(), &["line 2", "UTF-8", "--encoding"]);
    assert_eq!(table(load("t.csv", &western, "--encoding windows-1252")), CLEAN);
    assert_says(&load("t.csv", utf16("a,b\n1,2", u16::to_le_bytes), "").refusal(), &["--encoding utf-16le"]);
    assert_eq!(table(load("t.csv", &unmarked, "--encoding utf-16le")), CLEAN);
}

#[test]
fn what_is_ambiguous_is_refused_with_its_place_and_the_option_that_settles_it() {
    for (text, place, option, expected) in [
        ("d\n03/04/2025", "line 2", "--dates dmy", "d date\n[\"2025-04-03\"]"),
        ("d\n01/01/2025\n03/04/2025", "line 3", "--dates mdy", "d date\n[\"2025-01-01\"]\n[\"2025-03-04\"]"),
        ("k;n\na;1.234", "line 2", "--decimal comma", "k string, n int\n[\"a\",1234]"),
        ("k;n\na;1,234", "line 2", "--decimal comma", "k string, n double\n[\"a\",1.234]"),
        ("k,n\na,\"1,234\"", "line 2", "--decimal point", "k string, n int\n[\"a\",1234]"),
        ("a,b\n1,2\n3", "line 3", "--ragged pad", "a int, b int\n[1,2]\n[3,null]"),
        ("a,b\n1,2\n3,4,5\n6,7", "line 3", "--ragged skip", "a int, b int\n[1,2]\n[6,7]"),
        ("a,b\n\"x\ny\",2\n\n3,4,5", "line 5", "--skip 5", "a string, b int\n[\"x\\ny\",2]"),
        ("x,1\ny,2", "line 1", "--header none", "_c0 string, _c1 int\n[\"x\",1]\n[\"y\",2]"),
        ("a,b\n\"x,1\ny,2", "line 2", "--quote none", "a string, b int\n[\"\\\"x\",1]\n[\"y\",2]"),
        ("a,b;c\nx,y;z", "first lines", "--separator ';'", "a,b string, c string\n[\"x,y\",\"z\"]"),
    ] {
        assert_says(&load("t.csv", text, "").refusal(), &["t.csv", place, option]);
        assert_eq!(table(load("t.csv", text, option)), expected, "{text}");
    }
}

#[test]
fn another_column_settles_nothing() {
    let text = "a;b;c;d\n03/04/2025;25/04/2025;1.234;0,5";
    assert_says(&load("t.csv", text, "").refusal(), &["`a`", "--dates dmy"]);
    assert_says(&load("t.csv", text, "--dates dmy").refusal(), &["`c`", "--decimal comma"]);
    let output = load("t.csv", text, "--dates dmy --decimal comma");
    assert_eq!(table(output), "a date, b date, c int, d double\n[\"2025-04-03\",\"2025-04-25\",1234,0.5]");
}

#[test]
fn nothing_that_a_number_would_spoil_becomes_one() {
    let text = "zip,phone,card,version,country,big\n007,+4930123456,12345678901234567891,1.2.10,NA,3000000000\n";
    assert_eq!(
        table(load("t.csv", text, "")),
        "zip string, phone string, card decimal(38,0), version string, country string, big bigint\n\
         [\"007\",\"+4930123456\",\"12345678901234567891\",\"1.2.10\",\"NA\",3000000000]"
    );
}

#[test]
fn a_column_can_be_given_its_type_and_its_nulls() {
    let text = "id,price,day,n\n007,1.5,46053,?\n";
    let options = "--type id=int --type 'price=decimal(5,2)' --type day=date --null '?' --type n=double";
    assert_eq!(
        table(load("t.csv", text, options)),
        "id int, price decimal(5,2), day date, n double\n[7,\"1.50\",\"2026-01-31\",null]"
    );
    assert_says(&load("t.csv", text, "--type price=int").refusal(), &["`price`", "\"1.5\" in line 2"]);
    assert_says(&load("t.csv", text, "--type prize=int").refusal(), &["did you mean `price`"]);
    assert_says(&load("t.csv", text, "--sheet 2").refusal(), &["--sheet does not apply"]);
    assert_eq!(load("t.csv", text, "--dates soon").status, 2);
}

/// The file is large enough to be read in several pieces, and its quoted line ends tempt a cut in the wrong place.
#[test]
fn the_last_row_of_a_large_file_counts_for_its_types() {
    let rows = format!("1,2,3,\"{}\n\"\n", "x".repeat(24)).repeat(70_000);
    let query = "SELECT count(*), sum(a), max(b), min(c) FROM t";
    let output = framewalk_with_input(
        &["run", "--format", "json", "--table", "t=-", "-e", query],
        &format!("a,b,c,d\n{rows}0.5,oops,03,"),
    );
    assert_says(
        &output.stderr,
        &["t has 70001 rows: a double, b string, c string, d string", "\"oops\" in line 140002"],
    );
    assert_eq!(output.json_lines()[0]["rows"], serde_json::json!([[70_001, 70_000.5, "oops", "03"]]));
}

#[test]
fn an_option_belongs_to_the_table_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("My Days.csv");
    std::fs::write(&file, "d\n03/04/2025").unwrap();
    let (bare, named) = (file.to_str().unwrap(), format!("us={}", file.display()));
    let query = "SELECT month(my_days.d) AS a, month(us.d) AS b FROM my_days, us";
    let run = |tables: &[&str]| framewalk(&[&["run", "--format", "csv", "-e", query], tables].concat()).success();
    assert_eq!(run(&["--table", bare, "--dates", "dmy", "--table", &named, "--dates", "mdy"]), "a,b\n4,3\n");
    assert_eq!(run(&["--dates", "dmy", "--table", bare, "--table", &named]), "a,b\n4,4\n");
    let repl =
        framewalk_with_input(&["repl"], &format!(":load {bare} --dates mdy\nSELECT month(d) * 11 FROM my_days;"));
    assert_says(&repl.success(), &["my_days (d date)", "33|"]);
}

#[test]
fn what_could_surprise_is_said() {
    let late_code = format!("n\n{}007", "1\n".repeat(1000));
    for (text, said) in [
        ("d\n13/01/2026\n01/13/2026", &["d string", "\"01/13/2026\" in line 3 is not a date"][..]),
        (&late_code, &["n string", "\"007\" in line 1002"]),
    ] {
        let output = load("t.csv", text, "");
        assert_says(&output.stderr, said);
        output.success();
    }
}

#[test]
fn a_title_can_be_as_wide_as_the_table() {
    for (title, option) in
        [("Sales report, January\n\n", "--header 3"), ("Account,12345\nCurrency,EUR\n\n", "--header 4")]
    {
        let text = format!("{title}name,amount\nAnn,1\nBo,2\n");
        assert_says(&load("t.csv", &text, "").refusal(), &["--header 1", option]);
        assert_eq!(table(load("t.csv", text, option)), "name string, amount int\n[\"Ann\",1]\n[\"Bo\",2]");
    }
    assert_says(&load("t.csv", "Sales,,Printed 2026-01-31\na,b,c\nx,y,1\n", "").refusal(), &["--header 2"]);
    assert_eq!(
        table(load("t.csv", "name,amount\n\nAnn,n/a\nBo,2\n", "")),
        "name string, amount int\n[\"Ann\",null]\n[\"Bo\",2]"
    );
}

#[test]
fn commas_in_each_line_do_not_outvote_semicolons_in_each_line() {
    let text = "Name, first;Amount, EUR\nLee, Ann;1,50\nOz, Bo;2,50\n";
    assert_says(&load("t.csv", text, "").refusal(), &["--separator ',' or --separator ';'"]);
}

#[test]
fn a_number_that_may_be_meant_otherwise_gets_a_note() {
    for (cells, said) in [("12\n(7)", "--type n=string"), ("CHF 12.50\nCHF 1’200.00", "--type n=double")] {
        let rows = cells.lines().map(|cell| format!("x,{cell}\n")).collect::<String>();
        assert_says(&load("t.csv", format!("k,n\n{rows}"), "").stderr, &[said]);
    }
    assert_eq!(table(load("t.csv", "n;k\nFr. 1'200.50;x", "--type n=double")), "n double, k string\n[1200.5,\"x\"]");
}

//! JSON and JSON Lines.

use super::{CLEAN, assert_says, load, table};

const FIRST: &str = r#"{"rep": "Zoë", "Sale Date": "2026-01-31", "amount": 1234.5, "zip": "01234"}"#;
const SECOND: &str = r#"{"zip": "98765", "rep": "Ben", "Sale Date": "2026-02-03"}"#;

#[test]
fn each_layout_gives_the_clean_table() {
    let columns = r#"{"rep": ["Zoë", "Ben"], "sale_date": ["2026-01-31", "2026-02-03"], "amount": [1234.5, null],
        "zip": ["01234", "98765"]}"#;
    let split = r#"{"columns": ["rep", "sale_date", "amount", "zip"],
        "data": [["Zoë", "2026-01-31", 1234.5, "01234"], ["Ben", "2026-02-03", null, "98765"]]}"#;
    for text in [
        format!("{FIRST}\n{SECOND}\n"),
        format!("\u{feff}{FIRST}\r\n\r\n{SECOND}"),
        format!("[\n{FIRST},\n{SECOND}\n]"),
        format!(r#"{{"count": 2, "result": {{"orders": [{FIRST}, {SECOND}]}}}}"#),
        format!("// exported today\n[{}, /* last */ {SECOND},]", FIRST.replace('}', ",}")),
        columns.to_owned(),
        split.to_owned(),
    ] {
        assert_eq!(table(load("t.json", &text, "")), CLEAN, "{text}");
    }
}

#[test]
fn values_keep_what_json_says_of_them() {
    let text = r#"{"id": "12", "big": 12345678901234567891, "x": NaN, "word": "NULL", "tags": [1], "at": {"n": true}}
        {"id": "", "big": 1, "x": 1.5, "word": null, "tags": [], "at": null}"#;
    assert_eq!(
        table(load("t.jsonl", text, "")),
        "id string, big decimal(38,0), x double, word string, tags array<bigint>, at struct<n:boolean>\n\
         [\"12\",\"12345678901234567891\",\"NaN\",\"NULL\",[1],[true]]\n[\"\",\"1\",1.5,null,[],null]"
    );
}

#[test]
fn a_fault_is_placed_and_has_a_way_out() {
    for (text, said, option) in [
        ("{\"a\": 1}\n{\"a\": }\n", "line 2", "--skip 2"),
        ("{\"a\": 1}\n\n5\n", "line 3", "--skip 3"),
        (r#"{"new": [{"a": 1}], "old": [{"a": 2}]}"#, "new, old", "--sheet new"),
    ] {
        assert_says(&load("t.json", text, "").refusal(), &[said, option]);
        assert_eq!(table(load("t.json", text, option)), "a int\n[1]");
    }
    for (text, said) in [(r#"{"a": 1, "a": 2}"#, "`a` twice"), ("[{\"a\": 1},", "the end"), ("[]", "no rows")] {
        assert_says(&load("t.json", text, "").refusal(), &[said]);
    }
    assert_says(&load("t.json", "[".repeat(100_000), "").refusal(), &["depth"]);
}

#[test]
fn each_layout_of_pandas_is_a_table() {
    let rows = [r#"{"day":1735776000000,"n":1}"#, r#"{"day":null,"n":2}"#];
    let by_index = format!(r#"{{"0":{},"1":{}}}"#, rows[0], rows[1]);
    let with_schema = format!(r#"{{"schema":{{"fields":[{{"name":"day"}}]}},"data":[{}]}}"#, rows.join(","));
    assert_says(&table(load("t.json", r#"{"2023":{"n":1},"2024":{"n":3}}"#, "")), &["2023", "2024"]);
    for text in [by_index, with_schema] {
        assert_says(&load("t.json", &text, "").stderr, &["--type day=timestamp"]);
        assert_eq!(table(load("t.json", text, "--type day=date")), "day date, n int\n[\"2025-01-02\",1]\n[null,2]");
    }
}

//! Files that other programs have saved: a workbook, and folders of Parquet that Spark wrote.

use super::{CLEAN, assert_says, load, open, saved, table};
use crate::support::framewalk;

#[test]
fn the_first_sheet_with_a_table_is_read_without_its_title_and_its_total() {
    let output = open(&saved("book.xlsx"), "--totals drop");
    assert_says(&open(&saved("book.xlsx"), "").refusal(), &["row 7 may be a row of totals"]);
    assert_says(&output.stderr, &["the sheet `Sales`", "--sheet Kinds", "names are in row 3"]);
    assert_eq!(table(output), CLEAN);
}

#[test]
fn cells_keep_their_kinds() {
    assert_eq!(
        table(open(&saved("book.xlsx"), "--sheet kinds")),
        "at timestamp, clock string, taken string, ok boolean, share double\n\
         [\"2026-01-31 09:30:00\",\"09:30:00\",\"26:00:00\",true,1.234]\n[\"2026-02-01 00:00:00\",null,null,false,2.5]"
    );
}

#[test]
fn a_workbook_that_has_no_answer_says_why() {
    assert_says(&open(&saved("book.xlsx"), "--sheet 4").refusal(), &["row 3", "A3*2", "--skip 3"]);
    assert_eq!(table(open(&saved("book.xlsx"), "--sheet 4 --skip 3")), "a int, twice int\n[1,2]");
    assert_says(&open(&saved("book.xlsx"), "--sheet Sale").refusal(), &["did you mean `Sales`"]);
    assert_says(&load("t.xlsx", "a,b\n1,2", "").refusal(), &["t.xlsx", "save it as"]);
}

#[test]
fn a_folder_is_one_table_with_the_columns_in_its_names() {
    let query = "SELECT id, price, at, items, detail, day, region FROM t ORDER BY id";
    let read =
        |name| table(framewalk(&["run", "--format", "json", "--table", &format!("t={}", saved(name)), "-e", query]));
    assert_eq!(read("partitioned"), read("parts"));
    assert_says(
        &read("partitioned"),
        &["day date, region string", r#"[2,null,null,[],null,"2026-01-31","a/b=c: 5%"]"#],
    );
}

#[test]
fn no_column_of_any_part_is_lost_and_nor_is_a_leading_zero() {
    assert_eq!(
        table(open(&saved("grown"), "")),
        "id int, old string, new double, batch string\n[1,\"a\",null,\"01\"]\n[2,null,2.5,\"02\"]"
    );
}

#[test]
fn versions_in_the_names_of_folders_stay_apart() {
    let folder = tempfile::tempdir().unwrap();
    for part in ["v=1.1", "v=1.10"].map(|name| folder.path().join(name)) {
        std::fs::create_dir(&part).unwrap();
        std::fs::copy(saved("durations.parquet"), part.join("a.parquet")).unwrap();
    }
    assert_says(&table(open(folder.path().to_str().unwrap(), "")), &["v string", "\"1.1\"", "\"1.10\""]);
}

#[test]
fn a_folder_that_is_not_plain_parquet_is_refused() {
    for (file, said) in
        [("_delta_log/0.json", "log of its files"), ("part-0.csv", "spark.read"), ("_SUCCESS", "no Parquet file")]
    {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(folder.path().join(file).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(file), "").unwrap();
        assert_says(&open(folder.path().to_str().unwrap(), "").refusal(), &[said]);
    }
}

/// Polars panics on each of these, in the footer or in a page.
#[test]
fn a_damaged_parquet_file_is_an_error() {
    for (at, byte) in [(20, 113), (727, 75), (1063, 43)] {
        let mut bytes = std::fs::read(saved("parts/part-00000.snappy.parquet")).unwrap();
        bytes[at] = byte;
        let error = load("t.parquet", bytes, "").refusal();
        assert!(error.contains("t.parquet") && !error.contains("panicked"), "{error}");
    }
}

#[test]
fn a_sheet_is_read_as_it_is_shown() {
    let output = open(&saved("styled.xlsx"), "");
    assert_says(&output.stderr, &["merged cell", "row 3"]);
    assert_eq!(
        table(output),
        "region string, zip string, code string, n int\n\
         [\"east\",\"02134\",\"001-02\",1]\n[\"east\",\"00501\",\"123-45\",2]\n[null,\"98765\",null,3]"
    );
}

#[test]
fn a_parquet_column_without_a_type_is_left_out_only_when_asked() {
    let options = "--type key=none --type clock=none";
    assert_says(&open(&saved("kinds.parquet"), "").refusal(), &["does not support", "`key`", options]);
    assert_says(&open(&saved("kinds.parquet"), "--type pair=none").refusal(), &["no column `pair` that lacks a type"]);
    let output = open(&saved("kinds.parquet"), options);
    assert_says(&output.stderr, &["index `year`"]);
    assert_says(
        &table(output),
        &["pair array<int>", "tags map<string,int>", "document string", "maps array<map<string,int>>"],
    );
    let read = |schema: &str| {
        framewalk(&["run", "-e", &format!("spark.read{schema}.parquet('{}').show()", saved("kinds.parquet"))])
    };
    assert_says(&read("").refusal(), &["does not support", "`key`"]);
    assert_says(&read(".schema('clock string')").refusal(), &["does not support", "`clock`"]);
    assert_says(&read(".schema('tags map<string,int>')").success(), &["{a -> 1}"]);
}

//! Tables that were copied from a screen.

use super::{CLEAN, assert_says, load, table};
use crate::support::framewalk_with_input;

const SHOW: &str = "\
+---+----------+------+-----+
|rep| sale_date|amount|  zip|
+---+----------+------+-----+
|Zoë|2026-01-31|1234.5|01234|
|Ben|2026-02-03|  NULL|98765|
+---+----------+------+-----+
only showing top 2 rows
";

const PSQL: &str = " rep | sale_date  | amount |  zip
-----+------------+--------+-------
 Zoë | 2026-01-31 | 1234.5 | 01234
 Ben | 2026-02-03 |        | 98765
(2 rows)
";

const MYSQL: &str = "\
mysql> SELECT * FROM t;
+------+------------+--------+-------+
| rep  | sale_date  | amount | zip   |
+------+------------+--------+-------+
| Zoë  | 2026-01-31 | 1234.5 | 01234 |
| Ben  | 2026-02-03 |   NULL | 98765 |
+------+------------+--------+-------+
2 rows in set (0.00 sec)
";

const DUCKDB: &str = "\
┌─────────┬────────────┬────────┬─────────┐
│   rep   │ sale_date  │ amount │   zip   │
│ varchar │    date    │ double │ varchar │
├─────────┼────────────┼────────┼─────────┤
│ Zoë     │ 2026-01-31 │ 1234.5 │ 01234   │
│ Ben     │ 2026-02-03 │   NULL │ 98765   │
└─────────┴────────────┴────────┴─────────┘
";

const MARKDOWN: &str = "\
| rep | sale_date | amount | zip |
|---|---|---:|---|
| Zoë | 2026-01-31 | 1234.5 | 01234 |
| Ben | 2026-02-03 | | 98765 |
";

const CELLS: &str = "Rep\tSale Date\tAmount\tZip\nZoë\t1/31/2026\t1,234.5\t01234\nBen\t2/3/2026\t\t98765\n";

#[test]
fn each_box_gives_the_clean_table_from_a_file_and_at_the_prompt() {
    for text in [SHOW, PSQL, MYSQL, DUCKDB, MARKDOWN, CELLS] {
        assert_eq!(table(load("t.txt", text, "")), CLEAN, "{text}");
        let pasted = text.trim_start_matches("mysql> SELECT * FROM t;\n");
        let repl = framewalk_with_input(&["repl"], &format!("{pasted}SELECT max(amount) * 2 FROM pasted;"));
        assert_says(&repl.success(), &["2469.0|"]);
    }
}

#[test]
fn a_cell_may_have_a_bar_or_look_like_a_rule() {
    let text = "+---+---+\n|  a|  b|\n+---+---+\n|x|y|  1|\n| --| --|\n|   |   |\n+---+---+";
    assert_eq!(table(load("t.txt", text, "")), "a string, b int\n[\"x|y\",1]\n[\"--\",null]\n[null,null]");
    assert_eq!(table(load("t.txt", " n \n---\n 1\n  \n 3\n(3 rows)\n", "")), "n int\n[1]\n[null]\n[3]");
}

#[test]
fn what_a_box_has_lost_is_said() {
    assert_says(&load("t.txt", SHOW, "").stderr, &["line 7", "has more"]);
    let cut = "+--------------------+\n|                text|\n+--------------------+\n|a rather long tex...|";
    assert_says(&load("t.txt", cut, "").stderr, &["line 4", "truncate=False"]);
    assert_says(&load("t.txt", MYSQL.repeat(2), "").refusal(), &["line 11", "second table", "--skip 11-16"]);
    assert_says(&load("t.txt", "-RECORD 0--\n a | 1\n", "").refusal(), &["one row a line"]);
}

#[test]
fn a_paste_can_be_read_again_with_options() {
    let input = "k\td\nx\t03/04/2025\n:load days=- --dates dmy\nSELECT month(d) * 11 FROM days;";
    let repl = framewalk_with_input(&["repl"], input);
    assert_says(&repl.stderr, &["--dates dmy", ":load -"]);
    assert_says(&repl.stdout, &["44|"]);
}

#[test]
fn rows_and_columns_that_were_not_printed_are_no_data() {
    let text = "┌───┬───┬───┐\n│ a │ … │ z │\n├───┼───┼───┤\n│ 1 │ … │ 2 │\n│ · │ · │ · │\n│ 8 │ … │ 9 │\n└───┴───┴───┘\n 90 rows (2 shown)";
    let output = load("t.txt", text, "");
    assert_says(&output.stderr, &["line 5 stands for rows", "stands for columns"]);
    assert_eq!(table(output), "a int, z int\n[1,2]\n[8,9]");
}

#[test]
fn a_cell_on_several_lines_is_not_several_rows() {
    let text = "┌───┬───┐\n│ n │ t │\n├───┼───┤\n│ 1 │ a │\n│   │ b │\n├───┼───┤\n│ 2 │ c │\n└───┴───┘";
    assert_says(&load("t.txt", text, "").refusal(), &["line 4 goes on in the next line"]);
    let one_row = "┌───┬───┐\n│ n │ t │\n├───┼───┤\n│ 1 │ a │\n│   │ b │\n└───┴───┘";
    assert_says(&load("t.txt", one_row, "").refusal(), &["line 4 goes on in the next line", "--ragged pad"]);
    assert_eq!(table(load("t.txt", one_row, "--ragged pad")), "n int, t string\n[1,\"a\"]\n[null,\"b\"]");
    assert_says(&load("t.txt", " t \n---\n a+\n b\n(1 row)\n", "").refusal(), &["line 5 counts fewer rows"]);
    let total = "+---+---+\n| k | n |\n+---+---+\n| a | 1 |\n| b |   |\n+---+---+\n| c | 3 |\n+---+---+";
    assert_eq!(table(load("t.txt", total, "")), "k string, n int\n[\"a\",1]\n[\"b\",null]\n[\"c\",3]");
    assert_eq!(table(load("t.txt", text.replace("│   │ b │\n", ""), "")), "n int, t string\n[1,\"a\"]\n[2,\"c\"]");
}

#[test]
fn what_follows_a_table_is_left_out() {
    let unaligned = "rep|sale_date|amount|zip\nZoë|2026-01-31|1234.5|01234\nBen|2026-02-03||98765\n(2 rows)\n";
    let timed = format!("{PSQL}\nTime: 1.2 ms\n");
    for text in [unaligned, &timed, &textwrap::indent(PSQL, "    "), &PSQL.replace("rows", "Zeilen")] {
        assert_eq!(table(load("t.txt", text, "")), CLEAN, "{text}");
    }
    let packs = table(load("t.txt", " item\n------\n(2 pack)\npear\n(2 rows)\n", ""));
    assert_eq!(packs, "item string\n[\"(2 pack)\"]\n[\"pear\"]");
    assert_eq!(table(load("t.md", format!("# Sales\n\n{MARKDOWN}\nThat is all.\n"), "")), CLEAN);
    assert_eq!(table(load("t.txt", "┌───┬───┐\n│ a │ b │\n└───┴───┘\n  0 rows", "")), "a string, b string");
    assert_says(&load("t.txt", "id  name\n1   Ann\n", "").stderr, &["spaces do not part columns"]);
}

#[test]
#[cfg(unix)]
fn a_paste_is_a_table_if_it_is_one() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = crate::terminal::Terminal::shell(home.path(), "exec framewalk repl");
    for (text, shown) in [
        ("name,amount\n\"Lee, Ann\",1\nBo,2", "pasted (name string, amount int)"),
        ("city;share\nUlm;1,5", "pasted2 (city string, share double)"),
        (" n | t\n---+---\n 1 | a\n(1 row)\n\nTime: 1.2 ms", "pasted3 (n int, t string)"),
        ("SELECT 40,\n2 * 21, 1;", " 42|"),
    ] {
        terminal.paste(text).send("\r").shows(shown);
    }
}

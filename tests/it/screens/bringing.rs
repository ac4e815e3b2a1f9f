//! A problem's page, a notebook and a file on the workbench, and the editor.

use crossterm::event::{KeyEventKind, MouseButton};

use super::*;
use crate::notebooks::PAGE;

fn editing(text: &str) -> Screen {
    let mut screen = Screen::of(text);
    screen.press("e");
    screen
}

#[test]
fn a_pasted_page_is_shown_as_read_and_then_checks_each_keystroke() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.paste(PAGE).shows("The page is read like this").shows("Laps: 4 rows").shows("2 examples").press("Enter");
    screen.shows("expected").shows("nat").lacks("✗");
    screen
        .write("SELECT runner, rank() OVER (ORDER BY secs) AS place")
        .press("Enter")
        .write("FROM Laps")
        .shows("lacks 3 expected rows");
    screen.write(" WHERE secs > 0").shows("✓ The result has the expected rows").lacks("≠");
    screen
        .press("Esc")
        .shows("Partition")
        .shows("✓ The result")
        .press("Ctrl-n")
        .shows("example 2 of 2")
        .shows("pia")
        .shows("✓ The result");
    screen.press("O x").lacks("✓ The result");
}

#[test]
fn a_page_comes_back_with_earlier_work() {
    let home = tempfile::tempdir().unwrap();
    let open =
        || Screen::new(Start::Workbench(None), Setting { home: Some(home.path().to_owned()), ..Setting::default() });
    open().paste(PAGE).press("Enter").write("SELECT runner, 1 AS place FROM Laps").press("Esc q");
    open().press("R Enter").shows("lacks 1 expected row").lacks("not loaded");
}

#[test]
fn a_second_pasted_table_never_replaces_the_first() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.paste("a\tb\n1\t2").press("Enter").paste("c\td\n3\t4").shows("The table pasted2").press("Enter");
    screen
        .paste("e\tf\n5\t6")
        .write("pasted")
        .press("Enter")
        .shows("You have a table `pasted` already")
        .write("_too")
        .press("Enter");
    screen.paste("SELECT a + c + e + 700 AS n FROM pasted, pasted2, pasted_too").shows("709");
}

#[test]
fn a_notebook_s_windows_are_listed_and_its_text_is_never_saved_over_it() {
    let home = tempfile::tempdir().unwrap();
    let cell = |source: &str| serde_json::json!({"cell_type": "code", "source": source});
    let cells = [cell("%%sql\nSELECT rank() OVER (ORDER BY amount) AS place FROM sales"), cell(PYSPARK)];
    std::fs::write(home.path().join("two.ipynb"), serde_json::json!({"cells": cells}).to_string()).unwrap();
    let mut screen =
        Screen::new(Start::Workbench(None), Setting { home: Some(home.path().to_owned()), ..Setting::default() });
    screen
        .press("o")
        .write("two")
        .press("Enter")
        .shows("Choose a window")
        .shows("cell 1, line 2")
        .shows("built-in sample");
    screen.press("Down Enter").shows("query 2 of 2").press("4 f").shows("rowsBetween");
    screen.press("Ctrl-s").shows("two-cells.py").press("Enter");
    assert!(std::fs::read_to_string(home.path().join("two-cells.py")).unwrap().contains("rowsBetween"));
}

#[test]
fn the_workbench_follows_its_file_and_keeps_what_was_typed() {
    let home = tempfile::tempdir().unwrap();
    let mut screen = Screen::new(
        Start::Workbench(Some("SELECT 1 AS first")),
        Setting { home: Some(home.path().to_owned()), ..Setting::default() },
    );
    screen.press("Ctrl-s Enter").shows("Saved").press("e").write("_typed").press("Esc");
    std::fs::write(home.path().join("query.sql"), "SELECT 2 AS from_elsewhere").unwrap();
    screen.app.wait(1);
    screen.draw().shows("from_elsewhere").press("u").shows("first_typed");
}

#[test]
fn the_editor_indents_selects_and_undoes_by_the_word() {
    let mut screen = editing("SELECT 1,\n  2");
    screen.write(",").press("Enter").write("300 AS wide").shows(" 3   300 AS wide");
    screen.press("Ctrl-z").lacks("AS wide").shows("300 AS").press("Ctrl-y").shows("300 AS wide");
    let shifted = |code| Event::Key(KeyEvent::new(code, KeyModifiers::SHIFT));
    (0..4).for_each(|_| _ = screen.send(&shifted(KeyCode::Left)));
    assert!(screen.marked(Modifier::REVERSED).starts_with("wide"));
    screen
        .write("tall")
        .shows("300 AS tall")
        .press("Home Tab")
        .shows(" 3       300")
        .press("BackTab")
        .shows(" 3   300");
    screen.click("SELECT").mouse(MouseEventKind::Drag(MouseButton::Left), 10, 1);
    assert!(screen.marked(Modifier::REVERSED).starts_with("SELECT"));
    screen.press("F1").shows("Editing the text");
}

#[test]
fn the_editor_matches_brackets_and_completes_the_text_s_own_names() {
    assert!(editing("abs((1) + 2)").marked(Modifier::UNDERLINED).starts_with("()"));
    let mut screen = editing("WITH ranked AS (SELECT amount AS takings FROM sales) SELECT");
    screen.write(" tak").press("Tab").write(" FROM ran").press("Tab").shows("SELECT takings FROM ranked").lacks("✗");
}

#[test]
fn twenty_lines_fit_and_the_view_goes_to_a_mistake() {
    let lines: String = (1..=18).map(|number| format!("  {number} AS c{number},\n")).collect();
    editing(&format!("SELECT\n{lines}0 AS last")).shows(" 1 SELECT").shows("20 0 AS last");
    editing(&format!("SELECT nowhere,\n{lines}{lines}0")).shows("SELECT nowhere").shows("line 1: there is no column");
}

#[test]
fn altgr_types_and_a_burst_of_keys_is_a_paste() {
    let mut screen = editing("SELECT '");
    for character in "[]{}@|".chars() {
        screen.send(&Event::Key(KeyEvent::new(KeyCode::Char(character), KeyModifiers::CONTROL | KeyModifiers::ALT)));
    }
    screen.shows("'[]{}@|");
    let burst = |text: &str| {
        let code = |c: char| if c == '\n' { KeyCode::Enter } else { KeyCode::Char(c) };
        let both = |c| {
            [KeyEventKind::Press, KeyEventKind::Release]
                .map(|kind| Event::Key(KeyEvent::new_with_kind(code(c), KeyModifiers::NONE, kind)))
        };
        framewalk::internal::with_pastes(text.chars().flat_map(both).collect())
    };
    assert_eq!(burst("q = 1\nprint(q)"), [Event::Paste("q = 1\nprint(q)".to_owned())]);
    assert_eq!(burst("jjjj"), vec![Event::Key(key("j")); 4]);
}

#[test]
fn one_key_applies_a_certain_mend() {
    let table = "(SELECT 1 AS `total sales`)";
    for (wrong, mended) in [
        ("sum(amount) OVER (PARTITION BY region AND rep)", "region, rep"),
        ("sum(amount) OVER (PARTITION BY region AND amount AND rep)", "region, amount, rep"),
        (
            "sales.filter(F.col('amount') > 1 & F.col('amount') < 200)",
            "(F.col('amount') > 1) & (F.col('amount') < 200)",
        ),
        ("sales.filter(F.col('rep') == 'a' | F.col('rep').isNull())", "(F.col('rep') == 'a') | F.col('rep').isNull()"),
        ("round(avg(amount), 2) OVER ()", "round(avg(amount) OVER (), 2)"),
        ("F.round(F.avg('amount'), 2).over(Window.orderBy('rep'))", "F.avg('amount').over(Window.orderBy('rep')), 2)"),
        ("SELECT sum(amount OVER ()) FROM sales", "sum(amount) OVER () FROM"),
        ("SELECT sum(amount) AS t OVER () FROM sales", "sum(amount) OVER () AS t"),
        ("SELECT rank OVER (ORDER BY amount) FROM sales", "rank() OVER"),
        ("date_sub(sale_date, INTERVAL 7 DAY)", "date_sub(sale_date, 7)"),
        (&format!("SELECT total sales FROM {table}"), "SELECT `total sales` FROM"),
        ("SELECT 1 AS 'a b'", "AS `a b`"),
        ("-- dialect: mysql\nSELECT rank() OVER () AS rank FROM sales", "AS `rank`"),
        ("-- dialect: postgres\nSELECT t.userId FROM (SELECT 1 AS \"userId\") t", "t.\"userId\""),
        ("# mine\nSELECT 1", "-- mine"),
        (
            "CREATE TABLE t (d DATE);\nINSERT INTO t VALUES ('2026-01-01');\nINSERT INTO t VALUES ('2026-01-02');\nSELECT * FROM t",
            "(DATE '2026-01-02')",
        ),
    ] {
        Screen::of(wrong).resize(200, 40).shows("Ctrl-F mends it").press("Ctrl-f").lacks("✗").shows(mended);
    }
}

#[test]
fn an_answer_s_show_in_the_middle_shows_its_table() {
    let mut screen = Screen::new(Start::Drill(Some("choir-table")), Setting::default());
    screen.resize(120, 60).paste("spark.range(4242, 4243).show()\nspark.range(1).show()").press("Ctrl-r");
    screen.shows("table 1 on the way");
}

//! Typing, pasting, choosing a table, and changing its cells.

use ratatui::style::Modifier;

use super::*;

#[test]
fn tab_completes_and_the_result_follows_the_typing() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.press("4 e Ctrl-l").write("max(amo").press("Tab").write(") OVER (PARTITION BY re").snapshot("completion");
    screen.write("g").press("Tab").write(")").shows("max(amount) OVER (PARTITION BY region)").snapshot("editing");
    screen.press("Enter").lacks("editing").press("u").shows(RUNNING_TOTAL);
}

#[test]
fn a_mistake_is_underlined_and_the_last_picture_stays() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.press("5 e Left Backspace").shows("490").snapshot("mistake");
    assert!(screen.marked(Modifier::UNDERLINED).contains("sale_dat"));
}

#[test]
fn forty_pasted_lines_arrive_as_they_are_and_wait() {
    let line =
        |number: usize| if number.is_multiple_of(3) { String::new() } else { format!("\t{number} AS c{number},") };
    let columns = (2..39).map(line);
    let lines: Vec<String> = ["SELECT".to_owned()]
        .into_iter()
        .chain(columns)
        .chain(["\trank() OVER (ORDER BY ts) AS r", "FROM events"].map(Into::into))
        .collect();
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.paste(&lines.join("\r")).shows("Pasted 40 lines").lacks("5 rows").snapshot("paste");
    let shown = screen.resize(80, 100).text();
    let shown: Vec<&str> = shown.lines().skip(1).take(40).map(|line| line.get(4..).unwrap_or_default()).collect();
    assert_eq!(shown, lines.iter().map(|line| line.replace('\t', "    ")).collect::<Vec<_>>());
    screen.press("Esc").shows("events · 5 rows");
}

#[test]
fn a_table_opens_on_its_example() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.press("t Down Down").snapshot("tables");
    screen.press("Enter").shows("rank() OVER (PARTITION BY dept ORDER BY salary DESC)");
    screen.press("u").shows(RUNNING_TOTAL).shows("sales · 6 rows");
}

#[test]
fn a_cell_can_break_a_tie_and_a_row_can_make_one() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.press("4 Home i Enter Backspace").write("9").snapshot("cell");
    screen.press("Enter Esc").shows("edited").shows("150 + 150 + 90 + 100 = 490");
    screen.press("i a Esc").shows("7 rows").shows("150 + 150 + 90 + 100 + 100 = 590");
    screen.press("i x Right Enter").write("x").press("Enter").shows("This column holds BIGINT");
    screen.press("Esc Esc u u u").lacks("edited").shows("6 rows");
}

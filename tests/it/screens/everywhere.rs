//! What holds on every screen: sizes, glyphs, colours and the mouse.

use itertools::Itertools;
use ratatui::style::Color;

use super::*;

/// Each program with keys that between them reach every kind of screen.
const TOUR: [(&str, &str); 4] = [
    (RUNNING_TOTAL, "2 3 4 ! Esc m c Esc s 5 ? End Esc t Esc $ Esc T Esc i Esc e x Esc"),
    (TOP_PER_DEPT, "4 End , . . ."),
    ("lag(amount, 2) OVER (ORDER BY amount)", "4 Home End"),
    ("SELECT avg(price) OVER (ORDER BY day DESC RANGE 2 PRECEDING) FROM prices", "4 Down End"),
];

fn tour(ascii: bool, colour: bool, check: impl Fn(&Screen)) {
    for (program, keys) in TOUR {
        let mut screen =
            Screen::new(Start::Workbench(Some(program)), Setting { ascii, no_colour: !colour, ..Setting::default() });
        for key in keys.split(' ') {
            check(screen.resize(80, 24).press(key));
            check(screen.resize(200, 50));
        }
    }
}

#[test]
fn ascii_leaves_no_other_character() {
    tour(true, true, |screen| assert!(screen.text().is_ascii(), "{}", screen.text()));
    Screen::new(Start::Workbench(None), Setting { ascii: true, ..Setting::default() }).press("c").snapshot("ascii");
}

#[test]
fn no_color_leaves_no_colour() {
    let plain =
        |screen: &Screen| screen.buffer.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset));
    tour(false, false, |screen| assert!(plain(screen), "{}", screen.text()));
    assert!(!plain(&Screen::of(RUNNING_TOTAL)));
}

#[test]
fn a_wide_table_scrolls_and_its_keys_stay() {
    let columns = (1..=12).map(|number| format!("amount * {number} AS column_{number}")).join(", ");
    let view = format!("CREATE TEMP VIEW wide AS SELECT *, {columns} FROM sales");
    let mut screen = Screen::of(&format!("{view};\nSELECT *, {RUNNING_TOTAL} AS total FROM wide"));
    screen.press("4 > > > >").snapshot("wide_table");
    (0..20).for_each(|_| _ = screen.press(">"));
    screen.shows("column_12").shows("sale_date ↑");
}

#[test]
fn wide_characters_line_up() {
    let rows = "('東京', '寿司🍣', 1), ('東京', 'é', 20), ('Oslo', 'ラーメン', 300)";
    let program =
        format!("SELECT *, sum(n) OVER (PARTITION BY city ORDER BY n) AS total\nFROM VALUES {rows} t(city, dish, n)");
    Screen::of(&program).press("4 End").snapshot("wide_characters");
}

#[test]
fn too_small_a_screen_says_so_and_keeps_the_place() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    let before = screen.press("4 Down Down").text();
    screen.resize(30, 8).snapshot("too_small").resize(50, 18).snapshot("smallest");
    assert_eq!(screen.resize(1, 1).resize(80, 24).text(), before);
}

#[test]
fn the_mouse_chooses_stages_rows_steps_and_hints() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.click("4 Frame").click("2026-01-03").shows("north, 4 of 4");
    screen.mouse(MouseEventKind::ScrollDown, 0, 0).shows("south, 1 of 2");
    screen.click("help").shows("Stepping").press("Esc t").click("prices").shows("avg(price)");
    screen.click("price)").write("2 * ").shows("avg(2 * price)");
    Screen::of(TOP_PER_DEPT).click("Result").shows("[5 Result]").click("QUALIFY ▸").shows("[QUALIFY]");
}

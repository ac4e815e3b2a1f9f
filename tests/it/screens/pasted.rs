//! Text that was copied from a web page, or saved with other line ends.

use framewalk::internal::Session;

use super::*;

const CURLY: &str = include_str!("../../pasted/curly-quotes.sql");
const NO_BREAK: &str = include_str!("../../pasted/no-break-spaces.py");
const ZERO_WIDTH: &str = include_str!("../../pasted/zero-width.sql");
const CR: &str = include_str!("../../pasted/cr-line-ends.sql");

#[test]
fn the_error_names_the_character_and_one_key_mends_the_text() {
    for (text, name, way_out, mended) in [
        (CURLY, "a curly quote (U+2018)", "a plain `'`; the text has 3 more", "rep <> 'Mary Ann'"),
        (NO_BREAK, "a no-break space (U+00A0)", "a plain space", "df.filter"),
        (ZERO_WIDTH, "a zero-width space (U+200B)", "delete it", "sale_date, amount,"),
    ] {
        let error = Session::default().run(text).unwrap_err();
        assert!([name, way_out, "as copied from a web page"].iter().all(|part| error.contains(part)), "{error}");
        let mut screen = Screen::of(RUNNING_TOTAL);
        screen.resize(160, 40).paste(text).press("Esc").shows(name).shows("Ctrl-F mends");
        screen.press("Ctrl-f").lacks("✗").lacks("Ctrl-F").shows(mended).shows("Result").press("u").shows(name);
    }
}

#[test]
fn strings_and_comments_are_left_alone() {
    for (text, mended) in [
        ("SELECT ‘a–b’ AS `c’`, 'it’s', 2 − 1 -- “so”", "SELECT 'a–b' AS `c’`, 'it’s', 2 - 1 -- “so”"),
        ("SELECT ‘O’Brien’ /* ‘ */", "SELECT 'O’Brien' /* ‘ */"),
        ("print(“a ‘b’”, '''“'''); x = “””c”””  # ’", "print(\"a ‘b’\", '''“'''); x = \"\"\"c\"\"\"  # ’"),
    ] {
        Screen::of(text).press("Ctrl-f").shows(mended);
    }
    // Spark takes a no-break space for a space.
    assert!(Session::default().run("SELECT\u{a0}6 *\u{a0}7").unwrap().contains("42"));
    let other = Session::default().run("SELECT\u{a0}'“' FROM WHERE ( -- ’").unwrap_err();
    assert!(!other.contains("web page"), "{other}");
}

#[test]
fn an_exercise_is_mended_by_the_same_key() {
    let mut screen = Screen::new(Start::Learn(Some("ties")), Setting::default());
    screen.turn_to("Exercise:");
    screen.submit("SELECT item, price, dense_rank() OVER (ORDER BY price DESC) AS band FROM items WHERE ‘a’ = ‘a’");
    screen.shows("a curly quote").shows("Ctrl-F mends").press("Ctrl-f Ctrl-s").shows("✓ Right");
}

#[test]
fn a_lone_carriage_return_ends_a_line() {
    Screen::of(CR).lacks("✗").shows("[1 Input]");
    Screen::of(RUNNING_TOTAL).paste(CR).shows("Pasted 6 lines").press("Esc").lacks("✗").shows("total");
    assert!(crate::support::framewalk_with_input(&["repl"], CR).success().contains("total|"));
}

//! Compare, the map, shuffle, the knobs, and the pages of text.

use super::*;

#[test]
fn compare_sets_the_twin_beside_the_window() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.press("c").shows("They differ on 1 of 6 rows").snapshot("compare");
    screen.press("c").shows("no order").press("Esc").lacks("They differ");
    screen.press("C Ctrl-a Ctrl-k").write("sum(amount) OVER ()").press("Enter").snapshot("compare_with");
    Screen::of("rank() OVER (ORDER BY amount DESC)").press("c").snapshot("compare_rankings");
}

#[test]
fn the_map_shows_every_frame() {
    Screen::of(RUNNING_TOTAL).press("m").snapshot("map");
    Screen::of("rank() OVER (ORDER BY amount)").press("m").shows("rank uses no frame");
}

#[test]
fn shuffling_marks_what_the_ties_decide() {
    let mut screen = Screen::of("row_number() OVER (PARTITION BY region ORDER BY amount DESC)");
    let before = screen.press("4 Home").text();
    screen.press("End s").shows("changes 2 results").snapshot("shuffle");
    assert_eq!(screen.press("Esc").text(), before);
    Screen::of(RUNNING_TOTAL).press("s").shows("no result changed");
    Screen::of("SELECT lag(amount) OVER (PARTITION BY user ORDER BY ts) FROM events").press("s").shows("No rows tie");
}

#[test]
fn knobs_rewrite_the_text_and_undo_brings_it_back() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.press("f").shows("ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)");
    screen.press("}").shows("AND 1 FOLLOWING").press("d").shows("sale_date DESC").snapshot("knobs");
    screen.press("p").lacks("PARTITION BY").press("u u u u").shows(RUNNING_TOTAL).press("u").shows("nothing to undo");
    Screen::of(PYSPARK).press("f").shows("rowsBetween(");
}

#[test]
fn a_pitfall_is_explained_and_one_key_fixes_it() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.press("4 !").snapshot("pitfalls");
    screen.press("a").shows("Done:").shows("ROWS BETWEEN").press("u").shows(RUNNING_TOTAL);
}

#[test]
fn cost_has_a_page() {
    Screen::of(RUNNING_TOTAL).press("$").snapshot("cost");
}

#[test]
fn a_translation_can_be_put_on_the_workbench() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.press("T").snapshot("translation");
    screen.press("Enter 4").shows("partitionBy").shows("100 + 150 = 250");
}

#[test]
fn a_translation_has_the_edited_cells() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen
        .press("4 Home i Enter Backspace")
        .write("9")
        .press("Enter Esc T")
        .shows(r#"("Asha", "north", "2026-01-09", 100)"#);
    screen.press("Esc i x Esc T").lacks("2026-01-09").shows(r#"[ ("Asha", "north", "2026-01-02", 150)"#);
}

#[test]
fn help_lists_the_keys_and_scrolls() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.press("?").snapshot("help").press("End").shows("Editing cells").press("q").shows("[1 Input]");
    assert!(!screen.has_quit);
    assert!(screen.press("q").has_quit);
}

#[test]
fn one_key_goes_to_the_engine_in_which_the_text_runs() {
    let mut screen = Screen::of("sum(amount) OVER (ORDER BY amount GROUPS 1 PRECEDING EXCLUDE TIES)");
    screen.shows("Spark").shows("this runs in PostgreSQL").press("B").lacks("this runs in");
    screen.press("4 Home Down Down").snapshot("groups_exclude");
    screen.press("X").lacks("EXCLUDE TIES").press("u u").shows("this runs in PostgreSQL");
}

#[test]
fn one_key_sets_the_three_engines_side_by_side() {
    Screen::of("SELECT rep, amount / sum(amount) OVER () AS share FROM sales").press("A").snapshot("engines");
}

#[test]
fn the_columns_that_differ_stay_on_a_narrow_screen() {
    // The squared deviations of the six amounts add up to 14,333.3, and the root of a sixth of that is 48.876.
    Screen::of("SELECT *, stddev(amount) OVER () AS s FROM sales").press("A").shows("48.876").shows("Left out");
}

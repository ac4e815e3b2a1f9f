//! Work that outlives the program: the workbench's, and a mock interview.

use std::fs;
use std::path::{Path, PathBuf};

use super::*;

fn at_home(home: &Path, start: Start) -> Screen {
    Screen::new(start, Setting { home: Some(home.to_owned()), ..Setting::default() })
}

fn workbench(home: &Path) -> Screen {
    at_home(home, Start::Workbench(None))
}

/// Types it, and ends without another key.
fn type_and_kill(mut screen: Screen, text: &str) {
    screen.press("e Ctrl-l").write(text);
    std::mem::forget(screen);
}

fn files(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn the_text_is_offered_after_a_kill_and_going_on_makes_no_second_file() {
    let home = tempfile::tempdir().unwrap();
    type_and_kill(workbench(home.path()), "SELECT 6 * 7 AS mine");
    let mut screen = workbench(home.path());
    screen.shows("Press R for your last work: SELECT 6 * 7 AS mine").press("R Enter").shows("42");
    screen.press("e").write("_too").press("Esc q");
    assert!(screen.has_quit);
    assert_eq!(files(&home.path().join("workbench")).len(), 1);
    workbench(home.path()).shows("AS mine_too").press("R Enter e Ctrl-l").write("SELECT 'next'");
    workbench(home.path()).press("R").shows("AS mine_too").shows("SELECT 'next'");
}

#[test]
fn looking_around_saves_nothing() {
    let home = tempfile::tempdir().unwrap();
    workbench(home.path()).press("Right 4 t Down Enter R").shows("no earlier work").press("q");
    at_home(home.path(), Start::Workbench(Some(TOP_PER_DEPT))).press("Right q");
    assert!(files(&home.path().join("workbench")).is_empty());
}

#[test]
fn a_pasted_table_comes_back_with_its_options_and_edited_cells() {
    let home = tempfile::tempdir().unwrap();
    let mut first = workbench(home.path());
    first.paste("zip\tday\n12345\t2026-01-02\n777\t2026-01-03\n").write("--type zip=string").press("Enter");
    first.press("i Enter Backspace Backspace").write("ab").press("Enter Esc").shows("123ab");
    let mut screen = workbench(home.path());
    screen.press("R").shows("With the table pasted, edited cells").press("Enter");
    screen.shows("pasted · edited").shows("123ab").shows("777").shows("2026-01-03");
}

#[test]
fn edited_cells_of_each_type_come_back() {
    let program = "SELECT *, rank() OVER (ORDER BY n) FROM VALUES (1, 1.50, double('NaN'), float(0.1), NULL, true,
        DATE '2026-01-02', TIMESTAMP '2026-01-02 03:04:05.678', TIMESTAMP_NTZ '2026-01-02 03:04:05', INTERVAL 3 DAYS,
        INTERVAL '1-2' YEAR TO MONTH, array(1, NULL), map('k', 2L), named_struct('a b', 1Y))
        t(n, a, b, c, d, e, f, g, h, i, j, k, l, m)";
    let home = tempfile::tempdir().unwrap();
    at_home(home.path(), Start::Workbench(Some(program))).press("i Enter").write("234").press("Enter").shows("1234");
    workbench(home.path()).press("R Enter").lacks("damaged").shows("1234");
}

#[test]
fn two_copies_a_declined_offer_and_a_replaced_text_lose_nothing() {
    let home = tempfile::tempdir().unwrap();
    let (one, two) = (workbench(home.path()), workbench(home.path()));
    type_and_kill(one, "SELECT 'one'");
    type_and_kill(two, "SELECT 'two'");
    let mut third = at_home(home.path(), Start::Workbench(Some("SELECT 'three'")));
    third.shows("Press R").press("e").write(" AS t").press("Esc t Down Enter d q");
    let mut screen = workbench(home.path());
    screen.press("R").shows("SELECT 'one'").shows("SELECT 'two'").shows("SELECT 'three' AS t");
    screen.press("x").shows("x again").press("x");
    assert_eq!(files(&home.path().join("workbench")).len(), 3);
}

#[test]
fn a_table_that_is_gone_is_named_and_the_draft_stays() {
    let home = tempfile::tempdir().unwrap();
    let file = home.path().join("sales.csv");
    fs::write(&file, "n\n4711\n").unwrap();
    workbench(home.path()).press("o").write("sales.csv").press("Enter Enter").shows("4711");
    workbench(home.path()).press("R Enter").shows("4711");
    fs::remove_file(file).unwrap();
    workbench(home.path()).press("R Enter").shows("Your table `sales` is not loaded").press("e").write(" AS r");
    assert_eq!(files(&home.path().join("workbench")).len(), 2);
}

#[test]
fn a_damaged_or_newer_file_is_named_and_left_as_it_is() {
    for (text, reason) in [(r#"{"version": 1, "text": "SEL"#, "is damaged"), (r#"{"version": 2}"#, "newer framewalk")] {
        let home = tempfile::tempdir().unwrap();
        let folders = ["workbench", "interviews"].map(|name| home.path().join(name));
        for folder in &folders {
            fs::create_dir(folder).unwrap();
            fs::write(folder.join("1.json"), text).unwrap();
        }
        let mut screen = workbench(home.path());
        screen.shows("cannot be opened").press("R").shows(reason).press("Enter x x Esc");
        type_and_kill(screen, "SELECT 1");
        at_home(home.path(), Start::Interview { minutes: 15, seed: 1 }).shows(reason).shows("15:00 left");
        assert!(folders.iter().all(|folder| fs::read_to_string(folder.join("1.json")).unwrap() == text));
    }
}

#[test]
fn work_that_cannot_be_saved_is_said_before_it_is_lost() {
    // Permissions do not stop root, but nobody can make a folder where a file is.
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("workbench"), "").unwrap();
    let mut screen = workbench(home.path());
    screen.press("e").write("+").shows("Your work is not being saved").write("1").press("Esc q").shows("q again");
    assert!(!screen.has_quit);
    fs::remove_file(home.path().join("workbench")).unwrap();
    assert!(screen.press("Right q").has_quit);
    workbench(home.path()).press("R").shows("+1");
}

#[test]
fn an_interview_goes_on_with_its_answers_and_its_clock() {
    let home = tempfile::tempdir().unwrap();
    let a_day_later = |days: i64| {
        let setting = Setting { home: Some(home.path().to_owned()), now: days * 86_400, ..Setting::default() };
        Screen::new(Start::Interview { minutes: 45, seed: 7 }, setting)
    };
    let mut screen = a_day_later(0);
    screen.app.wait(200);
    let first = super::drills::solution(&screen);
    screen.submit(&first).write("half a thou");
    let mut screen = a_day_later(1);
    screen.shows("Go on with your interview problem 1 of 3, 41:40 left").press("Enter").shows("half a thou");
    screen.write("ght").press("Enter Enter Ctrl-l").write("SELECT unfin").app.wait(100);
    // A new interview leaves the old one to be offered after it.
    a_day_later(2).press("Down Enter").shows("45:00 left").press("Esc Esc Esc Esc").shows("problem 2 of 3");
    let mut screen = a_day_later(3);
    screen.press("Enter").shows("2 of 3").shows("40:00 left").shows("SELECT unfin").press("Esc Esc");
    let progress = fs::read(home.path().join("progress.json")).unwrap();
    let mut screen = a_day_later(4);
    screen.press("Enter").shows("1 of 3 right, in 5:00 of 45").resize(80, 200).shows("You said: half a thought");
    assert_eq!(fs::read(home.path().join("progress.json")).unwrap(), progress);
    screen.press("Esc Esc").shows("Start the clock");
    assert!(files(&home.path().join("interviews")).is_empty());
}

#[test]
fn edited_cells_come_back_with_their_engine_and_its_types() {
    let program = "-- dialect: mysql\nCREATE TABLE t (s VARCHAR(9), n INT UNSIGNED, e ENUM('a'), at TIME);
        INSERT INTO t VALUES ('x', 1, 'a', '10:30'); SELECT s, rank() OVER (ORDER BY s) FROM t";
    let home = tempfile::tempdir().unwrap();
    at_home(home.path(), Start::Workbench(Some(program))).press("i Enter").write("yz").press("Enter").shows("xyz");
    workbench(home.path()).press("R Enter").lacks("damaged").shows("MySQL").shows("xyz");
}

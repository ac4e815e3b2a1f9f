//! The file picker, and tables that are pasted on the workbench.

use tempfile::TempDir;

use super::*;

/// A workbench whose current folder has some files, with the picker open.
fn picker() -> (TempDir, Screen) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("Visits 2025.csv", "City;Day;Spent\nOslo;03/04/2025;12,5\nLima;05/04/2025;n.a.\n"),
        ("notes.doc", "no table"),
        ("old/counts.json", "[{\"n\": 7}]"),
        ("written/_SUCCESS", ""),
    ] {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut screen =
        Screen::new(Start::Workbench(None), Setting { home: Some(folder.path().into()), ..Setting::default() });
    screen.press("o");
    (folder, screen)
}

#[test]
fn an_ambiguous_file_is_settled_before_it_is_used() {
    let (_folder, mut screen) = picker();
    screen.lacks("notes.doc").snapshot("picker");
    screen
        .write("vis")
        .press("Enter")
        .shows("give --dates dmy or --dates mdy")
        .press("Enter")
        .shows("cannot be read like this");
    screen.press("Tab").shows("--dates dmy").shows("2025-04-03").snapshot("picker_columns");
    screen.press("Tab").shows("2025-03-04").press("Enter");
    screen.shows("visits_2025").shows("ORDER BY city").shows("2025-05-04");
    screen.press("t").shows("day date").shows("is read as NULL").press("Esc u").shows("sales");
}

#[test]
fn folders_can_be_entered_and_left() {
    let (_folder, mut screen) = picker();
    screen.click("old/").shows("counts.json").press("Up Enter").shows("Visits 2025.csv");
    screen.write("written").press("Enter").shows("no Parquet file").press("Esc Tab").shows("No table here");
    screen.write("none.csv").press("Enter").shows("There is no file").press("Esc").shows("sales");
}

#[test]
fn a_pasted_table_is_a_table_and_one_in_a_comment_is_not() {
    let shown = "+---+---+\n|  k|  n|\n+---+---+\n|  a| 41|\n+---+---+";
    Screen::of(RUNNING_TOTAL).paste(shown).shows("The table pasted").press("Enter").shows("ORDER BY k").shows("41");
    for program in [format!("\"\"\"\n{shown}\n\"\"\"\nsales.show()"), "SELECT\trep\nFROM\tsales".to_owned()] {
        Screen::of(RUNNING_TOTAL).paste(&program).shows("Press Esc to run");
    }
}

#[test]
fn a_program_sees_that_its_file_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv");
    std::fs::write(&path, "before").unwrap();
    let program = format!("spark.read.csv({:?})", path.display().to_string());
    let mut screen = Screen::of(&program);
    screen.shows("before");
    std::fs::write(&path, "afterwards").unwrap();
    screen.paste(&program).press("Esc").shows("afterwards");
}

#[test]
fn nothing_panics() {
    let keys: Vec<&str> = "o o Enter Enter Tab Up Down PageDown Esc Backspace Left 語 - v".split(' ').collect();
    let ((_folder, mut screen), mut random) = (picker(), fastrand::Rng::with_seed(1));
    for _ in 0..300 {
        match random.u8(..10) {
            0 => screen.resize(random.u16(50..120), random.u16(18..30)),
            // The test stays in its own folder.
            _ if screen.has("▶ ../") => screen.press("Down Backspace"),
            _ => screen.press(random.choice(&keys).unwrap()),
        };
    }
    screen.resize(80, 24).press("Esc Esc Esc ?").shows("Stepping");
}

//! Demos before a room, and files that the workbench writes.

use std::fs;

use rayon::prelude::*;

use super::*;
use crate::support::framewalk;

/// Each demo, a line of its surprise, and a line of its fix. The values follow from the demo's rows by the
/// definition of each function.
const DEMOS: [(&str, &str, &str); 12] = [
    // 10 + 20 + 30 + 40, and then 10 + 20.
    ("default-frame", "2 2026-03-03 20 100", "2 2026-03-03 20 30"),
    ("last-value", "2 shipped shipped", "2 shipped delivered"),
    ("ordered-total", "food 300 800", "food 300 1000"),
    ("rankings", "Sami 70 4", "Sami 70 3"),
    ("changing-top-row", "Kyiv 1 ≠ was 2", "Kyiv 1"),
    ("second-highest", "no rows", "Cyrus 7000 2"),
    ("seven-rows", "2026-06-21 10 70", "2026-06-21 10 20"),
    ("missing-month", "2026-04-01 150 120", "2026-04-01 150 NULL"),
    ("null-wins", "Birch 25 Cedar", "Birch 25 Birch"),
    ("filter-first", "Wen 1", "Wen junior 3"),
    ("missing-partition", "B 1 100 950", "B 1 100 NULL"),
    ("skew", "NULL b2 6", "NULL b2 1"),
];

/// The demos that teach, and lines that their slides show in turn.
const OPENINGS: [(&str, [&str; 3]); 3] = [
    // 50 + 30 + 20, and that less Ben's own 30.
    ("window-or-group", ["web 100", "Ben web 30 100", "Ben web 30 70"]),
    ("partition-and-order", ["Omar 5 30 2", "▶ 5 5 30 2", "Omar 2 25 NULL"]),
    // 2 + 4 + 3, then 4 + 3 + 5, then no rows.
    ("the-frame", ["3 3 9", "4 5 12", "5 6 NULL"]),
];

fn demo(id: &str) -> Screen {
    Screen::new(Start::Present(Some(id)), Setting::default())
}

/// A workbench that writes into the folder.
fn saving(program: &str) -> (Screen, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let setting = Setting { home: Some(folder.path().to_owned()), ..Setting::default() };
    (Screen::new(Start::Workbench(Some(program)), setting), folder)
}

impl Screen {
    fn has_line(&self, words: &str) -> bool {
        self.text().lines().any(|line| line.split_whitespace().collect::<Vec<_>>().join(" ").contains(words))
    }

    fn answer(&mut self, text: &str) -> &mut Self {
        self.press(&["Backspace"; 12].join(" ")).write(text).press("Enter")
    }
}

#[test]
fn each_demo_surprises_and_is_whole_on_a_small_screen() {
    let listed = framewalk(&["present", "list", "--format", "json"]).json_lines();
    let ids = OPENINGS.iter().map(|(id, _)| *id).chain(DEMOS.map(|(id, ..)| id));
    assert!(listed.iter().map(|line| line["id"].as_str().unwrap()).take(OPENINGS.len() + DEMOS.len()).eq(ids));
    DEMOS.par_iter().for_each(|(id, surprise, fix)| {
        for keys in ["Home", "T"] {
            let mut screen = demo(id);
            screen.press(keys);
            let mut surprised_at = None;
            for slide in 0..6 {
                screen.lacks("more line").lacks("more row").lacks("✗").lacks("Notes");
                surprised_at = surprised_at.or(screen.has_line(surprise).then_some(slide));
                if slide < 5 {
                    screen.press("N").shows("Notes").lacks("has none").press("N PageDown");
                }
            }
            // The set-up and the question come first.
            assert!(surprised_at.is_some_and(|slide| slide >= 2), "{id}: {surprised_at:?}");
            assert!(screen.has_line(fix) && !screen.press("PageUp").has_line(fix), "{id}");
            screen.press("Space Space").shows("last slide");
        }
    });
}

/// The text of each slide at the smallest size, in the form that `T` reaches after so many presses.
fn slides_in_a_large_font(id: &str, switches: usize) -> Vec<String> {
    let mut screen = demo(id);
    screen.resize(60, 18).write(&"T".repeat(switches)).press("Home");
    let mut slides = Vec::new();
    while !screen.has("last slide") {
        slides.push(screen.text());
        screen.press("Space");
    }
    slides
}

#[test]
fn each_slide_is_whole_in_a_large_font_in_each_form() {
    let ids: Vec<&str> = OPENINGS.iter().map(|(id, _)| *id).chain(DEMOS.map(|(id, ..)| id)).collect();
    let slides = ids.par_iter().flat_map_iter(|id| (0..4).flat_map(|switches| slides_in_a_large_font(id, switches)));
    let is_cut = |slide: &String| ["more line", "more row", "✗", "…"].iter().any(|sign| slide.contains(sign));
    let cut: Vec<String> = slides.filter(is_cut).collect();
    assert!(cut.is_empty(), "{}", cut.join("\n"));
}

#[test]
fn the_opening_demos_show_their_values_in_turn() {
    for (id, lines) in OPENINGS {
        let mut slides = slides_in_a_large_font(id, 0).into_iter();
        for line in lines {
            let shows = |slide: String| slide.split_whitespace().collect::<Vec<_>>().join(" ").contains(line);
            assert!(slides.any(shows), "{id} lacks `{line}`");
        }
    }
}

#[test]
fn the_slides_of_a_demo() {
    let mut screen = demo("default-frame");
    screen.press("Space").snapshot("demo_question").press("Right").snapshot("demo_surprise");
    screen.press("Space").snapshot("demo_why").press("Space N").snapshot("demo_notes");
    screen.press("Esc Esc").snapshot("demos");
}

#[test]
fn a_what_if_leaves_the_script_as_it_was() {
    let mut screen = demo("default-frame");
    let script = screen.press("Space Space Space").text();
    screen.press("f").shows("What if").shows("10 + 20 = 30").snapshot("demo_what_if");
    screen.press("i").press("a Esc c Esc");
    assert_eq!(screen.text(), script);
    screen.press("w").shows("6 rows").press("PageDown").shows("The fix");
}

#[test]
fn a_typo_loses_neither_the_place_nor_the_picture() {
    let mut screen = demo("last-value");
    let script = screen.press("Space Space").text();
    screen.press("e").write(" )(").shows("✗").shows("shipped").press("Esc Esc");
    assert_eq!(screen.text(), script);
    screen.press("Esc").shows("Demos for a room").press("Enter");
    assert_eq!(screen.text(), script);
}

#[test]
fn a_what_if_does_not_give_the_answer_away() {
    demo("default-frame").press("Space w").shows("What if").lacks("100");
}

#[test]
fn notes_are_printed_with_the_script() {
    let notes = framewalk(&["present", "notes", "default-frame"]).success();
    assert!(notes.contains("ask who expects 30") && notes.contains("It is 100, not 30"), "{notes}");
    assert!(framewalk(&["present", "notes", "window-or-group"]).success().contains("the people are gone"));
}

#[test]
fn the_workbench_exports_with_one_key() {
    let (mut screen, folder) = saving(RUNNING_TOTAL);
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    screen.press("E Enter").shows("Wrote the whole walk to walk.html");
    assert!(read("walk.html").contains("100 + 150 + 150 + 90 = 490"));
    screen.press("f E Enter").shows("walk.html exists");
    assert!(!read("walk.html").contains("ROWS BETWEEN"));
    screen.press("Enter").shows("Wrote");
    assert!(read("walk.html").contains("ROWS"));
    screen.press("u 4 c E").answer("slide.pdf").shows("end it in .html").answer("slide.svg").shows("this step");
    assert!(read("slide.svg").contains("RANGE (default)"));
}

#[test]
fn of_a_large_table_the_workbench_exports_what_fits() {
    let (mut screen, _folder) = saving("SELECT sum(id) OVER (PARTITION BY id < 95 ORDER BY id) FROM range(100)");
    screen.press("E Enter").shows("this row's step").press("End E Enter Enter").shows("this partition's walk");
}

/// Saves the workbench into a new pack, and opens that demo.
#[track_caller]
fn saved(program: &str, keys: &str) -> Screen {
    let (mut screen, folder) = saving(program);
    let pack = folder.path().join("pack");
    framewalk(&["new", pack.to_str().unwrap()]).success();
    screen.press(keys).press("D").answer("pack/demos/mine.md").shows("Saved");
    let file = pack.join("demos/mine.md");
    assert!(framewalk(&["present", "notes", file.to_str().unwrap()]).success().starts_with("mine"));
    framewalk(&["check", pack.to_str().unwrap(), "mine"]).success();
    Screen::new(Start::Present(Some("mine")), Setting { pack: Some(pack), ..Setting::default() })
}

#[test]
fn a_saved_demo_keeps_the_edits_and_the_row() {
    // A copy of the first sale makes a tie of 100, 100 and 150.
    let mut screen = saved(RUNNING_TOTAL, "i a Esc 4 End Up Up");
    screen.press("Space").shows("90 ?").press("Space").shows("90 590").press("Space").shows("= 590");
    saved(PYSPARK, "4 m").press("End").shows("withColumn").shows("██");
    saved(TOP_PER_DEPT, ". .").press("End").shows("place");
}

#[test]
fn a_saved_demo_keeps_what_markdown_cannot() {
    let program = "SELECT *, count(x) OVER (ORDER BY n) AS seen FROM VALUES (1, ''), (2, 'NULL'), (3, '```') t(n, x)";
    saved(program, "i a Esc 4 End").press("End").shows("4 rows");
    saved("row_number() OVER (ORDER BY region)", "s").press("End").shows("≠ was");
}

#[test]
fn a_saved_demo_keeps_a_line_break_in_a_cell() {
    let folder = tempfile::tempdir().unwrap();
    let mut setting = Setting { home: Some(folder.path().to_owned()), ..Setting::default() };
    let rows = r"(1, 'two\nlines'), (2, ' a|b '), (3, 'NULL'), (4, '{{x}} &amp; *')";
    setting.session.run(&format!("CREATE TABLE notes (n INT, note STRING); INSERT INTO notes VALUES {rows}")).unwrap();
    let query = "SELECT *, sum(length(note)) OVER (ORDER BY n) AS letters FROM notes";
    Screen::new(Start::Workbench(Some(query)), setting).press("4 End D").answer("mine.md").shows("Saved");
    let file = folder.path().join("mine.md");
    assert!(fs::read_to_string(&file).unwrap().contains("| 1 | two&#10;lines |"));
    assert!(
        framewalk(&["present", "notes", file.to_str().unwrap()]).success().contains("The answer: 31."),
        "9 + 5 + 4 + 13"
    );
}

#[test]
fn a_second_terminal_follows_the_talk() {
    let home = tempfile::tempdir().unwrap();
    let setting = Setting { home: Some(home.path().to_owned()), ..Setting::default() };
    let mut speaker = Screen::new(Start::Follow, setting.clone());
    speaker.shows("another terminal");
    let mut room = Screen::new(Start::Present(Some("default-frame")), setting);
    room.press("Space").lacks("100").lacks("who expects");
    speaker.app.wait(120);
    speaker.draw().shows("who expects 30").shows("It is 100").shows("The frame that nobody wrote").shows("minute 2");
}

#[test]
fn a_talk_goes_through_its_demos_to_the_homework() {
    demo("lecture").shows(" 1/").press("End").shows("Homework").press("Space").shows("last slide");
    assert!(framewalk(&["present", "notes", "lecture"]).success().contains("Minute 90: Homework"));
    let script = framewalk(&["present", "notes", "last-value", "default-frame"]).success();
    assert!(script.find("delivered").unwrap() < script.find("ask who expects 30").unwrap());
}

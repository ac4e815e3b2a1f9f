//! Problems, quick questions, reviews and mock interviews, on a clock that the test moves.

use framewalk::internal::quick::{self, Answer};

use super::*;
use crate::content;

const DAY: i64 = 24 * 60 * 60;

/// The SQL solution of the drill whose title is on the screen.
pub(super) fn solution(screen: &Screen) -> String {
    let heading = screen.text().lines().nth(1).unwrap().to_owned();
    let is_it = |text: &String| heading.contains(&format!(" {}  ", &text.lines().next().unwrap()[2..]));
    let text = content::files("drills").into_iter().map(|(_, text)| text).find(is_it).expect(&heading);
    content::solutions(&text, "sql").remove(0)
}

fn seed_of(wanted: impl Fn(&quick::Question) -> bool) -> (u64, quick::Question) {
    (0..).map(|seed| (seed, quick::question(seed, false))).find(|(_, question)| wanted(question)).unwrap()
}

fn quiz(seed: u64) -> Screen {
    Screen::new(Start::Quick { seed }, Setting::default())
}

#[test]
fn a_problem_is_found_run_and_solved() {
    let mut screen = Screen::new(Start::Drill(None), Setting::default());
    screen.snapshot("drill_menu").press("Enter").shows("all patterns").press("Right").lacks("all patterns");
    screen.press("Left Enter").snapshot("problem").press("r").shows("yours").lacks("✓");
    let solution = solution(&screen);
    screen.submit(&solution).shows("✓ Right").press("End").shows("A model answer").press("Enter").shows("1 of");
    screen.snapshot("problems");
}

#[test]
fn each_kind_of_quick_question_takes_its_right_answer() {
    for count in [1, 3] {
        let (seed, question) =
            seed_of(|question| matches!(&question.answer, Answer::Values(all) if all.len() == count));
        let Answer::Values(values) = question.answer else { unreachable!() };
        let typed: Vec<String> = values.into_iter().map(|(_, value)| value).collect();
        let mut screen = quiz(seed);
        screen.snapshot(&format!("quick_{count}_values")).write(&typed.join(" ")).press("Enter").shows("1 of 1 right");
        screen.press("Enter").shows("Question 2");
    }
    let (seed, question) = seed_of(|question| question.concept == "shuffles-and-skew");
    let Answer::Shuffles(count) = question.answer else { unreachable!() };
    quiz(seed).write(&count).press("Enter").shows("✓ Right").snapshot("quick_shuffles");

    let (seed, question) = seed_of(|question| matches!(&question.answer, Answer::Frame(rows) if rows.len() == 2));
    let (Answer::Frame(rows), mut screen) = (question.answer, quiz(seed)) else { unreachable!() };
    for row in rows {
        let is_it = |line: &str| line.trim_start_matches([' ', '▶']).starts_with(&format!("{} ", row + 1));
        let line = screen.text().lines().position(is_it).unwrap();
        screen.mouse(MouseEventKind::Down(MouseButton::Left), 5, line as u16);
    }
    screen.press("Enter").shows("✓ Right: 2 rows");
}

#[test]
fn of_the_choices_one_is_right_and_a_miss_opens_the_stepper() {
    for (words, name) in [("Which window", "quick_pick"), ("Find the bug", "quick_bug")] {
        let has_four =
            |seed: &u64| matches!(quick::question(*seed, false).answer, Answer::NotThese(wrong) if wrong.len() == 3);
        let seed = (0..).filter(has_four).find(|seed| quiz(*seed).has(words)).unwrap();
        quiz(seed).snapshot(name);
        let is_right = |choice: &u8| {
            let mut screen = quiz(seed);
            screen.press(&format!("{choice} Enter")).has("✓ Right")
                || !screen.shows("Enter see why").press("Enter").shows("beside it your choice").has("≠")
        };
        assert_eq!((1..=4).filter(is_right).count(), 1);
    }
}

#[test]
fn a_miss_comes_back_at_once_and_a_known_concept_ever_later() {
    let home = tempfile::tempdir().unwrap();
    let open = |id, now| {
        Screen::new(Start::Drill(id), Setting { home: Some(home.path().to_owned()), now, ..Setting::default() })
    };
    let mut screen = open(Some("kiln-average"), 0);
    let solution = solution(&screen);
    screen.submit(&solution.replace("PARTITION BY kiln", "")).shows("✗");

    let mut review = open(None, 60);
    review
        .shows("Review: Cracked pots in the last three batches")
        .lacks("count(*)")
        .submit(&solution)
        .press("End Enter");
    review.shows("1 of 1 right").shows("in 1 day").snapshot("review_done").press("Enter").shows("nothing is due");

    open(None, DAY).shows("nothing is due");
    let mut review = open(None, DAY + 60);
    review.shows("Review: Moving windows").press("Ctrl-n").shows("0 of 0 right").shows("now");
}

#[test]
fn a_mock_interview_runs_to_its_debrief() {
    let home = tempfile::tempdir().unwrap();
    let setting = Setting { home: Some(home.path().to_owned()), ..Setting::default() };
    let mut screen = Screen::new(Start::Interview { minutes: 45, seed: 7 }, setting);
    screen.shows("45:00 left").shows("1 of 3").snapshot("interview").press("! S").lacks("Hint").lacks("The solution");
    screen.app.wait(200);
    let first = solution(&screen);
    screen.submit("SELECT (").shows("✗").submit(&first).shows("41:40 left").lacks("Right");
    screen.write("With <b>RANGE</b>").snapshot("follow_up").press("Enter").shows("2 of 3");
    let wrong = format!("SELECT * FROM ({}) LIMIT 1", solution(&screen));
    screen.paste(&wrong).app.wait(3_000);
    screen.draw().shows("Time is up").shows("1 of 3 right, in 45:00 of 45 minutes").snapshot("debrief");
    screen.press("E").shows("Saved as").press("E").shows("Saved as");
    assert!(home.path().join("interview-7-2.md").exists());
    let saved = std::fs::read_to_string(home.path().join("interview-7.md")).unwrap();
    for part in ["What to study", first.trim(), "You said: With", "expected", "yours", "Not answered", "--seed 7"] {
        assert!(saved.contains(part) && !saved.contains("<b>"), "{part}:\n{saved}");
    }
}

#[test]
fn a_seed_gives_the_same_interview_at_any_time() {
    let first =
        |seed, now| Screen::new(Start::Interview { minutes: 30, seed }, Setting { now, ..Setting::default() }).text();
    assert_eq!(first(1, 0), first(1, 9 * DAY));
    assert_ne!(first(1, 0), first(2, 0));
}

#[test]
fn the_terms_of_an_interview_are_chosen_and_leaving_is_asked_twice() {
    let mut screen = Screen::new(Start::Drill(None), Setting::default());
    screen.click("Mock interview").press("Down Left Down Right Down Enter").snapshot("terms").press("Home Enter");
    screen
        .shows("PySpark · 30:00 left")
        .shows("1 of 3")
        .press("Esc")
        .shows("Esc again")
        .press("Down Esc")
        .lacks("Debrief");
    screen
        .press("Esc")
        .shows("0 of 3 right")
        .shows("--level easy")
        .press("Esc")
        .shows("not saved")
        .press("Esc")
        .shows("Start the clock");
}

#[test]
fn a_review_does_not_bring_back_what_was_just_solved() {
    let home = tempfile::tempdir().unwrap();
    let open = |id, now| {
        Screen::new(Start::Drill(id), Setting { home: Some(home.path().to_owned()), now, ..Setting::default() })
    };
    let mut screen = open(Some("kiln-average"), 0);
    let solution = solution(&screen);
    screen.submit(&solution.replace("PARTITION BY kiln", "")).shows("✗").submit(&solution).shows("✓ Right");
    open(None, 60).shows("Review: Moving windows").lacks("Cracked pots");
}

#[test]
fn a_new_learner_is_asked_once_what_they_write() {
    let home = tempfile::tempdir().unwrap();
    let open = |start| {
        Screen::new(start, Setting { home: Some(home.path().to_owned()), asks_form: true, ..Setting::default() })
    };
    open(Start::Learn(None)).shows("What do you write?").snapshot("welcome").click("MySQL").shows("0 of");
    open(Start::Drill(None)).lacks("What do you write?").shows("MySQL");
    let mut screen = open(Start::Drill(Some("practice-streak")));
    screen.press("S S").shows("INTERVAL").press("w").shows("MySQL ·").lacks("✗");
}

#[test]
fn the_list_narrows_as_one_types() {
    let mut screen = Screen::new(Start::Drill(None), Setting::default());
    screen
        .press("Enter")
        .write("second highest")
        .shows("Search: second highest")
        .snapshot("search")
        .lacks("Cracked pots");
    screen.write(" zzz").shows("nothing has those words").press("Enter Esc").shows("Type to search");
}

#[test]
fn a_bug_is_found_with_the_stepper_and_mended() {
    let home = tempfile::tempdir().unwrap();
    let setting = Setting { home: Some(home.path().to_owned()), ..Setting::default() };
    let mut screen = Screen::new(Start::Bugs { id: Some("second-deepest"), seed: 1 }, setting.clone());
    screen
        .shows("Find the bug")
        .resize(120, 35)
        .shows("has one bug")
        .shows("yours")
        .snapshot("bug")
        .press("w")
        .shows("moorings ·");
    let solution = content::solutions(&content::text("drills", "second-deepest"), "sql").remove(0);
    screen.press("Esc").submit(&solution).shows("✓ Right").shows("1 of 1 right");
    Screen::new(Start::Drill(Some("second-deepest")), setting).lacks("dense_rank");
}

#[test]
fn a_plan_counts_the_days_down_and_ends_in_a_mock() {
    let home = tempfile::tempdir().unwrap();
    let open = |now| {
        Screen::new(Start::Drill(None), Setting { home: Some(home.path().to_owned()), now, ..Setting::default() })
    };
    open(DAY)
        .click("Plan")
        .shows("in 5 days")
        .press("Left Left")
        .shows("in 3 days")
        .shows("A mock interview")
        .snapshot("plan");
    open(2 * DAY)
        .shows("2 days to your interview")
        .click("Plan")
        .shows("Tomorrow")
        .lacks("In 2 days ")
        .press("End Enter")
        .shows("Length");
}

#[test]
fn an_answer_in_a_mock_can_be_changed_until_the_end() {
    let mut screen = Screen::new(Start::Interview { minutes: 45, seed: 7 }, Setting::default());
    let right = solution(&screen);
    screen.submit(&format!("SELECT * FROM ({right}) LIMIT 0")).write("So.").press("Enter").shows("2 of 3");
    screen.press("Ctrl-p").shows("1 of 3").press("e").shows("LIMIT 0").submit(&right).shows("So.");
    screen.press("Esc Esc").shows("1 of 3 right");
}

#[test]
fn the_reason_for_a_wrong_answer_comes_in_stages() {
    let wrong = "WITH r AS (SELECT *, dense_rank() OVER (PARTITION BY harbour ORDER BY depth DESC) AS n\nFROM moorings)\nSELECT DISTINCT harbour, depth FROM r\nWHERE n <= 2";
    let mut screen = Screen::new(Start::Drill(Some("second-deepest")), Setting::default());
    screen.submit(wrong).shows("Look at line 4.").lacks("After the repair").press("Esc y");
    screen
        .shows("1 <= 2")
        .shows("After the repair it is dropped")
        .lacks("n = 2")
        .press("y")
        .shows("+ WHERE n = 2")
        .snapshot("repair");
    screen.press("w").shows("[WHERE]").shows("WHERE keeps row 1");
}

#[test]
fn a_learner_of_pyspark_gets_a_bug_in_pyspark() {
    let mut screen = Screen::new(Start::Bugs { id: Some("second-deepest"), seed: 1 }, Setting::default());
    screen.resize(120, 40).press("T").shows("has one bug").shows(".over(").lacks("SELECT");
}

#[test]
fn homework_that_is_written_in_the_program_is_handed_in_and_marked() {
    use crate::homework::{PACK, text};

    let folder = tempfile::tempdir().unwrap();
    let (edition, class) = (folder.path().join("edition"), folder.path().join("class"));
    crate::support::framewalk(&["assign", PACK, "--only", "share", "--output", text(&edition)]).success();
    let setting = Setting { home: Some(folder.path().to_owned()), pack: Some(edition.clone()), ..Setting::default() };
    let mut screen = Screen::new(Start::Drill(Some("share")), setting);
    screen.lacks("solution").press("S").shows("holds no solutions");
    screen.submit("SELECT item, sold / sum(sold) OVER () FROM stock").shows("✓ Right");
    let mut command = std::process::Command::new(crate::support::BINARY);
    command.args(["drill", "hand-in", "--pack", text(&edition), "--output", text(&class.join("me"))]);
    assert_eq!(command.env("FRAMEWALK_HOME", folder.path()).output().unwrap().stdout, b"share.sql: passes\n");
    let book = folder.path().join("book.csv");
    crate::support::framewalk(&["mark", PACK, text(&class), "--only", "share", "--output", text(&book)]).success();
    assert_eq!(std::fs::read_to_string(book).unwrap(), "student,share,total,notes\nme,1,1,\n");
}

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
    screen.submit(&solution.replace("PARTITION BY kiln", "")).shows("✗").submit(&solution).shows("✓ Right");

    let mut review = open(None, 60);
    review.shows("Review: Cracks in the last three firings").lacks("count(*)").submit(&solution).press("End Enter");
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

//! The lessons, by their keys.

use rayon::prelude::*;

use super::*;
use crate::content;

fn ties() -> Screen {
    Screen::new(Start::Learn(Some("ties")), Setting::default())
}

impl Screen {
    /// Turns the pages of a lesson until one has these words.
    #[track_caller]
    pub(super) fn turn_to(&mut self, words: &str) -> &mut Self {
        (0..12).any(|_| self.has(words) || self.press("Ctrl-n").has(words));
        self.shows(words)
    }

    /// Writes an answer to the exercise on the screen, and submits it.
    pub(super) fn submit(&mut self, answer: &str) -> &mut Self {
        if self.has("Esc done") {
            self.press("Ctrl-l");
        }
        self.paste(answer).press("Ctrl-s")
    }
}

#[test]
fn each_lesson_can_be_played_to_its_end() {
    content::ids("learn").par_iter().enumerate().for_each(|(number, id)| {
        let mut screen = Screen::new(Start::Learn(Some(id)), Setting::default());
        let text = content::text("course", id);
        let language = if text.contains("only = \"postgres\"") { "postgres" } else { ["sql", "python"][number % 2] };
        if language == "python" {
            screen.press("T").shows("PySpark");
        }
        let mut solutions = content::solutions(&text, language).into_iter();
        let (mut predictions, mut steps) = (0, 0);
        for _ in 0..60 {
            predictions += usize::from(screen.has("Enter answer"));
            steps += usize::from(screen.has("←→ step") || screen.has("What it costs in Spark"));
            match () {
                () if screen.has("That was") => break,
                () if screen.has("Your answer:") => screen.press("1 Enter"),
                () if screen.has("space mark") => screen.press("Space Enter"),
                () if screen.has("Enter write") => screen.submit(&solutions.next().unwrap()).shows("✓ Right"),
                () if screen.has("←→ fold") => screen.press("Esc"),
                () => screen.press("Enter"),
            };
        }
        screen.shows("1 of 31 done").lacks("exercise not passed");
        assert!(predictions > 0 && steps > 0 && solutions.next().is_none(), "{id}");
    });
}

#[test]
fn the_contents_are_a_tab_away() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    screen.press("4 Ctrl-t Enter").snapshot("contents").press("Down Enter").shows("Partitions · Spark SQL");
    screen.click("Explore").shows("[4 Frame]").press("Ctrl-t").shows("Partitions · Spark SQL").press("Esc q");
    assert!(screen.has_quit);
}

#[test]
fn a_prediction_is_answered_before_the_answer_shows() {
    let mut screen = ties();
    screen.snapshot("lesson_page").press("Enter Enter").shows("Type your answer first").press("2").snapshot("predict");
    screen.press("Enter").shows("You said 2. The answer is 3.").snapshot("predicted");
    screen.press("w").shows("[4 Each row]").shows("3 of 5").press("Esc").shows("You said 2");
    screen.press("Left Right").write("3.0").press("Enter").shows("✓ Right: 3.");
}

#[test]
fn a_frame_is_marked_in_the_table() {
    let mut screen = Screen::new(Start::Learn(Some("default-frame")), Setting::default());
    screen.turn_to("in frame").press("Space Up Space").snapshot("marking").press("Enter").shows("You said 2 rows");
}

#[test]
fn the_stepper_opens_at_the_telling_row_in_the_chosen_language() {
    let mut screen = ties();
    screen.turn_to("Step:").snapshot("lesson_step").press("T").shows("F.").shows("Step:");
}

#[test]
fn a_wrong_answer_gets_a_counterexample_that_can_be_stepped_through() {
    let mut screen = ties();
    screen.turn_to("Exercise:").snapshot("exercise").press("Enter").snapshot("exercise_writing").press("Esc");
    screen
        .submit("SELECT item, price, rank() OVER (ORDER BY price DESC) AS band FROM items")
        .snapshot("counterexample");
    screen.press("Ctrl-o").shows("items · 3 rows").shows("3 of 3").press("Esc").shows("yours");
    screen.resize(170, 40).snapshot("large_counterexample");
}

#[test]
fn hints_come_one_at_a_time_and_the_solution_is_always_there() {
    let mut screen = ties();
    screen.turn_to("Exercise:").press("!").shows("Hint 1 of").lacks("Hint 2").press("!").shows("Hint 2 of");
    screen
        .press("S")
        .shows("S again")
        .lacks("The solution")
        .press("S")
        .shows("dense_rank() OVER (ORDER BY price DESC)")
        .press("w")
        .shows("[4 Each row]");
}

#[test]
fn an_answer_that_is_refused_stays_open_with_the_place_underlined() {
    let mut screen = ties();
    screen.turn_to("Exercise:").submit("SELECT itme FROM items").shows("item").shows("Esc done");
    assert!(screen.marked(Modifier::UNDERLINED).contains("itme"));
}

#[test]
fn typing_goes_on_after_a_run_and_gives_nothing_away_before_one() {
    let mut screen = ties();
    screen.turn_to("Exercise:").write("SEL").shows("Press Enter first").lacks("The solution");
    screen.press("Enter Ctrl-g").shows("not the expected result").shows("≠").write(" limit 1").shows("items limit 1");
}

#[test]
fn a_slip_is_not_taken_for_a_prediction() {
    ties().press("Enter").write("thre").press("Enter").shows("Type a number").lacks("You said");
    let mut screen = Screen::new(Start::Learn(Some("default-frame")), Setting::default());
    screen.turn_to("in frame").press("Enter").lacks("You said").press("Enter").shows("You said no row");
}

#[test]
fn each_language_keeps_its_own_answer() {
    let mut screen = ties();
    screen.turn_to("Exercise:").paste("SELECT 'mine'").press("F2").shows("Window.orderBy").lacks("mine");
    screen.press("F2").shows("PostgreSQL").lacks("mine").press("F2 F2").shows("SELECT 'mine'");
}

#[test]
fn a_lesson_is_done_only_once_its_exercise_has_passed() {
    let mut screen = ties();
    screen.turn_to("Recap").press("Enter").shows("done once you pass its exercise").shows("0 of 31 done").lacks("✓");
}

#[test]
fn the_words_for_a_foreseen_mistake_need_its_method_as_well_as_its_results() {
    let verdict = |lesson: &str, answer: &str| {
        let mut screen = Screen::new(Start::Learn(Some(lesson)), Setting::default());
        screen.resize(120, 60).turn_to("Exercise:").submit(answer).shows("Not right yet");
        screen
    };
    let hills = |below: &str, rest: &str| {
        verdict("window-or-group-by", &format!("SELECT hill, metres, {below} AS below FROM hills {rest}"))
    };
    hills("max(metres - metres) OVER ()", "").lacks("Grouping");
    hills("0", "").lacks("Grouping");
    hills("max(metres) OVER (PARTITION BY hill) - metres", "").lacks("Grouping");
    hills("max(metres) - metres", "GROUP BY metres, hill").shows("Grouping by hill");
    hills("-(max(metres) OVER () - metres)", "").shows("wrong sign");
    let half_done = "SELECT *, row_number() OVER w AS sitting, sum(pages) OVER w AS reached, 0 AS to_go FROM reading
        WINDOW w AS (PARTITION BY book ORDER BY day)";
    verdict("named-windows", half_done).lacks("Over an ordered window");
}

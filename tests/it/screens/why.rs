//! A value through the whole query: the steps' pictures, the tree, the charts.

use super::*;
use crate::content;

/// Its `lag` lacks a PARTITION BY, so Kim's two visits count as one.
const VISITS: &str = "CREATE TABLE clicks (who STRING, minute INT);
INSERT INTO clicks VALUES ('Kim', 0), ('Kim', 10), ('Lee', 35), ('Lee', 60), ('Kim', 80);
WITH spaced AS (SELECT *, lag(minute) OVER (ORDER BY minute) AS before FROM clicks),
flagged AS (SELECT *, CASE WHEN before IS NULL OR minute - before > 30 THEN 1 ELSE 0 END AS opens FROM spaced),
numbered AS (SELECT *, sum(opens) OVER (PARTITION BY who ORDER BY minute) AS visit FROM flagged),
visits AS (SELECT who, visit, max(minute) - min(minute) AS length FROM numbered GROUP BY who, visit)
SELECT who, avg(length) AS usual FROM visits GROUP BY who ORDER BY who";
const ISLANDS: &str = "SELECT user, count(*) AS length
FROM (SELECT user, day, date_sub(day, dense_rank() OVER (PARTITION BY user ORDER BY day)) AS island FROM logins)
GROUP BY user, island";
const JOINED: &str = "SELECT name, total FROM customers c LEFT JOIN orders o ON o.customer_id = c.customer_id
WHERE total > 20";

impl Screen {
    fn go_to_result(&mut self) -> &mut Self {
        self.write(&".".repeat(20))
    }
}

#[test]
fn the_lag_that_reads_another_persons_row_is_three_keys_from_the_wrong_average() {
    let mut screen = Screen::of(VISITS);
    screen.go_to_result().press("y !").shows("before = 60, from row 4, whose who is Lee and not Kim").snapshot("why");
    screen.resize(120, 35).snapshot("why_wide").press("Enter").shows("[before]").shows("╰▶");
}

#[test]
fn a_click_on_a_cell_asks_why() {
    let mut screen = Screen::of("SELECT amount, amount * 3 + 1 AS odd FROM sales WHERE amount = 100");
    screen.go_to_result().click("301").shows("Why this value?").shows("100 * 3 + 1 = 300 + 1 = 301");
}

#[test]
fn islands_are_bracketed_drawn_on_a_time_line_and_folded() {
    let mut screen = Screen::of(ISLANDS);
    screen.press("4 Down Down Down Down").shows("date_sub(2026-04-06, 4) = 2026-04-02").shows("a new island starts");
    screen.lacks("row_number").snapshot("islands").resize(120, 35).press("v").snapshot("islands_over_time");
    screen.press("Esc . .").shows("user = u1 and island = 2026-04-02: rows 9 and 10").snapshot("groups");
}

#[test]
fn a_row_past_the_count_is_kept_for_its_tie() {
    let query =
        "SELECT name, count(*) OVER () FROM salaries ORDER BY salary DESC NULLS LAST FETCH FIRST 3 ROWS WITH TIES";
    let mut screen = Screen::of(&format!("-- dialect: postgres\n{query}"));
    screen.press("5 Right Right").shows("keeps 4 of 10 rows").shows("keeps row 1, which comes 3rd.");
    screen.press("Down").shows("keeps row 4, which comes 4th but ties with the 3rd.");
    screen.press("Down").shows("drops row 8, which comes 5th.");
}

#[test]
fn a_join_shows_its_pairs_and_a_filter_its_condition() {
    let mut screen = Screen::of(JOINED);
    screen.press(", ,").shows("4 matches").shows("no match").snapshot("join").press("End .");
    screen.shows("NULL > 20").snapshot("filter").press("Y").shows("Where does this row go?").shows("WHERE drops");
}

#[test]
fn a_moving_value_is_a_line_whose_shade_follows_the_cursor() {
    let mut screen = Screen::of("SELECT avg(price) OVER (PARTITION BY item ORDER BY day ROWS 1 PRECEDING) FROM prices");
    let mark = |screen: &Screen| screen.buffer.content.iter().rposition(|cell| cell.symbol() == "◉").unwrap() % 120;
    let first = mark(screen.resize(120, 35).press("4 v Down").snapshot("chart"));
    assert!(mark(screen.press("Down")) > first);
}

#[test]
fn rows_move_into_their_partitions_and_any_key_ends_that() {
    let mut still = Screen::of(RUNNING_TOTAL);
    let mut moving = Screen::new(Start::Workbench(Some(RUNNING_TOTAL)), Setting { motion: true, ..Setting::default() });
    assert_ne!(moving.press("Right Right").text(), still.press("Right Right").text());
    while moving.app.pace().is_some() {
        moving.app.wait(0);
    }
    assert_eq!(moving.draw().text(), still.text());
    assert_eq!(moving.press("Left Down").text(), still.press("Left Down").text());
}

#[test]
fn each_counterexample_of_the_drills_is_whole_on_a_small_screen() {
    use rayon::prelude::*;
    let is_cut = |id: &String| {
        let text = content::text("drills", id);
        let wrong = text
            .split("\n### Wrong")
            .skip(1)
            .filter_map(|section| section.split("\n### ").next()?.split_once("```sql\n"));
        let (answer, _) = wrong.into_iter().next()?.1.split_once("```")?;
        let mut screen = Screen::new(Start::Drill(Some(id)), Setting::default());
        screen.submit(answer);
        (!screen.has("✗") || screen.has("(PgDn)")).then(|| screen.text())
    };
    let cut: Vec<String> = content::ids("drill").par_iter().filter_map(is_cut).collect();
    assert!(cut.is_empty(), "{}", cut.join("\n"));
}

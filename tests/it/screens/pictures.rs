//! The stages, each family's picture, and the steps of a whole query.

use ratatui::style::Modifier;

use super::*;

#[test]
fn the_first_screen_has_a_working_window_and_right_walks_through_it() {
    let mut screen = Screen::new(Start::Workbench(None), Setting::default());
    screen.snapshot("stage_1_input");
    screen.press("Right").snapshot("stage_2_partition");
    screen.press("Right").snapshot("stage_3_order");
    screen.press("Right").shows("100 + 150 = 250").snapshot("stage_4_frame");
    screen.press("Right Right Right Right Right Right").snapshot("stage_5_result");
    screen.press("Right").shows("That was the last step");
}

#[test]
fn left_retraces_each_step() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    let forwards: Vec<String> = (0..9).map(|_| screen.press("Right").text()).collect();
    for earlier in forwards.iter().rev().skip(1).take(6) {
        assert_eq!(&screen.press("h").text(), earlier);
    }
    screen.press("Left").shows("[3 Order]").press("Left").shows("[2 Partition]").press("Left Left").shows("[1 Input]");
}

#[test]
fn the_clause_that_acts_is_lit_in_either_language() {
    for (program, partition, order) in [
        (RUNNING_TOTAL, "PARTITION BY region", "ORDER BY sale_date"),
        (PYSPARK, r#"partitionBy("region")"#, r#"orderBy("sale_date")"#),
    ] {
        let mut screen = Screen::of(program);
        let lit = screen.press("2").marked(Modifier::REVERSED);
        assert!(lit.contains(partition) && !lit.contains(order), "{lit}");
        let lit = screen.press("3").marked(Modifier::REVERSED);
        assert!(lit.contains(order) && !lit.contains(partition), "{lit}");
    }
}

#[test]
fn each_family_has_its_picture() {
    let on = |table: &str, call: &str| format!("SELECT *, {call} AS result FROM {table}");
    let by_amount = |call: &str| format!("{call} OVER (PARTITION BY region ORDER BY amount DESC)");
    let by_time =
        |call: &str, frame: &str| on("events", &format!("{call} OVER (PARTITION BY user ORDER BY ts{frame})"));
    let filled = on("readings", "last_value(celsius) IGNORE NULLS OVER (PARTITION BY sensor ORDER BY hour)");
    let days = on("prices", "avg(price) OVER (PARTITION BY item ORDER BY day RANGE 2 PRECEDING)");
    let minutes = on("clicks", "count(*) OVER (PARTITION BY user ORDER BY ts RANGE INTERVAL 30 MINUTES PRECEDING)");
    for (name, program, keys) in [
        ("rankings", by_amount("rank()"), "4 Home Down Down"),
        ("rankings_on_a_tie", by_amount("row_number()"), "4 Home Down"),
        ("ntile", by_amount("ntile(3)"), "4 Home Down"),
        ("percent_rank", by_amount("percent_rank()"), "4 Home Down Down"),
        ("cume_dist", by_amount("cume_dist()"), "4 Home"),
        ("lag", by_time("lag(amount, 2)", ""), "4 Home Down Down"),
        ("lag_off_the_edge", by_time("lag(amount)", ""), "4 Home"),
        ("lead_to_its_default", by_time("lead(amount, 1, 0)", ""), "4 End"),
        ("first_value", by_time("first_value(amount)", ""), "4 Home Down Down"),
        ("nth_value_too_soon", by_time("nth_value(amount, 2)", ""), "4 Home"),
        ("last_value_ignoring_nulls", filled, "4 Home Down Down"),
        ("frame_cut_short", by_time("avg(amount)", " ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING"), "4 Home Down"),
        ("frame_empty", by_time("sum(amount)", " ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING"), "4 Home"),
        ("frame_with_nulls", on("salaries", "avg(salary) OVER (PARTITION BY dept)"), "4 Home Down"),
        ("number_line", days, "4 Home Down Down Down"),
        ("number_line_of_minutes", minutes, "4 Home Down Down"),
    ] {
        Screen::of(&program).press(keys).snapshot(name);
    }
}

#[test]
fn one_row_is_spoken_of_in_the_singular() {
    for call in ["sum(x) OVER ()", "ntile(2) OVER (ORDER BY x)", "cume_dist() OVER (PARTITION BY x ORDER BY x)"] {
        let mut screen = Screen::of(&format!("SELECT *, {call} FROM VALUES (7) t(x)"));
        for key in ["1", "2", "3", "4", "5", "c"] {
            for wrong in ["1 rows", "these 1", "all 1", "1 row go", "1 row are", "of them"] {
                screen.press(key).lacks(wrong);
            }
        }
    }
}

#[test]
fn a_whole_query_is_a_strip_of_steps() {
    let mut screen = Screen::of(TOP_PER_DEPT);
    screen.press(",").snapshot("query_where");
    screen.press(". .").snapshot("query_qualify");
    assert!(!screen.marked(Modifier::CROSSED_OUT).is_empty(), "dropped rows are struck out");
}

#[test]
fn keys_jump_to_a_partition_a_row_and_another_window() {
    let mut screen =
        Screen::of(&format!("SELECT *, {RUNNING_TOTAL} AS total, rank() OVER (ORDER BY amount) AS r FROM sales"));
    screen.press("4 PageDown").shows("south, 1 of 2").press("PageUp").shows("north, 1 of 4");
    screen.press("/").write("south").press("Enter").shows("south, 1 of 2");
    screen.press("/").write("west").press("Enter").shows("no partition has the key west").press("Esc");
    screen.shows("[total]").press("Tab").shows("[r]").shows("dense_rank").press("BackTab").shows("[total]");
}

#[test]
fn playing_steps_on_each_tick_and_stops_at_the_end() {
    let mut screen = Screen::of(RUNNING_TOTAL);
    let pace = screen.press("Space").shows("playing").shows("[2 Partition]").app.pace().unwrap();
    assert!(screen.press("+").app.pace().unwrap() < pace);
    screen.app.wait(1);
    assert_eq!(screen.draw().shows("[3 Order]").press("Space").app.pace(), None);
    screen.press("Space");
    (0..10).for_each(|_| screen.app.wait(1));
    assert_eq!(screen.draw().shows("[5 Result]").app.pace(), None);
}

#[test]
fn a_large_screen_is_put_to_use() {
    Screen::of(RUNNING_TOTAL).resize(200, 50).press("4 Down").snapshot("large_frame");
    Screen::of(&TOP_PER_DEPT.replace("place", "best")).resize(200, 50).press("4 Down Down").snapshot("large_query");
    Screen::of(PYSPARK).resize(200, 50).press("c").snapshot("large_pyspark_compare");
}

#[test]
fn search_goes_to_a_partition_by_its_key_or_its_size() {
    let mut screen =
        Screen::of("SELECT count(*) OVER (PARTITION BY k) FROM (SELECT if(id % 7 = 0, 250, id) AS k FROM range(400))");
    screen.press("4 /").write("largest").press("Enter").shows("all of partition k = 250: 59 rows");
    screen.press("/").write("=39").press("Enter").shows("all of partition k = 39: 1 row");
    // 35 is a multiple of 7, and so only the start of a key. So is 350.
    screen.press("/").write("k = 35").press("Enter").shows("all of partition k = 351: 1 row");
}

#[test]
fn a_frame_taller_than_the_screen_shows_its_ends_and_its_count() {
    let call = "sum(if(id % 100 = 0, id, NULL)) OVER (ORDER BY id ROWS BETWEEN 450 PRECEDING AND 420 FOLLOWING)";
    let mut screen = Screen::of(&format!("SELECT {call} FROM range(1000)"));
    screen.press("4 /").write("501").press("Enter");
    screen.shows("in the frame, which starts at row 51 (id = 50)").shows("which ends at row 921 (id = 920)");
    screen.shows("862 NULLs are skipped").shows("100 + 200 + 300 + … 5 more … + 900 = 4500").snapshot("tall_frame");
}

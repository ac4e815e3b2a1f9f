//! Tables of several blocks, which a debug build makes 128 rows long. They are sorted in buckets and evaluated in
//! pieces on all cores, and they take the shortcuts that need no sort.

use serde_json::json;

use super::*;
use crate::naive::Function::{Aggregate, Ranking};

const ROWS: usize = 420;
const WORD: usize = 3;

fn rows(session: &Session, query: &str) -> Vec<Value> {
    lines(session.clone().run(query))[0]["rows"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_rows(session: &Session, query: &str, expected: impl IntoIterator<Item = Value>) {
    let (given, expected) = (rows(session, query), expected.into_iter().collect_vec());
    for (at, (given, expected)) in given.iter().zip(&expected).enumerate() {
        assert!(same_value(given, expected), "{query}: row {at} is {given}, not {expected}");
    }
    assert_eq!(given.len(), expected.len(), "{query}");
}

fn key(column: usize, descending: bool) -> Key {
    Key { column, descending, nulls_first: None }
}

fn over(function: Function, partition: &[usize], order: &[Key]) -> Window {
    let (partition, order) = (partition.to_vec(), order.to_vec());
    Window { function, argument: TAME, ignore_nulls: false, filter: None, partition, order, frame: None }
}

/// Without a final ORDER BY the rows come in the window's order.
fn check_values(session: &Session, table: &[Row], window: &Window) {
    let values = window.values(table);
    let expected = window.partitions(table).concat().into_iter().map(|row| json!([row, values[row]]));
    assert_rows(session, &format!("SELECT id, {} FROM t", sql(window)), expected);
}

#[test]
fn random_windows_follow_the_definition() {
    let table = fixed_table(ROWS, 150);
    let session = session(&table);
    let windows = vec(window(), 120).new_tree(&mut TestRunner::deterministic()).unwrap().current();
    windows.par_iter().for_each(|window| check_values(&session, &table, window));
}

#[test]
fn one_partition_is_cut_at_any_frame() {
    let table = fixed_table(ROWS, 150);
    let session = session(&table);
    frames(&[-40, -2, 3]).into_par_iter().for_each(|frame| {
        check_values(&session, &table, &plain(Aggregate("sum"), TAME, key(MANY, frame.range), frame));
    });
}

#[test]
fn unordered_windows_and_groups_follow_the_definition() {
    let table = fixed_table(ROWS, 20);
    let session = session(&table);
    let partitions: [&[usize]; 5] = [&[], &[MANY], &[WORD, FEW], &[MANY, WORD], &[HUGE]];
    let cases = itertools::iproduct!(aggregates(), partitions).enumerate().collect_vec();
    cases.into_par_iter().for_each(|(number, (function, partition))| {
        let window = Window { filter: (number % 3 == 0).then_some(FEW), ..over(function, partition, &[]) };
        check_values(&session, &table, &window);
        let (call, values) = (sql(&window), window.values(&table));
        let keys = partition.iter().map(|column| COLUMNS[*column].0).join(", ");
        let grouping = if keys.is_empty() { keys } else { format!("GROUP BY {keys}") };
        let query = format!("SELECT min(id), {} FROM t {grouping}", call.split(" OVER").next().unwrap());
        let firsts = window.partitions(&table).into_iter().map(|rows| rows[0]).sorted();
        assert_rows(&session, &query, firsts.map(|row| json!([row, values[row]])));
    });
}

#[test]
fn a_filter_on_a_ranking_keeps_the_rows_that_the_whole_ranking_would() {
    let table = fixed_table(ROWS, 20);
    let session = session(&table);
    let orders = [vec![key(MANY, true)], vec![key(WORD, false)], vec![key(HUGE, false), key(TAME, true)]];
    let conditions =
        [("n = 1", 1..=1), ("3 = n", 3..=3), ("n < 4", 1..=3), ("n BETWEEN 2 AND 5", 2..=5), ("2 <= n", 2..=u64::MAX)];
    let partitions: [&[usize]; 2] = [&[], &[FEW]];
    let cases = itertools::iproduct!(["row_number", "rank", "dense_rank"], partitions, &orders).collect_vec();
    cases.into_par_iter().for_each(|(name, partition, order)| {
        let window = over(Ranking(name), partition, order);
        // cume_dist needs all rows, so beside it none may be dropped early.
        let beside = [over(Ranking("dense_rank"), partition, order), over(Ranking("cume_dist"), partition, order)];
        let values = window.values(&table);
        for other in &beside {
            let others = other.values(&table);
            for (condition, kept) in &conditions {
                let inner = format!("SELECT id, {} AS n, {} AS other FROM t", sql(&window), sql(other));
                let passing = (0..ROWS).filter(|row| kept.contains(&values[*row].as_u64().unwrap()));
                let query = format!("SELECT * FROM ({inner}) WHERE {condition} ORDER BY id");
                assert_rows(&session, &query, passing.map(|row| json!([row, values[row], others[row]])));
            }
        }
    });
}

#[test]
fn limit_gives_the_first_rows_of_the_whole_order() {
    let table = fixed_table(ROWS, 20);
    let session = session(&table);
    let sorted = over(Ranking("rank"), &[], &[key(REAL, true), key(FEW, false)]).partitions(&table).concat();
    for (count, offset) in [(0, 0), (1, 0), (70, 5), (300, 200)] {
        let query = format!("SELECT id FROM t ORDER BY real DESC, few LIMIT {count} OFFSET {offset}");
        assert_rows(&session, &query, sorted.iter().skip(offset).take(count).map(|row| json!([row])));
    }
}

#[test]
fn many_distinct_texts_sort_by_their_bytes() {
    let text = |id: usize| format!("key {}{}", ["", "with the same long middle "][id % 2], id * 7919 % 1500);
    let query = "SELECT id FROM range(5000)
        ORDER BY concat('key ', if(id % 2 = 0, '', 'with the same long middle '), id * 7919 % 1500)";
    assert_rows(&Session::default(), query, (0..5000).sorted_by_key(|id| text(*id)).map(|id| json!([id])));
}

#[test]
fn a_layout_is_shared_only_while_its_rows_stay() {
    for (filter, step) in [("", 1), ("WHERE id % 2 = 0", 2)] {
        let query = format!(
            "SELECT id, before, lead(id) OVER (ORDER BY id DESC)
             FROM (SELECT id, lag(id) OVER (ORDER BY id DESC) AS before FROM range(300)) {filter} ORDER BY id"
        );
        let row = |id: usize| json!([id, (id < 299).then_some(id + 1), id.checked_sub(step)]);
        assert_rows(&Session::default(), &query, (0..300).step_by(step).map(row));
    }
}

#[test]
fn an_error_in_a_later_block_names_its_row() {
    for (expression, row) in [
        ("10 / (id - 300)", "id = 300"),
        ("CASE WHEN id > 200 THEN 10 / (id % 150) END", "id = 300"),
        ("sum(if(id < 299, 0, 9223372036854775807)) OVER (ORDER BY id ROWS 1 PRECEDING)", "id = 300"),
    ] {
        let error = Session::default().run(&format!("SELECT id, {expression} FROM range(1000)")).unwrap_err();
        assert!(error.contains(row), "{error}");
    }
}

#[test]
fn a_step_finds_its_row_across_blocks_of_nulls() {
    let present = [0, 127, 128, 129, 600, 639, 640, 1023];
    let value = format!("if(id IN ({}), id, NULL)", present.iter().format(", "));
    for (call, nth) in [("last(x)", None), ("first(x)", Some(0)), ("nth_value(x, 3)", Some(2))] {
        let query = format!(
            "SELECT {call} IGNORE NULLS OVER (ORDER BY id ROWS 520 PRECEDING) FROM (SELECT id, {value} x FROM range(1024))"
        );
        let trace = crate::support::framewalk(&["trace", "-e", &query]).success().split_whitespace().join(" ");
        let named = trace.split(" value is in ").skip(1).map(|rest| rest.split_once(", where").unwrap().0);
        let expected = (0..1024usize).filter_map(|row| {
            let mut frame = present.iter().filter(|at| (row.saturating_sub(520)..=row).contains(at));
            let source = *if let Some(nth) = nth { frame.nth(nth) } else { frame.next_back() }?;
            Some(if source == row { "this row".to_owned() } else { format!("row {}", source + 1) })
        });
        assert_eq!(named.collect_vec(), expected.collect_vec(), "{call}");
    }
}

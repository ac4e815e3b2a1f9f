//! Holds the engine's values, and the walk's partitions, peers and frames, against the naive evaluator.

mod blocks;
mod decimals;
mod lineage;
mod postgres;
mod shortcuts;

use framewalk::internal::Session;
use itertools::Itertools;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use rayon::prelude::*;
use serde_json::Value;

use crate::naive::{Bound, Cell, Frame, Function, Key, Row, Window};
use crate::recorded::same_value;

const COLUMNS: [(&str, &str); 6] =
    [("few", "INT"), ("many", "INT"), ("real", "DOUBLE"), ("word", "STRING"), ("huge", "BIGINT"), ("tame", "DOUBLE")];
const FEW: usize = 0;
const MANY: usize = 1;
const REAL: usize = 2;
/// Its values take all 64 bits, so two such keys do not fit one integer.
const HUGE: usize = 4;
/// Finite, since one NaN would decide every wide frame.
const TAME: usize = 5;

/// Short ones are compared as numbers, and long ones by their first 16 bytes and then in full.
const WORDS: [&str; 8] =
    ["", "a", "B", "ab", "é", "a long word", "a long word, and then more", "a long word, and then less"];

fn row(spread: i64) -> impl Strategy<Value = Row> {
    let reals = vec![-1.5, -0.0, 0.0, 0.1, 1.0, 2.0, 2.5, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
    let cells = [
        (0..3i64).prop_map(Cell::Int).boxed(),
        (-spread..spread).prop_map(Cell::Int).boxed(),
        select(reals).prop_map(Cell::Double).boxed(),
        select(WORDS.to_vec()).prop_map(Cell::Text).boxed(),
        select(vec![i64::MIN, -1, 0, 1 << 40, i64::MAX]).prop_map(Cell::Int).boxed(),
        (-500..500).prop_map(|tenths| Cell::Double(f64::from(tenths) / 10.0)).boxed(),
    ];
    cells.map(|cell| prop_oneof![1 => Just(Cell::Null), 5 => cell]).to_vec()
}

fn aggregates() -> Vec<Function> {
    let names = ["sum", "count", "avg", "min", "max", "variance", "var_pop", "stddev", "collect_list"];
    names.map(Function::Aggregate).into_iter().chain([0.0, 0.3, 0.5, 1.0].map(Function::Percentile)).collect()
}

fn function() -> impl Strategy<Value = Function> {
    prop_oneof![
        2 => select(vec!["row_number", "rank", "dense_rank", "percent_rank", "cume_dist"]).prop_map(Function::Ranking),
        1 => (1..6usize).prop_map(Function::Ntile),
        2 => (select(vec!["lag", "lead"]), -2..4i64, option::of(90..99i64))
            .prop_map(|(name, offset, default)| Function::Shift(name, offset, default)),
        1 => select(vec!["first_value", "last_value"]).prop_map(Function::Edge),
        1 => (1..4usize).prop_map(Function::Nth),
        8 => select(aggregates()),
    ]
}

/// Every frame that Spark accepts, with these offsets.
fn frames(offsets: &[i64]) -> Vec<Frame> {
    let bounds = offsets.iter().copied().map(Bound::Offset).chain([Bound::Unbounded, Bound::CurrentRow]);
    itertools::iproduct!([false, true], bounds.clone(), bounds)
        .filter(|(_, start, end)| !matches!((start, end), (Bound::Offset(start), Bound::Offset(end)) if start > end))
        .map(|(range, start, end)| Frame::new(range, start, end))
        .collect()
}

fn window() -> impl Strategy<Value = Window> {
    let key = (0..TAME, any::<bool>(), any::<Option<bool>>()).prop_map(|(column, descending, nulls_first)| Key {
        column,
        descending,
        nulls_first,
    });
    let call = (function(), select(vec![MANY, REAL, TAME]), any::<bool>(), option::weighted(0.25, Just(FEW)));
    let frame = option::weighted(0.8, select(frames(&[-3, -1, 0, 1, 2])));
    (call, vec(0..TAME, 0..3), vec(key, 0..4), frame).prop_map(
        |((function, argument, ignore_nulls, filter), partition, order, frame)| {
            allowed(Window { function, argument, ignore_nulls, filter, partition, order, frame })
        },
    )
}

/// Drops what Spark would refuse, and adds the order that it would ask for.
fn allowed(mut window: Window) -> Window {
    use Function::*;
    window.ignore_nulls &= matches!(window.function, Shift(..) | Edge(_) | Nth(_));
    window.filter = window.filter.filter(|_| matches!(window.function, Aggregate(_) | Percentile(_)));
    window.frame = window.frame.filter(|_| !matches!(window.function, Ranking(_) | Ntile(_) | Shift(..)));
    let range = window.frame.filter(|frame| frame.range);
    if window.order.is_empty() && (range.is_some() || !matches!(window.function, Aggregate(_) | Percentile(_))) {
        window.order.push(Key { column: MANY, descending: false, nulls_first: None });
    }
    if range.is_some_and(|frame| [frame.start, frame.end].iter().any(|bound| matches!(bound, Bound::Offset(_)))) {
        window.order.truncate(1);
        window.order[0].column %= REAL + 1;
    }
    window
}

fn sql(window: &Window) -> String {
    let name = |column: &usize| COLUMNS[*column].0;
    let argument = name(&window.argument);
    let call = match window.function {
        Function::Ranking(function) => format!("{function}()"),
        Function::Ntile(buckets) => format!("ntile({buckets})"),
        Function::Shift(function, offset, None) => format!("{function}({argument}, {offset})"),
        Function::Shift(function, offset, Some(default)) => format!("{function}({argument}, {offset}, {default})"),
        Function::Edge(function) | Function::Aggregate(function) => format!("{function}({argument})"),
        Function::Nth(number) => format!("nth_value({argument}, {number})"),
        Function::Percentile(fraction) => format!("percentile({argument}, {fraction})"),
    };
    let key = |key: &Key| {
        let nulls = key.nulls_first.map_or("", |first| if first { " NULLS FIRST" } else { " NULLS LAST" });
        format!("{}{}{nulls}", name(&key.column), if key.descending { " DESC" } else { "" })
    };
    let bound = |bound, far: &str| match bound {
        Bound::Unbounded => format!("UNBOUNDED {far}"),
        Bound::CurrentRow => "CURRENT ROW".to_owned(),
        Bound::Offset(offset @ ..0) => format!("{} PRECEDING", -offset),
        Bound::Offset(offset) => format!("{offset} FOLLOWING"),
    };
    let frame = window.frame.map_or(String::new(), |Frame { range, start, end, groups, exclude }| {
        let unit = if groups {
            "GROUPS"
        } else if range {
            "RANGE"
        } else {
            "ROWS"
        };
        let exclude = exclude.map_or(String::new(), |what| format!(" EXCLUDE {what}"));
        format!("{unit} BETWEEN {} AND {}{exclude}", bound(start, "PRECEDING"), bound(end, "FOLLOWING"))
    });
    let clause = |words: &str, list: String| if list.is_empty() { list } else { format!("{words} {list} ") };
    format!(
        "{call}{}{} OVER ({}{}{frame})",
        window.filter.map_or(String::new(), |column| format!(" FILTER (WHERE {} > 0)", name(&column))),
        if window.ignore_nulls { " IGNORE NULLS" } else { "" },
        clause("PARTITION BY", window.partition.iter().map(name).join(", ")),
        clause("ORDER BY", window.order.iter().map(key).join(", ")),
    )
}

/// A session in which `t` has these rows, each after its number.
fn session(table: &[Row]) -> Session {
    let literal = |cell: &Cell| match cell {
        Cell::Null => "NULL".to_owned(),
        Cell::Int(number) => format!("'{number}'"),
        Cell::Double(number) => format!("'{number:?}'"),
        Cell::Text(text) => format!("'{text}'"),
    };
    let rows = table.iter().enumerate().map(|(id, row)| format!("({id}, {})", row.iter().map(literal).join(", ")));
    let view = format!(
        "CREATE TEMP VIEW t AS SELECT id, {} FROM VALUES {} AS v(id, {})",
        COLUMNS.map(|(name, ty)| format!("CAST({name} AS {ty}) AS {name}")).join(", "),
        rows.format(", "),
        COLUMNS.map(|(name, _)| name).join(", ")
    );
    let mut session = Session::default();
    session.run(&view).unwrap();
    session
}

fn lines(output: Result<String, String>) -> Vec<Value> {
    output.unwrap_or_else(|error| panic!("{error}")).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The engine gets the windows in one query, where they may share a layout.
fn check(mut session: Session, table: &[Row], windows: &[Window]) {
    let result = lines(session.run(&format!("SELECT {} FROM t ORDER BY id", windows.iter().map(sql).join(", "))));
    for (column, window) in windows.iter().enumerate() {
        let call = sql(window);
        let walk = lines(session.trace(&format!("SELECT {call} FROM t")));
        assert_eq!(walk.len(), table.len(), "{call}");
        for (walked, expected) in walk.iter().zip(window.trace(table)) {
            let (row, value) = (expected["row"].as_u64().unwrap() as usize, &expected["value"]);
            for part in ["row", "partition", "peers", "frame"] {
                assert_eq!(walked[part], expected[part], "{call}: the {part} of row {row}");
            }
            for (who, given) in [("walk", &walked["value"]), ("engine", &result[0]["rows"][row][column])] {
                assert!(same_value(given, value), "{call}: the {who} gives row {row} {given}, not {value}");
            }
        }
    }
}

fn fixed_table(rows: usize, spread: i64) -> Vec<Row> {
    vec(row(spread), rows).new_tree(&mut TestRunner::deterministic()).unwrap().current()
}

fn plain(function: Function, argument: usize, key: Key, frame: Frame) -> Window {
    let (partition, order) = (Vec::new(), vec![key]);
    Window { function, argument, ignore_nulls: false, filter: None, partition, order, frame: Some(frame) }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_windows_follow_the_definition(table in vec(row(5), 1..25), windows in vec(window(), 1..6)) {
        check(session(&table), &table, &windows);
    }
}

#[test]
fn every_pair_of_bounds_follows_the_definition_in_every_direction() {
    let table = fixed_table(20, 5);
    let session = session(&table);
    for (column, descending, first) in itertools::iproduct!([MANY, REAL], [false, true], [false, true]) {
        let key = Key { column, descending, nulls_first: Some(first) };
        let window = |frame| plain(Function::Aggregate("sum"), TAME, key, frame);
        check(session.clone(), &table, &frames(&[-2, -1, 1, 2]).into_iter().map(window).collect_vec());
    }
}

#[test]
fn keys_wider_than_one_integer_sort_the_same() {
    let table = fixed_table(120, 5);
    let session = session(&table);
    let key = |column, descending| Key { column, descending, nulls_first: None };
    for (partition, order) in [
        (vec![HUGE], vec![key(REAL, true)]),
        (vec![FEW], vec![key(HUGE, true)]),
        (vec![], vec![key(HUGE, false), key(REAL, false), key(TAME, true)]),
        (vec![REAL, HUGE], vec![key(TAME, false), key(HUGE, true)]),
    ] {
        let function = Function::Ranking("rank");
        let window = Window { function, argument: 0, ignore_nulls: false, filter: None, partition, order, frame: None };
        check(session.clone(), &table, &[window]);
    }
}

/// Past 2,000 rows, a wide frame's state is merged from parts instead of being added up afresh.
#[test]
fn wide_frames_slide_over_a_large_table() {
    let table = fixed_table(2_100, 400);
    let session = session(&table);
    let key = Key { column: MANY, descending: true, nulls_first: None };
    let names = ["sum", "avg", "variance", "min", "max"];
    let functions = names.map(Function::Aggregate).into_iter().chain([Function::Percentile(0.3)]).collect_vec();
    functions.into_par_iter().enumerate().for_each(|(number, function)| {
        let frame = Frame::new(number % 2 == 1, Bound::Offset(-40), Bound::Offset(15));
        let window = Window { partition: vec![FEW], ..plain(function, TAME, key, frame) };
        check(session.clone(), &table, &[window]);
    });
}

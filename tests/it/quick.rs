//! No quick question is ambiguous. Each is worked out again here from its text, row by row from the definition.

use std::collections::BTreeSet;

use fancy_regex::Regex;
use framewalk::internal::quick::{Answer, Question, question};
use itertools::Itertools;
use rayon::prelude::*;

const SEEDS: u64 = 2_000;

/// A group, a time and a measure.
type Row = (String, i64, Option<i64>);

struct Rows {
    time: String,
    rows: Vec<Row>,
}

/// A row's value as it is shown, and the rows of its frame.
type Outcome = (String, Vec<usize>);

impl Rows {
    fn of(question: &Question) -> Self {
        let time = question.table["columns"][1]["name"].as_str().unwrap().to_owned();
        Self { time, rows: serde_json::from_value(question.table["rows"].clone()).unwrap() }
    }

    /// A row's outcome in each of the orders in which the window may meet its partition.
    fn outcomes(&self, window: &str, row: usize) -> Vec<Outcome> {
        let (function, clauses) = window.split_once(" OVER ").unwrap();
        let key = |row: usize| {
            let name = clauses.split_once("ORDER BY ")?.1;
            let value = if name.starts_with(&self.time) { Some(self.rows[row].1) } else { self.rows[row].2 };
            Some(value.unwrap_or(-1_000) * if clauses.contains("DESC") { -1 } else { 1 })
        };
        let together = |other: &usize| !clauses.contains("PARTITION") || self.rows[*other].0 == self.rows[row].0;
        let partition = (0..self.rows.len()).filter(together).sorted_by_key(|row| key(*row)).collect_vec();
        let peers = partition.chunk_by(|a, b| key(*a) == key(*b));
        let orders = peers.map(|peers| peers.iter().copied().permutations(peers.len())).multi_cartesian_product();
        let written = FRAME.with(|frame| {
            let found = frame.captures(clauses).unwrap()?;
            Some((&found[1] == "ROWS", bound(&found[2]), bound(&found[3])))
        });
        let (by_rows, start, end) = written.unwrap_or((false, -10_000, 0));
        let outcome = |order: Vec<Vec<usize>>| {
            let order = order.concat();
            let at = order.iter().position(|other| *other == row).unwrap();
            let distance = |place: usize| match by_rows {
                true => place as i64 - at as i64,
                false => key(order[place]).unwrap_or(0) - key(row).unwrap_or(0),
            };
            let frame = (0..order.len()).filter(|place| (start..=end).contains(&distance(*place)));
            let frame = frame.map(|place| order[place]).collect_vec();
            let keys = order.iter().map(|row| key(*row)).collect_vec();
            (self.value(function, &order, &keys, at, &frame), frame.into_iter().sorted().collect())
        };
        orders.map(outcome).collect()
    }

    fn value(&self, function: &str, order: &[usize], keys: &[Option<i64>], at: usize, frame: &[usize]) -> String {
        let measure = |row: &usize| self.rows[*row].2;
        let (mut known, before) = (frame.iter().filter_map(measure), keys.iter().filter(|key| **key < keys[at]));
        let share = |part: usize, all: usize| format!("{:?}", part as f64 / all.max(1) as f64);
        let value = match function.split_once('(').unwrap().0 {
            "sum" => known.reduce(|a, b| a + b),
            "max" => known.max(),
            "count" => Some(known.count() as i64),
            "row_number" => Some(at as i64 + 1),
            "rank" => Some(before.count() as i64 + 1),
            "dense_rank" => Some(before.dedup().count() as i64 + 1),
            "lag" if function.contains(", 2, 0") => at.checked_sub(2).map_or(Some(0), |at| measure(&order[at])),
            "lag" => at.checked_sub(1).and_then(|at| measure(&order[at])),
            "lead" => order.get(at + 1).and_then(measure),
            "first_value" => frame.first().and_then(measure),
            "last_value" if function.contains("IGNORE") => known.next_back(),
            "last_value" => frame.last().and_then(measure),
            "ntile" => (0..order.len()).map(|place| place as i64 % 3 + 1).sorted().nth(at),
            "percent_rank" => return share(before.count(), order.len() - 1),
            "cume_dist" => return share(keys.iter().filter(|key| **key <= keys[at]).count(), order.len()),
            other => panic!("{other} is new here"),
        };
        value.map_or("NULL".to_owned(), |value| value.to_string())
    }

    fn values(&self, window: &str, row: usize) -> Vec<String> {
        self.outcomes(window, row).into_iter().map(|(value, _)| value).dedup().collect()
    }
}

thread_local! {
    static FRAME: Regex = Regex::new(r"(ROWS|RANGE) BETWEEN (.+) AND (.+)\)").unwrap();
}

fn bound(text: &str) -> i64 {
    let size = if text == "CURRENT ROW" { 0 } else { text.split(' ').next().unwrap().parse().unwrap_or(10_000) };
    if text.ends_with("PRECEDING") { -size } else { size }
}

/// Gives the kind of question.
fn check(seed: u64) -> &'static str {
    let question = question(seed, false);
    let (rows, window, row) = (Rows::of(&question), &question.program, question.row);
    let context = format!("seed {seed}: {window} on {:?}", rows.rows);
    match &question.answer {
        Answer::Frame(frame) => {
            assert!(rows.outcomes(window, row).iter().all(|(_, own)| own == frame), "{context}");
            "frame"
        }
        Answer::Values(values) if values.len() == 1 => {
            assert_eq!(rows.values(window, row), [values[0].1.clone()], "{context}");
            "value"
        }
        Answer::Values(values) => {
            for (name, value) in values {
                let window = format!("{name}(){}", window.split_once("()").unwrap().1);
                assert_eq!(rows.values(&window, row), std::slice::from_ref(value), "{context}");
            }
            "rankings"
        }
        Answer::NotThese(wrong) => {
            let all = 0..rows.rows.len();
            let right = all.clone().map(|row| rows.values(window, row).into_iter().exactly_one().expect(&context));
            let right = right.collect_vec();
            for wrong in wrong {
                // With one tied pair there are two orders, and in each some row has to differ.
                let own = all.clone().map(|row| rows.values(wrong, row)).collect_vec();
                let differs = |order: usize| all.clone().any(|row| own[row][order % own[row].len()] != right[row]);
                assert!(
                    own.iter().all(|own| own.len() <= 2) && differs(0) && differs(1),
                    "{context}, but also {wrong}"
                );
            }
            "choice"
        }
        // Spark's plans for these shapes are among those that the cost model is held against.
        Answer::Shuffles(count) => {
            let partition = |call: &str| call.split_once("PARTITION BY ").map(|(_, key)| key[..3].to_owned());
            let partitions: Option<BTreeSet<String>> = window.split(" OVER ").skip(1).map(partition).collect();
            assert_eq!(*count, partitions.map_or(1, |keys| keys.len()).to_string(), "{context}");
            "shuffles"
        }
    }
}

#[test]
fn each_has_one_right_answer_in_any_order_of_ties() {
    let kinds: BTreeSet<&str> = (0..SEEDS).into_par_iter().map(check).collect();
    assert_eq!(Vec::from_iter(kinds), ["choice", "frame", "rankings", "shuffles", "value"]);
}

#[test]
fn a_seed_asks_the_same_in_both_languages() {
    (0..150).into_par_iter().for_each(|seed| {
        let [sql, pyspark] = [false, true].map(|pyspark| question(seed, pyspark));
        let answer = |question: &Question| match &question.answer {
            Answer::Values(values) => values.iter().map(|(_, value)| value).join(" "),
            Answer::NotThese(wrong) => wrong.len().to_string(),
            other => format!("{other:?}"),
        };
        assert_eq!((sql.concept, &sql.table, sql.row), (pyspark.concept, &pyspark.table, pyspark.row));
        assert_eq!(answer(&sql), answer(&pyspark), "seed {seed}");
    });
}

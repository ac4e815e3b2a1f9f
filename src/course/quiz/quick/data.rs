//! The small table that a quick question is about.

use std::sync::Arc;

use fastrand::Rng;

use crate::session::Session;
use crate::value::{Field, Table, Type, Value};

/// The names of a table and its columns, and its two groups.
pub(crate) struct Situation {
    pub table: &'static str,
    pub group: &'static str,
    groups: [&'static str; 2],
    pub time: &'static str,
    pub measure: &'static str,
}

#[rustfmt::skip]
static SITUATIONS: [Situation; 6] = [
    Situation { table: "catches", group: "boat", groups: ["Gull", "Tern"], time: "day", measure: "kg" },
    Situation { table: "rides", group: "bike", groups: ["blue", "red"], time: "day", measure: "km" },
    Situation { table: "bakes", group: "shop", groups: ["hill", "quay"], time: "day", measure: "pies" },
    Situation { table: "games", group: "team", groups: ["ants", "bees"], time: "week", measure: "goals" },
    Situation { table: "calls", group: "desk", groups: ["east", "west"], time: "hour", measure: "mins" },
    Situation { table: "crops", group: "bed", groups: ["kale", "peas"], time: "week", measure: "boxes" },
];

pub(crate) struct Data {
    pub situation: &'static Situation,
    /// Sorted by group and time.
    pub table: Table,
}

impl Data {
    /// At most one pair of rows ties on the time, and one on the measure. So a window can meet its rows in just
    /// two orders, and trying both proves that an answer does not depend on the order.
    pub(crate) fn new(random: &mut Rng, with_null: bool) -> Self {
        let situation = &SITUATIONS[random.usize(..SITUATIONS.len())];
        let (first, all) = (4, 6);
        let mut numbers = |most: i64| {
            let mut numbers: Vec<i64> = (1..=most).collect();
            random.shuffle(&mut numbers);
            if random.u8(..3) > 0 {
                numbers[1] = numbers[0];
            }
            random.shuffle(&mut numbers[..first]);
            numbers
        };
        let (mut times, measures) = (numbers(8), numbers(12));
        times[..first].sort_unstable();
        times[first..all].sort_unstable();
        let null = with_null.then(|| random.usize(1..first));
        let row = |at: usize| {
            let measure = if null == Some(at) { Value::Null } else { Value::Int(measures[at]) };
            vec![Value::from(Some(situation.groups[usize::from(at >= first)])), Value::Int(times[at]), measure]
        };
        let fields = [(situation.group, Type::String), (situation.time, Type::Int), (situation.measure, Type::Int)];
        let fields = fields.map(|(name, ty)| Field::new(name, ty)).into();
        Self { situation, table: Table::from_rows(fields, &(0..all).map(row).collect::<Vec<_>>()) }
    }

    pub(crate) fn session(&self) -> Session {
        let mut session = Session::without_files();
        session.supply(self.situation.table, Arc::new(self.table.clone()));
        session.set_current(self.situation.table).expect("the table has just been supplied");
        session
    }
}

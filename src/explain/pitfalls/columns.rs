//! Chooses the columns that a fix adds to a window.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;

use super::Fix;
use super::subject::Subject;
use super::usage::words;
use crate::engine::window::Codes;
use crate::language::rewrite::{self, Change};
use crate::plan::{Attribute, Expr};
use crate::value::{Column, Type};

/// Words in the names of columns that put rows in a natural order.
const SEQUENCE_WORDS: [&str; 10] = ["id", "date", "day", "time", "ts", "at", "hour", "seq", "batch", "version"];
const MAX_TIEBREAKERS: usize = 4;
/// Each candidate costs a sort, so they are tried on this many tied rows at most.
const TRIED_ROWS: usize = 100_000;

/// The columns of the input that the window could name and has no key on, with their values.
fn spare(subject: &Subject) -> Vec<(Attribute, Column)> {
    let spec = &subject.call.spec;
    let keys = || spec.partition.iter().chain(spec.order.iter().map(|key| &key.expr));
    let input = &subject.walk.input;
    let positions: HashMap<_, _> = input.columns.ends().into_iter().map(|(at, column)| (column.id, at)).collect();
    let with_values = |column: Attribute| positions.get(&column.id).map(|at| (column, input.column(*at)));
    let columns = rewrite::nameable(subject.input()).into_iter();
    columns.filter(|column| keys().all(|key| key.column() != Some(column))).filter_map(with_values).collect()
}

fn is_argument(subject: &Subject, column: &Attribute) -> bool {
    subject.call.call.exprs().flat_map(Expr::columns).contains(&column)
}

fn is_sequence(column: &Attribute) -> bool {
    column.ty.is_datetime() || words(&column.name).iter().any(|word| SEQUENCE_WORDS.contains(&word.as_str()))
}

/// Columns that tell the window's peers apart, as far as any do.
pub(crate) struct Tiebreakers(Vec<Attribute>);

impl Tiebreakers {
    pub(crate) fn of(subject: &Subject) -> Self {
        let layout = &subject.walk.layout;
        let tied = layout.places().filter(|place| place.peers.len() > 1).take(TRIED_ROWS);
        let (rows, groups): (Vec<u32>, Vec<i64>) =
            tied.map(|place| (layout.rows()[place.position], place.peers.start as i64)).unzip();
        let spare: Vec<_> = spare(subject).into_iter().map(|(column, values)| (column, values.take(&rows))).collect();
        let (mut keys, mut chosen) = (vec![Column::from_ints(&Type::BigInt, groups, None)], Vec::new());
        let mut told_apart = Codes::groups(&keys, rows.len()).count();
        // With no order at all, the first key says what the order means: a date beats a column that is merely unique.
        let unordered = layout.places().all(|place| place.peers == place.partition);
        while told_apart < rows.len() && chosen.len() < MAX_TIEBREAKERS {
            let count = |values: &Column| {
                Codes::groups(&[&keys[..], std::slice::from_ref(values)].concat(), rows.len()).count()
            };
            let counted = spare.iter().map(|(column, values)| (column, values, count(values)));
            let best = counted.filter(|(.., count)| *count > told_apart).min_by_key(|(column, values, count)| {
                let leads = unordered && chosen.is_empty() && is_sequence(column);
                (
                    !leads,
                    values.validity().is_some(),
                    Reverse(*count),
                    !is_sequence(column),
                    is_argument(subject, column),
                )
            });
            let Some((column, values, count)) = best else { break };
            chosen.push(column.clone());
            keys.push(values.clone());
            told_apart = count;
        }
        Self(chosen)
    }

    /// `rep, amount`, unless no column tells the peers apart.
    pub(crate) fn names(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.iter().map(|column| &column.name).join(", "))
    }

    /// `, and break ties by rep`, or nothing.
    pub(crate) fn suffix(&self) -> String {
        self.names().map(|names| format!(", and break ties by {names}")).unwrap_or_default()
    }

    /// `changes`, and then those that add these keys.
    pub(crate) fn after(&self, changes: impl IntoIterator<Item = Change>) -> Vec<Change> {
        changes.into_iter().chain(self.0.iter().cloned().map(Change::AddKey)).collect()
    }
}

/// The columns that put the rows into groups, with their values: those with the fewest groups first.
pub(crate) fn groupings(subject: &Subject) -> Vec<(Attribute, Column)> {
    let height = subject.walk.height();
    let counted =
        spare(subject).into_iter().filter(|(column, _)| !is_argument(subject, column) && !column.ty.is_floating());
    let counted =
        counted.map(|(column, values)| (Codes::groups(std::slice::from_ref(&values), height).count(), column, values));
    let grouping = counted.filter(|(groups, ..)| (2..=height / 2).contains(groups));
    grouping.sorted_by_key(|(groups, ..)| *groups).map(|(_, column, values)| (column, values)).collect()
}

/// Orders by the one or two columns that tell time, in the direction that was written. Any other would be a guess.
pub(crate) fn order_fixes(subject: &Subject) -> Option<Fix> {
    let (call, all) = (subject.call, rewrite::nameable(subject.input()));
    let is_used = |column: &Attribute| call.exprs().flat_map(crate::plan::Expr::columns).any(|own| own == column);
    let tells_time = |column: &Attribute| {
        let is_named_so = super::usage::words(&column.name).iter().any(|word| TIME_WORDS.contains(&word.as_str()));
        column.ty == Type::Date || column.ty.is_timestamp() || (column.ty.is_integer() && is_named_so)
    };
    let fix = |column: Attribute| {
        let is_descending = call.spec.order.first().is_some_and(|key| key.descending);
        let label = format!("Order by {}{}", column.name, if is_descending { ", descending" } else { "" });
        let changes = [Change::KeepKeys(0), Change::AddKey(column), Change::Direction];
        subject.fix(label, &changes[..2 + usize::from(is_descending)])
    };
    Fix::either(all.into_iter().filter(|column| !is_used(column) && tells_time(column)).map(fix))
}

const TIME_WORDS: [&str; 12] =
    ["year", "yr", "quarter", "month", "week", "day", "hour", "minute", "ts", "time", "tick", "seq"];

//! The calculation on one frame, with its operands written out.

use itertools::Itertools;

use super::sentences::ordinal;
use super::{Walk, cell, label};
use crate::diagnostic::plural;
use crate::engine::window::Place;
use crate::plan::Call;
use crate::plan::catalog::{AggregateFunction, Function};

/// Of a longer frame, only the ends are written.
const MAX_OPERANDS: usize = 7;

/// An aggregate on the `count` rows that count towards it. `cells` gives what it reads from the one at an index.
pub(crate) fn aggregate(call: &Call, count: usize, cells: &dyn Fn(usize) -> Vec<String>, value: &str) -> String {
    use AggregateFunction::*;
    let operands = |separator: &str| {
        let operand = |at: usize| match cells(at) {
            cells if cells.len() == 1 && !(separator.contains('+') && cells[0].starts_with('-')) => cells.concat(),
            cells => format!("({})", cells.join(", ")),
        };
        match count {
            ..=MAX_OPERANDS => (0..count).map(operand).join(separator),
            _ => (0..3).map(operand).chain([format!("… {} more …", count - 4), operand(count - 1)]).join(separator),
        }
    };
    match call.function() {
        _ if call.distinct && count > 0 => {
            format!("{} of the distinct ones among {} = {value}", call.name, operands(", "))
        }
        Function::Aggregate(Count | CountIf) => format!("count of {} = {value}", plural(count, "row")),
        _ if count == 0 => format!("{} of no values = {value}", call.name),
        Function::Aggregate(Sum) if count > 1 => format!("{} = {value}", operands(" + ")),
        Function::Aggregate(Avg) if count > 1 => format!("({}) / {count} = {value}", operands(" + ")),
        Function::Aggregate(Sum | Avg | Min | Max) if count == 1 => format!("{} of one value = {value}", call.name),
        Function::Aggregate(StddevSamp | VarSamp) if count == 1 => {
            format!("{} of one value = {value}: a sample needs two", call.name)
        }
        _ => format!("{} of {} = {value}", call.name, operands(", ")),
    }
}

impl Walk {
    pub(super) fn arithmetic(&self, place: &Place) -> String {
        let frame = self.frame(place);
        let count = frame.len() - self.skipped_in(frame.clone());
        if self.picks_a_row() {
            return self.picked(place, count);
        }
        let arguments = &self.input.arguments;
        // A column of numbers is written as the table shows it, not as the function casts it.
        let table = self.input.table().columns();
        let written = self.call.call.args.iter().zip(&arguments.values).map(|(arg, values)| {
            self.column_index(arg).map(|at| &table[at]).filter(|own| own.ty.is_numeric()).unwrap_or(values)
        });
        let columns =
            written.chain(arguments.within_group.iter().map(|(key, _)| key).filter(|_| arguments.values.is_empty()));
        let unweighted =
            self.call.call.function() == AggregateFunction::Percentile.into() && self.call.call.args[2].is_constant();
        let columns = columns.take(if unweighted { 1 } else { 2 }).collect_vec();
        let cells = |at: usize| {
            let row = self.nth_counted(frame.clone(), at).map(|position| self.layout.row(position));
            columns.iter().filter_map(|column| Some(cell(column, row?))).collect()
        };
        aggregate(&self.call.call, count, &cells, &self.value(place.position))
    }

    /// first, last and nth_value.
    fn picked(&self, place: &Place, count: usize) -> String {
        let call = &self.call.call;
        let which = match call.function() {
            Function::Window(_) => ordinal(call.constant(1).int() as usize),
            Function::Aggregate(AggregateFunction::Last) => "last".to_owned(),
            _ => "first".to_owned(),
        };
        let (column, kind) = (label(&call.args[0]), if call.skips_nulls() { "value" } else { "row" });
        match self.source(place) {
            Some(source) => {
                let row = if source == place.position {
                    "this row".to_owned()
                } else {
                    format!("row {}", self.number(source))
                };
                let within = if call.skips_nulls() { "in " } else { "" };
                format!("Its {which} {kind} is {within}{row}, where {column} = {}", self.value(place.position))
            }
            None => format!("It has {} and so no {which} one: NULL", plural(count, kind)),
        }
    }
}

//! The calculation on one frame, with its operands written out.

use itertools::Itertools;

use super::sentences::ordinal;
use super::{Walk, cell, label};
use crate::diagnostic::plural;
use crate::engine::window::Place;
use crate::plan::catalog::{AggregateFunction, Function};

/// Of a longer frame, only the ends are written.
const MAX_OPERANDS: usize = 7;

impl Walk {
    pub(super) fn arithmetic(&self, place: &Place) -> String {
        use AggregateFunction::*;
        let (call, frame, value) = (&self.call.call, self.frame(place), self.value(place.position));
        let count = frame.len() - self.skipped_in(frame.clone());
        match call.function() {
            _ if self.picks_a_row() => self.picked(place, count),
            Function::Aggregate(Count | CountIf) => format!("count of {} = {value}", plural(count, "row")),
            _ if count == 0 => format!("{} of no values = {value}", call.name),
            Function::Aggregate(Sum) if count > 1 => format!("{} = {value}", self.operands(place, count, " + ")),
            Function::Aggregate(Avg) if count > 1 => {
                format!("({}) / {count} = {value}", self.operands(place, count, " + "))
            }
            Function::Aggregate(Sum | Avg | Min | Max) if count == 1 => format!("{} of one value = {value}", call.name),
            Function::Aggregate(StddevSamp | VarSamp) if count == 1 => {
                format!("{} of one value = {value}: a sample needs two", call.name)
            }
            _ => format!("{} of {} = {value}", call.name, self.operands(place, count, ", ")),
        }
    }

    fn operands(&self, place: &Place, count: usize, separator: &str) -> String {
        let arguments = &self.input.arguments;
        // A column of numbers is written as the table shows it, not as the function casts it.
        let table = self.input.table.columns();
        let written = self.call.call.args.iter().zip(&arguments.values).map(|(arg, values)| {
            self.column_index(arg).map(|at| &table[at]).filter(|own| own.ty.is_numeric()).unwrap_or(values)
        });
        let columns =
            written.chain(arguments.within_group.iter().map(|(key, _)| key).filter(|_| arguments.values.is_empty()));
        let unweighted =
            self.call.call.function() == AggregateFunction::Percentile.into() && self.call.call.args[2].is_constant();
        let columns = columns.take(if unweighted { 1 } else { 2 }).collect_vec();
        let operand = |position: usize| match columns
            .iter()
            .map(|column| cell(column, self.layout.row(position)))
            .collect_vec()
        {
            cells if cells.len() == 1 && !(separator.contains('+') && cells[0].starts_with('-')) => cells.concat(),
            cells => format!("({})", cells.join(", ")),
        };
        let frame = self.frame(place);
        let after = |position: &usize| self.nth_counted(frame.within(position + 1..usize::MAX), 0);
        let positions = std::iter::successors(self.nth_counted(frame.clone(), 0), after);
        if count <= MAX_OPERANDS {
            return positions.map(operand).join(separator);
        }
        let last = self.last_counted(frame.clone()).map(operand);
        positions.take(3).map(operand).chain([format!("… {} more …", count - 4)]).chain(last).join(separator)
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

//! Editing the cells and rows of the table that a window reads, to make or break a tie on the spot.

use std::sync::Arc;

use super::stepper::Stepper;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Engine;
use crate::plan::{Op, Plan};
use crate::ui::tui::shell::Action;
use crate::value::{Table, Type, Value, print};

use crate::explain::walk::{Cell, Placement, Sheet, Tone, cell};

const MAX_EDITED_ROWS: usize = 1_000;

pub(crate) struct CellEditor {
    notation: crate::value::Notation,
    /// The scan whose table is edited.
    scan: Plan,
    /// That table as the program gives it.
    original: Table,
    pub row: usize,
    pub column: usize,
    /// Each row of the current window's input is the same row of this table.
    pub row_for_row: bool,
}

impl CellEditor {
    /// Starts on the current row, at the window's first order key.
    pub(crate) fn new(stepper: &Stepper) -> Result<Self> {
        let nodes = stepper.step().plan.nodes();
        let stored =
            |node: &Plan| if let Op::Scan(table) = &node.op { Some((node.clone(), table.clone())) } else { None };
        let (scan, table) = nodes
            .iter()
            .filter_map(stored)
            .find(|(scan, _)| !scan.columns.is_empty())
            .ok_or_else(|| Diagnostic::new("This step reads no stored table."))?;
        if table.height() > MAX_EDITED_ROWS {
            return Err(Diagnostic::new(format!("Cells can be edited in a table of up to {MAX_EDITED_ROWS} rows.")));
        }
        let row_for_row = nodes
            .iter()
            .all(|node| matches!(node.op, Op::Scan(_) | Op::Alias | Op::Named(_) | Op::Project(_) | Op::Window(_)));
        let key = stepper.walk().and_then(|walk| walk.call.spec.order.first()?.expr.column());
        let column = scan.columns.iter().position(|column| key.is_some_and(|key| key.name == column.name)).unwrap_or(0);
        Ok(Self {
            notation: stepper.query().dialect.rules().notation,
            original: table.whole()?,
            row: stepper.subject().and_then(|(plan, row)| stepper.lineage().follow(&plan, row, &scan)).unwrap_or(0),
            scan,
            column,
            row_for_row,
        })
    }

    /// The table as it is now.
    pub(crate) fn table(&self, engine: &Engine) -> Result<Table> {
        engine.table(&self.scan)
    }

    pub(crate) fn text(&self, table: &Table) -> String {
        print::cell(&table.column(self.column).get(self.row), &table.fields[self.column].ty)
    }

    pub(crate) fn sheet(&self, table: &Table, rows: std::ops::Range<usize>) -> Sheet {
        let mut sheet = Sheet::new(rows);
        let arrow = |row: usize| Cell::new(if row == self.row { " ▶" } else { "" }, Tone::Result);
        sheet.add_gutter(table.height(), arrow, |row| Cell::new((row + 1).to_string(), Tone::Faint));
        for (at, (field, values)) in table.fields.iter().zip(table.columns()).enumerate() {
            let make = |row: usize| match cell(&values, row) {
                text if (row, at) == (self.row, self.column) => Cell::new(format!("[{text}]"), Tone::Current),
                text => Cell::new(text, if values.is_null(row) { Tone::Faint } else { Tone::Plain }),
            };
            let placement = if at == self.column { Placement::Pinned } else { Placement::Scrolling };
            sheet.add_values(
                Cell::new(crate::diagnostic::printable(&field.name), Tone::Plain),
                placement,
                &values,
                make,
            );
        }
        sheet
    }

    /// Moves the cursor. Gives the table's new rows, if the action changes them.
    pub(crate) fn act(&mut self, action: Action, table: &Table) -> Option<Vec<Vec<Value>>> {
        let mut rows: Vec<Vec<Value>> = table.rows().collect();
        match action {
            Action::AddRow => {
                let copy = rows.get(self.row).cloned().unwrap_or_else(|| vec![Value::Null; table.fields.len()]);
                self.row = rows.len().min(self.row + 1);
                rows.insert(self.row, copy);
            }
            Action::RemoveRow if self.row < rows.len() => drop(rows.remove(self.row)),
            Action::Left => self.column = self.column.saturating_sub(1),
            Action::Right => self.column = (self.column + 1).min(table.fields.len() - 1),
            Action::Up => self.row = self.row.saturating_sub(1),
            Action::Down => self.row += 1,
            _ => {}
        }
        (rows.len() != table.height()).then_some(rows)
    }

    /// The table's rows, with `text` under the cursor.
    pub(crate) fn with_cell(&self, text: &str, engine: &Engine) -> Result<Vec<Vec<Value>>> {
        let table = self.table(engine)?;
        let ty = &table.fields[self.column].ty;
        let typed =
            Value::from(Some(text).filter(|text| !text.is_empty() && !text.trim().eq_ignore_ascii_case("null")));
        let value = self.notation.cast(&typed, &Type::String, ty).ok().filter(|_| typed.is_null() || ty.is_plain());
        let mut rows: Vec<Vec<Value>> = table.rows().collect();
        rows[self.row][self.column] = value
            .ok_or_else(|| Diagnostic::new(format!("This column holds {}, and `{text}` is not one.", ty.sql())))?;
        Ok(rows)
    }

    pub(crate) fn store(&self, rows: &[Vec<Value>], engine: &mut Engine) {
        engine.edits.retain(|(original, _)| *original != self.original);
        engine.edits.push((self.original.clone(), Arc::new(Table::from_rows(self.original.fields.clone(), rows))));
    }
}

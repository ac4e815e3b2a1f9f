//! Editing the cells and rows of the table that a window reads, to make or break a tie on the spot.

use std::sync::Arc;

use super::editor::Editor;
use super::keys::Action;
use super::stepper::Stepper;
use super::workbench::{Mode, Question, Workbench};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Engine;
use crate::plan::{Op, Plan};
use crate::value::{Table, Type, Value, cast, print};

const MAX_EDITED_ROWS: usize = 1_000;

pub(crate) struct CellEditor {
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
        Ok(Self { original: table.whole()?, row: if row_for_row { stepper.row } else { 0 }, scan, column, row_for_row })
    }

    /// The table as it is now.
    pub(crate) fn table(&self, engine: &Engine) -> Result<Table> {
        engine.table(&self.scan)
    }
}

impl Workbench {
    pub(super) fn act_on_cells(&mut self, action: Action, mut cells: CellEditor) -> Result<()> {
        let table = cells.table(&self.session.engine)?;
        let mut rows: Vec<Vec<Value>> = table.rows().collect();
        let mut done = Ok(());
        match (action, rows.get(cells.row).cloned()) {
            (Action::Back, _) => {
                if let Some(stepper) =
                    self.stepper.as_mut().filter(|stepper| cells.row_for_row && cells.row < stepper.height())
                {
                    stepper.row = cells.row;
                }
                return Ok(());
            }
            (Action::Accept, Some(row)) => {
                let text = print::cell(&row[cells.column], &table.fields[cells.column].ty);
                self.mode = Mode::Answering(Question::Cell(cells), Box::new(Editor::new(&text)));
                return Ok(());
            }
            (Action::AddRow, row) => {
                cells.row = rows.len().min(cells.row + 1);
                rows.insert(cells.row, row.unwrap_or_else(|| vec![Value::Null; table.fields.len()]));
                self.set_rows(&cells, &rows);
            }
            (Action::RemoveRow, Some(_)) => {
                rows.remove(cells.row);
                self.set_rows(&cells, &rows);
            }
            (Action::Undo, _) => done = self.undo(),
            (Action::Left, _) => cells.column = cells.column.saturating_sub(1),
            (Action::Right, _) => cells.column = (cells.column + 1).min(table.fields.len() - 1),
            (Action::Up, _) => cells.row = cells.row.saturating_sub(1),
            (Action::Down, _) => cells.row += 1,
            _ => {}
        }
        cells.row = cells.row.min(cells.table(&self.session.engine)?.height().saturating_sub(1));
        self.mode = Mode::Cells(cells);
        done
    }

    pub(super) fn set_cell(&mut self, cells: &CellEditor, text: &str) -> Result<()> {
        let table = cells.table(&self.session.engine)?;
        let ty = &table.fields[cells.column].ty;
        let typed =
            Value::from(Some(text).filter(|text| !text.is_empty() && !text.trim().eq_ignore_ascii_case("null")));
        let value = cast::cast(&typed, &Type::String, ty).ok().filter(|_| typed.is_null() || ty.is_plain());
        let mut rows: Vec<Vec<Value>> = table.rows().collect();
        rows[cells.row][cells.column] = value
            .ok_or_else(|| Diagnostic::new(format!("This column holds {}, and `{text}` is not one.", ty.sql())))?;
        self.set_rows(cells, &rows);
        Ok(())
    }

    fn set_rows(&mut self, cells: &CellEditor, rows: &[Vec<Value>]) {
        self.change(|workbench| {
            let edits = &mut workbench.session.engine.edits;
            edits.retain(|(original, _)| *original != cells.original);
            edits.push((cells.original.clone(), Arc::new(Table::from_rows(cells.original.fields.clone(), rows))));
        });
    }
}

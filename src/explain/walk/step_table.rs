//! The picture of a step that is not a window: which rows it keeps, folds, pairs or makes.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::sheet::bracket;
use super::{Cell, Explanation, Placement, Sheet, Step, StepKind, Tone, cell, outline};
use crate::diagnostic::{Result, printable};
use crate::engine::Origin;
use crate::explain::lineage::{Folding, Lineage, keeps_rows};
use crate::plan::{Attribute, Expr, Op, Plan};
use crate::value::{Column, NO_ROW};

pub(crate) struct StepTable {
    pub(super) lineage: Lineage,
    pub(super) plan: Plan,
    pub(super) shape: Shape,
    /// The tables whose rows a line shows, from left to right. The cursor is on the first that has a row there.
    pub(super) sides: Vec<Side>,
    /// For each line, its row of the step's own table, or `NO_ROW` if the step drops it.
    pub(super) outputs: Vec<u32>,
    pub(super) summary: String,
}

pub(super) enum Shape {
    /// The step's own table.
    Plain,
    /// Its input, with a verdict on each row.
    Sieve,
    /// Its input in groups, and beside each what it becomes.
    Fold(Arc<Folding>),
    /// A join's two inputs side by side.
    Pairs,
    /// Its own table, with the row that each came from.
    Made,
}

pub(super) struct Side {
    pub plan: Plan,
    /// For each line, or `NO_ROW`.
    pub rows: Vec<u32>,
    pub numbers: Origin,
    /// Each with its place in the plan, and whether the step reads or makes it.
    pub columns: Vec<(usize, Column, bool)>,
}

impl Side {
    /// A column that fails is left out unless it `acts`: the query may never read it in these rows.
    fn new(
        lineage: &Lineage,
        plan: &Plan,
        rows: Vec<u32>,
        acts: impl Fn(usize, &Attribute) -> Option<bool>,
    ) -> Result<Self> {
        let mut columns = Vec::new();
        for (at, column, acts) in
            plan.columns.iter().enumerate().filter_map(|(at, column)| Some((at, column, acts(at, column)?)))
        {
            match lineage.column(plan, &column.expr(&plan.span), None) {
                Ok(values) => columns.push((at, values, acts)),
                Err(error) if acts || error.unsupported || plan.is(&lineage.root) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(Self { plan: plan.clone(), rows, numbers: lineage.numbers(plan)?, columns })
    }

    pub(super) fn row(&self, line: usize) -> Option<usize> {
        self.rows.get(line).filter(|row| **row != NO_ROW).map(|row| *row as usize)
    }

    pub(super) fn number(&self, line: usize) -> Option<usize> {
        self.row(line).map(|row| self.numbers.of(row) as usize + 1)
    }
}

fn in_shown_order(lineage: &Lineage, plan: &Plan) -> Result<Vec<u32>> {
    let order = lineage.shown_order(plan)?;
    Ok((0..lineage.rows(plan)?.height()).map(|at| order.of(at)).collect())
}

impl StepTable {
    pub(crate) fn new(lineage: &Lineage, step: &Step) -> Result<Self> {
        let plan = &step.plan;
        let op = matches!(step.kind, StepKind::Operator).then_some(&plan.op);
        let own_order = in_shown_order(lineage, plan)?;
        let (own, read) =
            (lineage.rows(plan)?, op.iter().flat_map(|op| op.exprs()).flat_map(Expr::columns).collect_vec());
        let input =
            |side: usize, rows| Side::new(lineage, &plan.inputs[side], rows, |_, column| Some(read.contains(&column)));
        let (shape, sides, outputs) = match op {
            Some(Op::Aggregate { .. } | Op::Distinct { .. }) if lineage.rows(&plan.inputs[0])?.height() > 0 => {
                let folding = lineage.folding(plan)?;
                let outputs =
                    (0..own.height()).flat_map(|group| folding.places(group).map(move |_| group as u32)).collect_vec();
                let mut sides = vec![input(0, folding.members.clone())?];
                if let Op::Aggregate { keys, sets, .. } = &plan.op {
                    // A key that is a column of the input stands on the left already.
                    let is_new = |at: usize| keys.get(at).is_none_or(|key| key.column().is_none() || !sets.is_empty());
                    sides.push(Side::new(lineage, plan, outputs.clone(), |at, _| is_new(at).then_some(true))?);
                }
                (Shape::Fold(folding), sides, outputs)
            }
            Some(Op::Filter { .. } | Op::Limit { .. } | Op::Join { .. } | Op::Set { .. }) if keeps_rows(plan) => {
                let rows = in_shown_order(lineage, &plan.inputs[0])?;
                let mut kept_as = vec![NO_ROW; rows.len()];
                (0..own.height()).for_each(|row| kept_as[own.origins()[0].of(row) as usize] = row as u32);
                let outputs = rows.iter().map(|row| kept_as[*row as usize]).collect();
                (Shape::Sieve, vec![input(0, rows)?], outputs)
            }
            Some(Op::Join { .. }) => {
                let mut lines = (0..own.height())
                    .map(|row| [own.origins()[0].of(row), own.origins()[1].of(row), row as u32])
                    .collect_vec();
                for side in 0..2 {
                    let mut is_lonely = vec![true; lineage.rows(&plan.inputs[side])?.height()];
                    lines
                        .iter()
                        .filter(|line| line[side] != NO_ROW)
                        .for_each(|line| is_lonely[line[side] as usize] = false);
                    lines.extend(
                        is_lonely
                            .into_iter()
                            .positions(|is_lonely| is_lonely)
                            .map(|row| std::array::from_fn(|at| if at == side { row as u32 } else { NO_ROW })),
                    );
                }
                lines.sort();
                let [left, right, outputs] = [0, 1, 2].map(|at| lines.iter().map(|line| line[at]).collect_vec());
                (Shape::Pairs, vec![input(0, left)?, input(1, right)?], outputs)
            }
            _ => {
                let acts = |at: usize, column: &Attribute| {
                    Some(match op {
                        Some(Op::Project(exprs)) => exprs[at].written().column().is_none(),
                        Some(Op::Explode { .. }) => !plan.inputs[0].columns.contains(column),
                        _ => read.contains(&column),
                    })
                };
                let shape =
                    if matches!(op, Some(Op::Set { .. } | Op::Explode { .. })) { Shape::Made } else { Shape::Plain };
                (shape, vec![Side::new(lineage, plan, own_order.clone(), acts)?], own_order)
            }
        };
        let table =
            Self { lineage: lineage.clone(), plan: plan.clone(), shape, sides, outputs, summary: String::new() };
        Ok(Self { summary: table.summary(step)?, ..table })
    }

    /// How many lines it has.
    pub(crate) fn height(&self) -> usize {
        self.outputs.len()
    }

    /// How many rows the step gives.
    pub(crate) fn rows_out(&self) -> usize {
        self.lineage.rows(&self.plan).map_or(0, |rows| rows.height())
    }

    /// The row that the cursor is on, on this line.
    pub(crate) fn subject(&self, line: usize) -> Option<(Plan, usize)> {
        let own = self.outputs.get(line).filter(|row| **row != NO_ROW && matches!(self.shape, Shape::Pairs));
        own.map(|row| (self.plan.clone(), *row as usize))
            .or_else(|| self.sides.iter().find_map(|side| Some((side.plan.clone(), side.row(line)?))))
    }

    /// The line that has most to do with a row of any step.
    pub(crate) fn line_of(&self, plan: &Plan, row: usize) -> Option<usize> {
        let find = |to: &Plan, rows: &[u32]| {
            let row = self.lineage.follow(plan, row, to)?;
            rows.iter().position(|own| *own as usize == row)
        };
        let by_sides = || self.sides.iter().find_map(|side| find(&side.plan, &side.rows));
        // A row from before a GROUP BY keeps its own line in its group.
        match matches!(self.shape, Shape::Pairs) || (plan.is(&self.plan) && matches!(self.shape, Shape::Fold(_))) {
            true => find(&self.plan, &self.outputs).or_else(by_sides),
            false => by_sides(),
        }
    }

    pub(crate) fn line_numbered(&self, number: usize) -> Option<usize> {
        (0..self.height()).find(|line| self.sides[0].number(*line) == Some(number))
    }

    /// The cells of a line, in the order of [`super::SheetColumn::choice`]: each as its plan, its column and its row.
    pub(crate) fn cells(&self, line: usize) -> Vec<Option<(Plan, usize, usize)>> {
        let cells = |side: &Side| {
            side.columns.iter().map(|(at, ..)| Some((side.plan.clone(), *at, side.row(line)?))).collect_vec()
        };
        self.sides.iter().flat_map(cells).collect()
    }

    /// The lines that belong with this one: its group, or the pairs of its left row.
    pub(crate) fn company(&self, line: usize) -> Range<usize> {
        let left = &self.sides[0].rows;
        match (&self.shape, self.outputs.get(line)) {
            (Shape::Fold(folding), Some(group)) => folding.places(*group as usize),
            (Shape::Pairs, Some(_)) if left[line] != NO_ROW => {
                left.partition_point(|row| *row < left[line])..left.partition_point(|row| *row <= left[line])
            }
            _ => line..line.saturating_add(1),
        }
    }

    fn is_dropped(&self, line: usize) -> bool {
        self.outputs[line] == NO_ROW
            || (matches!(self.plan.op, Op::Distinct { .. })
                && matches!(self.shape, Shape::Fold(_))
                && self.company(line).start != line)
    }

    pub(crate) fn sheet(&self, lines: Range<usize>, cursor: usize) -> Sheet {
        let mut sheet = Sheet::new(lines);
        if matches!(self.shape, Shape::Fold(_) | Shape::Pairs) {
            sheet.shaded = self.company(cursor).into();
        }
        let is_first = |line: usize| self.company(line).start == line || line == sheet.rows.start;
        let firsts = sheet.rows.clone().filter(|line| is_first(*line)).collect_vec();
        let (is_first, always) = (|line: usize| firsts.contains(&line), |_: usize| true);
        let number = |side: &Side, line: usize| {
            Cell::new(side.number(line).map(|number| number.to_string()).unwrap_or_default(), Tone::Faint)
        };
        let arrow = |line: usize| Cell::new(if line == cursor { " ▶" } else { "" }, Tone::Result);
        sheet.add_gutter(self.height(), arrow, |line| number(&self.sides[0], line));
        self.add_side(&mut sheet, 0, if matches!(self.shape, Shape::Pairs) { &is_first } else { &always }, cursor);
        let remark = |sheet: &mut Sheet, title: &str, make: &dyn Fn(usize) -> Cell| {
            _ = sheet.add(Cell::new(title, Tone::Faint), Placement::Pinned, false, make);
        };
        let inside = |line: usize| {
            let company = self.company(line);
            [line > company.start, true, line + 1 < company.end]
        };
        let verdict = |line: usize| {
            if self.is_dropped(line) {
                Cell::new("✗ dropped", Tone::Warning)
            } else {
                Cell::new("✓ kept   ", Tone::Result)
            }
        };
        match &self.shape {
            Shape::Plain => {}
            Shape::Sieve => remark(&mut sheet, "", &verdict),
            Shape::Fold(_) => {
                sheet.add(Cell::default(), Placement::Mark, false, |line| {
                    Cell::new(bracket(inside(line), ["┐", "│", "┘", "]"]), Tone::Frame)
                });
                if let Some(groups) = self.sides.get(1) {
                    let arrow = |line| {
                        Cell::new(
                            if is_first(line) {
                                format!("─▶ {}", number(groups, line).text)
                            } else {
                                String::new()
                            },
                            Tone::Faint,
                        )
                    };
                    sheet.add(Cell::new("   #", Tone::Faint), Placement::Mark, false, arrow);
                    self.add_side(&mut sheet, 1, &is_first, cursor);
                } else {
                    remark(&mut sheet, "", &verdict);
                }
            }
            Shape::Pairs => {
                let is_pair = |line: usize| self.sides.iter().all(|side| side.row(line).is_some());
                let link = |line| {
                    Cell::new(
                        if is_pair(line) {
                            bracket(inside(line), ["─┬─", " ├─", " └─", "───"])
                        } else {
                            ""
                        },
                        Tone::Frame,
                    )
                };
                remark(&mut sheet, "", &link);
                sheet.add(Cell::new("#", Tone::Faint), Placement::Mark, true, |line| number(&self.sides[1], line));
                self.add_side(&mut sheet, 1, &always, cursor);
                remark(&mut sheet, "", &|line| match (is_pair(line), self.company(line).len()) {
                    (false, _) => {
                        Cell::new(if self.is_dropped(line) { "✗ no match" } else { "no match: NULLs" }, Tone::Warning)
                    }
                    (true, matches @ 2..) if is_first(line) => Cell::new(format!("{matches} matches"), Tone::Warning),
                    _ => Cell::default(),
                });
            }
            Shape::Made => {
                remark(&mut sheet, "from", &|line| Cell::new(self.made_from(line).unwrap_or_default(), Tone::Frame))
            }
        }
        sheet
    }

    fn add_side(&self, sheet: &mut Sheet, at: usize, shows: &dyn Fn(usize) -> bool, cursor: usize) {
        let (side, before) = (&self.sides[at], self.sides[..at].iter().map(|side| side.columns.len()).sum::<usize>());
        let is_result = at == 1 && matches!(self.shape, Shape::Fold(_)) || matches!(self.plan.op, Op::Project(_));
        for (choice, (place, values, acts)) in (before..).zip(&side.columns) {
            let make = |line: usize| match side.row(line).filter(|_| shows(line)) {
                None => Cell::default(),
                Some(row) if self.is_dropped(line) => Cell::new(cell(values, row), Tone::Struck),
                Some(row) if is_result && *acts => {
                    let tone = if self.company(cursor).contains(&line) { Tone::Current } else { Tone::Result };
                    Cell::new(self.lineage.printed(&values.get(row), &values.ty), tone)
                }
                Some(row) if values.is_null(row) => Cell::new(cell(values, row), Tone::Faint),
                Some(row) => Cell::new(cell(values, row), if *acts { Tone::Frame } else { Tone::Plain }),
            };
            let title = Cell::new(self.title(side, *place), if *acts { Tone::Key } else { Tone::Plain });
            sheet
                .add_values(title, if *acts { Placement::Pinned } else { Placement::Scrolling }, values, make)
                .choice = Some(choice);
        }
    }

    pub(super) fn title(&self, side: &Side, at: usize) -> String {
        let column = &side.plan.columns[at];
        let made = match &side.plan.op {
            Op::Aggregate { keys, calls, .. } if side.plan.is(&self.plan) => keys.iter().chain(calls).nth(at),
            _ => None,
        };
        let typed = made.filter(|expr| expr.column().is_none()).map(|expr| self.lineage.names(expr));
        let qualifier = column.qualifier.as_ref().filter(|name| matches!(self.shape, Shape::Pairs) && name.len() < 4);
        typed.unwrap_or_else(|| printable(&qualifier.into_iter().chain([&column.name]).join(".")))
    }

    /// Such as `row 2 of the second query`.
    pub(super) fn made_from(&self, line: usize) -> Option<String> {
        let row = self.sides[0].row(line)?;
        self.plan.inputs.iter().enumerate().find_map(|(side, input)| {
            let number = self.lineage.number(input, self.lineage.origin(&self.plan, side, row).ok()??).ok()?;
            Some(if self.plan.inputs.len() == 1 {
                format!("row {number}")
            } else {
                format!("row {number} of {}", outline::side_name(&self.plan, side))
            })
        })
    }

    pub(crate) fn explain(&self, line: usize) -> Explanation {
        let own = (line < self.height()).then(|| self.explain_line(line).ok()).flatten().unwrap_or_default();
        Explanation {
            words: [self.summary.as_str(), &own.words].iter().filter(|words| !words.is_empty()).join(" "),
            ..own
        }
    }
}

//! One question about a cell or a row, its answer in a line, and the questions that the answer raises.

mod window;

use itertools::Itertools;

use super::maker::{Maker, made_by, value_arguments};
use super::work::bare;
use super::{Lineage, keeps_rows, name_rows};
use crate::diagnostic::{Result, plural, printable};
use crate::explain::walk::outline;
use crate::plan::{ColumnId, Expr, ExprKind, Op, Plan, Subquery, SubqueryKind};

/// Of more rows, the rest are only counted.
const FIRST_FEW: usize = 5;

/// A question by its lineage, its plan, its row and what it asks.
pub(crate) type Identity = (usize, usize, usize, usize);

#[derive(Clone)]
pub(crate) struct Why {
    lineage: Lineage,
    plan: Plan,
    row: usize,
    question: Question,
    /// Stands before the answer, as `row 3: ` does.
    lead: String,
}

#[derive(Clone)]
enum Question {
    /// The value of the column at this place.
    Cell(usize),
    /// The value of an expression on the plan's columns.
    Value(Expr),
    /// Which row this is.
    Row,
    /// Why these rows are one group, this row's frame for the call at this place, or a pair.
    Group,
    Frame(usize),
    Pair,
    /// Only words.
    Remark(String),
}

#[derive(Clone, Default)]
pub(crate) struct Answer {
    /// The column, if it is about one.
    pub name: String,
    /// `100 + 150 = 250`.
    pub text: String,
    /// For a cell, its value alone.
    pub(super) value: String,
    /// The function, the clause or the table that it comes from.
    pub step: String,
    /// Says where, such as `GROUP BY region: rows 1 to 4`.
    pub place: String,
    /// It reads a row that the rest of the query keeps apart from this one.
    pub is_notable: bool,
    /// The operator that shows it, its row there, and the window call.
    pub target: Option<(Plan, usize, Option<ColumnId>)>,
    /// For a step that acts on a row of its input, that row.
    pub origin: Option<(Plan, usize)>,
    pub children: Vec<Why>,
    pub(super) lead: String,
}

impl Answer {
    pub(crate) fn line(&self) -> String {
        let name = Some(&self.name).filter(|name| !name.is_empty() && !self.text.starts_with(&format!("{name} ")));
        format!("{}{}", self.lead, name.into_iter().chain([&super::without_common_day(&self.text)]).join(" = "))
    }
}

impl Lineage {
    /// Why column `at` of `plan` has its value in `row`.
    pub(crate) fn why(&self, plan: &Plan, at: usize, row: usize) -> Why {
        self.ask(plan, row, Question::Cell(at))
    }

    fn ask(&self, plan: &Plan, row: usize, question: Question) -> Why {
        Why { lineage: self.clone(), plan: plan.clone(), row, question, lead: String::new() }
    }

    /// The lineage of a subquery, as it runs for one row of `plan`.
    pub(super) fn inside(&self, plan: &Plan, subquery: &Subquery, row: usize) -> Result<Self> {
        if subquery.outer.is_empty() {
            return Ok(self.clone());
        }
        let bound = subquery.outer.iter().map(|(id, expr)| Ok((*id, self.column(plan, expr, Some(&[row as u32]))?)));
        Ok(Self::new(&self.engine.tracing_inside(bound.collect::<Result<Vec<_>>>()?), &subquery.plan, self.dialect))
    }

    pub(super) fn which_row(&self, plan: &Plan, row: usize) -> Answer {
        self.ask(plan, row, Question::Row).answer()
    }
}

impl Why {
    /// The same for each question that has the same answer.
    pub(crate) fn identity(&self) -> Option<Identity> {
        let (plan, row, number) = match &self.question {
            Question::Cell(at) => self.descend(*at).ok().map(|(plan, row, at, _)| (plan.address(), row, 3 + 2 * at))?,
            Question::Row => (self.plan.address(), self.row, 0),
            Question::Group | Question::Pair => (self.plan.address(), self.row, 1),
            Question::Frame(at) => (self.plan.address(), self.row, 4 + 2 * at),
            Question::Value(_) | Question::Remark(_) => return None,
        };
        Some((std::sync::Arc::as_ptr(&self.lineage.0).addr(), plan, row, number))
    }

    /// How its line starts, which two questions with one answer need not share.
    pub(crate) fn heading(&self) -> String {
        format!(
            "{}{}",
            self.lead,
            if let Question::Cell(at) = self.question { &self.plan.columns[at].name } else { "" }
        )
    }

    /// What cannot be worked out says so.
    pub(crate) fn answer(&self) -> Answer {
        let answer = match &self.question {
            Question::Cell(at) => self.cell(*at),
            Question::Value(expr) => self.expression(&self.plan, expr, self.row, None),
            Question::Row => self.which_row(),
            Question::Group => self.group(),
            Question::Frame(at) => self.frame(*at),
            Question::Pair => self.pair(),
            Question::Remark(text) => Ok(Answer { text: text.clone(), ..Answer::default() }),
        };
        let answer = answer.unwrap_or_else(|error| Answer {
            text: format!("This cannot be followed: {}", printable(&error.message)),
            ..Answer::default()
        });
        // A stored row's place has its number already.
        let is_stored = answer.target.as_ref().is_some_and(|(plan, ..)| plan.inputs.is_empty());
        Answer {
            lead: if is_stored && answer.children.is_empty() { String::new() } else { self.lead.clone() },
            ..answer
        }
    }

    fn on(&self, plan: &Plan, row: usize, question: Question) -> Why {
        self.lineage.ask(plan, row, question)
    }

    fn about(&self, plan: &Plan, expr: &Expr, row: usize) -> Why {
        let at = bare(expr).column().and_then(|column| plan.columns.iter().position(|own| own == column));
        self.on(plan, row, at.map_or_else(|| Question::Value(expr.clone()), Question::Cell))
    }

    /// Follows a column through the steps that only copy it. Gives also the pairs of the joins on the way.
    fn descend(&self, mut at: usize) -> Result<(Plan, usize, usize, Vec<Why>)> {
        let (mut plan, mut row, mut pairs) = (self.plan.clone(), self.row, Vec::new());
        while let Maker::Inputs(places) = made_by(&plan, at) {
            let origins: Vec<_> =
                places.iter().map(|(side, _)| self.lineage.origin(&plan, *side, row)).try_collect()?;
            let Some(((side, below), Some(origin))) =
                places.into_iter().zip(origins).find(|(_, origin)| origin.is_some())
            else {
                break;
            };
            if matches!(plan.op, Op::Join { condition: Some(_), .. }) && side == 1 {
                pairs.push(self.on(&plan, row, Question::Pair));
            }
            (plan, row, at) = (plan.inputs[side].clone(), origin, below);
        }
        Ok((plan, row, at, pairs))
    }

    fn cell(&self, own: usize) -> Result<Answer> {
        let (lineage, (plan, row, at, pairs)) = (&self.lineage, self.descend(own)?);
        let value = lineage.value(&plan, &plan.columns[at].expr(&plan.span), row)?;
        let (text, title) = (lineage.printed(&value, &plan.columns[at].ty), outline::title(&plan).unwrap_or_default());
        let own_value = text.clone();
        let here = Answer {
            target: Some((plan.clone(), row, None)),
            step: title.clone(),
            place: title.clone(),
            ..Answer::default()
        };
        let mut answer = match made_by(&plan, at) {
            Maker::Table => {
                let table = printable(&lineage.table_name(&plan));
                Answer { text, place: format!("{table}, row {}", row + 1), step: table, ..here }
            }
            Maker::Recursion => {
                Answer { text, place: format!("row {} of a recursion, which is not followed", row + 1), ..here }
            }
            Maker::Inputs(_) => Answer { text: format!("{text}, since the row found no partner"), ..here },
            Maker::Expression(expr) => {
                let below = lineage.origin(&plan, 0, row)?.unwrap_or(row);
                let answer = self.expression(&plan.inputs[0], expr, below, Some(value))?;
                Answer { text: answer.text, children: answer.children, ..here }
            }
            Maker::Element(array) => {
                let children = lineage
                    .origin(&plan, 0, row)?
                    .map(|row| self.about(&plan.inputs[0], array, row))
                    .into_iter()
                    .collect();
                Answer { text: format!("{text}, made from an array"), children, ..here }
            }
            Maker::Key(_) if !lineage.keys_of_group(&plan, row)?.contains(&at) => {
                Answer { text: format!("{text}, since this row is a total over all its values"), ..here }
            }
            Maker::Key(key) => {
                let members = lineage.folding(&plan)?;
                let children =
                    self.each_row(&plan.inputs[0], &[key], members.of(row).iter().copied(), members.of(row).len())?;
                Answer { text, place: self.group_place(&plan, row)?, children, ..here }
            }
            Maker::Aggregate(call) => {
                let members = lineage.folding(&plan)?;
                let mut children = self.each_row(
                    &plan.inputs[0],
                    &value_arguments(call),
                    members.of(row).iter().copied(),
                    members.of(row).len(),
                )?;
                children.extend(
                    (!lineage.keys_of_group(&plan, row)?.is_empty()).then(|| self.on(&plan, row, Question::Group)),
                );
                let text = lineage.group_arithmetic(&plan, at, row)?;
                Answer { text, step: call.name.to_owned(), place: self.group_place(&plan, row)?, children, ..here }
            }
            Maker::Window(call) => self.window(&plan, call, at, row)?,
        };
        answer.children.extend(pairs);
        let column = &self.plan.columns[own];
        let name = column.name.split(" OVER (").next().unwrap_or_default();
        Ok(Answer { name: printable(if name == "?column?" { "" } else { name }), value: own_value, ..answer })
    }

    fn expression(&self, plan: &Plan, expr: &Expr, row: usize, value: Option<crate::value::Value>) -> Result<Answer> {
        let lineage = &self.lineage;
        let value = value.map_or_else(|| lineage.value(plan, expr, row), Ok)?;
        let (own, mut children) = (bare(expr), Vec::new());
        if let ExprKind::Subquery(subquery) = &*own.kind {
            let inside = lineage.inside(plan, subquery, row)?;
            let (height, inner) = (inside.rows(&subquery.plan)?.height(), inside.ask(&subquery.plan, 0, Question::Row));
            let columns = subquery
                .plan
                .columns
                .iter()
                .filter(|_| subquery.kind != SubqueryKind::Exists)
                .map(|column| column.expr(&own.span))
                .collect_vec();
            children.extend(subquery.needles.iter().map(|needle| self.about(plan, needle, row)));
            children.extend(inner.each_row(&subquery.plan, &columns.iter().collect_vec(), 0..height as u32, height)?);
            let text =
                format!("{}, from a subquery that gives {}", lineage.printed(&value, &expr.ty), plural(height, "row"));
            return Ok(Answer { text, step: "subquery".to_owned(), children, ..Answer::default() });
        }
        let (alias, own) = if let ExprKind::Alias { expr, name, .. } = &*own.kind {
            (printable(name), expr)
        } else {
            (String::new(), expr)
        };
        let (work, mut reads) = (lineage.work(plan, own, row, &value, true), Vec::new());
        lineage.reads(plan, own, vec![row as u32], &mut reads)?;
        for (at, (part, _)) in reads.iter().enumerate() {
            children
                .extend(reads[..at].iter().all(|(earlier, _)| earlier != part).then(|| self.about(plan, part, row)));
        }
        let text = [work.steps].into_iter().chain(work.notes).join(". ").replace(".. ", ". ");
        let name = if alias.is_empty() { work.names } else { alias };
        Ok(Answer { name, text, step: "expression".to_owned(), children, ..Answer::default() })
    }

    /// What the first few of so many rows give to an aggregate.
    fn each_row(
        &self,
        plan: &Plan,
        arguments: &[&Expr],
        rows: impl Iterator<Item = u32>,
        count: usize,
    ) -> Result<Vec<Why>> {
        let mut children = Vec::new();
        for row in rows.take(if count > FIRST_FEW + 1 { FIRST_FEW } else { count }).map(|row| row as usize) {
            let lead = format!("row {}: ", self.lineage.number(plan, row)?);
            children
                .extend(arguments.iter().map(|argument| Why { lead: lead.clone(), ..self.about(plan, argument, row) }));
            children.extend(arguments.is_empty().then(|| Why { lead, ..self.on(plan, row, Question::Row) }));
        }
        let rest = (count > FIRST_FEW + 1).then(|| format!("and {} more, of {count} rows", count - FIRST_FEW));
        children.extend(rest.map(|rest| self.on(plan, 0, Question::Remark(rest))));
        Ok(children)
    }

    /// Whether there is more to say of it than that a table has it.
    fn is_computed(&self) -> bool {
        let Question::Cell(at) = self.question else { return true };
        self.descend(at).is_ok_and(|(plan, _, _, pairs)| !plan.inputs.is_empty() || !pairs.is_empty())
    }

    fn group_place(&self, plan: &Plan, group: usize) -> Result<String> {
        let rows = name_rows(&self.lineage.numbers(&plan.inputs[0])?, self.lineage.folding(plan)?.of(group));
        Ok(format!("{}: {rows}", outline::title(plan).unwrap_or_default()))
    }

    fn group(&self) -> Result<Answer> {
        let (lineage, plan, input) = (&self.lineage, &self.plan, &self.plan.inputs[0]);
        let Op::Aggregate { keys, .. } = &plan.op else { unreachable!("only an aggregate has groups") };
        let (folding, own_keys, mut children) =
            (lineage.folding(plan)?, lineage.keys_of_group(plan, self.row)?, Vec::new());
        let members = folding.of(self.row);
        for row in members.iter().take(FIRST_FEW).map(|row| *row as usize) {
            let lead = format!("row {} is here as ", lineage.number(input, row)?);
            let keys = own_keys.iter().map(|at| self.about(input, &keys[*at], row)).filter(Why::is_computed);
            children.extend(keys.map(|key| Why { lead: lead.clone(), ..key }));
        }
        let text = format!(
            "The group is each row with {}: {}.",
            lineage.group_keys(plan, self.row)?,
            name_rows(&lineage.numbers(input)?, members)
        );
        let step = outline::title(plan).unwrap_or_default();
        Ok(Answer {
            text,
            place: step.clone(),
            step,
            target: Some((plan.clone(), self.row, None)),
            children,
            ..Answer::default()
        })
    }

    fn pair(&self) -> Result<Answer> {
        let (plan, step) = (&self.plan, outline::title(&self.plan).unwrap_or_default());
        let condition = plan.op.exprs().into_iter().next();
        let text = self.lineage.pairing(plan, self.row)?;
        let keys = condition
            .into_iter()
            .flat_map(Expr::columns)
            .map(|column| self.about(plan, &column.expr(&plan.span), self.row));
        // A key of the right side would lead back here.
        let is_made = |key: &Why| matches!(key.question, Question::Cell(at) if key.descend(at).is_ok_and(|(plan, ..)| !plan.inputs.is_empty()));
        Ok(Answer {
            text,
            place: step.clone(),
            step,
            target: Some((plan.clone(), self.row, None)),
            children: keys.filter(is_made).collect(),
            ..Answer::default()
        })
    }

    fn which_row(&self) -> Result<Answer> {
        let (lineage, mut plan, mut row) = (&self.lineage, self.plan.clone(), self.row);
        while keeps_rows(&plan)
            && let Some(origin) = lineage.origin(&plan, 0, row)?
        {
            (plan, row) = (plan.inputs[0].clone(), origin);
        }
        let text = lineage.cells_of(&plan, row)?;
        let step = outline::title(&plan).unwrap_or_else(|| printable(&lineage.table_name(&plan)));
        let mut children = Vec::new();
        match &plan.op {
            Op::Aggregate { .. } => children.push(self.on(&plan, row, Question::Group)),
            _ => {
                for (side, input) in super::inputs(&plan).iter().enumerate() {
                    children.extend(lineage.origin(&plan, side, row)?.map(|row| self.on(input, row, Question::Row)));
                }
            }
        }
        Ok(Answer {
            text,
            place: format!("{step}, row {}", lineage.number(&plan, row)?),
            step,
            target: Some((plan, row, None)),
            children,
            ..Answer::default()
        })
    }
}

//! The user's own column that a window call is only a part of, such as `day - row_number() OVER (...)`.

use itertools::Itertools;

use super::Explanation;
use crate::diagnostic::printable;
use crate::explain::lineage::Lineage;
use crate::plan::catalog::{Function, Operator, Ranking, Reads};
use crate::plan::{Expr, Op, Plan, WindowCall};
use crate::value::Column;

pub(crate) struct Carried {
    pub title: String,
    /// For each row of the window's input.
    pub values: Column,
    /// It is the order key less a ranking, so equal values in a row are an island.
    pub is_island: bool,
    /// The order key and the ranking, by name.
    pair: String,
    /// The step that computes it, and its place there.
    pub project: Plan,
    pub at: usize,
    lineage: Lineage,
}

/// The select list above the windows of `node`, and its first column that does more with `call` than copy it.
fn find(root: &Plan, node: &Plan, call: &WindowCall) -> Option<(Plan, usize)> {
    let nodes = root.nodes();
    let reader =
        |plan: &Plan| nodes.iter().find(|other| other.inputs.first().is_some_and(|input| input.is(plan))).cloned();
    let project = std::iter::successors(reader(node), reader).find(|plan| !matches!(plan.op, Op::Window(_)))?;
    let Op::Project(exprs) = &project.op else { return None };
    let uses = |expr: &Expr| expr.written().column().is_none() && expr.columns().contains(&&call.output);
    let at = exprs.iter().position(uses).filter(|_| !exprs.iter().any(Expr::counts_rows))?;
    Some((project, at))
}

impl Carried {
    /// None also if it fails in some row.
    pub(super) fn new(lineage: &Lineage, node: &Plan, call: &WindowCall) -> Option<Self> {
        let (project, at) = find(&lineage.root, node, call)?;
        let (column, expr) = (&project.columns[at], project.op.exprs()[at].clone());
        let values = lineage.column(&project, &column.expr(&project.span), None).ok()?;
        let subtracts = |part: &Expr| {
            part.call().is_some_and(|own| {
                let is_minus = own.function() == Function::Operator(Operator::Subtract)
                    || ["date_sub", "subdate"].contains(&own.name);
                is_minus && own.args.get(1).is_some_and(|right| right.columns().contains(&&call.output))
            })
        };
        let reads_key = call
            .spec
            .order
            .first()
            .is_some_and(|key| key.expr.columns().iter().any(|key| expr.columns().contains(key)));
        let counts = matches!(call.call.function().reads(), Reads::Place(Ranking::RowNumber | Ranking::DenseRank));
        let is_named = crate::language::lexer::is_identifier(&column.name);
        let title = if is_named { printable(&column.name) } else { lineage.names(&expr) };
        Some(Self {
            title,
            values,
            is_island: counts && reads_key && subtracts(expr.written()),
            pair: call
                .spec
                .order
                .iter()
                .take(1)
                .map(|key| super::label(&key.expr))
                .chain([call.call.name.to_owned()])
                .join(" and "),
            project,
            at,
            lineage: lineage.clone(),
        })
    }

    pub(super) fn text(&self, row: usize) -> String {
        self.lineage.printed(&self.values.get(row), &self.values.ty)
    }

    /// Adds its work to a row's explanation. `before` is the row before it in its partition.
    pub(super) fn add_to(&self, explanation: &mut Explanation, row: usize, before: Option<usize>) {
        let work = self.lineage.work(
            &self.project.inputs[0],
            self.project.op.exprs()[self.at],
            row,
            &self.values.get(row),
            false,
        );
        let island =
            self.is_island.then(|| match before.map(|before| self.values.get(before) == self.values.get(row)) {
                None => "The first row starts an island.".to_owned(),
                Some(true) => {
                    format!("Here {} keep in step, so {} stays the same and the island goes on.", self.pair, self.title)
                }
                Some(false) => {
                    format!("Here {} fall out of step, so {} changes and a new island starts.", self.pair, self.title)
                }
            });
        for note in work.notes.iter().chain(&island) {
            explanation.words += &format!(" {note}");
        }
        explanation.arithmetic =
            format!("{}\n{}", explanation.arithmetic, work.equation(&self.title)).trim_start().to_owned();
    }
}

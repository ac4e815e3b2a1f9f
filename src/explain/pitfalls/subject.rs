//! One window call under examination, and the words for its rows.

use std::cell::OnceCell;

use itertools::Itertools;

use super::likeness::Digest;
use super::reading::OTHER_TIES;
use super::sample::Sample;
use super::shown::Shown;
use super::usage::{Lineage, Usage};
use super::{Fix, clip};
use crate::diagnostic::{Result, Span};
use crate::engine::Engine;
use crate::engine::window::Keys;
use crate::explain::lineage;
use crate::explain::operands::Operation;
use crate::explain::walk::{self, Walk};
use crate::language::rewrite::{self, Change};
use crate::plan::catalog::{Function, Operator};
use crate::plan::{Expr, Op, Plan, SortKey, WindowCall, WindowSpec};
use crate::value::Column;

/// How many of a row's cells name it, and how wide a cell may be in a sentence.
const NAMING_CELLS: usize = 5;
const CELL_WIDTH: usize = 30;

/// A table that is shown.
pub(crate) struct CheckedQuery<'e> {
    pub(super) engine: &'e Engine,
    /// Each after its inputs, without those of subqueries.
    pub nodes: Vec<Plan>,
    pub lineage: Lineage,
    parts: Vec<Expr>,
    /// The values that are tested for being one constant.
    pub tested: Vec<Expr>,
    /// The windows in which a call reads the order's first key from another row, as `lag(day)` does.
    pub key_readers: Vec<WindowSpec>,
    shown: Digest,
    shown_with_other_ties: [OnceCell<Option<Digest>>; OTHER_TIES.len()],
    pub(super) shown_rows: Shown,
}

pub(crate) struct Subject<'q> {
    pub query: &'q CheckedQuery<'q>,
    pub(super) node: &'q Plan,
    pub call: &'q WindowCall,
    pub walk: Walk,
    pub usage: Usage,
    /// The result in each row of the input.
    pub(super) values: Column,
    pub(super) sample: OnceCell<Option<Sample>>,
    pub(super) shown: OnceCell<Option<Digest>>,
    pub(super) shown_without_a_run: OnceCell<Option<Digest>>,
}

impl<'e> CheckedQuery<'e> {
    pub(crate) fn new(plan: &Plan, engine: &'e Engine) -> Result<Self> {
        let mut nodes = plan.nodes();
        let mut reached = foldhash::HashSet::from_iter([plan.address()]);
        nodes.reverse();
        nodes.retain(|node| {
            reached.contains(&node.address()).then(|| reached.extend(node.inputs.iter().map(Plan::address))).is_some()
        });
        nodes.reverse();
        let parts = nodes.iter().flat_map(|node| node.op.parts()).cloned().collect_vec();
        let tests = parts.iter().filter_map(Expr::call).filter(|test| test.function() == Operator::Equal.into());
        let reads_key = |call: &&WindowCall| {
            let (key, value) = (call.spec.order.first(), call.call.args.first());
            let shares =
                |(key, value): (&SortKey, &Expr)| value.columns().iter().any(|own| key.expr.columns().contains(own));
            !call.uses_frame() && key.zip(value).is_some_and(shares)
        };
        Ok(Self {
            engine,
            lineage: Lineage::of(&nodes),
            tested: tests.filter(|test| test.args[1].is_constant()).map(|test| test.args[0].clone()).collect(),
            key_readers: calls(&nodes).filter(reads_key).map(|call| call.spec.clone()).collect(),
            parts,
            nodes,
            shown: Digest::of(&engine.unsorted_table(plan)?),
            shown_with_other_ties: Default::default(),
            shown_rows: Shown::of(plan),
        })
    }

    /// The calls that bear on what is shown.
    pub(crate) fn subjects(&self) -> impl Iterator<Item = Subject<'_>> {
        let engine = self.engine.remembering();
        let numbers = OnceCell::new();
        let recurs = self.nodes.iter().any(|node| matches!(node.op, Op::Recursion(_)));
        let calls = self.nodes.iter().flat_map(move |node| match &node.op {
            Op::Window(calls) if !recurs || stands_alone(node) => calls.iter().map(|call| (node, call)).collect(),
            _ => Vec::new(),
        });
        calls.filter_map(move |(node, call)| {
            let usage = Some(Usage::of(call, &self.lineage)).filter(|usage| usage.live)?;
            // The input may have a column that fails, which the query itself never reads.
            let walk = Walk::new(&engine, &node.inputs[0], call).ok()?;
            let root = &self.nodes[self.nodes.len() - 1];
            let numbers = numbers.get_or_init(|| lineage::Lineage::new(self.engine, root, walk.dialect()));
            let walk = walk.numbered_by(numbers);
            let values = walk.by_row();
            let (sample, shown, shown_without_a_run) = Default::default();
            Some(Subject { query: self, node, call, walk, usage, values, sample, shown, shown_without_a_run })
        })
    }

    pub(crate) fn height(&self) -> usize {
        self.shown.height
    }

    /// See [`Op::parts`].
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Expr> {
        self.parts.iter()
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = &WindowCall> {
        calls(&self.nodes)
    }

    pub(super) fn changes_with_ties(&self, at: usize) -> bool {
        let shown = self.shown_with_other_ties[at].get_or_init(|| {
            let mut engine = self.engine.clone();
            engine.ties = OTHER_TIES[at];
            engine.unsorted_table(self.nodes.last()?).ok().as_ref().map(Digest::of)
        });
        *shown != Some(self.shown)
    }
}

fn calls(nodes: &[Plan]) -> impl Iterator<Item = &WindowCall> {
    nodes.iter().flat_map(|node| if let Op::Window(calls) = &node.op { &calls[..] } else { &[] })
}

/// Whether `plan` can run outside the recursion that it may be part of.
pub(crate) fn stands_alone(plan: &Plan) -> bool {
    let nodes = plan.nodes();
    let begun =
        |wanted| nodes.iter().any(|node| matches!(&node.op, Op::Recursion(recursion) if recursion.id == wanted));
    nodes.iter().all(|node| !matches!(node.op, Op::PreviousRows(id) if !begun(id)))
}

impl Subject<'_> {
    pub(crate) fn input(&self) -> &Plan {
        &self.node.inputs[0]
    }

    /// The query's uses of `operator` that are `wanted`, by the whole and its two operands.
    pub(crate) fn operations(
        &self,
        operator: Operator,
        wanted: impl Fn(&Expr, &Expr, &Expr) -> bool,
    ) -> Vec<Operation> {
        Operation::find(&self.query.nodes, self.query.engine, operator, wanted)
    }

    /// Whether `expr` reads the call's result, under any name.
    pub(crate) fn is_read_by(&self, expr: &Expr) -> bool {
        expr.columns().into_iter().any(|column| *column == self.call.output || self.usage.copies.contains(column))
    }

    pub(crate) fn keys(&self) -> &Keys {
        &self.walk.input.keys
    }

    pub(crate) fn is(&self, function: impl Into<Function>) -> bool {
        self.call.call.function() == function.into()
    }

    /// An aggregate with an order and no frame, which Spark ends at the current row's last peer.
    pub(crate) fn has_default_range(&self) -> bool {
        self.call.uses_frame() && self.call.spec.frame_implied && !self.call.spec.order.is_empty()
    }

    /// The fix, if the changes can be made in the user's text.
    pub(crate) fn fix(&self, label: impl Into<String>, changes: &[Change]) -> Option<Fix> {
        let label = crate::diagnostic::printable(&label.into());
        rewrite::apply_all(self.call, changes).ok().map(|text| Fix { label, text, other: None })
    }

    /// The fix that writes `new` for a part of the call, if the user typed that in the same text.
    pub(crate) fn replacing(&self, label: impl Into<String>, part: &Span, new: &str) -> Option<Fix> {
        let mut text =
            (part.is_typed() && part.shares_source(&self.call.span)).then(|| part.whole_text().to_owned())?;
        text.replace_range(part.range(), new);
        Some(Fix { label: crate::diagnostic::printable(&label.into()), text, other: None })
    }

    /// What stands before PySpark's functions in this program, such as `F.`, if it has them under one name.
    pub(crate) fn functions_prefix(&self) -> Option<&str> {
        let text = self.call.function_span.text();
        Some(&text[..=text.split('(').next()?.rfind('.')?])
    }

    /// `row 3 (Ben, north, 2026-01-01, 150)`.
    pub(crate) fn row_name(&self, row: usize) -> String {
        let input = &self.walk.input;
        let more = (input.columns.len() > NAMING_CELLS).then(|| "...".to_owned());
        format!(
            "row {} ({})",
            self.walk.row_number(row),
            (0..input.columns.len().min(NAMING_CELLS)).map(|at| cell(&input.column(at), row)).chain(more).join(", ")
        )
    }

    /// The partition of a row: `region = north`, or `the table`.
    pub(crate) fn partition_name(&self, row: usize) -> String {
        let number = self.walk.layout.place(self.walk.position(row)).partition_number;
        if self.call.spec.partition.is_empty() {
            "the table".to_owned()
        } else {
            clip(&self.walk.partition_name(number), 2 * CELL_WIDTH)
        }
    }

    pub(crate) fn key_name(&self, at: usize) -> String {
        name(&self.call.spec.order[at].expr)
    }

    pub(crate) fn order_name(&self) -> String {
        (0..self.call.spec.order.len()).map(|at| self.key_name(at)).join(", ")
    }

    /// `sale_date = 2026-01-01`.
    pub(crate) fn order_values(&self, row: usize) -> String {
        let keys = self.keys().order.iter().enumerate();
        keys.map(|(at, (values, _))| format!("{} = {}", self.key_name(at), cell(values, row))).join(", ")
    }
}

pub(crate) fn name(expr: &Expr) -> String {
    clip(&walk::label(expr), CELL_WIDTH)
}

pub(crate) fn cell(column: &Column, row: usize) -> String {
    clip(&walk::cell(column, row), CELL_WIDTH)
}

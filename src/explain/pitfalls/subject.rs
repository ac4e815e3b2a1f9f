//! One window call under examination, and the means to try other readings of it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::likeness::{Digest, unlike};
use super::shown::Shown;
use super::usage::{Lineage, Usage};
use super::{Fix, clip};
use crate::diagnostic::{Result, Span};
use crate::engine::Engine;
use crate::engine::window::{self, By, Frames, Keys, Layout, Ties};
use crate::explain::lineage;
use crate::explain::operands::Operation;
use crate::explain::walk::{self, Walk};
use crate::language::rewrite::{self, Change};
use crate::plan::catalog::{Function, Operator};
use crate::plan::{Attribute, Call, Expr, Frame, Op, Plan, SortKey, WindowCall, WindowSpec};
use crate::value::{Column, Table};

/// Reversal moves every tied row but a middle one, which the shuffles then catch.
const OTHER_TIES: [Ties; 3] = [Ties::Reversed, Ties::Shuffled(1), Ties::Shuffled(2)];
/// How many of a row's cells name it, and how wide a cell may be in a sentence.
const NAMING_CELLS: usize = 5;
const CELL_WIDTH: usize = 30;

/// A table that is shown.
pub(crate) struct CheckedQuery<'e> {
    engine: &'e Engine,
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
    shown_rows: Shown,
}

pub(crate) struct Subject<'q> {
    pub query: &'q CheckedQuery<'q>,
    node: &'q Plan,
    pub call: &'q WindowCall,
    pub walk: Walk,
    pub usage: Usage,
    /// The result in each row of the input.
    values: Column,
    shown: OnceCell<Option<Digest>>,
    shown_without_a_run: OnceCell<Option<Digest>>,
}

/// Another reading of a call, which changes what is shown.
pub(crate) struct Difference {
    /// The first row, in the window's order, whose value differs.
    pub row: usize,
    pub rows: usize,
    /// That row's value as the call stands, and under the other reading.
    pub now: String,
    pub other: String,
}

impl<'e> CheckedQuery<'e> {
    pub(crate) fn new(plan: &Plan, engine: &'e Engine) -> Result<Self> {
        let mut nodes = plan.nodes();
        let mut reached = foldhash::HashSet::from_iter([address(plan)]);
        nodes.reverse();
        nodes.retain(|node| {
            reached.contains(&address(node)).then(|| reached.extend(node.inputs.iter().map(address))).is_some()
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
            let (shown, shown_without_a_run) = Default::default();
            Some(Subject { query: self, node, call, walk, usage, values, shown, shown_without_a_run })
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

    fn changes_with_ties(&self, at: usize) -> bool {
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

fn address(plan: &Plan) -> usize {
    plan.address()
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

    /// Each row's value if `function` ran over `frame`, with the rows laid out by `keys`.
    pub(crate) fn reading(&self, function: &Call, frame: &Frame, keys: &Keys, ties: Ties) -> Option<Column> {
        let mut call = WindowCall { call: function.clone(), ..self.call.clone() };
        call.spec.frame = frame.clone();
        self.query.engine.check_sort(keys.columns(), self.walk.height()).ok()?;
        // Most readings keep the order, and need no new sort.
        let layout = match keys.is(self.keys()).then_some(self.query.engine.ties) {
            Some(own) if own == ties => Cow::Borrowed(&self.walk.layout),
            Some(Ties::InputOrder) => Cow::Owned(self.walk.layout.clone().with_ties(ties)),
            _ => Cow::Owned(Layout::new(keys, self.walk.height()).with_ties(ties)),
        };
        let frames = Frames::new(frame, keys, &layout).ok()?;
        window::evaluate(&call, &self.walk.input.arguments, (&layout, &frames), By::Row, self.query.engine.context())
            .ok()
    }

    pub(crate) fn with_frame(&self, frame: &Frame) -> Option<Column> {
        self.reading(&self.call.call, frame, self.keys(), self.query.engine.ties)
    }

    pub(crate) fn with_keys(&self, change: impl FnOnce(&mut Keys)) -> Option<Column> {
        let mut keys = self.keys().clone();
        change(&mut keys);
        self.reading(&self.call.call, &self.call.spec.frame, &keys, self.query.engine.ties)
    }

    pub(crate) fn with_function(&self, function: impl Into<Function>) -> Option<Column> {
        self.reading(&Call::new(function, Vec::new()), &self.call.spec.frame, self.keys(), self.query.engine.ties)
    }

    /// How `other`, a value for each row, differs from the call's result. None unless it changes what is shown.
    pub(crate) fn difference(&self, other: &Column) -> Option<Difference> {
        self.difference_where(other, |_| true)
    }

    /// The same, told by the first differing row that is `telling`.
    pub(crate) fn difference_where(&self, other: &Column, telling: impl Fn(usize) -> bool) -> Option<Difference> {
        let differing = Some(unlike(&self.values, other)).filter(|differing| differing.set_bits() > 0)?;
        let mut rows = self.walk.layout.rows().iter().map(|row| *row as usize);
        let row = rows.find(|row| differing.get_bit(*row) && telling(*row))?;
        self.changes_shown(other).then(|| Difference {
            row,
            rows: differing.set_bits(),
            now: cell(&self.values, row),
            other: cell(other, row),
        })
    }

    pub(crate) fn changes_shown(&self, other: &Column) -> bool {
        let own = (self.node, &self.walk.input, &self.usage);
        let digest = |values: &Column| self.query.shown_rows.with(own, values, self.query.engine);
        match self.shown_without_a_run.get_or_init(|| digest(&self.values)) {
            Some(shown) => digest(other) != Some(*shown),
            None => self.shown_with(other) != *self.shown.get_or_init(|| self.shown_with(&self.values)),
        }
    }

    /// What the query would show if the call gave `values`. None if it would fail.
    pub(crate) fn shown_with(&self, values: &Column) -> Option<Digest> {
        let input = self.walk.input.table();
        let attributes: Vec<Attribute> = self.input().columns.iter().chain([&self.call.output]).cloned().collect();
        let columns = [input.columns(), vec![values.clone()]].concat();
        let table = Table::new(attributes.iter().map(Attribute::field).collect(), &columns, input.height());
        let scan = Plan::new(Op::Scan(Arc::new(table)), Vec::new(), attributes, &self.node.span);
        let replacement = self.node.edited(|node| {
            node.inputs = vec![scan];
            if let Op::Window(calls) = &mut node.op {
                calls.retain(|call| call.output != self.call.output);
            }
        });
        let mut rebuilt = HashMap::from_iter([(address(self.node), replacement)]);
        for node in &self.query.nodes {
            if node.inputs.iter().any(|input| rebuilt.contains_key(&address(input))) {
                let inputs =
                    node.inputs.iter().map(|input| rebuilt.get(&address(input)).unwrap_or(input).clone()).collect();
                rebuilt.insert(address(node), node.edited(|node| node.inputs = inputs));
            }
        }
        self.query.engine.unsorted_table(&rebuilt[&address(self.query.nodes.last()?)]).ok().as_ref().map(Digest::of)
    }

    /// How the result differs when its peers come in another order, if that changes what is shown.
    pub(crate) fn tie_difference(&self) -> Option<Difference> {
        if !self.walk.layout.has_ties() {
            return None;
        }
        let tied = |row: usize| self.walk.layout.place(self.walk.position(row)).peers.len() > 1;
        OTHER_TIES.iter().enumerate().find_map(|(at, ties)| {
            let other = self.reading(&self.call.call, &self.call.spec.frame, self.keys(), *ties)?;
            let untied_too = || self.difference(&other);
            // Calls that share an order see their ties alike, and the differences may cancel.
            self.difference_where(&other, tied).or_else(untied_too).filter(|_| self.query.changes_with_ties(at))
        })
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

impl Difference {
    pub(crate) fn extent(&self) -> String {
        if self.rows == 1 { "No other row differs.".to_owned() } else { format!("In all, {} rows differ.", self.rows) }
    }
}

pub(crate) fn name(expr: &Expr) -> String {
    clip(&walk::label(expr), CELL_WIDTH)
}

pub(crate) fn cell(column: &Column, row: usize) -> String {
    clip(&walk::cell(column, row), CELL_WIDTH)
}

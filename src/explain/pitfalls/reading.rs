//! Another reading of a call, and whether it changes what is shown: in a [`Sample`] first, and else in all rows.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::likeness::{Digest, RowHashes, unlike};
use super::sample::Sample;
use super::subject::{Subject, cell};
use crate::engine::Engine;
use crate::engine::window::{self, Arguments, By, Frames, Keys, Layout, Ties};
use crate::plan::catalog::{AggregateFunction, Function, WindowFunction};
use crate::plan::{Attribute, Call, Frame, FrameUnit, Op, Plan, WindowCall};
use crate::value::{Column, Table};

/// Reversal moves every tied row but a middle one, which the shuffles then catch.
pub(super) const OTHER_TIES: [Ties; 3] = [Ties::Reversed, Ties::Shuffled(1), Ties::Shuffled(2)];

pub(crate) struct Reading {
    call: WindowCall,
    keys: Keys,
    ties: Ties,
    /// Its value in each row of the input, once that is needed. None if it fails.
    values: OnceCell<Option<Column>>,
}

/// How a reading differs from the call as it stands.
pub(crate) struct Difference {
    /// The first row in the window's order that was seen to differ, among those that are shown if any is.
    pub row: usize,
    rows: usize,
    is_sampled: bool,
    /// That row's value as the call stands, and under the other reading.
    pub now: String,
    pub other: String,
}

impl Subject<'_> {
    /// As if `function` ran over `frame`, with the rows laid out by `keys`.
    pub(crate) fn reading(&self, function: &Call, frame: &Frame, keys: &Keys, ties: Ties) -> Reading {
        let mut call = WindowCall { call: function.clone(), ..self.call.clone() };
        call.spec.frame = frame.clone();
        Reading { call, keys: keys.clone(), ties, values: OnceCell::new() }
    }

    pub(crate) fn with_frame(&self, frame: &Frame) -> Reading {
        self.reading(&self.call.call, frame, self.keys(), self.query.engine.ties)
    }

    pub(crate) fn with_keys(&self, change: impl FnOnce(&mut Keys)) -> Reading {
        let mut keys = self.keys().clone();
        change(&mut keys);
        self.reading(&self.call.call, &self.call.spec.frame, &keys, self.query.engine.ties)
    }

    pub(crate) fn with_function(&self, function: impl Into<Function>) -> Reading {
        self.reading(&Call::new(function, Vec::new()), &self.call.spec.frame, self.keys(), self.query.engine.ties)
    }

    /// None unless `other` changes what is shown.
    pub(crate) fn difference(&self, other: &Reading) -> Option<Difference> {
        self.difference_where(other, |_| true)
    }

    /// The same, told by a row that is `telling`.
    pub(crate) fn difference_where(&self, other: &Reading, telling: impl Fn(usize) -> bool) -> Option<Difference> {
        self.difference_in_sample(other, &telling).or_else(|| {
            let values = self.values_of(other)?;
            self.compare(None, values, &telling, || self.changes_shown(values))
        })
    }

    fn difference_in_sample(&self, other: &Reading, telling: impl Fn(usize) -> bool) -> Option<Difference> {
        let sample = self.sample()?;
        let keys = sample.keys(&other.keys, self.keys())?;
        let layout = Layout::new(&keys, sample.rows.len()).with_ties(other.ties);
        let values = self.evaluate(&other.call, &sample.arguments, &keys, &layout)?;
        let shown = |values| self.shown_from(Some(sample), Some(values), self.query.engine);
        let changes_shown = || shown(&values).zip(shown(&sample.values)).is_some_and(|(other, own)| other != own);
        self.compare(Some(sample), &values, telling, changes_shown)
    }

    /// Holds `other` values against the call's own, in a sample or in all rows.
    fn compare(
        &self,
        sample: Option<&Sample>,
        other: &Column,
        telling: impl Fn(usize) -> bool,
        changes_shown: impl FnOnce() -> bool,
    ) -> Option<Difference> {
        let (now, layout) = sample.map_or((&self.values, &self.walk.layout), |sample| (&sample.values, &sample.layout));
        let differing = Some(unlike(now, other)).filter(|differing| differing.set_bits() > 0)?;
        let row = |at: usize| sample.map_or(at, |sample| sample.rows[at] as usize);
        let mut told =
            layout.rows().iter().map(|at| *at as usize).filter(|at| differing.get_bit(*at) && telling(row(*at)));
        let first = told.clone().next().filter(|_| changes_shown())?;
        // Under `rn = 1`, a row that gets 2 or 3 is no proof. Nor is 1 or 2 under `rn <= 2`, if `rn` is not shown.
        let at = self.proofs(sample, [now, other]).and_then(|proves| told.find(|at| proves[*at])).unwrap_or(first);
        let (rows, is_sampled) = (differing.set_bits(), sample.is_some());
        Some(Difference { row: row(at), rows, is_sampled, now: cell(now, at), other: cell(other, at) })
    }

    /// The rows in which a change from one result to the other would be seen. None if no filter or LIMIT follows.
    fn proofs(&self, sample: Option<&Sample>, results: [&Column; 2]) -> Option<Vec<bool>> {
        let (shown, height) = (&self.query.shown_rows, results[0].len());
        shown.drops_rows_of(self.node).then_some(())?;
        if sample.is_none() && self.usage.formulas.is_some() {
            let (hashes, origin) = shown.rows_of(self.node, self.query.engine)?;
            return Some(hashes.by_origin(origin, height).iter().map(|hash| *hash != 0).collect());
        }
        let hashes = |values| {
            let (query, node) = self.query_on(sample, Some(values))?;
            let (table, origins) = self.query.engine.table_with_origins(&query, &[node]).ok()?;
            Some(RowHashes::of(table).by_origin(origins.first()?, height))
        };
        Some(hashes(results[0])?.into_iter().zip(hashes(results[1])?).map(|(own, other)| own != other).collect())
    }

    /// How the result differs when its peers come in another order, if that changes what is shown.
    pub(crate) fn tie_difference(&self) -> Option<Difference> {
        if !self.walk.layout.has_ties() || self.treats_peers_alike() {
            return None;
        }
        let tied = |row: usize| self.walk.layout.place(self.walk.position(row)).peers.len() > 1;
        OTHER_TIES.iter().enumerate().find_map(|(at, ties)| {
            let other = self.reading(&self.call.call, &self.call.spec.frame, self.keys(), *ties);
            let difference = self.difference_where(&other, tied).or_else(|| self.difference(&other))?;
            // Calls that share an order see their ties alike, and the differences may cancel.
            (self.sample_changes_with(*ties) || self.query.changes_with_ties(at)).then_some(difference)
        })
    }

    /// Whether no order among peers can give another value. Doubles round by their order, and texts that tie can differ.
    fn treats_peers_alike(&self) -> bool {
        use AggregateFunction::{Avg, Count, Max, Min, Sum};
        use WindowFunction::{CumeDist, DenseRank, PercentRank, Rank};
        match self.call.call.function() {
            Function::Window(function) => matches!(function, Rank | DenseRank | PercentRank | CumeDist),
            Function::Aggregate(Sum | Count | Avg | Min | Max) if self.call.spec.frame.unit != FrameUnit::Rows => {
                let ty = &self.call.output.ty;
                ty.is_datetime() || (ty.is_numeric() && !ty.is_floating())
            }
            _ => false,
        }
    }

    /// A sample keeps the results of earlier windows, and so cannot show what their ties do.
    fn sample_changes_with(&self, ties: Ties) -> bool {
        let mut other = self.query.engine.clone();
        other.ties = ties;
        self.sample().filter(|_| self.input().windows().is_empty()).is_some_and(|sample| {
            let shown = |engine| self.shown_from(Some(sample), None, engine);
            shown(&other).zip(shown(self.query.engine)).is_some_and(|(other, own)| other != own)
        })
    }

    /// How many rows the query would show under `other`.
    pub(crate) fn height_with(&self, other: &Reading) -> Option<usize> {
        Some(self.shown_with(self.values_of(other)?)?.height)
    }

    fn sample(&self) -> Option<&Sample> {
        self.sample.get_or_init(|| Sample::of(self)).as_ref()
    }

    fn values_of<'r>(&self, other: &'r Reading) -> Option<&'r Column> {
        let evaluate = || {
            let (keys, ties) = (&other.keys, other.ties);
            self.query.engine.check_sort(keys.columns(), self.walk.height()).ok()?;
            // Most readings keep the order, and need no new sort.
            let layout = match keys.is(self.keys()).then_some(self.query.engine.ties) {
                Some(own) if own == ties => Cow::Borrowed(&self.walk.layout),
                Some(Ties::InputOrder) => Cow::Owned(self.walk.layout.clone().with_ties(ties)),
                _ => Cow::Owned(Layout::new(keys, self.walk.height()).with_ties(ties)),
            };
            self.evaluate(&other.call, &self.walk.input.arguments, keys, &layout)
        };
        other.values.get_or_init(evaluate).as_ref()
    }

    fn evaluate(&self, call: &WindowCall, arguments: &Arguments, keys: &Keys, layout: &Layout) -> Option<Column> {
        let frames = Frames::new(&call.spec.frame, keys, layout).ok()?;
        window::evaluate(call, arguments, (layout, &frames), By::Row, self.query.engine.context()).ok()
    }

    fn changes_shown(&self, other: &Column) -> bool {
        let own = (self.node, &self.walk.input, &self.usage);
        let digest = |values: &Column| self.query.shown_rows.with(own, values, self.query.engine);
        match self.shown_without_a_run.get_or_init(|| digest(&self.values)) {
            Some(shown) => digest(other) != Some(*shown),
            None => self.shown_with(other) != *self.shown.get_or_init(|| self.shown_with(&self.values)),
        }
    }

    fn shown_with(&self, values: &Column) -> Option<Digest> {
        self.shown_from(None, Some(values), self.query.engine)
    }

    /// None if the query would fail.
    fn shown_from(&self, sample: Option<&Sample>, values: Option<&Column>, engine: &Engine) -> Option<Digest> {
        engine.unsorted_table(&self.query_on(sample, values)?.0).ok().as_ref().map(Digest::of)
    }

    /// The query and the call's step in it, if that read a sample or all its rows, and the call gave `values`.
    fn query_on(&self, sample: Option<&Sample>, values: Option<&Column>) -> Option<(Plan, Plan)> {
        let mut columns = sample.map_or_else(|| self.walk.input.table().columns(), |sample| sample.columns.clone());
        let given = values.map(|_| &self.call.output);
        let attributes: Vec<Attribute> = self.input().columns.iter().chain(given).cloned().collect();
        columns.extend(values.cloned());
        let table = Table::new(attributes.iter().map(Attribute::field).collect(), &columns, columns.first()?.len());
        let scan = Plan::new(Op::Scan(Arc::new(table)), Vec::new(), attributes, &self.node.span);
        let replacement = self.node.edited(|node| {
            node.inputs = vec![scan];
            if let Op::Window(calls) = &mut node.op {
                calls.retain(|call| Some(&call.output) != given);
            }
        });
        let mut rebuilt = HashMap::from_iter([(self.node.address(), replacement)]);
        for node in &self.query.nodes {
            if node.inputs.iter().any(|input| rebuilt.contains_key(&input.address())) {
                let inputs =
                    node.inputs.iter().map(|input| rebuilt.get(&input.address()).unwrap_or(input).clone()).collect();
                rebuilt.insert(node.address(), node.edited(|node| node.inputs = inputs));
            }
        }
        Some((rebuilt[&self.query.nodes.last()?.address()].clone(), rebuilt[&self.node.address()].clone()))
    }
}

impl Difference {
    pub(crate) fn extent(&self) -> String {
        match (self.rows, self.is_sampled) {
            (1, false) => "No other row differs.".to_owned(),
            (1, true) => "Other rows may differ too.".to_owned(),
            (rows, false) => format!("In all, {rows} rows differ."),
            (rows, true) => format!("At least {rows} rows differ."),
        }
    }
}

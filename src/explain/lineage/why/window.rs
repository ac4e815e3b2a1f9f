//! Why a window call has its value in a row, and why that row has its frame.

use itertools::Itertools;

use super::{Answer, Question, Why};
use crate::diagnostic::{Result, printable};
use crate::explain::lineage::Lineage;
use crate::explain::lineage::maker::{Maker, made_by, value_arguments};
use crate::explain::walk::Walk;
use crate::plan::catalog::Reads;
use crate::plan::{Expr, Op, Plan, WindowCall, same_name};

impl Why {
    pub(super) fn window(&self, plan: &Plan, call: &WindowCall, at: usize, row: usize) -> Result<Answer> {
        let (walk, input) = (self.lineage.walk(plan, call)?, &plan.inputs[0]);
        let place = walk.layout.place(walk.position(row));
        let (value, function) = (walk.value(place.position), call.call.name);
        let mut answer = Answer {
            step: function.to_owned(),
            place: format!("{function} in {}", walk.whereabouts(&place)),
            target: Some((plan.clone(), row, Some(call.output.id))),
            ..Answer::default()
        };
        let rows = |positions: &mut dyn Iterator<Item = usize>, count| {
            self.each_row(
                input,
                &value_arguments(&call.call)
                    [..value_arguments(&call.call).len().min(if walk.default().is_some() { 1 } else { 2 })],
                positions.map(|position| walk.layout.rows()[position]),
                count,
            )
        };
        match (call.call.function().reads(), walk.picks_a_row().then(|| walk.source(&place)).flatten()) {
            (Reads::Place(_), _) => answer.text = format!("{value}. {}", walk.explain_row(&place).words),
            (Reads::LastValue, source) => {
                answer.text = format!("{value}. {}", walk.explain_row(&place).words);
                answer.children =
                    rows(&mut source.into_iter().chain([place.position]), 1 + usize::from(source.is_some()))?;
            }
            (_, Some(source)) => {
                let apart = self.kept_apart(&walk, input, row, walk.layout.row(source));
                answer.text =
                    format!("{value}, from row {}{}", walk.number(source), apart.as_deref().unwrap_or_default());
                answer.text += if call.call.skips_nulls() { ". NULLs are passed over" } else { "" };
                (answer.is_notable, answer.children) = (apart.is_some(), rows(&mut [source].into_iter(), 1)?);
            }
            (Reads::Offset, None) => {
                answer.text = format!("{value}. {}", walk.explain_row(&place).words);
                answer.children.extend(
                    walk.default()
                        .filter(|default| !default.is_constant())
                        .map(|default| self.about(input, default, row)),
                );
            }
            (Reads::Frame, None) if walk.picks_a_row() => {
                let words = walk.explain_row(&place).arithmetic;
                answer.text = format!("{value}. {}", words.replacen("It", "The frame", 1).trim_end_matches(": NULL"));
            }
            (Reads::Frame, None) => {
                let frame = walk.frame(&place);
                answer.text = walk.explain_row(&place).arithmetic + &self.lineage.choice_of_rows(&call.call, 0);
                answer.children = rows(&mut frame.iter(), frame.len())?;
            }
        }
        answer.children.push(self.on(plan, row, Question::Frame(at)));
        Ok(answer)
    }

    /// `, whose user_id is 2`, if the query elsewhere keeps the two rows apart by that column.
    fn kept_apart(&self, walk: &Walk, input: &Plan, row: usize, other: usize) -> Option<String> {
        let is_its_own =
            |name: &str| walk.call.exprs().flat_map(Expr::columns).any(|column| same_name(&column.name, name));
        self.lineage.keys_elsewhere().iter().filter(|name| !is_its_own(name)).find_map(|name| {
            let values = walk.input.column(input.columns.iter().position(|column| same_name(&column.name, name))?);
            let [own, theirs] = [row, other].map(|row| crate::value::order::key(&values.get(row), &values.ty));
            let text = |row| self.lineage.printed(&values.get(row), &values.ty);
            (own != theirs).then(|| format!(", whose {} is {} and not {}", printable(name), text(other), text(row)))
        })
    }

    pub(super) fn frame(&self, at: usize) -> Result<Answer> {
        let Maker::Window(call) = made_by(&self.plan, at) else { unreachable!("only a window has a frame") };
        let (walk, input) = (self.lineage.walk(&self.plan, call)?, &self.plan.inputs[0]);
        let place = walk.layout.place(walk.position(self.row));
        let keys = call.spec.partition.iter().chain(call.spec.order.iter().map(|key| &key.expr));
        let order = self.lineage.order_names(&call.spec.order);
        let within = match &call.spec.partition[..] {
            [] => "With no partition keys, all rows are together".to_owned(),
            _ => format!("Its partition is the rows with {}", walk.partition_name(place.partition_number)),
        };
        let frame = if call.uses_frame() { format!(" {}", walk.explain_row(&place).words) } else { String::new() };
        let text =
            format!("{within}{}.{frame}", if order.is_empty() { order } else { format!(", in the order of {order}") });
        let children = keys.map(|key| self.about(input, key, self.row)).filter(Why::is_computed).collect();
        let step = if call.uses_frame() { "frame" } else { "window" }.to_owned();
        Ok(Answer {
            text,
            place: format!("the {step} of {}", call.call.name),
            step,
            target: Some((self.plan.clone(), self.row, Some(call.output.id))),
            children,
            ..Answer::default()
        })
    }
}

impl Lineage {
    /// The columns by which the query partitions or groups anywhere.
    fn keys_elsewhere(&self) -> Vec<String> {
        let keys = |node: &Plan| match &node.op {
            Op::Window(calls) => calls.iter().flat_map(|call| call.spec.partition.clone()).collect(),
            Op::Aggregate { keys, .. } => keys.clone(),
            _ => Vec::new(),
        };
        self.root
            .nodes()
            .iter()
            .flat_map(keys)
            .filter_map(|key| Some(key.written().column()?.name.clone()))
            .unique()
            .collect()
    }
}

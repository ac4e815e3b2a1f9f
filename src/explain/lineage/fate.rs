//! Where a row goes, or which condition drops it.

use itertools::Itertools;

use super::{Answer, Lineage, Tree, inputs, keeps_rows, name_rows};
use crate::diagnostic::{Result, plural};
use crate::explain::walk::outline;
use crate::plan::{Expr, JoinKind, Op, Plan, SetKind};
use crate::value::order::key;

/// A row that is paired many times is followed in only so many of its pairs.
const MAX_BRANCHES: usize = 4;
const MAX_LINES: usize = 100;

impl Lineage {
    /// `rows` are one row, in each place where the query reads its table.
    pub(crate) fn fate(&self, rows: &[(Plan, usize)]) -> Result<Tree> {
        let (nodes, mut lines) = (self.root.nodes(), Vec::new());
        for (plan, row) in rows {
            lines.push((0, Answer { children: Vec::new(), ..self.which_row(plan, *row) }));
            self.go_on(&nodes, plan, *row, 1, &mut lines)?;
        }
        Ok(Tree::of_lines(lines))
    }

    /// Each place where the query reads the stored table of this name.
    pub(crate) fn scans(&self) -> Vec<(String, Plan)> {
        let scans =
            self.root.nodes().into_iter().filter(|node| matches!(node.op, Op::Scan(_)) && !node.columns.is_empty());
        scans.map(|scan| (self.table_name(&scan), scan)).collect()
    }

    fn go_on(
        &self,
        nodes: &[Plan],
        plan: &Plan,
        row: usize,
        depth: usize,
        lines: &mut Vec<(usize, Answer)>,
    ) -> Result<()> {
        let sides = |node: &Plan| {
            inputs(node).iter().positions(|input| input.is(plan)).map(|side| (node.clone(), side)).collect_vec()
        };
        let readers =
            nodes.iter().flat_map(sides).filter(|(node, _)| super::path(&self.root, node).is_some()).collect_vec();
        if readers.is_empty() {
            let text = match plan.is(&self.root) {
                true => {
                    format!(
                        "It is the {} row of the result: {}.",
                        self.place_in_order(plan, row)?,
                        self.cells_of(plan, row)?
                    )
                }
                false => "It goes into a subquery or a recursion, where it is not followed.".to_owned(),
            };
            lines.push((
                depth,
                Answer {
                    text,
                    step: "Result".to_owned(),
                    target: Some((plan.clone(), row, None)),
                    ..Answer::default()
                },
            ));
        }
        let is_shared = readers.len() > 1;
        for (reader, side) in readers {
            if is_shared {
                let alias = reader.columns.first().and_then(|column| column.qualifier.as_deref());
                let text = match alias.filter(|alias| matches!(reader.op, Op::Alias) && !alias.starts_with("__")) {
                    Some(alias) => format!("As {}:", crate::diagnostic::printable(alias)),
                    None => "In one of the places that read it:".to_owned(),
                };
                lines.push((depth, Answer { text, ..Answer::default() }));
            }
            let (rows, depth) = (self.onward(&reader, side, row)?, depth + usize::from(is_shared));
            let is_repeat = matches!(reader.op, Op::Distinct { .. }) && self.origin(&reader, 0, rows[0])? != Some(row);
            if let Some(mut text) = self.what_becomes(&reader, side, row, &rows)? {
                if let [first, ..] = rows[..]
                    && !is_repeat
                    && (rows.len() > 1 || self.number(&reader, first)? != self.number(plan, row)?)
                {
                    let made = rows.iter().map(|row| *row as u32).collect_vec();
                    text += &format!(" That makes {} of the next step.", name_rows(&self.numbers(&reader)?, &made));
                }
                let step = outline::title(&reader).unwrap_or_default();
                // The step's own picture has a row that it drops.
                let target = Some((reader.clone(), rows.first().copied().unwrap_or(usize::MAX), None));
                lines.push((
                    depth,
                    Answer {
                        text,
                        place: step.clone(),
                        step,
                        is_notable: rows.is_empty(),
                        target,
                        origin: Some((plan.clone(), row)),
                        ..Answer::default()
                    },
                ));
            }
            for next in rows.iter().take(MAX_BRANCHES).filter(|_| !is_repeat) {
                if lines.len() < MAX_LINES {
                    self.go_on(nodes, &reader, *next, depth + usize::from(rows.len() > 1), lines)?;
                }
            }
        }
        Ok(())
    }

    /// `2nd`, among the rows of `plan` as they are shown.
    fn place_in_order(&self, plan: &Plan, row: usize) -> Result<String> {
        let order = self.shown_order(plan)?;
        let place = (0..self.rows(plan)?.height()).position(|at| order.of(at) as usize == row).unwrap_or(0);
        Ok(crate::explain::walk::ordinal(place + 1))
    }

    /// Whether a set operation gives a row with the values of `row` of its first input.
    fn gives_the_same(&self, plan: &Plan, row: usize) -> Result<bool> {
        let (input, mut same) = (&plan.inputs[0], (0..self.rows(plan)?.height()).collect_vec());
        for (own, given) in input.columns.iter().zip(plan.columns.iter()) {
            let wanted = key(&self.value(input, &own.expr(&plan.span), row)?, &own.ty);
            let values = self.column(plan, &given.expr(&plan.span), None)?;
            same.retain(|at| key(&values.get(*at), &given.ty) == wanted);
        }
        Ok(!same.is_empty())
    }

    /// What `plan` does with `row` of input `side`, which goes into `rows`. None if that is not worth a line.
    pub(crate) fn what_becomes(&self, plan: &Plan, side: usize, row: usize, rows: &[usize]) -> Result<Option<String>> {
        let (input, title) = (&plan.inputs[side], outline::title(plan).unwrap_or_default());
        let own = format!("row {}", self.number(input, row)?);
        let verb = if rows.is_empty() { "drops" } else { "keeps" };
        Ok(Some(match &plan.op {
            Op::Filter { condition, .. } => {
                let is_null = self.value(input, condition, row).is_ok_and(|value| value.is_null());
                let null = if is_null { " Only true keeps a row." } else { "" };
                format!("{title} {verb} {own}, since {}.{null}", self.verdict(input, condition, row))
            }
            Op::Limit { count: Some(count), with_ties: true, offset } if rows.first().is_some_and(|at| at >= count) => {
                let last = crate::explain::walk::ordinal(offset + count);
                format!(
                    "{title} keeps {own}, which comes {} but ties with the {last}.",
                    self.place_in_order(input, row)?
                )
            }
            Op::Limit { .. } => format!("{title} {verb} {own}, which comes {}.", self.place_in_order(input, row)?),
            Op::Distinct { .. } => match self.origin(plan, 0, rows[0])?.filter(|first| *first != row) {
                Some(first) => format!(
                    "{title} drops {own}, since row {} comes first and also has {}.",
                    self.number(input, first)?,
                    self.group_keys(plan, rows[0])?
                ),
                None => format!("{title} keeps {own}, the first with {}.", self.group_keys(plan, rows[0])?),
            },
            Op::Aggregate { .. } => {
                let (keys, folding) = (self.group_keys(plan, rows[0])?, self.folding(plan)?);
                let group = if keys.is_empty() { "the one group".to_owned() } else { format!("the group with {keys}") };
                format!("{title} puts {own} in {group}: {}.", name_rows(&self.numbers(input)?, folding.of(rows[0])))
            }
            Op::Join { .. } | Op::Set { .. } if keeps_rows(plan) && side == 1 => {
                format!("{title} uses {own} only to decide which rows of its first table stay, so it goes no further.")
            }
            Op::Join { kind, condition } => {
                let other = outline::side_name(plan, 1 - side);
                let keys = condition
                    .iter()
                    .flat_map(Expr::columns)
                    .filter(|column| input.columns.contains(column))
                    .unique_by(|column| column.id);
                let key = |column: &crate::plan::Attribute| {
                    Ok(format!(
                        "{} = {}",
                        crate::diagnostic::printable(&column.name),
                        self.text(input, &column.expr(&plan.span), row)?
                    ))
                };
                let keys = keys.map(key).collect::<Result<Vec<_>>>()?.join(" and ");
                let with = if keys.is_empty() { keys } else { format!(", with {keys},") };
                let partners: Vec<_> = rows.iter().map(|row| self.origin(plan, 1 - side, *row)).try_collect()?;
                let partners = partners.into_iter().flatten().map(|row| row as u32).collect_vec();
                let matches = match kind {
                    JoinKind::Semi | JoinKind::Anti if rows.is_empty() == (*kind == JoinKind::Anti) => {
                        "a row".to_owned()
                    }
                    _ if partners.is_empty() => "no row".to_owned(),
                    _ => name_rows(&self.numbers(&plan.inputs[1 - side])?, &partners),
                };
                let outcome = match (rows.len(), partners.len()) {
                    _ if keeps_rows(plan) => format!("so {title} {verb} it"),
                    (0, _) => format!("so {title} drops it"),
                    (_, 0) => format!("and this outer {title} keeps it with NULLs"),
                    (1, _) => "so they make one row".to_owned(),
                    (times, _) => format!("so it comes {times} times"),
                };
                format!("R{}{with} matches {matches} of {other}, {outcome}.", &own[1..])
            }
            Op::Set { kind: SetKind::Union, .. } if rows.is_empty() => {
                format!("{title} drops {own}, since an earlier row is the same.")
            }
            Op::Set { kind: kind @ (SetKind::Except | SetKind::Intersect), all: false } => {
                let reason = match (*kind == SetKind::Except) == rows.is_empty() {
                    _ if rows.is_empty() && self.gives_the_same(plan, row)? => "another row is the same",
                    true => "the second table has it too",
                    false => "the second table does not have it",
                };
                format!("{title} {verb} {own}, since {reason}.")
            }
            Op::Set { .. } => format!("{title} {verb} {own}."),
            Op::Explode { .. } => format!("{title} makes {} of {own}.", plural(rows.len(), "row")),
            _ => return Ok(None),
        }))
    }
}

//! Joins, set operations and recursion.

use itertools::Itertools;

use super::{Engine, Need, Rows, check_made_rows};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::catalog::Operator;
use crate::plan::{Attribute, ColumnId, Expr, JoinKind, Plan, SetKind};
use crate::value::{Column, NO_ROW, Table};
use crate::window::Codes;

/// How many pairs of rows a join may test against its condition.
const MAX_TESTED_PAIRS: usize = 500_000_000;
/// So many pairs are tested at a time.
const BATCH: usize = 1 << 20;
/// Spark's own limits on WITH RECURSIVE.
const MAX_ROUNDS: usize = 100;
const MAX_RECURSION_ROWS: usize = 1_000_000;

/// Row `left[i]` goes with row `right[i]`. Either can be `NO_ROW`.
#[derive(Default)]
struct Pairs {
    left: Vec<u32>,
    right: Vec<u32>,
}

/// One input of a join, and its rows.
struct Side<'a> {
    plan: &'a Plan,
    rows: Rows,
}

impl Engine {
    /// The result comes in the order of the left rows, and then the right rows that found no partner.
    pub(super) fn join(&self, plan: &Plan, kind: JoinKind, mut conditions: Vec<&Expr>, need: &Need) -> Result<Rows> {
        let reads_only = |expr: &Expr, side: usize| {
            let columns = expr.columns();
            !columns.is_empty() && columns.iter().all(|column| plan.inputs[side].columns.contains(column))
        };
        let mut side = |at: usize| -> Result<Side> {
            let inner = matches!(kind, JoinKind::Inner | JoinKind::Cross);
            let own = conditions.extract_if(.., |condition| inner && reads_only(condition, at)).collect();
            let need = need.and(conditions.iter().copied()).in_order_if(need.order && at == 0);
            Ok(Side { plan: &plan.inputs[at], rows: self.filtered(&plan.inputs[at], own, &need)? })
        };
        let mut sides = [side(0)?, side(1)?];
        let (mut keys, mut others) = (Vec::new(), Vec::new());
        for condition in conditions {
            let equality = condition
                .call()
                .filter(|call| [Operator::Equal.into(), Operator::NullSafeEqual.into()].contains(&call.function()));
            let across = equality.and_then(|call| {
                (0..2)
                    .find(|at| reads_only(&call.args[*at], 0) && reads_only(&call.args[1 - at], 1))
                    .map(|at| (call, at))
            });
            let Some((call, left)) = across else {
                others.push(condition);
                continue;
            };
            let halves =
                [sides[0].rows.evaluate(&call.args[left], self)?, sides[1].rows.evaluate(&call.args[1 - left], self)?];
            keys.push((Column::concat(&halves[0].ty, &halves), call.function() == Operator::NullSafeEqual.into()));
        }
        let matches = self.matches(&mut sides, &keys, &others)?;
        let pairs = completed(matches, kind, sides[0].rows.height, sides[1].rows.height);
        let mut rows = self.paired(&mut sides, &pairs, need)?;
        rows.arrival =
            sides[0].rows.arrival.iter().map(|(key, direction)| (key.take(&pairs.left), *direction)).collect();
        Ok(rows)
    }

    /// The pairs that have equal `keys` and meet the other conditions. A key holds the left rows, then the right,
    /// and says whether its NULLs are equal.
    fn matches(&self, sides: &mut [Side; 2], keys: &[(Column, bool)], others: &[&Expr]) -> Result<Pairs> {
        let (left_height, right_height) = (sides[0].rows.height, sides[1].rows.height);
        let codes = Codes::groups(&keys.iter().map(|(key, _)| key.clone()).collect_vec(), left_height + right_height);
        let mut buckets: Vec<Vec<u32>> = vec![Vec::new(); codes.count()];
        for row in (0..right_height)
            .filter(|row| keys.iter().all(|(key, null_safe)| *null_safe || !key.is_null(left_height + row)))
        {
            buckets[codes.values[left_height + row] as usize].push(row as u32);
        }
        let partners = |row: usize| &buckets[codes.values[row] as usize];
        let tested: usize = (0..left_height).map(|row| partners(row).len()).sum();
        if others.is_empty() {
            check_made_rows(tested, "a join")?;
        } else if tested > MAX_TESTED_PAIRS {
            return Err(Diagnostic::unsupported(format!(
                "a join that tests more than {MAX_TESTED_PAIRS} pairs of rows"
            ))
            .help("add an equality to its condition, or use a window with a RANGE frame"));
        }
        let candidates =
            (0..left_height).flat_map(|left| partners(left).iter().map(move |right| (left as u32, *right)));
        let mut matches = Pairs::default();
        for batch in &candidates.chunks(BATCH) {
            self.check_cancelled()?;
            let (left, right) = batch.unzip();
            let mut batch = Pairs { left, right };
            for condition in others {
                let kept = self.paired(sides, &batch, &Need::of([*condition]))?.evaluate(condition, self)?.truths();
                (batch.left, batch.right) = kept.true_idx_iter().map(|at| (batch.left[at], batch.right[at])).unzip();
            }
            matches.left.extend(batch.left);
            matches.right.extend(batch.right);
            check_made_rows(matches.left.len(), "a join")?;
        }
        Ok(matches)
    }

    fn paired(&self, sides: &mut [Side; 2], pairs: &Pairs, need: &Need) -> Result<Rows> {
        let mut rows = Rows::new(pairs.left.len());
        for (side, picked) in sides.iter_mut().zip([&pairs.left, &pairs.right]) {
            for column in side.plan.columns.iter().filter(|column| need.has(column)) {
                let values = side.rows.column(column, self)?;
                super::budget::check_copies(&values, picked.len())?;
                rows.add(column, values.take(picked));
            }
        }
        Ok(rows)
    }

    pub(super) fn set(&self, plan: &Plan, kind: SetKind, all: bool, need: &Need) -> Result<Rows> {
        let appends = kind == SetKind::Union && all;
        let wanted = |columns: &[Attribute]| {
            columns
                .iter()
                .zip(plan.columns.iter())
                .filter(|(_, output)| !appends || need.has(output))
                .map(|(column, _)| column.clone())
                .collect_vec()
        };
        let side = |input: &Plan| self.table(&input.keep(&wanted(&input.columns), &input.span));
        let (left, right) = (side(&plan.inputs[0])?, side(&plan.inputs[1])?);
        let (columns, height) =
            (Table::stack(&[left.clone(), right.clone()]).columns(), left.height() + right.height());
        check_made_rows(height, "a union")?;
        let mut rows = Rows::of(height, wanted(&plan.columns).iter().zip(columns.iter().cloned()));
        if appends {
            return Ok(rows);
        }
        let codes = Codes::groups(&columns, height);
        let (mut on_right, mut seen) = (vec![0usize; codes.count()], vec![0usize; codes.count()]);
        codes.values[left.height()..].iter().for_each(|code| on_right[*code as usize] += 1);
        let keeps = |row: &u32| {
            let code = codes.values[*row as usize] as usize;
            seen[code] += 1;
            let matched = seen[code] <= on_right[code];
            (all || seen[code] == 1) && (kind == SetKind::Union || matched == (kind == SetKind::Intersect))
        };
        rows.take(&(0..if kind == SetKind::Union { height } else { left.height() } as u32).filter(keeps).collect_vec());
        Ok(rows)
    }

    pub(super) fn recursion(&self, plan: &Plan, id: ColumnId) -> Result<Rows> {
        let (mut engine, mut rounds) = (self.clone(), Vec::new());
        let (mut last, mut height) = (self.table(&plan.inputs[0])?, 0);
        loop {
            height += last.height();
            rounds.push(last.clone());
            if last.height() == 0 {
                return Ok(Rows::of(height, plan.columns.iter().zip(Table::stack(&rounds).columns())));
            }
            if rounds.len() > MAX_ROUNDS || height > MAX_RECURSION_ROWS {
                return Err(Diagnostic::new(format!("this recursion does not end within {MAX_ROUNDS} rounds and {MAX_RECURSION_ROWS} rows"))
                    .help("give the recursive part a WHERE that ends it; for a long series use explode(sequence(first, last))")
                    .kind(ErrorKind::EndlessRecursion));
            }
            engine.previous.insert(id, last);
            last = engine.table(&plan.inputs[1])?;
        }
    }
}

/// The rows that a join of this kind gives, from its `matches`.
fn completed(matches: Pairs, kind: JoinKind, left_height: usize, right_height: usize) -> Pairs {
    if matches!(kind, JoinKind::Inner | JoinKind::Cross) {
        return matches;
    }
    let mut found = matches.left.iter().copied().zip(matches.right.iter().copied()).peekable();
    let mut pairs = Vec::new();
    for row in 0..left_height as u32 {
        let partners = found.peeking_take_while(|(left, _)| *left == row).collect_vec();
        match (kind, partners.is_empty()) {
            (JoinKind::Semi, false) | (JoinKind::Anti | JoinKind::Left | JoinKind::Full, true) => {
                pairs.push((row, NO_ROW))
            }
            (JoinKind::Semi | JoinKind::Anti, _) => {}
            _ => pairs.extend(partners),
        }
    }
    if matches!(kind, JoinKind::Right | JoinKind::Full) {
        let mut lonely = vec![true; right_height];
        matches.right.iter().for_each(|row| lonely[*row as usize] = false);
        pairs.extend(lonely.into_iter().positions(|lonely| lonely).map(|row| (NO_ROW, row as u32)));
    }
    let (left, right) = pairs.into_iter().unzip();
    Pairs { left, right }
}

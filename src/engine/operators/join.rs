//! Joins.

use itertools::Itertools;

use super::join_keys::{self, JoinKey};
use super::partners::{Band, Partners};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::window::Codes;
use crate::engine::{Engine, Need, Rows, footprint};
use crate::parallel::BLOCK;
use crate::plan::catalog::{Function, Operator};
use crate::plan::{CastMode, Direction, Expr, ExprKind, JoinKind, Plan};
use crate::value::{Column, NO_ROW};

/// So many pairs are tested at a time.
const BATCH: usize = 1 << 20;
/// What a pair takes in a list that is still growing.
const PAIR_BYTES: usize = 16;

/// Row `left[i]` goes with row `right[i]`. Either can be `NO_ROW`.
#[derive(Default)]
struct Pairs {
    left: Vec<u32>,
    right: Vec<u32>,
    /// The search ended early, so these are only the first pairs.
    partial: bool,
}

/// One input of a join, and its rows.
struct Side<'a> {
    plan: &'a Plan,
    rows: Rows,
}

impl Engine {
    /// The result comes in the order of the left rows, and then the right rows that found no partner.
    pub(super) fn join(&self, plan: &Plan, kind: JoinKind, mut conditions: Vec<&Expr>, need: &Need) -> Result<Rows> {
        let reads_only = |expr: &Expr, side: usize| reads_only(expr, &plan.inputs[side]);
        let inner = matches!(kind, JoinKind::Inner | JoinKind::Cross);
        // Which right rows find no partner is known only after all the left ones.
        let follows_left = !matches!(kind, JoinKind::Right | JoinKind::Full);
        let mut side = |at: usize| -> Result<Side> {
            let enough = need.enough.filter(|_| at == 0 && follows_left);
            let own = conditions.extract_if(.., |condition| inner && reads_only(condition, at)).collect();
            let need = need.and(conditions.iter().copied()).in_order_if(need.order && at == 0).with_enough(enough);
            Ok(Side { plan: &plan.inputs[at], rows: self.filtered(&plan.inputs[at], own, &need)? })
        };
        let mut sides = [side(0)?, side(1)?];
        if need.enough.is_some() && follows_left {
            sides[0].rows.settle(self)?;
        }
        let heights = [sides[0].rows.height, sides[1].rows.height];
        // To stop sooner than the inputs are long would save little, and a LIMIT may have to ask again.
        let enough =
            need.enough.filter(|_| sides[0].rows.arrival.is_empty()).map(|enough| enough.max(heights[0] + heights[1]));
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
            self.check_memory(halves.iter().map(|half| footprint::gathered(half, half.len())).sum())?;
            keys.push(JoinKey { halves, nulls_are_equal: call.function() == Operator::NullSafeEqual.into() });
        }
        let mut pairs = self.matches(&mut sides, &keys, &others, kind, enough)?;
        if !inner {
            self.check_memory(PAIR_BYTES * (pairs.left.len() + heights[0] + heights[1]))?;
            pairs = completed(pairs, kind, heights[0], heights[1]);
        }
        let mut rows = self.paired(&mut sides, &pairs, need)?;
        rows.partial = pairs.partial || sides[0].rows.partial;
        for (key, direction) in &sides[0].rows.arrival {
            rows.arrival.push((self.take(key, &pairs.left)?, *direction));
        }
        Ok(rows)
    }

    /// The pairs that have equal `keys` and meet the other conditions. The search may end once it has `enough`.
    fn matches(
        &self,
        sides: &mut [Side; 2],
        keys: &[JoinKey],
        others: &[&Expr],
        kind: JoinKind,
        enough: Option<usize>,
    ) -> Result<Pairs> {
        let (left_height, right_height) = (sides[0].rows.height, sides[1].rows.height);
        self.check_sort(keys.iter().map(|key| &key.halves[0]), left_height + right_height)?;
        let codes = join_keys::codes(keys, left_height + right_height);
        self.check_memory((left_height + right_height) * PAIR_BYTES)?;
        let (count, (lefts, rights)) = (codes.count(), codes.values.split_at(left_height));
        let has_key = |side: usize| move |row: usize| keys.iter().all(|key| key.can_match(side, row));
        let within = |band| Partners::new([lefts, rights], count, has_key(1), band);
        let mut partners = within(None);
        if partners.total() > BLOCK && !others.is_empty() && !self.limits.row_by_row {
            partners = self.band(sides, 1, others).map_or(partners, |band| within(Some(band)));
            let mirrored =
                self.band(sides, 0, others).map(|band| Partners::new([rights, lefts], count, has_key(0), Some(band)));
            let is_better = |own: &Partners| own.total() < self.limits.made_rows.min(partners.total() / 2);
            if let Some(own) = mirrored.filter(is_better) {
                self.check_memory(own.total() * size_of::<u32>())?;
                partners = own.mirrored(left_height);
            }
        }
        if matches!(kind, JoinKind::Semi | JoinKind::Anti) && others.is_empty() {
            partners = partners.only_first();
        }
        let (total, enough) = (partners.total(), enough.unwrap_or(usize::MAX));
        // Refused at once, if so many pairs are sure to be looked at.
        self.check_pairs(total.min(enough), others)?;
        let (mut matches, mut tested, mut lefts) = (Pairs::default(), 0, 0..left_height);
        while tested < total && matches.left.len() < enough {
            self.check_cancelled()?;
            let size = if others.is_empty() { total } else { BATCH }.min(enough).min(total - tested);
            self.check_memory(size * PAIR_BYTES)?;
            let (left, right) = partners.next_batch(&mut lefts, size);
            tested += left.len();
            self.check_pairs(tested, others)?;
            let mut batch = Pairs { left, right, partial: false };
            for condition in others {
                let kept = self.paired(sides, &batch, &Need::of([*condition]))?.evaluate(condition, self)?.truths();
                (batch.left, batch.right) = kept.true_idx_iter().map(|at| (batch.left[at], batch.right[at])).unzip();
            }
            let found = matches.left.len() + batch.left.len();
            self.check_made_rows(found, "a join")?;
            if matches.left.is_empty() {
                matches = batch;
                continue;
            }
            if found > matches.left.capacity() {
                self.check_memory(found * PAIR_BYTES)?;
            }
            matches.left.extend(batch.left);
            matches.right.extend(batch.right);
        }
        Ok(Pairs { partial: tested < total, ..matches })
    }

    /// The value of one side that most `conditions` bound by values of the other. They are still tested on each pair,
    /// so the bounds may be loose, and one that cannot be worked out is left to that test.
    fn band(&self, sides: &mut [Side; 2], side: usize, conditions: &[&Expr]) -> Option<Band> {
        let comparisons = conditions.iter().flat_map(|condition| comparisons(condition)).collect_vec();
        let reads = |expr: &Expr, side: usize| reads_only(expr, sides[side].plan) && !expr.has_user_call();
        let bounds = comparisons.iter().flat_map(|(less, more)| [(more, less, 0), (less, more, 1)]);
        let bounds = bounds
            .filter(|(value, bound, _)| reads(value, side) && reads(bound, 1 - side) && value.ty == bound.ty)
            .collect_vec();
        let of = |value: &Expr, end: usize| {
            bounds.iter().find(|own| own.0 == value && own.2 == end).map(|(_, bound, _)| *bound)
        };
        let (value, ..) = bounds.iter().max_by_key(|(value, ..)| (0..2).filter_map(|end| of(value, end)).count())?;
        let mut columns = vec![sides[side].rows.evaluate(value, self).ok()?];
        let ends = [0, 1].map(|end| of(value, end).and_then(|bound| sides[1 - side].rows.evaluate(bound, self).ok()));
        columns.extend(ends.iter().flatten().cloned());
        let all = Column::concat(&value.ty, &columns);
        self.check_sort([&all], all.len()).ok()?;
        let mut codes = Codes::of(&all, Direction::ASCENDING).values.into_iter();
        let values = codes.by_ref().take(columns[0].len()).collect();
        let [low, high] = ends.map(|bound| Some(codes.by_ref().take(bound?.len()).collect()));
        Some(Band { values, low, high })
    }

    /// Checks the number of pairs that have equal keys. Without `others` to meet, each becomes a row.
    fn check_pairs(&self, pairs: usize, others: &[&Expr]) -> Result<()> {
        let most = self.limits.tested_pairs;
        if others.is_empty() {
            self.check_made_rows(pairs, "a join")
        } else if pairs > most {
            Err(Diagnostic::unsupported(format!("a join that tests more than {most} pairs of rows"))
                .help("add an equality to its condition, or use a window with a RANGE frame"))
        } else {
            Ok(())
        }
    }

    fn paired(&self, sides: &mut [Side; 2], pairs: &Pairs, need: &Need) -> Result<Rows> {
        let mut rows = Rows::new(pairs.left.len());
        for (side, picked) in sides.iter_mut().zip([&pairs.left, &pairs.right]) {
            rows.origins.extend(side.rows.origins.iter().map(|origin| origin.take(picked)));
            for column in side.plan.columns.iter().filter(|column| need.has(column)) {
                let values = side.rows.column(column, self)?;
                crate::engine::budget::check_copies(&values, picked.len())?;
                rows.add(column, self.take(&values, picked)?);
            }
        }
        Ok(rows)
    }
}

fn reads_only(expr: &Expr, side: &Plan) -> bool {
    let columns = expr.columns();
    !columns.is_empty() && columns.iter().all(|column| side.columns.contains(column))
}

/// Each pair in `condition` of which the first may not be greater than the second.
fn comparisons(condition: &Expr) -> Vec<(Expr, Expr)> {
    use Operator::{Between, Greater, GreaterOrEqual, Less, LessOrEqual};
    let Some((Function::Operator(operator), call)) = condition.call().map(|call| (call.function(), call)) else {
        return Vec::new();
    };
    match (operator, &call.args[..]) {
        (Less | LessOrEqual, [less, more]) | (Greater | GreaterOrEqual, [more, less]) => {
            vec![(less.clone(), more.clone())]
        }
        (Between, [subject, low, high]) => {
            let like = |other: &Expr| {
                Expr::new(
                    ExprKind::Cast(subject.clone(), CastMode::Implicit, call.casting),
                    other.ty.clone(),
                    true,
                    &subject.span,
                )
            };
            vec![(low.clone(), like(low)), (like(high), high.clone())]
        }
        _ => Vec::new(),
    }
}

/// The rows that a join of this kind gives, from its `matches`. If those are partial, so are the rows.
fn completed(matches: Pairs, kind: JoinKind, left_height: usize, right_height: usize) -> Pairs {
    let tested_height = matches.left.last().filter(|_| matches.partial).map_or(left_height as u32, |last| last + 1);
    let mut found = matches.left.iter().copied().zip(matches.right.iter().copied()).peekable();
    let mut pairs = (Vec::with_capacity(matches.left.len()), Vec::with_capacity(matches.left.len()));
    for row in 0..tested_height {
        let partners = found.peeking_take_while(|(left, _)| *left == row).collect_vec();
        match (kind, partners.is_empty()) {
            (JoinKind::Semi, false) | (JoinKind::Anti | JoinKind::Left | JoinKind::Full, true) => {
                pairs.extend([(row, NO_ROW)])
            }
            (JoinKind::Semi | JoinKind::Anti, _) => {}
            _ => pairs.extend(partners),
        }
    }
    if matches!(kind, JoinKind::Right | JoinKind::Full) && !matches.partial {
        let mut lonely = vec![true; right_height];
        matches.right.iter().for_each(|row| lonely[*row as usize] = false);
        pairs.extend(lonely.into_iter().positions(|lonely| lonely).map(|row| (NO_ROW, row as u32)));
    }
    Pairs { left: pairs.0, right: pairs.1, partial: matches.partial }
}

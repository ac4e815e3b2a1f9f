//! PostgreSQL's variances and regressions of doubles. It keeps sums where the others keep means, and so rounds otherwise.

use super::doubles;
use super::fold::{Fold, Sets};
use super::moments::quotient;
use crate::plan::catalog::AggregateFunction::{self, *};
use crate::value::Column;

/// The count, the two sums, and the sums of the products of deviations.
#[derive(Clone, Copy, Default)]
struct Sums {
    n: f64,
    y: f64,
    x: f64,
    yy: f64,
    xx: f64,
    xy: f64,
}

/// With no `x`, only the spread of `y` is kept.
struct Pairs<'a> {
    y: &'a [f64],
    x: Option<&'a [f64]>,
}

impl Fold for Pairs<'_> {
    type State = Sums;
    const ROUNDS: bool = true;

    fn add(&self, old: Sums, position: usize) -> Sums {
        let (b, a) = (self.y[position], self.x.map_or(0.0, |x| x[position]));
        let (n, y, x) = (old.n + 1.0, old.y + b, old.x + a);
        // For the first value these are 0, or NaN if it is not finite.
        let (dy, dx, pairs) = (b * n - y, a * n - x, (n * old.n).max(1.0));
        let scale = 1.0 / pairs;
        let yy = old.yy + if self.x.is_some() { dy * dy * scale } else { dy * dy / pairs };
        Sums { n, y, x, yy, xx: old.xx + dx * dx * scale, xy: old.xy + dx * dy * scale }
    }

    fn merge(&self, a: Sums, b: Sums) -> Sums {
        if a.n == 0.0 || b.n == 0.0 {
            return if a.n == 0.0 { b } else { a };
        }
        let (n, dy, dx) = (a.n + b.n, a.y / a.n - b.y / b.n, a.x / a.n - b.x / b.n);
        let weight = a.n * b.n / n;
        let (yy, xx, xy) =
            (a.yy + b.yy + dy * dy * weight, a.xx + b.xx + dx * dx * weight, a.xy + b.xy + dx * dy * weight);
        Sums { n, y: a.y + b.y, x: a.x + b.x, yy, xx, xy }
    }
}

pub(super) fn evaluate(function: AggregateFunction, y: &[f64], x: Option<&[f64]>, sets: impl Sets) -> Column {
    doubles(sets.states(Pairs { y, x }).map(|state| {
        let (Sums { n, y, x, yy, xx, xy }, _) = state?;
        match function {
            VarPop => Some(yy / n),
            StddevPop => Some((yy / n).sqrt()),
            VarSamp => quotient(yy, n - 1.0),
            StddevSamp => quotient(yy, n - 1.0).map(f64::sqrt),
            CovarPop => Some(xy / n),
            CovarSamp => quotient(xy, n - 1.0),
            RegrSlope => quotient(xy, xx),
            RegrIntercept => quotient(x * xy, xx).map(|rise| (y - rise) / n),
            RegrR2 => (xx != 0.0).then(|| if yy == 0.0 { 1.0 } else { xy * xy / (xx * yy) }),
            _ => (xx != 0.0 && yy != 0.0).then(|| xy / (xx * yy).sqrt()),
        }
    }))
}

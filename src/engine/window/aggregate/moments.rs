//! Variance and its kin. The updates are Welford's, in the order of Spark's or MySQL's operations, so the digits agree.

use super::doubles;
use super::fold::{Fold, Sets};
use crate::plan::catalog::AggregateFunction::{self, *};
use crate::value::{Column, Notation};

/// The count, the mean, and the sums of the deviations' second, third and fourth powers.
#[derive(Clone, Copy, Default)]
struct Moments {
    n: f64,
    mean: f64,
    m2: f64,
    m3: f64,
    m4: f64,
}

struct Spread<'a>(&'a [f64], Notation);

impl Fold for Spread<'_> {
    type State = Moments;
    const ROUNDS: bool = true;

    fn add(&self, old: Moments, position: usize) -> Moments {
        let (n, delta) = (old.n + 1.0, self.0[position] - old.mean);
        let step = delta / n;
        let rest = if self.1 == Notation::MySql { self.0[position] - (old.mean + step) } else { delta - step };
        let m2 = old.m2 + delta * rest;
        let m3 = old.m3 - 3.0 * step * m2 + delta * (delta * delta - step * step);
        let m4 = old.m4 - 4.0 * step * m3 - 6.0 * (step * step) * m2
            + delta * (delta * (delta * delta) - step * (step * step));
        Moments { n, mean: old.mean + step, m2, m3, m4 }
    }

    fn merge(&self, a: Moments, b: Moments) -> Moments {
        let (n, delta) = (a.n + b.n, b.mean - a.mean);
        let step = delta / n;
        let cross = delta * step * a.n * b.n;
        Moments {
            n,
            mean: a.mean + step * b.n,
            m2: a.m2 + b.m2 + cross,
            m3: a.m3 + b.m3 + cross * step * (a.n - b.n) + 3.0 * step * (a.n * b.m2 - b.n * a.m2),
            m4: a.m4
                + b.m4
                + cross * step * step * (a.n * a.n - a.n * b.n + b.n * b.n)
                + 6.0 * step * step * (a.n * a.n * b.m2 + b.n * b.n * a.m2)
                + 4.0 * step * (a.n * b.m3 - b.n * a.m3),
        }
    }
}

pub(crate) fn spread(function: AggregateFunction, values: &[f64], engine: Notation, sets: impl Sets) -> Column {
    doubles(sets.states(Spread(values, engine)).map(|state| {
        let (Moments { n, m2, m3, m4, .. }, _) = state?;
        match function {
            RegrSxx | RegrSyy => Some(m2),
            VarPop => Some(m2 / n),
            StddevPop => Some((m2 / n).sqrt()),
            VarSamp => quotient(m2, n - 1.0),
            StddevSamp => quotient(m2, n - 1.0).map(f64::sqrt),
            Skewness => quotient(n.sqrt() * m3, (m2 * m2 * m2).sqrt()),
            _ => quotient(n * m4, m2 * m2).map(|kurtosis| kurtosis - 3.0),
        }
    }))
}

/// The count, the two means, and the sums of the products of deviations.
#[derive(Clone, Copy, Default)]
struct CoMoments {
    n: f64,
    x: f64,
    y: f64,
    xy: f64,
    xx: f64,
    yy: f64,
}

struct Association<'a>(&'a [f64], &'a [f64]);

impl Fold for Association<'_> {
    type State = CoMoments;
    const ROUNDS: bool = true;

    fn add(&self, old: CoMoments, position: usize) -> CoMoments {
        let (n, a, b) = (old.n + 1.0, self.0[position], self.1[position]);
        let (dx, dy) = (a - old.x, b - old.y);
        let (x, y) = (old.x + dx / n, old.y + dy / n);
        CoMoments { n, x, y, xy: old.xy + dx * (b - y), xx: old.xx + dx * (a - x), yy: old.yy + dy * (b - y) }
    }

    fn merge(&self, a: CoMoments, b: CoMoments) -> CoMoments {
        let (n, dx, dy) = (a.n + b.n, b.x - a.x, b.y - a.y);
        let weight = a.n * b.n / n;
        let (xy, xx, yy) =
            (a.xy + b.xy + dx * dy * weight, a.xx + b.xx + dx * dx * weight, a.yy + b.yy + dy * dy * weight);
        CoMoments { n, x: a.x + dx * b.n / n, y: a.y + dy * b.n / n, xy, xx, yy }
    }
}

pub(crate) fn association(function: AggregateFunction, x: &[f64], y: &[f64], sets: impl Sets) -> Column {
    doubles(sets.states(Association(x, y)).map(|state| {
        let (CoMoments { n, x, y, xy, xx, yy }, _) = state?;
        match function {
            RegrSxy => Some(xy),
            CovarPop => Some(xy / n),
            // A regression takes its dependent value first.
            RegrSlope => quotient(xy, yy),
            RegrIntercept => quotient(xy, yy).map(|slope| x - slope * y),
            RegrR2 => (yy != 0.0).then(|| quotient(xy * xy, xx * yy).unwrap_or(1.0)),
            CovarSamp => quotient(xy, n - 1.0),
            _ => quotient(xy, (xx * yy).sqrt()).filter(|_| n > 1.0),
        }
    }))
}

struct Factors<'a>(&'a [f64]);

impl Fold for Factors<'_> {
    /// None stands for 1.
    type State = Option<f64>;
    const ROUNDS: bool = true;

    fn add(&self, product: Option<f64>, position: usize) -> Option<f64> {
        self.merge(product, Some(self.0[position]))
    }

    fn merge(&self, a: Option<f64>, b: Option<f64>) -> Option<f64> {
        Some(a.unwrap_or(1.0) * b.unwrap_or(1.0))
    }
}

pub(crate) fn product(values: &[f64], sets: impl Sets) -> Column {
    doubles(sets.states(Factors(values)).map(|state| state?.0))
}

pub(super) fn quotient(dividend: f64, divisor: f64) -> Option<f64> {
    (divisor != 0.0).then(|| dividend / divisor)
}

//! Percentiles of a sliding frame, by counting its values in a Fenwick tree.

use super::FrameIter;
use super::fold::step;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::window::{Codes, Context};
use crate::plan::catalog::AggregateFunction::{self, *};
use crate::plan::{Call, Direction};
use crate::value::{Column, Period, Storage, Type, Value, cast, decimal};

/// How many of the frame's values have each code. Node `i` sums the `i & -i` codes that end at `i - 1`.
struct Counts(Vec<i64>);

impl Counts {
    fn change(&mut self, code: u32, by: i64) {
        let mut node = code as usize + 1;
        while node < self.0.len() {
            self.0[node] += by;
            node += node & node.wrapping_neg();
        }
    }

    /// The code of the value that has `before` values before it.
    fn select(&self, before: usize) -> usize {
        let (mut code, mut before) = (0, before as i64);
        for bit in (0..=self.0.len().ilog2()).rev() {
            if let Some(count) = self.0.get(code + (1 << bit)).filter(|count| **count <= before) {
                (code, before) = (code + (1 << bit), before - count);
            }
        }
        code
    }
}

/// The values, and how often each counts if not once.
pub(crate) struct Weighted {
    pub values: Column,
    pub frequencies: Option<Column>,
}

pub(crate) fn evaluate(
    function: AggregateFunction,
    call: &Call,
    Weighted { values, frequencies }: &Weighted,
    descending: bool,
    ty: &Type,
    frames: FrameIter,
    context: Context,
) -> Result<Column> {
    let codes = Codes::dense(values, Direction { descending, nulls_first: true });
    let mut examples = vec![0; codes.count()];
    codes.values.iter().enumerate().for_each(|(position, code)| examples[*code as usize] = position);
    let fractions = fractions(function, call);
    let is_list = function != Median
        && call.args[usize::from(matches!(function, Percentile | PercentileApprox))].ty.element().is_some();
    let result = ty.element().filter(|_| is_list).map_or(ty, |element| &element.ty);
    let (mut counts, mut held) = (Counts(vec![0; examples.len() + 1]), 0..0);
    let frequencies = frequencies.as_ref().map(Column::ints);
    let frequency = |position: usize| frequencies.map_or(1, |frequencies| frequencies[position]);
    let (mut results, mut total) = (Vec::new(), 0);
    for frame in frames {
        let (leaving, entering) = step(&mut held, frame);
        if let Some(same) = results.last().filter(|_| leaving.is_empty() && entering.is_empty()) {
            results.push(Value::clone(same));
            continue;
        }
        for position in context.until_cancelled(leaving) {
            total -= frequency(position);
            counts.change(codes.values[position], -frequency(position));
        }
        for position in context.until_cancelled(entering) {
            total = with_frequency(total, frequency(position))?;
            counts.change(codes.values[position], frequency(position));
        }
        context.check_cancelled()?;
        if function == PercentileApprox && 2 * held.len() as i64 >= call.constant(2).int().max(3) {
            let error = Diagnostic::unsupported(format!("{} on {} values at this accuracy", call.name, held.len()));
            return Err(error
                .label("Spark's estimate depends on how its tasks are split")
                .help("use percentile, which is exact"));
        }
        let nth = |before: usize| values.get(examples[counts.select(before)]);
        let mut found =
            fractions.iter().map(|fraction| percentile(function, *fraction, total as usize, nth, &values.ty, result));
        results.push(match ty {
            _ if total == 0 || fractions.is_empty() => Value::Null,
            _ if is_list => found.collect::<Vec<_>>().into(),
            _ => found.next().into(),
        });
    }
    Ok(Column::from_values(ty, &results))
}

fn with_frequency(total: i64, frequency: i64) -> Result<i64> {
    if frequency < 0 {
        return Err(Diagnostic::new(format!("a value cannot count {frequency} times in percentile"))
            .help("filter out the rows with a negative frequency")
            .kind(ErrorKind::NegativeFrequency));
    }
    // Beyond this a double cannot tell one place from the next.
    total.checked_add(frequency).filter(|total| *total <= 1 << 53).ok_or_else(|| {
        Diagnostic::unsupported("frequencies that add up to more than 2^53").help("divide them all by one number")
    })
}

fn fractions(function: AggregateFunction, call: &Call) -> Vec<f64> {
    let at = usize::from(matches!(function, Percentile | PercentileApprox));
    let as_double = |value: &Value, ty: &Type| cast::cast(value, ty, &Type::Double).unwrap_or_default().double();
    match (function, call.args[at].ty.element()) {
        (Median, _) => vec![0.5],
        (_, Some(element)) => {
            call.constant(at).list().iter().map(|fraction| as_double(fraction, &element.ty)).collect()
        }
        (_, None) => vec![as_double(call.constant(at), &call.args[at].ty)],
    }
}

fn percentile(
    function: AggregateFunction,
    fraction: f64,
    count: usize,
    nth: impl Fn(usize) -> Value,
    from: &Type,
    to: &Type,
) -> Value {
    let reaching = ((fraction * count as f64).ceil() as usize).clamp(1, count) - 1;
    let number = |before: usize| match nth(before) {
        Value::Int(number) => number as f64,
        Value::Decimal(digits) => decimal::to_double(digits, from.scale()),
        value => value.double(),
    };
    let found = match function {
        PercentileApprox => return nth(reaching),
        PercentileDisc if from == to => return nth(reaching),
        PercentileDisc => number(reaching),
        PercentileLinear => {
            let place = (count - 1) as f64 * fraction;
            let [lower, higher] = [place.floor(), place.ceil()].map(|place| nth(place as usize));
            if *to == Type::Period {
                let (lower, higher) = (Period::of(&lower), Period::of(&higher));
                let step = higher.plus(lower.negated()).scaled(|part| part * place.fract());
                return step.and_then(|step| lower.plus(Period::of(&step)).value()).unwrap_or_default();
            }
            if place.fract() == 0.0 {
                lower.double()
            } else {
                lower.double() + place.fract() * (higher.double() - lower.double())
            }
        }
        _ => {
            let place = (count - 1) as f64 * fraction;
            let (lower, higher) = (number(place.floor() as usize), number(place.ceil() as usize));
            if lower == higher || place.fract() == 0.0 {
                lower
            } else {
                (place.ceil() - place) * lower + (place - place.floor()) * higher
            }
        }
    };
    if to.storage() == Storage::Double { found.into() } else { (found as i64).into() }
}

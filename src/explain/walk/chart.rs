//! A window over time: a value as a line over its input, or islands and sessions on a time line.

use std::ops::Range;

use itertools::Itertools;

use super::{Walk, cell, label};
use crate::diagnostic::{plural, printable};
use crate::plan::catalog::AggregateFunction;
use crate::value::datetime::MINUTE;
use crate::value::{Column, Type, Value, print};

/// Of a longer partition, those around the cursor are drawn.
const MOST_POINTS: usize = 120;
const MOST_LANES: usize = 4;

pub(crate) struct Chart {
    /// The first order key, or `row`.
    pub axis: String,
    /// Where it starts and ends, each with its label.
    pub ends: [(f64, String); 2],
    pub cursor: f64,
    pub kind: ChartKind,
}

pub(crate) enum ChartKind {
    /// The input and the result, and the stretch of the axis that the current frame covers.
    Lines { series: [Series; 2], frame: Option<[f64; 2]> },
    /// A lane for each partition.
    Runs(Vec<Lane>),
}

pub(crate) struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
    /// The current row's, unless that is NULL.
    pub current: Option<f64>,
}

pub(crate) struct Lane {
    pub name: String,
    pub runs: Vec<Run>,
    pub has_cursor: bool,
}

pub(crate) struct Run {
    /// Such as `session 2`.
    pub name: String,
    pub points: Vec<f64>,
    /// How long after the one before it starts. Empty for the first.
    pub gap: String,
}

fn number(column: &Column, row: usize) -> Option<f64> {
    match column.get(row) {
        Value::Int(count) => Some(count as f64),
        value if column.ty.is_numeric() && !value.is_null() => {
            print::cell(&value, &column.ty).parse().ok().filter(|number: &f64| number.is_finite())
        }
        _ => None,
    }
}

fn distance(length: f64, ty: &Type) -> String {
    let minutes = (length / MINUTE as f64) as usize;
    match ty {
        Type::Date => plural(length as usize, "day"),
        _ if !ty.is_timestamp() => ((length * 1e6).round() / 1e6).to_string(),
        _ if minutes == 0 => format!("{} s", length / 1e6),
        _ if minutes < 180 => format!("{minutes} min"),
        _ if minutes < 72 * 60 => format!("{} h", minutes / 60),
        _ => plural(minutes / (24 * 60), "day"),
    }
}

impl Walk {
    /// None where the values are no numbers, or the rows have no order.
    pub(crate) fn chart(&self, row: usize) -> Option<Chart> {
        let (keys, direction) = self.input.keys.order.first().filter(|_| row < self.height())?;
        let place = self.layout.place(self.position(row));
        let near = |all: Range<usize>, centre: usize| {
            let start = centre
                .saturating_sub(MOST_POINTS / 2)
                .clamp(all.start, all.end.saturating_sub(MOST_POINTS).max(all.start));
            start..all.end.min(start + MOST_POINTS)
        };
        let own = near(place.partition.clone(), place.position);
        let mut stretches = vec![own.clone()];
        let run_name = self.run_name(own.clone());
        if run_name.is_some() && own == place.partition {
            let first = place.partition_number / MOST_LANES * MOST_LANES;
            let partitions = (first..self.layout.partition_count().min(first + MOST_LANES))
                .map(|number| self.layout.partition(number));
            stretches = partitions.filter(|partition| partition.len() <= MOST_POINTS).collect();
        }
        let key = |position: usize| {
            number(keys, self.layout.row(position)).map(|key| if direction.descending { -key } else { key })
        };
        let is_measured = stretches.iter().cloned().flatten().all(|position| key(position).is_some());
        let x = |position: usize| {
            key(position)
                .filter(|_| is_measured)
                .unwrap_or_else(|| (position - self.layout.place(position).partition.start) as f64)
        };
        let (first, last) =
            stretches.iter().cloned().flatten().minmax_by(|a, b| x(*a).total_cmp(&x(*b))).into_option()?;
        let kind = match run_name {
            Some(noun) => ChartKind::Runs(
                stretches
                    .into_iter()
                    .map(|stretch| self.lane(stretch, noun, &x, is_measured.then_some(&keys.ty), place.position))
                    .collect(),
            ),
            None => {
                let input = self
                    .input
                    .arguments
                    .values
                    .first()
                    .filter(|values| values.ty.is_numeric() && self.values.ty.is_numeric())?;
                let series = |name: String, value: &dyn Fn(usize) -> Option<f64>| Series {
                    name,
                    points: own.clone().filter_map(|position| Some((x(position), value(position)?))).collect(),
                    current: value(place.position),
                };
                let name = self.call.output.name.split(" OVER (").next().unwrap_or_default();
                let series = [
                    series(label(self.call.call.args.first()?.written()), &|position| {
                        number(input, self.layout.row(position))
                    }),
                    series(printable(name), &|position| number(&self.values, position)),
                ];
                ChartKind::Lines {
                    series,
                    frame: self
                        .reach(&place)
                        .and_then(|reach| reach.within(own.clone()).ends())
                        .map(|ends| ends.map(x)),
                }
            }
        };
        let ends = [first, last].map(|position| (x(position), cell(keys, self.layout.row(position))));
        Some(Chart { axis: label(&self.call.spec.order[0].expr), ends, cursor: x(place.position), kind })
    }

    /// What a run of equal values is called, if the window makes such runs.
    fn run_name(&self, positions: Range<usize>) -> Option<&'static str> {
        if self.carried.as_ref().is_some_and(|carried| carried.is_island) {
            return Some("island");
        }
        let (frame, flags) = (&self.call.spec.frame, self.input.arguments.values.first()?);
        let is_running = self.call.call.function() == AggregateFunction::Sum.into()
            && !frame.start.is_bounded()
            && frame.end.rows() == Some(0);
        let is_flag = |position: usize| {
            flags.is_null(self.layout.row(position))
                || [Some(0.0), Some(1.0)].contains(&number(flags, self.layout.row(position)))
        };
        let are_flags = (0..self.height().min(MOST_POINTS)).chain(positions).all(is_flag);
        let is_session = self.input.keys.order[0].0.ty.is_timestamp() || self.call.output.name.contains("session");
        (is_running && are_flags).then_some(if is_session { "session" } else { "run" })
    }

    fn lane(
        &self,
        positions: Range<usize>,
        noun: &str,
        x: &dyn Fn(usize) -> f64,
        unit: Option<&Type>,
        cursor: usize,
    ) -> Lane {
        let island = self.carried.as_ref().filter(|carried| carried.is_island);
        let value = |position: &usize| {
            island.map_or_else(|| self.value(*position), |carried| carried.text(self.layout.row(*position)))
        };
        let run = |(value, own): (String, Vec<usize>)| Run {
            name: if island.is_some() { plural(own.len(), "row") } else { format!("{noun} {value}") },
            gap: unit
                .filter(|_| own[0] > positions.start)
                .map(|ty| distance(x(own[0]) - x(own[0] - 1), ty))
                .unwrap_or_default(),
            points: own.into_iter().map(x).collect(),
        };
        let runs =
            positions.clone().chunk_by(value).into_iter().map(|(value, own)| run((value, own.collect()))).collect();
        let first = self.layout.row(positions.start);
        Lane {
            name: self.input.keys.partition.iter().map(|key| cell(key, first)).join(", "),
            runs,
            has_cursor: positions.contains(&cursor),
        }
    }
}

impl Chart {
    /// Where `x` lies, from 0 to 1.
    pub(crate) fn share(&self, x: f64) -> f64 {
        let [(start, _), (end, _)] = self.ends;
        if end > start { (x - start) / (end - start) } else { 0.5 }
    }
}

/// The lowest and the highest value of two series, which are never the same.
pub(crate) fn extent(series: &[Series; 2]) -> [f64; 2] {
    match series.iter().flat_map(|series| &series.points).map(|(_, y)| *y).minmax().into_option() {
        Some((low, high)) if high > low => [low, high],
        other => other.map_or([0.0, 1.0], |(only, _)| [only - 1.0, only + 1.0]),
    }
}

/// For the side of a chart.
pub(crate) fn tick(value: f64) -> String {
    if value.abs() >= 1e9 { format!("{value:.1e}") } else { ((value * 100.0).round() / 100.0).to_string() }
}

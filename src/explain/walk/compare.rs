//! Two windows on the same rows: a call beside its telling twin, or beside any other.

use itertools::Itertools;
use polars_arrow::bitmap::Bitmap;

use super::{Explanation, Walk, label};
use crate::diagnostic::{Result, plural};
use crate::engine::Engine;
use crate::plan::catalog::{Function, WindowFunction};
use crate::plan::{Call, Exclusion, Expr, Frame, FrameUnit, Offset, Plan, SortKey, WindowCall};
use crate::value::{Column, Notation, Type};

/// The second window of a comparison.
pub(crate) struct Twin {
    pub walk: Walk,
    /// What sets each of the two apart, such as `ROWS` and `RANGE (default)`.
    pub label: String,
    pub own_label: String,
    /// The rows to which the two give different values.
    differing: Bitmap,
    /// The first row, in the first window's order, on which the two differ.
    pub first_difference: Option<usize>,
}

impl Twin {
    fn new(own: &Walk, walk: Walk, own_label: &str, label: &str) -> Self {
        let [mut a, mut b] = [own, &walk].map(Walk::by_row);
        // Numbers of different types are compared as numbers.
        if a.ty != b.ty && a.ty.is_numeric() && b.ty.is_numeric() {
            (a, b) = (as_doubles(&a), as_doubles(&b));
        }
        let differing = a.unlike(&b, |_, _| false);
        let first_difference = own.layout.rows().iter().map(|row| *row as usize).find(|row| differing.get_bit(*row));
        Self { walk, label: label.to_owned(), own_label: own_label.to_owned(), differing, first_difference }
    }

    /// A window that the user has typed.
    pub(crate) fn typed(own: &Walk, walk: Walk) -> Self {
        Self::new(own, walk, "this one", "the other")
    }

    /// The twins of `own`, those that show a difference on these rows first.
    pub(crate) fn telling(engine: &Engine, input: &Plan, own: &Walk) -> Result<Vec<Self>> {
        let twin = |(own_label, label, call): (String, String, WindowCall)| {
            Ok(Self::new(own, Walk::new(engine, input, &call)?, &own_label, &label))
        };
        let mut twins: Vec<Self> = variations(&own.call, input).into_iter().map(twin).collect::<Result<_>>()?;
        twins.sort_by_key(|twin| twin.first_difference.is_none());
        Ok(twins)
    }

    pub(crate) fn differs(&self, row: usize) -> bool {
        self.differing.get_bit(row)
    }

    /// A sentence on the first difference, and both calculations for `row`.
    pub(crate) fn explain(&self, own: &Walk, row: usize) -> Explanation {
        let sides = [(own, &self.own_label), (&self.walk, &self.label)];
        let gives = |row: usize| {
            sides.map(|(walk, label)| {
                let place = walk.layout.place(walk.position(row));
                let from = if walk.call.uses_frame() {
                    format!(" from {}", plural(walk.frame(&place).len(), "row"))
                } else {
                    String::new()
                };
                format!("{label} gives {}{from}", walk.value(place.position))
            })
        };
        let words = match self.first_difference {
            None => format!(
                "{} and {} agree on every row here. Other rows might set them apart.",
                self.own_label, self.label
            ),
            Some(first) => {
                let [a, b] = gives(first);
                // Only where both sort the same rows alike can a tie be the cause.
                let tied = sides.iter().all(|(walk, _)| {
                    !walk.call.spec.order.is_empty() && walk.layout.place(walk.position(first)).peers.len() > 1
                });
                let tie = if tied && own.layout.rows() == self.walk.layout.rows() { ", which is in a tie" } else { "" };
                format!(
                    "They differ on {} of {}. The first is row {}{tie}: {a}, and {b}.",
                    self.differing.set_bits(),
                    plural(own.height(), "row"),
                    first + 1
                )
            }
        };
        let calculation = |(walk, label): &(&Walk, &String)| {
            let place = walk.layout.place(walk.position(row));
            match walk.call.uses_frame() {
                true => format!("{label}: {}", walk.arithmetic(&place)),
                false => walk.explain_row(&place).words,
            }
        };
        // One sentence explains both rank and dense_rank.
        let arithmetic = sides.iter().filter(|_| row < own.height()).map(calculation).dedup().join("\n");
        Explanation { words, arithmetic, caution: String::new() }
    }
}

fn as_doubles(numbers: &Column) -> Column {
    let double = |row: usize| {
        Notation::Postgres.cast(&numbers.get(row), &numbers.ty, &Type::Double).unwrap_or_default().double()
    };
    Column::from_doubles(&Type::Double, (0..numbers.len()).map(double).collect(), numbers.validity().cloned())
}

/// The calls that differ from `call` in one part, each after the labels for the two.
fn variations(call: &WindowCall, input: &Plan) -> Vec<(String, String, WindowCall)> {
    use WindowFunction::*;
    let (spec, mut found) = (&call.spec, Vec::new());
    let mut vary = |own: &str, other: &str, change: &dyn Fn(&mut WindowCall)| {
        let mut varied = call.clone();
        change(&mut varied);
        found.push((own.to_owned(), other.to_owned(), varied));
    };
    let siblings: &[WindowFunction] = match call.call.function() {
        Function::Window(RowNumber) => &[Rank, DenseRank],
        Function::Window(Rank) => &[DenseRank, RowNumber],
        Function::Window(DenseRank) => &[Rank, RowNumber],
        Function::Window(PercentRank) => &[CumeDist],
        Function::Window(CumeDist) => &[PercentRank],
        Function::Window(Lag) => &[Lead],
        Function::Window(Lead) => &[Lag],
        _ => &[],
    };
    if call.call.skips_nulls() {
        vary("IGNORE NULLS", "with NULLs", &|call| call.call.ignore_nulls = None);
    }
    for sibling in siblings {
        let other = Call::new(*sibling, call.call.args.clone());
        vary(call.call.name, other.name, &|call| {
            call.call = Call { ignore_nulls: call.call.ignore_nulls, ..other.clone() }
        });
    }
    if spec.frame.excludes() && call.uses_frame() {
        vary(&spec.frame.exclusion.to_string(), "no EXCLUDE", &|call| call.spec.frame.exclusion = Exclusion::NoOthers);
    }
    let any_frame = call.uses_frame() && call.call.within_group.is_empty() && call.call.name != "median";
    if any_frame && !spec.order.is_empty() && !spec.frame.is_whole_partition() {
        let own = format!("{}{}", spec.frame.unit, if spec.frame_implied { " (default)" } else { "" });
        if let Some(frame) = other_unit(call) {
            vary(&own, &frame.unit.to_string(), &|call| call.spec.frame = frame.clone());
        }
        if spec.frame_implied
            && matches!(call.call.function(), Function::Aggregate(_))
            && !call.call.name.starts_with("last")
        {
            vary("with order", "no order", &|call| {
                (call.spec.order, call.spec.frame) = (Vec::new(), Frame::whole_partition())
            });
        } else {
            vary("this frame", "all rows", &|call| call.spec.frame = Frame::whole_partition());
        }
    } else if any_frame && !spec.order.is_empty() {
        vary("all rows", "default frame", &|call| call.spec.frame = Frame::implied(true));
    }
    let free: Vec<Expr> = input
        .columns
        .iter()
        .map(|column| column.expr(&call.span))
        .filter(|column| !spec.partition.contains(column))
        .collect();
    let is_dated = |column: &&Expr| column.ty.is_datetime() || label(column).contains("date");
    if let Some(key) = free.iter().find(is_dated).or(free.last()).filter(|_| any_frame && spec.order.is_empty()) {
        let order = vec![SortKey {
            null_order: call.span.dialect.rules().null_order,
            ..SortKey::ascending(key.clone(), &call.span)
        }];
        vary("no order", &format!("by {}", label(key)), &|call| {
            (call.spec.order, call.spec.frame) = (order.clone(), Frame::implied(true))
        });
    }
    if !spec.partition.is_empty() {
        vary("partitioned", "no partition", &|call| call.spec.partition.clear());
    } else if let Some(key) = free.iter().find(|column| column.ty.is_text()) {
        vary("no partition", &format!("per {}", label(key)), &|call| call.spec.partition = vec![key.clone()]);
    }
    found
}

/// The same bounds counted in the other unit, where they can be: 2 rows for 2 days, or the reverse.
fn other_unit(call: &WindowCall) -> Option<Frame> {
    let (frame, order) = (&call.spec.frame, &call.spec.order);
    let convert = |offset: &Offset| match (frame.unit, &offset.ty, &order[..]) {
        (FrameUnit::Range, Type::Interval(_, unit), _) => {
            Ok(Offset { value: (offset.value.int() / unit.size()).into(), ty: Type::Int, ..offset.clone() })
        }
        (FrameUnit::Range, ty, _) if ty.is_integer() && offset.value.int().abs() < 1 << 31 => Ok(offset.clone()),
        (FrameUnit::Groups, ..) => Ok(offset.clone()),
        (FrameUnit::Rows, _, [key]) if matches!(key.expr.ty, Type::Int | Type::BigInt) => Ok(offset.clone()),
        // Only Spark measures along a date by a bare number.
        (FrameUnit::Rows, _, [key]) if key.expr.ty == Type::Date && call.span.dialect.is_spark() => Ok(offset.clone()),
        _ => Err(()),
    };
    let unit = match frame.unit {
        FrameUnit::Rows => FrameUnit::Range,
        FrameUnit::Range | FrameUnit::Groups => FrameUnit::Rows,
    };
    Some(Frame {
        unit,
        start: frame.start.try_map(convert).ok()?,
        end: frame.end.try_map(convert).ok()?,
        exclusion: frame.exclusion,
    })
}

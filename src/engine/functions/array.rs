//! Arrays and structs.

use foldhash::HashSet;
use itertools::Itertools;

use super::{Args, bounded_length};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::plan::catalog::ArrayFunction;
use crate::value::datetime::{self, DAY};
use crate::value::{Fault, OnFault, Type, Value, order};

pub(crate) fn apply(function: ArrayFunction, args: &Args) -> Result<Value, Fault> {
    use ArrayFunction::*;
    let takes_array = !matches!(function, Array | Struct | NamedStruct | Repeat | Sequence | Chain);
    let items = args.first().filter(|_| takes_array).map_or(&[][..], Value::list);
    let known = || items.iter().filter(|item| !item.is_null());
    let others = || args[1].list().iter().collect::<HashSet<_>>();
    Ok(match function {
        Array | Struct => args.to_vec().into(),
        NamedStruct => list(args.iter().skip(1).step_by(2)),
        Size if args[0].is_null() => (args.call.on_fault == OnFault::Lenient).then_some(-1).into(),
        Size | ArraySize => (items.len() as i64).into(),
        Contains if items.contains(&args[1]) => true.into(),
        Contains => (!items.contains(&Value::Null)).then_some(false).into(),
        Position => items.iter().position(|item| *item == args[1]).map_or(0, |at| at as i64 + 1).into(),
        ElementAt | TryElementAt if matches!(args.ty(0), Type::Map(_)) => super::map::get(&args[0], &args[1]),
        ElementAt => element_at(items, args[1].int())?,
        TryElementAt => super::or_null(element_at(items, args[1].int()))?,
        Get => usize::try_from(args[1].int()).ok().and_then(|at| items.get(at)).cloned().into(),
        Subscript => usize::try_from(args[1].int() - 1).ok().and_then(|at| items.get(at)).cloned().into(),
        Length => (args[1].int() == 1 && !items.is_empty()).then_some(items.len() as i64).into(),
        Without if args[0].is_null() => Value::Null,
        Without => list(items.iter().filter(|item| !order::equal(item, &args[1], args.ty(1)))),
        Chain if (0..2).all(|at| args[at].is_null() && args.ty(at) == args.result) => Value::Null,
        Chain => {
            bounded_length(args.iter().map(weight).sum())?;
            list((0..2).flat_map(|at| if args.ty(at) == args.result { args[at].list() } else { &args[at..=at] }))
        }
        Slice => slice(items, args[1].int(), args[2].int())?,
        SortArray if args[1].is_true() => list(items.iter().sorted()),
        SortArray => list(items.iter().sorted().rev()),
        ArraySort => list(items.iter().sorted_by_key(|item| (item.is_null(), *item))),
        Distinct => list(items.iter().unique()),
        Min => known().min().cloned().into(),
        Max => known().max().cloned().into(),
        Join => {
            let shown = items.iter().filter_map(|item| if item.is_null() { args.get(2) } else { Some(item) });
            super::text::join(shown.map(Value::text), args[1].text())?
        }
        Union => list(items.iter().chain(args[1].list()).unique()),
        Intersect | Except => {
            let others = others();
            list(items.iter().unique().filter(|item| others.contains(item) == (function == Intersect)))
        }
        Overlap if items.is_empty() || args[1].list().is_empty() => false.into(),
        Overlap if !others().is_disjoint(&known().collect()) => true.into(),
        Overlap => (!items.iter().chain(args[1].list()).any(Value::is_null)).then_some(false).into(),
        Remove => list(items.iter().filter(|item| **item != args[1])),
        Compact => list(known()),
        Append | Prepend if args[0].is_null() => Value::Null,
        Append => list(items.iter().chain([&args[1]])),
        Prepend => list([&args[1]].into_iter().chain(items)),
        Repeat if args[1].is_null() => Value::Null,
        Repeat => {
            let count = bounded_length(args[1].int().into())?;
            bounded_length(count as i128 * weight(&args[0]))?;
            vec![args[0].clone(); count].into()
        }
        Zip => {
            let longest = args.iter().map(|array| array.list().len()).max().unwrap_or(0);
            let row = |at: usize| list(args.iter().map(|array| array.list().get(at).unwrap_or(&Value::Null)));
            (0..longest).map(row).collect_vec().into()
        }
        Flatten if items.contains(&Value::Null) => Value::Null,
        Flatten => list(items.iter().flat_map(Value::list)),
        Sequence => sequence(args)?,
    })
}

pub(crate) fn list<'a>(items: impl IntoIterator<Item = &'a Value>) -> Value {
    Value::List(items.into_iter().cloned().collect())
}

/// The elements and characters in a value, at any depth.
pub(crate) fn weight(value: &Value) -> i128 {
    let (bytes, items) = value.contents();
    (bytes as i128 + items.iter().map(weight).sum::<i128>()).max(1)
}

/// The index for a position that counts from 1, or from the end if it is negative.
pub(crate) fn index(position: i64, length: usize) -> Result<Option<usize>, Fault> {
    if position == 0 {
        let error = Diagnostic::new("there is no position 0").help("the first is 1, and the last is -1");
        return Err(error.kind(ErrorKind::PositionZero).into());
    }
    let at = if position > 0 { position - 1 } else { length as i64 + position };
    Ok(usize::try_from(at).ok().filter(|at| *at < length))
}

fn element_at(items: &[Value], position: i64) -> Result<Value, Fault> {
    index(position, items.len())?.map(|at| items[at].clone()).ok_or_else(|| {
        let error = Diagnostic::new(format!("there is no element {position} in an array of {}", items.len()));
        Fault::or_null(error.help("try_element_at gives NULL for a missing one").kind(ErrorKind::NoSuchElement))
    })
}

fn slice(items: &[Value], start: i64, length: i64) -> Result<Value, Fault> {
    let length = usize::try_from(length).map_err(|_| {
        Diagnostic::new(format!("a slice cannot have the length {length}"))
            .help("give a length of 0 or more, as in greatest(length, 0)")
            .kind(ErrorKind::BadArgument)
    })?;
    let start = index(start, items.len()).map_err(|fault| fault.error.kind(ErrorKind::BadArgument))?;
    Ok(list(items.iter().skip(start.unwrap_or(items.len())).take(length)))
}

/// Each element is counted from the start, so that month ends do not drift: Jan 31, Feb 28, Mar 31.
fn sequence(args: &Args) -> Result<Value, Fault> {
    let by_months = args.len() == 3 && args.ty(2).is_year_month();
    let grain = if *args.ty(0) == Type::Date { DAY } else { 1 };
    let [start, stop] = [0, 1].map(|at| i128::from(args[at].int()) * i128::from(grain));
    let one = if args.ty(0).is_datetime() { DAY } else { 1 };
    let step = i128::from(args.get(2).map_or(if start <= stop { one } else { -one }, Value::int));
    if start != stop && step.signum() != (stop - start).signum() {
        return Err(Diagnostic::new("the step of this sequence does not lead from its start to its stop")
            .help("give the step the other sign, or leave out such rows with a condition")
            .into());
    }
    if grain == DAY && !by_months && step.abs() < i128::from(DAY) {
        return Err(Diagnostic::new("a sequence of dates needs a step of a day or more")
            .help("cast the bounds to timestamps")
            .into());
    }
    let shortest = if by_months { step * i128::from(28 * DAY) } else { step };
    let mut items = Vec::new();
    for count in 0..bounded_length((stop - start).checked_div(shortest).unwrap_or(0) + 1)? {
        let distance = step * count as i128;
        let item = if by_months {
            let start = i64::try_from(start).map_err(|_| datetime::out_of_range())?;
            datetime::add_months_to_timestamp(start, distance as i64)?.into()
        } else {
            start + distance
        };
        if (item - stop) * step.signum() > 0 {
            break;
        }
        items.push(Value::Int(item.div_euclid(grain.into()) as i64));
    }
    Ok(items.into())
}

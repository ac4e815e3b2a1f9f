//! Frames that are not as long as they were meant to be.

use itertools::Itertools;

use crate::explain::pitfalls::usage::words;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::{Change, spelt};
use crate::plan::{Bound, Expr, Frame, FrameUnit};
use crate::value::datetime::DAY;
use crate::value::{Type, Value};

const SECONDS_A_DAY: i64 = 86_400;

pub(crate) const DAYS_ON_SECONDS: Pitfall = Pitfall {
    id: "days-on-seconds",
    explanation: "\
        A RANGE offset is in the units of the order key. A time that is cast to a number counts seconds, so 6 means \
        six seconds, and on daily rows each frame holds one day. Multiply the days by 86400.",
    check: days_on_seconds,
};

pub(crate) const ONE_TOO_LONG: Pitfall = Pitfall {
    id: "frame-one-too-long",
    explanation: "\
        A frame includes both of its ends. From 7 days before to the current row is therefore 8 days, and 3 PRECEDING \
        is 4 rows. For a week, start 6 days before.",
    check: one_too_long,
};

fn days_on_seconds(subject: &Subject) -> Option<Evidence> {
    let (spec, (key, _)) = (&subject.call.spec, subject.keys().order.first()?);
    let is_time = |part: &Expr| part.ty == Type::Date || part.ty.is_timestamp();
    let is_midnight = |value: Value| {
        matches!(value, Value::Null) || matches!(value, Value::Int(seconds) if seconds % SECONDS_A_DAY == 0)
    };
    let is_from_time = || spec.order[0].expr.find(is_time).is_some() || subject.query.parts().any(is_time);
    if !spec.frame.has_range_offset() || !key.ty.is_integer() || !is_from_time() || !key.values().all(is_midnight) {
        return None;
    }
    let in_seconds = |days: &String| {
        days.parse::<i64>().ok().filter(|days| *days < 1000).map(|days| (days * SECONDS_A_DAY).to_string()).ok_or(())
    };
    let frame = spelt(&spec.frame).try_map(in_seconds).ok()?;
    let place = subject.walk.layout.places().find(|place| place.peers.start > place.partition.start)?;
    let row = subject.walk.layout.row(place.position);
    Some(Evidence {
        row: Some(row),
        headline: "The key counts seconds, so no frame reaches another day".to_owned(),
        message: format!(
            "The key {} counts seconds, and days are {SECONDS_A_DAY} of them apart. So {} never reaches another day: {} gets {}.",
            subject.key_name(0),
            spec.frame,
            subject.row_name(row),
            subject.walk.value(place.position),
        ),
        fix: subject.fix(format!("Multiply the offsets by {SECONDS_A_DAY}"), &[Change::Frame(Some(frame))]),
        covers: &["empty-frame"],
    })
}

fn one_too_long(subject: &Subject) -> Option<Evidence> {
    let (frame, (key, _), walk) = (spelt(&subject.call.spec.frame), subject.keys().order.first()?, &subject.walk);
    let Bound::Preceding(offset) = &frame.start else { return None };
    let digits = offset.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).exactly_one().ok()?;
    let size: i64 =
        digits.parse().ok().filter(|_| subject.call.uses_frame() && subject.call.spec.frame.end.rows() == Some(0))?;
    let (name, length) = subject.usage.copies.iter().find_map(|column| {
        let own = words(&column.name);
        let length =
            own.iter().filter_map(|word| word.parse::<i64>().ok()).exactly_one().ok().filter(|length| *length > 1)?;
        let is_rows = frame.unit == FrameUnit::Rows
            && size == length
            && !own.iter().any(|word| word.starts_with("prec") || word.starts_with("prev"));
        let is_days = own.iter().any(|word| ["d", "day", "days"].contains(&word.as_str()))
            && (size == length || Some(size) == length.checked_mul(SECONDS_A_DAY));
        (is_rows || (is_days && frame.unit == FrameUnit::Range)).then_some((&column.name, length))
    })?;
    let (step, noun) = (size / length, if frame.unit == FrameUnit::Rows { "rows" } else { "days" });
    let distance = size.checked_mul(if key.ty.is_timestamp() { DAY } else { 1 })?;
    let place = walk.layout.places().find(|place| {
        let Some([first, last]) = walk.frame(place).ends() else { return false };
        match [first, last].map(|position| key.get(walk.layout.row(position))) {
            _ if frame.unit == FrameUnit::Rows => (last - first) as i64 == length,
            [Value::Int(first), Value::Int(last)] => first.abs_diff(last) == distance.unsigned_abs(),
            _ => false,
        }
    })?;
    let (row, shorter) =
        (walk.layout.row(place.position), Bound::Preceding(offset.replacen(digits, &(size - step).to_string(), 1)));
    Some(Evidence {
        row: Some(row),
        headline: format!("This frame holds {} {noun}, not {length}", length + 1),
        message: format!(
            "The name {} says {length}, but a frame includes both of its ends, so this one holds {} {noun}: {} gets {}.",
            crate::diagnostic::printable(name),
            length + 1,
            subject.row_name(row),
            walk.value(place.position),
        ),
        fix: subject.fix(
            format!("Start {} {noun} before", length - 1),
            &[Change::Frame(Some(Frame { start: shorter, ..frame.clone() }))],
        ),
        ..Evidence::default()
    })
}

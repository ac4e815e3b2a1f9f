//! The picture of a RANGE offset: the order key's values on a line, so that gaps show.

use super::Walk;
use super::search::first_where;
use super::sheet::{Cell, Tone};
use crate::engine::window::{Place, range_limit};
use crate::plan::Bound;
use crate::value::{Type, Value, decimal, print};

/// Values on the line, from left to right. In a descending order they are negated.
struct Axis {
    low: f64,
    high: f64,
    cells: usize,
}

impl Axis {
    fn cell(&self, value: f64) -> usize {
        let share = if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.5 };
        (share.clamp(0.0, 1.0) * (self.cells - 1) as f64).round() as usize
    }
}

impl Walk {
    /// Three lines of at most `width` cells: values, a dot for each row, and the frame. None where there is no line
    /// to draw, as for a NULL key.
    pub(crate) fn number_line(&self, place: &Place, width: usize) -> Option<[Cell; 3]> {
        let frame = &self.call.spec.frame;
        let (keys, direction) = self.input.keys.order.first().filter(|_| frame.has_range_offset() && width >= 20)?;
        let sign = if direction.descending { -1.0 } else { 1.0 };
        let number = |value: &Value| match value {
            Value::Int(number) => Some(sign * *number as f64),
            Value::Decimal(digits) => Some(sign * decimal::to_double(*digits, keys.ty.scale())),
            Value::Double(number) if number.is_finite() => Some(sign * number),
            _ => None,
        };
        let key = |position: usize| keys.get(self.layout.row(position));
        let (own, here) = (key(place.position), number(&key(place.position))?);
        let limit = |bound: &Bound| {
            range_limit(&own, &keys.ty, bound, direction.descending).ok().filter(|_| bound.is_bounded())
        };
        let limits = [limit(&frame.start), limit(&frame.end)];
        let [start, end] = limits.each_ref().map(|limit| limit.as_ref().and_then(number));

        // The first position whose key is beyond `value`. NULL, NaN and the infinities lie off either end.
        let beyond = |passed: &dyn Fn(f64) -> bool| {
            first_where(place.partition.clone(), |at| number(&key(at)).map_or(at > place.position, passed))
        };
        let (first, last) = (beyond(&|_| true), beyond(&|_| false) - 1);
        let (near, far) = [start, end]
            .into_iter()
            .flatten()
            .fold((here, here), |(low, high), value| (low.min(value), high.max(value)));
        let margin = 4.0 * (far - near).max(1.0);
        let (low, high) =
            (number(&key(first))?.max(near - margin).min(near), number(&key(last))?.min(far + margin).max(far));
        let whole_steps = (keys.ty.is_integer() || keys.ty == Type::Date).then_some((high - low) as usize);
        let pitch = whole_steps.map(|steps| ((width - 4) / steps.max(1)).min(5)).filter(|pitch| *pitch >= 1);
        let axis =
            Axis { low, high, cells: pitch.zip(whole_steps).map_or(width - 4, |(pitch, steps)| pitch * steps + 1) };

        let mut lines = [(); 3].map(|()| vec![' '; width]);
        let mut position = beyond(&|value| value >= low);
        for (cell, glyph) in lines[1].iter_mut().enumerate().take(axis.cells) {
            let next = beyond(&|value| value > high || (value >= low && axis.cell(value) > cell));
            *glyph = match next.saturating_sub(position) {
                0 => '─',
                1 => '●',
                _ => '◉',
            };
            position = next;
        }
        let (left, right) =
            (start.map_or(0, |start| axis.cell(start)), end.map_or(axis.cells - 1, |end| axis.cell(end)));
        (left..=right).for_each(|cell| lines[2][cell] = '━');
        lines[2][left] = if start.is_some() { '[' } else { '‹' };
        lines[2][right] = if end.is_some() { ']' } else { '›' };
        let cursor = axis.cell(here);
        if cursor == right && end.is_some() {
            lines[2][cursor + 1] = ']';
        }
        lines[2][cursor] = '▲';

        let each_step = pitch.is_some_and(|pitch| pitch >= 3);
        let steps = (low as i64..=high as i64).take_while(|_| each_step).map(|step| Value::Int(step * sign as i64));
        let named = [Some(own.clone()), limits[0].clone(), limits[1].clone(), Some(key(first)), Some(key(last))];
        for value in named.into_iter().flatten().chain(steps) {
            if let Some(at) = number(&value).filter(|at| (low..=high).contains(at)) {
                write_if_free(&mut lines[0], axis.cell(at), &tick(&value, &keys.ty, each_step, high - low));
            }
        }
        let [values, dots, frame] = lines.map(|line| line.into_iter().collect::<String>().trim_end().to_owned());
        Some([Cell::new(values, Tone::Faint), Cell::new(dots, Tone::Plain), Cell::new(frame, Tone::Frame)])
    }
}

/// A value as a label: of a date the day, and of a timestamp the time, where that tells them apart.
fn tick(value: &Value, ty: &Type, each_step: bool, extent: f64) -> String {
    let text = print::cell(value, ty);
    let part = |range: std::ops::Range<usize>| text.get(range).unwrap_or(&text).to_owned();
    match ty {
        Type::Date if each_step => part(8..10).trim_start_matches('0').to_owned(),
        _ if ty.is_timestamp() && extent < 3e8 => part(11..19),
        _ if ty.is_timestamp() && extent < 864e8 => part(11..16),
        _ if ty.is_timestamp() => part(5..16),
        _ => text,
    }
}

/// Writes `label` at `cell` if that leaves a space between it and the labels that are there.
fn write_if_free(line: &mut [char], cell: usize, label: &str) {
    let length = label.chars().count();
    let start = cell.saturating_sub((length.max(1) - 1) / 2).min(line.len().saturating_sub(length));
    if length <= line.len()
        && line[start.saturating_sub(1)..line.len().min(start + length + 1)].iter().all(|c| *c == ' ')
    {
        line[start..].iter_mut().zip(label.chars()).for_each(|(cell, c)| *cell = c);
    }
}

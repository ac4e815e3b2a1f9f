//! Values as the text that Spark prints.

use std::fmt::{Display, LowerExp};

use itertools::Itertools;

use super::{Type, Value, datetime, interval};
use crate::value::numeric;

/// A cell of `show()`.
pub(crate) fn cell(value: &Value, ty: &Type) -> String {
    spell(value, ty, Style::Cell)
}

/// `CAST(value AS STRING)`, which differs from [`cell`] only in a NULL inside an array or struct.
pub(crate) fn text(value: &Value, ty: &Type) -> String {
    spell(value, ty, Style::Text)
}

/// The same outside ANSI mode, where a decimal below 0.000001 has an exponent, as in `1.5E-8`.
pub(crate) fn text_with_exponents(value: &Value, ty: &Type) -> String {
    spell(value, ty, Style::Exponents)
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Cell,
    Text,
    Exponents,
}

fn spell(value: &Value, ty: &Type, style: Style) -> String {
    match (value, ty) {
        (Value::Null, _) => if style == Style::Cell { "NULL" } else { "null" }.to_owned(),
        (Value::Bool(truth), _) => truth.to_string(),
        (Value::Int(days), Type::Date) => {
            datetime::date(*days).map_or_else(|_| format!("day {days}"), |date| date.to_string())
        }
        (Value::Int(micros), Type::Timestamp | Type::TimestampNtz) => timestamp(*micros),
        (Value::Int(amount), Type::Interval(first, last)) => interval::print(*amount, *first, *last),
        (Value::Int(micros), Type::Time) => time(*micros),
        (Value::Int(number), _) => number.to_string(),
        (Value::Decimal(_), Type::Period) => super::Period::of(value).to_string(),
        (Value::Text(_), Type::Numeric(Some(shown))) => {
            numeric::text(&numeric::rounded(&numeric::of(value, ty), (*shown).into()))
        }
        (Value::Double(number), Type::Float) => {
            java_number(*number as f32, (1e-3..1e7).contains(&(*number as f32).abs()))
        }
        (Value::Double(number), _) => java_number(number, (1e-3..1e7).contains(&number.abs())),
        (Value::Decimal(digits), _) => {
            let after_first = digits.unsigned_abs().checked_ilog10().unwrap_or(0) as usize;
            match usize::from(ty.scale()).saturating_sub(after_first) {
                exponent @ 7.. if style == Style::Exponents => {
                    format!("{}E-{exponent}", fixed_point(*digits, after_first))
                }
                _ => fixed_point(*digits, ty.scale().into()),
            }
        }
        (Value::Text(text), _) => text.clone(),
        (Value::List(items), Type::Struct(fields)) => {
            format!(
                "{{{}}}",
                items.iter().zip(fields.iter()).map(|(item, field)| spell(item, &field.ty, style)).join(", ")
            )
        }
        (_, Type::Map(entry)) => {
            let pair =
                |(key, value)| format!("{} -> {}", spell(key, &entry[0].ty, style), spell(value, &entry[1].ty, style));
            format!("{{{}}}", value.entries().map(pair).join(", "))
        }
        (Value::List(items), _) => {
            let element = ty.element().map_or(ty, |element| &element.ty);
            format!("[{}]", items.iter().map(|item| spell(item, element, style)).join(", "))
        }
    }
}

fn timestamp(micros: i64) -> String {
    let Ok(moment) = datetime::timestamp(micros) else { return format!("microsecond {micros}") };
    let text = moment.to_string();
    if text.contains('.') { text.trim_end_matches('0').to_owned() } else { text }
}

/// `09:30:00`, `-100:00:00` or `00:00:01.5`.
pub(crate) fn time(micros: i64) -> String {
    let (seconds, fraction) = (micros.unsigned_abs() / 1_000_000, micros.unsigned_abs() % 1_000_000);
    let fraction = format!(".{fraction:06}");
    let (sign, fraction) = (if micros < 0 { "-" } else { "" }, fraction.trim_end_matches('0').trim_end_matches('.'));
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn fixed_point(digits: i128, scale: usize) -> String {
    let mut text = format!("{digits:0width$}", width = scale + 1 + usize::from(digits < 0));
    if scale > 0 {
        text.insert(text.len() - scale, '.');
    }
    text
}

/// Java's `Double.toString`, which has an exponent unless the number is of `middling` size, or zero.
fn java_number(number: impl Display + LowerExp, middling: bool) -> String {
    let with_point = |digits: String| if digits.contains('.') { digits } else { digits + ".0" };
    if middling {
        return with_point(number.to_string());
    }
    let scientific = format!("{number:e}");
    match scientific.split_once('e') {
        None => scientific.replace("inf", "Infinity"),
        Some((zero, "0")) => with_point(zero.to_owned()),
        Some((mantissa, exponent)) => format!("{}E{exponent}", with_point(mantissa.to_owned())),
    }
}

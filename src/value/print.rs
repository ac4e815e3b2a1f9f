//! Values as the text that Spark prints.

use itertools::Itertools;

use super::{Type, Value, datetime, decimal, interval};

/// A cell of `show()`.
pub(crate) fn cell(value: &Value, ty: &Type) -> String {
    spell(value, ty, "NULL")
}

/// `CAST(value AS STRING)`, which differs from [`cell`] only in a NULL inside an array or struct.
pub(crate) fn text(value: &Value, ty: &Type) -> String {
    spell(value, ty, "null")
}

fn spell(value: &Value, ty: &Type, null: &str) -> String {
    match (value, ty) {
        (Value::Null, _) => null.to_owned(),
        (Value::Bool(truth), _) => truth.to_string(),
        (Value::Int(days), Type::Date) => datetime::date(*days).map_or(format!("day {days}"), |date| date.to_string()),
        (Value::Int(micros), Type::Timestamp | Type::TimestampNtz) => timestamp(*micros),
        (Value::Int(amount), Type::Interval(first, last)) => interval::print(*amount, *first, *last),
        (Value::Int(number), _) => number.to_string(),
        (Value::Double(number), Type::Float) => java_number(&format!("{:e}", *number as f32)),
        (Value::Double(number), _) => java_number(&format!("{number:e}")),
        (Value::Decimal(digits), _) => decimal::exact(*digits, ty.scale()).to_plain_string(),
        (Value::Text(text), _) => text.clone(),
        (Value::List(items), Type::Struct(fields)) => {
            format!(
                "{{{}}}",
                items.iter().zip(fields.iter()).map(|(item, field)| spell(item, &field.ty, null)).join(", ")
            )
        }
        (_, Type::Map(entry)) => {
            let pair =
                |(key, value)| format!("{} -> {}", spell(key, &entry[0].ty, null), spell(value, &entry[1].ty, null));
            format!("{{{}}}", value.entries().map(pair).join(", "))
        }
        (Value::List(items), _) => {
            let element = ty.element().map_or(ty, |element| &element.ty);
            format!("[{}]", items.iter().map(|item| spell(item, element, null)).join(", "))
        }
    }
}

fn timestamp(micros: i64) -> String {
    let Ok(moment) = datetime::timestamp(micros) else { return format!("microsecond {micros}") };
    let text = moment.to_string();
    if text.contains('.') { text.trim_end_matches('0').to_owned() } else { text }
}

/// Java's `Double.toString`, from Rust's shortest scientific form.
fn java_number(scientific: &str) -> String {
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return scientific.replace("inf", "Infinity") };
    let with_point = |digits: &str| if digits.contains('.') { digits.to_owned() } else { format!("{digits}.0") };
    match (exponent.parse::<i32>(), decimal::parse(scientific)) {
        (Ok(0), _) => with_point(mantissa),
        (Ok(-3..7), Some(number)) => with_point(&number.to_plain_string()),
        _ => format!("{}E{exponent}", with_point(mantissa)),
    }
}

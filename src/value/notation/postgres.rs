//! PostgreSQL's text for each type, and its casts.

use itertools::Itertools;

use super::{convert, not_a_label, postgres_dates, written_out};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::value::{Fault, Notation, Type, Value, decimal, numeric, print};

pub(super) fn print(value: &Value, ty: &Type) -> String {
    match (value, ty) {
        (Value::Bool(truth), _) => if *truth { "t" } else { "f" }.to_owned(),
        (Value::Int(_), Type::Timestamp) => print::cell(value, ty) + "+00",
        (Value::Double(number), Type::Float) if number.is_finite() => float(&format!("{:e}", *number as f32), 6),
        (Value::Double(number), _) if number.is_finite() => float(&format!("{number:e}"), 15),
        (Value::List(items), Type::Array(element)) => {
            format!("{{{}}}", items.iter().map(|item| array_item(item, &element.ty)).join(","))
        }
        _ => print::cell(value, ty),
    }
}

/// It has an exponent from so many `digits` before the point.
fn float(scientific: &str, digits: i32) -> String {
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    match exponent.parse::<i32>().unwrap_or(0) {
        0 => mantissa.to_owned(),
        exponent if (-4..digits).contains(&exponent) => written_out(scientific),
        exponent => format!("{mantissa}e{exponent:+03}"),
    }
}

fn array_item(item: &Value, ty: &Type) -> String {
    let text = print(item, ty);
    let is_plain = !text.is_empty()
        && !text.eq_ignore_ascii_case("null")
        && !text.contains(|c: char| c.is_ascii_whitespace() || "{},\"\\".contains(c));
    match item {
        Value::Null | Value::List(_) => text,
        _ if is_plain => text,
        _ => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
    }
}

pub(super) fn cast(value: &Value, from: &Type, to: &Type) -> Result<Value, Fault> {
    let pads = |ty: &Type| ty.collation().is_some_and(|collation| collation.pads);
    match (value, to) {
        (Value::Text(text), _) if pads(from) && !pads(to) => read(text.trim_end_matches(' '), to),
        (Value::Text(text), _) if from.is_text() => read(text, to),
        (Value::Bool(truth), _) if to.is_text() => read(&truth.to_string(), to),
        _ if to.is_text() => read(&print(value, from), to),
        (Value::List(items), Type::Array(to)) => items
            .iter()
            .map(|item| Notation::Postgres.cast(item, &from.parts()[0].ty, &to.ty))
            .try_collect()
            .map(Value::List),
        // Only the digits that the float is sure to have are kept.
        (Value::Double(number), Type::Decimal(..) | Type::Numeric(_)) if number.is_finite() => {
            let digits = if *from == Type::Float { format!("{number:.5e}") } else { format!("{number:.14e}") };
            numeric::fit(&decimal::parse(&digits).unwrap_or_default().normalized(), to)
        }
        _ => convert(value, from, to),
    }
}

fn read(text: &str, to: &Type) -> Result<Value, Fault> {
    let (trimmed, lower) = (text.trim_ascii(), text.trim_ascii().to_ascii_lowercase());
    let cut = |length: u32| text.chars().take(length as usize).collect::<String>();
    let is_rare = || {
        let word = lower.trim_start_matches(['+', '-']);
        ["nan", "inf", "0x", "0o", "0b"].iter().any(|start| word.starts_with(start)) || word.contains('_')
    };
    let parsed: Option<Value> = match to {
        Type::Enum(labels) if labels.position(text).is_none() => return Err(not_a_label(text, labels)),
        Type::Varchar(Some(length)) => Some(cut(*length).into()),
        Type::Char(length) => {
            let padded = text.chars().chain(std::iter::repeat(' '));
            Some(padded.take(*length as usize).collect::<String>().into())
        }
        _ if to.is_text() => Some(text.into()),
        Type::Boolean => {
            let abbreviates = |words: [&str; 2]| !lower.is_empty() && words.iter().any(|word| word.starts_with(&lower));
            let yes = abbreviates(["true", "yes"]) || ["on", "1"].contains(&lower.as_str());
            let no = abbreviates(["false", "no"]) || ["of", "off", "0"].contains(&lower.as_str());
            (yes || no).then(|| yes.into())
        }
        Type::Float | Type::Double => match trimmed.parse::<f64>() {
            Ok(number) if number.is_finite() || is_rare() => Some(super::narrowed(number, to)?),
            _ => None,
        },
        _ if to.is_numeric()
            && is_rare()
            && !trimmed.contains(' ')
            && !lower.starts_with(|c: char| c.is_alphabetic() && !"ni".contains(c)) =>
        {
            return Err(Diagnostic::unsupported(format!("reading '{text}' as {}", to.sql())).into());
        }
        _ if to.is_integer() => trimmed.parse().ok().map(|number| Value::checked_int(number, to)).transpose()?,
        _ if to.is_numeric() => decimal::parse(trimmed).map(|number| numeric::fit(&number, to)).transpose()?,
        Type::Array(element) => return read_array(trimmed, &element.ty),
        _ => return postgres_dates::read(trimmed, to),
    };
    parsed.ok_or_else(|| {
        let (wanted, help) = match to {
            Type::Boolean => ("a truth value", "write true or false"),
            _ if to.is_integer() => {
                ("a whole number", "mend the value; a text with a fraction must be cast to numeric first")
            }
            _ => ("a number", "mend the value, or remove signs such as $ and the comma with replace"),
        };
        Diagnostic::new(format!("the text '{text}' cannot be read as {wanted}"))
            .help(help)
            .kind(ErrorKind::UnreadableText)
            .into()
    })
}

/// `{1,2}` or `{"a b",NULL}`.
fn read_array(text: &str, element: &Type) -> Result<Value, Fault> {
    let Some(inner) = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
        let error = Diagnostic::new(format!("the text '{text}' cannot be read as an array"));
        return Err(error.help("write '{1,2,3}', or ARRAY[1, 2, 3]").kind(ErrorKind::UnreadableText).into());
    };
    let item = |item: &str| {
        let item = item.trim();
        let bare = item.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(item);
        if item.is_empty() || bare.contains(['{', '}', '"', '\\']) {
            return Err(Diagnostic::unsupported(format!("the array '{text}'")).help("write ARRAY[...]").into());
        }
        if item.eq_ignore_ascii_case("null") { Ok(Value::Null) } else { read(bare, element) }
    };
    inner.split(',').filter(|_| !inner.trim().is_empty()).map(item).try_collect().map(Value::List)
}

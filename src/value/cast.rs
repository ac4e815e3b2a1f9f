//! What a cast does to a value. Which casts exist is up to the dialect.

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive};

use super::datetime::{self, DAY, SECOND};
use super::{Fault, Type, Value, decimal, interval, print};
use crate::diagnostic::{Diagnostic, ErrorKind};

pub(crate) fn cast(value: &Value, from: &Type, to: &Type) -> Result<Value, Fault> {
    cast_with(value, from, to, print::text)
}

/// The same with another way to write a value as text.
pub(crate) fn cast_with(
    value: &Value,
    from: &Type,
    to: &Type,
    to_text: fn(&Value, &Type) -> String,
) -> Result<Value, Fault> {
    use Type::*;
    let cast = |value: &Value, from: &Type, to: &Type| cast_with(value, from, to, to_text);
    Ok(match (value, from, to) {
        (Value::Null, ..) => Value::Null,
        _ if from == to => value.clone(),
        (_, _, String) => to_text(value, from).into(),
        (Value::Text(text), ..) => parse(text, to)?,
        (Value::List(items), Array(from), Array(to)) => {
            items.iter().map(|item| cast(item, &from.ty, &to.ty)).collect::<Result<Vec<_>, _>>()?.into()
        }
        (Value::List(items), Struct(from), Struct(to)) => itertools::izip!(items, from.iter(), to.iter())
            .map(|(item, from, to)| cast(item, &from.ty, &to.ty))
            .collect::<Result<Vec<_>, _>>()?
            .into(),
        (_, Map(_), Map(_)) => cast(value, &from.as_entries(), &to.as_entries())?,
        (Value::Int(days), Date, Timestamp | TimestampNtz) => datetime::midnight(*days)?.into(),
        (_, Date, _) | (Value::List(_), ..) => Value::Null,
        (Value::Int(micros), Timestamp | TimestampNtz, Date) => micros.div_euclid(DAY).into(),
        (_, Timestamp | TimestampNtz, Timestamp | TimestampNtz) => value.clone(),
        (Value::Int(micros), Timestamp, _) if to.is_integer() => {
            cast(&micros.div_euclid(SECOND).into(), &BigInt, to).map_err(|fault| fault.or(Value::Null))?
        }
        (Value::Int(micros), Timestamp, _) => cast(&Value::Decimal((*micros).into()), &Decimal(19, 6), to)?,
        (Value::Int(amount), Interval(..), Interval(_, last)) if last.size() == SECOND => (*amount).into(),
        (Value::Int(amount), Interval(..), Interval(_, last)) => (amount - amount % last.size()).into(),
        // An interval that does not fit is an error outside ANSI mode too.
        (Value::Int(amount), Interval(_, last), _) => match last.size() {
            SECOND => cast(&Value::Decimal((*amount).into()), &Decimal(19, 6), to),
            size => cast(&(amount / size).into(), &BigInt, to),
        }
        .map_err(|fault| fault.error)?,
        (Value::Bool(truth), _, Timestamp) => i64::from(*truth).into(),
        (Value::Bool(truth), ..) => cast(&i64::from(*truth).into(), &Int, to)?,
        _ => from_number(value, from, to)?,
    })
}

fn from_number(value: &Value, from: &Type, to: &Type) -> Result<Value, Fault> {
    let double = || match value {
        Value::Int(number) => *number as f64,
        Value::Decimal(digits) => decimal::to_double(*digits, from.scale()),
        _ => value.double(),
    };
    let exact = || match value {
        Value::Int(number) => Some(BigDecimal::from(*number)),
        Value::Decimal(digits) => Some(decimal::exact(*digits, from.scale())),
        _ => decimal::from_double(value.double()),
    };
    let overflow = || {
        let message = format!("{} does not fit in {}", print::text(value, from), to.sql());
        let kind = if *to == Type::Timestamp && from.is_floating() {
            ErrorKind::UnreadableText
        } else {
            ErrorKind::CastOverflow
        };
        Fault::or_null(Diagnostic::new(message).help("cast to a wider type, or use try_cast for NULL").kind(kind))
    };
    let scaled = |size: i64| exact().map(|number| number * size);
    Ok(match (value, to) {
        (_, Type::Boolean) => (double() != 0.0).into(),
        (_, Type::Float | Type::Double) => to.narrow(double()).into(),
        (Value::Int(number), Type::Decimal(..)) => decimal::rescale((*number).into(), 0, to)?,
        (Value::Decimal(digits), Type::Decimal(..)) => decimal::rescale(*digits, from.scale(), to)?,
        (Value::Double(number), Type::Decimal(_, scale))
            if let Some(small) =
                decimal::nearest_digits(*number, *scale).and_then(|digits| decimal::narrow(digits, *scale, to)) =>
        {
            small
        }
        (_, Type::Decimal(..)) => exact().map_or(Ok(Value::Null), |number| decimal::fit(&number, to))?,
        (Value::Double(seconds), Type::Timestamp) if seconds.is_finite() => ((seconds * 1e6) as i64).into(),
        (_, Type::Timestamp) => scaled(SECOND).and_then(|micros| micros.to_i64()).ok_or_else(overflow)?.into(),
        (_, Type::Interval(_, last)) => {
            let amount =
                scaled(last.size()).and_then(|amount| amount.with_scale_round(0, RoundingMode::HalfUp).to_i64());
            amount.filter(|amount| to.int_range().contains(amount)).ok_or_else(|| overflow().error)?.into()
        }
        (Value::Double(number), _) => {
            let java = if *to == Type::BigInt { *number as i64 } else { to.wrap((*number as i32).into()) };
            let range = to.int_range();
            let fits = (*range.start() as f64..=*range.end() as f64).contains(&number.trunc());
            if fits { java.into() } else { return Err(overflow().or(java)) }
        }
        _ => {
            let whole = value.exact_digits() / 10i128.pow(from.scale().into());
            Value::checked_int(whole, to).map_err(|_| overflow().or(to.wrap(whole)))?
        }
    })
}

fn parse(text: &str, to: &Type) -> Result<Value, Fault> {
    let trimmed = text.trim_matches(|c: char| c <= ' ');
    let integer = |digits: &str| digits.parse::<i64>().ok().filter(|number| to.int_range().contains(number));
    let parsed: Option<Value> = match to {
        Type::Boolean => match trimmed.to_lowercase().as_str() {
            "t" | "true" | "y" | "yes" | "1" => Some(true.into()),
            "f" | "false" | "n" | "no" | "0" => Some(false.into()),
            _ => None,
        },
        Type::Float | Type::Double => parse_double(trimmed).map(|number| to.narrow(number).into()),
        Type::Decimal(..) => decimal::parse(trimmed).map(|number| decimal::fit(&number, to)).transpose()?,
        Type::Date => datetime::parse_date(trimmed).map(Value::Int),
        Type::Timestamp => datetime::parse_timestamp(trimmed)?.map(|(clock, offset)| (clock - offset).into()),
        Type::TimestampNtz => datetime::parse_timestamp(trimmed)?.map(|(clock, _)| clock.into()),
        Type::Interval(first, last) => {
            interval::parse_fields(trimmed.split('\'').nth(1).unwrap_or(trimmed), *first, *last).map(Value::Int)
        }
        _ => integer(trimmed).map(Value::Int),
    };
    let only_java_reads = match to {
        _ if parsed.is_some() => false,
        Type::Float | Type::Double => trimmed.to_lowercase().contains("0x") && trimmed.contains(['p', 'P']),
        Type::Decimal(..) => trimmed.chars().any(|c| c.is_numeric() && !c.is_ascii()),
        _ => to.is_datetime() && datetime::is_far_off(trimmed),
    };
    if only_java_reads {
        return Err(Diagnostic::unsupported(format!("reading '{text}' as {}", to.sql())).into());
    }
    parsed.ok_or_else(|| {
        let help = match to {
            Type::Date => "for another spelling than 2026-01-31 give its pattern, as in to_date(text, 'dd/MM/yyyy')",
            _ if to.is_timestamp() => "for another spelling than 2026-01-31 09:30:00 give to_timestamp its pattern",
            _ => "mend the value, or use try_cast to get NULL for it",
        };
        let error = Diagnostic::new(format!("the text '{text}' cannot be read as {}", to.sql()));
        // Outside ANSI mode an integer cast drops a fraction.
        let fraction =
            trimmed.split_once('.').filter(|(_, digits)| to.is_integer() && digits.bytes().all(|c| c.is_ascii_digit()));
        let whole =
            fraction.and_then(|(whole, _)| if matches!(whole, "" | "-" | "+") { Some(0) } else { integer(whole) });
        match error.help(help) {
            error if to.is_interval() => error.kind(ErrorKind::UnreadableInterval).into(),
            error => Fault::or_null(error.kind(ErrorKind::UnreadableText)).or(whole),
        }
    })
}

/// Java's `parseDouble`, which allows a suffix as in `1.5d`.
pub(crate) fn parse_double(text: &str) -> Option<f64> {
    if matches!(text.get(1..), Some(rest) if rest.eq_ignore_ascii_case("nan") && rest != "NaN") {
        return None;
    }
    text.parse().ok().or_else(|| {
        let digits = text.strip_suffix(['d', 'D', 'f', 'F'])?;
        digits.ends_with(|c: char| c.is_ascii_digit() || c == '.').then(|| digits.parse().ok()).flatten()
    })
}

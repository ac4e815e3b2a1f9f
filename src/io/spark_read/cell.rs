//! One cell's text as a value, by the rules of Java and Spark.

use bigdecimal::BigDecimal;

use super::options::Options;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::date_pattern;
use crate::io::import::excerpt;
use crate::value::datetime::{self, DAY};
use crate::value::{Fault, Type, Value, decimal};

/// Dates in these patterns can stand among timestamps.
const ALSO_TIMESTAMPS: [&str; 7] = ["yyyy-MM-dd", "yyyy-M-d", "yyyy-M-dd", "yyyy-MM-d", "yyyy-MM", "yyyy-M", "yyyy"];

pub(crate) struct Rules<'a> {
    pub date_format: Option<&'a str>,
    timestamp_format: Option<&'a str>,
    prefers_date: bool,
    special_doubles: [(&'a str, f64); 3],
    today: i64,
}

impl<'a> Rules<'a> {
    pub(crate) fn new(options: &Options<'a>) -> Result<Self> {
        let specials = [
            ("nanValue", "NaN", f64::NAN),
            ("positiveInf", "Inf", f64::INFINITY),
            ("negativeInf", "-Inf", f64::NEG_INFINITY),
        ];
        Ok(Self {
            date_format: options.text("dateFormat"),
            timestamp_format: options.text("timestampFormat"),
            prefers_date: options.flag_or("preferDate", true)?,
            special_doubles: specials.map(|(name, usual, number)| (options.text(name).unwrap_or(usual), number)),
            today: crate::clock::now().div_euclid(DAY),
        })
    }

    /// None if the text is malformed for the type.
    pub(crate) fn value(&self, text: &str, ty: &Type) -> Result<Option<Value>> {
        Ok(match ty {
            Type::String => Some(text.into()),
            Type::Boolean => truth(text).map(Value::Bool),
            Type::Float => self.double(text, |digits| digits.parse::<f32>().ok().map(f64::from))?.map(Value::Double),
            Type::Double => self.double(text, |digits| digits.parse().ok())?.map(Value::Double),
            Type::Decimal(..) => exact(&text.replace(',', "")).and_then(|number| decimal::fit(&number, ty).ok()),
            Type::Date => match self.date_format {
                Some(pattern) => by_pattern(text, pattern)?.map(|micros| micros.div_euclid(DAY)),
                None => datetime::parse_date(text),
            }
            .map(Value::Int),
            Type::Timestamp => self.timestamp(text)?.map(Value::Int),
            Type::TimestampNtz => {
                let has_zone = |time: &str| time.contains(|c: char| !c.is_ascii_digit() && c != ':' && c != '.');
                let has_zone = text.trim().split_once([' ', 'T']).is_some_and(|(_, time)| has_zone(time));
                datetime::parse_timestamp(text).ok().flatten().filter(|_| !has_zone).map(|(clock, _)| clock.into())
            }
            _ if ty.is_integer() => whole(text)?.filter(|number| ty.int_range().contains(number)).map(Value::Int),
            _ => {
                return Err(Diagnostic::unsupported(format!("reading {} from a file", ty.sql()))
                    .help("read it as STRING, and cast it"));
            }
        })
    }

    /// Java's `parseDouble` allows spaces around the number, and a suffix as in `1.5d`.
    fn double(&self, text: &str, parse: impl Fn(&str) -> Option<f64>) -> Result<Option<f64>> {
        if let Some((_, number)) = self.special_doubles.iter().find(|(word, _)| *word == text) {
            return Ok(Some(*number));
        }
        let trimmed = text.trim_matches(|c| c <= ' ');
        let unsigned = trimmed.strip_prefix(['-', '+']).unwrap_or(trimmed);
        if (unsigned.starts_with("0x") || unsigned.starts_with("0X")) && unsigned.contains(['p', 'P']) {
            return Err(Diagnostic::unsupported(format!("the hexadecimal fraction {}", excerpt(text))).help(AS_TEXT));
        }
        Ok(match unsigned {
            "NaN" | "Infinity" => parse(trimmed),
            _ if unsigned.starts_with(char::is_alphabetic) => None,
            _ => parse(trimmed.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(trimmed)),
        })
    }

    fn timestamp(&self, text: &str) -> Result<Option<i64>> {
        if let Some(pattern) = self.timestamp_format {
            return by_pattern(text, pattern);
        }
        // A time alone is one of today.
        let time = text.trim().strip_prefix('T').unwrap_or(text.trim());
        let is_time = time.split_once(':').is_some_and(|(hour, _)| hour.len() <= 2);
        let read = match is_time {
            true => datetime::parse_timestamp(&format!("1970-01-01 {time}")),
            false => datetime::parse_timestamp(text),
        };
        let read = read.map_err(|fault| fault.error.help(AS_TEXT))?;
        Ok(read.map(|(clock, offset)| clock - offset + if is_time { self.today * DAY } else { 0 }))
    }

    fn is_date(&self, text: &str) -> Result<bool> {
        let is_iso = matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', b'0'..=b'9', b'0'..=b'9']);
        Ok((is_iso || self.date_format.is_some()) && self.value(text, &Type::Date)?.is_some())
    }

    /// `inferSchema`: the type of a column that had `so_far` before this cell. No narrower type is tried again.
    pub(crate) fn infer(&self, so_far: &Type, text: &str) -> Result<Type> {
        let from = match so_far {
            Type::Void | Type::Int => 0,
            Type::BigInt => 1,
            Type::Decimal(..) => 2,
            Type::Double => 3,
            Type::Date | Type::Timestamp => 4,
            Type::Boolean => 5,
            _ => return Ok(Type::String),
        };
        let number = if from <= 3 { whole(text)? } else { None };
        let digits = || (from <= 2).then(|| whole_digits(text)).flatten();
        let ty = match number {
            Some(number) if from == 0 && i32::try_from(number).is_ok() => Type::Int,
            Some(_) if from <= 1 => Type::BigInt,
            _ if let Some(digits) = digits() => Type::Decimal(digits, 0),
            _ if from <= 3 && self.double(text, |digits| digits.parse().ok())?.is_some() => Type::Double,
            _ if from <= 4 && self.prefers_date && self.is_date(text)? => Type::Date,
            _ if from <= 4 && self.timestamp(text)?.is_some() => Type::Timestamp,
            _ if truth(text).is_some() => Type::Boolean,
            _ => Type::String,
        };
        Ok(self.wider(so_far.clone(), ty))
    }

    fn wider(&self, a: Type, b: Type) -> Type {
        use Type::*;
        let dates_are_timestamps = || {
            self.timestamp_format.is_none() && self.date_format.is_none_or(|pattern| ALSO_TIMESTAMPS.contains(&pattern))
        };
        match (a, b) {
            (a, b) if a == b => a,
            (Void, other) => other,
            (Int, BigInt) => BigInt,
            (Int | BigInt | Decimal(..), Double) => Double,
            (Int, Decimal(digits, _)) => Decimal(digits.max(10), 0),
            (BigInt, Decimal(digits, _)) => Decimal(digits.max(20), 0),
            (Decimal(a, _), Decimal(b, _)) => Decimal(a.max(b), 0),
            (Date, Timestamp) | (Timestamp, Date) if dates_are_timestamps() => Timestamp,
            _ => String,
        }
    }
}

const AS_TEXT: &str = "give a schema in which that column is STRING";

fn truth(text: &str) -> Option<bool> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)).map(|at| at == 1)
}

fn whole(text: &str) -> Result<Option<i64>> {
    // Java reads the digits of any script, though not signs such as ½ and Ⅳ.
    let is_digit = |c: char| c.is_numeric() && !matches!(c, '\u{80}'..='\u{ff}' | '\u{2000}'..='\u{33ff}');
    if !text.is_ascii() && text.trim_start_matches(['-', '+']).chars().all(is_digit) {
        return Err(Diagnostic::unsupported(format!("the digits of {}", excerpt(text))).help(AS_TEXT));
    }
    Ok(text.parse().ok())
}

pub(crate) fn exact(text: &str) -> Option<BigDecimal> {
    text.bytes().all(|c| c.is_ascii_digit() || b"+-.eE".contains(&c)).then(|| decimal::parse(text)).flatten()
}

/// How many digits a number has, if it is written with none after the point.
fn whole_digits(text: &str) -> Option<u8> {
    let number = exact(text).filter(|number| number.fractional_digit_count() == 0)?;
    u8::try_from(number.digits()).ok().filter(|digits| *digits <= decimal::MAX_PRECISION)
}

fn by_pattern(text: &str, pattern: &str) -> Result<Option<i64>> {
    match date_pattern::parse(text, pattern) {
        Ok(micros) => Ok(Some(micros)),
        Err(Fault { lenient: Some(_), .. }) => Ok(None),
        Err(fault) => Err(fault.error),
    }
}

//! How values are written as text and read from it, and so what a cast does.

mod mysql;
mod postgres;
mod postgres_dates;

pub(crate) use mysql::moment;

use bigdecimal::Zero;

use super::datetime::DAY;
use super::{Fault, Period, Type, Value, cast, decimal, numeric, print};
use crate::diagnostic::{Diagnostic, ErrorKind};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Notation {
    #[default]
    Spark,
    Postgres,
    MySql,
}

impl Notation {
    /// A value as the engine's own client shows it. NULL is left to the caller.
    pub(crate) fn print(self, value: &Value, ty: &Type) -> String {
        match self {
            Self::Spark => print::cell(value, ty),
            Self::Postgres => postgres::print(value, ty),
            Self::MySql => mysql::print(value, ty),
        }
    }

    /// Whether a double that grows too large becomes infinite, and is no error.
    pub(crate) fn overflows_to_infinity(self) -> bool {
        self == Self::Spark
    }

    pub(crate) fn cast(self, value: &Value, from: &Type, to: &Type) -> Result<Value, Fault> {
        match self {
            _ if value.is_null() || from == to => Ok(value.clone()),
            Self::Spark => cast::cast(value, from, to),
            Self::Postgres => postgres::cast(value, from, to),
            Self::MySql => mysql::cast(value, from, to),
        }
    }
}

/// The casts between numbers, and between points in time, on which PostgreSQL and MySQL agree.
fn convert(value: &Value, from: &Type, to: &Type) -> Result<Value, Fault> {
    use Type::*;
    Ok(match (value, from, to) {
        (Value::Bool(truth), ..) => convert(&i64::from(*truth).into(), &Int, to)?,
        (Value::Int(amount), Interval(..), Period) if from.is_year_month() => {
            self::Period { months: *amount, ..Default::default() }.value()?
        }
        (Value::Int(micros), Interval(..), Period) => self::Period::in_days(*micros).value()?,
        (Value::Int(micros), Time, Period) => self::Period::of_micros(*micros).value()?,
        (_, Period, Time) => self::Period::of(value).micros.rem_euclid(DAY).into(),
        (_, Date, Time) => Value::Int(0),
        (Value::Int(micros), Timestamp | TimestampNtz, Time) => micros.rem_euclid(DAY).into(),
        _ if from.is_datetime() && to.is_datetime() => cast::cast(value, from, to)?,
        _ if !from.is_numeric() || !(to.is_numeric() || *to == Boolean) => {
            return Err(Diagnostic::unsupported(format!("a cast from {} to {}", from.sql(), to.sql())).into());
        }
        (Value::Text(text), _, Float | Double) => narrowed(text.parse().unwrap_or(f64::NAN), to)?,
        (Value::Double(number), _, Float) => narrowed(*number, to)?,
        (Value::Text(_), _, Boolean) => (!numeric::of(value, from).is_zero()).into(),
        (_, _, Float | Double | Boolean) => cast::cast(value, from, to)?,
        (Value::Double(number), ..) if !number.is_finite() => {
            return Err(Diagnostic::unsupported(format!("{number} as {}", to.sql())).help("keep it a double").into());
        }
        (Value::Double(number), ..) if to.is_integer() => Value::checked_int(number.round_ties_even() as i128, to)?,
        (Value::Double(number), ..) => {
            numeric::fit(&decimal::from_double(*number).unwrap_or_default().normalized(), to)?
        }
        (Value::Int(number), ..) if to.is_integer() => Value::checked_int((*number).into(), to)?,
        (Value::Int(_) | Value::Decimal(_), _, Decimal(..)) => {
            decimal::rescale(value.exact_digits(), from.scale(), to)?
        }
        _ => numeric::fit(&numeric::of(value, from), to)?,
    })
}

fn narrowed(number: f64, to: &Type) -> Result<Value, Fault> {
    if number.is_finite() && !to.narrow(number).is_finite() {
        let error = Diagnostic::new(format!("{number:e} does not fit in a float of four bytes"));
        return Err(error.help("use DOUBLE PRECISION").kind(ErrorKind::CastOverflow).into());
    }
    Ok(to.narrow(number).into())
}

/// The digits and the exponent of a number in scientific form, written out in full.
fn written_out(scientific: &str) -> String {
    numeric::text(&decimal::parse(scientific).unwrap_or_default().normalized())
}

fn not_a_label(text: &str, labels: &super::Labels) -> Fault {
    let error = Diagnostic::new(format!("'{text}' is not one of the values of this ENUM"));
    error.help(format!("write one of '{}'", labels.values.join("', '"))).kind(ErrorKind::NotInEnum).into()
}

//! Values as Python spells them.

use chrono::{Datelike, Timelike};
use itertools::Itertools;

use super::PythonWriter;
use crate::language::print::pyspark::{self, string};
use crate::language::print::sql::finished;
use crate::value::{Type, Value, datetime, print};

/// A SQL statement as a string of several lines, which must not be indented afterwards.
pub(crate) fn sql_text(statement: &str) -> String {
    format!("\"\"\"\n{}\n\"\"\"", finished(statement).replace('\\', "\\\\").replace('"', "\\\""))
}

pub(crate) fn column_name(qualifier: Option<&str>, name: &str) -> String {
    string(&pyspark::column(qualifier, name))
}

impl PythonWriter<'_> {
    /// The Python value that Spark takes for this one in a column of type `ty`, if there is one.
    pub(super) fn value(&mut self, value: &Value, ty: &Type) -> Option<String> {
        let in_range = |year: i32| (1..=9999).contains(&year);
        Some(match (value, ty) {
            (Value::Null, _) => "None".to_owned(),
            (Value::Bool(truth), _) => if *truth { "True" } else { "False" }.to_owned(),
            (Value::Text(text), _) => string(text),
            (Value::Double(number), _) if !number.is_finite() => format!("float(\"{number}\")").to_lowercase(),
            (Value::Double(number), Type::Float) => format!("{:?}", *number as f32),
            (Value::Double(number), _) => format!("{number:?}"),
            (Value::Decimal(_), _) => self.imported("decimal", "Decimal", &string(&print::cell(value, ty))),
            (Value::Int(days), Type::Date) => {
                let day = datetime::date(*days).ok().filter(|day| in_range(day.year()))?;
                self.imported("datetime", "date", &format!("{}, {}, {}", day.year(), day.month(), day.day()))
            }
            (Value::Int(micros), _) if ty.is_timestamp() => {
                let time = datetime::timestamp(*micros).ok().filter(|time| in_range(time.year()))?;
                let micros = time.nanosecond() / 1000;
                let parts = [time.month(), time.day(), time.hour(), time.minute(), time.second(), micros];
                let count = parts.iter().rposition(|part| *part > 0).unwrap_or(0).max(3) + 1;
                self.imported("datetime", "datetime", &format!("{}, {}", time.year(), parts[..count].iter().join(", ")))
            }
            (Value::Int(_), _) if ty.is_year_month() => return None,
            (Value::Int(micros), Type::Interval(..)) => {
                let units = [("days", datetime::DAY), ("seconds", datetime::SECOND), ("microseconds", 1)];
                let (unit, size) = units.into_iter().find(|(_, size)| micros % size == 0)?;
                self.imported("datetime", "timedelta", &format!("{unit}={}", micros / size))
            }
            (Value::Int(number), _) => number.to_string(),
            (Value::List(items), Type::Struct(fields)) => self.tuple(items, fields.iter().map(|field| &field.ty))?,
            (Value::List(items), _) => {
                let element = &ty.element()?.ty;
                let items: Vec<String> = items.iter().map(|item| self.value(item, element)).collect::<Option<_>>()?;
                format!("[{}]", items.join(", "))
            }
        })
    }

    pub(super) fn tuple<'t>(&mut self, values: &[Value], types: impl Iterator<Item = &'t Type>) -> Option<String> {
        let items: Vec<String> =
            values.iter().zip(types).map(|(value, ty)| self.value(value, ty)).collect::<Option<_>>()?;
        Some(format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" }))
    }

    fn imported(&mut self, module: &'static str, class: &'static str, arguments: &str) -> String {
        self.imports.insert((module, class));
        format!("{class}({arguments})")
    }
}

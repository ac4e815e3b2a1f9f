//! `repr` and `str`: objects as the text that Python prints.

use bigdecimal::BigDecimal;
use itertools::Itertools;

use super::calendar;
use crate::diagnostic::exception::ExceptionKind::KeyError;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::api::{self, types};
use crate::language::pyspark::limits::{self, Traversal};
use crate::language::pyspark::object::{Facet, Object};
use crate::language::pyspark::{exception, names};

impl Object {
    pub(crate) fn str(&self) -> Result<String> {
        Ok(match self {
            Self::Str(text) => text.value.clone(),
            Self::Decimal(number) => decimal(number),
            Self::Date(_) | Self::DateTime(_) | Self::TimeDelta(_) => calendar::text(self),
            Self::Exception(error) => exception::text(error).to_owned(),
            _ => self.repr()?,
        })
    }

    pub(crate) fn repr(&self) -> Result<String> {
        self.walk_repr(&mut Traversal::default())
    }

    fn walk_repr(&self, walk: &mut Traversal) -> Result<String> {
        let mut each = |items: &[Self]| {
            let mut size = 0;
            let repr = |item: &Self| {
                let text = walk.visit(|walk| item.walk_repr(walk))?;
                size += text.len();
                limits::TEXT_SIZE.check(size).map(|()| text)
            };
            items.iter().map(repr).collect::<Result<Vec<_>>>()
        };
        Ok(match self {
            Self::None => "None".to_owned(),
            Self::Bool(truth) => boolean(*truth).to_owned(),
            Self::Int(number) => number.to_string(),
            Self::Float(number) => float(*number),
            Self::Decimal(number) => format!("Decimal('{}')", decimal(number)),
            Self::Str(text) => quoted(&text.value),
            Self::Date(_) | Self::DateTime(_) | Self::TimeDelta(_) => calendar::repr(self),
            Self::List(items) => format!("[{}]", each(&items.get())?.join(", ")),
            Self::Tuple(items) => format!("({}{})", each(items)?.join(", "), if items.len() == 1 { "," } else { "" }),
            Self::Set(_) if self.len() == Some(0) => "set()".to_owned(),
            Self::Set(_) => format!("{{{}}}", each(&self.items()?)?.join(", ")),
            Self::Dict(entries) => {
                let flat = entries.get().into_values().flat_map(<[Self; 2]>::from).collect_vec();
                format!("{{{}}}", each(&flat)?.chunks(2).map(|pair| pair.join(": ")).join(", "))
            }
            Self::Range(start, stop, 1) => format!("range({start}, {stop})"),
            Self::Range(start, stop, step) => format!("range({start}, {stop}, {step})"),
            Self::View(..) => format!("{}([{}])", self.type_name(), each(&self.items()?)?.join(", ")),
            Self::Exception(error) => match exception::text(error) {
                // The text of a KeyError is the `repr` of its key already.
                text if text.is_empty() || error.exception == Some(KeyError) => format!("{}({text})", self.type_name()),
                text => format!("{}({})", self.type_name(), quoted(text)),
            },
            Self::Row(row) if row.fields.is_none() => format!("<Row({})>", each(&row.values)?.join(", ")),
            Self::Row(row) => {
                let fields =
                    row.names().zip(each(&row.values)?).map(|(name, value)| format!("{name}={value}")).join(", ");
                format!("{}({fields})", row.class.as_deref().unwrap_or("Row"))
            }
            Self::Frame(plan) => {
                format!("DataFrame[{}]", plan.columns.iter().map(|c| format!("{}: {}", c.name, c.ty)).join(", "))
            }
            Self::Type(ty) => types::repr(ty),
            Self::Schema(_) => format!("StructType([{}])", each(&self.items()?)?.join(", ")),
            Self::Field(field) => types::field_repr(field),
            Self::Column(column) => format!("Column<'{}'>", column.plain_name().ok_or_else(|| self.unprintable())?),
            Self::Native(path) if let Some(class) = class(path) => format!("<class '{class}'>"),
            Self::Native(path) => return Err(Diagnostic::unsupported(format!("printing `{path}`"))),
            Self::Facet(Facet::Pandas, _) => return Err(api::no_pandas()),
            _ => return Err(self.unprintable()),
        })
    }

    /// Python prints these with an address in memory, or in words of the JVM's.
    fn unprintable(&self) -> Diagnostic {
        let error = Diagnostic::unsupported(format!("printing a {}", self.type_name()));
        match self {
            Self::Method(method) => error.help(format!("call it, as in .{}()", method.name)),
            Self::Iterator(_) => error.help("put list(...) around it"),
            Self::Column(_) => error.help("to see its values, write df.select(column).show()"),
            _ => error,
        }
    }
}

/// The full name of the class at `path`, if it is one.
fn class(path: &str) -> Option<&str> {
    Some(match path {
        "pyspark.sql.DataFrame" => "pyspark.sql.classic.dataframe.DataFrame",
        "pyspark.sql.Column" => "pyspark.sql.classic.column.Column",
        "pyspark.sql.WindowSpec" => "pyspark.sql.classic.window.WindowSpec",
        "pyspark.sql.GroupedData" => "pyspark.sql.group.GroupedData",
        "pyspark.sql.Row" => "pyspark.sql.types.Row",
        "decimal.Decimal" | "datetime.date" | "datetime.datetime" | "datetime.timedelta" => path,
        _ if path.starts_with("pyspark.sql.types.") => path,
        "builtins.bool" => "bool",
        "builtins.NoneType" => "NoneType",
        _ => path.strip_prefix("builtins.").filter(|name| names::of(name).is_some())?,
    })
}

pub(crate) fn boolean(truth: bool) -> &'static str {
    if truth { "True" } else { "False" }
}

pub(crate) fn quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut spelt = String::from(quote);
    for letter in text.chars() {
        match letter {
            '\n' | '\r' | '\t' | '\\' => spelt.extend(letter.escape_default()),
            _ if letter == quote => spelt.extend(['\\', quote]),
            '\0'..='\x1f' | '\x7f'..='\u{a0}' | '\u{ad}' => spelt += &format!("\\x{:02x}", u32::from(letter)),
            '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{3000}' | '\u{feff}' => {
                spelt += &format!("\\u{:04x}", u32::from(letter))
            }
            _ => spelt.push(letter),
        }
    }
    spelt + &quote.to_string()
}

/// Rust's `1.5e3` as its digits and its exponent.
pub(crate) fn split_exponent(scientific: &str) -> (&str, i32) {
    scientific.split_once('e').map_or((scientific, 0), |(digits, exponent)| (digits, exponent.parse().unwrap_or(0)))
}

pub(crate) fn float(number: f64) -> String {
    let scientific = format!("{number:e}");
    match split_exponent(&scientific) {
        _ if !number.is_finite() => number.to_string().to_lowercase(),
        (_, -4..16) if number.fract() == 0.0 => format!("{number}.0"),
        (_, -4..16) => number.to_string(),
        (digits, exponent) => format!("{digits}e{exponent:+03}"),
    }
}

fn decimal(number: &BigDecimal) -> String {
    let (digits, scale) = number.as_bigint_and_exponent();
    let magnitude = digits.magnitude().to_string();
    let exponent = magnitude.len() as i64 - 1 - scale;
    if scale >= 0 && exponent >= -6 {
        return number.to_plain_string();
    }
    let (first, rest) = magnitude.split_at(1);
    let (sign, point) = (if digits < 0.into() { "-" } else { "" }, if rest.is_empty() { "" } else { "." });
    format!("{sign}{first}{point}{rest}E{exponent:+}")
}

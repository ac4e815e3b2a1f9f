//! Names, values, types and windows as Spark SQL spells them.

use itertools::Itertools;

use super::is_word;
use crate::diagnostic::{Diagnostic, DialectName, Result, printable, steers_terminal};
use crate::plan::{Attribute, Frame, SortKey};
use crate::value::{Type, Value, decimal, interval, print};

/// Words that Spark, or a reader, would take for part of the statement.
const KEYWORDS: &str = "all and anti any array as asc between both by case cast check cluster collate column \
    constraint create cross cube current current_date current_time current_timestamp current_user delete desc \
    distinct distribute div else end escape except exclude exists false fetch filter for foreign from full grant \
    group groups having ilike in inner insert intersect interval into is join lateral leading left like limit minus natural \
    not null offset on only or order outer over overlaps partition pivot primary qualify range recursive references regexp \
    returning right rlike rollup rows select semi session_user set some sort struct table tablesample then to top trailing \
    true union unique unknown unpivot user using values view when where window with";

/// Stands for a line break in a name until the text has been indented, as SQL has no escape for one there.
const LINE_BREAK: &str = "\0";

pub(crate) fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

/// In quotes if it needs them.
pub(crate) fn name(name: &str) -> String {
    let is_plain = is_word(name) && !KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(name));
    if is_plain { name.to_owned() } else { quoted(name) }
}

/// The same in any dialect.
pub(crate) fn name_in(name: &str, dialect: DialectName) -> String {
    let is_plain = is_word(name) && !crate::language::sql::is_reserved(name, dialect);
    match dialect {
        DialectName::Spark => self::name(name),
        DialectName::Postgres if is_plain && !name.contains(char::is_uppercase) => name.to_owned(),
        DialectName::MySql if is_plain => name.to_owned(),
        DialectName::Postgres | DialectName::MySql => dialect.quoted(name),
    }
}

pub(crate) fn column(column: &Attribute, dialect: DialectName) -> String {
    column.qualifier.iter().chain([&column.name]).map(|part| name_in(part, dialect)).join(".")
}

/// A name in a text that will be indented, [`finished`] and run.
pub(crate) fn program_name(name: &str) -> Result<String> {
    program_name_in(name, DialectName::Spark)
}

pub(crate) fn program_name_in(name: &str, dialect: DialectName) -> Result<String> {
    // Spark would put a variable's value in the place of `${...}`.
    if name.contains("${") || name.contains(|c: char| steers_terminal(c) && !matches!(c, '\n' | '\t')) {
        return Err(Diagnostic::unsupported(format!("writing the name `{}` in SQL", printable(name))).help("rename it"));
    }
    Ok(name_in(name, dialect).replace('\n', LINE_BREAK))
}

pub(crate) fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<String> {
    names.into_iter().map(|each| program_name(each)).process_results(|mut names| names.join(", "))
}

/// The text once nothing more will be done to its lines.
pub(crate) fn finished(text: &str) -> String {
    text.replace(LINE_BREAK, "\n")
}

pub(crate) fn string(text: &str) -> String {
    let escaped = |c: char| match c {
        '\'' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if steers_terminal(c) => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("'{}'", text.chars().map(escaped).join("").replace("${", "$\\u007B"))
}

pub(crate) fn type_name(ty: &Type) -> Result<String> {
    Ok(match ty {
        Type::Array(element) => format!("ARRAY<{}>", type_name(&element.ty)?),
        Type::Map(entry) => format!("MAP<{}, {}>", type_name(&entry[0].ty)?, type_name(&entry[1].ty)?),
        Type::Struct(fields) => {
            let fields =
                fields.iter().map(|field| Ok(format!("{}: {}", program_name(&field.name)?, type_name(&field.ty)?)));
            format!("STRUCT<{}>", fields.collect::<Result<Vec<_>>>()?.join(", "))
        }
        _ => ty.sql(),
    })
}

/// Whether the digits of a decimal, written out, have the type `ty` by themselves.
pub(crate) fn is_natural(value: &Value, ty: &Type) -> bool {
    decimal::literal_type(&decimal::exact(value.digits(), ty.scale())).as_ref() == Some(ty)
}

/// A literal of exactly this type.
pub(crate) fn literal(value: &Value, ty: &Type) -> Result<String> {
    let needs_cast = match (value, ty) {
        (Value::Null, _) => *ty != Type::Void,
        (Value::Decimal(_), _) => !is_natural(value, ty),
        (Value::List(items), Type::Array(element)) => items.is_empty() && element.ty != Type::Void,
        (Value::List(entries), Type::Map(_)) => entries.is_empty(),
        _ => false,
    };
    let text = narrowest(value, ty)?;
    Ok(match (value, ty) {
        _ if needs_cast => format!("CAST({text} AS {})", type_name(ty)?),
        (Value::Int(number), Type::BigInt) if Type::Int.int_range().contains(number) => text + "L",
        _ => text,
    })
}

/// A literal that becomes this value beside another of the type, as in the later rows of VALUES.
pub(crate) fn narrowest(value: &Value, ty: &Type) -> Result<String> {
    let text = print::cell(value, ty);
    Ok(match (value, ty) {
        (Value::Text(text), _) => string(text),
        (Value::Int(_), Type::TinyInt) => text + "Y",
        (Value::Int(_), Type::SmallInt) => text + "S",
        (Value::Int(_), _) if ty.is_datetime() => format!("{} '{text}'", ty.sql()),
        (Value::Int(amount), Type::Interval(..)) => {
            let words = interval::words(*amount, ty);
            let is_exact = interval::parse_units(&words) == Ok((*amount, ty.clone()));
            if is_exact { format!("INTERVAL {}", words.to_uppercase()) } else { text }
        }
        (Value::Double(number), _) if !number.is_finite() => format!("CAST('{text}' AS {})", ty.sql()),
        (Value::Double(_), Type::Float) => text + "F",
        (Value::Double(_), _) if !text.contains('E') => text + "D",
        (Value::Decimal(_), Type::Decimal(_, 0)) => text + "BD",
        (Value::List(items), Type::Array(element)) => {
            let items: Vec<_> = items.iter().map(|item| literal(item, &element.ty)).try_collect()?;
            format!("array({})", items.join(", "))
        }
        (Value::List(_), Type::Map(entry)) => {
            let parts =
                value.entries().flat_map(|(key, item)| [literal(key, &entry[0].ty), literal(item, &entry[1].ty)]);
            format!("map({})", parts.collect::<Result<Vec<_>>>()?.join(", "))
        }
        (Value::List(items), Type::Struct(fields)) => {
            let pairs = fields.iter().zip(items);
            let pairs =
                pairs.map(|(field, item)| Ok(format!("{}, {}", string(&field.name), literal(item, &field.ty)?)));
            format!("named_struct({})", pairs.collect::<Result<Vec<_>>>()?.join(", "))
        }
        _ => text,
    })
}

/// What follows a key of ORDER BY.
pub(crate) fn direction<E>(key: &SortKey<E>) -> String {
    let nulls = key.nulls_first.map_or("", |first| if first { " NULLS FIRST" } else { " NULLS LAST" });
    format!("{}{nulls}", if key.descending { " DESC" } else { "" })
}

/// The clauses after OVER, without those that are empty.
pub(crate) fn window(partition: &[String], order: &[String], frame: Option<&Frame<String>>) -> Vec<String> {
    let list = |keyword: &str, keys: &[String]| (!keys.is_empty()).then(|| format!("{keyword} {}", keys.join(", ")));
    [list("PARTITION BY", partition), list("ORDER BY", order), frame.map(Frame::to_string)]
        .into_iter()
        .flatten()
        .collect()
}

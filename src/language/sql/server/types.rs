//! Type names, and collations.

use std::sync::Arc;

use super::cursor::Cursor;
use super::words::is_in;
use crate::diagnostic::{Diagnostic, DialectName, Result, Span};
use crate::language::sql::mistakes::foreign;
use crate::plan::change::Length;
use crate::value::collation::TextOrder;
use crate::value::{Collation, Labels, Type};

/// Types that the server has and framewalk lacks.
const POSTGRES_RARE: &str = "json jsonb bytea money xml bit varbit inet cidr macaddr point line box circle polygon timetz \
    tsvector daterange tsrange tstzrange int4range int8range numrange oid name regclass citext";
const MYSQL_RARE: &str =
    "json set bit binary varbinary blob tinyblob mediumblob longblob geometry point polygon linestring long";

impl Cursor<'_> {
    /// Moves past the name of a type, and gives it.
    pub(super) fn type_name(&mut self) -> Self {
        let start = self.at;
        self.at += if self.tokens.word(self.at + 1) == "." { 3 } else { 1 };
        loop {
            let more = [
                "PRECISION",
                "VARYING",
                "WITH TIME ZONE",
                "WITHOUT TIME ZONE",
                "UNSIGNED",
                "SIGNED",
                "ZEROFILL",
                "[ ]",
            ];
            if !(self.eat_any(&more) || self.sees("(") && self.group().is_ok()) {
                return Self::new(self.tokens, start..self.at.min(self.end));
            }
        }
    }
}

/// A type of a column or of PostgreSQL's cast, with what else limits its values.
pub(super) fn declared(text: &str, span: &Span) -> Result<(Type, Option<Length>)> {
    if let Some(element) = text.trim_end().strip_suffix(']').and_then(|rest| rest.trim_end().strip_suffix('[')) {
        return Ok((Type::array(declared(element, span)?.0, true), None));
    }
    let lower = text.to_lowercase();
    let parts = lower
        .trim_start_matches("pg_catalog.")
        .split(|c: char| c.is_whitespace() || "(),\"".contains(c))
        .filter(|part| !part.is_empty());
    let (sizes, words): (Vec<&str>, Vec<&str>) = parts.partition(|part| part.starts_with(|c: char| c.is_ascii_digit()));
    let sizes: Vec<u32> = sizes.iter().map(|size| size.parse().unwrap_or(u32::MAX)).collect();
    let found = if span.dialect == DialectName::Postgres {
        postgres(&words, &sizes).map(|ty| (ty, None))
    } else {
        mysql(&words, &sizes)
    };
    let first = words.first().copied().unwrap_or_default();
    let is_known = |first| postgres(&[first], &[]).is_some() || mysql(&[first], &[]).is_some();
    let is_rare = is_in(span.dialect.pick("", POSTGRES_RARE, MYSQL_RARE), first)
        || (is_in("numeric decimal dec float double real time timestamp datetime interval", first)
            && words.len() + sizes.len() > 1
            && (first != "datetime" || span.dialect == DialectName::MySql))
        || words.contains(&"zerofill");
    match found {
        Some(found) => Ok(found),
        None if is_rare && (span.dialect == DialectName::MySql || first != "double") => {
            Err(Diagnostic::unsupported(format!("the type {}", text.to_uppercase())).at(span))
        }
        None if span.dialect == DialectName::Postgres
            && words.len() == 1
            && sizes.is_empty()
            && !is_known(first)
            && !is_in("string varchar2 number nvarchar", first) =>
        {
            let name = if text.contains('"') { text.replace('"', "") } else { lower };
            Ok((Type::Enum(Arc::new(Labels { name, values: Vec::new() })), None))
        }
        None => {
            let instead = match first {
                _ if first.contains("char") || first.contains("text") || first == "string" => "VARCHAR(100) or TEXT",
                _ if first.contains("time") => span.dialect.pick("", "TIMESTAMP", "DATETIME"),
                _ if first.contains("int") => "INT or BIGINT, with no size",
                "enum" => "TEXT, or first CREATE TYPE name AS ENUM (...)",
                _ => "one such as INT, DECIMAL(10,2), DOUBLE PRECISION, VARCHAR(100) or DATE",
            };
            Err(foreign(&format!("type {}", text.to_uppercase()), &format!("write {instead}"), span).without_kind())
        }
    }
}

fn decimal(sizes: &[u32]) -> Option<Type> {
    let (precision, scale) = (*sizes.first()?, sizes.get(1).copied().unwrap_or(0));
    // A longer one is held in 38 digits, if that leaves enough for any number that is likely.
    (scale <= precision && precision > 0 && (precision <= 38 || scale <= 20))
        .then(|| Type::Decimal(precision.min(38) as u8, scale as u8))
}

fn postgres(words: &[&str], sizes: &[u32]) -> Option<Type> {
    Some(match (words, sizes) {
        (["boolean" | "bool"], []) => Type::Boolean,
        (["smallint" | "int2"], []) => Type::SmallInt,
        (["integer" | "int" | "int4"], []) => Type::Int,
        (["bigint" | "int8"], []) => Type::BigInt,
        (["real" | "float4"], []) | (["float"], [1..=24]) => Type::Float,
        (["double", "precision"] | ["float8"], []) | (["float"], [] | [25..=53]) => Type::Double,
        (["numeric" | "decimal" | "dec"], []) => Type::Numeric(None),
        (["numeric" | "decimal" | "dec"], _) => decimal(sizes)?,
        (["text"], []) => Type::Text(Collation::ENGLISH),
        (["bpchar"], []) => Type::Text(Collation::ENGLISH_PADDED),
        (["varchar"] | ["character" | "char", "varying"], [] | [1..=10_485_760]) => {
            Type::Varchar(sizes.first().copied())
        }
        (["char" | "character" | "bpchar" | "nchar"], [] | [1..=10_000]) => {
            Type::Char(sizes.first().copied().unwrap_or(1))
        }
        (["date"], []) => Type::Date,
        (["time"] | ["time", "without", "time", "zone"], [] | [6]) => Type::Time,
        (["timestamp"] | ["timestamp", "without", "time", "zone"], [] | [6]) => Type::TimestampNtz,
        (["timestamptz"] | ["timestamp", "with", "time", "zone"], [] | [6]) => Type::Timestamp,
        (["interval"], []) => Type::Period,
        _ => return None,
    })
}

fn mysql(words: &[&str], sizes: &[u32]) -> Option<(Type, Option<Length>)> {
    let (words, unsigned) = match words {
        [rest @ .., sign @ ("unsigned" | "signed")] => (rest, *sign == "unsigned"),
        _ => (words, false),
    };
    let integer = |bits: u8, signed: Type| {
        let most = i64::MAX >> (64 - bits);
        let (ty, least, most) =
            if unsigned { (Type::Unsigned(bits), 0, most.saturating_mul(2) | 1) } else { (signed, -most - 1, most) };
        Some((ty, Some(Length::Within(least, most))))
    };
    let text = |length: Option<Length>| Some((Type::Text(Collation::INSENSITIVE), length));
    let ty = match (words, sizes) {
        (["tinyint" | "bool" | "boolean" | "int1"], [] | [_]) => return integer(8, Type::TinyInt),
        (["smallint" | "int2"], [] | [_]) => return integer(16, Type::SmallInt),
        (["mediumint" | "int3"], [] | [_]) => return integer(24, Type::Int),
        (["int" | "integer" | "int4"], [] | [_]) => return integer(32, Type::Int),
        (["bigint" | "int8"], [] | [_]) => return integer(64, Type::BigInt),
        (["year"], [] | [4]) => return Some((Type::Unsigned(16), Some(Length::Within(1901, 2155)))),
        (["varchar" | "nvarchar"] | ["character" | "char", "varying"], [length]) => {
            return text(Some(Length::Characters(*length as usize)));
        }
        (["char" | "character" | "nchar"], [] | [_]) => {
            return text(Some(Length::Trimmed(sizes.first().map_or(1, |length| *length as usize))));
        }
        (["text" | "tinytext" | "mediumtext" | "longtext"], [] | [_]) => return text(None),
        (["decimal" | "numeric" | "dec" | "fixed"], _) => decimal(if sizes.is_empty() { &[10] } else { sizes })?,
        (["float"], [] | [..=24]) => Type::Float,
        (["double" | "real" | "float8"] | ["double", "precision"], []) | (["float"], [25..=53]) => Type::Double,
        (["date"], []) => Type::Date,
        (["time"], [] | [0]) => Type::Time,
        (["datetime" | "timestamp"], [] | [0]) => Type::TimestampNtz,
        _ => return None,
    };
    Some((ty, unsigned.then_some(Length::Within(0, i64::MAX))))
}

/// MySQL's CAST has type names of its own. With the most characters of a CHAR(n).
pub(super) fn mysql_cast(text: &str, span: &Span) -> Result<(Type, Option<usize>)> {
    let lower = text.to_lowercase();
    match lower.split([' ', '(']).next().unwrap_or_default() {
        "signed" => Ok((Type::BigInt, None)),
        "unsigned" => Ok((Type::Unsigned(64), None)),
        "binary" if !lower.contains('(') => Ok((Type::Text(Collation::BYTES), None)),
        "char" | "character" | "nchar" => {
            let length = lower.split(['(', ')']).nth(1).and_then(|length| length.trim().parse().ok());
            Ok((Type::Text(Collation::INSENSITIVE), length))
        }
        "decimal" | "dec" | "date" | "datetime" | "time" | "double" | "float" | "real" | "json" | "binary" => {
            Ok((declared(text, span)?.0, None))
        }
        "year" => Err(Diagnostic::unsupported("a cast to YEAR").at(span).help("write year(day)")),
        other => {
            let instead = match () {
                () if other.contains("int") || other.contains("bool") => "SIGNED",
                () if other.contains("char") || is_in("text string", other) => "CHAR",
                () if other.contains("time") => "DATETIME",
                () => "DECIMAL(10,2) or DOUBLE",
            };
            Err(foreign(&format!("cast to {}", text.to_uppercase()), &format!("write CAST(... AS {instead})"), span))
        }
    }
}

/// By its own name, or that of the character set whose default it is.
pub(super) fn collation(name: &str, span: &Span) -> Result<Collation> {
    let lower = name.to_lowercase();
    let padded = |order| Collation { order, pads: true };
    Ok(match lower.trim_start_matches("pg_catalog.") {
        "c" | "posix" | "ucs_basic" | "binary" | "utf8mb4_0900_bin" => Collation::BYTES,
        "default" | "en_us" | "en_us.utf8" | "en_us.utf-8" | "en-us-x-icu" | "en-x-icu" | "utf8mb4_0900_as_cs" => {
            Collation::ENGLISH
        }
        "utf8mb4" | "utf8mb4_0900_ai_ci" => Collation::INSENSITIVE,
        "utf8" | "utf8mb3" | "latin1" | "ascii" | "latin1_swedish_ci" => padded(TextOrder::Capitals),
        name if name.ends_with("_general_ci") => padded(TextOrder::Capitals),
        name if name.ends_with("_unicode_ci") || name.ends_with("_unicode_520_ci") => padded(TextOrder::Insensitive),
        name if name.ends_with("_bin") => padded(TextOrder::Bytes),
        _ => {
            return Err(Diagnostic::unsupported(format!("the collation {name}"))
                .at(span)
                .help("leave it out, to get the default"));
        }
    })
}

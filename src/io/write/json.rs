//! A table as JSON.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::json;

use super::{client, write_batches};
use crate::plan::dialect::Dialect;
use crate::value::datetime::SECOND;
use crate::value::{Column, Field, Notation, Table, Type, Value, plain, print};

/// A cell in the form that the command-line contract gives.
pub(crate) fn json_value(value: &Value, ty: &Type) -> serde_json::Value {
    match (value, ty) {
        (Value::Null, _) => json!(null),
        (Value::Bool(truth), _) => json!(truth),
        (Value::Int(number), _) if ty.is_integer() => json!(number),
        (Value::Int(micros), Type::Interval(..)) if !ty.is_year_month() => json!(*micros as f64 / SECOND as f64),
        (Value::Double(number), _) if number.is_finite() => json!(number),
        (Value::List(items), Type::Array(element)) => items.iter().map(|item| json_value(item, &element.ty)).collect(),
        (Value::List(items), Type::Struct(fields)) => {
            items.iter().zip(fields.iter()).map(|(item, field)| json_value(item, &field.ty)).collect()
        }
        (_, Type::Map(entry)) => value
            .entries()
            .map(|(key, item)| (print::cell(key, &entry[0].ty), json_value(item, &entry[1].ty)))
            .collect(),
        _ => json!(print::cell(value, ty)),
    }
}

/// One line: `{"columns":[...],"rows":[...]}`. It is written in batches, so a large table is never held twice.
pub(crate) fn write_json(table: &Table, dialect: &'static dyn Dialect, out: &mut dyn Write) -> io::Result<()> {
    let (name, notation) = (dialect.rules().name, dialect.rules().notation);
    let type_name = |ty: &Type| if name.is_spark() { ty.to_string() } else { dialect.type_name(ty) };
    let columns: serde_json::Value =
        table.fields.iter().map(|field| json!({"name": field.name, "type": type_name(&field.ty)})).collect();
    write!(out, "{{\"columns\":{columns},\"rows\":[")?;
    write_batches(table, out, |batch, start, bytes| {
        let columns = batch.columns();
        let any = |value: &Value, ty: &Type| client::json_cell(value, ty, notation);
        let writers = columns.iter().map(|column| writer(column, notation, &any)).collect_vec();
        (0..batch.height()).try_for_each(|row| {
            bytes.extend(if start + row > 0 { &b",["[..] } else { b"[" });
            for (at, write) in writers.iter().enumerate() {
                bytes.extend((at > 0).then_some(b','));
                write(row, bytes)?;
            }
            bytes.write_all(b"]")
        })
    })?;
    writeln!(out, "]}}")
}

/// One object for each row, as Spark and most other tools read JSON.
pub(crate) fn write_json_lines(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    fn named(value: &Value, ty: &Type) -> serde_json::Value {
        match (value, ty) {
            (Value::List(items), Type::Array(element)) => items.iter().map(|item| named(item, &element.ty)).collect(),
            (Value::List(items), Type::Struct(fields)) => {
                items.iter().zip(fields.iter()).map(|(item, field)| (&field.name, named(item, &field.ty))).collect()
            }
            _ => json_value(value, ty),
        }
    }
    let key = |(at, field): (usize, &Field)| format!("{}{}:", if at > 0 { "," } else { "" }, json!(field.name));
    let keys = table.fields.iter().enumerate().map(key).collect_vec();
    write_batches(table, out, |batch, _, bytes| {
        let columns = batch.columns();
        let writers = columns.iter().map(|column| writer(column, Notation::Spark, &named)).collect_vec();
        (0..batch.height()).try_for_each(|row| {
            bytes.push(b'{');
            for (key, write) in keys.iter().zip(&writers) {
                bytes.extend(key.as_bytes());
                write(row, bytes)?;
            }
            bytes.write_all(b"}\n")
        })
    })
}

/// The same, for a small table inside other JSON.
pub(crate) fn json_table(table: &Table, dialect: &'static dyn Dialect) -> serde_json::Value {
    let mut line = Vec::new();
    write_json(table, dialect, &mut line).expect("a vector takes any bytes");
    serde_json::from_slice(&line).expect("what has just been written is JSON")
}

/// Adds the cell of a row.
type CellWriter<'a> = Box<dyn Fn(usize, &mut Vec<u8>) -> io::Result<()> + 'a>;

/// Common values go straight into the bytes, as `any` would have them.
fn writer<'a>(
    column: &'a Column,
    notation: Notation,
    any: &'a dyn Fn(&Value, &Type) -> serde_json::Value,
) -> CellWriter<'a> {
    let any =
        move |row: usize, bytes: &mut Vec<u8>| Ok(serde_json::to_writer(bytes, &any(&column.get(row), &column.ty))?);
    let valid = column.validity();
    let is_valid = move |row: usize| valid.is_none_or(|valid| valid.get_bit(row));
    match plain::writer(column) {
        _ if notation != Notation::Spark => Box::new(any),
        None if column.ty.is_text() => {
            let texts = column.texts();
            Box::new(move |row, bytes| Ok(serde_json::to_writer(bytes, &is_valid(row).then(|| texts.value(row)))?))
        }
        None => Box::new(any),
        Some(plain) => {
            let quote = (!column.ty.is_integer()).then_some(b'"');
            Box::new(move |row, bytes| {
                let start = bytes.len();
                bytes.extend(quote);
                if is_valid(row) && plain(row, bytes).is_some() {
                    bytes.extend(quote);
                    return Ok(());
                }
                bytes.truncate(start);
                any(row, bytes)
            })
        }
    }
}

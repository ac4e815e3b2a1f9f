//! `spark.read.json`: one pass over the files infers the schema, and another reads the values.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::cell::{Rules, exact};
use super::options::Options;
use super::{FileRows, pieces, with_text};
use crate::diagnostic::{Diagnostic, Result};
use crate::io::import::excerpt;
use crate::io::json::{Json, JsonValue, Parser, Shape};
use crate::io::{Cancel, text};
use crate::parallel;
use crate::value::datetime::SECOND;
use crate::value::{Field, Storage, Table, Type, Value, decimal};

/// So many pieces are held against one shape at a time.
const ROUND: usize = 16;

pub(crate) fn read(files: &[PathBuf], schema: Option<&[Field]>, options: &Options, cancel: Cancel) -> Result<FileRows> {
    let (rules, multi_line) = (Rules::new(options)?, options.flag("multiLine")?);
    let fields = schema.map_or_else(|| infer(files, options, cancel), |given| Ok(given.to_vec()))?;
    let (mut tables, mut heights, mut first_fault) = (vec![Table::from_rows(fields.clone(), &[])], Vec::new(), None);
    for path in files {
        let part = |piece: &str| {
            let (mut rows, mut fault) = (Vec::new(), None);
            cancel()?;
            each_row(piece, multi_line, path, |row| {
                let cell = |field: &Field| {
                    let Some(json) = row.get(&field.name) else { return Ok(Value::Null) };
                    let read = value(json, &field.ty, &rules)?;
                    if read.is_none() && fault.is_none() {
                        fault = Some(format!("{} in `{}` is no {}", excerpt(json.text()), field.name, field.ty.sql()));
                    }
                    Ok(read.unwrap_or_default())
                };
                rows.push(fields.iter().map(cell).collect::<Result<_>>()?);
                Ok(())
            })?;
            Ok((Table::from_rows(fields.clone(), &rows), fault))
        };
        let read = |text: &str| Ok(parallel::map(if multi_line { vec![text] } else { pieces(text) }, part));
        let parts: Vec<Result<_>> = with_text(path, options, read)?;
        let (parts, faults): (Vec<Table>, Vec<_>) = parts.into_iter().collect::<Result<_>>()?;
        heights.push(parts.iter().map(Table::height).sum());
        first_fault = first_fault.or(faults.into_iter().flatten().next());
        tables.extend(parts);
    }
    let notes = first_fault.iter().map(|fault| options.malformed(fault, "it is NULL")).try_collect()?;
    Ok(FileRows { columns: Table::stack(&tables).columns(), fields, heights, notes })
}

/// Spark reads the first value of each line, or with `multiLine` of the file. It is an object, or a list of them.
fn each_row(text: &str, multi_line: bool, path: &Path, mut visit: impl FnMut(&Json) -> Result<()>) -> Result<()> {
    let records = if multi_line { vec![text] } else { text::lines(text).collect() };
    for record in records.into_iter().filter(|record| !record.trim_ascii().is_empty()) {
        let corrupt = || {
            let (text, path) = (excerpt(record.trim()), path.display());
            Diagnostic::unsupported(format!("{text} in {path}, which is not a whole JSON object"))
                .help("give multiLine=True if a value takes several lines; --table says where a file is at fault")
                .note("Spark would put such text in a column _corrupt_record")
        };
        let value = Parser::new(record).value().map_err(|_| corrupt())?;
        for row in value.items().unwrap_or(std::slice::from_ref(&value)) {
            if matches!(row.kind, JsonValue::Object(_)) { visit(row)? } else { return Err(corrupt()) }
        }
    }
    Ok(())
}

fn infer(files: &[PathBuf], options: &Options, cancel: Cancel) -> Result<Vec<Field>> {
    let (mut shape, multi_line) = (Shape::Unknown, options.flag("multiLine")?);
    for path in files {
        let widen = |shape: &mut Shape, piece: &str| {
            cancel()?;
            each_row(piece, multi_line, path, |row| {
                shape.take(row).map_err(|fault| {
                    Diagnostic::new(format!("a row of {} has {fault}", path.display())).help("give a schema")
                })
            })
        };
        // Few pieces change the shape. All cores look for those, which are then taken in order.
        let mut take = |pieces: &[&str]| {
            let is_known = |piece: &&str| {
                let mut own = shape.clone();
                pieces.len() > 1 && widen(&mut own, piece).is_ok() && own == shape
            };
            let new = pieces.iter().zip(parallel::map(pieces, is_known)).filter(|(_, is_known)| !is_known);
            new.map(|(piece, _)| piece).try_for_each(|piece| widen(&mut shape, piece))
        };
        with_text(path, options, |text| {
            let pieces = if multi_line { vec![text] } else { pieces(text) };
            let (first, rest) = pieces.split_at(pieces.len().min(1));
            std::iter::once(first).chain(rest.chunks(ROUND)).try_for_each(&mut take)
        })?;
    }
    if options.flag("primitivesAsString")? {
        shape.spell_out();
    }
    let fields = if let Some(Type::Struct(fields)) = shape.ty() { fields.to_vec() } else { Vec::new() };
    fields.iter().try_for_each(|field| check_nested_names(&field.ty)).map(|()| fields)
}

fn check_nested_names(ty: &Type) -> Result<()> {
    match ty {
        Type::Array(element) => check_nested_names(&element.ty),
        Type::Struct(fields) => {
            super::check_names(fields).and_then(|()| fields.iter().try_for_each(|field| check_nested_names(&field.ty)))
        }
        _ => Ok(()),
    }
}

/// None if the value is malformed for the type.
fn value(json: &Json, ty: &Type, rules: &Rules) -> Result<Option<Value>> {
    // Spark keeps some of the rest of such a list or struct, by rules that differ among its versions.
    let inner = |json: &Json, ty: &Type| {
        value(json, ty, rules)?.ok_or_else(|| {
            let construct = format!("reading {}, inside a list or an object, as {}", excerpt(json.text()), ty.sql());
            Diagnostic::unsupported(construct).help("give a schema in which it is STRING")
        })
    };
    let whole = || json.raw.parse::<i64>().ok();
    Ok(match (&json.kind, ty) {
        (JsonValue::Null, _) => Some(Value::Null),
        (_, Type::String) => Some(json.text().into()),
        (JsonValue::Bool(truth), Type::Boolean) => Some((*truth).into()),
        (JsonValue::Whole, Type::TinyInt) => {
            whole().filter(|number| (-128..=255).contains(number)).map(|number| ty.wrap(number.into()).into())
        }
        (JsonValue::Whole, Type::Timestamp) => whole().map(|seconds| seconds.wrapping_mul(SECOND).into()),
        (JsonValue::Whole, _) if ty.is_integer() => rules.value(json.raw, ty)?,
        (JsonValue::Whole | JsonValue::Fraction, Type::Float | Type::Double) => rules.value(json.raw, ty)?,
        (JsonValue::Whole | JsonValue::Fraction, Type::Decimal(..)) => {
            exact(json.raw).and_then(|number| decimal::fit(&number, ty).ok())
        }
        (JsonValue::Text(text), Type::Float | Type::Double) => match &**text {
            "NaN" => Some(f64::NAN.into()),
            "+INF" | "+Infinity" | "Infinity" => Some(f64::INFINITY.into()),
            "-INF" | "-Infinity" => Some(f64::NEG_INFINITY.into()),
            _ => None,
        },
        // Old versions of Spark wrote a date as its count of days.
        (JsonValue::Text(text), Type::Date) => rules
            .value(text, ty)?
            .or_else(|| text.parse::<i32>().ok().filter(|_| rules.date_format.is_none()).map(Value::from)),
        (JsonValue::List(items), Type::Array(element)) => {
            Some(Value::List(items.iter().map(|item| inner(item, &element.ty)).try_collect()?))
        }
        (JsonValue::Object(_), Type::Struct(fields)) => {
            let part = |field: &Field| json.get(&field.name).map_or(Ok(Value::Null), |json| inner(json, &field.ty));
            Some(Value::List(fields.iter().map(part).try_collect()?))
        }
        (JsonValue::Text(text), _) if !ty.is_integer() && !matches!(ty.storage(), Storage::Bool | Storage::Nested) => {
            rules.value(text, ty)?
        }
        _ => None,
    })
}

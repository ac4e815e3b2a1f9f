//! JSON that is kept as text. Numbers come out in Java's spelling, as they do in Spark.

use itertools::Itertools;
use serde_json::Value as Json;

use super::Args;
use crate::diagnostic::Diagnostic;
use crate::plan::catalog::JsonFunction;
use crate::value::{Fault, Storage, Type, Value, cast, datetime, decimal, print};

pub(crate) fn apply(function: JsonFunction, args: &Args) -> Result<Value, Fault> {
    let text = if function == JsonFunction::To { "" } else { args[0].text() };
    Ok(match function {
        JsonFunction::Get => match parse(text)?.zip(steps(args[1].text())?) {
            Some((json, steps)) => extract(&json, &steps).into(),
            None => Value::Null,
        },
        JsonFunction::From if text.trim().is_empty() => Value::Null,
        JsonFunction::From => read_whole(parse(text)?.unwrap_or_default(), args.result)?,
        JsonFunction::To => write(&args[0], args.ty(0))?.into(),
    })
}

fn unsupported(what: impl std::fmt::Display) -> Fault {
    Diagnostic::unsupported(what).help("take the parts out with regexp_extract").into()
}

/// The first JSON value in `text`, or None if it is malformed.
fn parse(text: &str) -> Result<Option<Json>, Fault> {
    let json = serde_json::Deserializer::from_str(text).into_iter().next().and_then(Result::ok);
    let lenient =
        text.trim().contains(|c: char| c == '\'' || c.is_control()) || text.contains("NaN") || text.contains("Inf");
    if json.is_none() && lenient && text.trim_start().starts_with(['{', '[']) {
        return Err(unsupported("JSON with single quotes, NaN or line breaks inside a string"));
    }
    Ok(json)
}

enum PathSegment<'a> {
    Field(&'a str),
    Index(usize),
    Each,
}

/// The steps of a path such as `$.items[*]['name']`, or None if it is no path.
fn steps(path: &str) -> Result<Option<Vec<PathSegment<'_>>>, Fault> {
    fn step(path: &str) -> Option<(PathSegment<'_>, &str)> {
        if let Some(quoted) = path.strip_prefix("['") {
            return quoted.split_once("']").map(|(name, rest)| (PathSegment::Field(name), rest));
        }
        if let Some(field) = path.strip_prefix('.') {
            let (name, rest) = field.split_at(field.find(['.', '[']).unwrap_or(field.len()));
            return (!name.is_empty()).then_some((PathSegment::Field(name), rest));
        }
        let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
        Some((if index == "*" { PathSegment::Each } else { PathSegment::Index(index.parse().ok()?) }, rest))
    }
    if path.matches('*').count() > usize::from(path.contains("[*]")) {
        return Err(unsupported(format!("the JSON path {path}")));
    }
    let (Some(mut rest), mut steps) = (path.strip_prefix('$'), Vec::new()) else { return Ok(None) };
    while !rest.is_empty() {
        let Some((next, after)) = step(rest) else { return Ok(None) };
        steps.push(next);
        rest = after;
    }
    Ok(Some(steps))
}

/// A string loses its quotes, unless `[*]` found it. Several finds make an array.
fn extract(json: &Json, steps: &[PathSegment]) -> Option<String> {
    let found = steps.iter().fold(vec![json], |found, step| {
        let parts = found.into_iter().flat_map(|json| match step {
            PathSegment::Field(name) => json.get(name).filter(|field| !field.is_null()).into_iter().collect(),
            PathSegment::Index(at) => json.get(at).into_iter().collect(),
            PathSegment::Each => json.as_array().into_iter().flatten().collect_vec(),
        });
        parts.collect()
    });
    match found[..] {
        [] => None,
        [Json::String(text)] if !steps.iter().any(|step| matches!(step, PathSegment::Each)) => Some(text.clone()),
        [one] => Some(spell(one)),
        _ => Some(format!("[{}]", found.into_iter().map(spell).join(","))),
    }
}

fn spell(json: &Json) -> String {
    match json {
        Json::Number(number) if number.is_f64() => print::cell(&number.as_f64().into(), &Type::Double),
        Json::Array(items) => format!("[{}]", items.iter().map(spell).join(",")),
        Json::Object(fields) => {
            format!("{{{}}}", fields.iter().map(|(name, value)| format!("{}:{}", quoted(name), spell(value))).join(","))
        }
        _ => json.to_string(),
    }
}

fn quoted(text: &str) -> String {
    Json::from(text).to_string()
}

/// Text that does not fit gives a struct of NULLs, and one object passes for an array of one.
fn read_whole(json: Json, ty: &Type) -> Result<Value, Fault> {
    let json = match ty {
        Type::Struct(_) if !json.is_object() => Json::Object(Default::default()),
        Type::Array(element) if json.is_object() && matches!(element.ty, Type::Struct(_)) => Json::Array(vec![json]),
        _ => json,
    };
    read(&json, ty).map(Option::unwrap_or_default)
}

/// None if `json` is not a `ty`. That spoils each array and map around it, up to the nearest field of a struct.
fn read(json: &Json, ty: &Type) -> Result<Option<Value>, Fault> {
    let all = |parts: Vec<Option<Value>>| parts.into_iter().collect::<Option<_>>().map(Value::List);
    Ok(match (json, ty) {
        (Json::Null, _) => Some(Value::Null),
        (Json::String(text), Type::String) => Some(text.as_str().into()),
        (_, Type::String) => Some(spell(json).into()),
        (Json::Bool(truth), Type::Boolean) => Some((*truth).into()),
        (Json::Number(number), _) if ty.is_integer() => {
            number.as_i64().filter(|number| ty.int_range().contains(number)).map(Value::Int)
        }
        (Json::Number(number), _) if ty.is_floating() => number.as_f64().map(|number| ty.narrow(number).into()),
        (Json::Number(number), Type::Decimal(..)) => {
            let exact = decimal::parse(&number.to_string())
                .filter(|exact| !number.is_f64() || exact.normalized().digits() < 16);
            decimal::fit(&exact.ok_or_else(|| unsupported("a JSON fraction of more than 15 digits"))?, ty).ok()
        }
        (Json::String(text), _) if ty.is_datetime() || ty.is_decimal() => {
            let value = cast::cast(&text.as_str().into(), &Type::String, ty);
            Some(value.map_err(|_| unsupported(format!("reading '{text}' from JSON as {}", ty.sql())))?)
        }
        (Json::String(text), _) if ty.is_floating() && (text == "NaN" || text.to_lowercase().contains("inf")) => {
            return Err(unsupported("NaN and Infinity in JSON"));
        }
        (Json::Array(items), Type::Array(element)) => {
            all(items.iter().map(|item| read(item, &element.ty)).try_collect()?)
        }
        (Json::Object(fields), Type::Struct(wanted)) => {
            let parts = wanted.iter().map(|field| read(fields.get(&field.name).unwrap_or(&Json::Null), &field.ty));
            Some(Value::List(parts.map_ok(Option::unwrap_or_default).try_collect()?))
        }
        (Json::Object(fields), Type::Map(entry)) if entry[0].ty == Type::String => {
            let pair = |(name, value): (&String, &Json)| {
                read(value, &entry[1].ty).map(|value| Some(Value::List(vec![name.as_str().into(), value?])))
            };
            all(fields.iter().map(pair).try_collect()?)
        }
        (Json::Number(_), _) if ty.is_datetime() => return Err(unsupported("a JSON number as a date or a timestamp")),
        (Json::Object(_), Type::Map(_)) | (_, Type::Interval(..)) => {
            return Err(unsupported(format!("reading {} from JSON", ty.sql())));
        }
        _ => None,
    })
}

fn write(value: &Value, ty: &Type) -> Result<String, Fault> {
    let object = |members: &mut dyn Iterator<Item = (String, &Value, &Type)>| {
        let members =
            members.map(|(name, value, ty)| write(value, ty).map(|value| format!("{}:{value}", quoted(&name))));
        members.process_results(|mut members| format!("{{{}}}", members.join(",")))
    };
    Ok(match (value, ty) {
        (Value::Null, _) => "null".to_owned(),
        (Value::List(items), Type::Array(element)) => items
            .iter()
            .map(|item| write(item, &element.ty))
            .process_results(|mut items| format!("[{}]", items.join(",")))?,
        (Value::List(items), Type::Struct(fields)) => {
            let known = fields.iter().zip(items).filter(|(_, item)| !item.is_null());
            object(&mut known.map(|(field, item)| (field.name.clone(), item, &field.ty)))?
        }
        (_, Type::Map(entry)) if entry[0].ty == Type::String || entry[0].ty.is_numeric() => {
            object(&mut value.entries().map(|(key, item)| (print::cell(key, &entry[0].ty), item, &entry[1].ty)))?
        }
        _ if ty.storage() == Storage::Nested => return Err(unsupported(format!("writing {} as JSON", ty.sql()))),
        (Value::Int(micros), _) if ty.is_timestamp() => {
            let zone = if *ty == Type::Timestamp { "Z" } else { "" };
            format!("\"{}{zone}\"", datetime::timestamp(*micros)?.format("%FT%T%.3f"))
        }
        (Value::Decimal(digits), _) => decimal::exact(*digits, ty.scale()).to_string(),
        _ if (ty.is_numeric() && value.is_finite()) || *ty == Type::Boolean => print::cell(value, ty),
        _ => quoted(&print::cell(value, ty)),
    })
}

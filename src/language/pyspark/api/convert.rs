//! Python's values to Spark's, and back.

use std::sync::Arc;

use super::{Row, java_map};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::language::pyspark::exception::{misuse, type_error, value_error};
use crate::language::pyspark::limits::Traversal;
use crate::language::pyspark::{Arg, Object};
use crate::plan::syntax::Term;
use crate::value::{Field, Type, Value, datetime, decimal};

/// What `F.lit` makes of a value.
pub(crate) fn literal(arg: &Arg, walk: &mut Traversal) -> Result<Term> {
    let ty = match &arg.object {
        Object::Int(_) => return Ok(Term::integer(arg.int()?, &arg.span)),
        Object::List(_) => {
            let items = arg.items()?;
            let items = items.iter().map(|item| walk.visit(|walk| literal(item, walk)));
            return Ok(Term::call("array", items.collect::<Result<_>>()?, &arg.span));
        }
        Object::Decimal(number) => decimal::literal_type(number).ok_or_else(|| arg.wrong("at most 38 digits long"))?,
        Object::Frame(_) | Object::Row(_) => {
            return Err(arg.wrong("a Column or a plain value").help("take one value out, as in df.first()[0]"));
        }
        other => scalar_type(other).ok_or_else(|| arg.wrong("a Column or a plain value"))?,
    };
    Ok(Term::literal(value(&arg.object, &Field::new("value", ty.clone()))?, ty, &arg.span))
}

/// The type that `createDataFrame` infers for a value that has no parts.
pub(crate) fn scalar_type(object: &Object) -> Option<Type> {
    Some(match object {
        Object::None => Type::Void,
        Object::Bool(_) => Type::Boolean,
        Object::Int(_) => Type::BigInt,
        Object::Float(_) => Type::Double,
        Object::Decimal(_) => Type::Decimal(38, 18),
        Object::Str(_) => Type::String,
        Object::Date(_) => Type::Date,
        Object::DateTime(_) => Type::Timestamp,
        Object::TimeDelta(_) => Type::DAY_TIME,
        _ => return None,
    })
}

/// `object` as a value of `field`. PySpark converts nothing here, not even an int to a double, except into text.
pub(crate) fn value(object: &Object, field: &Field) -> Result<Value> {
    let ty = &field.ty;
    Ok(match (object, ty) {
        (Object::None, _) if field.nullable => Value::Null,
        (Object::None, _) => {
            return Err(value_error(format!("the field `{}` is not nullable, but got None", field.name))
                .help("give a value, or make the field nullable")
                .kind(ErrorKind::NoneInField));
        }
        (Object::Bool(truth), Type::Boolean) => Value::Bool(*truth),
        (Object::Bool(truth), Type::String) => truth.to_string().into(),
        (_, Type::String) => object.str()?.into(),
        (Object::Int(number), _) if ty.is_integer() => {
            let fitting = i64::try_from(*number).ok().filter(|number| ty.int_range().contains(number));
            fitting.map(Value::Int).ok_or_else(|| {
                value_error(format!("{number} is too large for `{}`, which is {}", field.name, ty.sql()))
                    .help("give the field a wider type")
                    .kind(ErrorKind::ValueOutOfRange)
            })?
        }
        (Object::Float(number), Type::Float | Type::Double) => Value::Double(ty.narrow(*number)),
        (Object::Decimal(number), Type::Decimal(..)) => decimal::fit(number, ty).map_err(|fault| fault.error)?,
        (Object::Date(date), Type::Date) => datetime::days(*date).into(),
        (Object::DateTime(moment), Type::Date) => datetime::days(moment.date()).into(),
        (Object::DateTime(moment), _) if ty.is_timestamp() => datetime::micros(*moment).into(),
        (Object::TimeDelta(micros), Type::Interval(..)) if !ty.is_year_month() => Value::Int(*micros),
        (Object::List(_) | Object::Tuple(_), Type::Array(element)) => {
            Value::List(object.items()?.iter().map(|item| value(item, element)).collect::<Result<_>>()?)
        }
        (Object::Dict(_) | Object::List(_) | Object::Tuple(_) | Object::Row(_), Type::Struct(fields)) => {
            Value::List(record(object, fields)?)
        }
        (Object::Dict(_), Type::Map(entry)) => {
            let pair = |(key, item): (Object, Object)| Ok((value(&key, &entry[0])?, value(&item, &entry[1])?));
            let pairs = object.pairs().into_iter().flatten().map(pair).collect::<Result<_>>()?;
            let entries = java_map::received(pairs, &entry[0].ty)?.into_iter();
            Value::List(entries.map(|(key, item)| vec![key, item].into()).collect())
        }
        _ => return Err(unacceptable(object, field)?),
    })
}

/// A tuple, list, Row or dict as the values of `fields`. Only a dict is matched by name.
pub(crate) fn record(object: &Object, fields: &[Field]) -> Result<Vec<Value>> {
    let items = match object {
        Object::Dict(entries) => {
            let entry = |field: &Field| entries.lock().get(&Value::from(&*field.name)).map(|(_, item)| item.clone());
            fields.iter().map(|field| entry(field).unwrap_or(Object::None)).collect()
        }
        Object::List(_) | Object::Tuple(_) | Object::Row(_) => object.items()?,
        _ => return Err(not_a_row(object, ErrorKind::WrongValueType)?),
    };
    if items.len() != fields.len() {
        let message = format!("the row {} has {} values for {} fields", object.repr()?, items.len(), fields.len());
        return Err(value_error(message)
            .help("give each row one value for each field, with None where it has none")
            .kind(ErrorKind::WrongRowLength));
    }
    items.iter().zip(fields).map(|(item, field)| value(item, field)).collect()
}

pub(crate) fn not_a_row(object: &Object, kind: ErrorKind) -> Result<Diagnostic> {
    let text = object.repr()?;
    let error =
        misuse(object, format!("a row must be a tuple, a list, a dict or a Row, and {text} is {}", object.type_name()))
            .help(format!("a tuple of one value needs its comma: ({text},)"));
    Ok(if error.unsupported { error } else { error.kind(kind) })
}

fn unacceptable(object: &Object, field: &Field) -> Result<Diagnostic> {
    let (text, ty) = (object.repr()?, &field.ty);
    let help = match (object, ty) {
        (Object::Int(number), Type::Float | Type::Double) => format!("write it as a float: {number}.0"),
        (Object::Int(_) | Object::Float(_), Type::Decimal(..)) => format!("write Decimal(\"{text}\")"),
        (Object::Str(_), _) => format!("declare the field as a string, and cast it afterwards: .cast(\"{ty}\")"),
        _ => "change the value, or the field's type".to_owned(),
    };
    let message =
        format!("the field `{}` is {} and cannot take the {} {text}", field.name, ty.sql(), object.type_name());
    Ok(type_error(message).help(help).kind(ErrorKind::WrongFieldType))
}

/// What `collect()` makes of a cell.
pub(crate) fn object(value: &Value, ty: &Type) -> Result<Object> {
    Ok(match (value, ty) {
        (Value::Null, _) => Object::None,
        (Value::Bool(truth), _) => Object::Bool(*truth),
        (Value::Int(days), Type::Date) => Object::Date(datetime::date(*days).map_err(|fault| fault.error)?),
        (Value::Int(micros), _) if ty.is_timestamp() => {
            Object::DateTime(datetime::timestamp(*micros).map_err(|fault| fault.error)?)
        }
        (Value::Int(_), _) if ty.is_year_month() => {
            return Err(Diagnostic::unsupported("collecting an interval of months").help("cast it to an int first"));
        }
        (Value::Int(micros), Type::Interval(..)) => Object::TimeDelta(*micros),
        (Value::Int(number), _) => Object::Int((*number).into()),
        (Value::Double(number), _) => Object::Float(*number),
        (Value::Decimal(digits), _) => Object::Decimal(Arc::new(decimal::exact(*digits, ty.scale()))),
        (Value::Text(text), _) => Object::text(text),
        (Value::List(items), Type::Struct(fields)) => row(items, fields, &names(fields))?,
        (_, Type::Map(entry)) => {
            let pair = |(key, item)| Ok((object(key, &entry[0].ty)?, object(item, &entry[1].ty)?));
            let entries = java_map::sent(value.entries().collect(), &entry[0].ty)?;
            Object::dict(entries.into_iter().map(pair).collect::<Result<Vec<_>>>()?)?
        }
        (Value::List(items), _) => {
            let element = ty.element().map_or(ty, |element| &element.ty);
            Object::list(items.iter().map(|item| object(item, element)).collect::<Result<Vec<_>>>()?)
        }
    })
}

pub(crate) fn names(fields: &[Field]) -> Arc<[String]> {
    fields.iter().map(|field| field.name.clone()).collect()
}

pub(crate) fn row(values: &[Value], fields: &[Field], names: &Arc<[String]>) -> Result<Object> {
    let values = values.iter().zip(fields).map(|(value, field)| object(value, &field.ty)).collect::<Result<_>>()?;
    Ok(Row::new(Some(names.clone()), values).into())
}

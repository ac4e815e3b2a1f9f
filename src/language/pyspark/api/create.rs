//! `createDataFrame`: the schema, given or inferred, and the rows.

use std::sync::Arc;

use super::{convert, types};
use crate::diagnostic::exception::ExceptionKind::IndexError;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span, plural};
use crate::language::pyspark::exception::{misuse, raise, type_error, value_error};
use crate::language::pyspark::limits::{self, Traversal};
use crate::language::pyspark::{Arg, Machine, Object};
use crate::plan::Plan;
use crate::value::{Field, Storage, Table, Type, Value};

const GIVE_A_SCHEMA: &str = "give the types, as in createDataFrame(rows, \"id int, name string\")";

impl Machine<'_> {
    pub(super) fn create(&mut self, data: &Arg, schema: Option<Arg>, span: &Span) -> Result<Object> {
        let mut rows = match &data.object {
            Object::Rdd(rows) => rows.to_vec(),
            Object::Facet(crate::language::pyspark::object::Facet::Pandas, plan) => {
                return super::pandas::to_spark(plan, schema.as_ref(), self.host.given());
            }
            Object::Frame(_) => return Err(data.wrong("a list of rows").help("it is a DataFrame already")),
            _ => data.objects()?,
        };
        rows.iter().try_for_each(|row| self.spend_on_copy(row, &mut Traversal::default()))?;
        let placed = |error: Diagnostic| error.at(&data.span);
        let declared = schema.as_ref().filter(|schema| !schema.is_collection()).map(types::data_type).transpose()?;
        let fields = match declared {
            Some(Type::Struct(fields)) => fields.to_vec(),
            Some(ty) => {
                rows = rows.into_iter().map(|item| Object::tuple([item])).collect();
                vec![Field::new("value", ty)]
            }
            None => infer(&rows).map_err(placed)?,
        };
        self.spend(rows.len() * fields.len())?;
        let rows: Vec<Vec<Value>> =
            rows.iter().map(|row| convert::record(row, &fields)).collect::<Result<_>>().map_err(placed)?;
        let fields = match schema.filter(Arg::is_collection) {
            Some(names) => rename(fields, &names)?,
            None => fields,
        };
        Ok(Object::Frame(Plan::scan(Arc::new(Table::from_rows(fields, &rows)), span)))
    }

    /// A list that stands in a value many times is copied each time.
    pub(super) fn spend_on_copy(&mut self, object: &Object, walk: &mut Traversal) -> Result<()> {
        self.spend(1 + object.as_text().map_or(0, |text| text.len() / 16))?;
        let parts = match object {
            Object::List(_) | Object::Tuple(_) | Object::Row(_) => object.items()?,
            _ => object.pairs().unwrap_or_default().into_iter().map(|(_, value)| value).collect(),
        };
        parts.iter().try_for_each(|part| walk.visit(|walk| self.spend_on_copy(part, walk)))
    }
}

/// Columns beyond the names keep theirs.
fn rename(mut fields: Vec<Field>, names: &Arg) -> Result<Vec<Field>> {
    let given = names.items()?;
    if given.len() > fields.len() {
        let message = format!("there are {} for {}", plural(given.len(), "name"), plural(fields.len(), "column"));
        return Err(raise(IndexError, message).at(&names.span).help("give one name for each value in a row"));
    }
    for (field, name) in fields.iter_mut().zip(&given) {
        name.text()?.clone_into(&mut field.name);
    }
    Ok(fields)
}

fn infer(rows: &[Object]) -> Result<Vec<Field>> {
    let (first, others) = rows.split_first().ok_or_else(|| {
        value_error("there are no rows to infer the types from").help(GIVE_A_SCHEMA).kind(ErrorKind::NoRowsToInfer)
    })?;
    let fields = others.iter().try_fold(row_fields(first)?, |known, row| merge_fields(known, &row_fields(row)?))?;
    let Some(at) = fields.iter().position(|field| has_void(&field.ty)) else { return Ok(fields) };
    let error = value_error(format!("column {} holds only None, so its type cannot be inferred", at + 1));
    Err(error.help(GIVE_A_SCHEMA).kind(ErrorKind::OnlyNones))
}

/// A dict's columns come in the order of the alphabet.
fn row_fields(row: &Object) -> Result<Vec<Field>> {
    let named: Vec<(String, Object)> = match row {
        Object::Dict(_) => {
            let pairs = row.pairs().unwrap_or_default().into_iter().map(|(key, value)| Ok((key.str()?, value)));
            let mut named = pairs.collect::<Result<Vec<_>>>()?;
            named.sort_by(|a, b| a.0.cmp(&b.0));
            named
        }
        Object::Row(row) if row.fields.is_some() => row.names().map(str::to_owned).zip(row.values.clone()).collect(),
        Object::List(_) | Object::Tuple(_) | Object::Row(_) => {
            (1..).map(|at| format!("_{at}")).zip(row.items()?).collect()
        }
        _ => return Err(convert::not_a_row(row, ErrorKind::NotARow)?),
    };
    limits::COLUMNS.check(named.len())?;
    named.into_iter().map(|(name, value)| Ok(Field::new(name, type_of(&value)?))).collect()
}

fn type_of(object: &Object) -> Result<Type> {
    match object {
        Object::List(_) => {
            let element =
                object.items()?.iter().try_fold(Type::Void, |ty, item| merge(&ty, &type_of(item)?, "an array"));
            Ok(Type::array(element?, true))
        }
        Object::Tuple(_) | Object::Row(_) => Ok(Type::Struct(row_fields(object)?.into())),
        Object::Dict(_) => {
            let widen = |[key, value]: [Type; 2], (own_key, own_value): (Object, Object)| {
                Ok([merge(&key, &type_of(&own_key)?, "a dict")?, merge(&value, &type_of(&own_value)?, "a dict")?])
            };
            let mut known = object.pairs().into_iter().flatten().filter(|(_, value)| !value.is_none());
            known.try_fold([Type::Void, Type::Void], widen).map(|[key, value]| Type::map(key, value, true))
        }
        _ => convert::scalar_type(object).ok_or_else(|| {
            misuse(object, format!("a DataFrame cannot hold a {}", object.type_name()))
                .help("give numbers, strings, dates, lists or tuples")
        }),
    }
}

fn merge_fields(mut known: Vec<Field>, more: &[Field]) -> Result<Vec<Field>> {
    for (at, field) in more.iter().enumerate() {
        let in_place = known.get(at).is_some_and(|other| other.name == field.name).then_some(at);
        match in_place.or_else(|| known.iter().position(|other| other.name == field.name)) {
            Some(at) if known[at].ty == field.ty => {}
            Some(at) => known[at].ty = merge(&known[at].ty, &field.ty, &format!("column {}", at + 1))?,
            None => known.push(field.clone()),
        }
    }
    limits::COLUMNS.check(known.len()).map(|()| known)
}

fn merge(a: &Type, b: &Type, place: &str) -> Result<Type> {
    let atomic = |ty: &Type| ty.storage() != Storage::Nested;
    match (a, b) {
        (Type::Void, ty) | (ty, Type::Void) => Ok(ty.clone()),
        (Type::Array(a), Type::Array(b)) => Ok(Type::array(merge(&a.ty, &b.ty, place)?, true)),
        (Type::Map(a), Type::Map(b)) => {
            Ok(Type::map(merge(&a[0].ty, &b[0].ty, place)?, merge(&a[1].ty, &b[1].ty, place)?, true))
        }
        (Type::Struct(a), Type::Struct(b)) => Ok(Type::Struct(merge_fields(a.to_vec(), b)?.into())),
        (Type::String, ty) | (ty, Type::String) if atomic(ty) => Ok(Type::String),
        _ if a == b => Ok(a.clone()),
        _ => Err(type_error(format!("{place} holds both {} and {}", a.sql(), b.sql()))
            .help("write all its values in one type: 5.0 and not 5 among floats")
            .kind(ErrorKind::MixedTypes)),
    }
}

fn has_void(ty: &Type) -> bool {
    *ty == Type::Void || ty.parts().iter().any(|field| has_void(&field.ty))
}

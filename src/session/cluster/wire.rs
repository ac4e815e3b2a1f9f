//! Schemas and rows as the driver sends them.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Language, Result, Span, printable};
use crate::language::sql;
use crate::value::{Field, Storage, Table, Type, Value, decimal};

/// A DataFrame that the driver keeps.
#[derive(Deserialize)]
pub(crate) struct RemoteFrame {
    pub id: usize,
    fields: Vec<Described>,
}

#[derive(Deserialize)]
struct Described {
    name: String,
    #[serde(rename = "type")]
    shape: Shape,
    nullable: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Named(String),
    Array(Box<Described>),
    Map(Box<[Described; 2]>),
    Struct(Vec<Described>),
}

impl RemoteFrame {
    pub(crate) fn fields(&self) -> Result<Vec<Field>> {
        let field = |column: &Described| {
            column.field().map_err(|kind| {
                Diagnostic::unsupported(format!("the type {kind} of the column `{}`", printable(&column.name)))
                    .help("make a view on the cluster that casts it or leaves it out, and read that")
            })
        };
        self.fields.iter().map(field).collect()
    }
}

impl Described {
    /// The error is the name of a type that framewalk lacks.
    fn field(&self) -> Result<Field, String> {
        let ty = match &self.shape {
            Shape::Named(name) => {
                sql::parse_type(&Span::source("", name, Language::Sql)).map_err(|_| printable(name))?
            }
            Shape::Array(element) => Type::Array(element.field()?.into()),
            Shape::Map(entry) => Type::Map([entry[0].field()?, entry[1].field()?].into()),
            Shape::Struct(fields) => Type::Struct(fields.iter().map(Self::field).collect::<Result<_, _>>()?),
        };
        Ok(Field { name: self.name.clone(), ty, nullable: self.nullable })
    }
}

pub(crate) fn table(fields: Vec<Field>, rows: Vec<Vec<Json>>) -> Result<Table> {
    let rows: Option<Vec<_>> = rows.into_iter().map(|row| values(&row, &fields)).collect();
    let rows = rows.ok_or_else(|| Diagnostic::new("Spark sent a value that does not fit the type of its column"))?;
    Ok(Table::from_rows(fields, &rows))
}

fn values(cells: &[Json], fields: &[Field]) -> Option<Vec<Value>> {
    (cells.len() == fields.len()).then_some(())?;
    cells.iter().zip(fields).map(|(cell, field)| value(cell, &field.ty)).collect()
}

fn value(cell: &Json, ty: &Type) -> Option<Value> {
    Some(match (ty, ty.storage()) {
        _ if cell.is_null() => Value::Null,
        (_, Storage::Bool) => Value::Bool(cell.as_bool()?),
        (_, Storage::Int) => Value::Int(cell.as_i64()?),
        (Type::Float, _) => Value::Double(f64::from(cell.as_str()?.parse::<f32>().ok()?)),
        (_, Storage::Double) => Value::Double(cell.as_str()?.parse().ok()?),
        (_, Storage::Decimal) => decimal::fit(&decimal::parse(cell.as_str()?)?, ty).ok()?,
        (_, Storage::Text) => Value::Text(cell.as_str()?.to_owned()),
        (Type::Map(_), _) => value(cell, &ty.as_entries())?,
        (Type::Struct(fields), _) => Value::List(values(cell.as_array()?, fields)?),
        (_, Storage::Nested) => {
            let element = &ty.element()?.ty;
            Value::List(cell.as_array()?.iter().map(|item| value(item, element)).collect::<Option<_>>()?)
        }
    })
}

//! Schemas and rows as the driver sends them.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Language, Result, Span, printable};
use crate::io::data_folder::saved_table::values;
use crate::language::sql;
use crate::value::{Field, Table, Type, Value, decimal};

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
    let rows: Option<Vec<_>> = rows.into_iter().map(|row| values(&row, &fields, fraction)).collect();
    let rows = rows.ok_or_else(|| Diagnostic::new("Spark sent a value that does not fit the type of its column"))?;
    Ok(Table::from_rows(fields, &rows))
}

fn fraction(text: &str, ty: &Type) -> Option<Value> {
    match ty {
        Type::Float => Some(Value::Double(text.parse::<f32>().ok()?.into())),
        Type::Decimal(..) => decimal::fit(&decimal::parse(text)?, ty).ok(),
        _ => text.parse().ok().map(Value::Double),
    }
}

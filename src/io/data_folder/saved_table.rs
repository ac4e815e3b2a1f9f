//! A small table inside a saved file, with its exact types and values.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::diagnostic::{Language, Span};
use crate::value::{Collation, Field, Labels, Storage, Table, Type, Value};

#[derive(Deserialize, Serialize)]
pub(crate) struct SavedTable {
    columns: Vec<SavedField>,
    rows: Vec<Vec<Json>>,
}

#[derive(Deserialize, Serialize)]
struct SavedField {
    name: String,
    /// `array`, `map` or `struct` with `parts`, or else a type as in SQL.
    #[serde(rename = "type")]
    ty: String,
    nullable: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<SavedField>,
    /// For a type that Spark's SQL cannot spell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    server_type: Option<ServerType>,
}

#[derive(Clone, Deserialize, Serialize)]
enum ServerType {
    Unsigned(u8),
    Numeric(Option<u8>),
    Text(Collation),
    Varchar(Option<u32>),
    Char(u32),
    Enum(String, Vec<String>),
    Time,
    Period,
}

impl ServerType {
    fn of(ty: &Type) -> Option<Self> {
        Some(match *ty {
            Type::Unsigned(bits) => Self::Unsigned(bits),
            Type::Numeric(places) => Self::Numeric(places),
            Type::Text(collation) => Self::Text(collation),
            Type::Varchar(length) => Self::Varchar(length),
            Type::Char(length) => Self::Char(length),
            Type::Enum(ref labels) => Self::Enum(labels.name.clone(), labels.values.clone()),
            Type::Time => Self::Time,
            Type::Period => Self::Period,
            _ => return None,
        })
    }

    fn ty(self) -> Type {
        match self {
            Self::Unsigned(bits) => Type::Unsigned(bits),
            Self::Numeric(places) => Type::Numeric(places),
            Self::Text(collation) => Type::Text(collation),
            Self::Varchar(length) => Type::Varchar(length),
            Self::Char(length) => Type::Char(length),
            Self::Enum(name, values) => Type::Enum(Labels { name, values }.into()),
            Self::Time => Type::Time,
            Self::Period => Type::Period,
        }
    }
}

impl SavedTable {
    pub(crate) fn new(table: &Table) -> Self {
        let rows = table.rows().map(|row| row.iter().map(cell).collect()).collect();
        Self { columns: table.fields.iter().map(SavedField::new).collect(), rows }
    }

    /// None if a value does not fit its column.
    pub(crate) fn table(&self) -> Option<Table> {
        let fields = fields(&self.columns)?;
        let fraction: Fraction = |text, ty| match ty.storage() {
            Storage::Decimal => text.parse().ok().map(Value::Decimal),
            _ => text.parse().ok().map(Value::Double),
        };
        let rows: Vec<_> = self.rows.iter().map(|row| values(row, &fields, fraction)).collect::<Option<_>>()?;
        Some(Table::from_rows(fields, &rows))
    }
}

impl SavedField {
    fn new(field: &Field) -> Self {
        let ty = match &field.ty {
            Type::Array(_) => "array".to_owned(),
            Type::Map(_) => "map".to_owned(),
            Type::Struct(_) => "struct".to_owned(),
            plain => plain.to_string(),
        };
        let parts = field.ty.parts().iter().map(Self::new).collect();
        Self { name: field.name.clone(), ty, nullable: field.nullable, parts, server_type: ServerType::of(&field.ty) }
    }

    fn field(&self) -> Option<Field> {
        let mut parts = fields(&self.parts)?;
        let ty = match self.ty.as_str() {
            _ if let Some(own) = &self.server_type => own.clone().ty(),
            "array" => Type::Array(parts.pop()?.into()),
            "map" => Type::Map(<[Field; 2]>::try_from(parts).ok()?.into()),
            "struct" => Type::Struct(parts.into()),
            "void" => Type::Void,
            plain => crate::language::sql::parse_type(&Span::source("", plain, Language::Sql)).ok()?,
        };
        Some(Field { name: self.name.clone(), ty, nullable: self.nullable })
    }
}

fn fields(saved: &[SavedField]) -> Option<Vec<Field>> {
    saved.iter().map(SavedField::field).collect()
}

/// Doubles and a decimal's digits are text, since JSON has no NaN and no 38 digits.
fn cell(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(value) => (*value).into(),
        Value::Int(value) => (*value).into(),
        Value::Double(value) => format!("{value:?}").into(),
        Value::Decimal(digits) => digits.to_string().into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(cell).collect(),
    }
}

/// Reads a double or a decimal from its text.
pub(crate) type Fraction = fn(&str, &Type) -> Option<Value>;

/// A row in JSON, as it is saved here and as Spark's driver sends it. None if a value does not fit its field.
pub(crate) fn values(cells: &[Json], fields: &[Field], fraction: Fraction) -> Option<Vec<Value>> {
    (cells.len() == fields.len()).then_some(())?;
    cells.iter().zip(fields).map(|(cell, field)| value(cell, &field.ty, fraction)).collect()
}

fn value(cell: &Json, ty: &Type, fraction: Fraction) -> Option<Value> {
    Some(match (ty, ty.storage()) {
        _ if cell.is_null() => Value::Null,
        (_, Storage::Bool) => Value::Bool(cell.as_bool()?),
        (_, Storage::Int) => Value::Int(cell.as_i64()?),
        (_, Storage::Double | Storage::Decimal) => fraction(cell.as_str()?, ty)?,
        (_, Storage::Text) => Value::Text(cell.as_str()?.to_owned()),
        (Type::Map(_), _) => value(cell, &ty.as_entries(), fraction)?,
        (Type::Struct(fields), _) => Value::List(values(cell.as_array()?, fields, fraction)?),
        (_, Storage::Nested) => {
            let element = &ty.element()?.ty;
            Value::List(cell.as_array()?.iter().map(|item| value(item, element, fraction)).collect::<Option<_>>()?)
        }
    })
}

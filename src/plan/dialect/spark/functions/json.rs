//! JSON that is kept as text.

use super::rules::*;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{JsonFunction, Typing};
use crate::value::{Field, Storage, Type};

entries! { JsonFunction in Json;
    /// The part at a path such as '$.items[0].name', as text. NULL if there is none.
    Get "get_json_object" (col: TEXT, path: TEXT.plain()) -> string, Fallible;
    /// Reads JSON as a struct, an array or a map, by a schema such as 'id INT, tags ARRAY<STRING>'.
    From "from_json" (col: TEXT, schema: ANY.constant()) -> schema, Handled
        [spelt |call, args| Some(match call.args[1].ty {
            Type::Map(_) => "entries".to_owned(),
            _ => format!("from_json({})", args[0]),
        })];
    /// Writes a struct, an array or a map as JSON. A struct's NULL fields are left out.
    To "to_json" (col: ANY) -> written, Fallible;
}

/// The front ends read the schema, and hand it on as a NULL of that type.
fn schema(typing: &mut Typing) -> Result<Type> {
    match typing.ty(1) {
        ty if ty.storage() == Storage::Nested => Ok(nullable(&ty)),
        Type::String => Err(Diagnostic::unsupported("a computed schema in from_json").help("write the schema out")),
        _ => Err(typing.mismatch(1, "the schema of a struct, an array or a map")),
    }
}

fn nullable(ty: &Type) -> Type {
    match ty {
        Type::Array(element) => Type::array(nullable(&element.ty), true),
        Type::Map(entry) => Type::map(entry[0].ty.clone(), nullable(&entry[1].ty), true),
        Type::Struct(fields) => {
            Type::Struct(fields.iter().map(|field| Field::new(&field.name, nullable(&field.ty))).collect())
        }
        _ => ty.clone(),
    }
}

fn written(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "a struct, an array or a map", |ty| ty.storage() == Storage::Nested).map(|()| Type::String)
}

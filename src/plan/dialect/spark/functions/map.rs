//! Maps.

use super::rules::*;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{MapFunction, Operator, Typing, refuse_map};
use crate::plan::dialect::Meeting;
use crate::plan::dialect::spark::casts;
use crate::value::{Field, Type};

entries! { MapFunction in Map;
    /// A map of keys and values in turn: PySpark's create_map. A key cannot be NULL, or stand twice.
    Map "map" (cols: ANY.repeated()) -> pairs, Never;
    /// A map of an array of keys and an array of values.
    FromArrays "map_from_arrays" (col1: ARRAY, col2: ARRAY) -> from_arrays;
    /// A map of an array of structs, each a key and a value.
    FromEntries "map_from_entries" (col: ARRAY) -> from_entries, Fallible;
    /// Reads text such as 'a:1,b:2' as a map. The delimiters are regular expressions.
    FromText "str_to_map" (text: TEXT, pairDelim: TEXT.or_text(","), keyValueDelim: TEXT.or_text(":")) -> of_texts;
    /// The entries of several maps in one.
    Concat "map_concat" (col: MAP, cols: MAP.repeated()) -> common;
    /// The keys, as an array.
    Keys "map_keys" (col: MAP) -> keys;
    /// The values, as an array.
    Values "map_values" (col: MAP) -> values;
    /// The entries, as an array of structs of `key` and `value`.
    Entries "map_entries" (col: MAP) -> entries;
    /// Whether the map has this key.
    ContainsKey "map_contains_key" (col: MAP, value: ANY.literal()) -> contains_key;
}

fn pairs(typing: &mut Typing) -> Result<Type> {
    let args = &mut typing.call.args;
    if args.len() % 2 == 1 {
        let error = Diagnostic::new("a map needs a value after each key");
        return Err(error.help("give them in turn: key, value, key, value").kind(ErrorKind::WrongArgumentCount));
    }

    let key = typing.dialect.unify(args.iter_mut().step_by(2), Meeting::Common, "a map's keys")?;
    let value = typing.dialect.unify(args.iter_mut().skip(1).step_by(2), Meeting::Common, "a map's values")?;
    map_of(key, value, args.iter().skip(1).step_by(2).any(|value| value.nullable))
}

fn map_of(key: Type, value: Type, contains_null: bool) -> Result<Type> {
    refuse_map(&key, "a map's key", &Span::default()).map(|()| Type::map(key, value, contains_null))
}

fn from_arrays(typing: &mut Typing) -> Result<Type> {
    let [key, value] = [0, 1].map(|at| typing.ty(at).parts()[0].clone());
    map_of(key.ty, value.ty, value.nullable)
}

fn from_entries(typing: &mut Typing) -> Result<Type> {
    match &typing.ty(0).parts()[0].ty {
        Type::Struct(pair) if pair.len() == 2 => map_of(pair[0].ty.clone(), pair[1].ty.clone(), pair[1].nullable),
        _ => Err(typing.mismatch(0, "an array of structs with two fields")),
    }
}

fn of_texts(_: &mut Typing) -> Result<Type> {
    Ok(Type::map(Type::String, Type::String, true))
}

fn part(typing: &Typing, at: usize) -> Field {
    typing.ty(0).parts()[at].clone()
}

fn keys(typing: &mut Typing) -> Result<Type> {
    Ok(Type::array(part(typing, 0).ty, true))
}

fn values(typing: &mut Typing) -> Result<Type> {
    Ok(Type::array(part(typing, 1).ty, true))
}

fn entries(typing: &mut Typing) -> Result<Type> {
    Ok(typing.ty(0).as_entries())
}

fn contains_key(typing: &mut Typing) -> Result<Type> {
    if typing.ty(1) == Type::Void || typing.dialect.meet(Meeting::Wider, &part(typing, 0).ty, &typing.ty(1)).is_none() {
        return Err(typing.mismatch(1, "a value like the map's keys"));
    }
    widen_keys(typing).map(|_| Type::Boolean)
}

/// Brings the map's keys and the second argument to one type, and gives the type of the values.
fn widen_keys(typing: &mut Typing) -> Result<Type> {
    let (key, value) = (part(typing, 0).ty, part(typing, 1));
    let key = typing
        .dialect
        .meet(Meeting::Wider, &key, &typing.ty(1))
        .ok_or_else(|| typing.mismatch(1, &format!("a key like the map's, {},", key.sql())))?;
    typing.cast(0, &Type::map(key.clone(), value.ty.clone(), value.nullable));
    typing.cast(1, &key);
    Ok(value.ty)
}

/// `[]` and `element_at`, on a map or an array. `[]` casts its key to the map's, and `element_at` widens both.
pub(super) fn lookup(typing: &mut Typing) -> Result<Type> {
    let brackets = typing.call.function() == Operator::Item.into();
    let Type::Map(entry) = typing.ty(0) else {
        typing.accept(0, Accepts::Array)?;
        typing.accept(1, if brackets { Accepts::Int } else { Accepts::ExactInt })?;
        return super::operator::element(typing);
    };
    if brackets && (typing.ty(1) == Type::String || casts::assignable(&typing.ty(1), &entry[0].ty)) {
        typing.cast(1, &entry[0].ty);
    }
    widen_keys(typing)
}

//! Arrays and structs.

use super::map::lookup;
use super::operator::element;
use super::rules::*;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{ArrayFunction, Typing};
use crate::plan::dialect::Meeting;
use crate::plan::dialect::spark::{casts, naming};
use crate::plan::{Call, Expr, ExprKind};
use crate::value::{Field, Type, Value};

entries! { ArrayFunction in Array;
    /// An array of the arguments.
    Array "array" (cols: ANY.repeated()) -> array, Never;
    /// A struct of the arguments, under their names. Structs compare field by field.
    Struct "struct" (cols: ANY.repeated()) -> named_fields, Never;
    /// A struct of names and values in turn.
    NamedStruct "named_struct" (cols: ANY.repeated()) -> paired_fields, Never;
    /// The number of elements. For NULL it is NULL, or -1 outside ANSI mode.
    Size "size" | "cardinality" (col: COLLECTION) -> int, IfAny;
    /// The number of elements.
    ArraySize "array_size" (col: ARRAY) -> int;
    /// Whether the value is an element. NULL, not false, if it is not and the array has a NULL.
    Contains "array_contains" (col: ARRAY, value: ANY.literal()) -> contains, Fallible;
    /// Where the value first stands, from 1, or 0.
    Position "array_position" (col: ARRAY, value: ANY.literal()) -> position;
    /// An element, counted from 1, or from the end if negative; or a map's value for a key.
    ElementAt "element_at" (col: COLLECTION, extraction: ANY.literal()) -> lookup, Fallible;
    /// element_at, but NULL past the end.
    TryElementAt "try_element_at" (col: COLLECTION, extraction: ANY) -> lookup, Fallible;
    /// An element, counted from 0, or NULL past the end.
    Get "get" (col: ARRAY, index: INT.name_or_literal()) -> element, Fallible;
    /// `length` elements from `start`, counted from 1, or from the end if negative.
    Slice "slice" (x: ARRAY, start: INT.name_or_literal(), length: INT.name_or_literal()) -> first;
    /// The elements in order, with NULL as the smallest.
    SortArray "sort_array" (col: ARRAY, asc: BOOLEAN.or_true().constant().plain()) -> first;
    /// The elements in ascending order, with NULLs last.
    ArraySort "array_sort" (col: ARRAY) -> first [spelt array_sort_name];
    /// The first of each distinct element.
    Distinct "array_distinct" (col: ARRAY) -> first;
    /// The smallest element. NULLs are skipped.
    Min "array_min" (col: ARRAY) -> element, Fallible;
    /// The largest element. NULLs are skipped.
    Max "array_max" (col: ARRAY) -> element, Fallible;
    /// The elements joined into one text. NULLs are skipped, unless there is a replacement.
    Join "array_join" (col: ARRAY, delimiter: TEXT.plain(), null_replacement: TEXT.optional().plain()) -> join;
    /// The distinct elements of both.
    Union "array_union" (col1: ARRAY, col2: ARRAY) -> alike;
    /// The distinct elements of the first that are in the second.
    Intersect "array_intersect" (col1: ARRAY, col2: ARRAY) -> intersection;
    /// The distinct elements of the first that are not in the second.
    Except "array_except" (col1: ARRAY, col2: ARRAY) -> difference;
    /// Whether the two have an element in common.
    Overlap "arrays_overlap" (a1: ARRAY, a2: ARRAY) -> overlap, Fallible;
    /// The array without the elements that equal this one.
    Remove "array_remove" (col: ARRAY, element: ANY.literal()) -> sought;
    /// The array without its NULLs.
    Compact "array_compact" (col: ARRAY) -> compact;
    /// The array with one more element at its end.
    Append "array_append" (col: ARRAY, value: ANY.literal()) -> extended, IfFirst;
    /// The array with one more element at its start.
    Prepend "array_prepend" (col: ARRAY, value: ANY.literal()) -> extended, IfFirst;
    /// An array of one value, `count` times.
    Repeat "array_repeat" (col: ANY, count: INT.name_or_literal()) -> repeated, IfAny;
    /// An array of structs: the first elements of all the arrays, then the second ones.
    Zip "arrays_zip" (cols: ARRAY.repeated()) -> zip;
    /// The arrays inside an array, joined into one.
    Flatten "flatten" (col: ARRAY) -> flatten;
    /// The integers, dates or timestamps from `start` to `stop`, both included. With explode it fills gaps.
    Sequence "sequence" (start: ANY, stop: ANY, step: ANY.optional()) -> sequence;
}

/// Spark spells out the comparator that it supplies.
fn array_sort_name(_: &Call, args: &[String]) -> Option<String> {
    let comparator = "(IF(((_ IS NULL) AND (_ IS NULL)), 0, (IF((_ IS NULL), 1, (IF((_ IS NULL), -1, \
        (IF((_ < _), -1, (IF((_ > _), 1, 0)))))))))), _, _";
    Some(format!("array_sort({}, lambdafunction({}))", args[0], comparator.replace('_', "namedlambdavariable()")))
}

fn array(typing: &mut Typing) -> Result<Type> {
    Ok(Type::array(common(typing)?, typing.call.args.iter().any(|arg| arg.nullable)))
}

fn own_name(arg: &Expr) -> Option<String> {
    matches!(*arg.kind, ExprKind::Column(_) | ExprKind::Alias { .. } | ExprKind::Field(..))
        .then(|| naming::column_name(arg))
}

fn field(name: String, arg: &Expr) -> Field {
    Field { name, ty: arg.ty.clone(), nullable: arg.nullable }
}

fn named_fields(typing: &mut Typing) -> Result<Type> {
    let args = typing.call.args.iter().enumerate();
    Ok(Type::Struct(args.map(|(at, arg)| field(own_name(arg).unwrap_or(format!("col{}", at + 1)), arg)).collect()))
}

fn paired_fields(typing: &mut Typing) -> Result<Type> {
    let fields = typing.call.args.chunks(2).map(|pair| match (pair[0].literal_value(), pair.get(1)) {
        (Some(Value::Text(name)), Some(value)) => Ok(field(name.clone(), value)),
        _ => Err(Diagnostic::new("`named_struct` needs a name in quotes before each value")
            .at(&pair[0].span)
            .help("write named_struct('day', day, 'amount', amount)")
            .kind(if typing.call.args.len() % 2 == 1 {
                ErrorKind::WrongArgumentCount
            } else {
                ErrorKind::TypeMismatch
            })),
    });
    Ok(Type::Struct(fields.collect::<Result<_>>()?))
}

fn has_nulls(typing: &Typing, at: usize) -> bool {
    typing.call.args[at].ty.element().is_some_and(|element| element.nullable)
}

/// Brings an array's elements and a single value to one type, and gives that type.
fn meet_element(typing: &mut Typing, meeting: Meeting) -> Result<Type> {
    let own = element(typing)?;
    let ty = typing
        .dialect
        .meet(meeting, &own, &typing.ty(1))
        .ok_or_else(|| typing.mismatch(1, &format!("a value like the elements, {},", own.sql())))?;
    typing.cast(0, &Type::array(ty.clone(), has_nulls(typing, 0)));
    typing.cast(1, &ty);
    Ok(ty)
}

fn sought(typing: &mut Typing) -> Result<Type> {
    meet_element(typing, Meeting::Wider)?;
    first(typing)
}

fn contains(typing: &mut Typing) -> Result<Type> {
    if let Some(at) = (0..2).find(|at| typing.call.args[*at].written().ty == Type::Void) {
        return Err(typing.mismatch(at, "a value with a type"));
    }
    sought(typing).map(|_| Type::Boolean)
}

fn position(typing: &mut Typing) -> Result<Type> {
    meet_element(typing, Meeting::Tightest).map(|_| Type::BigInt)
}

fn extended(typing: &mut Typing) -> Result<Type> {
    Ok(Type::array(meet_element(typing, Meeting::Tightest)?, true))
}

fn join(typing: &mut Typing) -> Result<Type> {
    if casts::argument_type(Accepts::Text, &element(typing)?).is_none() {
        return Err(typing.mismatch(0, "an array of plain values"));
    }
    typing.cast(0, &Type::array(Type::String, true));
    Ok(Type::String)
}

fn alike(typing: &mut Typing) -> Result<Type> {
    typing.dialect.unify(&mut typing.call.args, Meeting::Tightest, typing.call.name)
}

fn intersection(typing: &mut Typing) -> Result<Type> {
    alike(typing)?;
    Ok(Type::array(element(typing)?, has_nulls(typing, 0) && has_nulls(typing, 1)))
}

fn difference(typing: &mut Typing) -> Result<Type> {
    alike(typing)?;
    first(typing)
}

fn overlap(typing: &mut Typing) -> Result<Type> {
    alike(typing).map(|_| Type::Boolean)
}

fn compact(typing: &mut Typing) -> Result<Type> {
    Ok(Type::array(element(typing)?, false))
}

fn repeated(typing: &mut Typing) -> Result<Type> {
    Ok(Type::array(typing.ty(0), typing.call.args[0].nullable))
}

fn zip(typing: &mut Typing) -> Result<Type> {
    let fields = typing.call.args.iter().enumerate().map(|(at, arg)| {
        let ty = arg.ty.element().map_or(Type::Void, |element| element.ty.clone());
        Field::new(own_name(arg).unwrap_or(at.to_string()), ty)
    });
    Ok(Type::array(Type::Struct(fields.collect()), false))
}

fn flatten(typing: &mut Typing) -> Result<Type> {
    let inner = element(typing)?;
    if inner.element().is_some() { Ok(inner) } else { Err(typing.mismatch(0, "an array of arrays")) }
}

fn sequence(typing: &mut Typing) -> Result<Type> {
    let count = typing.call.args.len();
    let by_interval = count == 3 && typing.ty(2).is_interval();
    let bounds = &mut typing.call.args[..count - usize::from(by_interval)];
    let ty = typing.dialect.unify(bounds, Meeting::Common, "sequence")?;
    if (ty.is_integer() && !by_interval) || (ty.is_datetime() && (by_interval || count == 2)) {
        return Ok(Type::array(ty, false));
    }
    Err(Diagnostic::new("`sequence` needs whole numbers, or dates or timestamps with an interval as the step")
        .help("cast the bounds, as in sequence(to_date(first), to_date(last), INTERVAL 1 DAY)")
        .kind(ErrorKind::TypeMismatch))
}

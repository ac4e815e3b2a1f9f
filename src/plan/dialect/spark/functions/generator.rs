//! Functions that make several rows, or several columns, of one row.

use super::rules::*;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::Expr;
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{Generator, Typing};
use crate::value::{Field, Type, interval};

entries! { Generator in Generator;
    /// A row for each element of an array, or for each key and value of a map. A NULL or empty one gives no row.
    Explode "explode" (col: COLLECTION) -> first, Handled;
    /// Like explode, but a NULL or empty array gives one row with NULL.
    ExplodeOuter "explode_outer" (col: COLLECTION) -> first, Handled;
    /// Like explode, with the position from 0 in a column before the element.
    PosExplode "posexplode" (col: COLLECTION) -> first, Handled;
    /// posexplode and explode_outer in one.
    PosExplodeOuter "posexplode_outer" (col: COLLECTION) -> first, Handled;
    /// A row for each struct of an array, with a column for each field.
    Inline "inline" (col: ARRAY) -> structs, Handled;
    /// Like inline, but a NULL or empty array gives one row of NULLs.
    InlineOuter "inline_outer" (col: ARRAY) -> structs, Handled;
    /// Spreads the values over `n` rows, which turns columns into rows.
    Stack "stack" (n: ANY, col: ANY, cols: ANY.repeated()) -> stack, Handled;
    /// A column of text for each of these fields of a JSON object.
    JsonTuple "json_tuple" (col: TEXT, field: TEXT.constant().plain(), fields: TEXT.repeated().constant().plain()) -> string, Handled;
    /// The stretch of time, such as '10 minutes', that a timestamp falls in: a struct of `start` and `end` to group by. With a slide, a row for each such stretch.
    TimeWindow "window" (timeColumn: TIMESTAMP, windowDuration: TEXT.constant(), slideDuration: TEXT.optional().constant(), startTime: TEXT.optional().constant()) -> stretches, Fallible;
}

fn structs(typing: &mut Typing) -> Result<Type> {
    match typing.ty(0).parts()[0].ty {
        Type::Struct(_) => first(typing),
        _ => Err(typing.mismatch(0, "an array of structs")),
    }
}

/// The type of one row. Spark casts nothing here but a bare NULL.
fn stack(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "an INT", |ty| *ty == Type::Int)?;
    typing.require(0, "a number from 1 up", |rows| rows.int() > 0)?;
    let width = (typing.call.args.len() - 1).div_ceil(typing.call.constant(0).int() as usize);
    let mut fields = Vec::new();
    for at in 0..width {
        let mut values = typing.call.args[1 + at..].iter().step_by(width).filter(|value| value.ty != Type::Void);
        let ty = values.next().map_or(Type::Void, |value| value.ty.clone());
        if let Some(other) = values.find(|value| value.ty != ty) {
            return Err(Diagnostic::new(format!("a column of `stack` cannot mix {} and {}", ty.sql(), other.ty.sql()))
                .at(&other.span)
                .help(format!("cast it to {}, or the others to its type", ty.sql()))
                .kind(ErrorKind::TypeMismatch));
        }
        fields.push(Field::new(format!("col{at}"), ty));
    }
    Ok(Type::Struct(fields.into()))
}

/// Turns the length, the slide and the start into microseconds. The call gives an array of the stretches.
fn stretches(typing: &mut Typing) -> Result<Type> {
    let mut micros = Vec::new();
    for (at, arg) in typing.call.args.iter().enumerate().skip(1) {
        let text = typing.call.constant(at).text().trim().to_lowercase();
        match interval::parse_units(text.trim_start_matches("interval")) {
            Ok((amount, ty)) if !ty.is_year_month() => micros.push(amount),
            _ => {
                let error = Diagnostic::new(format!("'{text}' is not a fixed length of time")).at(&arg.span);
                return Err(error.help("write one such as '10 minutes' or '1 week'; for months, use date_trunc"));
            }
        }
    }
    let (length, start) = (micros[0], micros.get(2).copied().unwrap_or(0));
    let slide = micros.get(1).copied().unwrap_or(length);
    if !(1..=length).contains(&slide) || start.saturating_abs() >= slide {
        return Err(Diagnostic::new("the lengths of this `window` do not fit together")
            .help("the slide must be above 0 and at most the duration, and the start shorter than the slide")
            .kind(ErrorKind::TypeMismatch));
    }
    let span = typing.call.args[1].span.clone();
    typing
        .call
        .args
        .splice(1.., [length, slide, start].map(|amount| Expr::literal(amount.into(), Type::BigInt, &span)));
    Ok(Type::array(Type::Struct(["start", "end"].map(|name| Field::new(name, typing.ty(0))).into()), false))
}

//! Text and arrays.

use super::casts;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::catalog::signature::{ANY, ARRAY, INT, TEXT};
use crate::plan::catalog::{
    Accepts, ArrayFunction, Entry, Function, Generator, Nulls, SearchFunction, TextFunction, Typing,
};
use crate::plan::dialect::typings::{boolean, int, text};
use crate::value::Type;

entries! {
    TextFunction in Text;
    /// Joins two texts, or a text and another value. NULL if either is NULL.
    Concat "||" (left: ANY, right: ANY) -> joined;
    /// Joins the values that are not NULL.
    ConcatKnown "concat" (col: ANY, cols: ANY.repeated()) -> printed, Never;
    /// Joins the values that are not NULL, with a separator between them.
    ConcatWs "concat_ws" (separator: TEXT, col: ANY, cols: ANY.repeated()) -> printed, IfFirst;
    /// In capitals.
    Upper "upper" (col: TEXT) -> text;
    /// In small letters.
    Lower "lower" (col: TEXT) -> text;
    /// With a capital at the start of each word.
    TitleCase "initcap" (col: TEXT) -> text;
    /// The number of characters.
    Length "length" | "char_length" | "character_length" (col: TEXT) -> int;
    /// Without the spaces, or these characters, at both ends.
    BothTrim "btrim" (col: TEXT, characters: TEXT.optional()) -> text;
    /// Without the spaces, or these characters, at the start.
    LeftTrim "ltrim" (col: TEXT, characters: TEXT.optional()) -> one_end;
    /// Without the spaces, or these characters, at the end.
    RightTrim "rtrim" (col: TEXT, characters: TEXT.optional()) -> one_end;
    /// The characters from a position, counted from 1; or the first match of a regular expression.
    Stretch "substring" | "substr" (col: TEXT, start: ANY, count: INT.optional()) -> substring, Fallible;
    /// The first `n` characters, or all but the last `-n`.
    LeftOrAllBut "left" (col: TEXT, n: INT) -> text;
    /// The last `n` characters, or all but the first `-n`.
    RightOrAllBut "right" (col: TEXT, n: INT) -> text;
    /// Filled at the start, or cut, to this length.
    LeftPad "lpad" (col: TEXT, length: INT, fill: TEXT.or_text(" ")) -> text;
    /// Filled at the end, or cut, to this length.
    RightPad "rpad" (col: TEXT, length: INT, fill: TEXT.or_text(" ")) -> text;
    /// With each `from` replaced.
    Replace "replace" (col: TEXT, from: TEXT, to: TEXT) -> text;
    /// With each character of `from` replaced by the one at its place in `to`.
    Translate "translate" (col: TEXT, from: TEXT, to: TEXT) -> text;
    /// So many times over.
    Repeat "repeat" (col: TEXT, n: INT) -> text;
    /// Backwards.
    Reverse "reverse" (col: TEXT) -> text;
    /// The part with this number, counted from 1, between delimiters.
    SplitPart "split_part" (col: TEXT, delimiter: TEXT, n: INT) -> text;
    /// The parts between delimiters, as an array.
    SplitPlainly "string_to_array" (col: TEXT, delimiter: TEXT.constant()) -> parts;
    /// Where a part first stands, counted from 1, or 0.
    Instr "strpos" | "position" (col: TEXT, part: TEXT) -> int;
    /// Whether the text starts so.
    StartsWith "starts_with" (col: TEXT, start: TEXT) -> boolean;
    /// The code of the first character.
    Ascii "ascii" (col: TEXT) -> int;
    /// The character with this code.
    Character "chr" (code: INT) -> text;
    /// The MD5 digest, in hexadecimal.
    Md5 "md5" (col: TEXT) -> text;

    SearchFunction in Search;
    /// Whether all of the text fits a pattern, in which % is any text and _ any character.
    Like "like" (col: ANY, pattern: TEXT, escape: TEXT.or_text("\\")) -> fits;
    /// LIKE, without regard for letter case.
    ILike "ilike" (col: ANY, pattern: TEXT, escape: TEXT.or_text("\\")) -> fits;
    /// Whether a regular expression matches somewhere. `~*` ignores letter case.
    Matches "~" | "regexp_like" (col: ANY, pattern: TEXT, flags: TEXT.or_text("")) -> fits;
    /// With the first match replaced, or with the flag 'g' each one. \1 is the first group.
    ReplaceFirst "regexp_replace" (col: TEXT, pattern: TEXT, replacement: TEXT, flags: TEXT.or_text("")) -> text;

    ArrayFunction in Array;
    /// `ARRAY[1, 2, 3]`.
    Array "array" (items: ANY.repeated()) -> array, Never;
    /// The number of elements, or NULL if there are none.
    Length "array_length" (array: ARRAY, dimension: INT) -> int, Fallible;
    /// The number of elements.
    ArraySize "cardinality" (array: ARRAY) -> flat;
    /// The elements that are not NULL, joined into one text.
    Join "array_to_string" (array: ARRAY, delimiter: TEXT) -> joined_elements;
    /// Without the elements that equal a value, which may be NULL.
    Without "array_remove" (array: ARRAY, value: ANY) -> removal, IfFirst;

    Generator in Generator;
    /// A row for each element of an array.
    Explode "unnest" (array: ARRAY) -> element, Handled;
}

fn joined(typing: &mut Typing) -> Result<Type> {
    let [left, right] = [typing.ty(0), typing.ty(1)];
    if left.element().or(right.element()).is_some() {
        return match casts::meet(&left, &right, false) {
            Some(ty) if typing.call.args.iter().all(|arg| arg.ty.element().is_some()) => {
                typing.call.entry = &JOINED_ARRAYS;
                crate::plan::dialect::typings::cast_all(typing, ty)
            }
            _ => appended(typing),
        };
    }
    if [&left, &right].iter().all(|ty| casts::argument_type(Accepts::Text, ty).is_none()) {
        return Err(typing.mismatch(0, "text on at least one side"));
    }
    (0..2).for_each(|at| typing.cast(at, &casts::argument_type(Accepts::Text, &typing.ty(at)).unwrap_or(casts::TEXT)));
    text(typing)
}

static JOINED_ARRAYS: Entry = Entry { nulls: Nulls::Handled, ..Entry::unnamed(Function::Array(ArrayFunction::Chain)) };

/// An array with one more element at either end.
fn appended(typing: &mut Typing) -> Result<Type> {
    let array = usize::from(typing.ty(0).element().is_none());
    let (own, other) = (typing.ty(array).parts()[0].ty.clone(), typing.ty(1 - array));
    let element = casts::meet(&own, &other, false).filter(|_| !casts::is_untyped(&other));
    let element = element.ok_or_else(|| typing.mismatch(1 - array, "an element or an array, with its type,"))?;
    typing.cast(1 - array, &element);
    typing.cast(array, &Type::array(element, true));
    typing.call.entry = &JOINED_ARRAYS;
    Ok(typing.ty(array))
}

/// Each value as psql prints it, in which true is t.
fn printed(typing: &mut Typing) -> Result<Type> {
    for at in 0..typing.call.args.len() {
        match typing.ty(at) {
            Type::Boolean => typing.cast(at, &Type::Varchar(Some(1))),
            ty if !ty.is_text() => typing.cast(at, &casts::TEXT),
            _ => {}
        }
    }
    Ok(casts::TEXT)
}

/// The computation takes the characters first.
fn one_end(typing: &mut Typing) -> Result<Type> {
    typing.call.args.reverse();
    text(typing)
}

fn substring(typing: &mut Typing) -> Result<Type> {
    static FIRST_MATCH: Entry = Entry::unnamed(Function::Search(SearchFunction::FirstGroup));
    if typing.call.name == "substring" && typing.call.args.len() == 2 && typing.ty(1).is_text() {
        typing.call.entry = &FIRST_MATCH;
        return typing.accept(1, Accepts::Text).and_then(|()| text(typing));
    }
    typing.accept(1, Accepts::Int).and_then(|()| text(typing))
}

fn parts(typing: &mut Typing) -> Result<Type> {
    if typing.call.constant(1).is_null() {
        return Err(Diagnostic::unsupported("NULL as a delimiter"));
    }
    Ok(Type::array(casts::TEXT, true))
}

/// The padding of a CHAR(n) takes part in a match.
fn fits(typing: &mut Typing) -> Result<Type> {
    if !matches!(typing.ty(0), Type::Char(_)) {
        typing.accept(0, Accepts::Text)?;
    }
    boolean(typing)
}

fn array(typing: &mut Typing) -> Result<Type> {
    typing
        .unify_from(0)
        .map(|element| Type::array(casts::without_size(&element), true))
        .and_then(|ty| crate::plan::dialect::typings::cast_all(typing, ty.parts()[0].ty.clone()).map(|_| ty))
}

fn element(typing: &mut Typing) -> Result<Type> {
    let element = typing.ty(0).parts()[0].ty.clone();
    if element.element().is_some() { Err(Diagnostic::unsupported("an array of arrays here")) } else { Ok(element) }
}

fn flat(typing: &mut Typing) -> Result<Type> {
    element(typing).map(|_| Type::Int)
}

fn joined_elements(typing: &mut Typing) -> Result<Type> {
    let printed = if element(typing)? == Type::Boolean { Type::Varchar(Some(1)) } else { casts::TEXT };
    typing.cast(0, &Type::array(printed, true));
    Ok(casts::TEXT)
}

fn removal(typing: &mut Typing) -> Result<Type> {
    let ty = casts::meet(&element(typing)?, &typing.ty(1), false)
        .ok_or_else(|| typing.mismatch(1, "a value of the array's type"))?;
    typing.cast(0, &Type::array(ty.clone(), true));
    typing.cast(1, &ty);
    Ok(typing.ty(0))
}

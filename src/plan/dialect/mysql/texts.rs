//! Text. What searches or compares ignores letter case and accents, as the text's collation does.

use crate::diagnostic::{Diagnostic, Result};
use crate::plan::catalog::signature::{ANY, BIGINT, NUMBER, TEXT};
use crate::plan::catalog::{SearchFunction, TextFunction, Typing};
use crate::plan::dialect::Meeting;
use crate::plan::dialect::typings::{boolean, int, text};
use crate::plan::{Expr, OnFault};
use crate::value::{Type, Value};

entries! {
    TextFunction in Text;
    /// Joins the values. NULL if any is NULL.
    Concat "concat" (col: TEXT, cols: TEXT.repeated()) -> text;
    /// Joins the values that are not NULL, with a separator between them.
    ConcatWs "concat_ws" (separator: TEXT, col: TEXT, cols: TEXT.repeated()) -> text, IfFirst;
    /// In capitals.
    UpperEach "upper" | "ucase" (col: TEXT) -> text;
    /// In small letters.
    LowerEach "lower" | "lcase" (col: TEXT) -> text;
    /// The number of characters.
    Length "char_length" | "character_length" (col: TEXT) -> int;
    /// The number of bytes.
    OctetLength "length" | "octet_length" (col: TEXT) -> int;
    /// Without the spaces at both ends, or a character: trim(BOTH 'x' FROM text).
    Trim "trim" (col: TEXT, text: TEXT.optional()) -> trimmed;
    /// Without the spaces at the start.
    LeftTrim "ltrim" (col: TEXT, text: TEXT.optional()) -> trimmed;
    /// Without the spaces at the end.
    RightTrim "rtrim" (col: TEXT, text: TEXT.optional()) -> trimmed;
    /// The characters from a position, counted from 1 or, if it is negative, from the end.
    Middle "substring" | "substr" | "mid" (col: TEXT, start: BIGINT, count: BIGINT.optional()) -> text;
    /// The first `n` characters.
    Left "left" (col: TEXT, n: BIGINT) -> text;
    /// The last `n` characters.
    LastCharacters "right" (col: TEXT, n: BIGINT) -> text;
    /// Filled at the start, or cut, to this length.
    LeftFill "lpad" (col: TEXT, length: BIGINT, fill: TEXT) -> text, Fallible;
    /// Filled at the end, or cut, to this length.
    RightFill "rpad" (col: TEXT, length: BIGINT, fill: TEXT) -> text, Fallible;
    /// With each `from` replaced. Here letter case counts.
    Replace "replace" (col: TEXT, from: TEXT, to: TEXT) -> text;
    /// So many times over.
    Repeat "repeat" (col: TEXT, n: BIGINT) -> text;
    /// So many spaces.
    Space "space" (n: BIGINT) -> text;
    /// Backwards.
    Reverse "reverse" (col: TEXT) -> text;
    /// What stands before the delimiter with this number, or after it if counted from the end.
    SubstringIndex "substring_index" (col: TEXT, delimiter: TEXT, n: BIGINT) -> text;
    /// The text with this number, counted from 1.
    Elt "elt" (n: BIGINT, col: TEXT, cols: TEXT.repeated()) -> lenient_text, Handled;
    /// A number with commas between its thousands, rounded to so many places.
    Grouped "format" (col: NUMBER, places: BIGINT) -> grouped;
    /// The MD5 digest, in hexadecimal.
    Md5 "md5" (col: TEXT) -> text;

    SearchFunction in Search;
    /// Whether all of the text fits a pattern, in which % is any text and _ any character.
    Like "like" (col: TEXT, pattern: TEXT, escape: TEXT.or_text("\\")) -> boolean;
    /// Whether a regular expression matches somewhere. The flag 'c' makes letter case count.
    Matches "regexp_like" | "rlike" (col: TEXT, pattern: TEXT, flags: TEXT.or_text("")) -> boolean;
    /// With each match replaced. $1 is the first group.
    ReplaceAll "regexp_replace" (col: TEXT, pattern: TEXT, replacement: TEXT) -> text;
    /// The first match, or NULL.
    FirstMatch "regexp_substr" (col: TEXT, pattern: TEXT) -> text, Fallible;
    /// Where a part first stands, counted from 1, or 0.
    Locate "locate" (part: TEXT, col: TEXT, start: BIGINT.or(1)) -> int;
    /// The same, with the text first.
    Locate "instr" (col: TEXT, part: TEXT) -> text_first;
    /// The number of the item that equals the text, in a list with commas, or 0.
    FindInSet "find_in_set" (col: TEXT, list: TEXT) -> int;
    /// The number of the later argument that equals the first, or 0.
    Field "field" (col: ANY, value: ANY, values: ANY.repeated()) -> compared, Never;
    /// -1, 0 or 1, as the first text sorts before the second, with it or after it.
    Compare "strcmp" (col1: TEXT, col2: TEXT) -> compared;
}

/// With two arguments, the first is what to remove.
fn trimmed(typing: &mut Typing) -> Result<Type> {
    let is_one_character =
        |arg: &Expr| matches!(arg.written().literal_value(), Some(Value::Text(text)) if text.chars().count() == 1);
    if typing.call.args.len() == 2 && !is_one_character(&typing.call.args[0]) {
        return Err(
            Diagnostic::unsupported("trimming anything but one quoted character").help("use replace or regexp_replace")
        );
    }
    text(typing)
}

fn lenient_text(typing: &mut Typing) -> Result<Type> {
    typing.call.on_fault = OnFault::Lenient;
    text(typing)
}

fn grouped(typing: &mut Typing) -> Result<Type> {
    Ok(typing.dialect.resolved_type(&Type::String))
}

fn text_first(typing: &mut Typing) -> Result<Type> {
    typing.call.args.reverse();
    int(typing)
}

fn compared(typing: &mut Typing) -> Result<Type> {
    typing.dialect.unify(&mut typing.call.args, Meeting::Comparable, typing.call.name).map(|_| Type::Int)
}

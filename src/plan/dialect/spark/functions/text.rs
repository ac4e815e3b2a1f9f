//! Text. Positions count characters, from 1.

use super::rules::*;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Call;
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{TextFunction, Typing};
use crate::plan::dialect::spark::casts;
use crate::value::Type;

entries! { TextFunction in Text;
    /// Joins texts, or arrays: `||`. One NULL makes the result NULL.
    Concat "concat" (cols: ANY.repeated()) -> concat;
    /// Joins texts and arrays of text with a separator. NULLs are skipped.
    ConcatWs "concat_ws" (sep: TEXT.plain(), cols: ANY.repeated()) -> concat_ws, IfFirst;
    /// The text in upper case.
    Upper "upper" | "ucase" (col: TEXT) -> string;
    /// The text in lower case.
    Lower "lower" | "lcase" (col: TEXT) -> string;
    /// The text in lower case, with a capital at the start and after each space.
    InitCap "initcap" (col: TEXT) -> string;
    /// The number of characters.
    Length "length" | "len" | "char_length" | "character_length" (col: TEXT) -> int;
    /// Takes spaces off both ends, or other characters: TRIM(BOTH '0' FROM code).
    Trim "trim" (col: TEXT, trim: TEXT.optional()) -> trim [spelt |_, args| trim_name("BOTH", args)];
    /// Takes spaces off the start, or other characters: TRIM(LEADING '0' FROM code).
    LeftTrim "ltrim" (col: TEXT, trim: TEXT.optional()) -> trim [spelt |_, args| trim_name("LEADING", args)];
    /// Takes spaces off the end, or other characters: TRIM(TRAILING '0' FROM code).
    RightTrim "rtrim" (col: TEXT, trim: TEXT.optional()) -> trim [spelt |_, args| trim_name("TRAILING", args)];
    /// Takes spaces, or the characters in `trim`, off both ends.
    BothTrim "btrim" (str: TEXT, trim: TEXT.optional()) -> string;
    /// `len` characters from `pos`. A negative position counts from the end.
    Substring "substring" | "substr" (str: TEXT, pos: INT.name_or_literal(), len: INT.or(i32::MAX as i64).name_or_literal()) -> string;
    /// The first `len` characters.
    Left "left" (str: TEXT, len: INT) -> string;
    /// The last `len` characters.
    Right "right" (str: TEXT, len: INT) -> string, Fallible;
    /// The text padded at its start, or cut, to `len` characters.
    LeftPad "lpad" (col: TEXT, len: INT.literal(), pad: TEXT.or_text(" ").literal()) -> string;
    /// The text padded at its end, or cut, to `len` characters.
    RightPad "rpad" (col: TEXT, len: INT.literal(), pad: TEXT.or_text(" ").literal()) -> string;
    /// Replaces each occurrence of a text.
    Replace "replace" (src: TEXT, search: TEXT, replace: TEXT.or_text("")) -> string;
    /// Puts `replace` in place of `len` characters from `pos`, or of as many as it has itself.
    Overlay "overlay" (src: TEXT, replace: TEXT, pos: INT.name_or_literal(), len: INT.or(-1).name_or_literal()) -> string;
    /// Replaces each character of `matching` by the one at its place in `replace`, or drops it if there is none.
    Translate "translate" (srcCol: TEXT, matching: TEXT.plain(), replace: TEXT.plain()) -> string;
    /// The text `n` times over.
    Repeat "repeat" (col: TEXT, n: INT.name_or_literal()) -> string;
    /// A text or an array, backwards.
    Reverse "reverse" (col: ANY) -> reverse;
    /// The parts between the matches of a regular expression, as an array of at most `limit`.
    Split "split" (str: TEXT, pattern: TEXT.literal(), limit: INT.or(-1).name_or_literal()) -> parts;
    /// One of the parts between delimiters, counted from 1, or from the end if negative.
    SplitPart "split_part" (src: TEXT, delimiter: TEXT, partNum: INT) -> string, Fallible;
    /// What stands before delimiter number `count`, or after it when a negative count goes from the end.
    SubstringIndex "substring_index" (str: TEXT, delim: TEXT.plain(), count: INT.plain()) -> string;
    /// Where `substr` first stands in the text, or 0.
    Instr "instr" (str: TEXT, substr: TEXT.literal(), start: INT.repeated().literal()) -> instr;
    /// Where `substr` first stands in the text from `pos` on, or 0.
    Locate "locate" (substr: TEXT.plain(), str: TEXT, pos: INT.or(1).plain()) -> int, IfAny;
    /// locate under its standard name.
    Position "position" (substr: TEXT, str: TEXT, start: INT.or(1)) -> int, IfAny;
    /// The place of a text in a list with commas, or 0.
    FindInSet "find_in_set" (str: TEXT, str_array: TEXT) -> int;
    /// Text number `n` of those that follow, counted from 1.
    Elt "elt" (n: INT, input: TEXT, inputs: TEXT.repeated()) -> string, Handled;
    /// The 'PROTOCOL', 'HOST', 'PATH', 'QUERY' or 'REF' of a web address, or the value of one key in its query.
    ParseUrl "parse_url" (url: TEXT, partToExtract: TEXT, key: TEXT.optional()) -> string, Fallible;
    /// Whether the first text has the second in it.
    Contains "contains" (left: TEXT, right: TEXT) -> boolean;
    /// Whether the text begins so.
    StartsWith "startswith" (str: TEXT, prefix: TEXT) -> boolean;
    /// Whether the text ends so.
    EndsWith "endswith" (str: TEXT, suffix: TEXT) -> boolean;
    /// Whether the whole text fits a pattern, where % stands for any characters and _ for one.
    Like "like" (str: TEXT, pattern: TEXT, escapeChar: TEXT.optional().constant().by_name()) -> like [spelt like_name];
    /// like, with no regard for case.
    ILike "ilike" (str: TEXT, pattern: TEXT, escapeChar: TEXT.optional().constant().by_name()) -> like
        [spelt |_, args| renamed("ilike", &args[..2])];
    /// Whether a regular expression matches somewhere in the text.
    RLike "rlike" | "regexp" | "regexp_like" (str: TEXT, regexp: TEXT) -> boolean
        [spelt |call, args| renamed(&call.name.to_uppercase(), args)];
    /// Group `idx` of the first match, or empty text. Group 0 is the whole match.
    RegexpExtract "regexp_extract" (str: TEXT, pattern: TEXT.plain(), idx: INT.or(1).plain()) -> string;
    /// Group `idx` of each match, as an array.
    RegexpExtractAll "regexp_extract_all" (str: TEXT, regexp: TEXT, idx: INT.or(1).literal()) -> matches;
    /// Replaces each match. $1 in the replacement is the match's first group.
    RegexpReplace "regexp_replace"
        (string: TEXT, pattern: TEXT.literal(), replacement: TEXT.literal(), position: INT.or(1).constant()) -> regexp_replace;
    /// The number of matches.
    RegexpCount "regexp_count" (str: TEXT, regexp: TEXT) -> int, Fallible;
    /// The first match, or NULL.
    RegexpSubstr "regexp_substr" (str: TEXT, regexp: TEXT) -> string, Fallible;
    /// The fewest characters to insert, delete or change to make one text of the other.
    Levenshtein "levenshtein" (left: TEXT, right: TEXT) -> int;
    /// `n` spaces.
    Space "space" (n: INT) -> string;
    /// The name of the value's type.
    TypeOf "typeof" (col: ANY) -> string, Never;
    /// A number with commas and `d` digits after the point, or by a pattern such as '#,##0.00'.
    FormatNumber "format_number" (col: ANY, d: ANY.plain()) -> format_number, Fallible;
    /// Fills in a format such as '%s: %.1f%%'.
    FormatString "format_string" (format: TEXT.plain(), cols: ANY.repeated()) -> string, IfFirst;
    /// format_string under its C name.
    Printf "printf" (format: TEXT, cols: ANY.repeated()) -> string, IfFirst;
    /// The code of the first character.
    Ascii "ascii" (col: TEXT) -> int;
    /// The character with this code, modulo 256.
    Chr "chr" | "char" (n: BIGINT) -> string;
    /// The number of bytes in UTF-8.
    OctetLength "octet_length" (col: TEXT) -> int;
    /// The CRC-32 checksum.
    Crc32 "crc32" (col: ANY) -> checksum;
    /// The MD5 digest in hexadecimal.
    Md5 "md5" (col: ANY) -> digest;
    /// The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal.
    Sha2 "sha2" (col: ANY, numBits: INT.literal()) -> digest, Fallible;
}

fn trim_name(ends: &str, args: &[String]) -> Option<String> {
    (args.len() == 2).then(|| format!("TRIM({ends} {})", args.join(" FROM ")))
}

fn like_name(_: &Call, args: &[String]) -> Option<String> {
    let escape = args.get(2).filter(|escape| *escape != "\\").map(|escape| format!(" ESCAPE '{escape}'"));
    Some(format!("{} LIKE {}{}", args[0], args[1], escape.unwrap_or_default()))
}

fn concat(typing: &mut Typing) -> Result<Type> {
    let mut positions = 0..typing.call.args.len();
    if typing.call.args.first().is_some_and(|arg| arg.ty.element().is_some()) {
        return match positions.find(|at| typing.ty(*at).element().is_none()) {
            Some(at) => Err(typing.mismatch(at, "an array")),
            None => common(typing),
        };
    }
    positions.try_for_each(|at| typing.accept(at, Accepts::Text)).map(|()| Type::String)
}

fn concat_ws(typing: &mut Typing) -> Result<Type> {
    for at in 1..typing.call.args.len() {
        match typing.ty(at).element() {
            Some(element) if casts::argument_type(Accepts::Text, &element.ty).is_some() => {
                typing.cast(at, &Type::array(Type::String, element.nullable));
            }
            _ => typing.accept(at, Accepts::Text)?,
        }
    }
    Ok(Type::String)
}

/// SQL gives the characters before the text, and PySpark after it. The plan has SQL's order.
fn trim(typing: &mut Typing) -> Result<Type> {
    if written_in_pyspark(typing.call) {
        typing.call.args.reverse();
    }
    Ok(Type::String)
}

fn reverse(typing: &mut Typing) -> Result<Type> {
    if typing.ty(0).element().is_none() {
        typing.accept(0, Accepts::Text)?;
    }
    first(typing)
}

fn parts(_: &mut Typing) -> Result<Type> {
    Ok(Type::array(Type::String, false))
}

fn matches(_: &mut Typing) -> Result<Type> {
    Ok(Type::array(Type::String, true))
}

fn instr(typing: &mut Typing) -> Result<Type> {
    if typing.call.args.len() > 2 {
        return Err(Diagnostic::unsupported("`instr` with a start").help("use locate(substr, str, start)"));
    }
    Ok(Type::Int)
}

fn like(typing: &mut Typing) -> Result<Type> {
    if typing.call.args.len() > 2 {
        typing.require(2, "one character", |escape| escape.text().chars().count() == 1)?;
    }
    Ok(Type::Boolean)
}

fn regexp_replace(typing: &mut Typing) -> Result<Type> {
    if !typing.call.constant(3).is_null() {
        typing.require(3, "1 or more", |position| position.int() > 0)?;
    }
    Ok(Type::String)
}

fn format_number(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "a number", Type::is_numeric)?;
    typing.insist(1, "an INT or a pattern", |ty| matches!(ty, Type::Int | Type::String))?;
    Ok(Type::String)
}

fn digest(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "text", |ty| *ty == Type::String).map(|()| Type::String)
}

fn checksum(typing: &mut Typing) -> Result<Type> {
    digest(typing).map(|_| Type::BigInt)
}

//! The bits of whole numbers.

use super::rules::*;
use crate::diagnostic::Result;
use crate::plan::Call;
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{BitFunction, Typing};
use crate::plan::dialect::Meeting;
use crate::value::Type;

entries! { BitFunction in Bit;
    /// The bits that both have.
    And "&" (left: ANY, right: ANY) -> both [spelt infix];
    /// The bits that either has.
    Or "|" (left: ANY, right: ANY) -> both [spelt infix];
    /// The bits that just one has.
    Xor "^" (left: ANY, right: ANY) -> both [spelt infix];
    /// Each bit turned over.
    Not "~" (col: ANY) -> whole [spelt |_, args| Some(format!("~{}", args[0]))];
    /// The bits moved to the left.
    ShiftLeft "shiftleft" (col: ANY, numBits: INT.plain()) -> shifted;
    /// The bits moved to the right. The sign stays.
    ShiftRight "shiftright" (col: ANY, numBits: INT.plain()) -> shifted;
    /// The number of bits that are set.
    Count "bit_count" (col: ANY) -> count;
    /// The number in binary.
    Binary "bin" (col: BIGINT) -> string;
    /// A number, or the bytes of a text, in hexadecimal.
    Hex "hex" (col: ANY) -> hex;
}

fn infix(call: &Call, args: &[String]) -> Option<String> {
    Some(format!("({})", args.join(&format!(" {} ", call.name))))
}

pub(super) fn whole(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "a whole number", Type::is_integer)?;
    if typing.ty(0) == Type::Void {
        typing.cast(0, &Type::Int);
    }
    first(typing)
}

fn both(typing: &mut Typing) -> Result<Type> {
    typing.dialect.unify(&mut typing.call.args, Meeting::Common, typing.call.name)?;
    whole(typing).inspect(|ty| typing.cast(1, ty))
}

fn shifted(typing: &mut Typing) -> Result<Type> {
    if typing.ty(0) != Type::BigInt {
        typing.accept(0, Accepts::Int)?;
    }
    first(typing)
}

fn count(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "a whole number", |ty| ty.is_integer() || *ty == Type::Boolean).map(|()| Type::Int)
}

fn hex(typing: &mut Typing) -> Result<Type> {
    let is_number = typing.ty(0).is_numeric() || typing.ty(0) == Type::Void;
    typing.insist(0, "a number or text", |ty| is_number || *ty == Type::String)?;
    typing.accept(0, if is_number { Accepts::BigInt } else { Accepts::Text }).map(|()| Type::String)
}

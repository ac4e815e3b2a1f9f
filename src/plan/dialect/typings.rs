//! The typing rules that dialects share.

use crate::diagnostic::{Diagnostic, Result};
use crate::plan::SortKey;
use crate::plan::catalog::{Function, Operator, Typing};
use crate::plan::dialect::Meeting;
use crate::value::{Collation, Type, Value, decimal};

macro_rules! fixed_rules {
    ($($rule:ident => $ty:ident),*) => {$(
        pub(crate) fn $rule(_: &mut Typing) -> Result<Type> {
            Ok(Type::$ty)
        }
    )*};
}

fixed_rules!(boolean => Boolean, int => Int, bigint => BigInt, double => Double, string => String, date => Date);
fixed_rules!(timestamp => Timestamp, local_timestamp => TimestampNtz, time => Time, period => Period);

/// The type of the first argument.
pub(crate) fn first(typing: &mut Typing) -> Result<Type> {
    Ok(typing.ty(0))
}

/// The type in which all arguments meet.
pub(crate) fn common(typing: &mut Typing) -> Result<Type> {
    typing.unify_from(0)
}

/// Text, under the strongest collation that an argument has.
pub(super) fn text(typing: &mut Typing) -> Result<Type> {
    let own = typing.call.args.iter().filter_map(|arg| if let Type::Text(own) = arg.ty { Some(own) } else { None });
    let strongest = own.reduce(Collation::beside);
    Ok(strongest.map_or_else(|| typing.dialect.resolved_type(&Type::String), Type::Text))
}

/// `lag` and `lead`, whose value and default meet in one type.
pub(super) fn offset(typing: &mut Typing) -> Result<Type> {
    let [value, offset, default] = &mut typing.call.args[..] else { unreachable!("both have defaults") };
    if offset.literal_value().is_some_and(Value::is_null) {
        return Err(Diagnostic::unsupported("NULL as an offset")
            .at(&offset.span)
            .help("write a whole number, such as 1"));
    }
    typing.dialect.unify([value, default], Meeting::Common, typing.call.name)
}

pub(super) fn nth_value(typing: &mut Typing) -> Result<Type> {
    positive(typing, 1)?;
    first(typing)
}

/// Checks a constant count.
pub(super) fn positive(typing: &Typing, at: usize) -> Result<()> {
    if typing.call.constant(at).is_null() {
        return Err(Diagnostic::unsupported("NULL here").at(&typing.call.args[at].span).help("write a whole number"));
    }
    typing.require(at, "1 or more", |count| count.int() > 0)
}

/// With DISTINCT, the values that an aggregate collects come out sorted.
pub(super) fn sort_if_distinct(typing: &mut Typing) {
    if typing.call.distinct && typing.call.within_group.is_empty() {
        let value = typing.call.args[0].written().clone();
        let null_order = typing.dialect.rules().null_order;
        typing.call.within_group.push(SortKey { null_order, ..SortKey::ascending(value.clone(), &value.span) });
    }
}

pub(super) fn operator(typing: &Typing) -> Operator {
    if let Function::Operator(operator) = typing.call.function() { operator } else { Operator::Equal }
}

pub(super) fn cast_all(typing: &mut Typing, ty: Type) -> Result<Type> {
    (0..typing.call.args.len()).for_each(|at| typing.cast(at, &ty));
    Ok(ty)
}

/// The decimal that holds every value of two exact types, if 38 digits are enough.
pub(super) fn wider_decimal(a: &Type, b: &Type) -> Option<Type> {
    let ((a_precision, a_scale), (b_precision, b_scale)) = decimal::shape(a).zip(decimal::shape(b))?;
    fixed_point((a_precision - a_scale).max(b_precision - b_scale), a_scale.max(b_scale))
}

/// The decimal with so many digits before and after its point, if 38 are enough.
pub(super) fn fixed_point(whole: u8, scale: u8) -> Option<Type> {
    (whole + scale <= decimal::MAX_PRECISION).then(|| Type::Decimal((whole + scale).max(1), scale))
}

/// The type of an exact sum, difference, product or remainder, if a decimal of fixed size is sure to hold it.
pub(super) fn fixed_point_result(typing: &mut Typing) -> Option<Type> {
    let ((p1, s1), (p2, s2)) = decimal::shape(&typing.ty(0)).zip(decimal::shape(&typing.ty(1)))?;
    let ty = match operator(typing) {
        Operator::Multiply => fixed_point(p1 - s1 + p2 - s2, s1 + s2),
        _ => fixed_point((p1 - s1).max(p2 - s2) + 1, s1.max(s2)),
    }?;
    typing.cast(0, &Type::Decimal(p1, s1));
    typing.cast(1, &Type::Decimal(p2, s2));
    Some(ty)
}

/// The type of the sum of any number of rows.
pub(super) fn fixed_point_sum(ty: &Type) -> Option<Type> {
    decimal::shape(ty).and_then(|(precision, scale)| fixed_point(precision - scale + 10, scale))
}

//! Functions that work only with OVER.

use super::rules::*;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{Typing, WindowFunction};
use crate::plan::dialect::spark::casts;
use crate::value::{Type, Value};

entries! { WindowFunction in Window;
    /// The row's place in its partition: 1, 2, 3, with no regard for ties.
    RowNumber "row_number" () -> int, Never;
    /// One more than the number of rows before this row's ties: 1, 1, 3.
    Rank "rank" () -> int, Never;
    /// One more than the number of distinct values before this row's: 1, 1, 2.
    DenseRank "dense_rank" () -> int, Never;
    /// (rank - 1) / (rows - 1): the share of the other rows that come before this one.
    PercentRank "percent_rank" () -> double, Never;
    /// The share of the rows that come before this one or tie with it.
    CumeDist "cume_dist" () -> double, Never;
    /// The row's bucket, when the partition is split into n buckets of nearly equal size.
    Ntile "ntile" (n: ANY.or(1).constant()) -> ntile, Never;
    /// The value `offset` rows before this one, or the default if there is no such row.
    Lag "lag" (col: ANY, offset: ANY.or(1).constant(), default: ANY.or_null().literal()) -> offset, IfAny;
    /// The value `offset` rows after this one, or the default if there is no such row.
    Lead "lead" (col: ANY, offset: ANY.or(1).constant(), default: ANY.or_null().literal()) -> offset, IfAny;
    /// The value in the frame's row number `offset`, counted from 1.
    NthValue "nth_value" (col: ANY, offset: INT.constant(), ignoreNulls: ANY.optional().literal()) -> nth_value, Handled;
    /// How far a counter has risen since its last reading. It is NULL after a reset: a fall, or a later start time.
    CounterDiff "counter_diff" (value: ANY, startTime: ANY.optional()) -> counter, Handled;
}

fn ntile(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "an INT", |ty| *ty == Type::Int)?;
    typing.require(0, "1 or more", |buckets| buckets.int() > 0)?;
    Ok(Type::Int)
}

fn nth_value(typing: &mut Typing) -> Result<Type> {
    typing.require(1, "1 or more", |offset| offset.int() > 0)?;
    super::aggregate::take_ignore_nulls(typing, 2)?;
    first(typing)
}

fn counter(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "a number", Type::is_numeric)?;
    typing.accept(0, Accepts::Number)?;
    if typing.call.args.len() > 1 {
        typing.insist(1, "a timestamp", Type::is_timestamp)?;
    }
    first(typing)
}

/// The default takes the column's type, so `lag(count, 1, 0.5)` gives 0.
fn offset(typing: &mut Typing) -> Result<Type> {
    let offset = &typing.call.args[1];
    // Spark negates the offset of `lag`.
    let least = i64::from(i32::MIN) + i64::from(typing.call.function() == WindowFunction::Lag.into());
    if offset.ty != Type::Int || !matches!(offset.literal_value(), Some(Value::Int(rows)) if *rows >= least) {
        return Err(Diagnostic::new(format!("the offset of `{}` must be an INT", typing.call.name))
            .at(&offset.span)
            .label("Spark casts nothing here, and takes no NULL")
            .help("write a plain whole number, such as 1"));
    }
    let (ty, default) = (typing.ty(0), typing.ty(2));
    let readable = default == Type::String && ty.storage() != crate::value::Storage::Nested;
    if !readable && !casts::assignable(&default, &ty) {
        return Err(typing.mismatch(2, &format!("a default of the column's type, {},", ty.sql())));
    }
    typing.cast(2, &ty);
    Ok(ty)
}

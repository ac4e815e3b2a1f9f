//! Window functions and aggregates.

use super::casts::{self, UNSIGNED};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::catalog::signature::{ANY, BIGINT, DOUBLE, NUMBER, TEXT};
use crate::plan::catalog::{Accepts, AggregateFunction, Typing, WindowFunction};
use crate::plan::dialect::typings::{
    self, bigint, common, double, fixed_point_sum, nth_value, positive, sort_if_distinct, text,
};
use crate::value::Type;
use crate::value::decimal::MAX_PRECISION;

entries! {
    WindowFunction in Window;
    /// The row's place in its partition: 1, 2, 3, with no regard for ties. It is unsigned.
    RowNumber "row_number" () -> unsigned, Never;
    /// One more than the number of rows before this row's ties: 1, 1, 3. It is unsigned.
    Rank "rank" () -> unsigned, Never;
    /// One more than the number of distinct values before this row's: 1, 1, 2. It is unsigned.
    DenseRank "dense_rank" () -> unsigned, Never;
    /// (rank - 1) / (rows - 1): the share of the other rows that come before this one.
    PercentRank "percent_rank" () -> double, Never;
    /// The share of the rows that come before this one or tie with it.
    CumeDist "cume_dist" () -> double, Never;
    /// The row's bucket, when the partition is split into n buckets of nearly equal size.
    Ntile "ntile" (n: BIGINT.constant()) -> ntile, Never;
    /// The value `offset` rows before this one, or the default if there is no such row.
    Lag "lag" (col: ANY, offset: BIGINT.or(1).constant(), default: ANY.or_null()) -> offset, Handled;
    /// The value `offset` rows after this one, or the default if there is no such row.
    Lead "lead" (col: ANY, offset: BIGINT.or(1).constant(), default: ANY.or_null()) -> offset, Handled;
    /// The value in the frame's row number `n`, counted from 1.
    NthValue "nth_value" (col: ANY, n: BIGINT.constant()) -> nth, Handled;

    AggregateFunction in Aggregate;
    /// The value in the frame's first row. It works only with OVER.
    First "first_value" (col: ANY) -> common, Handled;
    /// The value in the frame's last row. It works only with OVER.
    Last "last_value" (col: ANY) -> common, Handled;
    /// The total. That of integers is a decimal, and that of a condition counts the rows in which it holds.
    Sum "sum" (col: NUMBER) -> sum, Handled;
    /// The number of values that are not NULL; count(*) counts every row.
    Count "count" (col: ANY, cols: ANY.repeated()) -> count, Never;
    /// The mean, with four more places than the values have.
    Avg "avg" (col: NUMBER) -> mean, Handled;
    /// The smallest value. An ENUM counts as its text here.
    Min "min" (col: ANY) -> extreme, Handled;
    /// The largest value. An ENUM counts as its text here.
    Max "max" (col: ANY) -> extreme, Handled;
    /// The value in some row of the group. framewalk takes the first.
    AnyValue "any_value" (col: ANY) -> common, Handled;
    /// The standard deviation of a population. In other engines, stddev is that of a sample.
    StddevPop "stddev" | "std" | "stddev_pop" (col: DOUBLE) -> spread, Handled;
    /// The standard deviation of a sample. It is NULL for one value.
    StddevSamp "stddev_samp" (col: DOUBLE) -> spread, Handled;
    /// The variance of a population. In other engines, variance is that of a sample.
    VarPop "variance" | "var_pop" (col: DOUBLE) -> spread, Handled;
    /// The variance of a sample. It is NULL for one value.
    VarSamp "var_samp" (col: DOUBLE) -> spread, Handled;
    /// The values joined into one text of at most 1,024 bytes: group_concat(name ORDER BY name SEPARATOR ', '). It takes no OVER.
    ListAgg "group_concat" (col: ANY, separator: TEXT.or_text(",").constant(), bytes: BIGINT.or(1024).constant()) -> joined, Handled;
    /// For each key, a bit that is set in the rows of a ROLLUP that sum over it.
    GroupingId "grouping" (col: ANY, cols: ANY.repeated()) -> bigint, Never;
}

fn unsigned(_: &mut Typing) -> Result<Type> {
    Ok(UNSIGNED)
}

/// The grammar takes only digits or a variable here.
fn plain_count(typing: &Typing, at: usize) -> Result<()> {
    let span = &typing.call.args[at].span;
    if span.text().bytes().all(|c| c.is_ascii_digit()) || span.text().starts_with('@') {
        return Ok(());
    }
    Err(Diagnostic::new(format!("`{}` takes only a plain whole number here", typing.call.name))
        .at(span)
        .help("write its digits, such as 1; to look the other way, exchange lag and lead")
        .kind(ErrorKind::Syntax))
}

fn ntile(typing: &mut Typing) -> Result<Type> {
    plain_count(typing, 0).and_then(|()| positive(typing, 0)).map(|()| UNSIGNED)
}

fn offset(typing: &mut Typing) -> Result<Type> {
    plain_count(typing, 1).and_then(|()| typings::offset(typing))
}

fn nth(typing: &mut Typing) -> Result<Type> {
    if typing.ty(0).is_text() {
        typing.accept(0, Accepts::Text)?;
    }
    nth_value(typing)
}

fn sum(typing: &mut Typing) -> Result<Type> {
    let ty = typing.ty(0);
    Ok(if ty.is_floating() { ty } else { fixed_point_sum(&ty).unwrap_or(casts::decimal(ty.scale())) })
}

fn count(typing: &mut Typing) -> Result<Type> {
    if typing.call.args.len() > 1 && !typing.call.distinct {
        let error = Diagnostic::new("`count` takes several columns only after DISTINCT");
        return Err(error.help("count one column, or write count(*)").kind(ErrorKind::Syntax));
    }
    Ok(Type::BigInt)
}

fn spread(typing: &mut Typing) -> Result<Type> {
    if typing.call.distinct {
        let error = Diagnostic::new(format!("in MySQL, `{}` takes no DISTINCT", typing.call.name));
        return Err(error.help("select the distinct values in a subquery first").kind(ErrorKind::Syntax));
    }
    double(typing)
}

fn mean(typing: &mut Typing) -> Result<Type> {
    let ty = typing.ty(0);
    Ok(if ty.is_floating() { ty } else { casts::decimal(ty.scale() + 4) })
}

fn extreme(typing: &mut Typing) -> Result<Type> {
    if typing.ty(0).is_text() {
        typing.accept(0, Accepts::Text)?;
    }
    common(typing)
}

fn joined(typing: &mut Typing) -> Result<Type> {
    // The values are stored first, so all branches of an IF have the same places.
    if typing.ty(0).is_fractional() {
        typing.cast(0, &Type::Decimal(MAX_PRECISION, typing.ty(0).scale()));
    }
    typing.accept(0, Accepts::Text)?;
    sort_if_distinct(typing);
    text(typing)
}

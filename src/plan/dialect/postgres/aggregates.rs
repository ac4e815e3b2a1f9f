//! Window functions and aggregates.

use super::casts::{self, NUMERIC};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::Expr;
use crate::plan::catalog::signature::{ANY, BOOLEAN, DOUBLE, INT, NUMBER, QUANTITY, TEXT};
use crate::plan::catalog::{Accepts, AggregateFunction, Typing, WindowFunction};
use crate::plan::dialect::typings::{
    bigint, boolean, double, fixed_point_sum, int, nth_value, offset, positive, sort_if_distinct, text,
};
use crate::value::{Notation, Type, Value};

entries! {
    WindowFunction in Window;
    /// The row's place in its partition: 1, 2, 3, with no regard for ties.
    RowNumber "row_number" () -> bigint, Never;
    /// One more than the number of rows before this row's ties: 1, 1, 3.
    Rank "rank" () -> bigint, Never;
    /// One more than the number of distinct values before this row's: 1, 1, 2.
    DenseRank "dense_rank" () -> bigint, Never;
    /// (rank - 1) / (rows - 1), as a double. To round it, cast it to numeric first.
    PercentRank "percent_rank" () -> double, Never;
    /// The share of the rows that come before this one or tie with it.
    CumeDist "cume_dist" () -> double, Never;
    /// The row's bucket, when the partition is split into n buckets of nearly equal size.
    Ntile "ntile" (n: INT.constant()) -> ntile, Never;
    /// The value `offset` rows before this one, or the default if there is no such row.
    Lag "lag" (col: ANY, offset: INT.or(1).constant(), default: ANY.or_null()) -> offset, Handled;
    /// The value `offset` rows after this one, or the default if there is no such row.
    Lead "lead" (col: ANY, offset: INT.or(1).constant(), default: ANY.or_null()) -> offset, Handled;
    /// The value in the frame's row number `n`, counted from 1.
    NthValue "nth_value" (col: ANY, n: INT.constant()) -> nth_value, Handled;

    AggregateFunction in Aggregate;
    /// The value in the frame's first row. It works only with OVER.
    First "first_value" (col: ANY) -> picked, Handled;
    /// The value in the frame's last row. It works only with OVER.
    Last "last_value" (col: ANY) -> picked, Handled;
    /// The total. That of integers is a bigint, and that of bigints a numeric.
    Sum "sum" (col: QUANTITY) -> sum, Handled;
    /// The number of values that are not NULL; count(*) counts every row.
    Count "count" (col: ANY) -> bigint, Never;
    /// The mean. That of integers is a numeric of at least 16 digits.
    Avg "avg" (col: QUANTITY) -> mean, Handled;
    /// The smallest value.
    Min "min" (col: ANY) -> extreme, Handled;
    /// The largest value.
    Max "max" (col: ANY) -> extreme, Handled;
    /// Some value that is not NULL. framewalk takes the first.
    AnyValue "any_value" (col: ANY) -> any_value, Handled;
    /// Whether every value is true.
    BoolAnd "bool_and" | "every" (col: BOOLEAN) -> boolean, Handled;
    /// Whether some value is true.
    BoolOr "bool_or" (col: BOOLEAN) -> boolean, Handled;
    /// The standard deviation of a sample. It is NULL for one value.
    StddevSamp "stddev" | "stddev_samp" (col: NUMBER) -> mean, Handled;
    /// The standard deviation of a population.
    StddevPop "stddev_pop" (col: NUMBER) -> mean, Handled;
    /// The variance of a sample. It is NULL for one value.
    VarSamp "variance" | "var_samp" (col: NUMBER) -> mean, Handled;
    /// The variance of a population.
    VarPop "var_pop" (col: NUMBER) -> mean, Handled;
    /// Pearson's correlation of the pairs that have no NULL.
    Corr "corr" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The covariance of a sample of pairs.
    CovarSamp "covar_samp" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The covariance of a population of pairs.
    CovarPop "covar_pop" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The slope of the least-squares line of `y` on `x`.
    RegrSlope "regr_slope" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// That line's `y` where `x` is 0.
    RegrIntercept "regr_intercept" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The share of the variance of `y` that the line explains.
    RegrR2 "regr_r2" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The number of pairs that have no NULL.
    RegrCount "regr_count" (y: DOUBLE, x: DOUBLE) -> bigint, Never;
    /// The mean of `x` in those pairs.
    RegrAvgX "regr_avgx" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The mean of `y` in those pairs.
    RegrAvgY "regr_avgy" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The value at a fraction of the way, interpolated, written with WITHIN GROUP (ORDER BY col). It takes no OVER.
    PercentileLinear "percentile_cont" (fraction: ANY.constant()) -> percentile, Handled;
    /// The first value whose cume_dist reaches the fraction, written with WITHIN GROUP (ORDER BY col). It takes no OVER.
    PercentileDisc "percentile_disc" (fraction: ANY.constant()) -> percentile, Handled;
    /// The most frequent value, written with WITHIN GROUP (ORDER BY col). It takes no OVER.
    Mode "mode" () -> ordered_key, Handled;
    /// The values as an array, NULLs included. Takes ORDER BY inside its parentheses.
    ArrayAgg "array_agg" (col: ANY) -> array, Handled;
    /// The texts joined into one, without NULLs. Takes ORDER BY inside its parentheses.
    ListAgg "string_agg" (col: TEXT, delimiter: TEXT.constant()) -> joined, Handled;
    /// For each key, a bit that is set in the rows of a ROLLUP or CUBE that sum over it.
    GroupingId "grouping" (col: ANY, cols: ANY.repeated()) -> int, Never;
}

fn ntile(typing: &mut Typing) -> Result<Type> {
    positive(typing, 0).map(|()| Type::Int)
}

fn picked(typing: &mut Typing) -> Result<Type> {
    typing.unify_from(0)
}

fn any_value(typing: &mut Typing) -> Result<Type> {
    typing.call.ignore_nulls = Some(true);
    picked(typing)
}

fn sum(typing: &mut Typing) -> Result<Type> {
    refuse_literal(typing)?;
    Ok(match typing.ty(0) {
        Type::SmallInt | Type::Int => Type::BigInt,
        ty @ (Type::Float | Type::Double | Type::Period) => ty,
        exact => fixed_point_sum(&exact).unwrap_or(NUMERIC),
    })
}

fn refuse_literal(typing: &Typing) -> Result<()> {
    if casts::is_untyped(&typing.call.args[0].written().ty) {
        Err(typing.mismatch(0, "a number or an interval"))
    } else {
        Ok(())
    }
}

fn mean(typing: &mut Typing) -> Result<Type> {
    match typing.ty(0) {
        Type::Period => Ok(Type::Period),
        Type::Float | Type::Double => typing.accept(0, Accepts::Double).map(|()| Type::Double),
        _ => Ok(NUMERIC),
    }
}

fn extreme(typing: &mut Typing) -> Result<Type> {
    match typing.ty(0) {
        Type::Boolean => {
            Err(typing.mismatch(0, "a number, a text or a date").help("for truth values use bool_and or bool_or"))
        }
        Type::Varchar(_) => typing.accept(0, Accepts::Text).map(|()| casts::TEXT),
        _ => picked(typing),
    }
}

fn ordered_key(typing: &mut Typing) -> Result<Type> {
    let name = typing.call.name;
    let [key] = &typing.call.within_group[..] else {
        return Err(Diagnostic::new(format!("`{name}` needs WITHIN GROUP with one key")).help(format!(
            "write {name}({}) WITHIN GROUP (ORDER BY column)",
            if name == "mode" { "" } else { "0.5" }
        )));
    };
    Ok(key.expr.ty.clone())
}

fn percentile(typing: &mut Typing) -> Result<Type> {
    let (mut ty, given) = (ordered_key(typing)?, typing.ty(0));
    if typing.call.function() == AggregateFunction::PercentileLinear.into() {
        let key = &mut typing.call.within_group[0];
        ty = casts::argument_type(Accepts::Quantity, &ty)
            .map(|ty| if ty.is_numeric() { Type::Double } else { ty })
            .ok_or_else(|| {
                let error = Diagnostic::new("`percentile_cont` needs a number or an interval to order by");
                error.at(&key.span).help("use percentile_disc, which takes any type")
            })?;
        key.expr = typing.dialect.cast(key.expr.clone(), &ty);
    }
    let shaped = |ty: Type| if given.element().is_some() { Type::array(ty, true) } else { ty };
    let (wanted, span) = (shaped(Type::Double), typing.call.args[0].span.clone());
    let fractions = Notation::Postgres.cast(typing.call.constant(0), &given, &wanted).map_err(|fault| fault.error)?;
    typing.call.args[0] = Expr::literal(fractions, wanted, &span);
    let valid = |fraction: &Value| matches!(fraction, Value::Double(0.0..=1.0));
    typing.require(0, "between 0 and 1", |all| {
        if given.element().is_some() { all.list().iter().all(valid) } else { valid(all) }
    })?;
    Ok(shaped(ty))
}

fn order_of_distinct(typing: &mut Typing) -> Result<()> {
    let call = &typing.call;
    if let Some(key) =
        call.within_group.iter().find(|key| call.distinct && key.expr.written() != call.args[0].written())
    {
        return Err(Diagnostic::new(format!("with DISTINCT, `{}` can be ordered only by its own values", call.name))
            .at(&key.span)
            .help("order by the same expression, or remove the duplicates in an earlier step")
            .kind(ErrorKind::NotInSelectList));
    }
    sort_if_distinct(typing);
    Ok(())
}

fn array(typing: &mut Typing) -> Result<Type> {
    order_of_distinct(typing)?;
    picked(typing).map(|element| Type::array(element, true))
}

fn joined(typing: &mut Typing) -> Result<Type> {
    order_of_distinct(typing)?;
    text(typing)
}

//! Functions of many rows. Each works with GROUP BY and with OVER.

use super::rules::*;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{AggregateFunction, Typing};
use crate::plan::dialect::spark::casts;
use crate::plan::{Expr, SortKey};
use crate::value::{Type, Value, decimal};

entries! { AggregateFunction in Aggregate;
    /// The total. NULLs are skipped, and the sum of nothing is NULL.
    Sum "sum" (col: ANY) -> sum, Handled;
    /// The number of rows in which no argument is NULL; count(*) counts every row.
    Count "count" (col: ANY, cols: ANY.repeated()) -> bigint, Never;
    /// The number of rows in which the condition is true.
    CountIf "count_if" (col: BOOLEAN) -> bigint, Never;
    /// An estimate of the number of distinct values. It works with OVER, where count(DISTINCT) does not.
    ApproxCountDistinct "approx_count_distinct" (col: ANY, rsd: DOUBLE.optional().constant().plain()) -> bigint, Never
        [spelt |call, args| call.filter.is_none().then(|| format!("approx_count_distinct({})", args[0]))];
    /// The mean. NULLs are skipped: they do not count as 0.
    Avg "avg" | "mean" (col: ANY) -> avg, Handled;
    /// The values multiplied together. Only PySpark has it.
    Product "product" (col: DOUBLE) -> product, Handled;
    /// The smallest value.
    Min "min" (col: ANY) -> first, Handled;
    /// The largest value. NaN is larger than any number.
    Max "max" (col: ANY) -> first, Handled;
    /// The value in the row where `ord` is smallest.
    MinBy "min_by" (col: ANY, ord: ANY) -> first, Handled;
    /// The value in the row where `ord` is largest.
    MaxBy "max_by" (col: ANY, ord: ANY) -> first, Handled;
    /// The value in the first row, or with IGNORE NULLS the first that is not NULL.
    First "first" | "first_value" (col: ANY, ignorenulls: ANY.optional().literal()) -> positional, Handled;
    /// The value in the last row, or with IGNORE NULLS the last that is not NULL.
    Last "last" | "last_value" (col: ANY, ignorenulls: ANY.optional().literal()) -> positional, Handled;
    /// The value in some row. framewalk takes the first.
    AnyValue "any_value" (col: ANY, ignorenulls: ANY.optional().literal()) -> positional, Handled;
    /// Whether every value is true.
    BoolAnd "bool_and" | "every" (col: BOOLEAN) -> boolean, Handled;
    /// Whether some value is true.
    BoolOr "bool_or" | "some" | "any" (col: BOOLEAN) -> boolean, Handled;
    /// The bits that are set in every value.
    BitAnd "bit_and" (col: ANY) -> super::bits::whole, Handled;
    /// The bits that are set in some value.
    BitOr "bit_or" (col: ANY) -> super::bits::whole, Handled;
    /// The bits that are set in an odd number of values.
    BitXor "bit_xor" (col: ANY) -> super::bits::whole, Handled;
    /// The standard deviation of a sample. It is NULL for one value.
    StddevSamp "stddev" | "stddev_samp" | "std" (col: DOUBLE) -> double, Handled;
    /// The standard deviation of a population.
    StddevPop "stddev_pop" (col: DOUBLE) -> double, Handled;
    /// The variance of a sample. It is NULL for one value.
    VarSamp "variance" | "var_samp" (col: DOUBLE) -> double, Handled;
    /// The variance of a population.
    VarPop "var_pop" (col: DOUBLE) -> double, Handled;
    /// How lopsided the values are.
    Skewness "skewness" (col: DOUBLE) -> double, Handled;
    /// How heavy the tails are, against a normal distribution.
    Kurtosis "kurtosis" (col: DOUBLE) -> double, Handled;
    /// Pearson's correlation of the pairs that have no NULL.
    Corr "corr" (col1: DOUBLE, col2: DOUBLE) -> double, Handled;
    /// The covariance of a sample of pairs.
    CovarSamp "covar_samp" (col1: DOUBLE, col2: DOUBLE) -> double, Handled;
    /// The covariance of a population of pairs.
    CovarPop "covar_pop" (col1: DOUBLE, col2: DOUBLE) -> double, Handled;
    /// The slope of the least-squares line of `y` on `x`, through the pairs that have no NULL.
    RegrSlope "regr_slope" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// That line's `y` where `x` is 0.
    RegrIntercept "regr_intercept" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The share of the variance of `y` that the line explains.
    RegrR2 "regr_r2" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The number of pairs that have no NULL.
    RegrCount "regr_count" (y: NUMBER, x: NUMBER) -> bigint, Never;
    /// The mean of `x` in those pairs.
    RegrAvgX "regr_avgx" (y: NUMBER, x: NUMBER) -> mean_of_x, Handled;
    /// The mean of `y` in those pairs.
    RegrAvgY "regr_avgy" (y: NUMBER, x: NUMBER) -> avg, Handled;
    /// The sum of the squared deviations of `x` in those pairs.
    RegrSxx "regr_sxx" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The sum of the squared deviations of `y` in those pairs.
    RegrSyy "regr_syy" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The sum of the products of the two deviations in those pairs.
    RegrSxy "regr_sxy" (y: DOUBLE, x: DOUBLE) -> double, Handled;
    /// The middle value, or the mean of the middle two. Its window takes no order or frame.
    Median "median" (col: QUANTITY) -> median, Handled;
    /// The value at a fraction of the way through the sorted values, interpolated. Also takes an array of fractions, and how often each value counts.
    Percentile "percentile" (col: QUANTITY, percentage: ANY.constant(), frequency: ANY.or(1).literal()) -> percentile, Handled;
    /// percentile, written with WITHIN GROUP (ORDER BY col).
    PercentileCont "percentile_cont" (percentage: ANY.constant()) -> ordered_percentile, Handled;
    /// The first value whose cume_dist reaches the fraction, written with WITHIN GROUP (ORDER BY col).
    PercentileDisc "percentile_disc" (percentage: ANY.constant()) -> ordered_percentile, Handled;
    /// A value of the column near the percentile. framewalk answers where Spark's answer is exact.
    PercentileApprox "percentile_approx" | "approx_percentile"
        (col: ANY, percentage: ANY.constant(), accuracy: BIGINT.or(10000).constant()) -> approximate_percentile, Handled;
    /// The most frequent value. With `deterministic` the lowest of a tie.
    Mode "mode" (col: ANY.optional(), deterministic: BOOLEAN.optional().constant().plain()) -> mode, Handled;
    /// The values as an array, in order, without NULLs.
    CollectList "collect_list" | "array_agg" (col: ANY) -> collection, Never;
    /// The distinct values as an array, without NULLs. Spark promises no order; framewalk sorts them.
    CollectSet "collect_set" (col: ANY) -> collection, Never;
    /// The values joined into one text, without NULLs. Takes WITHIN GROUP (ORDER BY ...).
    ListAgg "listagg" | "string_agg" (col: TEXT, delimiter: TEXT.or_null().constant()) -> joined, Handled;
    /// 1 in a row of a ROLLUP or CUBE that sums over this key, and else 0.
    Grouping "grouping" (col: ANY) -> flag, Never;
    /// The grouping flags of these keys, or of all keys, as the bits of one number.
    GroupingId "grouping_id" (cols: ANY.repeated()) -> bigint, Never;
}

fn product(typing: &mut Typing) -> Result<Type> {
    if written_in_pyspark(typing.call) {
        return Ok(Type::Double);
    }
    Err(Diagnostic::new("`product` exists only in PySpark")
        .help("for positive numbers, write exp(sum(ln(x)))")
        .kind(ErrorKind::UnknownFunction))
}

fn flag(_: &mut Typing) -> Result<Type> {
    Ok(Type::TinyInt)
}

/// The type of what sum and avg add up. They take a timestamp as its seconds.
fn summand(typing: &mut Typing) -> Result<Type> {
    if typing.ty(0) == Type::Timestamp {
        typing.cast(0, &Type::Double);
    }
    typing.accept(0, Accepts::Quantity)?;
    first(typing)
}

fn sum(typing: &mut Typing) -> Result<Type> {
    Ok(match summand(typing)? {
        Type::Decimal(precision, scale) => decimal::bounded(precision + 10, scale),
        ty if ty.is_integer() => Type::BigInt,
        ty if ty.is_interval() => ty,
        _ => Type::Double,
    })
}

fn avg(typing: &mut Typing) -> Result<Type> {
    summand(typing)?;
    Ok(mean(typing, 0))
}

fn mean_of_x(typing: &mut Typing) -> Result<Type> {
    Ok(mean(typing, 1))
}

fn mean(typing: &mut Typing, at: usize) -> Type {
    match typing.ty(at) {
        Type::Decimal(precision, scale) => decimal::bounded(precision + 4, scale + 4),
        ty => {
            typing.cast(at, &interpolated(&ty));
            interpolated(&ty)
        }
    }
}

/// The type of a value that lies between two of `ty`.
fn interpolated(ty: &Type) -> Type {
    match ty {
        _ if ty.is_year_month() => Type::YEAR_MONTH,
        Type::Interval(..) => Type::DAY_TIME,
        _ => Type::Double,
    }
}

fn positional(typing: &mut Typing) -> Result<Type> {
    take_ignore_nulls(typing, 1)?;
    first(typing)
}

/// `first(x, true)` is `first(x) IGNORE NULLS`. `at` is the place of that argument.
pub(super) fn take_ignore_nulls(typing: &mut Typing, at: usize) -> Result<()> {
    let call = &mut *typing.call;
    let Some(flag) = call.args.split_off(at).pop() else { return Ok(()) };
    let Some(Value::Bool(ignore)) = flag.literal_value() else {
        return Err(Diagnostic::new(format!("the last argument of `{}` must be true or false", call.name))
            .at(&flag.span)
            .help("write true to pass over NULLs"));
    };
    // Only the clause makes Spark forget that it was called as first_value, so keep the name's own spelling.
    call.written_names.push((at, ignore.to_string()));
    call.ignore_nulls = call.ignore_nulls.or(ignore.then_some(true));
    Ok(())
}

fn joined(typing: &mut Typing) -> Result<Type> {
    let call = &typing.call;
    let other_key = call.within_group.iter().find(|key| key.expr.written() != call.args[0].written());
    match other_key.filter(|_| call.distinct) {
        Some(key) => {
            Err(Diagnostic::new(format!("with DISTINCT, `{}` can be ordered only by its own values", call.name))
                .at(&key.span)
                .help("order by the same column, or remove the duplicates in an earlier step")
                .kind(ErrorKind::BadWithinGroup))
        }
        None => Ok(Type::String),
    }
}

fn median(typing: &mut Typing) -> Result<Type> {
    Ok(interpolated(&typing.ty(0)))
}

fn percentile(typing: &mut Typing) -> Result<Type> {
    typing.insist(2, "a whole number", Type::is_integer)?;
    typing.cast(2, &Type::BigInt);
    fractions(typing, 1, interpolated(&typing.ty(0)))
}

fn ordered_percentile(typing: &mut Typing) -> Result<Type> {
    let name = typing.call.name;
    let [key] = &mut typing.call.within_group[..] else {
        return Err(Diagnostic::new(format!("`{name}` needs WITHIN GROUP with one key"))
            .help(format!("write {name}(0.5) WITHIN GROUP (ORDER BY column)"))
            .kind(ErrorKind::BadWithinGroup));
    };
    let ty = casts::argument_type(Accepts::Quantity, &key.expr.ty).ok_or_else(|| {
        Diagnostic::new(format!("`{name}` needs a number or an interval to order by"))
            .at(&key.span)
            .help("cast the key to a number")
            .kind(ErrorKind::TypeMismatch)
    })?;
    key.expr = typing.dialect.cast(key.expr.clone(), &ty);
    fractions(typing, 0, interpolated(&ty))
}

fn approximate_percentile(typing: &mut Typing) -> Result<Type> {
    let given = typing.ty(0);
    let ty = if given.is_datetime() { Some(given) } else { casts::argument_type(Accepts::Quantity, &given) };
    let ty = ty.ok_or_else(|| typing.mismatch(0, "a number, a date or an interval"))?;
    typing.cast(0, &ty);
    typing.require(2, "1 or more", |accuracy| accuracy.int() > 0)?;
    fractions(typing, 1, ty)
}

/// Checks the fraction or the array of fractions at `at`, and gives a `result` for each.
fn fractions(typing: &mut Typing, at: usize, result: Type) -> Result<Type> {
    let given = typing.ty(at);
    let (wanted, result) = match given.element() {
        Some(_) => (Type::array(Type::Double, false), Type::array(result, false)),
        None => (Type::Double, result),
    };
    let fractions = crate::value::cast::cast(typing.call.constant(at), &given, &wanted).unwrap_or_default();
    let valid = |fraction: &Value| matches!(fraction, Value::Double(0.0..=1.0));
    typing.require(at, "between 0 and 1", |_| {
        valid(&fractions) || (given.element().is_some() && fractions.list().iter().all(valid))
    })?;
    Ok(result)
}

/// `mode(x, true)` is `mode() WITHIN GROUP (ORDER BY x)`.
fn mode(typing: &mut Typing) -> Result<Type> {
    let call = &mut *typing.call;
    if call.constant(1).is_true() {
        let column: Expr = call.args[0].clone();
        call.within_group = vec![SortKey::ascending(column.clone(), &column.span)];
        call.args.clear();
    }
    call.args.truncate(1);
    match (&call.args[..], &call.within_group[..]) {
        ([column], []) => Ok(column.ty.clone()),
        ([], [key]) => Ok(key.expr.ty.clone()),
        _ => Err(Diagnostic::new("`mode` needs one column")
            .help("write mode(column), or mode() WITHIN GROUP (ORDER BY column)")
            .kind(ErrorKind::BadWithinGroup)),
    }
}

fn collection(typing: &mut Typing) -> Result<Type> {
    Ok(Type::array(typing.ty(0), false))
}

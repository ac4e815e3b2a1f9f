//! The name that Spark gives a column without an alias, such as `count(1)` or `(amount * 2)`.

use itertools::Itertools;

use crate::diagnostic::Language;
use crate::plan::catalog::{AggregateFunction, Function, Operator, WindowFunction};
use crate::plan::{Bound, Call, CastMode, Expr, ExprKind, Frame, FrameUnit, SortKey, SubqueryKind, WindowCall};
use crate::value::{Type, Unit, Value, decimal, print};

/// The name of `expr` as an item of a SELECT.
pub(crate) fn column_name(expr: &Expr) -> String {
    match &*expr.kind {
        ExprKind::Alias { name, .. } => name.clone(),
        ExprKind::Field(parent, _, name) if !parent.parts().iter().any(|part| part.call().is_some()) => name.0.clone(),
        // `m.key`, written as one name.
        ExprKind::Call(call)
            if call.function() == Operator::Item.into()
                && call.args[1].span.range() == expr.span.range()
                && expr.span.is_known() =>
        {
            spell(&call.args[1])
        }
        ExprKind::Cast(inner, ..) if matches!(*inner.kind, ExprKind::Column(_) | ExprKind::Alias { .. }) => {
            column_name(inner)
        }
        // PySpark looks through any number of casts, and SQL through one.
        ExprKind::Cast(inner, ..) if expr.span.language == Language::PySpark && is_cast_column(inner) => {
            column_name(inner)
        }
        _ => spell(expr),
    }
}

fn is_cast_column(expr: &Expr) -> bool {
    matches!(&*expr.kind, ExprKind::Cast(inner, ..) if inner.column().is_some() || is_cast_column(inner))
}

/// The name of `expr` inside a larger expression.
pub(crate) fn spell(expr: &Expr) -> String {
    match &*expr.kind {
        ExprKind::Literal(value) => literal(value, &expr.ty),
        ExprKind::Column(column) => column.name.clone(),
        ExprKind::Call(call) => spell_call(call, &expr.ty),
        ExprKind::Cast(inner, CastMode::Implicit, _) => spell(inner),
        ExprKind::Cast(inner, ..) if expr.ty.storage() == crate::value::Storage::Nested => spell(inner),
        ExprKind::Cast(inner, CastMode::Explicit, _) => format!("CAST({} AS {})", spell(inner), expr.ty.sql()),
        ExprKind::Cast(inner, CastMode::Try, _) => format!("TRY_CAST({} AS {})", spell(inner), expr.ty.sql()),
        ExprKind::Case { branches, otherwise } => {
            let branches = branches.iter().map(|(when, then)| format!(" WHEN {} THEN {}", spell(when), spell(then)));
            format!(
                "CASE{} END",
                branches.chain(otherwise.iter().map(|expr| format!(" ELSE {}", spell(expr)))).join("")
            )
        }
        ExprKind::Field(parent, _, name) => format!("{}.{}", spell(parent), name.0),
        ExprKind::Lambda(parameters, body) => {
            let variable = "namedlambdavariable()";
            let anonymous = |part: &Expr| part.column().is_some_and(|column| parameters.contains(column));
            let body = rename(body, &anonymous, variable);
            format!("lambdafunction({}{})", spell(&body), format!(", {variable}").repeat(parameters.len()))
        }
        ExprKind::Subquery(subquery) => {
            let outer = subquery.outer.iter().map(|(_, expr)| spell(expr)).join(", ");
            match subquery.kind {
                SubqueryKind::Scalar | SubqueryKind::Array => format!("scalarsubquery({outer})"),
                SubqueryKind::Exists => format!("exists({outer})"),
                SubqueryKind::In => {
                    format!("({} IN (listquery({outer})))", subquery.needles.iter().map(spell).join(", "))
                }
            }
        }
        ExprKind::Alias { name, lateral: true, .. } => format!("lateralAliasReference({name})"),
        ExprKind::Alias { expr, name, .. } => format!("{} AS {name}", spell(expr)),
        ExprKind::Over(window) => spell_window(window),
    }
}

fn rename(expr: &Expr, matches: &dyn Fn(&Expr) -> bool, name: &str) -> Expr {
    if matches(expr) {
        return Expr::literal(name.into(), Type::String, &expr.span);
    }
    expr.map_children(|child| Ok(rename(child, matches, name))).unwrap_or_else(|_| expr.clone())
}

fn literal(value: &Value, ty: &Type) -> String {
    match (value, ty) {
        (Value::Int(_), Type::Date | Type::Timestamp | Type::TimestampNtz) => {
            format!("{} '{}'", ty.sql(), print::cell(value, ty))
        }
        (Value::Decimal(digits), _) => decimal::exact(*digits, ty.scale()).to_string(),
        (Value::List(items), Type::Array(element)) => {
            format!("array({})", items.iter().map(|item| literal(item, &element.ty)).join(", "))
        }
        _ => print::cell(value, ty),
    }
}

fn spell_call(call: &Call, ty: &Type) -> String {
    let written = |at: usize| call.written_names.iter().find(|(own, _)| *own == at).map(|(_, name)| name.clone());
    let args: Vec<String> =
        call.args.iter().enumerate().map(|(at, arg)| written(at).unwrap_or_else(|| spell(arg))).collect();
    if let Some(name) = call.entry.spelling.and_then(|spelling| spelling(call, &args)) {
        return name;
    }
    let plain = format!("{}({}{})", call.name, if call.distinct { "DISTINCT " } else { "" }, args.join(", "));
    let name = match call.function() {
        Function::Operator(operator) => spell_operator(operator, call, &args, ty),
        Function::Window(WindowFunction::Rank | WindowFunction::DenseRank | WindowFunction::PercentRank) => {
            format!("{}()", call.name.to_uppercase())
        }
        Function::Window(WindowFunction::NthValue) if call.skips_nulls() => plain + " ignore nulls",
        Function::Aggregate(AggregateFunction::CollectList) => plain.replacen(call.name, "collect_list", 1),
        Function::Aggregate(AggregateFunction::First | AggregateFunction::Last)
            if call.ignore_nulls.is_some() && call.written_names.is_empty() =>
        {
            plain.replacen("_value", "", usize::from(call.name.ends_with("_value")))
        }
        Function::Aggregate(AggregateFunction::PercentileCont | AggregateFunction::PercentileDisc) => {
            let key = &call.within_group[0];
            format!("{plain} WITHIN GROUP (ORDER BY {}{})", spell(&key.expr), if key.descending { " DESC" } else { "" })
        }
        // Spark keeps the direction of a tie-break reversed, and prints it so.
        Function::Aggregate(AggregateFunction::Mode) if !call.within_group.is_empty() => {
            let key = &call.within_group[0];
            format!("mode() WITHIN GROUP (ORDER BY {}{})", spell(&key.expr), if key.descending { "" } else { " DESC" })
        }
        _ if !call.within_group.is_empty() => format!("{plain} WITHIN GROUP ({})", order_by(&call.within_group)),
        _ => plain,
    };
    call.filter.iter().fold(name, |name, filter| format!("{name} FILTER (WHERE {})", spell(filter)))
}

fn spell_operator(operator: Operator, call: &Call, args: &[String], ty: &Type) -> String {
    let symbol = call.entry.names[0].to_uppercase();
    match (operator, args) {
        (Operator::Add | Operator::Subtract, [left, right]) if ty.is_datetime() || *ty == Type::String => {
            let swapped = call.args[0].ty != *ty;
            let (moment, step, step_type) =
                if swapped { (right, left, &call.args[0].ty) } else { (left, right, &call.args[1].ty) };
            let adds = operator == Operator::Add;
            match step_type {
                Type::Interval(Unit::Day, Unit::Day) if *ty == Type::Date => {
                    let days = format!("extractansiintervaldays({step})");
                    format!("date_add({moment}, {})", if adds { days } else { format!("(- {days})") })
                }
                Type::Interval(..) => format!("{moment} {symbol} {step}"),
                _ => format!("{}({moment}, {step})", if adds { "date_add" } else { "date_sub" }),
            }
        }
        (Operator::Multiply, [left, right]) if call.args[1].ty.is_interval() => format!("({right} * {left})"),
        (Operator::NotEqual, [left, right]) => format!("(NOT ({left} = {right}))"),
        (Operator::IntegerDivide, [left, right]) => format!("({left} div {right})"),
        (Operator::Remainder, _) if call.name == "mod" => format!("mod({})", args.join(", ")),
        (Operator::Between, _) => format!("between({})", args.join(", ")),
        (Operator::In, [needle, list @ ..]) => format!("({needle} IN ({}))", list.join(", ")),
        (Operator::Item, [array, index]) => format!("{array}[{index}]"),
        (Operator::IsNull, [operand]) => format!("({operand} IS NULL)"),
        (Operator::IsNotNull, [operand]) => format!("({operand} IS NOT NULL)"),
        (Operator::Negate, [operand]) if call.name == "negative" => format!("negative({operand})"),
        (Operator::Negate, [operand]) => format!("(- {operand})"),
        (Operator::Positive, [operand]) => format!("(+ {operand})"),
        (_, [operand]) => format!("({symbol} {operand})"),
        _ => format!("({})", args.join(&format!(" {symbol} "))),
    }
}

fn spell_window(window: &WindowCall) -> String {
    let spec = &window.spec;
    let partition = format!("PARTITION BY {}", spec.partition.iter().map(spell).join(", "));
    let frame = match window.call.function() {
        Function::Window(function @ (WindowFunction::Lag | WindowFunction::Lead)) => {
            let offset = window.call.constant(1).int() * if function == WindowFunction::Lag { -1 } else { 1 };
            format!("ROWS BETWEEN {offset} FOLLOWING AND {offset} FOLLOWING")
        }
        _ => spell_frame(&spec.frame, spec.clauses.frame.language),
    };
    let clauses =
        [(!spec.partition.is_empty()).then_some(partition), (!spec.order.is_empty()).then(|| order_by(&spec.order))];
    let function = spell_call(&window.call, &window.output.ty);
    format!("{function} OVER ({})", clauses.into_iter().flatten().chain([frame]).join(" "))
}

/// Spark holds a preceding offset as a negative following one, and recognises only the plainest as PRECEDING.
fn spell_frame(frame: &Frame, language: Language) -> String {
    let bound = |bound: &Bound| match bound {
        Bound::Preceding(offset) if language == Language::PySpark => format!("-{} FOLLOWING", spell(&offset.written)),
        Bound::Preceding(offset) if frame.unit == FrameUnit::Range && offset.written.ty != offset.ty => {
            format!("(- {}) FOLLOWING", spell(&offset.written))
        }
        Bound::Preceding(offset) => format!("{} PRECEDING", spell(&offset.written)),
        Bound::Following(offset) => format!("{} FOLLOWING", spell(&offset.written)),
        _ => bound.to_string(),
    };
    format!("{} BETWEEN {} AND {}", frame.unit, bound(&frame.start), bound(&frame.end))
}

fn order_by(keys: &[SortKey]) -> String {
    let key = |key: &SortKey| {
        let nulls = if key.direction().nulls_first { "FIRST" } else { "LAST" };
        format!("{} {} NULLS {nulls}", spell(&key.expr), if key.descending { "DESC" } else { "ASC" })
    };
    format!("ORDER BY {}", keys.iter().map(key).join(", "))
}

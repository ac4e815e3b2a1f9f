//! Undoes what analysis did to expressions, so that they can be written as a person would.

use itertools::Itertools;

use super::lower::Lowering;
use super::names::{Names, as_word};
use super::select::Select;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::catalog::{
    ArrayFunction, ConditionalFunction, Function, Operator, Presence, TextFunction, WindowFunction,
};
use crate::plan::dialect::spark::SPARK;
use crate::plan::{
    Attribute, Call, CastMode, Expr, ExprKind, FilterClause, Frame, FrameUnit, Op, Plan, SortKey, Subquery,
    SubqueryKind, WindowCall, WindowSpec,
};
use crate::value::{Type, Value};

impl Lowering {
    /// `expr`, which reads the items of `select`, as an expression over the sources of `select`.
    pub(super) fn inlined(&mut self, expr: &Expr, select: &Select) -> Result<Expr> {
        let like = |kind| Expr::new(kind, expr.ty.clone(), expr.nullable, &expr.span);
        match &*expr.kind {
            ExprKind::Column(column) => {
                let outer = || self.outer.iter().rfind(|(id, _)| *id == column.id).map(|(_, value)| value);
                let value = select.item(column.id).map(|item| &item.expr).or_else(outer);
                value.cloned().ok_or_else(|| Diagnostic::unsupported(format!("translating this `{}`", column.name)))
            }
            ExprKind::Alias { expr: inner, .. } => {
                let inner = self.inlined(inner, select)?;
                // Beside a decimal, a bare integer would have fewer digits than its type.
                let is_integer = inner.literal_value().is_some() && inner.ty.is_integer();
                Ok(if is_integer { like(ExprKind::Cast(inner, CastMode::Explicit, Default::default())) } else { inner })
            }
            ExprKind::Lambda(parameters, body) => {
                let columns = select.sources.iter().flat_map(|source| &source.columns);
                let outer = self.outer.iter().filter_map(|(_, value)| value.column());
                let mut taken = Names::of(
                    columns.chain(outer).map(|column| column.name.as_str()).chain(super::pyspark::reserved_names()),
                );
                let rename = |own: &Attribute| Attribute { name: taken.take(&[as_word(&own.name)]), ..own.clone() };
                let parameters = parameters.iter().map(rename).collect_vec();
                let values = parameters.iter().map(|own| (own.id, own.expr(&expr.span))).collect_vec();
                let body = self.within(&values, |lowering| lowering.inlined(body, select))?;
                Ok(like(ExprKind::Lambda(parameters, body)))
            }
            _ => {
                let inlined = expr.map_children(|child| self.inlined(child, select))?;
                match &*inlined.kind {
                    ExprKind::Subquery(subquery) => Ok(like(ExprKind::Subquery(self.subquery(subquery)?))),
                    ExprKind::Call(call) if call.function() == ConditionalFunction::Coalesce.into() => {
                        let args = call.args.iter().map(|arg| without_needless_cast(arg, &call.args[0])).collect();
                        Ok(like(ExprKind::Call(Call { args, ..call.clone() })))
                    }
                    ExprKind::Call(call) if is_concatenation(expr) => {
                        let parts = |arg: &Expr| {
                            arg.call()
                                .filter(|_| is_concatenation(arg))
                                .map_or(vec![arg.clone()], |inner| inner.args.clone())
                        };
                        Ok(like(ExprKind::Call(Call {
                            args: call.args.iter().flat_map(parts).collect(),
                            ..call.clone()
                        })))
                    }
                    ExprKind::Call(call) => Ok(like(ExprKind::Call(with_field_names(call, &expr.ty)))),
                    _ => Ok(inlined),
                }
            }
        }
    }

    fn subquery(&mut self, subquery: &Subquery) -> Result<Subquery> {
        let plan = if subquery.kind == SubqueryKind::In { uncoerced(&subquery.plan) } else { &subquery.plan };
        let select = self.within(&subquery.outer, |lowering| lowering.lower(plan))?;
        // A copy, since one subquery may be lowered in several places.
        let plan = plan.edited(|_| {});
        self.lowered.subqueries.push((plan.clone(), select));
        Ok(Subquery { plan, ..subquery.clone() })
    }

    fn within<T>(&mut self, values: &[(crate::plan::ColumnId, Expr)], work: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.outer.len();
        self.outer.extend_from_slice(values);
        let result = work(self);
        self.outer.truncate(before);
        result
    }
}

/// `fillna` casts its value to the type of the `column`, which `coalesce` does by itself where that is no narrower.
fn without_needless_cast(value: &Expr, column: &Expr) -> Expr {
    let ExprKind::Cast(literal, CastMode::Explicit, _) = &*value.kind else { return value.clone() };
    let widens = literal.ty == value.ty || (literal.ty == Type::Int && matches!(value.ty, Type::BigInt | Type::Double));
    let needless =
        widens && literal.literal_value().is_some() && column.written().ty == value.ty && !column.is_constant();
    if needless { SPARK.cast(literal.clone(), &value.ty) } else { value.clone() }
}

/// `a || b || c` is one call of `concat`.
fn is_concatenation(expr: &Expr) -> bool {
    expr.ty == Type::String && expr.call().is_some_and(|call| call.function() == TextFunction::Concat.into())
}

/// A struct names its fields after its arguments, so those that are spelt otherwise now need an alias.
fn with_field_names(call: &Call, ty: &Type) -> Call {
    let mut call = call.clone();
    let names_fields = matches!(call.function(), Function::Array(ArrayFunction::Struct | ArrayFunction::Zip));
    if let (true, Type::Struct(fields)) = (names_fields, ty.element().map_or(ty, |element| &element.ty)) {
        for (at, (arg, field)) in call.args.iter_mut().zip(fields.iter()).enumerate() {
            let own = match &*arg.kind {
                ExprKind::Column(_) | ExprKind::Field(..) => crate::plan::dialect::spark::naming::column_name(arg),
                _ if ty.element().is_some() => at.to_string(),
                _ => format!("col{}", at + 1),
            };
            if own != field.name {
                let alias = ExprKind::Alias { expr: arg.clone(), name: field.name.clone(), lateral: false };
                *arg = Expr::new(alias, arg.ty.clone(), arg.nullable, &arg.span);
            }
        }
    }
    call
}

/// Puts the calls of the windows atop `plan` back into `exprs`, and gives the plan beneath them.
///
/// It stops at a window whose result one of those calls reads.
pub(crate) fn with_windows<'p>(mut plan: &'p Plan, exprs: &[Expr]) -> Result<(&'p Plan, Vec<Expr>)> {
    fn restore(expr: &Expr, calls: &[&WindowCall]) -> Result<Expr> {
        match calls.iter().find(|call| expr.column() == Some(&call.output)) {
            Some(call) => {
                Ok(Expr::new(ExprKind::Over(WindowCall::clone(call).into()), expr.ty.clone(), true, &call.span))
            }
            None => expr.map_children(|child| restore(child, calls)),
        }
    }
    let mut calls: Vec<&WindowCall> = Vec::new();
    while let Op::Window(own) = &plan.op {
        let mut read = calls.iter().flat_map(|call| call.exprs()).flat_map(Expr::columns);
        if read.any(|column| own.iter().any(|call| call.output == *column)) {
            break;
        }
        calls.extend(own);
        plan = &plan.inputs[0];
    }
    Ok((plan, exprs.iter().map(|expr| restore(expr, &calls)).collect::<Result<_>>()?))
}

/// A side of a UNION or an IN, without the casts that Spark will add again.
pub(crate) fn uncoerced(plan: &Plan) -> &Plan {
    let Op::Project(exprs) = &plan.op else { return plan };
    let casts = exprs.iter().any(|expr| expr.written().ty != expr.ty);
    let columns = exprs.iter().map(|expr| expr.written().column());
    if casts && columns.eq(plan.inputs[0].columns.iter().map(Some)) { &plan.inputs[0] } else { plan }
}

/// Nothing around a whole column would bring its implicit cast back.
pub(crate) fn written_out(expr: Expr) -> Expr {
    match &*expr.kind {
        ExprKind::Cast(inner, CastMode::Implicit, _) => Expr::new(
            ExprKind::Cast(inner.clone(), CastMode::Explicit, Default::default()),
            expr.ty.clone(),
            expr.nullable,
            &expr.span,
        ),
        _ => expr,
    }
}

/// `dropDuplicates(keys)` as a filter on a row number. Neither says which of a key's rows stays.
pub(crate) fn first_of_each(input: &Plan, keys: &[Expr]) -> Plan {
    let span = &input.span;
    let spec = WindowSpec {
        partition: keys.to_vec(),
        order: keys.iter().take(1).map(|key| SortKey::ascending(key.clone(), span)).collect(),
        frame: Frame::running(FrameUnit::Rows),
        frame_implied: true,
        clauses: Default::default(),
    };
    let (call, output) = (Call::new(WindowFunction::RowNumber, Vec::new()), Attribute::new("copy", Type::Int, false));
    let first = Expr::condition(Operator::Equal, vec![output.expr(span), Expr::literal(1.into(), Type::Int, span)]);
    let columns = input.columns.iter().chain([&output]).cloned().collect_vec();
    let window = WindowCall { call, spec, output, span: span.clone(), function_span: span.clone() };
    Plan::new(Op::Window(vec![window]), vec![input.clone()], columns, span)
        .then(Op::Filter { condition: first, clause: FilterClause::Qualify }, span)
        .keep(&input.columns, span)
}

/// The arguments of `call`, without those at the end that only say what Spark assumes.
pub(crate) fn given_arguments(call: &Call) -> &[Expr] {
    let is_default = |at: usize| {
        let default = match call.entry.param(at).map(|param| param.presence) {
            Some(Presence::OrInt(number)) => number.into(),
            Some(Presence::OrText(text)) => text.into(),
            Some(Presence::OrTrue) => true.into(),
            Some(Presence::OrNull) => Value::Null,
            _ => return false,
        };
        // `ntile()` would be no clearer for its brevity.
        at > 0 && call.args[at].written().literal_value() == Some(&default)
    };
    &call.args[..(0..call.args.len()).rfind(|at| !is_default(*at)).map_or(0, |at| at + 1)]
}

/// Whether the frame has to be written. One that the user spelt out stays, unless the function has no use for it.
pub(crate) fn shows_frame(window: &WindowCall) -> bool {
    !window.spec.frame_implied && window.uses_frame()
}

/// The name of the field that `ExprKind::Field` takes from `parent`.
pub(crate) fn field_name(parent: &Expr, at: usize) -> &str {
    match parent.ty.element().map_or(&parent.ty, |element| &element.ty) {
        Type::Struct(fields) => &fields[at].name,
        _ => "",
    }
}

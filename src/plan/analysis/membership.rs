//! IN over a subquery, in Spark. It is answered by a join, which says false where SQL says NULL.

use super::Analyzer;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::catalog::{ConditionalFunction, Function, Operator};
use crate::plan::{Attribute, Call, Expr, ExprKind, FilterClause, Op, Plan, Subquery, SubqueryKind};
use crate::value::Type;

impl Analyzer<'_> {
    /// `expr`, which reads the columns of `plan`, as Spark works it out.
    pub(super) fn two_valued(&self, expr: &Expr, plan: Option<&Plan>) -> Result<Expr> {
        self.without_unknown(expr, plan, false, false)
    }

    /// The same for a filter, to which false and NULL are alike unless a function reads them.
    pub(super) fn two_valued_condition(&self, expr: &Expr, plan: Option<&Plan>) -> Result<Expr> {
        self.without_unknown(expr, plan, false, true)
    }

    /// Spark first moves each NOT inwards, and it is NOT IN that then is false.
    fn without_unknown(&self, expr: &Expr, plan: Option<&Plan>, negated: bool, filters: bool) -> Result<Expr> {
        if is_test(expr) && !filters {
            let not = |expr: Expr| match expr.call().filter(|call| call.function() == Operator::Not.into()) {
                _ if !negated => Ok(expr),
                Some(call) => Ok(call.args[0].clone()),
                None => self.typed(Call::new(Operator::Not, vec![expr.clone()]), &expr.span),
            };
            let no = Expr::literal(false.into(), Type::Boolean, &expr.span);
            return not(self.typed(Call::new(ConditionalFunction::Coalesce, vec![not(expr.clone())?, no]), &expr.span)?);
        }
        if is_test(expr) || unknown_of(expr).is_some() {
            return Ok(expr.clone());
        }
        if let Some((column, plan)) = expr.column().zip(plan).filter(|_| negated) {
            self.refuse_negation(plan, column).map_err(|error| error.at(&expr.span))?;
        }
        expr.map_children(|child| match negates(expr) {
            Some(flips) => self.without_unknown(child, plan, negated != flips, filters),
            None => self.without_unknown(child, plan, false, false),
        })
    }

    /// Whether a later step's NOT gets into the join depends on what else the query reads.
    fn refuse_negation(&self, plan: &Plan, column: &Attribute) -> Result<()> {
        let Some((input, made)) = plan.maker(column) else { return Ok(()) };
        for test in made.parts().into_iter().filter_map(unknown_of) {
            let condition = Expr::condition(Operator::IsNull, vec![test.clone()]);
            let plan = input.then(Op::Filter { condition, clause: FilterClause::Where }, &test.span);
            let any = Subquery { kind: SubqueryKind::Exists, plan, needles: Vec::new(), outer: Vec::new() };
            let any = Expr::new(ExprKind::Subquery(any), Type::Boolean, false, &test.span);
            if !self.enclosing.is_empty() || self.environment.fold(&any)?.is_true() {
                return Err(Diagnostic::unsupported("the opposite of a column that IN (subquery) has made from NULLs")
                    .label("Spark's answer for those rows depends on its optimizer")
                    .help("make the column with EXISTS, or leave the NULLs out first"));
            }
        }
        Ok(())
    }
}

/// IN or NOT IN.
fn is_test(expr: &Expr) -> bool {
    let negated = expr.call().filter(|call| call.function() == Operator::Not.into()).map(|call| &call.args[0]);
    negated.unwrap_or(expr).subquery().is_some_and(|subquery| subquery.kind == SubqueryKind::In)
}

/// The test whose NULL `expr` has already replaced.
fn unknown_of(expr: &Expr) -> Option<&Expr> {
    let call = expr.call().filter(|call| call.function() == ConditionalFunction::Coalesce.into())?;
    call.args.first().filter(|test| is_test(test) && test.span.range() == expr.span.range())
}

/// For a connective, whether it turns its operands round.
fn negates(expr: &Expr) -> Option<bool> {
    let call = expr.call()?;
    let constant = || call.args.iter().find(|arg| arg.ty == Type::Boolean && arg.literal_value().is_some());
    let truth = || constant()?.literal_value().filter(|value| !value.is_null()).map(|value| value.is_true());
    match call.function() {
        Function::Operator(Operator::And | Operator::Or) => Some(false),
        Function::Operator(Operator::Not) => Some(true),
        Function::Operator(Operator::Equal) => truth().map(|truth| !truth),
        Function::Operator(Operator::NotEqual) => truth(),
        _ => None,
    }
}

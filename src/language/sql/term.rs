//! Expressions.

use sqlparser::ast::{self, BinaryOperator, Expr, Spanned, UnaryOperator};

use super::mistakes::foreign;
use super::{Lowering, literal, types};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::plan::SubqueryKind;
use crate::plan::syntax::{Term, TermKind};
use crate::value::{Type, Value, datetime};

impl Lowering<'_> {
    pub(super) fn term(&mut self, expr: &Expr) -> Result<Term> {
        let term = self.nested(|lowering| lowering.term_kind(expr))?;
        crate::plan::limits::check_expression(term.size).map_err(|error| error.at(&term.span)).map(|()| term)
    }

    pub(super) fn terms<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Term>> {
        exprs.into_iter().map(|expr| self.term(expr)).collect()
    }

    fn term_kind(&mut self, expr: &Expr) -> Result<Term> {
        let tokens = self.tokens;
        if let Some(test) = first_operand(expr).filter(|operand| is_test(operand)) {
            return Err(Diagnostic::unsupported(
                "a test such as IS NULL or BETWEEN as an operand, without parentheses",
            )
            .at(&self.term(test)?.span)
            .help("put it in parentheses"));
        }
        if !self.is_spark()
            && let Some(term) = self.server_term(expr)?
        {
            return Ok(term);
        }
        match expr {
            Expr::Identifier(name) => Ok(self.name(std::slice::from_ref(name))),
            Expr::CompoundIdentifier(path) => Ok(self.name(path)),
            Expr::CompoundFieldAccess { root, access_chain } => {
                access_chain.iter().try_fold(self.term(root)?, |parent, access| self.access(parent, access))
            }
            Expr::Value(value) => self.literal(value),
            Expr::TypedString(typed) => {
                let span = tokens.widen(&tokens.token(typed.value.span), 1, 0);
                if tokens.spells(tokens.range(&span).start, "TIME") {
                    return Err(Diagnostic::unsupported("the type TIME").at(&span));
                }
                let ty = types::lower(&typed.data_type).ok().filter(Type::is_datetime);
                let ty = ty.ok_or_else(|| {
                    foreign(
                        "such literal",
                        "separate the two with a comma or an operator; quote an alias with backticks",
                        &span,
                    )
                })?;
                let text = typed.value.value.clone().into_string().unwrap_or_default();
                if datetime::spelt_out(&text, 0).is_some() {
                    let word = Term::literal(text, Type::String, &span);
                    return Ok(Term::new(TermKind::Cast { term: word, to: ty, or_null: false }, &span));
                }
                Ok(Term::literal(literal::typed(&text, &ty).map_err(|error| error.at(&span))?, ty, &span))
            }
            Expr::Nested(inner) => self.term(inner).map(|term| Term { span: tokens.enclosing(&term.span, 0), ..term }),
            Expr::Tuple(items) if items.is_empty() => {
                Err(foreign("empty parentheses", "to make one group of all rows, leave GROUP BY out", &Span::default()))
            }
            Expr::Tuple(items) => self.special_call("struct", items, 0),
            Expr::Named { expr, name } => Ok(self.term(expr)?.alias(&name.value)),
            Expr::BinaryOp { left, op, right } => self.binary(left, op, right),
            Expr::UnaryOp { op, expr } => self.unary(op, expr),
            Expr::IsNull(expr) | Expr::IsUnknown(expr) => self.postfix("isnull", expr, None, 2),
            Expr::IsNotNull(expr) | Expr::IsNotUnknown(expr) => self.postfix("isnotnull", expr, None, 3),
            Expr::IsTrue(expr) => self.postfix("<=>", expr, Some(true), 2),
            Expr::IsFalse(expr) => self.postfix("<=>", expr, Some(false), 2),
            Expr::IsNotTrue(expr) => self.postfix("<=>", expr, Some(true), 3).map(|term| negated(term, true)),
            Expr::IsNotFalse(expr) => self.postfix("<=>", expr, Some(false), 3).map(|term| negated(term, true)),
            Expr::IsDistinctFrom(left, right) => self.infix("<=>", [&**left, right], true),
            Expr::IsNotDistinctFrom(left, right) => self.infix("<=>", [&**left, right], false),
            Expr::Between { expr, negated, low, high } => self.infix("between", [&**expr, low, high], *negated),
            Expr::Like { negated, any: false, expr, pattern, escape_char } => {
                self.infix("like", [&**expr, pattern].into_iter().chain(escape_char.as_deref()), *negated)
            }
            Expr::ILike { negated, any: false, expr, pattern, escape_char } => {
                self.infix("ilike", [&**expr, pattern].into_iter().chain(escape_char.as_deref()), *negated)
            }
            Expr::RLike { negated, expr, pattern, .. } => self.infix("rlike", [&**expr, pattern], *negated),
            Expr::In { expr, target: ast::InTarget::List(list), negated: not, .. } => {
                let term = self.infix("in", [&**expr].into_iter().chain(list), false)?;
                Ok(negated(Term { span: tokens.widen(&term.span, 0, 1), ..term }, *not))
            }
            Expr::In { expr, target: ast::InTarget::Subquery(query), negated: not, .. } => {
                let needles =
                    if let Expr::Tuple(items) = &**expr { self.terms(items)? } else { vec![self.term(expr)?] };
                let term = self.subquery(SubqueryKind::In, query, needles)?;
                let opener = usize::from(matches!(**expr, Expr::Tuple(_)));
                Ok(negated(Term { span: tokens.widen(&term.span, opener, 0), ..term }, *not))
            }
            Expr::Exists { subquery, negated: not } => {
                let term = self.subquery(SubqueryKind::Exists, subquery, Vec::new())?;
                Ok(negated(Term { span: tokens.widen(&term.span, 1 + usize::from(*not), 0), ..term }, *not))
            }
            Expr::Subquery(query) => self.subquery(SubqueryKind::Scalar, query, Vec::new()),
            Expr::Cast { kind, expr, data_type, format: None } if *kind != ast::CastKind::SafeCast => {
                self.cast(kind, expr, data_type)
            }
            Expr::Case { case_token, end_token, operand, conditions, else_result } => {
                let span = tokens.token(case_token.0.span).to(&tokens.token(end_token.0.span));
                self.case(operand.as_deref(), conditions, else_result.as_deref(), &span)
            }
            Expr::Function(function) => self.function(function),
            Expr::Lambda(lambda) => {
                let body = self.term(&lambda.body)?;
                let span = lambda
                    .params
                    .iter()
                    .fold(body.span.clone(), |span, parameter| span.to(&tokens.token(parameter.name.span)));
                Ok(Term::new(
                    TermKind::Lambda(
                        lambda.params.iter().map(|parameter| parameter.name.value.clone()).collect(),
                        body,
                    ),
                    &span,
                ))
            }
            _ => self.keyword_function(expr),
        }
    }

    pub(super) fn name(&self, path: &[ast::Ident]) -> Term {
        let span = path.iter().fold(Span::default(), |span, part| span.to(&self.tokens.token(part.span)));
        Term::new(TermKind::Name(path.iter().map(|part| part.value.clone()).collect()), &span)
    }

    pub(super) fn access(&mut self, parent: Term, access: &ast::AccessExpr) -> Result<Term> {
        let (key, closing) = match (access, &*parent.kind) {
            (ast::AccessExpr::Dot(Expr::Identifier(name)), TermKind::Name(path)) => {
                let path = path.iter().chain([&name.value]).cloned().collect();
                return Ok(Term::new(TermKind::Name(path), &parent.span.to(&self.tokens.token(name.span))));
            }
            (ast::AccessExpr::Dot(Expr::Identifier(name)), _) => {
                (Term::literal(name.value.as_str(), Type::String, &self.tokens.token(name.span)), 0)
            }
            (ast::AccessExpr::Subscript(ast::Subscript::Index { index }), _) => (self.term(index)?, 1),
            _ => {
                return Err(foreign(
                    "such syntax",
                    "take part of an array with slice(array, start, length)",
                    &self.tokens.widen(&parent.span, 0, 2),
                ));
            }
        };
        let span = self.tokens.widen(&parent.span.to(&key.span), 0, closing);
        Ok(Term::new(TermKind::Item(parent, key), &span))
    }

    pub(super) fn literal(&self, value: &ast::ValueWithSpan) -> Result<Term> {
        let span = self.tokens.token(value.span);
        let (value, ty) = match (&value.value, self.tokens.interval(self.tokens.index(value.span))) {
            (_, Some(interval)) => interval.clone(),
            (ast::Value::Number(..), _) => literal::number(span.text()).map_err(|error| error.at(&span))?,
            (ast::Value::SingleQuotedString(text), _) => (text.as_str().into(), Type::String),
            (ast::Value::Boolean(truth), _) => ((*truth).into(), Type::Boolean),
            (ast::Value::Null, _) => (Value::Null, Type::Void),
            (ast::Value::Placeholder(_), _) => {
                return Err(Diagnostic::unsupported("parameters in SQL").at(&span).help("write the value itself"));
            }
            _ => return Err(Diagnostic::unsupported(format!("the literal {}", span.text())).at(&span)),
        };
        Ok(Term::literal(value, ty, &span))
    }

    fn binary(&mut self, left: &Expr, operator: &BinaryOperator, right: &Expr) -> Result<Term> {
        use BinaryOperator::*;
        let name = match operator {
            Plus | Minus | Multiply | Divide | Modulo | Gt | Lt | GtEq | LtEq | Spaceship | Eq | NotEq | And | Or
            | BitwiseOr | BitwiseAnd | BitwiseXor => operator.to_string(),
            MyIntegerDivide => "div".to_owned(),
            StringConcat => "concat".to_owned(),
            _ => {
                return Err(foreign(
                    &format!("operator {operator}"),
                    "use a function, such as rlike or power",
                    &self.term(right)?.span,
                ));
            }
        };
        self.infix(&name, [left, right], false)
    }

    fn unary(&mut self, operator: &UnaryOperator, operand: &Expr) -> Result<Term> {
        // The sign is part of a number, so that -2147483648 is an INT.
        if let (UnaryOperator::Minus, Expr::Value(number)) = (operator, operand)
            && let digits = self.tokens.token(number.span)
            && digits.text().starts_with(|c: char| c.is_ascii_digit() || c == '.')
        {
            let span = self.tokens.widen(&digits, 1, 0);
            let (value, ty) = literal::number(&format!("-{}", digits.text())).map_err(|error| error.at(&span))?;
            return Ok(Term::literal(value, ty, &span));
        }
        let term = self.term(operand)?;
        let span = self.tokens.widen(&term.span, 1, 0);
        let name = match operator {
            UnaryOperator::Minus => "unary -",
            UnaryOperator::BitwiseNot => "~",
            UnaryOperator::Plus => "unary +",
            UnaryOperator::Not | UnaryOperator::BangNot => "not",
            _ => return Err(Diagnostic::unsupported(format!("the operator {operator}")).at(&span)),
        };
        Ok(Term::call(name, vec![term], &span))
    }

    pub(super) fn infix<'e>(
        &mut self,
        name: &str,
        operands: impl IntoIterator<Item = &'e Expr>,
        not: bool,
    ) -> Result<Term> {
        let args = self.terms(operands)?;
        let span = args.iter().fold(Span::default(), |span, arg| span.to(&arg.span));
        Ok(negated(Term::call(name, args, &span), not))
    }

    /// `operand IS ...`, in so many `words`.
    fn postfix(&mut self, name: &str, operand: &Expr, truth: Option<bool>, words: usize) -> Result<Term> {
        let operand = self.term(operand)?;
        let span = self.tokens.widen(&operand.span, 0, words);
        if self.tokens.spells(self.tokens.range(&operand.span).end, "NOT NULL") {
            return Err(foreign("NOT NULL as a test", "write IS NOT NULL", &span));
        }
        let truth = truth.map(|truth| Term::literal(truth, Type::Boolean, &span));
        Ok(Term::call(name, [operand].into_iter().chain(truth).collect(), &span))
    }

    fn cast(&mut self, kind: &ast::CastKind, operand: &Expr, ty: &ast::DataType) -> Result<Term> {
        let term = self.term(operand)?;
        let span = match (kind, self.tokens.range(&term.span)) {
            (ast::CastKind::DoubleColon, range) => {
                self.tokens.span(range.start..self.tokens.skip_parentheses(range.end + 2))
            }
            _ => self.tokens.enclosing(&term.span, 1),
        };
        let to = types::lower(ty).map_err(|error| error.at(&span))?;
        Ok(Term::new(TermKind::Cast { term, to, or_null: *kind == ast::CastKind::TryCast }, &span))
    }

    fn case(
        &mut self,
        operand: Option<&Expr>,
        conditions: &[ast::CaseWhen],
        otherwise: Option<&Expr>,
        span: &Span,
    ) -> Result<Term> {
        let operand = operand.map(|operand| self.term(operand)).transpose()?;
        let mut branches = Vec::new();
        for branch in conditions {
            let when = self.term(&branch.condition)?;
            let when = operand
                .iter()
                .fold(when, |when, operand| Term::call("=", vec![operand.clone(), when.clone()], &when.span));
            branches.push((when, self.term(&branch.result)?));
        }
        Ok(Term::new(TermKind::Case { branches, otherwise: otherwise.map(|expr| self.term(expr)).transpose()? }, span))
    }

    pub(super) fn subquery(&mut self, kind: SubqueryKind, query: &ast::Query, needles: Vec<Term>) -> Result<Term> {
        let windows = std::mem::take(&mut self.windows);
        let query = self.query(query);
        self.windows = windows;
        let query = query?;
        let span = needles.iter().fold(self.tokens.enclosing(&query.span, 0), |span, needle| span.to(&needle.span));
        Ok(Term::new(TermKind::Subquery { kind, query, needles }, &span))
    }

    /// What the parser reads and we cannot lower.
    pub(super) fn refuse(&self, expr: &Expr) -> Diagnostic {
        let span = self.place(expr);
        match expr {
            _ if !self.is_spark() => Diagnostic::unsupported(format!("the expression `{expr}`")).at(&span),
            Expr::Interval(interval) => foreign(
                "INTERVAL of a column or an expression",
                &format!("multiply, as in {} * INTERVAL 1 DAY", interval.value),
                &span,
            ),
            Expr::AnyOp { .. } | Expr::AllOp { .. } => {
                foreign("ANY or ALL in a comparison", "use IN, EXISTS, or compare with a min or max", &span)
            }
            Expr::AtTimeZone { .. } => foreign("AT TIME ZONE", "use from_utc_timestamp", &span),
            Expr::SimilarTo { .. } => foreign("SIMILAR TO", "use RLIKE", &span),
            Expr::Convert { .. } | Expr::Cast { .. } => {
                foreign("such conversion", "write CAST(value AS type) or try_cast(value AS type)", &span).without_kind()
            }
            Expr::Array(_) => foreign("array in square brackets", "write array(1, 2, 3)", &span),
            _ => Diagnostic::unsupported(format!("the expression `{expr}`")).at(&span),
        }
    }

    /// As much of `node` as sqlparser can place.
    pub(super) fn place(&self, node: &impl Spanned) -> Span {
        let place = node.span();
        if place.start.column == 0 {
            Span::default()
        } else {
            self.tokens.span(self.tokens.index(place)..place.end.column as usize)
        }
    }
}

pub(super) fn negated(term: Term, not: bool) -> Term {
    if not { Term::call("not", vec![term.clone()], &term.span) } else { term }
}

/// What Spark's grammar calls a predicate. Only NOT, AND and OR can take one that is not in parentheses.
fn is_test(expr: &Expr) -> bool {
    !matches!(expr, Expr::BinaryOp { .. }) && first_operand(expr).is_some()
}

/// The left operand of a test, or of an operator other than AND and OR.
fn first_operand(expr: &Expr) -> Option<&Expr> {
    use Expr::*;
    match expr {
        BinaryOp { op: BinaryOperator::And | BinaryOperator::Or, .. } => None,
        BinaryOp { left, .. } | IsDistinctFrom(left, _) | IsNotDistinctFrom(left, _) => Some(left),
        IsNull(expr) | IsNotNull(expr) | IsTrue(expr) | IsNotTrue(expr) | IsFalse(expr) | IsNotFalse(expr) => {
            Some(expr)
        }
        Between { expr, .. } | In { expr, .. } | Like { expr, .. } | ILike { expr, .. } | RLike { expr, .. } => {
            Some(expr)
        }
        _ => None,
    }
}

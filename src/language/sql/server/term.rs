//! Expressions.

use itertools::Itertools;
use sqlparser::ast::{self, BinaryOperator, Expr, UnaryOperator};

use super::cursor::Cursor;
use super::{mistakes, types};
use crate::diagnostic::{Diagnostic, DialectName, Result, Span};
use crate::language::sql::Lowering;
use crate::language::sql::mistakes::foreign;
use crate::language::sql::table::object_name;
use crate::language::sql::term::negated;
use crate::plan::SubqueryKind;
use crate::plan::syntax::{Term, TermKind};
use crate::value::{Notation, Type, Value, decimal, numeric};

impl Lowering<'_> {
    /// None for an expression that is read as in Spark.
    pub(in crate::language::sql) fn server_term(&mut self, expr: &Expr) -> Result<Option<Term>> {
        let (tokens, is_mysql) = (self.tokens, self.dialect() == DialectName::MySql);
        Ok(Some(match expr {
            Expr::Identifier(name) => self.server_name(std::slice::from_ref(name))?,
            Expr::CompoundIdentifier(path) => self.server_name(path)?,
            Expr::CompoundFieldAccess { root, access_chain } => self.subscripted(root, access_chain)?,
            Expr::Value(value) if matches!(value.value, ast::Value::Number(..)) => {
                self.number(&tokens.token(value.span))?
            }
            Expr::Prefixed { prefix, value } => {
                self.term(value).map(|term| Term { span: tokens.token(prefix.span).to(&term.span), ..term })?
            }
            Expr::TypedString(typed) => {
                let (name, text) = (typed.data_type.to_string(), self.literal(&typed.value)?);
                let span = tokens.widen(&text.span, name.split(' ').count(), 0);
                let (to, _) = types::declared(&name, &span)?;
                match &*text.kind {
                    TermKind::Literal(value, ty) if is_mysql => Term::literal(
                        Notation::MySql.cast(value, ty, &to).map_err(|fault| fault.error.at(&span))?,
                        to,
                        &span,
                    ),
                    _ => cast(text, to, &span),
                }
            }
            Expr::Interval(interval) => self.interval(interval)?,
            Expr::Cast { kind, expr, data_type, format: None } => {
                self.server_cast(*kind == ast::CastKind::DoubleColon, expr, &data_type.to_string())?
            }
            Expr::Convert { expr, data_type: Some(ty), target_before_value: false, .. } if is_mysql => {
                self.server_cast(false, expr, &ty.to_string())?
            }
            Expr::Convert { expr, charset: Some(_), .. } if is_mysql => self.server_cast(false, expr, "char")?,
            Expr::Collate { expr, collation } => {
                let term = self.term(expr)?;
                let span = tokens.widen(&term.span, 0, 2 * collation.0.len());
                cast(term, Type::Text(types::collation(&object_name(collation), &span)?), &span)
            }
            Expr::BinaryOp { left, op, right } => self.server_binary(left, op, right)?,
            // A sign binds more tightly than `^`.
            Expr::UnaryOp { op: UnaryOperator::Minus, expr }
                if let Expr::BinaryOp { left, op: op @ BinaryOperator::PGExp, right } = &**expr =>
            {
                self.server_binary(&Expr::UnaryOp { op: UnaryOperator::Minus, expr: left.clone() }, op, right)?
            }
            Expr::UnaryOp { op: UnaryOperator::Minus, expr }
                if let Expr::Value(value) = &**expr
                    && matches!(value.value, ast::Value::Number(..)) =>
            {
                self.number(&tokens.widen(&tokens.token(value.span), 1, 0))?
            }
            Expr::UnaryOp { op: UnaryOperator::Plus, expr } if is_mysql => self.term(expr)?,
            Expr::UnaryOp { op: op @ UnaryOperator::BitwiseNot, expr } => {
                return Err(Diagnostic::unsupported(format!("the operator {op}")).at(&self.term(expr)?.span));
            }
            Expr::IsNull(operand) | Expr::IsUnknown(operand) => self.test(operand, "is null", None)?,
            Expr::IsNotNull(operand) | Expr::IsNotUnknown(operand) => self.test(operand, "is not null", None)?,
            Expr::IsTrue(operand) | Expr::IsNotTrue(operand) => {
                negated(self.test(operand, self.null_safe(), Some(true))?, matches!(expr, Expr::IsNotTrue(_)))
            }
            Expr::IsFalse(operand) | Expr::IsNotFalse(operand) => {
                negated(self.test(operand, self.null_safe(), Some(false))?, matches!(expr, Expr::IsNotFalse(_)))
            }
            Expr::IsDistinctFrom(left, right) | Expr::IsNotDistinctFrom(left, right) => {
                let term = self.compared(self.null_safe(), left, right)?;
                if is_mysql {
                    return Err(foreign(
                        "IS DISTINCT FROM",
                        "write NOT (a <=> b); `<=>` takes NULL as equal to NULL",
                        &term.span,
                    ));
                }
                negated(term, matches!(expr, Expr::IsDistinctFrom(..)))
            }
            Expr::In { expr, target: ast::InTarget::List(rows), negated: not, .. }
                if matches!(**expr, Expr::Tuple(_)) =>
            {
                let tests: Vec<Term> = rows.iter().map(|row| self.compared("=", expr, row)).try_collect()?;
                let any = tests
                    .into_iter()
                    .reduce(|a, b| joined("or", a, b))
                    .ok_or_else(|| Diagnostic::new("IN needs at least one row"))?;
                negated(Term { span: tokens.widen(&any.span, 0, 1), ..any }, *not)
            }
            Expr::AnyOp { left, compare_op, right, .. } => self.quantified(left, compare_op, right, false)?,
            Expr::AllOp { left, compare_op, right } => self.quantified(left, compare_op, right, true)?,
            Expr::Array(array) if array.named => {
                let items = self.terms(&array.elem)?;
                let inner = items.iter().fold(Span::default(), |span, item| span.to(&item.span));
                Term::call("array", items, &if inner.is_known() { tokens.widen(&inner, 2, 1) } else { inner })
            }
            Expr::AtTimeZone { timestamp, time_zone } if !is_mysql => {
                self.infix("timezone", [&**time_zone, timestamp], false)?
            }
            Expr::Tuple(items) => {
                let span = self.special_call("", items, 0)?.span;
                return Err(match is_mysql {
                    true => Diagnostic::new("one value must stand here, not a row of them")
                        .at(&span)
                        .help("remove the parentheses"),
                    false => Diagnostic::unsupported("a row of values here").at(&span).help("remove the parentheses"),
                });
            }
            Expr::Like { any: true, .. }
            | Expr::ILike { any: true, .. }
            | Expr::SimilarTo { .. }
            | Expr::Overlay { .. }
            | Expr::Array(_) => {
                return Err(Diagnostic::unsupported(format!("the expression `{expr}`")).at(&self.place(expr)));
            }
            Expr::Function(function) => self.server_function(function)?,
            _ => return self.server_keyword_function(expr),
        }))
    }

    fn null_safe(&self) -> &'static str {
        self.dialect().pick("<=>", "is not distinct from", "<=>")
    }

    fn server_name(&self, path: &[ast::Ident]) -> Result<Term> {
        let term = self.name(path);
        let last = path[path.len() - 1].value.to_lowercase();
        let path = match path {
            [first, ..] if first.value.starts_with("@@") && first.quote_style.is_none() => {
                vec![format!("@@{}", last.trim_start_matches('@'))]
            }
            [first] if first.value.starts_with('@') && first.quote_style.is_none() => vec![last],
            [first]
                if first.quote_style.is_none()
                    && last.starts_with("utc_")
                    && mistakes::check_name(&term.span).is_err() =>
            {
                return Ok(Term::call(&last, Vec::new(), &term.span));
            }
            [first, rest @ ..] => {
                if rest.is_empty() || self.dialect() == DialectName::Postgres {
                    mistakes::check_name(&self.tokens.token(first.span))?;
                }
                // A schema before the table adds nothing.
                path[path.len().saturating_sub(2)..].iter().map(|part| part.value.clone()).collect()
            }
            [] => Vec::new(),
        };
        Ok(Term::new(TermKind::Name(path), &term.span))
    }

    fn subscripted(&mut self, root: &Expr, chain: &[ast::AccessExpr]) -> Result<Term> {
        let mut term = self.term(root)?;
        for access in chain {
            term = match access {
                ast::AccessExpr::Subscript(ast::Subscript::Index { index }) => {
                    let index = self.term(index)?;
                    let span = self.tokens.widen(&term.span.to(&index.span), 0, 1);
                    Term::call("[]", vec![term, index], &span)
                }
                ast::AccessExpr::Dot(_) if matches!(*term.kind, TermKind::Name(_)) => self.access(term, access)?,
                _ => return Err(Diagnostic::unsupported("slices of arrays, and fields of rows").at(&term.span)),
            };
        }
        Ok(term)
    }

    fn number(&self, span: &Span) -> Result<Term> {
        let text: String = span.text().chars().filter(|c| !c.is_whitespace() && *c != '_').collect();
        let exact =
            decimal::parse(&text).ok_or_else(|| Diagnostic::unsupported(format!("the number {text}")).at(span))?;
        let is_mysql = self.dialect() == DialectName::MySql;
        Ok(match (text.parse::<i64>(), text.parse::<f64>()) {
            (Ok(number), _) => Term::integer(number, span),
            (_, Ok(number)) if is_mysql && text.contains(['e', 'E']) && number.is_finite() => {
                Term::literal(number, Type::Double, span)
            }
            _ => {
                let long = Type::Numeric(is_mysql.then(|| numeric::places(&exact).min(30) as u8));
                let ty = decimal::literal_type(&exact).unwrap_or(long);
                Term::literal(numeric::fit(&exact, &ty).map_err(|fault| fault.error.at(span))?, ty, span)
            }
        })
    }

    fn interval(&mut self, interval: &ast::Interval) -> Result<Term> {
        let count = self.term(&interval.value)?;
        let span = self.tokens.widen(&count.span, 1, usize::from(interval.leading_field.is_some()));
        let unit =
            interval.leading_field.as_ref().map(|_| self.tokens.word(self.tokens.range(&span).end - 1).to_lowercase());
        if self.dialect() == DialectName::MySql {
            return Ok(Term::call("interval", vec![count, Term::literal(unit, Type::String, &span)], &span));
        }
        let TermKind::Literal(Value::Text(text), Type::String) = &*count.kind else {
            let help = format!("write INTERVAL '7 days', or multiply: {} * INTERVAL '1 day'", count.span.one_line());
            return Err(foreign("INTERVAL without quotes", &help, &span));
        };
        if interval.last_field.is_some() || (unit.is_some() && text.trim().parse::<i64>().is_err()) {
            return Err(Diagnostic::unsupported("this form of INTERVAL")
                .at(&span)
                .help("put the units inside, as in INTERVAL '1 day 2 hours'"));
        }
        let text = Term::literal(format!("{text} {}", unit.unwrap_or_default()).trim(), Type::String, &count.span);
        Ok(cast(text, Type::Period, &span))
    }

    fn server_cast(&mut self, is_postfix: bool, operand: &Expr, ty: &str) -> Result<Term> {
        let (tokens, term) = (self.tokens, self.term(operand)?);
        let inner = tokens.range(&term.span);
        let span = match tokens.spells(inner.start.wrapping_sub(1), "BINARY") {
            true => tokens.widen(&term.span, 1, 0),
            false if is_postfix => {
                term.span.to(&Cursor::new(tokens, inner.end + 1..tokens.all().end).type_name().span())
            }
            false => tokens.enclosing(&term.span, 1),
        };
        if self.dialect() == DialectName::Postgres {
            // `nextval('name'::regclass)`, as in a dump.
            return if ty.eq_ignore_ascii_case("regclass") {
                Ok(term)
            } else {
                Ok(cast(term, types::declared(ty, &span)?.0, &span))
            };
        }
        if is_postfix {
            return Err(foreign("`::`", &format!("write CAST({} AS ...)", term.span.one_line()), &span));
        }
        let (to, length) = types::mysql_cast(ty, &span)?;
        let whole = cast(term, to, &span);
        Ok(length
            .into_iter()
            .fold(whole, |whole, length| Term::call("left", vec![whole, Term::integer(length as i64, &span)], &span)))
    }

    fn test(&mut self, operand: &Expr, name: &str, truth: Option<bool>) -> Result<Term> {
        let mut operand = self.term(operand)?;
        let end = self.tokens.range(&operand.span).end;
        let words = if self.tokens.spells(end, "IS NOT") {
            3
        } else if self.tokens.spells(end, "IS") {
            2
        } else {
            1
        };
        let span = self.tokens.widen(&operand.span, 0, words);
        if self.tokens.spells(end, "NOT NULL") {
            return Err(foreign("NOT NULL as a test", "write IS NOT NULL", &span));
        }
        if truth.is_some() {
            operand = negated(operand, true);
        }
        let opposite = truth.map(|truth| Term::literal(!truth, Type::Boolean, &span));
        Ok(Term::call(name, [operand].into_iter().chain(opposite).collect(), &span))
    }

    fn server_binary(&mut self, left: &Expr, operator: &BinaryOperator, right: &Expr) -> Result<Term> {
        use BinaryOperator::*;
        let (symbol, is_mysql) = (operator.to_string().to_lowercase(), self.dialect() == DialectName::MySql);
        match operator {
            Gt | Lt | GtEq | LtEq | Eq | NotEq | Spaceship => {
                let term = self.compared(&symbol, left, right)?;
                let typed = self.tokens.word(self.tokens.range(&term.span).start + 1);
                match *operator == Spaceship && !is_mysql || typed == "==" {
                    true => Err(foreign(
                        &format!("operator {}", if typed == "==" { typed } else { &symbol }),
                        "write =, or IS NOT DISTINCT FROM to take NULL as equal to NULL",
                        &term.span,
                    )
                    .without_kind()),
                    false => Ok(term),
                }
            }
            Plus | Minus | Multiply | Divide | Modulo | And | Or | MyIntegerDivide | StringConcat | BitwiseAnd
            | PGExp => self.infix(&symbol, [left, right], false),
            PGRegexMatch | PGRegexIMatch | PGRegexNotMatch | PGRegexNotIMatch => {
                let mut args = self.terms([left, right])?;
                let span = args[0].span.to(&args[1].span);
                args.extend(symbol.ends_with('*').then(|| Term::literal("i", Type::String, &span)));
                Ok(negated(Term::call("~", args, &span), symbol.starts_with('!')))
            }
            PGLikeMatch | PGNotLikeMatch => self.infix("like", [left, right], *operator == PGNotLikeMatch),
            Assignment => {
                let error = Diagnostic::unsupported("`:=` inside a query, for which MySQL promises no order")
                    .at(&self.term(left)?.span);
                Err(error.help("number the rows with row_number(), and read the row before with lag"))
            }
            _ => Err(Diagnostic::unsupported(format!("the operator {operator}")).at(&self.term(right)?.span)),
        }
    }

    /// A comparison of two values, or of two rows such as `(a, b) < (c, d)`.
    fn compared(&mut self, symbol: &str, left: &Expr, right: &Expr) -> Result<Term> {
        let (Expr::Tuple(lefts), Expr::Tuple(rights)) = (left, right) else {
            if let (Expr::Tuple(items), Expr::Subquery(_)) = (left, right) {
                let error = Diagnostic::unsupported("comparing a row with a subquery")
                    .at(&self.special_call("", items, 0)?.span);
                return Err(error.help("write IN, or compare each column"));
            }
            return self.infix(symbol, [left, right], false);
        };
        let span = self.special_call("", lefts, 0)?.span.to(&self.special_call("", rights, 0)?.span);
        let pairs: Vec<Vec<Term>> =
            lefts.iter().zip(rights).map(|(left, right)| self.terms([left, right])).try_collect()?;
        let test = |symbol: &str, pair: &Vec<Term>| Term::call(symbol, pair.clone(), &span);
        let Some((last, earlier)) = pairs.split_last().filter(|_| lefts.len() == rights.len()) else {
            return Err(Diagnostic::new("these rows have different numbers of values")
                .at(&span)
                .help("give both the same number"));
        };
        Ok(earlier.iter().rfold(test(symbol, last), |rest, pair| match symbol {
            "<>" => joined("or", test(symbol, pair), rest),
            "<" | "<=" | ">" | ">=" => joined("or", test(&symbol[..1], pair), joined("and", test("=", pair), rest)),
            _ => joined("and", test(symbol, pair), rest),
        }))
    }

    /// `x > ALL (...)` is `NOT (x <= ANY (...))`.
    fn quantified(&mut self, left: &Expr, operator: &BinaryOperator, right: &Expr, all: bool) -> Result<Term> {
        const OPPOSITES: [(&str, &str); 6] =
            [("=", "<>"), ("<>", "="), ("<", ">="), ("<=", ">"), (">", "<="), (">=", "<")];
        let (left, typed) = (self.term(left)?, operator.to_string());
        let pair = OPPOSITES.iter().find(|(own, _)| *own == typed);
        let (own, opposite) =
            pair.ok_or_else(|| Diagnostic::unsupported(format!("{typed} with ANY or ALL")).at(&left.span))?;
        let symbol = if all { *opposite } else { *own };
        let values = match right {
            Expr::Subquery(query) if symbol == "=" => {
                return Ok(negated(self.subquery(SubqueryKind::In, query, vec![left])?, all));
            }
            Expr::Subquery(query) => self.subquery(SubqueryKind::Array, query, Vec::new())?,
            _ => self.term(right).map(|term| Term { span: self.tokens.enclosing(&term.span, 0), ..term })?,
        };
        let span = left.span.to(&values.span);
        Ok(negated(Term::call("any", vec![left, values, Term::literal(symbol, Type::String, &span)], &span), all))
    }
}

fn cast(term: Term, to: Type, span: &Span) -> Term {
    Term::new(TermKind::Cast { term, to, or_null: false }, span)
}

fn joined(connective: &str, left: Term, right: Term) -> Term {
    let span = left.span.to(&right.span);
    Term::call(connective, vec![left, right], &span)
}

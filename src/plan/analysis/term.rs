//! From a term to a typed expression.

use itertools::Itertools;

use super::{Analyzer, Scope, correlation};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result, Span, plural};
use crate::plan::catalog::Operator;
use crate::plan::dialect::{Dialect, Meeting};
use crate::plan::syntax::{Query, QueryKind, Term, TermKind};
use crate::plan::{
    Attribute, CastMode, Expr, ExprKind, Plan, SortKey, Subquery, SubqueryKind, comma_between_keys, limits, same_name,
};
use crate::value::{Storage, Type};

impl Analyzer<'_> {
    pub(super) fn term(&mut self, term: &Term, scope: &Scope) -> Result<Expr> {
        let expr = self.nested(|analyzer| analyzer.term_kind(term, scope)).map_err(|error| error.at(&term.span))?;
        limits::check_expression(expr.size).and(limits::check_type(&expr.ty)).map_err(|error| error.at(&term.span))?;
        Ok(expr)
    }

    fn term_kind(&mut self, term: &Term, scope: &Scope) -> Result<Expr> {
        let span = &term.span;
        match &*term.kind {
            TermKind::Literal(value, ty) => Ok(Expr::literal(value.clone(), ty.clone(), span)),
            TermKind::Name(path) => self.column(path, scope, span),
            TermKind::ColumnOf { frame, id, name } => scope.column_of(frame, *id, name, span),
            TermKind::Call(call) => self.plain_call(call, scope, span),
            TermKind::Over(function, window) if self.dialect.rules().standard => {
                self.standard_over(function, window, scope, span)
            }
            TermKind::Over(function, window) => self.over(function, window, &scope.taking_the_left(span), span),
            TermKind::Cast { term, to, or_null } => {
                let mode = if *or_null { CastMode::Try } else { CastMode::Explicit };
                let (expr, to) = (self.term(term, scope)?, self.declared_type(to)?);
                explicit_cast(
                    self.dialect.with_branches_as_text(&expr, &to).unwrap_or(expr),
                    &to,
                    mode,
                    self.dialect,
                    span,
                )
            }
            TermKind::Case { branches, otherwise } => self.case(branches, otherwise.as_ref(), scope, span),
            TermKind::Item(parent, key) => {
                let (parent, key) = (self.term(parent, scope)?, self.term(key, scope)?);
                match key.literal_value() {
                    Some(name) if key.ty == Type::String => self.member(parent, name.text(), span),
                    _ if parent.ty.storage() != Storage::Nested && parent.ty != Type::Void => {
                        Err(Diagnostic::new(format!("a value of type {} has no elements", parent.ty.sql()))
                            .help("[] is for an array or a map; for a part of a text use substring")
                            .kind(ErrorKind::NoParts))
                    }
                    _ => self.typed(crate::plan::Call::new(Operator::Item, vec![parent, key]), span),
                }
            }
            TermKind::Subquery { kind, query, needles } => self.subquery(*kind, query, needles, scope, span),
            TermKind::Alias(inner, names) => {
                let expr = self.term(inner, scope)?;
                let (ty, nullable) = (expr.ty.clone(), expr.nullable);
                Ok(Expr::new(ExprKind::Alias { expr, name: names.concat(), lateral: false }, ty, nullable, span))
            }
            TermKind::Star { .. } | TermKind::AllOf(_) => Err(Diagnostic::new("`*` cannot stand here")
                .help("name one column; `*` is for the select list and for count(*)")),
            TermKind::Lambda(..) => {
                Err(Diagnostic::new("a lambda cannot stand here")
                    .help("pass it to a function such as transform or filter"))
            }
        }
    }

    /// The type itself, or the ENUM that it only names.
    pub(crate) fn declared_type(&self, ty: &Type) -> Result<Type> {
        match ty {
            Type::Enum(labels) if labels.values.is_empty() => {
                self.environment.named_type(&labels.name).ok_or_else(|| {
                    let error = Diagnostic::new(format!("{} has no type `{}`", self.dialect.name(), labels.name));
                    error
                        .help("write one such as integer, numeric(10,2), text, date or timestamp")
                        .kind(ErrorKind::UnknownType)
                })
            }
            _ => Ok(ty.clone()),
        }
    }

    /// `parent.name`: a struct's field, or a map's value.
    pub(super) fn member(&self, parent: Expr, name: &str, span: &Span) -> Result<Expr> {
        if !matches!(parent.ty, Type::Map(_)) {
            return field(parent, name, span);
        }
        let key = Expr::literal(name.into(), Type::String, span);
        self.typed(crate::plan::Call::new(Operator::Item, vec![parent, key]), span)
    }

    /// A term that must be true or false, as in `clause`.
    pub(super) fn condition(&mut self, term: &Term, scope: &Scope, clause: &str) -> Result<Expr> {
        let mut expr = self.term(term, scope)?;
        if !self.dialect.rules().standard && ["WHERE", "filter", "HAVING", "QUALIFY"].contains(&clause) {
            expr = self.two_valued_condition(&expr, scope.plan.as_ref())?;
        }
        if expr.is_generator() || self.dialect.rules().standard {
            super::generator::refuse_generator(&expr)?;
        }
        if self.dialect.is_condition(&expr.ty, clause) {
            return Ok(self.dialect.cast(expr, &Type::Boolean));
        }
        Err(Diagnostic::new(format!("{clause} needs a condition"))
            .at(&term.span)
            .label(format!("this is {}", self.dialect.type_name(&expr.ty)))
            .help(format!(
                "compare it with something, as in {} {} 1",
                term.span.one_line(),
                term.span.language.pick("=", "==")
            ))
            .kind(match clause {
                "a join" => ErrorKind::BadJoinCondition,
                "FILTER" => ErrorKind::BadAggregateFilter,
                _ => ErrorKind::TypeMismatch,
            }))
    }

    pub(super) fn sort_keys(&mut self, keys: &[SortKey<Term>], scope: &Scope) -> Result<Vec<SortKey>> {
        keys.iter().map(|key| self.key(&key.expr, scope).map(|expr| self.sort_key(key, expr))).collect()
    }

    pub(super) fn sort_key(&self, written: &SortKey<Term>, expr: Expr) -> SortKey {
        SortKey { null_order: self.dialect.rules().null_order, ..written.with(expr) }
    }

    /// What to partition or sort by.
    pub(super) fn key(&mut self, key: &Term, scope: &Scope) -> Result<Expr> {
        fn operands(term: &Term) -> Vec<&Span> {
            match &*term.kind {
                TermKind::Call(call) if call.name.eq_ignore_ascii_case("and") => {
                    call.args.iter().flat_map(operands).collect()
                }
                _ => vec![&term.span],
            }
        }
        // How an array sorts is part of its type.
        let sorted = |key: Expr| match key.ty.element() {
            Some(_) => self.dialect.cast(key.clone(), &self.dialect.resolved_type(&key.ty)),
            None => key,
        };
        self.term(key, scope).map(sorted).map_err(|error| match operands(key) {
            operands if operands.len() > 1 && error.unknown.is_none() => comma_between_keys(error, &operands),
            _ => error,
        })
    }

    fn case(
        &mut self,
        branches: &[(Term, Term)],
        otherwise: Option<&Term>,
        scope: &Scope,
        span: &Span,
    ) -> Result<Expr> {
        let branch = |(when, then): &(Term, Term)| Ok((self.condition(when, scope, "WHEN")?, self.term(then, scope)?));
        let mut branches: Vec<(Expr, Expr)> = branches.iter().map(branch).collect::<Result<_>>()?;
        let has_else = otherwise.is_some();
        let mut otherwise = otherwise.map(|term| self.term(term, scope)).transpose()?;
        let mut results = branches.iter_mut().map(|(_, then)| then).chain(&mut otherwise).collect_vec();
        // PostgreSQL looks at ELSE first, which decides between CHAR and VARCHAR.
        results.rotate_right(usize::from(has_else && self.dialect.name() == DialectName::Postgres));
        let ty = self.dialect.unify(results, Meeting::Common, span.language.pick("CASE", "when"))?;
        let nullable =
            otherwise.as_ref().is_none_or(|expr| expr.nullable) || branches.iter().any(|(_, then)| then.nullable);
        Ok(Expr::new(ExprKind::Case { branches, otherwise }, ty, nullable, span))
    }

    pub(super) fn lambda(
        &mut self,
        names: &[String],
        body: &Term,
        types: Vec<Type>,
        scope: &Scope,
        span: &Span,
    ) -> Result<Expr> {
        if names.len() > types.len() {
            let error = Diagnostic::new(format!("this lambda can have at most {}", plural(types.len(), "parameter")));
            return Err(error.at(span).help("remove the others").kind(ErrorKind::BadLambda));
        }
        if let Some(twice) = names.iter().duplicates_by(|name| name.to_lowercase()).next() {
            let error = Diagnostic::new(format!("this lambda has two parameters `{twice}`"));
            return Err(error.at(span).help("rename one").kind(ErrorKind::BadLambda));
        }
        let parameters: Vec<Attribute> =
            names.iter().zip(types).map(|(name, ty)| Attribute::new(name, ty, true)).collect();
        let outside = self.parameters.len();
        self.parameters.extend(parameters.iter().cloned());
        let body = self.term(body, scope);
        self.parameters.truncate(outside);
        let body = body?;
        correlation::refuse_in_lambda(&body)?;
        let (ty, nullable) = (body.ty.clone(), body.nullable);
        Ok(Expr::new(ExprKind::Lambda(parameters, body), ty, nullable, span))
    }

    fn subquery(
        &mut self,
        kind: SubqueryKind,
        query: &Query,
        needles: &[Term],
        scope: &Scope,
        span: &Span,
    ) -> Result<Expr> {
        let is_compared = matches!(kind, SubqueryKind::In | SubqueryKind::Array);
        if is_compared && self.dialect.name() == DialectName::MySql && has_limit(query) {
            return Err(Diagnostic::new("MySQL takes no LIMIT in the subquery of IN, ANY or ALL")
                .at(&query.span)
                .help("wrap it once more: IN (SELECT * FROM (SELECT ... LIMIT 3) AS top)")
                .kind(ErrorKind::LimitInSubquery));
        }
        let mut needles: Vec<Expr> = needles.iter().map(|needle| self.term(needle, scope)).collect::<Result<_>>()?;
        self.enclosing.push((scope.clone(), Vec::new()));
        let in_aggregate = std::mem::take(&mut self.in_aggregate);
        let plan = self.query(query);
        self.in_aggregate = in_aggregate;
        let used = self.enclosing.pop().map(|(_, used)| used).unwrap_or_default();
        let mut plan = plan?;
        if !self.dialect.rules().standard {
            correlation::check_references(&plan, &used)?;
        }
        let wanted = needles.len().max(1);
        if kind != SubqueryKind::Exists && plan.columns.len() != wanted {
            let message = format!("this subquery must give {}, not {}", plural(wanted, "column"), plan.columns.len());
            return Err(Diagnostic::new(message)
                .help("select only what is compared")
                .kind(if kind == SubqueryKind::In { ErrorKind::TypeMismatch } else { ErrorKind::SubqueryWidth }));
        }
        if kind == SubqueryKind::In {
            plan = self.compare_with(&mut needles, &plan)?;
        }
        let ty = match kind {
            SubqueryKind::Scalar => plan.columns[0].ty.clone(),
            SubqueryKind::Array => Type::array(plan.columns[0].ty.clone(), true),
            SubqueryKind::Exists | SubqueryKind::In => Type::Boolean,
        };
        let outer = used.iter().map(|column| (column.id, column.expr(span))).collect();
        Ok(Expr::new(
            ExprKind::Subquery(Subquery { kind, plan, needles, outer }),
            ty,
            kind != SubqueryKind::Exists,
            span,
        ))
    }

    /// Casts the needles of IN and the columns of its subquery to the same types.
    fn compare_with(&self, needles: &mut [Expr], plan: &Plan) -> Result<Plan> {
        let mut types = Vec::new();
        for (needle, column) in needles.iter_mut().zip(plan.columns.iter()) {
            let meeting = if self.dialect.rules().standard { Meeting::Comparable } else { Meeting::Common };
            types.push(self.dialect.unify([&mut column.expr(&plan.span), needle], meeting, "IN")?);
        }
        Ok(super::combine::with_types(plan, &types, self.dialect))
    }
}

/// Whether it has a LIMIT of its own, and not only in a table that it reads.
fn has_limit(query: &Query) -> bool {
    match &*query.kind {
        QueryKind::Limit { .. } => true,
        QueryKind::With { body: input, .. } | QueryKind::Sort(input, _) => has_limit(input),
        QueryKind::Set { left, right, .. } => has_limit(left) || has_limit(right),
        _ => false,
    }
}

fn explicit_cast(expr: Expr, to: &Type, mode: CastMode, dialect: &'static dyn Dialect, span: &Span) -> Result<Expr> {
    if !dialect.has_cast(&expr.ty, to, mode) {
        let help = match (&expr.ty, to) {
            (Type::Period, _) => "for its seconds as a number, write extract(epoch FROM ...)",
            _ if dialect.rules().standard => "go by way of text, or use a function such as extract, to_char or to_date",
            (Type::Date, _) => "for days since 1970 use unix_date; for seconds, cast to TIMESTAMP first",
            (_, Type::Date) => "for a number such as 20260131 use to_date(CAST(n AS STRING), 'yyyyMMdd')",
            _ => "go by way of STRING, or use a function that makes this type",
        };
        let error =
            Diagnostic::new(format!("{} cannot be cast to {}", dialect.type_name(&expr.ty), dialect.type_name(to)));
        return Err(error.help(help).kind(ErrorKind::TypeMismatch));
    }
    let nullable = expr.nullable || mode == CastMode::Try || dialect.cast_adds_nulls(&expr.ty, to);
    Ok(Expr::new(ExprKind::Cast(expr, mode, dialect.casting()), to.clone(), nullable, span))
}

/// A field of a struct, or of each struct in an array.
pub(super) fn field(parent: Expr, name: &str, span: &Span) -> Result<Expr> {
    let Type::Struct(fields) = parent.ty.element().map_or(&parent.ty, |element| &element.ty).clone() else {
        let error = Diagnostic::new(format!("there is no field `{name}` in a value of type {}", parent.ty.sql()));
        return Err(error.at(span).help("only a struct has fields").kind(ErrorKind::NoParts));
    };
    let at = fields.iter().position(|field| same_name(&field.name, name)).ok_or_else(|| {
        let error =
            Diagnostic::new(format!("this struct has no field `{name}`")).at(span).kind(ErrorKind::UnknownField);
        error.suggest(name, "fields", fields.iter().map(|field| field.name.as_str()))
    })?;
    if fields[at + 1..].iter().any(|field| same_name(&field.name, name)) {
        let error = Diagnostic::new(format!("this struct has more than one field `{name}`")).at(span);
        return Err(error.help("give the fields different names").kind(ErrorKind::AmbiguousField));
    }
    let (ty, nullable) = match parent.ty {
        Type::Array(_) => (Type::array(fields[at].ty.clone(), fields[at].nullable), parent.nullable),
        _ => (fields[at].ty.clone(), parent.nullable || fields[at].nullable),
    };
    Ok(Expr::new(ExprKind::Field(parent, at, crate::plan::Spelling(name.to_owned())), ty, nullable, span))
}

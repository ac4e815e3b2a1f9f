//! Function calls, and windows that build on named ones.

use sqlparser::ast::{self, Expr, FunctionArg, FunctionArgExpr, FunctionArgumentClause, FunctionArguments};

use super::mistakes;
use super::words::is_in;
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result, Span};
use crate::language::sql::Lowering;
use crate::language::sql::call::foreign_clause;
use crate::language::sql::mistakes::foreign;
use crate::language::sql::table::object_name;
use crate::plan::syntax::{CallTerm, Term, TermKind, WindowTerm};
use crate::plan::{Clauses, SubqueryKind, same_name};
use crate::value::{Type, Value};

impl Lowering<'_> {
    pub(super) fn server_function(&mut self, function: &ast::Function) -> Result<Term> {
        let (span, is_mysql) = (self.call_span(function), self.dialect() == DialectName::MySql);
        let name = object_name(&function.name);
        let is_quoted = span.text().starts_with('"');
        let name = if is_quoted { name } else { name.to_lowercase().trim_start_matches("pg_catalog.").to_owned() };
        match function.null_treatment {
            Some(ast::NullTreatment::RespectNulls) if is_mysql => {}
            Some(_) => return Err(mistakes::ignore_nulls(&span)),
            None => {}
        }
        if is_mysql && function.filter.is_some() {
            return Err(mistakes::no_filter(&span));
        }
        let is_ordered_set = is_in("percentile_cont percentile_disc mode", &name);
        if !function.within_group.is_empty() && (is_mysql || !is_ordered_set) {
            return Err(match name.as_str() {
                "rank" | "dense_rank" | "percent_rank" | "cume_dist" if !is_mysql => {
                    Diagnostic::unsupported(format!("{name} WITHIN GROUP")).at(&span)
                }
                _ if is_mysql => foreign(
                    "WITHIN GROUP",
                    "for a median, number the rows with row_number() and take the middle ones",
                    &span,
                ),
                _ => foreign(&format!("WITHIN GROUP for `{name}`"), "put ORDER BY inside the parentheses", &span)
                    .without_kind(),
            });
        }
        let mut call = CallTerm {
            filter: function.filter.as_deref().map(|filter| self.term(filter)).transpose()?,
            within_group: self.sort_keys(&function.within_group)?,
            name,
            ..CallTerm::default()
        };
        match &function.args {
            FunctionArguments::Subquery(query) if call.name == "array" => {
                return self.subquery(SubqueryKind::Array, query, Vec::new()).map(|term| Term { span, ..term });
            }
            FunctionArguments::Subquery(_) => {
                return Err(foreign(
                    "subquery as an argument without its own parentheses",
                    "write f((SELECT ...))",
                    &span,
                ));
            }
            FunctionArguments::List(_) if !is_mysql && call.name == "current_date" => {
                return Err(foreign("parentheses after current_date", "leave them out", &span));
            }
            // SQL Server's, whose unit would be taken for a column.
            FunctionArguments::List(list) if is_mysql && call.name == "datediff" && list.args.len() == 3 => {
                let help = "write DATEDIFF(later, earlier) for days, or TIMESTAMPDIFF(unit, earlier, later)";
                return Err(foreign("unit in DATEDIFF", help, &span).without_kind());
            }
            // `count(DISTINCT (a, b))`, which also counts a row of NULLs.
            FunctionArguments::List(list)
                if !is_mysql
                    && call.name == "count"
                    && let [ast::FunctionArg::Unnamed(ast::FunctionArgExpr::Expr(ast::Expr::Tuple(parts)))] =
                        &list.args[..]
                    && !parts.iter().any(|part| matches!(part, ast::Expr::Value(_))) =>
            {
                let parts = self.terms(parts)?;
                let row = self.tokens.enclosing(&parts.iter().fold(Span::default(), |all, part| all.to(&part.span)), 0);
                call.distinct = list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct);
                call.args = vec![Term::internal_call("struct", parts, &row)];
            }
            FunctionArguments::List(list) => self.server_arguments(&mut call, list, &span)?,
            FunctionArguments::None => {}
        }
        self.with_window(Term::new(TermKind::Call(call), &span), function)
    }

    fn server_arguments(&mut self, call: &mut CallTerm, list: &ast::FunctionArgumentList, span: &Span) -> Result<()> {
        let (tokens, is_mysql) = (self.tokens, self.dialect() == DialectName::MySql);
        let text = |text: &str| Term::literal(text, Type::String, span);
        call.distinct = list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct);
        call.args = match (call.name.as_str(), &list.args[..]) {
            ("timestampdiff" | "timestampadd", [_, rest @ ..]) if is_mysql => {
                let unit = text(&tokens.word(tokens.range(span).start + 2).to_lowercase());
                match (call.name.as_str(), &self.arguments(rest, span)?[..]) {
                    ("timestampadd", [count, moment]) => {
                        "date_add".clone_into(&mut call.name);
                        vec![moment.clone(), Term::call("interval", vec![count.clone(), unit], span)]
                    }
                    (_, rest) => [&[unit], rest].concat(),
                }
            }
            ("make_interval", args) => self.interval_parts(args, span)?,
            (_, args) => self.arguments(args, span)?,
        };
        let mut separator = None;
        for clause in &list.clauses {
            match clause {
                FunctionArgumentClause::OrderBy(keys) if is_in("string_agg array_agg group_concat", &call.name) => {
                    call.within_group = self.sort_keys(keys)?
                }
                FunctionArgumentClause::OrderBy(_) if !is_mysql => {
                    return Err(Diagnostic::unsupported(format!("ORDER BY inside `{}`", call.name)).at(span));
                }
                FunctionArgumentClause::Separator(value) if is_mysql => separator = Some(self.literal(value)?),
                FunctionArgumentClause::IgnoreOrRespectNulls(_) => return Err(mistakes::ignore_nulls(span)),
                _ => return Err(foreign_clause(clause, &call.name, span)),
            }
        }
        if call.name == "group_concat" && is_mysql && !call.args.is_empty() {
            let parts = std::mem::take(&mut call.args);
            for key in &mut call.within_group {
                if let TermKind::Literal(Value::Int(position), _) = *key.expr.kind {
                    key.expr =
                        usize::try_from(position - 1).ok().and_then(|at| parts.get(at)).unwrap_or(&key.expr).clone();
                }
            }
            let value = if parts.len() == 1 { parts[0].clone() } else { Term::call("concat", parts, span) };
            let setting = Term::new(TermKind::Name(vec!["@@group_concat_max_len".to_owned()]), &Span::default());
            call.args = vec![value, separator.unwrap_or_else(|| text(",")), setting];
        }
        Ok(())
    }

    /// The arguments of `make_interval(days => 7)`, by position.
    fn interval_parts(&mut self, args: &[FunctionArg], span: &Span) -> Result<Vec<Term>> {
        const PARTS: [&str; 7] = ["years", "months", "weeks", "days", "hours", "mins", "secs"];
        let mut parts = vec![Term::integer(0, span); PARTS.len().max(args.len())];
        for (at, arg) in args.iter().enumerate() {
            let (at, value) = match arg {
                FunctionArg::Named { name, arg, .. }
                | FunctionArg::ExprNamed { name: Expr::Identifier(name), arg, .. } => {
                    (PARTS.iter().position(|part| *part == name.value), arg)
                }
                FunctionArg::Unnamed(value) | FunctionArg::ExprNamed { arg: value, .. } => (Some(at), value),
            };
            let (Some(at), FunctionArgExpr::Expr(value)) = (at, value) else {
                return Err(Diagnostic::new(format!("`make_interval` cannot take `{arg}`"))
                    .at(span)
                    .help(format!("its parts are {}", PARTS.join(", "))));
            };
            parts[at] = self.term(value)?;
        }
        Ok(parts)
    }

    /// Functions that have keywords among their arguments.
    pub(super) fn server_keyword_function(&mut self, expr: &Expr) -> Result<Option<Term>> {
        let is_mysql = self.dialect() == DialectName::MySql;
        Ok(Some(match expr {
            Expr::Extract { expr, .. } => {
                let source = self.term(expr)?;
                let span = self.tokens.enclosing(&source.span, 1);
                let field = self.tokens.word(self.tokens.range(&span).start + 2).to_lowercase();
                let field = if is_mysql { &field } else { field.trim_matches(['\'', '"']) };
                Term::call("extract", vec![Term::literal(field, Type::String, &span), source], &span)
            }
            Expr::Position { expr, r#in } if !is_mysql => self.special_call("position", [&**r#in, expr], 1)?,
            Expr::Substring { expr, substring_from: None, substring_for: Some(count), .. } => {
                let (text, count) = (self.term(expr)?, self.term(count)?);
                let span = self.tokens.enclosing(&text.span, 1);
                Term::call("substring", vec![text, Term::integer(1, &span), count], &span)
            }
            Expr::Trim { trim_where, trim_what, expr, trim_characters } if !is_mysql => {
                let name = match trim_where {
                    Some(ast::TrimWhereField::Leading) => "ltrim",
                    Some(ast::TrimWhereField::Trailing) => "rtrim",
                    _ => "btrim",
                };
                self.special_call(
                    name,
                    [&**expr].into_iter().chain(trim_what.as_deref()).chain(trim_characters.iter().flatten()),
                    1,
                )?
            }
            _ => return Ok(None),
        }))
    }

    /// Each window of a WINDOW clause can build on one before it.
    pub(in crate::language::sql) fn define_server_windows(
        &mut self,
        definitions: &[ast::NamedWindowDefinition],
    ) -> Result<()> {
        for (at, ast::NamedWindowDefinition(name, definition)) in definitions.iter().enumerate() {
            let span = self.tokens.token(name.span);
            mistakes::check_name(&span)?;
            if definitions[..at].iter().any(|earlier| self.dialect().rules().same_name(&earlier.0.value, &name.value)) {
                return Err(Diagnostic::new(format!("the window `{}` is defined twice", name.value))
                    .at(&span)
                    .help("rename one, or remove it"));
            }
            let ast::NamedWindowExpr::WindowSpec(spec) = definition else {
                return Err(foreign("window without parentheses", "write WINDOW w2 AS (w1)", &span));
            };
            let is_later =
                |base: &ast::Ident| definitions[at + 1..].iter().any(|later| same_name(&later.0.value, &base.value));
            if spec.window_name.as_ref().is_some_and(is_later) && self.dialect() == DialectName::MySql {
                return Err(Diagnostic::unsupported("a window that builds on a later one")
                    .at(&span)
                    .help("define that one first"));
            }
            let window = self.window(spec, self.tokens.index(name.span) + 2)?;
            self.windows.push((name.value.clone(), window));
        }
        Ok(())
    }
}

/// `(w ORDER BY ...)`: a window may add to a named one only what that lacks, and never a partition.
pub(in crate::language::sql) fn built_on(base: WindowTerm, own: WindowTerm, name: &str) -> Result<WindowTerm> {
    let refusal = |message: String, span: &Span, help: &str| {
        Err(Diagnostic::new(message).at(span).help(help).kind(ErrorKind::BadWindowReference))
    };
    if !own.partition.is_empty() {
        return refusal(
            format!("a window that builds on `{name}` cannot have PARTITION BY"),
            &own.clauses.partition,
            "put it in the named window",
        );
    }
    if !own.order.is_empty() && !base.order.is_empty() {
        return refusal(
            format!("`{name}` has an order already"),
            &own.clauses.order,
            "leave the order out of one of the two",
        );
    }
    if base.frame.is_some() {
        let help = format!("to use it as it is, write OVER {name}, without parentheses");
        return refusal(format!("no window can build on `{name}`, which has a frame"), &own.clauses.whole, &help);
    }
    let (order, order_span) =
        if base.order.is_empty() { (own.order, own.clauses.order) } else { (base.order, base.clauses.order) };
    let clauses = Clauses { partition: base.clauses.partition, order: order_span, ..own.clauses };
    Ok(WindowTerm { partition: base.partition, order, frame: own.frame, clauses })
}

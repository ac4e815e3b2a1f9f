//! Function calls, and the window after OVER.

use itertools::Itertools;
use sqlparser::ast::{self, Expr, FunctionArg, FunctionArgExpr, FunctionArgumentClause, FunctionArguments};

use super::mistakes::foreign;
use super::{Lowering, types};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Language, Result, Span};
use crate::plan::syntax::{CallTerm, Term, TermKind, WindowTerm};
use crate::plan::{Bound, Clauses, Frame, FrameUnit, SortKey, same_name};
use crate::value::{Type, Value};

/// Types whose names are also functions that cast, as in `double(x)`.
const CAST_FUNCTIONS: [&str; 11] =
    ["boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "string", "date", "timestamp"];

/// The units that stand bare in `timestampdiff(HOUR, a, b)`.
const TIME_UNITS: [&str; 11] =
    ["year", "quarter", "month", "week", "day", "dayofyear", "hour", "minute", "second", "millisecond", "microsecond"];

impl Lowering<'_> {
    /// The call without its window.
    pub(super) fn call_span(&self, function: &ast::Function) -> Span {
        let tokens = self.tokens;
        let first = tokens.range(&self.place(&function.name));
        let mut end = tokens.skip_parentheses(first.end);
        end += if function.over.is_some() && tokens.spells(end, "FROM FIRST") { 2 } else { 0 };
        for (words, length) in [("WITHIN GROUP (", 2), ("FILTER (", 1), ("IGNORE NULLS", 2), ("RESPECT NULLS", 2)] {
            if tokens.spells(end, words) {
                end = if words.ends_with('(') { tokens.skip_parentheses(end + length) } else { end + length };
            }
        }
        tokens.span(first.start..end)
    }

    pub(super) fn function(&mut self, function: &ast::Function) -> Result<Term> {
        let (name, span) = (super::table::object_name(&function.name), self.call_span(function));
        let mut call = CallTerm {
            ignore_nulls: function.null_treatment.map(|treatment| treatment == ast::NullTreatment::IgnoreNulls),
            filter: function.filter.as_deref().map(|filter| self.term(filter)).transpose()?,
            within_group: self.sort_keys(&function.within_group)?,
            name,
            ..CallTerm::default()
        };
        if let FunctionArguments::List(list) = &function.args {
            call.distinct = list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct);
            call.args = self.arguments(&list.args, &span)?;
            let inside = function.over.is_none()
                && ["first", "last", "any_value"].iter().any(|name| same_name(name, &call.name));
            for clause in &list.clauses {
                match clause {
                    FunctionArgumentClause::IgnoreOrRespectNulls(ast::NullTreatment::IgnoreNulls) if inside => {
                        call.ignore_nulls = Some(true)
                    }
                    _ => return Err(foreign_clause(clause, &call.name, &span)),
                }
            }
        }
        self.with_window(Term::new(special_form(call)?, &span), function)
    }

    pub(super) fn with_window(&mut self, term: Term, function: &ast::Function) -> Result<Term> {
        let (tokens, std::ops::Range { start, end }) = (self.tokens, self.tokens.range(&term.span));
        let Some(over) = &function.over else { return Ok(term) };
        let window = match over {
            ast::WindowType::WindowSpec(spec) => self.window(spec, end + 1)?,
            ast::WindowType::NamedWindow(name) => self.named_window(name)?,
        };
        Ok(Term::new(TermKind::Over(term, window), &tokens.span(start..tokens.skip_parentheses(end + 1).max(end + 2))))
    }

    pub(super) fn arguments(&mut self, args: &[FunctionArg], call: &Span) -> Result<Vec<Term>> {
        let argument = |arg: &FunctionArg| match arg {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => self.term(expr),
            FunctionArg::Unnamed(FunctionArgExpr::Wildcard) => Ok(Term::star(call)),
            FunctionArg::Unnamed(FunctionArgExpr::QualifiedWildcard(table)) => Ok(Term::new(
                TermKind::Star { qualifier: Some(super::table::object_name(table)), except: Vec::new() },
                call,
            )),
            _ => Err(Diagnostic::unsupported(format!("the argument `{arg}`"))
                .at(call)
                .help("give the arguments by position")),
        };
        args.iter().map(argument).collect()
    }

    /// Functions that have keywords among their arguments, such as `EXTRACT(YEAR FROM day)`.
    pub(super) fn keyword_function(&mut self, expr: &Expr) -> Result<Term> {
        match expr {
            Expr::Extract { field, expr, .. } => {
                let source = self.term(expr)?;
                let span = self.tokens.enclosing(&source.span, 1);
                let typed = self.tokens.word(self.tokens.range(&span).start + 2).trim_matches(['\'', '"']);
                let field = if typed.is_empty() { field.to_string() } else { typed.to_owned() };
                Ok(Term::call("extract", vec![Term::literal(field, Type::String, &span), source], &span))
            }
            Expr::Ceil { expr: number, field } | Expr::Floor { expr: number, field } => {
                let scale = match field {
                    ast::CeilFloorKind::Scale(scale) => Some(Expr::Value(scale.clone())),
                    ast::CeilFloorKind::DateTimeField(ast::DateTimeField::NoDateTime) => None,
                    ast::CeilFloorKind::DateTimeField(_) => {
                        return Err(foreign("rounding TO a unit", "use date_trunc", &self.place(expr)));
                    }
                };
                let name = if matches!(expr, Expr::Ceil { .. }) { "ceil" } else { "floor" };
                self.special_call(name, [&**number].into_iter().chain(&scale), 1)
            }
            Expr::Position { expr, r#in } => self.special_call("locate", [&**expr, r#in], 1),
            Expr::Substring { expr, substring_from, substring_for, shorthand, .. } => {
                let args = [Some(expr), substring_from.as_ref(), substring_for.as_ref()].into_iter().flatten();
                self.special_call(if *shorthand { "substr" } else { "substring" }, args.map(|arg| &**arg), 1)
            }
            Expr::Trim { trim_where, trim_what, expr, trim_characters } => {
                let name = match trim_where {
                    Some(ast::TrimWhereField::Leading) => "ltrim",
                    Some(ast::TrimWhereField::Trailing) => "rtrim",
                    _ => "trim",
                };
                self.special_call(
                    name,
                    trim_what.as_deref().into_iter().chain([&**expr]).chain(trim_characters.iter().flatten()),
                    1,
                )
            }
            Expr::Overlay { expr, overlay_what, overlay_from, overlay_for } => self.special_call(
                "overlay",
                [&**expr, overlay_what, overlay_from].into_iter().chain(overlay_for.as_deref()),
                1,
            ),
            _ => Err(self.refuse(expr)),
        }
    }

    /// A call whose span is the parentheses around its arguments, with so many words `before` them.
    pub(super) fn special_call<'e>(
        &mut self,
        name: &str,
        args: impl IntoIterator<Item = &'e Expr>,
        before: usize,
    ) -> Result<Term> {
        let args = self.terms(args)?;
        let span = args.first().map_or_else(Span::default, |first| self.tokens.enclosing(&first.span, before));
        Ok(Term::call(name, args, &span))
    }

    pub(super) fn sort_keys(&mut self, keys: &[ast::OrderByExpr]) -> Result<Vec<SortKey<Term>>> {
        let key = |key: &ast::OrderByExpr| {
            let (expr, options) = (self.term(&key.expr)?, &key.options);
            let words = usize::from(options.sort.is_some()) + 2 * usize::from(options.nulls_first.is_some());
            let span = self.tokens.widen(&expr.span, 0, words);
            let descending = options.sort == Some(ast::OrderBySort::Desc);
            if matches!(options.sort, Some(ast::OrderBySort::Using(_))) {
                return Err(Diagnostic::unsupported("ORDER BY ... USING").at(&span).help("write ASC or DESC"));
            }
            if let Some(first) = options.nulls_first.filter(|_| self.dialect() == DialectName::MySql) {
                let (key, way) = (expr.span.one_line(), if descending { " DESC" } else { "" });
                let help = format!(
                    "sort by whether it is NULL first: {key} IS {}NULL, {key}{way}",
                    if first { "NOT " } else { "" }
                );
                return Err(foreign("NULLS FIRST or NULLS LAST", &help, &span));
            }
            Ok(SortKey { descending, nulls_first: options.nulls_first, ..SortKey::ascending(expr, &span) })
        };
        keys.iter().map(key).collect()
    }

    /// Reads a WINDOW clause. A window that only renames another may stand before it.
    pub(super) fn define_windows(&mut self, definitions: &[ast::NamedWindowDefinition]) -> Result<()> {
        let tokens = self.tokens;
        let refusal = |message: String, name: &ast::Ident, help: &str| {
            Err(Diagnostic::new(message).at(&tokens.token(name.span)).help(help).kind(ErrorKind::MisplacedClause))
        };
        if let Some(twice) = definitions.iter().map(|window| &window.0).duplicates_by(|name| &name.value).next() {
            return refusal(
                format!("the window `{}` is defined twice", twice.value),
                twice,
                "rename one, or remove it",
            );
        }
        let (mut written, mut renames) = (Vec::new(), Vec::new());
        for ast::NamedWindowDefinition(name, definition) in definitions {
            let opener = tokens.index(name.span) + 2;
            match definition {
                ast::NamedWindowExpr::NamedWindow(other) => renames.push((name, other)),
                ast::NamedWindowExpr::WindowSpec(ast::WindowSpec { window_name: Some(other), .. })
                    if tokens.spells(opener + 2, ")") =>
                {
                    renames.push((name, other))
                }
                ast::NamedWindowExpr::WindowSpec(spec) => {
                    written.push((name.value.clone(), self.window(spec, opener)?))
                }
            }
        }
        for (name, other) in renames {
            let Some((_, window)) = written.iter().find(|(known, _)| *known == other.value) else {
                let message = format!("this WINDOW clause does not write out a window `{}`", other.value);
                return refusal(message, other, "name one that it does, or write the window in parentheses");
            };
            self.windows.push((name.value.clone(), window.clone()));
        }
        self.windows.extend(written);
        Ok(())
    }

    /// Unlike its other names, Spark's names of windows differ by letter case.
    fn named_window(&self, name: &ast::Ident) -> Result<WindowTerm> {
        if let Some((_, window)) = self.windows.iter().rfind(|(known, _)| {
            *known == name.value || (self.dialect() == DialectName::MySql && same_name(known, &name.value))
        }) {
            return Ok(window.clone());
        }
        let help = match self.windows.iter().find(|(known, _)| same_name(known, &name.value)) {
            Some((known, _)) => format!("write `{known}`: in the name of a window, letter case counts"),
            None => format!(
                "write the window in parentheses, or define it after FROM: WINDOW {} AS (ORDER BY ...)",
                name.value
            ),
        };
        Err(Diagnostic::new(format!("there is no window `{}`", name.value))
            .at(&self.tokens.token(name.span))
            .help(help)
            .kind(ErrorKind::UnknownWindow))
    }

    /// The window whose opening parenthesis is the token `opener`.
    pub(super) fn window(&mut self, spec: &ast::WindowSpec, opener: usize) -> Result<WindowTerm> {
        let tokens = self.tokens;
        let after = tokens.skip_parentheses(opener);
        let whole = tokens.span(opener..after);
        if let Some(name) = spec.window_name.as_ref().filter(|_| self.is_spark()) {
            if after != opener + 3 {
                return Err(foreign(
                    "way to build on a named window",
                    "write the whole window out, or give it a name of its own",
                    &whole,
                ));
            }
            return self.named_window(name);
        }
        // To PostgreSQL `(a, b)` is one key, which parts the rows as the two would.
        let (keys, parentheses) = match &spec.partition_by[..] {
            [ast::Expr::Tuple(keys)] if self.dialect() == DialectName::Postgres => (&keys[..], 1),
            keys => (keys, 0),
        };
        let (partition, order) = (self.terms(keys)?, self.sort_keys(&spec.order_by)?);
        let clause = |spans: Vec<&Span>, parentheses: usize| match spans[..] {
            [] => Span::default(),
            _ => tokens.widen(
                &spans.iter().fold(Span::default(), |all, span| all.to(span)),
                2 + parentheses,
                parentheses,
            ),
        };
        let mut clauses = Clauses {
            partition: clause(partition.iter().map(|key| &key.span).collect(), parentheses),
            order: clause(order.iter().map(|key| &key.span).collect(), 0),
            frame: Span::default(),
            whole,
        };
        let keys = clauses.partition.to(&clauses.order);
        if spec.window_frame.is_some() {
            clauses.frame = tokens.span(
                if keys.is_known() {
                    tokens.range(&keys).end
                } else {
                    opener + 1 + usize::from(spec.window_name.is_some())
                }..after.saturating_sub(1),
            );
        }
        let frame = spec.window_frame.as_ref().map(|frame| self.frame(frame, &clauses.frame)).transpose()?;
        let exclusion = tokens.exclusion(after.saturating_sub(1)).map(|(exclusion, _)| exclusion).unwrap_or_default();
        let own = WindowTerm { partition, order, frame: frame.map(|frame| Frame { exclusion, ..frame }), clauses };
        let Some(name) = &spec.window_name else { return Ok(own) };
        super::server::call::built_on(self.named_window(name)?, own, &name.value)
    }

    fn frame(&mut self, frame: &ast::WindowFrame, span: &Span) -> Result<Frame<Term>> {
        let unit = match frame.units {
            ast::WindowFrameUnits::Rows => FrameUnit::Rows,
            ast::WindowFrameUnits::Range => FrameUnit::Range,
            ast::WindowFrameUnits::Groups if self.dialect() == DialectName::Postgres => FrameUnit::Groups,
            ast::WindowFrameUnits::Groups => {
                let error = foreign(
                    "GROUPS frame",
                    "number the groups with dense_rank() in a subquery, and use RANGE on that number",
                    span,
                );
                return Err(if self.is_spark() { error } else { error.without_kind() });
            }
        };
        let mut bound = |bound: &ast::WindowFrameBound| -> Result<Bound<Term>> {
            Ok(match bound {
                ast::WindowFrameBound::CurrentRow => Bound::CurrentRow,
                ast::WindowFrameBound::Preceding(None) => Bound::UnboundedPreceding,
                ast::WindowFrameBound::Following(None) => Bound::UnboundedFollowing,
                ast::WindowFrameBound::Preceding(Some(offset)) => Bound::Preceding(self.term(offset)?),
                ast::WindowFrameBound::Following(Some(offset)) => Bound::Following(self.term(offset)?),
            })
        };
        Ok(Frame::new(unit, bound(&frame.start_bound)?, frame.end_bound.as_ref().map_or(Ok(Bound::CurrentRow), bound)?))
    }
}

/// Calls that Spark's grammar, not its function registry, gives a meaning.
fn special_form(mut call: CallTerm) -> Result<TermKind> {
    let name = call.name.to_lowercase();
    if let ([term], true) = (&call.args[..], CAST_FUNCTIONS.contains(&name.as_str())) {
        let to = types::lower(&ast::DataType::Custom(ast::Ident::new(&name).into(), Vec::new()))?;
        return Ok(TermKind::Cast { term: term.clone(), to, or_null: false });
    }
    if let ("from_json", [_, schema]) = (name.as_str(), &mut call.args[..])
        && let TermKind::Literal(Value::Text(text), _) = &*schema.kind
    {
        let text = Span::built("the schema", text, Language::Sql);
        let ty = super::parse_type(&text)
            .or_else(|_| super::parse_fields(&text).map(|fields| Type::Struct(fields.into())))
            .map_err(Diagnostic::without_kind)?;
        *schema = Term::literal(Value::Null, ty, &schema.span);
    }
    let with_unit = match name.as_str() {
        "timestampdiff" | "datediff" | "date_diff" | "timediff" => "timestampdiff",
        "timestampadd" | "dateadd" | "date_add" => "timestampadd",
        _ => return Ok(TermKind::Call(call)),
    };
    if let [unit, _, _] = &mut call.args[..] {
        let word = unit.span.text().to_owned();
        if !TIME_UNITS.iter().any(|known| same_name(known, &word)) {
            return Err(Diagnostic::new(format!("with three arguments, `{name}` starts with a unit"))
                .at(&unit.span)
                .help(format!("write one of {}, without quotes", TIME_UNITS.join(", ").to_uppercase())));
        }
        *unit = Term::literal(word, Type::String, &unit.span);
        with_unit.clone_into(&mut call.name);
    }
    Ok(TermKind::Call(call))
}

pub(super) fn foreign_clause(clause: &FunctionArgumentClause, name: &str, span: &Span) -> Diagnostic {
    let help = match clause {
        _ if !span.dialect.is_spark() => span
            .dialect
            .pick(
                "",
                "to join texts, write string_agg(x, ',' ORDER BY x)",
                "only group_concat takes ORDER BY and SEPARATOR",
            )
            .to_owned(),
        FunctionArgumentClause::IgnoreOrRespectNulls(treatment) => {
            format!("put it after the parenthesis: {name}(...) {treatment} OVER (...)")
        }
        FunctionArgumentClause::OrderBy(_) | FunctionArgumentClause::Separator(_) => {
            "write listagg(x, ',') WITHIN GROUP (ORDER BY x), or sort_array(collect_list(x))".to_owned()
        }
        _ => "filter the rows with FILTER (WHERE ...) after the parenthesis".to_owned(),
    };
    foreign(&format!("`{clause}` inside a function's parentheses"), &help, span)
}

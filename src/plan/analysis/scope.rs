//! Which column a name means.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Analyzer, Identities};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Language, Result, Span, closest};
use crate::plan::syntax::{Term, TermKind};
use crate::plan::{Attribute, ColumnId, Columns, Expr, ExprKind, Op, Plan, same_name};
use crate::value::{Type, Value};

/// The functions that may stand without parentheses.
const BARE_FUNCTIONS: [&str; 6] =
    ["current_date", "current_timestamp", "current_time", "current_user", "session_user", "user"];

/// The names that a clause can see. The first layer that knows a name decides.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    pub layers: Vec<Layer>,
    /// The rows before grouping, in which an aggregate's arguments are looked up first.
    pub ungrouped: Option<Columns>,
    /// Aliases of this SELECT that do not exist yet, each with whether it is a window's, and the clause that asks.
    pub too_early: Option<(&'static str, Vec<(String, bool)>)>,
    /// The names that this SELECT gives to the columns of `explode` and its kin.
    pub generated: Vec<String>,
    pub plan: Option<Plan>,
    /// This SELECT has a GROUP BY.
    pub is_grouped: bool,
    /// The aliases before this item of the select list, where they are no layer.
    pub earlier_aliases: Vec<(String, Expr)>,
    /// In MySQL, the columns that this SELECT shows under their own names.
    pub selected: Columns,
    /// This SELECT's call of `window(...)`, and the column that holds its result.
    pub time_window: Option<(Expr, Attribute)>,
    /// It is for the condition of the join that its plan is.
    pub is_joining: bool,
    /// Spark does not look for an ambiguous `df.amount` inside a window call or `df["*"]`, and takes the left one.
    pub takes_the_left: bool,
}

#[derive(Clone)]
pub(crate) enum Layer {
    Columns(Columns),
    Aliases { items: Vec<(String, Expr)>, lateral: bool },
}

impl Scope {
    pub(crate) fn of(plan: &Plan) -> Self {
        let layers = vec![Layer::Columns(plan.columns.clone()), Layer::Columns(plan.merged_keys.clone().into())];
        Self { layers, plan: Some(plan.clone()), ..Self::default() }
    }

    /// The expression for the longest start of `path` that is a column, and the names of fields that follow it.
    fn find<'p>(&self, path: &'p [String], span: &Span, in_aggregate: bool) -> Result<Option<(Expr, &'p [String])>> {
        let ungrouped = self.ungrouped.clone().filter(|_| in_aggregate).map(Layer::Columns);
        for layer in ungrouped.iter().chain(&self.layers) {
            let found = match layer {
                Layer::Columns(columns) => find_column(columns, path, span)?,
                Layer::Aliases { items, lateral } => find_alias(items, *lateral, path, span)?,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn columns(&self) -> impl Iterator<Item = &Attribute> {
        let layers =
            self.layers.iter().filter_map(|layer| if let Layer::Columns(own) = layer { Some(own) } else { None });
        layers.flat_map(Columns::latest_first)
    }

    /// What a bare name means in MySQL as a key of groups or of a window, whatever other columns have that name.
    pub(crate) fn selected_column(&self, key: &Term) -> Result<Option<Expr>> {
        match &*key.kind {
            TermKind::Name(path) if path.len() == 1 => {
                Ok(find_column(&self.selected, path, &key.span)?.map(|(column, _)| column))
            }
            _ => Ok(None),
        }
    }

    /// Whether this is for an item of a select list that has this alias.
    pub(crate) fn selects_as(&self, name: &str) -> bool {
        matches!(&self.too_early, Some(("the select list", aliases)) if aliases.iter().any(|(own, _)| same_name(own, name)))
    }

    pub(crate) fn has_table(&self, name: &str) -> bool {
        self.columns().any(|column| column.qualifier.as_ref().is_some_and(|table| same_name(table, name)))
    }

    /// See `takes_the_left`. Only PySpark has such columns.
    pub(crate) fn taking_the_left(&self, span: &Span) -> Cow<'_, Self> {
        match span.language == Language::PySpark && self.plan.as_ref().is_some_and(|plan| plan.renumbers) {
            true => Cow::Owned(Self { takes_the_left: true, ..self.clone() }),
            false => Cow::Borrowed(self),
        }
    }

    /// `df.amount`.
    pub(crate) fn column_of(&self, frame: &Plan, id: ColumnId, name: &str, span: &Span) -> Result<Expr> {
        let later = self.plan.as_ref().filter(|plan| plan.renumbers && !plan.is(frame));
        let identities = later.map(|plan| Identities::new(plan, frame));
        let is_displaced = identities.as_ref().is_some_and(|known| known.is_displaced(id, self.is_joining));
        if !self.takes_the_left && (is_displaced || later.is_some_and(|plan| meets_itself(plan, frame, id, name))) {
            return Err(Diagnostic::new(format!("`{name}` is ambiguous: its DataFrame is on both sides of a join"))
                .at(span)
                .help(format!(
                    "name the sides, as in df.alias(\"a\").join(df.alias(\"b\"), ...), and write F.col(\"a.{name}\")"
                )));
        }
        let meant =
            || self.columns().find(|column| identities.as_ref().is_some_and(|known| known.means(id, column.id)));
        let column =
            self.columns().find(|column| column.id == id && !is_displaced).or_else(meant).ok_or_else(|| {
                Diagnostic::new(format!("this `{name}` belongs to another DataFrame"))
                    .at(span)
                    .label("the column was replaced or dropped since, or was never here")
                    .help(format!("write F.col(\"{name}\") to mean the column that has this name now"))
                    .kind(ErrorKind::ColumnOutOfReach)
            })?;
        Ok(Attribute { name: name.to_owned(), ..column.clone() }.expr(span))
    }

    fn unresolved(&self, path: &[String], span: &Span) -> Diagnostic {
        let name = &path[path.len() - 1];
        if self.generated.iter().any(|made| same_name(made, &path[0])) {
            return Diagnostic::unsupported(format!("reading `{}` in the select list that makes its rows", path[0]))
                .at(span)
                .help("make the rows in an earlier step, or with LATERAL VIEW");
        }
        let early = self.too_early.as_ref().and_then(|(clause, aliases)| {
            aliases
                .iter()
                .find(|(alias, _)| path.len() == 1 && span.dialect.rules().same_name(alias, name))
                .map(|(_, window)| (clause, *window))
        });
        let hidden =
            self.ungrouped.iter().flat_map(|columns| columns.iter()).any(|column| same_name(&column.name, name));
        let error = match early {
            Some((&clause @ ("the select list" | "an expression of ORDER BY" | "an expression of GROUP BY"), _)) => {
                Diagnostic::new(format!("{clause} cannot use the alias `{name}`"))
                    .help("repeat its expression here, or make the column in a CTE or a subquery")
            }
            None if hidden && span.dialect == DialectName::MySql => {
                Diagnostic::new(format!("HAVING cannot see the column `{name}`"))
                    .label("it sees only the select list, the keys of GROUP BY and aggregates")
                    .help("use an alias from the select list, or move the condition to WHERE")
            }
            Some((clause, true)) if !span.dialect.is_spark() => {
                let error = Diagnostic::new(format!("`{name}` does not exist yet when {clause} runs"))
                    .at(span)
                    .label(format!("windows are computed after {clause}"))
                    .help("filter afterwards: put the query in a CTE or a subquery, and filter in the query around it");
                if *clause == "HAVING" && span.dialect == DialectName::MySql {
                    return error;
                }
                error
            }
            Some((clause, window)) => {
                let error = Diagnostic::new(format!("`{name}` does not exist yet when {clause} runs"));
                if window {
                    error.label(format!("windows are computed after {clause}")).help(format!(
                        "filter afterwards: replace {clause} with QUALIFY, or wrap the query in a subquery"
                    ))
                } else {
                    error
                        .label(format!("SELECT's aliases are made after {clause}"))
                        .help("repeat the expression here, or wrap the query in a subquery")
                }
            }
            None => self.no_such_column(path, span),
        };
        error.at(span).unknown(ErrorKind::UnknownColumn, name)
    }

    fn no_such_column(&self, path: &[String], span: &Span) -> Diagnostic {
        let name = &path[path.len() - 1];
        let error = Diagnostic::new(format!("there is no column `{}`", path.join(".")));
        let visible = &self.plan.as_ref().map(|plan| plan.columns.clone()).unwrap_or_default();
        if let [_, _, _, ..] = path
            && matches!(find_column(visible, &path[1..], span), Ok(Some((_, rest))) if rest.len() + 3 == path.len())
        {
            return Diagnostic::unsupported("a database's name before a column")
                .help(format!("write {}", path[1..].join(".")));
        }
        // `total sales` or `order-id`, without quotes.
        let start = span.range().end - span.text().len().min(name.len());
        let typed = |column: &&Attribute| {
            span.whole_text().get(start..start + column.name.len()).is_some_and(|typed| same_name(typed, &column.name))
        };
        if let Some(column) = visible.iter().filter(typed).find(|column| {
            span.language == Language::Sql
                && column
                    .name
                    .get(name.len()..)
                    .is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphanumeric() && c != '_'))
        }) {
            let quoted = span.dialect.quoted(&column.name);
            let error = error.help(format!("the name has a space or a sign in it, so it needs quotes: {quoted}"));
            return error.mend(&span.reaching(start..start + column.name.len()), quoted);
        }
        if let Some(column) = visible.iter().find(|column| same_name(&column.name, name)) {
            if span.dialect.rules().case_sensitive && column.name != *name {
                let error = if span.text().ends_with('"') {
                    error
                } else {
                    error.mend(&span.reaching(start..span.range().end), span.dialect.quoted(&column.name))
                };
                return error.help(format!(
                    "write \"{}\", in double quotes: without them PostgreSQL reads a name in small letters",
                    column.name
                ));
            }
            let spelling = column.qualifier.iter().chain([&column.name]).join(".");
            return error.help(format!("did you mean `{spelling}`?"));
        }
        if span.dialect == DialectName::Postgres {
            if name == crate::plan::change::ROW_ID || (path.len() == 1 && self.has_table(name)) {
                return Diagnostic::unsupported(format!("`{name}` as a value here"))
                    .help("name a column, such as the table's key");
            }
            if span.text().starts_with('"')
                && closest(name, visible.iter().map(|column| column.name.as_str())).is_none()
            {
                return error.help(format!("for a text write '{name}': double quotes make a name"));
            }
        }
        if visible.is_empty() && span.language == Language::Sql {
            return error.help("name a table with FROM, or put a text value in single quotes");
        }
        error.suggest(name, "columns here", visible.iter().map(|column| column.name.as_str()))
    }
}

fn find_column<'p>(columns: &Columns, path: &'p [String], span: &Span) -> Result<Option<(Expr, &'p [String])>> {
    let rules = span.dialect.rules();
    let same_name = |a: &str, b: &str| rules.same_name(a, b);
    let matching = |qualifier: Option<&String>, name: &String| {
        let qualified = |column: &Attribute| {
            qualifier.is_none_or(|wanted| column.qualifier.as_ref().is_some_and(|own| same_name(own, wanted)))
        };
        let found = columns.latest_first().filter(|column| same_name(&column.name, name) && qualified(column));
        found.collect_vec().into_iter().rev().unique_by(|column| column.id).collect_vec()
    };
    let qualified = path.get(1).map(|name| matching(Some(&path[0]), name)).filter(|found| !found.is_empty());
    // Only Spark has structs, whose fields could follow a column.
    if rules.standard && path.len() > 1 && qualified.is_none() {
        return Ok(None);
    }
    let (found, used) = qualified.map_or_else(|| (matching(None, &path[0]), 1), |found| (found, 2));
    match found[..] {
        [] => Ok(None),
        // Spark's result has the name as it was typed, in that letter case.
        [column] => Ok(Some((Attribute { name: path[used - 1].clone(), ..column.clone() }.expr(span), &path[used..]))),
        _ => {
            let spellings =
                found.iter().filter_map(|column| Some(format!("`{}.{}`", column.qualifier.as_ref()?, column.name)));
            let help = match spellings.unique().collect_vec() {
                spellings if spellings.len() > 1 => format!("say which: {}", spellings.join(" or ")),
                _ => span
                    .language
                    .pick(
                        "give the columns different aliases",
                        "join on the name, as in join(other, \"id\"), or alias the DataFrames",
                    )
                    .to_owned(),
            };
            Err(ambiguous(&path[used - 1], span).help(help))
        }
    }
}

fn find_alias<'p>(
    items: &[(String, Expr)],
    lateral: bool,
    path: &'p [String],
    span: &Span,
) -> Result<Option<(Expr, &'p [String])>> {
    let rules = span.dialect.rules();
    let mut found = items.iter().filter(|(name, _)| rules.same_name(name, &path[0])).collect_vec();
    if rules.standard {
        found.dedup_by(|a, b| a.1 == b.1);
        found.retain(|_| path.len() == 1);
    }
    match found[..] {
        [] => Ok(None),
        [(name, expr)] if lateral || (rules.standard && expr.column().is_none()) => {
            let alias = ExprKind::Alias { expr: expr.clone(), name: name.clone(), lateral };
            Ok(Some((Expr::new(alias, expr.ty.clone(), expr.nullable, span), &path[1..])))
        }
        [(_, expr)] => Ok(Some((Expr { span: span.clone(), ..expr.clone() }, &path[1..]))),
        _ => Err(ambiguous(&path[0], span).help("give the alias a name that no other column has").without_kind()),
    }
}

pub(super) fn ambiguous(name: &str, span: &Span) -> Diagnostic {
    Diagnostic::new(format!("`{name}` could be more than one column")).at(span).kind(ErrorKind::AmbiguousColumn)
}

impl Analyzer<'_> {
    /// Looks in the lambdas around the name, then in its own query, then in the query around that.
    pub(super) fn name<'p>(
        &mut self,
        path: &'p [String],
        scope: &Scope,
        span: &Span,
    ) -> Result<Option<(Expr, &'p [String])>> {
        if let Some(parameter) = self.parameters.iter().rfind(|parameter| same_name(&parameter.name, &path[0])) {
            return Ok(Some((parameter.expr(span), &path[1..])));
        }
        if let Some(found) = scope.find(path, span, self.in_aggregate)? {
            return Ok(Some(found));
        }
        for (level, (outer, used)) in self.enclosing.iter_mut().rev().enumerate() {
            let columns = outer
                .layers
                .iter()
                .filter_map(|layer| if let Layer::Columns(columns) = layer { Some(columns) } else { None });
            for columns in columns {
                if let Some((expr, fields)) = find_column(columns, path, span)? {
                    if level > 0 && !self.dialect.rules().standard {
                        return Err(Diagnostic::new(format!(
                            "`{}` belongs to a query that is too far out",
                            path.join(".")
                        ))
                        .at(span)
                        .label("in Spark a subquery sees only the query straight around it")
                        .help("write one of the subqueries as a join")
                        .kind(ErrorKind::UnknownColumn));
                    }
                    used.extend(expr.column().filter(|column| !used.contains(column)).cloned());
                    return Ok(Some((expr, fields)));
                }
            }
            if self.dialect.name() == DialectName::MySql && matches!(path, [name] if outer.selects_as(name)) {
                let is_plain =
                    |(expr, _): &(Expr, _)| expr.find(|part| part.is_aggregate() || part.is_window()).is_none();
                let Some((expr, fields)) = find_alias(&outer.earlier_aliases, false, path, span)?.filter(is_plain)
                else {
                    return Err(Diagnostic::new(format!("this subquery cannot use the alias `{}`", path[0]))
                        .at(span)
                        .label("it must stand earlier in the select list, and name no aggregate and no window")
                        .help("make the column in a CTE, and put the subquery in the query that reads it"));
                };
                let new = expr.columns().into_iter().filter(|column| !used.contains(column)).cloned().collect_vec();
                used.extend(new);
                return Ok(Some((expr, fields)));
            }
        }
        Ok(None)
    }

    pub(super) fn column(&mut self, path: &[String], scope: &Scope, span: &Span) -> Result<Expr> {
        if let [name] = path
            && name.starts_with('@')
            && self.dialect.name() == DialectName::MySql
            && !span.text().starts_with('`')
        {
            let known =
                self.environment.variable(name).or((!name.starts_with("@@")).then_some((Value::Null, Type::Void)));
            let (value, ty) = known.ok_or_else(|| Diagnostic::unsupported(format!("the setting {name}")))?;
            return Ok(Expr::literal(value, ty, span));
        }
        match self.name(path, scope, span)? {
            Some((expr, fields)) => fields.iter().try_fold(expr, |parent, field| self.member(parent, field, span)),
            None if path.len() == 1
                && span.dialect.is_spark()
                && BARE_FUNCTIONS.iter().any(|name| same_name(name, &path[0])) =>
            {
                self.term(&Term::call(&path[0], Vec::new(), span), scope)
            }
            // GROUP BY would have made this column.
            None if path.len() > 1 && span.dialect.is_spark() && same_name(&path[0], "session_window") => {
                Err(self.dialect.unknown_function(&path[0]))
            }
            None => Err(scope.unresolved(path, span)),
        }
    }
}

/// Whether a join gave this column of `frame` a second id that `plan` shows too.
fn meets_itself(plan: &Plan, frame: &Plan, id: ColumnId, name: &str) -> bool {
    let twins: Vec<&Attribute> =
        plan.columns.iter().filter(|column| column.id != id && same_name(&column.name, name)).collect();
    let renumbers = |node: &Plan| {
        matches!(node.op, Op::Alias)
            && !node.reads_frame_view
            && node.inputs[0]
                .columns
                .iter()
                .zip(node.columns.iter())
                .any(|(old, new)| old.id == id && twins.contains(&new))
            && node.inputs[0].nodes().contains(frame)
    };
    !twins.is_empty() && plan.nodes().iter().any(renumbers)
}

//! A `Select` in SQL, with the steps that it reads as CTEs.

use std::rc::Rc;

use itertools::Itertools;

use super::expr::parenthesised;
use super::{INDENT, SqlWriter, block};
use crate::diagnostic::{Diagnostic, DialectName, Result};
use crate::language::print::is_word;
use crate::language::print::sql::names;
use crate::plan::{Attribute, Expr, ExprKind, JoinKind, Plan, SetKind, SortKey, same_name};
use crate::session::translate::names::{Names, names_itself, window_titles};
use crate::session::translate::select::{Body, Derived, FromItem, Item, Relation, Select, has_window};
use crate::session::translate::text::{Precedence, fits, indented};

impl SqlWriter<'_> {
    pub(crate) fn statement(&mut self, select: &Select) -> Result<String> {
        let query = self.query(select)?;
        Ok(self.with_ctes(&query))
    }

    /// A statement that gives the rows of `step`.
    pub(crate) fn statement_for(&mut self, step: &Rc<Derived>) -> Result<String> {
        let query = format!("SELECT * FROM {}", self.step(step)?.0);
        Ok(self.with_ctes(&query))
    }

    fn with_ctes(&self, query: &str) -> String {
        if self.ctes.is_empty() {
            return query.to_owned();
        }
        let ctes = self.ctes.iter().map(|(_, _, definition)| definition).join(",\n");
        format!("WITH {}{ctes}\n{query}", if self.recursive { "RECURSIVE " } else { "" })
    }

    pub(super) fn subquery(&mut self, plan: &Plan) -> Result<String> {
        let text = self.query(self.lowered.subquery(plan)?)?;
        let line = text.replace('\n', " ");
        Ok(if fits(&line) && !line.contains(INDENT) { format!("({line})") } else { block(&text) })
    }

    fn query(&mut self, select: &Select) -> Result<String> {
        let around = (std::mem::take(&mut self.windows), std::mem::take(&mut self.qualified));
        let mut lines = match set_operation(select) {
            Some(step) => vec![self.body(&step.body)?],
            None => self.select(select)?,
        };
        if set_operation(select).is_some() && !select.order.is_empty() {
            lines.push(format!("ORDER BY {}", self.sort_keys(&select.order)?));
        }
        lines.extend(select.limit.map(|count| format!("LIMIT {count}")));
        lines.extend((select.offset > 0).then(|| format!("OFFSET {}", select.offset)));
        (self.windows, self.qualified) = around;
        Ok(lines.join("\n"))
    }

    fn body(&mut self, body: &Body) -> Result<String> {
        let (kind, all, sides) = match body {
            Body::Select(select) => return self.query(select),
            Body::Set(kind, all, sides) => (*kind, *all, sides),
            Body::Recursion(sides) => (SetKind::Union, true, sides),
        };
        let mut side = |at: usize| -> Result<String> {
            let regroups = set_operation(&sides[at])
                .is_some_and(|step| at > 0 || !matches!(step.body, Body::Set(own, ..) if own == kind));
            let text = self.query(&sides[at])?;
            Ok(if regroups || !sides[at].order.is_empty() || sides[at].is_limited() { block(&text) } else { text })
        };
        let operator = format!("{kind:?}{}", if all { " ALL" } else { "" }).to_uppercase();
        Ok(format!("{}\n{operator}\n{}", side(0)?, side(1)?))
    }

    /// What stands for the step after FROM, and its own name.
    fn step(&mut self, step: &Rc<Derived>) -> Result<(String, String)> {
        if step.local {
            return Ok((block(&self.body(&step.body)?), step.titles().swap_remove(0)));
        }
        if let Some((_, title, _)) = self.ctes.iter().find(|(known, ..)| *known == Rc::as_ptr(step)) {
            return Ok((self.name(title)?, title.clone()));
        }
        // The steps that it reads are named first, unless one of them is this one.
        let recursive = matches!(step.body, Body::Recursion(_));
        if recursive {
            self.recursive = true;
            self.recursions.push(self.taken.take(&step.titles()));
        }
        let around = std::mem::take(&mut self.scope);
        let body = self.body(&step.body)?;
        self.scope = around;
        let title = self.recursions.pop_if(|_| recursive).unwrap_or_else(|| self.taken.take(&step.titles()));
        self.ctes.push((Rc::as_ptr(step), title.clone(), format!("{} AS {}", self.name(&title)?, block(&body))));
        Ok((self.name(&title)?, title))
    }

    fn relation(&mut self, relation: &Relation) -> Result<(String, String)> {
        let title = match relation {
            Relation::Step(step) => return self.step(step),
            Relation::Range(start, end, step) => {
                return Ok((crate::session::translate::text::range(*start, *end, *step), "numbers".to_owned()));
            }
            Relation::Explode(_) => return Ok((String::new(), "elements".to_owned())),
            Relation::Table(at) => {
                self.tables.insert(*at);
                self.lowered.tables[*at].name.clone()
            }
            Relation::Previous => self.recursions.last().cloned().unwrap_or_default(),
        };
        Ok((self.name(&title)?, title))
    }

    /// The clauses up to ORDER BY.
    fn select(&mut self, select: &Select) -> Result<Vec<String>> {
        let (relations, titles): (Vec<_>, Vec<_>) =
            select.sources.iter().map(|source| self.relation(&source.relation)).collect::<Result<_>>()?;
        self.scope.enter(select, &titles);
        let joined = select.joined();
        let columns = select.sources.iter().flat_map(|source| &source.columns).collect_vec();
        // Outside ORDER BY, a column of a source comes before an alias.
        let is_free = |item: &Item| is_word(&item.name) && !columns.iter().any(|own| same_name(&own.name, &item.name));
        let qualify = select
            .qualify
            .iter()
            .map(|condition| by_alias(condition, select, &|item| is_free(item) && has_window(&item.expr)))
            .collect_vec();
        self.name_windows(select.items.iter().map(|item| &item.expr).chain(&qualify))?;

        let head = self.select_list(select, &joined.visible)?;
        let mut tail = Vec::from_iter(self.conditions("WHERE", &select.filter)?);
        if !select.sets.is_empty() {
            tail.push(format!("GROUP BY {}", self.grouping_sets(select)?));
        } else if let Some(keys) = select.groups.as_ref().filter(|keys| !keys.is_empty()) {
            let is_alias = |key: &Expr, item: &Item| item.expr == *key && key.column().is_none() && is_free(item);
            let keys = keys.iter().map(|key| by_alias(key, select, &|item| is_alias(key, item))).collect_vec();
            tail.push(format!("GROUP BY {}", self.list(&keys)?));
        }
        let hiding = select.items.iter().filter(|item| !item.expr.column().is_some_and(|own| item.passes(own)));
        let hidden = hiding.map(|item| item.name.clone()).collect_vec();
        self.qualified.clone_from(&hidden);
        tail.extend(self.conditions("HAVING", &select.having)?);
        let windows = self.windows.iter().map(|(name, spec)| format!("{name} AS {}", parenthesised(spec)));
        tail.extend(clause("WINDOW", &windows.collect_vec()));
        tail.extend(self.conditions("QUALIFY", &qualify)?);
        if !select.order.is_empty() {
            let serves = |item: &Item| !(item.name.contains('(') && select.sorts_by_aggregates());
            let key = |key: &SortKey| // PostgreSQL takes an alias only by itself.
key.with(by_alias(&key.expr, select, &|item| serves(item) && (!self.lowered.crosses() || item.expr == key.expr)));
            tail.push(format!("ORDER BY {}", self.sort_keys(&select.order.iter().map(key).collect_vec())?));
        }

        let mut endings = Vec::new();
        for (source, using) in select.sources.iter().zip(&joined.using) {
            self.qualified =
                columns.iter().filter(|_| source.condition.is_some()).map(|own| own.name.clone()).collect();
            endings.push(match (&source.relation, using, &source.condition) {
                (Relation::Explode(call), ..) => self.text(call)?,
                (_, Some(keys), _) => format!(
                    " USING ({})",
                    keys.iter().map(|key| self.name(key)).process_results(|mut keys| keys.join(", "))?
                ),
                (_, _, Some(condition)) => format!(" ON {}", self.text(condition)?),
                _ => String::new(),
            });
        }
        let sources = itertools::izip!(&select.sources, relations, self.scope.leave(), endings).enumerate();
        let from = sources
            .map(|(at, (source, relation, alias, ending))| from(at, source, relation, alias, &ending, self.lowered.to));
        [Ok(head)].into_iter().chain(from).chain(tail.into_iter().map(Ok)).collect()
    }

    fn grouping_sets(&mut self, select: &Select) -> Result<String> {
        let keys = select.groups.as_deref().unwrap_or_default();
        if let Some(word) = select.sets_word() {
            return Ok(format!("{}({})", word.to_uppercase(), self.list(keys)?));
        }
        // The bits of grouping_id() follow the order in which the keys first appear.
        if !select.sets.iter().flatten().copied().unique().eq(0..keys.len()) {
            return Err(
                Diagnostic::unsupported("translating these grouping sets").help("write them as one GROUPING SETS")
            );
        }
        let set = |set: &Vec<usize>| Ok(format!("({})", self.list(set.iter().map(|at| &keys[*at]))?));
        Ok(format!("GROUPING SETS ({})", select.sets.iter().map(set).collect::<Result<Vec<_>>>()?.join(", ")))
    }

    fn select_list(&mut self, select: &Select, visible: &[Attribute]) -> Result<String> {
        let (mut list, mut items) = (Vec::new(), &select.items[..]);
        if let Some(omitted) = select.omitted(visible).filter(|omitted| omitted.is_empty() || !self.lowered.portable) {
            items = &items[visible.len() - omitted.len()..];
            let except = names(omitted.iter().map(|column| &column.name))?;
            list.push(if omitted.is_empty() { "*".to_owned() } else { format!("* EXCEPT ({except})") });
        }
        for item in items {
            let is_bare = match self.lowered.crosses() {
                true => item.expr.column().is_some_and(|column| item.passes(column)),
                false => names_itself(&item.expr, &item.name),
            };
            list.push(match is_bare {
                true => self.text(&item.spelt())?,
                false => format!("{} AS {}", self.with_its_digits(&item.expr)?, self.name(&item.name)?),
            });
        }
        Ok(clause(if select.distinct { "SELECT DISTINCT" } else { "SELECT" }, &list).unwrap_or_default())
    }

    /// Names each window that `exprs` use more than once.
    fn name_windows<'e>(&mut self, exprs: impl Iterator<Item = &'e Expr>) -> Result<()> {
        let mut specs = Vec::new();
        for part in exprs.flat_map(Expr::parts) {
            if let ExprKind::Over(window) = &*part.kind {
                specs.push((self.spec(window)?, &window.spec));
            }
        }
        let mut taken = Names::default();
        let repeated = specs.into_iter().filter(|(text, _)| !text.is_empty()).duplicates_by(|(text, _)| text.clone());
        self.windows = repeated.map(|(text, spec)| (taken.take(&window_titles(spec)), text)).collect();
        Ok(())
    }

    fn conditions(&mut self, keyword: &str, conditions: &[Expr]) -> Result<Option<String>> {
        let conditions = conditions.iter().flat_map(Expr::conjuncts).collect_vec();
        let binding = if conditions.len() > 1 { Precedence::And } else { Precedence::Or };
        let texts: Vec<String> =
            conditions.iter().map(|each| self.expr(each)).map_ok(|code| code.at_least(binding)).try_collect()?;
        let separator = if fits(&texts.join(" AND ")) { " AND ".to_owned() } else { format!("\n{INDENT}AND ") };
        Ok((!texts.is_empty()).then(|| format!("{keyword} {}", texts.join(&separator))))
    }
}

/// The set operation that `select` only sorts or limits, if nothing else reads it. It needs no SELECT around it.
fn set_operation(select: &Select) -> Option<&Derived> {
    let Relation::Step(step) = &select.whole_source()?.relation else { return None };
    let plain_order = select.order.iter().all(|key| key.expr.column().is_some());
    (matches!(step.body, Body::Set(..)) && Rc::strong_count(step) == 1 && plain_order).then_some(step)
}

/// `expr` with the alias in the place of each item that `serves`.
fn by_alias(expr: &Expr, select: &Select, serves: &dyn Fn(&Item) -> bool) -> Expr {
    let is_unique = |item: &Item| select.items.iter().filter(|other| same_name(&other.name, &item.name)).count() == 1;
    match select.items.iter().find(|item| item.expr == *expr && serves(item) && is_unique(item)) {
        Some(item) if !expr.is_constant() => Attribute::of(&item.name, expr).expr(&expr.span),
        // These read the rows from which the items are made, or name fields after what they are given.
        _ if expr.is_aggregate() || expr.is_window() || expr.ty.storage() == crate::value::Storage::Nested => {
            expr.clone()
        }
        _ => expr.map_children(|child| Ok(by_alias(child, select, serves))).unwrap_or_else(|_| expr.clone()),
    }
}

fn clause(keyword: &str, list: &[String]) -> Option<String> {
    let line = format!("{keyword} {}", list.join(", "));
    match list {
        [] => None,
        _ if fits(&line) || (list.len() == 1 && keyword == "WINDOW") => Some(line),
        _ => Some(format!("{keyword}\n{}", indented(&list.join(",\n"), INDENT))),
    }
}

/// The line of the source at this position.
fn from(
    at: usize,
    source: &FromItem,
    relation: String,
    alias: Option<String>,
    ending: &str,
    to: DialectName,
) -> Result<String> {
    // MySQL wants a name for each derived table.
    let alias =
        alias.or_else(|| (to == DialectName::MySql && relation.starts_with('(')).then(|| format!("derived_{at}")));
    let alias = alias.as_deref().map(|alias| crate::language::print::sql::program_name_in(alias, to)).transpose()?;
    if let Relation::Explode(_) = source.relation {
        let (alias, columns) =
            (alias.as_deref().unwrap_or("elements"), names(source.columns.iter().map(|own| &own.name))?);
        return Ok(match at {
            0 => format!("FROM {ending} AS {alias}({columns})"),
            _ => format!("LATERAL VIEW {ending} {alias} AS {columns}"),
        });
    }
    let keyword = match source.join {
        _ if at == 0 => "FROM",
        JoinKind::Inner | JoinKind::Cross if source.condition.is_some() => "JOIN",
        JoinKind::Inner | JoinKind::Cross => "CROSS JOIN",
        JoinKind::Left => "LEFT JOIN",
        JoinKind::Right => "RIGHT JOIN",
        JoinKind::Full => "FULL JOIN",
        JoinKind::Semi => "LEFT SEMI JOIN",
        JoinKind::Anti => "LEFT ANTI JOIN",
    };
    let alias = alias.filter(|alias| *alias != relation).map(|alias| format!(" AS {alias}")).unwrap_or_default();
    Ok(format!("{keyword} {relation}{alias}{ending}"))
}

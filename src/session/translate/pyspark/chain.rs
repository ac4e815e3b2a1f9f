//! A `Select` as a chain of DataFrame methods.

use std::rc::Rc;

use itertools::Itertools;

use super::expr::no_form;
use super::literal::sql_text;
use super::{Chain, PythonWriter, call, method_call};
use crate::diagnostic::Result;
use crate::language::print::is_word;
use crate::language::print::pyspark::string;
use crate::plan::{Attribute, Expr, JoinKind, SetKind, same_name};
use crate::session::translate::names::names_itself;
use crate::session::translate::select::{
    Body, Derived, FromItem, Item, Relation, Select, has_unique_names, has_window,
};
use crate::session::translate::sql;
use crate::session::translate::text::{fits, range};

impl PythonWriter<'_> {
    pub(super) fn chain(&mut self, select: &Select) -> Result<Chain> {
        if select.needs_sql() {
            return self.in_spark_sql(|writer| writer.statement(select));
        }
        let frame = |(at, source): (usize, &FromItem)| self.relation(&source.relation, at == 0);
        let frames: Vec<Chain> = select.sources.iter().enumerate().map(frame).try_collect()?;
        let title = |frame: &Chain| if frame.len() == 1 { frame[0].clone() } else { "base".to_owned() };
        self.sql.scope.enter(select, &frames.iter().map(title).collect_vec());
        let joined = select.joined();
        let mut tail = Vec::new();
        for condition in &select.filter {
            tail.push(call(".filter", &[self.column(condition)?.text]));
        }
        if !select.order.is_empty() {
            tail.push(call(".orderBy", &self.sort_keys(&select.order)?));
        }
        tail.extend((select.offset > 0).then(|| format!(".offset({})", select.offset)));
        tail.extend(select.limit.map(|count| format!(".limit({count})")));
        tail.extend(match &select.groups {
            Some(keys) => self.grouping(select.sets_word().unwrap_or("groupBy"), select.items.split_at(keys.len()))?,
            None => self.projection(select, &joined.visible)?,
        });
        tail.extend(select.distinct.then(|| ".distinct()".to_owned()));

        let mut links = Vec::new();
        for (source, using) in select.sources.iter().zip(&joined.using) {
            self.qualify = source.condition.is_some();
            links.push(match (&source.relation, using.as_deref(), &source.condition) {
                (Relation::Explode(generator), ..) => Some(self.column(generator)?.text),
                (_, Some([key]), _) => Some(string(key)),
                (_, Some(keys), _) => Some(format!("[{}]", keys.iter().map(|key| string(key)).join(", "))),
                (_, _, Some(condition)) => Some(self.column(condition)?.text),
                _ => None,
            });
        }
        self.qualify = false;
        let mut chain = Chain::new();
        for (source, mut frame, alias, link) in itertools::izip!(&select.sources, frames, self.sql.scope.leave(), links)
        {
            if let Relation::Explode(_) = source.relation {
                chain.extend(exploded(source, chain.is_empty(), link.unwrap_or_default()));
                continue;
            }
            match (alias.map(|alias| format!(".alias({})", string(&alias))), &mut frame[..]) {
                (Some(alias), [variable]) => *variable += &alias,
                (alias, _) => frame.extend(alias),
            }
            chain.extend(if chain.is_empty() { frame } else { vec![join(source.join, frame.concat(), link)] });
        }
        chain.extend(chain.is_empty().then(|| "spark.range(1)".to_owned()));
        chain.extend(tail);
        Ok(chain)
    }

    /// A step without a name of its own is only the start of the chain that it `leads`.
    fn relation(&mut self, relation: &Relation, leads: bool) -> Result<Chain> {
        Ok(match relation {
            Relation::Table(at) => vec![self.tables[*at].clone()],
            Relation::Range(start, end, step) => vec![format!("spark.{}", range(*start, *end, *step))],
            Relation::Explode(_) | Relation::Previous => Chain::new(),
            Relation::Step(step) if leads && step.name.get().is_none() && Rc::strong_count(step) == 1 => {
                self.body(step)?
            }
            Relation::Step(step) => {
                if !self.steps.contains_key(&Rc::as_ptr(step)) {
                    let around = std::mem::take(&mut self.sql.scope);
                    let chain = self.body(step)?;
                    self.sql.scope = around;
                    let variable = self.assign(&step.titles(), &chain);
                    self.steps.insert(Rc::as_ptr(step), variable);
                }
                vec![self.steps[&Rc::as_ptr(step)].clone()]
            }
        })
    }

    fn body(&mut self, step: &Rc<Derived>) -> Result<Chain> {
        let (kind, all, sides) = match &step.body {
            Body::Select(select) => return self.chain(select),
            Body::Set(kind, all, sides) => (*kind, *all, sides),
            Body::Recursion(_) => return self.in_spark_sql(|writer| writer.statement_for(step)),
        };
        let mut chain = self.chain(&sides[0])?;
        let method = match (kind, all) {
            (SetKind::Union, _) => ".union",
            (SetKind::Intersect, false) => ".intersect",
            (SetKind::Intersect, true) => ".intersectAll",
            (SetKind::Except, false) => ".subtract",
            (SetKind::Except, true) => ".exceptAll",
        };
        chain.push(call(method, &[self.operand_frame(&sides[1], "other")?]));
        chain.extend((kind == SetKind::Union && !all).then(|| ".distinct()".to_owned()));
        Ok(chain)
    }

    /// A recursion, or a `Select` that needs it, stays in SQL, over views of the tables that it reads.
    fn in_spark_sql(&mut self, write: impl FnOnce(&mut sql::SqlWriter) -> Result<String>) -> Result<Chain> {
        let mut writer = sql::SqlWriter::new(self.lowered);
        let query = write(&mut writer)?;
        for at in writer.tables {
            let data = &self.lowered.tables[at];
            if !is_word(&data.name) {
                return Err(no_form(&format!("a query in SQL over `{}`", data.name)));
            }
            if data.left_out().is_none() {
                self.lines.push(format!("{}.createOrReplaceTempView({})", self.tables[at], string(&data.name)));
            }
        }
        let variable = self.assign(&["query".to_owned()], &[sql_text(&query)]);
        Ok(vec![format!("spark.sql({variable})")])
    }

    /// A DataFrame inside a call. A long one gets a variable.
    pub(super) fn operand_frame(&mut self, select: &Select, title: &str) -> Result<String> {
        let chain = self.chain(select)?;
        Ok(match chain.concat() {
            line if fits(&line) => line,

            _ => self.assign(&[title.to_owned()], &chain),
        })
    }

    fn grouping(&mut self, method: &str, (keys, summaries): (&[Item], &[Item])) -> Result<Chain> {
        let (keys, summaries) = (self.items(keys)?, self.items(summaries)?);
        Ok(match (&keys[..], &summaries[..]) {
            (_, []) => vec![call(".select", &keys), ".distinct()".to_owned()],
            ([], _) => vec![call(".agg", &summaries)],
            _ => vec![call(&format!(".{method}"), &keys), call(".agg", &summaries)],
        })
    }

    fn projection(&mut self, select: &Select, visible: &[Attribute]) -> Result<Chain> {
        let items = &select.items;
        let omitted = select.omitted(visible);
        let changed = |(at, item): &(usize, &Item)| visible.get(*at).is_none_or(|column| !item.passes(column));
        let changes = items.iter().enumerate().filter(changed).collect_vec();
        if can_change_in_turn(items, &changes, visible) {
            let mut chain = Chain::new();
            for (_, item) in changes {
                chain.push(call(".withColumn", &[string(&item.name), self.column(&item.expr)?.text]));
                self.computed.extend(has_window(&item.expr).then(|| item.clone()));
            }
            self.computed.clear();
            return Ok(chain);
        }
        Ok(vec![match omitted.as_deref() {
            Some([]) if items.len() == visible.len() => return Ok(Chain::new()),
            Some([]) => call(".select", &[vec![string("*")], self.items(&items[visible.len()..])?].concat()),
            Some(omitted) if items.len() + omitted.len() == visible.len() => {
                call(".drop", &omitted.iter().map(|column| string(&column.name)).collect_vec())
            }
            _ => call(".select", &self.items(items)?),
        }])
    }

    fn items(&mut self, items: &[Item]) -> Result<Vec<String>> {
        let item = |item: &Item| match names_itself(&item.expr, &item.name) {
            true => self.argument(&item.spelt()),
            false => Ok(method_call(&self.receiver(&item.expr)?, "alias", &string(&item.name))),
        };
        items.iter().map(item).collect()
    }
}

/// Whether a `withColumn` for each of the `changes` turns `visible` into `items`. Each sees the ones before it.
fn can_change_in_turn(items: &[Item], changes: &[(usize, &Item)], visible: &[Attribute]) -> bool {
    let is_replaced =
        |column: &&Attribute, done: &[(usize, &Item)]| done.iter().any(|(at, _)| visible.get(*at) == Some(column));
    let reads_replaced = |expr: &Expr, done| expr.columns().iter().any(|column| is_replaced(column, done));
    !visible.is_empty()
        && items.len() >= visible.len()
        && has_unique_names(visible)
        && items.iter().map(|item| item.name.to_lowercase()).all_unique()
        && visible.iter().zip(items).all(|(column, item)| same_name(&column.name, &item.name))
        && changes.iter().enumerate().all(|(turn, (_, item))| {
            !reads_replaced(&item.expr, &changes[..turn]) && !names_itself(&item.expr, &item.name)
        })
}

fn exploded(source: &FromItem, leads: bool, generator: String) -> Chain {
    let names = source.columns.iter().map(|column| string(&column.name)).collect_vec();
    let aliased = format!("{generator}.alias({})", names.join(", "));
    match &names[..] {
        _ if leads => vec!["spark.range(1)".to_owned(), call(".select", &[aliased])],
        [name] => vec![call(".withColumn", &[name.clone(), generator])],
        _ => vec![call(".select", &[string("*"), aliased])],
    }
}

fn join(kind: JoinKind, frame: String, on: Option<String>) -> String {
    let how = match kind {
        JoinKind::Inner | JoinKind::Cross if on.is_none() => return call(".crossJoin", &[frame]),
        JoinKind::Inner | JoinKind::Cross => None,
        JoinKind::Left => Some("left"),
        JoinKind::Right => Some("right"),
        JoinKind::Full => Some("full"),
        JoinKind::Semi => Some("left_semi"),
        JoinKind::Anti => Some("left_anti"),
    };
    let on = on.unwrap_or_else(|| "F.lit(True)".to_owned());
    call(".join", &[frame, on].into_iter().chain(how.map(string)).collect_vec())
}

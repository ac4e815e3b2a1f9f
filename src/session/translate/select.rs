//! A plan in the shape in which it is written: one `Select` is one SELECT, or one run of DataFrame methods.
//!
//! Its expressions read the columns of its sources, and hold their aggregates and windows in place again.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;

use crate::language::print::is_word;
use crate::plan::catalog::Operator;
use crate::plan::syntax::GroupBy;
use crate::plan::{Attribute, ColumnId, Expr, ExprKind, JoinKind, SetKind, SortKey, same_name};

#[derive(Default)]
pub(crate) struct Select {
    /// FROM, then each join. A SELECT without FROM has none.
    pub sources: Vec<FromItem>,
    pub filter: Vec<Expr>,
    pub groups: Option<Vec<Expr>>,
    /// The grouping sets of ROLLUP and its kin, as positions in `groups`.
    pub sets: Vec<Vec<usize>>,
    pub having: Vec<Expr>,
    pub qualify: Vec<Expr>,
    pub items: Vec<Item>,
    pub distinct: bool,
    pub order: Vec<SortKey>,
    pub offset: usize,
    pub limit: Option<usize>,
    /// The user's name for these rows.
    pub name: Option<String>,
    /// The items are a grouping's bare keys and calls, of which no select list has made anything yet.
    pub raw_groups: bool,
}

#[derive(Clone)]
pub(crate) struct Item {
    /// The plan's column that this is.
    pub id: ColumnId,
    pub name: String,
    pub expr: Expr,
}

pub(crate) struct FromItem {
    pub relation: Relation,
    pub alias: Option<String>,
    /// No two have the same name, and no other source has their ids.
    pub columns: Vec<Attribute>,
    pub join: JoinKind,
    pub condition: Option<Expr>,
}

#[derive(Clone)]
pub(crate) enum Relation {
    /// A position among the program's tables.
    Table(usize),
    Range(i64, i64, i64),
    Step(Rc<Derived>),
    /// A call of `explode` or its kin on the sources before it.
    Explode(Expr),
    /// The rows that the recursion around it last gave.
    Previous,
}

/// Rows that a later `Select` reads: a CTE, or a DataFrame.
pub(crate) struct Derived {
    pub name: OnceCell<String>,
    pub body: Body,
    /// It reads an enclosing query or recursion, so it cannot be moved out of that.
    pub local: bool,
}

pub(crate) enum Body {
    Select(Box<Select>),
    Set(SetKind, bool, Box<[Select; 2]>),
    Recursion(Box<[Select; 2]>),
}

/// What `*` means after the joins, and for each source the keys that it is joined USING.
pub(crate) struct Joined {
    pub visible: Vec<Attribute>,
    pub using: Vec<Option<Vec<String>>>,
}

impl Item {
    /// Whether it is `column` under that column's own name.
    pub(crate) fn passes(&self, column: &Attribute) -> bool {
        self.expr.column() == Some(column) && self.name == column.name
    }

    /// The expression, with a bare column in the letter case of this item's name.
    pub(crate) fn spelt(&self) -> Expr {
        let respelt =
            |column: &Attribute| Attribute { name: self.name.clone(), ..column.clone() }.expr(&self.expr.span);
        self.expr.column().map_or_else(|| self.expr.clone(), respelt)
    }
}

impl Select {
    pub(crate) fn item(&self, id: ColumnId) -> Option<&Item> {
        self.items.iter().find(|item| item.id == id)
    }

    pub(crate) fn is_limited(&self) -> bool {
        self.offset > 0 || self.limit.is_some()
    }

    /// Whether it has a clause that runs after the select list.
    pub(crate) fn is_finished(&self) -> bool {
        self.distinct || !self.order.is_empty() || self.is_limited()
    }

    pub(crate) fn has_windows(&self) -> bool {
        !self.qualify.is_empty() || self.items.iter().any(|item| has_window(&item.expr))
    }

    /// Whether Spark lets its ORDER BY call an aggregate.
    pub(crate) fn sorts_by_aggregates(&self) -> bool {
        self.groups.is_some() && self.sets.is_empty() && self.having.is_empty() && !self.has_windows() && !self.distinct
    }

    /// Whether it has something that reads better in `spark.sql` than in DataFrame methods, or has no form in them.
    pub(crate) fn needs_sql(&self) -> bool {
        let matches_rows = |part: &Expr| matches!(&*part.kind, ExprKind::Subquery(own) if own.needles.len() > 1);
        let keys = self.groups.as_deref().unwrap_or_default();
        let has_method = self.sets_word().is_some()
            && self.items.len() > keys.len()
            && keys.iter().zip(&self.items).all(|(key, item)| key.column().is_some_and(|column| item.passes(column)));
        self.exprs().any(|expr| is_correlated(expr) || expr.find(matches_rows).is_some())
            || !(self.sets.is_empty() || has_method)
    }

    /// `rollup` or `cube`, if the grouping sets are those of one.
    pub(crate) fn sets_word(&self) -> Option<&'static str> {
        let keys = self.groups.as_ref().map(Vec::len).filter(|keys| *keys > 0 && !self.sets.is_empty())?;
        let known = [("rollup", GroupBy::rollup(keys)), ("cube", GroupBy::cube(keys))];
        known.into_iter().find(|(_, sets)| *sets == self.sets).map(|(word, _)| word)
    }

    /// Whether it only picks rows and columns of its sources.
    pub(crate) fn only_picks(&self) -> bool {
        !self.is_finished()
            && self.groups.is_none()
            && self.qualify.is_empty()
            && self.items.iter().all(|item| item.expr.column().is_some_and(|column| self.owns(column)))
    }

    pub(crate) fn explodes(&self) -> bool {
        self.sources.iter().any(|source| matches!(source.relation, Relation::Explode(_)))
    }

    /// The one source, if this has all of its rows and columns, perhaps sorted or limited.
    pub(crate) fn whole_source(&self) -> Option<&FromItem> {
        let [source] = &self.sources[..] else { return None };
        let same_columns = self.items.len() == source.columns.len()
            && self.items.iter().zip(&source.columns).all(|(item, column)| item.passes(column));
        let same_rows = self.filter.is_empty() && self.groups.is_none() && self.qualify.is_empty() && !self.distinct;
        (same_columns && same_rows && !self.explodes()).then_some(source)
    }

    /// The one source, if this does nothing to it.
    pub(crate) fn bare_source(&self) -> Option<&FromItem> {
        self.whole_source().filter(|_| !self.is_finished())
    }

    fn owns(&self, column: &Attribute) -> bool {
        self.sources.iter().any(|source| source.columns.contains(column))
    }

    pub(crate) fn is_local(&self) -> bool {
        let reads_local = |source: &FromItem| match &source.relation {
            Relation::Step(step) => step.local,
            relation => matches!(relation, Relation::Previous),
        };
        self.sources.iter().any(reads_local) || self.exprs().flat_map(Expr::columns).any(|column| !self.owns(column))
    }

    fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let of_sources = self.sources.iter().filter_map(|source| match &source.relation {
            Relation::Explode(call) => Some(call),
            _ => source.condition.as_ref(),
        });
        of_sources
            .chain([&self.filter, &self.having, &self.qualify].into_iter().chain(&self.groups).flatten())
            .chain(self.items.iter().map(|item| &item.expr))
            .chain(self.order.iter().map(|key| &key.expr))
    }

    pub(crate) fn joined(&self) -> Joined {
        let mut joined = Joined { visible: Vec::new(), using: Vec::new() };
        for source in &self.sources {
            let keys = self.shared_keys(source, &joined.visible);
            if !matches!(source.join, JoinKind::Semi | JoinKind::Anti) {
                joined.visible.extend(source.columns.iter().cloned());
            }
            if let Some(keys) = &keys {
                joined.visible.retain(|column| !keys.iter().flatten().contains(&column));
                joined.visible.splice(0..0, keys.iter().map(|[kept, _]| Attribute::clone(kept)));
            }
            joined.using.push(keys.map(|keys| keys.iter().map(|[kept, _]| kept.name.clone()).collect()));
        }
        joined
    }

    /// The pairs of keys, if the join can be written with USING. Of each pair the first stays in sight.
    fn shared_keys<'a>(&self, source: &'a FromItem, left: &[Attribute]) -> Option<Vec<[&'a Attribute; 2]>> {
        let pair = |condition: &'a Expr| {
            let call = condition.call().filter(|call| call.function() == Operator::Equal.into())?;
            let (a, b) = (call.args[0].column()?, call.args[1].column()?);
            let (own, other) = if source.columns.contains(a) { (a, b) } else { (b, a) };
            let namesakes = left.iter().filter(|column| same_name(&column.name, &own.name));
            let matched = source.columns.contains(own) && own.name == other.name && namesakes.eq([other]);
            let [kept, hidden] = if source.join == JoinKind::Right { [own, other] } else { [other, own] };
            let uses = self.exprs().filter(|expr| expr.columns().contains(&hidden)).count();
            (matched && is_word(&own.name) && uses == 1).then_some([kept, hidden])
        };
        let condition =
            source.condition.as_ref().filter(|_| !matches!(source.join, JoinKind::Full | JoinKind::Cross))?;
        let keys: Vec<_> = condition.conjuncts().into_iter().map(pair).collect::<Option<_>>()?;
        keys.iter().map(|[kept, _]| kept.id).all_unique().then_some(keys)
    }

    /// The few of `visible` that the first items leave out, if those items are the others in their order.
    pub(crate) fn omitted<'a>(&self, visible: &'a [Attribute]) -> Option<Vec<&'a Attribute>> {
        let mut items = self.items.iter().peekable();
        let omitted = visible.iter().filter(|column| items.next_if(|item| item.passes(column)).is_none()).collect_vec();
        let few = omitted.is_empty() || (omitted.len() * 3 < visible.len() && has_unique_names(visible));
        (few && self.groups.is_none() && !visible.is_empty()).then_some(omitted)
    }
}

impl Derived {
    /// Names for it, best first: the user's, then one that says what it does.
    pub(crate) fn titles(&self) -> Vec<String> {
        let deed = match &self.body {
            Body::Set(..) => "combined".to_owned(),
            Body::Recursion(_) => "steps".to_owned(),
            Body::Select(select) => match select.items.iter().rfind(|item| item.expr.column().is_none()) {
                _ if select.groups.is_some() => "grouped".to_owned(),
                _ if select.distinct => "distinct_rows".to_owned(),
                Some(item) if is_word(&item.name) => format!("with_{}", item.name),
                _ if select.sources.len() > 1 => "joined".to_owned(),
                _ if !select.order.is_empty() => "sorted_rows".to_owned(),
                _ => "selected".to_owned(),
            },
        };
        self.name.get().cloned().into_iter().chain([deed]).collect()
    }
}

pub(crate) fn has_window(expr: &Expr) -> bool {
    expr.find(Expr::is_window).is_some()
}

pub(crate) fn is_correlated(expr: &Expr) -> bool {
    expr.find(|part| matches!(&*part.kind, ExprKind::Subquery(subquery) if !subquery.outer.is_empty())).is_some()
}

pub(crate) fn has_unique_names(columns: &[Attribute]) -> bool {
    columns.iter().map(|column| column.name.to_lowercase()).all_unique()
}

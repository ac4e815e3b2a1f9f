//! From a plan to as few `Select`s as keep its meaning and read well.
//!
//! Each operator joins the `Select` of its input if the order of SQL's clauses allows. If not, that one is sealed into
//! a step, and a new one reads it. A column that the user computed and named is never written out twice, so whatever
//! builds on it comes in a new step.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::data::{Data, scanned};
use super::names::Names;
use super::rewrite::{first_of_each, uncoerced, with_windows, written_out};
use super::select::{Body, FromItem, Item, Relation, Select, has_window, is_correlated};
use super::steps::{combined, distinctly_named, named, read, seal, seal_unless};
use crate::diagnostic::{Diagnostic, DialectName, Language, Result};
use crate::engine::Engine;
use crate::plan::catalog::Generator;
use crate::plan::{Attribute, Call, CastMode, ColumnId, Expr, ExprKind, JoinKind, Node, Op, Plan, SortKey};
use crate::value::Type;

/// What the `Select`s of a program refer to.
#[derive(Default)]
pub(crate) struct Lowered {
    pub tables: Vec<Data>,
    pub subqueries: Vec<(Plan, Select)>,
    /// Do without QUALIFY and `* EXCEPT`, which older Sparks lack.
    pub portable: bool,
    pub from: DialectName,
    pub to: DialectName,
}

pub(crate) struct Lowering {
    to: Language,
    engine: Engine,
    pub(super) lowered: Lowered,
    /// How often the current query reads each node.
    uses: HashMap<*const Node, usize>,
    /// The nodes that are written once, and read by name from then on. The plan keeps its address in use.
    known: HashMap<*const Node, (Plan, Relation, Vec<Attribute>)>,
    /// What the columns of the enclosing queries have become.
    pub(super) outer: Vec<(ColumnId, Expr)>,
}

impl Lowered {
    /// Whether an engine other than Spark is on either side.
    pub(crate) fn crosses(&self) -> bool {
        !(self.from.is_spark() && self.to.is_spark())
    }
    pub(crate) fn subquery(&self, plan: &Plan) -> Result<&Select> {
        let found = self.subqueries.iter().find(|(known, _)| known.is(plan));
        found.map(|(_, select)| select).ok_or_else(|| Diagnostic::unsupported("translating this subquery"))
    }
}

impl Lowering {
    pub(crate) fn new(to: Language, engine: Engine) -> Self {
        Self { to, engine, lowered: Lowered::default(), uses: HashMap::new(), known: HashMap::new(), outer: Vec::new() }
    }

    pub(crate) fn into_lowered(self) -> Lowered {
        self.lowered
    }

    /// Makes the next query write out anew what earlier ones have named.
    pub(crate) fn forget(&mut self) {
        self.known.clear();
    }

    pub(crate) fn query(&mut self, plan: &Plan, engine: &Engine) -> Result<Select> {
        // A variable serves later queries too, and a CTE does not.
        if self.to == Language::Sql {
            self.forget();
        }
        self.engine = engine.clone();
        self.uses = plan.nodes().iter().flat_map(|node| &node.inputs).map(address).counts();
        let select = self.lower(plan)?;
        self.name_tables("data");
        Ok(select)
    }

    /// Names the tables that the program did not.
    fn name_tables(&mut self, name: &str) {
        let nameless = self.lowered.tables.iter_mut().filter(|data| data.name.is_empty());
        nameless.for_each(|data| name.clone_into(&mut data.name));
    }

    pub(super) fn lower(&mut self, plan: &Plan) -> Result<Select> {
        if let Some((_, relation, columns)) = self.known.get(&address(plan)) {
            return Ok(read(relation.clone(), columns, &plan.columns));
        }
        let select = self.operator(plan).map_err(|error| error.at(&plan.span))?;
        let is_variable = self.to == Language::PySpark && matches!(plan.op, Op::Named(_));
        let shared = self.uses.get(&address(plan)).is_some_and(|uses| *uses > 1);
        if !(is_variable || shared) || select.items.len() != plan.columns.len() || select.is_local() {
            return Ok(select);
        }
        let select = seal(select);
        let source = &select.sources[0];
        self.known.insert(address(plan), (plan.clone(), source.relation.clone(), source.columns.clone()));
        Ok(select)
    }

    fn operator(&mut self, plan: &Plan) -> Result<Select> {
        let input = || &plan.inputs[0];
        match &plan.op {
            Op::Scan(stored) if plan.columns.is_empty() && stored.height() == 1 => Ok(Select::default()),
            Op::Scan(_) => self.table(plan, ""),
            Op::Range { start, end, step } => {
                Ok(read(Relation::Range(*start, *end, *step), &plan.columns, &plan.columns))
            }
            Op::Named(name) if scanned(input()).is_some() => self.table(input(), name),
            Op::Named(name) => {
                let select = self.lower(input())?;
                self.name_tables(&format!("raw_{name}"));
                Ok(named(select, name))
            }
            Op::Alias => self.alias(plan),
            Op::Project(exprs) => self.project(input(), &plan.columns, exprs),
            Op::Window(_) => {
                // QUALIFY computes a window of the select list once more, as the same column.
                let columns = plan.columns.iter().unique_by(|column| column.id).cloned().collect_vec();
                self.project(plan, &columns, &columns.iter().map(|column| column.expr(&plan.span)).collect_vec())
            }
            Op::Filter { condition, .. } => self.filter(input(), condition),
            Op::Aggregate { keys, calls, sets, .. } => self.aggregate(plan, keys, calls, sets),
            Op::Sort(keys) => self.sort(input(), keys),
            Op::Limit { with_ties: true, .. } => Err(Diagnostic::unsupported("translating WITH TIES")
                .at(&plan.span)
                .help("keep the rows whose rank() is at most that number")),
            Op::Limit { offset, count, .. } => {
                let select = self.lower(input())?;
                let fits = !select.is_limited() && self.can_finish(&select);
                Ok(Select { offset: *offset, limit: *count, ..seal_unless(fits, select) })
            }
            Op::Distinct { keys, .. } if plan.columns.iter().all(|own| reads(keys).contains(&own)) => {
                let select = self.lower(input())?;
                Ok(Select { distinct: true, raw_groups: false, ..seal_unless(!select.is_finished(), select) })
            }
            Op::Distinct { keys, .. } => self.lower(&first_of_each(input(), keys)),
            Op::Join { kind, condition } => self.join(plan, *kind, condition.as_ref()),
            Op::Set { kind, all } => {
                let sides = [self.lower(uncoerced(input()))?, self.lower(uncoerced(&plan.inputs[1]))?];
                let local = sides.iter().any(Select::is_local);
                Ok(combined(plan, sides, local, |sides| Body::Set(*kind, *all, sides)))
            }
            Op::Explode { array, outer, position } => self.explode(plan, array, *outer, *position),
            Op::Recursion(_) => {
                let sides = [self.lower(input())?, self.lower(uncoerced(&plan.inputs[1]))?];
                Ok(combined(plan, sides, false, Body::Recursion))
            }
            Op::PreviousRows(_) => Ok(read(Relation::Previous, &distinctly_named(&plan.columns), &plan.columns)),
        }
    }

    fn table(&mut self, plan: &Plan, name: &str) -> Result<Select> {
        let stored = &self.engine.edited(scanned(plan).ok_or_else(no_columns)?)?;
        let (tables, columns) = (&mut self.lowered.tables, distinctly_named(&plan.columns));
        let same = |data: &Data| {
            Arc::ptr_eq(&data.stored, stored) && data.columns.iter().zip(&columns).all(|(a, b)| a.name == b.name)
        };
        let at = tables.iter().position(same).unwrap_or_else(|| {
            tables.push(Data { name: name.to_owned(), columns: columns.clone(), stored: stored.clone() });
            tables.len() - 1
        });
        Ok(read(Relation::Table(at), &columns, &plan.columns))
    }

    fn alias(&mut self, plan: &Plan) -> Result<Select> {
        let input = &plan.inputs[0];
        let qualifier = |plan: &Plan| plan.columns.first().and_then(|column| column.qualifier.clone());
        let alias = qualifier(plan)
            .filter(|name| name != crate::language::sql::UNNAMED && Some(name) != qualifier(input).as_ref());
        let mut select = match &alias {
            Some(name) if scanned(plan).is_some() => self.table(plan, name)?,
            _ => self.lower(input)?,
        };
        select.items.iter_mut().zip(plan.columns.iter()).for_each(|(item, column)| item.id = column.id);
        // A table is read under its own name, which is no alias.
        let is_own =
            |name: &String| input.inputs.iter().any(|table| matches!(&table.op, Op::Named(own) if own == name));
        match alias.filter(|name| !is_own(name)) {
            Some(name) if select.bare_source().is_some() => select.sources[0].alias = Some(name),
            Some(name) if self.to == Language::Sql => drop(select.name.get_or_insert(name)),
            _ => {}
        }
        Ok(select)
    }

    fn project(&mut self, input: &Plan, columns: &[Attribute], exprs: &[Expr]) -> Result<Select> {
        if columns.is_empty() {
            return Err(no_columns());
        }
        let (input, exprs) = with_windows(input, exprs)?;
        let select = self.lower(input)?;
        let mut select = seal_unless(self.can_project(&select, &exprs), select);
        let item = |(column, expr): (&Attribute, &Expr)| {
            Ok(Item { id: column.id, name: column.name.clone(), expr: written_out(self.inlined(expr, &select)?) })
        };
        select.items = columns.iter().zip(&exprs).map(item).collect::<Result<_>>()?;
        select.raw_groups = false;
        Ok(select)
    }

    fn can_project(&self, select: &Select, exprs: &[Expr]) -> bool {
        let picked = |expr: &Expr| expr.column().and_then(|column| select.item(column.id));
        let only_renames = exprs.len() == select.items.len()
            && exprs.iter().zip(&select.items).all(|(expr, item)| picked(expr).is_some_and(|own| own.id == item.id));
        let computed = exprs.iter().filter(|expr| picked(expr).is_none()).collect_vec();
        let windows = computed.iter().any(|expr| has_window(expr));
        if only_renames && select.order.is_empty() {
            return true;
        }
        let bars_windows = !select.qualify.is_empty() || !select.sets.is_empty();
        if select.distinct || (select.is_finished() && !computed.is_empty()) || (windows && bars_windows) {
            return false;
        }
        // ORDER BY can name a window's result only by its alias, and beside HAVING or a window an aggregate's too.
        let needs_alias = |expr: &Expr| {
            has_window(expr) || (select.groups.is_some() && expr.column().is_none() && !select.sorts_by_aggregates())
        };
        let kept = |key: &SortKey| exprs.iter().filter_map(picked).any(|item| item.expr == key.expr);
        if select.order.iter().any(|key| needs_alias(&key.expr) && !kept(key)) {
            return false;
        }
        let Some(keys) = &select.groups else { return computed.iter().all(|expr| reads_plain(select, expr)) };
        let aggregates =
            |expr: &Expr| items_read(select, expr).any(|item| item.expr.find(Expr::is_aggregate).is_some());
        if self.to == Language::PySpark {
            // `agg` puts the keys first, and takes nothing but aggregates.
            let Some((first, rest)) = exprs.split_at_checked(keys.len()) else { return false };
            let is_summary =
                |expr: &Expr| aggregates(expr) && items_read(select, expr).all(|it| !keys.contains(&it.expr));
            return select.raw_groups
                && !windows
                && first.iter().zip(keys).all(|(expr, key)| picked(expr).is_some_and(|item| item.expr == *key))
                && rest.iter().all(is_summary);
        }
        let can_read = |expr: &&Expr| reads_plain(select, expr) || (select.raw_groups && !is_correlated(expr));
        computed.iter().all(can_read) && (!keys.is_empty() || exprs.iter().any(aggregates))
    }

    fn filter(&mut self, input: &Plan, condition: &Expr) -> Result<Select> {
        let select = self.lower(input)?;
        let in_sql = self.to == Language::Sql && !is_correlated(condition);
        let fits = match (select.has_windows(), select.groups.is_some()) {
            (false, false) => reads_plain(&select, condition),
            (false, true) => {
                in_sql && select.sets.is_empty() && items_read(&select, condition).all(|item| !item.expr.is_constant())
            }
            (true, false) => {
                let computed = items_read(&select, condition).filter(|item| item.expr.column().is_none()).collect_vec();
                in_sql
                    && !self.lowered.portable
                    && !computed.is_empty()
                    && computed.iter().all(|item| has_window(&item.expr))
            }
            (true, true) => false,
        };
        let mut select = seal_unless(fits && !select.is_finished(), select);
        let condition = self.inlined(condition, &select)?;
        match &select {
            _ if has_window(&condition) => select.qualify.push(condition),
            Select { groups: Some(_), .. } => select.having.push(condition),
            _ => select.filter.push(condition),
        }
        Ok(select)
    }

    fn aggregate(&mut self, plan: &Plan, keys: &[Expr], calls: &[Expr], sets: &[Vec<usize>]) -> Result<Select> {
        let select = self.lower(&plan.inputs[0])?;
        let is_key = |key: &Expr| {
            let is_formula = |item: &Item| !item.expr.is_constant() && item.expr.find(is_subquery).is_none();
            reads_plain(&select, key)
                || (sets.is_empty() && key.column().is_some() && items_read(&select, key).all(is_formula))
        };
        let fits = !select.is_finished()
            && select.groups.is_none()
            && !select.has_windows()
            && keys.iter().all(is_key)
            && calls.iter().all(|call| reads_plain(&select, call));
        let select = seal_unless(fits, select);
        let mut items = Vec::new();
        for (column, expr) in plan.columns.iter().zip(keys.iter().chain(calls)) {
            let mut expr = self.inlined(expr, &select)?;
            // After GROUP BY, a bare number would be a position.
            if expr.literal_value().is_some() && expr.ty == Type::Int {
                expr = Expr::new(
                    ExprKind::Cast(expr, CastMode::Explicit, Default::default()),
                    Type::Int,
                    false,
                    &plan.span,
                );
            }
            items.push(Item { id: column.id, name: column.name.clone(), expr });
        }
        let groups = Some(items[..keys.len()].iter().map(|item| item.expr.clone()).collect());
        Ok(Select { items, groups, sets: sets.to_vec(), raw_groups: true, name: None, ..select })
    }

    /// A chain of methods sorts and limits the rows before it picks their columns.
    fn can_finish(&self, select: &Select) -> bool {
        self.to == Language::Sql || select.whole_source().is_some() || select.is_finished() && !select.distinct
    }

    fn sort(&mut self, input: &Plan, keys: &[SortKey]) -> Result<Select> {
        let select = self.lower(input)?;
        let is_item = |key: &SortKey| key.expr.column().is_some();
        let fits = select.order.is_empty()
            && !select.is_limited()
            && self.can_finish(&select)
            && (select.sets.is_empty() || keys.iter().all(is_item));
        let mut select = seal_unless(fits && keys.iter().all(|key| key.expr.find(is_subquery).is_none()), select);
        for key in keys {
            let expr = self.inlined(&key.expr, &select)?;
            select.order.extend(expr.literal_value().is_none().then(|| key.with(expr)));
        }
        Ok(select)
    }

    fn join(&mut self, plan: &Plan, kind: JoinKind, condition: Option<&Expr>) -> Result<Select> {
        let (left, right) = (self.lower(&plan.inputs[0])?, self.lower(&plan.inputs[1])?);
        let joinable = |side: &Select| side.only_picks() && side.filter.is_empty() && !side.explodes();
        let mut left = seal_unless(joinable(&left), left);
        let mut right = seal_unless(joinable(&right) && right.sources.len() == 1, right);
        let width = left.items.len();
        left.items.append(&mut right.items);
        let condition = condition.map(|condition| self.inlined(condition, &left)).transpose()?;
        left.sources.extend(right.sources.pop().map(|source| FromItem { join: kind, condition, ..source }));
        if matches!(kind, JoinKind::Semi | JoinKind::Anti) {
            left.items.truncate(width);
        }
        Ok(Select { name: None, ..left })
    }

    fn explode(&mut self, plan: &Plan, array: &Expr, outer: bool, position: bool) -> Result<Select> {
        let select = self.lower(&plan.inputs[0])?;
        let mut select = seal_unless(select.only_picks() && select.filter.is_empty(), select);
        let generator = match (position, outer) {
            (false, false) => Generator::Explode,
            (false, true) => Generator::ExplodeOuter,
            (true, false) => Generator::PosExplode,
            (true, true) => Generator::PosExplodeOuter,
        };
        let call = ExprKind::Call(Call::new(generator, vec![self.inlined(array, &select)?]));
        let made = &plan.columns[plan.columns.len() - 1 - usize::from(position)..];
        let mut taken =
            Names::of(select.sources.iter().flat_map(|source| &source.columns).map(|own| own.name.as_str()));
        let columns = made.iter().map(|own| Attribute { name: taken.take(&[&own.name]), ..own.clone() }).collect_vec();
        let mut rows = read(Relation::Explode(Expr::new(call, Type::Void, true, &plan.span)), &columns, made);
        select.sources.append(&mut rows.sources);
        select.items.append(&mut rows.items);
        Ok(select)
    }
}

fn address(plan: &Plan) -> *const Node {
    &**plan
}

fn no_columns() -> Diagnostic {
    Diagnostic::unsupported("translating a table without columns").help("select at least one column")
}

fn reads(keys: &[Expr]) -> Vec<&Attribute> {
    keys.iter().filter_map(Expr::column).collect()
}

fn items_read<'a>(select: &'a Select, expr: &'a Expr) -> impl Iterator<Item = &'a Item> {
    expr.columns().into_iter().filter_map(|column| select.item(column.id))
}

/// Whether `expr` reads none of the columns that `select` computes.
fn reads_plain(select: &Select, expr: &Expr) -> bool {
    items_read(select, expr).all(|item| item.expr.column().is_some())
}

fn is_subquery(expr: &Expr) -> bool {
    matches!(*expr.kind, ExprKind::Subquery(_))
}

//! Ends a `Select`, and begins the one that reads it.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;

use super::names::{Names, as_word};
use super::select::{Body, Derived, FromItem, Item, Relation, Select};
use crate::diagnostic::Span;
use crate::plan::{Attribute, JoinKind, Plan};

/// Reads all of `relation`, whose `columns` are the plan's columns `wanted`.
pub(crate) fn read(relation: Relation, columns: &[Attribute], wanted: &[Attribute]) -> Select {
    let columns = columns.iter().map(|column| Attribute::new(&column.name, column.ty.clone(), true)).collect_vec();
    let item = |(column, wanted): (&Attribute, &Attribute)| Item {
        id: wanted.id,
        name: wanted.name.clone(),
        expr: column.expr(&Span::default()),
    };
    let items = columns.iter().zip(wanted).map(item).collect();
    let source = FromItem { relation, alias: None, columns, join: JoinKind::Cross, condition: None };
    Select { sources: vec![source], items, ..Select::default() }
}

/// A later step can read a column only by a name that no other has.
pub(crate) fn distinctly_named(columns: &[Attribute]) -> Vec<Attribute> {
    let mut taken = Names::default();
    columns.iter().map(|column| Attribute { name: taken.take(&[&column.name]), ..column.clone() }).collect()
}

/// A view cannot have two columns of one name either.
pub(crate) fn with_distinct_names(mut select: Select) -> Select {
    let mut taken = Names::default();
    select.items.iter_mut().for_each(|item| item.name = taken.take(&[&item.name]));
    select
}

pub(crate) fn named(mut select: Select, name: &str) -> Select {
    match select.bare_source().map(|source| &source.relation) {
        Some(Relation::Step(step)) => drop(step.name.set(name.to_owned())),
        Some(Relation::Table(_)) => {}
        _ => select.name = Some(name.to_owned()),
    }
    select
}

pub(crate) fn seal_unless(fits: bool, select: Select) -> Select {
    if fits { select } else { seal(select) }
}

pub(crate) fn seal(mut select: Select) -> Select {
    if select.bare_source().is_some() && select.name.is_none() {
        return select;
    }
    let column = |item: &Item| Attribute { id: item.id, ..Attribute::of(&item.name, &item.expr) };
    let wanted = select.items.iter().map(column).collect_vec();
    let mut columns = wanted.clone();
    for (column, item) in columns.iter_mut().zip(&select.items) {
        if select.raw_groups && item.expr.column().is_none() && column.name.contains('(') {
            column.name = as_word(&column.name.replace("count(1)", "n")).to_lowercase();
        }
    }
    let columns = distinctly_named(&columns);
    select.items.iter_mut().zip(&columns).for_each(|(item, column)| item.name.clone_from(&column.name));
    let name = select.name.take().map_or_else(OnceCell::new, OnceCell::from);
    let step = Derived { name, local: select.is_local(), body: Body::Select(select.into()) };
    read(Relation::Step(Rc::new(step)), &columns, &wanted)
}

/// The first of the sides gives the columns their names.
pub(crate) fn combined(
    plan: &Plan,
    mut sides: [Select; 2],
    local: bool,
    body: impl FnOnce(Box<[Select; 2]>) -> Body,
) -> Select {
    let columns = distinctly_named(&plan.columns);
    sides[0].items.iter_mut().zip(&columns).for_each(|(item, column)| item.name.clone_from(&column.name));
    let computed = sides[1].items.iter_mut().zip(&columns).filter(|(item, _)| item.expr.column().is_none());
    computed.for_each(|(item, column)| item.name.clone_from(&column.name));
    let step = Derived { name: OnceCell::new(), local, body: body(sides.into()) };
    read(Relation::Step(Rc::new(step)), &columns, &plan.columns)
}

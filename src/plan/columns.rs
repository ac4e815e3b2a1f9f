//! Lists with an entry for each column. A step that only adds columns shares the others with its input, or else a
//! chain of `withColumn` calls would cost the square of its length.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::{Attribute, Expr};
use crate::diagnostic::Span;

pub(crate) type Columns = Chain<Attribute>;

/// An earlier list, and then some more items. They are copied into one slice only when that is asked for.
#[derive(Debug)]
pub(crate) struct Chain<T>(Arc<Link<T>>);

#[derive(Debug)]
struct Link<T> {
    earlier: Option<Chain<T>>,
    /// The earliest list, which is the one that is read most.
    first: Option<Chain<T>>,
    /// The length of `earlier`.
    start: usize,
    added: Vec<T>,
    all: OnceLock<Vec<T>>,
}

impl<T: Clone> Chain<T> {
    pub(crate) fn extended(&self, added: impl IntoIterator<Item = T>) -> Self {
        let added = added.into_iter().collect();
        let (earlier, first) = (Some(self.clone()), Some(self.0.first.as_ref().unwrap_or(self).clone()));
        Self(Arc::new(Link { earlier, first, start: self.len(), added, all: OnceLock::new() }))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.start + self.0.added.len()
    }

    fn links(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |link| link.0.earlier.as_ref())
    }

    /// What each step has added, from the last step back to the first.
    fn additions(&self) -> impl Iterator<Item = &[T]> {
        self.links().map(|link| &link.0.added[..])
    }

    pub(crate) fn latest_first(&self) -> impl Iterator<Item = &T> {
        self.additions().flat_map(|added| added.iter().rev())
    }

    pub(crate) fn at(&self, position: usize) -> &T {
        if let Some(item) = self.original().get(position) {
            return item;
        }
        let link = &self.links().find(|link| link.0.start <= position).expect("the first link starts at 0").0;
        &link.added[position - link.start]
    }

    /// Those that were there before any step added more.
    pub(crate) fn original(&self) -> &[T] {
        self.0.first.as_ref().unwrap_or(self).added()
    }

    /// Those that the last step has added.
    pub(crate) fn added(&self) -> &[T] {
        &self.0.added
    }

    /// The items after those of `earlier`, if this list was made by extending that one.
    pub(crate) fn after(&self, earlier: &Self) -> Option<Vec<&T>> {
        let steps = self.links().position(|link| Arc::ptr_eq(&link.0, &earlier.0))?;
        Some(Vec::from_iter(self.additions().take(steps)).into_iter().rev().flatten().collect())
    }
}

impl Columns {
    /// Those of the first step and the last few that were added, with their positions.
    pub(crate) fn ends(&self) -> Vec<(usize, &Attribute)> {
        const LATEST: usize = 32;
        let first = self.original();
        let latest = Vec::from_iter((first.len()..self.len()).rev().zip(self.latest_first()).take(LATEST));
        first.iter().enumerate().chain(latest.into_iter().rev()).collect()
    }

    pub(crate) fn contains(&self, column: &Attribute) -> bool {
        self.latest_first().any(|own| own == column)
    }
}

impl<T: Clone> Deref for Chain<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        let joined = || Vec::from_iter(self.additions()).into_iter().rev().flatten().cloned().collect();
        if self.0.earlier.is_none() { &self.0.added } else { self.0.all.get_or_init(joined) }
    }
}

impl<T> Default for Chain<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> Clone for Chain<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl PartialEq for Columns {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.len() == other.len() && **self == **other)
    }
}

impl<T> From<Vec<T>> for Chain<T> {
    fn from(added: Vec<T>) -> Self {
        Self(Arc::new(Link { earlier: None, first: None, start: 0, added, all: OnceLock::new() }))
    }
}

impl<T> FromIterator<T> for Chain<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

/// A select list. As a slice, it has one expression for each column.
#[derive(Clone, Debug)]
pub(crate) struct Projection {
    /// The columns that go first, unchanged, and the step's place in the text.
    handed_on: Option<(Columns, Span)>,
    /// The expressions of the other columns.
    pub made: Vec<Expr>,
    all: OnceLock<Vec<Expr>>,
}

impl Projection {
    pub(super) fn after(handed_on: &Columns, made: Vec<Expr>, span: &Span) -> Self {
        Self { handed_on: Some((handed_on.clone(), span.clone())), ..made.into() }
    }

    pub(crate) fn only_adds(&self) -> bool {
        self.handed_on.is_some()
    }

    pub(crate) fn counts_rows(&self) -> bool {
        self.made.iter().any(Expr::counts_rows)
    }
}

impl Deref for Projection {
    type Target = [Expr];

    fn deref(&self) -> &[Expr] {
        let Some((columns, span)) = &self.handed_on else { return &self.made };
        self.all.get_or_init(|| columns.iter().map(|column| column.expr(span)).chain(self.made.clone()).collect())
    }
}

impl From<Vec<Expr>> for Projection {
    fn from(made: Vec<Expr>) -> Self {
        Self { handed_on: None, made, all: OnceLock::new() }
    }
}

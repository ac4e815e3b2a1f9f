//! What the operators above want of an operator.

use std::sync::Arc;

use foldhash::HashSet;

use super::operators::top_k::Top;
use crate::plan::{Attribute, ColumnId, Expr, Plan};

/// So many columns are listed beside the shared set, before that is copied.
const RECENT: usize = 32;

#[derive(Clone, Default)]
pub(crate) struct Need {
    shared: Arc<HashSet<ColumnId>>,
    recent: Vec<ColumnId>,
    /// Something can observe the order in which the rows come.
    pub order: bool,
    /// A filter above. Each way to derive a need forgets it, since few operators may drop rows early.
    pub top: Option<Top>,
    /// A LIMIT above: a join may stop after so many rows, and mark them as partial. It is forgotten likewise.
    pub enough: Option<usize>,
}

impl Need {
    pub(crate) fn all(plan: &Plan) -> Self {
        Self::default().and_columns(plan.columns.latest_first())
    }

    pub(crate) fn of<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Self {
        Self::default().and(exprs)
    }

    pub(crate) fn and<'a>(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> Self {
        self.and_columns(exprs.into_iter().flat_map(Expr::columns))
    }

    pub(crate) fn and_columns<'a>(&self, columns: impl IntoIterator<Item = &'a Attribute>) -> Self {
        let mut need = self.clone().in_order_if(self.order);
        need.recent.extend(columns.into_iter().map(|column| column.id).filter(|id| !self.has_id(*id)));
        if need.recent.len() > RECENT {
            Arc::make_mut(&mut need.shared).extend(need.recent.drain(..));
        }
        need
    }

    pub(crate) fn in_order(self) -> Self {
        self.in_order_if(true)
    }

    pub(crate) fn in_order_if(self, order: bool) -> Self {
        Self { order, top: None, enough: None, ..self }
    }

    pub(crate) fn with_top(self, top: Option<Top>) -> Self {
        Self { top, ..self }
    }

    pub(crate) fn with_enough(self, enough: Option<usize>) -> Self {
        Self { enough, ..self }
    }

    pub(crate) fn has(&self, column: &Attribute) -> bool {
        self.has_id(column.id)
    }

    pub(super) fn has_id(&self, id: ColumnId) -> bool {
        self.shared.contains(&id) || self.recent.contains(&id)
    }
}

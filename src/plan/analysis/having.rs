//! HAVING in Spark. Beside a window function it finds its names in another way, and may even run after the window.

use itertools::Itertools;

use super::grouping::Grouping;
use super::scope::Layer;
use super::select::{Item, aliases, has_window, refuse_window, window_inputs, with_inputs};
use super::{Analyzer, Scope};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::catalog::AggregateFunction;
use crate::plan::syntax::Term;
use crate::plan::{Expr, ExprKind, same_name};

pub(super) struct Having {
    pub condition: Expr,
    /// It filters the rows that the select list's windows have made.
    pub is_late: bool,
}

impl Analyzer<'_> {
    /// HAVING sees the keys first, then the select list's aliases, and inside an aggregate the rows themselves.
    pub(super) fn having(&mut self, having: &Term, items: &[Item], groups: &Grouping, rows: &Scope) -> Result<Having> {
        let (windowed, plain): (Vec<&Item>, Vec<&Item>) =
            items.iter().partition(|item| item.expr.find(Expr::is_window).is_some());
        let mut scope = rows.clone();
        scope.layers.splice(0..0, [Layer::Columns(groups.key_columns().into()), aliases(plain.iter().copied())]);
        scope.ungrouped = rows.plan.as_ref().map(|plan| plan.columns.clone());
        scope.too_early = Some(("HAVING", windowed.iter().map(|item| (item.name.clone(), true)).collect()));
        if groups.has_sets() && !has_window(having) {
            let mut late = scope.clone();
            late.layers.push(aliases(windowed.iter().copied()));
            let condition = self.condition(having, &late, "HAVING")?;
            refuse_part_of_key(having, &condition, groups)?;
            if !windowed.is_empty() && !aggregates_beside_windows(&condition) {
                return Ok(Having { condition, is_late: true });
            }
            if let Some(window) = condition.find(Expr::is_window) {
                return Err(Diagnostic::new("HAVING cannot read both a window's result and an aggregate")
                    .at(&having.span)
                    .help(format!("filter on {} afterwards, with QUALIFY", window.span.one_line()))
                    .kind(ErrorKind::ColumnOutOfReach));
            }
        }
        if !windowed.is_empty() {
            let mut seen = with_inputs(plain.iter().copied(), &window_inputs(items));
            let is_alias = |name: &str| plain.iter().any(|item| item.aliases.iter().any(|own| same_name(own, name)));
            seen.retain(|(name, _)| is_alias(name));
            scope.layers.insert(0, Layer::Aliases { items: seen, lateral: false });
        }
        let condition = self.condition(having, &scope, "HAVING")?;
        refuse_window(&condition, "HAVING")?;
        if !windowed.is_empty() {
            check_beside_windows(having, &condition, items, &plain)?;
        }
        Ok(Having { condition, is_late: false })
    }
}

/// After a ROLLUP, HAVING cannot work a computed key out again.
fn refuse_part_of_key(having: &Term, part: &Expr, groups: &Grouping) -> Result<()> {
    match part.column() {
        _ if part.is_aggregate() || !having.span.contains(&part.span) => Ok(()),
        Some(column) if groups.input().columns.contains(column) && !groups.key_columns().contains(column) => {
            Err(Diagnostic::new(format!("after ROLLUP, CUBE or GROUPING SETS, HAVING cannot see `{}`", column.name))
                .at(&part.span)
                .help("use an alias from the select list, or an aggregate")
                .kind(ErrorKind::UnknownColumn))
        }
        _ => part.children().into_iter().try_for_each(|child| refuse_part_of_key(having, child, groups)),
    }
}

fn aggregates_beside_windows(expr: &Expr) -> bool {
    expr.is_aggregate() || (!expr.is_window() && expr.children().into_iter().any(aggregates_beside_windows))
}

/// What Spark refuses in a HAVING only because the select list has a window function. `plain` are the items that have none.
fn check_beside_windows(having: &Term, condition: &Expr, items: &[Item], plain: &[&Item]) -> Result<()> {
    let written = condition.parts().into_iter().filter(|part| part.is_aggregate() && having.span.contains(&part.span));
    let written = written.collect_vec();
    let shadowed = |part: &&Expr| {
        let hides =
            |item: &&Item| item.expr != **part && item.aliases.iter().any(|alias| same_name(alias, part.span.text()));
        part.column().is_some() && having.span.contains(&part.span) && plain.iter().any(hides)
    };
    if let Some(column) = written.iter().flat_map(|call| call.parts()).find(shadowed) {
        return Err(Diagnostic::new(format!("`{}` is both a column and an alias of this SELECT", column.span.text()))
            .at(&column.span)
            .label("beside a window function, Spark mixes the two up in HAVING")
            .help("give the alias another name")
            .kind(ErrorKind::ColumnOutOfReach));
    }
    let is_grouping = |part: &&&Expr| {
        part.call().is_some_and(|call| call.function() == AggregateFunction::Grouping.into() && !call.args.is_empty())
            && part.children().iter().all(|key| having.span.contains(&key.span))
    };
    if let Some(call) = written.iter().find(is_grouping) {
        return Err(Diagnostic::new("beside a window function, Spark cannot read `grouping` in HAVING")
            .at(&call.span)
            .help("give it an alias in the select list, and use that alias here"));
    }
    let is_lateral = |part: &Expr| matches!(*part.kind, ExprKind::Alias { lateral: true, .. });
    items.iter().find_map(|item| item.expr.find(is_lateral)).map_or(Ok(()), |alias| {
        Err(Diagnostic::new("beside a window function and HAVING, the select list cannot use its own aliases")
            .at(&alias.span)
            .help("repeat the expression here, or group in a CTE"))
    })
}

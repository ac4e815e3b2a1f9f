//! One row of one window of a query: what a prediction asks about, and where the stepper opens.

use std::sync::Arc;

use itertools::Itertools;

use crate::course::Focus;
use crate::course::pack::document::result_of;
use crate::diagnostic::{Diagnostic, Language, Result, Span, plural};
use crate::engine::window::Ties;
use crate::explain::walk::Walk;
use crate::plan::syntax::Term;
use crate::plan::{Attribute, Plan, WindowCall};
use crate::session::{Prepared, Session};
use crate::value::{Column, Table, cast};

#[derive(Clone)]
pub(crate) struct Moment {
    pub session: Session,
    pub program: Span,
    /// Among the query's windows as they are written, from 0.
    pub window: usize,
    /// Of the window's input.
    pub row: usize,
    pub ties: Ties,
    /// In place of the window and its row.
    pub place: Option<crate::course::grader::Place>,
}

impl Moment {
    pub(crate) fn new(session: Session, program: Span) -> Self {
        Self { session, program, window: 0, row: 0, ties: Ties::InputOrder, place: None }
    }

    pub(crate) fn focused(mut self, focus: &Focus) -> Result<Self> {
        self.window = focus.window.unwrap_or(1).saturating_sub(1);
        if let Some(condition) = &focus.row {
            self.row = self.find_row(condition, self.walk()?.input.table())?;
        }
        Ok(self)
    }

    pub(crate) fn query(&self) -> Result<Prepared> {
        let mut query = result_of(&mut self.session.clone(), &self.program)?;
        query.engine.ties = self.ties;
        Ok(query)
    }

    pub(crate) fn walk(&self) -> Result<Walk> {
        let query = self.query()?;
        let (input, call) = self.call(&query)?;
        Walk::new(&query.engine, &input, &call)
    }

    /// The window's input and its call, in what [`Self::query`] gave.
    pub(crate) fn call(&self, query: &Prepared) -> Result<(Plan, WindowCall)> {
        let windows = query.plan.windows();
        let (node, call) = windows.get(self.window).ok_or_else(|| {
            Diagnostic::new(format!("there is no window {}: the query has {}", self.window + 1, windows.len()))
        })?;
        Ok((node.inputs[0].clone(), call.clone()))
    }

    fn find_row(&self, condition: &str, input: &Table) -> Result<usize> {
        let text = Span::source("", condition, Language::Sql);
        let verdicts = evaluate(&self.session, &crate::language::sql::parse_term(&text)?, input.clone(), &text)?;
        verdicts.values().positions(|verdict| verdict.is_true()).exactly_one().map_err(|found| {
            Diagnostic::new(format!("{} of the window's input meet `{condition}`", plural(found.count(), "row")))
                .help("give a condition that exactly one row meets")
        })
    }
}

/// The value of `term`, which stands at `span`, on each row of `table`.
pub(crate) fn evaluate(session: &Session, term: &Term, table: Table, span: &Span) -> Result<Column> {
    let scan = Plan::scan(Arc::new(table), span);
    let expr = session.analyzer().expr(&scan, term)?;
    Ok(session.engine.table(&scan.project(vec![(Attribute::of("", &expr), expr)], span))?.column(0))
}

/// 2 is as good as 2.0, and 0.67 as good as 0.6666666666666666.
pub(super) fn same_value(typed: &str, answer: &str) -> bool {
    let typed = typed.trim().trim_matches(['\'', '"']);
    if let (Some(number), Some(right)) = (cast::parse_double(typed), cast::parse_double(answer)) {
        let digits = typed.split_once('.').map_or(0, |(_, fraction)| fraction.len()).min(9);
        return (number - right).abs() <= 0.500_001 / 10_f64.powi(if digits < 2 { 9 } else { digits as i32 });
    }
    let squeezed = |text: &str| text.to_lowercase().replace([' ', '[', ']'], "");
    squeezed(typed) == squeezed(answer) || (answer == "NULL" && typed.eq_ignore_ascii_case("none"))
}

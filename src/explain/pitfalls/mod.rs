//! Window mistakes that the user's own rows show.
//!
//! Most pitfalls are a second reading of a call: ROWS for RANGE, the ties in another order, NULLs last. One fires
//! only if that reading gives another value in some row, and the difference survives into the table that is shown.

mod columns;
mod likeness;
mod reading;
mod rules;
mod sample;
mod shown;
mod subject;
mod usage;

pub(super) use subject::stands_alone;

use foldhash::{HashMap, HashSet};
use rules::PITFALLS;
use subject::{CheckedQuery, Subject};

use crate::diagnostic::{Result, Span};
use crate::engine::Engine;
use crate::plan::{ColumnId, Expr, ExprKind, Plan};

/// A headline fits on one line of an 80-column screen.
const HEADLINE_WIDTH: usize = 70;

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    /// Such as `default-range-ties`.
    pub id: &'static str,
    /// The id of the call's output.
    pub window: ColumnId,
    pub span: Span,
    /// The row of the window's input that shows it best.
    pub row: Option<usize>,
    pub headline: String,
    /// The rows and values, and what the other reading would give.
    pub message: String,
    /// What the pitfall is, whatever the data.
    pub explanation: &'static str,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub label: String,
    /// The whole new program.
    pub text: String,
    /// For the other reading, where two are likely.
    pub other: Option<Box<Fix>>,
}

impl Fix {
    fn either(fixes: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let mut fixes = fixes.into_iter().flatten();
        fixes.next().map(|first| Self { other: fixes.next().map(Box::new), ..first })
    }
}

struct Pitfall {
    id: &'static str,
    explanation: &'static str,
    check: fn(&Subject) -> Option<Evidence>,
}

/// What a pitfall found in one call.
#[derive(Default)]
struct Evidence {
    row: Option<usize>,
    headline: String,
    message: String,
    fix: Option<Fix>,
    /// The pitfalls that would only repeat this one, and point away from its cause.
    covers: &'static [&'static str],
}

/// The pitfalls in the windows of `plan`, the most important first.
pub(crate) fn check(plan: &Plan, engine: &Engine) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (at, plan) in [plan.clone()].into_iter().chain(subqueries(plan)).enumerate() {
        match (CheckedQuery::new(&plan, engine), at) {
            (Ok(query), _) => query.subjects().for_each(|subject| findings.extend(examine(&subject))),
            (Err(error), 0) => {
                return rules::unsigned_difference(&plan, &error).map(|finding| vec![finding]).ok_or(error);
            }
            // The query did not need this subquery's answer.
            (Err(_), _) => {}
        }
    }
    engine.check_cancelled()?;
    findings.sort_by_key(|finding| (PITFALLS.iter().position(|pitfall| pitfall.id == finding.id), finding.window));
    Ok(distinct(findings))
}

/// Whether some window can change what is shown.
pub(crate) fn has_live_window(plan: &Plan) -> bool {
    let lineage = usage::Lineage::of(&plan.nodes());
    plan.windows().iter().any(|(_, call)| usage::Usage::of(call, &lineage).live)
}

/// Each finding once, though several queries show its window.
pub(crate) fn distinct(findings: Vec<Finding>) -> Vec<Finding> {
    let (mut windows, mut spans) = (HashSet::default(), HashMap::<_, Vec<Span>>::default());
    let is_new = |finding: &Finding| {
        let alike = spans.entry((finding.id, finding.message.clone())).or_default();
        let is_new =
            !alike.iter().any(|known| known.contains(&finding.span)) && windows.insert((finding.id, finding.window));
        alike.extend(is_new.then(|| finding.span.clone()));
        is_new
    };
    findings.into_iter().filter(is_new).collect()
}

/// The subqueries that can run on their own. Each counts as a table that is shown.
fn subqueries(plan: &Plan) -> Vec<Plan> {
    let standalone = |part: &Expr| match &*part.kind {
        ExprKind::Subquery(subquery) if subquery.outer.is_empty() => Some(subquery.plan.clone()),
        _ => None,
    };
    let within = |node: &Plan| node.op.parts().filter_map(standalone).collect::<Vec<_>>();
    plan.nodes().iter().flat_map(within).filter(|plan| !plan.windows().is_empty() && stands_alone(plan)).collect()
}

fn examine(subject: &Subject) -> Vec<Finding> {
    let (mut findings, mut covered) = (Vec::new(), Vec::new());
    for pitfall in PITFALLS {
        if !covered.contains(&pitfall.id)
            && let Some(Evidence { row, headline, message, fix, covers }) = (pitfall.check)(subject)
        {
            covered.extend(covers);
            findings.push(Finding {
                id: pitfall.id,
                window: subject.call.output.id,
                span: subject.call.span.clone(),
                row,
                headline: clip(&headline, HEADLINE_WIDTH),
                message,
                explanation: pitfall.explanation,
                fix,
            });
        }
    }
    findings
}

/// `text` on one line of at most `width` columns.
fn clip(text: &str, width: usize) -> String {
    let text = crate::diagnostic::printable(text);
    if textwrap::core::display_width(&text) <= width {
        return text;
    }
    let mut room = width - "...".len();
    let fits = |c: &char| {
        room.checked_sub(unicode_width::UnicodeWidthChar::width(*c).unwrap_or(0)).map(|left| room = left).is_some()
    };
    text.chars().take_while(fits).chain("...".chars()).collect()
}

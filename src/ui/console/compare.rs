//! Two windows side by side, as text.

use std::io::Write;

use itertools::Itertools;

use super::{WIDTH, emit, prose};
use crate::diagnostic::{Diagnostic, Result, printable};
use crate::explain::walk::{Picture, Stage, Twin, Walk};
use crate::session::{Prepared, Session};

/// Of a longer table, so many rows around the first difference are shown.
const MAX_ROWS: usize = 40;
const MAP_CELLS: usize = 12;

/// Sets the last window of `queries` beside the call in `other`, or without one beside its telling twin.
pub(crate) fn compare(session: &Session, queries: &[Prepared], other: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let last = queries.iter().rev().find_map(|query| Some((&query.engine, query.plan.windows().pop()?)));
    let (engine, (node, call)) = last.ok_or_else(|| {
        Diagnostic::new("the last query has no window").help("enter one first, such as rank() OVER (ORDER BY amount)")
    })?;
    let input = &node.inputs[0];
    let walk = Walk::new(engine, input, &call)?;
    let twin = match other {
        Some(text) => Twin::typed(&walk, Walk::new(engine, input, &session.window_call(text, input)?)?),
        None => Twin::telling(engine, input, &walk)?.into_iter().next().ok_or_else(|| {
            Diagnostic::new("this window has no obvious twin").help("write a second window after :compare")
        })?,
    };
    let row = twin.first_difference.unwrap_or(0);
    let start = twin.first_difference.map_or(0, |row| walk.position(row).saturating_sub(MAX_ROWS / 2));
    let start = start.min(walk.height().saturating_sub(MAX_ROWS));
    let rows = start..walk.height().min(start + MAX_ROWS);
    let picture = Picture { twin: Some(&twin), map: MAP_CELLS, ..Picture::new(&walk, Stage::Frame) };
    let extent = match rows.len() < walk.height() {
        true => format!("only showing {} of {} rows\n", rows.len(), walk.height()),
        false => String::new(),
    };
    let words = textwrap::fill(&twin.explain(&walk, row).lines().join("\n"), prose(WIDTH));
    emit(out, format_args!("{}\n\n{}{extent}\n{words}\n", printable(&call.span.one_line()), picture.sheet(rows).text()))
}

//! The walk through each window, as text or as JSON.

use std::io::Write;
use std::ops::Range;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::{TextOrJson, emit, prose};
use crate::diagnostic::{Diagnostic, Result, plural, printable};
use crate::explain::walk::{Picture, Stage, Walk};
use crate::session::Prepared;

/// How many rows one window's trace may have, and how many row numbers its JSON may list.
const MAX_ROWS: usize = 100_000;
const MAX_LISTED: usize = 10_000_000;

/// Which part to trace, by the numbers of the JSON form.
#[derive(Args, Default)]
pub(crate) struct Selection {
    /// Only this window call, counted from 0
    #[arg(long, value_name = "N")]
    pub window: Option<usize>,
    /// Only this partition, counted from 0
    #[arg(long, value_name = "N")]
    pub partition: Option<usize>,
    /// Only this row of the window's input, counted from 0
    #[arg(long, value_name = "N", conflicts_with = "partition")]
    pub row: Option<usize>,
}

pub(crate) fn trace(
    queries: &[Prepared],
    format: TextOrJson,
    selection: &Selection,
    out: &mut dyn Write,
) -> Result<()> {
    let queries =
        queries.iter().map(|query| Prepared { engine: query.engine.remembering(), ..query.clone() }).collect_vec();
    let calls =
        queries.iter().flat_map(|query| query.plan.windows().into_iter().map(move |(node, call)| (query, node, call)));
    let calls = calls.unique_by(|(_, _, call)| call.output.id).collect_vec();
    if calls.is_empty() {
        super::remark("note: there is no window here to trace");
    }
    if let Some(window) = selection.window.filter(|window| *window >= calls.len()) {
        return Err(out_of_range("window", window, calls.len()));
    }
    for (number, (query, node, call)) in
        calls.iter().enumerate().filter(|(number, _)| selection.window.is_none_or(|window| window == *number))
    {
        let walk = super::progress::during("running", || Walk::new(&query.engine, &node.inputs[0], call))?;
        let positions = selection.positions(&walk)?;
        check_size(&walk, positions.clone(), format)?;
        match format {
            TextOrJson::Text => write_text(&walk, positions, out)?,
            TextOrJson::Json => write_json(&walk, number, positions, out)?,
        }
    }
    Ok(())
}

impl Selection {
    pub(crate) fn positions(&self, walk: &Walk) -> Result<Range<usize>> {
        match (self.row, self.partition) {
            (Some(row), _) if row >= walk.height() => Err(out_of_range("row", row, walk.height())),
            (Some(row), _) => Ok(walk.position(row)..walk.position(row) + 1),
            (_, Some(number)) if number >= walk.layout.partition_count() => {
                Err(out_of_range("partition", number, walk.layout.partition_count()))
            }
            (_, Some(number)) => Ok(walk.layout.partition(number)),
            (None, None) => Ok(0..walk.height()),
        }
    }
}

pub(crate) fn out_of_range(noun: &str, number: usize, count: usize) -> Diagnostic {
    Diagnostic::new(format!("there is no {noun} {number}"))
        .help(format!("this has {}, counted from 0", plural(count, noun)))
}

fn check_size(walk: &Walk, positions: Range<usize>, format: TextOrJson) -> Result<()> {
    let listed = |position: usize| {
        let place = walk.layout.place(position);
        place.peers.len() + walk.reach(&place).map_or(0, |reach| reach.len())
    };
    let reason = match positions.len() {
        rows if rows > MAX_ROWS => format!("this trace would have {rows} rows, and the limit is {MAX_ROWS}"),
        2.. if format == TextOrJson::Json && positions.map(listed).sum::<usize>() > MAX_LISTED => {
            format!("the frames and peers of this trace would list more than {MAX_LISTED} rows")
        }
        _ => return Ok(()),
    };
    let help = format!(
        "pick one of its {} with --partition N, or a row with --row N",
        plural(walk.layout.partition_count(), "partition")
    );
    Err(Diagnostic::new(reason).at(&walk.call.span).help(help).help("`framewalk step` shows a window of any size"))
}

fn write_json(walk: &Walk, window: usize, positions: Range<usize>, out: &mut dyn Write) -> Result<()> {
    for place in positions.map(|position| walk.layout.place(position)) {
        let rows = |positions: Range<usize>| &walk.layout.rows()[positions];
        let line = json!({
            "window": window,
            "partition": place.partition_number,
            "row": walk.layout.row(place.position),
            "peers": rows(place.peers.clone()),
            "frame": walk.reach(&place).map(|reach| reach.runs().flat_map(rows).collect::<Vec<_>>()),
            "value": crate::io::write::client::json_cell(&walk.values.get(place.position), &walk.values.ty, walk.dialect().rules().notation),
        });
        emit(out, format_args!("{line}\n"))?;
    }
    Ok(())
}

fn write_text(walk: &Walk, positions: Range<usize>, out: &mut dyn Write) -> Result<()> {
    emit(out, format_args!("{}\n", printable(&walk.call.span.one_line())))?;
    walk.implied().iter().try_for_each(|(_, part)| emit(out, format_args!("  ‹{part}›\n")))?;
    emit(out, format_args!("\n{}\n", Picture::new(walk, Stage::Frame).sheet(positions.clone()).text()))?;
    for place in positions.map(|position| walk.layout.place(position)) {
        let heading = format!("#{}  ", walk.number(place.position));
        let indent = " ".repeat(heading.len());
        let lines = walk.explain_row(&place).lines().join("\n");
        emit(
            out,
            format_args!(
                "{}\n",
                textwrap::fill(&lines, prose(100).initial_indent(&heading).subsequent_indent(&indent))
            ),
        )?;
    }
    emit(out, "\n")
}

//! Which part of a program goes into a handout, and the refusal of one that is too large.

use std::collections::HashSet;
use std::ops::Range;

use clap::Args;
use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Result, plural};
use crate::explain::walk::{Stage, Step, Walk, outline};
use crate::session::Prepared;
use crate::ui::console::trace::{Selection, out_of_range};

/// How many rows a table in a handout may have.
pub(crate) const MAX_ROWS: usize = 60;

#[derive(Args, Default)]
pub(crate) struct Pick {
    #[command(flatten)]
    pub selection: Selection,
    /// Only this stage of a window [default: all, or with --row the frame]
    #[arg(long)]
    pub stage: Option<Stage>,
    /// In a picture, draw each window over time too; a page always does
    #[arg(long)]
    pub chart: bool,
}

impl Pick {
    pub(crate) fn is_everything(&self) -> bool {
        let Selection { window, partition, row } = self.selection;
        window.or(partition).or(row).is_none() && self.stage.is_none()
    }

    /// The steps of each query. Once anything is picked, those are its windows alone.
    pub(crate) fn steps<'a>(&self, queries: &'a [Prepared]) -> Result<Vec<(&'a Prepared, Vec<Step>)>> {
        if queries.is_empty() {
            return Err(Diagnostic::new("there is no table to export")
                .help("give a window expression, a SELECT, or a PySpark program that makes a DataFrame"));
        }
        let mut outlines = queries.iter().map(|query| (query, outline::steps(&query.plan))).collect_vec();
        if self.is_everything() {
            return Ok(outlines);
        }
        let calls = queries.iter().flat_map(|query| query.plan.windows());
        let ids = calls.map(|(_, call)| call.output.id).unique().collect_vec();
        let mut wanted: HashSet<_> = match self.selection.window {
            Some(number) => [*ids.get(number).ok_or_else(|| out_of_range("window", number, ids.len()))?].into(),
            None => ids.into_iter().collect(),
        };
        for (_, steps) in &mut outlines {
            steps.retain(|step| step.window().is_some_and(|call| wanted.remove(&call.output.id)));
        }
        outlines.retain(|(_, steps)| !steps.is_empty());
        if outlines.is_empty() {
            return Err(Diagnostic::new("there is no window here to pick a part of")
                .help("leave out --window, --partition, --row and --stage"));
        }
        Ok(outlines)
    }

    pub(crate) fn stages(&self) -> Vec<Stage> {
        let only = self.stage.or(self.selection.row.map(|_| Stage::Frame));
        only.map_or(Stage::ALL.to_vec(), |stage| vec![stage])
    }

    /// The positions to walk through, unless they are too many.
    pub(crate) fn positions(&self, walk: &Walk) -> Result<Range<usize>> {
        let positions = self.selection.positions(walk)?;
        if positions.len() <= MAX_ROWS {
            return Ok(positions);
        }
        let what = self.selection.partition.map_or("this window".to_owned(), |number| format!("partition {number}"));
        Err(too_large(&what, positions.len()).at(&walk.call.span).help(way_out(walk)))
    }
}

/// For a table that is not a window's. The way out is to pick a part of a window, if there is one.
pub(crate) fn too_many_rows(step: &str, rows: usize, queries: &[Prepared]) -> Diagnostic {
    let first = queries.iter().find_map(|query| Some((query, query.plan.windows().into_iter().next()?)));
    let help = match first.and_then(|(query, (node, call))| Walk::new(&query.engine, &node.inputs[0], &call).ok()) {
        Some(walk) if walk.height() <= MAX_ROWS => "export a window alone with --window 0".to_owned(),
        Some(walk) => way_out(&walk),
        None => "export a query on a smaller table".to_owned(),
    };
    too_large(&format!("the step `{step}`"), rows).help(help)
}

pub(crate) fn too_large(what: &str, rows: usize) -> Diagnostic {
    Diagnostic::new(format!("{what} has {rows} rows, and a handout takes at most {MAX_ROWS}"))
}

fn way_out(walk: &Walk) -> String {
    let partitions = plural(walk.layout.partition_count(), "partition");
    match walk.layout.partitions().position(|partition| partition.len() <= MAX_ROWS) {
        Some(number) => format!(
            "pick one of its {partitions}, as with --partition {number} for {}, or a row with --row N",
            walk.partition_name(number)
        ),
        None => "no --partition is small enough, so pick a row with --row N, or filter the rows first".to_owned(),
    }
}

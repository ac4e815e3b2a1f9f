//! Why a cell of a result has its value, or where a row of a table went, as text or as JSON.

use std::io::Write;

use itertools::Itertools;
use serde_json::json;

use super::trace::out_of_range;
use super::{TextOrJson, WIDTH, emit, prose, remark};
use crate::diagnostic::{Diagnostic, Result};
use crate::explain::lineage::Tree;
use crate::io::write::client::json_cell;
use crate::plan::same_name;
use crate::session::Prepared;

fn last(queries: &[Prepared]) -> Result<&Prepared> {
    queries
        .last()
        .ok_or_else(|| Diagnostic::new("this shows no table to explain").help("end it with a SELECT or with show()"))
}

/// `row` counts from 0, in the order in which the last result is shown.
pub(crate) fn why(
    queries: &[Prepared],
    row: usize,
    column: &str,
    format: TextOrJson,
    out: &mut dyn Write,
) -> Result<()> {
    let query = last(queries)?;
    let (plan, lineage, result) = (&query.plan, query.lineage(), query.table()?);
    let names = || plan.columns.iter().map(|column| column.name.as_str());
    let exact = names().positions(|name| name == column).collect_vec();
    let at = match if exact.is_empty() { names().positions(|name| same_name(name, column)).collect() } else { exact }[..]
    {
        [at] => at,
        [] => {
            return Err(Diagnostic::new(format!("the result has no column `{column}`")).suggest(
                column,
                "columns",
                names(),
            ));
        }
        _ => {
            return Err(Diagnostic::new(format!("the result has more than one column `{column}`"))
                .help("give them different aliases"));
        }
    };
    if row >= result.height() {
        return Err(out_of_range("row", row, result.height()));
    }
    let (value, ty, lying) =
        (result.column(at).get(row), &plan.columns[at].ty, lineage.shown_order(plan)?.of(row) as usize);
    if lineage.value(plan, &plan.columns[at].expr(&plan.span), lying)? != value {
        return Err(Diagnostic::unsupported(
            "following this value, which depends on an order that the query leaves open",
        )
        .help("give each window and LIMIT a full order"));
    }
    let tree = Tree::new(&[lineage.why(plan, at, lying)], 0);
    if format == TextOrJson::Text {
        return write_text(&tree, out);
    }
    let sources = lineage.sources(plan, at, lying)?;
    sources.gap.iter().for_each(|gap| remark(&format!("note: some sources are missing, since {gap}")));
    let value = json_cell(&value, ty, query.dialect.rules().notation);
    emit(
        out,
        format_args!(
            "{}\n",
            json!({"value": value, "sources": sources.tables, "complete": sources.gap.is_none(), "steps": steps(&tree)})
        ),
    )
}

pub(crate) fn why_not(
    queries: &[Prepared],
    row: usize,
    table: &str,
    format: TextOrJson,
    out: &mut dyn Write,
) -> Result<()> {
    let lineage = last(queries)?.lineage();
    let scans = lineage.scans();
    let own =
        scans.iter().filter(|(name, _)| same_name(name, table)).map(|(_, scan)| (scan.clone(), row)).collect_vec();
    let unknown = || {
        Diagnostic::new(format!("the query reads no stored table `{table}`")).suggest(
            table,
            "tables",
            scans.iter().map(|(name, _)| name.as_str()),
        )
    };
    let height = lineage.rows(&own.first().ok_or_else(unknown)?.0)?.height();
    if row >= height {
        return Err(out_of_range("row", row, height));
    }
    let tree = lineage.fate(&own)?;
    match format {
        TextOrJson::Text => write_text(&tree, out),
        TextOrJson::Json => emit(out, format_args!("{}\n", json!({"steps": steps(&tree)}))),
    }
}

fn steps(tree: &Tree) -> Vec<serde_json::Value> {
    let step = |line: &crate::explain::lineage::TreeLine| {
        let answer = &line.answer;
        json!({"step": answer.step, "text": answer.text, "name": answer.name, "place": answer.place, "depth": line.depth})
    };
    tree.lines.iter().map(step).collect()
}

fn write_text(tree: &Tree, out: &mut dyn Write) -> Result<()> {
    for (at, line) in tree.lines.iter().enumerate() {
        let (answer, branches) = (&line.answer, tree.branches(at));
        let place = if answer.place.is_empty() || answer.text.starts_with(&answer.place) {
            String::new()
        } else {
            format!("  ‹{}›", answer.place)
        };
        let folded = if line.is_open || answer.children.is_empty() { "" } else { " …" };
        let below = branches.replace('├', "│").replace('└', " ") + if line.is_open { "│   " } else { "    " };
        let options = prose(WIDTH + 40).initial_indent(&branches).subsequent_indent(&below);
        emit(out, format_args!("{}\n", textwrap::fill(&format!("{}{place}{folded}", answer.line()), options)))?;
    }
    Ok(())
}

//! The pitfalls of a program, as text or as JSON.

use std::io::Write;

use super::{TextOrJson, WIDTH, emit, progress, prose, remark};
use crate::diagnostic::{Result, printable};
use crate::explain::pitfalls::{self, Finding};
use crate::session::Prepared;

pub(crate) fn findings(queries: &[Prepared]) -> Result<Vec<Finding>> {
    let each = queries.iter().map(|query| pitfalls::check(&query.plan, &query.engine));
    Ok(pitfalls::distinct(each.collect::<Result<Vec<_>>>()?.concat()))
}

/// With `explain`, the text also says what each pitfall is.
pub(crate) fn lint(queries: &[Prepared], format: TextOrJson, explain: bool, out: &mut dyn Write) -> Result<()> {
    let findings = progress::during("checking", || findings(queries))?;
    if findings.is_empty() && format == TextOrJson::Text {
        remark("This data shows no pitfalls.");
    }
    findings.iter().enumerate().try_for_each(|(at, finding)| match format {
        TextOrJson::Text => emit(out, format_args!("{}{}", if at > 0 { "\n" } else { "" }, text(finding, explain))),
        TextOrJson::Json => emit(out, format_args!("{}\n", json(finding))),
    })
}

fn text(finding: &Finding, explain: bool) -> String {
    let paragraphs = [
        Some(format!("{}: {}", finding.span.place(), printable(&finding.span.one_line()))),
        Some(finding.message.clone()),
        finding.fix.as_ref().map(|fix| format!("fix: {}", fix.label)),
        finding.fix.as_ref().and_then(|fix| fix.other.as_ref()).map(|fix| format!("or: {}", fix.label)),
        explain.then(|| format!("why: {}", finding.explanation)),
    ];
    let indented = prose(WIDTH).initial_indent("  ").subsequent_indent("  ");
    let body = paragraphs.into_iter().flatten().map(|text| textwrap::fill(&text, &indented) + "\n");
    format!("{}: {}\n{}", finding.id, finding.headline, body.collect::<String>())
}

fn json(finding: &Finding) -> serde_json::Value {
    serde_json::json!({
        "pitfall": finding.id,
        "message": finding.message,
        "headline": finding.headline,
        "line": finding.span.line(),
        "cell": finding.span.cell().map(|(number, _)| number),
        "call": finding.span.text(),
        "row": finding.row,
        "fix": finding.fix.as_ref().map(|fix| serde_json::json!({"label": fix.label, "program": fix.text})),
        "other_fix": finding.fix.as_ref().and_then(|fix| fix.other.as_ref()).map(|fix| serde_json::json!({"label": fix.label, "program": fix.text})),
    })
}

//! `framewalk lint`.

use std::io::Write;

use clap::Args;

use super::input::Input;
use crate::console::{TextOrJson, emit, remark};
use crate::diagnostic::{Result, printable};
use crate::pitfalls::{self, Finding};

/// The width to which prose is wrapped.
pub const WIDTH: usize = 80;

#[derive(Args)]
pub struct Lint {
    #[command(flatten)]
    input: Input,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    /// Also say what each pitfall is, and how to avoid it
    #[arg(long)]
    explain: bool,
}

impl Lint {
    pub fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let (mut session, program) = self.input.open()?;
        let mut findings = Vec::new();
        for query in session.queries(&program)? {
            findings.extend(pitfalls::check(&query.plan, &query.engine)?);
        }
        if findings.is_empty() && matches!(self.format, TextOrJson::Text) {
            remark("This data shows no pitfalls.");
        }
        for (at, finding) in pitfalls::distinct(findings).iter().enumerate() {
            match self.format {
                TextOrJson::Text => {
                    emit(out, format_args!("{}{}", if at > 0 { "\n" } else { "" }, self.text(finding)))?
                }
                TextOrJson::Json => emit(out, format_args!("{}\n", json(finding)))?,
            }
        }
        Ok(())
    }

    fn text(&self, finding: &Finding) -> String {
        let paragraphs = [
            Some(format!("line {}: {}", line(finding), printable(&finding.span.one_line()))),
            Some(finding.message.clone()),
            finding.fix.as_ref().map(|fix| format!("fix: {}", fix.label)),
            self.explain.then(|| format!("why: {}", finding.explanation)),
        ];
        let indented = textwrap::Options::new(WIDTH)
            .initial_indent("  ")
            .subsequent_indent("  ")
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .word_separator(textwrap::WordSeparator::AsciiSpace);
        let body = paragraphs.into_iter().flatten().map(|text| textwrap::fill(&text, &indented) + "\n");
        format!("{}: {}\n{}", finding.id, finding.headline, body.collect::<String>())
    }
}

fn line(finding: &Finding) -> usize {
    finding.span.whole_text()[..finding.span.range().start].matches('\n').count() + 1
}

fn json(finding: &Finding) -> serde_json::Value {
    serde_json::json!({
        "pitfall": finding.id,
        "message": finding.message,
        "headline": finding.headline,
        "line": line(finding),
        "call": finding.span.text(),
        "row": finding.row,
        "fix": finding.fix.as_ref().map(|fix| serde_json::json!({"label": fix.label, "program": fix.text})),
    })
}

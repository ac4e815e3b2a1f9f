//! Reads a program, and turns each kind of notebook into the one text of [`crate::language::notebook`].

use std::io::BufReader;
use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;

use super::{inputs, read_text, unreadable};
use crate::diagnostic::{CELL_MARK, Diagnostic, Result};

/// All other fields, the stored outputs among them, are read past.
#[derive(Deserialize)]
struct Jupyter {
    cells: Vec<JupyterCell>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
struct Metadata {
    kernelspec: Option<Kernel>,
    #[serde(rename = "application/vnd.databricks.v1+notebook")]
    databricks: Option<Kernel>,
}

#[derive(Deserialize)]
struct Kernel {
    language: Option<String>,
}

#[derive(Deserialize)]
struct JupyterCell {
    cell_type: String,
    source: Lines,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a cell's source is neither a text nor a list of lines")]
enum Lines {
    Joined(String),
    Apart(Vec<String>),
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub(crate) fn is_program_file(path: &Path) -> bool {
    ["sql", "py", "ipynb"].iter().any(|extension| has_extension(path, extension))
}

/// Whether [`read`] gives the file's own text, so that the text can be saved in its place.
pub(crate) fn is_plain_file(path: &Path) -> bool {
    !has_extension(path, "ipynb") && read_text(path).is_ok_and(|text| converted(&text).is_none())
}

/// The text to run for a file.
pub(crate) fn read(path: &Path) -> Result<String> {
    let name = path.display().to_string();
    if !has_extension(path, "ipynb") {
        return of_text(&name, &read_text(path)?);
    }
    inputs::add(path);
    let file = std::fs::File::open(path).map_err(|error| unreadable(path, error).help("check the path"))?;
    jupyter(&name, serde_json::from_reader(BufReader::new(file)))
}

/// The same for what was pasted or piped.
pub(crate) fn of_text(name: &str, text: &str) -> Result<String> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if text.trim_start().starts_with('{') && text.contains("\"cell_type\"") {
        return jupyter(name, serde_json::from_str(text));
    }
    Ok(converted(text).unwrap_or_else(|| text.to_owned()))
}

fn jupyter(name: &str, read: serde_json::Result<Jupyter>) -> Result<String> {
    let broken = |error| unreadable(Path::new(name), error).help("open it in Jupyter or Databricks, and save it again");
    let Jupyter { cells, metadata } = read.map_err(broken)?;
    let language = [metadata.databricks, metadata.kernelspec].into_iter().find_map(|kernel| kernel?.language);
    let tag = match language.unwrap_or_default().to_lowercase().as_str() {
        "sql" => " [sql]",
        other if other.is_empty() || other.starts_with("py") => "",
        other => {
            return Err(Diagnostic::unsupported(format!("a notebook in {other}")).help("give one in Python or SQL"));
        }
    };
    let cell = |cell: JupyterCell| {
        let source = match cell.source {
            Lines::Joined(text) => text,
            Lines::Apart(lines) => lines.concat(),
        };
        if cell.cell_type != "code" {
            return format!("{CELL_MARK} [markdown]\n# {}\n", heading(&source));
        }
        // A mark inside a cell would change the numbers of the later ones.
        let line = |line: &str| if line.starts_with(CELL_MARK) { format!("#{line}\n") } else { format!("{line}\n") };
        format!("{CELL_MARK}{tag}\n{}", source.lines().map(line).join(""))
    };
    Ok(cells.into_iter().map(cell).collect())
}

/// Markdown can hold whole pictures, so only its start is kept.
fn heading(markdown: &str) -> String {
    let first = markdown.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    first.trim_start_matches(['#', '%', ' ']).chars().take(70).collect()
}

/// Each line keeps its number.
fn converted(text: &str) -> Option<String> {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty())?;
    match first.strip_suffix(" Databricks notebook source") {
        Some(comment @ ("#" | "--")) => Some(databricks(text, comment)),
        _ if text.lines().any(|line| line.starts_with("# MAGIC %")) => Some(databricks(text, "#")),
        _ if text.lines().any(|line| line.starts_with("-- MAGIC %")) => Some(databricks(text, "--")),
        _ if text.lines().any(|line| line == "-- COMMAND ----------") => Some(databricks(text, "--")),
        _ => is_transcript(text).then(|| transcript(text)),
    }
}

fn databricks(text: &str, comment: &str) -> String {
    let mark = format!("{CELL_MARK}{}", if comment == "--" { " [sql]" } else { "" });
    let (mut lines, mut is_markdown) = (Vec::<String>::new(), false);
    for line in text.lines() {
        let remark = line.strip_prefix(comment).map_or("", str::trim_start);
        let is_cell_start = lines.last() == Some(&mark);
        if remark.starts_with("COMMAND ---") || remark.trim_end() == "Databricks notebook source" {
            is_markdown = false;
            lines.push(mark.clone());
        } else if is_cell_start && (line.trim().is_empty() || remark.starts_with("DBTITLE ")) {
            // The cell's own first line comes after these.
            lines.insert(lines.len() - 1, String::new());
        } else if let Some(code) = remark.strip_prefix("MAGIC") {
            let code = code.strip_prefix(' ').unwrap_or(code);
            lines.push(if is_markdown { format!("# {}", heading(code)) } else { code.to_owned() });
            is_markdown |= code.starts_with("%md");
        } else {
            lines.push(line.to_owned());
        }
    }
    let unmarked = (comment == "--" && lines.iter().find(|line| !line.is_empty()).is_none_or(|line| *line != mark))
        .then_some(mark);
    unmarked.into_iter().chain(lines).map(|line| line + "\n").collect()
}

/// A program can have `>>>` in a docstring, and a transcript can start with the shell's banner.
fn is_transcript(text: &str) -> bool {
    let Some(at) = text.lines().position(|line| line.trim_start().starts_with(">>> ")) else { return false };
    !text.lines().take(at).any(|line| line.contains("\"\"\"") || line.contains("'''"))
        && !crate::language::sql::starts_statement(text)
}

/// What was printed becomes comments.
fn transcript(text: &str) -> String {
    let mut is_typing = false;
    let line = |line: &str| {
        let typed =
            line.trim_start().strip_prefix(">>>").or(line.trim_start().strip_prefix("...").filter(|_| is_typing));
        is_typing = typed.is_some();
        match typed.map(|code| code.strip_prefix(' ').unwrap_or(code)) {
            Some("exit()" | "quit()") => "\n".to_owned(),
            Some(code) => format!("{code}\n"),
            None => format!("#  {line}").trim_end().to_owned() + "\n",
        }
    };
    text.lines().map(line).collect()
}

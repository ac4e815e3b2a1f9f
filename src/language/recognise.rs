//! Tells SQL from PySpark, also when the text has a mistake in it.

use std::ops::Range;

use super::{pyspark, sql};
use crate::diagnostic::{DialectName, Language};

/// `is_variable` says whether a word is a name that Python knows.
pub(crate) fn recognise(text: &str, is_variable: impl Fn(&str) -> bool) -> Language {
    let text = text.trim_start();
    // MySQL has Python's comments, and LeetCode starts each answer with one.
    let code = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    if text.starts_with('#')
        && (code.starts_with("--")
            || code.starts_with("/*")
            || sql::starts_statement(code.trim_start_matches('('))
            || (has_over_clause(code) && !has_method_call(code)))
        && !pyspark::parses(text)
        && !code.contains("import")
        && !code.ends_with(':')
    {
        return Language::Sql;
    }
    if text.starts_with("--") || text.starts_with("/*") || text.starts_with("\\restrict") {
        return Language::Sql;
    }
    let inner = text.trim_start_matches(|c: char| c == '(' || c.is_whitespace());
    let (word, rest) = inner.split_at(inner.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(inner.len()));
    let line = rest.lines().next().unwrap_or_default().trim();
    let assigns = line.split_once('=').is_some_and(|(targets, _)| {
        targets.is_empty() || (targets.starts_with([',', ':', '[', '+']) && pyspark::parses(text))
    });
    let python_statement = text.starts_with(['#', '%', '!', '@', '[', '{'])
        || text.starts_with("\"\"\"")
        || text.starts_with("'''")
        || ["import", "def", "for", "while", "try", "class", "print", "display", "assert", "del"].contains(&word)
        || (word == "from" && line.contains("import"))
        || (["if", "with"].contains(&word) && (line.ends_with(':') || (line.contains(':') && pyspark::parses(text))))
        || (assigns && !has_over_clause(line));
    if python_statement {
        return Language::PySpark;
    }
    if (sql::starts_statement(word) && !line.starts_with('.')) || (has_over_clause(text) && !has_method_call(text)) {
        return Language::Sql;
    }
    let python_name = ["F", "f", "Window", "spark", "col", "lit", "len"].contains(&word) || is_variable(word);
    if python_name || has_method_call(text) || (line.starts_with('.') && pyspark::parses(text) && !text.contains(' ')) {
        Language::PySpark
    } else {
        Language::Sql
    }
}

/// The dialect that a first line such as `-- dialect: mysql` names, and the bytes of its name. LeetCode's
/// `# Write your MySQL query statement below` names one too.
pub(crate) fn named_dialect(text: &str) -> Option<(DialectName, Range<usize>)> {
    let line = text.trim_start().lines().next()?.trim_end();
    let comment = line.strip_prefix("--").or(line.strip_prefix('#'))?.trim_start();
    let declared = comment.split_once(':').filter(|(key, _)| key.trim().eq_ignore_ascii_case("dialect"));
    let rest = declared.map(|(_, name)| name.trim_start()).or(comment.strip_prefix("Write your "))?;
    let name = rest.strip_suffix(" query statement below").unwrap_or(rest);
    let start = text.len() - text.trim_start().len() + line.len() - rest.len();
    Some((clap::ValueEnum::from_str(name, true).ok()?, start..start + name.len()))
}

/// `) OVER`, as against `.over(`.
fn has_over_clause(text: &str) -> bool {
    let text = text.to_lowercase();
    text.match_indices("over")
        .any(|(at, _)| text[..at].trim_end().ends_with(')') || text[..at].trim_end().ends_with(" nulls"))
}

/// `.name(`, which SQL has no use for.
fn has_method_call(text: &str) -> bool {
    text.split('.').skip(1).any(|rest| {
        rest.starts_with(char::is_alphabetic)
            && rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with('(')
    })
}

//! What people type out of habit from psql, mysql, Spark's shells and Python.

/// The command that does the same, without its colon.
pub(super) fn command(entry: &str) -> Option<String> {
    let entry = entry.trim().trim_end_matches(';').trim_end();
    let (lower, words) = (entry.to_lowercase(), entry.split_whitespace().collect::<Vec<_>>());
    let table = || words.last().map(|name| format!("tables {}", name.trim_matches(['`', '"'])));
    match lower.split_whitespace().collect::<Vec<_>>()[..] {
        ["exit" | "quit" | "exit()" | "quit()" | "\\q"] => Some("quit".to_owned()),
        ["help" | "help()" | "?" | "\\?" | "\\h"] => Some("help".to_owned()),
        ["show", "tables"] | ["\\dt" | "\\dt+" | "\\d" | ".tables" | "spark.catalog.listtables()"] => {
            Some("tables".to_owned())
        }
        ["describe" | "desc" | "\\d" | "\\d+" | "\\dt", _]
        | ["describe" | "desc", "table", _]
        | ["show", "columns", "from" | "in", _] => table(),
        ["\\h" | "help", function] => Some(format!("help {function}")),
        _ if let Some(name) = entry.strip_prefix("help(").and_then(|rest| rest.strip_suffix(')')) => {
            Some(format!("help {}", name.rsplit('.').next()?.trim_matches(['"', '\''])))
        }
        _ => {
            let (frame, arguments) = entry.rsplit_once(".explain(")?;
            let is_last = arguments.strip_suffix(')').is_some_and(|arguments| !arguments.contains([')', '\n']));
            is_last.then(|| format!("explain {frame}")).filter(|_| crate::language::pyspark::parses(frame))
        }
    }
}

//! The user's own text editor.

use std::process::Command;

use crate::diagnostic::{Diagnostic, Result, Span};

/// Runs `$VISUAL` or `$EDITOR` on a copy of `text`, and gives what it saved.
pub(crate) fn edit(text: &Span) -> Result<String> {
    let chosen =
        ["VISUAL", "EDITOR"].into_iter().find_map(|name| std::env::var(name).ok().filter(|set| !set.is_empty()));
    let command = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
    let failed = |reason: &dyn std::fmt::Display| {
        Diagnostic::new(format!("`{command}` failed ({reason})")).help("set EDITOR to the command of your editor")
    };
    let words = shlex::split(&command).unwrap_or_default();
    let (program, arguments) = words.split_first().ok_or_else(|| failed(&"it is not a command"))?;
    let folder = tempfile::tempdir().map_err(|error| failed(&error))?;
    let path = folder.path().join(text.language.pick("answer.sql", "answer.py"));
    std::fs::write(&path, format!("{}\n", text.text())).map_err(|error| failed(&error))?;
    let status = Command::new(program).args(arguments).arg(&path).status().map_err(|error| failed(&error))?;
    if status.success() { crate::io::read_text(&path) } else { Err(failed(&status)) }
}

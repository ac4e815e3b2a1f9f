//! OVER where it cannot stand.

use std::ops::Range;

use super::mistakes::syntax;
use super::tokens::Tokens;
use crate::diagnostic::Diagnostic;

const MESSAGE: &str = "OVER goes straight after a function's closing parenthesis";

/// The error for a statement that cannot be read at token `at`, if that is because of an OVER there.
pub(super) fn find(tokens: &Tokens, range: &Range<usize>, at: usize) -> Option<Diagnostic> {
    let is_loose = |over: &usize| tokens.spells(*over, "OVER") && *over > range.start && tokens.word(over - 1) != ")";
    let over = [at, at.checked_sub(1)?].into_iter().find(is_loose).filter(|over| !tokens.spells(over - 1, "NULLS"))?;
    let end = tokens.skip_parentheses(over + 1).max(over + 2).min(range.end);
    let (window, before) = (tokens.span(over..end), tokens.span(over - 1..over));
    let error = |help: &str| syntax(MESSAGE.to_owned(), &tokens.span(over..over + 1), help);
    let call_end = [3, 2]
        .into_iter()
        .filter_map(|back| over.checked_sub(back))
        .find(|end| tokens.word(*end) == ")" && (end + 2 == over || tokens.spells(end + 1, "AS")));
    let opener = (range.start + 1..over).rfind(|opener| tokens.skip_parentheses(*opener) == end + 1);
    let function =
        |at: usize| tokens.dialect().rules().function(&tokens.word(at).to_lowercase()).map(|(entry, _)| entry);
    Some(if let Some(call_end) = call_end {
        let alias = tokens.span(call_end + 1..over);
        let mended = format!("{} {}", window.text(), alias.text());
        error("put the alias last, after the window").mend(&alias.to(&window), mended)
    } else if function(over - 1).is_some_and(|entry| entry.params.is_empty()) {
        error(&format!("write {}() OVER", before.text())).mend(&before, format!("{}()", before.text()))
    } else if opener.and_then(|opener| function(opener - 1)).is_some_and(|entry| entry.function.takes_window()) {
        let mended = format!("{}) {}", before.text(), window.text());
        error("close the call first, as in sum(amount) OVER (...)").mend(&tokens.span(over - 1..end + 1), mended)
    } else {
        error("put a function around the column, as in sum(amount) OVER (...)")
    })
}

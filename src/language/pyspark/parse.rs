//! Text to Python's syntax tree.

use ruff_python_ast::Stmt;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, ParseOptions, lexer};

use super::exception::raise;
use super::limits;
use crate::diagnostic::exception::ExceptionKind::SyntaxError;
use crate::diagnostic::{Result, Span};

/// Reads a notebook's `%` and `!` lines too, so that they can be skipped.
pub(crate) fn program(source: &Span) -> Result<Vec<Stmt>> {
    check_depth(source.text())?;
    let parsed = ruff_python_parser::parse(source.text(), ParseOptions::from(Mode::Ipython)).map_err(|error| {
        let reason = error.error.to_string();
        let help = if reason.contains("indent") {
            "line up the statements of a block, and put a chain that runs over several lines in parentheses"
        } else if reason.contains("continuation") {
            "nothing may follow a backslash on its line, not even a space or a comment"
        } else {
            "check the brackets, quotes and commas up to here; a chain over several lines needs parentheses around it"
        };
        raise(SyntaxError, reason).at(&source.slice(error.location.into())).help(help)
    })?;
    Ok(parsed.into_syntax().module().into_iter().flat_map(|module| module.body).collect())
}

/// The parser has no limit of its own, and whatever walks or drops its tree recurses as deep as that is.
fn check_depth(text: &str) -> Result<()> {
    let mut tokens = lexer::lex(text, Mode::Ipython);
    // The length of the chain at each open bracket, and of the one at hand.
    let (mut open, mut chain, mut indents, mut lambdas) = (Vec::new(), 0, 0usize, 0);
    loop {
        match tokens.next_token() {
            TokenKind::EndOfFile => return Ok(()),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                chain += 1;
                open.push(chain);
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => chain = open.pop().unwrap_or(chain),
            TokenKind::Comma => chain = open.last().copied().unwrap_or(0),
            TokenKind::Newline | TokenKind::Semi => (chain, lambdas) = (0, 0),
            TokenKind::Indent => indents += 1,
            TokenKind::Dedent => indents = indents.saturating_sub(1),
            // The commas between a lambda's parameters end no chain.
            TokenKind::Lambda => lambdas += 1,
            kind if kind.is_operator() || kind.is_keyword() => chain += 1,
            _ => {}
        }
        limits::NESTING.check(open.len().max(indents))?;
        limits::CHAIN.check(chain + lambdas)?;
    }
}

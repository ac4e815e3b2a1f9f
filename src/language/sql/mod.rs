//! SQL to syntax, in the dialect that its span names. sqlparser reads the grammar, and its trees go no further than this module.

mod call;
mod grammar;
mod literal;
mod misplaced_over;
mod mistakes;
mod pipe;
mod query;
mod respell;
mod server;
mod statement;
mod table;
mod term;
mod tokens;
mod types;

pub(crate) use server::words::is_reserved;
use sqlparser::ast;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;
use tokens::Tokens;

use crate::diagnostic::{DialectName, ErrorKind, Language, Result, Span};
use crate::plan::syntax::{Statement, Term, WindowTerm};
use crate::value::{Collation, Field, Type};
pub(crate) use table::UNNAMED;

/// The statements of a program, each with its span.
pub(crate) fn parse(text: &Span) -> Result<Vec<(Statement, Span)>> {
    let tokens = Tokens::read(text)?;
    let mut lowering = Lowering::new(&tokens);
    tokens.statements().into_iter().map(|range| Ok((lowering.statement(range.clone())?, tokens.span(range)))).collect()
}

/// Where each statement stands, also one that framewalk cannot read.
pub(crate) fn statements(text: &Span) -> Result<Vec<Span>> {
    let tokens = Tokens::read(text)?;
    Ok(tokens.statements().into_iter().map(|range| tokens.span(range)).collect())
}

/// One item of a select list, as in `F.expr` and `selectExpr`: an expression, perhaps with an alias, or a `*`.
pub(crate) fn parse_term(text: &Span) -> Result<Term> {
    let tokens = Tokens::read(text)?;
    Lowering::new(&tokens).item(&tokens.parse(tokens.all(), Parser::parse_select_item)?)
}

/// Where the parameters of a statement stand: each `:name` and `?`.
pub(crate) fn markers(text: &Span) -> Result<Vec<std::ops::Range<usize>>> {
    Ok(Tokens::read(text)?.markers())
}

/// A type such as `decimal(8,2)` or `array<int>`.
pub(crate) fn parse_type(text: &Span) -> Result<Type> {
    let tokens = Tokens::read(text)?;
    tokens.parse(tokens.all(), Parser::parse_data_type).and_then(|ty| types::lower(&ty)).map_err(|error| error.at(text))
}

/// A schema such as `id INT, name: string` or `struct<id:int>`.
pub(crate) fn parse_fields(text: &Span) -> Result<Vec<Field>> {
    if let Ok(Type::Struct(fields)) = parse_type(text) {
        return Ok(fields.to_vec());
    }
    let field = |parser: &mut Parser| -> Result<(ast::Ident, ast::DataType, bool), ParserError> {
        use sqlparser::keywords::Keyword::{NOT, NULL};
        let name = parser.parse_identifier()?;
        let _optional_colon = parser.consume_token(&Token::Colon);
        Ok((name, parser.parse_data_type()?, !parser.parse_keywords(&[NOT, NULL])))
    };
    let tokens = Tokens::read(text)?;
    let fields = tokens.parse(tokens.all(), |parser| parser.parse_comma_separated(field))?;
    let lower = |(name, ty, nullable): (ast::Ident, _, _)| {
        Ok(Field { name: name.value, ty: types::lower(&ty).map_err(|error| error.at(text))?, nullable })
    };
    fields.into_iter().map(lower).collect()
}

/// Whether the first word of `text` begins a SQL statement.
pub(crate) fn starts_statement(text: &str) -> bool {
    let word = text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    statement::STATEMENT_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether a REPL has read enough: the text ends with `;`, or is a bare expression with nothing left open.
pub(crate) fn is_complete(text: &str, dialect: DialectName) -> bool {
    let is_open = |kind| matches!(kind, Some(ErrorKind::UnclosedQuote | ErrorKind::UnclosedComment));
    Tokens::read(&Span::source("", text, Language::Sql).in_dialect(dialect))
        .map_or_else(|error| !is_open(error.kind), |tokens| tokens.is_complete())
}

/// Turns one text's sqlparser trees into syntax.
struct Lowering<'a> {
    tokens: &'a Tokens,
    /// The WINDOW clause of the SELECT at hand.
    windows: Vec<(String, WindowTerm)>,
    depth: usize,
    /// The one that USE has named.
    database: String,
    /// The default collation of each of MySQL's databases, and after a dot, of each table.
    collations: std::collections::HashMap<String, Collation>,
}

impl<'a> Lowering<'a> {
    fn new(tokens: &'a Tokens) -> Self {
        Self { tokens, windows: Vec::new(), depth: 0, database: String::new(), collations: Default::default() }
    }

    fn dialect(&self) -> DialectName {
        self.tokens.dialect()
    }

    fn is_spark(&self) -> bool {
        self.dialect().is_spark()
    }

    /// Runs one level of a recursive descent. A long chain such as `a + b + ...` passes the parser's own limit.
    fn nested<T>(&mut self, descend: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        crate::plan::limits::check_depth(self.depth + 1)?;
        self.depth += 1;
        let result = descend(self);
        self.depth -= 1;
        result
    }
}

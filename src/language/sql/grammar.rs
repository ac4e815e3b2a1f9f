//! sqlparser's Spark dialect, with what that lacks.

use std::any::TypeId;

use sqlparser::ast::{self, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, SelectItem, UnaryOperator};
use sqlparser::dialect::{DatabricksDialect, Dialect, Precedence, SparkSqlDialect};
use sqlparser::keywords::{self, Keyword};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

#[derive(Debug)]
pub(crate) struct SparkGrammar;

macro_rules! supports {
    ($($feature:ident),*) => {$(
        fn $feature(&self) -> bool {
            true
        }
    )*};
}

impl Dialect for SparkGrammar {
    /// The parser reads `array(...)`, `exists(...)` and `struct<...>` as Spark does only for this dialect.
    fn dialect(&self) -> TypeId {
        TypeId::of::<DatabricksDialect>()
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        c == '`'
    }

    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || c == '_'
    }

    fn is_reserved_for_identifier(&self, _: Keyword) -> bool {
        false
    }

    /// Spark reserves no word, so one that stands last in an item is its alias.
    fn is_column_alias(&self, keyword: &Keyword, parser: &mut Parser) -> bool {
        let ends_item = parser.peek_token_ref().token == Token::Comma || parser.peek_keyword(Keyword::FROM);
        (ends_item && *keyword != Keyword::DISTINCT)
            || matches!(keyword, Keyword::END | Keyword::TOP | Keyword::VIEW)
            || !keywords::RESERVED_FOR_COLUMN_ALIAS.contains(keyword)
    }

    fn is_table_alias(&self, keyword: &Keyword, _: &mut Parser) -> bool {
        use Keyword::*;
        matches!(keyword, TOP | START | OPEN | SAMPLE | OUTPUT | FORMAT | SETTINGS)
            || !keywords::RESERVED_FOR_TABLE_ALIAS.contains(keyword)
    }

    fn supports_string_literal_column_alias(&self, _: bool) -> bool {
        false
    }

    fn supports_string_literal_table_alias(&self, _: bool) -> bool {
        false
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        // `~` binds like a sign in Spark, and like `+` in the parser.
        if parser.consume_token(&Token::Tilde) {
            let operand = parser.parse_subexpr(self.prec_value(Precedence::MulDivModOp));
            return Some(operand.map(|expr| Expr::UnaryOp { op: UnaryOperator::BitwiseNot, expr: Box::new(expr) }));
        }
        // The sign is part of a number, and so binds more tightly than `::`.
        if matches!(parser.peek_tokens(), [Token::Minus, Token::Number(..)]) {
            parser.advance_token();
            let number = parser.parse_value().map(Expr::Value);
            return Some(number.map(|number| Expr::UnaryOp { op: UnaryOperator::Minus, expr: Box::new(number) }));
        }
        parser.peek_keyword(Keyword::STRUCT).then(|| parse_struct(parser))
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        use Keyword::*;
        // `||` binds like `+` in Spark, and like `*` in the parser: `1 || 2 * 3` is '16'.
        if parser.peek_token_ref().token == Token::StringConcat {
            return Some(Ok(self.prec_value(Precedence::PlusMinus)));
        }
        // Operators of other databases, which in Spark are plain names.
        parser.peek_one_of_keywords(&[MEMBER, MATCH, OPERATOR, OVERLAPS]).map(|_| Ok(self.prec_unknown()))
    }

    fn parse_infix(&self, parser: &mut Parser, left: &Expr, precedence: u8) -> Option<Result<Expr, ParserError>> {
        SparkSqlDialect.parse_infix(parser, left, precedence)
    }

    supports!(
        require_interval_qualifier,
        supports_bang_not_operator,
        supports_comma_separated_trim,
        supports_comparison_in_between_low_bound,
        supports_create_table_using,
        supports_cross_join_constraint,
        supports_cte_without_as,
        supports_filter_during_aggregation,
        supports_from_first_select,
        supports_group_by_expr,
        supports_group_by_with_modifier,
        supports_interval_options,
        supports_lambda_functions,
        supports_long_type_as_bigint,
        supports_map_literal_with_angle_brackets,
        supports_nested_comments,
        supports_pipe_operator,
        supports_select_item_multi_column_alias,
        supports_select_wildcard_except,
        supports_string_literal_backslash_escape,
        supports_struct_literal,
        supports_values_as_table_factor,
        supports_window_clause_named_window_reference,
        supports_window_function_null_treatment_arg,
        allow_extract_custom,
        allow_extract_single_quotes
    );
}

/// `struct(a, b AS c, d e)` is a plain call whose arguments are the items of a select list.
fn parse_struct(parser: &mut Parser) -> Result<Expr, ParserError> {
    let name = parser.parse_object_name(false)?;
    parser.expect_token(&Token::LParen)?;
    let argument = |parser: &mut Parser| {
        Ok(FunctionArg::Unnamed(match parser.parse_select_item()? {
            SelectItem::UnnamedExpr(expr) => FunctionArgExpr::Expr(expr),
            SelectItem::ExprWithAlias { expr, alias } => {
                FunctionArgExpr::Expr(Expr::Named { expr: Box::new(expr), name: alias })
            }
            SelectItem::Wildcard(options) if options.opt_except.is_none() => FunctionArgExpr::Wildcard,
            SelectItem::QualifiedWildcard(ast::SelectItemQualifiedWildcardKind::ObjectName(table), options)
                if options.opt_except.is_none() =>
            {
                FunctionArgExpr::QualifiedWildcard(table)
            }
            _ => return parser.expected("a value, perhaps with a name", parser.peek_token()),
        }))
    };
    let args = parser.parse_comma_separated0(argument, Token::RParen)?;
    parser.expect_token(&Token::RParen)?;
    Ok(Expr::Function(ast::Function {
        name,
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args: FunctionArguments::List(ast::FunctionArgumentList {
            duplicate_treatment: None,
            args,
            clauses: Vec::new(),
        }),
        within_group: Vec::new(),
        filter: None,
        null_treatment: None,
        over: None,
    }))
}

//! sqlparser's Spark dialect, with what that lacks.

use std::any::TypeId;

use sqlparser::ast::{Expr, UnaryOperator};
use sqlparser::dialect::{DatabricksDialect, Dialect, Precedence, SparkSqlDialect};
use sqlparser::keywords::{self, Keyword};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

#[derive(Debug)]
pub(crate) struct Spark;

macro_rules! supports {
    ($($feature:ident),*) => {$(
        fn $feature(&self) -> bool {
            true
        }
    )*};
}

impl Dialect for Spark {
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

    fn is_column_alias(&self, keyword: &Keyword, _: &mut Parser) -> bool {
        matches!(keyword, Keyword::END | Keyword::TOP | Keyword::VIEW)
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

    /// `struct(a, b AS c)` is a plain call. Only the type `struct<...>` needs the parser's support for structs.
    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        // `~` binds like a sign in Spark, and like `+` in the parser.
        if parser.consume_token(&Token::Tilde) {
            let operand = parser.parse_subexpr(self.prec_value(Precedence::MulDivModOp));
            return Some(operand.map(|expr| Expr::UnaryOp { op: UnaryOperator::BitwiseNot, expr: Box::new(expr) }));
        }
        parser.peek_keyword(Keyword::STRUCT).then(|| {
            let name = parser.parse_object_name(false)?;
            parser.parse_function(name)
        })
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
        supports_aliased_function_args,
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

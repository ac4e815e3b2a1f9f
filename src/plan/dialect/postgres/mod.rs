//! PostgreSQL 18, with text sorted as in en_US and the time zone UTC.

mod aggregates;
mod casts;
mod dates;
mod numbers;
mod operators;
mod texts;

use super::{Dependence, HavingScope};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind};
use crate::plan::catalog::{Accepts, Function};
use crate::plan::dialect::{Dialect, Meeting, Rules};
use crate::plan::{CastMode, Expr, ExprKind, NullOrder, OnFault, SubqueryKind};
use crate::value::{Notation, Type};

pub(crate) static POSTGRES: &dyn Dialect = &Postgres;

struct Postgres;

static RULES: Rules = Rules {
    name: DialectName::Postgres,
    notation: Notation::Postgres,
    null_order: NullOrder::Largest,
    families: &[
        ("Window functions and aggregates", aggregates::ENTRIES),
        ("Operators and conditionals", operators::ENTRIES),
        ("Arithmetic and rounding", numbers::ENTRIES),
        ("Dates and times", dates::ENTRIES),
        ("Text and arrays", texts::ENTRIES),
    ],
    error_class,
    standard: true,
    case_sensitive: true,
    aliases_in_expressions: false,
    having: HavingScope::Columns,
    dependence: Dependence::PrimaryKey,
    distinct_column_names: false,
    open_ended_ranges: true,
};

/// Functions of other databases, and PostgreSQL's way to do the same.
const FOREIGN: &[(&str, &str)] = &[
    ("ifnull nvl isnull", "coalesce(a, b)"),
    ("if iif iff", "CASE WHEN condition THEN a ELSE b END"),
    ("year month day quarter hour minute week dayofweek weekofyear datepart", "extract(year FROM day)"),
    ("datediff date_diff timestampdiff", "later - earlier, which for two dates is a number of days"),
    ("dateadd date_sub adddate subdate add_months timestampadd", "day + 7, or day + INTERVAL '1 month'"),
    ("date_format strftime dayname monthname datename", "to_char(day, 'YYYY-MM')"),
    ("str_to_date", "to_date(text, 'DD/MM/YYYY')"),
    ("last_day eomonth", "date_trunc('month', day) + INTERVAL '1 month - 1 day'"),
    ("curdate getdate", "current_date"),
    ("group_concat listagg", "string_agg(name, ',' ORDER BY name)"),
    ("collect_list collect_set", "array_agg(x)"),
    ("median percentile", "percentile_cont(0.5) WITHIN GROUP (ORDER BY x)"),
    ("first last", "first_value(x) OVER (...) or last_value(x) OVER (...)"),
    ("count_if countif", "count(*) FILTER (WHERE condition)"),
    ("try_divide safe_divide", "a / nullif(b, 0)"),
    ("std stdev", "stddev(x)"),
    ("instr locate charindex", "strpos(text, part)"),
    ("len", "length(text)"),
    ("truncate", "trunc(x, 2)"),
    ("explode sequence", "unnest(array), or generate_series(first, last)"),
];

impl Dialect for Postgres {
    fn rules(&self) -> &'static Rules {
        &RULES
    }

    fn unknown_function(&self, name: &str) -> Diagnostic {
        super::unknown_function(DialectName::Postgres, name, include_str!("names.txt"), FOREIGN)
    }

    fn argument_type(&self, accepts: Accepts, given: &Type) -> Option<Type> {
        casts::argument_type(accepts, given)
    }

    fn meet(&self, meeting: Meeting, a: &Type, b: &Type) -> Option<Type> {
        casts::meet(a, b, meeting == Meeting::Comparable)
    }

    fn resolved_type(&self, ty: &Type) -> Type {
        match ty {
            Type::Void | Type::String => casts::TEXT,
            Type::Array(element) => Type::array_with_nulls_last(element),
            _ => ty.clone(),
        }
    }

    fn native_type(&self, ty: &Type) -> Type {
        match ty {
            Type::Void | Type::String | Type::Text(_) => casts::TEXT,
            Type::TinyInt => Type::SmallInt,
            Type::Unsigned(_) => Type::BigInt,
            Type::Numeric(_) => casts::NUMERIC,
            Type::Timestamp => Type::TimestampNtz,
            Type::Interval(..) => Type::Period,
            Type::Array(element) => Type::array(self.native_type(&element.ty), true),
            _ => ty.clone(),
        }
    }

    fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Void => "text",
            Type::String => "unknown",
            Type::Int => "integer",
            Type::Float => "real",
            Type::Double => "double precision",
            Type::Decimal(..) => "numeric",
            Type::Varchar(_) => "character varying",
            _ if ty.collation().is_some_and(|collation| collation.pads) => "character",
            Type::Timestamp => "timestamp with time zone",
            Type::TimestampNtz => "timestamp without time zone",
            Type::Time => "time without time zone",
            Type::Array(element) => return self.type_name(&element.ty) + "[]",
            _ => return ty.to_string(),
        }
        .to_owned()
    }

    fn assignable(&self, from: &Type, to: &Type) -> bool {
        casts::assignable(from, to)
    }

    fn has_cast(&self, from: &Type, to: &Type, _: CastMode) -> bool {
        casts::exists(from, to)
    }

    fn is_condition(&self, ty: &Type, _: &str) -> bool {
        matches!(ty, Type::Boolean | Type::Void | Type::String)
    }

    fn range_types(&self, key: &Type, offset: &Expr) -> Option<(Type, Type)> {
        casts::range_types(key, offset)
    }

    fn on_fault(&self) -> OnFault {
        OnFault::Raise
    }

    fn column_name(&self, expr: &Expr) -> String {
        own_name(expr).unwrap_or_else(|| match &*expr.written().kind {
            ExprKind::Case { .. } => "case".to_owned(),
            ExprKind::Cast(..) => short_name(&expr.written().ty),
            _ => "?column?".to_owned(),
        })
    }
}

/// The name that a column or a call gives to a cast or a CASE around it too.
fn own_name(expr: &Expr) -> Option<String> {
    match &*expr.kind {
        ExprKind::Column(column) => Some(column.name.clone()),
        ExprKind::Over(window) => Some(window.call.name.to_owned()),
        ExprKind::Call(call) if call.name == "[]" => own_name(&call.args[0]),
        ExprKind::Call(call) => {
            let is_operator = matches!(call.function(), Function::Operator(_)) || matches!(call.name, "like" | "ilike");
            let is_word = call.name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
            (call.name == "mod" || (is_word && !is_operator)).then(|| call.name.to_owned())
        }
        ExprKind::Cast(inner, ..) | ExprKind::Case { otherwise: Some(inner), .. } => own_name(inner),
        ExprKind::Subquery(subquery) => match subquery.kind {
            SubqueryKind::Scalar => Some(subquery.plan.columns[0].name.clone()),
            SubqueryKind::Exists => Some("exists".to_owned()),
            SubqueryKind::Array => Some("array".to_owned()),
            SubqueryKind::In => None,
        },
        _ => None,
    }
}

/// A type's name in PostgreSQL's catalog.
fn short_name(ty: &Type) -> String {
    match ty {
        Type::Boolean => "bool",
        Type::SmallInt => "int2",
        Type::Int => "int4",
        Type::BigInt => "int8",
        Type::Float => "float4",
        Type::Double => "float8",
        Type::Decimal(..) => "numeric",
        Type::Char(_) => "bpchar",
        Type::Timestamp => "timestamptz",
        Type::TimestampNtz => "timestamp",
        Type::Array(element) => return short_name(&element.ty),
        _ => return ty.to_string(),
    }
    .to_owned()
}

fn error_class(kind: ErrorKind) -> Option<&'static str> {
    use ErrorKind::*;
    Some(match kind {
        Syntax | InsertWidthMismatch | SetWidthMismatch => "42601",
        UnknownFunction => "42883",
        UnknownColumn => "42703",
        AmbiguousColumn => "42702",
        UnknownTable => "42P01",
        DuplicateTable => "42P07",
        DuplicateAlias => "42712",
        UnknownWindow => "42704",
        MissingOver => "42809",
        MisplacedWindow | BadWindowReference | RangeOverSeveralKeys | FrameRunsBackwards => "42P20",
        DistinctInWindow | RangeOffsetType => "0A000",
        NegativeOffset => "22013",
        UngroupedColumn | MissingGroupBy | NestedAggregate | AggregateInWhere => "42803",
        NotInSelectList => "42P10",
        MisplacedRecursion => "42P19",
        SubqueryHasManyRows => "21000",
        DivisionByZero | RemainderByZero => "22012",
        IntegerOverflow | DecimalOverflow => "22003",
        UnreadableText | NotInEnum => "22P02",
        TextTooLong => "22001",
        InsertTypeMismatch => "42804",
        NullInColumn => "23502",
        BrokenReference | StillReferenced => "23503",
        DuplicateKey => "23505",
        BrokenCheck => "23514",
        _ => return None,
    })
}

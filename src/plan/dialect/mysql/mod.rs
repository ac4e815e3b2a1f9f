//! MySQL 8.4, under its default `sql_mode` and the collation `utf8mb4_0900_ai_ci`.

mod aggregates;
mod casts;
mod dates;
mod numbers;
mod operators;
mod texts;

use super::{Dependence, HavingScope};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind};
use crate::plan::catalog::Accepts;
use crate::plan::dialect::{Dialect, Meeting, Rules};
use crate::plan::{CastMode, Expr, ExprKind, NullOrder, OnFault};
use crate::value::{Notation, Type, Value};

/// In a query, which goes on with NULL or with as much of a text as makes sense.
pub(crate) static MYSQL: &dyn Dialect = &MySql { strict: false };
/// In a statement that changes a table, where the same faults are errors.
pub(crate) static MYSQL_STRICT: &dyn Dialect = &MySql { strict: true };

struct MySql {
    strict: bool,
}

static RULES: Rules = Rules {
    name: DialectName::MySql,
    notation: Notation::MySql,
    null_order: NullOrder::Smallest,
    families: &[
        ("Window functions and aggregates", aggregates::ENTRIES),
        ("Operators and conditionals", operators::ENTRIES),
        ("Arithmetic and rounding", numbers::ENTRIES),
        ("Dates and times", dates::ENTRIES),
        ("Text", texts::ENTRIES),
    ],
    error_class,
    standard: true,
    case_sensitive: false,
    aliases_in_expressions: true,
    having: HavingScope::SelectList,
    dependence: Dependence::Inferred,
    distinct_column_names: true,
    open_ended_ranges: false,
};

/// Functions of other databases, and MySQL's way to do the same.
const FOREIGN: &[(&str, &str)] = &[
    ("nvl", "ifnull(a, b)"),
    ("iif iff", "if(condition, a, b)"),
    ("to_char strftime datename", "date_format(day, '%Y-%m')"),
    ("to_date to_timestamp", "str_to_date(text, '%d/%m/%Y')"),
    ("date_trunc", "date_format(day, '%Y-%m-01')"),
    ("date_part datepart", "extract(YEAR FROM day)"),
    ("dateadd add_months", "date_add(day, INTERVAL 1 MONTH)"),
    ("age date_diff months_between", "timestampdiff(MONTH, earlier, later)"),
    ("getdate", "now()"),
    ("eomonth", "last_day(day)"),
    ("string_agg listagg array_agg collect_list collect_set", "group_concat(name ORDER BY name SEPARATOR ', ')"),
    (
        "median percentile percentile_cont percentile_disc",
        "row_number() and count(*) as windows, and average the middle rows",
    ),
    ("first last", "first_value(x) OVER (...) or last_value(x) OVER (...)"),
    ("count_if countif", "sum(condition)"),
    ("bool_or bool_and every", "max(condition) or min(condition)"),
    ("try_divide safe_divide", "a / b, which is NULL where b is 0"),
    ("stdev", "stddev_samp(x)"),
    ("strpos charindex", "locate(part, text)"),
    ("split_part", "substring_index(text, ',', 1)"),
    ("len", "char_length(text)"),
    ("trunc", "truncate(x, 2)"),
    ("generate_series sequence explode unnest", "a recursive CTE that counts from the first value to the last"),
];

impl Dialect for MySql {
    fn rules(&self) -> &'static Rules {
        &RULES
    }

    fn unknown_function(&self, name: &str) -> Diagnostic {
        super::unknown_function(DialectName::MySql, name, include_str!("names.txt"), FOREIGN)
    }

    fn argument_type(&self, accepts: Accepts, given: &Type) -> Option<Type> {
        casts::argument_type(accepts, given)
    }

    fn meet(&self, meeting: Meeting, a: &Type, b: &Type) -> Option<Type> {
        casts::meet(a, b, meeting == Meeting::Comparable)
    }

    fn resolved_type(&self, ty: &Type) -> Type {
        match ty {
            Type::String => casts::TEXT,
            Type::Boolean => Type::Int,
            _ => ty.clone(),
        }
    }

    fn native_type(&self, ty: &Type) -> Type {
        match ty {
            Type::Boolean => Type::TinyInt,
            Type::Timestamp => Type::TimestampNtz,
            Type::Numeric(None) => Type::Decimal(38, 16),
            Type::Enum(_) => ty.clone(),
            _ if ty.is_text() || ty.is_interval() || *ty == Type::Period || !ty.is_plain() => casts::TEXT,
            _ => ty.clone(),
        }
    }

    fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Void => "null",
            Type::Boolean => "int",
            Type::Decimal(..) | Type::Numeric(_) => "decimal",
            Type::String | Type::Text(_) => "varchar",
            Type::TimestampNtz => "datetime",
            _ => return ty.to_string(),
        }
        .to_owned()
    }

    fn assignable(&self, from: &Type, _: &Type) -> bool {
        !from.is_interval()
    }

    fn has_cast(&self, from: &Type, _: &Type, _: CastMode) -> bool {
        !from.is_interval()
    }

    fn is_condition(&self, ty: &Type, _: &str) -> bool {
        !ty.is_interval()
    }

    fn range_types(&self, key: &Type, offset: &Expr) -> Option<(Type, Type)> {
        casts::range_types(key, &offset.ty)
    }

    fn on_fault(&self) -> OnFault {
        if self.strict { OnFault::Raise } else { OnFault::Lenient }
    }

    /// The item as it was typed.
    fn column_name(&self, expr: &Expr) -> String {
        let expr = expr.written();
        match &*expr.kind {
            ExprKind::Column(column) => column.name.clone(),
            ExprKind::Literal(Value::Text(text)) if expr.span.text().starts_with(['\'', '"']) => {
                text.trim_start().to_owned()
            }
            ExprKind::Literal(Value::Null) if expr.ty == Type::Void && !expr.span.text().starts_with('@') => {
                "NULL".to_owned()
            }
            _ => expr.span.text()[..expr.span.text().floor_char_boundary(255)].to_owned(),
        }
    }
}

fn error_class(kind: ErrorKind) -> Option<&'static str> {
    use ErrorKind::*;
    Some(match kind {
        Syntax | MissingOver => "1064",
        UnknownColumn => "1054",
        AmbiguousColumn => "1052",
        DuplicateTable => "1050",
        DuplicateColumn => "1060",
        DuplicateAlias => "1066",
        UnnamedSubquery => "1248",
        OuterJoinToRecursion => "3576",
        UnknownWindow => "3579",
        MisplacedWindow => "3593",
        DistinctInWindow | LimitInSubquery => "1235",
        RangeOverSeveralKeys => "3587",
        UngroupedColumn => "1055",
        MissingGroupBy => "1140",
        NestedAggregate | AggregateInWhere => "1111",
        NotInSelectList => "3065",
        SubqueryHasManyRows => "1242",
        SetWidthMismatch => "1222",
        EndlessRecursion => "3636",
        IntegerOverflow | NegativeUnsigned => "1690",
        InsertWidthMismatch => "1136",
        TextTooLong => "1406",
        DuplicateKey => "1062",
        BrokenReference => "1452",
        StillReferenced => "1451",
        BrokenCheck => "3819",
        ReadsItsTarget => "1093",
        _ => return None,
    })
}

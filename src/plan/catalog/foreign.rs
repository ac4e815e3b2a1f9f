//! What to say about a function that the catalog lacks: it is Spark's, another database's, or a slip.

use crate::diagnostic::{Diagnostic, closest};

/// The names that `SHOW SYSTEM FUNCTIONS` lists in Spark 4.3.
const SPARK_NAMES: &str = include_str!("spark_names.txt");

/// Functions of other databases, and Spark's way to do the same.
const FOREIGN: &[(&str, &str)] = &[
    ("adddate", "date_add(day, 7)"),
    ("subdate", "date_sub(day, 7)"),
    ("str_to_date", "to_date(text, 'dd/MM/yyyy')"),
    ("strptime", "to_timestamp(text, 'dd/MM/yyyy HH:mm')"),
    ("strftime", "date_format(day, 'yyyy-MM')"),
    ("format_date", "date_format(day, 'yyyy-MM')"),
    ("format", "date_format(day, 'yyyy-MM'), or format_number(amount, 2)"),
    ("datename", "date_format(day, 'MMMM')"),
    ("julianday", "datediff(later, earlier)"),
    ("to_days", "datediff(later, earlier), or unix_date(day)"),
    ("age", "datediff(later, earlier), or months_between(later, earlier)"),
    ("period_diff", "months_between(later, earlier)"),
    ("yearweek", "date_trunc('week', day)"),
    ("week", "weekofyear(day)"),
    ("eomonth", "last_day(day)"),
    ("getdate", "current_timestamp()"),
    ("sysdate", "current_timestamp()"),
    ("group_concat", "listagg(name, ',') WITHIN GROUP (ORDER BY name)"),
    ("generate_series", "explode(sequence(first, last))"),
    ("unnest", "explode(array)"),
    ("iif", "if(condition, a, b)"),
    ("iff", "if(condition, a, b)"),
    ("safe_divide", "try_divide(a, b)"),
    ("div0", "coalesce(try_divide(a, b), 0)"),
    ("countif", "count_if(condition)"),
    ("stdev", "stddev(x)"),
    ("charindex", "instr(text, part)"),
    ("strpos", "instr(text, part)"),
    ("truncate", "floor(x, 2) for a positive number"),
    ("ratio_to_report", "x / sum(x) OVER (PARTITION BY ...)"),
    ("arg_max", "max_by(value, key)"),
    ("arg_min", "min_by(value, key)"),
    ("array_length", "size(array)"),
];

pub(crate) fn unknown_function(name: &str) -> Diagnostic {
    let lower = name.to_lowercase();
    if SPARK_NAMES.split_whitespace().any(|known| known == lower) {
        return Diagnostic::unsupported(format!("the function `{lower}`"))
            .help("`framewalk functions` lists what it supports");
    }
    let help = match FOREIGN.iter().find(|(foreign, _)| *foreign == lower) {
        Some((_, spark)) => format!("that is another database's; in Spark write {spark}"),
        None => closest(name, super::function_names())
            .map_or("`framewalk functions` lists the functions".to_owned(), |known| format!("did you mean `{known}`?")),
    };
    Diagnostic::new(format!("Spark has no function `{name}`")).help(help).class("UNRESOLVED_ROUTINE")
}

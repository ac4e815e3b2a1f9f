//! What to say about a function that the catalog lacks: it is Spark's, another database's, or a slip.

use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, closest};

/// The names that `SHOW SYSTEM FUNCTIONS` lists in Spark 4.3.
const SPARK_NAMES: &str = include_str!("names.txt");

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

/// Spark's own functions that the catalog lacks, and what does their work.
const LACKING: &[(&str, &str)] = &[
    ("session_window", "mark each row whose lag is too long ago, and take a running sum of the marks"),
    ("make_interval", "use make_dt_interval, or make_ym_interval"),
    ("try_sum", "use sum"),
    ("try_avg", "use avg"),
    ("rand", "for an order that looks random, use hash(id)"),
    ("sha1", "use sha2 or md5"),
];

pub(crate) fn unsupported_function(name: &str) -> Diagnostic {
    let way_out = LACKING.iter().find(|(lacking, _)| *lacking == name).map(|(_, way_out)| *way_out);
    Diagnostic::unsupported(format!("the function `{name}`"))
        .help(way_out.unwrap_or("`framewalk functions` lists what it supports"))
}

pub(crate) fn unknown_function(name: &str) -> Diagnostic {
    let lower = name.to_lowercase();
    if SPARK_NAMES.split_whitespace().any(|known| known == lower) {
        return unsupported_function(&lower);
    }
    let help = match FOREIGN.iter().find(|(foreign, _)| *foreign == lower) {
        Some((_, spark)) => format!("that is another database's; in Spark write {spark}"),
        None => closest(name, DialectName::Spark.rules().function_names())
            .map_or("`framewalk functions` lists the functions".to_owned(), |known| format!("did you mean `{known}`?")),
    };
    Diagnostic::new(format!("Spark has no function `{name}`")).help(help).kind(ErrorKind::UnknownFunction)
}

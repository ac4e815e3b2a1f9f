//! Completion of tables, columns, functions and keywords.

use itertools::Itertools;

use super::SQL_KEYWORDS;
use super::highlight::{Class, classes};
use crate::diagnostic::Language;
use crate::language::lexer::is_word_character;
use crate::language::print;
use crate::session::Session;

const WINDOW_METHODS: &str = "partitionBy( orderBy( rowsBetween( rangeBetween(";
const WINDOW_BOUNDS: &str = "unboundedPreceding currentRow unboundedFollowing";
const METHODS: &str = "over( alias( desc() asc() cast( isNull() isNotNull() otherwise( withColumn( select( filter( \
    groupBy( agg( join( drop( distinct() limit( show() collect() printSchema()";
/// PySpark has these beside the catalog's functions.
const COLUMN_MAKERS: &str = "col( lit( desc( asc( when( expr(";

/// Where the word before `cursor` starts, and what it could become, the likeliest first.
pub(crate) fn complete(session: &Session, text: &str, cursor: usize) -> (usize, Vec<String>) {
    let before = text[..cursor].trim_end_matches(is_word_character);
    let (start, typed) = (before.len(), &text[before.len()..cursor]);
    let source = session.source("", text);
    let language = source.language;
    let quoted = classes(text, language).iter().any(|(range, class)| {
        *class == Class::Literal && range.start < start && start <= range.end - usize::from(range.len() > 1)
    });
    let owned = |words: &str| words.split(' ').map(str::to_owned).collect_vec();
    let (tables, columns) = (session.table_names(), columns(session, text, language));
    let functions = || source.dialect.rules().function_names().map(|name| format!("{name}(")).collect_vec();
    let previous = before.trim_end().rsplit(|c| !is_word_character(c)).next().unwrap_or_default().to_uppercase();
    let owner =
        before.strip_suffix('.').map(|owner| owner.rsplit(|c| !is_word_character(c)).next().unwrap_or_default());
    let candidates = match (language, owner) {
        _ if ["FROM", "JOIN"].contains(&previous.as_str()) && before.ends_with(' ') => tables,
        (Language::PySpark, _) if quoted => [columns, tables].concat(),
        (_, Some("F" | "f" | "functions")) => [owned(COLUMN_MAKERS), functions()].concat(),
        (_, Some("Window" | "W")) => [owned(WINDOW_METHODS), owned(WINDOW_BOUNDS)].concat(),
        (Language::PySpark, Some(_)) => [owned(METHODS), owned(WINDOW_METHODS), columns].concat(),
        (Language::PySpark, None) => [session.variable_names(), tables, owned("Window. spark."), functions()].concat(),
        (Language::Sql, Some(_)) => columns,
        (Language::Sql, None) => {
            let lower = typed.starts_with(char::is_lowercase);
            let keyword = |word: &str| {
                format!("{word}{}", if matches!(word, "PARTITION" | "ORDER" | "GROUP") { " BY" } else { "" })
            };
            let keywords = SQL_KEYWORDS
                .split(' ')
                .map(keyword)
                .map(|word| if lower { word.to_lowercase() } else { word })
                .collect_vec();
            // Where a value is due, names come before keywords.
            let value_due = before.trim_end().is_empty()
                || previous == "SELECT"
                || previous == "BY"
                || before.trim_end().ends_with(',');
            let in_call =
                before.ends_with('(') && !before.to_uppercase().trim_end_matches(['(', ' ']).ends_with("OVER");
            if value_due || in_call {
                [columns, functions(), keywords, tables]
            } else {
                [keywords, columns, functions(), tables]
            }
            .concat()
        }
    };
    let typed = typed.to_lowercase();
    (start, candidates.into_iter().filter(|candidate| candidate.to_lowercase().starts_with(&typed)).unique().collect())
}

/// The columns of the tables that the text mentions, and of the current one.
fn columns(session: &Session, text: &str, language: Language) -> Vec<String> {
    let mentioned = |table: &String| text.split(|c| !is_word_character(c)).any(|word| word.eq_ignore_ascii_case(table));
    let tables = session.table_names().into_iter().filter(mentioned).chain([session.current().to_owned()]);
    let names =
        tables.filter_map(|table| session.table(&table).ok()).flat_map(|plan| plan.fields()).map(|field| field.name);
    names
        .map(|name| {
            language
                .pick(print::sql::name_in(&name, session.source("", text).dialect), print::pyspark::column(None, &name))
        })
        .collect()
}

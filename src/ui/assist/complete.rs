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
    let (own_tables, own_columns) = own_names(text, start, language);
    let tables = [own_tables, session.table_names()].concat();
    let columns = [columns(session, text, language), own_columns].concat();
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

/// The tables and the columns that the text itself makes, but for the word that is being typed at `typing`.
fn own_names(text: &str, typing: usize, language: Language) -> (Vec<String>, Vec<String>) {
    use crate::language::lexer::{Lexeme, is_identifier, lexemes};

    let parts =
        lexemes(text, language).filter(|(_, lexeme)| !matches!(lexeme, Lexeme::Space | Lexeme::Comment)).collect_vec();
    let word = |at: usize| parts.get(at).map_or(String::new(), |(range, _)| text[range.clone()].to_lowercase());
    let (mut tables, mut columns) = (Vec::new(), Vec::new());
    for (at, (range, lexeme)) in
        parts.iter().enumerate().filter(|(_, (range, _))| !(range.start..range.end).contains(&typing))
    {
        let name = text[range.clone()].trim_matches(['"', '\'']).to_owned();
        let near = [at.wrapping_sub(2), at.wrapping_sub(1), at + 1, at + 2].map(word);
        let is_type = |word: &str| {
            ["int", "integer", "bigint", "varchar", "text", "string", "date", "decimal", "numeric", "timestamp"]
                .contains(&word)
        };
        match near.each_ref().map(String::as_str) {
            _ if !is_identifier(&name) || (*lexeme == Lexeme::String) != (language == Language::PySpark) => {}
            ["alias" | "withcolumn", "(", ..] => columns.push(name),
            [_, "with" | "recursive" | ",", "as", "("] | [_, "table" | "view", ..] => tables.push(name),
            [_, "as", next, _]
                if next != "(" && !is_type(&name.to_lowercase()) && !name.eq_ignore_ascii_case("select") =>
            {
                columns.push(name)
            }
            [_, "(" | ",", ty, _] if is_type(ty) => columns.push(name),
            _ => {}
        }
    }
    (tables, columns)
}

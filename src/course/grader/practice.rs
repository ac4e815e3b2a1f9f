//! The practice tables of a students' edition, with their expected results, in place of a solution.
//!
//! They are written as JSON, one object a line: first the result's columns, then each case.

use fastrand::Rng;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::rules::Rows;
use super::{Grader, Rules, hidden};
use crate::diagnostic::{Diagnostic, Language, Result, Span};
use crate::value::{Column, Field, Table, Type, Value, cast, print};

const VERSION: u32 = 1;
/// Another than that of the hidden tables.
const SEED: u64 = 1789;
const MOST_DIGITS: usize = 20;

/// The first case is the example, and the others grow in size.
pub(crate) type Practice = Vec<(hidden::Case, Table)>;

type Texts = Vec<Vec<Option<String>>>;

#[derive(Deserialize, Serialize)]
struct Head {
    version: u32,
    /// Each name and type.
    columns: Vec<(String, String)>,
}

#[derive(Deserialize, Serialize)]
struct Line {
    tables: Vec<Texts>,
    expected: Texts,
}

impl Grader<'_> {
    /// No counterexample can be shrunk without the solution, so many of the tables are small already.
    pub(crate) fn practice(&self) -> Result<String> {
        let (rules, mut random) = (&self.task.data, Rng::with_seed(SEED));
        let mut drawn = hidden::cases(rules, SEED)?.split_off(1);
        let halves = drawn.iter().map(|case| halved(rules, case, &mut random)).collect_vec();
        drawn
            .extend(halves.iter().map(|case| halved(rules, case, &mut random)).collect_vec().into_iter().chain(halves));
        let sorted =
            |case: &hidden::Case| case.iter().map(|rows| rows.iter().sorted().cloned().collect_vec()).collect_vec();
        let hidden = self.cases.iter().map(|case| sorted(&case.rows)).collect_vec();
        let own = drawn.into_iter().unique_by(sorted).filter(|case| !hidden.contains(&sorted(case)));
        let own =
            own.sorted_by_key(|case| case.iter().map(Vec::len).sum::<usize>()).filter_map(|rows| self.case(rows).ok());
        let cases =
            [self.cases[0].clone()].into_iter().chain(own.filter(|case| !self.rounds_on_an_edge(case))).collect_vec();
        let results = Table::stack(&cases.iter().map(|case| case.expected.clone()).collect_vec());
        let column = |(field, column): (&Field, Column)| (field.name.clone(), stored_type(&column).sql());
        let head =
            Head { version: VERSION, columns: results.fields.iter().zip(results.columns()).map(column).collect() };
        let line = |case: &super::Case| {
            serde_json::json!(Line {
                tables: case.tables[0].iter().map(texts).collect(),
                expected: texts(&case.expected)
            })
        };
        Ok([serde_json::json!(head)].into_iter().chain(cases.iter().map(line)).join("\n"))
    }
}

/// With about half of each table's rows, as far as the rules allow.
fn halved(rules: &[Rules], case: &hidden::Case, random: &mut Rng) -> hidden::Case {
    let mut case = case.clone();
    for table in (0..case.len()).rev() {
        let wanted = case[table].len().div_ceil(2);
        for _ in 0..4 * wanted {
            let mut smaller = case.clone();
            smaller[table].remove(random.usize(..case[table].len()));
            if smaller[table].len() >= wanted && hidden::is_allowed(rules, &smaller) {
                case = smaller;
            }
        }
    }
    case
}

/// A type of Spark's in which the column's values compare as they do in their own.
fn stored_type(column: &Column) -> Type {
    let digits = |value: Value| print::cell(&value, &column.ty).split_once('.').map_or(0, |(_, digits)| digits.len());
    match &column.ty {
        ty if ty.is_integer() => Type::BigInt,
        ty if ty.is_floating() => Type::Double,
        ty if ty.is_numeric() => {
            Type::Decimal(38, column.values().map(digits).max().unwrap_or(0).min(MOST_DIGITS) as u8)
        }
        ty if ty.is_timestamp() => Type::Timestamp,
        ty @ (Type::Boolean | Type::Date) => ty.clone(),
        _ => Type::String,
    }
}

fn texts(table: &Table) -> Texts {
    let text = |(value, field): (&Value, &Field)| (!value.is_null()).then(|| print::cell(value, &field.ty));
    table.rows().map(|row| row.iter().zip(&table.fields).map(text).collect()).collect()
}

pub(crate) fn read(text: &str, rules: &[Rules]) -> Result<Practice> {
    let damaged =
        || Diagnostic::new("these practice tables are damaged").help("get the pack again from whoever gave it out");
    let mut lines = text.lines();
    let head: Head = serde_json::from_str(lines.next().unwrap_or_default()).map_err(|_| damaged())?;
    if head.version != VERSION {
        let error = Diagnostic::new(format!(
            "these practice tables have version {}, and framewalk reads {VERSION}",
            head.version
        ));
        return Err(error.help("install a newer framewalk"));
    }
    let field = |(name, ty): &(String, String)| {
        let parsed = crate::language::sql::parse_fields(&Span::source("", &format!("x {ty}"), Language::Sql)).ok()?;
        Some(Field::new(name, parsed.first()?.ty.clone()))
    };
    let fields: Vec<Field> = head.columns.iter().map(field).collect::<Option<_>>().ok_or_else(damaged)?;
    let case = |line: &str| {
        let Line { tables, expected } =
            serde_json::from_str(line).ok().filter(|line: &Line| line.tables.len() == rules.len())?;
        let tables = tables.iter().zip(rules).map(|(texts, rules)| rows(texts, &rules.example.fields));
        Some((tables.collect::<Option<_>>()?, Table::from_rows(fields.clone(), &rows(&expected, &fields)?)))
    };
    lines.map(case).collect::<Option<Practice>>().filter(|cases| !cases.is_empty()).ok_or_else(damaged)
}

fn rows(texts: &Texts, fields: &[Field]) -> Option<Rows> {
    let value = |(text, field): (&Option<String>, &Field)| match text {
        Some(text) => field.ty.is_plain().then(|| cast::cast(&text.as_str().into(), &Type::String, &field.ty).ok())?,
        None => Some(Value::Null),
    };
    texts.iter().map(|row| (row.len() == fields.len()).then(|| row.iter().zip(fields).map(value).collect())?).collect()
}

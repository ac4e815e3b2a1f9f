//! What a task promises of one of its tables. The learner is told these facts, and hidden tables keep to them.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;

use super::domain::Domain;
use crate::course::pack::read;
use crate::course::quiz::moment::evaluate;
use crate::diagnostic::{Diagnostic, Language, Result, Span};
use crate::plan::syntax::Term;
use crate::plan::{Stored, same_name};
use crate::session::Session;
use crate::value::{Column, Field, Table, Value};

pub(crate) type Rows = Vec<Vec<Value>>;

#[derive(Clone, Default, Deserialize, serde::Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RuleSettings {
    pub(super) unique: Vec<Vec<String>>,
    pub(super) nullable: Vec<String>,
    pub(super) gapless: Vec<String>,
    #[serde(rename = "where")]
    pub(super) condition: Option<String>,
    pub(super) references: IndexMap<String, String>,
    /// Students are not told these.
    #[serde(skip_serializing)]
    pub(super) values: IndexMap<String, Vec<toml::Value>>,
}

/// Columns are given by position.
pub(crate) struct Rules {
    pub name: String,
    pub example: Table,
    pub(super) domains: Vec<Domain>,
    pub(super) unique: Vec<Vec<usize>>,
    pub(super) nullable: Vec<usize>,
    /// A column that has no gap and no repeat among the rows that agree on these others.
    pub(super) gapless: Option<(usize, Vec<usize>)>,
    pub(super) references: Vec<Reference>,
    condition: Option<Term>,
}

pub(super) struct Reference {
    pub column: usize,
    /// An earlier table of the task, and its column.
    pub target: (usize, usize),
    written: String,
}

/// A table with the keys that its rules promise, so that a server's GROUP BY may rely on them.
#[derive(Debug)]
struct Keyed {
    rows: Arc<dyn Stored>,
    keys: Vec<Vec<usize>>,
}

impl Stored for Keyed {
    fn fields(&self) -> &[Field] {
        self.rows.fields()
    }

    fn height(&self) -> usize {
        self.rows.height()
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        self.rows.read(columns)
    }

    fn keys(&self) -> &[Vec<usize>] {
        &self.keys
    }
}

fn position(table: &Table, name: &str) -> Result<usize> {
    let names = || table.fields.iter().map(|field| field.name.as_str());
    let unknown = || Diagnostic::new(format!("the settings name a column `{name}` that is not there"));
    names().position(|known| same_name(known, name)).ok_or_else(|| unknown().suggest(name, "columns", names()))
}

pub(super) fn key(row: &[Value], columns: &[usize]) -> Vec<Value> {
    columns.iter().map(|at| row[*at].clone()).collect()
}

impl Rules {
    pub(crate) fn keyed(&self, rows: Arc<dyn Stored>) -> Arc<dyn Stored> {
        let keys = self.unique.iter().filter(|key| !key.iter().any(|at| self.nullable.contains(at)));
        Arc::new(Keyed { rows, keys: keys.cloned().collect() })
    }

    pub(crate) fn new(name: String, mut example: Table, settings: RuleSettings, earlier: &[Self]) -> Result<Self> {
        if example.height() == 0 {
            return Err(Diagnostic::new(format!("the example `{name}` has no rows")).help("add some"));
        }
        example.fields.iter_mut().for_each(|field| field.nullable = true);
        let positions =
            |names: &[String]| names.iter().map(|name| position(&example, name)).collect::<Result<Vec<_>>>();
        let mut domains: Vec<Domain> = example.columns().iter().map(Domain::of_example).collect();
        for (column, values) in &settings.values {
            let at = position(&example, column)?;
            let text = |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let values = values.iter().map(|value| read::value(&text(value), &example.fields[at].ty));
            domains[at] = Domain::listed(values.collect::<Result<_>>()?);
        }
        let reference = |(column, written): (&String, &String)| {
            let (table, target) = written.split_once('.').unwrap_or((written, column));
            let table = earlier.iter().position(|rules| same_name(&rules.name, table)).ok_or_else(|| {
                Diagnostic::new(format!("`{written}` names no earlier table")).help(format!("put [data.{table}] first"))
            })?;
            let (column, target) = (position(&example, column)?, position(&earlier[table].example, target)?);
            if example.fields[column].ty != earlier[table].example.fields[target].ty {
                return Err(Diagnostic::new(format!("`{written}` has another type than the column that refers to it")));
            }
            Ok(Reference { column, target: (table, target), written: written.clone() })
        };
        let condition = settings.condition.map(|text| Span::source("", &text, Language::Sql));
        Ok(Self {
            unique: settings.unique.iter().map(|names| positions(names)).collect::<Result<_>>()?,
            nullable: positions(&settings.nullable)?,
            gapless: positions(&settings.gapless)?.split_last().map(|(last, within)| (*last, within.to_vec())),
            references: settings.references.iter().map(reference).collect::<Result<_>>()?,
            condition: condition.map(|text| crate::language::sql::parse_term(&text)).transpose()?,
            name,
            domains,
            example,
        })
    }

    pub(crate) fn table(&self, rows: &Rows) -> Table {
        Table::from_rows(self.example.fields.clone(), rows)
    }

    /// The rows that meet the condition. As in a CHECK constraint, one for which it is NULL does.
    pub(super) fn admitted(&self, rows: Rows) -> Result<Rows> {
        let Some(condition) = &self.condition else { return Ok(rows) };
        let verdicts = evaluate(&Session::without_files(), condition, self.table(&rows), &condition.span)?;
        let kept = rows.into_iter().zip(verdicts.values()).filter(|(_, verdict)| *verdict != false.into());
        Ok(kept.map(|(row, _)| row).collect())
    }

    /// The setting that `rows` break, if any. It leaves out the condition, which removing a row cannot break.
    pub(super) fn broken_by(&self, rows: &Rows, earlier: &[Rows]) -> Option<&'static str> {
        let stray_null = |row: &Vec<Value>| row.iter().positions(Value::is_null).any(|at| !self.nullable.contains(&at));
        let repeats = |columns: &Vec<usize>| !rows.iter().map(|row| key(row, columns)).all_unique();
        let dangles = |Reference { column, target: (table, target), .. }: &Reference| {
            let mut values = rows.iter().map(|row| &row[*column]).filter(|value| !value.is_null());
            values.any(|value| !earlier[*table].iter().any(|row| row[*target] == *value))
        };
        let has_gap = |(column, within): &(usize, Vec<usize>)| {
            let sorted = rows.iter().map(|row| (key(row, within), &row[*column])).sorted();
            sorted.tuple_windows().any(|(a, b)| a.0 == b.0 && self.domains[*column].after(a.1) != *b.1)
        };
        let rules = [
            ("nullable", rows.iter().any(stray_null)),
            ("unique", self.unique.iter().any(repeats)),
            ("references", self.references.iter().any(dangles)),
            ("gapless", self.gapless.iter().any(has_gap)),
        ];
        rules.into_iter().find(|(_, broken)| *broken).map(|(name, _)| name)
    }

    pub(crate) fn facts(&self) -> String {
        let name = |at: &usize| format!("`{}`", self.example.fields[*at].name);
        let names = |columns: &[usize]| columns.iter().map(name).join(" and ");
        let mut facts: Vec<String> =
            self.unique.iter().map(|key| format!("no two rows have the same {}", names(key))).collect();
        facts.extend(self.gapless.iter().map(|(column, within)| {
            let within = if within.is_empty() { String::new() } else { format!(" for one {}", names(within)) };
            format!("{} has no gap and no repeat{within}", name(column))
        }));
        if facts.is_empty() {
            facts.push("rows may repeat".to_owned());
        }
        facts.extend(self.references.iter().map(|to| format!("each {} is in `{}`", name(&to.column), to.written)));
        facts.extend(self.condition.iter().map(|condition| format!("each row has `{}`", condition.span.one_line())));
        facts.push(match &self.nullable[..] {
            [] => "nothing is NULL".to_owned(),
            nullable => format!("{} may be NULL", names(nullable)),
        });
        format!("In `{}`, {}.", self.name, facts.join("; "))
    }
}

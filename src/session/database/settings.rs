//! What a connection holds beside its tables: variables, settings, types and sequences.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Result};
use crate::plan::change::ColumnDefault;
use crate::session::Tables;
use crate::value::{Collation, Notation, Type, Value};

const DEFAULT_MODE: &str = "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION";
const OTHER_MODES: &str = "STRICT_ALL_TABLES,TRADITIONAL,NO_AUTO_VALUE_ON_ZERO";
/// MySQL's settings that are numbers, with their defaults.
const NUMBERS: [(&str, i64); 4] =
    [("cte_max_recursion_depth", 1000), ("group_concat_max_len", 1024), ("foreign_key_checks", 1), ("autocommit", 1)];
/// The starts of the names of those that change no answer.
const IGNORED: [&str; 8] = [
    "character_set_",
    "collation_connection",
    "unique_checks",
    "sql_notes",
    "sql_safe_updates",
    "sql_log_bin",
    "note_verbosity",
    "gtid_",
];

#[derive(Clone, Default)]
pub(in crate::session) struct Settings {
    variables: BTreeMap<String, (Value, Type)>,
    pub types: BTreeMap<String, Type>,
    /// The next value and the step of each. No ROLLBACK takes a value back.
    sequences: BTreeMap<String, (i64, i64)>,
    /// The tables as they were at BEGIN.
    pub(super) saved: Option<Box<Tables>>,
}

impl Settings {
    pub(in crate::session) fn variable(&self, name: &str) -> Option<(Value, Type)> {
        let text = |text: &str| Some((text.into(), Type::Text(Collation::INSENSITIVE)));
        self.variables.get(name).cloned().or_else(|| match name.strip_prefix("@@")? {
            "sql_mode" => text(DEFAULT_MODE),
            "time_zone" => text("+00:00"),
            setting if IGNORED.iter().any(|start| setting.starts_with(start)) => text(""),
            setting => {
                NUMBERS.iter().find(|(known, _)| *known == setting).map(|(_, number)| ((*number).into(), Type::BigInt))
            }
        })
    }

    pub(super) fn assign(&mut self, name: &str, (value, ty): (Value, Type)) -> Result<()> {
        let text = Notation::MySql.print(&value, &ty).to_uppercase();
        let unsupported = |what: &str| {
            Err(Diagnostic::unsupported(format!("the setting {what}"))
                .help("framewalk works under the default settings, in UTC"))
        };
        let held = match name.strip_prefix("@@") {
            None if ty.is_integer() || ty == Type::Boolean => {
                (Notation::MySql.cast(&value, &ty, &Type::BigInt).unwrap_or(value), Type::BigInt)
            }
            None if ty.is_fractional() => {
                let (own, from) =
                    (Type::Numeric(None), if matches!(ty, Type::Numeric(_)) { Type::Numeric(None) } else { ty });
                (Notation::MySql.cast(&value, &from, &own).map_err(|fault| fault.error)?, own)
            }
            None if ty.is_numeric() || ty == Type::Void => (value, ty),
            // A date is held as its text.
            None => (
                (!value.is_null()).then(|| Notation::MySql.print(&value, &ty)).into(),
                Type::Text(Collation::INSENSITIVE),
            ),
            Some(_) if text == "DEFAULT" => {
                self.variables.remove(name);
                return Ok(());
            }
            Some("sql_mode") => match text
                .split(',')
                .find(|mode| !mode.is_empty() && !DEFAULT_MODE.split(',').chain(OTHER_MODES.split(',')).contains(mode))
            {
                Some(mode) => return unsupported(&format!("{mode} in sql_mode")),
                None => (text.into(), Type::Text(Collation::INSENSITIVE)),
            },
            Some("time_zone") if ["+00:00", "UTC", "SYSTEM"].contains(&text.as_str()) => return Ok(()),
            Some(setting) if IGNORED.iter().any(|start| setting.starts_with(start)) => return Ok(()),
            Some(setting) => match (
                text.replace("OFF", "0").replace("ON", "1").parse::<i64>(),
                NUMBERS.iter().any(|(known, _)| *known == setting),
            ) {
                (Ok(number @ 0..), true) => (number.into(), Type::BigInt),
                _ => return unsupported(&format!("{setting} = {text}")),
            },
        };
        self.variables.insert(name.to_owned(), held);
        Ok(())
    }

    pub(in crate::session) fn has_mode(&self, part: &str) -> bool {
        self.variable("@@sql_mode").is_some_and(|(mode, _)| mode.text().contains(part))
    }

    pub(super) fn is_strict(&self) -> bool {
        self.has_mode("STRICT") || self.has_mode("TRADITIONAL")
    }

    fn is_on(&self, name: &str) -> bool {
        self.variable(name).is_some_and(|(value, _)| value.int() != 0)
    }

    pub(super) fn checks_references(&self) -> bool {
        self.is_on("@@foreign_key_checks")
    }

    pub(super) fn commits_each(&self) -> bool {
        self.is_on("@@autocommit")
    }

    /// Starts the counter of a column afresh, if it has one.
    pub(super) fn start(&mut self, default: &ColumnDefault) {
        match default {
            ColumnDefault::Counter { sequence, start, step, .. } => {
                self.sequences.insert(sequence.clone(), (*start, *step));
            }
            ColumnDefault::AutoIncrement(sequence) => drop(self.sequences.insert(sequence.clone(), (1, 1))),
            _ => {}
        }
    }

    /// With a step, it makes the sequence.
    pub(super) fn restart(&mut self, name: &str, next: i64, step: Option<i64>) -> Result<()> {
        let step = step.map_or_else(|| self.sequence(name).map(|(_, step)| *step), Ok)?;
        self.sequences.insert(name.to_owned(), (next, step));
        Ok(())
    }

    fn sequence(&mut self, name: &str) -> Result<&mut (i64, i64)> {
        self.sequences.get_mut(name).ok_or_else(|| {
            Diagnostic::new(format!("there is no sequence `{name}`")).help("make it with CREATE SEQUENCE")
        })
    }

    pub(super) fn next_value(&mut self, name: &str) -> Result<i64> {
        let (next, step) = self.sequence(name)?;
        Ok(std::mem::replace(next, next.saturating_add(*step)))
    }

    /// Makes the next value at least this.
    pub(super) fn raise(&mut self, name: &str, least: i64) -> Result<()> {
        self.sequence(name).map(|(next, _)| *next = least.max(*next))
    }
}

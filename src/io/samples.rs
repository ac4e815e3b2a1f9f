//! The tables in `datasets/`.
//!
//! Each file has two comment lines, which say what it shows and give a window that shows it, then a line of column
//! names with their types, then its rows. An empty cell is NULL.

use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Language, Span};
use crate::plan::{Plan, same_name};
use crate::value::{Table, Type, Value, cast};

pub(crate) struct Sample {
    pub name: &'static str,
    text: &'static str,
    table: OnceLock<Arc<Table>>,
    plan: OnceLock<Plan>,
}

macro_rules! samples {
    ($($name:literal),*) => {
        [$(Sample {
            name: $name,
            text: include_str!(concat!("../../datasets/", $name, ".csv")),
            table: OnceLock::new(),
            plan: OnceLock::new(),
        }),*]
    };
}

pub(crate) static SAMPLES: [Sample; 10] =
    samples!("sales", "events", "salaries", "prices", "clicks", "logins", "readings", "updates", "orders", "customers");

pub(crate) fn find(name: &str) -> Option<&'static Sample> {
    SAMPLES.iter().find(|sample| same_name(sample.name, name))
}

impl Sample {
    pub(crate) fn description(&self) -> &'static str {
        self.line(0)
    }

    /// A SQL window expression that shows what the table is for.
    pub(crate) fn example(&self) -> &'static str {
        self.line(1)
    }

    fn line(&self, number: usize) -> &'static str {
        self.text.lines().nth(number).unwrap_or_default().trim_start_matches("# ")
    }

    /// Always the same one, so that `prices.price` is a column of `prices`, as with any variable.
    pub(crate) fn plan(&self) -> Plan {
        self.plan.get_or_init(|| Plan::scan(self.table(), &Span::default()).named(self.name)).clone()
    }

    pub(crate) fn table(&self) -> Arc<Table> {
        const CHECKED: &str = "the tests read every sample";
        let read = || {
            let fields = crate::language::sql::parse_fields(&Span::source(self.name, self.line(2), Language::Sql))
                .expect(CHECKED);
            let cell = |text: &str, ty| {
                cast::cast(&Value::from((!text.is_empty()).then_some(text)), &Type::String, ty).expect(CHECKED)
            };
            let row = |line: &str| line.split(',').zip(&fields).map(|(text, field)| cell(text, &field.ty)).collect();
            let rows: Vec<Vec<Value>> = self.text.lines().skip(3).map(row).collect();
            Arc::new(Table::from_rows(fields, &rows))
        };
        self.table.get_or_init(read).clone()
    }
}

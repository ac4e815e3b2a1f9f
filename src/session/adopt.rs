//! A table that a file or another dialect has made, with the types and the names that it has in this one.

use std::sync::Arc;

use itertools::Itertools;

use crate::diagnostic::Result;
use crate::memory;
use crate::plan::analysis::with_types;
use crate::plan::dialect::Dialect;
use crate::plan::dialect::postgres::POSTGRES;
use crate::plan::{Attribute, Op, Plan, Stored, same_name};
use crate::value::{Column, Field, Notation, Type, Value};

#[derive(Debug)]
struct Converted {
    table: Arc<dyn Stored>,
    fields: Vec<Field>,
}

impl Stored for Converted {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn height(&self) -> usize {
        self.table.height()
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        columns
            .iter()
            .zip(self.table.read(columns)?)
            .map(|(at, column)| converted(&column, &self.fields[*at].ty))
            .collect()
    }

    fn parts(&self) -> Vec<Arc<dyn Stored>> {
        self.table.parts().into_iter().map(|table| Arc::new(Self { table, fields: self.fields.clone() }) as _).collect()
    }

    fn keys(&self) -> &[Vec<usize>] {
        self.table.keys()
    }

    fn is_file(&self) -> bool {
        self.table.is_file()
    }
}

fn converted(column: &Column, to: &Type) -> Result<Column> {
    let from = &column.ty;
    let is_alike = |holds: fn(&Type) -> bool| holds(from) && holds(to);
    if from == to || is_alike(Type::is_text) || is_alike(Type::is_integer) || is_alike(Type::is_timestamp) {
        return Ok(column.clone().with_type(to));
    }
    memory::check(column.len() * size_of::<Value>())?;
    let values = column.values().map(|value| Notation::Postgres.cast(&value, from, to).map_err(|fault| fault.error));
    Ok(Column::from_values(to, &values.collect::<Result<Vec<_>>>()?))
}

/// A name that needs no quotes is in small letters for PostgreSQL, as if CREATE TABLE had made it.
fn name_in(name: &str, others: &[Attribute], dialect: &dyn Dialect) -> String {
    let is_alone = others.iter().filter(|other| same_name(&other.name, name)).count() == 1;
    if dialect.rules().case_sensitive && is_alone && crate::language::print::is_word(name) {
        name.to_lowercase()
    } else {
        name.to_owned()
    }
}

pub(super) fn adopted(plan: &Plan, dialect: &'static dyn Dialect) -> Plan {
    let field = |column: &Attribute| Field {
        name: name_in(&column.name, &plan.columns, dialect),
        ty: dialect.native_type(&column.ty),
        nullable: column.nullable,
    };
    let fields: Vec<Field> = plan.columns.iter().map(field).collect();
    match &plan.op {
        _ if fields == plan.fields() => plan.clone(),
        Op::Named(name) => adopted(&plan.inputs[0], dialect).named(name),
        Op::Scan(table) => Plan::scan(Arc::new(Converted { table: table.clone(), fields }), &plan.span),
        _ => {
            let typed = with_types(plan, &fields.iter().map(|field| field.ty.clone()).collect_vec(), POSTGRES);
            let named = |(column, field): (&Attribute, Field)| {
                (Attribute { name: field.name, ..column.clone() }, column.expr(&plan.span))
            };
            typed.project(typed.columns.iter().zip(fields).map(named).collect(), &plan.span)
        }
    }
}

//! How large a query may be, and what it may make. A short text can ask for a huge one, by using each step twice in the next.

use super::Plan;
use crate::diagnostic::{Diagnostic, Result};
use crate::memory;
use crate::value::Type;

/// How deep expressions and queries may nest, and how many operators may follow one another.
const MAX_DEPTH: usize = 2_000;
/// How many operands and operators one expression may have.
pub(crate) const MAX_EXPRESSION_SIZE: usize = 100_000;
const MAX_PLAN_SIZE: usize = 100_000;
pub(crate) const MAX_COLUMNS: usize = 30_000;
/// How many fields a type may have, at any depth, and how deep.
const MAX_TYPE_SIZE: usize = 10_000;
const MAX_TYPE_DEPTH: usize = 64;
/// A column without an alias is named after its expression.
const MAX_NAME_BYTES: usize = 1_000_000;

/// What a query may make. Only tests change these, so as to reach them quickly.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "internal"), allow(unreachable_pub))]
pub struct Limits {
    /// The rows of a join, a union, `range` or `explode`.
    pub made_rows: usize,
    /// The pairs of rows that a join tests against its condition.
    pub tested_pairs: usize,
    /// The bytes that the values of a computed column have beyond those that they are made of.
    pub growth: usize,
    /// The runs of correlated subqueries, those inside them included.
    pub subquery_runs: usize,
    /// The values that one call collects, over all its rows.
    pub collected: usize,
    /// Bytes, in place of what the machine allows.
    pub memory: Option<usize>,
    /// Takes no shortcut. This is the definition, against which the tests hold the shortcuts.
    pub row_by_row: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            made_rows: 50_000_000,
            tested_pairs: 500_000_000,
            growth: 200_000_000,
            subquery_runs: 20_000,
            collected: 20_000_000,
            memory: None,
            row_by_row: false,
        }
    }
}

impl Limits {
    /// Fails unless `bytes` more fit in memory.
    pub(crate) fn check_memory(&self, bytes: usize) -> Result<()> {
        match self.memory {
            Some(most) => memory::Bound { bytes: most, cause: "the limit that was set" }.check(bytes),
            None => memory::check(bytes),
        }
    }
}

fn check(amount: usize, most: usize, what: &str, help: &str) -> Result<()> {
    if amount <= most { Ok(()) } else { Err(Diagnostic::unsupported(format!("more than {most} {what}")).help(help)) }
}

pub(crate) fn check_depth(depth: usize) -> Result<()> {
    check(depth, MAX_DEPTH, "levels of nesting or steps in a chain", "use fewer steps: one select can add many columns")
}

pub(crate) fn check_expression(size: usize) -> Result<()> {
    check(size, MAX_EXPRESSION_SIZE, "parts in an expression", "compute it in steps, each a column of its own")
}

pub(crate) fn check_width(columns: usize) -> Result<()> {
    check(columns, MAX_COLUMNS, "columns in a query", "select fewer, or keep them as rows")
}

pub(crate) fn check_plan(plan: &Plan) -> Result<()> {
    check_depth(plan.depth)?;
    check_width(plan.columns.len())?;
    let longest = plan.columns.added().iter().map(|column| column.name.len()).max().unwrap_or(0);
    check(longest, MAX_NAME_BYTES, "bytes in a column's name", "give the column an alias")?;
    let help = "a CTE or a DataFrame counts each time that it is used; keep a step with CREATE TABLE or saveAsTable";
    check(plan.size, MAX_PLAN_SIZE, "steps in a query", help)
}

pub(crate) fn check_type(ty: &Type) -> Result<()> {
    fn count(ty: &Type, depth: usize, size: &mut usize) -> Result<()> {
        let help = "keep the values in columns or rows of their own";
        *size += ty.parts().len();
        check(*size, MAX_TYPE_SIZE, "fields in one value", help)?;
        check(depth, MAX_TYPE_DEPTH, "arrays, maps and structs within one another", help)?;
        ty.parts().iter().try_for_each(|part| count(&part.ty, depth + 1, size))
    }
    count(ty, 0, &mut 0)
}

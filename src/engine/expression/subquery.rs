//! Subqueries in expressions. One runs once for each distinct value of the outer columns that it reads.

use foldhash::{HashMap, HashSet};

use super::Evaluator;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::Engine;
use crate::plan::{Subquery, SubqueryKind};
use crate::value::{Column, Type, Value, order};

/// What one run of a subquery gave.
enum Answer {
    Value(Value),
    /// For IN: the rows without a NULL, and those with one.
    Rows(HashSet<Vec<Value>>, Vec<Vec<Value>>),
}

impl Evaluator<'_> {
    pub(crate) fn subquery(self, subquery: &Subquery, ty: &Type) -> Result<Column> {
        let outer: Vec<Column> = subquery.outer.iter().map(|(_, expr)| self.evaluate(expr)).collect::<Result<_>>()?;
        let needles: Vec<Column> =
            subquery.needles.iter().map(|needle| self.evaluate(needle)).collect::<Result<_>>()?;
        let height = outer.iter().chain(&needles).map(Column::len).max().unwrap_or(1);
        let values = |columns: &[Column], row: usize| {
            columns.iter().map(|column| column.get(row.min(column.len() - 1))).collect::<Vec<_>>()
        };
        let run = |row: usize| {
            let mut engine = self.engine.clone();
            let bound = itertools::izip!(&subquery.outer, &outer, values(&outer, row));
            engine.outer.extend(bound.map(|((id, _), column, value)| (*id, Column::single(&column.ty, value))));
            answer(&engine, subquery).map_err(|error| error.in_row((!outer.is_empty()).then_some(row)))
        };
        let alone = |row| if let Ok(Answer::Value(value)) = run(row) { Some(value) } else { None };
        let is_long = height > crate::parallel::BLOCK.isqrt() * 8 && !self.engine.limits.row_by_row;
        if is_long && let Some(results) = super::correlated::joined(self.engine, subquery, &outer, alone) {
            return Ok(results);
        }
        self.engine.check_memory(height * size_of::<Value>())?;
        let (mut answers, mut results) = (HashMap::default(), Vec::with_capacity(height));
        for row in 0..height {
            let key = values(&outer, row);
            if !answers.contains_key(&key) {
                self.engine.budget.iter().filter(|_| !outer.is_empty()).try_for_each(|budget| budget.run_subquery())?;
                answers.insert(key.clone(), run(row)?);
            }
            results.push(match &answers[&key] {
                Answer::Value(value) => value.clone(),
                Answer::Rows(whole, partial) => {
                    membership(&keys(values(&needles, row), needles.iter().map(|needle| &needle.ty)), whole, partial)
                }
            });
        }
        Ok(Column::from_values(ty, &results))
    }
}

fn keys<'a>(row: Vec<Value>, types: impl Iterator<Item = &'a Type>) -> Vec<Value> {
    row.into_iter()
        .zip(types)
        .map(|(value, ty)| if ty.equals_as_stored() { value } else { order::key(&value, ty) })
        .collect()
}

fn answer(engine: &Engine, subquery: &Subquery) -> Result<Answer> {
    if subquery.kind == SubqueryKind::Exists {
        return Ok(Answer::Value((engine.count(&subquery.plan)? > 0).into()));
    }
    let table = engine.table(&subquery.plan)?;
    match (subquery.kind, table.height()) {
        (SubqueryKind::In, rows) => {
            // Each row becomes a list of values, which stands in a list and then in a set.
            engine.check_memory(rows * (table.fields.len() + 3) * size_of::<Value>())?;
            let (partial, whole): (Vec<_>, Vec<_>) = table
                .rows()
                .map(|row| keys(row, table.fields.iter().map(|field| &field.ty)))
                .partition(|row| row.iter().any(Value::is_null));
            Ok(Answer::Rows(whole.into_iter().collect(), itertools::Itertools::unique(partial.into_iter()).collect()))
        }
        (SubqueryKind::Array, _) => Ok(Answer::Value(Value::List(table.column(0).values().collect()))),
        (_, 0 | 1) => Ok(Answer::Value(table.column(0).values().next().into())),
        (_, rows) => Err(Diagnostic::new(format!("this subquery stands for one value, but gives {rows} rows"))
            .help("aggregate it, add LIMIT 1 or DISTINCT, or compare with IN")
            .kind(ErrorKind::SubqueryHasManyRows)),
    }
}

/// True if some row equals the needle; else NULL if one might, but for a NULL on either side; else false.
fn membership(needle: &[Value], whole: &HashSet<Vec<Value>>, partial: &[Vec<Value>]) -> Value {
    if whole.contains(needle) {
        return true.into();
    }
    let might_equal = |row: &Vec<Value>| row.iter().zip(needle).all(|(a, b)| a.is_null() || b.is_null() || a == b);
    let mut uncertain = partial.iter().chain(needle.iter().any(Value::is_null).then_some(whole).into_iter().flatten());
    if uncertain.any(might_equal) { Value::Null } else { false.into() }
}

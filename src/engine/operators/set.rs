//! Set operations and recursion.

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::window::Codes;
use crate::engine::{Engine, Need, Origin, Rows};
use crate::plan::{Attribute, Plan, Recursion, SetKind};
use crate::value::{NO_ROW, Table, Value, order};

/// For an engine that has no limit on WITH RECURSIVE. The one on rows is also Spark's.
const MAX_ROUNDS: usize = 20_000;
const MAX_RECURSION_ROWS: usize = 1_000_000;

impl Engine {
    pub(super) fn set(&self, plan: &Plan, kind: SetKind, all: bool, need: &Need) -> Result<Rows> {
        let appends = kind == SetKind::Union && all;
        let wanted = |columns: &[Attribute]| {
            columns
                .iter()
                .zip(plan.columns.iter())
                .filter(|(_, output)| !appends || need.has(output))
                .map(|(column, _)| column.clone())
                .collect_vec()
        };
        let side = |input: &Plan| self.table(&input.keep(&wanted(&input.columns), &input.span));
        let (left, right) = (side(&plan.inputs[0])?, side(&plan.inputs[1])?);
        let (left_height, height) = (left.height(), left.height() + right.height());
        self.check_made_rows(height, "a union")?;
        let columns = self.stack(&[left, right])?.columns();
        let mut rows = Rows::of(height, wanted(&plan.columns).iter().zip(columns.iter().cloned()));
        if self.trace.is_some() {
            let (left, right) = (self.shown_order(&plan.inputs[0])?, self.shown_order(&plan.inputs[1])?);
            let (lefts, rights) =
                ((0..left_height).map(|at| left.of(at)), (0..height - left_height).map(|at| right.of(at)));
            let none = |count| std::iter::repeat_n(NO_ROW, count);
            rows.origins = vec![
                Origin::new(lefts.chain(none(height - left_height))),
                Origin::new(none(left_height).chain(rights)),
            ];
        }
        if appends {
            return Ok(rows);
        }
        self.check_sort(&columns, height)?;
        let codes = Codes::groups(&columns, height);
        self.check_memory(2 * codes.count() * size_of::<usize>())?;
        let (mut on_right, mut seen) = (vec![0usize; codes.count()], vec![0usize; codes.count()]);
        codes.values[left_height..].iter().for_each(|code| on_right[*code as usize] += 1);
        let keeps = |row: &u32| {
            let code = codes.values[*row as usize] as usize;
            seen[code] += 1;
            let matched = seen[code] <= on_right[code];
            (all || seen[code] == 1) && (kind == SetKind::Union || matched == (kind == SetKind::Intersect))
        };
        rows.take(
            &(0..if kind == SetKind::Union { height } else { left_height } as u32).filter(keeps).collect_vec(),
            self,
        )?;
        Ok(rows)
    }

    pub(super) fn recursion(&self, plan: &Plan, Recursion { id, distinct, max_rounds }: Recursion) -> Result<Rows> {
        let (mut engine, mut rounds, mut seen) =
            (Self { trace: None, ..self.clone() }, Vec::new(), foldhash::HashSet::default());
        let (mut last, mut height) = (self.table(&plan.inputs[0])?, 0);
        loop {
            if distinct {
                let key = |row: &[Value]| {
                    row.iter().zip(&last.fields).map(|(value, field)| order::key(value, &field.ty)).collect_vec()
                };
                last = Table::from_rows(
                    last.fields.clone(),
                    &last.rows().filter(|row| seen.insert(key(row))).collect_vec(),
                );
            }
            height += last.height();
            rounds.push(last.clone());
            if last.height() == 0 {
                return Ok(Rows::of(height, plan.columns.iter().zip(self.stack(&rounds)?.columns())));
            }
            let most = max_rounds.unwrap_or(usize::MAX);
            if rounds.len() > most.min(MAX_ROUNDS) || height > MAX_RECURSION_ROWS {
                let what = format!("within {} rounds and {MAX_RECURSION_ROWS} rows", most.min(MAX_ROUNDS));
                let error = match rounds.len() > most || plan.span.dialect.is_spark() {
                    true => Diagnostic::new(format!("this recursion does not end {what}")),
                    false => Diagnostic::unsupported(format!("a recursion that does not end {what}")),
                };
                let longer = plan.span.dialect.pick(
                    "use explode(sequence(first, last))",
                    "use generate_series",
                    "SET cte_max_recursion_depth = 10000",
                );
                return Err(error
                    .help(format!("give the recursive part a WHERE that ends it; for a long series {longer}"))
                    .kind(ErrorKind::EndlessRecursion));
            }
            engine.previous.insert(id, last);
            last = engine.table(&plan.inputs[1])?;
        }
    }
}

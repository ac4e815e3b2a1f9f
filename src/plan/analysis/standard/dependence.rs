//! Which columns have one value once others are known, as a table's other columns have once its key is.

use foldhash::HashSet;

use crate::plan::catalog::Operator;
use crate::plan::dialect::Dependence;
use crate::plan::{ColumnId, Expr, JoinKind, Op, Plan};

type Known = HashSet<ColumnId>;

/// `known` with the columns of `plan` that follow from them.
pub(in crate::plan::analysis) fn determined(plan: &Plan, mut known: Known, dependence: Dependence) -> Known {
    let infers = dependence == Dependence::Inferred;
    let has = |known: &Known, at: usize| known.contains(&plan.columns[at].id);
    let all = plan.columns.iter().map(|column| column.id);
    match &plan.op {
        Op::Scan(table) if table.keys().iter().any(|key| key.iter().all(|at| has(&known, *at))) => known.extend(all),
        Op::Aggregate { keys, sets, .. } if infers && sets.is_empty() => {
            let given = keys.iter().enumerate().filter(|(at, _)| has(&known, *at)).filter_map(|(_, key)| key.column());
            let below = determined(&plan.inputs[0], given.map(|column| column.id).collect(), dependence);
            if keys.iter().enumerate().all(|(at, key)| has(&known, at) || follows(key, &below)) {
                known.extend(all);
            }
        }
        Op::Alias | Op::Named(_) => {
            let pairs = || plan.columns.iter().zip(plan.inputs[0].columns.iter());
            let given = pairs().filter(|(own, _)| known.contains(&own.id)).map(|(_, below)| below.id).collect();
            let below = determined(&plan.inputs[0], given, dependence);
            known.extend(pairs().filter(|(_, column)| below.contains(&column.id)).map(|(own, _)| own.id));
        }
        Op::Project(exprs) if infers || !plan.merged_keys.is_empty() => {
            let given = exprs
                .iter()
                .enumerate()
                .filter(|(at, _)| has(&known, *at))
                .filter_map(|(_, expr)| expr.written().column());
            let given: Vec<ColumnId> = given.map(|column| column.id).collect();
            known.extend(given);
            known = determined(&plan.inputs[0], known, dependence);
            let following: Vec<ColumnId> =
                all.zip(exprs.iter()).filter(|(_, expr)| follows(expr, &known)).map(|(id, _)| id).collect();
            known.extend(following);
        }
        Op::Filter { .. } | Op::Join { .. } | Op::Window(_) | Op::Sort(_) | Op::Limit { .. } | Op::Distinct { .. } => {
            loop {
                let before = known.len();
                known = plan.inputs.iter().fold(known, |known, input| determined(input, known, dependence));
                let equal: Vec<ColumnId> = equalities(plan)
                    .into_iter()
                    .filter(|(_, other)| infers && follows(other, &known))
                    .map(|(id, _)| id)
                    .collect();
                known.extend(equal);
                if known.len() == before {
                    break;
                }
            }
        }
        _ => {}
    }
    known
}

fn follows(expr: &Expr, known: &Known) -> bool {
    expr.columns().iter().all(|column| known.contains(&column.id))
}

/// Each column that the condition of a filter or a join sets equal to a column or a constant, with that.
fn equalities(plan: &Plan) -> Vec<(ColumnId, &Expr)> {
    let (condition, side) = match &plan.op {
        Op::Filter { condition, .. }
        | Op::Join { kind: JoinKind::Inner | JoinKind::Cross, condition: Some(condition) } => (condition, plan),
        Op::Join { kind: JoinKind::Left, condition: Some(condition) } => (condition, &plan.inputs[1]),
        Op::Join { kind: JoinKind::Right, condition: Some(condition) } => (condition, &plan.inputs[0]),
        _ => return Vec::new(),
    };
    let calls = condition
        .conjuncts()
        .into_iter()
        .filter_map(Expr::call)
        .filter(|call| call.function() == Operator::Equal.into());
    let pairs = calls.flat_map(|call| [0, 1].map(|at| (call.args[at].written(), call.args[1 - at].written())));
    let plain = pairs.filter(|(_, other)| other.column().is_some() || other.is_constant());
    plain
        .filter_map(|(own, other)| Some((own.column().filter(|column| side.columns.contains(column))?.id, other)))
        .collect()
}

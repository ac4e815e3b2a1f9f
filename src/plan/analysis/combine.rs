//! Two relations made one: joins and set operations.

use super::select::row_condition;
use super::{Analyzer, Scope, reach};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result, Span};
use crate::plan::catalog::{ConditionalFunction, Operator, refuse_map};
use crate::plan::dialect::{Dialect, Meeting};
use crate::plan::syntax::{CallTerm, JoinOn, Term, TermKind};
use crate::plan::{Attribute, Call, Expr, JoinKind, Op, Plan, SetKind, limits, same_name};
use crate::value::Type;

impl Analyzer<'_> {
    pub(crate) fn join(
        &mut self,
        left: &Plan,
        original: &Plan,
        kind: JoinKind,
        on: &JoinOn,
        span: &Span,
    ) -> Result<Plan> {
        let clashes = |column: &Attribute| left.columns.contains(column) || left.merged_keys.contains(column);
        let right = if original.columns.iter().any(clashes) { original.renumbered(clashes) } else { original.clone() };
        let both = joined(left, &right, JoinKind::Inner, None, span);
        let names = match on {
            JoinOn::Nothing => return Ok(joined(left, &right, kind, None, span)),
            JoinOn::Condition(term) => {
                let shares_columns = original.columns.iter().any(|column| left.columns.contains(column));
                let term = if shares_columns { self.one_side_each(term, &both)? } else { term.clone() };
                let scope = Scope { is_joining: true, ..Scope::of(&both) };
                let condition = row_condition(self.condition(&term, &scope, "a join")?, "a join's condition")?;
                if !self.dialect.rules().standard {
                    super::correlation::refuse_in(&condition, "a join's condition")?;
                }
                // Both sides may come from one DataFrame. A column that one of them shows is not the one that the other dropped.
                let mut wide = [left.clone(), right.clone()];
                for at in 0..2 {
                    let lacking =
                        condition.columns().into_iter().filter(|column| !wide[1 - at].columns.contains(column));
                    let lacking: Vec<Expr> = lacking.map(|column| column.expr(span)).collect();
                    wide[at] = reach::providing(&wide[at], &lacking);
                }
                let columns = joined(left, &right, kind, None, span).columns.clone();
                return Ok(joined(&wide[0], &wide[1], kind, Some(condition), span).keep(&columns, span));
            }
            JoinOn::Using(names) => names.clone(),
            JoinOn::Natural => {
                let shared = left
                    .columns
                    .iter()
                    .filter(|column| right.columns.iter().any(|other| same_name(&column.name, &other.name)));
                shared.map(|column| column.name.clone()).collect()
            }
        };
        self.join_using(left, &right, kind, &names, span)
    }

    /// Where the sides share a column, Spark reads `a.key == b.key`, with one id for both, as that name on each side.
    fn one_side_each(&mut self, term: &Term, both: &Plan) -> Result<Term> {
        let TermKind::Call(call) = &*term.kind else { return Ok(term.clone()) };
        let shared = match (call.name.as_str(), &call.args.iter().map(|arg| &*arg.kind).collect::<Vec<_>>()[..]) {
            ("=" | "<=>", [TermKind::ColumnOf { id, name, .. }, TermKind::ColumnOf { id: other, .. }])
                if id == other =>
            {
                Some(name)
            }
            _ => None,
        };
        let args = match shared {
            Some(shared) => {
                let column = |(side, arg): (&Plan, &Term)| {
                    let found = self.expr(side, &Term::new(TermKind::Name(vec![shared.clone()]), &arg.span))?;
                    let Some(Attribute { id, name, .. }) = found.column().cloned() else { return Ok(arg.clone()) };
                    Ok(Term::new(TermKind::ColumnOf { frame: both.clone(), id, name }, &arg.span))
                };
                both.inputs.iter().zip(&call.args).map(column).collect::<Result<_>>()?
            }
            None if ["and", "or", "not"].contains(&call.name.as_str()) => {
                call.args.iter().map(|arg| self.one_side_each(arg, both)).collect::<Result<_>>()?
            }
            None => return Ok(term.clone()),
        };
        Ok(Term::new(TermKind::Call(CallTerm { args, ..call.clone() }), &term.span))
    }

    /// Each key appears once, in front of the other columns.
    fn join_using(&mut self, left: &Plan, right: &Plan, kind: JoinKind, names: &[String], span: &Span) -> Result<Plan> {
        let mut pairs: Vec<[Expr; 2]> = names
            .iter()
            .map(|name| Ok([key(left, name, "left", span)?, key(right, name, "right", span)?]))
            .collect::<Result<_>>()?;
        let equal = |pair: &[Expr; 2]| self.typed(Call::new(Operator::Equal, pair.to_vec()), span);
        let condition = pairs.iter().map(equal).collect::<Result<Vec<_>>>()?.into_iter().reduce(Expr::and);
        let plan = joined(left, right, kind, condition, span);
        let is_key = |column: &Attribute| pairs.iter().flatten().any(|key| key.column() == Some(column));
        let mut others: Vec<&Attribute> = plan.columns.iter().filter(|column| !is_key(column)).collect();
        // MySQL turns a RIGHT JOIN round, and has the keys in the order of the first table.
        if self.dialect.name() == DialectName::MySql {
            let (side, first) = if kind == JoinKind::Right { (1, right) } else { (0, left) };
            pairs.sort_by_key(|pair| first.columns.iter().position(|column| pair[side].column() == Some(column)));
            others.sort_by_key(|column| !first.columns.contains(column));
        }
        let mut items = Vec::new();
        for pair in &pairs {
            let merged = match kind {
                JoinKind::Full => self.typed(Call::new(ConditionalFunction::Coalesce, pair.to_vec()), span)?,
                _ => pair[usize::from(kind == JoinKind::Right)].clone(),
            };
            let new = || Attribute::new(pair[0].label(), merged.ty.clone(), true);
            items.push((merged.column().cloned().unwrap_or_else(new), merged));
        }
        items.extend(others.into_iter().map(|column| (column.clone(), column.expr(span))));
        let keys = [0, 1].into_iter().flat_map(|side| pairs.iter().map(move |pair| pair[side].column()));
        let keys = keys.filter_map(|key| plan.columns.iter().find(|column| key == Some(column))).cloned();
        Ok(plan.project(items, span).edited(|node| drop(node.merged_keys.splice(0..0, keys))))
    }

    /// UNION, INTERSECT or EXCEPT, which match columns by position.
    pub(crate) fn set(&mut self, left: &Plan, right: &Plan, kind: SetKind, all: bool, span: &Span) -> Result<Plan> {
        let name = format!("{kind:?}").to_uppercase();
        limits::check_plan(left).and(limits::check_plan(right))?;
        if left.columns.len() != right.columns.len() {
            let message = format!(
                "{name} needs as many columns on each side, not {} and {}",
                left.columns.len(),
                right.columns.len()
            );
            return Err(Diagnostic::new(message)
                .at(span)
                .help("select the same columns, in the same order, on both sides")
                .kind(ErrorKind::SetWidthMismatch));
        }
        let mut types = Vec::new();
        for (a, b) in left.columns.iter().zip(right.columns.iter()) {
            let met = self.dialect.meet(Meeting::Common, &a.ty, &b.ty);
            types.push(met.map(|ty| self.dialect.resolved_type(&ty).as_stored()).ok_or_else(|| {
                if let (Type::Struct(own), Type::Struct(other)) = (&a.ty, &b.ty)
                    && !own
                        .iter()
                        .map(|field| field.name.to_lowercase())
                        .eq(other.iter().map(|field| field.name.to_lowercase()))
                {
                    return Diagnostic::unsupported(format!(
                        "{name} of structs whose fields differ, as those of `{}` do",
                        a.name
                    ))
                    .at(span)
                    .help("give both the same fields in the same order");
                }
                let [above, below] = [a, b].map(|column| self.dialect.type_name(&column.ty));
                Diagnostic::new(format!("{name} cannot put `{}` ({below}) under `{}` ({above})", b.name, a.name))
                    .at(span)
                    .help("columns are matched by position, not by name: reorder or cast them")
                    .kind(ErrorKind::SetTypeMismatch)
            })?);
        }
        if kind != SetKind::Union || !all {
            types.iter().try_for_each(|ty| refuse_map(ty, &name, span))?;
        }
        let (left, right) = (with_types(left, &types, self.dialect), with_types(right, &types, self.dialect));
        let columns = itertools::izip!(left.columns.iter(), right.columns.iter(), types).map(|(a, b, ty)| {
            let nullable = match kind {
                SetKind::Union => a.nullable || b.nullable,
                SetKind::Intersect => a.nullable && b.nullable,
                SetKind::Except => a.nullable,
            };
            Attribute { nullable, ty, ..a.clone() }
        });
        Ok(Plan::new(Op::Set { kind, all }, vec![left.clone(), right.clone()], columns.collect::<Vec<_>>(), span))
    }
}

fn joined(left: &Plan, right: &Plan, kind: JoinKind, condition: Option<Expr>, span: &Span) -> Plan {
    let side = |plan: &Plan, padded: bool| {
        plan.columns
            .iter()
            .map(|column| Attribute { nullable: column.nullable || padded, ..column.clone() })
            .collect::<Vec<_>>()
    };
    let mut columns = side(left, matches!(kind, JoinKind::Right | JoinKind::Full));
    if !matches!(kind, JoinKind::Semi | JoinKind::Anti) {
        columns.extend(side(right, matches!(kind, JoinKind::Left | JoinKind::Full)));
    }
    Plan::new(Op::Join { kind, condition }, vec![left.clone(), right.clone()], columns, span)
}

fn key(plan: &Plan, name: &str, side: &str, span: &Span) -> Result<Expr> {
    let column =
        plan.columns.iter().find(|column| span.dialect.rules().same_name(&column.name, name)).ok_or_else(|| {
            Diagnostic::new(format!("the {side} side of the join has no column `{name}`"))
                .at(span)
                .suggest(name, "columns there", plan.columns.iter().map(|column| column.name.as_str()))
                .kind(ErrorKind::UnknownJoinKey)
        })?;
    Ok(column.expr(span))
}

/// `plan` with each column cast to its place in `types`.
pub(crate) fn with_types(plan: &Plan, types: &[Type], dialect: &'static dyn Dialect) -> Plan {
    if plan.columns.iter().map(|column| &column.ty).eq(types) {
        return plan.clone();
    }
    let item = |(column, ty): (&Attribute, &Type)| {
        let expr = dialect.cast(column.expr(&plan.span), ty);
        (if column.ty == *ty { column.clone() } else { Attribute::of(&column.name, &expr) }, expr)
    };
    plan.project(plan.columns.iter().zip(types).map(item).collect(), &plan.span)
}

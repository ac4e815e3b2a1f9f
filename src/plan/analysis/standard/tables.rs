//! What stands in FROM: derived tables, joins and recursive CTEs.

use itertools::Itertools;

use super::Destination;
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result, Span};
use crate::plan::analysis::combine::with_types;
use crate::plan::analysis::select::Item;
use crate::plan::analysis::{Analyzer, renamed};
use crate::plan::catalog::Operator;
use crate::plan::syntax::{Cte, Query};
use crate::plan::{
    Attribute, CastMode, ColumnId, Expr, ExprKind, FilterClause, JoinKind, Op, Plan, Recursion, SetKind,
};
use crate::value::{Type, decimal};

impl Analyzer<'_> {
    /// A derived table, a CTE or a view, with its columns under `names` if there are any.
    pub(crate) fn derived_table(&mut self, query: &Query, names: &[String], span: &Span) -> Result<Plan> {
        let plan = self.query_for(query, Destination::Derived)?;
        self.with_names(&plan, names, span)
    }

    /// The rows of an INSERT, or the values of an UPDATE or a SET.
    pub(crate) fn rows_to_store(&mut self, query: &Query, reads_target: bool) -> Result<Plan> {
        self.query_for(query, Destination::Assigned { buffers: reads_target })
    }

    fn with_names(&self, plan: &Plan, names: &[String], span: &Span) -> Result<Plan> {
        let rules = self.dialect.rules();
        // PostgreSQL lets the later columns keep their names.
        let kept = plan.columns.iter().skip(names.len()).filter(|_| rules.case_sensitive && !names.is_empty());
        let plan =
            renamed(plan, &names.iter().cloned().chain(kept.map(|column| column.name.clone())).collect_vec(), span)?;
        let mut twice = plan.columns.iter().duplicates_by(|column| column.name.to_lowercase());
        match twice.next().filter(|_| rules.distinct_column_names) {
            Some(column) => Err(Diagnostic::new(format!("this has two columns `{}`", column.name))
                .at(span)
                .label("a subquery in FROM, a CTE or a view needs a name for each column")
                .help("list the columns in place of *, and give one of the two an alias")
                .kind(ErrorKind::DuplicateColumn)),
            None => Ok(plan),
        }
    }

    pub(in crate::plan::analysis) fn check_join(
        &self,
        plan: &Plan,
        left: &Plan,
        right: &Plan,
        span: &Span,
    ) -> Result<()> {
        let tables = |side: &Plan| {
            let names = side.columns.iter().chain(&side.merged_keys).filter_map(|column| column.qualifier.clone());
            names.filter(|name| !name.starts_with("__")).unique().collect_vec()
        };
        let (on_left, rules) = (tables(left), self.dialect.rules());
        if let Some(twice) = tables(right).iter().find(|name| on_left.iter().any(|other| rules.same_name(name, other)))
        {
            return Err(Diagnostic::new(format!("two tables here are both called `{twice}`"))
                .at(span)
                .help(format!("give each its own alias, as in {twice} a JOIN {twice} b"))
                .kind(ErrorKind::DuplicateAlias));
        }
        let is_equality = |part: &&Expr| part.call().is_some_and(|call| call.function() == Operator::Equal.into());
        match &plan.op {
            Op::Join { kind: JoinKind::Full, condition: Some(on) }
                if !on.is_constant() && !on.conjuncts().iter().any(is_equality) =>
            {
                Err(Diagnostic::new("a FULL JOIN needs an equality in its condition")
                    .at(span)
                    .help("write a LEFT JOIN, and add the other rows with UNION ALL"))
            }
            _ => Ok(()),
        }
    }

    /// The part that starts a recursive CTE decides its types.
    pub(in crate::plan::analysis) fn standard_recursion(
        &mut self,
        cte: &Cte,
        (first, step): (&Query, &Query),
        all: bool,
    ) -> Result<Plan> {
        let (span, id) = (&cte.query.span, ColumnId::fresh());
        let start = self.query_for(first, Destination::Stored)?;
        let start = self.with_names(&start, &cte.columns, span)?;
        let name = self.dialect.name();
        let room = |column: &Attribute| match column.ty {
            Type::Decimal(..) if name == DialectName::Postgres && !is_declared(&start, column) => Type::Numeric(None),
            Type::Decimal(_, places) if name == DialectName::MySql && !is_declared(&start, column) => {
                Type::Decimal(room_for_digits(&start, column).map_or(38, |whole| 38.min(whole + places)), places)
            }
            Type::Int if name == DialectName::MySql && !is_declared(&start, column) => Type::BigInt,
            _ => column.ty.clone(),
        };
        let types: Vec<Type> = start.columns.iter().map(room).collect();
        let columns = || {
            start
                .columns
                .iter()
                .zip(&types)
                .map(|(column, ty)| Attribute::new(&column.name, ty.clone(), true))
                .collect_vec()
        };
        let previous = Plan::new(Op::PreviousRows(id), Vec::new(), columns(), span);
        self.ctes.push((cte.name.clone(), previous.clone()));
        let step = self.query_for(step, Destination::Operand);
        self.ctes.pop();
        let step = step?;
        let union = self.set(&with_types(&start, &types, self.dialect), &step, SetKind::Union, all, span)?;
        if !union.nodes().contains(&previous) {
            return self.set(&start, &step, SetKind::Union, all, span);
        }
        crate::plan::analysis::recursion::check_references(&step, &previous, name)?;
        for (at, (column, ty)) in start.columns.iter().zip(&types).enumerate() {
            let joins_texts = |expr: &Expr| expr.call().is_some_and(|call| call.name.starts_with("concat"));
            let grows = matches!(&step.op, Op::Project(exprs) if exprs[at].find(joins_texts).is_some());
            if name == DialectName::MySql && grows && !is_cast(&start, column) {
                let error = Diagnostic::unsupported(format!(
                    "a text that grows in `{}`, which is only as long as in the first part",
                    column.name
                ));
                return Err(error.at(span).help("make room in the first part, with CAST(... AS CHAR(200))"));
            }
            if *ty == Type::Void && step.columns[at].ty != Type::Void {
                let error = Diagnostic::unsupported(format!(
                    "values in `{}`, which the first part's NULL leaves no room for",
                    column.name
                ));
                return Err(error.at(span).help("give that NULL a type, as in CAST(NULL AS SIGNED)"));
            }
            if name == DialectName::Postgres && union.columns[at].ty != *ty {
                let [own, wider] = [ty, &union.columns[at].ty].map(|ty| self.dialect.type_name(ty));
                return Err(Diagnostic::new(format!(
                    "`{}` has another type in the first part of the CTE than in its recursive part",
                    column.name
                ))
                .at(span)
                .label(if own == wider {
                    "the first has a fixed size".to_owned()
                } else {
                    format!("{own} there, and {wider} here")
                })
                .help(format!("cast it in the first part, as in {}::{wider}", column.name))
                .kind(ErrorKind::RecursionWidensType));
            }
        }
        let max_rounds = self
            .environment
            .variable("@@cte_max_recursion_depth")
            .and_then(|(rounds, _)| usize::try_from(rounds.int()).ok());
        let strict = if name == DialectName::MySql { crate::plan::dialect::mysql::MYSQL_STRICT } else { self.dialect };
        let inputs = [&start, &step].map(|part| with_types(part, &types, strict));
        Ok(Plan::new(Op::Recursion(Recursion { id, distinct: !all, max_rounds }), inputs.into(), columns(), span))
    }
}

fn is_cast(plan: &Plan, column: &Attribute) -> bool {
    plan.maker(column)
        .map(|(_, expr)| expr)
        .is_some_and(|expr| expr.find(|part| matches!(*part.kind, ExprKind::Cast(_, CastMode::Explicit, _))).is_some())
}

/// How many digits MySQL gives a computed decimal before its point. None where that is not known, and so taken to be many.
fn room_for_digits(plan: &Plan, column: &Attribute) -> Option<u8> {
    fn whole(expr: &Expr) -> Option<u8> {
        let expr = expr.written();
        let Some(call) = expr.call() else {
            return match expr.literal_value() {
                // A variable is a literal too, but its name says nothing of its size.
                Some(_) => {
                    expr.span.text().parse::<f64>().ok().map(|number| number.abs().log10().clamp(0.0, 37.0) as u8 + 1)
                }
                None => decimal::shape(&expr.ty).map(|(precision, places)| precision - places),
            };
        };
        let args: Vec<u8> = call.args.iter().map(whole).collect::<Option<_>>()?;
        let widest = *args.iter().max()?;
        let digits = match call.name {
            "+" | "-" => widest + 1,
            "*" => args[0] + args[1],
            "/" => args[0] + call.args[1].written().ty.scale(),
            "round" => args[0] + u8::from(expr.ty.scale() < call.args[0].ty.scale()),
            "unary -" | "abs" | "coalesce" | "ifnull" => widest,
            _ => return None,
        };
        Some(digits.min(38))
    }
    whole(plan.maker(column)?.1)
}

/// Whether its type has a size that somebody wrote, in CREATE TABLE or in a cast.
fn is_declared(plan: &Plan, column: &Attribute) -> bool {
    plan.maker(column).is_none_or(|(_, expr)| matches!(*expr.kind, ExprKind::Cast(_, CastMode::Explicit, _)))
}

/// Where MySQL merges a derived table into the query, a column has the letter case that it was given there.
pub(super) fn name_as_defined(item: &mut Item, input: &Plan) {
    let Some(column) = item.expr.column().filter(|_| item.aliases.is_empty()) else { return };
    let Some(defined) = input.columns.iter().find(|own| *own == column && own.name != column.name) else { return };
    let mut source = input;
    while !matches!(source.op, Op::Alias) {
        let Some(side) = source.inputs.iter().find(|side| side.columns.contains(column)) else { return };
        source = side;
    }
    while matches!(source.op, Op::Alias | Op::Named(_) | Op::Sort(_)) {
        source = &source.inputs[0];
    }
    if matches!(source.op, Op::Project(_))
        && matches!(source.inputs[0].op, Op::Alias | Op::Join { .. } | Op::Filter { clause: FilterClause::Where, .. })
    {
        item.name.clone_from(&defined.name);
    }
}

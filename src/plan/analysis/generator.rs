//! Functions that make rows. Each comes down to exploding an array, and perhaps taking its structs apart.

use super::select::Item;
use super::{Analyzer, Scope};
use crate::diagnostic::{Diagnostic, ErrorKind, Result, plural};
use crate::plan::catalog::{ArrayFunction, Function, Generator, JsonFunction, MapFunction};
use crate::plan::dialect::Dialect;
use crate::plan::syntax::{Select, Term, TermKind};
use crate::plan::{Attribute, Call, Expr, ExprKind, Op, Plan, same_name};
use crate::value::{Type, Value};

fn generator(expr: &Expr) -> Option<(Generator, &Call)> {
    let call = expr.call()?;
    if let Function::Generator(generator) = call.function() { Some((generator, call)) } else { None }
}

/// The names that an item of a select list gives to the columns of its generator.
pub(super) fn aliases<'t>(item: &'t Term, dialect: &'static dyn Dialect) -> &'t [String] {
    let generates = |name: &str| {
        dialect.function(name).is_some_and(
            |(entry, _)| matches!(entry.function, Function::Generator(generator) if generator != Generator::TimeWindow),
        )
    };
    match &*item.kind {
        TermKind::Alias(inner, names) if matches!(&*inner.kind, TermKind::Call(call) if generates(&call.name)) => names,
        _ => &[],
    }
}

impl Analyzer<'_> {
    /// Adds the rows of each item that is a generator, and replaces the item with the columns that it makes.
    pub(super) fn generators(&self, mut plan: Plan, items: &mut Vec<Item>) -> Result<Plan> {
        for item in std::mem::take(items) {
            if generator(&item.expr).is_none() && item.aliases.len() <= 1 {
                refuse_generator(&item.expr)?;
                items.push(item);
                continue;
            }

            let before = plan.columns.len();
            plan = self.explode(&plan, &item.expr, false, &item.aliases)?;
            let made = plan.columns[before..].iter();
            items.extend(made.map(|column| Item::aliased(column.name.clone(), column.expr(&item.expr.span))));
        }
        Ok(plan)
    }

    /// `plan` with the rows and columns of the generator `expr`, under `names` if there are any.
    pub(super) fn explode(&self, plan: &Plan, expr: &Expr, outer: bool, names: &[String]) -> Result<Plan> {
        use Generator::*;
        let span = &expr.span;
        let (function, call) = generator(expr).ok_or_else(|| {
            Diagnostic::new("this is not a function that makes rows")
                .at(span)
                .help("use explode or posexplode, and one alias for anything else")
        })?;
        call.args.iter().try_for_each(refuse_generator)?;
        let outer = outer || matches!(function, ExplodeOuter | PosExplodeOuter | InlineOuter);
        let position = matches!(function, PosExplode | PosExplodeOuter);
        let is_map = matches!(expr.ty, Type::Map(_));
        let array = match function {
            Stack => self.stacked(call, expr)?,
            JsonTuple => self.json_fields(call, expr)?,
            TimeWindow => expr.clone(),
            _ if is_map => self.typed(Call::new(MapFunction::Entries, call.args.clone()), span)?,
            _ => call.args[0].clone(),
        };
        let element = array.ty.parts()[0].clone();
        let mut columns = plan.columns.to_vec();
        columns.extend(position.then(|| Attribute::new("pos", Type::Int, outer)));
        columns.push(Attribute::new("col", element.ty.clone(), outer || element.nullable));
        let mut long = Plan::new(Op::Explode { array, outer, position }, vec![plan.clone()], columns.clone(), span);
        if let Some(row) = columns.pop_if(|_| is_map || matches!(function, Inline | InlineOuter | Stack | JsonTuple)) {
            let mut items: Vec<_> = columns.iter().map(|column| (column.clone(), column.expr(span))).collect();
            for (at, field) in element.ty.parts().iter().enumerate() {
                let nullable = row.nullable || field.nullable;
                let part = Expr::new(
                    ExprKind::Field(row.expr(span), at, crate::plan::Spelling(field.name.clone())),
                    field.ty.clone(),
                    nullable,
                    span,
                );
                items.push((Attribute::of(&field.name, &part), part));
            }
            long = long.project(items, span);
        }
        let mut columns = long.columns.to_vec();
        let made = &mut columns[plan.columns.len()..];
        if !names.is_empty() && names.len() != made.len() {
            let usual: Vec<&str> = made.iter().map(|column| column.name.as_str()).collect();
            return Err(Diagnostic::new(format!(
                "this makes {}, so it needs as many aliases",
                plural(made.len(), "column")
            ))
            .at(span)
            .help(format!("give a name for each of {}", usual.join(", ")))
            .kind(ErrorKind::WrongGeneratorAliasCount));
        }
        made.iter_mut().zip(names).for_each(|(column, name)| column.name.clone_from(name));
        Ok(long.edited(|node| node.columns = columns.into()))
    }

    /// An array with a struct for each row of `stack`.
    fn stacked(&self, call: &Call, expr: &Expr) -> Result<Expr> {
        let (fields, height) = (expr.ty.parts(), call.constant(0).int() as usize);
        if height > crate::plan::limits::MAX_EXPRESSION_SIZE {
            return Err(Diagnostic::unsupported(format!("a stack of {height} rows")).at(&expr.span));
        }
        let row = |row: usize| {
            let cell = |(at, field): (usize, &crate::value::Field)| {
                let given = call.args.get(1 + row * fields.len() + at).filter(|value| value.ty != Type::Void).cloned();
                (field.name.clone(), given.unwrap_or_else(|| Expr::literal(Value::Null, field.ty.clone(), &expr.span)))
            };
            self.record(fields.iter().enumerate().map(cell).collect(), expr)
        };
        self.typed(Call::new(ArrayFunction::Array, (0..height).map(row).collect::<Result<_>>()?), &expr.span)
    }

    /// An array of the one row of `json_tuple`.
    fn json_fields(&self, call: &Call, expr: &Expr) -> Result<Expr> {
        let cell = |at: usize| {
            let name = call.constant(at).text();
            if name.is_empty() || name.contains(['\'', '?', '*']) {
                return Err(Diagnostic::unsupported("this field name in json_tuple").at(&call.args[at].span));
            }
            let path = Expr::literal(format!("$['{name}']").into(), Type::String, &expr.span);
            let found = self.typed(Call::new(JsonFunction::Get, vec![call.args[0].clone(), path]), &expr.span)?;
            Ok((format!("c{}", at - 1), found))
        };
        let row = self.record((1..call.args.len()).map(cell).collect::<Result<_>>()?, expr)?;
        self.typed(Call::new(ArrayFunction::Array, vec![row]), &expr.span)
    }

    fn record(&self, cells: Vec<(String, Expr)>, maker: &Expr) -> Result<Expr> {
        let pair = |(name, value): (String, Expr)| {
            [Expr::literal(name.into(), Type::String, &maker.span), Expr { nullable: true, ..value }]
        };
        self.typed(Call::new(ArrayFunction::NamedStruct, cells.into_iter().flat_map(pair).collect()), &maker.span)
    }

    /// If `select` calls `window(...)`, adds the column `window` beneath it, which each such call then means.
    pub(super) fn time_window(&mut self, plan: Plan, select: &Select) -> Result<(Plan, Scope)> {
        let mut scope = Scope::of(&plan);
        let keys = select.group_by.iter().flat_map(|group_by| &group_by.keys);
        let Some(term) = keys.chain(&select.items).find_map(time_window_call) else { return Ok((plan, scope)) };
        let TermKind::Call(call) = &*term.kind else { return Ok((plan, scope)) };
        let stretches = self.call(call, &scope, false, &term.span).map_err(|error| error.at(&term.span))?;
        let plan = super::reach::providing(&plan, [&stretches]);
        let plan = self.explode(&plan, &stretches, false, &["window".to_owned()])?;
        let column = plan.columns[plan.columns.len() - 1].clone();
        scope.layers.insert(1, super::scope::Layer::Columns(vec![column.clone()].into()));
        scope.time_window = Some((stretches, column));
        Ok((plan, scope))
    }
}

fn time_window_call(term: &Term) -> Option<&Term> {
    match &*term.kind {
        TermKind::Call(call) if same_name(&call.name, "window") => Some(term),
        other => other.children().into_iter().find_map(time_window_call),
    }
}

/// The column that a call of `window(...)` stands for.
pub(super) fn time_window_column(call: &Expr, scope: &Scope) -> Result<Expr> {
    match &scope.time_window {
        Some((known, column)) if known == call => Ok(column.expr(&call.span)),
        Some(_) => Err(Diagnostic::new("one select can have only one kind of `window(...)`")
            .help("make each in a select of its own")),
        None => Err(Diagnostic::unsupported("`window(...)` here").help("give it a column of its own first")),
    }
}

/// Without GROUP BY, Spark makes the rows before it computes the rest of the select list.
pub(super) fn refuse_late_argument(generator: &Expr) -> Result<()> {
    let is_late = |part: &Expr| part.is_window() || matches!(*part.kind, ExprKind::Alias { lateral: true, .. });
    let Some(part) = generator.find(is_late) else { return Ok(()) };
    let name = generator.call().map_or("", |call| call.name);
    let what = if part.is_window() { "a window function" } else { "an alias from its own select list" };
    Err(Diagnostic::new(format!("`{name}` cannot take {what}"))
        .at(&part.span)
        .label("this is computed after the rows are made")
        .help("make it a column in an earlier step, and use that column"))
}

pub(super) fn refuse_generator(expr: &Expr) -> Result<()> {
    let Some(part) = expr.find(Expr::is_generator) else { return Ok(()) };
    let name = part.call().map_or("", |call| call.name);
    Err(Diagnostic::new(format!("{name} cannot stand inside another expression or clause"))
        .at(&part.span)
        .help("give it a column of its own first, and use that column")
        .kind(ErrorKind::MisplacedGenerator))
}

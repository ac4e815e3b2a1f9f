//! Expressions, a column at a time. A long column goes a block at a time, so that what lies between stays in cache.

mod correlated;
mod distinct;
pub(crate) mod kernels;
pub(crate) mod lambda;
pub(crate) mod subquery;

use super::Engine;
use super::budget::check_copies;
use super::functions::{self, Args};
use crate::diagnostic::{Diagnostic, Result};
use crate::parallel::{self, BLOCK};
use crate::plan::catalog::{ConditionalFunction, Function, Operator};
use crate::plan::{Attribute, Call, CastMode, Casting, ColumnId, Expr, ExprKind};
use crate::value::{Column, Fault, NO_ROW, Notation, OnFault, Storage, Type, Value, cast, datetime, print};

/// An expression of more nodes is taken apart first: the other cores' threads have small stacks.
const MAX_BLOCKWISE_SIZE: usize = 64;

/// A result has `height` rows, or a single row that stands for them all.
#[derive(Clone, Copy)]
pub(crate) struct Evaluator<'a> {
    pub engine: &'a Engine,
    pub height: usize,
    pub column: &'a dyn Fn(ColumnId) -> Option<Column>,
}

/// A result that is put together from pieces, each of which is worked out only on the rows that take it. So
/// `CASE WHEN b <> 0 THEN a / b END` never divides by zero.
struct Choice {
    pieces: Vec<Column>,
    /// For each row, its place in the pieces when they are laid end to end.
    picks: Vec<u32>,
    /// The rows that have not chosen yet.
    open: Vec<u32>,
}

impl Choice {
    fn new(height: usize) -> Self {
        Self { pieces: Vec::new(), picks: vec![NO_ROW; height], open: (0..height as u32).collect() }
    }

    fn assign(&mut self, rows: &[u32], piece: Column) -> Result<()> {
        check_copies(&piece, rows.len())?;
        let (start, stride) = (self.pieces.iter().map(Column::len).sum::<usize>() as u32, u32::from(piece.len() > 1));
        rows.iter().zip(0..).for_each(|(row, at)| self.picks[*row as usize] = start + at * stride);
        self.pieces.push(piece);
        Ok(())
    }

    /// Takes the rows for which `chosen` holds out of the open ones. It is given their places among those.
    fn close(&mut self, chosen: impl Fn(usize) -> bool) -> Vec<u32> {
        let mut at = 0..;
        self.open.extract_if(.., |_| at.next().is_some_and(&chosen)).collect()
    }

    fn finish(self, ty: &Type) -> Column {
        Column::concat(ty, &self.pieces).take(&self.picks)
    }
}

impl Evaluator<'_> {
    pub(crate) fn evaluate(self, expr: &Expr) -> Result<Column> {
        if self.height == 0 {
            return Ok(Column::from_values(&expr.ty, &[]));
        }
        let suits_blocks = self.height >= BLOCK / 2 && suits_blocks(expr);
        if suits_blocks
            && !self.engine.limits.row_by_row
            && let Some(results) = self.for_each_text(expr)
        {
            return Ok(results);
        }
        let result = if self.height > BLOCK && suits_blocks { self.blockwise(expr) } else { self.kind(expr) };
        result.map_err(|error| error.at(&expr.span))
    }

    fn blockwise(self, expr: &Expr) -> Result<Column> {
        let (engine, blocks) = (self.engine, parallel::blocks(self.height));
        let read: Vec<(ColumnId, Column)> =
            expr.columns().iter().filter_map(|column| Some((column.id, (self.column)(column.id)?))).collect();
        if read.iter().all(|(_, column)| column.len() == 1) {
            return self.kind(expr);
        }
        Column::from_pieces(&expr.ty, &blocks, &|at| {
            engine.check_cancelled()?;
            let block = &blocks[at];
            let own = |column: &Column| if column.len() == 1 { column.clone() } else { column.slice(block.clone()) };
            let read: Vec<(ColumnId, Column)> = read.iter().map(|(id, column)| (*id, own(column))).collect();
            let column = |wanted| read.iter().find(|(id, _)| *id == wanted).map(|(_, column)| column.clone());
            let result = Evaluator { engine, height: block.len(), column: &column }.kind(expr);
            result.map(|column| column.spread(block.len())).map_err(|error| {
                let row = error.row.map(|within| block.start + within);
                error.in_row(row)
            })
        })
    }

    /// The value of `expr` as a column of `height` rows.
    pub(crate) fn in_each_row(self, expr: &Expr) -> Result<Column> {
        let column = if expr.has_user_call() { self.user_calls_first(expr) } else { self.evaluate(expr) }?;
        check_copies(&column, self.height).map_err(|error| error.at(&expr.span))?;
        Ok(column.spread(self.height))
    }

    /// Works out the UDFs in `expr` for each row, whatever conditions stand around them, and then the rest.
    fn user_calls_first(self, expr: &Expr) -> Result<Column> {
        let mut results: Vec<(&Expr, Attribute, Column)> = Vec::new();
        for call in expr.user_calls(&|constant| self.engine.fold(constant).ok()) {
            if results.iter().all(|(known, ..)| *known != call) {
                results.push((call, Attribute::of("udf", call), self.in_each_row(call)?));
            }
        }
        fn replaced(expr: &Expr, results: &[(&Expr, Attribute, Column)]) -> Result<Expr> {
            match results.iter().find(|(call, ..)| *call == expr) {
                Some((_, column, _)) => Ok(column.expr(&expr.span)),
                None => expr.map_children(|child| replaced(child, results)),
            }
        }
        let column = |id| match results.iter().find(|(_, column, _)| column.id == id) {
            Some((.., values)) => Some(values.clone()),
            None => (self.column)(id),
        };
        Evaluator { column: &column, ..self }.evaluate(&replaced(expr, &results)?)
    }

    fn kind(self, expr: &Expr) -> Result<Column> {
        let ty = &expr.ty;
        match &*expr.kind {
            ExprKind::Literal(value) => Ok(Column::single(ty, value.clone())),
            ExprKind::Column(column) => {
                (self.column)(column.id).or_else(|| self.engine.outer.get(&column.id).cloned()).ok_or_else(|| {
                    Diagnostic::unsupported(format!("reading `{}` from here", column.name))
                        .help("select it in the step before")
                })
            }
            ExprKind::Alias { expr, .. } => self.evaluate(expr),
            ExprKind::Cast(inner, mode, Casting { notation, on_fault }) => {
                let input = self.evaluate(inner)?;
                let input = match input.get(0) {
                    Value::Text(word) if ty.is_datetime() && inner.is_constant() && *notation != Notation::MySql => {
                        let moment = datetime::spelt_out(&word, self.engine.now);
                        moment.map_or(input, |moment| Column::single(&inner.ty, moment.into()))
                    }
                    _ => input,
                };
                let lenient = *on_fault == OnFault::Lenient && *mode != CastMode::Try;
                let to_text = if lenient { print::text_with_exponents } else { print::text };
                let cast = |value: &Value| match notation {
                    Notation::Spark => cast::cast_with(value, &inner.ty, ty, to_text),
                    _ => notation.cast(value, &inner.ty, ty),
                };
                let convert = |values: &[Value]| match cast(&values[0]) {
                    Err(fault) if *mode == CastMode::Try && !fault.error.unsupported => Ok(Value::Null),
                    result => result,
                };
                let quick = (!self.engine.limits.row_by_row || kernels::relabels(&inner.ty, ty))
                    .then(|| kernels::cast(&input, ty));
                quick.flatten().map_or_else(|| self.row_by_row(&[input], ty, *on_fault, convert), Ok)
            }
            ExprKind::Field(parent, at, _) => {
                let field = |row: &Value| Value::from(row.list().get(*at).cloned());
                let read = |values: &[Value]| match &values[0] {
                    Value::List(rows) if parent.ty.element().is_some() => {
                        Ok(Value::List(rows.iter().map(field).collect()))
                    }
                    row => Ok(field(row)),
                };
                self.row_by_row(&[self.evaluate(parent)?], ty, OnFault::Raise, read)
            }
            ExprKind::Case { branches, otherwise } => {
                self.case(branches.iter().map(|(when, then)| (when, then)), otherwise.as_ref(), ty)
            }
            ExprKind::Call(call) => self.call(call, ty),
            ExprKind::Subquery(subquery) => self.subquery(subquery, ty),
            ExprKind::Lambda(..) | ExprKind::Over(_) => {
                Err(Diagnostic::new("this cannot stand here").help("give it a column of its own in a select list"))
            }
        }
    }

    fn call(self, call: &Call, ty: &Type) -> Result<Column> {
        use ConditionalFunction::{Coalesce, Decode, If, IfNull, NullIf, Nvl2};
        let compare = |operator, subject: &Expr, other: &Expr| {
            let cast = ExprKind::Cast(subject.clone(), CastMode::Implicit, call.casting);
            Expr::condition(operator, vec![Expr::new(cast, other.ty.clone(), true, &subject.span), other.clone()])
        };
        let args = match (call.function(), &call.args[..]) {
            (Function::Lambda(function), _) => return self.with_lambda(function, call, ty),
            (Function::Conditional(Coalesce | IfNull), args) => return self.coalesce(args, ty),
            (Function::Conditional(If), [when, then, otherwise]) => {
                return self.case([(when, then)], Some(otherwise), ty);
            }
            (Function::Conditional(Decode), [subject, cases @ ..]) => {
                let (pairs, otherwise) = cases.as_chunks::<2>();
                return self.with_subject(subject, &|evaluator, subject| {
                    let tests: Vec<Expr> =
                        pairs.iter().map(|[search, _]| compare(Operator::NullSafeEqual, subject, search)).collect();
                    evaluator.case(tests.iter().zip(pairs.iter().map(|[_, result]| result)), otherwise.first(), ty)
                });
            }
            (Function::Conditional(NullIf), [subject, other]) => {
                let null = Expr::literal(Value::Null, ty.clone(), &subject.span);
                return self.with_subject(subject, &|evaluator, subject| {
                    evaluator.case([(&compare(Operator::Equal, subject, other), &null)], Some(subject), ty)
                });
            }
            (Function::Operator(Operator::Between), [subject, low, high]) => {
                return self.with_subject(subject, &|evaluator, subject| {
                    let from_low = compare(Operator::GreaterOrEqual, subject, low);
                    evaluator.evaluate(&from_low.and(compare(Operator::LessOrEqual, subject, high)))
                });
            }
            (Function::Conditional(Nvl2), [value, then, otherwise]) => {
                return self.case(
                    [(&Expr::condition(Operator::IsNotNull, vec![value.clone()]), then)],
                    Some(otherwise),
                    ty,
                );
            }
            (Function::Operator(operator @ (Operator::And | Operator::Or)), [left, right]) => {
                self.connected(left, right, operator == Operator::Or)?
            }
            (_, args) => args.iter().map(|arg| self.evaluate(arg)).collect::<Result<_>>()?,
        };
        if let Some(function) = &call.user_function {
            return function
                .apply(&args.into_iter().map(|arg| arg.spread(self.height)).collect::<Vec<_>>(), self.height);
        }
        let now = self.engine.now;
        let apply = |values: &[Value]| functions::apply(&Args { values, call, result: ty, now });
        let row_by_row = |args: &[Column]| self.row_by_row(args, ty, call.on_fault, apply);
        let quick =
            || kernels::call(call.function(), &args, ty).or_else(|| self.for_each_number(call, &args, row_by_row));
        (!self.engine.limits.row_by_row).then(quick).flatten().map_or_else(|| row_by_row(&args), Ok)
    }

    /// Works `subject` out once, and lets `work` read it as a column any number of times.
    fn with_subject(self, subject: &Expr, work: &dyn Fn(Evaluator, &Expr) -> Result<Column>) -> Result<Column> {
        let (values, name) = (self.evaluate(subject)?, Attribute::of("", subject));
        if values.len() == 1 && subject.is_constant() {
            return work(self, &Expr::literal(values.get(0), subject.ty.clone(), &subject.span));
        }
        let column = |id| if id == name.id { Some(values.clone()) } else { (self.column)(id) };
        work(Evaluator { engine: self.engine, height: self.height, column: &column }, &name.expr(&subject.span))
    }

    /// The value of `expr` in some rows only.
    pub(crate) fn on_rows(self, expr: &Expr, rows: &[u32]) -> Result<Column> {
        if rows.len() == self.height {
            return self.evaluate(expr);
        }
        let column =
            |id| (self.column)(id).map(|column| if column.len() == self.height { column.take(rows) } else { column });
        let result = Evaluator { engine: self.engine, height: rows.len(), column: &column }.evaluate(expr);
        result.map_err(|error| {
            let row = error.row.map(|at| rows[at] as usize);
            error.in_row(row)
        })
    }

    fn case<'e>(
        self,
        branches: impl IntoIterator<Item = (&'e Expr, &'e Expr)>,
        otherwise: Option<&Expr>,
        ty: &Type,
    ) -> Result<Column> {
        let branches: Vec<(&Expr, &Expr)> = branches.into_iter().collect();
        if let ([(when, then)], true) = (&branches[..], otherwise.is_none_or(is_at_hand))
            && is_at_hand(then)
        {
            let holds = self.evaluate(when)?.spread(self.height).truths();
            let otherwise =
                otherwise.map_or_else(|| Ok(Column::single(ty, Value::Null)), |expr| self.evaluate(expr))?;
            return Ok(kernels::choose(&holds, self.evaluate(then)?, otherwise, ty));
        }
        let mut choice = Choice::new(self.height);
        for (when, then) in branches {
            let holds = self.on_rows(when, &choice.open)?.spread(choice.open.len()).truths();
            let rows = choice.close(|at| holds.get_bit(at));
            choice.assign(&rows, self.on_rows(then, &rows)?)?;
        }
        if let Some(otherwise) = otherwise {
            let rows = std::mem::take(&mut choice.open);
            choice.assign(&rows, self.on_rows(otherwise, &rows)?)?;
        }
        Ok(choice.finish(ty))
    }

    fn coalesce(self, args: &[Expr], ty: &Type) -> Result<Column> {
        let mut choice = Choice::new(self.height);
        for arg in args {
            let rows = choice.open.clone();
            let values = self.on_rows(arg, &rows)?;
            choice.close(|at| !values.is_null(at.min(values.len() - 1)));
            choice.assign(&rows, values)?;
        }
        Ok(choice.finish(ty))
    }

    /// The operands of OR (`decisive` is true) or AND. A right one that can fail is NULL wherever the left one settles it.
    fn connected(self, left: &Expr, right: &Expr, decisive: bool) -> Result<Vec<Column>> {
        let left = self.evaluate(left)?.spread(self.height);
        if is_safe(right) {
            return Ok(vec![left, self.evaluate(right)?.spread(self.height)]);
        }
        let (truths, valid) = (left.bools(), left.validity());
        let mut choice = Choice::new(self.height);
        let rows =
            choice.close(|row| truths.get_bit(row) != decisive || valid.is_some_and(|valid| !valid.get_bit(row)));
        choice.assign(&rows, self.on_rows(right, &rows)?)?;
        Ok(vec![left.clone(), choice.finish(&Type::Boolean)])
    }

    fn row_by_row(
        self,
        args: &[Column],
        ty: &Type,
        on_fault: OnFault,
        function: impl Fn(&[Value]) -> Result<Value, Fault> + Sync,
    ) -> Result<Column> {
        let (engine, height) = (self.engine, args.iter().map(Column::len).max().unwrap_or(1));
        let names_row = height == self.height;
        let budget = engine.budget.as_ref().filter(|_| matches!(ty.storage(), Storage::Text | Storage::Nested));
        let blocks = parallel::blocks(height);
        Column::from_pieces(ty, &blocks, &|at| {
            engine.check_cancelled()?;
            let mut values: Vec<Value> = args.iter().map(|arg| arg.get(0)).collect();
            let result = |row: usize| {
                values
                    .iter_mut()
                    .zip(args)
                    .filter(|(_, arg)| arg.len() > 1)
                    .for_each(|(value, arg)| *value = arg.get(row));
                let value = function(&values)
                    .or_else(|fault| fault.settle(on_fault).map_err(|error| error.in_row(names_row.then_some(row))))?;
                let varying = values.iter().zip(args).filter(|(_, arg)| arg.len() > 1).map(|(value, _)| value);
                budget.map_or(Ok(()), |budget| budget.grow(&value, varying)).map(|()| value)
            };
            Ok(Column::from_values(ty, &blocks[at].clone().map(result).collect::<Result<Vec<_>>>()?))
        })
    }
}

/// A subquery would run again for each block, a UDF needs the large stack, and a column that is only read would be copied.
fn suits_blocks(expr: &Expr) -> bool {
    expr.size <= MAX_BLOCKWISE_SIZE
        && !is_at_hand(expr)
        && expr.find(|part| matches!(*part.kind, ExprKind::Subquery(_))).is_none()
        && !expr.has_user_call()
}

/// Whether `expr` takes no work, and so cannot fail.
fn is_at_hand(expr: &Expr) -> bool {
    match &*expr.kind {
        ExprKind::Literal(_) | ExprKind::Column(_) => true,
        ExprKind::Alias { expr, .. } => is_at_hand(expr),
        ExprKind::Cast(inner, ..) => kernels::relabels(&inner.ty, &expr.ty) && is_at_hand(inner),
        _ => false,
    }
}

/// Whether `expr` is so cheap and sure that it may be worked out for rows that do not ask for it.
fn is_safe(expr: &Expr) -> bool {
    use Operator::*;
    let tests = |call: &Call| match call.function() {
        Function::Operator(Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | IsNull | IsNotNull) => {
            call.args.iter().all(is_at_hand)
        }
        _ => false,
    };
    is_at_hand(expr) || expr.call().is_some_and(tests)
}

//! A call with OVER. Any function takes any window here, and a ranking pays no heed to the frame.

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result, Span};
use crate::plan::analysis::Analyzer;
use crate::plan::analysis::scope::{Layer, Scope};
use crate::plan::analysis::window::{fixed_frame, not_for_windows};
use crate::plan::catalog::{AggregateFunction, Function};
use crate::plan::syntax::{CallTerm, Term, TermKind, WindowTerm};
use crate::plan::{
    Attribute, Bound, Call, Expr, ExprKind, Frame, FrameUnit, Offset, OnFault, SortKey, WindowCall, WindowSpec,
};
use crate::value::{Period, Type, Value};

impl Analyzer<'_> {
    pub(in crate::plan::analysis) fn standard_over(
        &mut self,
        function: &Term,
        window: &WindowTerm,
        scope: &Scope,
        span: &Span,
    ) -> Result<Expr> {
        let TermKind::Call(term) = &*function.kind else { return Err(not_for_windows(function, span)) };
        let result = self.call(term, scope, true, &function.span).map_err(|error| error.at(&function.span))?;
        let call = result.call().filter(|call| matches!(call.function(), Function::Window(_) | Function::Aggregate(_)));
        let call = call.ok_or_else(|| not_for_windows(function, span))?.clone();
        self.check_takes_window(&call, term).map_err(|error| error.at(&function.span))?;
        let partition: Vec<Expr> = window.partition.iter().map(|key| self.window_key(key, scope)).try_collect()?;
        let mut order = Vec::new();
        for key in &window.order {
            let expr = self.window_key(&key.expr, scope)?;
            order.push(self.sort_key(key, expr));
        }
        let written = window.frame.as_ref().map(|frame| self.standard_frame(frame, &mut order, scope));
        let written = written.transpose().map_err(|error| error.at(&window.clauses.frame))?;
        let fixed = fixed_frame(call.function());
        let frame_implied = written.is_none() || fixed.is_some();
        let frame = fixed.or(written).unwrap_or_else(|| Frame::implied(!order.is_empty()));
        let spec = WindowSpec { partition, order, frame, frame_implied, clauses: window.clauses.clone() };
        let output = Attribute::new(call.name, result.ty.as_stored(), result.nullable);
        let (ty, function_span) = (output.ty.clone(), function.span.clone());
        let window = WindowCall { call, spec, output, span: span.clone(), function_span };
        if let Some(inner) = window.exprs().find_map(|expr| expr.find(|part| part.is_window() || part.is_generator())) {
            let error = Diagnostic::new(format!(
                "a window function cannot contain {}",
                if inner.is_window() { "another" } else { "a function that makes rows" }
            ))
            .at(&inner.span)
            .help("compute the inner one in a CTE or a subquery, and use its column here");
            let is_in_call = window.call.exprs().any(|expr| expr.find(Expr::is_window).is_some());
            return Err(if is_in_call { error.kind(ErrorKind::MisplacedWindow) } else { error });
        }
        Ok(Expr::new(ExprKind::Over(Box::new(window)), ty, result.nullable, span))
    }

    fn check_takes_window(&self, call: &Call, written: &CallTerm) -> Result<()> {
        use AggregateFunction::*;
        let (dialect, name) = (self.dialect.name(), call.name);
        let refusal = |what: String, help: &str| {
            Err(Diagnostic::new(format!("{dialect} has no {what}")).help(help).kind(ErrorKind::DistinctInWindow))
        };
        match call.function() {
            _ if call.distinct => refusal(
                "DISTINCT in a window function".to_owned(),
                "to count a partition's distinct values: dense_rank() in ascending order + dense_rank() in descending order - 1",
            ),
            Function::Aggregate(PercentileLinear | PercentileDisc | Mode) => {
                refusal(format!("OVER for `{name}`"), "compute it with GROUP BY in a CTE, and join that to the rows")
            }
            Function::Aggregate(ListAgg) if dialect == DialectName::MySql => {
                refusal(format!("OVER for `{name}`"), "compute it with GROUP BY in a CTE, and join that to the rows")
            }
            Function::Aggregate(GroupingId) | Function::Aggregate(AnyValue)
                if name == "grouping" || dialect == DialectName::MySql =>
            {
                Err(Diagnostic::new(format!("`{name}` takes no window")).help("remove OVER"))
            }
            _ if !written.within_group.is_empty() => refusal(
                "ORDER BY inside a window function's parentheses".to_owned(),
                "put the order in the window, after OVER",
            ),
            _ => Ok(()),
        }
    }

    pub(super) fn window_key(&mut self, key: &Term, scope: &Scope) -> Result<Expr> {
        let lenient = self.dialect.rules().aliases_in_expressions;
        if lenient
            && matches!(*key.kind, TermKind::Literal(Value::Int(_), _))
            && !key.span.text().starts_with(['(', '-'])
        {
            let error = Diagnostic::new("in a window, a number is no position in the select list").at(&key.span);
            return Err(error.help("repeat the column or the expression; for no order at all, leave the clause out"));
        }
        let mut scope = scope.clone();
        if lenient && !matches!(*key.kind, TermKind::Name(_)) {
            scope.layers.push(Layer::Aliases { items: scope.earlier_aliases.clone(), lateral: false });
        }
        if let Some(column) = scope.selected_column(key)?.as_ref().and_then(Expr::column) {
            scope.layers.insert(0, Layer::Columns(vec![column.clone()].into()));
        }
        // Where an alias has the name too, MySQL calls an ambiguous column unknown.
        let expr = self.key(key, &scope).map_err(|error| match error.kind {
            Some(ErrorKind::AmbiguousColumn) if lenient && scope.selects_as(key.span.text()) => error.without_kind(),
            _ => error,
        })?;
        Ok(if expr.ty == Type::String {
            self.dialect.cast(expr, &self.dialect.resolved_type(&Type::String))
        } else {
            self.stored(expr)
        })
    }

    /// A RANGE offset may widen the type of the order key.
    fn standard_frame(&mut self, frame: &Frame<Term>, order: &mut [SortKey], scope: &Scope) -> Result<Frame> {
        use Bound::*;
        if matches!(
            (&frame.start, &frame.end),
            (UnboundedFollowing, _)
                | (_, UnboundedPreceding)
                | (CurrentRow, Preceding(_))
                | (Following(_), Preceding(_) | CurrentRow)
        ) {
            return Err(Diagnostic::new("this frame runs backwards")
                .help("put the earlier bound first: PRECEDING comes before CURRENT ROW, and that before FOLLOWING")
                .kind(ErrorKind::FrameRunsBackwards));
        }
        if frame.unit == FrameUnit::Groups && order.is_empty() {
            let error = Diagnostic::new("a GROUPS frame needs an order").label("a group is the rows that tie in it");
            return Err(error.help("add ORDER BY to the window").kind(ErrorKind::FrameRunsBackwards));
        }
        let written = frame.try_map(|term| self.offset_of(term, scope))?;
        if !frame.has_range_offset() {
            return written.try_map(|offset| self.count_of(offset, frame.unit));
        }
        let [key] = order else {
            return Err(Diagnostic::new(format!(
                "a RANGE offset needs exactly one order key, and this window has {}",
                order.len()
            ))
            .label("a distance is measured along one key")
            .help("order by one key alone, or count rows, with ROWS in place of RANGE")
            .kind(ErrorKind::RangeOverSeveralKeys));
        };
        for offset in written.offsets() {
            let (ty, _) =
                self.dialect.range_types(&key.expr.ty, offset).ok_or_else(|| self.unmeasurable(key, offset))?;
            key.expr = self.dialect.cast(key.expr.clone(), &ty);
        }
        written.try_map(|offset| {
            let (_, ty) =
                self.dialect.range_types(&key.expr.ty, offset).ok_or_else(|| self.unmeasurable(key, offset))?;
            self.measured(offset, &ty)
        })
    }

    fn offset_of(&mut self, term: &Term, scope: &Scope) -> Result<Expr> {
        let offset = self.term(term, scope)?;
        let is_plain = matches!(*term.kind, TermKind::Literal(..))
            && offset.ty.is_numeric()
            && !term.span.text().starts_with(['(', '-']);
        if !offset.columns().is_empty()
            || (self.dialect.name() == DialectName::MySql && !is_plain && !offset.ty.is_interval())
        {
            return Err(Diagnostic::new("a frame's offset must be the same for every row, and written out")
                .at(&term.span)
                .help("write a number, such as 2, or an interval"));
        }
        self.folded(&offset)
    }

    /// The offset of a ROWS or GROUPS frame.
    fn count_of(&self, offset: &Expr, unit: FrameUnit) -> Result<Offset> {
        let is_cast =
            self.dialect.name() == DialectName::Postgres && self.dialect.assignable(&offset.ty, &Type::BigInt);
        if !offset.ty.is_integer() && !is_cast {
            let is_time = matches!(offset.ty, Type::Interval(..) | Type::Period);
            return Err(Diagnostic::new(format!("the offset of a {unit} frame must be a whole number"))
                .at(&offset.span)
                .help(if is_time {
                    format!("to go back a length of time, write RANGE in place of {unit}")
                } else {
                    "write one such as 2".to_owned()
                })
                .kind(ErrorKind::OffsetType));
        }
        let counted = self.measured(offset, &Type::BigInt)?;
        // No table has more rows.
        Ok(Offset { value: counted.value.int().min(1 << 40).into(), ..counted })
    }

    fn measured(&self, written: &Expr, ty: &Type) -> Result<Offset> {
        let value = self.folded(&self.dialect.cast(written.clone(), ty))?.literal_value().cloned().unwrap_or_default();
        if value.is_null() || value.is_negative() || value.sign().is_none() {
            let error = Diagnostic::new(format!(
                "a frame's offset cannot be {}",
                if value.is_null() { "NULL" } else { "negative" }
            ))
            .at(&written.span)
            .help("write a positive one, and say the direction with PRECEDING or FOLLOWING");
            return Err(if value.is_null() { error } else { error.kind(ErrorKind::NegativeOffset) });
        }
        let period = (*ty == Type::Period).then(|| Period::of(&value));
        if !value.is_finite() || period.is_some_and(|period| period.months < 0 || period.days < 0 || period.micros < 0)
        {
            let error = Diagnostic::unsupported("an infinite offset, or an interval with a negative part, in a frame");
            return Err(error.at(&written.span).help("write UNBOUNDED, or an interval such as '29 days'"));
        }
        let open_ended = self.dialect.rules().open_ended_ranges;
        Ok(Offset { value, ty: ty.clone(), written: written.clone(), on_fault: OnFault::Raise, open_ended })
    }

    fn unmeasurable(&self, key: &SortKey, offset: &Expr) -> Diagnostic {
        let (name, dialect) = (key.expr.label(), self.dialect.name());
        let help = match &key.expr.ty {
            ty if ty.is_datetime() || *ty == Type::Time => {
                format!("give an interval, as in INTERVAL {} PRECEDING", dialect.pick("", "'6 days'", "6 DAY"))
            }
            ty if ty.is_numeric() => "give a number of the key's own kind".to_owned(),
            _ => "order by a number, a date or a timestamp, or count rows with a ROWS frame".to_owned(),
        };
        Diagnostic::new(format!(
            "a RANGE offset of type {} cannot be measured along `{name}`",
            self.dialect.type_name(&offset.ty)
        ))
        .at(&key.span)
        .label(format!("this is {}", self.dialect.type_name(&key.expr.ty)))
        .help(help)
        .kind(ErrorKind::RangeOffsetType)
    }
}

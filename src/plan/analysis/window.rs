//! A call with OVER: the default frame, and each window that Spark refuses.

use super::{Analyzer, Scope};
use crate::diagnostic::{Diagnostic, ErrorKind, Language, Result, Span};
use crate::plan::catalog::{AggregateFunction, Function, WindowFunction, refuse_map};
use crate::plan::syntax::{Term, TermKind, WindowTerm};
use crate::plan::{Attribute, Bound, Call, Expr, ExprKind, Frame, FrameUnit, Offset, SortKey, WindowCall, WindowSpec};
use crate::value::{Type, Value};

impl Analyzer<'_> {
    pub(super) fn over(&mut self, function: &Term, window: &WindowTerm, scope: &Scope, span: &Span) -> Result<Expr> {
        let TermKind::Call(call) = &*function.kind else { return Err(not_for_windows(function, span)) };
        let result = self.call(call, scope, false, &function.span).map_err(|error| error.at(&function.span))?;
        let call = result.call().filter(|call| matches!(call.function(), Function::Window(_) | Function::Aggregate(_)));
        // Spark may first complain of an aggregate further in, which it takes to be for GROUP BY.
        let hides_aggregate = result.find(Expr::is_aggregate).is_some();
        let refusal = || {
            if hides_aggregate {
                not_for_windows(function, span).without_kind()
            } else {
                not_for_windows(function, span)
            }
        };
        let call = call.ok_or_else(refusal)?.clone();
        let partition: Vec<Expr> = window.partition.iter().map(|key| self.key(key, scope)).collect::<Result<_>>()?;
        let order = self.sort_keys(&window.order, scope)?;
        for key in partition.iter().chain(order.iter().map(|key| &key.expr)) {
            refuse_map(&key.ty, "a window", &key.span).map_err(Diagnostic::without_kind)?;
            if key.is_generator() {
                return Err(Diagnostic::unsupported("a function that makes rows as a window's key")
                    .at(&key.span)
                    .help("make the rows in an earlier step"));
            }
        }
        check_function(&call, window, scope, &function.span)?;
        let written = window
            .frame
            .as_ref()
            .map(|frame| self.frame(frame, &order, scope).map_err(|error| error.at(&window.clauses.frame)));
        let frame = match (fixed_frame(call.function()), written.transpose()?) {
            (Some(fixed), Some(_)) if restates_offset(&call, window) => fixed,
            (Some(fixed), Some(written)) if written != fixed || is_offset(call.function()) => {
                return Err(takes_no_frame(&call, window));
            }
            (Some(frame), _) | (None, Some(frame)) => frame,
            (None, None) => Frame::implied(!order.is_empty()),
        };
        let spec = WindowSpec {
            partition,
            order,
            frame,
            frame_implied: window.frame.is_none() || is_offset(call.function()),
            clauses: window.clauses.clone(),
        };
        let output = Attribute::of(call.name, &result);
        let window = WindowCall { call, spec, output, span: span.clone(), function_span: function.span.clone() };
        refuse_lateral_alias(&window)?;
        Ok(Expr::new(ExprKind::Over(Box::new(window)), result.ty, result.nullable, span))
    }

    fn frame(&mut self, frame: &Frame<Term>, order: &[SortKey], scope: &Scope) -> Result<Frame> {
        if matches!(frame.start, Bound::UnboundedFollowing) || matches!(frame.end, Bound::UnboundedPreceding) {
            return Err(Diagnostic::new("this frame runs backwards")
                .help(
                    "a frame can start at UNBOUNDED PRECEDING and end at UNBOUNDED FOLLOWING, not the other way round",
                )
                .kind(ErrorKind::FrameRunsBackwards));
        }
        if frame.unit == FrameUnit::Range && order.is_empty() && !frame.is_whole_partition() {
            return Err(Diagnostic::new("a RANGE frame needs an order")
                .label("RANGE compares values of the order key")
                .help("add an order to the window, or remove the frame to take the whole partition")
                .kind(ErrorKind::RangeWithoutOrder));
        }
        let frame = frame.try_map(|term| match frame.unit {
            FrameUnit::Rows | FrameUnit::Groups => rows_offset(self.constant_in(term, scope)?),
            FrameUnit::Range => self.range_offset(term, order, scope),
        })?;
        check_bounds(&frame, order)?;
        Ok(frame)
    }

    fn range_offset(&mut self, term: &Term, order: &[SortKey], scope: &Scope) -> Result<Offset> {
        let language = term.span.language;
        let [key] = order else {
            return Err(Diagnostic::new(format!(
                "a RANGE offset needs exactly one order key, and this window has {}",
                order.len()
            ))
            .at(&order[1].span)
            .label("a distance is measured along one key")
            .help(format!(
                "order by {} alone: RANGE keeps tied rows together, so it needs no tiebreaker",
                order[0].span.one_line()
            ))
            .help(format!(
                "or count rows, with {}",
                language.pick("ROWS in place of RANGE", "rowsBetween in place of rangeBetween")
            ))
            .kind(ErrorKind::RangeOverSeveralKeys));
        };
        let written = self.constant_in(term, scope)?;
        let (_, ty) =
            self.dialect.range_types(&key.expr.ty, &written).ok_or_else(|| unmeasurable(key, &written, language))?;
        let offset = self.folded(&self.dialect.cast(written.clone(), &ty))?;
        match offset.literal_value() {
            Some(value) if !value.is_null() => Ok(Offset {
                value: value.clone(),
                ty: offset.ty.clone(),
                written,
                on_fault: self.dialect.on_fault(),
                open_ended: false,
            }),
            _ => Err(Diagnostic::unsupported("NULL as a frame's offset").help("give a number or an interval")),
        }
    }
}

/// A column to name in an example of an order.
pub(super) fn example_key(scope: &Scope) -> String {
    let columns = scope.plan.as_ref().map_or(&[][..], |plan| &plan.columns);
    let telling =
        columns.iter().find(|column| column.ty.is_datetime()).or(columns.iter().rfind(|column| column.ty.is_numeric()));
    telling.or(columns.last()).map_or("column".to_owned(), |column| column.name.clone())
}

fn is_offset(function: Function) -> bool {
    matches!(function, Function::Window(WindowFunction::Lag | WindowFunction::Lead))
}

/// Whether the frame is the one row that `lag` or `lead` reads, as in `1 FOLLOWING AND 1 FOLLOWING`. Spark compares
/// them as written, and so takes `-1 FOLLOWING` and PySpark's -1 for `lag`, but not `1 PRECEDING`.
fn restates_offset(call: &Call, window: &WindowTerm) -> bool {
    let row = |bound: &Bound<Term>| {
        let offset = bound.offset()?;
        let TermKind::Literal(Value::Int(rows), _) = *offset.kind else { return None };
        match bound {
            Bound::Following(_) => Some(rows),
            _ => (offset.span.language == Language::PySpark).then_some(-rows),
        }
    };
    let sign = match call.function() {
        Function::Window(WindowFunction::Lag) => -1,
        Function::Window(WindowFunction::Lead) => 1,
        _ => return false,
    };
    let read = Some(sign * call.constant(1).int());
    window
        .frame
        .as_ref()
        .is_some_and(|frame| frame.unit == FrameUnit::Rows && row(&frame.start) == read && row(&frame.end) == read)
}

/// The frame that Spark gives a function that no frame affects.
pub(super) fn fixed_frame(function: Function) -> Option<Frame> {
    match function {
        Function::Window(WindowFunction::NthValue) => None,
        Function::Window(WindowFunction::CumeDist) => Some(Frame::running(FrameUnit::Range)),
        Function::Window(_) => Some(Frame::running(FrameUnit::Rows)),
        _ => None,
    }
}

fn check_function(call: &Call, window: &WindowTerm, scope: &Scope, span: &Span) -> Result<()> {
    let (name, language) = (call.name, span.language);
    if call.distinct {
        let column = call.args.first().map_or(String::new(), |arg| arg.span.one_line());
        let mended = language.pick(
            format!("size(collect_set({column}) OVER (...))"),
            format!("F.size(F.collect_set({column}).over(w))"),
        );
        return Err(Diagnostic::new("Spark has no DISTINCT in a window function")
            .at(span)
            .help(format!("to count distinct values, collect them and take the size: {mended}"))
            .kind(ErrorKind::DistinctInWindow));
    }
    if matches!(call.function(), Function::Window(_)) && window.order.is_empty() {
        let key = example_key(scope);
        let partition = &window.clauses.partition;
        let mended = match window.clauses.whole.language {
            Language::Sql => format!("OVER ({})", format!("{} ORDER BY {key}", partition.one_line()).trim()),
            Language::PySpark => format!("{}.orderBy(\"{key}\")", window.clauses.whole.one_line()),
        };
        return Err(Diagnostic::new(format!("`{name}` needs a window with an order"))
            .at(span)
            .label("its window has no order, and sorting the table first does not give it one")
            .help(format!("add one, as in {mended}"))
            .kind(ErrorKind::MissingWindowOrder));
    }
    let sorts_itself = call.function() == AggregateFunction::Median.into() || !call.within_group.is_empty();
    let whole = window.order.is_empty() && window.frame.as_ref().is_none_or(Frame::is_whole_partition);
    if sorts_itself && !whole && call.function() != AggregateFunction::Mode.into() {
        let help = match call.function() {
            Function::Aggregate(AggregateFunction::ListAgg) => {
                "remove WITHIN GROUP: the window's order then orders the values"
            }
            _ => "for a running or moving one use percentile(column, 0.5), which takes any window",
        };
        return Err(Diagnostic::new(format!("`{name}` takes no order and no frame in its window"))
            .at(&window.clauses.order.to(&window.clauses.frame))
            .help(help)
            .kind(ErrorKind::TakesWholePartition));
    }
    Ok(())
}

fn rows_offset(written: Expr) -> Result<Offset> {
    match written.literal_value() {
        Some(value @ Value::Int(_)) if written.ty == Type::Int => {
            Ok(Offset { value: value.clone(), ty: Type::Int, written, on_fault: Default::default(), open_ended: false })
        }
        _ => {
            let help = match written.ty {
                Type::Interval(..) => "to go back a length of time, write RANGE in place of ROWS",
                _ => "give a whole number of rows below 2147483648, or make the bound unbounded",
            };
            Err(Diagnostic::new(format!("a ROWS offset must be an INT, not {}", written.ty.sql()))
                .at(&written.span)
                .help(help)
                .kind(ErrorKind::OffsetType))
        }
    }
}

/// Spark compares the bounds only when both are offsets: `1 FOLLOWING AND CURRENT ROW` runs, and is empty.
fn check_bounds(frame: &Frame, order: &[SortKey]) -> Result<()> {
    let (Some(start), Some(end)) = (frame.start.offset(), frame.end.offset()) else { return Ok(()) };
    if start.ty != end.ty {
        let key = order.first().map_or(String::new(), |key| key.span.one_line());
        return Err(Diagnostic::new(format!(
            "the bounds on {key} have different types: {} and {}",
            start.ty.sql(),
            end.ty.sql()
        ))
        .help("write both in the same unit, such as HOURS")
        .kind(ErrorKind::BoundTypesDiffer));
    }
    let signed = |bound: &Bound, offset: &Offset| match (bound, &offset.value) {
        (Bound::Preceding(_), Value::Int(number)) => Value::Int(number.saturating_neg()),
        (Bound::Preceding(_), Value::Double(number)) => Value::Double(-number),
        (Bound::Preceding(_), Value::Decimal(digits)) => Value::Decimal(-digits),
        (_, value) => value.clone(),
    };
    let (lower, upper) = (signed(&frame.start, start), signed(&frame.end, end));
    if lower <= upper {
        return Ok(());
    }
    let number = |value: &Value| crate::value::print::cell(value, &start.ty);
    let method = frame.unit.method();
    let swapped = Frame::new(frame.unit, frame.end.clone(), frame.start.clone());
    let mended = start
        .written
        .span
        .language
        .pick(swapped.to_string(), format!("{method}({}, {})", number(&upper), number(&lower)));
    Err(Diagnostic::new("this frame ends before it starts")
        .label(format!("{} comes after {}", frame.start, frame.end))
        .help(format!("put the earlier bound first: {mended}"))
        .kind(ErrorKind::FrameEndsBeforeStart))
}

fn unmeasurable(key: &SortKey, offset: &Expr, language: Language) -> Diagnostic {
    let name = key.expr.label();
    let help = match (&key.expr.ty, language) {
        (Type::String, Language::Sql) => {
            format!("if the text holds dates, order by to_date({name}); if numbers, cast it")
        }
        (Type::String, Language::PySpark) => {
            format!("if the text holds dates, order by their day numbers: F.unix_date(F.to_date(\"{name}\"))")
        }
        (Type::Date, Language::Sql) => "give whole days or months, as in INTERVAL 6 DAYS".to_owned(),
        (Type::Date, Language::PySpark) => format!("order by the day number: F.unix_date(\"{name}\")"),
        (ty, Language::Sql) if ty.is_timestamp() => "give an interval, as in INTERVAL 30 MINUTES".to_owned(),
        (ty, Language::PySpark) if ty.is_timestamp() => {
            format!("order by seconds, F.col(\"{name}\").cast(\"long\"), and give the offset in seconds")
        }
        _ => "order by a number, a date or a timestamp, or count rows with a ROWS frame".to_owned(),
    };
    Diagnostic::new(format!("a RANGE offset of type {} cannot be measured along `{name}`", offset.ty.sql()))
        .at(&key.span)
        .label(format!("this is {}", key.expr.ty.sql()))
        .help(help)
        .kind(match (&key.expr.ty, &offset.ty) {
            (_, Type::Boolean) => ErrorKind::TypeMismatch,
            (Type::String, _) => ErrorKind::OffsetType,
            _ => ErrorKind::RangeOffsetType,
        })
}

fn takes_no_frame(call: &Call, window: &WindowTerm) -> Diagnostic {
    let clauses = &window.clauses;
    let kept: Vec<String> = [&clauses.partition, &clauses.order]
        .iter()
        .filter(|span| span.is_known())
        .map(|span| span.one_line())
        .collect();
    let mended =
        clauses.frame.language.pick(format!("OVER ({})", kept.join(" ")), format!("Window.{}", kept.join(".")));
    let reason = match call.function() {
        Function::Window(WindowFunction::CounterDiff) => "it always reads the last value before this row",
        function if is_offset(function) => "its offset already says which row to read",
        _ => "it always looks at the whole partition",
    };
    Diagnostic::new(format!("`{}` takes no frame", call.name))
        .at(&clauses.frame)
        .label(reason)
        .help(format!("give it a window without one: {mended}"))
}

/// `whole` is `function` with its window.
pub(super) fn not_for_windows(function: &Term, whole: &Span) -> Diagnostic {
    fn outermost(term: &Term) -> Vec<&Term> {
        let takes_window = |name: &str| {
            term.span
                .dialect
                .rules()
                .function(&name.to_lowercase())
                .is_some_and(|(entry, _)| entry.function.takes_window())
        };
        match &*term.kind {
            TermKind::Call(call) if takes_window(&call.name) => vec![term],
            TermKind::Over(..) => Vec::new(),
            kind => kind.children().into_iter().flat_map(outermost).collect(),
        }
    }
    let help = function.span.language.pick(
        "put OVER straight after the aggregate, as in round(avg(x) OVER (...), 2)",
        "call .over on the aggregate itself, as in F.round(F.avg(\"x\").over(w), 2).alias(\"name\")",
    );
    let error = Diagnostic::new("only an aggregate or a window function can take a window")
        .at(&function.span)
        .help(help)
        .kind(ErrorKind::NotAWindowFunction);
    match outermost(function)[..] {
        [call]
            if function.span.contains(&call.span)
                && whole.contains(&function.span)
                && whole.range().start == function.span.range().start =>
        {
            let window = whole.slice(function.span.range().len()..whole.range().len());
            error.mend(&call.span, format!("{}{}", call.span.text(), window.text())).mend(&window, "")
        }
        _ => error,
    }
}

fn refuse_lateral_alias(window: &WindowCall) -> Result<()> {
    for part in window.exprs().flat_map(Expr::parts) {
        if let ExprKind::Alias { name, expr, lateral: true } = &*part.kind {
            return Err(Diagnostic::new(format!("a window cannot use `{name}`, an alias from its own select list"))
                .at(&part.span)
                .help(format!("repeat its expression, {}, or make the column in an earlier step", expr.span.one_line()))
                .kind(ErrorKind::AliasInWindow));
        }
    }
    Ok(())
}

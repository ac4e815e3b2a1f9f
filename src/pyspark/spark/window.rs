//! `Window` and `WindowSpec`.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::plan::syntax::{Term, WindowTerm};
use crate::plan::{Bound, Frame, FrameUnit};
use crate::pyspark::arguments::{Arg, Args};
use crate::pyspark::exception::type_error;
use crate::pyspark::object::Object;
use crate::value::Type;

/// A copy of `spec` with one clause set. A clause that is given twice replaces the first.
pub(crate) fn refine(spec: &WindowTerm, args: &Args) -> Result<Object> {
    let mut spec = spec.clone();
    spec.clauses.whole = args.whole.clone();
    match args.name.as_str() {
        "partitionBy" => {
            spec.partition = super::frame::terms(&args.spread()?)?;
            spec.clauses.partition = args.span.clone();
        }
        "orderBy" => {
            let keys = args.spread().map_err(|error| error.help("for a descending key, write F.desc(\"x\")"))?;
            spec.order = keys.iter().map(Arg::sort_key).collect::<Result<_>>()?;
            spec.clauses.order = args.span.clone();
        }
        name @ ("rowsBetween" | "rangeBetween") => {
            let unit = if name == "rowsBetween" { FrameUnit::Rows } else { FrameUnit::Range };
            let [start, end] = args.two("start", "end")?;
            // PySpark takes anything from -sys.maxsize down, or from sys.maxsize up, as unbounded.
            let beyond = |arg: &Arg, sign: i8| match arg.object {
                Object::Int(number) => number.saturating_mul(sign.into()) >= i128::from(i64::MAX),
                Object::Float(number) => number * f64::from(sign) >= i64::MAX as f64,
                _ => false,
            };
            let start = if beyond(&start, -1) { Bound::UnboundedPreceding } else { bound(&start, unit)? };
            let end = if beyond(&end, 1) { Bound::UnboundedFollowing } else { bound(&end, unit)? };
            spec.frame = Some(Frame { unit, start, end });
            spec.clauses.frame = args.span.clone();
        }
        _ => return Err(args.unsupported("Window")),
    }
    Ok(Object::Window(Arc::new(spec)))
}

fn bound(arg: &Arg, unit: FrameUnit) -> Result<Bound<Term>> {
    let number = arg.int().map_err(|error| {
        error.help("a bound is a whole number; for a length of time, order by seconds or days and count in those")
    })?;
    let offset = |distance: i64| match unit {
        FrameUnit::Range => Ok(Term::literal(distance, Type::BigInt, &arg.span)),
        FrameUnit::Rows if Type::Int.int_range().contains(&number) => {
            Ok(Term::literal(distance.min(i32::MAX.into()), Type::Int, &arg.span))
        }
        FrameUnit::Rows => Err(Diagnostic::new(format!("the bound {number} does not fit in 32 bits"))
            .at(&arg.span)
            .help("write Window.unboundedPreceding or Window.unboundedFollowing for no bound")
            .class("INVALID_BOUNDARY")),
    };
    Ok(match number {
        i64::MIN => Bound::UnboundedPreceding,
        i64::MAX => Bound::UnboundedFollowing,
        0 => Bound::CurrentRow,
        _ if number < 0 => Bound::Preceding(offset(-number)?),
        _ => Bound::Following(offset(number)?),
    })
}

/// The argument of `over`.
pub(crate) fn spec(args: &Args) -> Result<WindowTerm> {
    let help = "give a window, as in Window.partitionBy(\"a\").orderBy(\"b\"); Window.partitionBy() is the whole table";
    let window = args.one("window").map_err(|error| error.help(help))?;
    match &window.object {
        Object::Window(spec) => Ok(WindowTerm::clone(spec)),
        Object::Native(_) => Err(type_error("this must be a WindowSpec").at(&window.span).help(help)),
        _ => Err(window.wrong("a WindowSpec").help(help)),
    }
}

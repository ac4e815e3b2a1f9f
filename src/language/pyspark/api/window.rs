//! `Window` and `WindowSpec`.

use std::sync::Arc;

use super::column::{self, unexpected_type};
use crate::diagnostic::exception::ExceptionKind::Py4JError;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::language::pyspark::exception::{raise, type_error};
use crate::language::pyspark::stdlib::number;
use crate::language::pyspark::{Arg, Args, Machine, Object};
use crate::plan::syntax::{Term, WindowTerm};
use crate::plan::{Bound, Frame, FrameUnit};
use crate::value::Type;

/// A copy of `spec` with one clause set. A clause that is given twice replaces the first.
pub(crate) fn refine(spec: &WindowTerm, args: &Args) -> Result<Object> {
    let mut spec = spec.clone();
    spec.clauses.whole = args.whole.clone();
    match args.name.as_str() {
        "partitionBy" => {
            spec.partition = super::frame::terms(&keys(args)?)?;
            spec.clauses.partition = args.span.clone();
        }
        "orderBy" => {
            let keys = keys(args).map_err(|error| error.help("for a descending key, write F.desc(\"x\")"))?;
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
            spec.frame = Some(Frame::new(unit, start, end));
            spec.clauses.frame = args.span.clone();
        }
        _ => return Err(args.unsupported("Window")),
    }
    Ok(Object::Window(Arc::new(spec)))
}

/// The keys of a window, which may be given as one list, but not as a tuple or a set.
fn keys(args: &Args) -> Result<Vec<Arg>> {
    args.spread_if(|only| matches!(only, Object::List(_)))
}

fn bound(arg: &Arg, unit: FrameUnit) -> Result<Bound<Term>> {
    let help = "a bound is a whole number; for a length of time, order by seconds or days and count in those";
    let number = match arg.object {
        Object::Column(_) => return Err(column::no_truth().at(&arg.span).help(help)),
        Object::Bool(_) | Object::Float(_) => return Err(not_for_java(arg, "an int").help(help)),
        _ => arg.int().map_err(|error| error.help(help))?,
    };
    let no_bound = "for no bound, start at Window.unboundedPreceding, or end at Window.unboundedFollowing";
    let distance = number.saturating_abs();
    let offset = match unit {
        FrameUnit::Range | FrameUnit::Groups => Term::literal(distance, Type::BigInt, &arg.span),
        // Spark's own count overflows on it.
        FrameUnit::Rows if number == i64::from(i32::MIN) => {
            return Err(Diagnostic::unsupported(format!("the bound {number}")).at(&arg.span).help(no_bound));
        }
        FrameUnit::Rows if distance <= i64::from(i32::MAX) => Term::literal(distance, Type::Int, &arg.span),
        FrameUnit::Rows => {
            let error = Diagnostic::new(format!("the bound {number} does not fit in 32 bits"));
            return Err(error.at(&arg.span).help(no_bound).kind(ErrorKind::BadBound));
        }
    };
    Ok(match number {
        0 => Bound::CurrentRow,
        ..0 => Bound::Preceding(offset),
        _ => Bound::Following(offset),
    })
}

/// The error for an argument that PySpark hands to the JVM as it is, and that no method there takes.
fn not_for_java(arg: &Arg, wanted: &str) -> Diagnostic {
    let error = match &arg.object {
        Object::Column(_) => type_error(format!("this must be {wanted}, not a Column")).kind(ErrorKind::NotIterable),
        Object::Native(_) | Object::Method(_) => arg.wrong(wanted),
        other => raise(Py4JError, format!("this must be {wanted}, not {}", other.type_name())),
    };
    error.at(&arg.span)
}

fn check_int(arg: &Arg) -> Result<()> {
    match arg.object {
        Object::Int(number) if i32::try_from(number).is_ok() => Ok(()),
        Object::Int(number) => Err(raise(Py4JError, format!("{number} does not fit in 32 bits"))
            .at(&arg.span)
            .help(format!("the most is {}", i32::MAX))),
        _ => Err(not_for_java(arg, "an int").help("write a whole number, such as 1")),
    }
}

fn check_bool(arg: &Arg) -> Result<()> {
    let is_bool = matches!(arg.object, Object::Bool(_));
    if is_bool { Ok(()) } else { Err(not_for_java(arg, "a bool").help("write True or False")) }
}

impl Machine<'_> {
    /// PySpark's window functions take plain values of just one type, where those of SQL take any constant.
    pub(super) fn check_window_arguments(&mut self, args: &mut Args) -> Result<()> {
        match args.name.as_str() {
            name @ ("lag" | "lead") => {
                let help = format!("to skip NULLs, write F.expr(\"{name}(x) IGNORE NULLS\").over(w)");
                let slots = args.slots(&["col", "offset", "default"]).map_err(|error| error.help(help))?;
                slots[1].iter().try_for_each(check_int)?;
                match &slots[2] {
                    Some(Arg { object: Object::Column(_), .. }) => self.note_once(
                        "a Column as the default of lag or lead works only on Spark Connect; classic PySpark raises \
                         NOT_ITERABLE. On both, write F.expr(\"lag(x, 1, y)\").over(w)",
                    ),
                    Some(list) if list.is_collection() => {
                        return Err(Diagnostic::new("the default cannot be a list or a tuple")
                            .at(&list.span)
                            .help(format!("write F.expr(\"{name}(x, 1, array(...))\").over(w)"))
                            .kind(ErrorKind::RefusedFeature));
                    }
                    _ => {}
                }
            }
            "nth_value" => {
                let slots = args.slots(&["col", "offset", "ignoreNulls"])?;
                slots[1].iter().try_for_each(check_int)?;
                slots[2].iter().try_for_each(check_bool)?;
            }
            "first" | "last" => args.slots(&["col", "ignorenulls"])?[1].iter().try_for_each(check_bool)?,
            // It takes whatever Python's `int` does.
            "ntile" => {
                for arg in args.positional.iter_mut().chain(args.keywords.iter_mut().map(|(_, arg)| arg)) {
                    arg.object = number::int(arg).map_err(|error| error.help("give a whole number of buckets"))?;
                    check_int(arg)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// The argument of `over`.
pub(crate) fn spec(args: &Args) -> Result<WindowTerm> {
    let help = "give a window, as in Window.partitionBy(\"a\").orderBy(\"b\"); Window.partitionBy() is the whole table";
    let window = args.one("window").map_err(|error| error.help(help))?;
    match &window.object {
        Object::Window(spec) => Ok(WindowTerm::clone(spec)),
        Object::Native(_) => Err(unexpected_type(type_error("this must be a WindowSpec").at(&window.span).help(help))),
        _ => Err(unexpected_type(window.wrong("a WindowSpec").help(help))),
    }
}

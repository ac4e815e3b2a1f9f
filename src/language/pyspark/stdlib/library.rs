//! The few modules beside PySpark that programs lean on.

use std::f64::consts;
use std::sync::Arc;

use bigdecimal::RoundingMode;
use ruff_python_ast::{CmpOp, Operator};

use super::number;
use crate::diagnostic::exception::ExceptionKind::OverflowError;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::api::{self, Row};
use crate::language::pyspark::exception::{raise, type_error, value_error};
use crate::language::pyspark::interpreter::{Machine, Partial};
use crate::language::pyspark::object::{Facet, Object};
use crate::language::pyspark::{Arg, Args};
use crate::value::show::ShowStyle;

/// The value of a path that is no function and no class.
pub(crate) fn constant(path: &str) -> Option<Object> {
    Some(match path {
        "sys.maxsize" => Object::Int(i64::MAX.into()),
        "math.pi" => Object::Float(consts::PI),
        "math.e" => Object::Float(consts::E),
        "math.inf" | "numpy.inf" => Object::Float(f64::INFINITY),
        "math.nan" | "numpy.nan" => Object::Float(f64::NAN),
        // Programs set PYSPARK_PYTHON and the like here, which has no bearing on an answer.
        "os.environ" => Object::dict([]).ok()?,
        _ => Object::text(path.strip_prefix("decimal.").filter(|name| name.starts_with("ROUND_"))?),
    })
}

impl Machine<'_> {
    pub(crate) fn standard_library(&mut self, owner: &str, mut args: Args) -> Result<Object> {
        match (owner, args.name.as_str()) {
            ("datetime" | "datetime.date" | "datetime.datetime", _) => self.calendar_function(owner, &args),
            ("decimal", "Decimal") => number::decimal(&args),
            ("math", _) => math(&args),
            ("statistics", _) => self.statistics(&args),
            ("os.path", "join") if !args.positional.is_empty() => {
                let parts: Vec<&str> = args.positional.iter().map(|part| part.text()).collect::<Result<_>>()?;
                let join = |path: String, part: &str| match part.starts_with('/') || path.is_empty() {
                    true => part.to_owned(),
                    false => format!("{path}{}{part}", if path.ends_with('/') { "" } else { "/" }),
                };
                Ok(Object::text(parts.into_iter().fold(String::new(), join)))
            }
            ("textwrap", "dedent") => Ok(Object::text(textwrap::dedent(args.one("text")?.text()?))),
            ("functools", "partial") if !args.positional.is_empty() => {
                Ok(Object::Partial(Arc::new(Partial { function: args.positional.remove(0).object, args })))
            }
            ("operator", _) => self.operator(&args),
            ("itertools" | "itertools.chain", _) => self.itertools(&args),
            ("functools", "reduce") => {
                let ([function, items], [_]) = args.bind(["function", "iterable"], ["initial"])?;
                let items = self.iterate(&items)?;
                let first = match args.positional.get(2) {
                    Some(initial) => Some(initial.object.clone()),
                    None => self.advance(&items)?,
                };
                let mut so_far = first.ok_or_else(|| type_error("reduce() of empty iterable with no initial value"))?;
                while let Some(item) = self.advance(&items)? {
                    so_far = self.call(&function.object, args.passing([so_far, item]))?;
                }
                Ok(so_far)
            }
            ("collections", "namedtuple") => {
                let [class, names] = args.two("typename", "field_names")?;
                let names = match names.object.as_text() {
                    Some(text) => text.replace(',', " ").split_whitespace().map(Object::text).collect(),
                    None => names.objects()?,
                };
                Ok(Row { class: Some(class.text()?.to_owned()), fields: None, values: names }.into())
            }
            ("builtins.dict", "fromkeys") => {
                let ([keys], [value]) = args.bind(["iterable"], ["value"])?;
                let value = value.map_or(Object::None, |value| value.object);
                Object::dict(keys.objects()?.into_iter().map(|key| (key, value.clone())))
            }
            ("IPython.display", "display") => {
                for arg in args.all()? {
                    match &arg.object {
                        Object::Frame(plan) | Object::Facet(Facet::Pandas, plan) => self.show(plan, ShowStyle::FULL)?,
                        other => self.host.print(&(other.repr()? + "\n"))?,
                    }
                }
                Ok(Object::None)
            }
            ("logging", "getLogger") => Ok(Object::native("logging.Logger")),
            ("logging" | "logging.Logger", "debug" | "info" | "warning" | "error" | "basicConfig" | "setLevel") => {
                self.host.note(&format!("skipped the logging call `{}`", args.span.one_line()));
                Ok(Object::None)
            }
            ("time", "time" | "perf_counter") => {
                self.host.note("the clock stands still while a program runs, so what it times takes 0 seconds");
                Ok(Object::Float(self.now(&args)?.unwrap_or(0) as f64 / 1e6))
            }
            ("findspark", "init" | "find") | ("warnings", "filterwarnings" | "simplefilter") => Ok(Object::None),
            // A widget keeps its default, since there is no box to type in.
            ("dbutils.widgets", "text" | "dropdown" | "combobox") => {
                let ([name, default], _) = args.bind(["name", "defaultValue"], ["choices", "label"])?;
                self.host.set_config(&format!("{owner}.{}", name.text()?), default.text()?).map(|()| Object::None)
            }
            ("dbutils.widgets", "get") => {
                let value = self.host.config(&format!("{owner}.{}", args.one("name")?.text()?));
                value
                    .map(Object::text)
                    .ok_or_else(|| Diagnostic::unsupported("a widget that this notebook has not made"))
            }
            ("pandas", "DataFrame") => self.pandas_frame(&args),
            ("pandas", "read_csv") => self.pandas_file(&args),
            ("pandas", _) => Err(api::no_pandas()),
            _ => Err(args.unsupported(owner)),
        }
    }

    fn operator(&mut self, args: &Args) -> Result<Object> {
        use {CmpOp::*, Operator::*};
        let arithmetic = [("add", Add), ("sub", Sub), ("mul", Mult), ("truediv", Div), ("mod", Mod)];
        let mut binary = arithmetic.into_iter().chain([("and_", BitAnd), ("or_", BitOr)]);
        let comparisons = [("eq", Eq), ("ne", NotEq), ("lt", Lt), ("le", LtE), ("gt", Gt), ("ge", GtE)];
        if let Some((_, operator)) = binary.find(|(name, _)| *name == args.name) {
            return args.two("a", "b").and_then(|[a, b]| self.binary(operator, &a, &b, &args.whole));
        }
        let (_, operator) =
            comparisons.into_iter().find(|(name, _)| *name == args.name).ok_or_else(|| args.unsupported("operator"))?;
        args.two("a", "b").and_then(|[a, b]| self.compare(operator, &a, &b, &args.whole))
    }
}

fn math(args: &Args) -> Result<Object> {
    let numbers: Vec<f64> = args.all()?.iter().map(Arg::float).collect::<Result<_>>()?;
    let result = match (args.name.as_str(), &numbers[..]) {
        ("floor", [_]) => return number::whole(&args.positional[0], RoundingMode::Floor),
        ("ceil", [_]) => return number::whole(&args.positional[0], RoundingMode::Ceiling),
        ("trunc", [_]) => return number::whole(&args.positional[0], RoundingMode::Down),
        ("isnan", [x]) => return Ok(Object::Bool(x.is_nan())),
        ("isinf", [x]) => return Ok(Object::Bool(x.is_infinite())),
        ("isclose", [a, b]) => return Ok(Object::Bool(a == b || (a - b).abs() / a.abs().max(b.abs()) <= 1e-9)),
        ("sqrt", [x]) => x.sqrt(),
        ("exp", [x]) => x.exp(),
        ("log", [x]) => x.ln(),
        ("log", [x, base]) => x.ln() / base.ln(),
        ("log10", [x]) => x.log10(),
        ("log2", [x]) => x.log2(),
        ("pow", [x, y]) => x.powf(*y),
        ("fabs", [x]) => x.abs(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("radians", [x]) => x.to_radians(),
        (name, _) => return Err(Diagnostic::unsupported(format!("this use of `math.{name}`"))),
    };
    if !result.is_finite() && numbers.iter().all(|number| number.is_finite()) {
        let overflows = result.is_infinite() && ["exp", "pow"].contains(&args.name.as_str()) && numbers[0] != 0.0;
        let error = if overflows { raise(OverflowError, "math range error") } else { value_error("math domain error") };
        return Err(error);
    }
    Ok(Object::Float(result))
}

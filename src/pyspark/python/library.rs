//! The few modules beside PySpark that programs lean on.

use std::f64::consts;
use std::sync::Arc;

use bigdecimal::RoundingMode;
use itertools::Itertools;
use ruff_python_ast::{CmpOp, Operator};

use super::number;
use crate::diagnostic::{Diagnostic, Result};
use crate::pyspark::arguments::{Arg, Args};
use crate::pyspark::exception::{type_error, value_error};
use crate::pyspark::machine::{Machine, Partial};
use crate::pyspark::object::{Facet, Object};
use crate::pyspark::spark::{self, Row};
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
    pub(crate) fn standard_library(&mut self, owner: &str, args: Args) -> Result<Object> {
        match (owner, args.name.as_str()) {
            ("datetime" | "datetime.date" | "datetime.datetime", _) => self.calendar_function(owner, &args),
            ("decimal", "Decimal") => number::decimal(&args),
            ("math", _) => math(&args),
            ("statistics", _) => self.statistics(&args),
            ("textwrap", "dedent") => Ok(Object::text(textwrap::dedent(args.one("text")?.text()?))),
            ("functools", "partial") if !args.positional.is_empty() => {
                let mut args = args;
                Ok(Object::Partial(Arc::new(Partial { function: args.positional.remove(0).object, args })))
            }
            ("operator", _) => self.operator(&args),
            ("itertools" | "itertools.chain", _) => self.itertools(&args),
            ("functools", "reduce") => {
                let ([function, items], [_]) = args.bind(["function", "iterable"], ["initial"])?;
                let mut items =
                    args.positional.get(2).map(|first| first.object.clone()).into_iter().chain(items.objects()?);
                let first =
                    items.next().ok_or_else(|| type_error("reduce() of empty iterable with no initial value"))?;
                items.try_fold(first, |so_far, item| self.call(&function.object, args.passing([so_far, item])))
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
                Object::dict(
                    keys.objects()?
                        .into_iter()
                        .zip(std::iter::repeat(value.map_or(Object::None, |value| value.object))),
                )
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
                let now = self.analyzer().constant(&crate::plan::syntax::Term::call(
                    "current_timestamp",
                    Vec::new(),
                    &args.span,
                ))?;
                Ok(Object::Float(now.literal_value().map_or(0, |micros| micros.int()) as f64 / 1e6))
            }
            ("findspark", "init" | "find") | ("warnings", "filterwarnings" | "simplefilter") => Ok(Object::None),
            ("pandas", _) => Err(spark::no_pandas()),
            _ => Err(args.unsupported(owner)),
        }
    }

    fn operator(&mut self, args: &Args) -> Result<Object> {
        use {CmpOp::*, Operator::*};
        let arithmetic = [
            ("add", Add),
            ("sub", Sub),
            ("mul", Mult),
            ("truediv", Div),
            ("mod", Mod),
            ("and_", BitAnd),
            ("or_", BitOr),
        ];
        let comparisons = [("eq", Eq), ("ne", NotEq), ("lt", Lt), ("le", LtE), ("gt", Gt), ("ge", GtE)];
        if let Some((_, operator)) = arithmetic.into_iter().find(|(name, _)| *name == args.name) {
            return args.two("a", "b").and_then(|[a, b]| self.binary(operator, &a, &b, &args.whole));
        }
        let (_, operator) =
            comparisons.into_iter().find(|(name, _)| *name == args.name).ok_or_else(|| args.unsupported("operator"))?;
        args.two("a", "b").and_then(|[a, b]| self.compare(operator, &a, &b, &args.whole))
    }

    fn itertools(&mut self, args: &Args) -> Result<Object> {
        match args.name.as_str() {
            "chain" => Ok(Object::iterator(self.lists(args.all()?)?.concat())),
            "from_iterable" => Ok(Object::iterator(self.lists(&args.one("iterable")?.items()?)?.concat())),
            "product" if args.keywords.is_empty() => {
                let lists = self.lists(args.all()?)?;
                self.tuples(lists.iter().map(|list| list.iter().cloned()).multi_cartesian_product())
            }
            "combinations" => {
                let [items, size] = args.two("iterable", "r")?;
                let items = items.objects()?;
                let size = size.size()?.min(items.len() + 1);
                self.tuples(items.into_iter().combinations(size))
            }
            "pairwise" => self.tuples(args.one("iterable")?.objects()?.windows(2).map(<[Object]>::to_vec)),
            "accumulate" => {
                let ([items], [function]) = args.bind(["iterable"], ["func"])?;
                let function = function.map_or(Object::native("operator.add"), |function| function.object);
                let mut totals = items.objects()?;
                for at in 1..totals.len() {
                    totals[at] = self.call(&function, args.passing(totals[at - 1..=at].to_vec()))?;
                }
                Ok(Object::iterator(totals))
            }
            _ => Err(args.unsupported("itertools")),
        }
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
        ("isclose", [a, b]) => return Ok(Object::Bool(a == b || (a - b).abs() < 1e-9 * a.abs().max(b.abs()))),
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
        return Err(value_error("math domain error"));
    }
    Ok(Object::Float(result))
}

//! The built-in functions.

use std::cmp::Ordering;

use itertools::Itertools;
use ruff_python_ast::{Operator, UnaryOp};

use super::{arithmetic, collection, compare, format, number};
use crate::diagnostic::exception::ExceptionKind::{AttributeError, ValueError};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::language::pyspark::Object;
use crate::language::pyspark::api::types;
use crate::language::pyspark::arguments::{Arg, Args, flag};
use crate::language::pyspark::exception::{self, misuse, type_error, value_error};
use crate::language::pyspark::interpreter::{Iter, Machine};
use crate::language::pyspark::limits::{self, Traversal};

impl Machine<'_> {
    pub(crate) fn builtin(&mut self, mut args: Args) -> Result<Object> {
        refuse_column(&args)?;
        let only = || args.one("object").map(|arg| arg.object);
        let converted = |empty: Object, convert: fn(&Arg) -> Result<Object>| {
            args.positional.first().map_or(Ok(empty), |_| convert(&args.one("x")?))
        };
        Ok(match args.name.clone().as_str() {
            "print" => self.print(args)?,
            "len" => {
                let object = only()?;
                let error = || misuse(&object, format!("object of type '{}' has no len()", object.type_name()));
                let error = || if object.plan().is_some() { error().help("write df.count()") } else { error() };
                Object::count(object.len().ok_or_else(error)?)
            }
            "repr" => Object::text(only()?.repr()?),
            "str" => converted(Object::text(""), |arg| arg.object.str().map(Object::text))?,
            "bool" => converted(Object::Bool(false), |arg| arg.object.truth().map(Object::Bool))?,
            "int" => converted(Object::Int(0), number::int)?,
            "float" => converted(Object::Float(0.0), number::float)?,
            "list" => converted(Object::list([]), |arg| arg.objects().map(Object::list))?,
            "tuple" => converted(Object::tuple([]), |arg| arg.objects().map(Object::tuple))?,
            "set" => converted(Object::set([])?, |arg| Object::set(arg.objects()?))?,
            "dict" => Object::dict(collection::entries(&args)?)?,
            "range" => range(&args)?,
            "round" => number::round(&args)?,
            "abs" if let Object::Float(number) = only()? => Object::Float(number.abs()),
            "abs" => {
                let number = arithmetic::unary(UnaryOp::UAdd, &only()?)?;
                let negated = arithmetic::unary(UnaryOp::USub, &number)?;
                if precedes(&number, &negated, Ordering::Less)? { negated } else { number }
            }
            "pow" => args
                .two("base", "exp")
                .and_then(|[base, exponent]| self.binary(Operator::Pow, &base, &exponent, &args.whole))?,
            "divmod" => {
                let [a, b] = args.two("x", "y")?.map(|arg| arg.object);
                let part = |operator| arithmetic::binary(operator, &a, &b);
                Object::tuple([part(Operator::FloorDiv)?, part(Operator::Mod)?])
            }
            "format" => {
                let ([value], [spec]) = args.bind(["value"], ["format_spec"])?;
                Object::text(format::field(&value.object, None, spec.as_ref().map_or(Ok(""), Arg::text)?)?)
            }
            "chr" => {
                let letter = u32::try_from(args.one("i")?.int()?).ok().and_then(char::from_u32);
                Object::text(letter.ok_or_else(|| value_error("chr() arg not in range"))?)
            }
            "ord" => {
                let letter = args.one("c")?.text()?.parse::<char>();
                Object::Int(u32::from(letter.map_err(|_| type_error("ord() expected a character"))?).into())
            }
            "type" => Object::native(&only()?.class()),
            "isinstance" => {
                let [value, classes] = args.two("obj", "class_or_tuple")?;
                let matches = classes.one_or_many()?.into_iter().map(|class| is_instance(&value.object, &class));
                Object::Bool(matches.collect::<Result<Vec<bool>>>()?.contains(&true))
            }
            "callable" => Object::Bool(matches!(
                only()?,
                Object::Function(_) | Object::Method(_) | Object::Native(_) | Object::Partial(_) | Object::Udf(_)
            )),
            name @ ("getattr" | "hasattr") => {
                let ([owner, attribute], [_]) = args.bind(["object", "name"], ["default"])?;
                match self.attribute(&owner.object, attribute.text()?, &args.whole) {
                    Err(error) if !exception::kind(&error).is_a(AttributeError) => return Err(error),
                    found if name == "hasattr" => Object::Bool(found.is_ok()),
                    found => found
                        .or_else(|error| args.positional.get(2).map(|default| default.object.clone()).ok_or(error))?,
                }
            }
            "sorted" if !args.positional.is_empty() => {
                let items = args.positional.remove(0).objects()?;
                Object::list(self.sorted(items, args)?)
            }
            "min" | "max" => self.extreme(args)?,
            _ => self.iteration(args)?,
        })
    }

    fn print(&mut self, mut args: Args) -> Result<Object> {
        let mut setting = |name: &str, default: &str| {
            let given = args.keyword(name).filter(|arg| !arg.object.is_none());
            given.map_or(Ok(default.to_owned()), |arg| arg.text().map(str::to_owned))
        };
        let (separator, end) = (setting("sep", " ")?, setting("end", "\n")?);
        let file = args.keyword("file").map(|file| file.object);
        let to_stderr = matches!(file, Some(Object::Native(path)) if &*path == "sys.stderr");
        args.keyword("flush");
        let mut text = String::new();
        for (at, arg) in args.all()?.iter().enumerate() {
            text += if at > 0 { &separator } else { "" };
            text += &arg.object.str().map_err(|error| error.at(&arg.span))?;
            limits::TEXT_SIZE.check(text.len())?;
        }
        self.spend(32 + (text.len() + end.len()) / 4)?;
        if to_stderr {
            self.host.note(&text)
        } else {
            self.host.print(&(text + &end))?
        }
        Ok(Object::None)
    }

    /// An item after its sort key.
    fn keyed(&mut self, item: Object, key: Option<&Arg>, args: &Args) -> Result<(Object, Object)> {
        match key.filter(|key| !key.object.is_none()) {
            Some(key) => Ok((self.call(&key.object, args.passing([item.clone()]))?, item)),
            None => Ok((item.clone(), item)),
        }
    }

    /// `args` has the keywords `key` and `reverse`.
    pub(crate) fn sorted(&mut self, items: Vec<Object>, args: Args) -> Result<Vec<Object>> {
        let ([], [key, reverse]) = args.bind([], ["key", "reverse"])?;
        let first = if flag(reverse)? { Ordering::Greater } else { Ordering::Less };
        self.spend(4 * items.len())?;
        let keyed = items.into_iter().map(|item| self.keyed(item, key.as_ref(), &args)).try_collect()?;
        let before = |a: &(Object, Object), b: &(Object, Object)| {
            let order = compare::order(&a.0, &b.0, &mut Traversal::default())?;
            // Where NaN ends up depends on each step of Python's own sort.
            let nan = || Diagnostic::unsupported("sorting NaN in Python").help("filter it out with math.isnan");
            order.map(|order| order == first).ok_or_else(nan)
        };
        Ok(merge_sort(keyed, &before)?.into_iter().map(|(_, item)| item).collect())
    }

    fn extreme(&mut self, mut args: Args) -> Result<Object> {
        let (key, default) = (args.keyword("key"), args.keyword("default"));
        let items = match args.all()? {
            [only] => self.iterate(only)?,
            all => Iter::over(all.iter().map(|arg| arg.object.clone())),
        };
        let first = if args.name == "max" { Ordering::Greater } else { Ordering::Less };
        let mut best: Option<(Object, Object)> = None;
        while let Some(item) = self.advance(&items)? {
            let pair = self.keyed(item, key.as_ref(), &args)?;
            if best.as_ref().map_or(Ok(true), |best| precedes(&pair.0, &best.0, first))? {
                best = Some(pair);
            }
        }
        let empty = || value_error(format!("{}() arg is an empty sequence", args.name));
        best.map(|(_, item)| item).or(default.map(|default| default.object)).ok_or_else(empty)
    }
}

fn precedes(a: &Object, b: &Object, first: Ordering) -> Result<bool> {
    Ok(compare::order(a, b, &mut Traversal::default())? == Some(first))
}

/// A stable sort whose comparison may fail.
fn merge_sort<T>(mut items: Vec<T>, precedes: &impl Fn(&T, &T) -> Result<bool>) -> Result<Vec<T>> {
    if items.len() < 2 {
        return Ok(items);
    }
    let (later, mut fault) = (merge_sort(items.split_off(items.len() / 2), precedes)?, None);
    let stays_first = |a: &T, b: &T| !precedes(b, a).map_err(|error| fault = Some(error)).unwrap_or(false);
    let merged = merge_sort(items, precedes)?.into_iter().merge_by(later, stays_first).collect();
    fault.map_or(Ok(merged), Err)
}

/// Catches Python's function where PySpark's namesake was meant.
fn refuse_column(args: &Args) -> Result<()> {
    let Some(first) = args.positional.first() else { return Ok(()) };
    let (name, text) = (args.name.as_str(), || first.span.one_line());
    let help = match (name, &first.object) {
        ("max" | "min", Object::Column(_)) if args.positional.len() > 1 => "write F.greatest or F.least".to_owned(),
        ("sum" | "max" | "min" | "round" | "abs", Object::Column(_)) | ("sum" | "round" | "abs", Object::Str(_)) => {
            let given = args.positional.iter().map(|arg| arg.span.one_line()).join(", ");
            format!("write F.{name}({given}), after `from pyspark.sql import functions as F`")
        }
        ("len", Object::Column(_)) => format!("write F.length({0}) for text, or F.size({0}) for an array", text()),
        ("int" | "float", Object::Column(_)) => {
            format!("write {}.cast(\"{}\")", text(), name.replace("float", "double"))
        }
        _ => return Ok(()),
    };
    let error = type_error(format!("Python's own `{name}` does not work on a column")).help(help);
    Err(match (name, &first.object) {
        ("max" | "min", Object::Column(_)) if args.positional.len() > 1 => {
            error.exception(ValueError).kind(ErrorKind::ColumnAsBool)
        }
        ("sum" | "max" | "min", Object::Column(_)) => error.kind(ErrorKind::NotIterable),
        _ => error,
    })
}

fn range(args: &Args) -> Result<Object> {
    let ([first], [stop, step]) = args.bind(["start"], ["stop", "step"])?;
    let step = step.map_or(Ok(1), |step| step.int())?;
    match stop {
        _ if step == 0 => Err(value_error("range() arg 3 must not be zero")),
        Some(stop) => Ok(Object::Range(first.int()?, stop.int()?, step)),
        None => Ok(Object::Range(0, first.int()?, step)),
    }
}

fn is_instance(object: &Object, class: &Arg) -> Result<bool> {
    let Object::Native(path) = &class.object else { return Err(class.wrong("a class")) };
    let name = path.rsplit('.').next().unwrap_or_default();
    if !["builtins.", "pyspark.", "datetime.", "decimal."].iter().any(|module| path.starts_with(module)) {
        return Err(Diagnostic::unsupported(format!("isinstance with `{path}`")));
    }
    Ok(match (object, name) {
        (_, "object") | (Object::Bool(_), "int") | (Object::Row(_), "tuple") | (Object::DateTime(_), "date") => true,
        (Object::Exception(error), _) => {
            exception::class_at(path).is_some_and(|class| exception::kind(error).is_a(class))
        }
        _ => types::as_type(object).map_or(object.type_name() == name, |ty| types::is_instance(&ty, name)),
    })
}

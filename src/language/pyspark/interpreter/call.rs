//! Calls: finds the code for each function and method.

use itertools::Itertools;
use ruff_python_ast::{self as ast, Expr};

use super::Machine;
use crate::diagnostic::exception::ExceptionKind::KeyError;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::api::{types, window};
use crate::language::pyspark::exception::{self, misuse, type_error};
use crate::language::pyspark::object::{Facet, Method, Object};
use crate::language::pyspark::stdlib::{calendar, collection, number, subscript, text};
use crate::language::pyspark::{Arg, Args, limits, names};
use crate::plan::limits::check_plan;

/// Functions and methods that take as long on a large object as on a small one.
const QUICK: [&str; 9] = ["len", "isinstance", "next", "append", "add", "get", "pop", "setdefault", "type"];

/// Those that read all the items of an iterator before they do anything else.
const READS_ALL: &str = "list tuple set dict sorted join union intersection difference issubset fromkeys namedtuple \
                         createDataFrame parallelize pivot";

/// Those whose result depends on the order of a set.
const SHOWS_ORDER: &str = "list tuple str repr print join iter enumerate zip map filter extend createDataFrame";

impl Machine<'_> {
    pub(super) fn call_expression(&mut self, call: &ast::ExprCall) -> Result<Object> {
        let callee = self.eval(&call.func)?;
        let name = match &*call.func {
            Expr::Attribute(attribute) => self.span(&attribute.attr),
            other => self.span(other),
        };
        let positional = self.spread(&call.arguments.args)?;
        let mut keywords: Vec<(String, Arg)> = Vec::new();
        for keyword in &call.arguments.keywords {
            let value = self.arg(&keyword.value)?;
            if let Some(name) = &keyword.arg {
                keywords.push((name.to_string(), value));
            } else {
                for (name, value) in value.pairs()? {
                    self.spend(4)?;
                    keywords.push((name.text()?.to_owned(), value));
                }
            }
        }
        if let Some(twice) = keywords.iter().map(|(name, _)| name).duplicates().next() {
            return Err(type_error(format!("the keyword argument '{twice}' is given twice")).help("remove one"));
        }
        let span = name.to(&self.span(&call.arguments));
        self.call(&callee, Args { name: String::new(), positional, keywords, span, whole: self.span(call) })
    }

    pub(crate) fn call(&mut self, callee: &Object, args: Args) -> Result<Object> {
        let span = args.span.clone();
        let result = self.nested(|machine| match callee {
            Object::Function(function) => machine.invoke(function, args),
            Object::Instance(instance) => machine.call_instance(instance, args),
            Object::Partial(partial) => machine.call_partial(partial, args),
            _ => machine.call_native(callee, args),
        });
        result.map_err(|error| error.at(&span))
    }

    fn call_native(&mut self, callee: &Object, mut args: Args) -> Result<Object> {
        let (owner, name) = match callee {
            Object::Native(path) => path.rsplit_once('.').unwrap_or(("", path)),
            Object::Method(method) => ("", method.name.as_str()),
            _ => ("", callee.type_name()),
        };
        name.clone_into(&mut args.name);
        let is_among = |names: &str| names.split_ascii_whitespace().any(|known| known == name);
        if is_among(READS_ALL) {
            let keywords = args.keywords.iter_mut().map(|(_, arg)| arg).filter(|_| name != "dict");
            args.positional.iter_mut().chain(keywords).try_for_each(|arg| self.materialize(arg))?;
        }
        if is_among(SHOWS_ORDER) {
            args.positional.iter().for_each(|arg| self.note_set_order(&arg.object));
        }
        let quick = QUICK.contains(&name) && owner != "operator";
        if !quick {
            let receiver = if let Object::Method(method) = callee { method.receiver.weight() } else { 0 };
            let read = args.positional.iter().map(|arg| arg.object.len().unwrap_or(0).min(limits::ITEMS.0));
            self.spend(8 + (receiver + read.sum::<usize>()) / 4)?;
        }
        let result = match callee {
            Object::Native(_) => self.function_of(owner, args)?,
            Object::Method(method) => self.method(method, args)?,
            Object::Row(row) => row.instantiate(&args)?,
            Object::Udf(udf) => self.call_udf(udf, &args)?,

            _ => return Err(not_callable(callee)),
        };
        if let Some(plan) = result.plan().filter(|plan| !plan.columns.is_empty()) {
            check_plan(plan)?;
            self.last_frame = Some(plan.clone());
        }
        if quick { self.spend(4).map(|()| result) } else { self.made(result) }
    }

    fn function_of(&mut self, owner: &str, mut args: Args) -> Result<Object> {
        let class = owner.rsplit('.').next().unwrap_or_default();
        match owner {
            _ if let Some(kind) = exception::class_at(&args.name) => {
                let text = match args.all()? {
                    [] => String::new(),
                    [key] if kind == KeyError => key.object.repr()?,
                    [message] => message.object.str()?,
                    all => Object::tuple(all.iter().map(|arg| arg.object.clone())).repr()?,
                };
                Ok(Object::Exception(exception::raise(kind, text)))
            }
            "builtins" => self.builtin(args),
            "pyspark.sql.functions" => self.spark_function(args),
            "pyspark.sql.types" => types::construct(&args),
            "pyspark.sql.Window" => window::refine(&Default::default(), &args),
            // `reduce(DataFrame.union, frames)` and `map(str.upper, names)`.
            "pyspark.sql.DataFrame" | "pyspark.sql.Column" | "builtins.str"
                if names::has(class, &args.name) && !args.positional.is_empty() =>
            {
                let receiver = args.positional.remove(0);
                if receiver.object.type_name() != class {
                    return Err(receiver.wrong(&format!("a {class}")));
                }
                self.method(&Method { receiver: receiver.object, name: args.name.clone() }, args)
            }
            _ if matches!(owner.split('.').next(), Some("pyspark" | "spark" | "sc")) => self.session_call(owner, args),
            _ => self.standard_library(owner, args),
        }
    }

    fn method(&mut self, method: &Method, args: Args) -> Result<Object> {
        let receiver = &method.receiver;
        match receiver {
            Object::Frame(plan) => self.frame_method(plan, args),

            Object::Facet(Facet::Na, plan) => self.repair(plan, &args).map(Object::Frame),
            Object::Facet(Facet::Stat, plan) => self.statistic(plan, &args),
            Object::Facet(Facet::Writer(mode), plan) => self.write(plan, mode, &args),
            Object::Reader(files) => self.reader_method(files, args),
            Object::Column(column) => self.column_method(&Arg::new(receiver.clone(), &column.term.span), args),
            Object::Window(spec) => window::refine(spec, &args),
            Object::Grouped(groups) => self.grouped_method(groups, &args),
            Object::Rdd(items) => self.rdd_method(items, &args),
            Object::Row(row) if args.name.ends_with("ict") => row.as_dict(&args),
            Object::Type(_) | Object::Field(_) | Object::Schema(_) => types::method(receiver, &args),
            Object::Str(string) => text::method(&string.value, &args),
            Object::Date(_) | Object::DateTime(_) | Object::TimeDelta(_) => calendar::method(receiver, &args),
            Object::Int(_) | Object::Float(_) | Object::Decimal(_) => number::method(receiver, &args),
            Object::List(items) if args.name == "sort" => {
                let sorted = self.sorted(items.get(), args)?;
                *items.lock() = sorted;
                Ok(Object::None)
            }
            Object::List(_) if args.name == "extend" => {
                self.extend(receiver, &args.one("iterable")?).map(|()| Object::None)
            }
            Object::Dict(_) | Object::Set(_) if args.name == "update" => {
                args.positional.iter().try_for_each(|more| self.extend(receiver, more))?;
                for (key, value) in &args.keywords {
                    subscript::store(receiver, &value.part(Object::text(key)), Some(value.object.clone()))?;
                }
                Ok(Object::None)
            }
            _ => {
                let before = receiver.weight();
                let result = collection::method(receiver, &args)?;
                self.spend(receiver.weight().saturating_sub(before)).map(|()| result)
            }
        }
    }
}

fn not_callable(object: &Object) -> Diagnostic {
    let error = misuse(object, format!("'{}' object is not callable", object.type_name()));
    match object {
        Object::Column(column) if let Some(name) = column.field_name() => {
            let error = error.label(format!("a Column has no method `{name}`"));
            match names::has("pyspark.sql.functions", name) {
                true => error.help(format!("this function goes around its column: F.{name}(column)")),
                false => error.suggest(name, "methods", names::all("Column")),
            }
        }
        Object::Column(_) => error.help("this is a column: remove the parentheses"),
        Object::Int(_) => error.help("remove the parentheses: Window.currentRow and its kin are plain numbers"),
        _ => error.help("remove the parentheses, or rename the variable that hides a function of the same name"),
    }
}

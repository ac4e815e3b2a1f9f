//! `pyspark.sql.functions`. The catalog says what each takes; here are only the ways in which PySpark is not SQL.

use super::column::{branch, directed, named, unexpected_type};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::language::pyspark::arguments::{Arg, Args, flag};
use crate::language::pyspark::{Machine, Object, names};
use crate::language::sql;
use crate::plan::Hint;
use crate::plan::catalog::{Accepts, Entry, Presence, PythonArgument};
use crate::plan::dialect::spark;
use crate::plan::syntax::{CallTerm, Term, TermKind};
use crate::value::{Type, Value};

/// PySpark's names for functions that SQL calls otherwise, each with whether it adds DISTINCT.
const SYNONYMS: [(&str, &str, bool); 16] = [
    ("bitwise_not", "~", false),
    ("create_map", "map", false),
    ("mean", "avg", false),
    ("negate", "negative", false),
    ("pow", "power", false),
    ("approxCountDistinct", "approx_count_distinct", false),
    ("toDegrees", "degrees", false),
    ("toRadians", "radians", false),
    ("timestamp_add", "timestampadd", false),
    ("timestamp_diff", "timestampdiff", false),
    ("countDistinct", "count", true),
    ("count_distinct", "count", true),
    ("sumDistinct", "sum", true),
    ("sum_distinct", "sum", true),
    ("listagg_distinct", "listagg", true),
    ("string_agg_distinct", "string_agg", true),
];

impl Machine<'_> {
    pub(crate) fn spark_function(&mut self, args: Args) -> Result<Object> {
        let span = &args.whole;
        match args.name.as_str() {
            "col" | "column" => named(args.one("col")?.text()?, span).map(Object::from),
            "lit" => match args.one("col")? {
                Arg { object: column @ Object::Column(_), .. } => Ok(column),
                value => value.column_or_literal().map(|term| Term { span: span.clone(), ..term }.into()),
            },
            "expr" => sql::parse_term(&args.one("str")?.sql()?).map(Object::from),
            "when" => Ok(Term::new(TermKind::Case { branches: vec![branch(&args)?], otherwise: None }, span).into()),
            name @ ("asc" | "asc_nulls_first" | "asc_nulls_last" | "desc" | "desc_nulls_first" | "desc_nulls_last") => {
                Ok(directed(args.one("col")?.column_or_name()?, name, span))
            }
            "broadcast" => Ok(Object::Frame(args.one("df")?.plan()?.hinted(Hint::Broadcast))),
            "udf" => self.define_udf(&args),
            name @ ("pandas_udf" | "udtf") => Err(Diagnostic::unsupported(format!("`{name}`"))
                .help("write it with Spark's own functions, such as F.when")),
            _ => self.catalog_call(args).map(Object::from),
        }
    }

    fn catalog_call(&mut self, mut args: Args) -> Result<Term> {
        self.check_window_arguments(&mut args)?;
        let typed = args.name.clone();
        let synonym = SYNONYMS.iter().find(|(name, ..)| *name == typed);
        let (mut name, distinct) = synonym.map_or((typed.as_str(), false), |(_, name, distinct)| (name, *distinct));
        if name == "log" && args.positional.len() == 1 {
            name = "ln";
        }
        let (entry, name) = spark::find(name).ok_or_else(|| spark::unsupported_function(&typed))?;
        let mut call = CallTerm { name: name.to_owned(), distinct, ..CallTerm::default() };
        match name {
            "nth_value" => {
                let keyword = args.keyword("ignoreNulls");
                let ignore = keyword.or_else(|| (args.positional.len() == 3).then(|| args.positional.remove(2)));
                call.ignore_nulls = flag(ignore)?.then_some(true);
            }
            "first_value" | "last_value" | "any_value" => {
                let ([column], [ignore]) = args.bind(["col"], ["ignoreNulls"])?;
                let ignore = match ignore {
                    Some(name) if !matches!(name.object, Object::Bool(_)) => {
                        Some(name.part(name.column_or_name()?.into()))
                    }
                    other => other,
                };
                (args.positional, args.keywords) = ([column].into_iter().chain(ignore).collect(), Vec::new());
            }
            "make_dt_interval" if args.none().is_ok() => args = args.passing([Term::integer(0, &args.span).into()]),
            "log" => {
                let ([base], [number]) = args.bind(["arg1"], ["arg2"])?;
                number.map(|_| self.plain_argument(&base, "arg1", name)).transpose()?;
            }
            "substr" => args.positional.iter().try_for_each(|arg| arg.column_or_name().map(drop))?,
            "sha2" | "window" => {
                let names = Vec::from_iter(entry.params.iter().map(|param| param.name));
                let slots = args.slots(&names)?;
                if let Some(column) = slots[1..].iter().flatten().find(|arg| matches!(arg.object, Object::Column(_))) {
                    let error = column.wrong("a plain value").help("write the value itself, without F.lit");
                    return Err(error.kind(ErrorKind::ColumnAsBool));
                }
                if let [Some(time), Some(length), None, Some(start)] = &slots[..] {
                    args.positional = vec![time.clone(), length.clone(), length.clone(), start.clone()];
                    args.keywords.clear();
                }
            }
            "count" if !distinct => drop(args.one("col")?),
            "array" | "struct" | "map" | "map_concat" => args.positional = args.spread_list_or_set()?,
            "from_json" => {
                let ([column, schema], [options]) = args.bind(["col", "schema"], ["options"])?;
                if options.is_some() || matches!(schema.object, Object::Column(_)) {
                    return Err(Diagnostic::unsupported("options or a computed schema in from_json"));
                }
                let typed = Term::literal(Value::Null, super::types::data_type(&schema)?, &schema.span);
                (args.positional, args.keywords) = (vec![column, schema.part(typed.into())], Vec::new());
            }
            _ => {}
        }
        let span = args.whole.clone();
        call.args = self.arguments(entry, args)?;
        Ok(Term::new(TermKind::Call(call), &span))
    }

    /// An argument for which classic PySpark takes no `Column`.
    pub(super) fn plain_argument(&mut self, arg: &Arg, parameter: &str, function: &str) -> Result<Term> {
        if matches!(arg.object, Object::Column(_)) {
            self.note_once(&format!(
                "a Column as `{parameter}` of {function} works only on Spark Connect; classic PySpark raises \
                 NOT_ITERABLE. On both, give a plain value, or write the call in F.expr"
            ));
        }
        arg.column_or_literal()
    }

    fn arguments(&mut self, entry: &Entry, mut args: Args) -> Result<Vec<Term>> {
        entry.check_form(entry.names[0], args.positional.len() + args.keywords.len(), false)?;
        let fixed: Vec<&str> =
            entry.params.iter().filter(|param| param.presence != Presence::Repeated).map(|param| param.name).collect();
        let repeats = fixed.len() < entry.params.len() && args.positional.len() > fixed.len();
        let repeated = if repeats { args.positional.split_off(fixed.len()) } else { Vec::new() };
        let mut slots = args.slots(&fixed)?;
        for (slot, param) in slots.iter_mut().zip(entry.params) {
            match param.presence {
                Presence::Required if slot.is_none() => return Err(args.missing(param.name)),
                Presence::Required => {}
                _ => drop(slot.take_if(|arg| arg.object.is_none())),
            }
        }
        slots.extend(repeated.into_iter().map(Some));
        slots.truncate(slots.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        let mut terms = Vec::new();
        for (slot, param) in slots.iter().zip((0..).map_while(|at| entry.param(at))) {
            terms.push(match (slot, param.presence) {
                (Some(arg), _) if param.accepts == Accepts::Lambda => self.column_lambda(arg, &args)?,
                (Some(arg), _) => match (param.python, &arg.object) {
                    (PythonArgument::Name, _) | (PythonArgument::NameOrLiteral, Object::Str(_)) => {
                        arg.column_or_name().map_err(|error| shadowed(error, arg, &args))?
                    }
                    (PythonArgument::Plain, _) => self.plain_argument(arg, param.name, &args.name)?,
                    _ => arg.column_or_literal()?,
                },
                (None, Presence::OrInt(number)) => Term::integer(number, &args.span),
                (None, Presence::OrText(text)) => Term::literal(text, Type::String, &args.span),
                (None, Presence::OrTrue) => Term::literal(true, Type::Boolean, &args.span),
                (None, Presence::OrNull) => Term::literal(Value::Null, Type::Void, &args.span),
                (None, _) => return Err(Diagnostic::unsupported(format!("this call without `{}`", param.name))),
            });
        }
        Ok(terms)
    }

    /// Calls a Python function once, on a `Column` for each of its parameters.
    fn column_lambda(&mut self, function: &Arg, args: &Args) -> Result<Term> {
        let names: Vec<String> = match &function.object {
            Object::Function(own) => own.positional.iter().map(|parameter| self.unique(&parameter.name)).collect(),
            Object::Native(_) => vec![self.unique("x")],
            _ => return Err(function.wrong("a function").help("write one, as in lambda x: x + 1")),
        };
        let parameters = names.iter().map(|name| Term::new(TermKind::Name(vec![name.clone()]), &function.span).into());
        let body = self.call(&function.object, args.passing(parameters))?;
        Ok(Term::new(TermKind::Lambda(names, function.part(body).column()?), &function.span))
    }
}

/// Explains an error that comes from calling PySpark's `sum` or `max` where Python's was meant.
fn shadowed(error: Diagnostic, arg: &Arg, args: &Args) -> Diagnostic {
    let name = &args.name;
    if !names::has("builtins", name) || !args.whole.text().starts_with(name) || matches!(arg.object, Object::Column(_))
    {
        return error;
    }
    unexpected_type(arg.wrong("a Column or its name"))
        .label(format!("this `{name}` is PySpark's, which an import put in place of Python's"))
        .help(format!("for Python's, write `import builtins` and builtins.{name}(...)"))
}

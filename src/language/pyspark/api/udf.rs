//! `F.udf`: a Python function that the interpreter runs on each row, when the engine asks for its column.

use std::sync::Arc;

use indexmap::IndexMap;

use super::convert;
use crate::diagnostic::exception::ExceptionKind::PythonException;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::language::pyspark::exception::NONE_HELP;
use crate::language::pyspark::interpreter::{Copier, Machine};
use crate::language::pyspark::object::{Object, Shared};
use crate::language::pyspark::{Arg, Args, Host};
use crate::plan::analysis::Environment;
use crate::plan::syntax::{CallTerm, Existing, Files, TableKind, Term, TermKind};
use crate::plan::{Expr, Plan, Stored, UserFunction};
use crate::value::show::ShowStyle;
use crate::value::{Column, Field, Table, Type, Value};

/// What `F.udf` gives. Without a function yet, it is a decorator.
pub(crate) struct Udf {
    function: Option<Object>,
    result: Type,
    /// Spark ships it once, when it is first used.
    shipped: Shared<Option<Arc<dyn UserFunction>>>,
}

impl Udf {
    fn new(function: Option<Object>, result: Type) -> Arc<Self> {
        Arc::new(Self { function, result, shipped: Shared::new(None) })
    }

    pub(crate) fn copied(&self, copier: &mut Copier) -> Self {
        let function = self.function.as_ref().map(|function| copier.copy(function));
        Self { function, result: self.result.clone(), shipped: Shared::new(self.shipped.get()) }
    }
}

/// A UDF with the program's variables as they were when it was first used, as Spark ships them to its workers.
struct Shipped {
    name: String,
    function: Object,
    result: Type,
    globals: IndexMap<String, Object>,
    span: Span,
}

impl Machine<'_> {
    pub(super) fn define_udf(&self, args: &Args) -> Result<Object> {
        let ([], [mut function, result, _]) = args.bind([], ["f", "returnType", "useArrow"])?;
        let is_type = |first: &mut Arg| matches!(first.object, Object::Str(_) | Object::Type(_) | Object::Schema(_));
        let result = function.take_if(is_type).or(result).as_ref().map_or(Ok(Type::String), super::types::data_type)?;
        Ok(Object::Udf(Udf::new(function.map(|function| function.object), result)))
    }

    pub(crate) fn call_udf(&mut self, udf: &Udf, args: &Args) -> Result<Object> {
        if udf.function.is_none() {
            return Ok(Object::Udf(Udf::new(Some(args.one("f")?.object), udf.result.clone())));
        }
        let shipped = udf.shipped.get().map_or_else(|| self.ship(udf, None, &args.whole), Ok)?;
        *udf.shipped.lock() = Some(shipped.clone());
        let (name, terms) = (shipped.name().to_owned(), super::frame::terms(args.all()?)?);
        let call = CallTerm { name, args: terms, user_function: Some(shipped), ..CallTerm::default() };
        Ok(Term::new(TermKind::Call(call), &args.whole).into())
    }

    /// `spark.udf.register`, which lets SQL call it.
    pub(super) fn register_udf(&mut self, args: &Args) -> Result<Object> {
        let ([name, function], [result]) = args.bind(["name", "f"], ["returnType"])?;
        let udf = match function.object {
            Object::Udf(udf) => udf,
            plain => Udf::new(Some(plain), result.as_ref().map_or(Ok(Type::String), super::types::data_type)?),
        };
        let shipped = self.ship(&udf, Some(name.text()?), &args.whole)?;
        self.host.register(shipped);
        Ok(Object::Udf(udf))
    }

    fn ship(&mut self, udf: &Udf, name: Option<&str>, span: &Span) -> Result<Arc<dyn UserFunction>> {
        let (function, own_name) = match &udf.function {
            Some(function @ Object::Function(own)) => (function, own.name.as_str()),
            Some(function @ Object::Native(path)) => (function, path.rsplit('.').next().unwrap_or_default()),
            _ => return Err(Diagnostic::unsupported("this kind of function as a UDF").help("wrap it in a lambda")),
        };
        let mut copier = Copier::default();
        let (globals, function) = (copier.variables(self.globals), copier.copy(function));
        self.spend(globals.values().map(|object| 1 + object.weight()).sum())?;
        let name = name.unwrap_or(own_name).to_owned();
        Ok(Arc::new(Shipped { name, function, result: udf.result.clone(), globals, span: span.clone() }))
    }
}

impl UserFunction for Shipped {
    fn name(&self) -> &str {
        &self.name
    }

    fn result(&self) -> &Type {
        &self.result
    }

    fn apply(&self, arguments: &[Column], height: usize) -> Result<Column> {
        let (mut copier, mut worker) = (Copier::default(), Worker);
        let (mut globals, function) = (copier.variables(&self.globals), copier.copy(&self.function));
        let mut machine = Machine::new(&mut globals, &mut worker, &self.span);
        let call = Args::at(&self.span);
        let mut value = |row: usize| {
            let cells: Vec<Object> =
                arguments.iter().map(|column| convert::object(&column.get(row), &column.ty)).collect::<Result<_>>()?;
            let result = machine.call(&function, call.passing(cells)).map_err(from_worker)?;
            machine.spend_on_copy(&result, &mut Default::default())?;
            self.returned(&Arg::new(result, &self.span))
        };
        let values = (0..height).map(|row| value(row).map_err(|error| error.in_row(Some(row))));
        Ok(Column::from_values(&self.result, &values.collect::<Result<Vec<_>>>()?))
    }
}

fn from_worker(error: Diagnostic) -> Diagnostic {
    if error.unsupported {
        return error;
    }
    let told = Diagnostic::new(&error.message).at(&error.span).label(&error.label);
    // The advice on None is for DataFrame code, and would mislead here.
    let told = error.help.iter().filter(|help| *help != NONE_HELP).fold(told, Diagnostic::help);
    told.exception(PythonException)
        .kind(ErrorKind::UdfFailed)
        .help("a UDF runs on each row, even under when or coalesce, and gets None for NULL: test for that inside it")
}

impl Shipped {
    /// What Spark makes of a value of another type than the declared one depends on whether Arrow is in use.
    fn returned(&self, result: &Arg) -> Result<Value> {
        let plain_text = matches!(result.object, Object::None | Object::Str(_) | Object::Int(_) | Object::Bool(_));
        let value = convert::value(&result.object, &Field::new("result", self.result.clone())).ok();
        value.filter(|_| plain_text || self.result != Type::String).ok_or_else(|| {
            let (found, declared) = (result.object.type_name(), self.result.sql());
            Diagnostic::unsupported(format!("a UDF that returns {found} as {declared}"))
                .help("make the function return the type that is declared for it")
        })
    }
}

/// Where a UDF runs. As on Spark's workers, there is no session, and what it prints does not reach the program.
struct Worker;

fn no_session<T>() -> Result<T> {
    Err(Diagnostic::unsupported("DataFrames, SQL or the clock inside a UDF").help("pass it the values as columns"))
}

impl Environment for Worker {
    fn table(&self, _: &str) -> Option<Plan> {
        None
    }

    fn table_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn user_function(&self, _: &str) -> Option<Arc<dyn UserFunction>> {
        None
    }

    fn dialect(&self) -> &'static dyn crate::plan::dialect::Dialect {
        crate::plan::dialect::spark::SPARK
    }

    fn fold(&self, _: &Expr) -> Result<Value> {
        no_session()
    }
}

impl Host for Worker {
    fn given(&self) -> &[String] {
        &[]
    }
    fn doubt_names_in(&mut self, _: &Span) {}
    fn collect(&mut self, _: &Plan) -> Result<Table> {
        no_session()
    }

    fn count(&mut self, _: &Plan) -> Result<usize> {
        no_session()
    }

    fn show(&mut self, _: &Plan, _: ShowStyle) -> Result<()> {
        no_session()
    }

    fn print(&mut self, _: &str) -> Result<()> {
        Ok(())
    }

    fn note(&mut self, _: &str) {}

    fn sql(&mut self, _: &Span) -> Result<Plan> {
        no_session()
    }

    fn read(&mut self, _: &Files) -> Result<Arc<dyn Stored>> {
        no_session()
    }

    fn define(&mut self, _: &str, _: &Plan, _: TableKind, _: Existing) -> Result<()> {
        no_session()
    }

    fn register(&mut self, _: Arc<dyn UserFunction>) {}

    fn drop_table(&mut self, _: &str) -> bool {
        false
    }

    fn cache(&mut self, _: &Plan, _: bool) {}

    fn set_config(&mut self, _: &str, _: &str) -> Result<()> {
        no_session()
    }

    fn config(&self, _: &str) -> Option<String> {
        None
    }

    fn check_cancelled(&self) -> Result<()> {
        Ok(())
    }
}

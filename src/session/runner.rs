//! Carries out what a program asks for: SQL's statements, and the requests of the PySpark interpreter.

use std::sync::Arc;

use super::tables::{Definition, View, check_lengths, refuse_twice};
use super::{Event, Session, Sink, cells_bytes};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result, Span, plural};
use crate::language::pyspark::Host;
use crate::language::sql;
use crate::memory;
use crate::plan::analysis::Environment;
use crate::plan::dialect::Dialect;
use crate::plan::dialect::spark::{ANSI_SETTING, SPARK, SPARK_WITHOUT_ANSI};
use crate::plan::syntax::{Existing, Files, Query, QueryKind, Select, Statement, TableKind, Term, TermKind};
use crate::plan::{Attribute, Expr, Plan, Stored, UserFunction, same_name};
use crate::value::show::ShowStyle;
use crate::value::{Field, Table, Type, Value, cast};

/// Settings that change answers, each with the values under which ours are right.
pub(crate) const FIXED_SETTINGS: [(&str, &[&str]); 6] = [
    ("spark.sql.session.timeZone", &["UTC", "GMT", "Etc/UTC", "Z", "+00:00"]),
    ("spark.sql.caseSensitive", &["false"]),
    ("spark.sql.legacy.timeParserPolicy", &["CORRECTED"]),
    ("spark.sql.storeAssignmentPolicy", &["ANSI"]),
    ("spark.sql.decimalOperations.allowPrecisionLoss", &["true"]),
    ("spark.sql.ansi.doubleQuotedIdentifiers", &["false"]),
];

pub(crate) struct Runner<'a> {
    pub session: &'a mut Session,
    pub sink: Sink<'a>,
}

impl Runner<'_> {
    pub(crate) fn program(&mut self, program: &Span) -> Result<()> {
        let statements = sql::parse(program)?;
        for run in statements.chunk_by(|a, b| super::database::fill_one_table(&a.0, &b.0)) {
            if run.len() > 1 && !self.session.sets_up_given(&run[0].0) && self.insert_together(run) {
                continue;
            }
            for (statement, span) in run.iter().cloned() {
                let is_setting = matches!(statement, Statement::Set { .. } | Statement::Change(_));
                match self.statement(statement, &span).map_err(|error| error.at(&span))? {
                    Some(plan) if is_setting => (self.sink)(Event::Setting(self.session.prepare(plan)))?,
                    Some(plan) => self.show(&plan, ShowStyle::FULL)?,
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// Shows the current table with bare expressions as further columns.
    pub(crate) fn add_columns(&mut self, terms: Vec<Term>, span: &Span) -> Result<()> {
        let name = &self.session.current;
        let table = self.session.table(name)?.alias(name, &Span::default());
        let items = [Term::star(&Span::default())].into_iter().chain(terms).collect();
        let plan = self.session.analyzer().select(&table, &Select { items, ..Select::default() }, span)?;
        self.show(&plan, ShowStyle::FULL)
    }

    /// The plan of a query. Other statements take effect at once.
    fn statement(&mut self, statement: Statement, span: &Span) -> Result<Option<Plan>> {
        self.session.note_filling(&statement);
        match statement {
            _ if self.session.sets_up_given(&statement) => {}
            Statement::Query(query) => {
                return self
                    .session
                    .analyzer()
                    .query(&query)
                    .and_then(|plan| self.session.tables.check_reads(&plan).map(|()| Some(plan)));
            }
            Statement::Change(change) => return self.change(*change, span),
            Statement::Columns(terms) => self.add_columns(terms, span)?,
            Statement::Define { name, kind: TableKind::Table, existing, query, .. } => {
                let plan = self.session.analyzer().query(&query)?;
                self.define(&name, &plan, TableKind::Table, existing)?;
            }
            Statement::Define { name, kind, existing, columns, query } => {
                self.define_view(&name, View { query, columns, temporary: kind == TableKind::TempView }, existing)?;
                self.refresh_views(&name);
            }
            Statement::CreateTable { name, existing, columns } => {
                let table = Table::from_rows(columns.iter().map(|column| column.field.clone()).collect(), &[]);
                self.session.tables.define_table(&name, table, columns, existing, span)?;
                self.refresh_views(&name);
            }
            Statement::Insert { name, columns, query, overwrite } => self.insert(&name, &columns, &query, overwrite)?,
            Statement::Drop { name, if_exists } => {
                if !self.drop_table(&name) && !if_exists {
                    let error = Diagnostic::new(format!("this program has made no table or view `{name}`"));
                    return Err(error.help("write DROP ... IF EXISTS").kind(ErrorKind::UnknownTable));
                }
            }
            Statement::CreateDatabase { name, existing } => self.session.tables.create_database(&name, existing)?,
            Statement::Use(name) => {
                // A submission's database is on its author's own server.
                if !self.session.tables.given.is_empty() {
                    self.session.tables.create_database(&name, Existing::Keep)?;
                }
                self.session.tables.use_database(&name)?
            }
            Statement::Cache(name) => {
                let table = self.session.analyzer().table(&name, span)?;
                // UNCACHE and REFRESH come here too.
                match span.one_line().to_uppercase().split(' ').next() {
                    Some("REFRESH") => {}
                    verb => self.cache(&table, verb == Some("CACHE")),
                }
            }
            Statement::Set { key, value } => {
                self.set_config(&key, &value)?;
                let fields = ["key", "value"].map(|name| Field { nullable: false, ..Field::new(name, Type::String) });
                let answer = Table::from_rows(fields.into(), &[vec![key.into(), value.into()]]);
                return Ok(Some(Plan::scan(Arc::new(answer), span)));
            }
        }
        Ok(None)
    }

    fn define_view(&mut self, name: &str, view: View, existing: Existing) -> Result<()> {
        let unnamed = |error: Diagnostic| {
            if error.kind == Some(ErrorKind::WrongAliasCount) && !view.columns.is_empty() {
                error.without_kind()
            } else {
                error
            }
        };
        let plan =
            self.session.analyzer().derived_table(&view.query, &view.columns, &view.query.span).map_err(unnamed)?;
        refuse_twice(plan.columns.iter().map(|column| &column.name), "a view cannot have")?;
        if self
            .session
            .tables
            .own(name)
            .is_some_and(|old| existing == Existing::Replace && plan.nodes().contains(&old.plan))
        {
            return Err(Diagnostic::new(format!("the view `{name}` would read itself"))
                .help("give the new view another name")
                .kind(ErrorKind::ViewReadsItself));
        }
        self.session.tables.define(name, &plan, Definition::View(view), existing)
    }

    /// Makes the views over `name` read it as it is now. One that no longer fits it is dropped.
    pub(super) fn refresh_views(&mut self, name: &str) {
        for (reader, view) in self.session.tables.views_over(name) {
            if self.define_view(&reader, view, Existing::Replace).is_err() {
                self.session.tables.remove(&reader);
            }
        }
    }

    fn insert(&mut self, name: &str, columns: &[String], query: &Query, overwrite: bool) -> Result<()> {
        let Some(Definition::Table(old, definitions)) = self.session.tables.own(name).map(|own| own.definition.clone())
        else {
            self.session.table(name)?;
            return Err(Diagnostic::new(format!("`{name}` is not a table that this program has made"))
                .help("make one with CREATE TABLE, and insert into that"));
        };
        refuse_twice(columns.iter(), "INSERT cannot fill")?;
        let source = self.session.analyzer().query(query)?;
        let fitted = fitted(&source, &old.fields, columns, self.dialect(), &query.span);
        let rows = self
            .session
            .rows(&fitted.map_err(|error| with_typed_dates(error, query, &old.fields, columns))?)
            .map_err(|error| match error.kind {
                // Spark has another name for these where the cast is INSERT's own.
                Some(ErrorKind::CastOverflow | ErrorKind::DecimalOverflow) => error.without_kind(),
                _ => error,
            })?;
        let kept = if overwrite { Arc::new(Table::from_rows(old.fields.clone(), &[])) } else { old };
        check_lengths(&rows, &definitions)?;
        self.session.tables.define_table(
            name,
            self.session.engine.stack(&[Table::clone(&kept), rows])?,
            definitions,
            Existing::Replace,
            &query.span,
        )?;
        self.refresh_views(name);
        Ok(())
    }
}

/// Adds the mend for quoted dates in VALUES: DATE or TIMESTAMP before each.
fn with_typed_dates(mut error: Diagnostic, query: &Query, fields: &[Field], listed: &[String]) -> Diagnostic {
    let (QueryKind::Values(rows), Some(ErrorKind::InsertTypeMismatch)) = (&*query.kind, error.kind) else {
        return error;
    };
    let field = |at: usize| {
        listed.get(at).map_or(fields.get(at), |name| fields.iter().find(|field| same_name(&field.name, name)))
    };
    for (at, term) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        if let (TermKind::Literal(text, Type::String), Some(Field { ty, .. })) = (&*term.kind, field(at))
            && ty.is_datetime()
            && cast::cast(text, &Type::String, ty).is_ok()
        {
            error = error.mend(&term.span, format!("{} {}", ty.sql(), term.span.text()));
        }
    }
    error
}

/// `source` in the shape of a table with `fields`. It gives the `listed` ones, or all if none are listed.
fn fitted(
    source: &Plan,
    fields: &[Field],
    listed: &[String],
    dialect: &'static dyn Dialect,
    span: &Span,
) -> Result<Plan> {
    let names = || fields.iter().map(|field| field.name.as_str());
    if let Some(unknown) = listed.iter().find(|name| !names().any(|known| same_name(known, name))) {
        return Err(Diagnostic::new(format!("the table has no column `{unknown}`"))
            .suggest(unknown, "columns", names())
            .kind(ErrorKind::UnknownColumn));
    }
    let wanted = if listed.is_empty() { fields.len() } else { listed.len() };
    if source.columns.len() != wanted {
        return Err(Diagnostic::new(format!(
            "this gives {} for {}",
            plural(source.columns.len(), "value"),
            plural(wanted, "column")
        ))
        .at(span)
        .help("give one value for each column, or list the columns after the table's name")
        .kind(ErrorKind::InsertWidthMismatch));
    }
    let item = |(at, field): (usize, &Field)| {
        let given =
            if listed.is_empty() { Some(at) } else { listed.iter().position(|name| same_name(name, &field.name)) };
        let value =
            given.map_or_else(|| Expr::literal(Value::Null, Type::Void, span), |at| source.columns[at].expr(span));
        if !dialect.assignable(&value.ty, &field.ty) {
            let help = match field.ty {
                Type::Date => "write DATE before the text, as in DATE '2026-01-31'".to_owned(),
                Type::Timestamp => "write TIMESTAMP before the text, as in TIMESTAMP '2026-01-31 09:30:00'".to_owned(),
                _ => format!("write a value of that type, or CAST(... AS {})", field.ty.sql()),
            };
            let message =
                format!("Spark does not insert {} into the {} column `{}`", value.ty.sql(), field.ty.sql(), field.name);
            return Err(Diagnostic::new(message).at(span).help(help).kind(ErrorKind::InsertTypeMismatch));
        }
        Ok((Attribute::new(&field.name, field.ty.clone(), true), dialect.cast(value, &field.ty)))
    };
    Ok(source.project(fields.iter().enumerate().map(item).collect::<Result<_>>()?, span))
}

impl Environment for Session {
    fn is_frame_view(&self, name: &str) -> bool {
        self.tables.own(name).is_some_and(|own| matches!(own.definition, Definition::DataFrame))
    }

    fn is_given(&self, name: &str) -> bool {
        self.tables.given(name).is_some()
    }

    fn table(&self, name: &str) -> Option<Plan> {
        self.tables.get(name).inspect(|plan| self.note_if_sample(name, plan))
    }

    fn look_up(&self, name: &str) -> Result<Option<Plan>> {
        match self.stored_anywhere(name)? {
            Some(plan) => Ok(Some(plan).inspect(|plan| self.note_if_sample(name, plan))),
            None => self.tables.check_not_hidden(name).map(|()| None),
        }
    }

    fn table_names(&self) -> Vec<String> {
        self.tables.names()
    }

    fn user_function(&self, name: &str) -> Option<Arc<dyn UserFunction>> {
        self.functions.iter().rfind(|function| same_name(function.name(), name)).cloned()
    }

    fn dialect(&self) -> &'static dyn Dialect {
        self.dialect
    }

    fn fold(&self, expr: &Expr) -> Result<Value> {
        self.engine.fold(expr)
    }

    fn variable(&self, name: &str) -> Option<(Value, Type)> {
        self.settings.variable(name).filter(|_| self.dialect.name() == DialectName::MySql)
    }

    fn named_type(&self, name: &str) -> Option<Type> {
        [name.to_owned(), format!("public.{name}")]
            .iter()
            .find_map(|name| self.settings.types.get(&self.tables.full_name(name)))
            .cloned()
    }

    fn allows_ungrouped_columns(&self) -> bool {
        self.dialect.name() == DialectName::MySql && !self.settings.has_mode("ONLY_FULL_GROUP_BY")
    }
}

impl Environment for Runner<'_> {
    fn is_frame_view(&self, name: &str) -> bool {
        self.session.is_frame_view(name)
    }

    fn is_given(&self, name: &str) -> bool {
        self.session.is_given(name)
    }

    fn table(&self, name: &str) -> Option<Plan> {
        Environment::table(self.session, name)
    }

    fn look_up(&self, name: &str) -> Result<Option<Plan>> {
        self.session.look_up(name)
    }

    fn table_names(&self) -> Vec<String> {
        self.session.tables.names()
    }

    fn user_function(&self, name: &str) -> Option<Arc<dyn UserFunction>> {
        self.session.user_function(name)
    }

    fn dialect(&self) -> &'static dyn Dialect {
        self.session.dialect
    }

    fn fold(&self, expr: &Expr) -> Result<Value> {
        self.session.fold(expr)
    }
}

impl Host for Runner<'_> {
    fn collect(&mut self, plan: &Plan) -> Result<Table> {
        (self.sink)(Event::Collect(self.session.prepare(plan.clone())))?;
        let table = self.session.rows(plan)?;
        self.session.engine.check_memory(cells_bytes(&table, usize::MAX))?;
        Ok(table)
    }

    fn count(&mut self, plan: &Plan) -> Result<usize> {
        self.session.count(plan)
    }

    fn show(&mut self, plan: &Plan, style: ShowStyle) -> Result<()> {
        (self.sink)(Event::Show(self.session.prepare(plan.clone()), style))
    }

    fn print(&mut self, text: &str) -> Result<()> {
        (self.sink)(Event::Print(text.to_owned()))
    }

    fn note(&mut self, text: &str) {
        // A note that cannot be written is no reason to stop the program.
        (self.sink)(Event::Note(text.to_owned())).ok();
    }

    fn sql(&mut self, text: &Span) -> Result<Plan> {
        let refusal =
            |message: &str, help: &str| Err(Diagnostic::new(message).at(text).help(help).kind(ErrorKind::Syntax));
        let plan = match <[_; 1]>::try_from(sql::parse(text)?) {
            Ok([(Statement::Columns(_), _)]) => {
                return refusal("this is not a SQL statement", "begin it with SELECT, or use F.expr for an expression");
            }
            Ok([(statement, span)]) => self.statement(statement, &span).map_err(|error| error.at(&span))?,
            Err(_) => return refusal("spark.sql takes exactly one statement", "call it once for each"),
        };
        Ok(plan.unwrap_or_else(|| Plan::scan(Arc::new(Table::from_rows(Vec::new(), &[])), text)))
    }

    fn read(&mut self, files: &Files) -> Result<Arc<dyn Stored>> {
        let engine = &self.session.engine;
        let reader = self.session.reader.as_ref().ok_or_else(|| {
            Diagnostic::unsupported("reading a file in a lesson, a problem or a demo")
                .help("use a table by its name; each file in a pack's datasets folder is one")
        })?;
        let here = || reader.read(files, &|| engine.check_cancelled());
        if let Some(cluster) = &self.session.cluster {
            return cluster.read(files, &mut || here().ok().map(|loaded| loaded.table));
        }
        let loaded = here()?;
        loaded.notes.iter().for_each(|note| self.note(note));
        Ok(loaded.table)
    }

    fn given(&self) -> &[String] {
        &self.session.tables.given
    }

    fn define(&mut self, name: &str, plan: &Plan, kind: TableKind, existing: Existing) -> Result<()> {
        let tables = &self.session.tables;
        if tables.given(name).is_some() && !plan.reads(&tables.given) {
            return Ok(());
        }
        if kind == TableKind::Table {
            if self.session.cluster.is_some() {
                self.note(&format!(
                    "`{name}` lasts for this run and is not saved on the cluster: for that, use --output"
                ));
            }
            let mut table = self.session.rows(plan)?;
            table.fields.iter_mut().for_each(|field| field.nullable = true);
            self.session.tables.define_table(name, table, Vec::new(), existing, &plan.span)?;
            if !self.session.tables.given.is_empty() {
                self.session.tables.fillings.push((name.to_owned(), plan.clone()));
            }
        } else {
            self.session.tables.define(name, plan, Definition::DataFrame, existing)?;
        }
        self.refresh_views(name);
        Ok(())
    }

    fn doubt_names_in(&mut self, skipped: &Span) {
        self.session.tables.doubt_names_in(skipped);
    }

    fn register(&mut self, function: Arc<dyn UserFunction>) {
        self.session.functions.push(function);
    }

    fn drop_table(&mut self, name: &str) -> bool {
        self.session.tables.remove(name)
    }

    fn cache(&mut self, plan: &Plan, keep: bool) {
        Arc::make_mut(&mut self.session.engine.tuning).cache(plan, keep);
    }

    fn set_config(&mut self, key: &str, value: &str) -> Result<()> {
        if let Some((_, known)) = FIXED_SETTINGS
            .iter()
            .find(|(fixed, known)| *fixed == key && !known.iter().any(|known| same_name(known, value)))
        {
            return Err(Diagnostic::unsupported(format!("{key} = {value}"))
                .help(format!("remove the setting: framewalk always works as with {}", known[0])));
        }
        if key == ANSI_SETTING {
            let error = |_| Diagnostic::new(format!("{key} cannot be `{value}`")).help("set it to true or false");
            self.session.spark = if value.to_lowercase().parse().map_err(error)? { SPARK } else { SPARK_WITHOUT_ANSI };
            self.session.dialect = self.session.spark;
        }
        Arc::make_mut(&mut self.session.engine.tuning).settings.insert(key.to_owned(), value.to_owned());
        self.session.configuration.insert(key.to_owned(), value.to_owned());
        Ok(())
    }

    fn config(&self, key: &str) -> Option<String> {
        let default = if key == ANSI_SETTING {
            Some("true")
        } else {
            FIXED_SETTINGS.iter().find(|(fixed, _)| *fixed == key).map(|(_, known)| known[0])
        };
        self.session.configuration.get(key).cloned().or(default.map(str::to_owned))
    }

    fn check_cancelled(&self) -> Result<()> {
        self.session.engine.check_cancelled().and_then(|()| memory::check_kept())
    }
}

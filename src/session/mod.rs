//! Tables, variables and settings: how every front end runs input.

mod adopt;
mod backend;
pub(crate) mod cluster;
mod database;
mod engines;
mod given;
pub(crate) mod lookalikes;
mod notebook;
mod problem;
mod runner;
mod tables;
pub(crate) mod translate;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use runner::Runner;

use crate::diagnostic::{Diagnostic, DialectName, Language, Result, Span};
use crate::engine::Engine;
use crate::io::{self, import};
use crate::language::pyspark::{Interpreter, Last};
use crate::language::recognise;
use crate::plan::analysis::Analyzer;
use crate::plan::dialect::Dialect;
use crate::plan::dialect::spark::SPARK;
use crate::plan::{ExprKind, Op, Plan, Stored, UserFunction, WindowCall};
use crate::value::show::ShowStyle;
use crate::value::{Column, Table};

pub(crate) use backend::Cluster;
pub(crate) use runner::FIXED_SETTINGS;
pub(crate) use tables::Tables;

/// How many bytes a program may have.
const MAX_PROGRAM_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub(crate) struct Session {
    pub tables: Tables,
    pub engine: Engine,
    /// The dialect of the text that is running, or ran last.
    dialect: &'static dyn Dialect,
    /// Spark, under the settings that the session has given it.
    spark: &'static dyn Dialect,
    /// The dialect of a SQL text that names none, and whether it is also that of one which does.
    chosen: (DialectName, bool),
    settings: database::Settings,
    /// Real Spark, if that is to compute what a program collects, and to find tables.
    pub cluster: Option<Arc<dyn Cluster>>,
    /// The table to which a bare expression adds its column.
    current: String,
    configuration: BTreeMap<String, String>,
    /// The functions that programs have registered for SQL.
    functions: Vec<Arc<dyn UserFunction>>,
    python: Interpreter,
    /// None where programs may read no file.
    reader: Option<io::spark_read::FileCache>,
    /// By name in lower case.
    loaded: BTreeMap<String, import::Loaded>,
    /// The page whose output results are held against.
    pub posed: Option<problem::Posed>,
    /// The samples that the running program has read.
    samples_read: Arc<std::sync::Mutex<std::collections::BTreeSet<&'static str>>>,
}

/// A plan with the settings under which it was asked for. Nothing is computed until its table is wanted.
#[derive(Clone)]
pub(crate) struct Prepared {
    pub plan: Plan,
    pub engine: Engine,
    /// For writing it out again. Running it needs only the plan.
    pub dialect: &'static dyn Dialect,
}

/// Something that a program does, in the order in which it does it.
pub(crate) enum Event {
    /// A SELECT, `show()` or `display()`.
    Show(Prepared, ShowStyle),
    /// `collect()` and its kin, whose rows go to the program.
    Collect(Prepared),
    /// The table of one row with which an engine answers SET and its kin. It is printed, but it is no query to explain.
    Setting(Prepared),
    /// One `print()`, with its newline.
    Print(String),
    /// A remark that is not part of the result.
    Note(String),
}

pub(crate) type Sink<'a> = &'a mut dyn FnMut(Event) -> Result<()>;

impl Prepared {
    pub(crate) fn lineage(&self) -> crate::explain::lineage::Lineage {
        crate::explain::lineage::Lineage::new(&self.engine, &self.plan, self.dialect.name())
    }
    pub(crate) fn table(&self) -> Result<Table> {
        self.engine.table(&self.plan)
    }

    pub(crate) fn table_to_write(&self) -> Result<Table> {
        self.engine.table_to_write(&self.plan)
    }

    /// The rows to print, and perhaps more. As in Spark, a SELECT computes all its rows and `show()` does not.
    pub(crate) fn shown(&self, style: ShowStyle) -> Result<Table> {
        let table = match style {
            ShowStyle::FULL => self.table()?,
            _ => self.engine.table(
                &self
                    .plan
                    .then(Op::Limit { offset: 0, count: style.rows.checked_add(1), with_ties: false }, &self.plan.span),
            )?,
        };
        self.engine.check_memory(cells_bytes(&table, style.rows)).map(|()| table)
    }
}

/// Roughly what the first `rows` of a table take as separate values, to be printed or handed to Python.
fn cells_bytes(table: &Table, rows: usize) -> usize {
    const CELL_BYTES: usize = 64;
    let each = |column: &Column| CELL_BYTES + 3 * column.series().estimated_size() / column.len().max(1);
    table.columns().iter().map(each).sum::<usize>() * table.height().min(rows)
}

impl Session {
    /// For a pack, whose queries somebody else wrote.
    pub(crate) fn without_files() -> Self {
        Self { reader: None, ..Self::new() }
    }

    pub(crate) fn new() -> Self {
        Self {
            tables: Tables::default(),
            engine: Engine::new(crate::clock::now()),
            dialect: SPARK,
            spark: SPARK,
            chosen: Default::default(),
            settings: Default::default(),
            cluster: None,
            current: io::samples::SAMPLES[0].name.to_owned(),
            configuration: BTreeMap::new(),
            functions: Vec::new(),
            python: Interpreter::default(),
            reader: Some(io::spark_read::FileCache::default()),
            loaded: BTreeMap::new(),
            posed: None,
            samples_read: Arc::default(),
        }
    }

    pub(crate) fn chosen_dialect(&self) -> DialectName {
        self.chosen.0
    }

    pub(crate) fn is_dialect_forced(&self) -> bool {
        self.chosen.1
    }

    /// For SQL whose first line names no dialect.
    pub(crate) fn choose_dialect(&mut self, name: DialectName) {
        self.chosen = (name, false);
        self.speak(name);
    }

    /// For all SQL, whatever its first line says.
    pub(crate) fn force_dialect(&mut self, name: DialectName) {
        self.choose_dialect(name);
        self.chosen.1 = true;
    }

    fn speak(&mut self, name: DialectName) {
        self.dialect = if name.is_spark() { self.spark } else { crate::plan::dialect::named(name) };
        self.tables.dialect = name;
    }

    /// Adds or replaces a table, and makes it the current one.
    pub(crate) fn load(&mut self, name: &str, path: &Path, options: &import::Options) -> Result<()> {
        let engine = &self.engine;
        self.adopt(name, import::file(path, options, &|| engine.check_cancelled())?);
        Ok(())
    }

    /// Makes a table that has been read the current one.
    pub(crate) fn adopt(&mut self, name: &str, loaded: import::Loaded) {
        self.supply(name, loaded.table.clone());
        self.python.forget(name);
        self.loaded.insert(name.to_lowercase(), loaded);
        name.clone_into(&mut self.current);
    }

    /// How a table was read, if it came from a file or a paste.
    pub(crate) fn loaded(&self, name: &str) -> Option<&import::Loaded> {
        self.loaded.get(&name.to_lowercase())
    }

    /// Adds or replaces a table. A program's own names still win over it.
    pub(crate) fn supply(&mut self, name: &str, table: Arc<dyn Stored>) {
        self.tables.supply(name, table);
    }

    pub(crate) fn current(&self) -> &str {
        &self.current
    }

    pub(crate) fn set_current(&mut self, name: &str) -> Result<()> {
        self.table(name)?;
        name.clone_into(&mut self.current);
        Ok(())
    }

    /// A table, a view, or a Python variable that holds a DataFrame.
    pub(crate) fn table(&self, name: &str) -> Result<Plan> {
        self.variable(name)
            .map_or_else(|| self.stored_anywhere(name), |plan| Ok(Some(adopt::adopted(&plan, self.dialect))))?
            .ok_or_else(|| {
                let names = self.table_names();
                Diagnostic::new(format!("there is no table `{name}`")).suggest(
                    name,
                    "tables",
                    names.iter().map(String::as_str),
                )
            })
    }

    fn variable(&self, name: &str) -> Option<Plan> {
        self.python.variables().into_iter().find(|(variable, _)| variable == name).and_then(|(_, plan)| plan)
    }

    /// The names that [`Self::table`] knows: the user's own first.
    pub(crate) fn table_names(&self) -> Vec<String> {
        let frames = self.python.variables().into_iter().filter_map(|(name, plan)| plan.map(|_| name));
        itertools::Itertools::unique(frames.chain(self.tables.names())).collect()
    }

    pub(crate) fn variable_names(&self) -> Vec<String> {
        self.python.variables().into_iter().map(|(name, _)| name).collect()
    }

    /// A text to run, in the language that its words suggest.
    pub(crate) fn source(&self, name: &str, text: &str) -> Span {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let is_variable = |word: &str| {
            self.variable_names().iter().any(|name| name == word)
                || (word == text.trim() && self.tables.get(word).is_some())
        };
        let language = match Path::new(name)
            .extension()
            .and_then(|extension| extension.to_str())
            .map(str::to_lowercase)
            .as_deref()
        {
            _ if crate::language::notebook::is_notebook(text) => Language::PySpark,
            Some("sql") => Language::Sql,
            Some("py") => Language::PySpark,
            _ => recognise::recognise(text, is_variable),
        };
        let named = recognise::named_dialect(text).filter(|_| !self.chosen.1);
        Span::source(name, text, language).in_dialect(named.map_or(self.chosen.0, |(dialect, _)| dialect))
    }

    /// Runs a whole program. If it shows and prints nothing, its last DataFrame is shown.
    pub(crate) fn run(&mut self, program: &Span, sink: Sink) -> Result<()> {
        let mut silent = true;
        self.samples_read = Arc::default();
        let last = self.execute(program, &mut |event| {
            silent &= !matches!(event, Event::Show(..) | Event::Print(_));
            sink(event)
        })?;
        self.sample_note(program).map_or(Ok(()), |note| sink(Event::Note(note)))?;
        let unshown = match last {
            Last::Frame(plan) | Last::Pandas(plan) => Some(plan),
            _ => self.python.last_frame().filter(|_| program.language == Language::PySpark),
        };
        unshown.filter(|_| silent).map_or(Ok(()), |plan| sink(Event::Show(self.prepare(plan), ShowStyle::FULL)))
    }

    fn note_if_sample(&self, name: &str, plan: &Plan) {
        if let (Some(sample), Ok(mut read)) = (self.tables.sample(name), self.samples_read.lock())
            && (self.cluster.is_none() || plan.is(&sample.plan()))
        {
            read.insert(sample.name);
        }
    }

    /// Whoever brings several statements may think that a table is their own.
    fn sample_note(&self, program: &Span) -> Option<String> {
        let names = self.samples_read.lock().ok()?.iter().map(|name| format!("`{name}`")).collect_vec();
        let has_several = || match program.language {
            Language::Sql => crate::language::sql::parse(program).is_ok_and(|statements| statements.len() > 1),
            Language::PySpark => !crate::language::pyspark::is_one_statement(program),
        };
        (!names.is_empty() && self.reader.is_some() && has_several()).then(|| {
            format!("this reads the built-in sample {}, since it has made no table of that name", names.join(" and "))
        })
    }

    /// Runs an entry of the REPL, which shows the value of a final expression.
    pub(crate) fn run_entry(&mut self, entry: &Span, sink: Sink) -> Result<()> {
        match self.execute(entry, sink)? {
            Last::Frame(plan) | Last::Pandas(plan) if !plan.columns.is_empty() => {
                sink(Event::Show(self.prepare(plan), ShowStyle::FULL))
            }
            Last::Other(text) => sink(Event::Print(text + "\n")),
            _ => Ok(()),
        }
    }

    /// What a program does, without computing the tables that it only shows.
    pub(crate) fn events(&mut self, program: &Span) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        self.run(program, &mut |event| {
            events.push(event);
            Ok(())
        })?;
        Ok(events)
    }

    /// The tables that a program shows or collects.
    pub(crate) fn queries(&mut self, program: &Span) -> Result<Vec<Prepared>> {
        self.queries_and_notes(program).map(|(queries, _)| queries)
    }

    pub(crate) fn queries_and_notes(&mut self, program: &Span) -> Result<(Vec<Prepared>, Vec<String>)> {
        let (mut queries, mut notes) = (Vec::new(), Vec::new());
        for event in self.events(program)? {
            match event {
                Event::Show(query, _) | Event::Collect(query) => queries.push(query),
                Event::Note(note) => notes.push(note),
                Event::Setting(_) | Event::Print(_) => {}
            }
        }
        Ok((queries, notes))
    }

    /// The last DataFrame that `program`, which has just run, made.
    pub(crate) fn last_frame(&self, program: &Span) -> Option<Prepared> {
        self.python.last_frame().filter(|_| program.language == Language::PySpark).map(|plan| self.prepare(plan))
    }

    /// Whether the last text that ran was Python and made a DataFrame.
    pub(crate) fn made_frame(&self) -> bool {
        self.python.last_frame().is_some()
    }

    /// The window call that a bare expression makes on the rows of `input`.
    pub(crate) fn window_call(&self, text: &str, input: &Plan) -> Result<WindowCall> {
        let source = self.source("<text>", text);
        let term = match source.language {
            Language::Sql => Some(crate::language::sql::parse_term(&source)?),
            Language::PySpark => match self
                .python
                .clone()
                .run(&source, &mut Runner { session: &mut self.clone(), sink: &mut |_| Ok(()) })?
            {
                Last::Column(term) => Some(term),
                _ => None,
            },
        };
        let expr = term.map(|term| self.analyzer().expr(input, &term)).transpose()?;
        let call = expr.as_ref().and_then(|expr| match &*expr.kind {
            ExprKind::Alias { expr, .. } => expr.window(),
            _ => expr.window(),
        });
        let plain = call.filter(|call| {
            call.exprs().all(|inner| inner.find(|part| part.is_window() || part.is_aggregate()).is_none())
        });
        plain.cloned().ok_or_else(|| {
            Diagnostic::new("this is not one window call").help("write one such as rank() OVER (ORDER BY amount)")
        })
    }

    pub(crate) fn prepare(&self, plan: Plan) -> Prepared {
        Prepared { plan, engine: self.engine.clone(), dialect: self.dialect }
    }

    fn execute(&mut self, program: &Span, sink: Sink) -> Result<Last> {
        if program.text().len() > MAX_PROGRAM_BYTES {
            let error = Diagnostic::unsupported(format!("a program of more than {} MiB", MAX_PROGRAM_BYTES >> 20));
            return Err(error.help("put the data in a file, and load it with --table"));
        }
        self.engine.now = crate::clock::now();
        if program.language == Language::PySpark && crate::language::notebook::is_notebook(program.text()) {
            self.python.forget_last_frame();
            return self.run_cells(program, sink).map(|()| Last::Nothing);
        }
        self.execute_plain(program, sink)
    }

    fn execute_plain(&mut self, program: &Span, sink: Sink) -> Result<Last> {
        self.speak(program.dialect);
        if program.language == Language::Sql {
            let ran = Runner { session: self, sink }.program(program);
            return ran.map(|()| Last::Nothing).map_err(|error| lookalikes::explain(program, error));
        }
        let mut python = std::mem::take(&mut self.python);
        let last = python.run(program, &mut Runner { session: self, sink });
        self.python = python;
        match last.map_err(|error| lookalikes::explain(program, error))? {
            Last::Column(term) => {
                Runner { session: self, sink }.add_columns(vec![term.clone()], &term.span).map(|()| Last::Nothing)
            }
            last => Ok(last),
        }
    }

    pub(crate) fn analyzer(&self) -> Analyzer<'_> {
        Analyzer::new(self)
    }
}

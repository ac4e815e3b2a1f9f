//! Runs plans on the user's own Spark.
//!
//! 1. [`process`] starts one Python, which runs `driver.py` and holds the SparkSession for the whole program.
//! 2. The program is read and analysed here as always. A table that only Spark can read is a [`remote`] one, of which
//!    the driver gives the schema.
//! 3. For each plan whose rows are wanted, the tables that it reads become views, and `translate` writes one SELECT
//!    over them. That, and never the user's text, is what Spark runs.
//! 4. The rows come back by [`wire`]. With `--verify` the built-in engine runs the plan too, and [`verify`] compares.

mod files;
mod process;
mod remote;
mod secrets;
mod verify;
mod wire;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use itertools::Itertools;
use serde_json::json;

pub(crate) use files::Saved;
use process::Process;
use remote::Remote;
pub(crate) use secrets::hide_tokens;
use wire::RemoteFrame;

use super::translate::{self, Data};
use super::{Cluster, FIXED_SETTINGS, Prepared};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::dialect::spark::ANSI_SETTING;
use crate::plan::syntax::Files;
use crate::plan::{Op, Stored};
use crate::value::{Field, Table};

/// How many rows may come from Spark to this machine at once.
const MAX_FETCHED_ROWS: usize = 1_000_000;

/// The settings under which Spark reads our SQL as it is meant. With others, a quote could end a string early.
const PARSER_SETTINGS: [(&str, &str); 4] = [
    ("spark.sql.parser.escapedStringLiterals", "false"),
    ("spark.sql.parser.quotedRegexColumnNames", "false"),
    ("spark.sql.variable.substitute", "false"),
    ("spark.sql.timestampType", "TIMESTAMP_LTZ"),
];

pub(crate) enum Address {
    Master(String),
    /// A Spark Connect server.
    Remote(String),
}

pub(crate) struct SparkCluster {
    pub version: String,
    /// Whether the built-in engine has to give each answer too.
    verify: bool,
    link: Mutex<Link>,
}

/// The driver, and what it already has.
struct Link {
    process: Process,
    remotes: Vec<Arc<Remote>>,
    /// By name in lower case.
    catalog: HashMap<String, Option<Arc<dyn Stored>>>,
    /// Each table with the names of its columns. A view's name has its position.
    views: Vec<(Arc<dyn Stored>, Vec<String>)>,
    verified: usize,
}

impl SparkCluster {
    pub(crate) fn start(address: &Address, verify: bool) -> Result<Self> {
        let mut process = Process::start()?;
        let (Address::Master(url) | Address::Remote(url)) = address;
        let is_remote = matches!(address, Address::Remote(_));
        let version = process.ask(&json!({"do": "start", "url": url, "is_remote": is_remote}))?;
        let fixed = FIXED_SETTINGS.iter().map(|(key, values)| (*key, values[0]));
        let settings: HashMap<_, _> = fixed.chain(PARSER_SETTINGS).collect();
        process.ask::<()>(&json!({"do": "configure", "settings": settings}))?;
        let link = Link { process, remotes: Vec::new(), catalog: HashMap::new(), views: Vec::new(), verified: 0 };
        Ok(Self { version, verify, link: Mutex::new(link) })
    }

    /// A table that begins with the first `rows` rows of the query, and has more if the query has.
    pub(crate) fn top(&self, query: &Prepared, rows: usize) -> Result<Table> {
        if self.verify || rows >= MAX_FETCHED_ROWS {
            return self.table(query);
        }
        let mut link = self.link();
        let top = link.query(query).and_then(|frame| link.rows(frame.id, frame.fields()?, rows + 1));
        top.map_err(|error| error.at(&query.plan.span))
    }

    /// How many answers both engines have given alike.
    pub(crate) fn verified(&self) -> usize {
        self.link().verified
    }

    fn link(&self) -> MutexGuard<'_, Link> {
        self.link.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer<T>(
        &self,
        query: &Prepared,
        on_spark: impl FnOnce(&mut Link, RemoteFrame) -> Result<T>,
        built_in: impl FnOnce() -> Result<T>,
        compare: impl FnOnce(&T, &T) -> Result<()>,
    ) -> Result<T> {
        let mut link = self.link();
        let sparks = link.query(query).and_then(|frame| on_spark(&mut link, frame));
        let sparks = sparks.map_err(|error| error.at(&query.plan.span));
        if !self.verify || sparks.as_ref().is_err_and(|error| error.unsupported) {
            return sparks;
        }
        link.copy_remotes(query)?;
        verify::agreed(built_in(), sparks, compare).inspect(|_| link.verified += 1)
    }
}

impl Cluster for SparkCluster {
    fn table(&self, query: &Prepared) -> Result<Table> {
        let whole = |link: &mut Link, frame: RemoteFrame| link.whole(frame.id, frame.fields()?);
        self.answer(query, whole, || query.table(), |ours, sparks| verify::tables(query, ours, sparks))
    }

    fn count(&self, query: &Prepared) -> Result<usize> {
        let count = |link: &mut Link, frame: RemoteFrame| link.process.ask(&json!({"do": "count", "id": frame.id}));
        self.answer(query, count, || query.engine.count(&query.plan), verify::counts)
    }

    fn catalog_table(&self, name: &str) -> Result<Option<Arc<dyn Stored>>> {
        let (mut link, key) = (self.link(), name.to_lowercase());
        if !link.catalog.contains_key(&key) {
            // A name from Python may have its quotes already.
            let parts = name.split('.').map(crate::language::print::sql::quoted).collect::<Vec<_>>();
            let quoted = if name.contains('`') { name.to_owned() } else { parts.join(".") };
            let frame: Option<RemoteFrame> = link.process.ask(&json!({"do": "table", "name": quoted}))?;
            let table = frame.map(|frame| link.remote(&frame)).transpose()?;
            link.catalog.insert(key.clone(), table.map(|table| table as _));
        }
        Ok(link.catalog[&key].clone())
    }

    fn read(&self, files: &Files, here: &mut dyn FnMut() -> Option<Arc<dyn Stored>>) -> Result<Arc<dyn Stored>> {
        let remote = self.link().read(files)?;
        if let Some(ours) = self.verify.then(here).flatten() {
            verify::columns(ours.fields(), &remote.fields)?;
            remote.copy.get_or_init(|| ours);
        }
        Ok(remote)
    }
}

impl Link {
    fn query(&mut self, query: &Prepared) -> Result<RemoteFrame> {
        let ansi = translate::is_ansi(query).to_string();
        self.process.ask::<()>(&json!({"do": "configure", "settings": {ANSI_SETTING: ansi}}))?;
        let sql = translate::select(query, &mut |data| self.view(data))?;
        self.process.ask(&json!({"do": "query", "sql": sql}))
    }

    /// The name under which Spark has this table.
    fn view(&mut self, data: &Data) -> Result<String> {
        let name = |at: usize| format!("framewalk_{at}");
        let columns = data.columns.iter().map(|column| column.name.clone()).collect_vec();
        let known = self.views.iter().position(|(table, names)| Arc::ptr_eq(table, &data.stored) && *names == columns);
        if let Some(at) = known {
            return Ok(name(at));
        }
        let id = match self.remote_of(&data.stored) {
            Some(remote) => remote.id,
            None => self.send(data)?.id,
        };
        let view = name(self.views.len());
        self.process.ask::<()>(&json!({"do": "view", "id": id, "name": view, "columns": columns}))?;
        self.views.push((data.stored.clone(), columns));
        Ok(view)
    }

    fn remote(&mut self, frame: &RemoteFrame) -> Result<Arc<Remote>> {
        let remote = Remote { id: frame.id, fields: frame.fields()?, copy: OnceLock::new() };
        Ok(self.remotes.push_mut(Arc::new(remote)).clone())
    }

    fn remote_of(&self, table: &Arc<dyn Stored>) -> Option<Arc<Remote>> {
        self.remotes.iter().find(|remote| std::ptr::addr_eq(Arc::as_ptr(remote), Arc::as_ptr(table))).cloned()
    }

    /// Lets the built-in engine read the cluster's tables.
    fn copy_remotes(&mut self, query: &Prepared) -> Result<()> {
        for node in query.plan.nodes() {
            let Op::Scan(table) = &node.op else { continue };
            if let Some(remote) = self.remote_of(table).filter(|remote| remote.copy.get().is_none()) {
                let why = "--verify has to fetch each table that only the cluster can read: try it on a smaller one";
                let copy = self.whole(remote.id, remote.fields.clone()).map_err(|error| error.note(why))?;
                remote.copy.get_or_init(|| Arc::new(copy));
            }
        }
        Ok(())
    }

    fn rows(&mut self, id: usize, fields: Vec<Field>, limit: usize) -> Result<Table> {
        wire::table(fields, self.process.ask(&json!({"do": "rows", "id": id, "limit": limit}))?)
    }

    fn whole(&mut self, id: usize, fields: Vec<Field>) -> Result<Table> {
        let table = self.rows(id, fields, MAX_FETCHED_ROWS + 1)?;
        if table.height() > MAX_FETCHED_ROWS {
            return Err(Diagnostic::unsupported(format!("fetching more than {MAX_FETCHED_ROWS} rows from Spark"))
                .help("aggregate or limit them, or let the cluster write them with --output"));
        }
        Ok(table)
    }
}

//! Tables on their way to Spark, and files that Spark reads or writes.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::remote::Remote;
use super::wire::RemoteFrame;
use super::{Link, SparkCluster};
use crate::diagnostic::{Diagnostic, Result, printable};
use crate::io::atomic_file::AtomicFile;
use crate::io::{self, import, inputs, write};
use crate::plan::Stored;
use crate::plan::syntax::Files;
use crate::session::translate::{self, Data};
use crate::session::{Cluster, Prepared};
use crate::value::{Field, Table, Type};

/// A longer table travels as Parquet, since Spark parses VALUES slowly.
const MAX_VALUES_ROWS: usize = 1000;

/// What `spark.read` may name. Other sources, such as JDBC, would run the text of their options.
const FORMATS: [&str; 9] = ["parquet", "csv", "json", "text", "orc", "avro", "xml", "delta", "iceberg"];

/// CSV as other programs write it. Spark's own has no header, and escapes with a backslash.
const CSV: [(&str, &str); 2] = [("header", "true"), ("escape", "\"")];

/// The format of a folder that Spark writes.
#[derive(Clone, Copy)]
pub(crate) enum Saved {
    Parquet,
    Json,
    Csv { raw: bool },
}

impl SparkCluster {
    /// Has Spark read a file or a folder, whose extension says what kind it is.
    pub(crate) fn open(&self, path: &Path) -> Result<Arc<dyn Stored>> {
        let mut link = self.link();
        let frame = link.open(path)?;
        Ok(link.remote(&frame)?)
    }

    /// `table` as Spark reads it from its file, which saves sending the rows. None if Spark cannot see the file, or
    /// gives it other columns.
    pub(crate) fn share(&self, table: &Arc<dyn Stored>, path: &Path) -> Option<Arc<dyn Stored>> {
        let mut link = self.link();
        let frame = link.open(&std::path::absolute(path).ok()?).ok()?;
        let remote = link.remote(&frame).ok().filter(|remote| remote.fields == table.fields())?;
        remote.copy.get_or_init(|| table.clone());
        Some(remote)
    }

    pub(crate) fn save(&self, query: &Prepared, path: &Path, format: Saved) -> Result<()> {
        inputs::check(Path::new(io::spark_read::local(&path.to_string_lossy())))?;
        if self.verify {
            self.table(query)?;
        }
        // Spark's default cuts a timestamp to milliseconds.
        let moments = [
            ("timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"),
            ("timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"),
        ];
        let mut link = self.link();
        let (id, path, moments) = (link.query(query)?.id, path.to_string_lossy(), BTreeMap::from(moments));
        link.process.ask(&match format {
            Saved::Parquet => json!({"do": "write", "id": id, "path": path, "format": "parquet", "options": {}}),
            Saved::Json => json!({"do": "write", "id": id, "path": path, "format": "json", "options": moments}),
            Saved::Csv { raw } => json!({
                "do": "write_csv", "id": id, "path": path, "options": moments, "guard_formulas": !raw,
                "nulls": import::NULLS, "totals": import::TOTALS,
            }),
        })
    }
}

impl Link {
    pub(super) fn read(&mut self, files: &Files) -> Result<Arc<Remote>> {
        let format = files.format.as_deref().unwrap_or(FORMATS[0]).to_lowercase();
        if !FORMATS.contains(&format.as_str()) {
            let error = Diagnostic::unsupported(format!("reading the format `{}`", printable(&format)));
            return Err(error.suggest(&format, "formats", FORMATS));
        }
        // Spark hands such an option on to Hadoop, where it can name a server or a class to load.
        if let Some((name, _)) = files.options.iter().find(|(name, _)| name.contains('.')) {
            return Err(Diagnostic::unsupported(format!("the setting `{}` in spark.read", printable(name)))
                .help("put it in spark-defaults.conf, with spark.hadoop. before its name"));
        }
        files.paths.iter().for_each(|path| io::spark_read::add_input(path));
        let schema = files.schema.clone().map(|fields| translate::type_name(&Type::Struct(fields))).transpose()?;
        let options = files.options.iter().filter(|(name, _)| !name.eq_ignore_ascii_case("path"));
        let frame = self.process.ask(&json!({
            "do": "read", "format": format, "paths": files.paths, "schema": schema,
            "options": options.cloned().collect::<BTreeMap<_, _>>(),
        }))?;
        self.remote(&frame)
    }

    fn open(&mut self, path: &Path) -> Result<RemoteFrame> {
        let extension = |path: &Path| path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let kind = extension(path).filter(|kind| kind != "gz").or_else(|| extension(&path.with_extension("")));
        let delimited =
            |separator| CSV.into_iter().chain([("inferSchema", "true"), ("multiLine", "true"), ("sep", separator)]);
        // By default Spark turns a row that it cannot read into NULLs, in silence.
        let strict = [("mode", "FAILFAST")];
        let (format, options): (_, BTreeMap<_, _>) = match kind.as_deref() {
            Some("csv") => ("csv", delimited(",").chain(strict).collect()),
            Some("tsv") => ("csv", delimited("\t").chain(strict).collect()),
            Some("json" | "jsonl" | "ndjson") => ("json", strict.into()),
            Some("orc") => ("orc", BTreeMap::new()),
            _ => ("parquet", BTreeMap::new()),
        };
        let paths = [path.to_string_lossy()];
        io::spark_read::add_input(&paths[0]);
        self.process.ask(&json!({"do": "read", "format": format, "paths": paths, "options": options, "schema": null}))
    }

    /// Gives Spark the rows of a table that is on this machine.
    pub(super) fn send(&mut self, data: &Data) -> Result<RemoteFrame> {
        if data.stored.height() <= MAX_VALUES_ROWS {
            // One task keeps ties in the table's order. It also keeps Spark from computing every row ahead of its
            // filters, as it does over VALUES and not over a real table.
            let hint = if data.stored.is_inline() { "" } else { "/*+ COALESCE(1) */" };
            let sql = format!("SELECT {hint} * FROM ({})", data.values()?);
            return self.process.ask(&json!({"do": "query", "sql": sql}));
        }
        let table = data.stored.whole()?;
        let numbered = |(at, field): (usize, &Field)| Field { name: format!("_{at}"), ..field.clone() };
        let table =
            Table::new(table.fields.iter().enumerate().map(numbered).collect(), &table.columns(), table.height());
        let path = self.process.scratch_file(&format!("table-{}.parquet", self.views.len()));
        let mut file = AtomicFile::create(&path)?;
        write::write_parquet(write::row_groups(&table)?, file.writer()).map_err(|error| {
            Diagnostic::new(format!("cannot write {}: {error}", path.display()))
                .help("set TMPDIR to a folder that has room")
        })?;
        file.commit()?;
        let schema = translate::type_name(&Type::Struct(table.fields.into()))?;
        self.process.ask(&json!({"do": "upload", "path": path.to_string_lossy(), "schema": schema}))
    }
}

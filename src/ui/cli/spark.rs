//! The options of `framewalk run` that hand the work to real Spark.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;

use clap::error::ErrorKind;
use clap::{Args, ValueEnum};

use super::input::Input;
use crate::diagnostic::{Diagnostic, Result, plural};
use crate::plan::Plan;
use crate::session::cluster::{Address, Saved, SparkCluster};
use crate::session::{Event, Prepared};
use crate::ui::console::printer::{Format, Printer};
use crate::ui::console::remark;

#[derive(Args)]
#[command(next_help_heading = "Real Spark")]
pub(crate) struct Engines {
    /// What computes the tables [default: builtin, or spark with one of the options below]
    #[arg(long)]
    engine: Option<Engine>,
    /// Spark's master, such as spark://HOST:7077 or yarn [default: local[*]]
    #[arg(long, value_name = "URL", conflicts_with = "remote")]
    master: Option<String>,
    /// A Spark Connect server, such as sc://HOST:15002. Give its token in SPARK_CONNECT_AUTHENTICATE_TOKEN
    #[arg(long, value_name = "URL", value_parser = connect_url)]
    remote: Option<String>,
    /// Run both engines, and stop at the first difference
    #[arg(long)]
    verify: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Engine {
    /// framewalk's own
    Builtin,
    /// Your PySpark
    Spark,
}

fn connect_url(url: &str) -> Result<String, &'static str> {
    let rest = url.strip_prefix("sc://").ok_or("begin it with sc://, or use --master")?;
    // Anything else would be looked up as the name of a host, token and all.
    let host = rest.split('/').next().unwrap_or(rest);
    if !host.chars().all(|c| c.is_alphanumeric() || ".-_:[]".contains(c)) {
        return Err("write sc://HOST:PORT/;NAME=VALUE, and give a token in SPARK_CONNECT_AUTHENTICATE_TOKEN");
    }
    Ok(url.to_owned())
}

impl Engines {
    /// Exits if the options contradict each other.
    pub(crate) fn wants_spark(&self) -> bool {
        let implied = self.verify || self.master.is_some() || self.remote.is_some();
        if implied && self.engine == Some(Engine::Builtin) {
            let message = "--master, --remote and --verify need Spark, so leave out --engine builtin\n";
            clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
        }
        implied || self.engine == Some(Engine::Spark)
    }

    pub(crate) fn run(
        &self,
        input: &Input,
        format: Option<Format>,
        output: Option<&Path>,
        raw_csv: bool,
        out: &mut dyn Write,
    ) -> Result<()> {
        let saved = output.map(|path| saved(format, path, raw_csv)).transpose()?;
        let format = Format::choose(format.filter(|_| output.is_none()), None, Format::Text)?;
        let spark = Arc::new(self.start()?);
        let (mut session, program) = input.open_on(Some(&spark))?;
        let (mut printer, mut to_save) = (Printer::new(format, raw_csv).with_progress(output.is_none()), Vec::new());
        session.run(&program, &mut |event| match event {
            Event::Show(query, _) if output.is_some() => {
                to_save.push(query);
                Ok(())
            }
            Event::Show(query, style) => {
                let table = spark.top(&query, if format == Format::Text { style.rows } else { usize::MAX })?;
                let fetched = Prepared { plan: Plan::scan(Arc::new(table), &query.plan.span), ..query };
                printer.print(Event::Show(fetched, style), out)?;
                // The next table may be minutes away.
                out.flush().map_err(crate::ui::console::unwritable)
            }
            event => printer.print(event, out),
        })?;
        if let Some((path, saved)) = output.zip(saved) {
            let [query] = &to_save[..] else {
                let shown = plural(to_save.len(), "table");
                return Err(Diagnostic::new(format!("Spark writes one table, and this program shows {shown}"))
                    .help("have one SELECT or show(), for the table that is to be saved"));
            };
            spark.save(query, path, saved)?;
        }
        drop(printer);
        if self.verify {
            remark(&match spark.verified() {
                0 => "note: this program computes no table, so there was nothing to verify".to_owned(),
                count => {
                    format!("Spark {} and the built-in engine agree on {}", spark.version, plural(count, "result"))
                }
            });
        }
        Ok(())
    }

    fn start(&self) -> Result<SparkCluster> {
        if io::stderr().is_terminal() {
            remark("Starting Spark...");
        }
        let master = || Address::Master(self.master.clone().unwrap_or_else(|| "local[*]".to_owned()));
        SparkCluster::start(&self.remote.clone().map_or_else(master, Address::Remote), self.verify)
    }
}

fn saved(asked: Option<Format>, path: &Path, raw: bool) -> Result<Saved> {
    // A folder's name often has no extension.
    let asked = asked.or(path.extension().is_none().then_some(Format::Parquet));
    match Format::choose(asked, Some(path), Format::Parquet)? {
        Format::Parquet => Ok(Saved::Parquet),
        Format::Json | Format::Jsonl => Ok(Saved::Json),
        Format::Csv => Ok(Saved::Csv { raw }),
        Format::Text | Format::Markdown => {
            Err(Diagnostic::new("Spark writes Parquet, CSV and JSON, and no other format")
                .help("end --output with .parquet, .csv or .json, or leave it out and redirect what is printed"))
        }
    }
}

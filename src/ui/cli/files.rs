//! `--table` and `--problem`, and the options that say how to read each file.

use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::diagnostic::{Diagnostic, Result};
use crate::io::import::{self, OPTIONS, Options};
use crate::io::text;
use crate::session::Session;
use crate::session::cluster::SparkCluster;
use crate::ui::console::{self, announce};

#[derive(Default)]
pub(crate) struct Files {
    tables: Vec<(String, PathBuf, Options)>,
    problem: Option<(PathBuf, Options)>,
}

impl Files {
    pub(crate) fn load(&self, session: &mut Session) -> Result<()> {
        if let Some((path, options)) = &self.problem {
            let problem =
                import::problem::read(&path.display().to_string(), &crate::io::read_text(path)?, &[], options)?;
            console::show_reading(&problem);
            session.pose(problem.into(), 0);
        }
        for (name, path, options) in &self.tables {
            console::load(session, name, path, options)?;
            session.loaded(name).inspect(|loaded| announce(name, loaded));
        }
        Ok(())
    }

    /// A file of this machine is read as always, so that both engines get the same table. Spark reads all others.
    pub(crate) fn load_on(&self, spark: &SparkCluster, session: &mut Session) -> Result<()> {
        if self.problem.is_some() {
            return Err(Diagnostic::new("a problem's page is checked by framewalk's own engine")
                .help("leave out --engine spark"));
        }
        for (name, path, options) in &self.tables {
            let is_parquet = path.extension().is_none_or(|kind| kind == "parquet" || kind == "pq");
            let is_csv_folder = || text::csv_parts(path).is_some();
            if path == Path::new("-") || path.is_file() || (path.is_dir() && is_parquet) || is_csv_folder() {
                console::load(session, name, path, options)?;
                let loaded = session.loaded(name).inspect(|loaded| announce(name, loaded));
                let shareable = loaded.filter(|_| is_parquet && !is_csv_folder());
                if let Some(shared) = shareable.and_then(|own| spark.share(&own.table, path)) {
                    session.supply(name, shared);
                }
            } else if *options == Options::default() {
                session.supply(name, spark.open(path)?);
                session.set_current(name)?;
            } else {
                let message = format!("{} is no file here, so its options cannot apply", path.display());
                let help = "check the path, or read it in the program, with spark.read and Spark's own options";
                return Err(Diagnostic::new(message).help(help));
            }
        }
        Ok(())
    }

    pub(crate) fn reads_input(&self) -> bool {
        self.tables.iter().any(|(_, path, _)| path == Path::new("-"))
    }
}

fn name_and_path(argument: &str) -> Result<(String, PathBuf), String> {
    let whole = Path::new(argument);
    match argument.split_once('=') {
        Some((name, path)) if !name.is_empty() && !path.is_empty() && !whole.exists() => {
            Ok((name.to_owned(), path.into()))
        }
        _ if whole.exists() || !argument.contains('=') && import::is_table_file(whole) => {
            Ok((import::table_name(whole), whole.into()))
        }
        _ => Err("write a name, = and a path, as in orders=orders.csv".to_owned()),
    }
}

impl Args for Files {
    fn augment_args(command: Command) -> Command {
        let repeated = |name| Arg::new(name).long(name).action(ArgAction::Append);
        let table = repeated("table").value_name("NAME=PATH").value_parser(name_and_path).help(
            "Add or replace a table: CSV, TSV, Parquet, JSON, xlsx or a printed table; - is standard input. Can be repeated",
        );
        let option = |(name, value, help)| {
            let check = move |value: &str| Options::default().set(name, value).map(|()| value.to_owned());
            let option = repeated(name).value_name(value).help(help).value_parser(check).allow_hyphen_values(true);
            option.requires("files").hide_short_help(true).help_heading("How to read the --table before it")
        };
        let problem = Arg::new("problem").long("problem").value_name("PATH").value_parser(clap::value_parser!(PathBuf));
        let problem = problem.help("Take the tables and the expected output from the text of a practice site's page");
        let files = clap::ArgGroup::new("files").args(["table", "problem"]).multiple(true);
        command.arg(table).arg(problem).group(files).args(OPTIONS.map(option))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Files {
    /// An option belongs to the `--table` before it. One that comes before them all belongs to them all, and to `--problem`.
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places = |name| matches.indices_of(name).into_iter().flatten();
        let tables = matches.get_many::<(String, PathBuf)>("table").into_iter().flatten();
        let mut files: Vec<_> = tables.map(|(name, path)| (name.clone(), path.clone(), Options::default())).collect();
        let mut problem = matches.get_one::<PathBuf>("problem").map(|path| (path.clone(), Options::default()));
        for (name, ..) in OPTIONS {
            for (value, place) in matches.get_many::<String>(name).into_iter().flatten().zip(places(name)) {
                let (owners, page) = match places("table").filter(|table| *table < place).count() {
                    0 => (&mut files[..], problem.as_mut()),
                    before => (&mut files[before - 1..before], None),
                };
                let mut owners = owners.iter_mut().map(|(.., options)| options).chain(page.map(|(_, options)| options));
                let set = owners.try_for_each(|options| options.set(name, value));
                set.map_err(|help| clap::Error::raw(ErrorKind::InvalidValue, help))?;
            }
        }
        Ok(Self { tables: files, problem })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|files| *self = files)
    }
}

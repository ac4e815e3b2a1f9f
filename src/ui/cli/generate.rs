//! `framewalk generate`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use indicatif::ProgressBar;
use itertools::Itertools;

use super::output::Interruption;
use crate::diagnostic::{Diagnostic, Result};
use crate::io::generate::Orders;
use crate::io::write::{self, ROW_GROUP_ROWS};
use crate::ui::console::printer::Format;
use crate::ui::console::unwritable;
use crate::value::Table;

#[derive(Args)]
pub(crate) struct Generate {
    /// How many rows, such as 5000, 200k or 10m
    #[arg(long, value_name = "COUNT", value_parser = count)]
    rows: u64,
    /// How many customers share them
    #[arg(long, value_name = "COUNT", default_value = "1000", value_parser = customers)]
    customers: u32,
    /// The share of the rows that customer 1 gets, such as 0.6 or 60% [default: the same as any other]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    skew: Option<f64>,
    /// The same seed gives the same table
    #[arg(long, default_value = "0")]
    seed: u64,
    /// A .parquet, .csv or .jsonl file [default: CSV on standard output]
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
}

fn count(text: &str) -> Result<u64, &'static str> {
    let text = text.replace('_', "").to_lowercase();
    let scaled =
        [("k", 1_000), ("m", 1_000_000)].into_iter().find_map(|(unit, size)| Some((text.strip_suffix(unit)?, size)));
    let (digits, size) = scaled.unwrap_or((&text, 1));
    let count = digits.parse::<i64>().ok().and_then(|count| u64::try_from(count.checked_mul(size)?).ok());
    count.ok_or("give a whole number, such as 5000, 200k or 10m")
}

fn customers(text: &str) -> Result<u32, &'static str> {
    i32::try_from(count(text)?).ok().filter(|count| *count > 0).map(i32::unsigned_abs).ok_or("give from 1 to 2000m")
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share =
        text.strip_suffix('%').map_or(text.parse(), |percent| percent.parse().map(|percent: f64| percent / 100.0));
    share.ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a share from 0 to 1, or from 0% to 100%")
}

impl Generate {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let Some(path) = &self.output else { return write(self.batches(), Format::Csv, out) };
        let format = Format::choose(None, Some(path), Format::Csv)?;
        let interruption = Interruption::sets(Arc::default())?;
        let written = interruption.write_file(path, |file| {
            let progress = ProgressBar::new(self.rows);
            let written = write(self.batches().inspect(|batch| progress.inc(batch.height() as u64)), format, file);
            progress.finish_and_clear();
            written
        });
        interruption.pass_on(&[signal_hook::consts::SIGTERM]);
        written
    }

    fn batches(&self) -> impl Iterator<Item = Table> {
        // A share of nothing is meant as no skew, and not as a customer without orders.
        let orders =
            Orders { customers: self.customers, skew: self.skew.filter(|share| *share > 0.0), seed: self.seed };
        let starts = (0..self.rows.max(1)).step_by(ROW_GROUP_ROWS);
        starts.map(move |start| orders.rows(start..self.rows.min(start + ROW_GROUP_ROWS as u64)))
    }
}

fn write(mut batches: impl Iterator<Item = Table>, format: Format, out: &mut dyn Write) -> Result<()> {
    match format {
        Format::Csv => batches.enumerate().try_for_each(|(at, batch)| match at {
            0 => write::write_csv(&batch, false, out),
            _ => write::write_csv_rows(&batch, false, out),
        }),
        Format::Jsonl => batches.try_for_each(|batch| write::write_json_lines(&batch, out)),
        Format::Parquet => {
            let groups = batches.map(|batch| write::row_groups(&batch)).flatten_ok();
            groups.process_results(|groups| write::write_parquet(groups, out))?
        }
        _ => {
            return Err(Diagnostic::new("the file's name does not say how to write it")
                .help("end it with .parquet, .csv or .jsonl"));
        }
    }
    .map_err(unwritable)
}

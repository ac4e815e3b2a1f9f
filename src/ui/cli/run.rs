//! `framewalk run`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::input::Input;
use super::output::Interruption;
use super::spark::Engines;
use crate::diagnostic::Result;
use crate::ui::console::printer::{Format, Printer};

#[derive(Args)]
pub(crate) struct Run {
    #[command(flatten)]
    input: Input,
    /// How tables are written [default: by the extension of --output, or text]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file, which is replaced only if the whole program succeeds and has not read it
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// In CSV, leave text that starts with =, +, - or @ as it is, though a spreadsheet may run it
    #[arg(long)]
    raw_csv: bool,
    #[command(flatten)]
    engines: Engines,
}

impl Run {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        if self.engines.wants_spark() {
            return self.engines.run(&self.input, self.format, self.output.as_deref(), self.raw_csv, out);
        }
        let format = Format::choose(self.format, self.output.as_deref(), Format::Text)?;
        let (mut session, program) = self.input.open()?;
        let mut printer = Printer::new(format, self.raw_csv).with_progress(self.output.is_none());
        let (before, mut last) = (session.clone(), None);
        let mut run = |out: &mut dyn Write, printer: &mut Printer| {
            session.run(&program, &mut |event| {
                if let crate::session::Event::Show(query, _) = &event {
                    last = Some(query.clone());
                }
                printer.print(event, out)
            })
        };
        if let Some(path) = &self.output {
            let interruption = Interruption::sets(before.engine.cancel.clone())?;
            let written =
                interruption.write_file(path, move |file| run(file, &mut printer).and_then(|()| printer.finish()));
            interruption.pass_on(&[SIGINT, SIGTERM]);
            written?;
        } else {
            run(out, &mut printer).map_err(|error| match before.runs_in(&program, &error) {
                Some(other) => error.note(format!("this runs in {other}: give --dialect {}", other.flag())),
                None => error,
            })?;
            drop(printer);
            out.flush().map_err(crate::ui::console::unwritable)?;
        }
        crate::ui::console::judge(&session, last.as_ref())
    }
}

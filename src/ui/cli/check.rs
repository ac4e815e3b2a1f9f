//! `framewalk check`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;

use crate::course::pack::check;
use crate::course::{Pack, Shelf};
use crate::diagnostic::{Diagnostic, DialectName, Result, plural, printable};
use crate::parallel;
use crate::ui::console::{emit, remark, report};

#[derive(Args)]
pub(crate) struct Check {
    /// The pack's folder [default: the built-in lessons, drills and demos]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Check only the files with these ids
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// In place of checking, print each solution as a whole program, one JSON object a line, to run on real Spark
    #[arg(long)]
    solutions: bool,
    /// Print them for this engine, which a pack with `servers = true` speaks to
    #[arg(long, requires = "solutions")]
    dialect: Option<DialectName>,
    /// Count advice as faults, as for the built-in pack
    #[arg(long)]
    strict: bool,
}

impl Check {
    pub(crate) fn execute(self, out: &mut dyn Write) -> Result<()> {
        let (pack, mut faults) = Pack::read(self.folder.as_deref())?;
        let all = Shelf::ALL.into_iter().flat_map(|shelf| pack.shelf(shelf));
        let chosen: Vec<_> = all.filter(|document| self.ids.is_empty() || self.ids.contains(&document.id)).collect();
        let unknown = self.ids.iter().filter(|id| !chosen.iter().any(|document| document.id == **id));
        faults.extend(unknown.map(|id| Diagnostic::new(format!("no file that can be read has the id `{id}`"))));
        if self.solutions {
            let mut cases =
                chosen.iter().flat_map(|document| check::solution_cases(document, self.dialect.unwrap_or_default()));
            cases.try_for_each(|case| emit(out, format_args!("{case}\n")))?;
        } else {
            for found in parallel::map_queries(&chosen, |document| check::findings(&pack, document)) {
                faults.extend(found.faults);
                match self.strict || self.folder.is_none() {
                    true => faults.extend(found.advice),
                    false => found.advice.iter().for_each(advise),
                }
            }
        }
        for fault in &faults {
            report(fault);
            remark("");
        }
        match faults.len() {
            0 if self.solutions => Ok(()),
            0 => emit(out, format_args!("No faults in {}.\n", plural(chosen.len(), "file"))),
            count => Err(Diagnostic::new(format!("the pack has {}", plural(count, "fault")))),
        }
    }
}

fn advise(advice: &Diagnostic) {
    let (file, help) = (advice.span.source_name(), advice.help.iter().filter_map(|help| help.lines().next()).join(" "));
    let line = format!("advice: {file}:{}: {}; {}", advice.span.line(), advice.message, help.trim_end_matches(':'));
    remark(&printable(&line));
}

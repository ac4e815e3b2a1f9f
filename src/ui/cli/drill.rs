//! `framewalk drill`.

use std::io::Write;

use clap::{Args, Subcommand};
use serde_json::{Map, json};

use super::course::{List, PackOptions};
use super::input::Program;
use crate::course::grader::{Grader, Verdict};
use crate::course::progress::interview::Terms;
use crate::course::{Document, Level, Pack, Page, Shelf, Shown, Task, page};
use crate::diagnostic::{Diagnostic, Result};
use crate::io::write::json_table;
use crate::plan::dialect::spark::SPARK;
use crate::ui::console::{TextOrJson, emit};
use crate::ui::tui::Start;

#[derive(Args)]
pub(crate) struct Drill {
    #[command(subcommand)]
    command: Option<DrillCommand>,
    /// Open this problem
    id: Option<String>,
    #[command(flatten)]
    options: PackOptions,
}

#[derive(Subcommand)]
enum DrillCommand {
    /// Print each problem's id, level and title
    List(List),
    /// Print a problem's statement
    Show {
        id: String,
        /// Print its hints, solution, trap and follow-up too
        #[arg(long)]
        answers: bool,
    },
    /// Print a problem's solution, as a program that `grade` accepts
    Solution { id: String },
    /// Judge an answer. The exit status is 1 unless it passes
    Grade {
        id: String,
        #[command(flatten)]
        program: Program,
        #[arg(long, default_value = "text")]
        format: TextOrJson,
    },
    /// Answer quick questions
    Quick {
        /// The same seed gives the same questions
        #[arg(long)]
        seed: Option<u64>,
    },
    /// Sit a mock interview
    Mock {
        #[arg(long, default_value_t = Terms::USUAL_MINUTES, value_parser = clap::value_parser!(u32).range(1..=600))]
        minutes: u32,
        /// [default: from easy to hard]
        #[arg(long)]
        level: Option<Level>,
        /// The same seed gives the same interview
        #[arg(long)]
        seed: Option<u64>,
    },
}

impl Drill {
    pub(crate) fn execute(self, out: &mut dyn Write) -> Result<()> {
        let (form, options) = (self.options.form(), self.options);
        match self.command {
            None => options.open(Start::Drill(self.id)),
            Some(DrillCommand::Quick { seed }) => options.open(Start::Quick(seed)),
            Some(DrillCommand::Mock { minutes, level, seed }) => {
                let seed = seed.unwrap_or_else(|| crate::course::seed_at(crate::clock::seconds()));
                options.open(Start::Interview(Terms { minutes, level, seed }))
            }
            Some(DrillCommand::List(list)) => list.execute(&options.pack()?, Shelf::Drills, out),
            Some(DrillCommand::Show { id, answers }) => {
                let pack = options.pack()?;
                let (drill, page, task) = find(&pack, &id)?;
                let statement = || [vec![Shown::Heading(drill.title.clone())], drill.statement(page, task, form)];
                emit(out, page::text(&if answers { drill.whole(form)? } else { statement().concat() }))
            }
            Some(DrillCommand::Solution { id }) => emit(out, find(&options.pack()?, &id)?.2.solution_program(form)),
            Some(DrillCommand::Grade { id, program, format }) => grade(&options, &id, &program, format, out),
        }
    }
}

fn find<'a>(pack: &'a Pack, id: &str) -> Result<(&'a Document, &'a Page, &'a Task)> {
    let drill = pack.find(Shelf::Drills, id)?;
    let (page, task) = drill.exercise().ok_or_else(|| {
        Diagnostic::new("this drill has no exercise").at(&drill.span).help("add a page with the heading `## Exercise`")
    })?;
    Ok((drill, page, task))
}

fn grade(options: &PackOptions, id: &str, program: &Program, format: TextOrJson, out: &mut dyn Write) -> Result<()> {
    let pack = &options.pack()?;
    let (drill, _, task) = find(pack, id)?;
    let mut session = task.session(&task.examples());
    options.chosen_form().into_iter().for_each(|form| session.force_dialect(form.dialect()));
    let answer = program.read(&session)?;
    let verdict = Grader::new(task)?.grade(&answer);
    let words = page::text(&verdict.show(pack, drill, task, answer.form()));
    if format == TextOrJson::Json {
        let found = verdict.counterexample();
        let tables = found.map(|found| {
            let tables = task.data.iter().zip(&found.tables);
            tables.map(|(rules, table)| (rules.name.clone(), json_table(table, SPARK))).collect::<Map<_, _>>()
        });
        let line = json!({
            "passed": verdict.passed(),
            "mistake": verdict.mistake(),
            "counterexample": tables,
            "expected": found.map(|found| json_table(&found.expected, SPARK)),
            "actual": found.and_then(|found| found.actual.as_ref().ok()).map(|table| json_table(table, SPARK)),
            "lesson": verdict.lesson(),
            "message": words,
        });
        emit(out, format_args!("{line}\n"))?;
    } else if !matches!(verdict, Verdict::Refused(_)) {
        emit(out, words)?;
    }
    match verdict {
        Verdict::Passed { .. } => Ok(()),
        Verdict::Refused(refusal) => Err(refusal),
        _ => Err(Diagnostic::new("this answer does not pass")),
    }
}

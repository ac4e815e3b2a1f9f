//! `framewalk drill`.

use std::io::Write;

use clap::{Args, Subcommand};
use serde_json::{Map, json};

use super::course::{List, PackOptions};
use super::input::Program;
use crate::course::grader::{Grader, Telling, Verdict};
use crate::course::progress::interview::Terms;
use crate::course::progress::{Progress, plan};
use crate::course::{Document, Level, Pack, Page, Shelf, Shown, Task, page};
use crate::diagnostic::{Diagnostic, Form, Result, Span, printable};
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
        /// Print the edit that repairs a wrong answer, if one is found
        #[arg(long)]
        repair: bool,
    },
    /// Write your answers to a pack's problems as files to hand in
    HandIn {
        /// The folder to write
        #[arg(long, short, value_name = "DIR")]
        output: std::path::PathBuf,
    },
    /// Find the one bug in a query, with the stepper
    Bug {
        /// [default: any problem]
        id: Option<String>,
        /// The same seed gives the same bugs
        #[arg(long)]
        seed: Option<u64>,
    },
    /// Print a short list for each day before an interview
    Plan {
        #[arg(long, value_parser = clap::value_parser!(u32).range(1..=i64::from(plan::LONGEST)))]
        days: u32,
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
            Some(DrillCommand::Solution { id }) => emit(out, find(&options.pack()?, &id)?.2.solution_program(form)?),
            Some(DrillCommand::HandIn { output }) => {
                let pack = options.pack()?;
                let (files, lines) = crate::course::marking::hand_in::hand_in(&pack, &progress(&pack))?;
                crate::io::output_folder::write(&output, &files)?;
                lines.iter().try_for_each(|line| emit(out, printable(line) + "\n"))
            }
            Some(DrillCommand::Bug { id, seed }) => options.open(Start::Bugs(id, seed)),
            Some(DrillCommand::Plan { days }) => print_plan(&options.pack()?, days, out),
            Some(DrillCommand::Grade { id, program, format, repair }) => {
                grade(&options, &id, &program, format, if repair { Telling::Repair } else { Telling::Reason }, out)
            }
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

fn progress(pack: &Pack) -> crate::io::data_folder::Saved<Progress> {
    Progress::open(crate::io::data_folder::path().as_deref(), pack.name.as_deref())
}

fn print_plan(pack: &Pack, days: u32, out: &mut dyn Write) -> Result<()> {
    let lists = plan::plan(pack, &progress(pack), days, crate::clock::seconds()).into_iter().enumerate();
    let shown = lists.flat_map(|(day, list)| {
        let items =
            list.into_iter().map(|entry| Shown::item("- ", &format!("{}: `{}`", entry.title(), entry.command())));
        [Shown::Heading(plan::day_name(day))].into_iter().chain(items)
    });
    emit(out, page::text(&shown.collect::<Vec<_>>()))
}

fn grade(
    options: &PackOptions,
    id: &str,
    program: &Program,
    format: TextOrJson,
    telling: Telling,
    out: &mut dyn Write,
) -> Result<()> {
    let pack = &options.pack()?;
    let (drill, _, task) = find(pack, id)?;
    let mut session = task.session(&task.examples());
    let own_dialect = task.solution.as_ref().map(|own| own.written(Form::Sql).dialect);
    match options.chosen_form() {
        Some(form) => session.force_dialect(form.dialect()),
        None => session.choose_dialect(own_dialect.unwrap_or_default()),
    }
    let (given, grader) = (program.read(&session)?, Grader::new(task)?);
    // Homework is read as `mark` reads it.
    let is_open = options.chosen_form().is_none() && own_dialect.is_none_or(|own| !own.is_spark());
    let (marked, verdict) = if is_open { grader.in_any_dialect(&given) } else { grader.submitted(&given) };
    let answer = &marked.source;
    let mut shown = verdict.show(pack, drill, task, answer.form(), telling);
    let read_as = (answer.dialect != given.dialect).then(|| format!("It was read as the SQL of {}.", answer.dialect));
    shown.extend(read_as.map(|words| Shown::plain(&words)));
    shown.extend(marked.sentence().map(|words| Shown::words(&words)));
    let words = page::text(&shown);
    if format == TextOrJson::Json {
        let found = verdict.counterexample();
        let tables = found.map(|found| {
            let tables = task.data.iter().zip(&found.tables);
            tables.map(|(rules, table)| (rules.name.clone(), json_table(table, SPARK))).collect::<Map<_, _>>()
        });
        let line = json!({
            "passed": verdict.passed(),
            "mistake": verdict.mistake(),
            "line": verdict.place().map(Span::line),
            "reason": found.and_then(|found| Some(&found.reason.as_ref()?.words)),
            "repair": found.filter(|_| telling == Telling::Repair).and_then(|found| Some(found.repair.as_ref()?.mended.text())),
            "counterexample": tables,
            "expected": found.map(|found| json_table(&found.expected, SPARK)),
            "actual": found.and_then(|found| found.actual.as_ref().ok()).map(|table| json_table(table, crate::plan::dialect::named(answer.dialect))),
            "lesson": verdict.lesson(),
            "marked": marked.table,
        "message": words,
        });
        emit(out, format_args!("{line}\n"))?;
    } else if !matches!(verdict, Verdict::Refused(_)) {
        emit(out, words)?;
    }
    match verdict {
        Verdict::Passed { .. } => Ok(()),
        Verdict::Refused(refusal) => match marked.sentence().filter(|_| !refusal.span.is_typed()) {
            Some(sentence) => Err(refusal.note(sentence)),
            None => Err(refusal),
        },
        _ => Err(Diagnostic::new("this answer does not pass")),
    }
}

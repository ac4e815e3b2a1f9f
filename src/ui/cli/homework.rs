//! `framewalk assign`, `mark` and `autograder`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use itertools::Itertools;

use crate::course::marking::{Homework, Student, submissions};
use crate::course::pack::check;
use crate::course::{Pack, Shelf};
use crate::diagnostic::{Diagnostic, DialectName, Result, plural, printable};
use crate::io::atomic_file::{AtomicFile, unwritable};
use crate::io::output_folder::{self, Files};
use crate::io::{inputs, write::write_csv};
use crate::parallel;
use crate::ui::console::{emit, progress, remark};
use crate::ui::export::Handout;

#[derive(Args)]
struct Problems {
    /// The folder of your pack, with its solutions
    #[arg(value_name = "PACK")]
    folder: PathBuf,
    /// Only the files with these ids [default: all]
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
}

#[derive(Args)]
struct Rules {
    /// Whose SQL all submissions are [default: what a first line such as `-- dialect: mysql` says, or the solution's]
    #[arg(long)]
    dialect: Option<DialectName>,
    /// How long one submission may take
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..=3600))]
    seconds: u64,
}

#[derive(Args)]
pub(crate) struct Assign {
    #[command(flatten)]
    problems: Problems,
    /// The folder to write
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
}

#[derive(Args)]
pub(crate) struct Mark {
    #[command(flatten)]
    problems: Problems,
    /// A folder for each student, with PROBLEM-ID.sql, .py or .ipynb in it
    submissions: PathBuf,
    /// The gradebook to write. The folders BOOK-feedback and BOOK-mistakes go beside it
    #[arg(long, short, value_name = "BOOK.csv")]
    output: PathBuf,
    #[command(flatten)]
    rules: Rules,
    /// SUBMISSIONS is one student's folder, and the output is Gradescope's results.json
    #[arg(long)]
    gradescope: bool,
}

#[derive(Args)]
pub(crate) struct Autograder {
    #[command(flatten)]
    problems: Problems,
    /// The archive to write
    #[arg(long, short, value_name = "FILE.zip")]
    output: PathBuf,
    #[command(flatten)]
    rules: Rules,
    /// The framewalk to put in it, built for Linux on x86-64 [default: this one]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// A fault may let a wrong answer pass.
fn remark_on_faults(pack: &Pack, documents: &[&crate::course::Document]) {
    let counts = parallel::map_queries(documents, |document| check::findings(pack, document).faults.len());
    for (document, count) in documents.iter().zip(counts).filter(|(_, count)| *count > 0) {
        remark(&format!("note: `framewalk check` finds {} in `{}`", plural(count, "fault"), printable(&document.id)));
    }
}

impl Assign {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let pack = Pack::open(Some(&self.problems.folder))?;
        let documents = pack.chosen(&[Shelf::Course, Shelf::Drills], &self.problems.only)?;
        output_folder::check(&self.output)?;
        let files = progress::during("making the practice tables", || pack.edition(&documents))?;
        remark_on_faults(&pack, &documents.iter().map(|document| &**document).collect_vec());
        output_folder::write(&self.output, &files)?;
        let count = |shelf: Shelf| documents.iter().filter(|document| document.shelf == shelf).count();
        let (problems, lessons) = (plural(count(Shelf::Drills), "problem"), plural(count(Shelf::Course), "lesson"));
        let folder = shown(&self.output);
        let word = shlex::try_quote(&folder).unwrap_or_default();
        emit(
            out,
            format_args!(
                "{folder} has {problems} and {lessons}, without their answers. Students run:\n\n  \
             framewalk drill --pack {word}\n  framewalk drill hand-in --pack {word} --output THEIR-NAME\n"
            ),
        )
    }
}

impl Mark {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let pack = Pack::open(Some(&self.problems.folder))?;
        let drills = pack.chosen(&[Shelf::Drills], &self.problems.only)?;
        let homework = Homework::new(&pack, &drills, self.rules.dialect, Duration::from_secs(self.rules.seconds))?;
        if self.gradescope {
            let students = homework.mark(vec![submissions::of_student(&self.submissions, &homework.ids())], &|| ());
            inputs::check(&self.output)?;
            return AtomicFile::write(&self.output, format!("{}\n", homework.gradescope_results(&students[0])));
        }
        let folders = submissions::of_class(&self.submissions, &homework.ids())?;
        inputs::add(&self.submissions);
        let beside = |what: &str| {
            self.output.with_file_name(format!("{}-{what}", self.output.file_stem().unwrap_or_default().display()))
        };
        let (feedback, mistakes) = (beside("feedback"), beside("mistakes"));
        inputs::check(&self.output).and(output_folder::check(&feedback)).and(output_folder::check(&mistakes))?;
        let mut book = AtomicFile::create(&self.output)?;
        let answered = homework
            .problems
            .iter()
            .enumerate()
            .filter(|(at, _)| folders.iter().any(|folder| !folder.files[*at].is_empty()));
        remark_on_faults(&pack, &answered.map(|(_, (drill, _))| *drill).collect_vec());

        let bar = progress::bar("marking", folders.len() * drills.len());
        let students = homework.mark(folders, &|| bar.inc(1));
        drop(bar);

        write_csv(&homework.gradebook(&students), false, book.writer())
            .map_err(|error| unwritable(&self.output, &error))?;
        book.commit()?;
        let page = |title: &str, shown| Handout::of_page(title, shown).html().into_bytes();
        let own = |student: &Student| {
            (format!("{}.html", student.name).into(), page(&student.name, homework.feedback(student)))
        };
        output_folder::write(&feedback, &students.iter().map(own).collect())?;
        let summary = homework.summary(&students, &mistakes.to_string_lossy());
        let mut files: Files = summary.demos.into_iter().map(|(name, text)| (name.into(), text.into_bytes())).collect();
        let demos = plural(files.len(), "demo");
        files.insert("summary.html".into(), page(&format!("{}: the class's mistakes", pack.title), summary.page));
        output_folder::write(&mistakes, &files)?;
        let mean = students.iter().map(Student::total).sum::<f64>() / students.len() as f64;
        emit(
            out,
            format_args!(
                "{} got {mean:.1} of {} points on average.\n\n  {}: the gradebook\n  {}: a page for each student\n  {}: summary.html, and {demos}\n",
                plural(students.len(), "student"),
                homework.points(),
                shown(&self.output),
                shown(&feedback),
                shown(&mistakes)
            ),
        )
    }
}

impl Autograder {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let pack = Pack::open(Some(&self.problems.folder))?;
        let drills = pack.chosen(&[Shelf::Drills], &self.problems.only)?;
        let homework = Homework::new(&pack, &drills, self.rules.dialect, Duration::from_secs(self.rules.seconds))?;
        remark_on_faults(&pack, &drills.iter().map(|drill| &**drill).collect_vec());
        let path = self.binary.clone().or_else(|| std::env::current_exe().ok()).unwrap_or_default();
        let binary = crate::io::read_bytes(&path)?;
        // The mark of an ELF file, and the number of x86-64 in its header.
        if !binary.starts_with(b"\x7fELF") || binary.get(18) != Some(&62) {
            let error = Diagnostic::new(format!("Gradescope cannot run {}", path.display()));
            return Err(error.help("give --binary the framewalk from a release's archive for Linux on x86-64"));
        }
        inputs::check(&self.output)?;
        AtomicFile::write(
            &self.output,
            progress::during("packing", || homework.autograder(&pack.copy(&drills)?, &binary))?,
        )?;
        emit(
            out,
            format_args!(
                "{} marks {}, out of {} points. It holds the solutions, so give it to Gradescope alone.\n",
                shown(&self.output),
                plural(drills.len(), "problem"),
                homework.points()
            ),
        )
    }
}

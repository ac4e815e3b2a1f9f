//! `framewalk site` and `sheet`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::course::{Pack, Shelf};
use crate::diagnostic::{Diagnostic, Form, Result, plural, printable};
use crate::io::atomic_file::AtomicFile;
use crate::io::{inputs, output_folder};
use crate::ui::console::{emit, progress};
use crate::ui::export::{Exercises, Handout, Medium, site};

#[derive(Args)]
pub(crate) struct Site {
    /// The pack's folder [default: the built-in lessons, drills and demos]
    #[arg(value_name = "PACK")]
    folder: Option<PathBuf>,
    /// The folder to write
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
}

#[derive(Args)]
pub(crate) struct Sheet {
    /// The pack's folder [default: the built-in one]
    #[arg(value_name = "PACK")]
    folder: Option<PathBuf>,
    /// Only the lessons and drills with these ids [default: all]
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
    /// The questions: .md, .html or .ipynb
    #[arg(long, short, value_name = "PATH")]
    output: PathBuf,
    /// Write the solutions to this other file: .md or .html
    #[arg(long, value_name = "PATH")]
    key: Option<PathBuf>,
    #[arg(long, default_value = "sql")]
    lang: Form,
}

impl Site {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let pack = Pack::open(self.folder.as_deref())?;
        output_folder::check(&self.output)?;
        let bar =
            progress::bar("writing", Shelf::ALL.iter().map(|shelf| pack.shelf(*shelf).len() * Form::ALL.len()).sum());
        let files = site(&pack, &|| bar.inc(1))?;
        drop(bar);
        output_folder::write(&self.output, &files)?;
        let index = printable(&self.output.join("index.html").to_string_lossy());
        emit(out, format_args!("{} start at {index}\n", plural(files.len(), "page")))
    }
}

impl Sheet {
    pub(crate) fn execute(&self, _: &mut dyn Write) -> Result<()> {
        let pack = Pack::open(self.folder.as_deref())?;
        let documents = pack.chosen(&[Shelf::Course, Shelf::Drills], &self.only)?;
        let exercises = Exercises::new(&pack.title, &documents, self.lang)?;
        let written = |handout: Handout, path: &Path| match Medium::of_file(path) {
            Ok(medium @ (Medium::Page | Medium::Worksheet)) => handout.written(medium),
            _ => Err(Diagnostic::new(format!("the name {} does not say what to write", path.display()))
                .help("end it in .md or .html, or for the questions in .ipynb")),
        };
        let key =
            self.key.as_ref().map(|path| Ok::<_, Diagnostic>((path, written(exercises.key()?, path)?))).transpose()?;
        let is_notebook = self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"));
        let sheet = if is_notebook { exercises.notebook() } else { written(exercises.sheet(), &self.output)? };
        for (path, text) in [(&self.output, sheet)].into_iter().chain(key) {
            inputs::check(path).and_then(|()| AtomicFile::write(path, text))?;
            // The key must not take the questions' place.
            inputs::add(path);
        }
        Ok(())
    }
}

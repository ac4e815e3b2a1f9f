//! `framewalk export`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::input::Input;
use crate::course::{Pack, Shelf};
use crate::diagnostic::{Form, Result};
use crate::io::inputs;
use crate::ui::export::{Handout, Medium, Pick};

const FOR_PROGRAMS: [&str; 9] = ["file", "expression", "table", "problem", "on", "window", "partition", "row", "stage"];

#[derive(Args)]
#[command(
    group(ArgGroup::new("document").conflicts_with_all(FOR_PROGRAMS)),
    mut_arg("file", |file| file.required_unless_present("document")),
)]
pub(crate) struct Export {
    #[command(flatten)]
    input: Input,
    /// The file to write: .html to step through, .svg for a picture, or .md for a worksheet and its key
    #[arg(long, short, value_name = "PATH")]
    output: PathBuf,
    /// The handout's heading
    #[arg(long)]
    title: Option<String>,
    #[command(flatten)]
    pick: Pick,
    /// A lesson, in place of INPUT
    #[arg(long, value_name = "ID", group = "document")]
    lesson: Option<String>,
    /// A drill, in place of INPUT
    #[arg(long, value_name = "ID", group = "document")]
    drill: Option<String>,
    /// A demo, in place of INPUT
    #[arg(long, value_name = "ID", group = "document")]
    demo: Option<String>,
    /// Take the lesson, drill or demo from this folder
    #[arg(long, value_name = "DIR", requires = "document", conflicts_with_all = FOR_PROGRAMS)]
    pack: Option<PathBuf>,
    /// The language in which it shows its queries [default: sql]
    #[arg(long, requires = "document", conflicts_with_all = FOR_PROGRAMS)]
    lang: Option<Form>,
}

impl Export {
    pub(crate) fn execute(&self) -> Result<()> {
        let medium = Medium::of_file(&self.output)?;
        let ids = [&self.lesson, &self.drill, &self.demo];
        let mut handout = match Shelf::ALL.into_iter().zip(ids).find_map(|(shelf, id)| Some((shelf, id.as_ref()?))) {
            Some((shelf, id)) => {
                let document = Pack::open(self.pack.as_deref())?.named(shelf, id)?;
                Handout::of_document(&document, self.lang.unwrap_or_default(), medium)?
            }
            None => {
                let (mut session, program) = self.input.open()?;
                Handout::of_program(
                    &program,
                    &crate::ui::console::queries(&mut session, &program)?,
                    &self.pick,
                    medium,
                )?
            }
        };
        handout.title = self.title.clone().unwrap_or(handout.title);
        inputs::check(&self.output)?;
        handout.save(medium, &self.output)
    }
}

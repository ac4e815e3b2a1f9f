//! Lessons, drills and demos, and what judges and remembers the learner's answers.
//!
//! A [`Pack`] is read from Markdown into [`Document`]s. A front end asks a document to [`Document::show`] a page,
//! which runs its queries, and draws the [`Shown`] parts that come back.

pub(crate) mod grader;
pub(crate) mod marking;
pub(crate) mod pack;
pub(crate) mod page;
pub(crate) mod progress;
pub(crate) mod quiz;
mod show;
mod talk;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
pub(crate) use pack::document::{Ask, Block, Document, Focus, Level, Page, PageKind, View};
pub(crate) use pack::draft::DemoDraft;
pub(crate) use pack::query::Query;
pub(crate) use pack::task::Task;
pub(crate) use page::{Emphasis, Listing, Shown};
pub(crate) use quiz::moment::Moment;
use serde::Deserialize;
pub(crate) use talk::Talk;
use talk::TalkSettings;

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::session::Session;
use pack::files::{self, Content};

/// The version of the format that docs/packs.md describes.
const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shelf {
    Course,
    Drills,
    Demos,
}

pub(crate) struct Pack {
    /// What its progress is kept under. None for the built-in pack.
    pub name: Option<String>,
    pub title: String,
    /// It promises each query in PostgreSQL and MySQL too, and `check` holds it to that.
    pub servers: bool,
    pub talks: IndexMap<String, TalkSettings>,
    folder: Option<PathBuf>,
    /// Holds the tables that any file may use.
    datasets: Session,
    shelves: [Vec<Arc<Document>>; 3],
}

#[derive(Deserialize)]
struct Manifest {
    format: u32,
    name: String,
    title: String,
    #[serde(default)]
    servers: bool,
    #[serde(default)]
    talks: IndexMap<String, TalkSettings>,
}

impl Shelf {
    pub(crate) const ALL: [Self; 3] = [Self::Course, Self::Drills, Self::Demos];

    pub(crate) fn folder(self) -> &'static str {
        ["course", "drills", "demos"][self as usize]
    }

    pub(crate) fn noun(self) -> &'static str {
        ["lesson", "drill", "demo"][self as usize]
    }
}

impl Pack {
    /// One with nothing in it, against which a file of its own is checked.
    fn empty() -> Self {
        let (name, title, talks, folder, shelves) = Default::default();
        Self { name, title, servers: false, talks, folder, datasets: Session::without_files(), shelves }
    }

    fn content(&self) -> Content<'_> {
        self.folder.as_deref().map_or(Content::BuiltIn, Content::Folder)
    }

    /// The documents with these ids, or with none given all of them.
    pub(crate) fn chosen(&self, shelves: &[Shelf], ids: &[String]) -> Result<Vec<Arc<Document>>> {
        if ids.is_empty() {
            return Ok(shelves.iter().flat_map(|shelf| self.shelf(*shelf)).cloned().collect());
        }
        let find = |id: &String| {
            let found = shelves.iter().rev().map(|shelf| self.find(*shelf, id).cloned()).find_or_first(Result::is_ok);
            found.expect("some shelf is asked for")
        };
        ids.iter().unique_by(|id| id.to_lowercase()).map(find).collect()
    }
    /// The pack in `folder`, or the built-in one.
    pub(crate) fn open(folder: Option<&Path>) -> Result<Self> {
        let (pack, faults) = Self::read(folder)?;
        faults.into_iter().next().map_or(Ok(pack), |fault| Err(fault.note("`framewalk check` lists every fault")))
    }

    /// The files that can be read, and the fault in each of the others.
    pub(crate) fn read(folder: Option<&Path>) -> Result<(Self, Vec<Diagnostic>)> {
        let content = folder.map_or(Content::BuiltIn, Content::Folder);
        let manifest = manifest(&content.manifest()?)?;
        let mut session = Session::without_files();
        for path in content.paths("datasets")? {
            session.load(&path.file_stem().unwrap_or_default().to_string_lossy(), &path, &Default::default())?;
        }
        let mut pack = Self {
            name: folder.map(|_| manifest.name),
            title: manifest.title,
            servers: manifest.servers,
            talks: manifest.talks,
            folder: folder.map(Path::to_owned),
            datasets: session.clone(),
            shelves: Default::default(),
        };
        let mut faults = Vec::new();
        for shelf in Shelf::ALL {
            for file in content.documents(shelf.folder())? {
                let document = file.and_then(|file| pack::read::document(&file, shelf, &session, pack.servers));
                faults.extend(
                    document.and_then(|document| pack.add(Document { root: pack.folder.clone(), ..document })).err(),
                );
            }
        }
        pack.shelves[Shelf::Drills as usize].sort_by_key(|drill| drill.about.level);
        if faults.is_empty() {
            faults.extend(pack.talks.keys().filter_map(|id| pack.talk(id).err()));
        }
        Ok((pack, faults))
    }

    fn add(&mut self, document: Document) -> Result<()> {
        if self.find(document.shelf, &document.id).is_ok() {
            let message = format!("another {} has the id `{}`", document.shelf.noun(), document.id);
            return Err(Diagnostic::new(message).at(&document.span).help("rename one of the files"));
        }
        self.shelves[document.shelf as usize].push(Arc::new(document));
        Ok(())
    }

    pub(crate) fn shelf(&self, shelf: Shelf) -> &[Arc<Document>] {
        &self.shelves[shelf as usize]
    }

    pub(crate) fn find(&self, shelf: Shelf, id: &str) -> Result<&Arc<Document>> {
        let documents = self.shelf(shelf);
        documents.iter().find(|document| document.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
            let command = ["learn", "drill", "present"][shelf as usize];
            let ids = documents.iter().map(|document| document.id.as_str());
            let error = Diagnostic::new(format!("there is no {} `{id}`", shelf.noun()));
            let near = crate::diagnostic::closest(id, ids).map(|id| format!("did you mean `{id}`?"));
            error.help(near.unwrap_or_else(|| format!("`framewalk {command} list` names them")))
        })
    }

    /// By its id or, for a name that ends in `.md`, read from that file, which then joins the pack.
    pub(crate) fn named(&mut self, shelf: Shelf, name: &str) -> Result<Arc<Document>> {
        if !name.to_lowercase().ends_with(".md") {
            return self.find(shelf, name).cloned();
        }
        let document =
            pack::read::document(&files::loose(Path::new(name))?, shelf, &Session::without_files(), self.servers)?;
        let document = Arc::new(Document { root: Some(Path::new(name).with_file_name(".")), ..document });
        self.shelves[shelf as usize].insert(0, document.clone());
        Ok(document)
    }

    /// The title of the lesson that teaches a concept, or else the concept's id.
    pub(crate) fn concept_title<'a>(&'a self, concept: &'a str) -> &'a str {
        self.find(Shelf::Course, concept).map_or(concept, |lesson| &lesson.title)
    }
}

fn manifest(file: &Span) -> Result<Manifest> {
    let manifest: Manifest = pack::read::settings(file)?;
    let fault = |message: &str, help: &str| Err(Diagnostic::new(message).at(&file.slice(0..0)).help(help));
    if manifest.format != FORMAT {
        let message = format!("this pack has format {}, and framewalk reads {FORMAT}", manifest.format);
        return fault(&message, "install a newer framewalk");
    }
    if manifest.name.is_empty() || !manifest.name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
        return fault("a pack's name becomes part of a file name", "use only letters, digits, - and _");
    }
    Ok(manifest)
}

/// A seed that is new each second, and short enough to read out to a class.
pub(crate) fn seed_at(seconds: i64) -> u64 {
    fastrand::Rng::with_seed(seconds.unsigned_abs()).u64(..1_000_000)
}

//! The files of a pack for others: the students' edition, which holds no answers, and a whole copy of some parts.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::files::MANIFEST;
use super::markdown::{Element, elements};
use super::{check, read};
use crate::course::grader::Grader;
use crate::course::page::markdown::fenced;
use crate::course::{Block, Document, FORMAT, Pack, Page, Task};
use crate::diagnostic::{Diagnostic, Language, Result, Span};
use crate::io::output_folder::Files;
use crate::parallel;

impl Pack {
    /// These documents as they are, with the datasets and the images that they use.
    pub(crate) fn copy(&self, documents: &[Arc<Document>]) -> Result<Files> {
        self.files(documents.iter().map(|document| (&**document, document.span.whole_text().to_owned())).collect())
    }

    /// The same for students. Each exercise has practice tables in place of its answers.
    pub(crate) fn edition(&self, documents: &[Arc<Document>]) -> Result<Files> {
        let texts: Vec<String> =
            parallel::map_queries(documents, |document| self.for_students(document)).into_iter().try_collect()?;
        let tasks = documents.iter().flat_map(|document| document.pages.iter().filter_map(Page::task));
        let answers = tasks.flat_map(answers).collect_vec();
        for (document, text) in documents.iter().zip(texts.iter().map(|text| squeezed(text))) {
            if let Some((answer, _)) = answers.iter().find(|(_, answer)| text.contains(answer)) {
                let error =
                    Diagnostic::new(format!("the {} `{}` shows this solution", document.shelf.noun(), document.id));
                return Err(error.at(answer).help("take it out there, or name the problems to give out with --only"));
            }
        }
        self.files(documents.iter().map(|document| &**document).zip(texts).collect())
    }

    fn files(&self, texts: Vec<(&Document, String)>) -> Result<Files> {
        let (name, title) = (self.name.as_deref().unwrap_or("homework"), toml::Value::from(&*self.title));
        let manifest = format!("format = {FORMAT}\nname = \"{name}\"\ntitle = {title}\nservers = {}\n", self.servers);
        let mut files = Files::from([(MANIFEST.into(), manifest.into_bytes())]);
        let content = self.content();
        for path in content.paths("datasets")? {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            let names =
                |text: &str| text.to_lowercase().split(|c: char| !c.is_alphanumeric() && c != '_').contains(&&*name);
            if texts.iter().any(|(_, text)| names(text)) {
                files.insert(Path::new("datasets").join(path.file_name().unwrap_or_default()), content.bytes(&path)?);
            }
        }
        for (document, text) in texts {
            for (element, _) in elements(&Span::source("", &text, Language::Sql)) {
                if let Element::Image { address, .. } = element {
                    files.extend(document.image(&address).ok());
                }
            }
            files.insert(document.path(), text.into_bytes());
        }
        Ok(files)
    }

    /// It is read back and checked, so each solution passes on the practice tables.
    fn for_students(&self, document: &Document) -> Result<String> {
        let text = without_answers(document)?;
        let file = Span::source(&document.path().to_string_lossy(), &text, Language::Sql);
        let in_edition = |error: Diagnostic| error.note("that is in the students' edition, which has no solutions");
        let edition = read::document(&file, document.shelf, &self.datasets, self.servers).map_err(in_edition)?;
        check::findings(self, &edition).faults.into_iter().next().map_or(Ok(()), |fault| Err(in_edition(fault)))?;
        for (task, own) in
            document.pages.iter().zip(&edition.pages).filter_map(|(page, own)| page.task().zip(own.task()))
        {
            check::solutions_pass(task, &Grader::new(own)?)?;
        }
        Ok(text)
    }
}

impl Document {
    /// Its place in a pack.
    pub(crate) fn path(&self) -> PathBuf {
        Path::new(self.shelf.folder()).join(Path::new(self.span.source_name()).file_name().unwrap_or_default())
    }
}

fn squeezed(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect::<String>().trim_end_matches(';').to_owned()
}

/// Each solution's place, and its text.
fn answers(task: &Task) -> impl Iterator<Item = (&Span, String)> {
    task.solutions().flat_map(|solution| &solution.versions).map(|version| (version, squeezed(version.text())))
}

fn without_answers(document: &Document) -> Result<String> {
    let text = document.span.whole_text();
    let elements = elements(&Span::source("", text, Language::Sql));
    let heading = |(element, span): &(Element, Span)| match element {
        Element::Heading(level, title) => Some((span.range().start, *level, read::kind_and_detail(title).0)),
        _ => None,
    };
    let headings = elements.iter().filter_map(heading).collect_vec();
    let is_toml = |element: &Element| matches!(element, Element::Code(words, _) if words.starts_with("toml"));
    let settings = elements.iter().filter(|(element, _)| is_toml(element)).map(|(_, span)| span.range()).collect_vec();
    let comments = text.match_indices("<!--").filter(|(at, _)| {
        !elements.iter().any(|(element, span)| {
            matches!(element, Element::Code(..) | Element::Table(_)) && span.range().contains(at)
        })
    });
    let comments = comments.filter_map(|(at, _)| Some(at..at + text[at..].find("-->")? + "-->".len())).collect_vec();
    let kept = |range: Range<usize>, is_exercise: bool| {
        let is_cut =
            |at: usize| comments.iter().chain(settings.iter().filter(|_| is_exercise)).any(|cut| cut.contains(&at));
        let own: String =
            text[range.clone()].char_indices().filter(|(at, _)| !is_cut(range.start + at)).map(|(_, c)| c).collect();
        own.trim_end().to_owned()
    };
    let (mut sections, mut tasks) = (Vec::new(), document.pages.iter().filter_map(Page::task));
    let (mut exercise, mut hints): (Option<(&Task, Grader)>, usize) = (None, 0);
    for (at, (start, level, kind)) in headings.iter().enumerate() {
        let next = headings.get(at + 1);
        if *level <= 2 {
            let task = (*level == 2 && kind == "exercise").then(|| tasks.next()).flatten();
            (exercise, hints) = (task.map(|task| Grader::new(task).map(|grader| (task, grader))).transpose()?, 0);
        }
        let own = kept(*start..next.map_or(text.len(), |next| next.0), exercise.is_some());
        match (&exercise, kind.as_str()) {
            (Some((task, _)), _) if *level == 2 => sections.extend([own, fenced("toml", task.for_students.trim_end())]),
            (Some((task, grader)), "hint") => {
                let solves =
                    |query: &crate::course::Query| grader.passes(&query.written(Default::default())).unwrap_or(false);
                let gives_away = task.hints[hints].iter().filter_map(Block::query).any(solves)
                    || answers(task).any(|(_, answer)| squeezed(&own).contains(&answer));
                sections.extend((!gives_away).then_some(own));
                hints += 1;
            }
            (Some(_), "starter") | (None, "why") => sections.push(own),
            _ => sections.extend((*level <= 2).then_some(own)),
        }
        if let Some((_, grader)) = exercise.as_ref().filter(|_| next.is_none_or(|next| next.1 <= 2)) {
            sections.extend(["### Practice".to_owned(), fenced("json", &grader.practice()?)]);
        }
    }
    Ok(sections.join("\n\n") + "\n")
}

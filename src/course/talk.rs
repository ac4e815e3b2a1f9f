//! Demos that are shown one after another, with their timings and the homework that follows.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::page::markdown::line;
use super::{Document, Pack, Shelf, Shown};
use crate::diagnostic::{Diagnostic, Form, Language, Result, Span};

/// As `pack.toml` lists it.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TalkSettings {
    pub title: String,
    pub demos: Vec<String>,
    /// The ids of drills.
    pub homework: Vec<String>,
}

pub(crate) struct Talk {
    pub id: String,
    pub title: String,
    /// There is at least one. The homework is a last one.
    pub demos: Vec<Arc<Document>>,
}

impl Pack {
    /// The demo with this id alone, or else the pack's talk.
    pub(crate) fn talk(&self, id: &str) -> Result<Talk> {
        let demo = self.find(Shelf::Demos, id);
        let Some(listed) = self.talks.get(id).filter(|_| demo.is_err()) else {
            return demo.map(|demo| Talk { id: demo.id.clone(), title: demo.title.clone(), demos: vec![demo.clone()] });
        };
        let in_talk = |error: Diagnostic| error.note(format!("the talk `{id}` in pack.toml names it"));
        let find =
            |shelf, ids: &[String]| ids.iter().map(|id| self.find(shelf, id).cloned()).collect::<Result<Vec<_>>>();
        let mut demos = find(Shelf::Demos, &listed.demos).map_err(in_talk)?;
        let homework = find(Shelf::Drills, &listed.homework).map_err(in_talk)?;
        if !homework.is_empty() {
            let items = homework.iter().map(|drill| format!("- {} (`{}`)", line(&drill.title), drill.id)).join("\n");
            let file = Span::source("homework", &format!("# Homework\n\n{items}\n"), Language::Sql);
            demos.push(Arc::new(super::pack::read::document(&file, Shelf::Demos, &self.datasets, false)?));
        }
        if demos.is_empty() {
            return Err(Diagnostic::new(format!("the talk `{id}` has no demos"))
                .help("list their ids, as demos = [\"a\", \"b\"]"));
        }
        Ok(Talk {
            id: id.to_owned(),
            title: if listed.title.is_empty() { id } else { &listed.title }.to_owned(),
            demos,
        })
    }

    /// Joins demos, files and talks to one talk, and gives its id.
    pub(crate) fn join(&mut self, names: &[String]) -> Result<String> {
        let mut joined = TalkSettings { title: self.title.clone(), ..TalkSettings::default() };
        for name in names {
            match self.talks.get(name).cloned().filter(|_| self.find(Shelf::Demos, name).is_err()) {
                Some(_) if names.len() == 1 => return Ok(name.clone()),
                Some(talk) => {
                    joined.demos.extend(talk.demos);
                    joined.homework.extend(talk.homework);
                }
                None => joined.demos.push(self.named(Shelf::Demos, name)?.id.clone()),
            }
        }
        let id = joined.demos.join(" ");
        if names.len() > 1 {
            self.talks.insert(id.clone(), joined);
        }
        Ok(id)
    }
}

impl Talk {
    /// The minute at which a demo is to start.
    pub(crate) fn start_of(&self, demo: usize) -> u64 {
        self.demos[..demo].iter().map(|demo| u64::from(demo.about.minutes)).sum()
    }

    pub(crate) fn minutes(&self) -> u64 {
        self.start_of(self.demos.len())
    }

    /// The timetable, and each demo with its answers and notes.
    pub(crate) fn script(&self, form: Form) -> Result<Vec<Shown>> {
        let mut shown = Vec::new();
        if self.demos.len() > 1 {
            let item = |(at, demo): (usize, &Arc<Document>)| {
                let start = (self.minutes() > 0).then(|| format!("Minute {}: ", self.start_of(at)));
                Shown::pieces("- ", [(&(start.unwrap_or_default() + &demo.title), super::Emphasis::Plain)])
            };
            shown.extend(
                [Shown::Heading(self.title.clone())].into_iter().chain(self.demos.iter().enumerate().map(item)),
            );
        }
        self.demos.iter().try_for_each(|demo| demo.whole(form).map(|own| shown.extend(own))).map(|()| shown)
    }
}

//! The course's table of contents.

pub(crate) mod exercise;
pub(crate) mod lesson;
pub(crate) mod question;
pub(crate) mod welcome;

use std::sync::Arc;

use ratatui::layout::Rect;

use super::shell::{Binding, Context, Input, Next, Screen};
use super::widgets::{Canvas, Item, Menu, menu};
use crate::course::{Document, Pack, Shelf};
use crate::diagnostic::Result;
use lesson::Lesson;
use welcome::Welcome;

pub(crate) struct Contents {
    pack: Arc<Pack>,
    menu: Menu,
    /// The lesson of the bookmark that the cursor last followed.
    followed: Option<String>,
    welcome: Welcome,
}

impl Contents {
    pub(crate) fn new(context: &mut Context) -> Result<Self> {
        let mut contents =
            Self { pack: context.pack()?, menu: Menu::default(), followed: None, welcome: Welcome::default() };
        contents.follow_bookmark(context);
        Ok(contents)
    }

    fn follow_bookmark(&mut self, context: &Context) -> bool {
        let lesson = context.progress.bookmark.as_ref().map(|bookmark| bookmark.lesson.clone());
        let moved = std::mem::replace(&mut self.followed, lesson.clone()) != lesson;
        let at = self.pack.shelf(Shelf::Course).iter().position(|own| Some(&own.id) == lesson.as_ref());
        self.menu.chosen = at.filter(|_| moved).unwrap_or(self.menu.chosen);
        moved
    }
}

impl Screen for Contents {
    fn keys(&self, context: &Context) -> Vec<Binding> {
        menu::tab_keys(context)
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        if Welcome::is_due(context) {
            return self.welcome.update(input, context);
        }
        self.follow_bookmark(context);
        let lessons = self.pack.shelf(Shelf::Course);
        let open = |at: usize, context: &mut Context| Ok(Next::open(Lesson::open(&self.pack, &lessons[at], context)));
        self.menu.update_screen(input, lessons.len(), context, open)
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        if Welcome::is_due(context) {
            return self.welcome.draw(canvas, area);
        }
        let (lessons, progress) = (self.pack.shelf(Shelf::Course), &context.progress);
        let finished = |lesson: &Document| progress.finished.contains(&lesson.id);
        let done = lessons.iter().filter(|lesson| finished(lesson)).count();
        let words = match progress.bookmark {
            _ if lessons.is_empty() => "This pack has no lessons.",
            Some(_) => "Enter goes on where you stopped. Any lesson can be skipped to, or done again.",
            None => "Each lesson takes about five minutes. Take them in order, or skip to any.",
        };
        canvas.introduce(&mut area, &self.pack.title, &format!("{done} of {} done", lessons.len()), words);
        let item = |(number, lesson): (usize, &Arc<Document>)| {
            let bookmark = progress.bookmark.as_ref().filter(|bookmark| bookmark.lesson == lesson.id);
            let skipped = lesson.exercise_pages().any(|page| !progress.has_passed(&lesson.key(page)));
            let begun = lesson.exercise_pages().any(|page| progress.exercises.contains_key(&lesson.key(page)));
            let aside = match bookmark {
                Some(bookmark) if bookmark.page > 0 => format!("go on at page {}", bookmark.page + 1),
                Some(_) => "next".to_owned(),
                None if (finished(lesson) || begun) && skipped => "exercise not passed".to_owned(),
                None => String::new(),
            };
            Item::new(format!("{number:>2} {}", lesson.marked_title()), aside).marked(finished(lesson), begun)
        };
        self.menu.draw((1..).zip(lessons).map(item).collect(), canvas, area);
    }

    fn settle(&mut self, context: &mut Context) -> bool {
        self.follow_bookmark(context)
    }
}

//! A talk before a room: its script, slide by slide, and a workbench for each "what if".

use std::time::Duration;

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::slide::{Cue, Slide};
use super::speaker::Prompt;
use crate::course::{Document, Shown, Talk};
use crate::diagnostic::Result;
use crate::io::data_folder::Saved;
use crate::ui::tui::shell::keys::{self, BACK, FORTH, LEFT, PAGE_DOWN, PAGE_UP, RIGHT, bind, c};
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next, Screen};
use crate::ui::tui::widgets::{Canvas, cut_bottom, shown, theme};
use crate::ui::tui::workbench::Workbench;

/// What a clicker sends.
const CLICKER: Binding =
    bind("PgUp PgDn", "", "the slide before, the next slide", &[(PAGE_UP, BACK), (PAGE_DOWN, FORTH)]);
const NEXT: Binding = bind(
    "space",
    "next",
    "reveal the result, or go on (also → l Enter)",
    &[(c(' '), FORTH), (RIGHT, FORTH), (c('l'), FORTH), (keys::ENTER.0, FORTH)],
);
const SCRIPT: &[Binding] = &[
    bind("←", "back", "the slide before (also h)", &[(LEFT, BACK), (c('h'), BACK)]),
    CLICKER,
    bind("↑↓", "", "move among the rows, or scroll (also k j)", keys::UPRIGHT),
    bind("Home End", "", "the first slide, the last (also g G)", keys::ENDS),
    bind(
        "w",
        "what if",
        "open the workbench here, as you left it. Any of its keys opens it afresh",
        &[(c('w'), Action::Explore)],
    ),
    bind("N", "notes", "show or hide the speaker's notes", &[(c('N'), Action::Notes)]),
    keys::LANGUAGE.hinted(""),
    keys::HELP,
    keys::CLOSE.hinted("demos"),
];
const TO_SCRIPT: Binding = bind("Esc", "script", "go back to the script", &[keys::ESCAPE]);

pub(crate) struct Presenter {
    talk: Talk,
    /// For the speaker's own terminal.
    prompt: Saved<Prompt>,
    began: i64,
    places: Vec<Cue>,
    at: usize,
    slide: Slide,
    /// The last "what if" on this slide. Nothing that is done in it touches the script.
    what_if: Option<Box<Workbench>>,
    off_script: bool,
    shows_notes: bool,
}

impl Presenter {
    /// Opens where this talk was left, if it was the last one shown and is not over.
    pub(crate) fn open(talk: Talk, context: &mut Context) -> Self {
        let places = Cue::all(&talk);
        let left = context.last_slide.take().filter(|(id, at)| *id == talk.id && at + 1 < places.len());
        let at = left.map_or(0, |(_, at)| at);
        let (slide, prompt) = (Slide::new(&talk.demos[places[at].demo], places[at], context), Prompt::open(context));
        let mut presenter = Self {
            talk,
            prompt,
            began: context.now,
            places,
            at,
            slide,
            what_if: None,
            off_script: false,
            shows_notes: false,
        };
        presenter.note_place(context);
        presenter
    }

    fn demo(&self) -> &Document {
        &self.talk.demos[self.places[self.at].demo]
    }

    /// Such as `3/12`, counted in pages.
    fn count(&self) -> String {
        let pages = |places: &[Cue]| places.iter().filter(|place| !place.revealed).count();
        format!("{}/{}", pages(&self.places[..=self.at]), pages(&self.places))
    }

    fn note_place(&mut self, context: &mut Context) {
        context.last_slide = Some((self.talk.id.clone(), self.at));
        let (place, demo, form) = (self.places[self.at], self.demo(), context.form());
        let planned =
            (demo.about.minutes > 0).then(|| (self.talk.start_of(place.demo), self.talk.start_of(place.demo + 1)));
        let page = &demo.pages[place.page];
        let mut prompt =
            Prompt { title: page.subject(), count: self.count(), began: self.began, planned, lines: Vec::new() };
        prompt.add("Notes", &demo.show(&page.notes, form));
        prompt.add("The answer", &self.slide.answer());
        if let Some(next) = self.places[self.at + 1..].iter().find(|next| !next.revealed) {
            let (demo, page) = (&self.talk.demos[next.demo], &self.talk.demos[next.demo].pages[next.page]);
            prompt
                .add("The next slide", &[vec![Shown::plain(&page.subject())], demo.pose(&page.blocks, form)].concat());
        }
        self.prompt.change(move |own| own.clone_from(&prompt));
    }

    fn go_to(&mut self, at: usize, context: &mut Context) {
        if at >= self.places.len() {
            context.notice = "That was the last slide.".to_owned();
            self.off_script = false;
            return;
        }
        (self.at, self.what_if, self.off_script) = (at, None, false);
        self.slide = Slide::new(self.demo(), self.places[at], context);
        self.note_place(context);
    }

    fn workbench(&self) -> Option<&Workbench> {
        self.what_if.as_deref().filter(|_| self.off_script)
    }

    fn fresh_workbench(&mut self, context: &Context) -> Result<&mut Workbench> {
        let workbench = self.slide.workbench(self.demo(), self.places[self.at], context)?;
        self.off_script = true;
        Ok(self.what_if.insert(Box::new(workbench)))
    }

    fn follow_script(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        match input {
            Input::Action(Action::Back) if !self.shows_notes => return Ok(Next::Close),
            Input::Action(Action::Back | Action::Notes) => self.shows_notes = !self.shows_notes,
            Input::Action(Action::Home) => self.go_to(0, context),
            Input::Action(Action::End) => self.go_to(self.places.len() - 1, context),
            Input::Action(Action::Translate) => {
                context.switch_form();
                self.go_to(self.at, context);
            }
            Input::Action(Action::Explore) if self.what_if.is_some() => self.off_script = true,
            Input::Action(Action::Explore) => drop(self.fresh_workbench(context)?),
            Input::Action(Action::Up | Action::Down) | Input::Click(_) => self.slide.point(input, context)?,
            Input::Action(_) | Input::Paste(_) => return self.fresh_workbench(context)?.update(input, context),
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn draw_notes(&self, context: &Context, canvas: &mut Canvas, area: &mut Rect) {
        let mut notes = self.demo().show(&self.demo().pages[self.places[self.at].page].notes, context.form());
        notes.extend(notes.is_empty().then(|| Shown::words("This page has none.")));
        let rule = Line::styled(format!("── Notes {}", "─".repeat(area.width.into())), theme::WARNING);
        let mut lines = vec![rule];
        lines.extend(notes.iter().flat_map(|part| shown::lines(part, area.width)));
        let height = lines.len().min(usize::from(area.height) / 2);
        canvas.put_all(&mut cut_bottom(area, height), lines);
    }
}

impl Screen for Presenter {
    fn keys(&self, context: &Context) -> Vec<Binding> {
        match self.workbench() {
            Some(workbench) if workbench.is_stepping() => {
                let mut keys = workbench.keys(context);
                keys.iter_mut().filter(|key| ["Esc", "q"].contains(&key.label)).for_each(|key| key.hint = "");
                [vec![CLICKER], keys, vec![TO_SCRIPT]].concat()
            }
            Some(workbench) => workbench.keys(context),
            None => {
                let hides = self.places.get(self.at + 1).is_some_and(|next| next.revealed);
                let tools = keys::STEPPING.iter().map(|key| key.hinted(""));
                [if hides { NEXT.hinted("reveal") } else { NEXT }].iter().chain(SCRIPT).copied().chain(tools).collect()
            }
        }
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        match (input, self.what_if.as_mut().filter(|_| self.off_script)) {
            // A clicker that is pressed too often must not leave the demo.
            (Input::Action(Action::Page(by)), _) => self.go_to(self.at.saturating_add_signed(by), context),
            (Input::Action(Action::Back | Action::Quit), Some(workbench)) if workbench.is_stepping() => {
                workbench.pause();
                self.off_script = false;
            }
            (_, Some(workbench)) => return workbench.update(input, context),
            (_, None) => return self.follow_script(input, context),
        }
        Ok(Next::Stay)
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        let page = self.places[self.at].page;
        let count = self.count();
        if let Some(workbench) = self.workbench() {
            canvas.banner(&mut area, Span::styled("What if…", theme::WARNING), &count);
            return workbench.draw(context, canvas, area);
        }
        canvas.banner(&mut area, Span::raw(self.demo().pages[page].subject()), &count);
        if self.shows_notes {
            self.draw_notes(context, canvas, &mut area);
        }
        self.slide.draw(context, canvas, area);
    }

    fn is_projected(&self) -> bool {
        true
    }

    fn help(&self, context: &Context) -> Vec<(&'static str, Vec<Binding>)> {
        match self.workbench() {
            Some(workbench) => [vec![("In a what if", vec![TO_SCRIPT, CLICKER])], workbench.help(context)].concat(),
            None => vec![("In a demo", [&[NEXT], SCRIPT].concat())],
        }
    }

    fn settle(&mut self, context: &mut Context) -> bool {
        self.what_if.as_mut().is_some_and(|workbench| self.off_script && workbench.settle(context))
    }

    fn pace(&self) -> Option<Duration> {
        self.workbench()?.pace()
    }
}

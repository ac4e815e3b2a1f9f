//! Shows what a file, a pasted table or a page is read as, and takes the names and options that change it.

use std::sync::atomic::Ordering;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{Origin, Recipe};
use crate::diagnostic::{Diagnostic, Result, plural, printable};
use crate::explain::walk::sheet::shortened;
use crate::io::import::problem::Problem;
use crate::io::import::{self, Loaded, OPTIONS, Options};
use crate::plan::same_name;
use crate::ui::tui::shell::job::{self, NOTICEABLE};
use crate::ui::tui::shell::keys::{self, bind};
use crate::ui::tui::shell::{Action, Binding, Input, Job};
use crate::ui::tui::widgets::{Canvas, Drawn, Editor, Pager, PagerLine, code, cut_top, theme, wrapped};
use crate::value::print;
use crate::value::show::pad;

/// The first values are shown only up to this many cells, since Parquet would have to read them all.
const PREVIEW_CELLS: usize = 2_000_000;

/// With the first values of each column of each table.
type Read = (Problem, Vec<Vec<String>>);

pub(crate) struct Review {
    /// Unless the user types another.
    name: String,
    source: Origin,
    options: Editor,
    job: Option<Job<Read>>,
    read: Option<Result<Read>>,
    /// The lines that Tab has still to put in place of the typed one.
    offers: Vec<String>,
    reader: Pager,
    has_warned: bool,
}

impl Review {
    pub(crate) fn new(name: String, source: Origin) -> Self {
        let (job, read, offers, reader) = Default::default();
        let mut review = Self { name, source, options: Editor::new(""), job, read, offers, reader, has_warned: false };
        review.start();
        review
    }

    pub(crate) fn pasted(text: &str, taken: &[String]) -> Self {
        Self::new(
            import::free_name(|name| taken.iter().any(|own| same_name(own, name))),
            Origin::Paste(text.to_owned()),
        )
    }

    fn start(&mut self) {
        let recipe = self.recipe();
        self.job = Some(Job::start(move |flag| {
            let cancel = || if flag.load(Ordering::Relaxed) { Err(Diagnostic::cancelled()) } else { Ok(()) };
            let problem = recipe.read(&cancel)?;
            let first =
                problem.examples[0].tables.iter().map(|(_, loaded)| first_values(loaded)).collect::<Result<_>>()?;
            Ok((problem, first))
        }));
    }

    /// False if nothing is being read.
    pub(crate) fn settle(&mut self) -> bool {
        let Some(job) = &self.job else { return false };
        if let Some(read) = job.take() {
            (self.read, self.job, self.reader) = (Some(read), None, Pager::default());
        }
        true
    }

    pub(crate) fn progress(&self) -> Option<String> {
        let elapsed = self.job.as_ref()?.elapsed();
        (elapsed > NOTICEABLE).then(|| job::progress("reading", elapsed))
    }

    fn recipe(&self) -> Recipe {
        Recipe { name: self.name.clone(), source: self.source.clone(), options: self.options.text() }
    }

    pub(crate) fn accept(&mut self, taken: &[String]) -> Result<(Recipe, Problem)> {
        self.settle();
        match &self.read {
            Some(Ok((problem, _))) if self.job.is_none() => {
                let (example, is_pasted) = (&problem.examples[0], matches!(self.source, Origin::Paste(_)));
                let mut names =
                    example.tables.iter().map(|(name, _)| name).filter(|_| is_pasted && example.expected.is_none());
                // The first Enter only warns.
                if let Some(name) = names.find(|name| taken.iter().any(|own| same_name(own, name)))
                    && !std::mem::replace(&mut self.has_warned, true)
                {
                    return Err(Diagnostic::new(format!(
                        "You have a table `{name}` already. Press Enter again to replace it."
                    )));
                }
                Ok((Recipe { name: example.tables[0].0.clone(), ..self.recipe() }, problem.clone()))
            }
            _ if self.job.is_some() => Err(Diagnostic::new("It is still being read.")),
            _ => Err(Diagnostic::new("It cannot be read like this. Type an option, or press Esc.")),
        }
    }

    /// The typed line with each option that the messages name.
    fn suggested(&self) -> Vec<String> {
        let Some(read) = &self.read else { return Vec::new() };
        let texts = read.as_ref().map_or_else(|error| error.help.clone(), |(problem, _)| notes(problem));
        let options = texts.iter().flat_map(|text| Options::named_in(text)).unique();
        options.map(|option| format!("{} {option}", self.options.text()).trim().to_owned()).collect()
    }

    pub(crate) fn update(&mut self, input: Input, drawn: &Drawn) {
        let before = self.options.text();
        match input {
            Input::Action(Action::Complete) => {
                if self.offers.is_empty() {
                    self.offers = [self.suggested(), vec![before.clone()]].concat();
                }
                self.options.replace(&self.offers.remove(0));
            }
            Input::Action(action) => self.reader.scroll(action, drawn),
            _ => {
                self.options.type_on_one_line(input);
                self.offers.clear();
            }
        }
        if self.options.text() != before {
            self.start();
        }
    }

    pub(crate) fn keys(&self) -> Vec<Binding> {
        let accept = if matches!(self.read, Some(Ok(_))) {
            if self.is_page() { "use this page" } else { "use this table" }
        } else {
            ""
        };
        let offer = if self.offers.is_empty() && self.suggested().is_empty() { "" } else { "try an option" };
        vec![
            bind("Enter", accept, "put this table on the workbench", &[keys::ENTER]),
            bind("Tab", offer, "try an option that a message names; again for the next", &[keys::COMPLETE]),
            bind("↑↓", "", "scroll", keys::UPRIGHT_TYPING),
            keys::PAGES_TYPING,
            keys::HELP_TYPING,
            keys::CLOSE_TYPING,
        ]
    }

    fn is_page(&self) -> bool {
        matches!(&self.source, Origin::Paste(text) if !import::is_table(text))
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, mut area: Rect) {
        let (name, size, lines) = match &self.read {
            None => (&self.name, String::new(), Vec::new()),
            Some(Ok((problem, first))) => {
                let (name, loaded) = &problem.examples[0].tables[0];
                let size = if self.is_page() {
                    plural(problem.examples.len(), "example")
                } else {
                    plural(loaded.table.height(), "row")
                };
                (name, size, tables(problem, first, self.is_page(), area.width))
            }
            Some(Err(error)) => (&self.name, String::new(), refusal(error, area.width)),
        };
        let title = if self.is_page() { "The page is read like this".to_owned() } else { format!("The table {name}") };
        canvas.heading(&mut area, &title, &size);
        code::prompt("Name or options: ", &self.options, canvas, &mut cut_top(&mut area, 2));
        cut_top(&mut area, 1);
        self.reader.draw(canvas, area, lines.into_iter().map(PagerLine::from).collect(), 0..0);
    }
}

fn first_values(loaded: &Loaded) -> Result<Vec<String>> {
    let is_small = loaded.table.height().saturating_mul(loaded.table.fields().len()) <= PREVIEW_CELLS;
    let columns = if is_small { loaded.table.whole()?.columns() } else { Vec::new() };
    Ok(columns
        .iter()
        .map(|column| column.values().take(8).map(|value| print::cell(&value, &column.ty)).join(" · "))
        .collect())
}

fn notes(problem: &Problem) -> Vec<String> {
    problem.examples[0].tables.iter().flat_map(|(_, loaded)| &loaded.notes).chain(&problem.notes).cloned().collect()
}

fn tables(problem: &Problem, first: &[Vec<String>], is_page: bool, width: u16) -> Vec<Line<'static>> {
    let mut lines =
        notes(problem).iter().flat_map(|note| wrapped(&format!("! {note}"), width, theme::WARNING)).collect_vec();
    lines.extend((!lines.is_empty()).then(Line::default));
    for ((name, loaded), first) in problem.examples[0].tables.iter().zip(first) {
        lines.extend(
            is_page.then(|| Line::styled(format!("{name}: {}", plural(loaded.table.height(), "row")), theme::KEY)),
        );
        lines.extend(columns(loaded, first, width));
        lines.extend(is_page.then(Line::default));
    }
    let expected =
        problem.examples[0].expected.iter().map(|expected| crate::ui::assist::problem::side_by_side(expected, None));
    lines.extend(expected.flat_map(|part| crate::ui::tui::widgets::shown::lines(&part, width)));
    lines
}

fn columns(loaded: &Loaded, first: &[String], width: u16) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let fields = loaded.table.fields();
    let cells = fields.iter().map(|field| [printable(&field.name), printable(&field.ty.to_string())]).collect_vec();
    let widths =
        [0, 1].map(|at| cells.iter().map(|row| row[at].width()).fold(2, usize::max).min(usize::from(width) / 3));
    let room = usize::from(width) - widths[0] - widths[1] - 4;
    for (at, [name, ty]) in cells.iter().enumerate() {
        let cell = |text: &str, width, style| Span::styled(pad(&shortened(text, width), width + 2, false), style);
        let values = shortened(&printable(first.get(at).map_or("", String::as_str)), room);
        let (name, ty) = (cell(name, widths[0], theme::STRONG), cell(ty, widths[1], theme::CODE));
        lines.push(Line::from_iter([name, ty, Span::styled(values, theme::FAINT)]));
    }
    lines
}

fn refusal(error: &Diagnostic, width: u16) -> Vec<Line<'static>> {
    let all = OPTIONS.iter().map(|(name, value, _)| format!("--{name}={value}")).join("  ");
    let mut lines = wrapped(&format!("✗ {}", error.message), width, theme::ERROR);
    lines.extend(error.help.iter().flat_map(|help| wrapped(help, width, Style::new())));
    [lines, vec![Line::default()], wrapped(&all, width, theme::FAINT)].concat()
}

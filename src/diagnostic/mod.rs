//! Errors as small lessons: what is wrong, where it was typed, and the way out.

pub(crate) mod exception;
mod form;
mod kind;
mod span;

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
pub(crate) use form::Form;
#[cfg(feature = "internal")]
pub(crate) use kind::ERROR_KINDS;
pub(crate) use kind::ErrorKind;
pub(crate) use span::{CELL_MARK, DialectName, Language, Span};

pub(crate) type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// Why framewalk gives no answer. Boxed, so that a `Result` stays small.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic(Box<Report>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub message: String,
    pub span: Span,
    /// The reason, printed under the caret.
    pub label: String,
    pub help: Vec<String>,
    pub notes: Vec<String>,
    /// Where the way out is certain: each stretch of the text, and what should take its place.
    pub edits: Vec<(Span, String)>,
    pub kind: Option<ErrorKind>,
    /// For a name that is unknown: that name.
    pub unknown: Option<String>,
    /// The class of exception that a Python program meets it as.
    pub exception: Option<exception::ExceptionKind>,
    /// The fault is framewalk's: the real engine would answer.
    pub unsupported: bool,
    /// The row at which a computation failed, until the engine has put that into words.
    pub row: Option<usize>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Report { message: message.into(), ..Report::default() }))
    }

    /// What the real engine has and framewalk lacks.
    pub(crate) fn unsupported(construct: impl fmt::Display) -> Self {
        let mut error = Self::new(format!("framewalk does not support {construct}"));
        error.0.unsupported = true;
        error
    }

    pub(crate) fn cancelled() -> Self {
        Self::new("cancelled").kind(ErrorKind::Cancelled)
    }

    /// Places the error, unless it already has a more exact place.
    pub(crate) fn at(mut self, span: &Span) -> Self {
        if !self.span.is_known() {
            self.0.span = span.clone();
        }
        self
    }

    /// Places the error in a file, from which the text that it is about was taken.
    pub(crate) fn placed(mut self, span: &Span) -> Self {
        if !self.span.shares_source(span) {
            self.0.span = span.locate(&self.span).unwrap_or_else(|| span.clone());
        }
        self
    }

    pub(crate) fn label(mut self, label: impl Into<String>) -> Self {
        self.0.label = label.into();
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help.push(help.into());
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Edits come in the order of the text, and do not overlap.
    pub(crate) fn mend(mut self, span: &Span, text: impl Into<String>) -> Self {
        self.0.edits.push((span.clone(), text.into()));
        self
    }

    /// The text of `part` with the edits made. None if there are none, or they are for another text.
    pub(crate) fn mended_part(&self, part: &Span) -> Option<String> {
        let (text, mut mended, mut done) = (part.whole_text(), String::new(), part.range().start);
        for (span, new) in &self.edits {
            (span.whole_text() == text).then_some(())?;
            mended.extend([text.get(done..span.range().start)?, new]);
            done = span.range().end;
        }
        Some(mended + text.get(done..part.range().end)?).filter(|_| !self.edits.is_empty())
    }

    pub(crate) fn without_notes(mut self) -> Self {
        self.0.notes.clear();
        self
    }

    /// For an error whose first advice would mislead.
    pub(crate) fn without_advice(mut self) -> Self {
        self.0.help.clear();
        self.without_notes()
    }

    pub(crate) fn kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = Some(kind);
        self
    }

    /// For a fault that the real engine has no name for here, or one that depends on more than we know.
    pub(crate) fn without_kind(mut self) -> Self {
        self.0.kind = None;
        self
    }
    pub(crate) fn exception(mut self, kind: exception::ExceptionKind) -> Self {
        self.0.exception = Some(kind);
        self
    }

    pub(crate) fn unknown(mut self, kind: ErrorKind, name: &str) -> Self {
        self.0.unknown = Some(name.to_owned());
        self.kind(kind)
    }

    pub(crate) fn in_row(mut self, row: Option<usize>) -> Self {
        self.0.row = row;
        self
    }

    /// Offers the name that the user most likely meant, or else lists the `known` ones.
    pub(crate) fn suggest<'a>(self, typed: &str, kind: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match closest(typed, known.iter().copied()) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if known.is_empty() || known.len() > 40 => self,
            None => self.help(format!("the {kind} are {}", known.join(", "))),
        }
    }

    /// Front ends call `plan::dialect::render`, which adds the engine's name for it.
    pub(crate) fn render(&self, colour: bool) -> String {
        let mut group = annotate_snippets::Group::with_title(Level::ERROR.primary_title(&self.message));
        if self.span.is_known() {
            let (name, range) = (self.span.source_name(), self.span.range());
            let (path, shown) = match self.span.cell() {
                Some((number, cell)) => (format!("{name}, cell {number}"), cell.range()),
                None => (name.to_owned(), 0..self.span.whole_text().len()),
            };
            let caret =
                AnnotationKind::Primary.span(range.start - shown.start..range.end - shown.start).label(&self.label);
            group = group.element(Snippet::source(&self.span.whole_text()[shown]).path(path).annotation(caret));
        }
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };

        let help = self.help.iter().map(|text| ("help", text));
        let notes = self.notes.iter().map(|text| ("note", text));
        // The renderer leaves some of the marks of direction in the user's line.
        let harmless = |c: char| if steers_terminal(c) && !c.is_control() { '\u{fffd}' } else { c };
        help.chain(notes).fold(renderer.render(&[group]).chars().map(harmless).collect(), |text, (level, line)| {
            let lines: Vec<String> = line.lines().map(printable).collect();
            format!("{text}\n{level}: {}", lines.join("\n      "))
        })
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}

impl From<polars::error::PolarsError> for Diagnostic {
    fn from(error: polars::error::PolarsError) -> Self {
        Self::new(error.to_string())
    }
}

/// The known name that is within a few slips of the finger from `typed`.
pub(crate) fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let slips = |name: &str| strsim::damerau_levenshtein(&typed, &name.to_lowercase());
    known.into_iter().min_by_key(|name| slips(name)).filter(|name| slips(name) <= (typed.chars().count() + 1) / 3)
}

/// Whether a terminal acts on the character: a control character, or one that sets the direction of the text after it.
pub(crate) fn steers_terminal(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with each character that would steer a terminal spelt out.
pub(crate) fn printable(text: &str) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut safe, c| {
        if steers_terminal(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
        safe
    })
}

/// "1 row", "2 rows".
pub(crate) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

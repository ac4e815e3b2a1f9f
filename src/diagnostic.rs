//! Errors as small lessons: what is wrong, where it was typed, and the way out.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub(crate) type Result<T, E = Diagnostic> = std::result::Result<T, E>;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, serde::Serialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub(crate) enum Language {
    #[default]
    Sql,
    PySpark,
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.pick("SQL", "PySpark"))
    }
}

impl Language {
    pub(crate) fn other(self) -> Self {
        self.pick(Self::PySpark, Self::Sql)
    }

    /// Chooses between two spellings of the same thing.
    pub(crate) fn pick<T>(self, sql: T, pyspark: T) -> T {
        match self {
            Self::Sql => sql,
            Self::PySpark => pyspark,
        }
    }
}

/// A text that the user gave: a file, a REPL entry, the editor's contents.
#[derive(Debug, Default)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    /// A program put it together, as with an f-string, so an edit to it is no edit to what the user typed.
    built: bool,
}

/// A stretch of a [`Source`]. It holds on to the source, because a variable outlives the entry that defined it.
///
/// All spans are equal, so that two expressions are equal wherever they were typed.
#[derive(Clone, Default)]
pub(crate) struct Span {
    source: Option<Arc<Source>>,
    start: usize,
    end: usize,
    /// The language of this stretch: SQL inside `spark.sql("...")` is SQL.
    pub language: Language,
}

impl Span {
    /// The whole of a new source.
    pub(crate) fn source(name: &str, text: &str, language: Language) -> Self {
        Self::of(Source { name: name.to_owned(), text: text.to_owned(), built: false }, language)
    }

    /// The whole of a text that a program put together.
    pub(crate) fn built(name: &str, text: &str, language: Language) -> Self {
        Self::of(Source { name: name.to_owned(), text: text.to_owned(), built: true }, language)
    }

    fn of(source: Source, language: Language) -> Self {
        Self { start: 0, end: source.text.len(), source: Some(Arc::new(source)), language }
    }

    /// Whether it stands in a text that the user can edit.
    pub(crate) fn is_typed(&self) -> bool {
        self.source.as_ref().is_some_and(|source| !source.built)
    }

    /// The part at `range`, counted in bytes from this span's start.
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let at = |offset: usize| self.whole_text().floor_char_boundary((self.start + offset).min(self.end));
        Self { start: at(range.start), end: at(range.end.max(range.start)), ..self.clone() }
    }

    /// The least span that covers both, or this one if they lie in different sources.
    pub(crate) fn to(&self, other: &Self) -> Self {
        match self.source {
            None => other.clone(),
            Some(_) if !self.shares_source(other) => self.clone(),
            Some(_) => Self { start: self.start.min(other.start), end: self.end.max(other.end), ..self.clone() },
        }
    }

    pub(crate) fn in_language(mut self, language: Language) -> Self {
        self.language = language;
        self
    }

    pub(crate) fn shares_source(&self, other: &Self) -> bool {
        matches!((&self.source, &other.source), (Some(a), Some(b)) if Arc::ptr_eq(a, b))
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.shares_source(other) && self.start <= other.start && other.end <= self.end
    }

    pub(crate) fn is_known(&self) -> bool {
        self.source.is_some()
    }

    pub(crate) fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub(crate) fn text(&self) -> &str {
        &self.whole_text()[self.range()]
    }

    /// The text with each run of white space as one space, for quoting in a sentence.
    pub(crate) fn one_line(&self) -> String {
        self.text().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn source_name(&self) -> &str {
        self.source.as_ref().map_or("", |source| &source.name)
    }

    pub(crate) fn whole_text(&self) -> &str {
        self.source.as_ref().map_or("", |source| &source.text)
    }
}

impl PartialEq for Span {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.range())
    }
}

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
    /// Spark's name for the same error, such as `DIVIDE_BY_ZERO`.
    pub class: Option<&'static str>,
    /// The class of exception that a Python program meets it as.
    pub exception: Option<crate::exception::ExceptionKind>,
    /// The fault is framewalk's: Spark would answer.
    pub unsupported: bool,
    /// The row at which a computation failed, until the engine has put that into words.
    pub row: Option<usize>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Report { message: message.into(), ..Report::default() }))
    }

    /// Valid Spark that framewalk lacks.
    pub(crate) fn unsupported(construct: impl fmt::Display) -> Self {
        let mut error = Self::new(format!("framewalk does not support {construct}"));
        error.0.unsupported = true;
        error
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
        let inner = std::mem::replace(&mut self.0.span, span.clone());
        match span.whole_text()[span.start..].find(inner.whole_text()).filter(|_| inner.is_known()) {
            _ if inner.shares_source(span) => self.0.span = inner,
            Some(at) => {
                (self.0.span.start, self.0.span.end) = (span.start + at + inner.start, span.start + at + inner.end)
            }
            None => {}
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

    pub(crate) fn class(mut self, class: &'static str) -> Self {
        self.0.class = Some(class);
        self
    }

    /// For a fault to which Spark gives no name, or one that depends on more than we know.
    pub(crate) fn without_class(mut self) -> Self {
        self.0.class = None; self }
    pub(crate) fn exception(mut self, kind: crate::exception::ExceptionKind) -> Self {
        self.0.exception = Some(kind);
        self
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

    pub(crate) fn render(&self, colour: bool) -> String {
        let mut group = annotate_snippets::Group::with_title(Level::ERROR.primary_title(&self.message));
        if let Some(source) = &self.span.source {
            let caret = AnnotationKind::Primary.span(self.span.range()).label(&self.label);
            group = group.element(Snippet::source(&source.text).path(&source.name).annotation(caret));
        }
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let class = self.class.map(|class| format!("Spark reports this as {class}"));
        let help = self.help.iter().map(|text| ("help", text));
        let notes = self.notes.iter().chain(&class).map(|text| ("note", text));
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

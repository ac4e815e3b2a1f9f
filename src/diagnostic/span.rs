//! The user's texts, and places in them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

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

/// Whose rules a text follows. PySpark always follows Spark's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub(crate) enum DialectName {
    #[default]
    Spark,
    #[value(alias = "postgresql", alias = "pg")]
    Postgres,
    MySql,
}

impl fmt::Display for DialectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.pick("Spark", "PostgreSQL", "MySQL"))
    }
}

impl DialectName {
    pub(crate) const ALL: [Self; 3] = [Self::Spark, Self::Postgres, Self::MySql];

    /// Chooses between three ways to say the same thing.
    pub(crate) fn pick<T>(self, spark: T, postgres: T, mysql: T) -> T {
        match self {
            Self::Spark => spark,
            Self::Postgres => postgres,
            Self::MySql => mysql,
        }
    }

    pub(crate) fn is_spark(self) -> bool {
        self == Self::Spark
    }

    /// A name in the quotes that this dialect has for names.
    pub(crate) fn quoted(self, name: &str) -> String {
        let quote = self.pick("`", "\"", "`");
        format!("{quote}{}{quote}", name.replace(quote, &quote.repeat(2)))
    }

    /// As `--dialect` takes it.
    pub(crate) fn flag(self) -> &'static str {
        self.pick("spark", "postgres", "mysql")
    }

    pub(crate) fn next(self) -> Self {
        self.pick(Self::Postgres, Self::MySql, Self::Spark)
    }
}

/// The start of the line above each cell of a notebook.
pub(crate) const CELL_MARK: &str = "# %%";

/// A text that the user gave: a file, a REPL entry, the editor's contents.
#[derive(Debug, Default)]
struct Source {
    name: String,
    text: String,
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
    pub dialect: DialectName,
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

    /// Another text under its name, in its language and dialect.
    pub(crate) fn rewritten(&self, text: &str) -> Self {
        Self::source(self.source_name(), text, self.language).in_dialect(self.dialect)
    }

    fn of(source: Source, language: Language) -> Self {
        Self { start: 0, end: source.text.len(), source: Some(Arc::new(source)), language, dialect: DialectName::Spark }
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

    /// The part of the whole text at `range`, which may lie outside this span.
    pub(crate) fn reaching(&self, range: Range<usize>) -> Self {
        Self { start: 0, end: self.whole_text().len(), ..self.clone() }.slice(range)
    }

    /// The least span that covers both, or this one if they lie in different sources.
    pub(crate) fn to(&self, other: &Self) -> Self {
        match self.source {
            None => other.clone(),
            Some(_) if !self.shares_source(other) => self.clone(),
            Some(_) => Self { start: self.start.min(other.start), end: self.end.max(other.end), ..self.clone() },
        }
    }

    /// Where `inner` stands, if its text was copied from this one's file, at this place or later.
    pub(super) fn locate(&self, inner: &Self) -> Option<Self> {
        let at = self.start + self.whole_text()[self.start..].find(inner.source.as_ref()?.text.as_str())?;
        Some(Self { start: at + inner.start, end: at + inner.end, ..self.clone() })
    }

    pub(crate) fn in_language(mut self, language: Language) -> Self {
        self.language = language;
        self
    }

    pub(crate) fn in_dialect(mut self, dialect: DialectName) -> Self {
        self.dialect = self.language.pick(dialect, DialectName::Spark);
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

    /// In a notebook: the number of its cell, from 1, and all of that cell.
    pub(crate) fn cell(&self) -> Option<(usize, Self)> {
        let text = self.whole_text();
        let marks =
            text.match_indices(CELL_MARK).map(|(at, _)| at).filter(|at| *at == 0 || text[..*at].ends_with('\n'));
        let (number, mark) = (1..).zip(marks.clone().take_while(|at| *at < self.start)).last()?;
        let start = text[mark..].find('\n').map_or(text.len(), |end| mark + end + 1).min(self.start);
        let end = marks.clone().nth(number).unwrap_or(text.len()).max(self.end);
        Some((number, Self { start, end, ..self.clone() }))
    }

    /// Its line in the whole text, from 1.
    pub(crate) fn line(&self) -> usize {
        self.whole_text()[..self.start].matches('\n').count() + 1
    }

    /// Such as `line 3`, or `cell 2, line 1`.
    pub(crate) fn place(&self) -> String {
        match self.cell() {
            Some((number, cell)) => format!("cell {number}, line {}", self.line() - cell.line() + 1),
            None => format!("line {}", self.line()),
        }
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

//! One query of a pack, and the text that a learner of each form is shown for it.

use crate::course::grader::same_rows;
use crate::course::pack::document::result_of;
use crate::diagnostic::{Form, Span};
use crate::session::{Session, translate};

#[derive(Clone, Default)]
pub(crate) struct Query {
    /// Each is a stretch of the file, with its language and dialect.
    pub versions: Vec<Span>,
    /// The table that a bare expression reads.
    pub on: Option<String>,
    /// It is about the engine that it is written for, and is never put into another's SQL.
    pub is_pinned: bool,
}

impl Query {
    pub(crate) fn has(&self, form: Form) -> bool {
        self.versions.iter().any(|version| version.form() == form)
    }

    /// The version in `form`, or else Spark's SQL, or else the first, as a text of its own.
    pub(crate) fn written(&self, form: Form) -> Span {
        let find = |form: Form| self.versions.iter().find(|version| version.form() == form);
        let version = find(form).or_else(|| find(Form::Sql)).unwrap_or(&self.versions[0]);
        version.form().source(version.text().trim_end())
    }

    /// Where the file has no version for a server, that is the first of these that `fits`: the same text, or its
    /// translation. If neither does, it stays as it is written.
    pub(crate) fn adapted(&self, form: Form, session: &Session, fits: impl Fn(&Span) -> bool) -> Span {
        let written = self.written(form);
        if written.form() == form || form.dialect().is_spark() || self.is_pinned {
            return written;
        }
        let translated = || {
            let query = result_of(&mut session.clone(), &written).ok()?;
            translate::query(&query, form.dialect()).ok()
        };
        let same = (written.form() != Form::PySpark).then(|| written.text().to_owned());
        let texts = same.into_iter().chain(std::iter::once_with(translated).flatten());
        texts.map(|text| form.source(&text)).find(fits).unwrap_or(written)
    }

    /// The text for `form` that gives the same rows on the tables of `session`, or is refused for the same reason.
    pub(crate) fn source(&self, form: Form, session: &Session) -> Span {
        let run = |text: &Span| result_of(&mut session.clone(), text)?.table();
        self.adapted(form, session, |text| match (run(&self.written(form)), run(text)) {
            (Ok(wanted), Ok(own)) => same_rows(&wanted, &own),
            (Err(wanted), Err(own)) => wanted.kind.is_some() && wanted.kind == own.kind,
            _ => false,
        })
    }
}

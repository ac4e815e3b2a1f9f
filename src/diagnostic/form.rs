//! The four ways in which a query can be written.

use std::fmt;

use super::{DialectName, Language, Span};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, serde::Serialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub(crate) enum Form {
    /// Spark's SQL
    #[default]
    #[value(alias = "spark")]
    Sql,
    #[value(alias = "python")]
    PySpark,
    #[value(alias = "postgresql")]
    Postgres,
    MySql,
}

impl Form {
    pub(crate) const ALL: [Self; 4] = [Self::Sql, Self::PySpark, Self::Postgres, Self::MySql];

    pub(crate) fn of(language: Language, dialect: DialectName) -> Self {
        language.pick(dialect.pick(Self::Sql, Self::Postgres, Self::MySql), Self::PySpark)
    }

    pub(crate) fn language(self) -> Language {
        if self == Self::PySpark { Language::PySpark } else { Language::Sql }
    }

    pub(crate) fn dialect(self) -> DialectName {
        match self {
            Self::Sql | Self::PySpark => DialectName::Spark,
            Self::Postgres => DialectName::Postgres,
            Self::MySql => DialectName::MySql,
        }
    }

    pub(crate) fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    /// A text that is written in this form.
    pub(crate) fn source(self, text: &str) -> Span {
        Span::source("", text, self.language()).in_dialect(self.dialect())
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.language().pick(self.dialect().pick("Spark SQL", "PostgreSQL", "MySQL"), "PySpark"))
    }
}

impl Span {
    pub(crate) fn form(&self) -> Form {
        Form::of(self.language, self.dialect)
    }
}

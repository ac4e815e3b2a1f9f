//! Writes names, values and windows in each language: for translations, knobs, fixes, completion and questions.

pub(crate) mod pyspark;
pub(crate) mod sql;

/// Whether it is spelt like an identifier of both languages.
pub(crate) fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

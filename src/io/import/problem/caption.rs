//! What a line says of the table below it.

use itertools::Itertools;

use crate::language::lexer::is_identifier;

/// The words of a caption that are no table's name.
const FILLERS: [&str; 19] = [
    "table",
    "tables",
    "dataframe",
    "dataset",
    "example",
    "input",
    "output",
    "expected",
    "result",
    "sample",
    "data",
    "preview",
    "schema",
    "rows",
    "the",
    "of",
    "for",
    "from",
    "-",
];

/// What else stands before "table" in a sentence.
const NO_NAMES: [&str; 10] = ["a", "this", "that", "each", "following", "above", "below", "same", "given", "one"];

#[derive(Default)]
pub(super) struct Caption {
    /// The tables that it names, as in `Table: Employee` or `orders Example Input:`.
    pub names: Vec<String>,
    /// A name that may be something else: a word alone on its line, or one from a sentence.
    pub guess: Option<String>,
    /// A sentence such as "Your query should return the following result."
    pub promises_output: bool,
    pub is_input: bool,
    pub is_output: bool,
    /// `Example 2:`.
    pub starts_example: bool,
    pub is_explanation: bool,
}

impl Caption {
    pub(super) fn of(line: &str) -> Self {
        let words = line.split(|c: char| c.is_whitespace() || ":=,()#\"'".contains(c)).filter(|word| !word.is_empty());
        let words = words.collect_vec();
        let lower = words.iter().map(|word| word.to_lowercase()).collect_vec();
        let has = |wanted: &[&str]| lower.iter().any(|word| wanted.contains(&word.trim_end_matches('.')));
        let is_number = |word: &str| word.trim_end_matches('.').parse::<u8>().is_ok();
        let others = words.iter().zip(&lower).filter(|(_, word)| !FILLERS.contains(&word.as_str()) && !is_number(word));
        let others = others.map(|(word, _)| (*word).to_owned()).collect_vec();
        let is_name = |word: &&str| is_identifier(word);
        let ends_open = line.ends_with([':', '=']);
        // `Data Projects` in a menu is no caption.
        let is_caption = others.is_empty() || ends_open || has(&["table", "dataframe", "input", "sample", "preview"]);
        match lower.iter().map(String::as_str).collect_vec()[..] {
            ["explanation" | "constraints" | "solution" | "discussion", ..] => {
                Self { is_explanation: true, ..Self::default() }
            }
            // Such a name may well be one of the fillers.
            ["table" | "dataframe", _] | ["table", "name", _] | ["tables", _, ..]
                if line.contains(':') && words[1..].iter().all(is_name) =>
            {
                let from = if lower.len() == 3 && lower[0] == "table" { 2 } else { 1 };
                Self { names: words[from..].iter().map(|name| (*name).to_owned()).collect(), ..Self::default() }
            }
            _ if is_caption
                && others.len() <= 1
                && (others.len() < words.len() || line.ends_with('='))
                && words.iter().all(|word| is_name(word) || is_number(word) || *word == "-") =>
            {
                Self {
                    is_input: has(&["input"]),
                    is_output: has(&["output", "expected", "result"]) && others.is_empty(),
                    starts_example: has(&["example"]) && lower.iter().any(|word| is_number(word)),
                    names: others,
                    ..Self::default()
                }
            }
            [_] if is_name(&words[0]) => Self { guess: Some(words[0].to_owned()), ..Self::default() },
            _ => {
                let table = lower.iter().position(|word| word == "table").and_then(|at| words.get(at.checked_sub(1)?));
                let guess = table.filter(|word| {
                    is_name(word)
                        && others.contains(&(**word).to_owned())
                        && !NO_NAMES.contains(&word.to_lowercase().as_str())
                });
                let promises_output = has(&["return", "output", "result", "report", "generate", "produce"])
                    && has(&["following", "should", "below"]);
                let is_output = matches!(&lower[..], [first, second, ..] if first == "output" || (second == "output" && ["example", "expected", "sample"].contains(&first.as_str())));
                Self {
                    guess: guess.map(|word| (*word).to_owned()),
                    is_output: ends_open && is_output,
                    promises_output,
                    ..Self::default()
                }
            }
        }
    }
}

pub(super) fn announces_table(line: &str) -> bool {
    let caption = Caption::of(line);
    // `Table: X` is followed by its columns, if by anything.
    caption.is_input || caption.is_output || !(caption.names.is_empty() || line.starts_with("Table"))
}

pub(super) fn is_caption(line: &str) -> bool {
    let caption = Caption::of(line.trim());
    let is_filler = FILLERS.contains(&line.trim().to_lowercase().as_str()) && line.starts_with(char::is_uppercase);
    line.trim_end().ends_with(':')
        || caption.is_explanation
        || is_filler
        || (announces_table(line.trim()) && line.trim().contains(' '))
}

//! Characters that a web page or a word processor puts in place of those that code needs, such as curly quotes.

use crate::diagnostic::{Diagnostic, Language, Span};
use crate::language::{pyspark, sql};

struct Lookalike {
    name: &'static str,
    /// What was meant.
    plain: &'static str,
}

/// The error for a program that does not parse and has a lookalike. Any other error is left as it is.
pub(super) fn explain(program: &Span, error: Diagnostic) -> Diagnostic {
    let found = find(program);
    let Some((at, character, first)) = found.first() else { return error };
    let parses = match program.language {
        Language::Sql => sql::parse(program).is_ok(),
        Language::PySpark => pyspark::parses(program.text()),
    };
    if parses {
        return error;
    }
    let way_out = match first.plain {
        "" => "delete it".to_owned(),
        " " => "replace it with a plain space".to_owned(),
        plain => format!("replace it with a plain `{plain}`"),
    };
    let more = match found.len() - 1 {
        0 => String::new(),
        1 => "; the text has one more such character".to_owned(),
        more => format!("; the text has {more} more such characters"),
    };
    Diagnostic::new(format!("this is {} (U+{:04X}), as copied from a web page", first.name, u32::from(*character)))
        .at(&program.slice(*at..at + character.len_utf8()))
        .help(way_out + &more)
}

/// The program with what was meant in place of each lookalike. None if it has none.
pub(crate) fn mended(program: &Span) -> Option<String> {
    // A notebook's languages take turns.
    if crate::language::notebook::is_notebook(program.text()) {
        return None;
    }
    let (text, mut mended, mut done) = (program.text(), String::new(), 0);
    for (at, character, lookalike) in find(program) {
        mended.extend([&text[done..at], lookalike.plain]);
        done = at + character.len_utf8();
    }
    (done > 0).then(|| mended + &text[done..])
}

/// Whether it takes no room on a screen, and is part of no script's spelling.
pub(crate) fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{ad}')
}

fn lookalike(character: char, language: Language) -> Option<Lookalike> {
    let (name, plain) = match character {
        '‘' | '’' | '′' => ("a curly quote", "'"),
        '“' | '”' | '„' | '″' => ("a curly quote", "\""),
        '–' | '−' | '‑' => ("a typeset dash", "-"),
        '\u{ad}' => ("a soft hyphen", ""),
        '\u{200c}' | '\u{200d}' => ("a zero-width joining mark", ""),
        '\u{200e}' | '\u{200f}' => ("an invisible direction mark", ""),
        _ if is_invisible(character) => ("a zero-width space", ""),
        // Spark takes these for spaces, and Python does not.
        _ if language == Language::Sql => return None,
        '\u{a0}' | '\u{202f}' => ("a no-break space", " "),
        '\u{2000}'..='\u{200a}' | '\u{205f}' | '\u{3000}' => ("a typeset space", " "),
        _ => return None,
    };
    Some(Lookalike { name, plain })
}

/// Each lookalike with its byte, but for those inside a string, a quoted name or a comment.
fn find(program: &Span) -> Vec<(usize, char, Lookalike)> {
    let (text, language) = (program.text(), program.language);
    let (mut found, mut at) = (Vec::new(), 0);
    let mut note = |from: usize, part: &str| {
        found.extend(part.char_indices().filter_map(|(at, c)| Some((from + at, c, lookalike(c, language)?))));
    };
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        at += match straight(first) {
            _ if rest.starts_with(language.pick("--", "#")) => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            _ if language == Language::Sql && rest.starts_with("/*") => {
                rest.find("*/").map_or(rest.len(), |end| end + 2)
            }
            Some(_) => {
                let (inside, end) = string(rest, first, language);
                note(at, &rest[..inside.start]);
                note(at + inside.end, &rest[inside.end..end]);
                end
            }
            None => {
                note(at, &rest[..first.len_utf8()]);
                first.len_utf8()
            }
        };
    }
    found
}

/// The quote that a character is, or looks like.
fn straight(character: char) -> Option<char> {
    match lookalike(character, Language::Sql).and_then(|lookalike| lookalike.plain.chars().next()).unwrap_or(character)
    {
        quote @ ('\'' | '"' | '`') => Some(quote),
        _ => None,
    }
}

/// The inside and the end of the string that `text` starts with, at `opening`.
fn string(text: &str, opening: char, language: Language) -> (std::ops::Range<usize>, usize) {
    // Between straight quotes a curly one is only text.
    let is_quote = |c: &char| if opening.is_ascii() { *c == opening } else { straight(*c) == straight(opening) };
    let quotes = |text: &str, count: usize| {
        let run: Vec<char> = text.chars().take(count).take_while(is_quote).collect();
        (run.len() == count).then(|| run.iter().map(|c| c.len_utf8()).sum::<usize>())
    };
    let triple = quotes(text, 3).filter(|_| language == Language::PySpark);
    let (count, start) = triple.map_or((1, opening.len_utf8()), |length| (3, length));
    let mut escaped = false;
    for (at, character) in text.char_indices().skip(count) {
        if std::mem::take(&mut escaped) {
            continue;
        }
        escaped = character == '\\' && opening != '`';
        let Some(length) = quotes(&text[at..], count) else { continue };
        // As in ‘O’Brien’.
        let is_apostrophe = character == '’' && text[at + length..].starts_with(char::is_alphabetic);
        if !is_apostrophe {
            return (start..at, at + length);
        }
    }
    (start..text.len(), text.len())
}

//! Markdown as a flat list of the few things that a page can hold.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::course::Emphasis;
use crate::diagnostic::Span;

pub(crate) enum Element {
    Heading(usize, String),
    /// A paragraph or, with a marker, an item of a list.
    Prose {
        marker: String,
        pieces: Vec<(String, Emphasis)>,
    },
    /// The words after the fence, and the code.
    Code(String, Span),
    Image {
        words: String,
        address: String,
    },
    /// The titles, then each row.
    Table(Vec<Vec<(String, Span)>>),
}

#[derive(Default)]
struct BlockParser {
    elements: Vec<(Element, Range<usize>)>,
    pieces: Vec<(String, Emphasis)>,
    /// Where the pieces stand.
    range: Range<usize>,
    marker: String,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    strong: usize,
    /// Where the open link leads.
    link: Option<String>,
    /// The open image's address, and its words so far.
    image: Option<(String, String)>,
    in_table: bool,
    rows: Vec<Vec<(String, Span)>>,
}

pub(crate) fn elements(file: &Span) -> Vec<(Element, Span)> {
    let (text, mut reader) = (file.text(), BlockParser::default());
    let masked = masked(text);
    for (event, range) in Parser::new_ext(&masked, Options::ENABLE_TABLES).into_offset_iter() {
        let unmasked = |read: &str| {
            let typed = &text[range.clone()];
            if masked[range.clone()] == *typed { read.to_owned() } else { typed.to_owned() }
        };
        match event {
            Event::Text(words) | Event::InlineHtml(words) => {
                let emphasis = if reader.strong > 0 { Emphasis::Strong } else { Emphasis::Plain };
                reader.add(&unmasked(&words), emphasis, range);
            }
            Event::Code(code) => reader.add(unmasked(&code).trim_matches('`'), Emphasis::Code, range),
            Event::SoftBreak | Event::HardBreak => reader.add(" ", Emphasis::Plain, range),
            Event::Start(tag) => reader.open(&tag, range),
            Event::End(tag) => reader.close(tag, range, file),
            _ => {}
        }
    }
    reader.elements.into_iter().map(|(element, range)| (element, file.slice(range))).collect()
}

/// The text with the inside of each `{{...}}` blanked byte for byte, so that the `*` of `count(*)` is not emphasis.
fn masked(text: &str) -> String {
    let mut masked = text.to_owned();
    for range in placeholders(text).filter(|range| !text[range.clone()].contains("\n\n")) {
        masked.replace_range(range.clone(), &"x".repeat(range.len()));
    }
    masked
}

/// Where the inside of each `{{...}}` stands.
pub(crate) fn placeholders(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text[from..].find("{{")? + 2;
        from = start + text[start..].find("}}")?;
        Some(start..from)
    })
}

impl BlockParser {
    fn add(&mut self, text: &str, emphasis: Emphasis, range: Range<usize>) {
        if let Some((_, words)) = &mut self.image {
            return words.push_str(text);
        }
        let emphasis = self.link.clone().map_or(emphasis, Emphasis::Link);
        self.range = if self.pieces.is_empty() { range } else { self.range.start..range.end };
        match self.pieces.last_mut() {
            Some((before, same)) if *same == emphasis => *before += text,
            _ => self.pieces.push((text.to_owned(), emphasis)),
        }
    }

    fn plain_text(&mut self) -> String {
        self.pieces.drain(..).map(|(text, _)| text).collect()
    }

    /// The text of a tight list's item stands in no paragraph, so it ends wherever a block starts or ends.
    fn end_prose(&mut self) {
        if !self.pieces.is_empty() {
            let (marker, pieces) = (std::mem::take(&mut self.marker), std::mem::take(&mut self.pieces));
            self.elements.push((Element::Prose { marker, pieces }, self.range.clone()));
        }
    }

    fn open(&mut self, tag: &Tag, range: Range<usize>) {
        match tag {
            Tag::Strong | Tag::Emphasis => return self.strong += 1,
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                return self.link = Some(format!("mailto:{dest_url}"));
            }
            // An image from elsewhere would need the network, and one in a cell has no room.
            Tag::Image { dest_url, .. } if !dest_url.contains("://") && !self.in_table => {
                self.end_prose();
                return self.image = Some((dest_url.to_string(), String::new()));
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => return self.link = Some(dest_url.to_string()),
            _ => self.end_prose(),
        }
        match tag {
            Tag::List(first) => self.lists.push(*first),
            Tag::Item => {
                let indent = "  ".repeat(self.lists.len().saturating_sub(1));
                self.marker = match self.lists.last_mut() {
                    Some(Some(next)) => format!("{indent}{}. ", std::mem::replace(next, *next + 1)),
                    _ => format!("{indent}- "),
                };
            }
            Tag::Table(_) => self.in_table = true,
            Tag::TableHead | Tag::TableRow => self.rows.push(Vec::new()),
            Tag::CodeBlock(kind) => {
                let words = if let CodeBlockKind::Fenced(words) = kind { words.to_lowercase() } else { String::new() };
                self.range = range.start..range.start;
                self.elements.push((Element::Code(words, Span::default()), range));
            }
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd, range: Range<usize>, file: &Span) {
        match tag {
            TagEnd::Strong | TagEnd::Emphasis => self.strong -= 1,
            TagEnd::Paragraph | TagEnd::Item => self.end_prose(),
            TagEnd::Link | TagEnd::Image => match self.image.take() {
                Some((address, words)) => self.elements.push((Element::Image { words, address }, range)),
                None => self.link = None,
            },
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Heading(level) => {
                let title = self.plain_text();
                self.elements.push((Element::Heading(level as usize, title), range));
            }
            TagEnd::CodeBlock => {
                self.pieces.clear();
                if let Some((Element::Code(_, code), _)) = self.elements.last_mut() {
                    *code = file.slice(self.range.clone());
                }
            }
            TagEnd::TableCell => {
                let cell = (self.plain_text(), file.slice(range));
                if let Some(row) = self.rows.last_mut() {
                    row.push(cell);
                }
            }
            TagEnd::Table => {
                self.in_table = false;
                self.elements.push((Element::Table(std::mem::take(&mut self.rows)), range));
            }
            _ => {}
        }
    }
}

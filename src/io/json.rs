//! JSON values with their text, and the types that Spark infers for them.

use std::borrow::Cow;

use hifijson::num::LexWrite;
use hifijson::str::LexAlloc;
use hifijson::token::Lex;
use hifijson::{Error, Expect, SliceLexer};
use indexmap::IndexMap;

use crate::value::{Field, Type};

const MAX_DEPTH: usize = 64;
/// Objects whose keys are data, such as one key for each customer, would make a table of NULLs that fills memory.
const MAX_KEYS: usize = 2000;

#[derive(Clone)]
pub(crate) struct Json<'a> {
    /// As the file spells it.
    pub raw: &'a str,
    pub kind: JsonValue<'a>,
}

pub(crate) type Entries<'a> = Vec<(Cow<'a, str>, Json<'a>)>;

#[derive(Clone)]
pub(crate) enum JsonValue<'a> {
    Null,
    Bool(bool),
    Whole,
    Fraction,
    Text(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(Entries<'a>),
}

pub(crate) struct Parser<'a> {
    text: &'a str,
    lexer: SliceLexer<'a>,
    /// Allows comments, and a comma before a closing bracket.
    lenient: bool,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, lexer: SliceLexer::new(text.as_bytes()), lenient: false }
    }

    pub(crate) fn lenient(text: &'a str) -> Self {
        Self { lenient: true, ..Self::new(text) }
    }

    /// Goes on after the next `end`, or else at the end of the text.
    pub(crate) fn pass(&mut self, end: &str) {
        let rest = self.text[self.offset()..].split_once(end).map_or("", |(_, rest)| rest);
        self.lexer = SliceLexer::new(rest.as_bytes());
    }

    pub(crate) fn offset(&self) -> usize {
        self.text.floor_char_boundary(self.text.len() - self.lexer.as_slice().len())
    }

    /// The first character of the next value.
    pub(crate) fn peek(&mut self) -> Option<u8> {
        loop {
            match (self.lexer.ws_peek(), self.lexer.as_slice()) {
                (_, [b'#', ..] | [b'/', b'/', ..]) if self.lenient => self.pass("\n"),
                (_, [b'/', b'*', ..]) if self.lenient => self.pass("*/"),
                (next, _) => return next,
            }
        }
    }

    /// Passes over `c` if it comes next.
    pub(crate) fn eat(&mut self, c: u8) -> bool {
        self.peek() == Some(c) && self.lexer.expect(SliceLexer::ws_peek, c).is_some()
    }

    /// Passes over `text` if it comes next.
    pub(crate) fn eat_text(&mut self, text: &str) -> bool {
        let rest = self.peek().and_then(|_| self.lexer.as_slice().strip_prefix(text.as_bytes()));
        rest.map(|rest| self.lexer = SliceLexer::new(rest)).is_some()
    }

    pub(crate) fn value(&mut self) -> Result<Json<'a>, Error> {
        self.nested(0)
    }

    fn nested(&mut self, depth: usize) -> Result<Json<'a>, Error> {
        let first = self.peek().ok_or(Expect::Value)?;
        let (text, start) = (self.text, self.offset());
        // Python writes these, and Spark reads them.
        let special = || ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| text[start..].starts_with(word));
        let kind = match first {
            _ if depth > MAX_DEPTH => return Err(Error::Depth),
            b'N' | b'I' | b'-' if let Some(word) = special() => {
                self.pass(word);
                JsonValue::Fraction
            }
            b'0'..=b'9' | b'-' if self.lexer.num_string().validated()?.1.is_int() => JsonValue::Whole,
            b'0'..=b'9' | b'-' => JsonValue::Fraction,
            b'"' => JsonValue::Text(self.lexer.discarded().str_string()?),
            b'[' => JsonValue::List(self.sequence(b']', |parser| parser.nested(depth + 1))?),
            b'{' => JsonValue::Object(self.sequence(b'}', |parser| Ok((parser.key()?, parser.nested(depth + 1)?)))?),
            _ => self.lexer.null_or_bool().ok_or(Expect::Value)?.map_or(JsonValue::Null, JsonValue::Bool),
        };
        Ok(Json { raw: &text[start..self.offset()], kind })
    }

    /// A key and its colon.
    pub(crate) fn key(&mut self) -> Result<Cow<'a, str>, Error> {
        self.eat(b'"').then_some(()).ok_or(Expect::String)?;
        let key = self.lexer.str_string()?;
        Ok(self.eat(b':').then_some(key).ok_or(Expect::Colon)?)
    }

    fn sequence<T>(&mut self, end: u8, item: impl Fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        self.lexer.discarded();
        while !self.eat(end) {
            if !items.is_empty() && !self.eat(b',') {
                return Err(Expect::CommaOrEnd.into());
            }
            if self.lenient && self.eat(end) {
                break;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

/// What the values in one place have in common.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Shape {
    /// Only nulls and empty strings so far.
    #[default]
    Unknown,
    Bool,
    /// With the most digits of one that is too large for a BIGINT, and whether any is not.
    Whole(usize, bool),
    Fraction,
    Text,
    /// Values of several kinds, which can only be kept as text.
    Mixed,
    List(Box<Shape>),
    Object(IndexMap<String, Shape>),
}

impl Shape {
    /// Widens the shape to hold `value`. The error is why the value has no place in a table.
    pub(crate) fn take(&mut self, value: &Json) -> Result<(), String> {
        if let Self::Unknown = self {
            *self = match &value.kind {
                JsonValue::Bool(_) => Self::Bool,
                JsonValue::Whole | JsonValue::Fraction => Self::Whole(0, false),
                JsonValue::Text(text) if !text.is_empty() => Self::Text,
                JsonValue::List(_) => Self::List(Box::default()),
                JsonValue::Object(_) => Self::Object(IndexMap::new()),
                JsonValue::Null | JsonValue::Text(_) => return Ok(()),
            };
        }
        match (&mut *self, &value.kind) {
            (_, JsonValue::Null) | (Self::Bool, JsonValue::Bool(_)) | (Self::Text, JsonValue::Text(_)) => {}
            (_, JsonValue::Text(text)) if text.is_empty() => {}
            (Self::Whole(_, has_small), JsonValue::Whole) if value.raw.parse::<i64>().is_ok() => *has_small = true,
            (Self::Whole(digits, _), JsonValue::Whole) => {
                *digits = value.raw.trim_start_matches('-').len().max(*digits)
            }
            (Self::Whole(..) | Self::Fraction, JsonValue::Whole | JsonValue::Fraction) => *self = Self::Fraction,
            (Self::List(shape), JsonValue::List(items)) => items.iter().try_for_each(|item| shape.take(item))?,
            (Self::Object(shapes), JsonValue::Object(entries)) => take_entries(shapes, entries)?,
            _ => *self = Self::Mixed,
        }
        Ok(())
    }

    /// Makes text of all but lists and objects.
    pub(crate) fn spell_out(&mut self) {
        match self {
            Self::List(shape) => shape.spell_out(),
            Self::Object(shapes) => shapes.values_mut().for_each(Self::spell_out),
            _ => *self = Self::Text,
        }
    }

    /// Spark's type. It sorts a struct's fields, and has none for an object that never has a key.
    pub(crate) fn ty(&self) -> Option<Type> {
        Some(match self {
            Self::Bool => Type::Boolean,
            Self::Whole(0, _) => Type::BigInt,
            Self::Whole(..=20, true) => Type::Decimal(20, 0),
            Self::Whole(digits @ ..=38, _) => Type::Decimal(*digits as u8, 0),
            Self::Whole(..) | Self::Fraction => Type::Double,
            Self::Unknown | Self::Text | Self::Mixed => Type::String,
            Self::List(shape) => Type::array(shape.ty()?, true),
            Self::Object(shapes) => {
                let mut fields: Vec<Field> =
                    shapes.iter().filter_map(|(key, shape)| Some(Field::new(key, shape.ty()?))).collect();
                fields.sort_by(|a, b| a.name.encode_utf16().cmp(b.name.encode_utf16()));
                (!fields.is_empty()).then(|| Type::Struct(fields.into()))?
            }
        })
    }
}

pub(crate) fn take_entries(shapes: &mut IndexMap<String, Shape>, entries: &Entries) -> Result<(), String> {
    let mut in_order = true;
    for (at, (key, value)) in entries.iter().enumerate() {
        // Rows nearly always have their keys in one order, and then none can come twice.
        in_order &= shapes.get_index(at).is_some_and(|(known, _)| known == key);
        if !in_order && entries[..at].iter().any(|(earlier, _)| earlier == key) {
            return Err(format!("the key `{key}` twice"));
        }
        let shape = if in_order { &mut shapes[at] } else { shapes.entry(key.to_string()).or_default() };
        shape.take(value)?;
        if shapes.len() > MAX_KEYS {
            return Err(format!("a new key, after {MAX_KEYS} different ones"));
        }
    }
    Ok(())
}

impl<'a> Json<'a> {
    pub(crate) fn get(&self, key: &str) -> Option<&Json<'a>> {
        let JsonValue::Object(entries) = &self.kind else { return None };
        entries.iter().rev().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    pub(crate) fn items(&self) -> Option<&[Json<'a>]> {
        if let JsonValue::List(items) = &self.kind { Some(items) } else { None }
    }

    /// A string's characters, or any other value as it is spelt.
    pub(crate) fn text(&self) -> &str {
        if let JsonValue::Text(text) = &self.kind { text } else { self.raw }
    }
}

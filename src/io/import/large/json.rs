//! Flat JSON objects, one after another or in one list.
//!
//! A piece ends at any `}`. If that is inside a text, the piece before it does not parse.

use std::io::Read;

use foldhash::HashMap;

use super::values::Values;
use super::{LargeFile, sample};
use crate::io::import::{FileFormat, cut};
use crate::io::json::{JsonValue, Parser};
use crate::value::{Column, Field, Table, Type};

/// The last row ends within so many bytes of the file's end.
const TAIL_BYTES: usize = 256;

struct Layout<'a> {
    fields: &'a [Field],
    /// Each column's key, with its quotes and its colon.
    spelt: Vec<String>,
    columns: HashMap<String, usize>,
}

pub(super) fn read(file: &LargeFile) -> Option<(Table, Vec<String>)> {
    let head = file.head.trim_start_matches('\u{feff}').trim_ascii_start();
    let (rows, closing) = head.strip_prefix('[').map_or((head, ""), |rows| (rows, "]"));
    let mut careful = file.careful();
    let (grid, contents) = cut(&[head, closing].concat(), Some(FileFormat::Json), &mut careful).ok()?;
    let spelt = grid.names.iter().map(|key| format!("{}:", serde_json::Value::from(&**key))).collect();
    let columns = grid.names.iter().cloned().zip(0..).collect();
    let sample = sample((grid, contents), &mut careful)?;

    let mut tail = Vec::new();
    file.at(file.size - TAIL_BYTES)?.read_to_end(&mut tail).ok()?;
    let end = memchr::memrchr(b'}', &tail)? + 1;
    (tail[end..].trim_ascii() == closing.as_bytes()).then_some(())?;
    let layout = Layout { fields: &sample.fields, spelt, columns };
    let body = file.head.len() - rows.len()..file.size - TAIL_BYTES + end;
    Some((file.table(body, &sample, |text| layout.piece(text))?, careful.notes))
}

impl Layout<'_> {
    fn piece(&self, text: &str) -> Option<Vec<Column>> {
        let rows = memchr::memchr_iter(b'}', text.as_bytes()).count();
        let mut columns: Vec<_> =
            self.fields.iter().map(|field| Values::new(&field.ty, rows, true)).collect::<Option<_>>()?;
        let (mut parser, mut height) = (Parser::new(text), 0);
        while parser.peek().is_some() {
            parser.eat(b',');
            parser.eat(b'{').then_some(())?;
            let mut next = 0;
            while !parser.eat(b'}') {
                (next == 0 || parser.eat(b',')).then_some(())?;
                // Rows nearly always have their keys in one order.
                let in_order = self.spelt.get(next).is_some_and(|key| parser.eat_text(key));
                let at = if in_order { next } else { *self.columns.get(&*parser.key().ok()?)? };
                let is_first_of_its_key = columns[at].len() == height;
                is_first_of_its_key.then(|| push(&mut columns[at], &mut parser))??;
                next = at + 1;
            }
            height += 1;
            columns.iter_mut().filter(|values| values.len() < height).try_for_each(|values| values.push(None))?;
        }
        columns.into_iter().map(Values::finish).collect()
    }
}

fn push(values: &mut Values, parser: &mut Parser) -> Option<()> {
    let value = parser.value().ok()?;
    match (&value.kind, values.ty) {
        (JsonValue::Null, _) => values.push(None),
        (JsonValue::Text(text), Type::String) => values.push(Some(text)),
        (JsonValue::Text(text), Type::Date | Type::Timestamp) => values.push((!text.is_empty()).then_some(text)),
        (JsonValue::Bool(_), Type::Boolean) => values.push(Some(value.raw)),
        (JsonValue::Whole | JsonValue::Fraction, ty) if ty.is_numeric() => values.push(Some(value.raw)),
        _ => None,
    }
}

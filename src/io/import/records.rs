//! Rows in JSON: one object a line, a list of objects, or such a list under a key.

use std::borrow::Cow;
use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;

use super::grid::Grid;
use super::typing::Content;
use super::{Reading, excerpt};
use crate::diagnostic::{Diagnostic, Language, Result, Span};
use crate::io::cells::{Cell, Cells};
use crate::io::json::{Entries, Json, JsonValue, Parser, Shape, take_entries};
use crate::io::text::line_ends;
use crate::value::datetime::SECOND;
use crate::value::{Column, Field, Type, Value, cast};

/// The rows so far.
struct Records<'a> {
    text: &'a str,
    grid: Grid,
    shapes: IndexMap<String, Shape>,
    /// The last offset whose line is known, and that line.
    counted: (usize, usize),
}

pub(crate) fn read(text: &str, reading: &mut Reading) -> Result<(Grid, Vec<Content>)> {
    let mut records = Records { text, grid: Grid::default(), shapes: IndexMap::new(), counted: (0, 1) };
    let mut parser = Parser::lenient(text);
    let mut types = Vec::new();
    while parser.peek().is_some() {
        let (is_list, is_first) = (parser.eat(b'['), records.grid.lines.is_empty());
        while !(is_list && parser.eat(b']')) {
            let start = parser.peek().map(|_| parser.offset()).unwrap_or(text.len());
            if !is_list && reading.options.skips(records.line(&text[start..])) {
                parser.pass("\n");
                break;
            }
            let value =
                parser.value().map_err(|error| records.broken(&error, start..parser.offset(), is_list, reading))?;
            parser.eat(b',');
            match !is_list && is_first && parser.peek().is_none() {
                true => types = records.document(&value, reading)?,
                false => records.row(&value, reading)?,
            }
            if !is_list {
                break;
            }
        }
    }
    if records.shapes.is_empty() {
        return Err(reading.error("there are no rows in it").help("give a list of objects, or one object a line"));
    }
    Ok(records.finish(&types))
}

impl Records<'_> {
    /// The line at which a part of the text starts.
    fn line(&mut self, part: &str) -> usize {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        let (from, line) = self.counted;
        let passed = line_ends(&self.text[from.min(offset)..from.max(offset)]);
        self.counted = (offset, if offset < from { line - passed } else { line + passed });
        self.counted.1
    }

    /// The error for a value that is no JSON. `read` runs from its start to where the parser stopped.
    fn broken(&mut self, error: &hifijson::Error, read: Range<usize>, is_list: bool, reading: &Reading) -> Diagnostic {
        let (text, Range { start, end }) = (self.text, read);
        let (first, line) = (self.line(&text[start..]), 1 + line_ends(&text[..end]));
        let found = text[end..].lines().next().map_or("the end".to_owned(), excerpt);
        let error = reading.error(format!("it is not JSON in line {line}, at {found}: {error}"));
        match is_list || self.grid.lines.is_empty() && first != line {
            true => {
                error.help("mend it there: JSON has double quotes around keys and texts, and commas between values")
            }
            false => error.help(format!("mend the row that starts in line {first}, or give --skip {first}")),
        }
    }

    fn row(&mut self, value: &Json, reading: &Reading) -> Result<()> {
        let line = self.line(value.raw);
        match &value.kind {
            _ if reading.options.skips(line) => Ok(()),
            JsonValue::Object(entries) => self.push(line, entries, reading),
            _ => Err(reading
                .error(format!("line {line} has {} in place of a row", excerpt(value.raw)))
                .help(format!("write each row as an object, such as {{\"amount\": 5}}, or give --skip {line}"))),
        }
    }

    fn push(&mut self, line: usize, entries: &Entries, reading: &Reading) -> Result<()> {
        take_entries(&mut self.shapes, entries).map_err(|fault| {
            reading.error(format!("the row in line {line} has {fault}")).help("give each column one key")
        })?;
        if self.grid.lines.len().is_multiple_of(1 << 14) {
            (reading.cancel)()?;
        }
        while self.grid.columns.len() < self.shapes.len() {
            let column = self.grid.columns.push_mut(Cells::default());
            self.grid.lines.iter().for_each(|_| column.push(Cell::default()));
        }
        let mut cells = vec![Cell::default(); self.shapes.len()];
        for (at, (key, value)) in entries.iter().enumerate() {
            let in_order = self.shapes.get_index(at).is_some_and(|(known, _)| known == key);
            let at = if in_order { at } else { self.shapes.get_index_of(&**key).unwrap_or(at) };
            cells[at] = match &value.kind {
                JsonValue::Null => Cell::default(),
                JsonValue::Text(text) => Cell { text, marked: text.is_empty() },
                _ => Cell { text: value.raw, marked: true },
            };
        }
        self.grid.push(line, cells.into_iter());
        Ok(())
    }

    /// A file that is one object. Gives the columns' types, if it has them.
    fn document(&mut self, whole: &Json, reading: &mut Reading) -> Result<Vec<Option<Type>>> {
        let JsonValue::Object(entries) = &whole.kind else { return self.row(whole, reading).map(|()| Vec::new()) };
        let rows = whole.get("rows").or(whole.get("data")).and_then(Json::items);
        if let Some((columns, rows)) = whole.get("columns").and_then(Json::items).zip(rows)
            && rows.iter().all(|row| row.items().is_some_and(|cells| cells.len() == columns.len()))
        {
            return self.columns_and_rows(columns, rows, reading);
        }
        let mut lists = Vec::new();
        lists_of_rows(entries, "", &mut lists);
        // pandas describes the columns there, with `orient="table"`.
        lists.retain(|(key, _)| key != "schema.fields");
        let keys = || lists.iter().map(|(key, _)| key.as_str());
        let rows = match (&reading.options.sheet, &lists[..]) {
            (Some(wanted), _) if let Some((_, rows)) = lists.iter().find(|(key, _)| key == wanted) => *rows,
            (Some(wanted), _) => {
                let error = reading.error(format!("there are no rows under `{wanted}`"));
                return Err(error.suggest(wanted, "keys", keys()));
            }
            (None, []) => return self.columns(whole, entries, reading).map(|()| Vec::new()),
            (None, [(key, rows)]) => {
                reading.note(format!("the rows are those under `{key}`"));
                rows
            }
            (None, [(first, _), ..]) => {
                let error = reading.error(format!("it has rows under each of {}", keys().join(", ")));
                return Err(error.help(format!("choose with --sheet, as in --sheet {}", super::options::quoted(first))));
            }
        };
        rows.iter().try_for_each(|row| self.row(row, reading)).map(|()| Vec::new())
    }

    /// What `run --format json` writes, and pandas with `orient="split"`.
    fn columns_and_rows(&mut self, columns: &[Json], rows: &[Json], reading: &Reading) -> Result<Vec<Option<Type>>> {
        let names = columns.iter().map(|column| column.get("name").unwrap_or(column).text()).collect_vec();
        self.shapes = names.iter().map(|name| ((*name).to_owned(), Shape::Unknown)).collect();
        self.grid.columns = vec![Cells::default(); self.shapes.len()];
        for row in rows {
            let cells = row.items().unwrap_or_default().iter().cloned();
            let line = self.line(row.raw);
            self.push(line, &names.iter().map(|name| (*name).into()).zip(cells).collect(), reading)?;
        }
        let ty = |column: &Json| {
            crate::language::sql::parse_type(&Span::source("", column.get("type")?.text(), Language::Sql)).ok()
        };
        Ok(columns.iter().map(ty).collect())
    }

    /// A list or an object for each column, as pandas writes by default, or a row under each number from 0. Any other object is one row.
    fn columns(&mut self, whole: &Json, entries: &Entries, reading: &mut Reading) -> Result<()> {
        let is_numbered_row = |(at, (key, row)): (usize, &(Cow<str>, Json))| {
            key.parse() == Ok(at)
                && matches!(&row.kind, JsonValue::Object(cells) if cells.iter().any(|(name, _)| name.parse::<u64>().is_err()))
        };
        if !entries.is_empty() && entries.iter().enumerate().all(is_numbered_row) {
            reading.note("the keys are read as the rows' numbers, and are left out".to_owned());
            return entries.iter().try_for_each(|(_, row)| self.row(row, reading));
        }
        let cells = entries.iter().map(|(_, column)| match &column.kind {
            JsonValue::List(items) => Some(items.iter().collect_vec()),
            JsonValue::Object(cells) if cells.iter().all(|(key, _)| key.parse::<u64>().is_ok()) => {
                matches!(&entries[0].1.kind, JsonValue::Object(first) if first.iter().map(|cell| &cell.0).eq(cells.iter().map(|cell| &cell.0))).then(|| cells.iter().map(|(_, cell)| cell).collect())
            }
            _ => None,
        });
        let columns = cells.collect::<Option<Vec<_>>>().filter(|columns| columns.iter().map(Vec::len).all_equal());
        let Some(columns) = columns.filter(|columns| columns.first().is_some_and(|first| !first.is_empty())) else {
            if entries.iter().all(|(_, value)| matches!(value.kind, JsonValue::Object(_))) {
                reading.note("its one object is read as one row; for a table, save one object for each row".to_owned());
            }
            return self.row(whole, reading);
        };
        reading.note("each key is read as a column, and its values as that column's rows".to_owned());
        for row in 0..columns[0].len() {
            let cells = entries.iter().zip(&columns).map(|((key, _), column)| (key.clone(), column[row].clone()));
            let line = self.line(columns[0][row].raw);
            self.push(line, &cells.collect(), reading)?;
        }
        Ok(())
    }

    fn finish(mut self, types: &[Option<Type>]) -> (Grid, Vec<Content>) {
        let content = |(at, (shape, cells)): (usize, (&Shape, &Cells))| {
            let nested = || shape.ty().filter(|_| matches!(shape, Shape::List(_) | Shape::Object(_)));
            let typed = types.get(at).cloned().flatten().or_else(nested).and_then(|ty| column(cells, &ty));
            typed.map_or(if matches!(shape, Shape::Text) { Content::Text } else { Content::Unknown }, Content::Typed)
        };
        let contents = self.shapes.values().zip(&self.grid.columns).enumerate().map(content).collect();
        self.grid.names = self.shapes.into_keys().collect();
        (self.grid, contents)
    }
}

fn lists_of_rows<'a, 'j>(entries: &'j Entries<'a>, above: &str, found: &mut Vec<(String, &'j [Json<'a>])>) {
    for (key, value) in entries {
        match &value.kind {
            JsonValue::List(items) if matches!(items.first(), Some(Json { kind: JsonValue::Object(_), .. })) => {
                found.push((format!("{above}{key}"), items));
            }
            JsonValue::Object(inner) => lists_of_rows(inner, &format!("{above}{key}."), found),
            _ => {}
        }
    }
}

fn column(cells: &Cells, ty: &Type) -> Option<Column> {
    let read = |cell: Cell| match (cell.text, cell.marked) {
        ("", marked) => Some((marked && *ty == Type::String).then_some("").into()),
        (raw, true) => value(&Parser::lenient(raw).value().ok()?, ty),
        (text, false) => cast::cast(&text.into(), &Type::String, ty).ok(),
    };
    cells.values(ty, |cell| read(cell).ok_or(())).ok()
}

fn value(json: &Json, ty: &Type) -> Option<Value> {
    let list = |values: Option<Vec<Value>>| values.map(Value::List);
    match (&json.kind, ty) {
        (JsonValue::Null, _) => Some(Value::Null),
        (_, Type::String) => Some(json.text().into()),
        (JsonValue::Text(text), _) if text.is_empty() => Some(Value::Null),
        (JsonValue::List(items), Type::Array(element)) => {
            list(items.iter().map(|item| value(item, &element.ty)).collect())
        }
        (JsonValue::List(items), Type::Struct(fields)) if items.len() == fields.len() => {
            list(items.iter().zip(fields.iter()).map(|(item, field)| value(item, &field.ty)).collect())
        }
        (JsonValue::Object(_), Type::Struct(fields)) => {
            let part = |field: &Field| json.get(&field.name).map_or(Some(Value::Null), |part| value(part, &field.ty));
            list(fields.iter().map(part).collect())
        }
        (JsonValue::Object(entries), Type::Map(parts)) => {
            let entry = |(key, item): &(Cow<str>, Json)| {
                let key = cast::cast(&(**key).into(), &Type::String, &parts[0].ty).ok()?;
                list(Some(vec![key, value(item, &parts[1].ty)?]))
            };
            list(entries.iter().map(entry).collect())
        }
        (JsonValue::Whole | JsonValue::Fraction, Type::Interval(..)) => {
            Some(Value::Int((json.raw.parse::<f64>().ok()? * SECOND as f64).round() as i64))
        }
        _ => cast::cast(&json.text().into(), &Type::String, ty).ok(),
    }
}

//! Reads the text of a practice site's problem, as a browser copies it.
//!
//! 1. The page is cut into [`blocks`]: prose, tables, and lists of columns with their [`types`].
//! 2. Each table's [`caption`] says whether it is an input, with which name, or what is [`expected`].

mod blocks;
mod caption;
mod expected;
mod types;

use std::sync::Arc;

use itertools::Itertools;

use self::blocks::{Block, Row};
use self::caption::Caption;
use super::date::{self, Order};
use super::{Loaded, Options, Reading};
use crate::diagnostic::{Result, plural};
use crate::plan::same_name;
use crate::value::{Column, Field, Table};
pub(crate) use expected::{Comparison, Expected};

#[derive(Clone)]
pub(crate) struct Problem {
    /// There is at least one, with at least one table.
    pub examples: Vec<Example>,
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Example {
    pub tables: Vec<(String, Loaded)>,
    pub expected: Option<Expected>,
}

/// A table's name if the page gives one, and its columns with their types.
type Schema = (Option<String>, Vec<(String, String)>);

/// A page whose cells are still text.
#[derive(Default)]
struct Layout {
    schemas: Vec<Schema>,
    /// All that its captions name.
    names: Vec<String>,
    examples: Vec<Sketch>,
    notes: Vec<String>,
}

#[derive(Default)]
struct Sketch {
    inputs: Vec<(Option<String>, Vec<Row>)>,
    output: Option<Vec<Row>>,
}

/// Whether `text` has a table that a caption makes an input.
pub(crate) fn is_page(text: &str) -> bool {
    let layout = Layout::of(text);
    let is_told = |sketch: &Sketch| sketch.output.is_some() || !layout.names.is_empty() || !layout.schemas.is_empty();
    layout.examples.iter().any(|sketch| !sketch.inputs.is_empty() && is_told(sketch))
}

/// `names` are for the tables that have no caption, in their order.
pub(crate) fn read(name: &str, text: &str, names: &[String], options: &Options) -> Result<Problem> {
    let mut layout = Layout::of(text);
    let mut options = options.clone();
    options.dates = options.dates.or_else(|| layout.date_order(text));
    let mut reading = Reading::new(name.to_owned(), &options, &|| Ok(()));
    reading.notes = std::mem::take(&mut layout.notes);
    let sketches = layout.examples.iter().filter(|sketch| !sketch.inputs.is_empty());
    let examples: Vec<_> = sketches.map(|sketch| layout.example(sketch, names, &mut reading)).try_collect()?;
    if examples.is_empty() {
        let error = reading.error("it has no table of input rows");
        return Err(
            error.help("copy the page with its example: a line such as `Employee table:`, and the rows below it")
        );
    }
    Ok(Problem { examples, notes: reading.notes.into_iter().unique().collect() })
}

impl Layout {
    fn of(text: &str) -> Self {
        let mut layout = Self { examples: vec![Sketch::default()], ..Self::default() };
        // What the lines since the last table have said.
        let (mut name, mut guess, mut is_output, mut is_explanation) = (None, None, false, false);
        let mut is_lone_word = false;
        for block in blocks::blocks(text) {
            let sketch = layout.examples.last_mut().expect("there is a first");
            let is_whole = sketch.output.is_some() && !sketch.inputs.is_empty();
            match block {
                Block::Prose(line) => {
                    let mut caption = Caption::of(&line);
                    // `Result table:` is an input if the page has declared a table of that name.
                    let first = line.split([' ', ':']).next().unwrap_or_default();
                    if layout.names.iter().any(|known| same_name(known, first))
                        && line.split_whitespace().count() <= 3
                        && !is_output
                    {
                        let is_read = sketch
                            .inputs
                            .iter()
                            .any(|(name, _)| name.as_ref().is_some_and(|name| same_name(name, first)));
                        if !(caption.is_output && is_read) {
                            caption = Caption { names: vec![first.to_owned()], is_output: false, ..caption };
                        }
                    }
                    caption.is_output |=
                        caption.promises_output && !sketch.inputs.is_empty() && sketch.output.is_none();
                    // After the output, only a word on a line of its own can name a table.
                    caption.guess.take_if(|guess| sketch.output.is_some() && *guess != line.trim_end_matches(':'));
                    if is_whole && (caption.starts_example || caption.is_input) {
                        layout.examples.push(Sketch::default());
                        is_explanation = false;
                    }
                    is_explanation |= caption.is_explanation && is_whole;
                    if caption.is_output || caption.is_input || !caption.names.is_empty() {
                        is_output = caption.is_output;
                    }
                    if caption.is_output || !caption.names.is_empty() {
                        name = caption.names.iter().exactly_one().ok().cloned();
                    }
                    // "Given the above Scores table, ..."
                    if let Some((unnamed @ None, _)) = layout
                        .examples
                        .last_mut()
                        .and_then(|sketch| sketch.inputs.last_mut())
                        .filter(|_| line.contains("above"))
                    {
                        *unnamed = caption.guess.take();
                    }
                    // A word alone names only a table right below it. Further off, it was a button.
                    guess.take_if(|_| is_lone_word && !line.eq_ignore_ascii_case("preview"));
                    is_lone_word = caption.guess.as_ref().map_or(is_lone_word && guess.is_some(), |word| *word == line);
                    guess = caption.guess.or(guess);
                    layout.names.extend(caption.names.into_iter().filter(|_| !is_explanation));
                    if is_output && line.contains("first") && line.contains("rows") {
                        layout.notes.push(
                            "the page may show only some of its rows, and then a right answer can differ".to_owned(),
                        );
                    }
                }
                Block::Schema(columns) if !is_output => {
                    // The list may also come below the table's rows.
                    let has_them = |rows: &[Row]| rows[0].1.iter().eq(columns.iter().map(|(name, _)| name));
                    let above =
                        sketch.inputs.last().filter(|(_, rows)| has_them(rows)).and_then(|(name, _)| name.clone());
                    let name = name.take().or(guess.take());
                    (guess, is_lone_word) = (name.clone(), false);
                    layout.schemas.push((name.or(above), columns));
                }
                Block::Schema(_) => {}
                Block::Table(_) if is_explanation => {}
                Block::Table(rows) if std::mem::take(&mut is_output) => {
                    sketch.output = Some(rows);
                    guess = None;
                }
                Block::Table(rows) => layout.add_input(name.take(), guess.take(), rows),
            }
        }
        layout
    }

    fn add_input(&mut self, captioned: Option<String>, guess: Option<String>, mut rows: Vec<Row>) {
        // `Id(INT)`, in LeetCode's oldest problems.
        let typed = |title: &String| {
            let (name, ty) = title.strip_suffix(')')?.split_once('(').filter(|(_, ty)| types::is_type(ty))?;
            Some((name.trim().to_owned(), ty.to_owned()))
        };
        if let Some(columns) = rows[0].1.iter().map(typed).collect::<Option<Vec<_>>>() {
            rows[0].1 = columns.iter().map(|(name, _)| name.clone()).collect();
            self.schemas.push((None, columns));
        }
        let sketch = self.examples.last().expect("there is a first");
        let is_taken =
            |name: &String| sketch.inputs.iter().flat_map(|(name, _)| name).any(|taken| same_name(taken, name));
        let has_its_columns = |columns: &[(String, String)]| {
            rows[0].1.iter().all(|name| columns.iter().any(|(known, _)| same_name(known, name)))
        };
        let alike =
            self.schemas.iter().filter(|(_, columns)| has_its_columns(columns)).filter_map(|(name, _)| name.clone());
        let alike = alike.filter(|name| !is_taken(name)).collect_vec();
        let guessed = guess.filter(|guess| alike.is_empty() || alike.contains(guess));
        if captioned.is_none()
            && alike.is_empty()
            && guessed.as_ref().is_none_or(is_taken)
            && sketch.output.is_some()
            && !sketch.inputs.is_empty()
        {
            return self
                .notes
                .push(format!("the table in line {} is left out, since it comes after the output", rows[0].0));
        }
        let name = captioned.or(guessed).or(alike.into_iter().exactly_one().ok());
        if name.as_ref().is_some_and(is_taken) {
            self.examples.push(Sketch::default());
        }
        self.examples.last_mut().expect("there is a first").inputs.push((name, rows));
    }

    /// One date such as `06/25/2022` decides for the whole page.
    fn date_order(&mut self, text: &str) -> Option<Order> {
        let tables =
            self.examples.iter().flat_map(|sketch| sketch.inputs.iter().map(|(_, rows)| rows).chain(&sketch.output));
        let read = |cell: &String| [Order::Mdy, Order::Dmy].map(|order| date::read(cell, order));
        let doubtful =
            tables.flatten().flat_map(|(_, cells)| cells).map(read).filter(|[mdy, dmy]| mdy != dmy).collect_vec();
        match [0, 1].map(|at| doubtful.iter().all(|readings| readings[at].is_some())) {
            [true, false] => Some(Order::Mdy),
            [false, true] => Some(Order::Dmy),
            [true, true] if !doubtful.is_empty() && text.replace('\u{a0}', " ").contains("Example Input") => {
                self.notes
                    .push("dates have the month first, as on DataLemur; --dates dmy reads the day first".to_owned());
                Some(Order::Mdy)
            }
            _ => None,
        }
    }

    fn example(&self, sketch: &Sketch, names: &[String], reading: &mut Reading) -> Result<Example> {
        for rows in sketch.inputs.iter().map(|(_, rows)| rows).chain(&sketch.output) {
            let width = rows[0].1.len();
            if let Some((line, cells)) = rows.iter().find(|(_, cells)| cells.len() != width) {
                let error = reading.error(format!(
                    "line {line} has {}, and its table has {}",
                    plural(cells.len(), "cell"),
                    plural(width, "column")
                ));
                return Err(error.help("mend that row, so that it has one cell for each column"));
            }
        }
        let (mut names, mut tables) = (names.iter(), Vec::<(String, Loaded)>::new());
        for (name, rows) in &sketch.inputs {
            let name = name.as_ref().or_else(|| names.next()).cloned().unwrap_or_else(|| {
                let name = super::free_name(|name| tables.iter().any(|(taken, _)| taken == name));
                reading.note(format!("the table in line {} has no caption, and is called `{name}`", rows[0].0));
                name
            });
            tables.push((name.clone(), self.table(&name, rows, reading)?));
        }
        for (name, columns) in self.schemas.iter().filter_map(|(name, columns)| Some((name.as_ref()?, columns))) {
            if !tables.iter().any(|(known, _)| same_name(known, name)) {
                reading.note(format!("an example has no rows for `{name}`, so that is empty"));
                let titles = [(0, columns.iter().map(|(name, _)| name.clone()).collect())];
                tables.push((name.clone(), self.table(name, &titles, reading)?));
            }
        }
        if sketch.output.is_none() && !self.schemas.is_empty() {
            reading.note("no output was found; it needs a line such as `Output:` above it".to_owned());
        }
        Ok(Example { tables, expected: sketch.output.as_ref().map(|rows| Expected::new(rows, reading.options.dates)) })
    }

    fn table(&self, name: &str, rows: &[Row], reading: &mut Reading) -> Result<Loaded> {
        let (line, titles) = &rows[0];
        if let Some(twice) = titles.iter().duplicates_by(|title| title.to_lowercase()).next() {
            return Err(reading.error(format!("line {line} has the name `{twice}` twice")).help("rename one"));
        }
        let own = self.schemas.iter().filter(|(known, _)| known.as_ref().is_none_or(|known| same_name(known, name)));
        let declared = own.flat_map(|(_, columns)| columns).collect_vec();
        let column = |(at, title): (usize, &String)| {
            let ty = declared.iter().find(|(column, _)| same_name(column, title)).map(|(_, ty)| ty.as_str());
            types::column(rows, at, ty, reading)
        };
        // pandas prints its index with no name.
        let named = || titles.iter().enumerate().filter(|(_, title)| !title.is_empty());
        let columns: Vec<Column> = named().map(column).try_collect()?;
        let fields = named().zip(&columns).map(|((_, title), column)| Field::new(title, column.ty.clone())).collect();
        Ok(Loaded { table: Arc::new(Table::new(fields, &columns, rows.len() - 1)), notes: Vec::new() })
    }
}

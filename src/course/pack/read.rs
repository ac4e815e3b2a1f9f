//! Gives the parts of a Markdown file their meaning as pages.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::document::{Block, Document, Focus, Outcome, Page, PageKind, Prose};
use super::markdown::{Element, elements};
use crate::course::{Emphasis, Query, Shelf, Task};
use crate::diagnostic::{Diagnostic, DialectName, Form, Language, Result, Span};
use crate::session::Session;
use crate::value::{Field, Table, Type, Value, cast};

/// What stands under one heading.
#[derive(Default)]
pub(crate) struct Section {
    level: usize,
    /// The heading's words before a colon, in lower case, and those after it.
    pub kind: String,
    pub detail: String,
    title: String,
    pub span: Span,
    pub blocks: Vec<Block>,
    pub settings: Option<Span>,
}

/// What the blocks read so far leave behind for the next one.
struct Carried {
    session: Session,
    table: Option<String>,
    query: Option<Query>,
    /// Whether blocks and marks for the servers mean anything. In other packs they are text.
    servers: bool,
}

pub(crate) fn document(file: &Span, shelf: Shelf, datasets: &Session, servers: bool) -> Result<Document> {
    let mut context = Carried { session: datasets.clone(), table: None, query: None, servers };
    let mut sections = context.sections(file)?.into_iter().peekable();
    let head = sections.next().filter(|head| head.level == 1).ok_or_else(|| untitled(&file.slice(0..0)))?;
    let mut pages = Vec::new();
    if !head.blocks.is_empty() {
        let (title, span, blocks) = (head.title.clone(), head.span.clone(), head.blocks.clone());
        pages.push(Page { title, span, kind: PageKind::Read, blocks, why: Vec::new(), notes: Vec::new() });
    }
    while let Some(section) = sections.next() {
        let parts = std::iter::from_fn(|| sections.next_if(|part| part.level > 2)).collect();
        pages.push(page(section, parts, &pages, &context.session)?);
    }
    let exercises = pages.iter().filter(|page| page.task().is_some()).count();
    if pages.is_empty() || (shelf == Shelf::Drills && exercises != 1) {
        let wanted = if shelf == Shelf::Drills { "exactly one `## Exercise`" } else { "a page, such as `## Sales`" };
        return Err(Diagnostic::new(format!("a {} needs {wanted}", shelf.noun())).at(&head.span));
    }
    let stem = std::path::Path::new(file.source_name()).file_stem().unwrap_or_default().to_string_lossy();
    let numbered = stem.split_once('-').filter(|(number, _)| number.chars().all(|c| c.is_ascii_digit()));
    Ok(Document {
        id: numbered.map_or(&*stem, |(_, id)| id).to_owned(),
        shelf,
        about: head.settings()?,
        title: head.title,
        span: head.span,
        pages,
        session: context.session,
        root: None,
    })
}

pub(super) fn kind_and_detail(heading: &str) -> (String, String) {
    let (kind, detail) = heading.split_once(':').unwrap_or((heading, ""));
    (kind.trim().to_lowercase(), detail.trim().to_owned())
}

fn untitled(place: &Span) -> Diagnostic {
    Diagnostic::new("a file starts with its title").at(place).help("write a line such as `# Running totals` first")
}

pub(crate) fn settings<T: DeserializeOwned>(text: &Span) -> Result<T> {
    toml::from_str(text.text()).map_err(|error| {
        Diagnostic::new(format!("these settings cannot be read: {}", error.message()))
            .at(&text.slice(error.span().unwrap_or(0..0)))
    })
}

impl Section {
    pub(crate) fn settings<T: DeserializeOwned + Default>(&self) -> Result<T> {
        self.settings.as_ref().map_or_else(|| Ok(T::default()), settings)
    }

    pub(crate) fn query(&self) -> Result<Query> {
        last_query(&self.blocks).cloned().ok_or_else(|| {
            Diagnostic::new("this section has no query").at(&self.span).help("add a sql or a python block")
        })
    }

    pub(crate) fn unknown(&self, known: &[&str]) -> Diagnostic {
        let error = Diagnostic::new(format!("this page can have no section `{}`", self.title)).at(&self.span);
        error.suggest(&self.kind, "sections that it can have", known.iter().copied())
    }
}

pub(super) fn last_query(blocks: &[Block]) -> Option<&Query> {
    blocks.iter().rev().find_map(Block::query)
}

fn page(section: Section, parts: Vec<Section>, before: &[Page], session: &Session) -> Result<Page> {
    if section.level != 2 {
        return Err(Diagnostic::new("a page starts with `##`").at(&section.span));
    }
    let (mut why, mut notes, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for part in parts {
        match part.kind.as_str() {
            "why" => why.extend(part.blocks),
            "notes" => notes.extend(part.blocks),
            _ if section.kind == "exercise" => others.push(part),
            _ => return Err(part.unknown(&["why", "notes"])),
        }
    }
    let earlier = before.iter().rev().find_map(|page| last_query(&page.blocks)).cloned();
    let query = || section.query().or_else(|error| earlier.clone().ok_or(error));
    let kind = match section.kind.as_str() {
        "predict" => PageKind::Predict(query()?, section.settings()?),
        "step" => {
            let mut focus: Focus = section.settings()?;
            if let Some(PageKind::Predict(_, last) | PageKind::Step(_, last)) = before.last().map(|page| &page.kind)
                && last_query(&section.blocks).is_none()
            {
                (focus.row, focus.window) = (focus.row.or(last.row.clone()), focus.window.or(last.window));
            }
            PageKind::Step(query()?, focus)
        }
        "exercise" => PageKind::Exercise(Box::new(Task::read(&section, others, session)?)),
        _ if section.settings.is_some() => {
            return Err(Diagnostic::new("a page that is only read has no settings")
                .at(&section.span)
                .help("start its heading with Predict:, Step: or Exercise:"));
        }
        _ => PageKind::Read,
    };
    Ok(Page { title: section.title, span: section.span, kind, blocks: section.blocks, why, notes })
}

impl Carried {
    fn sections(&mut self, file: &Span) -> Result<Vec<Section>> {
        let (mut sections, mut elements) = (Vec::<Section>::new(), elements(file).into_iter().peekable());
        while let Some((element, span)) = elements.next() {
            if let Element::Heading(level, title) = element {
                let (kind, detail) = kind_and_detail(&title);
                let span = span.slice(0..span.text().trim_end().len());
                sections.push(Section { level, kind, detail, title, span, ..Section::default() });
                continue;
            }
            let section = sections.last_mut().ok_or_else(|| untitled(&span))?;
            match element {
                Element::Prose { marker, mut pieces } => {
                    let engines = if self.servers { take_engines(&mut pieces) } else { Vec::new() };
                    let words: String = pieces.iter().map(|(text, _)| text.as_str()).collect();
                    let Some(name) = words.strip_prefix("Table:").map(str::trim) else {
                        section.blocks.push(Block::Prose(Prose {
                            marker,
                            pieces,
                            engines,
                            query: self.query.clone(),
                            span,
                        }));
                        continue;
                    };
                    if let Some((Element::Table(rows), _)) =
                        elements.next_if(|(next, _)| matches!(next, Element::Table(_)))
                    {
                        self.define(name, &rows).map_err(|error| error.at(&span))?;
                    }
                    self.table = Some(name.to_owned());
                    section.blocks.push(Block::Table(name.to_owned(), span));
                }
                Element::Code(words, code) => self.code(&words, code, section).map_err(|error| error.at(&span))?,
                Element::Image { words, address } => section.blocks.push(Block::Image { words, address, span }),
                Element::Table(cells) => {
                    section.blocks.push(Block::Grid(grid(&cells).map_err(|error| error.at(&span.slice(0..1)))?))
                }
                Element::Heading(..) => {}
            }
        }
        Ok(sections)
    }

    fn code(&mut self, words: &str, code: Span, section: &mut Section) -> Result<()> {
        let (kind, option) = words.split_once(' ').unwrap_or((words, ""));
        // A problem may have its one solution in any engine's SQL.
        let has_servers = self.servers || (section.kind == "solution" && last_query(&section.blocks).is_none());
        let named = crate::language::recognise::named_dialect(code.text()).map(|(dialect, _)| dialect);
        let form = match kind {
            "sql" => Form::of(Language::Sql, named.unwrap_or_default()),
            "python" | "py" | "pyspark" => Form::PySpark,
            "postgres" if has_servers => Form::Postgres,
            "mysql" if has_servers => Form::MySql,
            // A second block, such as [equivalent], would otherwise hide the first.
            "toml" => {
                return match section.settings.replace(code) {
                    Some(_) => Err(Diagnostic::new("a section has one toml block").help("join them")),
                    None => Ok(()),
                };
            }
            _ => {
                section.blocks.push(Block::Text(code.text().trim_end().to_owned()));
                return Ok(());
            }
        };
        let is_pinned = option.trim().starts_with("only");
        let outcome = match option.trim().trim_start_matches("only").trim() {
            "" => Outcome::Nothing,
            "show" => Outcome::Result,
            "fails" => Outcome::Refusal,
            other => {
                return Err(Diagnostic::new(format!("`{other}` means nothing here")).help("write only, show or fails"));
            }
        };
        let version = code.in_language(form.language()).in_dialect(form.dialect());
        // Queries that are each pinned to an engine stand one below the other.
        let joins = |query: &Query| {
            !query.has(form) && (!(is_pinned || query.is_pinned) || query.versions[0].dialect == form.dialect())
        };
        match section.blocks.last_mut() {
            Some(Block::Query(query, first)) if joins(query) => {
                query.versions.push(version);
                *first = if outcome == Outcome::Nothing { *first } else { outcome };
            }
            _ => {
                let query = Query { versions: vec![version], on: self.table.clone(), is_pinned };
                section.blocks.push(Block::Query(query, outcome));
            }
        }
        self.query = last_query(&section.blocks).cloned();
        Ok(())
    }

    fn define(&mut self, name: &str, cells: &[Vec<(String, Span)>]) -> Result<()> {
        if self.session.tables.sample(name).is_none() && self.session.table(name).is_ok() {
            return Err(
                Diagnostic::new(format!("there is a table `{name}` already")).help("give this one another name")
            );
        }
        let field = |(title, span): &(String, Span)| {
            let fields = crate::language::sql::parse_fields(&Span::source("", title, Language::Sql));
            fields.ok().and_then(|mut fields| fields.pop()).ok_or_else(|| {
                Diagnostic::new("a column's title is its name and its type")
                    .at(span)
                    .help("write one such as `amount INT` or `name STRING`: the types are Spark's, in any dialect")
            })
        };
        let Some((titles, rows)) = cells.split_first() else { return Ok(()) };
        let fields = titles.iter().map(field).collect::<Result<Vec<_>>>()?;
        let cell = |((text, span), field): (&(String, Span), &Field)| match field.ty {
            // The text NULL is written with a character reference.
            Type::String if span.text().contains("&#") => Ok(text.as_str().into()),
            _ => value(text, &field.ty).map_err(|error| error.at(span)),
        };
        let row = |cells: &Vec<(String, Span)>| cells.iter().zip(&fields).map(cell).collect();
        let rows = rows.iter().map(row).collect::<Result<Vec<_>>>()?;
        self.session.supply(name, Arc::new(Table::from_rows(fields, &rows)));
        Ok(())
    }
}

/// A table without a name is only read, unless its titles show that it was meant for queries.
fn grid(cells: &[Vec<(String, Span)>]) -> Result<Table> {
    let (titles, rows) = cells.split_first().map_or((&[][..], &[][..]), |(titles, rows)| (titles, rows));
    let has_type = |(title, _): &(String, Span)| crate::language::sql::parse_fields(&Form::Sql.source(title)).is_ok();
    if titles.iter().all(has_type) {
        return Err(Diagnostic::new("this table has no name").help("write `Table: name` and a blank line before it"));
    }
    let rows: Vec<Vec<Value>> =
        rows.iter().map(|row| row.iter().map(|(text, _)| text.as_str().into()).collect()).collect();
    Ok(Table::from_rows(titles.iter().map(|(title, _)| Field::new(title, Type::String)).collect(), &rows))
}

/// Takes a mark such as `[postgres, mysql]` off the start of a paragraph.
fn take_engines(pieces: &mut Vec<(String, Emphasis)>) -> Vec<DialectName> {
    let plain = pieces.iter().take_while(|(_, emphasis)| matches!(emphasis, Emphasis::Plain)).count();
    let start: String = pieces[..plain].iter().map(|(text, _)| text.as_str()).collect();
    let Some((names, rest)) = start.strip_prefix('[').and_then(|start| start.split_once(']')) else {
        return Vec::new();
    };
    let named = |name: &str| DialectName::ALL.into_iter().find(|engine| engine.flag() == name.trim());
    let engines: Vec<_> = names.split(',').map(named).collect::<Option<_>>().unwrap_or_default();
    if !engines.is_empty() {
        pieces.splice(..plain, [(rest.trim_start().to_owned(), Emphasis::Plain)]);
    }
    engines
}

/// A cell as an author writes it.
pub(crate) fn value(text: &str, ty: &Type) -> Result<Value> {
    if text.is_empty() || text.eq_ignore_ascii_case("null") {
        return Ok(Value::Null);
    }
    let read = ty.is_plain().then(|| cast::cast(&text.into(), &Type::String, ty).ok());
    read.flatten().ok_or_else(|| {
        Diagnostic::new(format!("`{text}` cannot be read as {}", ty.sql())).help("mend the cell, or the column's type")
    })
}

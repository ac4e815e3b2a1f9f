//! What is on the workbench, written down as a demo.

use std::iter::{once, once_with};

use itertools::Itertools;

use super::{check, read};
use crate::course::page::markdown::fenced;
use crate::course::{Document, Focus, Moment, Pack, PageKind, Shelf, View};
use crate::diagnostic::{Diagnostic, Language, Result, Span};
use crate::engine::window::Ties;
use crate::explain::walk::Walk;
use crate::io::write::markdown_text;
use crate::language::print::sql;
use crate::plan::{Op, Plan};
use crate::session::{Prepared, Session};
use crate::value::{Table, Type, Value, print};

/// How many rows of a table are written into a demo.
const MAX_ROWS: usize = 1000;

pub(crate) struct DemoDraft<'a> {
    pub title: &'a str,
    pub moment: &'a Moment,
    pub view: Option<View>,
}

impl DemoDraft<'_> {
    /// A file that needs no other. It is read back and checked, so it shows the rows that the workbench does.
    pub(crate) fn markdown(&self) -> Result<String> {
        let moment = Moment { ties: Ties::InputOrder, ..self.moment.clone() };
        let query = moment.query()?;
        let (result, (tables, unfit)) = (query.table()?, tables(&moment.session, &query)?);
        let condition = moment.walk().ok().and_then(|walk| condition(&moment, &walk));
        // Markdown cannot hold each value, nor edits to a table that the text makes. A translation holds both.
        let translated = || {
            let events = moment.session.clone().events(&moment.program).ok()?;
            Some((
                String::new(),
                crate::session::translate::program(
                    &events,
                    crate::diagnostic::Form::of(moment.program.language, moment.program.dialect),
                )
                .ok()?,
            ))
        };
        let (dialect, text) = (moment.program.dialect, moment.program.text());
        let is_plain = dialect.is_spark() || crate::language::recognise::named_dialect(text).is_some();
        let text = if is_plain { text.to_owned() } else { format!("-- dialect: {}\n{text}", dialect.flag()) };
        // A submission's own set-up gave way to the task's tables, and would not in a demo.
        let own = once((tables, text)).filter(|_| !has_set_up(&moment, &query));
        let sources = own.chain(once_with(translated).flatten());
        // A value that a tie leaves unspecified cannot be asked for.
        let mut drafts = sources.flat_map(|(tables, program)| {
            [true, false].map(|asks| self.write(&tables, &program, &query.plan, condition.as_deref(), asks))
        });
        drafts.find(|draft| shows(draft, &result)).ok_or_else(|| {
            let cause =
                unfit.map_or("it needs another file".to_owned(), |cell| format!("a demo's table cannot hold {cell}"));
            Diagnostic::new(format!("this cannot be written as a demo: {cause}")).help("E exports it as a web page")
        })
    }

    fn write(&self, tables: &str, program: &str, plan: &Plan, condition: Option<&str>, asks: bool) -> String {
        let language = self.moment.program.language.pick("sql", "python");
        let code = |option: &str| fenced(&format!("{language}{option}"), program.trim_end());
        let mut pages = vec![format!("# {}", markdown_text(self.title))];
        pages.extend((!tables.is_empty()).then(|| format!("## The data\n\n{tables}")));
        let mut settings = toml::Table::new();
        settings.extend(condition.map(|row| ("row".to_owned(), row.into())));
        let window = self.moment.window as i64 + 1;
        settings.extend((window > 1).then(|| ("window".to_owned(), window.into())));
        pages.push(match condition.filter(|_| asks && !matches!(self.view, Some(View::End))) {
            Some(_) => format!("## Predict: what does this row get?\n\n{}\n\n```toml\n{settings}```", code("")),
            None => format!("## What does this give?\n\n{}", code(" show")),
        });
        if !plan.windows().is_empty() {
            settings.extend(self.view.map(|view| ("view".to_owned(), format!("{view:?}").to_lowercase().into())));
            pages.push(format!("## Step: why\n\n```toml\n{settings}```"));
        }
        pages.join("\n\n") + "\n"
    }
}

/// Whether the program would read other rows if a task's tables did not take the place of its own.
fn has_set_up(moment: &Moment, query: &Prepared) -> bool {
    let stored = |query: &Prepared| {
        let scan = |node: Plan| if let Op::Scan(table) = &node.op { table.whole().ok() } else { None };
        query.plan.nodes().into_iter().filter_map(scan).map(|table| table.rows().collect_vec()).collect_vec()
    };
    moment.session.with_own_set_up().is_some_and(|session| {
        !Moment { session, ..moment.clone() }.query().is_ok_and(|own| stored(&own) == stored(query))
    })
}

/// Whether `draft` has no faults, and its query gives `result`.
fn shows(draft: &str, result: &Table) -> bool {
    let file = Span::source("", draft, Language::Sql);
    let Ok(demo) = read::document(&file, Shelf::Demos, &Session::without_files(), false) else { return false };
    let gives = |demo: &Document| {
        let query = demo.pages.iter().find_map(|page| match &page.kind {
            PageKind::Predict(query, _) => Some(query),
            _ => read::last_query(&page.blocks),
        });
        demo.prepare(query?, crate::diagnostic::Form::Sql).and_then(|query| query.table()).ok()
    };
    gives(&demo).is_some_and(|own| own.fields == result.fields && own.rows().eq(result.rows()))
        && check::findings(&Pack::empty(), &demo).faults.is_empty()
}

/// The session's tables that the query reads, as they are now. The current one is last, for a bare expression.
/// With them comes the first cell that would not be read back as it is.
fn tables(session: &Session, query: &Prepared) -> Result<(String, Option<String>)> {
    let name = |node: Plan| if let Op::Named(name) = &node.op { Some(name.clone()) } else { None };
    let names = query.plan.nodes().into_iter().filter_map(name).unique();
    let (mut written, mut unfit) = (Vec::new(), None);
    for name in names.sorted_by_key(|name| name == session.current()) {
        let Ok(plan) = session.table(&name) else { continue };
        if plan.nodes().iter().any(|node| matches!(&node.op, Op::Scan(table) if table.height() > MAX_ROWS)) {
            let error = Diagnostic::new(format!("a demo takes tables of up to {MAX_ROWS} rows, and `{name}` has more"));
            return Err(error.help("put its file in a pack's datasets folder, and write the demo there"));
        }
        let table = query.engine.table(&plan)?;
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let titles =
            table.fields.iter().map(|field| markdown_text(&format!("{} {}", sql::name(&field.name), field.ty.sql())));
        let rows = table
            .rows()
            .map(|row| line(row.iter().zip(&table.fields).map(|(value, field)| cell(value, &field.ty)).collect()));
        unfit = unfit.or_else(|| {
            table.rows().zip(1..).find_map(|(row, number)| {
                let (_, field) = row.iter().zip(&table.fields).find(|(value, field)| !fits(value, &field.ty))?;
                Some(format!("the cell in row {number}, column `{}` of `{name}`", field.name))
            })
        });
        let (titles, rule) = (line(titles.collect()), "|---".repeat(table.fields.len()) + "|");
        written.push(format!("Table: {}\n\n{titles}\n{}", markdown_text(&name), once(rule).chain(rows).join("\n")));
    }
    Ok((written.join("\n\n"), unfit))
}

fn fits(value: &Value, ty: &Type) -> bool {
    match ty {
        _ if value.is_null() => true,
        Type::String => !value.text().is_empty() && !value.text().contains('\0'),
        _ => read::value(&print::cell(value, ty), ty).is_ok_and(|read| read == *value),
    }
}

/// Whatever Markdown would drop or take for its own is a character reference.
fn cell(value: &Value, ty: &Type) -> String {
    let text = print::cell(value, ty);
    let is_plain = |at: usize, c: char| match c {
        ' ' => at > 0 && at + 1 < text.len(),
        _ if at == 0 && !value.is_null() && text.eq_ignore_ascii_case("null") => false,
        _ => c.is_alphanumeric() || "-+.,:;/'\"()!?%=@".contains(c),
    };
    text.char_indices()
        .map(|(at, c)| if is_plain(at, c) { c.to_string() } else { format!("&#{};", u32::from(c)) })
        .collect()
}

/// A SQL condition that only the moment's row meets, if there is one.
fn condition(moment: &Moment, walk: &Walk) -> Option<String> {
    let table = walk.input.table();
    let (mut rivals, mut tests) = ((0..table.height()).collect_vec(), Vec::new());
    for (field, column) in table.fields.iter().zip(table.columns()).filter(|_| moment.row < table.height()) {
        let (value, before) = (column.get(moment.row), rivals.len());
        rivals.retain(|row| column.get(*row) == value);
        if rivals.len() < before {
            let text = sql::string(&print::cell(&value, &field.ty));
            let test = if value.is_null() { "IS NULL".to_owned() } else { format!("= {text}") };
            tests.push(format!("{} {test}", sql::name(&field.name)));
        }
    }
    let focus = Focus { row: Some(tests.join(" AND ")), window: Some(moment.window + 1), ..Focus::default() };
    moment.clone().focused(&focus).ok().filter(|found| found.row == moment.row).and(focus.row)
}

//! `spark.read.csv`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;

use super::cell::Rules;
use super::options::Options;
use super::tokens::CsvSyntax;
use super::{FileRows, pieces, with_text};
use crate::diagnostic::{Diagnostic, ErrorKind, Result, plural};
use crate::io::Cancel;
use crate::io::cells::{Cell, Cells};
use crate::io::import::excerpt;
use crate::parallel;
use crate::value::{Column, Field, Storage, Type, Value};

const MAX_COLUMNS: usize = 20_480;

/// The cells of some rows. One that was quoted is marked.
#[derive(Default)]
struct Sheet {
    columns: Vec<Cells>,
    height: usize,
    /// The rows that repeat the header, which Spark reads but does not infer from.
    headers: Vec<usize>,
    /// What is wrong with the first row of another length.
    ragged: Option<String>,
}

impl Sheet {
    fn append(&mut self, more: Self) {
        self.columns.resize_with(more.columns.len(), Cells::default);
        self.columns.iter_mut().zip(more.columns).for_each(|(column, more)| column.append(more));
        self.headers.extend(more.headers.iter().map(|row| row + self.height));
        self.height += more.height;
        self.ragged = self.ragged.take().or(more.ragged);
    }
}

pub(crate) fn read(files: &[PathBuf], schema: Option<&[Field]>, options: &Options, cancel: Cancel) -> Result<FileRows> {
    if let Some(nested) = schema.into_iter().flatten().find(|field| field.ty.storage() == Storage::Nested) {
        return Err(Diagnostic::new(format!("CSV cannot hold `{}`, which is {}", nested.name, nested.ty.sql()))
            .help("read it as STRING, and split it")
            .kind(ErrorKind::TypeNotInFormat));
    }
    let (dialect, rules, has_header) = (CsvSyntax::new(options)?, Rules::new(options)?, options.flag("header")?);
    let (infers, null) = (options.flag("inferSchema")?, options.text("nullValue").unwrap_or_default());
    let (mut sheet, mut heights, mut names) = (Sheet::default(), Vec::new(), None);
    for path in files {
        let before = sheet.height;
        with_text(path, options, |text| {
            let text = dialect.with_line_feeds(text);
            let (mut below, mut first) = (&*text, Vec::new());
            let Some(line) = dialect.next_row(&mut below, &mut first)? else { return Ok(()) };
            let own =
                column_names(&first.iter().map(|(text, _)| if has_header { &**text } else { "" }).collect_vec(), null)?;
            if *names.get_or_insert_with(|| own.clone()) != own && schema.is_none() {
                let construct = format!("files whose first lines differ, as that of {} does", path.display());
                return Err(Diagnostic::unsupported(construct)
                    .help("read them one by one, and use unionByName")
                    .note("Spark would take the columns of any one of them, and read all the others by position"));
            }
            let (width, body) = (schema.map_or(own.len(), <[_]>::len), if has_header { below } else { &text });
            let header = Some(line).filter(|_| has_header && !dialect.multi_line);
            let pieces = if dialect.multi_line { vec![body] } else { pieces(body) };
            let cut = |piece| cancel().and_then(|()| cut(piece, width, header, &dialect));
            let parts: Vec<Result<Sheet>> = parallel::map(pieces, cut);
            parts.into_iter().try_for_each(|part| part.map(|part| sheet.append(part)))
        })?;
        heights.push(sheet.height - before);
    }
    let names = names.unwrap_or_default();
    sheet.columns.resize_with(schema.map_or(names.len(), <[_]>::len), Cells::default);
    let inferred = |(name, cells): (String, &Cells)| {
        let mut ty = if infers { Type::Void } else { Type::String };
        for (row, cell) in cells.iter().enumerate().take_while(|_| infers) {
            if !cell.text.is_empty() && cell.text != null && sheet.headers.binary_search(&row).is_err() {
                ty = rules.infer(&ty, cell.text)?;
            }
        }
        cancel().map(|()| Field::new(name, if ty == Type::Void { Type::String } else { ty }))
    };
    let fields = match schema {
        Some(given) => given.to_vec(),
        None => parallel::map(names.into_iter().zip(&sheet.columns), inferred).into_iter().try_collect()?,
    };
    let ragged = sheet.ragged.map(|fault| options.malformed(&fault, "it is cut or filled up with NULL")).transpose()?;
    let (mut columns, mut notes) = (Vec::new(), Vec::from_iter(ragged));
    for (field, cells) in fields.iter().zip(sheet.columns) {
        cancel()?;
        let (column, misfit) = typed(&cells, &field.ty, null, &rules)?;
        if let Some(text) = misfit {
            let fault = format!("{} in `{}` is no {}", excerpt(text), field.name, field.ty.sql());
            notes.push(options.malformed(&fault, "it is NULL")?);
        }
        columns.push(column);
    }
    Ok(FileRows { fields, columns, heights, notes })
}

fn text_of<'a>(cell: Cell<'a>, null: &str) -> Option<&'a str> {
    Some(cell.text).filter(|text| *text != null && (cell.marked || !text.is_empty()))
}

fn cut(mut text: &str, width: usize, header: Option<&str>, dialect: &CsvSyntax) -> Result<Sheet> {
    let (mut sheet, mut row) = (Sheet { columns: vec![Cells::default(); width], ..Sheet::default() }, Vec::new());
    while let Some(line) = dialect.next_row(&mut text, &mut row)? {
        if line.len() >= 1 << 30 {
            return Err(Diagnostic::unsupported("a row of a gigabyte").help("check the file's quotes and line ends"));
        }
        if row.len() != width && sheet.ragged.is_none() {
            sheet.ragged = Some(format!("the row {} has {} and not {width}", excerpt(line), plural(row.len(), "cell")));
        }
        let cells =
            row.iter().map(|(text, marked)| Cell { text, marked: *marked }).chain(std::iter::repeat(Cell::default()));
        sheet.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        sheet.headers.extend((Some(line) == header).then_some(sheet.height));
        sheet.height += 1;
    }
    Ok(sheet)
}

fn column_names(header: &[&str], null: &str) -> Result<Vec<String>> {
    if header.len() > MAX_COLUMNS {
        let error = Diagnostic::new(format!("the first line has more than {MAX_COLUMNS} cells"));
        return Err(error.help("check the separator"));
    }
    let counts = header.iter().map(|name| name.to_lowercase()).counts();
    let name = |(at, name): (usize, &&str)| match *name {
        _ if name.is_empty() || *name == null => format!("_c{at}"),
        name if counts[&name.to_lowercase()] > 1 => format!("{name}{at}"),
        name => name.to_owned(),
    };
    Ok(header.iter().enumerate().map(name).collect())
}

/// The column, and the first cell that had to become NULL.
fn typed<'a>(cells: &'a Cells, ty: &Type, null: &str, rules: &Rules) -> Result<(Column, Option<&'a str>)> {
    if *ty == Type::String {
        return Ok((cells.texts(|cell| text_of(cell, null)), None));
    }
    let read = |cell: Cell| text_of(cell, null).map_or(Ok(Some(Value::Null)), |text| rules.value(text, ty));
    let has_misfits = AtomicBool::new(false);
    let column = cells.values(ty, |cell| {
        read(cell).map(|value| value.ok_or_else(|| has_misfits.store(true, Ordering::Relaxed)).unwrap_or_default())
    })?;
    let misfit = has_misfits.into_inner().then(|| cells.find(|cell| matches!(read(cell), Ok(None)))).flatten();
    Ok((column, misfit.map(|(_, cell)| cell.text)))
}

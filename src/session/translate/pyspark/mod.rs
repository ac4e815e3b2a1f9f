//! A program in PySpark: imports, a DataFrame for each table, then variables and a `show` for each query.

mod chain;
mod expr;
mod function;
mod literal;

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::data::Data;
use super::lower::Lowered;
use super::names::{Names, as_word};
use super::select::{Derived, Item, Select};
use super::text::{comment, fits, indented};
use super::{Statement, sql};
use crate::diagnostic::Result;
use crate::language::print::pyspark::string;
use crate::value::show::ShowStyle;

const INDENT: &str = "    ";

/// Python's keywords, and the names that a translation needs for itself.
const RESERVED: &str = "and as assert async await break class continue def del elif else except false finally for \
    from global if import in is lambda none nonlocal not or pass raise return true try while with yield \
    F Window SparkSession spark date datetime timedelta Decimal float";

/// A DataFrame, then each method that is called on it, with its dot.
type Chain = Vec<String>;

struct PythonWriter<'a> {
    lowered: &'a Lowered,
    /// Writes the text of F.expr, and holds the scope for both.
    sql: sql::SqlWriter<'a>,
    /// How many F.expr have been written.
    sql_texts: usize,
    /// Whether each column needs its qualifier, as in the condition of a join.
    qualify: bool,
    /// The windows that the current run of `withColumn` has already put in a column.
    computed: Vec<Item>,
    taken: Names,
    imports: BTreeSet<(&'static str, &'static str)>,
    /// The variables of the tables, the steps and the windows.
    tables: Vec<String>,
    steps: HashMap<*const Derived, String>,
    windows: Vec<(String, Vec<String>)>,
    /// The paragraphs so far, and the lines of the one that is being written.
    paragraphs: Vec<String>,
    lines: Vec<String>,
}

pub(crate) fn reserved_names<'a>() -> impl Iterator<Item = &'a str> {
    RESERVED.split(' ')
}

pub(super) fn program(lowered: &Lowered, statements: &[Statement]) -> Result<String> {
    let mut writer = PythonWriter {
        lowered,
        sql: sql::SqlWriter::new(lowered),
        sql_texts: 0,
        qualify: false,
        computed: Vec::new(),
        taken: Names::of(reserved_names()),
        imports: BTreeSet::new(),
        tables: Vec::new(),
        steps: HashMap::new(),
        windows: Vec::new(),
        paragraphs: Vec::new(),
        lines: Vec::new(),
    };
    lowered.tables.iter().try_for_each(|data| writer.table(data))?;
    for statement in statements {
        let line = match statement {
            Statement::Comment(text) => comment("#", text),
            Statement::Ansi(on) => format!("spark.conf.set(\"{}\", \"{on}\")", super::ANSI_SETTING),
            Statement::Show(select, style) => writer.action(select, &show(*style))?,
            Statement::Collect(select) => {
                let rows = writer.action(select, ".collect()")?;
                let remark = "These rows went to Python. Later queries have the values that it took from them";
                format!("{}\n{} = {rows}", comment("#", remark), writer.taken.take(&["rows"]))
            }
        };
        writer.lines.push(line);
        writer.end_paragraph();
    }
    Ok(writer.finish())
}

impl PythonWriter<'_> {
    fn table(&mut self, data: &Data) -> Result<()> {
        let frame = match sql::remark(data)? {
            Some(remark) => {
                self.lines.push(comment("#", &remark));
                format!("spark.table({})", literal::column_name(None, &data.name))
            }
            None => {
                let types = || data.columns.iter().map(|column| &column.ty);
                let rows = data.rows()?.iter().map(|row| self.tuple(row, types())).collect::<Option<Vec<_>>>();
                match rows.map(|rows| format!("[{}{}]", if rows.is_empty() { "" } else { "\n" }, one_per_line(&rows))) {
                    Some(rows) => call("spark.createDataFrame", &[rows, string(&sql::schema(data)?.join(", "))]),
                    // Python has no value for an interval of months, or for the year 10000.
                    None => format!("spark.sql({})", literal::sql_text(&sql::values(data)?)),
                }
            }
        };
        let variable = self.assign(std::slice::from_ref(&data.name), &[frame]);
        self.tables.push(variable);
        Ok(())
    }

    fn action(&mut self, select: &Select, method: &str) -> Result<String> {
        let chain = self.chain(select)?;
        let line = chain.concat() + method;
        if fits(&line) {
            return Ok(line);
        }
        let variable = self.taken.take(&["result"]);
        self.lines.push(assignment(&variable, &chain));
        Ok(variable + method)
    }

    /// Writes the assignment of `chain` to a new variable, and gives the variable.
    fn assign(&mut self, titles: &[String], chain: &[String]) -> String {
        let variable = self.taken.take(&titles.iter().map(|title| as_word(title)).collect_vec());
        self.lines.push(assignment(&variable, chain));
        self.end_paragraph();
        variable
    }

    /// The variable for the window that these methods make. It builds on an earlier one that lacks only the frame.
    fn window_variable(&mut self, methods: Vec<String>, titles: &[String]) -> String {
        let known =
            |methods: &[String]| self.windows.iter().find(|(_, own)| own == methods).map(|(name, _)| name.clone());
        if let Some(variable) = known(&methods) {
            return variable;
        }
        let chain = match methods.split_last().and_then(|(last, start)| Some((known(start)?, last))) {
            Some((base, last)) => vec![base, last.clone()],
            None => [format!("Window{}", methods[0])].into_iter().chain(methods[1..].iter().cloned()).collect(),
        };
        let variable = self.taken.take(titles);
        self.lines.push(assignment(&variable, &chain));
        self.windows.push((variable.clone(), methods));
        variable
    }

    fn end_paragraph(&mut self) {
        self.paragraphs.push(std::mem::take(&mut self.lines).join("\n"));
    }

    fn finish(self) -> String {
        let modules = self.imports.iter().chunk_by(|(module, _)| *module);
        let import = |(module, classes): (&str, Vec<&str>)| format!("from {module} import {}", classes.join(", "));
        let standard =
            modules.into_iter().map(|(module, own)| import((module, own.map(|(_, class)| *class).collect())));
        let mut spark =
            format!("from pyspark.sql import SparkSession{}", if self.windows.is_empty() { "" } else { ", Window" });
        if self.paragraphs.iter().any(|paragraph| paragraph.contains("F.")) {
            spark += "\nfrom pyspark.sql import functions as F";
        }
        let head = [standard.collect_vec().join("\n"), spark, "spark = SparkSession.builder.getOrCreate()".to_owned()];
        head.iter().chain(&self.paragraphs).filter(|paragraph| !paragraph.is_empty()).join("\n\n") + "\n"
    }
}

fn assignment(variable: &str, chain: &[String]) -> String {
    let line = format!("{variable} = {}", chain.concat());
    if fits(&line) || chain.len() == 1 || (chain.len() == 2 && line.contains('\n')) {
        return line;
    }
    format!("{variable} = (\n{}\n)", indented(&chain.join("\n"), INDENT))
}

fn call(function: &str, arguments: &[String]) -> String {
    let line = format!("{function}({})", arguments.join(", "));
    if fits(&line) || arguments.is_empty() { line } else { format!("{function}(\n{})", one_per_line(arguments)) }
}

/// `receiver.method(argument)`, inside the brackets of some call.
fn method_call(receiver: &str, method: &str, argument: &str) -> String {
    let call = format!(".{method}({argument})");
    let last_line = receiver.rsplit('\n').next().unwrap_or_default();
    let breaks = !fits(&format!("{last_line}{call}")) || (receiver.contains("\n.") && last_line.starts_with('.'));
    format!("{receiver}{}{call}", if breaks { "\n" } else { "" })
}

fn one_per_line(items: &[String]) -> String {
    items.iter().map(|item| indented(item, INDENT) + ",\n").collect()
}

fn show(style: ShowStyle) -> String {
    let truncate = match style.truncate {
        0 | usize::MAX => Some("truncate=False".to_owned()),
        width => (width != ShowStyle::DEFAULT.truncate).then(|| format!("truncate={width}")),
    };
    let rows = (style.rows != ShowStyle::DEFAULT.rows).then(|| style.rows.to_string());
    let vertical = style.vertical.then(|| "vertical=True".to_owned());
    call(".show", &[rows, truncate, vertical].into_iter().flatten().collect_vec())
}

//! A pack's exercises to hand out: a question sheet, its key, or a notebook.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use super::Handout;
use crate::course::pack::check::set_up;
use crate::course::page::markdown;
use crate::course::{Document, Page, Shelf, Shown, Task};
use crate::diagnostic::{Diagnostic, Form, Result};

const SPARK: &str =
    "from pyspark.sql import SparkSession, Window, functions as F\n\nspark = SparkSession.builder.getOrCreate()";

pub(crate) struct Exercises<'a> {
    title: &'a str,
    form: Form,
    all: Vec<(&'a Document, &'a Page, &'a Task)>,
}

impl<'a> Exercises<'a> {
    pub(crate) fn new(title: &'a str, documents: &'a [Arc<Document>], form: Form) -> Result<Self> {
        let own = |document: &'a Arc<Document>| {
            document.pages.iter().filter_map(move |page| Some((&**document, page, page.task()?)))
        };
        let all = documents.iter().flat_map(own).collect_vec();
        if all.is_empty() {
            return Err(Diagnostic::new("there is no exercise here").help("add a page with the heading `## Exercise`"));
        }
        Ok(Self { title, form, all })
    }

    fn heading(&self, at: usize) -> Shown {
        let (document, page, _) = self.all[at];
        let name = if document.shelf == Shelf::Drills { document.id.clone() } else { page.subject() };
        Shown::Heading(format!("{}. {} ({name})", at + 1, document.title))
    }

    /// With the tables that a lesson has shown on earlier pages.
    fn question(&self, at: usize) -> Vec<Shown> {
        let (document, page, task) = self.all[at];
        let statement = document.statement(page, task, self.form);
        let shows = |name: &str| {
            statement.iter().any(|part| matches!(part, Shown::Tables(tables) if tables.iter().any(|table| table.caption.eq_ignore_ascii_case(name))))
        };
        let unshown = task
            .data
            .iter()
            .filter(|rules| !shows(&rules.name))
            .map(|rules| Shown::table(&rules.name, rules.example.clone()));
        [vec![self.heading(at)], unshown.collect(), statement].concat()
    }

    pub(crate) fn sheet(&self) -> Handout {
        Handout::of_page(self.title, (0..self.all.len()).flat_map(|at| self.question(at)).collect())
    }

    pub(crate) fn key(&self) -> Result<Handout> {
        let mut shown = Vec::new();
        for (at, (document, page, task)) in self.all.iter().enumerate() {
            task.own_solution().map_err(|error| error.help("leave out --key"))?;
            shown.extend(
                [self.heading(at)]
                    .into_iter()
                    .chain(document.solution(page, task, self.form).into_iter().map(Shown::demoted)),
            );
        }
        Ok(Handout::of_page(&format!("{}: the key", self.title), shown))
    }

    /// Spark's runs on PySpark. A server's has `%%sql` cells, as JupySQL takes them.
    pub(crate) fn notebook(&self) -> String {
        let words = |text: String| json!({"cell_type": "markdown", "metadata": {}, "source": text.trim_end()});
        let code = |text: String| json!({"cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": text.trim_end()});
        let connect = match self.form {
            Form::Sql | Form::PySpark => SPARK,
            Form::Postgres => "%load_ext sql\n%sql postgresql://localhost/practice",
            Form::MySql => "%load_ext sql\n%sql mysql+pymysql://localhost/practice",
        };
        let mut cells = vec![words(format!("# {}", markdown::line(self.title))), code(connect.to_owned())];
        for (at, (_, _, task)) in self.all.iter().enumerate() {
            let starter = task.starter_text(self.form);
            let (tables, answer) = match self.form {
                Form::PySpark => (set_up(task, Form::PySpark), format!("{starter}\nresult.show()")),
                Form::Sql => {
                    let query = starter.replace('\\', "\\\\").replace("\"\"\"", "\\\"\\\"\\\"");
                    (set_up(task, Form::PySpark), format!("result = spark.sql(\"\"\"\n{query}\n\"\"\")\nresult.show()"))
                }
                form => {
                    let drops = task
                        .data
                        .iter()
                        .map(|rules| format!("DROP TABLE IF EXISTS {};\n", form.dialect().quoted(&rules.name)));
                    (format!("%%sql\n{}{}", { drops }.join(""), set_up(task, form)), format!("%%sql\n{starter}"))
                }
            };
            cells.extend([words(markdown(&self.question(at))), code(tables), code(answer)]);
        }
        let kernel = json!({"name": "python3", "display_name": "Python 3", "language": "python"});
        let notebook: Value =
            json!({"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4});
        format!("{notebook:#}\n")
    }
}

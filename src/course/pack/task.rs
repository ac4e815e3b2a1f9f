//! An exercise: what it asks for, what it promises of its data, and its answers, right and wrong.

use indexmap::IndexMap;
use serde::Deserialize;

use super::document::result_of;
use super::read::Section;
use crate::course::grader::practice::{self, Practice};
use crate::course::grader::rules::RuleSettings;
use crate::course::grader::terms::{Technique, Terms};
use crate::course::grader::{Grader, Rules, implied};
use crate::course::{Block, Document, Listing, Page, Query, Shown};
use crate::diagnostic::{Diagnostic, Form, Language, Result, Span};
use crate::session::Session;
use crate::value::Table;

const SECTIONS: [&str; 9] =
    ["starter", "hint", "solution", "another solution", "why", "wrong", "trap", "follow-up", "model answer"];

#[derive(Default)]
pub(crate) struct Task {
    /// The result's columns whose names matter.
    pub names: Vec<String>,
    pub ordered: bool,
    pub data: Vec<Rules>,
    pub starter: Option<Query>,
    pub hints: Vec<Vec<Block>>,
    pub terms: Terms,
    /// None in a students' edition, which has `practice` instead.
    pub solution: Option<Query>,
    pub practice: Practice,
    /// Its settings as that edition has them.
    pub for_students: String,
    pub other_solutions: Vec<Query>,
    pub wrong: Vec<Wrong>,
    /// The spoilt versions of the solution that are right all the same, each with the reason.
    pub equivalent: IndexMap<String, String>,
    pub trap: Vec<Block>,
    pub follow_up: Vec<Block>,
    pub model_answer: Vec<Block>,
}

pub(crate) struct Wrong {
    pub mistake: String,
    pub words: Vec<Block>,
    pub query: Query,
}

#[derive(Default, Deserialize, serde::Serialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    names: Vec<String>,
    ordered: bool,
    points: Option<f64>,
    partial: f64,
    must_use: Vec<Technique>,
    must_not_use: Vec<Technique>,
    data: IndexMap<String, RuleSettings>,
    #[serde(skip_serializing)]
    equivalent: IndexMap<String, String>,
}

impl Task {
    pub(super) fn read(page: &Section, parts: Vec<Section>, session: &Session) -> Result<Self> {
        let mut settings: Settings = page.settings()?;
        let lacks = |what: &str| Diagnostic::new(format!("this exercise has no {what}")).at(&page.span);
        let solution = parts.iter().find(|part| part.kind == "solution").map(Section::query).transpose()?;
        if solution.is_none() && !parts.iter().any(|part| part.kind == "practice") {
            return Err(lacks("`### Solution`"));
        }
        if let Some(solution) = solution.as_ref().filter(|_| settings.data.is_empty()) {
            let mut session = session.clone();
            solution.on.iter().try_for_each(|name| session.set_current(name))?;
            let query = result_of(&mut session, &solution.written(Form::Sql));
            settings.data =
                query.and_then(|query| implied::settings(&query)).map_err(|error| error.placed(&page.span))?;
        }
        if settings.data.is_empty() {
            return Err(lacks("table").help("show one after a line `Table: name`, and read it in the solution"));
        }
        let for_students = toml::to_string(&settings).map_err(|error| Diagnostic::new(error.to_string()))?;
        let mut data = Vec::new();
        for (name, rules) in settings.data {
            let example = session.table(&name).and_then(|plan| session.prepare(plan).table());
            let rules = example.and_then(|example| Rules::new(name, example, rules, &data));
            data.push(rules.map_err(|error| error.placed(&page.span))?);
        }
        let query = |part: &Section| part.query().map(|query| Query { on: Some(data[0].name.clone()), ..query });
        let solution = solution.map(|solution| Query { on: Some(data[0].name.clone()), ..solution });
        let Settings { names, ordered, equivalent, points, partial, must_use, must_not_use, .. } = settings;
        let terms = Terms { points, partial, must_use, must_not_use }.valid().map_err(|error| error.at(&page.span))?;
        let mut task = Self { names, ordered, equivalent, terms, solution, for_students, ..Self::default() };
        for part in parts {
            if part.settings.is_some() {
                task.equivalent.extend(part.settings::<Settings>()?.equivalent);
            }
            match part.kind.as_str() {
                "solution" => {}
                "practice" => {
                    let text = if let [Block::Text(text)] = &part.blocks[..] { text } else { "" };
                    task.practice = practice::read(text, &data).map_err(|error| error.at(&part.span))?;
                }
                "starter" => task.starter = Some(query(&part)?),
                "hint" => task.hints.push(part.blocks),
                "another solution" => task.other_solutions.push(query(&part)?),
                "wrong" => {
                    let query = query(&part)?;
                    let words = part.blocks.into_iter().filter(|block| matches!(block, Block::Prose(_))).collect();
                    task.wrong.push(Wrong { mistake: part.detail, words, query });
                }
                "trap" => task.trap = part.blocks,
                "follow-up" => task.follow_up = part.blocks,
                "model answer" => task.model_answer = part.blocks,
                _ => return Err(part.unknown(&SECTIONS)),
            }
        }
        Ok(Self { data, ..task })
    }

    /// The solution first, and then the others.
    pub(crate) fn solutions(&self) -> impl Iterator<Item = &Query> {
        self.solution.iter().chain(&self.other_solutions)
    }

    pub(crate) fn own_solution(&self) -> Result<&Query> {
        self.solution.as_ref().ok_or_else(no_solution)
    }

    /// The result on the example, in the digits of the learner's engine where the file has its version.
    fn expected(&self, form: Form) -> Result<Table> {
        let Some(solution) = &self.solution else {
            return self.practice.first().map(|(_, table)| table.clone()).ok_or_else(no_solution);
        };
        let session = self.session(&self.examples());
        let source = solution.source(Form::of(Language::Sql, form.dialect()), &session);
        result_of(&mut session.clone(), &source)?.table()
    }

    pub(crate) fn examples(&self) -> Vec<Table> {
        self.data.iter().map(|rules| rules.example.clone()).collect()
    }

    /// A session in which the task's names stand for `tables`.
    pub(crate) fn session(&self, tables: &[Table]) -> Session {
        self.session_on(tables.iter().map(|table| std::sync::Arc::new(table.clone()) as _))
    }

    pub(crate) fn session_on(&self, tables: impl Iterator<Item = std::sync::Arc<dyn crate::plan::Stored>>) -> Session {
        let mut session = Session::without_files();
        self.data.iter().zip(tables).for_each(|(rules, table)| session.give(&rules.name, rules.keyed(table)));
        session.set_current(&self.data[0].name).expect("the table has just been supplied");
        session
    }

    /// What the editor starts with.
    pub(crate) fn starter_text(&self, form: Form) -> String {
        let table = &self.data[0].name;
        let starter = self.starter.as_ref().map(|starter| starter.source(form, &self.session(&self.examples())));
        match starter.filter(|starter| starter.form() == form) {
            Some(starter) => starter.text().to_owned(),
            None => form.language().pick(format!("SELECT *\nFROM {table}"), format!("result = {table}")),
        }
    }

    /// One of its solutions. Only a text that passes is taken for a version that the file does not have.
    pub(crate) fn solved(&self, solution: &Query, form: Form) -> Span {
        let passes = |text: &Span| Grader::new(self).and_then(|grader| grader.passes(text)).unwrap_or(false);
        solution.adapted(form, &self.session(&self.examples()), passes)
    }

    /// The solution with what it needs to be told from the other forms, and to run outside framewalk.
    pub(crate) fn solution_program(&self, form: Form) -> Result<String> {
        let solution = self.solved(self.own_solution()?, form);
        Ok(if solution.dialect.is_spark() {
            program(&solution)
        } else {
            marked_with_dialect(&solution, program(&solution))
        })
    }
}

pub(crate) fn no_solution() -> Diagnostic {
    Diagnostic::new("this is a students' edition, which holds no solutions")
}

/// `text` under a line that names the dialect of `source`, if that is SQL without such a line.
pub(crate) fn marked_with_dialect(source: &Span, text: String) -> String {
    let is_clear = source.language == Language::PySpark || crate::language::recognise::named_dialect(&text).is_some();
    if is_clear { text } else { format!("-- dialect: {}\n{text}", source.dialect.flag()) }
}

/// An answer as a whole program, for real Spark.
pub(super) fn program(answer: &Span) -> String {
    let text = answer.text();
    if answer.form() != Form::PySpark {
        return format!("{};\n", text.trim_end_matches(';'));
    }
    let imports = if text.contains("import ") { "" } else { "from pyspark.sql import Window, functions as F\n\n" };
    let unshown = text.lines().any(|line| line.starts_with("result =")) && !text.contains(".show(");
    format!("{imports}{text}\n{}", if unshown { "result.show()\n" } else { "" })
}

impl Document {
    /// The task, with the result that it expects on the example and all that the hidden tables keep to.
    pub(crate) fn statement(&self, page: &Page, task: &Task, form: Form) -> Vec<Shown> {
        let mut shown = self.show(&page.blocks, form);
        match (task.expected(self.form(form)), shown.last_mut()) {
            (Ok(expected), Some(Shown::Tables(tables))) => tables.push(Listing::new("expected", expected)),
            (Ok(expected), _) => shown.push(Shown::table("expected", expected)),
            (Err(error), _) => shown.push(Shown::Refusal(error)),
        }
        shown.extend(
            (!self.about.asked_as.is_empty())
                .then(|| Shown::plain(&format!("Also asked as: {}.", self.about.asked_as))),
        );
        shown.extend(Some(task.terms.sentences()).filter(|terms| !terms.is_empty()).map(|terms| Shown::plain(&terms)));
        let order = if task.ordered { "The order of the rows matters." } else { "The rows may come in any order." };
        let facts: Vec<String> = task.data.iter().map(Rules::facts).collect();
        shown.push(Shown::words(&format!("{order} Your answer also runs on other data. {}", facts.join(" "))));
        shown
    }

    /// The solution and its explanation.
    pub(crate) fn solution(&self, page: &Page, task: &Task, form: Form) -> Vec<Shown> {
        let headed = |title: &str, source: Span| {
            let foreign = if source.form() == form { String::new() } else { format!(", in {}", source.form()) };
            [Shown::Heading(format!("{title}{foreign}")), Shown::Code(source)]
        };
        let Some(solution) = &task.solution else { return Vec::new() };
        let mut shown = Vec::from(headed("The solution", task.solved(solution, self.form(form))));
        shown.extend(self.show(&page.why, form));
        shown.extend(self.titled("The trap", &task.trap, form));
        for other in &task.other_solutions {
            // Another way in another engine, or as a machine would put it, is no help.
            let same = form.source(other.written(form).text());
            let source = task.solved(other, self.form(form));
            if form.dialect().is_spark()
                || other.has(form)
                || (source.dialect == same.dialect && source.text() == same.text())
            {
                shown.extend(headed("Another way", source));
            }
        }
        shown
    }

    /// The interviewer's next question, and a model answer. `own` is the candidate's.
    pub(crate) fn follow_up(&self, task: &Task, own: Option<Shown>, form: Form) -> Vec<Shown> {
        let question = self.titled("The follow-up question", &task.follow_up, form);
        question.into_iter().chain(own).chain(self.titled("A model answer", &task.model_answer, form)).collect()
    }

    /// Nothing if there are no blocks.
    pub(crate) fn titled(&self, title: &str, blocks: &[Block], form: Form) -> Vec<Shown> {
        let heading = (!blocks.is_empty()).then(|| Shown::Heading(title.to_owned()));
        heading.into_iter().chain(self.show(blocks, form)).collect()
    }
}

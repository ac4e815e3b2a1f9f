//! Proves a pack: each block runs, each solution passes, and each wrong answer fails as it is meant to.

use itertools::Itertools;
use serde_json::json;

use super::document::Outcome;
use super::task;
use crate::course::grader::{Grader, Verdict};
use crate::course::quiz::question::{Expected, Question};
use crate::course::{Ask, Block, Document, Focus, Moment, Pack, Page, PageKind, Query, Shelf, Shown, Task, View};
use crate::diagnostic::{Diagnostic, DialectName, Form, Language, Result, Span};
use crate::engine::window::Ties;
use crate::language::print::sql;
use crate::value::show::ShowStyle;
use crate::value::{Field, Table, Type, Value, print};

const SPARK_FORMS: [Form; 2] = [Form::Sql, Form::PySpark];
/// What fits above the stepper on a screen of 80 columns.
const LONGEST_CAPTION: usize = 230;

struct Checker<'a> {
    pack: &'a Pack,
    document: &'a Document,
    faults: Vec<Diagnostic>,
    advice: Vec<Diagnostic>,
}

pub(crate) struct Findings {
    /// What would fail, mislead or mark wrongly.
    pub faults: Vec<Diagnostic>,
    /// What would only make it better.
    pub advice: Vec<Diagnostic>,
}

pub(crate) fn findings(pack: &Pack, document: &Document) -> Findings {
    let mut checker = Checker { pack, document, faults: Vec::new(), advice: Vec::new() };
    document.pages.iter().for_each(|page| checker.page(page));
    if let Some((page, task)) =
        document.exercise().filter(|(_, task)| document.shelf == Shelf::Drills && task.solution.is_some())
    {
        checker.drill(page, task);
    }
    let distinct =
        |all: Vec<Diagnostic>| all.into_iter().unique_by(|one| (one.message.clone(), one.span.range())).collect();
    Findings { faults: distinct(checker.faults), advice: distinct(checker.advice) }
}

/// Without this, right answers would fail.
pub(crate) fn solutions_pass(task: &Task, grader: &Grader) -> Result<()> {
    for (version, source) in task.solutions().flat_map(versions) {
        if !grader.passes(&source).map_err(|error| error.placed(&start(version)))? {
            return Err(Diagnostic::new("this solution does not pass")
                .at(&start(version))
                .help("`framewalk check` shows the rows"));
        }
    }
    Ok(())
}

/// The hidden tables have all the ties and NULLs that the settings allow, so such a version that passes is right.
fn is_about_ties(spoilt: &str) -> bool {
    let mistake = spoilt.split(':').next().unwrap_or(spoilt);
    ["default-frame", "rows-for-range", "no-tiebreaker", "nulls-order"].contains(&mistake)
        || mistake.split_once("-for-").is_some_and(|(used, _)| ["rank", "dense-rank", "row-number"].contains(&used))
}

/// The first line of a block, to point at.
fn start(block: &Span) -> Span {
    block.slice(0..block.text().find('\n').unwrap_or(block.text().len()))
}

impl Checker<'_> {
    fn fault(&mut self, place: &Span, message: impl Into<String>, help: impl Into<String>) {
        self.faults.push(Diagnostic::new(message).at(&start(place)).help(help));
    }

    fn advise(&mut self, place: &Span, message: impl Into<String>, help: impl Into<String>) {
        self.advice.push(Diagnostic::new(message).at(&start(place)).help(help));
    }

    fn attempt<T>(&mut self, place: &Span, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.faults.push(error.placed(&start(place)))).ok()
    }

    /// A pack need not speak to the servers: what does not carry over is shown as Spark's, and marked.
    fn forms(&self) -> Vec<Form> {
        let forms = if self.pack.servers { &Form::ALL[..] } else { &SPARK_FORMS };
        forms.iter().map(|form| self.document.form(*form)).dedup().collect()
    }

    /// A pack that speaks to the servers leaves no text to the translator.
    fn carries_over(&mut self, query: &Query, source: impl Fn(Form) -> Span) {
        for form in self
            .forms()
            .into_iter()
            .filter(|form| !form.dialect().is_spark() && !query.is_pinned && self.pack.servers)
            .collect_vec()
        {
            let own = source(form);
            if own.form() != form || own.text() != query.written(form).text() {
                let help = format!("write it so that it does, or add a `{}` block", form.dialect().flag());
                self.fault(&query.versions[0], format!("this does not do the same in {form}"), help);
            }
        }
    }

    fn page(&mut self, page: &Page) {
        [&page.blocks, &page.why, &page.notes].into_iter().for_each(|blocks| self.blocks(blocks));
        match &page.kind {
            PageKind::Read => {}
            PageKind::Predict(query, focus) => self.prediction(page, query, focus),
            PageKind::Step(query, focus) => self.step(page, query, focus),
            PageKind::Exercise(task) => self.exercise(page, task),
        }
    }

    fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            if let Block::Query(query, outcome) = block {
                self.query(query, *outcome);
            } else if let Block::Image { address, span, .. } = block {
                self.advice.extend(self.document.image(address).err().map(|error| error.at(span)));
            } else {
                let shown = self.forms().into_iter().map(|form| self.document.show_block(block, form));
                self.faults.extend(shown.filter_map(Result::err).collect_vec());
            }
        }
    }

    fn query(&mut self, query: &Query, outcome: Outcome) {
        let mut results = Vec::new();
        for version in &query.versions {
            let source = query.written(version.form());
            match self
                .document
                .session(query)
                .and_then(|mut session| super::document::result_of(&mut session, &source)?.table())
            {
                Ok(_) if outcome == Outcome::Refusal => self.fault(version, "this runs", "remove the word `fails`"),
                Err(error) if outcome == Outcome::Refusal && !error.unsupported => {}
                result => results.extend(self.attempt(version, result).filter(|_| version.dialect.is_spark())),
            }
        }
        let document = self.document;
        self.carries_over(query, |form| document.source(query, form).unwrap_or_default());
        if let [a, b] = &results[..]
            && !crate::course::grader::same_rows(a, b)
        {
            let both = [a, b].map(|table| ShowStyle::DEFAULT.render(table)).concat();
            self.fault(&query.versions[0], "the two languages give different rows", both);
        }
    }

    fn moment(&mut self, page: &Page, query: &Query, focus: &Focus, form: Form) -> Option<Moment> {
        let moment = self.attempt(&page.span, self.document.moment(query, focus, form))?;
        if let Some(id) =
            focus.pitfall.as_ref().filter(|_| form.dialect() == self.document.about.only.unwrap_or_default())
        {
            let found = moment.query().and_then(|query| crate::explain::pitfalls::check(&query.plan, &query.engine));
            if !self.attempt(&page.span, found)?.iter().any(|finding| finding.id == id) {
                self.fault(&page.span, format!("these rows do not show `{id}`"), "change the rows, or the pitfall");
            }
        }
        Some(moment)
    }

    fn prediction(&mut self, page: &Page, query: &Query, focus: &Focus) {
        if focus.row.is_none() && focus.ask != Ask::Count {
            return self.fault(&page.span, "this prediction names no row", "add a toml block with row = \"...\"");
        }
        let mut answers = Vec::new();
        for form in self.forms() {
            let Some(moment) = self.moment(page, query, focus, form) else { return };
            for ties in [Ties::InputOrder, Ties::Reversed] {
                let question = Question::about(Moment { ties, ..moment.clone() }, focus.ask, focus.stage);
                let Some(question) = self.attempt(&page.span, question) else { return };
                answers.push((
                    form.dialect(),
                    match &question.expected {
                        Expected::Frame(rows) => format!("{rows:?}"),
                        _ => question.answer(),
                    },
                ));
            }
        }
        // Engines may part, as they do on NULLs.
        for answers in answers.chunk_by(|a, b| a.0 == b.0).filter(|answers| !answers.iter().all_equal()) {
            let answers = answers.iter().map(|(_, answer)| answer).join(", ");
            let message = format!("the answer depends on the language or the order of ties: {answers}");
            self.fault(&page.span, message, "ask about another row, or settle the tie");
        }
    }

    fn step(&mut self, page: &Page, query: &Query, focus: &Focus) {
        for form in self.forms() {
            if let Some(moment) = self.moment(page, query, focus, form).filter(|_| focus.view != Some(View::End)) {
                self.attempt(&page.span, moment.walk());
            }
            let length = |shown: &Shown| match shown {
                Shown::Prose { pieces, .. } => pieces.iter().map(|(text, _)| text.chars().count()).sum(),
                _ => 0,
            };
            if self.document.show(&page.blocks, form).iter().map(length).sum::<usize>() > LONGEST_CAPTION {
                let help = format!("keep it to {LONGEST_CAPTION} characters, and put the rest on a page of its own");
                self.fault(&page.span, "this caption would crowd out the stepper", help);
            }
        }
    }

    fn exercise(&mut self, page: &Page, task: &Task) {
        let words = task.hints.iter().chain(task.wrong.iter().map(|wrong| &wrong.words));
        words.chain([&task.trap, &task.follow_up, &task.model_answer]).for_each(|blocks| self.blocks(blocks));
        let Some(solution) = &task.solution else { return };
        let is_sparks = self.document.about.only.is_none_or(|only| only.is_spark());
        if is_sparks && !SPARK_FORMS.into_iter().all(|form| solution.has(form)) {
            self.advise(&page.span, "the solution is in one language", "give a sql block and a python block");
        }
        let Some(grader) = self.attempt(&page.span, Grader::new(task)) else { return };
        for (version, source) in task.solutions().flat_map(versions) {
            if self.attempt(version, grader.passes(&source)) == Some(false) {
                self.fault(version, "this solution does not pass", self.told(task, &grader.grade(&source)));
            }
        }
        let session = task.session(&task.examples());
        self.carries_over(solution, |form| {
            solution.adapted(form, &session, |text| grader.passes(text).unwrap_or(false))
        });
        task.starter.iter().for_each(|starter| self.carries_over(starter, |form| starter.source(form, &session)));
        for (version, source) in task.starter.iter().flat_map(versions) {
            if grader.passes(&source).is_ok_and(|passes| passes) {
                self.fault(version, "the starter passes", "leave the learner something to do");
            }
        }
        for wrong in &task.wrong {
            for (version, source) in versions(&wrong.query) {
                let verdict = grader.grade(&source);
                if verdict.mistake() != Some(&wrong.mistake) {
                    let found = verdict.mistake().map_or(String::new(), |found| format!(", but as `{found}`"));
                    let message = format!("this answer does not fail as `{}`{found}", wrong.mistake);
                    self.fault(version, message, self.told(task, &verdict));
                }
            }
        }
        let passing = grader.spoilt_but_passing();
        for (name, text) in passing.iter().filter(|(name, _)| !task.equivalent.contains_key(name)) {
            let remedy = match is_about_ties(name) {
                true => "if the task is meant to have ties or NULLs, allow them in its [data] settings",
                false => "make the data catch it",
            };
            let help = format!("{remedy}, or if it is right, say why under [equivalent]:\n{}", text.text());
            let report = if is_about_ties(name) { Self::advise } else { Self::fault };
            report(self, &page.span, format!("the solution still passes when spoilt by \"{name}\""), help);
        }
        for name in task.equivalent.keys().filter(|name| !passing.iter().any(|(passing, _)| passing == *name)) {
            let message = format!("\"{name}\" is listed as equivalent, but no such version passes");
            self.advise(&page.span, message, "remove it");
        }
    }

    fn drill(&mut self, page: &Page, task: &Task) {
        let parts = [
            ("`### Hint`", task.hints.is_empty()),
            ("`### Another solution`", task.other_solutions.is_empty()),
            ("`### Trap`", task.trap.is_empty()),
            ("`### Follow-up`", task.follow_up.is_empty()),
            ("`### Model answer`", task.model_answer.is_empty()),
            ("`concepts` under its title", self.document.about.concepts.is_empty()),
        ];
        let lacking = parts.into_iter().filter(|(_, lacking)| *lacking).map(|(part, _)| part).join(", no ");
        if !lacking.is_empty() {
            self.advise(&page.span, format!("this drill has no {lacking}"), "for interview practice, add that");
        }
        // A pack of one's own may lean on the built-in course.
        for concept in self.document.about.concepts.iter().filter(|_| self.pack.name.is_none()) {
            self.attempt(&self.document.span, self.pack.find(Shelf::Course, concept));
        }
    }

    /// What the learner would be told.
    fn told(&self, task: &Task, verdict: &Verdict) -> String {
        crate::course::page::text(&verdict.show(
            self.pack,
            self.document,
            task,
            Form::Sql,
            crate::course::grader::Telling::Line,
        ))
    }
}

/// Each version's place in the file, and its text.
fn versions(query: &Query) -> impl Iterator<Item = (&Span, Span)> {
    query.versions.iter().map(|version| (version, query.written(version.form())))
}

/// Each solution as a whole program with its example tables, as the recording scripts read it.
pub(crate) fn solution_cases(document: &Document, engine: DialectName) -> Vec<serde_json::Value> {
    let form = Form::of(Language::Sql, engine);
    let tasks = document.pages.iter().filter_map(Page::task);
    let solutions = tasks.flat_map(|task| {
        let written = task.solutions().flat_map(versions).map(|(_, source)| source);
        let lacking = task.solution.as_ref().filter(|solution| document.form(form) == form && !solution.has(form));
        let implied = lacking.map(|solution| form.source(solution.written(form).text()));
        let own = implied.filter(|_| !engine.is_spark()).into_iter().chain(written);
        own.filter(|source| source.dialect == engine).map(move |source| (task, source))
    });
    let case = |(number, (task, source)): (usize, (&Task, Span))| {
        let program = set_up(task, source.form()) + &task::program(&source);
        let (id, lang) = (format!("{}-{}", document.id, number + 1), source.language.pick("sql", "py"));
        match engine {
            DialectName::Spark => json!({"id": id, "lang": lang, "total_order": true, "program": program}),
            _ => json!({"id": id, "lang": lang, "dialect": engine, "program": program}),
        }
    };
    solutions.enumerate().map(case).collect()
}

/// The program that makes the example tables in a real engine.
pub(crate) fn set_up(task: &Task, form: Form) -> String {
    let table = |rules: &crate::course::grader::Rules| {
        if !form.dialect().is_spark() {
            return created(&rules.name, &rules.example, form.dialect());
        }
        let (name, rows) = (&rules.name, values(&rules.example));
        let frame = format!("{name} = spark.sql({})\n{name}.createOrReplaceTempView(\"{name}\")\n", json!(rows));
        form.language().pick(format!("CREATE TEMP VIEW {name} AS {rows};\n"), frame)
    };
    task.data.iter().map(table).collect()
}

/// The statements that make a table on a server.
fn created(name: &str, table: &Table, engine: DialectName) -> String {
    let column = |field: &Field| {
        let ty = match &field.ty {
            Type::String => engine.pick("", "TEXT", "VARCHAR(200)").to_owned(),
            Type::Double => "DOUBLE PRECISION".to_owned(),
            ty if ty.is_timestamp() => engine.pick("", "TIMESTAMP", "DATETIME").to_owned(),
            ty => ty.sql(),
        };
        format!("{} {ty}", engine.quoted(&field.name))
    };
    let cell = |(value, field): (&Value, &Field)| match print::text(value, &field.ty) {
        _ if value.is_null() => "NULL".to_owned(),
        text if field.ty.is_numeric() || field.ty == Type::Boolean => text,
        text => format!("'{}'", text.replace('\'', "''")),
    };
    let rows = table.rows().map(|row| format!("({})", row.iter().zip(&table.fields).map(cell).join(", "))).join(", ");
    let (name, columns) = (engine.quoted(name), table.fields.iter().map(column).join(", "));
    format!("CREATE TABLE {name} ({columns});\nINSERT INTO {name} VALUES {rows};\n")
}

fn values(table: &Table) -> String {
    let cast =
        |(at, field): (usize, &Field)| format!("CAST(col{at} AS {}) AS {}", field.ty.sql(), sql::quoted(&field.name));
    let cell = |(value, field): (&Value, &Field)| match value.is_null() {
        true => "NULL".to_owned(),
        false => sql::string(&print::text(value, &field.ty)),
    };
    let mut rows = table.rows().map(|row| format!("({})", row.iter().zip(&table.fields).map(cell).join(", ")));
    format!("SELECT {} FROM VALUES {}", (1..).zip(&table.fields).map(cast).join(", "), rows.join(", "))
}

//! A question with one right answer, which the engine has given: a lesson's prediction, or a quick question.

use itertools::Itertools;

use super::moment::same_value;
use crate::course::{Ask, Document, Focus, Moment, Page, Query, Shown, View};
use crate::diagnostic::{Diagnostic, Form, Result, Span, plural, printable};
use crate::explain::walk::{Stage, Walk};
use crate::value::cast;

pub(crate) struct Question {
    pub prompt: Vec<Shown>,
    /// The rows that it is about, and the stage in which they are drawn. A count has none.
    pub rows: Option<(Walk, Stage)>,
    pub expected: Expected,
    /// Shown once it is answered.
    pub why: Vec<Shown>,
    /// Where the stepper shows the answer.
    pub moment: Moment,
    pub view: Option<View>,
}

pub(crate) enum Expected {
    /// Values to type, each with its name.
    Values(Vec<(String, String)>),
    /// Rows to mark, in ascending order.
    Frame(Vec<usize>),
    Choice {
        options: Vec<Choice>,
        right: usize,
    },
}

pub(crate) struct Choice {
    pub label: Shown,
    /// The window that it stands for.
    pub window: Span,
}

#[derive(Clone)]
pub(crate) enum Reply {
    Typed(String),
    Marked(Vec<usize>),
    Chosen(usize),
}

impl Question {
    /// Asks about the row of `moment`.
    pub(crate) fn about(moment: Moment, ask: Ask, stage: Option<Stage>) -> Result<Self> {
        if ask == Ask::Count {
            let result = moment.query()?.table()?;
            let expected = Expected::Values(vec![("rows".to_owned(), result.height().to_string())]);
            let why = vec![Shown::table("", result)];
            return Ok(Self { prompt: Vec::new(), rows: None, expected, why, moment, view: Some(View::End) });
        }
        let walk = moment.walk()?;
        if walk.height() == 0 {
            return Err(Diagnostic::new("no row reaches this window, so there is nothing to ask about"));
        }
        if ask == Ask::Frame && !walk.call.uses_frame() {
            return Err(Diagnostic::new(format!("{} has no frame to ask about", walk.call.call.name)));
        }
        // The steps after the window must run too.
        moment.query()?.table()?;
        let expected = match ask {
            Ask::Frame => Expected::Frame(walk.frame_rows(moment.row)),
            _ => Expected::Values(vec![(printable(&walk.call.output.name), walk.value(walk.position(moment.row)))]),
        };
        let rows = Some((walk, stage.unwrap_or(Stage::Order).min(Stage::Order)));
        Ok(Self { prompt: Vec::new(), rows, expected, why: Vec::new(), moment, view: None })
    }

    /// False for a slip of the finger: words where numbers are wanted, or too few of them.
    pub(crate) fn could_be(&self, typed: &str) -> bool {
        let Expected::Values(values) = &self.expected else { return false };
        let is_number = |word: &str| cast::parse_double(word).is_some();
        let fits = words(typed).count() == values.len()
            && words(typed).all(|word| is_number(word) || same_value(word, "NULL"));
        fits || !values.iter().all(|(_, value)| is_number(value))
    }

    pub(crate) fn accepts(&self, reply: &Reply) -> bool {
        match (&self.expected, reply) {
            (Expected::Values(values), Reply::Typed(text)) if values.len() == 1 => same_value(text, &values[0].1),
            (Expected::Values(values), Reply::Typed(text)) => {
                let typed = words(text).collect_vec();
                typed.len() == values.len()
                    && typed.iter().zip(values).all(|(word, (_, value))| same_value(word, value))
            }
            (Expected::Frame(frame), Reply::Marked(rows)) => rows.iter().sorted().eq(frame),
            (Expected::Choice { right, .. }, Reply::Chosen(chosen)) => right == chosen,
            _ => false,
        }
    }

    pub(crate) fn answer(&self) -> String {
        match &self.expected {
            Expected::Values(values) => values.iter().map(|(_, value)| value).join(", "),
            Expected::Frame(frame) => self.named(frame),
            Expected::Choice { right, .. } => format!("choice {}", right + 1),
        }
    }

    pub(crate) fn verdict(&self, reply: &Reply) -> Shown {
        let answer = self.answer();
        let given = match reply {
            Reply::Typed(text) => text.trim().to_owned(),
            Reply::Marked(marked) => self.named(marked),
            Reply::Chosen(chosen) => format!("choice {}", chosen + 1),
        };
        match self.accepts(reply) {
            true => Shown::Verdict(true, format!("Right: {answer}.")),
            false => Shown::Verdict(false, format!("You said {given}. The answer is {answer}.")),
        }
    }
}

fn words(typed: &str) -> impl Iterator<Item = &str> {
    typed.split([' ', ',']).filter(|word| !word.is_empty())
}

impl Question {
    /// By the numbers that the picture gives them.
    fn named(&self, rows: &[usize]) -> String {
        let number = |row: &usize| self.rows.as_ref().map_or(row + 1, |(walk, _)| walk.row_number(*row));
        let numbers = rows.iter().map(number).sorted().map(|number| format!("#{number}")).join(", ");
        if rows.is_empty() { "no row".to_owned() } else { format!("{} ({numbers})", plural(rows.len(), "row")) }
    }
}

impl Document {
    pub(crate) fn question(&self, page: &Page, query: &Query, focus: &Focus, form: Form) -> Result<Question> {
        let mut question = Question::about(self.moment(query, focus, form)?, focus.ask, focus.stage)?;
        question.prompt = self.show(&page.blocks, form);
        question.why.extend(self.show(&page.why, form));
        Ok(question)
    }
}

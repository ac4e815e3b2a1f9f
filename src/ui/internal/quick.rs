//! A quick question laid open, for the test that looks for ambiguous ones.

use serde_json::Value;

use crate::course::View;
use crate::course::quiz::question::Expected;
use crate::course::quiz::quick;
use crate::diagnostic::Form;
use crate::io::write::json_table;
use crate::plan::dialect::spark::SPARK;

pub struct Question {
    pub concept: &'static str,
    /// The names of the table's columns, and its rows, as `run --format json` writes them.
    pub table: Value,
    /// A bare expression, but for a question about shuffles.
    pub program: String,
    pub row: usize,
    pub answer: Answer,
}

#[derive(Debug, PartialEq)]
pub enum Answer {
    /// With the name of each.
    Values(Vec<(String, String)>),
    Frame(Vec<usize>),
    /// The windows that the wrong choices stand for.
    NotThese(Vec<String>),
    Shuffles(String),
}

pub fn question(seed: u64, pyspark: bool) -> Question {
    let quick = quick::question(seed, None, if pyspark { Form::PySpark } else { Form::Sql }).unwrap();
    let (question, session) = (&quick.question, &quick.question.moment.session);
    let answer = match &question.expected {
        _ if question.view == Some(View::Cost) => Answer::Shuffles(question.answer()),
        Expected::Values(values) => Answer::Values(values.clone()),
        Expected::Frame(rows) => Answer::Frame(rows.clone()),
        Expected::Choice { options, right } => {
            let wrong = options.iter().enumerate().filter(|(at, _)| at != right);
            Answer::NotThese(wrong.map(|(_, option)| option.window.text().to_owned()).collect())
        }
    };
    Question {
        concept: quick.concept,
        table: json_table(&session.prepare(session.table(session.current()).unwrap()).table().unwrap(), SPARK),
        program: question.moment.program.text().to_owned(),
        row: question.moment.row,
        answer,
    }
}

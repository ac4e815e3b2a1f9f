//! Tells a submission's answer from the checks that follow it, where no table is named `result`.
//!
//! A filter after a right table may be a check or a wrong last step. Where that is in doubt, the marker is told.

use itertools::Itertools;

use super::Grader;
use super::marked::{Statement, up_to};
use super::program::Program;
use crate::diagnostic::{Language, Span};
use crate::language::lexer::{Lexeme, lexemes_in};
use crate::plan::catalog::Operator;
use crate::plan::{Expr, Op, Plan};

/// How many statements from the end may be checks.
const MOST_CHECKS: usize = 24;
/// The starts of words in a comment.
const CHECK_WORDS: [&str; 7] = ["check", "sanity", "test", "verif", "validat", "debug", "inspect"];
const ANSWER_WORDS: [&str; 3] = ["final", "answer", "solution"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    Fails,
    /// It may be right, but framewalk cannot run it.
    Unsupported,
    /// It runs, but its table cannot be the answer.
    Other,
    /// It has the task's columns, and no window.
    Summary,
    /// It has the task's columns, and ends as a check does: with the first rows, those of one key, or a difference.
    Excerpt,
    Answer,
}

impl Fit {
    pub(super) fn has_the_columns(self) -> bool {
        matches!(self, Self::Summary | Self::Excerpt | Self::Answer)
    }
}

#[derive(Default)]
pub(super) struct Choice<'s> {
    /// The statement that gives the answer, with the program up to it. None for the last.
    pub earlier: Option<(&'s Statement, Span)>,
    pub doubt: Option<String>,
}

struct Candidate<'s> {
    statement: &'s Statement,
    program: Span,
    fit: Fit,
}

impl Grader<'_> {
    pub(super) fn before_checks<'s>(&self, source: &Span, statements: &'s [Statement]) -> Choice<'s> {
        // The last one first.
        let mut later: Vec<Candidate> = Vec::new();
        for statement in statements.iter().rev().take(MOST_CHECKS) {
            let program = up_to(source, statement, statement.makes.as_deref().filter(|_| !later.is_empty()));
            let own = Candidate { statement, fit: self.fit(&program), program };
            if own.fit.has_the_columns() && self.passes(&own.program).unwrap_or(false) {
                return after_a_right_one(source, own, &later);
            }
            later.push(own);
        }
        // None is right. Only a plain look gives way, so that the verdict is on the student's last attempt.
        let is_look = |own: &Candidate| {
            matches!(own.fit, Fit::Other | Fit::Summary) && own.statement.makes.is_none() && !own.statement.has_window()
        };
        let looks = later.iter().take_while(|own| is_look(own)).count();
        let attempt =
            later.into_iter().nth(looks).filter(|own| looks > 0 && matches!(own.fit, Fit::Excerpt | Fit::Answer));
        Choice { earlier: attempt.map(|own| (own.statement, own.program)), doubt: None }
    }

    pub(super) fn fit(&self, source: &Span) -> Fit {
        let is_copy = |node: &Plan| match &node.op {
            Op::Project(exprs) => exprs.iter().all(|expr| expr.column().is_some()),
            op => matches!(op, Op::Scan(_) | Op::Named(_) | Op::Alias | Op::Limit { .. } | Op::Sort(_)),
        };
        match Program::stopped_by(self.task, source, &self.cancel).and_then(|own| own.query.table().map(|_| own)) {
            Err(error) if error.unsupported => Fit::Unsupported,
            Err(_) => Fit::Fails,
            Ok(program) => {
                let (plan, nodes) =
                    (program.query.plan.clone(), program.plans.iter().flat_map(Plan::nodes).collect_vec());
                match () {
                    () if nodes.iter().all(is_copy) || self.lined_up(program).is_err() => Fit::Other,
                    () if !nodes.iter().any(|node| matches!(node.op, Op::Window(_))) => Fit::Summary,
                    () if is_excerpt(&plan) => Fit::Excerpt,
                    () => Fit::Answer,
                }
            }
        }
    }
}

fn after_a_right_one<'s>(source: &Span, right: Candidate<'s>, later: &[Candidate]) -> Choice<'s> {
    let Some(last) = later.first() else { return Choice::default() };
    let is_shown = right.statement.makes.is_none();
    let is_check = |own: &Candidate| match own.fit {
        Fit::Other | Fit::Unsupported | Fit::Summary => true,
        Fit::Excerpt => is_shown && own.statement.makes.is_none() && !own.statement.has_window(),
        Fit::Answer | Fit::Fails => false,
    };
    let rest = &source.whole_text()[right.statement.span.range().end..source.range().end];
    let said = comments_say_check(rest, source);
    let (place, ending) = (right.statement.span.place(), last.statement.span.place());
    match said.unwrap_or_else(|| later.iter().all(is_check)) {
        true => {
            let doubt = (said.is_none() && last.fit.has_the_columns())
                .then(|| format!("the table on {place} is marked, and the wrong one on {ending} is taken for a check"));
            Choice { earlier: Some((right.statement, right.program)), doubt }
        }
        false => {
            let doubt = (said.is_none() && is_shown)
                .then(|| format!("the last table is marked, but the one on {place} is right"));
            Choice { earlier: None, doubt }
        }
    }
}

/// Whether the comments in `rest` call it a check, or the answer. Those on its first line belong to what comes before.
fn comments_say_check(rest: &str, source: &Span) -> Option<bool> {
    let rest = rest.split_once('\n')?.1;
    let is_comment = |(range, lexeme): &(std::ops::Range<usize>, Lexeme)| {
        // A notebook's text is Python's, and has SQL's comments in some cells.
        *lexeme == Lexeme::Comment || rest[range.start..].starts_with("-- ")
    };
    let comments = lexemes_in(rest, source.language, source.dialect).filter(is_comment);
    let verdicts = comments.filter_map(|(range, _)| {
        let comment = rest[range.start..].lines().next()?.to_lowercase();
        let has = |starts: &[&str]| {
            comment.split(|c: char| !c.is_alphabetic()).any(|word| starts.iter().any(|start| word.starts_with(start)))
        };
        has(&CHECK_WORDS).then_some(true).or(has(&ANSWER_WORDS).then_some(false))
    });
    verdicts.min()
}

impl Statement {
    fn has_window(&self) -> bool {
        // A Python string may hold SQL.
        let (text, is_over) = (self.span.text(), |word: &str| word.eq_ignore_ascii_case("over"));
        match self.span.language {
            Language::PySpark => text.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_over),
            language => lexemes_in(text, language, self.span.dialect).any(|(range, _)| is_over(&text[range])),
        }
    }
}

fn is_excerpt(plan: &Plan) -> bool {
    let picks_a_key = |part: &Expr| {
        part.call().is_some_and(|test| test.function() == Operator::Equal.into() && test.args[1].is_constant())
    };
    match &plan.op {
        Op::Limit { .. } | Op::Set { kind: crate::plan::SetKind::Except, .. } => true,
        Op::Filter { .. } => plan.op.parts().any(picks_a_key),
        Op::Project(_) | Op::Sort(_) | Op::Named(_) | Op::Alias => is_excerpt(&plan.inputs[0]),
        _ => false,
    }
}

//! Which table of a whole submission is its answer. Set-up comes before it, and checks may come after.

use std::sync::LazyLock;

use fancy_regex::Regex;

use super::Grader;
use super::program::Program;
use crate::course::pack::document::result_of;
use crate::diagnostic::{CELL_MARK, Language, Span};
use crate::language::notebook::{self, CellKind};
use crate::language::{pyspark, sql};
use crate::plan::{Op, Plan};

const RESULT: &str = "result";
/// How many statements from the end may be checks.
const MOST_CHECKS: usize = 24;

/// SQL that fills a table from a file.
static LOADING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?im)^[ \t]*(\\copy\b.*|(copy\b[^;]*\bfrom\s+'|load\s+data\b|create\b[^;]*\busing\s+\w+\s+(options|location)\b)[^;]*;)";
    Regex::new(pattern).expect("the pattern is valid")
});
static MAKES_RESULT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(create[\w\s]*\s(table|view|exists)|insert\s+into)\s+result\b").expect("the pattern is valid")
});

pub(crate) struct Marked {
    /// A program whose last table is the answer. Its lines keep their numbers.
    pub source: Span,
    /// Such as `` `result`, on line 7 ``.
    pub table: String,
    /// The submission has one statement, so there is nothing to say.
    pub is_obvious: bool,
}

struct Statement {
    span: Span,
    /// The variable or the table that it makes.
    makes: Option<String>,
}

#[derive(PartialEq)]
enum Fit {
    Fails,
    /// It runs, but its table cannot be the answer.
    Other,
    Answer,
}

impl Marked {
    pub(crate) fn sentence(&self) -> Option<String> {
        (!self.is_obvious).then(|| format!("The table that was marked is {}.", self.table))
    }
}

impl Grader<'_> {
    /// `result` if there is one, and else the last table that can be an answer.
    pub(crate) fn marked(&self, submission: &Span) -> Marked {
        let source = &self.without_loading(submission);
        let mut statements = statements(source);
        let is_obvious = statements.len() <= 1;
        let is_check =
            |last: &mut Statement| ["assert", "print("].iter().any(|word| last.span.text().starts_with(word));
        let checks = std::iter::from_fn(|| statements.pop_if(is_check)).count();
        let whole = match statements.last().filter(|_| checks > 0) {
            Some(last) => up_to(source, last, None),
            None => source.clone(),
        };
        let marked = |source: Span, table: String| Marked { source, table, is_obvious };
        let last = marked(whole.clone(), "the last one that it gives".to_owned());
        if is_obvious {
            return last;
        }
        let described = |statement: &Statement| match &statement.makes {
            Some(name) => format!("`{name}`, from {}", statement.span.place()),
            None => format!("the one on {}", statement.span.place()),
        };
        if let Some(at) = statements.iter().rposition(|statement| statement.makes.as_deref() == Some(RESULT)) {
            let (made, is_near_end) = (&statements[at], at + 2 >= statements.len());
            let (named, (result, shown)) = (up_to(source, made, Some(RESULT)), self.result_and_last(&whole).unzip());
            if is_near_end && result.as_ref().zip(shown.as_ref()).is_some_and(|(result, shown)| result.is(shown)) {
                return marked(whole, described(made));
            }
            // `result` may be only a step on the way to the last table.
            let passes = |source: &Span| self.passes(source).unwrap_or(false);
            let goes_on = result.zip(shown).is_some_and(|(result, shown)| shown.nodes().contains(&result))
                && ((self.fit(&named) == Fit::Other && self.fit(&whole) == Fit::Answer)
                    || (passes(&whole) && !passes(&named)));
            // It may also be no table at all, but a number or a list of rows.
            let is_table = self.fit(&named) != Fit::Fails || !self.runs(&up_to(source, made, None));
            if is_table && !goes_on {
                return marked(named, described(made));
            }
        }
        if self.fit(&whole) != Fit::Other {
            return last;
        }
        let earlier =
            statements.iter().rev().take(MOST_CHECKS).map(|own| (own, up_to(source, own, own.makes.as_deref())));
        // A statement that shows nothing leaves the table before it, which is then the one to name.
        let mut fitting =
            earlier.map(|(own, text)| (own, self.fit(&text), text)).skip_while(|(_, fit, _)| *fit != Fit::Answer);
        let Some((own, _, text)) = fitting.next() else { return last };
        let is_own = own.makes.is_some() || own.span.language == Language::Sql;
        marked(text, if is_own { described(own) } else { format!("the last one up to {}", own.span.place()) })
    }

    fn runs(&self, source: &Span) -> bool {
        self.session().events(source).is_ok()
    }

    fn result_and_last(&self, source: &Span) -> Option<(Plan, Plan)> {
        let mut session = self.session();
        let last = result_of(&mut session, source).ok()?;
        Some((session.table(RESULT).ok()?, last.plan))
    }

    fn fit(&self, source: &Span) -> Fit {
        let is_look = |node: &Plan| match &node.op {
            Op::Project(exprs) => exprs.iter().all(|expr| expr.column().is_some()),
            op => matches!(op, Op::Scan(_) | Op::Named(_) | Op::Alias | Op::Limit { .. } | Op::Sort(_)),
        };
        match Program::stopped_by(self.task, source, &self.cancel)
            .and_then(|program| Ok((program.query.table()?, program)))
        {
            Err(_) => Fit::Fails,
            Ok((_, program)) if program.query.plan.nodes().iter().all(is_look) => Fit::Other,
            Ok((_, program)) => self.lined_up(program).map_or(Fit::Other, |_| Fit::Answer),
        }
    }

    /// With spaces in place of the SQL that loads one of the task's tables from a file.
    fn without_loading(&self, source: &Span) -> Span {
        let mut text = source.text().to_owned();
        for found in LOADING.find_iter(source.text()).flatten().filter(|_| source.language == Language::Sql) {
            if self.task.data.iter().any(|rules| found.as_str().to_lowercase().contains(&rules.name.to_lowercase())) {
                let blank: String = found.as_str().bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
                text.replace_range(found.range(), &blank);
            }
        }
        if text == source.text() { source.clone() } else { source.rewritten(&text) }
    }
}

/// Nothing for the parts that cannot be parsed, which running them will report.
fn statements(source: &Span) -> Vec<Statement> {
    let of_cell = |code: Span| -> Vec<Statement> {
        if code.language == Language::PySpark {
            return pyspark::statements(&code, RESULT)
                .into_iter()
                .map(|(span, makes)| Statement { span, makes })
                .collect();
        }
        let statement = |(_, span): (_, Span)| {
            let makes = MAKES_RESULT.is_match(span.text()).unwrap_or(false).then(|| RESULT.to_owned());
            Statement { span, makes }
        };
        sql::parse(&code).unwrap_or_default().into_iter().map(statement).collect()
    };
    if source.language == Language::Sql || !notebook::is_notebook(source.text()) {
        return of_cell(source.clone());
    }
    let code = notebook::cells(source.text()).into_iter().filter_map(|cell| match cell.kind {
        CellKind::Python => Some(source.slice(cell.range)),
        CellKind::Sql => Some(source.slice(cell.range).in_language(Language::Sql)),
        _ => None,
    });
    code.flat_map(of_cell).collect()
}

/// The program as far as `last`, which then shows the table of this name.
fn up_to(source: &Span, last: &Statement, shown: Option<&str>) -> Span {
    let text = &source.whole_text()[source.range().start..last.span.range().end];
    let end = match (shown, last.span.language) {
        (None, _) => String::new(),
        (Some(name), Language::PySpark) => format!("\n{name}.show()"),
        (Some(name), _) if source.language == Language::PySpark => format!("\n{CELL_MARK} [sql]\nSELECT * FROM {name}"),
        (Some(name), _) => format!(";\nSELECT * FROM {name}"),
    };
    source.rewritten(&format!("{}{end}", text.trim_end_matches(';')))
}

//! Which table of a whole submission is its answer. Set-up comes before it, and checks may come after.

use std::sync::LazyLock;

use fancy_regex::Regex;

use super::checks::{Choice, Fit};
use super::{Grader, Verdict};
use crate::course::pack::document::result_of;
use crate::diagnostic::{CELL_MARK, DialectName, Language, Span};
use crate::language::notebook::{self, CellKind};
use crate::language::recognise::named_dialect;
use crate::language::{pyspark, sql};
use crate::plan::Plan;

const RESULT: &str = "result";

/// SQL that fills a table from a file.
static LOADING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?im)^[ \t]*(\\copy\b.*|(copy\b[^;]*\bfrom\s+'|load\s+data\b|create\b[^;]*\busing\s+\w+\s+(options|location)\b)[^;]*;)";
    Regex::new(pattern).expect("the pattern is valid")
});
/// A statement that shows the catalog or a plan, or Databricks' OR REPLACE before TABLE.
static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)^(?:((?:show|desc|describe|explain)\b.*)|create\s+(or\s+replace)\s+table\b)")
        .expect("the pattern is valid")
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
    /// Why someone should look at whether this was the table that the student meant.
    pub doubt: Option<String>,
}

pub(super) struct Statement {
    pub span: Span,
    /// The variable or the table that it makes.
    pub makes: Option<String>,
}

impl Marked {
    pub(crate) fn sentence(&self) -> Option<String> {
        (!self.is_obvious).then(|| format!("The table that was marked is {}.", self.table))
    }
}

impl Grader<'_> {
    /// The verdict on a whole submission.
    pub(crate) fn submitted(&self, source: &Span) -> (Marked, Verdict) {
        let marked = self.marked(source);
        let verdict = self.tutor(&marked.source);
        (marked, verdict)
    }

    /// SQL that names no dialect is read in its own and in Spark's, and if it runs in neither, in the others.
    pub(crate) fn in_any_dialect(&self, source: &Span) -> (Marked, Verdict) {
        let judged = |dialect| self.submitted(&source.clone().in_dialect(dialect));
        // Of several refusals, the one that comes latest is from the dialect that understood most.
        let rank = |(marked, verdict): &(Marked, Verdict)| match verdict {
            Verdict::Refused(_) => {
                let place = verdict.place().map_or(usize::MAX, |place| place.range().start);
                (None, sql::parse(&marked.source).is_ok(), place)
            }
            _ => (Some((verdict.passed(), self.task.terms.score(verdict))), true, 0),
        };
        let mut best = judged(source.dialect);
        if source.language != Language::Sql || named_dialect(source.text()).is_some() {
            return best;
        }
        let own_runs = rank(&best).0.is_some();
        for dialect in DialectName::ALL.into_iter().filter(|dialect| *dialect != source.dialect) {
            if !best.1.passed() && (dialect.is_spark() || !own_runs) {
                let other = judged(dialect);
                best = if rank(&other) > rank(&best) { other } else { best };
            }
        }
        best
    }

    /// `result` if there is one, and else the last table that can be an answer.
    pub(crate) fn marked(&self, submission: &Span) -> Marked {
        let source = &self.without_loading(submission);
        let mut statements = statements(source);
        let is_obvious = statements.len() <= 1;
        let is_check =
            |last: &mut Statement| ["print(", "spark.stop("].iter().any(|word| last.span.text().starts_with(word));
        let checks = std::iter::from_fn(|| statements.pop_if(is_check)).count();
        let whole = match statements.last().filter(|_| checks > 0) {
            Some(last) => up_to(source, last, None),
            None => source.clone(),
        };
        let marked = |source: Span, table: String| Marked { source, table, is_obvious, doubt: None };
        let last = marked(whole.clone(), "the last one that it gives".to_owned());
        if is_obvious {
            return last;
        }
        if let Some(at) = statements.iter().rposition(|statement| statement.makes.as_deref() == Some(RESULT)) {
            let (made, is_near_end) = (&statements[at], at + 2 >= statements.len());
            let (named, (result, shown)) = (up_to(source, made, Some(RESULT)), self.result_and_last(&whole).unzip());
            if is_near_end && result.as_ref().zip(shown.as_ref()).is_some_and(|(result, shown)| result.is(shown)) {
                return marked(whole, described(made));
            }
            // `result` may be only a step on the way to the last table.
            let passes = |source: &Span| self.passes(source).unwrap_or(false);
            let goes_on = result.zip(shown).is_some_and(|(result, shown)| shown.nodes().contains(&result))
                && ((self.fit(&named) == Fit::Other && self.fit(&whole).has_the_columns())
                    || (passes(&whole) && !passes(&named)));
            // It may also be no table at all, but a number or a list of rows.
            let is_table =
                !matches!(self.fit(&named), Fit::Fails | Fit::Unsupported) || !self.runs(&up_to(source, made, None));
            if is_table && !goes_on {
                return marked(named, described(made));
            }
        }
        let Choice { earlier, doubt } = self.before_checks(source, &statements);
        let chosen = match earlier {
            Some((own, text)) if own.makes.is_some() || own.span.language == Language::Sql => {
                marked(text, described(own))
            }
            Some((own, text)) => marked(text, format!("the last one up to {}", own.span.place())),
            None => last,
        };
        Marked { doubt, ..chosen }
    }

    fn runs(&self, source: &Span) -> bool {
        self.session().events(source).is_ok()
    }

    fn result_and_last(&self, source: &Span) -> Option<(Plan, Plan)> {
        let mut session = self.session();
        let last = result_of(&mut session, source).ok()?;
        Some((session.table(RESULT).ok()?, last.plan))
    }

    /// With spaces in place of the SQL that loads one of the task's tables from a file, or only looks at the server.
    fn without_loading(&self, source: &Span) -> Span {
        let mut text = source.text().to_owned();
        let is_given =
            |found: &str| self.task.data.iter().any(|rules| found.to_lowercase().contains(&rules.name.to_lowercase()));
        let loading = LOADING
            .find_iter(source.text())
            .flatten()
            .filter(|found| source.language == Language::Sql && is_given(found.as_str()));
        let asides =
            statements(source).into_iter().filter(|own| own.span.language == Language::Sql).filter_map(|own| {
                let (found, start) =
                    (ASIDE.captures(own.span.text()).ok()??, own.span.range().start - source.range().start);
                let part = found.iter().skip(1).flatten().next()?;
                Some(start + part.start()..start + part.end())
            });
        for range in loading.map(|found| found.range()).chain(asides) {
            let blank: String =
                text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
            text.replace_range(range, &blank);
        }
        if text == source.text() { source.clone() } else { source.rewritten(&text) }
    }
}

fn described(statement: &Statement) -> String {
    match &statement.makes {
        Some(name) => format!("`{name}`, from {}", statement.span.place()),
        None => format!("the one on {}", statement.span.place()),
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
        let statement = |span: Span| {
            let makes = MAKES_RESULT.is_match(span.text()).unwrap_or(false).then(|| RESULT.to_owned());
            Statement { span, makes }
        };
        sql::statements(&code).unwrap_or_default().into_iter().map(statement).collect()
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
pub(super) fn up_to(source: &Span, last: &Statement, shown: Option<&str>) -> Span {
    let text = &source.whole_text()[source.range().start..last.span.range().end];
    let end = match (shown, last.span.language) {
        (None, _) => String::new(),
        (Some(name), Language::PySpark) => format!("\n{name}.show()"),
        (Some(name), _) if source.language == Language::PySpark => format!("\n{CELL_MARK} [sql]\nSELECT * FROM {name}"),
        (Some(name), _) => format!(";\nSELECT * FROM {name}"),
    };
    source.rewritten(&format!("{}{end}", text.trim_end_matches(';')))
}

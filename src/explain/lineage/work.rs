//! An expression with one row's values put in, a part at a time: `150 / (200 + 290) = 150 / 490 = 0.31`.
//!
//! Each value is the engine's own for that part, so no step can disagree with the cell.

use itertools::Itertools;

use super::Lineage;
use crate::diagnostic::{DialectName, Language, Result, printable};
use crate::explain::walk::sheet::shortened;
use crate::language::lexer::is_word_character;
use crate::plan::catalog::{ConditionalFunction, Function, Nulls, Operator};
use crate::plan::{CastMode, Expr, ExprKind, Plan, SubqueryKind};
use crate::value::{Type, Value};

/// Of more steps, those in the middle are left out.
const MAX_FORMS: usize = 3;
/// A larger expression only gets its value.
const MAX_SIZE: usize = 200;
/// Of a longer condition, only the last step is written out.
const SHORT_CONDITION: usize = 40;
const WIDEST_VALUE: usize = 40;

pub(crate) struct Work {
    /// With its columns' names: `amount / total`. Empty for a CASE.
    pub names: String,
    /// `150 / 490 = 0.31`.
    pub steps: String,
    /// Which branch a CASE took and why, and where a NULL came in.
    pub notes: Vec<String>,
}

impl Work {
    /// `share = amount / total = 150 / 490 = 0.31`.
    pub(crate) fn equation(&self, name: &str) -> String {
        [name, &self.names, &without_common_day(&self.steps)]
            .into_iter()
            .filter(|part| !part.is_empty())
            .dedup()
            .join(" = ")
    }
}

/// Writes the times of one day without that day, but for one that ends the text.
pub(crate) fn without_common_day(text: &str) -> String {
    let is_day = |word: &str| word.len() == 10 && crate::value::datetime::parse_date(word).is_some();
    let starts = text.match_indices(' ').filter_map(|(at, _)| at.checked_sub(10)).filter(|at| {
        text.get(*at..at + 10).is_some_and(is_day)
            && text.as_bytes().get(at + 13) == Some(&b':')
            && !text[..*at].ends_with('\'')
    });
    let starts = starts.collect_vec();
    let mut brief = text.to_owned();
    if starts.len() > 1 && starts.iter().map(|at| &text[*at..at + 10]).all_equal() {
        starts
            .into_iter()
            .rev()
            .filter(|at| text[at + 11..].contains(' '))
            .for_each(|at| brief.replace_range(at..at + 11, ""));
    }
    brief
}

/// Without what the user did not write, and without a name.
pub(super) fn bare(expr: &Expr) -> &Expr {
    match &*expr.kind {
        ExprKind::Cast(inner, CastMode::Implicit, _) | ExprKind::Alias { expr: inner, lateral: false, .. } => {
            bare(inner)
        }
        _ => expr,
    }
}

type Branches<'e> = (Vec<(&'e Expr, &'e Expr)>, Option<&'e Expr>);

/// Those of a CASE or an `if`.
fn branches(expr: &Expr) -> Option<Branches<'_>> {
    match &*expr.kind {
        ExprKind::Case { branches, otherwise } => {
            Some((branches.iter().map(|(when, then)| (when, then)).collect(), otherwise.as_ref()))
        }
        ExprKind::Call(call) if call.function() == ConditionalFunction::If.into() => {
            Some((vec![(&call.args[0], &call.args[1])], call.args.get(2)))
        }
        _ => None,
    }
}

/// What comes from elsewhere, and so has a line of its own in a tree.
fn is_read(expr: &Expr) -> bool {
    matches!(*expr.kind, ExprKind::Column(_) | ExprKind::Subquery(_) | ExprKind::Alias { lateral: true, .. })
}

/// Analysis has wrapped what the user wrote in a call of its own, as NOT IN becomes `not (… IN …)`.
fn is_wrapped(expr: &Expr) -> bool {
    let is_the_same = |child: &Expr| {
        expr.span.contains(&child.span)
            && child.span.range() == expr.span.range()
            && (is_read(child) || is_wrapped(child))
    };
    expr.span.language == Language::Sql && expr.call().is_some_and(|call| call.args.iter().map(bare).any(is_the_same))
}

fn is_atom(expr: &Expr) -> bool {
    let is_lambda = matches!(*expr.kind, ExprKind::Lambda(..));
    is_read(expr) || branches(expr).is_some() || expr.is_constant() || is_lambda || is_wrapped(expr)
}

/// Sets off the operator with which a text starts, so that `2025-01-02-1` is not taken for a date.
fn spaced(text: &str) -> String {
    let (closing, rest) = text.split_at(text.len() - text.trim_start_matches(')').len());
    match rest.split_at_checked(1) {
        Some((sign @ ("+" | "-" | "*" | "/"), rest)) if !rest.starts_with(['>', '-', '*']) => {
            format!("{closing} {sign} {rest}")
        }
        _ => text.to_owned(),
    }
}

/// An expression's text, cut at its parts: one more text than there are parts.
struct Template<'e> {
    texts: Vec<String>,
    parts: Vec<&'e Expr>,
}

/// As the user typed it. None if a part stands elsewhere, as in a Python variable.
fn typed(expr: &Expr) -> Option<Template<'_>> {
    fn gather<'e>(whole: &Expr, expr: &'e Expr, parts: &mut Vec<&'e Expr>) -> Option<()> {
        for child in expr.children().into_iter().map(bare).filter(|child| !child.is_constant()) {
            if whole.span.contains(&child.span) && whole.span.range() != child.span.range() {
                parts.push(child);
            } else {
                (!is_atom(child)).then_some(())?;
                gather(whole, child, parts)?;
            }
        }
        Some(())
    }
    let mut parts = Vec::new();
    (expr.span.is_known() && expr.span.language == Language::Sql).then_some(())?;
    gather(expr, expr, &mut parts)?;
    parts.sort_by_key(|part| part.span.range().start);
    parts.dedup_by_key(|part| part.span.range());
    let edges = parts.iter().flat_map(|part| [part.span.range().start, part.span.range().end]);
    let edges = [expr.span.range().start].into_iter().chain(edges).chain([expr.span.range().end]);
    let text = |(start, end)| {
        let text = expr.span.whole_text().get(start..end)?;
        let follows_a_part = is_operator(expr) && start > expr.span.range().start;
        Some(if follows_a_part { spaced(text) } else { text.to_owned() }.replace(" - ", " − "))
    };
    let texts: Vec<String> = edges.tuples().map(text).collect::<Option<_>>()?;
    // A comment would swallow the rest, once all is on one line.
    let has_comment = texts.iter().any(|text| ["--", "/*", "#"].iter().any(|mark| text.contains(mark)));
    (!has_comment).then_some(Template { texts, parts })
}

fn is_operator(expr: &Expr) -> bool {
    !expr.is_constant() && expr.call().is_some_and(|call| matches!(call.function(), Function::Operator(_)))
}

fn is_division(expr: &Expr) -> bool {
    expr.call().is_some_and(|call| call.function() == Operator::Divide.into())
}

/// In plain notation.
fn spelt(expr: &Expr) -> Template<'_> {
    let mut parts = expr.children().into_iter().map(bare).collect_vec();
    // Those that analysis has filled in.
    while parts.len() > 1
        && !is_operator(expr)
        && parts
            .last()
            .is_some_and(|part| part.is_constant() && (!part.span.is_known() || part.span.range() == expr.span.range()))
    {
        parts.pop();
    }
    let listed = |start: String, from: usize| {
        [start]
            .into_iter()
            .chain((from + 1..parts.len()).map(|_| ", ".to_owned()))
            .chain([")".to_owned()])
            .collect_vec()
    };
    let texts = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect_vec();
    let mut texts = match &*expr.kind {
        _ if parts.is_empty() => vec![expr.label()],
        ExprKind::Call(call) => match (call.function(), parts.len()) {
            (Function::Operator(Operator::Between), 3) => texts(&["", " between ", " and ", ""]),
            (Function::Operator(Operator::In), 2..) => [vec![String::new()], listed(" in (".to_owned(), 1)].concat(),
            (Function::Operator(Operator::Item), 2) => texts(&["", "[", "]"]),
            (Function::Operator(Operator::IsNull), 1) => texts(&["", " is NULL"]),
            (Function::Operator(Operator::IsNotNull), 1) => texts(&["", " is not NULL"]),
            (Function::Operator(Operator::Negate), 1) => texts(&["-", ""]),
            (Function::Operator(Operator::Not), 1) => texts(&["not ", ""]),
            (Function::Operator(Operator::Subtract), 2) => texts(&["", " − ", ""]),
            (Function::Operator(_), 2) => texts(&["", &format!(" {} ", call.name), ""]),
            _ => listed(format!("{}(", call.user_function.as_ref().map_or(call.name, |function| function.name())), 0),
        },
        ExprKind::Field(parent, at, _) => {
            let name = parent
                .ty
                .element()
                .map_or(&parent.ty, |element| &element.ty)
                .parts()
                .get(*at)
                .map_or("", |field| &field.name);
            texts(&["", &format!(".{name}")])
        }
        _ => listed("cast(".to_owned(), 0)
            .into_iter()
            .map(|text| text.replace(')', &format!(" as {})", expr.ty)))
            .collect(),
    };
    for at in parts.iter().positions(|part| is_operator(expr) && is_operator(part)) {
        texts[at].push('(');
        texts[at + 1].insert(0, ')');
    }
    Template { texts, parts }
}

fn template(expr: &Expr) -> Template<'_> {
    typed(expr).unwrap_or_else(|| spelt(expr))
}

/// How many rounds it takes to work out.
fn height(expr: &Expr) -> usize {
    if is_atom(expr) { 0 } else { 1 + template(expr).parts.into_iter().map(height).max().unwrap_or(0) }
}

/// An atom by its name. A window call loses its window, which has a picture of its own.
fn name(expr: &Expr) -> String {
    let text = expr.span.one_line();
    let is_typed = expr.span.is_known() && expr.span.language == Language::Sql && text != "*";
    let call = text
        .to_ascii_lowercase()
        .match_indices("over")
        .map(|(at, _)| text[..at].trim_end())
        .find(|call| call.ends_with(')'))
        .map(str::to_owned);
    printable(&match &*expr.kind {
        ExprKind::Subquery(_) | ExprKind::Call(_) if is_typed && let Some(before) = before_subquery(&text) => {
            format!("{before}subquery)")
        }
        ExprKind::Subquery(_) => "(subquery)".to_owned(),
        _ if is_typed && is_wrapped(expr) => call.unwrap_or(text),
        _ if branches(expr).is_some() => expr.span.language.pick("CASE … END", "when(…)").to_owned(),
        ExprKind::Column(_) | ExprKind::Alias { .. } | ExprKind::Lambda(..) if is_typed => call.unwrap_or(text),
        ExprKind::Column(column) => column.name.split(" OVER (").next().unwrap_or_default().to_owned(),
        ExprKind::Alias { name, .. } => name.clone(),
        _ => expr.label(),
    })
}

/// `id NOT IN (` of `id NOT IN (SELECT …)`.
fn before_subquery(text: &str) -> Option<&str> {
    let starts_query = |at: &usize| {
        let rest = text[*at..].trim_start().to_ascii_lowercase();
        rest.starts_with("select") || rest.starts_with("with")
    };
    text.match_indices('(').map(|(at, _)| at + 1).find(starts_query).map(|at| &text[..at])
}

/// One row of a plan.
struct Row<'a> {
    lineage: &'a Lineage,
    /// Without one, only constants have values.
    place: Option<(&'a Plan, usize)>,
    /// For a line of a tree.
    is_brief: bool,
}

impl Row<'_> {
    /// None for a part that fails on this row, and that the engine therefore passed over.
    fn value(&self, expr: &Expr) -> Option<Value> {
        self.place
            .map_or_else(|| self.lineage.engine.fold(expr), |(plan, row)| self.lineage.value(plan, expr, row))
            .ok()
    }

    fn operand(&self, expr: &Expr) -> Option<String> {
        let value = self.value(expr).filter(|_| !matches!(*expr.kind, ExprKind::Lambda(..)))?;
        Some(match (&value, &expr.ty) {
            (Value::Bool(truth), _) => truth.to_string(),
            (Value::Text(_), ty) if ty.is_text() => {
                format!("'{}'", shortened(&self.lineage.printed(&value, ty), WIDEST_VALUE))
            }
            (_, ty) => shortened(&self.lineage.printed(&value, ty), WIDEST_VALUE),
        })
    }

    /// With the parts of at most this height as their values, and with None as all their names.
    fn form(&self, expr: &Expr, level: Option<usize>) -> String {
        let is_due = expr.is_constant() || level.is_some_and(|level| height(expr) <= level);
        match is_due.then(|| self.operand(expr)).flatten() {
            Some(value) => value,
            None if is_atom(expr) => name(expr),
            None => {
                let Template { texts, parts } = template(expr);
                let mut form = texts[0].clone();
                for (part, after) in parts.iter().zip(&texts[1..]) {
                    let (text, is_value) = (self.form(part, level), level.is_some_and(|level| height(part) <= level));
                    // In PostgreSQL `10 / 4` would read as a division of whole numbers.
                    let hides_fraction = self.lineage.dialect == DialectName::Postgres
                        && is_division(expr)
                        && !part.ty.is_integer()
                        && text.parse::<i128>().is_ok();
                    let text = if hides_fraction { text + ".0" } else { text };
                    let binds = form.trim_end().ends_with(['+', '-', '−', '*', '/'])
                        || after.trim_start().starts_with(['^', ':']);
                    let is_grouped = form.trim_end().strip_suffix('(').is_some_and(|before| {
                        !before.ends_with(is_word_character)
                            && !before.ends_with("<lambda>")
                            && !before.to_lowercase().ends_with(" in ")
                            && after.trim_start().starts_with(')')
                    });
                    if is_value && is_grouped && !text.starts_with('-') && !matches!(*part.kind, ExprKind::Subquery(_))
                    {
                        form.truncate(form.trim_end().len() - 1);
                        form.extend([&text, &after.trim_start()[1..]]);
                    } else if is_value && text.starts_with('-') && binds {
                        form += &format!("({text}){after}");
                    } else {
                        form.extend([&text, after.as_str()]);
                    }
                }
                printable(&form.split_whitespace().join(" ").replace("( ", "(").replace(" )", ")"))
            }
        }
    }

    /// The forms before the last, which is the value.
    fn forms(&self, expr: &Expr) -> Vec<String> {
        let mut forms = (0..height(expr)).map(|level| self.form(expr, Some(level))).dedup().collect_vec();
        forms.drain(1.min(forms.len())..forms.len().saturating_sub(MAX_FORMS - 1).max(1).min(forms.len()));
        forms
    }

    /// `amount > 100 is false: 50 > 100`.
    fn verdict(&self, condition: &Expr) -> String {
        let (condition, truth) = (bare(condition), self.operand(condition).unwrap_or_default());
        let names = self.form(condition, None);
        // The last form of an AND or an OR has only truths in it.
        let forms = self.forms(condition).into_iter().filter(|form| {
            *form != names
                && !form.split(' ').all(|word| {
                    !word.contains(char::is_numeric)
                        && ["true", "false", "and", "or", "not"].contains(&word.to_lowercase().trim_matches(['(', ')']))
                })
        });
        let mut forms = forms.collect_vec();
        if names.len() > SHORT_CONDITION {
            forms.drain(..forms.len().saturating_sub(1));
        }
        let verdict = match without_common_day(&forms.join(", that is ")) {
            forms if forms.is_empty() => format!("{names} is {truth}"),
            forms if self.is_brief && names.len() > SHORT_CONDITION => format!("The condition is {truth}: {forms}"),
            forms => format!("{names} is {truth}: {forms}"),
        };
        [verdict].into_iter().chain(self.null_among(condition).filter(|_| truth == "NULL")).join(". ")
    }

    fn steps(&self, expr: &Expr, value: &str) -> String {
        match (self.forms(expr), &expr.ty) {
            (forms, Type::Boolean) if !forms.is_empty() => {
                format!("{}, which is {}", forms.join(", that is "), self.operand(expr).as_deref().unwrap_or(value))
            }
            (forms, _) => forms.into_iter().chain([value.to_owned()]).dedup().join(" = "),
        }
    }

    /// Says which branch each CASE in `expr` took.
    fn note_branches(&self, expr: &Expr, notes: &mut Vec<String>) {
        let Some((branches, otherwise)) = branches(expr) else {
            return expr
                .children()
                .into_iter()
                .filter(|_| !is_read(expr))
                .for_each(|child| self.note_branches(child, notes));
        };
        let taken = branches.iter().position(|(when, _)| self.value(when).is_some_and(|value| value.is_true()));
        let tested = &branches[..taken.map_or(branches.len(), |at| at + 1)];
        notes.extend(tested.iter().map(|(when, _)| format!("{}.", self.verdict(when))));
        let words = if expr.call().is_some() {
            ["`if` gives", "`if` gives"]
        } else {
            expr.span.language.pick(["THEN gives", "ELSE gives"], ["`when` gives", "`otherwise` gives"])
        };
        let Some(result) = taken.map(|at| branches[at].1).or(otherwise).map(bare) else {
            return notes.push(format!(
                "No branch is taken and there is no {}, so it is NULL.",
                expr.span.language.pick("ELSE", "`otherwise`")
            ));
        };
        let forms = [self.form(result, None), self.steps(result, &self.operand(result).unwrap_or_default())];
        notes.push(format!("So {} {}.", words[usize::from(taken.is_none())], forms.into_iter().dedup().join(" = ")));
        self.note_branches(result, notes);
        notes.extend(self.note_division(result));
    }

    /// The innermost part that makes `expr` NULL.
    fn null_source<'e>(&self, expr: &'e Expr) -> &'e Expr {
        let passes_it_on = match &*expr.kind {
            ExprKind::Call(call) => matches!(call.entry.nulls, Nulls::Strict | Nulls::Checked | Nulls::Fallible),
            kind => matches!(kind, ExprKind::Cast(..) | ExprKind::Field(..)),
        };
        let mut children = expr.children().into_iter().filter(|_| passes_it_on).map(bare);
        children
            .find(|child| self.value(child).is_some_and(|value| value.is_null()))
            .map_or(expr, |child| self.null_source(child))
    }

    /// The trap of NOT IN.
    fn null_among(&self, expr: &Expr) -> Option<String> {
        let is_null = |part: &Expr| self.value(part).map(|value| value.is_null());
        let is_it = |part: &Expr| {
            let needles = match &*part.kind {
                ExprKind::Subquery(subquery) if subquery.kind == SubqueryKind::In => &subquery.needles[..],
                ExprKind::Call(call) if call.function() == Operator::In.into() => &call.args[..1],
                _ => return false,
            };
            is_null(part) == Some(true) && needles.iter().all(|needle| is_null(needle) == Some(false))
        };
        expr.find(is_it).map(|_| "No value after IN is equal, but one is NULL, so it cannot be told".to_owned())
    }

    /// Where MySQL computes with other numbers than it prints.
    fn note_mysql(&self, expr: &Expr) -> Option<String> {
        let reads_date = |part: &Expr| {
            let is_sum = |call: &&crate::plan::Call| {
                [Operator::Add.into(), Operator::Subtract.into()].contains(&call.function())
            };
            part.ty.is_numeric()
                && part.call().filter(is_sum).is_some_and(|call| call.args.iter().any(|arg| bare(arg).ty == Type::Date))
        };
        let reads_quotient = |part: &Expr| {
            is_operator(part)
                && part.children().into_iter().map(bare).any(|child| is_division(child) && !child.ty.is_floating())
        };
        let note = match self.lineage.dialect {
            DialectName::MySql if expr.find(reads_date).is_some() => "MySQL takes a date here as the number YYYYMMDD.",
            DialectName::MySql if expr.find(reads_quotient).is_some() => {
                "MySQL keeps more digits of a quotient than it shows."
            }
            _ => return None,
        };
        Some(note.to_owned())
    }

    fn note_null(&self, expr: &Expr) -> Option<String> {
        if let Some(note) = self.null_among(expr) {
            return Some(note + ".");
        }
        let by_zero =
            |call: &crate::plan::Call| self.operand(&call.args[1]).is_some_and(|text| text.parse() == Ok(0.0));
        let source = self.null_source(expr);
        if is_division(source) && source.call().is_some_and(by_zero) {
            return Some("A division by 0 gives NULL here.".to_owned());
        }
        let source = Some(source).filter(|source| !std::ptr::eq(*source, expr))?;
        Some(match self.forms(source).pop() {
            Some(form) => format!("The NULL comes in at {form}, and passes through the rest."),
            None => format!("Here {} is NULL, and that makes the result NULL.", self.form(source, None)),
        })
    }

    fn note_division(&self, expr: &Expr) -> Option<String> {
        let drops = |part: &&Expr| match part
            .call()
            .filter(|call| call.function() == Operator::Divide.into() && part.ty.is_integer())
        {
            Some(call) => {
                matches!([0, 1].map(|at| self.value(&call.args[at])), [Some(Value::Int(a)), Some(Value::Int(b))] if a.checked_rem(b).is_some_and(|rest| rest != 0))
            }
            None => false,
        };
        let division =
            expr.parts().into_iter().find(drops).filter(|_| expr.find(|part| branches(part).is_some()).is_none())?;
        Some(format!("In {} both are whole numbers, so the fraction is dropped.", self.forms(division).pop()?))
    }
}

impl Lineage {
    /// How `expr`, which reads the columns of `plan`, comes to `value` in `row`.
    pub(crate) fn work(&self, plan: &Plan, expr: &Expr, row: usize, value: &Value, is_brief: bool) -> Work {
        let (own, text) = (Row { lineage: self, place: Some((plan, row)), is_brief }, self.printed(value, &expr.ty));
        let (expr, mut notes) = (bare(expr), Vec::new());
        if expr.size > MAX_SIZE || expr.counts_rows() {
            return Work { names: String::new(), steps: text, notes };
        }
        own.note_branches(expr, &mut notes);
        notes.extend(value.is_null().then(|| own.note_null(expr)).flatten().or_else(|| own.note_division(expr)));
        notes.extend(own.note_mysql(expr));
        let names = if branches(expr).is_some() || expr.is_constant() { String::new() } else { own.form(expr, None) };
        Work { names, steps: own.steps(expr, &text), notes }
    }

    /// An expression by the names of its columns.
    pub(crate) fn names(&self, expr: &Expr) -> String {
        match bare(expr) {
            own if own.size > MAX_SIZE => shortened(&printable(&own.span.one_line()), WIDEST_VALUE),
            own if own.is_aggregate() && own.span.language == Language::Sql => printable(&own.span.one_line()),
            own if own.is_aggregate() => printable(&own.label()),
            own if let Some(column) = own.column().filter(|column| {
                crate::language::lexer::is_identifier(&column.name) && !own.span.text().contains('(')
            }) =>
            {
                printable(&column.name)
            }
            own => Row { lineage: self, place: None, is_brief: false }.form(own, None),
        }
    }

    /// A condition in the values of one row: `amount > 100 is false: 50 > 100`.
    pub(crate) fn verdict(&self, plan: &Plan, condition: &Expr, row: usize) -> String {
        let own = Row { lineage: self, place: Some((plan, row)), is_brief: false };
        match condition.size > MAX_SIZE || condition.counts_rows() {
            true => "its condition decides".to_owned(),
            false => own.verdict(condition),
        }
    }

    /// The columns, subqueries and aliases that go into `expr`, each with those of `rows` in which it does. A branch that a
    /// row does not take reads nothing.
    pub(super) fn reads<'e>(
        &self,
        plan: &Plan,
        expr: &'e Expr,
        mut rows: Vec<u32>,
        found: &mut Vec<(&'e Expr, Vec<u32>)>,
    ) -> Result<()> {
        // Takes the rows in which `test` is true, or is not NULL, out of the open ones.
        let close = |test: &Expr, open: &mut Vec<u32>, wanted: fn(&Value) -> bool| {
            let (values, mut at) = (self.column(plan, test, Some(open))?, 0..);
            Ok::<_, crate::diagnostic::Diagnostic>(
                open.extract_if(.., |_| at.next().is_some_and(|at| wanted(&values.get(at)))).collect_vec(),
            )
        };
        let is_coalesce =
            |function| [ConditionalFunction::Coalesce.into(), ConditionalFunction::IfNull.into()].contains(&function);
        match &*expr.kind {
            _ if rows.is_empty() => {}
            ExprKind::Column(column) if !plan.columns.contains(column) => {}
            _ if is_read(expr) => found.push((expr, rows)),
            _ if let Some((branches, otherwise)) = branches(expr) => {
                for (when, then) in branches {
                    self.reads(plan, when, rows.clone(), found)?;
                    self.reads(plan, then, close(when, &mut rows, Value::is_true)?, found)?;
                }
                otherwise.into_iter().try_for_each(|otherwise| self.reads(plan, otherwise, rows.clone(), found))?;
            }
            ExprKind::Call(call) if is_coalesce(call.function()) => {
                for arg in &call.args {
                    self.reads(plan, arg, rows.clone(), found)?;
                    close(arg, &mut rows, |value| !value.is_null())?;
                }
            }
            ExprKind::Lambda(..) => {
                found.extend(
                    expr.parts()
                        .into_iter()
                        .filter(|part| part.column().is_some_and(|column| plan.columns.contains(column)))
                        .map(|part| (part, rows.clone())),
                );
            }
            _ => expr.children().into_iter().try_for_each(|child| self.reads(plan, child, rows.clone(), found))?,
        }
        Ok(())
    }
}

//! Edits to `OVER (...)` and `WINDOW w AS (...)`.

use itertools::Itertools;

use super::text::{Clause, ClauseKind, Piece, join_clauses, plain_lead, set_clause};
use super::{Conversion, DraftKey, Edit, Origin, WindowEdit, out_of_reach, spelt};
use crate::diagnostic::{Language, Result, Span};
use crate::language::print::sql::{self, column};
use crate::plan::{Bound, Expr, Frame, WindowCall};

pub(crate) fn function(call: &WindowCall, name: &str, args: &[Expr]) -> String {
    let argument = |arg: &Expr| match arg.column() {
        _ if arg.span.language == Language::Sql && call.span.contains(&arg.span) => arg.span.text().to_owned(),
        Some(attribute) => column(attribute, call.span.dialect),
        None => arg.label(),
    };
    format!("{}({})", SqlEditor { call }.function_name(name), args.iter().map(argument).join(", "))
}

pub(crate) fn window(call: &WindowCall, draft: &WindowEdit) -> Result<Edit> {
    let whole = &call.spec.clauses.whole;
    let text =
        SqlEditor { call }.specification(draft).filter(|_| call.span.shares_source(whole)).ok_or_else(out_of_reach)?;
    if call.span.contains(whole) {
        return Ok((whole.range(), text));
    }
    let reference = Piece::of(&call.span).parts().pop().ok_or_else(out_of_reach)?;
    let name = reference.inside().unwrap_or(reference).text().trim().trim_matches('`');
    // Once for its definition and once for this call.
    let shared = statement(reference).count(name) != 2;
    Ok((if shared { reference.range() } else { whole.range() }, text))
}

/// The statement around `piece`. SQL inside Python cannot be told from what surrounds it, so it gets the whole text.
fn statement(piece: Piece) -> Piece {
    let parts = piece.everything().parts();
    let mut statements = parts.split(|part| part.is(";")).filter_map(Piece::joined);
    statements.find(|statement| statement.range().contains(&piece.start)).unwrap_or(piece.everything())
}

struct SqlEditor<'c> {
    call: &'c WindowCall,
}

impl SqlEditor<'_> {
    /// `words` in the letter case of the user's OVER.
    fn keywords(&self, words: &str) -> String {
        let lower = Piece::of(&self.call.span).parts().iter().any(|part| part.text() == "over");
        if lower { words.to_lowercase() } else { words.to_owned() }
    }

    fn function_name(&self, name: &str) -> String {
        let upper = self.call.function_span.text().starts_with(char::is_uppercase);
        if upper { name.to_uppercase() } else { name.to_owned() }
    }

    /// The window in its parentheses.
    fn specification(&self, draft: &WindowEdit) -> Option<String> {
        let spans = &self.call.spec.clauses;
        let inside = Piece::of(&spans.whole).inside()?;
        // A window that builds on a named one has clauses that stand elsewhere.
        let inherits = |span: &Span| !span.text().is_empty() && !spans.whole.contains(span);
        if [&spans.partition, &spans.order, &spans.frame].into_iter().any(inherits) {
            return None;
        }
        let (mut clauses, mut end) = (Vec::new(), inside.start);
        for (kind, span) in [
            (ClauseKind::Partition, &spans.partition),
            (ClauseKind::Order, &spans.order),
            (ClauseKind::Frame, &spans.frame),
        ] {
            if spans.whole.contains(span) {
                let lead = inside.at(end..span.range().start).text().to_owned();
                clauses.push(Clause { kind, lead, text: span.text().to_owned() });
                end = span.range().end;
            }
        }
        let first_lead = clauses.first().map(|clause| clause.lead.clone()).unwrap_or_default();
        let lead = clauses.last().map(|clause| plain_lead(&clause.lead)).filter(|lead| !lead.is_empty());
        let lead = lead.unwrap_or_else(|| " ".to_owned());
        clauses.iter_mut().take(1).for_each(|clause| clause.lead.clone_from(&lead));
        if let Some(columns) = draft.partition {
            let keys = columns.iter().map(|key| column(key, self.call.span.dialect)).join(", ");
            let text = (!columns.is_empty()).then(|| format!("{} {keys}", self.keywords("PARTITION BY")));
            set_clause(&mut clauses, ClauseKind::Partition, text, &lead);
        }
        if let Some(keys) = &draft.order {
            let text = if keys.is_empty() { None } else { Some(self.order(keys)?) };
            set_clause(&mut clauses, ClauseKind::Order, text, &lead);
        }
        if let Some(frame) = draft.frame {
            set_clause(&mut clauses, ClauseKind::Frame, frame.map(|frame| self.frame(frame)), &lead);
        }
        Some(format!("({}{})", join_clauses(&clauses, &first_lead), inside.at(end..inside.end).text()))
    }

    fn order(&self, keys: &[DraftKey]) -> Option<String> {
        let clause = Piece::of(&self.call.spec.clauses.order);
        let typed = clause.parts().get(2..).and_then(Piece::joined).map(Piece::items).unwrap_or_default();
        let keys: Vec<String> = keys.iter().map(|key| self.key(key, &typed)).collect::<Option<_>>()?;
        Some(match typed[..] {
            [] => format!("{} {}", self.keywords("ORDER BY"), keys.join(", ")),
            _ => clause.with_items(&typed, &keys),
        })
    }

    fn key(&self, key: &DraftKey, typed: &[Piece]) -> Option<String> {
        let (mut text, says_asc) = match key.origin.expr {
            Origin::Column(attribute) => (column(attribute, self.call.span.dialect), false),
            Origin::Typed(at) if key.untouched => return Some(typed.get(at)?.text().to_owned()),
            Origin::Typed(at) => {
                let mut parts = typed.get(at)?.parts();
                if self.call.spec.order[at].nulls_first.is_some() {
                    parts.truncate(parts.len().saturating_sub(2));
                }
                let direction = parts.pop_if(|word| word.is("asc") || word.is("desc"));
                (Piece::joined(&parts)?.text().to_owned(), direction.is_some_and(|word| word.is("asc")))
            }
        };
        for conversion in &key.conversions {
            let (name, rest) = match conversion {
                // The patterns and the types are Spark's.
                _ if !self.call.span.dialect.is_spark() => return None,
                Conversion::Cast(ty) => ("cast", self.keywords(&format!(" AS {}", ty.sql()))),
                Conversion::Date(None) => ("to_date", String::new()),
                Conversion::Date(Some(pattern)) => ("to_date", format!(", {0}{pattern}{0}", self.quote())),
                Conversion::DayNumber => ("unix_date", String::new()),
            };
            text = format!("{}({text}{rest})", self.function_name(name));
        }
        let ascending = if says_asc && !key.origin.descending { " ASC" } else { "" };
        Some(text + &self.keywords(ascending) + &self.keywords(&sql::direction(&key.origin)))
    }

    /// A quotation mark that does not end the Python string in which this SQL may stand.
    fn quote(&self) -> char {
        let before = &self.call.span.whole_text()[..self.call.span.range().start];
        let line = before.rsplit('\n').next().unwrap_or_default();
        if line.matches('\'').count() % 2 == 1 { '"' } else { '\'' }
    }

    fn frame(&self, frame: &Frame<String>) -> String {
        let (old, typed) = (spelt(&self.call.spec.frame), &self.call.spec.frame);
        let bound = |new: &Bound<String>, old: &Bound<String>, typed: &Bound| match typed.offset() {
            Some(offset) if new == old && self.call.spec.clauses.frame.contains(&offset.written.span) => {
                let side = if matches!(new, Bound::Preceding(_)) { "PRECEDING" } else { "FOLLOWING" };
                format!("{} {}", offset.written.span.text(), self.keywords(side))
            }
            _ => self.keywords(&new.to_string()),
        };
        let (start, end) = (bound(&frame.start, &old.start, &typed.start), bound(&frame.end, &old.end, &typed.end));
        let words = Piece::of(&self.call.spec.clauses.frame).parts();
        let exclusion = if frame.excludes() { self.keywords(&format!(" {}", frame.exclusion)) } else { String::new() };
        if frame.end == Bound::CurrentRow && words.get(1).is_some_and(|word| !word.is("between")) {
            return format!("{} {start}{exclusion}", self.keywords(&frame.unit.to_string()));
        }
        format!(
            "{} {start} {} {end}{exclusion}",
            self.keywords(&format!("{} BETWEEN", frame.unit)),
            self.keywords("AND")
        )
    }
}

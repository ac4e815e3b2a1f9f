//! Edits to `.over(...)` and the `Window` chain behind it.

mod chain;

use chain::{Chain, Link};
use itertools::Itertools;

use super::text::{Clause, ClauseKind, Piece, join_clauses, plain_lead, set_clause};
use super::{Conversion, DraftKey, Edit, Origin, WindowEdit, out_of_reach, spelt};
use crate::diagnostic::{Language, Result, Span};
use crate::language::lexer::is_identifier;
use crate::language::print::pyspark;
use crate::plan::{Attribute, Bound, Expr, Frame, WindowCall};

const NAMED_IMPORT: &str = "from pyspark.sql.functions import";
const DIRECTIONS: [&str; 6] =
    ["asc", "desc", "asc_nulls_first", "asc_nulls_last", "desc_nulls_first", "desc_nulls_last"];

pub(crate) struct PythonEditor<'c> {
    call: &'c WindowCall,
    program: Piece<'c>,
    /// The new text says `F.`, and the program does not import that.
    lacks_import: bool,
}

impl<'c> PythonEditor<'c> {
    pub(crate) fn new(call: &'c WindowCall) -> Self {
        Self { call, program: Piece::new(call.span.whole_text(), Language::PySpark), lacks_import: false }
    }

    pub(crate) fn function(&mut self, name: &str, args: &[Expr]) -> String {
        let args: Vec<String> = args.iter().map(|arg| self.expression(arg, &self.call.function_span)).collect();
        format!("{}({})", self.function_name(name), args.join(", "))
    }

    pub(crate) fn import(&self) -> Option<Edit> {
        let text = self.program.text();
        let at = text.find(NAMED_IMPORT).filter(|_| self.lacks_import)?;
        let indent: String = text[..at].chars().rev().take_while(|c| matches!(c, ' ' | '\t')).collect();
        Some((at..at, format!("from pyspark.sql import functions as F\n{indent}")))
    }

    pub(crate) fn window(&mut self, draft: &WindowEdit) -> Result<Edit> {
        let chain = self.site().ok_or_else(out_of_reach)?;
        let inherited = chain.inherited(self.window_name()).filter(|links| self.agrees(links, &chain.links));
        let links: Vec<Link> = inherited.iter().flatten().chain(&chain.links).copied().collect();
        let link = |kind: ClauseKind| links.iter().rfind(|link| link.kind == kind).copied();
        let mut changed = Vec::new();
        if let Some(columns) = draft.partition {
            let keys = columns.iter().map(|column| self.column(column)).collect_vec();
            changed.push((ClauseKind::Partition, (!columns.is_empty()).then(|| pyspark::partition_by(&keys))));
        }
        if let Some(keys) = &draft.order {
            changed.push((ClauseKind::Order, (!keys.is_empty()).then(|| self.order(keys, link(ClauseKind::Order)))));
        }
        if let Some(frame) = draft.frame {
            changed.push((ClauseKind::Frame, frame.map(|frame| self.frame(frame, link(ClauseKind::Frame)))));
        }
        // A method replaces the clause that the root brings, but none takes it away.
        let stuck = |(kind, text): &(ClauseKind, Option<String>)| {
            text.is_none() && inherited.as_ref().is_none_or(|links| links.iter().any(|link| link.kind == *kind))
        };
        let (root, mut clauses) = match changed.iter().any(stuck) {
            true => (self.window_name(), self.written_out(link)),
            false => (chain.root.text(), typed_clauses(&chain)),
        };
        let first_lead = clauses.first().map(|clause| clause.lead.clone()).unwrap_or_default();
        let lead = clauses.last().map(|clause| plain_lead(&clause.lead)).unwrap_or_default();
        clauses.iter_mut().take(1).for_each(|clause| clause.lead.clone_from(&lead));
        changed.into_iter().for_each(|(kind, text)| set_clause(&mut clauses, kind, text, &lead));
        let bare = clauses.is_empty() && root.trim_end_matches("()") == self.window_name();
        let methods = if bare { ".partitionBy()".to_owned() } else { join_clauses(&clauses, &first_lead) };
        Ok((chain.root.start..chain.end(), format!("{root}{methods}")))
    }

    /// The chain to edit: the one in `.over(...)`, or the one in its variable if nothing else uses that.
    fn site(&self) -> Option<Chain<'c>> {
        let mut argument = Piece::of(&self.call.span).parts().pop()?.inside()?.items().pop()?;
        if let [keyword, sign, value @ ..] = &argument.parts()[..]
            && keyword.is("window")
            && sign.is("=")
        {
            argument = Piece::joined(value)?;
        }
        let chain = Chain::read(argument)?;
        let whole = &self.call.spec.clauses.whole;
        let own = chain.links.is_empty().then(|| chain.definition()).flatten().filter(|definition| {
            self.uses(chain.root.text()) == 2
                && whole.shares_source(&self.call.span)
                && (definition.root.start..=definition.end()).contains(&whole.range().end)
        });
        Some(own.unwrap_or(chain))
    }

    /// How often the code names a variable, its assignment included.
    fn uses(&self, name: &str) -> usize {
        let (mut waiting, mut count) = (vec![self.program], 0);
        while let Some(piece) = waiting.pop() {
            let parts = piece.parts();
            for (at, part) in parts.iter().enumerate() {
                count += usize::from(part.is(name) && (at == 0 || !parts[at - 1].is(".")));
                if part.text().starts_with(['(', '[', '{']) && part.text().ends_with([')', ']', '}']) {
                    waiting.push(part.at(part.start + 1..part.end - 1));
                }
            }
        }
        count
    }

    /// Whether the links found by reading the text are those that made this window when the program ran.
    fn agrees(&self, inherited: &[Link], own: &[Link]) -> bool {
        let spans = &self.call.spec.clauses;
        let kinds = [ClauseKind::Partition, ClauseKind::Order, ClauseKind::Frame];
        let clauses = kinds.into_iter().zip([&spans.partition, &spans.order, &spans.frame]);
        clauses.filter(|(_, span)| span.is_known()).all(|(kind, span)| {
            let link = inherited.iter().chain(own).rfind(|link| link.kind == kind);
            span.shares_source(&self.call.span) && link.is_some_and(|link| link.whole.end == span.range().end)
        })
    }

    /// The window's clauses, to follow `Window` itself.
    fn written_out(&mut self, link: impl Fn(ClauseKind) -> Option<Link<'c>>) -> Vec<Clause> {
        let (call, mut clauses) = (self.call, Vec::new());
        let mut add = |kind: ClauseKind, text: String| {
            let text = link(kind).map_or(text, |link| link.whole.text().to_owned());
            clauses.push(Clause { kind, lead: String::new(), text });
        };
        if !call.spec.partition.is_empty() {
            let keys = call.spec.partition.iter().map(|key| self.expression(key, &Span::default())).collect_vec();
            add(ClauseKind::Partition, pyspark::partition_by(&keys));
        }
        if !call.spec.order.is_empty() {
            add(ClauseKind::Order, self.order(WindowEdit::default().keys(call), None));
        }
        if !call.spec.frame_implied {
            add(ClauseKind::Frame, self.frame(&spelt(&call.spec.frame), None));
        }
        clauses
    }

    fn order(&mut self, keys: &[DraftKey], link: Option<Link>) -> String {
        let mut typed = link.map(|link| link.arguments.items()).unwrap_or_default();
        if let [list] = typed[..]
            && list.text().starts_with('[')
            && list.parts().len() == 1
        {
            typed = list.at(list.start + 1..list.end - 1).items();
        }
        // `*keys`, or a variable that holds a list, does not show which key is which.
        let shows = |item: &Piece| !item.text().starts_with(['*', '[']) && !is_identifier(item.text());
        if typed.len() != self.call.spec.order.len() || !typed.iter().all(shows) {
            typed.clear();
        }
        let keys: Vec<String> = keys.iter().map(|key| self.key(key, &typed)).collect();
        match link.filter(|_| !typed.is_empty()) {
            Some(link) => link.whole.with_items(&typed, &keys),
            None => pyspark::order_by(&keys),
        }
    }

    fn key(&mut self, key: &DraftKey, typed: &[Piece]) -> String {
        let mut text = match key.origin.expr {
            Origin::Column(column) => self.column(column),
            Origin::Typed(at) => {
                let old = &self.call.spec.order[at];
                let plain = !old.descending && old.nulls_first.is_none();
                match typed.get(at).map(|item| (item, undirected(*item))) {
                    Some((item, _)) if key.untouched => return item.text().to_owned(),
                    Some((_, Some(bare))) => bare.text().to_owned(),
                    Some((item, None)) if plain => item.text().to_owned(),
                    _ => self.expression(&old.expr, &Span::default()),
                }
            }
        };
        for conversion in &key.conversions {
            text = match conversion {
                Conversion::Cast(ty) => format!("{}.cast({})", self.receiver(text), self.string(&ty.to_string())),
                Conversion::Date(pattern) => {
                    let pattern = pattern.map(|pattern| format!(", {}", self.string(pattern))).unwrap_or_default();
                    format!("{}({text}{pattern})", self.function_name("to_date"))
                }
                Conversion::DayNumber => format!("{}({text})", self.function_name("unix_date")),
            };
        }
        let Some(direction) = pyspark::direction(&key.origin) else { return text };
        match is_string(&text) {
            true => format!("{}({text})", self.function_name(&direction)),
            false => format!("{}.{direction}()", self.receiver(text)),
        }
    }

    /// A key as something that a method can follow.
    fn receiver(&mut self, text: String) -> String {
        let is_operator = |part: &Piece| part.text().starts_with(|c| "+-*/%&|~<>=!".contains(c)) || part.is("if");
        match Piece::new(&text, Language::PySpark).parts().iter().any(is_operator) {
            _ if is_string(&text) => format!("{}({text})", self.function_name("col")),
            true => format!("({text})"),
            false => text,
        }
    }

    fn frame(&self, frame: &Frame<String>, link: Option<Link>) -> String {
        let (old, window) = (spelt(&self.call.spec.frame), self.window_name());
        let typed = link.map(|link| link.arguments.items()).unwrap_or_default();
        let typed = <[Piece; 2]>::try_from(typed)
            .ok()
            .filter(|typed| typed.iter().all(|item| item.count("start") + item.count("end") == 0));
        pyspark::frame(frame, |at, new| match typed {
            Some(typed) if new == [&old.start, &old.end][at] => typed[at].text().to_owned(),
            _ if *new == Bound::CurrentRow && frame.offsets().next().is_some() => "0".to_owned(),
            _ => pyspark::bound(new, window),
        })
    }

    /// `expr` as an argument. A column's own text is kept only if it stands within `scope`.
    fn expression(&mut self, expr: &Expr, scope: &Span) -> String {
        let expr = expr.written();
        match (expr.column(), expr.span.language) {
            _ if expr.literal_value().is_some() => expr.label(),
            (Some(column), _) if !expr.span.is_known() => self.column(column),
            (Some(column), language) if language == Language::Sql || !scope.contains(&expr.span) => {
                self.column(&Attribute { qualifier: None, ..column.clone() })
            }
            (_, Language::PySpark) => expr.span.text().to_owned(),
            (_, Language::Sql) => format!("{}({})", self.function_name("expr"), self.string(&expr.span.one_line())),
        }
    }

    fn column(&self, column: &Attribute) -> String {
        self.string(&pyspark::column(column.qualifier.as_deref(), &column.name))
    }

    /// A string literal, in the quotation marks that the window uses.
    fn string(&self, text: &str) -> String {
        let typed = [self.call.spec.clauses.whole.text(), self.call.span.text()].concat();
        pyspark::string_in(text, typed.chars().find(|c| matches!(c, '"' | '\'')).unwrap_or('"'))
    }

    /// The name under which the program imports `name`, as in `functions as F`.
    fn alias(&self, name: &str) -> Option<&'c str> {
        let mut imports = self.program.text().lines().filter(|line| line.contains("import "));
        let (_, rest) = imports.find_map(|line| line.split_once(&format!("{name} as ")))?;
        Piece::new(rest, Language::PySpark).parts().first().map(|part| part.text())
    }

    fn window_name(&self) -> &'c str {
        self.alias("Window").unwrap_or("Window")
    }

    /// A function of `pyspark.sql.functions`, as this program would say it.
    fn function_name(&mut self, name: &str) -> String {
        let text = self.program.text();
        let imports = |(at, _): (usize, &str)| {
            let rest = self.program.at(at + NAMED_IMPORT.len()..text.len());
            let line = rest.at(rest.start..rest.start + rest.text().find('\n').unwrap_or(rest.text().len()));
            let names = rest.parts().first().and_then(|group| group.inside()).unwrap_or(line);
            names.items().iter().any(|item| item.is(name) || item.is("*"))
        };
        let prefix = match Piece::of(&self.call.function_span).parts()[..] {
            [module, dot, _, _] if dot.is(".") => module.text(),
            _ if text.match_indices(NAMED_IMPORT).any(imports) => return name.to_owned(),
            _ => self.alias("functions").unwrap_or_else(|| {
                self.lacks_import = true;
                "F"
            }),
        };
        format!("{prefix}.{name}")
    }
}

fn typed_clauses(chain: &Chain) -> Vec<Clause> {
    let ends = [chain.root.end].into_iter().chain(chain.links.iter().map(|link| link.whole.end));
    let clause = |(link, after): (&Link, usize)| Clause {
        kind: link.kind,
        lead: link.whole.at(after..link.whole.start).text().to_owned(),
        text: link.whole.text().to_owned(),
    };
    chain.links.iter().zip(ends).map(clause).collect()
}

/// What stands inside `F.desc(...)` or before `.desc()`.
fn undirected(key: Piece) -> Option<Piece> {
    let parts = key.parts();
    let [before @ .., name, group] = &parts[..] else { return None };
    let inside = group.inside().filter(|_| DIRECTIONS.contains(&name.text()))?;
    inside.items().pop().or_else(|| Piece::joined(before.split_last()?.1))
}

fn is_string(text: &str) -> bool {
    text.starts_with(['"', '\'']) || text.starts_with("f\"") || text.starts_with("f'")
}

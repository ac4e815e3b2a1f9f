//! Edits of SQL's clauses.

use itertools::Itertools;

use super::edits::{Edit, Editor};
use super::text::{Run, Text};
use super::words::LAST_RESORT;
use crate::course::grader::mistakes::NO_TIEBREAKER;
use crate::diagnostic::DialectName;

const JOIN_WORDS: [&str; 7] = ["join", "inner", "left", "right", "full", "cross", "outer"];
const AFTER_FROM: [&str; 11] =
    ["where", "group", "having", "window", "qualify", "order", "limit", "union", "except", "intersect", ";"];
const UNITS: [&str; 3] = ["rows", "range", "groups"];
const SECONDS: [(&str, u32); 4] = [("second", 1), ("minute", 60), ("hour", 3600), ("day", 86400)];
const FRAMES: [&str; 5] = [
    "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW",
    "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
    "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING",
    "ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
    "ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING",
];

/// The condition after the keyword at `at`.
fn condition(text: &Text, at: usize) -> Option<Run> {
    let stops = [&AFTER_FROM[..], &JOIN_WORDS, &["then"]].concat();
    text.is_any(at, &["where", "on", "having", "qualify", "when"]).then(|| text.until(at + 1, &stops))
}

fn conjuncts(text: &Text, at: usize) -> Vec<Run> {
    condition(text, at).map_or(Vec::new(), |condition| text.split(condition, "and"))
}

fn frame(text: &Text, at: usize) -> Vec<Run> {
    Vec::from_iter(text.is_any(at, &UNITS).then(|| text.until(at, &[])))
}

impl Editor<'_> {
    pub(super) fn edit_sql(&mut self) {
        let edits: [fn(&mut Self, usize); 9] = [
            Self::join,
            Self::distinct,
            Self::keys,
            Self::window,
            Self::conditions,
            Self::moved_filters,
            Self::values,
            Self::idioms,
            Self::missing_conditions,
        ];
        edits.into_iter().cartesian_product(self.text.places()).for_each(|(edit, at)| edit(self, at));
    }

    fn join(&mut self, at: usize) {
        let text = self.text;
        if text.is(at, "join") {
            let start = (0..=at).rev().take_while(|at| text.is_any(*at, &JOIN_WORDS)).last().unwrap_or(at);
            for kind in ["LEFT JOIN", "JOIN", "FULL JOIN", "RIGHT JOIN"] {
                self.replace("join-kind", start..at + 1, kind);
            }
        }
    }

    fn distinct(&mut self, at: usize) {
        let text = self.text;
        if text.is(at, "distinct") {
            self.replace("distinct", at..at + 1, "");
        } else if text.is(at, "select") {
            self.insert("distinct", at + 1, " DISTINCT");
        } else if let Some(inside) = text.arguments(at).filter(|_| text.is_any(at, &["count", "sum", "avg"])) {
            self.insert("distinct", inside.start, "DISTINCT ");
            if text.is(at, "count") {
                let counted = self.keys_by_name().into_iter().filter(|_| text.is_any(inside.start, &["*", "1"]));
                for new in counted.flat_map(|name| [format!("DISTINCT {name}"), name]).chain(["*".to_owned()]) {
                    self.replace("aggregate", inside.clone(), new);
                }
            }
        } else if text.is(at, "from") && text.is_word(at + 1) {
            let table = text.token(at + 1);
            let is_aliased = text.is_word(at + 2) && !text.is_any(at + 2, &[&AFTER_FROM[..], &JOIN_WORDS].concat());
            self.replace(
                "distinct",
                at + 1..at + 2,
                format!("(SELECT DISTINCT * FROM {table}) {}", if is_aliased { "" } else { table }),
            );
        }
    }

    /// The ways to write a column: by its name, and with each qualifier if two tables have it.
    fn spellings(&self, name: &str) -> Vec<String> {
        let is_written =
            |qualifier: &&String| self.text.places().any(|at| self.text.is(at, qualifier) && self.text.is(at + 1, "."));
        let qualifiers =
            self.columns.iter().filter(|column| column.name == name).filter_map(|column| column.qualifier.as_ref());
        let qualified = qualifiers.filter(is_written).map(|qualifier| format!("{qualifier}.{name}")).collect_vec();
        [name.to_owned()].into_iter().chain(qualified.iter().filter(|_| qualified.len() > 1).cloned()).collect()
    }

    fn keys_by_name(&self) -> Vec<String> {
        self.names().iter().flat_map(|name| self.spellings(name)).collect()
    }

    fn keys(&mut self, at: usize) {
        let text = self.text;
        if !text.is(at + 1, "by") {
            return;
        }
        let list = text.until(at + 2, &[&AFTER_FROM[..], &UNITS].concat());
        let spellings = self
            .names()
            .into_iter()
            .map(|name| (name.clone(), self.spellings(&name)))
            .collect::<std::collections::HashMap<_, _>>();
        let plain = |name: &str| spellings[name].clone();
        if !text.is(at, "order") {
            let kinds =
                if text.is(at, "group") { ["group-keys"; 2] } else { ["missing-partition-key", "partition-keys"] };
            self.replace(kinds[1], at..list.end, "");
            return self.edit_keys(kinds, list, &plain);
        }
        for key in text.split(list.clone(), ",") {
            let value = key.start..text.until(key.start, &["asc", "desc", "nulls"]).end.min(key.end);
            let (own, is_descending) = (text.of(&value), text.is(value.end, "desc"));
            let direction = if is_descending { " DESC" } else { "" };
            self.replace(
                "wrong-direction",
                value.start..value.end + usize::from(text.is_any(value.end, &["asc", "desc"])),
                format!("{own}{}", if is_descending { "" } else { " DESC" }),
            );
            for (nulls, test) in [("LAST", "IS NULL"), ("FIRST", "IS NOT NULL")] {
                let new = match text.dialect {
                    DialectName::MySql => format!("{own} {test}, {own}{direction}"),
                    _ => format!("{own}{direction} NULLS {nulls}"),
                };
                self.replace("nulls-order", key.clone(), new);
            }
        }
        self.replace("ordered-total", at..text.until(list.end, &AFTER_FROM).end, "");
        let either_way = |name: &str| plain(name).into_iter().flat_map(|key| [key.clone(), key + " DESC"]).collect();
        self.edit_keys([NO_TIEBREAKER, "order-keys"], list, &either_way);
    }

    fn window(&mut self, at: usize) {
        let text = self.text;
        let is_defined = text.is(at, "as") && text.is_any(at + 2, &["partition", "order", ")"]);
        let Some(inside) = text.inside(at + 1).filter(|_| text.is(at, "over") || is_defined) else { return };
        let find = |words: &[&str]| text.level(inside.start).find(|at| text.is_any(*at, words));
        let own_frame = find(&UNITS).unwrap_or(inside.end)..inside.end;
        if !own_frame.is_empty() {
            self.replace("frame", own_frame.clone(), "");
        }
        for new in FRAMES.map(str::to_owned).into_iter().chain(self.borrowed(frame)).unique() {
            self.replace(
                if own_frame.is_empty() { "default-frame" } else { "frame" },
                own_frame.clone(),
                format!(" {new}"),
            );
        }
        for key in self.keys_by_name() {
            if find(&["partition"]).is_none() {
                self.insert("no-partition", inside.start, format!("PARTITION BY {key} "));
            }
            for direction in ["", " DESC"].into_iter().filter(|_| find(&["order"]).is_none()) {
                self.insert("no-order", own_frame.start, format!(" ORDER BY {key}{direction}"));
            }
        }
    }

    /// Drops each part of a condition, and moves it between WHERE and ON.
    fn conditions(&mut self, at: usize) {
        let (text, parts) = (self.text, conjuncts(self.text, at));
        for (number, part) in parts.iter().enumerate() {
            let gone = if parts.len() == 1 { at..part.end } else { Self::without(&parts, number) };
            let (own, mut moves) = (text.of(part), Vec::new());
            if text.is(at, "where") {
                let joins = (0..at).rev().filter(|on| text.is(*on, "on") && text.until(*on, &AFTER_FROM).end == at);
                moves.extend(joins.filter_map(|on| condition(text, on)).map(|on| (on.end, format!(" AND {own}"))));
            } else if text.is(at, "on") {
                let end = text.until(at, &AFTER_FROM).end;
                moves.push(
                    condition(text, end)
                        .filter(|_| text.is(end, "where"))
                        .map_or((end, format!(" WHERE {own}")), |filter| (filter.end, format!(" AND {own}"))),
                );
            }
            for (place, new) in moves {
                let changes = vec![(text.bytes(&gone), String::new()), (text.bytes(&(place..place)), new)];
                self.edits.push(Edit { kind: "where-or-on".to_owned(), changes });
            }
            self.replace("condition", gone, "");
            self.other_conditions(part);
            for alternatives in [text.split(part.clone(), "or")].into_iter().filter(|all| all.len() > 1) {
                (0..alternatives.len()).for_each(|at| self.replace("condition", Self::without(&alternatives, at), ""));
            }
            if let Some(operand) = Some(text.operand(part.start)).filter(|operand| operand.end < part.end) {
                self.replace("null-handling", part.clone(), format!("({own} OR {} IS NULL)", text.of(&operand)));
                if let Some(last) = text.operand_before(part.end) {
                    self.replace("null-handling", part.clone(), format!("({own} OR {} IS NULL)", text.of(&last)));
                }
            }
        }
    }

    /// Moves each part of a filter into another SELECT, and so to the other side of a window or a grouping.
    fn moved_filters(&mut self, at: usize) {
        let (text, parts) = (self.text, conjuncts(self.text, at));
        for (number, part) in parts.iter().enumerate().filter(|_| text.is_any(at, &["where", "on"])) {
            let gone = if parts.len() == 1 { at..part.end } else { Self::without(&parts, number) };
            // The other SELECT knows the tables by other names.
            let is_qualifier = |at: usize| text.is(at + 1, ".") || text.is(at, ".");
            let bare = part.clone().filter(|at| !is_qualifier(*at)).map(|at| text.token(at)).join(" ");
            for from in text.places().filter(|from| text.is(*from, "from") && !text.level(*from).contains(&at)) {
                let end = text.until(from, &AFTER_FROM).end;
                let (place, word) = match condition(text, end).filter(|_| text.is(end, "where")) {
                    Some(filter) => (filter.end, "AND"),
                    None => (end, "WHERE"),
                };
                let changes =
                    vec![(text.bytes(&gone), String::new()), (text.bytes(&(place..place)), format!(" {word} {bare}"))];
                self.edits.push(Edit { kind: "filter-place".to_owned(), changes });
            }
        }
    }

    /// What is often written for something that only looks the same.
    fn idioms(&mut self, at: usize) {
        let text = self.text;
        let Some(inside) = text.arguments(at) else { return };
        let seconds = SECONDS.iter().find(|(unit, _)| text.is(inside.start, unit)).map(|(_, seconds)| seconds);
        let (call, rest) = (at..inside.end + 1, text.of(&((inside.start + 1).min(inside.end)..inside.end)));
        match (text.token(at).to_lowercase().as_str(), seconds) {
            ("extract", Some(seconds)) => self.replace("unit", call, format!("(EXTRACT(EPOCH {rest}) / {seconds})")),
            ("timestampdiff", Some(seconds)) => {
                self.replace("unit", call, format!("(TIMESTAMPDIFF(SECOND{rest}) / {seconds})"))
            }
            ("avg", _) if text.is(inside.start, "avg") => {
                let whole = text.operand(at);
                let window = text.of(&(call.end..whole.end));
                self.replace("aggregate", whole, format!("(SUM(SUM{rest}) {window} / SUM(COUNT{rest}) {window})"));
            }
            ("sum" | "avg", _) => {
                let (own, numbers) = (text.of(&inside), self.columns.iter().filter(|column| column.ty.is_numeric()));
                for name in
                    numbers.map(|column| &column.name).unique().flat_map(|name| self.spellings(name)).collect_vec()
                {
                    for new in [format!("{own} + coalesce({name}, 0)"), format!("{own} * {name}")] {
                        self.replace(LAST_RESORT, inside.clone(), new);
                    }
                }
            }
            _ => {}
        }
    }

    /// For one part of a join's condition, a test of another column that both tables have.
    fn other_conditions(&mut self, part: &Run) {
        let text = self.text;
        if !text.is(part.start + 1, ".") {
            return;
        }
        for name in self.names() {
            for [a, b] in self.spellings(&name)[1..].iter().array_combinations() {
                let own = text.token(part.start + 3);
                for new in
                    [format!("{a} = {b}"), format!("{a} <> {b}"), format!("{a} {own} {b}"), format!("{b} {own} {a}")]
                {
                    self.replace("join-key", part.clone(), new);
                }
            }
        }
    }

    fn missing_conditions(&mut self, at: usize) {
        let text = self.text;
        let after_from =
            text.is(at, "from").then(|| text.until(at, &AFTER_FROM).end).filter(|end| !text.is(*end, "where"));
        let Some((place, word)) =
            condition(text, at).map(|own| (own.end, "AND")).or(after_from.map(|end| (end, "WHERE")))
        else {
            return;
        };
        for name in self.names() {
            let spellings = self.spellings(&name);
            for [a, b] in spellings[1..].iter().array_combinations().filter(|_| word == "AND") {
                ["=", "<>"].iter().for_each(|sign| self.insert("join-key", place, format!(" AND {a} {sign} {b}")));
            }
        }
        let borrowed = self.borrowed(conjuncts).into_iter().filter(|own| !own.to_lowercase().contains("select"));
        let known = self
            .nullable_names()
            .into_iter()
            .flat_map(|name| self.spellings(&name))
            .map(|name| format!("{name} IS NOT NULL"));
        for new in borrowed.chain(known).unique().collect_vec() {
            self.insert("missing-condition", place, format!(" {word} {new}"));
        }
    }

    fn values(&mut self, at: usize) {
        let text = self.text;
        if text.is(at, "select") {
            for item in text.split(text.until(at + 1 + usize::from(text.is(at + 1, "distinct")), &["from"]), ",") {
                let value = item.start..text.until(item.start, &["as"]).end.min(item.end);
                // The length of a run, where its rows were to be counted.
                if ["max", "min"].iter().all(|word| value.clone().any(|at| text.is(at, word))) {
                    let counted = self.keys_by_name().into_iter().map(|name| format!("DISTINCT {name}"));
                    for new in ["*".to_owned()].into_iter().chain(counted) {
                        self.replace("aggregate", value.clone(), format!("COUNT({new})"));
                    }
                }
                if text.operand(value.start) != value || text.arguments(value.start).is_none() {
                    self.adjust(value);
                }
            }
        } else if text.arguments(at).is_some()
            && text.dialect.rules().function(&text.token(at).to_lowercase()).is_some()
        {
            self.adjust(text.operand(at));
            if text.is_any(at, &["max", "min"]) && text.dialect.is_spark() {
                let (function, value) = (text.token(at), text.of(&(at + 2..text.mate(at + 1))));
                for key in self.keys_by_name() {
                    self.replace("aggregate", at..text.mate(at + 1), format!("{function}_by({value}, {key}"));
                }
            }
            if text.is_any(at, &["lag", "lead", "first_value", "last_value"]) && text.dialect.is_spark() {
                self.insert("null-handling", text.mate(at + 1) + 1, " IGNORE NULLS");
            }
        } else if text.is_any(at.wrapping_sub(1), &["+", "-", "(", "*"]) && text.is_word(at) && !text.is(at, "select") {
            let operand = text.operand(at);
            self.replace("null-handling", operand.clone(), format!("coalesce({}, 0)", text.of(&operand)));
        } else if text.is(at, "end") {
            self.insert("null-handling", at, " ELSE 0");
        } else if text.is(at, "else") {
            self.replace("null-handling", text.until(at, &["end"]), "");
        }
    }
}

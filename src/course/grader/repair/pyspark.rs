//! Edits of a PySpark program's calls.

use itertools::Itertools;

use super::edits::Editor;
use super::text::{Run, Text};
use crate::course::grader::mistakes::NO_TIEBREAKER;

const JOINS: [&str; 6] = ["left", "inner", "full", "right", "left_anti", "left_semi"];
const FILTERS: [&str; 5] = ["filter", "where", "distinct", "dropDuplicates", "dropna"];
const STEPS: [&str; 6] = ["withColumn", "select", "join", "agg", "filter", "where"];
const FRAMES: [&str; 2] = ["rowsBetween", "rangeBetween"];
const BOUNDS: [&str; 5] = ["Window.unboundedPreceding", "-1", "0", "1", "Window.unboundedFollowing"];

/// From the dot before one of `methods` to the end of its arguments.
fn method(text: &Text, at: usize, methods: &[&str]) -> Option<Run> {
    let inside = text.arguments(at).filter(|_| text.is_any(at, methods) && text.is(at.wrapping_sub(1), "."))?;
    Some(at - 1..inside.end + 1)
}

impl Editor<'_> {
    pub(super) fn edit_pyspark(&mut self) {
        let edits: [fn(&mut Self, usize); 5] =
            [Self::how, Self::key_lists, Self::window_chain, Self::columns, Self::steps];
        edits.into_iter().cartesian_product(self.text.places()).for_each(|(edit, at)| edit(self, at));
    }

    fn how(&mut self, at: usize) {
        let text = self.text;
        let Some(inside) = method(text, at, &["join"]).and(text.arguments(at)) else { return };
        let arguments = text.split(inside, ",");
        let is_how = |at: &usize| {
            text.string(*at).is_some_and(|how| {
                ["left", "inner", "full", "right", "outer", "anti", "semi"].iter().any(|word| how.starts_with(word))
            })
        };
        for how in JOINS {
            match arguments.iter().skip(2).map(|argument| argument.end - 1).find(is_how) {
                Some(own) => self.replace("join-kind", own..own + 1, format!("\"{how}\"")),
                None => arguments
                    .last()
                    .into_iter()
                    .for_each(|last| self.insert("join-kind", last.end, format!(", how=\"{how}\""))),
            }
        }
        let Some(on) = arguments.get(1).map(|on| on.start + 2 * usize::from(text.is(on.start, "on"))..on.end) else {
            return;
        };
        match text.inside(on.start).filter(|_| text.is(on.start, "[")) {
            Some(list) => self.edit_keys(["join-key"; 2], list, &|name| vec![format!("\"{name}\"")]),
            None => self
                .names()
                .iter()
                .for_each(|name| self.replace("join-key", on.clone(), format!("[{}, \"{name}\"]", text.of(&on)))),
        }
    }

    fn key_lists(&mut self, at: usize) {
        let text = self.text;
        let Some(call) = method(text, at, &["partitionBy", "groupBy", "orderBy", "sort", "dropDuplicates"]) else {
            return;
        };
        let list = text.inside(at + 2).filter(|_| text.is(at + 2, "[")).unwrap_or(at + 2..call.end - 1);
        let plain = |name: &str| vec![format!("\"{name}\"")];
        if !text.is_any(at, &["orderBy", "sort"]) {
            let kinds = if text.is(at, "partitionBy") {
                ["missing-partition-key", "partition-keys"]
            } else {
                ["group-keys"; 2]
            };
            self.replace(kinds[1], list.clone(), "");
            self.names()
                .iter()
                .filter(|_| list.is_empty())
                .for_each(|name| self.insert("no-partition", list.start, plain(name).concat()));
            return self.edit_keys(kinds, list, &plain);
        }
        for key in text.split(list.clone(), ",") {
            let column = if text.string(key.start).is_some() {
                format!("F.col({})", text.of(&key))
            } else {
                text.of(&key).to_owned()
            };
            for (kind, order) in [("wrong-direction", "desc"), ("nulls-order", "asc_nulls_last")] {
                self.replace(kind, key.clone(), format!("{column}.{order}()"));
            }
        }
        self.replace("ordered-total", call, "");
        self.edit_keys([NO_TIEBREAKER, "order-keys"], list, &|name| {
            vec![format!("\"{name}\""), format!("F.desc(\"{name}\")")]
        });
    }

    fn window_chain(&mut self, at: usize) {
        let text = self.text;
        if let Some(call) = method(text, at, &FRAMES) {
            self.replace("frame", call.clone(), "");
            for (bound, new) in text.split(at + 2..call.end - 1, ",").into_iter().cartesian_product(BOUNDS) {
                self.replace("frame", bound, new);
            }
            // PySpark measures a range of dates only as day numbers.
            let key = text.mate(at.saturating_sub(2)) + 1;
            if text.is(at, "rowsBetween") && key + 3 == at && text.string(key).is_some() {
                self.replace("rows-for-days", key..at + 1, format!("F.unix_date({})).rangeBetween", text.token(key)));
            }
        }
        let is_chain = method(text, at + 2, &["partitionBy", "orderBy"]).is_some() && text.token(at) == "Window";
        let is_variable = text.is(at.wrapping_sub(2), "over") && text.is(at + 1, ")");
        if !is_chain && !is_variable {
            return;
        }
        let chain = text.operand(at);
        let has = |methods: &[&str]| chain.clone().any(|at| text.is_any(at, methods));
        let usual = [[0, 2], [0, 4], [0, 1], [2, 4], [3, 4]]
            .map(|ends| format!(".rowsBetween({})", ends.map(|at| BOUNDS[at]).join(", ")));
        for frame in usual.into_iter().chain(self.borrowed(|text, at| Vec::from_iter(method(text, at, &FRAMES)))) {
            self.insert(if has(&FRAMES) { "frame" } else { "default-frame" }, chain.end, frame);
        }
        for name in self.names().iter().filter(|_| is_chain) {
            if !has(&["partitionBy"]) {
                self.insert("no-partition", at + 1, format!(".partitionBy(\"{name}\")"));
            }
            if !has(&["orderBy"]) {
                self.insert("no-order", chain.end, format!(".orderBy(\"{name}\")"));
            }
        }
    }

    fn columns(&mut self, at: usize) {
        let text = self.text;
        let unnamed = |value: Run| {
            value.start
                ..value
                    .clone()
                    .find(|at| text.is(at + 1, "alias") && text.mate(at + 2) + 1 == value.end)
                    .unwrap_or(value.end)
        };
        if text.is(at, "F") && text.arguments(at + 2).is_some() && !text.is_any(at + 2, &["lit", "desc", "asc"]) {
            let value = unnamed(text.operand(at));
            match text.is(at + 2, "col") {
                true => self.replace(
                    "null-handling",
                    at..text.mate(at + 3) + 1,
                    format!("F.coalesce({}, F.lit(0))", text.of(&(at..text.mate(at + 3) + 1))),
                ),
                false => self.adjust(value),
            }
        }
        if let Some(inside) = method(text, at, &["withColumn", "select", "agg"]).and(text.arguments(at)) {
            for value in text
                .split(inside, ",")
                .into_iter()
                .map(unnamed)
                .filter(|value| value.len() > 1 || text.is_word(value.start))
            {
                if !text.is(value.start, "F") || text.operand(value.start).end < value.end {
                    self.adjust(value);
                }
            }
        }
        if let Some(inside) = method(text, at, &["count"]).and(text.arguments(at)) {
            let counted =
                self.names().into_iter().filter(|_| text.string(inside.start) == Some("*")).chain(["*".to_owned()]);
            counted.for_each(|name| self.replace("aggregate", inside.clone(), format!("\"{name}\"")));
        }
        method(text, at, &["otherwise", "fillna"]).into_iter().for_each(|call| self.replace("null-handling", call, ""));
        method(text, at, &["when"])
            .into_iter()
            .for_each(|call| self.insert("null-handling", call.end, ".otherwise(0)"));
        if text.is(at, "~") {
            self.replace("condition", at..at + 1, "");
        } else if text.is_any(at, &["&", "|"]) {
            self.replace("condition", at..text.operand(at + 1).end, "");
            text.operand_before(at).into_iter().for_each(|left| self.replace("condition", left.start..at + 1, ""));
        }
    }

    /// A step too many, or one that is missing after a table or another step.
    fn steps(&mut self, at: usize) {
        let text = self.text;
        let kind =
            |step: &str| if step.contains("istinct") || step.contains("Duplicates") { "distinct" } else { "condition" };
        method(text, at, &FILTERS).into_iter().for_each(|call| self.replace(kind(text.token(at)), call, ""));
        if let Some(condition) = method(text, at, &FILTERS[..2]).and(text.arguments(at)) {
            for column in condition.clone().filter(|at| text.phrase(*at, "F . col (").is_some()) {
                let column = text.of(&(column..text.mate(column + 3) + 1));
                self.replace(
                    "null-handling",
                    condition.clone(),
                    format!("({}) | {column}.isNull()", text.of(&condition)),
                );
            }
        }
        let is_table = text.is_word(at)
            && !text.is(at.wrapping_sub(1), ".")
            && method(text, at + 2, &[&STEPS[..], &["groupBy"]].concat()).is_some();
        let Some(place) = method(text, at, &STEPS).map(|call| call.end).or(is_table.then_some(at + 1)) else { return };
        let borrowed = self.borrowed(|text, at| Vec::from_iter(method(text, at, &FILTERS)));
        let known = self
            .nullable_names()
            .into_iter()
            .filter(|_| is_table)
            .map(|name| format!(".filter(F.col(\"{name}\").isNotNull())"));
        for step in [".distinct()".to_owned()].into_iter().chain(borrowed).chain(known).unique() {
            self.insert(if kind(&step) == "distinct" { "distinct" } else { "missing-condition" }, place, step);
        }
        if text.is(at, "join") {
            self.insert("null-handling", place, ".fillna(0)");
        }
    }
}

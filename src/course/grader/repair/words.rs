//! The edits that both languages share: one word for another, and what is done with a value.

use itertools::Itertools;

use super::edits::Editor;
use super::text::{Run, Text};
use crate::course::grader::mistakes;
use crate::diagnostic::DialectName;
use crate::plan::same_name;
use crate::value::Type;
use crate::value::datetime::parse_date;

/// Phrases that are taken for one another. A space stands between two tokens.
type Family = (&'static str, &'static [&'static str]);

const FUNCTIONS: &[Family] = &[
    ("ranking", &["row_number", "rank", "dense_rank"]),
    ("ranking", &["percent_rank", "cume_dist"]),
    ("function", &["lag", "lead"]),
    ("function", &["first", "last"]),
    ("function", &["first_value", "last_value"]),
    ("aggregate", &["sum", "count", "avg", "min", "max"]),
    ("aggregate", &["mean", "sum", "median"]),
    ("aggregate", &["avg", "median"]),
    ("aggregate", &["percentile_approx", "approx_percentile", "percentile"]),
    ("aggregate", &["min_by", "max_by"]),
    ("function", &["min", "max", "first_value", "last_value"]),
    ("aggregate", &["percentile_cont", "percentile_disc"]),
    ("aggregate", &["stddev", "stddev_pop", "stddev_samp"]),
    ("distinct", &["collect_list", "collect_set"]),
    ("function", &["greatest", "least"]),
    ("function", &["date_add", "date_sub"]),
    ("rounding", &["round", "floor", "ceil"]),
    ("unit", &["year", "month", "day", "hour"]),
    ("unit", &["dayofmonth", "day", "dayofyear", "to_days", "unix_date"]),
    ("unit", &["dayofweek", "weekday"]),
];

const SQL: &[Family] = &[
    ("comparison", &["<", "<=", ">", ">=", "=", "<>"]),
    ("comparison", &["!=", "=", "<", ">"]),
    ("comparison", &["<>", "IS DISTINCT FROM"]),
    ("comparison", &["!=", "IS DISTINCT FROM"]),
    ("comparison", &["IS NULL", "IS NOT NULL"]),
    ("condition", &["AND", "OR"]),
    ("condition", &["NOT EXISTS", "EXISTS"]),
    ("condition", &["NOT IN", "IN"]),
    ("distinct", &["UNION ALL", "UNION"]),
    ("frame", &["ROWS", "RANGE"]),
    ("frame", &["PRECEDING", "FOLLOWING"]),
    ("frame", &["CURRENT ROW", "1 PRECEDING", "1 FOLLOWING", "UNBOUNDED FOLLOWING", "UNBOUNDED PRECEDING"]),
    ("unit", &["SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "YEAR"]),
    ("unit", &["SECONDS", "MINUTES", "HOURS", "DAYS", "MONTHS"]),
    ("arithmetic", &["+", "-"]),
    ("arithmetic", &["*", "/"]),
    ("integer-division", &["/", "* 1.0 /"]),
    ("integer-division", &["/", "DIV"]),
];

const PYSPARK: &[Family] = &[
    ("comparison", &["<", "<=", ">", ">=", "==", "!="]),
    ("comparison", &["isNull", "isNotNull"]),
    ("condition", &["&", "|"]),
    ("distinct", &["count", "countDistinct"]),
    ("distinct", &["count", "count_distinct"]),
    ("frame", &["rowsBetween", "rangeBetween"]),
    ("wrong-direction", &["asc", "desc"]),
    ("nulls-order", &["asc", "asc_nulls_last", "asc_nulls_first"]),
    ("nulls-order", &["desc", "desc_nulls_first", "desc_nulls_last"]),
    ("constant", &["True", "False"]),
    ("arithmetic", &["+", "-"]),
    ("arithmetic", &["*", "/"]),
];

const UNITS: [&str; 7] = ["second", "minute", "hour", "day", "week", "month", "year"];
/// Calls that only adjust their first argument.
const ADJUSTING: [&str; 7] = ["round", "floor", "ceil", "coalesce", "ifnull", "nullif", "abs"];

const COUNTING: [&str; 7] = ["datediff", "timestampdiff", "count", "row_number", "rank", "dense_rank", "-"];
/// The kind of the edits that can make up for a fault elsewhere, and so are tried last.
pub(super) const LAST_RESORT: &str = "missing-term";

/// Columns of one class can stand in for each other.
fn class(ty: &Type) -> [bool; 3] {
    [ty.is_numeric(), ty.is_text(), *ty == Type::Date || ty.is_timestamp()]
}

impl Editor<'_> {
    pub(super) fn swap_words(&mut self) {
        let text = self.text;
        let families = FUNCTIONS
            .iter()
            .map(|family| (family, true))
            .chain(text.language.pick(SQL, PYSPARK).iter().map(|family| (family, false)));
        for (((kind, words), is_call), at) in families.cartesian_product(text.places()) {
            let Some(run) = words.iter().find_map(|word| text.phrase(at, word)) else { continue };
            for word in words.iter().filter(|_| !is_call || text.is(run.end, "(")) {
                let named =
                    format!("{}-for-{word}", text.token(at).to_lowercase()).replace("_value", "").replace('_', "-");
                self.replace(mistakes::find(&named).map_or(kind, |mistake| mistake.id), run.clone(), *word);
            }
        }
    }

    pub(super) fn edit_values(&mut self) {
        let places = self.text.places();
        let numbers =
            self.borrowed(|text, at| Vec::from_iter(text.token(at).parse::<f64>().is_ok().then_some(at..at + 1)));
        let strings = self.borrowed(|text, at| Vec::from_iter(text.string(at).map(|_| at..at + 1)));
        places.clone().for_each(|at| self.constant(at, &numbers, &strings));
        places.clone().for_each(|at| self.column(at));
        places.clone().for_each(|at| self.window_name(at));
        places.for_each(|at| self.call_or_operator(at));
    }

    fn constant(&mut self, at: usize, numbers: &[String], strings: &[String]) {
        let text = self.text;
        let near = |number: i64| [number.saturating_add(1), number.saturating_sub(1)].map(|number| number.to_string());
        // A larger limit would pass only because the hidden tables are small.
        if text.is(at.wrapping_sub(text.language.pick(1, 2)), "limit") {
            self.replace("limit", text.language.pick(at - 1..at + 1, at.saturating_sub(3)..at + 2), "");
            let others = text.token(at).parse().into_iter().flat_map(near).collect_vec();
            others.into_iter().for_each(|other| self.replace("limit", at..at + 1, other));
        } else if text.token(at).starts_with(|c: char| c.is_ascii_digit()) {
            let whole = text.token(at).parse::<i64>().ok();
            let scaled = whole
                .into_iter()
                .flat_map(|n| [n.saturating_mul(60), n / 60, n.saturating_mul(100)])
                .map(|n| n.to_string());
            let others = whole.into_iter().flat_map(near).chain(numbers.iter().cloned()).chain(scaled);
            others
                .chain(whole.map(|n| format!("{n}.0")))
                .unique()
                .for_each(|other| self.replace("constant", at..at + 1, other));
        }
        let is_column =
            |string: &str| self.columns.iter().any(|column| same_name(&column.name, string.trim_matches(['"', '\''])));
        let Some(string) = text.string(at).filter(|string| !is_column(string) || UNITS.contains(string)) else {
            return;
        };
        let mut others =
            strings.iter().filter(|other| !is_column(other)).map(|other| ("constant", other.clone())).collect_vec();
        // As in INTERVAL '6 days'.
        let count = string.split(' ').next().unwrap_or_default();
        others.extend(
            count.parse().into_iter().flat_map(near).map(|new| ("constant", text.token(at).replacen(count, &new, 1))),
        );
        if let Some(unit) = UNITS.iter().find(|unit| string.to_lowercase().contains(**unit)) {
            others.extend(UNITS.map(|new| ("unit", text.token(at).to_lowercase().replacen(unit, new, 1))));
        }
        others.into_iter().for_each(|(kind, new)| self.replace(kind, at..at + 1, new));
    }

    fn column(&mut self, at: usize) {
        let (text, columns) = (self.text, self.columns);
        let is_defined = text.is(at.wrapping_sub(1), "as") || text.is_any(at.wrapping_sub(2), &["alias", "withColumn"]);
        if is_defined || text.is(at + 1, "(") {
            return;
        }
        let written = text.string(at).filter(|_| text.is_python()).unwrap_or(text.token(at));
        for part in written.split('.') {
            // An island is a date or a number, less a row's number.
            let fits =
                |own: &Type, other: &Type| class(own) == class(other) || (text.is(at + 1, "-") && !other.is_text());
            let alike = columns
                .iter()
                .find(|column| same_name(&column.name, part))
                .into_iter()
                .flat_map(|own| columns.iter().filter(|other| fits(&own.ty, &other.ty)).map(|other| &other.name));
            let qualifiers = || columns.iter().filter_map(|column| column.qualifier.as_ref());
            let qualifies = qualifiers().any(|own| own == part) && (text.is(at + 1, ".") || written.contains('.'));
            for other in alike.chain(qualifiers().filter(|_| qualifies)).unique() {
                let start = if qualifies { text.token(at).find(part) } else { text.token(at).rfind(part) }.unwrap_or(0);
                let mut new = text.token(at).to_owned();
                new.replace_range(start..start + part.len(), other);
                self.replace("column", at..at + 1, new);
            }
        }
    }

    fn window_name(&mut self, at: usize) {
        let text = self.text;
        let is_defined = |at: &usize| {
            text.phrase(at + 1, "= Window").is_some()
                || (text.phrase(at + 1, "as (").is_some() && text.is_any(at + 3, &["partition", "order"]))
        };
        if text.is(at.wrapping_sub(text.language.pick(1, 2)), "over") && text.is_word(at) {
            text.places()
                .filter(is_defined)
                .for_each(|other| self.replace("wrong-window", at..at + 1, text.token(other)));
        }
    }

    fn call_or_operator(&mut self, at: usize) {
        let text = self.text;
        if text.is_any(at, &["-", "/"])
            && let Some(left) = text.operand_before(at)
        {
            let right = text.operand(at + 1);
            self.replace(
                "arithmetic",
                left.start..right.end,
                format!("{} {} {}", text.of(&right), text.token(at), text.of(&left)),
            );
            if text.is(at, "/") {
                let guarded = text.language.pick(
                    format!("nullif({}, 0)", text.of(&right)),
                    format!("F.nullif({}, F.lit(0))", text.of(&right)),
                );
                self.replace("zero-divisor", right, guarded);
            }
        }
        // A term too many, as in `+ 1`.
        if text.is_any(at, &["+", "-", "*", "/"]) && text.token(at + 1).parse::<f64>().is_ok() {
            self.replace("arithmetic", at..at + 2, "");
        }
        let Some(inside) = text.arguments(at) else { return };
        let (arguments, start) =
            (text.split(inside.clone(), ","), if text.is(at.wrapping_sub(1), ".") { at.saturating_sub(2) } else { at });
        if let [first, ..] = &arguments[..]
            && text.is_any(at, &ADJUSTING)
        {
            let kind = if text.is_any(at, &ADJUSTING[..3]) { "rounding" } else { "null-handling" };
            self.replace(kind, start..inside.end + 1, format!("({})", text.of(first)));
        }
        if let [.., a, b] = &arguments[..] {
            self.replace("arguments", a.start..b.end, format!("{}, {}", text.of(b), text.of(a)));
            self.replace("arguments", a.end..b.end, "");
        }
        let more: &[&str] = match (text.token(at).to_lowercase().as_str(), arguments.len()) {
            ("lag" | "lead", 1) => &[", 2", ", 1, 0", ", 7", ", 12"],
            ("lag" | "lead", 2) => &[", 0"],
            ("round", 1) => &[", 1", ", 2"],
            ("first" | "last" | "first_value" | "last_value", 1) => {
                text.language.pick(&[", true"], &[", ignorenulls=True"])
            }
            _ => &[],
        };
        more.iter().for_each(|more| self.insert("arguments", inside.end, *more));
        match &arguments[..] {
            [value] if text.is_any(at, &["lag", "lead"]) && !text.is_python() => {
                self.insert("arguments", inside.end, format!(", 1, {}", text.of(value)))
            }
            [_, .., last] if text.is_any(at, &["coalesce", "ifnull"]) && !text.is_word(last.start) => {
                self.names().into_iter().for_each(|name| self.replace("null-handling", last.clone(), name))
            }
            _ => {}
        }
    }

    /// What may be missing around a value.
    pub(super) fn adjust(&mut self, value: Run) {
        let (text, own) = (self.text, self.text.of(&value));
        let (prefix, zero) = text.language.pick(("", "0"), ("F.", "F.lit(0)"));
        let grouped = if text.operand(value.start) == value { own.to_owned() } else { format!("({own})") };
        let exact = if text.dialect == DialectName::Postgres { format!("{grouped}::numeric") } else { own.to_owned() };
        for digits in [2, 1, 0] {
            self.replace("rounding", value.clone(), format!("{prefix}round({exact}, {digits})"));
        }
        self.replace("null-handling", value.clone(), format!("{prefix}coalesce({own}, {zero})"));
        let mut wrapped = vec![format!("(100 * {grouped})"), format!("{prefix}abs({own})")];
        wrapped.extend(["least", "greatest"].map(|bound| format!("{prefix}{bound}({own}, {zero})")));
        // Only what counts is off by one. Elsewhere such an edit could pass by accident.
        if value.clone().any(|at| text.is_any(at, &COUNTING)) {
            wrapped.extend([format!("({own} + 1)"), format!("({own} - 1)")]);
        }
        let is_day = |at: usize| {
            let name = text.string(at).unwrap_or(text.token(at));
            self.columns.iter().any(|column| column.ty == Type::Date && same_name(&column.name, name))
        };
        let call = value.start + prefix.len();
        let argument = text.arguments(call).and_then(|inside| text.split(inside, ",").into_iter().next());
        if let Some(argument) = argument.filter(|argument| argument.len() == 1) {
            let column =
                text.string(argument.start).map_or(text.of(&argument).to_owned(), |name| format!("F.col(\"{name}\")"));
            if text.is_any(call, &["lag", "lead"]) && is_day(argument.start) {
                let day = if text.dialect == DialectName::MySql { "INTERVAL 1 DAY" } else { "1" };
                wrapped.extend(["-", "+"].map(|sign| format!("({own} {sign} {day})")));
                let is_date = |text: &Text, at| text.string(at).and_then(parse_date).is_some();
                for date in self.borrowed(|text, at| Vec::from_iter(is_date(text, at).then_some(at..at + 1))) {
                    let date = text.language.pick(format!("DATE {date}"), format!("F.to_date(F.lit({date}))"));
                    wrapped.push(format!("{prefix}coalesce({own}, {date})"));
                }
            } else if text.is(call, "sum") {
                wrapped.push(format!("({own} - {column})"));
            }
            wrapped.push(format!("{prefix}coalesce({own}, {column})"));
        }
        // A change of unit that a solution makes.
        let is_factor =
            |text: &Text, at| text.is_any(at, &["*", "/"]) && text.token(at + 1).parse::<f64>().is_ok_and(|n| n > 1.0);
        let factors = self.borrowed(|text, at| Vec::from_iter(is_factor(text, at).then_some(at..at + 2)));
        wrapped.extend(factors.iter().map(|factor| format!("({grouped} {factor})")));
        wrapped.into_iter().for_each(|new| self.replace(LAST_RESORT, value.clone(), new));
    }

    /// The edits of a list of keys. `spell` writes a column as one.
    pub(super) fn edit_keys(&mut self, [lacking, spare]: [&str; 2], list: Run, spell: &dyn Fn(&str) -> Vec<String>) {
        let (text, keys) = (self.text, self.text.split(list, ","));
        let Some(last) = keys.last() else { return };
        for key in self.names().iter().flat_map(|name| spell(name)) {
            self.insert(lacking, last.end, format!(", {key}"));
            if lacking == mistakes::NO_TIEBREAKER {
                keys.iter()
                    .for_each(|next| self.replace("order-keys", next.clone(), format!("{key}, {}", text.of(next))));
            }
        }
        for (at, (a, b)) in keys.iter().tuple_windows().enumerate() {
            self.replace(spare, Self::without(&keys, at), "");
            self.replace(spare, a.end..b.end, "");
            self.replace(spare, a.start..b.end, format!("{}, {}", text.of(b), text.of(a)));
        }
    }
}

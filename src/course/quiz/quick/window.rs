//! The windows that quick questions ask about, and those that a learner might take them for.

use fastrand::Rng;
use itertools::Itertools;

use super::data::Situation;
use crate::diagnostic::{Language, Span};
use crate::language::print::{pyspark, sql};
use crate::plan::{self, Bound, FrameUnit as Unit};

/// In SQL and in PySpark, with `@` for the measure.
pub(crate) type Function = [&'static str; 2];

const SUM: Function = ["sum(@)", "sum(@)"];
const MAX: Function = ["max(@)", "max(@)"];
const COUNT: Function = ["count(@)", "count(@)"];
pub(crate) const ROW_NUMBER: Function = ["row_number()", "row_number()"];
pub(crate) const RANK: Function = ["rank()", "rank()"];
pub(crate) const DENSE_RANK: Function = ["dense_rank()", "dense_rank()"];
const LAG: Function = ["lag(@)", "lag(@)"];
const LEAD: Function = ["lead(@)", "lead(@)"];
const LAG_TWO: Function = ["lag(@, 2, 0)", "lag(@, 2, 0)"];
const FIRST: Function = ["first_value(@)", "first(@)"];
const LAST: Function = ["last_value(@)", "last(@)"];
const FILL: Function = ["last_value(@) IGNORE NULLS", "last(@, ignorenulls=True)"];
const NTILE: Function = ["ntile(3)", "ntile(3)"];
const CUME_DIST: Function = ["cume_dist()", "cume_dist()"];
const PERCENT_RANK: Function = ["percent_rank()", "percent_rank()"];

/// The frame of a longer window goes on a line of its own.
const ONE_LINE: usize = 58;

/// Functions that are taken for one another.
const LOOK_ALIKES: [&[Function]; 4] =
    [&[ROW_NUMBER, RANK, DENSE_RANK], &[LAG, LEAD, LAG_TWO], &[FIRST, LAST, FILL], &[CUME_DIST, PERCENT_RANK]];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OrderBy {
    Time,
    Measure,
}

/// A bound counts from the current row, and None is unbounded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Frame(Unit, Option<i64>, Option<i64>);

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Window {
    function: Function,
    partitioned: bool,
    order: Option<OrderBy>,
    descending: bool,
    frame: Option<Frame>,
}

/// The concept that a question is about, and its windows: a function, an order and a frame.
pub(crate) type Topic = (&'static str, &'static [(Function, Option<OrderBy>, Option<Frame>)]);

const BY_TIME: Option<OrderBy> = Some(OrderBy::Time);
const BY_MEASURE: Option<OrderBy> = Some(OrderBy::Measure);
const SO_FAR: Option<Frame> = Some(Frame(Unit::Rows, None, Some(0)));

const fn back(unit: Unit, by: i64, end: i64) -> Option<Frame> {
    Some(Frame(unit, Some(-by), Some(end)))
}

#[rustfmt::skip]
pub(crate) static TOPICS: [Topic; 14] = [
    ("partitions", &[(MAX, None, None), (COUNT, None, None)]),
    ("order", &[(FIRST, BY_MEASURE, None), (SUM, BY_MEASURE, SO_FAR)]),
    ("row-number", &[(ROW_NUMBER, BY_TIME, None), (ROW_NUMBER, BY_MEASURE, None)]),
    ("ties", &[(RANK, BY_MEASURE, None), (DENSE_RANK, BY_MEASURE, None)]),
    ("lag-and-lead", &[(LAG, BY_TIME, None), (LEAD, BY_TIME, None), (LAG_TWO, BY_TIME, None)]),
    ("totals-and-shares", &[(SUM, None, None)]),
    ("running-totals", &[(SUM, BY_TIME, SO_FAR), (MAX, BY_TIME, SO_FAR)]),
    ("default-frame", &[(SUM, BY_TIME, None), (COUNT, BY_TIME, None)]),
    ("moving-windows", &[(SUM, BY_TIME, back(Unit::Rows, 1, 0)), (SUM, BY_TIME, back(Unit::Rows, 2, 0)), (SUM, BY_TIME, back(Unit::Rows, 1, 1)), (SUM, BY_TIME, back(Unit::Rows, 2, -1))]),
    ("value-ranges", &[(SUM, BY_TIME, back(Unit::Range, 2, 0)), (SUM, BY_TIME, back(Unit::Range, 3, 0)), (COUNT, BY_TIME, back(Unit::Range, 2, 2))]),
    ("first-last-nth", &[(FIRST, BY_TIME, None), (LAST, BY_TIME, None), (LAST, BY_TIME, Some(Frame(Unit::Rows, None, None)))]),
    ("nulls", &[(RANK, BY_MEASURE, None), (COUNT, BY_TIME, SO_FAR), (LAG, BY_TIME, None)]),
    ("forward-fill", &[(FILL, BY_TIME, SO_FAR)]),
    ("distribution", &[(NTILE, BY_MEASURE, None), (CUME_DIST, BY_MEASURE, None), (PERCENT_RANK, BY_MEASURE, None)]),
];

impl Window {
    pub(crate) fn about((_, windows): &Topic, random: &mut Rng) -> Self {
        let (function, order, frame) = windows[random.usize(..windows.len())];
        let descending = random.u8(..6) < if order == BY_MEASURE { 4 } else { 1 };
        Self { function, partitioned: order.is_none() || random.u8(..5) > 0, order, descending, frame }
    }

    pub(crate) fn calling(self, function: Function) -> Self {
        Self { function, ..self }
    }

    pub(crate) fn ignores_nulls(self) -> bool {
        self.function == FILL
    }

    pub(crate) fn uses_frame(self) -> bool {
        [SUM, MAX, COUNT, FIRST, LAST, FILL].contains(&self.function)
    }

    /// Each differs from this one in one part, as a common mistake would.
    pub(crate) fn mistakes(self) -> Vec<Self> {
        let family = LOOK_ALIKES.into_iter().filter(|family| family.contains(&self.function)).flatten();
        let mut others = family.map(|function| self.calling(*function)).collect_vec();
        others.push(Self { partitioned: !self.partitioned, ..self });
        others.extend(self.order.map(|_| Self { descending: !self.descending, ..self }));
        let framed = |frame| Self { frame, ..self };
        match (self.order, self.frame) {
            _ if !self.uses_frame() => {}
            (None, _) => others.push(Self { order: BY_TIME, ..self }),
            (_, None) => {
                // Without an order all rows tie, and which of them is first or last would be chance.
                others.extend([SUM, MAX, COUNT].contains(&self.function).then_some(Self { order: None, ..self }));
                others.extend([SO_FAR, Some(Frame(Unit::Rows, None, None))].map(framed));
            }
            (_, Some(Frame(unit, start, end))) => {
                let other_unit = if unit == Unit::Rows { Unit::Range } else { Unit::Rows };
                let wider = Frame(unit, start.map(|start| start - 1), end.map(|end| end - i64::from(start.is_none())));
                others.extend([None, Some(Frame(other_unit, start, end)), Some(wider)].map(framed));
            }
        }
        others.retain(|other| *other != self);
        others
    }

    /// The function, the partition, the order and the frame. A part that is not written is empty.
    fn parts(self, names: &Situation, language: Language) -> [String; 4] {
        let column = |name: &str| language.pick(sql::name(name), pyspark::string(name));
        let function = language.pick(self.function[0].to_owned(), format!("F.{}", self.function[1]));
        let group = [column(names.group)];
        let partition = language.pick(sql::window(&group, &[], None).concat(), pyspark::partition_by(&group));
        let order = self.order.map(|key| {
            let key = column(if key == OrderBy::Time { names.time } else { names.measure });
            let descending = language.pick(format!("{key} DESC"), format!("F.desc({key})"));
            let key = [if self.descending { descending } else { key }];
            language.pick(sql::window(&[], &key, None).concat(), pyspark::order_by(&key))
        });
        [
            function.replace('@', &column(names.measure)),
            if self.partitioned { partition } else { String::new() },
            order.unwrap_or_default(),
            self.frame.map(|frame| frame.spelt(language)).unwrap_or_default(),
        ]
    }

    pub(crate) fn source(self, names: &Situation, language: Language) -> Span {
        let [function, mut clauses @ ..] = self.parts(names, language);
        if self.frame.is_some() && function.len() + clauses.concat().len() > ONE_LINE {
            clauses[2].insert_str(0, "\n    ");
        }
        let text = match language {
            Language::Sql => format!("{function} OVER ({})", clauses.iter().filter(|part| !part.is_empty()).join(" ")),
            Language::PySpark if clauses.concat().is_empty() => format!("{function}.over(Window.partitionBy())"),
            Language::PySpark => format!("{function}.over(Window{})", clauses.concat()),
        };
        Span::source("", &text.replace(" \n", "\n"), language)
    }

    /// In words, the change that turns this window into `other`.
    pub(crate) fn change_to(self, other: Self, names: &Situation, language: Language) -> String {
        let parts = self.parts(names, language).into_iter().zip(other.parts(names, language));
        let change = |(old, new): (String, String)| match (old.as_str(), new.as_str()) {
            (_, "") => format!("Remove `{old}`"),
            ("", _) => format!("Add `{new}`"),
            _ => format!("Use `{new}`"),
        };
        parts.filter(|(old, new)| old != new).map(change).join(". ")
    }
}

impl Frame {
    fn spelt(self, language: Language) -> String {
        let bound = |by: i64| match by {
            0 if language == Language::Sql => Bound::CurrentRow,
            ..0 => Bound::Preceding((-by).to_string()),
            _ => Bound::Following(by.to_string()),
        };
        let (start, end) =
            (self.1.map_or(Bound::UnboundedPreceding, bound), self.2.map_or(Bound::UnboundedFollowing, bound));
        let frame = plan::Frame::new(self.0, start, end);
        language.pick(frame.to_string(), pyspark::frame(&frame, |_, bound| pyspark::bound(bound, "Window")))
    }
}

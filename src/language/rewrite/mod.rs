//! Changes one window call in the user's own text.
//!
//! 1. The changes are gathered in a [`WindowEdit`], which adds what they need to stay valid: `rank` takes no frame.
//! 2. The language in which the window was written turns the draft into edits, as few and as small as it can.
//!
//! A named window or a Python variable that other calls share is left as it is, and only this call changes.

mod knob;
mod pyspark;
mod sql;
mod text;

use std::convert::Infallible;
use std::ops::Range;

use crate::diagnostic::{Diagnostic, DialectName, Language, Result};
use crate::plan::catalog::{AggregateFunction, Function, WindowFunction};
use crate::plan::{Attribute, Expr, Frame, FrameUnit, Offset, Op, Plan, SortKey, WindowCall};
use crate::value::{Storage, Type};

#[cfg_attr(not(feature = "internal"), allow(unreachable_pub))]
pub use knob::Knob;
pub(crate) use knob::turn;

#[derive(Clone, Debug)]
pub(crate) enum Change {
    /// Writes this frame, or none. An offset is its text, such as `2` or `INTERVAL 30 MINUTES`.
    Frame(Option<Frame<String>>),
    /// Adds an ascending key to the end of the order.
    AddKey(Attribute),
    /// Keeps only so many keys of the order. With none, the order is removed.
    KeepKeys(usize),
    /// Flips the direction of the first key.
    Direction,
    /// Moves the first key's NULLs to the other end.
    Nulls,
    /// Orders by the key at this position in another form.
    Convert(usize, Conversion),
    /// Partitions by these columns. With none, the partition is removed.
    Partition(Vec<Attribute>),
    /// Another function: its name in the catalog, and its arguments.
    Function(&'static str, Vec<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) enum Conversion {
    Cast(Type),
    /// Text to a date, by this pattern if it is not Spark's usual one.
    Date(Option<&'static str>),
    /// A date to its number, since `rangeBetween` measures only along numbers.
    DayNumber,
}

/// What is to be different. A part that is `None` stays as it was typed.
#[derive(Default)]
struct WindowEdit<'c> {
    function: Option<(&'static str, &'c [Expr])>,
    partition: Option<&'c [Attribute]>,
    order: Option<Vec<DraftKey<'c>>>,
    frame: Option<Option<&'c Frame<String>>>,
}

/// A key of the new order.
struct DraftKey<'c> {
    origin: SortKey<Origin<'c>>,
    conversions: Vec<&'c Conversion>,
    /// It is one of the user's keys, as it was typed.
    untouched: bool,
}

#[derive(Clone, Copy)]
enum Origin<'c> {
    /// The key at this position in the user's order.
    Typed(usize),
    Column(&'c Attribute),
}

/// A stretch of the user's text, and what takes its place.
type Edit = (Range<usize>, String);

/// The user's whole text, with `changes` made to this call. Only their end result has to be valid.
pub(crate) fn apply_all(call: &WindowCall, changes: &[Change]) -> Result<String> {
    let mut draft = WindowEdit::default();
    changes.iter().try_for_each(|change| draft.add(call, change))?;
    draft.settle(call)?;
    let window_changes = draft.partition.is_some() || draft.order.is_some() || draft.frame.is_some();
    if !call.span.is_typed() || (draft.function.is_some() && !call.span.shares_source(&call.function_span)) {
        return Err(out_of_reach());
    }
    let mut python = pyspark::PythonEditor::new(call);
    let mut edits = Vec::new();
    if let Some((name, args)) = draft.function {
        let text = match call.function_span.language {
            Language::Sql => sql::function(call, name, args),
            Language::PySpark => python.function(name, args),
        };
        edits.push((call.function_span.range(), text));
    }
    if window_changes {
        edits.push(match call.span.language {
            Language::Sql => sql::window(call, &draft)?,
            Language::PySpark => python.window(&draft)?,
        });
    }
    edits.extend(python.import());
    edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
    let mut text = call.span.whole_text().to_owned();
    edits.into_iter().for_each(|(range, new)| text.replace_range(range, &new));
    Ok(text)
}

fn out_of_reach() -> Diagnostic {
    Diagnostic::new("This window is put together elsewhere, so change it in the text yourself.")
}

impl<'c> WindowEdit<'c> {
    fn add(&mut self, call: &WindowCall, change: &'c Change) -> Result<()> {
        match change {
            Change::Frame(frame) => self.frame = Some(frame.as_ref()),
            Change::Partition(columns) => self.partition = Some(columns),
            Change::Function(name, args) => self.function = Some((name, args)),
            Change::KeepKeys(count) => self.keys(call).truncate(*count),
            Change::AddKey(column) => {
                let null_order = call.span.dialect.rules().null_order;
                let origin = SortKey { null_order, ..SortKey::ascending(Origin::Column(column), &Default::default()) };
                self.keys(call).push(DraftKey { origin, conversions: Vec::new(), untouched: false });
            }
            Change::Convert(at, conversion) => self.key(call, *at)?.conversions.push(conversion),
            Change::Direction => self.key(call, 0)?.origin.descending ^= true,
            Change::Nulls if call.span.dialect == DialectName::MySql => {
                return Err(Diagnostic::new(
                    "MySQL has no NULLS FIRST or LAST. Order by `key IS NULL` first, to put them last.",
                ));
            }
            Change::Nulls => {
                let key = &mut self.key(call, 0)?.origin;
                key.nulls_first = Some(!key.direction().nulls_first);
                key.nulls_first = key.terse().nulls_first;
            }
        }
        Ok(())
    }

    fn keys(&mut self, call: &WindowCall) -> &mut Vec<DraftKey<'c>> {
        let typed = |(at, key): (usize, &SortKey)| DraftKey {
            origin: key.with(Origin::Typed(at)),
            conversions: Vec::new(),
            untouched: true,
        };
        self.order.get_or_insert_with(|| call.spec.order.iter().enumerate().map(typed).collect())
    }

    fn key(&mut self, call: &WindowCall, at: usize) -> Result<&mut DraftKey<'c>> {
        let key = self.keys(call).get_mut(at).ok_or_else(|| Diagnostic::new("This window has no order to change."))?;
        key.untouched = false;
        Ok(key)
    }

    /// Removes a frame that the changes have made invalid, and refuses changes that Spark would refuse.
    fn settle(&mut self, call: &WindowCall) -> Result<()> {
        let (function, name) = match self.function.and_then(|(name, _)| call.span.dialect.rules().function(name)) {
            Some((entry, name)) => (entry.function, name),
            None => (call.call.function(), call.call.name),
        };
        let keys = self.order.as_ref().map_or(call.spec.order.len(), Vec::len);
        let frameless = matches!(function, Function::Window(function) if function != WindowFunction::NthValue);
        let typed = (!call.spec.frame_implied).then(|| spelt(&call.spec.frame));
        let needs_order = |frame: &Frame<String>| frame.unit != FrameUnit::Rows && !frame.is_whole_partition();
        if self.frame.is_none() && typed.as_ref().is_some_and(|frame| frameless || (keys == 0 && needs_order(frame))) {
            self.frame = Some(None);
        }
        let sorts_itself = function == AggregateFunction::Median.into()
            || (self.function.is_none()
                && function != AggregateFunction::Mode.into()
                && !call.call.within_group.is_empty());
        let refusal = match self.frame.unwrap_or(typed.as_ref()) {
            _ if keys == 0 && matches!(function, Function::Window(_)) && call.span.dialect.is_spark() => {
                format!("{name} needs an order.")
            }
            Some(_) if frameless => no_frame(name),
            frame if sorts_itself && (keys > 0 || frame.is_some_and(|frame| !frame.is_whole_partition())) => {
                format!("{name} always reads the whole partition, and takes no order or frame.")
            }
            Some(frame) if keys == 0 && needs_order(frame) => {
                "RANGE needs an order, and this window has none.".to_owned()
            }
            Some(frame) if keys > 1 && frame.has_range_offset() => {
                format!("RANGE measures along one order key, and this window has {keys}.")
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::new(refusal))
    }
}

fn no_frame(name: &str) -> String {
    format!("{name} takes no frame: it looks at the order alone.")
}

/// A frame in the form that [`Change::Frame`] takes.
pub(crate) fn spelt(frame: &Frame) -> Frame<String> {
    let Ok(frame) = frame.try_map(|offset: &Offset| Ok::<_, Infallible>(offset.to_string()));
    frame
}

/// The columns of a window's input that its call could name, each with a qualifier only if it needs one.
/// Of a long chain of `withColumn` calls, only the last are offered.
pub(crate) fn nameable(input: &Plan) -> Vec<Attribute> {
    let columns = match &input.op {
        // The results of other windows of the same select list have no names yet, and nor have aggregates.
        Op::Window(_) | Op::Filter { .. } => return nameable(&input.inputs[0]),
        Op::Aggregate { keys, .. } => {
            input.columns.iter().zip(keys).filter(|(_, key)| key.column().is_some()).map(|(column, _)| column).collect()
        }
        _ => input.columns.ends().into_iter().map(|(_, column)| column).collect::<Vec<_>>(),
    };
    let folded = |column: &Attribute| column.name.chars().flat_map(char::to_lowercase).collect::<String>();
    let uses = itertools::Itertools::counts(columns.iter().map(|column| folded(column)));
    let name = |column: &&Attribute| match uses[&folded(column)] {
        1 => Some(Attribute { qualifier: None, ..(*column).clone() }),
        _ => column.qualifier.is_some().then(|| (*column).clone()),
    };
    columns.iter().filter(|column| column.ty.storage() != Storage::Nested).filter_map(name).collect()
}

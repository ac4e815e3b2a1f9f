//! What a window means: its partition, order and frame. How it is evaluated is up to `crate::engine::window`.

use std::fmt;

use super::catalog::Reads;
use super::{Attribute, Call, Expr};
use crate::diagnostic::{Diagnostic, DialectName, Span};
use crate::value::{OnFault, Type, Value, interval, print};

/// For an error in a key such as `region AND rep`.
/// For the error of a key such as `region AND rep`, of which these are the operands.
pub(crate) fn comma_between_keys(error: Diagnostic, operands: &[&Span]) -> Diagnostic {
    let error = error.without_advice().help("for two keys, put a comma between them: AND makes one condition of both");
    let gaps = operands.iter().zip(&operands[1..]).map(|(left, right)| {
        let both = left.to(right);
        both.slice(left.range().len()..both.range().len().saturating_sub(right.range().len()))
    });
    gaps.filter(|gap| gap.text().trim().eq_ignore_ascii_case("and"))
        .fold(error, |error, gap| error.mend(&gap, format!(",{}", &gap.text()[gap.text().trim_end().len()..])))
}

/// `sum(amount) OVER (...)`, and the column that holds its result.
#[derive(Clone, Debug)]
pub(crate) struct WindowCall {
    pub call: Call,
    pub spec: WindowSpec,
    pub output: Attribute,
    /// The whole call, with its OVER clause.
    pub span: Span,
    /// The function and its arguments alone.
    pub function_span: Span,
}

/// Two that are written alike give the same values, each in a column of its own.
impl PartialEq for WindowCall {
    fn eq(&self, other: &Self) -> bool {
        self.call == other.call && self.spec == other.spec
    }
}

/// What stands after OVER.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WindowSpec {
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
    pub frame: Frame,
    /// The user wrote no frame, so `frame` is the default.
    pub frame_implied: bool,
    pub clauses: Clauses,
}

/// Where each part of a window stands in the user's text. A part that was not written has an unknown span.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Clauses {
    /// The whole specification: SQL's parentheses, or PySpark's `Window...` chain.
    pub whole: Span,
    pub partition: Span,
    pub order: Span,
    pub frame: Span,
}

/// `amount DESC NULLS LAST`.
#[derive(Clone, Debug)]
pub(crate) struct SortKey<E = Expr> {
    pub expr: E,
    pub descending: bool,
    /// NULLS FIRST or NULLS LAST, if the user wrote one.
    pub nulls_first: Option<bool>,
    /// Where NULLs go otherwise. Analysis fills it in.
    pub null_order: NullOrder,
    pub span: Span,
}

/// Where NULL stands among the values of an ascending key.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum NullOrder {
    #[default]
    Smallest,
    Largest,
}

/// How one key orders rows, with nothing left implied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Direction {
    pub descending: bool,
    pub nulls_first: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FrameUnit {
    Rows,
    Range,
    /// Counts groups of peers.
    Groups,
}

/// The rows that EXCLUDE takes out of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Exclusion {
    #[default]
    NoOthers,
    CurrentRow,
    /// The current row and its peers.
    Group,
    /// Its peers, but not the row itself.
    Ties,
}

/// `ROWS BETWEEN 2 PRECEDING AND CURRENT ROW`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Frame<O = Offset> {
    pub unit: FrameUnit,
    pub start: Bound<O>,
    pub end: Bound<O>,
    pub exclusion: Exclusion,
}

/// One edge of a frame, such as `2 PRECEDING`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Bound<O = Offset> {
    UnboundedPreceding,
    Preceding(O),
    CurrentRow,
    Following(O),
    UnboundedFollowing,
}

/// How far a bound lies from the current row: a number of rows, a distance in the key's own type, or an interval.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Offset {
    pub value: Value,
    pub ty: Type,
    /// The offset as it was typed, before it was cast to the key's type.
    pub written: Expr,
    /// For a bound that lies beyond the key's type.
    pub on_fault: OnFault,
    /// Such a bound is no fault: it lies beyond every row.
    pub open_ended: bool,
}

impl Direction {
    pub(crate) const ASCENDING: Self = Self { descending: false, nulls_first: true };
}

impl<E> SortKey<E> {
    pub(crate) fn ascending(expr: E, span: &Span) -> Self {
        Self { expr, descending: false, nulls_first: None, null_order: NullOrder::default(), span: span.clone() }
    }

    pub(crate) fn direction(&self) -> Direction {
        let implied = match self.null_order {
            NullOrder::Smallest => !self.descending,
            NullOrder::Largest => self.descending,
        };
        Direction { descending: self.descending, nulls_first: self.nulls_first.unwrap_or(implied) }
    }

    /// The same order, with NULLS FIRST or LAST only if that is not implied.
    pub(crate) fn terse(&self) -> SortKey<()> {
        let implied = SortKey { nulls_first: None, ..self.with(()) };
        if implied.direction() == self.direction() { implied } else { self.with(()) }
    }

    pub(crate) fn with<T>(&self, expr: T) -> SortKey<T> {
        let Self { descending, nulls_first, null_order, .. } = *self;
        SortKey { expr, descending, nulls_first, null_order, span: self.span.clone() }
    }
}

impl<E: PartialEq> PartialEq for SortKey<E> {
    fn eq(&self, other: &Self) -> bool {
        self.expr == other.expr && self.direction() == other.direction()
    }
}

impl<O> Frame<O> {
    /// The frame that an aggregate gets when the user writes none.
    ///
    /// With an order it is RANGE, not ROWS, so a running total takes in all of a tie at once.
    pub(crate) fn implied(ordered: bool) -> Self {
        if ordered { Self::running(FrameUnit::Range) } else { Self::whole_partition() }
    }

    pub(crate) fn new(unit: FrameUnit, start: Bound<O>, end: Bound<O>) -> Self {
        Self { unit, start, end, exclusion: Exclusion::NoOthers }
    }

    pub(crate) fn running(unit: FrameUnit) -> Self {
        Self::new(unit, Bound::UnboundedPreceding, Bound::CurrentRow)
    }

    pub(crate) fn whole_partition() -> Self {
        Self::new(FrameUnit::Rows, Bound::UnboundedPreceding, Bound::UnboundedFollowing)
    }

    pub(crate) fn excludes(&self) -> bool {
        self.exclusion != Exclusion::NoOthers
    }

    pub(crate) fn is_whole_partition(&self) -> bool {
        !self.excludes() && matches!((&self.start, &self.end), (Bound::UnboundedPreceding, Bound::UnboundedFollowing))
    }

    pub(crate) fn try_map<T, E>(&self, mut convert: impl FnMut(&O) -> Result<T, E>) -> Result<Frame<T>, E> {
        Ok(Frame {
            unit: self.unit,
            start: self.start.try_map(&mut convert)?,
            end: self.end.try_map(convert)?,
            exclusion: self.exclusion,
        })
    }

    pub(crate) fn offsets(&self) -> impl Iterator<Item = &O> {
        self.start.offset().into_iter().chain(self.end.offset())
    }

    /// A RANGE frame that measures distances along the order key.
    pub(crate) fn has_range_offset(&self) -> bool {
        self.unit == FrameUnit::Range && self.offsets().next().is_some()
    }
}

impl<O> Bound<O> {
    pub(crate) fn offset(&self) -> Option<&O> {
        match self {
            Self::Preceding(offset) | Self::Following(offset) => Some(offset),
            _ => None,
        }
    }

    pub(crate) fn is_bounded(&self) -> bool {
        !matches!(self, Self::UnboundedPreceding | Self::UnboundedFollowing)
    }

    pub(crate) fn try_map<T, E>(&self, convert: impl FnOnce(&O) -> Result<T, E>) -> Result<Bound<T>, E> {
        Ok(match self {
            Self::UnboundedPreceding => Bound::UnboundedPreceding,
            Self::Preceding(offset) => Bound::Preceding(convert(offset)?),
            Self::CurrentRow => Bound::CurrentRow,
            Self::Following(offset) => Bound::Following(convert(offset)?),
            Self::UnboundedFollowing => Bound::UnboundedFollowing,
        })
    }
}

impl Bound {
    /// The signed number of rows, or of groups, from the current one. None if it is unbounded.
    pub(crate) fn rows(&self) -> Option<i64> {
        match self {
            Self::Preceding(offset) => Some(-offset.value.int()),
            Self::CurrentRow => Some(0),
            Self::Following(offset) => Some(offset.value.int()),
            Self::UnboundedPreceding | Self::UnboundedFollowing => None,
        }
    }
}

impl WindowSpec {
    /// Whether the two sort their rows alike, so that one layout serves both.
    pub(crate) fn shares_layout(&self, other: &Self) -> bool {
        self.partition == other.partition && self.order == other.order
    }
}

impl WindowCall {
    pub(crate) fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.call.exprs().chain(&self.spec.partition).chain(self.spec.order.iter().map(|key| &key.expr))
    }

    /// Rankings, lag and lead look at the order alone.
    pub(crate) fn uses_frame(&self) -> bool {
        self.call.function().reads() == Reads::Frame
    }
}

impl FrameUnit {
    /// The method of PySpark's `Window`.
    pub(crate) fn method(self) -> &'static str {
        match self {
            Self::Rows => "rowsBetween",
            Self::Range | Self::Groups => "rangeBetween",
        }
    }
}

impl fmt::Display for FrameUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rows => "ROWS",
            Self::Range => "RANGE",
            Self::Groups => "GROUPS",
        })
    }
}

impl fmt::Display for Exclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoOthers => "EXCLUDE NO OTHERS",
            Self::CurrentRow => "EXCLUDE CURRENT ROW",
            Self::Group => "EXCLUDE GROUP",
            Self::Ties => "EXCLUDE TIES",
        })
    }
}

impl<O: fmt::Display> fmt::Display for Frame<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} BETWEEN {} AND {}", self.unit, self.start, self.end)?;
        if self.excludes() { write!(f, " {}", self.exclusion) } else { Ok(()) }
    }
}

impl<O: fmt::Display> fmt::Display for Bound<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnboundedPreceding => f.write_str("UNBOUNDED PRECEDING"),
            Self::Preceding(offset) => write!(f, "{offset} PRECEDING"),
            Self::CurrentRow => f.write_str("CURRENT ROW"),
            Self::Following(offset) => write!(f, "{offset} FOLLOWING"),
            Self::UnboundedFollowing => f.write_str("UNBOUNDED FOLLOWING"),
        }
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty {
            Type::Period => write!(f, "INTERVAL '{}'", print::cell(&self.value, &self.ty).replace(" mon", " month")),
            Type::Interval(unit, _) if self.written.span.dialect == DialectName::MySql => {
                write!(f, "INTERVAL {} {}", self.value.int() / unit.size(), unit.to_string().to_uppercase())
            }
            Type::Interval(..) => write!(f, "INTERVAL {}", interval::words(self.value.int(), &self.ty).to_uppercase()),
            _ => f.write_str(&print::cell(&self.value, &self.ty)),
        }
    }
}

//! Every function that the engine computes, and the form in which a dialect describes one.
//!
//! A [`Function`] is a computation, with no name and no types. A dialect gives it those in an [`Entry`], which serves
//! analysis, both languages, completion, `:help` and the reference page.

mod date_field;
mod maps;
pub(crate) mod signature;
mod typing;

pub(crate) use date_field::{DateField, time_step};
pub(crate) use maps::{check_map_arguments, refuse_map};
pub(crate) use signature::{Accepts, Entry, Nulls, Presence, PythonArgument};
pub(crate) use typing::Typing;

use super::Expr;
use crate::value::Type;

/// Declares an enum for each family, which its implementation matches on, and `Function` over them all.
macro_rules! families {
    ($($(#[$doc:meta])* $family:ident($enum:ident): $($variant:ident)+;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Function {
            $($(#[$doc])* $family($enum),)*
            /// One that the program defines.
            User,
        }

        $(#[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $enum {
            $($variant,)+
        }

        impl From<$enum> for Function {
            fn from(function: $enum) -> Self {
                Self::$family(function)
            }
        })*
    };
}

families! {
    /// Works only with OVER.
    Window(WindowFunction): RowNumber Rank DenseRank PercentRank CumeDist Ntile Lag Lead NthValue CounterDiff;
    /// Works with GROUP BY and with OVER.
    Aggregate(AggregateFunction): Sum Count CountIf ApproxCountDistinct Avg Product Min Max MinBy MaxBy First Last
        AnyValue BoolAnd BoolOr BitAnd BitOr BitXor StddevSamp StddevPop VarSamp VarPop Skewness Kurtosis Corr
        CovarSamp CovarPop RegrSlope RegrIntercept RegrR2 RegrCount RegrAvgX RegrAvgY RegrSxx RegrSyy RegrSxy Median
        Percentile PercentileCont PercentileDisc PercentileApprox Mode PercentileLinear CollectList CollectSet ArrayAgg ListAgg Grouping GroupingId;
    Operator(Operator): Add Subtract Multiply Divide IntegerDivide Remainder Negate Positive Equal NotEqual
        NullSafeEqual Less LessOrEqual Greater GreaterOrEqual Between In Any And Or Not IsNull IsNotNull Item;
    Conditional(ConditionalFunction): Coalesce IfNull Nvl2 If Decode NullIf NullIfZero ZeroIfNull Greatest Least
        EqualNull IsNan NanVl;
    Math(MathFunction): Round BankersRound Floor Ceil Abs Sign Sqrt Cbrt Power Exp Ln Log Log10 Log2 Log1p
        PositiveRemainder TryDivide TryAdd TrySubtract TryMultiply TryRemainder WidthBucket Pi RowId E Sin Cos Tan
        Asin Acos Atan Atan2 Radians Degrees Tanh Expm1 Hypot Rint Factorial Hash XxHash64;
    /// On a number of any length too. A result that is no real number is a fault.
    Numeric(NumericFunction): Round Truncate Floor Ceil Sign Quotient Sqrt Power Exp Ln Log10 Bucket;
    Bit(BitFunction): And Or Xor Not ShiftLeft ShiftRight Count Binary Hex;
    Date(DateFunction): ToDate ToTimestamp ToTimestampNtz TryToDate TryToTimestamp DateFormat ToChar UnixTimestamp
        ToUnixTimestamp FromUnixTime DateAdd DateSub DateDiff AddMonths MonthsBetween Trunc DateTrunc LastDay NextDay
        Year Quarter Month Day DayOfWeek Weekday DayOfYear WeekOfYear Hour Minute Second DayName MonthName Extract
        TimestampAdd TimestampDiff MakeDate MakeTimestamp MakeDayTime MakeYearMonth UnixDate DateFromUnixDate
        UnixSeconds UnixMillis UnixMicros TimestampSeconds TimestampMillis TimestampMicros FromUtc ToUtc ConvertZone
        TimeBucket CurrentDate CurrentTimestamp;
    /// The functions of dates that Spark lacks.
    Calendar(CalendarFunction): Part Truncate Bin Age ToTemplate FromTemplate MakePeriod JustifyHours JustifyInterval AtZone
        Same Series Now Steps Later Earlier WholeUnits TimeBetween Field Week YearWeek FullDayName FullMonthName
        ToSpecifiers FromSpecifiers DayNumber FromDayNumber FromDayOfYear Seconds FromSeconds Epoch FromEpoch PeriodDiff
        PeriodAdd;
    /// Compares texts under their collation.
    Search(SearchFunction): Like ILike Matches ReplaceFirst ReplaceAll FirstMatch FirstGroup Locate FindInSet Field Compare;
    Text(TextFunction): Concat ConcatWs Upper Lower InitCap Length Trim LeftTrim RightTrim BothTrim Substring Left
        Right LeftPad RightPad Replace Overlay Translate Repeat Reverse Split SplitPart SubstringIndex Instr Locate
        Position FindInSet Elt ParseUrl Contains StartsWith EndsWith Like ILike RLike RegexpExtract RegexpExtractAll
        RegexpReplace RegexpCount RegexpSubstr Levenshtein Space TypeOf FormatNumber FormatString Printf Ascii Chr
        OctetLength Crc32 Md5 Sha2
        ConcatKnown TitleCase UpperEach LowerEach Stretch Middle LeftOrAllBut RightOrAllBut LastCharacters LeftFill
        RightFill SplitPlainly Character Grouped;
    Array(ArrayFunction): Array Struct NamedStruct Size ArraySize Contains Position ElementAt TryElementAt Get Slice
        SortArray ArraySort Distinct Min Max Join Union Intersect Except Overlap Remove Compact Append Prepend Repeat
        Zip Flatten Sequence
        Subscript Length Without Chain;
    Map(MapFunction): Map FromArrays FromEntries FromText Concat Keys Values Entries ContainsKey;
    Json(JsonFunction): Get From To;
    /// Takes a lambda.
    Lambda(LambdaFunction): Transform Filter Exists ForAll ZipWith MapFilter TransformValues Aggregate;
    /// Makes several rows of one.
    Generator(Generator): Explode ExplodeOuter PosExplode PosExplodeOuter Inline InlineOuter Stack JsonTuple
        TimeWindow;
}

/// Stands for each function that a program defines. It has no name, and is not on the reference page.
pub(crate) static USER_FUNCTION: Entry = Entry {
    function: Function::User,
    names: &["udf"],
    params: &[signature::ANY.repeated()],
    typing: |typing| Ok(typing.call.user_function.as_ref().map_or(Type::Void, |function| function.result().clone())),
    nulls: Nulls::Handled,
    spelling: Some(|call, args| Some(format!("{}({})", call.user_function.as_ref()?.name(), args.join(", ")))),
    summary: "",
};

/// The comparison that the last argument of [`Operator::Any`] names.
pub(crate) fn comparison(symbol: &str) -> Operator {
    match symbol {
        "<>" => Operator::NotEqual,
        "<" => Operator::Less,
        "<=" => Operator::LessOrEqual,
        ">" => Operator::Greater,
        ">=" => Operator::GreaterOrEqual,
        _ => Operator::Equal,
    }
}

/// What a window call reads.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reads {
    /// Only the row's place in its partition and among its peers.
    Place(Ranking),
    /// The row so many positions away: lag and lead.
    Offset,
    /// The last value before this row's.
    LastValue,
    /// Its frame, as each aggregate does.
    Frame,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ranking {
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile,
}

impl Function {
    pub(crate) fn takes_window(self) -> bool {
        matches!(self, Self::Window(_) | Self::Aggregate(_))
    }
    pub(crate) fn reads(self) -> Reads {
        use WindowFunction::*;
        let Self::Window(function) = self else { return Reads::Frame };
        match function {
            RowNumber => Reads::Place(Ranking::RowNumber),
            Rank => Reads::Place(Ranking::Rank),
            DenseRank => Reads::Place(Ranking::DenseRank),
            PercentRank => Reads::Place(Ranking::PercentRank),
            CumeDist => Reads::Place(Ranking::CumeDist),
            Ntile => Reads::Place(Ranking::Ntile),
            Lag | Lead => Reads::Offset,
            CounterDiff => Reads::LastValue,
            NthValue => Reads::Frame,
        }
    }
}

impl AggregateFunction {
    /// Whether the order in which rows arrive can change the answer by more than rounding.
    pub(crate) fn depends_on_order(self) -> bool {
        matches!(
            self,
            Self::First
                | Self::Last
                | Self::AnyValue
                | Self::CollectList
                | Self::ArrayAgg
                | Self::ListAgg
                | Self::MinBy
                | Self::MaxBy
        )
    }

    /// Whether it reads the pairs of two columns in which neither is NULL.
    pub(crate) fn reads_pairs(self) -> bool {
        use AggregateFunction::*;
        matches!(self, Corr | CovarSamp | CovarPop | RegrSlope | RegrIntercept | RegrR2 | RegrCount)
            || matches!(self, RegrAvgX | RegrAvgY | RegrSxx | RegrSyy | RegrSxy)
    }

    /// Whether it tells of a row's grouping set, and reads no rows.
    pub(crate) fn describes_set(self) -> bool {
        matches!(self, Self::Grouping | Self::GroupingId)
    }

    pub(crate) fn takes_within_group(self) -> bool {
        matches!(
            self,
            Self::PercentileCont
                | Self::PercentileLinear
                | Self::PercentileDisc
                | Self::Mode
                | Self::ListAgg
                | Self::ArrayAgg
        )
    }
}

impl MathFunction {
    /// The operator whose rules a `try_` function or pmod follows.
    pub(crate) fn operator(self) -> Operator {
        match self {
            Self::TryAdd => Operator::Add,
            Self::TrySubtract => Operator::Subtract,
            Self::TryMultiply => Operator::Multiply,
            Self::TryDivide => Operator::Divide,
            _ => Operator::Remainder,
        }
    }
}

impl LambdaFunction {
    /// The types of the parameters that the next argument, a lambda, may have.
    pub(crate) fn parameter_types(self, earlier: &[Expr]) -> Vec<Type> {
        let element =
            earlier.first().and_then(|array| array.ty.element()).map_or(Type::Void, |element| element.ty.clone());
        match (self, earlier) {
            (Self::Aggregate, [_, initial]) => vec![initial.ty.clone(), element],
            (Self::Aggregate, [_, initial, _]) => vec![initial.ty.clone()],
            (Self::ZipWith | Self::MapFilter | Self::TransformValues, _) => {
                earlier.iter().flat_map(|collection| collection.ty.parts()).map(|part| part.ty.clone()).collect()
            }
            (Self::Transform | Self::Filter, _) => vec![element, Type::Int],
            _ => vec![element],
        }
    }
}

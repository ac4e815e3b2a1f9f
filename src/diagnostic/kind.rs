//! What went wrong, for code that has to tell errors apart. A dialect may give each kind its engine's name.

macro_rules! kinds {
    ($($kind:ident)+) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum ErrorKind {
            $($kind,)+
        }

        #[cfg(feature = "internal")]
        pub(crate) const ERROR_KINDS: &[ErrorKind] = &[$(ErrorKind::$kind),+];
    };
}

kinds! {
    // No fault of the query
    Cancelled OutputClosed

    // Reading the text
    Syntax UnclosedQuote UnclosedComment MisplacedClause UnquotedName NumberOutOfRange BadTypedLiteral UnknownType TypeWithoutSize
    PrecisionTooLarge ScaleTooLarge UnboundParameter

    // Names
    UnknownColumn AmbiguousColumn ColumnOutOfReach UnknownTable UnknownFunction UnknownField AmbiguousField NoParts
    StarOfUnknownTable CountOfTableStar ExceptedTwice DuplicateCte UnknownJoinKey WrongAliasCount

    // Types and arguments
    TypeMismatch WrongArgumentCount SetTypeMismatch SetWidthMismatch BadValues BadJoinCondition BadAggregateFilter
    BadLambda UnknownDateField BadLimit BadWithinGroup RefusedFeature MisplacedGenerator WrongGeneratorAliasCount
    NothingToUnpivot UnpivotTypeMismatch

    // Windows
    UnknownWindow MissingOver NotAWindowFunction MissingWindowOrder MisplacedWindow DistinctInWindow
    TakesWholePartition AliasInWindow QualifyWithoutWindow RangeWithoutOrder RangeOverSeveralKeys RangeOffsetType
    OffsetType BoundTypesDiffer FrameEndsBeforeStart FrameRunsBackwards

    // Groups, subqueries and recursion
    MissingGroupBy UngroupedColumn NestedAggregate AggregateInWhere GroupingWithoutSets GroupByPosition
    OrderByPosition SubqueryWidth MisplacedCorrelation CorrelationBesideGroups SubqueryHasManyRows RecursionWithoutAll
    RecursionWidensType MisplacedRecursion OuterJoinToRecursion EndlessRecursion

    // Values
    DivisionByZero RemainderByZero IntervalByZero IntegerOverflow NegativeUnsigned
    DecimalOverflow IntervalOverflow TimeOverflow
    CastOverflow UnreadableText UnreadableInterval UnreadableTimestamp NoSuchDate NoSuchWeekday NoSuchTimeZone
    NoSuchIndex NoSuchElement PositionZero BadArgument BadLikePattern BadReplacement DuplicateMapKey NullMapKey
    NegativeFrequency NegativeCounter CounterStartFalls

    // Tables and files
    DuplicateTable DuplicateTempView DuplicateColumn DuplicateDatabase UnknownDatabase ViewReadsItself
    ViewReadsTempView InsertWidthMismatch InsertTypeMismatch TextTooLong NoSuchPath NoSchemaInFiles FoldersDiffer
    TypeNotInFormat

    // PostgreSQL's and MySQL's own
    NotInEnum NullInColumn DuplicateKey BrokenCheck BrokenReference StillReferenced UnnamedSubquery DuplicateAlias
    BadWindowReference NegativeOffset OutsideDomain NotInSelectList ReadsItsTarget LimitInSubquery

    // PySpark's own
    UdfFailed UnknownAttribute WrongPythonType NotIterable ColumnAsBool BadColumnName BadBound UnknownJoinKind
    UnmatchedColumn MixedReplacements UnreadableType OnlyNones NoRowsToInfer NotARow MixedTypes WrongValueType
    WrongFieldType NoneInField WrongRowLength ValueOutOfRange
}

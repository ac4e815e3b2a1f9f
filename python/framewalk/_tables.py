"""A DataFrame as the JSON of `framewalk run --format json`, which `--table` reads back with its types.

Parquet would do too, but pandas and PySpark write it here only with pyarrow. The reader guesses the type of a column
whose cells do not fit the one given, so whatever has no exact form is refused before it gets there.
"""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

from ._error import refusal

# As in src/ui/export/pick.rs.
MAX_ROWS = 60

# Each library's name for a type, in lower case. An unsigned integer takes the next wider type.
_TYPES = {
    "bool": "boolean",
    "boolean": "boolean",
    "int8": "tinyint",
    "int16": "smallint",
    "int32": "int",
    "int64": "bigint",
    "uint8": "smallint",
    "uint16": "int",
    "uint32": "bigint",
    "uint64": "decimal(20,0)",
    "float16": "float",
    "float32": "float",
    "float": "float",
    "float64": "double",
    "double": "double",
    "str": "string",
    "string": "string",
    "large_string": "string",
    "date": "date",
    "date32": "date",
    "null": "void",
}
_SPARK_TYPES = {*_TYPES.values(), "timestamp", "timestamp_ntz"}
_INTERVAL = "interval day to second"
_UTC = {"UTC", "Etc/UTC", "GMT", "Z", "+00:00"}


class _Unsupported(Exception):
    """Says what a column holds, for which framewalk has no type."""


@dataclass
class Column:
    name: str
    type: str
    cells: list[object]


@dataclass
class Table:
    name: str
    columns: list[Column] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def to_json(self) -> str:
        columns = [{"name": column.name, "type": column.type} for column in self.columns]
        rows = list(zip(*(column.cells for column in self.columns), strict=True))
        return json.dumps({"columns": columns, "rows": rows}, allow_nan=False)

    def check_height(self, height: int, first_rows: str) -> None:
        if height > MAX_ROWS:
            raise refusal(
                f"`{self.name}` has more than {MAX_ROWS} rows, and a handout takes at most {MAX_ROWS}",
                f"filter it to a partition or two, or take {self.name}.{first_rows}({MAX_ROWS})",
            )

    @contextmanager
    def reading(self, column: str) -> Iterator[None]:
        try:
            yield
        except _Unsupported as what:
            message = f"framewalk does not support {what}, in the column `{column}` of `{self.name}`"
            raise refusal(message, "cast that column, or leave it out") from None

    def note_zone(self, column: str, zone: object) -> None:
        if zone is not None and str(zone) not in _UTC:
            self.notes.append(f"{self.name}.{column} is in {zone}, and its times and dates are taken in UTC")

    def note_categories(self, column: str) -> None:
        self.notes.append(f"{self.name}.{column} sorts by its values, not in the order of its categories")


def is_frame(value: object) -> bool:
    return _library(value) is not None


def read(name: str, frame: object) -> Table:
    table = Table(name)
    match _library(frame):
        case "pandas":
            _read_pandas(table, frame)
        case "polars":
            _read_polars(table, frame)
        case "pyspark.sql":
            _read_spark(table, frame)
        case "pyspark.pandas":
            raise refusal(f"`{name}` is a pandas-on-Spark DataFrame", f"give {name}.to_spark() in its place")
        case _:
            message = f"`{name}` is of the type {type(frame).__name__}, and not a DataFrame"
            raise refusal(message, "give a pandas, Polars or PySpark DataFrame")
    if not table.columns:
        raise refusal(f"`{name}` has no columns", "give a DataFrame with at least one")
    names = [column.name.lower() for column in table.columns]
    for column in table.columns:
        if names.count(column.name.lower()) > 1:
            raise refusal(f"`{name}` has more than one column called `{column.name}`", "rename or drop one of them")
    return table


def _library(value: object) -> str | None:
    """Looks only at the class, so that it imports nothing and runs none of the value's code."""
    for kind in type(value).__mro__:
        if kind.__name__ in ("DataFrame", "LazyFrame"):
            for library in ("pandas", "polars", "pyspark.sql", "pyspark.pandas"):
                if f"{kind.__module__}.".startswith(f"{library}."):
                    return library
    return None


def _read_pandas(table: Table, frame: Any) -> None:
    table.check_height(len(frame), "head")
    columns = list(frame.items())
    index = []
    for level in map(frame.index.get_level_values, range(frame.index.nlevels)):
        # As after `set_index(drop=False)`.
        is_column = any(name == level.name and series.array.equals(level.array) for name, series in columns)
        if level.name is not None and not is_column:
            index.append((level.name, level))
    for label, series in index + columns:
        name, dtype = str(label), series.dtype
        if dtype.name == "category":
            if dtype.ordered:
                table.note_categories(name)
            dtype = dtype.categories.dtype
        cells = list(zip(series.astype(object).tolist(), series.isna(), strict=True))
        values = [None if is_missing else _plain(value) for value, is_missing in cells]
        with table.reading(name):
            kind = _pandas_type(dtype) or _type_of_values(values)
            table.columns.append(Column(name, kind, [_cell(value) for value in values]))
        if kind in ("float", "double") and any(is_missing and isinstance(value, float) for value, is_missing in cells):
            table.notes.append(f"NaN in {table.name}.{name} is taken as NULL, since pandas counts it as missing")
        for zone in dict.fromkeys(
            str(value.tzinfo) for value in values if isinstance(value, datetime) and value.tzinfo
        ):
            table.note_zone(name, zone)


def _plain(value: Any) -> object:
    """NumPy's numbers and arrays as Python's."""
    numpy = sys.modules["numpy"]
    if isinstance(value, numpy.datetime64):
        return sys.modules["pandas"].Timestamp(value)
    if isinstance(value, numpy.timedelta64):
        return sys.modules["pandas"].Timedelta(value)
    if isinstance(value, (list, numpy.ndarray)):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, numpy.generic) else value


def _pandas_type(dtype: Any) -> str | None:
    """None where only the values can say."""
    exact = getattr(dtype, "pyarrow_dtype", dtype)
    name = str(exact).lower().partition("[")[0]
    if name.startswith("decimal") and exact.precision <= 38 and exact.scale >= 0:
        return f"decimal({exact.precision},{exact.scale})"
    if name in ("datetime64", "timestamp"):
        return "timestamp" if getattr(exact, "tz", None) else "timestamp_ntz"
    if name in ("timedelta64", "duration"):
        return _INTERVAL
    return _TYPES.get(name)


def _type_of_values(cells: Iterable[Any]) -> str:
    values = [value for value in cells if value is not None]
    kinds = {_type_of_value(value) for value in values}
    if kinds == {"array"}:
        return f"array<{_type_of_values(item for value in values for item in value)}>"
    if kinds == {"bigint"} and all(-(2**63) <= value < 2**63 for value in values):
        return "bigint"
    if kinds and kinds <= {"bigint", "decimal"}:
        return _decimal_type([Decimal(value) for value in values])
    if kinds == {"bigint", "double"} and all(abs(value) <= 2**53 for value in values if isinstance(value, int)):
        return "double"
    if len(kinds) > 1:
        raise _Unsupported(f"a mix of {' and '.join(sorted(kinds))}")
    return kinds.pop() if kinds else "void"


def _type_of_value(value: object) -> str:
    if isinstance(value, datetime):
        return "timestamp" if value.tzinfo else "timestamp_ntz"
    # A bool is also an int.
    kinds = {bool: "boolean", int: "bigint", float: "double", Decimal: "decimal", str: "string"}
    for kind, name in (kinds | {date: "date", timedelta: _INTERVAL, list: "array"}).items():
        if isinstance(value, kind):
            return name
    raise _Unsupported(f"values of the type {type(value).__name__}")


def _decimal_type(values: list[Decimal]) -> str:
    """18 digits, or 38 if it needs them, as for a CSV file."""
    if not all(value.is_finite() for value in values):
        raise _Unsupported("decimals that are not finite")
    scale = max(0, *(-int(value.as_tuple().exponent) for value in values))
    digits = scale + max(0, *(value.adjusted() + 1 for value in values))
    if digits > 38:
        raise _Unsupported("numbers of more than 38 digits")
    return f"decimal({18 if digits <= 18 else 38},{scale})"


def _read_polars(table: Table, frame: Any) -> None:
    frame = frame.lazy().head(MAX_ROWS + 1).collect()
    table.check_height(frame.height, "head")
    for series in frame.get_columns():
        with table.reading(series.name):
            kind = _polars_type(table, series.name, series)
            table.columns.append(Column(series.name, kind, [_cell(value) for value in series.to_list()]))


def _polars_type(table: Table, column: str, series: Any) -> str:
    dtype = series.dtype
    match name := dtype.base_type().__name__:
        case "Datetime" | "Duration":
            # `to_list` would drop them in silence.
            if dtype.time_unit == "ns" and (series.to_physical() % 1000 != 0).any():
                raise _Unsupported("times finer than a microsecond")
            if name == "Duration":
                return _INTERVAL
            table.note_zone(column, dtype.time_zone)
            return "timestamp" if dtype.time_zone else "timestamp_ntz"
        case "Decimal":
            return f"decimal({dtype.precision or 38},{dtype.scale})"
        case "Categorical":
            return "string"
        case "Enum":
            table.note_categories(column)
            return "string"
        case "List" | "Array":
            items = series.arr.to_list() if name == "Array" else series
            return f"array<{_polars_type(table, column, items.explode())}>"
        case "Struct":
            parts = series.struct.unnest().get_columns()
            return _struct_type((part.name, _polars_type(table, column, part)) for part in parts)
        case _ if name.lower() in _TYPES:
            return _TYPES[name.lower()]
    raise _Unsupported(f"the type {name}")


def _read_spark(table: Table, frame: Any) -> None:
    """Spark writes the JSON, since `collect` would put timestamps on the clock of this machine."""
    from pyspark.sql import functions as F

    for part in frame.schema.fields:
        with table.reading(part.name):
            table.columns.append(Column(part.name, _spark_type(part.dataType), []))
    options = {
        "ignoreNullFields": "false",
        "timeZone": "UTC",
        "timestampFormat": "yyyy-MM-dd HH:mm:ss.SSSSSS",
        "timestampNTZFormat": "yyyy-MM-dd HH:mm:ss.SSSSSS",
    }
    by_position = frame.toDF(*(f"_{at}" for at in range(len(table.columns))))
    rows = by_position.select(F.to_json(F.struct("*"), options)).limit(MAX_ROWS + 1).collect()
    table.check_height(len(rows), "limit")
    for (row,) in rows:
        # A fraction stays text, so that a decimal keeps all its digits.
        for column, cell in zip(table.columns, json.loads(row, parse_float=str).values(), strict=True):
            column.cells.append(cell)
    for column in table.columns:
        if "timestamp" in column.type.replace("timestamp_ntz", ""):
            table.note_zone(column.name, frame.sparkSession.conf.get("spark.sql.session.timeZone"))


def _spark_type(kind: Any) -> str:
    name: str = kind.simpleString()
    match type(kind).__name__:
        case "ArrayType":
            return f"array<{_spark_type(kind.elementType)}>"
        case "StructType":
            return _struct_type((part.name, _spark_type(part.dataType)) for part in kind.fields)
        case "DecimalType" | "DayTimeIntervalType" | "YearMonthIntervalType":
            return name
        case _ if name in _SPARK_TYPES:
            return name
    raise _Unsupported(f"the type {name}")


def _struct_type(fields: Iterable[tuple[str, str]]) -> str:
    return "struct<" + ",".join(f"`{name.replace('`', '``')}`:{kind}" for name, kind in fields) + ">"


def _cell(value: object) -> object:
    if getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0):
        raise _Unsupported("times finer than a microsecond")
    match value:
        case float() if math.isnan(value):
            return "NaN"
        case float() if math.isinf(value):
            return "Infinity" if value > 0 else "-Infinity"
        case Decimal():
            return f"{value:f}"
        case datetime() if value.tzinfo:
            return value.astimezone(timezone.utc).isoformat()
        case date():
            return value.isoformat()
        case timedelta():
            sign, size = "-" if value < timedelta() else "", abs(value)
            clock = f"{size.seconds // 3600}:{size.seconds // 60 % 60}:{size.seconds % 60}.{size.microseconds:06}"
            return f"INTERVAL '{sign}{size.days} {clock}' DAY TO SECOND"
        case list():
            return [_cell(item) for item in value]
        case dict():
            return [_cell(item) for item in value.values()]
    return value

"""What the program makes of each library's values and types.

The tests of Spark need `scripts/with_connect_server.py`, whose session is in Tokyo.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import framewalk
import numpy as np
import pandas as pd
import polars as pl
import pytest
from framewalk._program import binary
from framewalk._tables import MAX_ROWS, read
from pyspark.sql import SparkSession

NAN, INF = float("nan"), float("inf")
TEXTS = ["007", "", None, "NULL", " a ", "2026-01-31", 'ü"\n😀']
LONG = "123456789012345678901234567890.10"
MOMENT = datetime.fromisoformat("2026-01-31 09:30:00.000001")
# The second 02:30 of the night on which the clocks go back.
TWICE = datetime(2025, 10, 26, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin"))
INTERVAL = "interval day to second"
RANK = "rank() over (order by x)"


def run(query: str, table: str = "") -> Any:
    options = ["--table=t=-", "--read-as=json", "--names=keep"] if table else []
    command = [binary(), "run", "--format=json", *options, "-e", query]
    return json.loads(subprocess.run(command, input=table, capture_output=True, text=True, check=True).stdout)


def arrived(frame: object) -> Any:
    return run("SELECT * FROM t", read("t", frame).to_json())


COLUMNS = [
    (pd.Series(TEXTS), "string", TEXTS),
    (pd.Series(TEXTS, dtype=object), "string", TEXTS),
    (pd.Series(["1", "2"]), "string", ["1", "2"]),
    (pd.Series([2**63 - 1, None], dtype="Int64"), "bigint", [2**63 - 1, None]),
    (pd.Series([2**64 - 1], dtype="uint64"), "decimal(20,0)", [str(2**64 - 1)]),
    (pd.Series([0.1, NAN, -INF]), "double", [0.1, None, "-Infinity"]),
    (pd.Series(pd.arrays.FloatingArray(np.array([NAN, 0]), np.array([False, True]))), "double", ["NaN", None]),
    (pd.Series([True, None]), "boolean", [True, None]),
    (pd.Series([np.int64(1), 2.5], dtype=object), "double", [1.0, 2.5]),
    (pd.Series([Decimal("1.5"), Decimal("1E+2"), Decimal("0.25")]), "decimal(18,2)", ["1.50", "100.00", "0.25"]),
    (pd.Series([Decimal(LONG), None]), "decimal(38,2)", [LONG, None]),
    (pd.Series([date(1, 1, 1), None]), "date", ["0001-01-01", None]),
    (pd.Series([None], dtype="date32[pyarrow]"), "date", [None]),
    (pd.Series([MOMENT, None]), "timestamp_ntz", [str(MOMENT), None]),
    (pd.Series([TWICE]), "timestamp", ["2025-10-26 01:30:00"]),
    (pd.Series([timedelta(days=-1, microseconds=1), None]), INTERVAL, [-86399.999999, None]),
    (pd.Series([2**60 + 1, 1], dtype="category").shift(), "bigint", [None, 2**60 + 1]),
    (pd.Series([np.array([1, 2]), [], None]), "array<bigint>", [[1, 2], [], None]),
    (pd.Series([None, None]), "void", [None, None]),
    (pd.Series([], dtype="int32"), "int", []),
    (pl.Series(TEXTS), "string", TEXTS),
    (pl.Series([NAN, None, INF, 1e-320]), "double", ["NaN", None, "Infinity", 1e-320]),
    (pl.Series([0.1], dtype=pl.Float32), "float", [float(np.float32(0.1))]),
    (pl.Series([255], dtype=pl.UInt8), "smallint", [255]),
    (pl.Series([Decimal("1.50")], dtype=pl.Decimal(5, 2)), "decimal(5,2)", ["1.50"]),
    (pl.Series([date(2026, 1, 31)]), "date", ["2026-01-31"]),
    (pl.Series([MOMENT], dtype=pl.Datetime("ns")), "timestamp_ntz", [str(MOMENT)]),
    (pl.Series([TWICE]), "timestamp", ["2025-10-26 01:30:00"]),
    (pl.Series([timedelta(hours=25)]), INTERVAL, [90000]),
    (pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"])), "string", ["b", "a"]),
    (pl.Series([[{"a `b": ""}, None], None]), "array<struct<a `b:string>>", [[[""], None], None]),
    (pl.Series([[NAN, None]], dtype=pl.Array(pl.Float64, 2)), "array<double>", [["NaN", None]]),
]


def frame_of(series: Any) -> object:
    return series.to_frame("Some Name")


@pytest.mark.parametrize(("series", "kind", "cells"), COLUMNS)
def test_a_column_arrives_exactly(series: object, kind: str, cells: list[object]) -> None:
    expected = {"columns": [{"name": "Some Name", "type": kind}], "rows": [[cell] for cell in cells]}
    assert arrived(frame_of(series)) == expected


@pytest.mark.parametrize(
    ("series", "reason"),
    [
        (pd.Series([1, "1"]), "a mix of bigint and string"),
        (pd.Series([2**60 + 1, 0.5], dtype=object), "a mix of bigint and double"),
        (pd.Series([10**38]), "more than 38 digits"),
        (pd.Series([b"x"]), "type bytes"),
        (pd.Series([pd.Timestamp(1)]), "finer than a microsecond"),
        (pd.Series([pd.Timedelta(1)]), "finer than a microsecond"),
        (pl.Series([[1]]).cast(pl.List(pl.Datetime("ns"))), "finer than a microsecond"),
        (pl.Series([time(9)]), "type Time"),
    ],
)
def test_a_column_without_an_exact_form_is_refused(series: object, reason: str) -> None:
    with pytest.raises(framewalk.Error, match=f"{reason}, in the column `Some Name` of `t`"):
        read("t", frame_of(series))


@pytest.mark.parametrize(
    ("series", "note"),
    [
        (pd.Series([1, None]), "taken as NULL"),
        (pd.Series([TWICE]), "is in Europe/Berlin"),
        (pl.Series([TWICE]), "is in Europe/Berlin"),
        (pd.Series(pd.Categorical(["b", "a"], ordered=True)), "sorts by its values"),
    ],
)
def test_what_could_change_an_answer_gets_a_note(series: Any, note: str) -> None:
    assert note in framewalk.step(RANK, t=series.to_frame("x")).notes[0]


def test_a_named_index_is_a_column() -> None:
    frame = pd.DataFrame({"a": [2, 1], "b": ["x", "y"], "c": [5, 6]})
    for indexed in [frame.set_index("a"), frame.set_index(["a", "b"]), frame.set_index("a", drop=False)]:
        assert arrived(indexed) == arrived(frame)
    assert arrived(frame.rename_axis("n"))["rows"] == [[0, 2, "x", 5], [1, 1, "y", 6]]
    with pytest.raises(framewalk.Error, match="more than one column called `a`"):
        read("t", frame.rename_axis("a"))


def test_no_row_is_taken_for_a_header_or_a_total() -> None:
    rows = [[None, None], ["a", "b"], ["Total", "1"]]
    assert arrived(pd.DataFrame(rows, columns=["a", "b"]))["rows"] == rows


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_a_table_is_whole_or_refused(make: Any) -> None:
    assert framewalk.step(RANK, t=make({"x": range(MAX_ROWS)})).notes == (f"t has {MAX_ROWS} rows: x bigint",)
    with pytest.raises(framewalk.Error, match=f"`t` has more than {MAX_ROWS} rows"):
        framewalk.step(RANK, t=make({"x": range(MAX_ROWS + 1)}))


def test_the_bound_is_that_of_the_program() -> None:
    with pytest.raises(framewalk.Error, match=f"takes at most {MAX_ROWS}\n"):
        framewalk.step("SELECT * FROM range(1000)")


@pytest.fixture(scope="module")
def spark() -> Iterator[SparkSession]:
    if "FRAMEWALK_TEST_REMOTE" not in os.environ:
        pytest.skip("needs scripts/with_connect_server.py")
    session = SparkSession.builder.remote(os.environ["FRAMEWALK_TEST_REMOTE"]).getOrCreate()
    session.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    yield session
    session.stop()


def test_sparks_values_arrive_as_if_written_here(spark: SparkSession) -> None:
    values = [
        *["'007'", "''", "'NULL'", "true", "1Y", "9223372036854775807L", "NULL", "0.1F", "1e-320", "double('NaN')"],
        *[LONG, "0.000000001", "DATE'0001-01-01'", "TIMESTAMP'2025-10-26 01:30:00.000001Z'"],
        *[f"TIMESTAMP_NTZ'{MOMENT}'", "INTERVAL '-1 02:03:04.000005' DAY TO SECOND", "INTERVAL '3' HOUR"],
        *["INTERVAL '1-2' YEAR TO MONTH", "array(named_struct('a b', 1.50, 'c', ''), NULL)"],
    ]
    columns = ", ".join(f"if(id = 0, {value}, NULL) AS `c.{at}`" for at, value in enumerate(values))
    query = f"SELECT {columns} FROM range(2)"
    assert arrived(spark.sql(query)) == run(query)
    assert read("t", spark.sql(query)).notes == ["t.c.13 is in Asia/Tokyo, and its times and dates are taken in UTC"]


def test_spark_is_asked_for_few_rows(spark: SparkSession) -> None:
    with pytest.raises(framewalk.Error, match=r"take t\.limit\(60\)"):
        read("t", spark.range(10**15))
    with pytest.raises(framewalk.Error, match="the type binary"):
        read("t", spark.sql("SELECT X'00'"))

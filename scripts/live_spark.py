"""A local Apache Spark for the recorders, and its tables in the form of `framewalk run --format json`."""

import datetime
import decimal
import logging
import math
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict

from pyspark.sql import DataFrame, Row, SparkSession

# Plan nodes that keep the order of the rows beneath them.
KEEPS_ORDER = ("Project", "GlobalLimit", "LocalLimit", "WithCTE")


class Table(TypedDict):
    columns: list[dict[str, str]]
    rows: list[list[object]]
    # Whether Spark promises the order of the rows.
    ordered: bool


@contextmanager
def session(shuffle_partitions: int = 1) -> Iterator[SparkSession]:
    """A quiet session in UTC on one core, with a warehouse that is removed afterwards."""
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", TZ="UTC", PYSPARK_PYTHON=sys.executable)
    time.tzset()
    logging.disable(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as warehouse:
        spark = (
            SparkSession.builder.master("local[1]")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.sql.shuffle.partitions", shuffle_partitions)
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.codegen.wholeStage", "false")
            .config("spark.sql.warehouse.dir", warehouse)
            .getOrCreate()
        )
        spark.sparkContext.setLogLevel("OFF")
        try:
            yield spark
        finally:
            spark.stop()


@contextmanager
def isolated(spark: SparkSession) -> Iterator[None]:
    """Undoes the tables, views and settings of a program, so that the next one does not meet them."""
    before = spark.conf.getAll
    try:
        yield
    finally:
        for key, value in spark.conf.getAll.items():
            if value != before.get(key) and spark.conf.isModifiable(key):
                spark.conf.unset(key)
                if key in before:
                    spark.conf.set(key, before[key])
        views = {view.viewName for view in spark.sql("SHOW VIEWS").collect()}
        for old in spark.sql("SHOW TABLES").collect():
            spark.sql(f"DROP {'VIEW' if old.tableName in views else 'TABLE'} IF EXISTS `{old.tableName}`")


def cell(value: object) -> object:
    match value:
        case float() if not math.isfinite(value):
            return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[str(value)]
        case decimal.Decimal():
            return format(value, "f")
        case datetime.datetime():
            text = value.isoformat(sep=" ")
            return text.rstrip("0") if "." in text else text
        case datetime.date():
            return value.isoformat()
        case datetime.timedelta():
            return value.total_seconds()
        case list() | Row():
            return [cell(item) for item in value]
        case dict():
            return {str(cell(key)): cell(item) for key, item in value.items()}
        case _:
            return value


def table(frame: DataFrame) -> Table:
    top = frame._jdf.queryExecution().analyzed()
    while top.nodeName() in KEEPS_ORDER:
        top = top.children().last()
    return {
        "columns": [{"name": name, "type": kind} for name, kind in frame.dtypes],
        "rows": [[cell(value) for value in row] for row in frame.collect()],
        "ordered": top.nodeName() == "Sort",
    }

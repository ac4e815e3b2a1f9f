#!/usr/bin/env python3
"""Record Apache Spark's answer to each program, as cases for tests/spark.

An INPUT is a .sql or .py program, or a .jsonl of {"id", "lang", "program"}. Without one, OUT is recorded afresh.
A case gains "expect", the tables that it shows, or "error" and "message" if Spark refuses it.
Other fields, such as "says" and "unsupported", are kept.

A PySpark program runs twice, the second time on reversed input rows, unless its case has "total_order": true.
If the answers differ, it leans on the order of ties and has no single right answer. It is left out, and the
exit status is 1.

Needs Java 17 and `pip install pyspark==4.3.0`. The programs run as Python, so record only those that you trust.
"""

import argparse
import contextlib
import io
import json
import re
import sys
from pathlib import Path
from typing import Any
from unittest import mock

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql.classic.dataframe import DataFrame

from live_spark import Table, isolated, session, table

Case = dict[str, Any]


class DependsOnInputOrder(Exception):
    """The program's answer changes when its input rows are reversed."""


def run_sql(spark: SparkSession, program: str) -> list[Table]:
    """Runs statements that each end with a semicolon at the end of a line."""
    statements = re.split(r";[ \t]*(?:--.*)?(?:\n|$)", program)
    with isolated(spark):
        frames = (spark.sql(statement) for statement in statements if re.sub(r"--.*", "", statement).strip())
        return [table(frame) for frame in frames if frame.columns]


def run_python(spark: SparkSession, program: str, *, reverse: bool = False) -> list[Table]:
    shown: list[Table] = []
    create_frame = SparkSession.createDataFrame

    def show(frame: DataFrame, *_args: object, **_options: object) -> None:
        shown.append(table(frame))

    def create(self: SparkSession, data: Any, *args: Any, **options: Any) -> object:
        rows = list(data)[::-1] if reverse and isinstance(data, list | tuple) else data
        return create_frame(self, rows, *args, **options)

    # A process can have only one context.
    program = program.replace("SparkContext(", "SparkContext.getOrCreate(")
    with (
        isolated(spark),
        mock.patch.multiple(DataFrame, show=show, display=show, create=True),
        mock.patch.multiple(SparkSession, createDataFrame=create, stop=lambda _: None),
        mock.patch.object(type(spark.sparkContext), "stop"),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        exec(program, {"__name__": "__main__", "spark": spark, "display": show})
    return shown


def unordered(shown: list[Table]) -> list[list[str]]:
    """The rows of each table, without their order or the last digits of a double."""

    def rounded(row: list[object]) -> str:
        return json.dumps([f"{value:.9g}" if isinstance(value, float) else value for value in row])

    return [sorted(map(rounded, each["rows"])) for each in shown]


def shown_by(spark: SparkSession, case: Case) -> list[Table]:
    if case["lang"] == "sql":
        return run_sql(spark, case["program"])
    shown = run_python(spark, case["program"])
    if not case.get("total_order"):
        again = run_python(spark, case["program"], reverse=True)
        if unordered(shown) != unordered(again):
            raise DependsOnInputOrder
        for first, second in zip(shown, again, strict=True):
            first["ordered"] &= first["rows"] == second["rows"]
    return shown


def record(spark: SparkSession, case: Case) -> Case:
    """The case with Spark's answer in place of any earlier one."""
    question = {key: value for key, value in case.items() if key not in ("expect", "error", "message")}
    try:
        return question | {"expect": shown_by(spark, case)}
    except PySparkException as error:
        condition, message = error.getCondition(), str(error)
    except Py4JJavaError as error:
        message = str(error.java_exception)
        named = re.match(r"[\w.]+: \[([A-Z_.]+)\]", message)
        condition = named[1] if named else None
    except Py4JError as error:
        condition, message = None, str(error)
    return question | {"error": condition or "ERROR", "message": message.strip().split("\n")[0][:200]}


def read(path: Path) -> list[Case]:
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    return [{"id": path.stem, "lang": path.suffix[1:], "program": text}]


def write(path: Path, cases: list[Case]) -> None:
    """Replaces the file in one step, since it may be the only copy of its programs."""
    draft = path.with_name(path.name + ".new")
    draft.write_text("".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases), encoding="utf-8")
    draft.replace(path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("inputs", metavar="INPUT", type=Path, nargs="*")
    parser.add_argument("--missing", action="store_true", help="keep the answers that cases already have")
    args = parser.parse_args()
    cases = [case for path in args.inputs or [args.out] for case in read(path)]
    recorded = []
    with session() as spark:
        for case in cases:
            try:
                answered = args.missing and ("expect" in case or "error" in case)
                recorded.append(case if answered else record(spark, case))
            except Exception as error:
                print(f"left out {case['id']}: {error!r}"[:200], file=sys.stderr)
    write(args.out, recorded)
    return int(len(recorded) < len(cases))


if __name__ == "__main__":
    sys.exit(main())

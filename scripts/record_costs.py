"""Records what real Spark does to run each program in a JSON Lines file, in place.

A case has an `id`, a `lang` (sql or py) and a `program` that shows one table; the sample tables are there. It gets
the operators of the physical plan, in the order in which they run, and the rows that each task of each Window gets.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from pyspark.sql import DataFrame, SparkSession, Window, functions

from live_spark import session
from record_cases import Case, read, write

DATASETS = Path(__file__).parent.parent / "datasets"
SHUFFLE_PARTITIONS = 200
GROUP_LIMIT = "spark.sql.optimizer.windowGroupLimitThreshold"
# Operators that neither move nor sort rows.
PLAIN = ("Project", "Filter", "Scan", "LocalTableScan", "Range")


def load_samples(spark: SparkSession) -> dict[str, DataFrame]:
    samples = {}
    for path in sorted(DATASETS.glob("*.csv")):
        schema = next(line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#"))
        samples[path.stem] = spark.read.csv(str(path), schema=schema, header=True, comment="#")
        samples[path.stem].createOrReplaceTempView(path.stem)
    return samples


def shown(spark: SparkSession, samples: dict[str, DataFrame], case: Case) -> DataFrame:
    if case["lang"] == "sql":
        return spark.sql(case["program"])
    frames: list[DataFrame] = []
    with mock.patch.object(type(spark.range(0)), "show", lambda frame: frames.append(frame)):
        exec(case["program"], {"spark": spark, "F": functions, "Window": Window, **samples})
    return frames[0]


def operators(node: Any) -> Iterator[Any]:
    """Each operator after its inputs. A shuffle that is used twice runs once, and is listed once."""
    children = node.children()
    for at in range(children.size()):
        yield from operators(children.apply(at))
    yield node


def rows_per_task(window: Any) -> dict[str, int]:
    tasks = window.execute().toJavaRDD().glom().collect()
    return {str(task): len(rows) for task, rows in enumerate(tasks) if len(rows)}


def record(spark: SparkSession, samples: dict[str, DataFrame], case: Case) -> Case:
    def plan() -> list[Any]:
        return list(operators(shown(spark, samples, case)._jdf.queryExecution().executedPlan()))

    names = [node.nodeName() for node in plan()]
    # How many rows a group limit trims depends on how the input is split into files, so tasks are counted without it.
    if "WindowGroupLimit" in names:
        spark.conf.set(GROUP_LIMIT, -1)
    windows = [{"tasks": rows_per_task(node)} for node in plan() if node.nodeName() == "Window"]
    spark.conf.unset(GROUP_LIMIT)
    return case | {
        "plan": " ".join(name for name in names if not name.startswith(PLAIN)),
        "expect": {"shuffles": names.count("Exchange"), "sorts": names.count("Sort"), "windows": windows},
    }


@contextmanager
def unchanged_settings(spark: SparkSession) -> Iterator[None]:
    """Undoes the settings of a program, so that the next one does not meet them."""
    try:
        yield
    finally:
        spark.conf.set("spark.sql.shuffle.partitions", SHUFFLE_PARTITIONS)
        spark.conf.unset("spark.sql.autoBroadcastJoinThreshold")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", metavar="FILE", type=Path)
    parser.add_argument("--missing", action="store_true", help="keep the figures that cases already have")
    args = parser.parse_args()
    with session(SHUFFLE_PARTITIONS) as spark:
        # Adaptive execution starts from this same plan, and then merges small tasks.
        spark.conf.set("spark.sql.adaptive.enabled", "false")
        # On one core, a range would be one partition and need no shuffle.
        spark.conf.set("spark.sql.leafNodeDefaultParallelism", 2)
        samples = load_samples(spark)
        cases = []
        for case in read(args.cases):
            with unchanged_settings(spark):
                cases.append(case if args.missing and "expect" in case else record(spark, samples, case))
        write(args.cases, cases)


if __name__ == "__main__":
    main()

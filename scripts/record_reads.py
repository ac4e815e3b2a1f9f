#!/usr/bin/env python3
"""Record what Apache Spark's `spark.read` makes of each file, in tests/files/spark_read.jsonl.

A case is {"id", "files", "program"}. The files are written to a folder, which `DATA` in the program stands for.
`SAVED` stands for tests/files, whose Parquet folders --folders has Spark write afresh.

Needs Java 17 and `pip install pyspark==4.3.0`.
"""

import argparse
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

from live_spark import session
from record_cases import Case, read, record, write

SAVED = Path(__file__).resolve().parent.parent / "tests" / "files"

ORDERS = """
SELECT * FROM VALUES
  (1, 1.50, TIMESTAMP '2026-01-31 09:30:00.25', array(1, NULL), named_struct('a', 'x'), 'north', DATE '2026-01-31'),
  (2, NULL, NULL, array(), NULL, 'a/b=c: 5%', DATE '2026-01-31'),
  (3, 20.25, TIMESTAMP '1999-12-31 23:59:59', NULL, named_struct('a', NULL), NULL, DATE '2026-02-01'),
  (4, 7.00, TIMESTAMP '2026-02-01 00:00:00', array(2), named_struct('a', 'y'), 'north', DATE '2026-02-01')
AS t(id, price, at, items, detail, region, day)
"""

# Values that depend on how they were written, on their own and within others.
AWKWARD = """
SELECT day, at, CAST(at AS TIMESTAMP_NTZ) AS clock, gap, months, array(at, NULL) AS ats,
  named_struct('day', day, 'gap', gap, 'days', array(day)) AS detail, map('k', array(months, NULL)) AS spans,
  array(map('k', day), NULL) AS maps, array(array(1, NULL), NULL, array()) AS lists,
  array(named_struct('a', 1)) AS sure, array(named_struct('a', 1), NULL) AS unsure, map('k', map(1, 2)) AS deep
FROM VALUES
  (DATE '0001-01-01', TIMESTAMP '0001-01-01 00:00:00', INTERVAL '1 02' DAY TO HOUR, INTERVAL '-1-2' YEAR TO MONTH),
  (DATE '1000-03-01', TIMESTAMP '1500-02-28 23:59:59.999999', NULL, NULL),
  (DATE '1582-10-04', TIMESTAMP '1582-10-04 12:00:00', INTERVAL '-3 00' DAY TO HOUR, INTERVAL '0-0' YEAR TO MONTH),
  (DATE '1582-10-15', TIMESTAMP '1677-01-01 00:00:00.000001', NULL, NULL),
  (DATE '9999-12-31', TIMESTAMP '9999-12-31 23:59:59.999999', NULL, NULL),
  (NULL, NULL, NULL, NULL)
AS t(day, at, gap, months)
"""
LEGACY = {"datetimeRebaseModeInWrite": "LEGACY", "int96RebaseModeInWrite": "LEGACY", "writeLegacyFormat": "true"}
WAYS = {
    "usual": {},
    "legacy": LEGACY,
    "legacy_micros": LEGACY | {"outputTimestampType": "TIMESTAMP_MICROS"},
    "legacy_days": {"datetimeRebaseModeInWrite": "LEGACY"},
}


def write_ways(spark: SparkSession) -> None:
    for name, settings in WAYS.items():
        for key, value in settings.items():
            spark.conf.set(f"spark.sql.parquet.{key}", value)
        spark.sql(AWKWARD).coalesce(1).write.parquet(str(SAVED / "ways" / name), mode="overwrite")
        for key in settings:
            spark.conf.unset(f"spark.sql.parquet.{key}")
    spark.conf.set("spark.sql.session.timeZone", "Europe/Berlin")
    zoned = spark.sql("SELECT TIMESTAMP '1800-01-01 00:00:00' AS old, TIMESTAMP '2026-01-31 09:30:00' AS new")
    spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY")
    zoned.write.parquet(str(SAVED / "ways" / "legacy_berlin"), mode="overwrite")
    spark.conf.unset("spark.sql.parquet.int96RebaseModeInWrite")
    spark.conf.set("spark.sql.session.timeZone", "UTC")


def write_folders(spark: SparkSession) -> None:
    orders = spark.sql(ORDERS)
    orders.repartition(2).write.parquet(str(SAVED / "parts"), mode="overwrite")
    orders.write.parquet(str(SAVED / "partitioned"), mode="overwrite", partitionBy=["day", "region"])
    spark.sql("SELECT 1 AS id, 'a' AS old").write.parquet(str(SAVED / "grown" / "batch=01"), mode="overwrite")
    spark.sql("SELECT 2.5D AS new, 2 AS id").write.parquet(str(SAVED / "grown" / "batch=02"), mode="overwrite")
    write_ways(spark)
    for checksum in SAVED.rglob(".*.crc"):
        checksum.unlink()
    for part in list(SAVED.rglob("part-*")):
        part.rename(part.with_name(part.name[: len("part-00000")] + ".snappy.parquet"))


def answered(spark: SparkSession, case: Case) -> Case:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in case["files"].items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode(case.get("encoding", "utf-8")))
        program = case["program"].replace("DATA", folder).replace("SAVED", str(SAVED))
        answer = record(spark, case | {"lang": "py", "program": program, "total_order": True})
    # Spark's message would name the folder.
    return {key: value for key, value in answer.items() if key not in ("message", "total_order")} | {
        "program": case["program"]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folders", action="store_true", help="write the Parquet folders afresh")
    parser.add_argument("--missing", action="store_true", help="keep the answers that cases already have")
    args = parser.parse_args()
    path = SAVED / "spark_read.jsonl"
    with session() as spark:
        if args.folders:
            write_folders(spark)
        kept = ("expect", "error") if args.missing else ()
        write(path, [case if any(key in case for key in kept) else answered(spark, case) for case in read(path)])


if __name__ == "__main__":
    main()

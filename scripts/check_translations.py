#!/usr/bin/env python3
"""Translate recorded cases to the other language, run them on Apache Spark, and compare with the recorded tables.

A refusal is listed but is no fault. The exit status is 1 if a translation fails on Spark or shows other tables.

Needs Java 17 and `pip install pyspark==4.3.0`. The programs run as Python, so check only cases that you trust.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pyspark.sql import SparkSession

from live_spark import Table, session
from record_cases import Case, read, record, unordered

# For each language, the other one: as `--to` and as a case spell it.
OTHER = {"sql": ("pyspark", "py"), "py": ("sql", "sql")}


def translate(binary: Path, case: Case) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, f"program.{case['lang']}")
        program.write_text(case["program"], encoding="utf-8")
        command = [str(binary.resolve()), "translate", "--to", OTHER[case["lang"]][0], str(program)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def comparable(table: Table, *, ordered: bool) -> list[list[str]]:
    return unordered([{**table, "rows": [row]} for row in table["rows"]] if ordered else [table])


def without_settings(case: Case) -> list[Table]:
    """Only SQL answers a change of a setting with a table."""
    return [table for table in case["expect"] if not str(table["rows"]).startswith("[['spark.sql.")]


def difference(spark: SparkSession, case: Case, translation: str) -> str | None:
    answer = record(spark, {"lang": OTHER[case["lang"]][1], "program": translation, "total_order": True})
    if "error" in answer:
        return str(answer["message"])
    before, after = without_settings(case), without_settings(answer)
    if len(after) != len(before):
        return f"{len(after)} tables, not {len(before)}"
    for old, new in zip(before, after, strict=True):
        if old["columns"] != new["columns"]:
            return f"the columns {new['columns']}, not {old['columns']}"
        if comparable(old, ordered=old["ordered"]) != comparable(new, ordered=old["ordered"]):
            return f"the rows {new['rows']}, not {old['rows']}"
    return None


def verdict(spark: SparkSession, binary: Path, case: Case) -> tuple[str, str]:
    translation = translate(binary, case)
    if translation.returncode == 1 and "does not support" in translation.stderr:
        return "refused", " ".join(translation.stderr.split())
    try:
        fault = translation.stderr if translation.returncode else difference(spark, case, translation.stdout)
    except Exception as error:
        fault = repr(error)
    return ("same", "") if fault is None else ("different", fault)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", metavar="FRAMEWALK", type=Path)
    parser.add_argument("cases", metavar="CASES.jsonl", type=Path, nargs="+")
    args = parser.parse_args()
    different = 0
    with session() as spark:
        for path in args.cases:
            tally: Counter[str] = Counter()
            for case in read(path):
                if case.get("expect"):
                    outcome, reason = verdict(spark, args.binary, case)
                    tally[outcome] += 1
                    if outcome != "same":
                        print(f"{outcome} {case['id']}: {reason}"[:400], flush=True)
            print(f"{path}: {tally['same']} same, {tally['refused']} refused, {tally['different']} different")
            different += tally["different"]
    return int(different > 0)


if __name__ == "__main__":
    sys.exit(main())

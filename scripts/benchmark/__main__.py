"""Measures framewalk beside DuckDB and Polars, and prints the tables of docs/performance.md.

Run `python scripts/benchmark` after `pip install duckdb polars psutil`, on Linux or macOS.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

import duckdb
import jobs
import polars as pl
import programs
from grading import verdict_times, write_class
from queries import COMMON, HARDER, USER, Query, checksum, write_events
from stepping import step_times, tree_times

ROOT = Path(__file__).resolve().parents[2]
MIB = 1 << 20

# A child counts its parent's memory as its own first peak, so a small process stands between.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))"""

SESSIONS = """WITH spaced AS (SELECT *, ts - lag(ts) OVER (PARTITION BY user_id ORDER BY ts) AS gap FROM events),
numbered AS (SELECT *, sum(CASE WHEN gap <= 86400 THEN 0 ELSE 1 END) OVER (PARTITION BY user_id ORDER BY ts) AS n
             FROM spaced),
visits AS (SELECT user_id, n, min(region) AS region, sum(amount) AS spent FROM numbered GROUP BY user_id, n)
SELECT region, avg(spent) AS usual FROM visits GROUP BY region"""

TUTORIAL = """from pyspark.sql import SparkSession, Window, functions as F
spark = SparkSession.builder.appName("tutorial").getOrCreate()
staff = spark.createDataFrame(
    [("Ana", "Sales", 4100), ("Bo", "Sales", 4100), ("Cy", "Sales", 3000), ("Di", "Legal", 3900)],
    ["name", "team", "pay"])
by_pay = Window.partitionBy("team").orderBy(F.desc("pay"))
for call in [F.row_number(), F.rank(), F.dense_rank(), F.ntile(2), F.lag("pay"), F.sum("pay"), F.avg("pay")]:
    staff.withColumn("result", call.over(by_pay)).show()
"""


@dataclass
class Bench:
    binary: str
    folder: Path
    rows: int
    runs: int

    def events(self, rows: int, presorted: bool = False) -> Path:
        path = self.folder / f"events-{rows}{'-sorted' * presorted}.parquet"
        if not path.exists():
            write_events(path, rows, presorted)
        return path

    def command(self, query: Query, rows: int) -> list[str]:
        table = f"events={self.events(rows, query.presorted)}"
        return [self.binary, "run", "--table", table, "--format", "json", "-e", checksum(query, "spark")]

    def best(self, run: Callable[[], float]) -> tuple[float, float]:
        """The shortest time, and the answer."""
        times = []
        for _ in range(self.runs):
            start = time.perf_counter()
            answer = run()
            times.append(time.perf_counter() - start)
        return min(times), answer

    def own(self, query: Query, rows: int) -> tuple[float, float, float]:
        """framewalk's seconds, answer and peak MiB."""
        command = self.command(query, rows)
        seconds, answer = self.best(
            lambda: float(json.loads(subprocess.check_output(command, stderr=DEVNULL))["rows"][0][0])
        )
        return seconds, answer, peak(command)

    def peers(self, query: Query) -> list[tuple[float, float]]:
        path = self.events(self.rows, query.presorted)
        duckdb.read_parquet(str(path)).create_view("events")
        total = pl.col("w").cast(pl.Float64).sum()
        return [
            self.best(lambda: float(duckdb.execute(checksum(query, "duckdb")).fetchall()[0][0])),
            self.best(lambda: float(query.polars(pl.scan_parquet(path)).select(total).collect().item())),
        ]

    def compare(self, queries: list[Query]) -> None:
        heading("Query", "framewalk, s", "DuckDB, s", "Polars, s", "Ratio", "Peak, MiB")
        ratios = []
        for query in queries:
            seconds, answer, memory = self.own(query, self.rows)
            times, answers = zip(*self.peers(query), strict=True)
            if not all(math.isclose(answer, other, rel_tol=1e-9) for other in answers):
                sys.exit(f"{query.name}: framewalk gives {answer}, and the peers {answers}")
            ratios.append(seconds / min(times))
            line(query.name, *(f"{figure:.2f}" for figure in (seconds, *times, ratios[-1])), f"{memory:.0f}")
        line("**Geometric mean**", "", "", "", f"**{statistics.geometric_mean(ratios):.2f}**", "")

    def job(self, job: jobs.Job, run: Callable[[Path], object]) -> tuple[float, float]:
        """The shortest time in which `run` writes a new file, and that file's checksum."""
        target, times = self.folder / f"out.{job.target}", []
        for _ in range(self.runs):
            target.unlink(missing_ok=True)
            start = time.perf_counter()
            run(target)
            times.append(time.perf_counter() - start)
        return min(times), jobs.checksum(target)

    def own_job(self, job: jobs.Job, rows: int) -> tuple[float, float, float]:
        command = partial(jobs.command, self.binary, job, jobs.write_tables(self.folder, rows))
        seconds, answer = self.job(job, lambda target: subprocess.check_call(command(target), stderr=DEVNULL))
        return seconds, answer, peak(command(self.folder / f"peak.{job.target}"))

    def whole_jobs(self) -> None:
        heading("Job", "framewalk, s", "DuckDB, s", "Polars, s", "Ratio", "Peak, MiB")
        tables, ratios = jobs.write_tables(self.folder, self.rows // 2), []
        for job in jobs.JOBS:
            seconds, answer, memory = self.own_job(job, self.rows // 2)
            peers = [self.job(job, partial(run, job, tables)) for run in (jobs.run_duckdb, jobs.run_polars)]
            times, answers = zip(*peers, strict=True)
            if not all(math.isclose(answer, other, rel_tol=1e-5) for other in answers):
                sys.exit(f"{job.name}: framewalk gives {answer}, and the peers {answers}")
            ratios.append(seconds / min(times))
            line(job.name, *(f"{figure:.2f}" for figure in (seconds, *times, ratios[-1])), f"{memory:.0f}")
        line("**Geometric mean**", "", "", "", f"**{statistics.geometric_mean(ratios):.2f}**", "")

    def job_growth(self) -> None:
        sizes = (self.rows // 5, self.rows * 2)
        growth_table(sizes, ((job.name, [self.own_job(job, rows) for rows in sizes]) for job in jobs.JOBS))

    def marking(self) -> None:
        heading("What is timed", "Seconds")
        ids = ",".join(write_class(self.folder / "class", students=300, problems=5))
        files = [str(ROOT / "lessons"), str(self.folder / "class"), "--output", str(self.folder / "book.csv")]
        start = time.perf_counter()
        subprocess.check_call([self.binary, "mark", *files, "--only", ids], stdout=DEVNULL)
        line("`mark`: 300 students, 5 problems, two answers in five wrong", f"{time.perf_counter() - start:.0f}")

    def growth(self) -> None:
        sizes = (self.rows // 2, self.rows * 5)
        growth_table(sizes, ((query.name, [self.own(query, rows) for rows in sizes]) for query in COMMON))

    def chores(self) -> None:
        """The work around a window, which the peers either do not do or do by other rules."""
        parquet = self.events(self.rows)
        csv, lines = parquet.with_suffix(".csv"), parquet.with_suffix(".jsonl")
        for path in (csv, lines):
            if not path.exists():
                duckdb.sql(f"COPY (SELECT user_id, region, ts, day, amount, price FROM '{parquet}') TO '{path}'")
        running = "SELECT region, day, amount, sum(amount) OVER (PARTITION BY region ORDER BY day) AS w FROM events"
        money = "CAST(price AS DECIMAL(10,2))"
        heading("What is timed", "Seconds", "Peak, MiB")
        for name, table, arguments in [
            ("Reading six columns of CSV", csv, ["run", "-e", "SELECT count(*) FROM events"]),
            ("The same, of JSON Lines", lines, ["run", "-e", "SELECT count(*) FROM events"]),
            ("A running total, to CSV", parquet, ["run", "--output", str(self.folder / "out.csv"), "-e", running]),
            ("The same, to JSON Lines", parquet, ["run", "--output", str(self.folder / "out.jsonl"), "-e", running]),
            ("The same, to Parquet", parquet, ["run", "--output", str(self.folder / "out.parquet"), "-e", running]),
            ("The pitfall checks on it", parquet, ["lint", "-e", running]),
            ("A rounded average of 7 rows", parquet, summed(f"round(avg(price) OVER ({USER} ROWS 6 PRECEDING), 2)")),
            ("A share, in decimals", parquet, summed(f"{money} / sum({money}) OVER (PARTITION BY user_id)")),
        ]:
            command = [self.binary, *arguments, "--table", f"events={table}"]
            seconds, _ = self.best(partial(subprocess.check_call, command, stdout=DEVNULL, stderr=DEVNULL))
            line(name, f"{seconds:.2f}", f"{peak(command):.0f}")
        for name, rows, query in jobs.WITHOUT_WINDOWS:
            command = [self.binary, "run", "-e", query.replace("@", str(rows))]
            seconds, _ = self.best(partial(subprocess.check_call, command, stdout=DEVNULL))
            line(f"{name}, on {rows:,} rows", f"{seconds:.2f}", f"{peak(command):.0f}")

    def latency(self) -> None:
        heading("What is timed", "Median, ms", "Longest, ms")

        def report(name: str, times: list[float]) -> None:
            line(name, f"{statistics.median(times) * 1e3:.1f}", f"{max(times) * 1e3:.1f}")

        def tutorial() -> float:
            start = time.perf_counter()
            subprocess.check_output([self.binary, "run", "-e", TUTORIAL])
            return time.perf_counter() - start

        report("A PySpark tutorial program, as a whole process", [tutorial() for _ in range(20)])
        report("`drill grade` on each drill's solutions, as a whole process", verdict_times(self.binary, right=True))
        report(
            "The same on their wrong answers, with the counterexample and the repair",
            verdict_times(self.binary, right=False),
        )
        for name, call, key in [
            (
                "a total of 7 days for each user",
                f"sum(amount) OVER ({USER} RANGE 604800 PRECEDING)",
                str(self.rows // 101),
            ),
            ("`rank` with many ties", "rank() OVER (PARTITION BY region ORDER BY amount)", "region-7"),
            ("one partition, nearly all NULL", "last_value(if(ts = 0, ts, NULL), true) OVER (ORDER BY ts)", None),
        ]:
            command = [self.binary, "step", "--table", f"events={self.events(self.rows)}", "-e", call]
            report(f"A step: {name}", step_times(command, str(self.folder), self.rows, key))
        command = [self.binary, "step", "--table", f"events={self.events(1_000_000)}", "-e", SESSIONS]
        report("A line of the tree, on a million rows", tree_times(command, str(self.folder)))


def growth_table(sizes: tuple[int, int], runs: Iterable[tuple[str, list[tuple[float, float, float]]]]) -> None:
    small, large = (f"{rows / 1e6:g}M" for rows in sizes)
    heading("What", f"{small}, s", f"{large}, s", "Factor", f"{small}, MiB", f"{large}, MiB", "Factor")
    for name, [(short, _, low), (long, _, high)] in runs:
        line(
            name, f"{short:.2f}", f"{long:.2f}", f"{long / short:.1f}", f"{low:.0f}", f"{high:.0f}", f"{high / low:.1f}"
        )


def peak(command: list[str]) -> float:
    """In MiB."""
    return int(subprocess.check_output([sys.executable, "-c", PEAK, *command])) / MIB


def summed(expression: str) -> list[str]:
    return ["run", "-e", f"SELECT sum(w) FROM (SELECT {expression} AS w FROM events)"]


def line(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*titles: str) -> None:
    line(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


PARTS: dict[str, tuple[str, Callable[[Bench], None]]] = {
    "common": ("Common queries", lambda bench: bench.compare(COMMON)),
    "jobs": ("Whole jobs", Bench.whole_jobs),
    "job-growth": ("Growth of the jobs", Bench.job_growth),
    "marking": ("Marking", Bench.marking),
    "harder": ("Harder keys and values", lambda bench: bench.compare(HARDER)),
    "chores": ("Around the window", Bench.chores),
    "growth": ("Growth", Bench.growth),
    "programs": ("Long programs", lambda bench: print(*programs.table(bench.binary), sep="\n")),
    "latency": ("Latency", Bench.latency),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", help="the framewalk to measure (default: build this one for release)")
    parser.add_argument("--data", type=Path, help="a folder in which to keep the tables for the next time")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    options = parser.parse_args()
    if not options.binary:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    duckdb.sql("SET enable_progress_bar = false")
    print(f"{options.rows:,} rows, {os.cpu_count()} cores, DuckDB {duckdb.__version__}, Polars {pl.__version__}.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.data or Path(scratch)
        folder.mkdir(exist_ok=True)
        bench = Bench(options.binary or str(ROOT / "target/release/framewalk"), folder, options.rows, options.runs)
        for title, measure in (PARTS[part] for part in options.only):
            print(f"\n## {title}\n")
            measure(bench)


main()

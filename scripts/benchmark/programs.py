"""Times programs of two lengths on a small table. Ten times the length should cost about ten times as much.

`python scripts/benchmark/programs.py BINARY [WORD]` runs this part alone, or only its rows that have the word.
"""

import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

RUNS = 5
WINDOW = "OVER (PARTITION BY region ORDER BY sale_date)"


def each(template: str, count: int, separator: str = "\n") -> str:
    """The template once for each number, which stands for `@`. `^` is the number before."""
    return separator.join(template.replace("@", str(at + 1)).replace("^", str(at)) for at in range(count))


def ctes(count: int) -> str:
    steps = each(f", c@ AS (SELECT region, sale_date, lag(amount) {WINDOW} AS amount FROM c^)", count)
    return f"WITH c0 AS (SELECT * FROM sales){steps} SELECT * FROM c{count}"


def with_columns(keys: str, count: int) -> str:
    step = f"d = d.withColumn('l@', F.lag('amount', @ % 3 + 1).over(Window.partitionBy('region').orderBy({keys})))"
    return f"d = sales\n{each(step, count)}\nd.limit(3).show()"


# What there is many of, the file's extension, how many in the shorter program, the commands, and the program.
PROGRAMS: list[tuple[str, str, int, str, Callable[[int], str]]] = [
    ("Views", "sql", 500, "run", lambda n: each("CREATE TEMP VIEW v@ AS SELECT * FROM sales;", n)),
    ("DataFrame views", "py", 500, "run", lambda n: each("sales.createOrReplaceTempView('v@')", n)),
    ("Tables", "sql", 500, "run", lambda n: each("CREATE TABLE t@ AS SELECT 1 AS a;", n) + each("DROP TABLE t@;", n)),
    ("INSERTs", "sql", 500, "run", lambda n: "CREATE TABLE t (a INT);" + each("INSERT INTO t VALUES (@);", n)),
    ("Variables", "py", 500, "run", lambda n: each("d@ = sales.limit(@)", n)),
    ("Queries", "sql", 100, "run lint trace", lambda n: each(f"SELECT lag(amount, @) {WINDOW} FROM sales;", n)),
    ("Unread CTEs", "sql", 500, "run", lambda n: f"WITH {each('c@ AS (SELECT @ AS a)', n, ',')} SELECT * FROM c1"),
    ("Chained CTEs", "sql", 30, "run lint trace", ctes),
    (
        "Columns",
        "sql",
        500,
        "run lint trace",
        lambda n: f"SELECT *, lag(amount) {WINDOW} FROM (SELECT *, {each('amount + @ AS c@', n, ',')} FROM sales)",
    ),
    (
        "Windows in one SELECT",
        "sql",
        100,
        "run lint trace",
        lambda n: f"SELECT {each(f'lag(amount + @) {WINDOW} AS c@', n, ',')} FROM sales",
    ),
    ("`withColumn` windows", "py", 50, "run lint trace", partial(with_columns, "'sale_date', 'rep'")),
    ("`withColumn` windows, each with a pitfall", "py", 50, "lint", partial(with_columns, "'sale_date'")),
]


def processor_seconds(command: list[str]) -> float:
    def so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = so_far()
    done = subprocess.run(command, check=False, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    # lint also fails when it finds a pitfall.
    if done.returncode not in (0, 1) or (done.returncode == 1 and command[1] != "lint"):
        raise SystemExit(f"{command}: {done.stderr}")
    return so_far() - before


def table(binary: str, word: str = "") -> Iterator[str]:
    yield "| Many | Command | Number | Processor, s | Ten times as many, s | Factor |\n|---|---|--:|--:|--:|--:|"
    with tempfile.TemporaryDirectory() as folder:
        for name, extension, count, commands, program in PROGRAMS:
            short, long = (Path(folder, f"{length}.{extension}") for length in ("short", "long"))
            short.write_text(program(count))
            long.write_text(program(10 * count))
            for command in (command for command in commands.split() if word in f"{name} {command}"):
                few, many = (
                    min(processor_seconds([binary, command, str(path)]) for _ in range(RUNS)) for path in (short, long)
                )
                yield f"| {name} | `{command}` | {count} | {few:.3f} | {many:.3f} | {many / max(few, 0.001):.0f} |"


if __name__ == "__main__":
    for row in table(*sys.argv[1:]):
        print(row, flush=True)

"""The benchmark's table and queries. Each query gives a column `w`, whose sum is compared between the engines."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl
from polars import col

DAY = 86_400


@dataclass(frozen=True)
class Query:
    name: str
    sql: str
    polars: Callable[[pl.LazyFrame], pl.LazyFrame]
    presorted: bool = False
    """Reads the copy of the table that is stored in the window's order."""


def write_events(path: Path, rows: int, presorted: bool) -> None:
    """A year of events with distinct times, a hundred for each user. The last four columns are harder keys."""
    gap = max(1, 365 * DAY // rows)
    duckdb.sql(f"""
        COPY (
            WITH drawn AS (SELECT n, hash('user', n) % {max(1, rows // 100)} AS who FROM range({rows}) AS numbers(n))
            SELECT CAST(who AS BIGINT) AS user_id,
                   concat('region-', hash('region', n) % 8) AS region,
                   n * {gap} AS ts,
                   DATE '2026-01-01' + CAST(n * {gap} // {DAY} AS INT) AS day,
                   CAST(hash('amount', n) % 1000 AS BIGINT) AS amount,
                   CAST(hash('price', n) % 100000 + 1 AS DOUBLE) / 100 AS price,
                   concat('customer.', hash(who) % 1000000007, '@example.com') AS email,
                   CAST(hash(who) >> 1 AS BIGINT) AS device,
                   CAST(hash('score', n) AS DOUBLE) / 1e16 - 900 AS score,
                   CASE WHEN hash('gap', n) % 5 > 0 THEN CAST(hash('tip', n) % 500 AS BIGINT) END AS tip
            FROM drawn ORDER BY {"who, n" if presorted else "hash('place', n)"}
        ) TO '{path}' (FORMAT parquet)""")


def window(name: str, sql: str, expression: pl.Expr, presorted: bool = False) -> Query:
    return Query(name, f"SELECT {sql} AS w FROM events", lambda events: events.select(w=expression), presorted)


def change(column: str, *keys: str) -> pl.Expr:
    return col(column) - col(column).shift().over(keys, order_by="ts")


def running_total_by_day(events: pl.LazyFrame) -> pl.LazyFrame:
    totals = events.sort("region", "day").with_columns(total=col("amount").cum_sum().over("region"))
    return totals.select(w=col("total").last().over("region", "day"))


def weekly_total(events: pl.LazyFrame) -> pl.LazyFrame:
    weeks = events.sort("user_id", "ts").rolling("ts", period=f"{7 * DAY}i", closed="both", group_by="user_id")
    return weeks.agg(w=col("amount").sum())


def session_numbers(events: pl.LazyFrame) -> pl.LazyFrame:
    pauses = (col("ts").diff() > DAY).fill_null(False).cast(pl.Int64)
    return events.sort("user_id", "ts").select(w=pauses.cum_sum().over("user_id"))


def top(count: int, key: str) -> Callable[[pl.LazyFrame], pl.LazyFrame]:
    place = col("ts").rank("ordinal", descending=True).over(key)
    return lambda events: events.filter(place <= count).select(w=col("amount"))


USER = "PARTITION BY user_id ORDER BY ts"
NEWEST = "SELECT amount, row_number() OVER (PARTITION BY {} ORDER BY ts DESC) AS place FROM events"
PAUSES = f"SELECT user_id, ts, CASE WHEN ts - lag(ts) OVER ({USER}) > {DAY} THEN 1 ELSE 0 END AS pause FROM events"

COMMON = [
    Query(
        "Latest row of each user",
        f"SELECT amount AS w FROM ({NEWEST.format('user_id')}) t WHERE place = 1",
        top(1, "user_id"),
    ),
    window(
        "`rank` with many ties",
        "rank() OVER (PARTITION BY region ORDER BY amount DESC)",
        col("amount").rank("min", descending=True).over("region"),
    ),
    window("Change since the last row", f"amount - lag(amount) OVER ({USER})", change("amount", "user_id")),
    Query(
        "Running total with peers",
        "SELECT sum(amount) OVER (PARTITION BY region ORDER BY day) AS w FROM events",
        running_total_by_day,
    ),
    window(
        "Average of 7 rows",
        f"avg(price) OVER ({USER} ROWS 6 PRECEDING)",
        col("price").rolling_mean(7, min_samples=1).over("user_id", order_by="ts"),
    ),
    Query(
        "Total of 7 days", f"SELECT sum(amount) OVER ({USER} RANGE {7 * DAY} PRECEDING) AS w FROM events", weekly_total
    ),
    window(
        "Maximum of 1,000 rows",
        "max(price) OVER (PARTITION BY region ORDER BY ts ROWS 999 PRECEDING)",
        col("price").rolling_max(1000, min_samples=1).over("region", order_by="ts"),
    ),
    window(
        "Share of the user's total",
        "price / sum(price) OVER (PARTITION BY user_id)",
        col("price") / col("price").sum().over("user_id"),
    ),
    Query(
        "Running total, one partition",
        "SELECT sum(amount) OVER (ORDER BY ts ROWS UNBOUNDED PRECEDING) AS w FROM events",
        lambda events: events.sort("ts").select(w=col("amount").cum_sum()),
    ),
    Query("Session numbers", f"SELECT sum(pause) OVER ({USER}) AS w FROM ({PAUSES}) t", session_numbers),
]

HARDER = [
    window(
        "Long text as partition key",
        "amount - lag(amount) OVER (PARTITION BY email ORDER BY ts)",
        change("amount", "email"),
    ),
    window(
        "Long text as order key",
        "dense_rank() OVER (PARTITION BY region ORDER BY email)",
        col("email").rank("dense").over("region"),
    ),
    window(
        "Random 64-bit partition key",
        "amount - lag(amount) OVER (PARTITION BY device ORDER BY ts)",
        change("amount", "device"),
    ),
    window(
        "Share by a random 64-bit key",
        "price / sum(price) OVER (PARTITION BY device)",
        col("price") / col("price").sum().over("device"),
    ),
    Query(
        "Top 3 by a text key", f"SELECT amount AS w FROM ({NEWEST.format('email')}) t WHERE place <= 3", top(3, "email")
    ),
    window(
        "Three partition keys",
        "amount - lag(amount) OVER (PARTITION BY region, day, tip ORDER BY ts)",
        change("amount", "region", "day", "tip"),
    ),
    window(
        "NULLs, filled forwards",
        f"last_value(tip {{inside}}) {{after}} OVER ({USER} ROWS UNBOUNDED PRECEDING)",
        col("tip").forward_fill().over("user_id", order_by="ts"),
    ),
    window(
        "NULLs in an average",
        f"avg(tip) OVER ({USER} ROWS 6 PRECEDING)",
        col("tip").rolling_mean(7, min_samples=1).over("user_id", order_by="ts"),
    ),
    window(
        "Doubles as order key",
        "rank() OVER (PARTITION BY user_id ORDER BY score)",
        col("score").rank("min").over("user_id"),
    ),
    window("Doubles in one partition", "rank() OVER (ORDER BY score)", col("score").rank("min")),
    window("Sorted input", f"amount - lag(amount) OVER ({USER})", change("amount", "user_id"), presorted=True),
]


def checksum(query: Query, dialect: str) -> str:
    """Spark writes IGNORE NULLS after the call's parentheses, and DuckDB inside them."""
    inside, after = ("IGNORE NULLS", "") if dialect == "duckdb" else ("", "IGNORE NULLS")
    return f"SELECT sum(CAST(w AS DOUBLE)) FROM ({query.sql.format(inside=inside, after=after)}) q"

"""Whole jobs from file to file, with text keys, dates and money: eight that people run, in all three engines."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl

col = pl.col
SPENT = col("price") * col("qty")
BY_TIME = "PARTITION BY customer ORDER BY placed"


@dataclass
class Job:
    name: str
    source: str
    target: str
    # Each has a column `w`, by which the three results are compared.
    sql: str
    polars: Callable[[pl.LazyFrame, pl.LazyFrame], pl.LazyFrame]


def latest(orders: pl.LazyFrame, _: pl.LazyFrame) -> pl.LazyFrame:
    return orders.filter(col("placed").max().over("customer") == col("placed")).with_columns(w="qty")


def running(orders: pl.LazyFrame, _: pl.LazyFrame) -> pl.LazyFrame:
    return orders.with_columns(w=col("qty").cum_sum().over("customer", order_by="placed"))


def previous(orders: pl.LazyFrame, _: pl.LazyFrame) -> pl.LazyFrame:
    return orders.with_columns(w=col("qty").shift(1).over("customer", order_by="placed"))


def share(orders: pl.LazyFrame, _: pl.LazyFrame) -> pl.LazyFrame:
    spent = SPENT.cast(pl.Float64)
    return orders.select("id", w=(spent * 100 / spent.sum().over("customer")).round(2))


def monthly(orders: pl.LazyFrame, _: pl.LazyFrame) -> pl.LazyFrame:
    months = orders.group_by("product", month=col("placed").dt.truncate("1mo")).agg(spent=SPENT.sum())
    return months.select("product", "month", w=col("spent").diff().over("product", order_by="month"))


def top_three(orders: pl.LazyFrame, customers: pl.LazyFrame) -> pl.LazyFrame:
    sold = orders.join(customers, on="customer").group_by("city", "product").agg(w=pl.sum("qty"))
    return sold.filter(col("w").rank("min", descending=True).over("city") < 4)


def tidied(orders: pl.LazyFrame, _: pl.LazyFrame) -> pl.LazyFrame:
    keys = [col("product").str.strip_chars().str.to_lowercase(), col("customer").str.head(2)]
    return orders.select("id", w=pl.len().over(keys))


def streaks(orders: pl.LazyFrame, _: pl.LazyFrame) -> pl.LazyFrame:
    days = orders.select("customer", day=col("placed").dt.date()).unique()
    start = col("day").cast(pl.Int32) - col("day").rank("ordinal").over("customer")
    runs = days.with_columns(start=start).group_by("customer", "start").agg(since=pl.min("day"), w=pl.len())
    return runs.drop("start")


JOBS = [
    Job(
        "Latest order, CSV to CSV",
        "csv",
        "csv",
        f"SELECT *, qty AS w FROM orders QUALIFY row_number() OVER ({BY_TIME} DESC) = 1",
        latest,
    ),
    Job("Running total, CSV to CSV", "csv", "csv", f"SELECT *, sum(qty) OVER ({BY_TIME}) AS w FROM orders", running),
    Job("Previous order", "parquet", "parquet", f"SELECT *, lag(qty) OVER ({BY_TIME}) AS w FROM orders", previous),
    Job(
        "Share of money",
        "parquet",
        "parquet",
        "SELECT id, round(100 * price * qty / sum(price * qty) OVER (PARTITION BY customer), 2) AS w FROM orders",
        share,
    ),
    Job(
        "Change by month",
        "parquet",
        "csv",
        """WITH months AS (SELECT product, date_trunc('month', placed) AS month, sum(price * qty) AS spent
                           FROM orders GROUP BY 1, 2)
        SELECT product, month, spent - lag(spent) OVER (PARTITION BY product ORDER BY month) AS w FROM months""",
        monthly,
    ),
    Job(
        "Top three after a join",
        "parquet",
        "csv",
        """WITH sold AS (SELECT city, product, sum(qty) AS w FROM orders JOIN customers USING (customer) GROUP BY 1, 2)
        SELECT * FROM sold QUALIFY rank() OVER (PARTITION BY city ORDER BY w DESC) < 4""",
        top_three,
    ),
    Job(
        "Count by tidied keys",
        "parquet",
        "parquet",
        "SELECT id, count(*) OVER (PARTITION BY lower(trim(product)), substring(customer, 1, 2)) AS w FROM orders",
        tidied,
    ),
    Job(
        "Streaks of days",
        "parquet",
        "parquet",
        """WITH days AS (SELECT DISTINCT customer, CAST(placed AS DATE) AS day FROM orders),
        runs AS (SELECT *, day - CAST(row_number() OVER (PARTITION BY customer ORDER BY day) AS INT) AS start FROM days)
        SELECT customer, min(day) AS since, count(*) AS w FROM runs GROUP BY customer, start""",
        streaks,
    ),
]

# Each is what a window replaces, with the number of rows.
WITHOUT_WINDOWS = [
    (
        "A self-join for a sum of three rows",
        10_000,
        "SELECT a.id, sum(b.id) FROM range(@) a JOIN range(@) b ON b.id BETWEEN a.id - 2 AND a.id GROUP BY a.id",
    ),
    (
        "NOT EXISTS for the end of a run",
        100_000,
        "SELECT id FROM range(@) a WHERE NOT EXISTS (SELECT 1 FROM range(@) b WHERE b.id = a.id + 1)",
    ),
]


def write_tables(folder: Path, rows: int) -> Path:
    """Gives the folder with the orders and their customers. Each has about a hundred, over a year, in no order."""
    own = folder / f"orders-{rows}"
    if own.exists():
        return own
    own.mkdir()
    people, seconds = max(1, rows // 100), max(1, 30_000_000 // rows)
    tables = {
        "customers": f"SELECT md5(range::TEXT) AS customer, 'City ' || range % 300 AS city FROM range({people})",
        "orders": f"""SELECT range AS id, md5((hash(range, 'who') % {people})::TEXT) AS customer,
            'Product ' || hash(range, 'what') % 500 AS product,
            TIMESTAMP '2025-01-01' + to_seconds(range * {seconds}) AS placed,
            (hash(range, 'qty') % 9 + 1)::INT AS qty, ((hash(range, 'price') % 100000 + 1) / 100)::DECIMAL(10, 2) AS price
            FROM range({rows}) ORDER BY hash(range)""",
    }
    for name, query in tables.items():
        duckdb.execute(f"COPY ({query}) TO '{own}/{name}.parquet'")
    duckdb.read_parquet(str(own / "orders.parquet")).write_csv(str(own / "orders.csv"))
    return own


def command(binary: str, job: Job, tables: Path, target: Path) -> list[str]:
    orders, customers = tables / f"orders.{job.source}", tables / "customers.parquet"
    return [binary, "run", "--table", str(orders), "--table", str(customers), "--output", str(target), "-e", job.sql]


def run_duckdb(job: Job, tables: Path, target: Path) -> None:
    duckdb.sql(f"CREATE OR REPLACE VIEW orders AS FROM '{tables}/orders.{job.source}'")
    duckdb.sql(f"CREATE OR REPLACE VIEW customers AS FROM '{tables}/customers.parquet'")
    duckdb.sql(f"COPY ({job.sql}) TO '{target}'")


def run_polars(job: Job, tables: Path, target: Path) -> None:
    path = tables / f"orders.{job.source}"
    orders = pl.scan_csv(path, try_parse_dates=True) if job.source == "csv" else pl.scan_parquet(path)
    result = job.polars(orders, pl.scan_parquet(tables / "customers.parquet"))
    if job.target == "csv":
        result.sink_csv(target)
    else:
        result.sink_parquet(target)


def checksum(target: Path) -> float:
    rows, total = duckdb.execute(f"SELECT count(*), sum(abs(w::DOUBLE)) FROM '{target}'").fetchall()[0]
    return float(rows + total)

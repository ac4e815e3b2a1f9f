#!/usr/bin/env python3
"""Run a command while a Spark Connect server listens on loopback, as the tests in tests/it/spark.rs need.

The command gets the server's address in FRAMEWALK_TEST_REMOTE, and this Python in PYSPARK_PYTHON. The server works in
a temporary folder of its own. It has the catalog tables `shop.visits`, `salaries` and `blobs`, and the rows of the
first also at the relative path `visits.parquet`, which therefore only it can read.

Needs Java 17 and `pip install 'pyspark[connect]==4.3.0'`.
"""

import argparse
import contextlib
import os
import socket
import subprocess
import sys
import tempfile

from pyspark.sql import SparkSession

LOOPBACK = "127.0.0.1"
TABLES = [
    "CREATE DATABASE shop",
    (
        "CREATE TABLE shop.visits USING parquet AS "
        "SELECT * FROM VALUES ('Ada', 1, 10), ('Ada', 2, 30), ('Bo', 1, 5) AS t(who, day, spent)"
    ),
    "CREATE TABLE salaries USING parquet AS SELECT 'of the cluster' AS origin",
    "CREATE TABLE blobs USING parquet AS SELECT X'00' AS bytes",
]


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def server(port: int) -> SparkSession:
    os.environ["SPARK_LOCAL_IP"] = LOOPBACK
    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.plugins", "org.apache.spark.sql.connect.SparkConnectPlugin")
        .config("spark.connect.grpc.binding.address", LOOPBACK)
        .config("spark.connect.grpc.binding.port", port)
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", 2)
        # Not UTC, so that a client which leaves it alone gets other timestamps.
        .config("spark.sql.session.timeZone", "Asia/Tokyo")
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("OFF")
    return spark


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", metavar="COMMAND", nargs=argparse.PARSER)
    command, port = parser.parse_args().command, free_port()
    environment = os.environ | {"FRAMEWALK_TEST_REMOTE": f"sc://{LOOPBACK}:{port}", "PYSPARK_PYTHON": sys.executable}
    with tempfile.TemporaryDirectory() as folder:
        with contextlib.chdir(folder):
            spark = server(port)
        with spark:
            for statement in TABLES:
                spark.sql(statement)
            spark.table("shop.visits").write.parquet("visits.parquet")
            return subprocess.run(command, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())

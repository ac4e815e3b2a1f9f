"""The PySpark end of `framewalk run --engine spark`.

Each line of standard input is a request, `{"do": METHOD, ...arguments}`, for a method of `Driver`. Each gets one line
in reply: `{"ok": ...}` or `{"error": {"condition", "message"}}`. No part of a request is ever run as Python.
"""

from __future__ import annotations

import json
import os
import queue
import re
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TextIO

try:
    from pyspark.sql import Column, DataFrame, SparkSession
    from pyspark.sql import functions as F
    from pyspark.sql import types as T

    IMPORT_ERROR = None
except ImportError as error:
    IMPORT_ERROR = f"{sys.executable}: {error}"

CONNECT_SECONDS = 15
# The first characters of text that a spreadsheet would run as a formula.
FORMULA = r"(?U)^(?=[\t\r]|\s*[=+\-@])"
# The rows of a partition have these bits of `monotonically_increasing_id` to themselves.
ROW_BITS = (1 << 33) - 1


class Refusal(Exception):
    """A condition that framewalk has words for, and a message."""


def described(name: str, kind: T.DataType, nullable: bool) -> dict[str, object]:
    shape: dict[str, object]
    if isinstance(kind, T.ArrayType):
        shape = {"array": described("element", kind.elementType, kind.containsNull)}
    elif isinstance(kind, T.MapType):
        entry = [described("key", kind.keyType, False), described("value", kind.valueType, kind.valueContainsNull)]
        shape = {"map": entry}
    elif isinstance(kind, T.StructType):
        shape = {"struct": fields(kind)}
    else:
        shape = {"named": kind.simpleString()}
    return {"name": name, "type": shape, "nullable": nullable}


def fields(schema: T.StructType) -> list[dict[str, object]]:
    return [described(field.name, field.dataType, field.nullable) for field in schema.fields]


def encoded(column: Column, kind: T.DataType) -> Column:
    """The value as framewalk stores it. Python's own types lack months and far years, and follow the local clock."""
    if isinstance(kind, T.ArrayType):
        return F.transform(column, lambda element: encoded(element, kind.elementType))
    if isinstance(kind, T.MapType):
        entry = T.StructType([T.StructField("key", kind.keyType), T.StructField("value", kind.valueType)])
        return encoded(F.map_entries(column), T.ArrayType(entry))
    if isinstance(kind, T.StructType):
        plain = T.StructType([T.StructField(f"_{at}", field.dataType) for at, field in enumerate(kind.fields)])
        parts = [encoded(column.cast(plain)[field.name], field.dataType).alias(field.name) for field in plain.fields]
        return F.when(column.isNotNull(), F.struct(*parts))
    if isinstance(kind, T.DateType):
        return F.unix_date(column)
    if isinstance(kind, (T.TimestampType, T.TimestampNTZType)):
        return F.unix_micros(column.cast("timestamp"))
    if isinstance(kind, T.YearMonthIntervalType):
        return column.cast("interval month").cast("bigint")
    if isinstance(kind, T.DayTimeIntervalType):
        return (column.cast("interval second").cast("decimal(19,6)") * 1_000_000).cast("bigint")
    return column


def spelt(value: object) -> object:
    """Fractions travel as text, since JSON has no NaN and no 38 digits."""
    if isinstance(value, (list, tuple)):
        return [spelt(item) for item in value]
    return value if value is None or isinstance(value, (int, str)) else str(value)


def numbered(frame: DataFrame) -> list[tuple[Column, T.DataType]]:
    """The columns of `by_position(frame)`, each with its type."""
    return [(F.col(f"_{at}"), field.dataType) for at, field in enumerate(frame.schema.fields)]


def by_position(frame: DataFrame) -> DataFrame:
    return frame.toDF(*(f"_{at}" for at in range(len(frame.columns))))


def guarded(text: Column, guard_formulas: bool) -> Column:
    return F.regexp_replace(text, FORMULA, "'") if guard_formulas else text


def quoted(text: Column, is_special: Column, width: int) -> Column:
    """As in `store/to_csv.rs`. Spark's own writer cannot put quotes around "NULL", or around outer spaces."""
    marks = r'[,"\r\n;|\t(]' if width == 1 else r'[,"\r\n]'
    enclosed = F.concat(F.lit('"'), F.replace(text, F.lit('"'), F.lit('""')), F.lit('"'))
    return F.when(is_special | text.rlike(rf"(?U)\A\z|\A\s|\s\z|{marks}"), enclosed).otherwise(text)


def connect(remote: str) -> SparkSession:
    try:
        from pyspark.sql.connect.client import core
    except ImportError as error:
        raise Refusal("NO_CONNECT", str(error)) from error
    import grpc

    # The client would try again in silence for ten minutes.
    builder: Any = getattr(core, "DefaultChannelBuilder", core.ChannelBuilder)
    address = builder(remote)
    with address.toChannel() as channel:
        try:
            grpc.channel_ready_future(channel).result(timeout=CONNECT_SECONDS)
        except grpc.FutureTimeoutError as error:
            raise Refusal("NO_SERVER", address.endpoint) from error
    return SparkSession.builder.remote(remote).getOrCreate()


def launch(master: str) -> SparkSession:
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=os.path.join(home, "bin") if home else None):
        raise Refusal("NO_JAVA", f"JAVA_HOME is {home}, which has no bin/java" if home else "java is not on the PATH")
    os.environ.pop("SPARK_REMOTE", None)
    builder = SparkSession.builder.appName("framewalk").master(master).config("spark.ui.showConsoleProgress", "false")
    if is_local(master):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        builder = builder.config("spark.ui.enabled", "false")
    return builder.getOrCreate()


def is_local(master: str | None) -> bool:
    return master is not None and master.split("[")[0] == "local"


class Driver:
    def __init__(self) -> None:
        self.session: SparkSession | None = None
        self.master: str | None = None
        self.frames: list[DataFrame] = []

    @property
    def spark(self) -> SparkSession:
        assert self.session is not None, "the first request is `start`"
        return self.session

    def start(self, url: str, is_remote: bool) -> str:
        if IMPORT_ERROR:
            raise Refusal("NO_PYSPARK", IMPORT_ERROR)
        self.master = None if is_remote else url
        self.session = connect(url) if is_remote else launch(url)
        return self.spark.version

    def configure(self, settings: dict[str, str]) -> None:
        for key, value in settings.items():
            self.spark.conf.set(key, value)

    def keep(self, frame: DataFrame) -> dict[str, object]:
        self.frames.append(frame)
        return {"id": len(self.frames) - 1, "fields": fields(frame.schema)}

    def struct(self, text: str) -> T.StructType:
        kind = self.spark.range(0).select(F.lit(None).cast(text)).schema.fields[0].dataType
        assert isinstance(kind, T.StructType)
        return kind

    def table(self, name: str) -> dict[str, object] | None:
        return self.keep(self.spark.table(name)) if self.spark.catalog.tableExists(name) else None

    def read(self, format: str, paths: list[str], options: dict[str, str], schema: str | None) -> dict[str, object]:
        reader = self.spark.read.format(format).options(**options)
        if schema:
            reader = reader.schema(self.struct(schema))
        # Delta and Iceberg take one path, and no list.
        return self.keep(reader.load(paths[0] if len(paths) == 1 else paths))

    def upload(self, path: str, schema: str) -> dict[str, object]:
        """A Parquet file of this machine, which only a local Spark can be trusted to see."""
        if is_local(self.master):
            return self.keep(self.spark.read.parquet("file:" + path))
        try:
            import pyarrow.parquet
        except ImportError as error:
            raise Refusal("NO_PYARROW", str(error)) from error
        return self.keep(self.spark.createDataFrame(pyarrow.parquet.read_table(path), self.struct(schema)))

    def query(self, sql: str) -> dict[str, object]:
        return self.keep(self.spark.sql(sql))

    def view(self, id: int, name: str, columns: list[str]) -> None:
        self.frames[id].toDF(*columns).createOrReplaceTempView(name)

    def count(self, id: int) -> int:
        return self.frames[id].count()

    def rows(self, id: int, limit: int) -> object:
        frame = self.frames[id]
        cells = [encoded(column, kind).alias(f"_{at}") for at, (column, kind) in enumerate(numbered(frame))]
        return spelt(by_position(frame).select(cells).limit(limit).collect())

    def write(self, id: int, path: str, format: str, options: dict[str, str]) -> None:
        self.frames[id].write.mode("error").format(format).options(**options).save(path)

    def write_csv(
        self, id: int, path: str, options: dict[str, str], guard_formulas: bool, nulls: list[str], totals: list[str]
    ) -> None:
        """Each part file starts with the names."""
        frame = self.frames[id]
        width = len(frame.columns)

        def cell(name: str, column: Column, kind: T.DataType) -> Column:
            if isinstance(kind, T.StringType):
                is_total = F.lower(F.regexp_replace(column, r":+\z", "")).isin(totals)
                return quoted(guarded(column, guard_formulas), column.isin([name, *nulls]) | is_total, width)
            if isinstance(kind, (T.TimestampType, T.TimestampNTZType)):
                return F.when(column.isNotNull(), F.to_csv(F.struct(column), options))
            return quoted(column.cast("string"), F.lit(False), width)

        names = [quoted(guarded(F.lit(name), guard_formulas), F.lit(False), width) for name in frame.columns]
        header = F.concat_ws(",", *names)
        named = zip(frame.columns, numbered(frame), strict=True)
        cells = [F.coalesce(cell(name, *column), F.lit("")) for name, column in named]
        # Readers pass over a row of nothing.
        line = F.regexp_replace(F.concat_ws(",", *cells), r"\A(,*)\z", "NULL$1")
        is_first = F.monotonically_increasing_id().bitwiseAND(ROW_BITS) == 0
        lines = by_position(frame).select(F.concat_ws("\n", F.when(is_first, header), line))
        (self.spark.range(1, numPartitions=1).select(header) if frame.isEmpty() else lines).write.text(path)

    def stop(self) -> None:
        if self.session is not None:
            if self.master is None:
                self.session.interruptAll()
            self.session.stop()


def explained(error: Exception) -> dict[str, str]:
    if isinstance(error, Refusal):
        return {"condition": error.args[0], "message": error.args[1]}
    text = str(getattr(error, "java_exception", error)).strip() or repr(error)
    # gRPC's first line says nothing.
    if call := re.search(r'status = StatusCode\.(\w+)\s+details = "(.*)"', text):
        text = ": ".join(call.groups())
    # Spark puts the name of a condition before its message, and its plan or its stack after it.
    named = re.search(r"\[([A-Z][A-Z_0-9.]+)\] (.*)", text)
    condition, message = named.groups() if named else ("", text.splitlines()[0])
    return {"condition": condition, "message": message.split(" SQLSTATE:")[0]}


def serve(driver: Driver, requests: Iterator[bytes], replies: TextIO) -> None:
    for line in requests:
        try:
            request = json.loads(line)
            reply = json.dumps({"ok": getattr(driver, request.pop("do"))(**request)})
        except Exception as error:
            reply = json.dumps({"error": explained(error)})
        print(reply, file=replies, flush=True)


def main() -> None:
    # Whatever Spark or a library prints must not get among the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    driver = Driver()
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    # This thread only listens, so that a job is stopped as soon as framewalk has gone.
    threading.Thread(target=serve, args=(driver, iter(requests.get, b""), replies), daemon=True).start()
    with suppress(KeyboardInterrupt):
        for line in sys.stdin.buffer:
            requests.put(line)
    with suppress(Exception):
        driver.stop()
    # An interrupted framewalk cannot remove its scratch folder, which may hold copies of tables.
    shutil.rmtree(sys.argv[1], ignore_errors=True)


if __name__ == "__main__":
    main()

"""Record real PostgreSQL's or MySQL's answer to each SQL program, as cases for tests/sql.

usage: record_sql.py postgres|mysql OUT.jsonl INPUT...

An INPUT is a .sql program or a .jsonl of {"id", "program"}. Each statement ends with `;`. A throw-away server runs on a
socket in a temporary folder, under the settings that docs/language.md names. Its programs must be on PATH.
"""

import contextlib
import datetime
import decimal
import json
import math
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import psycopg2
import psycopg2.extensions
import pymysql

Json = dict[str, Any]
ERRORS = (psycopg2.Error, pymysql.Error)
# Neither server runs as root.
AS_USER: Json = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
QUIET: Json = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Postgres:
    comment, quoted = r"--[^\n]*|/\*.*?\*/", r""""[^"]*"|'[^']*'"""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        # Dates, times, intervals and numerics stay as the server prints them.
        oids = (1082, 1083, 1114, 1184, 1186, 1266, 1700)
        as_printed = psycopg2.extensions.new_type(oids, "PRINTED", lambda text, _: text)
        psycopg2.extensions.register_type(as_printed)
        arrays = psycopg2.extensions.new_array_type((1182, 1183, 1115, 1185, 1187, 1231), "PRINTED[]", as_printed)
        psycopg2.extensions.register_type(arrays)
        locale = "--locale=C.UTF-8 --locale-provider=icu --icu-locale=en-US"
        self.install = ["initdb", "-D", f"{folder}/data", *f"-U learner -E UTF8 {locale}".split()]
        settings = "-F -c timezone=UTC -c statement_timeout=10s"
        self.serve = ["postgres", "-D", f"{folder}/data", "-k", folder, "-h", "", *settings.split()]

    def connect(self) -> Any:
        connection = psycopg2.connect(host=self.folder, user="learner", dbname="postgres")
        connection.autocommit = True
        return connection

    def clear(self, cursor: Any) -> None:
        cursor.execute("select quote_ident(datname) from pg_database where not datistemplate and datname <> 'postgres'")
        for (name,) in cursor.fetchall():
            cursor.execute(f"drop database {name}")
        cursor.execute("select oid::regnamespace from pg_namespace where nspname !~ '^(pg_|information_schema)'")
        drops = "".join(f"drop schema {name} cascade;" for (name,) in cursor.fetchall())
        cursor.execute(drops + "create schema public")

    def columns(self, cursor: Any) -> list[Json]:
        names, oids = [column.name for column in cursor.description], [c.type_code for c in cursor.description]
        cursor.execute("select format_type(o, null) from unnest(%s::oid[]) o", (oids,))
        return [{"name": name, "type": kind} for name, (kind,) in zip(names, cursor.fetchall(), strict=True)]

    def refusal(self, error: Any) -> Json:
        return {"error": error.pgcode, "message": error.diag.message_primary}


class MySql:
    comment, quoted = r"(?:--\s|#)[^\n]*|/\*(?!!).*?\*/", r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`"""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.types = dict.fromkeys((1, 2, 3, 8, 9, 13), "int") | {0: "decimal", 246: "decimal", 4: "float"}
        self.types |= {5: "double", 6: "null", 7: "datetime", 12: "datetime", 10: "date", 11: "time", 245: "json"}
        common = ["mysqld", "--no-defaults", f"--datadir={folder}/data", "--lower-case-table-names=1"]
        self.install = [*common, "--initialize-insecure"]
        settings = "--skip-networking --mysqlx=0 --skip-log-bin --default-time-zone=+00:00 --max-execution-time=10000"
        # Some builds have another default than MySQL's own.
        settings += " --character-set-server=utf8mb4 --collation-server=utf8mb4_0900_ai_ci"
        self.serve = [*common, f"--socket={folder}/socket", "--innodb-flush-log-at-trx-commit=0", *settings.split()]

    def connect(self) -> Any:
        readers: Json = {"int": int, "float": float, "double": float}
        numbers: Any = {code: readers[kind] for code, kind in self.types.items() if kind in readers}
        return pymysql.connect(unix_socket=f"{self.folder}/socket", user="root", autocommit=True, conv=numbers)

    def clear(self, cursor: Any) -> None:
        own = "('mysql', 'sys', 'information_schema', 'performance_schema')"
        cursor.execute(f"show databases where `Database` not in {own}")
        drops = [f"drop database `{name}`" for (name,) in cursor.fetchall()]
        fresh = ["set foreign_key_checks = 1", "create database lesson", "use lesson"]
        for statement in ["set foreign_key_checks = 0", *drops, *fresh]:
            cursor.execute(statement)

    def columns(self, cursor: Any) -> list[Json]:
        return [{"name": column[0], "type": self.types.get(column[1], "text")} for column in cursor.description]

    def refusal(self, error: Any) -> Json:
        return {"error": str(error.args[0]), "message": error.args[1][:200]}


Server = Postgres | MySql


def cell(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[str(value)]
    if isinstance(value, decimal.Decimal | datetime.date):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return [cell(item) for item in value] if isinstance(value, list | tuple) else value


def is_ordered(words: str) -> bool:
    while words != (words := re.sub(r"\([^()]*\)", "", words)):
        pass
    return bool(re.search(r"(?i)order\s+by", words))


def run(server: Server, cursor: Any, program: str) -> Json:
    shown = []
    try:
        for statement in re.findall(rf"(?s)(?:{server.comment}|{server.quoted}|[^;])+", program):
            words = re.sub(rf"(?s)({server.comment})|{server.quoted}", lambda m: " " if m[1] else "x", statement)
            if words.strip():
                cursor.execute(statement)
                if cursor.description:
                    rows = cell(cursor.fetchall())
                    shown.append({"columns": server.columns(cursor), "rows": rows, "ordered": is_ordered(words)})
    except ERRORS as error:
        return server.refusal(error)
    return {"expect": shown}


def record(server: Server, program: str) -> Json:
    with contextlib.closing(server.connect()) as connection:
        cursor = connection.cursor()
        server.clear(cursor)
        return run(server, cursor, program)


@contextlib.contextmanager
def started(dialect: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        if AS_USER:
            shutil.chown(folder, "nobody")
        server = Postgres(folder) if dialect == "postgres" else MySql(folder)
        subprocess.run(server.install, check=True, **AS_USER, **QUIET)
        with subprocess.Popen(server.serve, **AS_USER, **QUIET) as process:
            try:
                for _ in range(240):
                    with contextlib.suppress(*ERRORS):
                        server.connect().close()
                        break
                    time.sleep(0.5)
                yield server
            finally:
                process.terminate()


def read(path: pathlib.Path) -> list[Json]:
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    return [{"id": path.stem, "program": path.read_text("utf-8")}]


def main() -> None:
    if len(sys.argv) < 4 or sys.argv[1] not in ("postgres", "mysql"):
        sys.exit(__doc__)
    dialect, target, *inputs = sys.argv[1:]
    cases = [case for name in inputs for case in read(pathlib.Path(name))]
    with started(dialect) as server, open(target, "w", encoding="utf-8") as out:
        for case in cases:
            line = {"id": case["id"], "lang": "sql", "dialect": dialect, "program": case["program"]}
            print(json.dumps(line | record(server, case["program"]), ensure_ascii=False), file=out)


if __name__ == "__main__":
    main()

"""Finds the wheel's binary, and runs its `export`."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from ._error import Error, refusal
from ._tables import read
from ._walk import Walk


def binary() -> str:
    """The one that was installed with this package comes first, since a kernel's PATH often lacks its folder."""
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("framewalk") or []:
            if file.name in ("framewalk", "framewalk.exe") and os.path.isfile(str(file.locate())):
                return os.path.abspath(str(file.locate()))
    if found := shutil.which("framewalk"):
        return found
    raise refusal("the framewalk program is missing", "install the wheel again")


def export(text: str, frames: Mapping[str, object], options: Sequence[str]) -> Walk:
    _check_names(list(frames))
    tables = {name: read(name, frame) for name, frame in frames.items()}
    with tempfile.TemporaryDirectory(prefix="framewalk-") as folder:
        page = Path(folder, "walk.html")
        command = [binary(), "export", "-", f"--output={page}"]
        for number, (name, table) in enumerate(tables.items()):
            path = Path(folder, f"{number}.json")
            path.write_text(table.to_json(), encoding="utf-8")
            command += [f"--table={name}={path}", "--names=keep"]
        done = subprocess.run(
            [*command, *options],
            input=text,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, "NO_COLOR": "1"},
            check=False,
        )
        notes = [f"note: {note}" for table in tables.values() for note in table.notes] + done.stdout.splitlines()
        if done.returncode not in (0, 1, 2):
            notes.append(f"error: framewalk stopped with status {done.returncode}")
        if done.returncode != 0 or not page.exists():
            raise Error("\n".join(notes))
        return Walk(page.read_text(encoding="utf-8"), tuple(notes))


def _check_names(names: list[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if not name.isidentifier():
            raise refusal(f"`{name}` cannot be the name of a table", "use letters, digits and _")
        if (other := seen.setdefault(name.lower(), name)) != name:
            raise refusal(f"`{other}` and `{name}` are one table, since its name ignores letter case", "rename one")

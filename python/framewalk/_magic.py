"""The `%%framewalk` cell."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

from ._error import refusal
from ._names import named
from ._program import export
from ._tables import is_frame
from ._walk import Walk

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def register(shell: InteractiveShell) -> None:
    def framewalk(line: str, cell: str) -> Walk:
        """Steps through the cell's SQL or PySpark. The DataFrames that it names are its tables.

        %%framewalk [--dialect spark|postgres|mysql] [--on TABLE] [--title TEXT]
                    [--window N] [--partition N] [--row N] [--stage STAGE]
        """
        try:
            options = shlex.split(line)
        except ValueError as error:
            raise refusal(f"cannot read the options `{line}`", "close each quote") from error
        frames = {name: value for name, value in shell.user_ns.items() if is_frame(value)}
        names = named(cell, _on(options), frames)
        return export(cell, {name: frames[name] for name in names}, options)

    shell.register_magic_function(framewalk, magic_kind="cell")


def _on(options: list[str]) -> str | None:
    for option, following in zip(options, [*options[1:], None], strict=False):
        if option == "--on":
            return following
        if option.startswith("--on="):
            return option.removeprefix("--on=")
    return None

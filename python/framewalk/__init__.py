"""framewalk in a notebook: `%load_ext framewalk` for the `%%framewalk` cell, or `framewalk.step(text, orders=df)`.

1. `_names` finds the notebook's DataFrames that a cell reads.
2. `_tables` writes each one down, with its types.
3. `_program` runs `framewalk export` on them.
4. `_walk` shows the page in a frame of its own.

Nothing here imports IPython, pandas, Polars or PySpark before the user has.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from ._error import Error
from ._program import export
from ._walk import Walk

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

__all__ = ["Error", "Walk", "load_ipython_extension", "step"]


def step(
    text: str,
    /,
    *,
    dialect: Literal["spark", "postgres", "mysql"] | None = None,
    on: str | None = None,
    title: str | None = None,
    window: int | None = None,
    partition: int | None = None,
    row: int | None = None,
    stage: Literal["input", "partition", "order", "frame", "result"] | None = None,
    **tables: object,
) -> Walk:
    """The walk through a window expression, a SQL query or a PySpark program.

    The options are those of `framewalk export`. Each other keyword names a pandas, Polars or PySpark DataFrame:

        framewalk.step("rank() over (order by amount desc)", orders=df)

    Raises `Error` if the text or a table is refused.
    """
    options = {
        "dialect": dialect,
        "on": on,
        "title": title,
        "window": window,
        "partition": partition,
        "row": row,
        "stage": stage,
    }
    return export(text, tables, [f"--{name}={value}" for name, value in options.items() if value is not None])


def load_ipython_extension(shell: InteractiveShell) -> None:
    """What `%load_ext framewalk` calls."""
    from ._magic import register

    register(shell)

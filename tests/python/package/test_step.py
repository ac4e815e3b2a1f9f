"""`framewalk.step` and `python -m framewalk`. `scripts/check_notebook.py` tries the cell in a real kernel."""

import subprocess
import sys
from importlib import resources
from pathlib import Path
from typing import Any

import framewalk
import polars as pl
import pytest

TOTAL = "sum(amount) over (order by sale_date)"
FRAME = pl.DataFrame({"x": [7]})


def python(*arguments: str) -> subprocess.CompletedProcess[str]:
    """Without a PATH, on which a kernel may not have the binary either."""
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, env={"PATH": ""}, check=False)


def test_the_page_is_that_of_export(tmp_path: Path) -> None:
    page = tmp_path / "walk.html"
    python("-m", "framewalk", "export", "-e", TOTAL, "--row", "0", "--title=-a", "-o", str(page)).check_returncode()
    assert framewalk.step(TOTAL, row=0, title="-a").html == page.read_text(encoding="utf-8")


def test_the_module_exits_as_the_program_does() -> None:
    assert python("-m", "framewalk", "run", "-e", "SELECT nothing").returncode == 1
    assert python("-m", "framewalk", "--nothing").returncode == 2


def test_the_package_is_typed_and_needs_no_other() -> None:
    assert resources.files("framewalk").joinpath("py.typed").is_file()
    modules = python("-c", f"import framewalk, sys; framewalk.step('{TOTAL}'); print(*sys.modules)").stdout.split()
    assert "framewalk" in modules
    assert not {"IPython", "numpy", "pandas", "polars", "pyarrow", "pyspark"} & set(modules)


def test_a_table_wins_over_a_sample_in_each_dialect() -> None:
    query = "SELECT x / 2 FROM sales"
    assert ">3.5<" in framewalk.step(query, sales=FRAME).html
    assert ">3.5000<" in framewalk.step(query, dialect="mysql", sales=FRAME).html


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({}, "error: .*`x`"),
        ({"t": [1]}, "`t` is of the type list"),
        ({"t": pl.DataFrame()}, "`t` has no columns"),
        ({"t": FRAME, "T": FRAME}, "`t` and `T` are one table"),
        ({"a=b": FRAME}, "cannot be the name of a table"),
        ({"dialect": "oracle"}, "possible values: spark, postgres, mysql"),
    ],
)
def test_refusals(tables: dict[str, Any], message: str) -> None:
    with pytest.raises(framewalk.Error, match=message):
        framewalk.step("rank() over (order by x)", **tables)

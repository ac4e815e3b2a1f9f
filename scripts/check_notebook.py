"""Runs a notebook through a real kernel, saves it, and steps through its outputs in Chromium.

Usage: python scripts/check_notebook.py
It needs `chromium` and `java` on the PATH, the wheel, and
`pip install playwright ipykernel nbclient nbconvert pandas polars pyspark`.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from playwright.sync_api import Page, expect, sync_playwright

from check_page import MARKUP, NAME, QUIET, opened

TEXTS = [*MARKUP[:2], '"></iframe><img src=x onerror=ran=1>&amp;']
SET_UP = f"""%load_ext framewalk
import framewalk, pandas, polars
from pyspark.sql import SparkSession

spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
sales = pandas.DataFrame({{{NAME!r}: {TEXTS!r}, "day": [1, 1, 2], "amount": [10, 20, 40]}})
visits = spark.sql("SELECT * FROM VALUES (1, 1.50), (2, 2.25) AS t(day, spent)")
small = polars.DataFrame({{"n": [7, 8]}})
amount = huge = spark.range(10**15)"""
# Each with its first row's result. The first has a DataFrame named like a sample, and a column named like `amount`.
WALKS = {
    "%%framewalk\nSELECT *, sum(amount) OVER (ORDER BY day) AS total FROM sales": "30",
    "%%framewalk\nvisits.withColumn('next', F.lead('spent').over(Window.orderBy('day'))).show()": "2.25",
    "%%framewalk --dialect mysql --on small\navg(n) over ()": "7.5000",
    "framewalk.step('sum(n) over ()', t=small)": "15",
}
REFUSALS = {
    "%%framewalk\nSELECT * FROM huge": "error: `huge` has more than 60 rows",
    "%%framewalk\nSELECT nothing FROM updates": "error: ",
    "%%framewalk --dialect oracle\nSELECT 1": "error: invalid value 'oracle'",
    "framewalk.step('SELECT nothing')": "error: ",
}


def saved_and_converted(folder: Path) -> Path:
    notebooks: Any = nbformat
    path = folder / "walks.ipynb"
    cells = [notebooks.v4.new_code_cell(text) for text in [SET_UP, *WALKS]]
    cells += [notebooks.v4.new_code_cell(text, metadata={"tags": ["raises-exception"]}) for text in REFUSALS]
    notebooks.write(notebooks.v4.new_notebook(cells=cells), path)

    # The kernel is this Python's, whatever the user has set up.
    environment = os.environ | {"JUPYTER_DATA_DIR": str(folder), "IPYTHONDIR": str(folder)}
    environment |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    for options in [["--execute", "--inplace"], ["--to=html", "--template=basic"]]:
        command = [sys.executable, "-m", "nbconvert", "--log-level=WARN", *options, str(path)]
        subprocess.run(command, env=environment, cwd=folder, check=True)

    for cell in notebooks.read(path, as_version=4).cells[-len(REFUSALS) :]:
        (error,) = (output for output in cell.outputs if output.output_type == "error")
        assert error.traceback[0].startswith(REFUSALS[cell.source]), error
        assert error.traceback == error.evalue.splitlines(), error
    return path.with_suffix(".html")


def check_walks(page: Page) -> None:
    frames = page.locator("iframe")
    expect(frames).to_have_count(len(WALKS))
    for element, result in zip(frames.all(), WALKS.values(), strict=True):
        walk = element.content_frame
        # Stepping through the earlier ones has not moved it.
        expect(walk.locator(".count")).to_contain_text("Step 1 of")
        # A frame takes its height as it scrolls into view, and a click can then land beside its button.
        walk.get_by_role("button", name="3 Order").press("Enter")
        walk.get_by_role("button", name="Next").press("Enter")
        expect(walk.locator(".slide:visible .current")).to_have_text(result)

    first = frames.first.content_frame
    slide = first.locator(".slide:visible")
    expect(slide.locator(".pitfall")).to_contain_text("Tied rows share one sum")
    for text in TEXTS:
        expect(slide.get_by_role("cell", name=text, exact=True)).to_be_visible()
    expect(page.locator(".framewalk pre").first).to_have_text(
        f"sales has 3 rows: {NAME} string, day bigint, amount bigint"
    )
    slide.click()
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    expect(slide.locator(".current")).to_have_text("70")

    for frame in page.frames:
        assert frame.evaluate("window.ran") is None
    for frame in page.frames[1:]:
        frame.frame_element().scroll_into_view_if_needed()
        frame.wait_for_function("() => innerHeight >= document.body.offsetHeight && innerHeight !== 600")
        assert frame.evaluate("innerHeight - document.body.offsetHeight") < 200


def main() -> None:
    chromium = shutil.which("chromium")
    if len(sys.argv) != 1 or chromium is None:
        sys.exit(__doc__)
    faults: list[str] = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = saved_and_converted(Path(folder))
        check_walks(opened(playwright.chromium.launch(executable_path=chromium, args=QUIET), path, faults))
    assert not faults, faults
    print("The notebook's walks work in Chromium.")


if __name__ == "__main__":
    main()

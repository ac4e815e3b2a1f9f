#!/usr/bin/env python3
"""Write tests/files/book.xlsx, whose sheets the tests read. Needs `pip install openpyxl`."""

from datetime import date, datetime, time, timedelta
from pathlib import Path

from openpyxl import Workbook  # type: ignore[import-untyped]

SHEETS: dict[str, list[list[object]]] = {
    "Cover": [["Sales of 2026"]],
    "Sales": [
        [None, "Sales by rep"],
        [],
        [None, "Rep", "Sale Date", "Amount", "Zip"],
        [None, "Zoë", date(2026, 1, 31), 1234.5, "01234"],
        [],
        [None, "Ben", "3 Feb 2026", "#N/A", 98765],
        [None, "Total", None, 1234.5],
    ],
    "Kinds": [
        ["at", "clock", "taken", "ok", "share"],
        [datetime(2026, 1, 31, 9, 30), time(9, 30), timedelta(hours=26), True, 1.234],
        [datetime(2026, 2, 1), None, None, False, "2,5"],
    ],
    "Formulas": [["a", "twice"], [1, 2], [2, "=A3*2"]],
}


def main() -> None:
    book = Workbook()
    book.remove(book.active)
    book.properties.creator = None
    for name, rows in SHEETS.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(Path(__file__).resolve().parent.parent / "tests" / "files" / "book.xlsx")


if __name__ == "__main__":
    main()

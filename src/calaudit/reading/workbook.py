"""Spreadsheet workbooks: finding the sheet, and the table on it."""

import io
from collections.abc import Sequence

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from ..errors import InputError
from .cells import as_text
from .header import find_header, name_key, score

MAX_CELLS = 20_000_000


def read_workbook(data: bytes, name: str, wanted: Sequence[str], sheet: str | None) -> pd.DataFrame:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [t for t in book.sheet_names if sheet is None or name_key(t) == name_key(sheet)]
        grids = {title: _grid(book, title, name) for title in titles}
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}.") from None
    found = []
    for title, rows in grids.items():
        if rows:
            above = find_header(rows, wanted)
            numbers = range(above + 2, len(rows) + 1)
            frame = pd.DataFrame(rows[above + 1 :], numbers, rows[above], dtype="str")
            found.append((score(rows[above], wanted), title, frame))
    if not found:
        missing = f"no filled sheet {sheet!r}" if sheet else "no filled sheet"
        raise InputError(f"{name} has {missing}. Its sheets are: {', '.join(book.sheet_names)}.")
    whole = [title for (named, _), title, _ in found if wanted and named == len(wanted)]
    if len(whole) > 1:
        raise InputError(
            f"{name} has these columns on several sheets: {', '.join(whole)}. "
            "Choose one with --sheet."
        )
    return max(found, key=lambda entry: entry[0])[2]


def _grid(book: CalamineWorkbook, title: str, name: str) -> list[list[str]]:
    """A sheet's cells as text. A cell that is merged down a column belongs to each of its rows."""
    merged = not name.lower().endswith(".ods")  # The library cannot list them in this format.
    sheet = book.get_sheet_by_name(title, load_merged_cells=merged)
    if (sheet.total_height + 1) * (sheet.total_width + 1) > MAX_CELLS:
        raise InputError(f"{name} has a sheet of over {MAX_CELLS:,} cells. Save it as CSV.")
    rows = [[as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in (merged and sheet.merged_cell_ranges) or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows

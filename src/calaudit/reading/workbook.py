"""Spreadsheet workbooks: finding the sheet, and the table on it."""

import html
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError

from ..errors import InputError
from .cells import as_text
from .header import filled, find_header, from_grid, name_key, named

MAX_CELLS = 20_000_000
# A formula that no spreadsheet has yet worked out. One that gave empty text is marked t="str".
UNWORKED = re.compile(
    rb'<c(?![^>]* t="str")[^>]* r="([A-Z]+)(\d+)"[^>]*><f[^>]*?(?:/>|>([^<]*)</f>)'
    rb"(?:<v ?/>|<v></v>)?</c>"
)


def read_workbook(data: bytes, name: str, wanted: Sequence[str], sheet: str | None) -> pd.DataFrame:
    """Read the table on the sheet that holds the wanted columns."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [t for t in book.sheet_names if sheet is None or name_key(t) == name_key(sheet)]
        grids = {title: rows for title in titles if (rows := _grid(book, title, name))}
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}.") from None
    if not grids:
        missing = f"no filled sheet {sheet!r}" if sheet else "no filled sheet"
        raise InputError(f"{name} has {missing}. Its sheets are: {', '.join(book.sheet_names)}.")
    headers = {title: rows[find_header(rows, wanted)] for title, rows in grids.items()}
    whole = [title for title in grids if wanted and named(headers[title], wanted) == len(wanted)]
    if len(whole) > 1:
        raise InputError(
            f"{name} has these columns on several sheets: {', '.join(whole)}. "
            "Choose one with --sheet."
        )
    title = max(grids, key=lambda t: (named(headers[t], wanted), filled(headers[t])))
    rows = grids[title]
    for row, column, formula in _unworked(data, title):
        rows += [[] for _ in range(len(rows), row + 1)]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = formula
    return from_grid(rows, wanted, name)


def _grid(book: CalamineWorkbook, title: str, name: str) -> list[list[str]]:
    """Read a sheet's cells as text. A cell merged down a column belongs to each of its rows."""
    merged = not name.lower().endswith(".ods")  # The library cannot list them in this format.
    sheet = book.get_sheet_by_name(title, load_merged_cells=merged)
    if (sheet.total_height + 1) * (sheet.total_width + 1) > MAX_CELLS:
        raise InputError(f"{name} has a sheet of over {MAX_CELLS:,} cells. Save it as CSV.")
    rows = [
        [cell.value if isinstance(cell, CellError) else as_text(cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    for (top, left), (bottom, _) in (merged and sheet.merged_cell_ranges) or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _unworked(data: bytes, title: str) -> Iterator[tuple[int, int, str]]:
    """Find each formula with no stored value, which would pass as blank: its row, column, text."""
    try:
        book = zipfile.ZipFile(io.BytesIO(data))
        sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        sheet = next(sheet.attrib for sheet in sheets if sheet.get("name") == title)
        link = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
        target = next(found.attrib["Target"] for found in links if found.get("Id") == link)
        text = book.read("xl/" + target.removeprefix("/xl/"))
    except (zipfile.BadZipFile, KeyError):  # The other formats always store the values.
        return
    for letters, row, formula in UNWORKED.findall(text):
        column = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
        yield int(row) - 1, column - 1, "=" + html.unescape(formula.decode())

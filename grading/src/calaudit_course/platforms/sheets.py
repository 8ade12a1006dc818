"""Read a Canvas gradebook or a Moodle worksheet, down to who each row is and this assignment."""

import csv
import io
import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from pathlib import Path

from calaudit.errors import InputError
from calaudit.reading.files import MAX_BYTES, decode, read_bytes, spreadsheet_text
from calaudit.reading.header import name_key

from .owners import CANVAS, MOODLE

# An import treats every column as an edit, so no other column is written back.
CANVAS_COLUMNS = (
    "student", "lastname", "firstname", "id", "sis user id", "sis login id", "integration id",
    "root account", "section",
)  # fmt: skip
MOODLE_COLUMNS = (
    "identifier", "full name", "email address", "id number", "username", "group", "grade",
    "maximum grade", "last modified (grade)",
)  # fmt: skip
ASSIGNMENT_NAME = re.compile(r"(?P<title>.*?) ?\((?P<id>\d+)\)")


@dataclass(frozen=True, eq=False)
class Row:
    """One student's row."""

    cells: list[str]
    id: str  # The platform's own.
    aliases: list[str]  # Their logins and student numbers.
    name: str
    out_of: str
    group: str = ""
    locked: bool = False


@dataclass(frozen=True)
class Sheet:
    platform: str
    headings: list[list[str]]  # The rows that are no student's, such as Points Possible.
    rows: list[Row]
    column: int  # Where the marks go.
    kept: list[int]
    separator: str
    encoding: str

    def content(self, filled: list[Row]) -> bytes:
        """Write the headings and the filled rows. An import takes even a blank cell for an edit."""
        grid = self.headings + [row.cells for row in self.rows if row in filled]
        out = io.StringIO()
        lines = [[spreadsheet_text(cells[place]) for place in self.kept] for cells in grid]
        csv.writer(out, delimiter=self.separator).writerows(lines)
        return out.getvalue().encode(self.encoding)


def read_sheet(path: Path, column: str | None) -> Sheet:
    data = read_bytes(path)
    text = decode(data, path.name)
    separator = max(",;\t", key=text.partition("\n")[0].count)
    csv.field_size_limit(MAX_BYTES)  # Moodle puts a student's whole online text in one cell.
    grid = list(filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=separator)))
    header = [name_key(name) for name in grid[0]] if grid else []
    for cells in grid:
        cells += [""] * (len(header) - len(cells))

    identity: tuple[str, ...]
    if {"identifier", "grade", "maximum grade"} <= set(header):
        platform, identity, marks = MOODLE, MOODLE_COLUMNS, header.index("grade")
        rows = [_moodle_row(header, cells) for cells in grid[1:]]
    elif "id" in header and header[0] in ("student", "lastname"):
        possible = _points_possible(grid)
        platform, identity, marks = CANVAS, CANVAS_COLUMNS, _assignment(grid[0], possible, column)
        rows = [_canvas_row(header, cells, possible[marks]) for cells in grid[1:]]
    else:
        raise InputError(
            f"{path.name} is neither a Canvas gradebook (Student, ID, ...) nor a Moodle grading "
            "worksheet (Identifier, Grade, Maximum Grade), with its headings in English."
        )
    kept = sorted({marks, *(header.index(name) for name in identity if name in header)})
    students = [row for row in rows if row.id or row.aliases]
    encoding = "utf-8-sig" if data.startswith(BOM_UTF8) else "utf-8"
    headings = [grid[0], *(row.cells for row in rows if row not in students)]
    return Sheet(platform, headings, students, marks, kept, separator, encoding)


def _cells(header: list[str], cells: list[str], *names: str) -> list[str]:
    """Give those of the named cells that this row has."""
    found = [cells[header.index(name)].strip() for name in names if name in header]
    return list(filter(None, found))


def _moodle_row(header: list[str], cells: list[str]) -> Row:
    return Row(
        cells,
        id=re.sub(r"\D", "", cells[header.index("identifier")]),
        aliases=_cells(header, cells, "id number", "username", "email address"),
        name="".join(_cells(header, cells, "full name")),
        out_of=cells[header.index("maximum grade")],
        group="".join(_cells(header, cells, "group")),
        locked=_cells(header, cells, "grade can be changed") == ["No"],
    )


def _canvas_row(header: list[str], cells: list[str], out_of: str) -> Row:
    return Row(
        cells,
        id=cells[header.index("id")].strip(),
        aliases=_cells(header, cells, "sis user id", "sis login id"),
        name=" ".join(_cells(header, cells, "student", "firstname", "lastname")),
        out_of=out_of,
    )


def _points_possible(grid: list[list[str]]) -> list[str]:
    for cells in grid:
        if name_key(cells[0]) == "points possible":
            return cells
    raise InputError("The sheet has no Points Possible row. Export it from Canvas again.")


def _assignment(header: list[str], possible: list[str], wanted: str | None) -> int:
    """Find the only assignment, or the only one that `wanted` names in whole or else in part."""
    assignments = {
        place: found
        for place, name in enumerate(header)
        if (found := ASSIGNMENT_NAME.fullmatch(name_key(name)))
        and re.search(r"\d", possible[place])
    }
    key = name_key(wanted or "")
    whole = [place for place, found in assignments.items() if key in (found[0], *found.groups())]
    chosen = whole or [place for place, found in assignments.items() if key in found[0]]
    if len(chosen) != 1:
        names = "; ".join(header[place] for place in chosen or assignments) or "none"
        raise InputError(f"Say which one column to fill, with --column. It could be: {names}.")
    return chosen[0]

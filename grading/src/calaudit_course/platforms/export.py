"""Marks as a plain CSV, or filled into the instructor's own Canvas or Moodle sheet."""

import csv
import hashlib
import io
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from calaudit.errors import InputError
from calaudit.reading.files import decode, read_bytes, spreadsheet_text, write_new
from calaudit.reading.header import name_key
from calaudit.show.sheets import csv_text

from ..course import Course
from ..running.results import Standing, Standings

CANVAS_IDS = ("id", "sis user id", "sis login id")


def plain_sheet(found: Standings) -> str:
    def number(value: float | None) -> str:
        return "" if value is None else f"{value:g}"

    rows = [
        {
            "student": own.student,
            "name": own.name,
            "status": own.status,
            "auto_points": number(own.auto_points),
            "auto_max": number(found.auto_max),
            "written_points": number(own.written_points),
            "total": number(own.total),
            "total_max": number(found.total_max),
            "late": "yes" if own.late else "",
            "declared_id": own.declared_id,
            "notes": " ".join(own.notes),
        }
        for own in found.students
    ]
    return csv_text(pd.DataFrame(rows))


@dataclass(frozen=True)
class Row:
    """One student's row of a platform's sheet."""

    cells: list[str]
    ids: list[str]
    out_of: str


@dataclass(frozen=True)
class Filled:
    text: str
    what: str
    left: list[str]  # A line on each student who got no mark.


def fill_sheet(found: Standings, sheet: Path, column: str | None, replace: bool) -> Filled:
    """A copy of the sheet with each final mark filled in."""
    text = decode(read_bytes(sheet), sheet.name)
    separator = max(",;\t", key=text.partition("\n")[0].count)
    grid = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
    header = [name_key(name) for name in (grid[0] if grid else [])]
    for cells in filter(None, grid):
        cells += [""] * (len(header) - len(cells))
    if {"identifier", "grade", "maximum grade"} <= set(header):
        place, rows = _moodle(grid, header)
    elif {"student", "id"} <= set(header):
        place, rows = _canvas(grid, header, column)
    else:
        raise InputError(
            f"{sheet.name} is neither a Canvas gradebook (Student, ID, ...) nor a Moodle grading "
            "worksheet (Identifier, Grade, Maximum Grade), with its headings in English."
        )
    reasons = {
        own.student: _fill(own, rows, place, found.total_max, separator, replace)
        for own in found.students
    }
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows([map(spreadsheet_text, cells) for cells in grid])
    left = [f"{student}: {why}" for student, why in reasons.items() if why]
    handed_in = {student.casefold() for student in reasons}
    left += [f"{r.ids[0]}: no submission" for r in rows if r.ids[0] and handed_in.isdisjoint(r.ids)]
    scale = f", scaling {found.total_max:g} to {rows[0].out_of}" if rows else ""
    return Filled(out.getvalue(), f"Filled in “{grid[0][place]}”{scale}.", left)


def save_export(course: Course, path: Path, text: str) -> None:
    """An earlier export is replaced only if it is still exactly as it was written."""
    ours = (course.load("exports.json") or {"sha256": []})["sha256"]
    data = text.encode("utf-8" if text.isascii() else "utf-8-sig")  # The mark is for Excel.
    write_new(path, data, replaceable=lambda old: hashlib.sha256(old).hexdigest() in ours)
    course.store("exports.json", sha256=sorted({*ours, hashlib.sha256(data).hexdigest()}))


def _fill(
    own: Standing, rows: list[Row], place: int, total_max: float, separator: str, replace: bool
) -> str:
    # The platform's own id comes first, so another student's login cannot be mistaken for it.
    for rank in range(len(rows[0].ids) if rows else 0):
        if matched := [row for row in rows if row.ids[rank] == own.student.casefold()]:
            break
    else:
        return "not in the sheet"
    if len(matched) > 1:
        return "on more than one row of the sheet"
    if own.total is None:
        return own.status
    (row,) = matched
    out_of, existing = _number(row.out_of), row.cells[place].strip()
    if not out_of:
        raise InputError(
            f"The sheet gives the maximum mark as {row.out_of!r}, which is not a number above 0."
        )
    mark = round(own.total / total_max * out_of, 2)
    if existing not in ("", "-") and _number(existing) != mark and not replace:
        return f"the sheet already has {existing}, which was kept. --replace would write {mark:g}"
    row.cells[place] = f"{mark:.2f}".replace(
        ".", "," if "," in row.out_of or separator == ";" else "."
    )
    return ""


def _moodle(grid: list[list[str]], header: list[str]) -> tuple[int, list[Row]]:
    who, most = header.index("identifier"), header.index("maximum grade")
    rows = [Row(cells, [re.sub(r"\D", "", cells[who])], cells[most]) for cells in grid[1:] if cells]
    return header.index("grade"), rows


def _canvas(grid: list[list[str]], header: list[str], column: str | None) -> tuple[int, list[Row]]:
    assignments = [place for place, name in enumerate(header) if re.search(r"\(\d+\)$", name)]
    pattern = re.escape(name_key(column)) if column else r"week[ _-]?12(?!\d)|calaudit"
    chosen = [place for place in assignments if re.search(pattern, header[place])]
    chosen = chosen if chosen or column else assignments
    if len(chosen) != 1:
        names = "; ".join(grid[0][place] for place in assignments) or "none"
        raise InputError(f"Say which column to fill, with --column. The assignments are: {names}.")
    (place,), name = chosen, header.index("student")
    possible = [
        cells[place] for cells in grid if cells and name_key(cells[name]) == "points possible"
    ]
    if not possible:
        raise InputError("The sheet has no Points Possible row. Export it from Canvas again.")
    ids = [header.index(label) for label in CANVAS_IDS if label in header]
    return place, [
        Row(c, [c[i].strip().casefold() for i in ids], possible[0]) for c in grid[1:] if c
    ]


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None

"""Put each final mark into its own student's row of a platform's sheet, or say why not."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from calaudit.errors import InputError
from calaudit.reading.header import name_key

from ..review.standing import Standing, Standings
from .owners import ANONYMOUS, CANVAS, FOLDER, MOODLE
from .sheets import Row, Sheet
from .uploads import Upload


@dataclass(frozen=True)
class Filled:
    rows: list[Row]
    left: list[str]  # A line on each student who got no mark.
    limited: list[str]  # A line on each mark that had to be brought into Moodle's range.


class NoRow(Exception):  # noqa: N818
    """Why a submission cannot be matched with the sheet for certain."""


def fill(sheet: Sheet, found: Standings, uploads: dict[str, Upload], replace: bool) -> Filled:
    matched: list[tuple[Standing, Row]] = []
    rows, left, limited = [], [], []
    for own in found.students:
        upload = uploads.get(own.student) or Upload(own.student, FOLDER, own.student)
        try:
            matched += [(own, row) for row in _rows(sheet, upload)]
        except NoRow as reason:
            left.append(f"{own.student}: {reason}")

    claims = Counter(row for _, row in matched)
    for own, row in matched:
        who = f"{own.student} ({row.name})" if row.group else own.student
        if claims[row] > 1:
            left.append(f"{who}: another submission matches the same row, {row.id}")
            continue
        if own.total is None:
            left.append(f"{who}: {own.status}")
            continue
        out_of = _maximum(row)
        mark = scaled = round(own.total / found.total_max * out_of, 2)
        if sheet.platform == MOODLE:  # It would skip any other mark without a word.
            mark = min(max(scaled, 0), out_of)
        if reason_kept := _kept(row, row.cells[sheet.column].strip(), mark, replace):
            left.append(f"{who}: {reason_kept}")
            continue
        if mark != scaled:
            limited.append(f"{who}: {scaled:g} was written as {mark:g}")
        row.cells[sheet.column] = _written(mark, row, sheet)
        rows.append(row)
    left += [f"{row.id} ({row.name}): no submission" for row in sheet.rows if row not in claims]
    return Filled(rows, left, limited)


def _rows(sheet: Sheet, upload: Upload) -> list[Row]:
    """Find one student's row, or the rows of a Moodle group's members."""
    if upload.user.startswith(ANONYMOUS) and upload.platform == CANVAS:
        raise NoRow("anonymous. Once Canvas shows the names, download and collect again")
    if upload.platform == MOODLE:
        members = [row for row in sheet.rows if _as_in_zip(row.group) == _as_in_zip(upload.name)]
        if members and members[0].group:
            return members

    key = upload.user.casefold()
    rows = [row for row in sheet.rows if row.id == key]
    if upload.platform == FOLDER:  # Its name can be any of the student's ids.
        rows += [row for row in sheet.rows if key in map(str.casefold, row.aliases)]
    if len(set(rows)) != 1:
        raise NoRow("on more than one row of the sheet" if rows else "not in the sheet")
    # A number from Moodle may be a group's, and a number from one platform is nothing on the other.
    certain = upload.platform == FOLDER or upload.platform == sheet.platform == CANVAS
    if not certain and not _same_person(upload.name, rows[0].name):
        raise NoRow(f"the upload is from {upload.name}, but that row is for {rows[0].name}")
    return rows[:1]


def _as_in_zip(group: str) -> str:
    """Spell a name as Moodle's zip does: without some characters, and with no underscore."""
    return name_key(re.sub(r"""[&<>"`|':\\/]""", "", group).replace("_", " "))


def _same_person(uploaded: str, listed: str) -> bool:
    """Compare names. A download may reorder one, drop its accents, or add a login to it."""

    def words(name: str) -> set[str]:
        plain = unicodedata.normalize("NFKD", _as_in_zip(name))
        return set(re.findall(r"\w+", "".join(c for c in plain if not unicodedata.combining(c))))

    ours, theirs = words(uploaded), words(listed)
    if ours == {"participant"}:  # Names were hidden for marking.
        return True
    return bool(theirs) and (ours <= theirs or all(word in "".join(ours) for word in theirs))


def _kept(row: Row, existing: str, mark: float, replace: bool) -> str:
    """Say why the row's cell must stay as it is, if it must."""
    if existing.casefold() in ("ex", "excused"):
        return "excused in the sheet, which was kept"
    if row.locked:
        return "Moodle does not allow this grade to be changed"
    if existing not in ("", "-") and _number(existing) != mark and not replace:
        return f"the sheet already has {existing}, which was kept. --replace would write {mark:g}"
    return ""


def _maximum(row: Row) -> float:
    out_of = _number(row.out_of)
    if not out_of:
        raise InputError(
            f"The sheet gives the maximum mark as {row.out_of!r}, which is not a number above 0."
        )
    return out_of


def _number(text: str) -> float | None:
    """Read a number as Canvas does: the last point or comma is the decimal mark."""
    found = re.fullmatch(r"(?P<whole>\d[\d.,]*?)([.,](?P<part>\d+))?", text.strip())
    return float(f"{re.sub('[.,]', '', found['whole'])}.{found['part'] or 0}") if found else None


def _written(mark: float, row: Row, sheet: Sheet) -> str:
    """Write a mark with the decimal mark that the sheet uses."""
    text = f"{mark:.2f}" if mark == round(mark, 2) else str(mark)
    signs = re.findall("[.,]", row.out_of) or ["," if sheet.separator == ";" else "."]
    return text.replace(".", signs[-1])

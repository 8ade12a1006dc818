"""The marks as a plain CSV, and saving what is exported."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from calaudit.reading.files import check_free, write
from calaudit.show.sheets import csv_text

from ..folder import Course
from ..review.standing import Standings
from ..running.records import sha256


def plain_sheet(found: Standings) -> bytes:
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
    text = csv_text(pd.DataFrame(rows))
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # The mark is for Excel.


def exported(course: Course) -> set[str]:
    """Give the hash of each file that the course has exported, alone or in a zip."""
    return set((course.load("exports.json") or {"sha256": []})["sha256"])


def save_exports(course: Course, files: dict[Path, bytes], in_zips: Iterable[bytes]) -> None:
    """Write all of the files or none. An earlier export is replaced only if it is unedited."""
    ours = exported(course) | set(map(sha256, [*files.values(), *in_zips]))
    for path in files:
        check_free(path, lambda old: sha256(old) in ours)
    course.store("exports.json", sha256=sorted(ours))
    for path, content in files.items():
        write(path, content)

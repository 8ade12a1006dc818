"""Open a course, and first bring it up to date if release 0.1.0 made it.

Only nbgrader_config.py, records/ and course.json change, and each graded notebook gains its
student's id. The gradebook, the sources and the bundle stay as they are.
"""

import hashlib
import json
import re
from pathlib import Path

import nbformat

from calaudit.reading.files import files_under, read_stored, write

from .course import FORMAT, Course
from .running import records
from .running.credit import record_of
from .running.records import Record, Stamps
from .running.template import Template
from .step import cell_name, printed

PRINTED_ID = re.compile(r"Student id: (.*)\nArchive: (variant-\d\d\.csv)")


def open_course(folder: Path) -> Course:
    course = Course.open(folder)
    if _is_old(course.root / "course.json"):
        _migrate(course)
    return course


def _is_old(path: Path) -> bool:
    return not path.is_file() or read_stored(path)["format"] < FORMAT


def _migrate(course: Course) -> None:
    """Each step can be done twice, and course.json goes last, so an interruption does no harm."""
    config = course.root / "nbgrader_config.py"
    write(config, config.read_bytes().replace(b"calaudit.course.layout", b"calaudit_course.course"))
    template = Template(course)
    stamps = Stamps(course, template)
    for student in course.students():
        if _is_old(course.root / "records" / f"{student}.json"):
            _new_record(course, student, template, stamps).store(course, student)
    course.store("course.json", **(course.load("course.json") or {}))


def _new_record(course: Course, student: str, template: Template, stamps: Stamps) -> Record:
    """What was current stays current, so that an upgrade changes no mark."""
    old, data = course.load(f"records/{student}.json") or {}, records.upload(course, student)
    stamp = upload = ""
    if old.get("stamp") == _old_stamp(course, template, student, data):
        stamp, upload = stamps.of(student, data), records.sha256(data)
    path = course.autograded(student)
    if not path.is_file():
        failure = old.get("failure")
        return Record(stamp if failure else "", failure=failure, reason=old.get("reason", ""))
    notebook = nbformat.read(path, 4)
    said = "".join(printed(cell) for cell in notebook.cells if cell_name(cell) == "declared-id")
    ids = [[student_id[:80], archive] for student_id, archive in PRINTED_ID.findall(said)]
    notebook.metadata["calaudit"] = {"declared": ids[:1]}
    write(path, nbformat.writes(notebook))
    return record_of(notebook, stamp, upload)


def _old_stamp(course: Course, template: Template, student: str, data: bytes | None) -> str:
    settings = [template.notebook, "0.1.0", course.config.Run]
    stamp = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode())
    for name, path in files_under(course.source()).items():
        if not name.endswith(".ipynb"):
            stamp.update(name.encode() + path.read_bytes())
    stamp.update((data or b"") + records.hand_in_time(course, student))
    return stamp.hexdigest()

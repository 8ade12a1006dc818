"""What was graded, and from what. This is how a run resumes, and skips what has not changed."""

import hashlib
import json
from importlib.metadata import version
from typing import Any

import nbformat
from nbgrader import utils

from calaudit.errors import InputError
from calaudit.reading.files import files_under

from ..course import NOTEBOOK, Course
from ..step import cell_name
from .failures import MAX_UPLOAD
from .repair import Template


def load(course: Course, student: str) -> dict[str, Any]:
    return course.load(f"records/{student}.json") or {}


def store(course: Course, student: str, record: dict[str, Any]) -> None:
    course.store(f"records/{student}.json", **record)


def upload(course: Course, student: str) -> bytes | None:
    """The student's notebook or, if it was renamed, their only one. Links are ignored."""
    path = course.submitted(student)
    found = [p for p in path.parent.glob("*.ipynb") if p.is_file() and not p.is_symlink()]
    if path not in found and len(found) != 1:
        return None
    with (path if path in found else found[0]).open("rb") as file:
        return file.read(MAX_UPLOAD + 1)


def stamps(course: Course, template: Template) -> dict[str, str]:
    """For each student, a hash of everything that their automatic marks depend on."""
    settings = [template.notebook, version("calaudit"), course.config.Run]
    shared = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode())
    for name, path in files_under(course.source()).items():
        if not name.endswith(".ipynb"):
            shared.update(name.encode() + path.read_bytes())
    found = {}
    for student in course.students():
        own, handed_in = shared.copy(), course.submitted(student).with_name("timestamp.txt")
        own.update(upload(course, student) or b"")
        own.update(handed_in.read_bytes() if handed_in.is_file() else b"")
        found[student] = own.hexdigest()
    return found


def is_current(course: Course, student: str, stamp: str) -> bool:
    record = load(course, student)
    if record.get("stamp") != stamp or record["failure"] == "error":
        return False
    return bool(record["failure"]) or course.autograded(student).is_file()


def check_released(course: Course, template: Template) -> None:
    """Refuse to grade with old tests after the source notebook has been edited."""

    def tests(cells: list) -> dict:
        graded = [cell for cell in cells if utils.is_grade(cell)]
        return {
            cell_name(c): (c.metadata.nbgrader.points, "" if utils.is_solution(c) else c.source)
            for c in graded
        }

    source = nbformat.read(course.source() / f"{NOTEBOOK}.ipynb", 4)
    if tests(source.cells) != tests(template.notebook.cells):
        raise InputError(
            "The tests in source/ have changed since they were released. "
            f"First run: calaudit course bundle {course.root}"
        )

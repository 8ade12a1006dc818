"""What was graded, and from what. Content decides whether a mark is current, not file times."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import Grade, Gradebook, SubmittedNotebook
from sqlalchemy.orm import selectinload

from calaudit.errors import InputError
from calaudit.reading.files import files_under

from ..authoring.bundle import course_wheel
from ..course import ASSIGNMENT, NOTEBOOK, Course
from ..step import cell_name, is_written
from .failures import MAX_UPLOAD
from .limits import Run
from .template import Attachments, Template


class Declared(NamedTuple):
    student_id: str
    archive: str  # Such as "variant-03.csv".


@dataclass(frozen=True)
class Answer:
    """What a manual mark is given for: a written answer, or the code that a test tried."""

    text: str
    attachments: Attachments
    archive: str

    @property
    def digest(self) -> str:
        return sha256([self.text.split(), self.attachments, self.archive])[:16]


@dataclass(frozen=True)
class Earlier(Answer):
    """An answer that has since changed, with what its marker gave it."""

    mark: float | None
    comment: str


@dataclass
class Record:
    """One student's last run. After a failed run, the answers are still those of the one before."""

    stamp: str = ""
    upload: str = ""  # A hash of the notebook that the answers came from.
    failure: str | None = None
    reason: str = ""
    student_id: str = ""
    scores: dict[str, float | None] = field(default_factory=dict)
    misconceptions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    answers: dict[str, Answer] = field(default_factory=dict)
    earlier: dict[str, Earlier] = field(default_factory=dict)
    asides: str = ""  # The student's prose that is in no answer, such as comments in code.

    @classmethod
    def load(cls, course: Course, student: str) -> Self:
        stored = course.load(f"records/{student}.json") or {}
        answers = {name: Answer(**own) for name, own in stored.pop("answers", {}).items()}
        earlier = {name: Earlier(**own) for name, own in stored.pop("earlier", {}).items()}
        return cls(**stored, answers=answers, earlier=earlier)

    def store(self, course: Course, student: str) -> None:
        course.store(f"records/{student}.json", **asdict(self))

    def is_current(self, stamp: str, entry: SubmittedNotebook | None, graded: Path) -> bool:
        """Is it for this very submission, and are its notebook and its marks still in place?"""
        if self.stamp != stamp or self.failure:
            return self.stamp == stamp
        grades = entry.grades if entry else []
        saved = {grade.name: grade.auto_score for grade in grades if grade.name in self.scores}
        return saved == self.scores and graded.is_file()


def gradebook_entries(book: Gradebook) -> dict[str, SubmittedNotebook]:
    """Each student's marks. Loading them together is many times faster than one by one."""
    found = (
        book.db.query(SubmittedNotebook)
        .filter_by(notebook=book.find_notebook(NOTEBOOK, ASSIGNMENT))
        .options(selectinload(SubmittedNotebook.assignment))
        .options(selectinload(SubmittedNotebook.grades).selectinload(Grade.cell))
    )
    return {entry.assignment.student_id: entry for entry in found}


def declared(notebook: NotebookNode) -> Declared | None:
    """The id with which a graded notebook ran, and the archive that it picked."""
    found = notebook.metadata.get("calaudit", {}).get("declared")
    return Declared(*found[0]) if found else None


def answer_in(notebook: NotebookNode, name: str) -> Answer:
    """For a test, this is the student's code between it and the graded cell above it."""
    archive = found.archive if (found := declared(notebook)) else ""
    code: list[str] = []
    for cell in notebook.cells:
        if cell_name(cell) == name and is_written(cell):
            return Answer(cell.source, dict(cell.get("attachments", {})), archive)
        if cell_name(cell) == name:
            return Answer("\n\n".join(code), {}, archive)
        if utils.is_grade(cell):
            code = []
        elif cell.cell_type == "code" and not utils.is_locked(cell):
            code.append(cell.source)
    raise KeyError(name)


def upload(course: Course, student: str) -> bytes | None:
    """The student's notebook or, if it was renamed, their only one. Links are ignored."""
    path = course.submitted(student)
    found = [p for p in path.parent.glob("*.ipynb") if p.is_file() and not p.is_symlink()]
    if path not in found and len(found) != 1:
        return None
    with (path if path in found else found[0]).open("rb") as file:
        return file.read(MAX_UPLOAD + 1)


def hand_in_time(course: Course, student: str) -> bytes:
    path = course.submitted(student).with_name("timestamp.txt")
    return path.read_bytes() if path.is_file() else b""


class Stamps:
    """For each student, a hash of everything that their automatic marks depend on."""

    def __init__(self, course: Course, template: Template) -> None:
        limits = Run(config=course.config)
        data = {
            name: sha256(path.read_bytes())
            for name, path in files_under(course.source()).items()
            if not name.endswith(".ipynb")
        }
        settings = [limits.timeout, limits.notebook_seconds, limits.memory_mb]
        self.course = course
        self.shared = sha256([template.notebook, course_wheel(course).digest(), settings, data])

    def of(self, student: str, notebook: bytes | None) -> str:
        return sha256([self.shared, sha256(notebook), sha256(hand_in_time(self.course, student))])

    def now(self, student: str) -> str:
        return self.of(student, upload(self.course, student))


def sha256(content: Any) -> str:
    data = content if isinstance(content, bytes) else json.dumps(content, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()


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

"""Marks given in packs. The gradebook holds each score and comment, and marking.json the ticks."""

import hashlib
import secrets
from base64 import b32encode
from dataclasses import asdict, dataclass
from typing import Any, Self

from nbgrader.api import Assignment, BaseCell, Gradebook, SubmittedAssignment, SubmittedNotebook

from ..course import ASSIGNMENT, Course
from .rubric import Question

FORMAT = 1  # Of the files that packs save.
STORED = "marking.json"


@dataclass(frozen=True)
class Mark:
    """One version of one marker's judgement of one answer."""

    code: str  # It stands for the student.
    question: str
    digest: str
    boxes: list[str]  # The checklist, as the marker saw it.
    ticks: list[float]  # For each box: 0, 0.5 or 1.
    comment: str
    marker: str
    id: str
    replaces: list[str]  # The ids of its earlier versions.

    def __post_init__(self) -> None:
        if not 0 < len(self.ticks) == len(self.boxes) or not set(self.ticks) <= {0, 0.5, 1}:
            raise ValueError("each box needs one tick of 0, 0.5 or 1")

    @property
    def key(self) -> tuple[str, str, str]:
        return self.code, self.question, self.digest

    def score(self, points: float) -> float:
        return round(points * sum(self.ticks) / len(self.ticks), 2)


@dataclass
class Ledger:
    """The marks that have been merged, by code, question and digest."""

    secret: str  # Without it, a marker cannot work out whose an answer is.
    marks: dict[tuple[str, str, str], Mark]

    @classmethod
    def load(cls, course: Course) -> Self:
        stored = course.load(STORED) or {"secret": secrets.token_hex(16), "marks": []}
        marks = [Mark(**mark) for mark in stored["marks"]]
        return cls(stored["secret"], {mark.key: mark for mark in marks})

    def store(self, course: Course) -> None:
        course.store(STORED, secret=self.secret, marks=[asdict(m) for m in self.marks.values()])

    @property
    def course_id(self) -> str:
        return hashlib.sha256(self.secret.encode()).hexdigest()[:16]

    def code(self, student: str) -> str:
        letters = b32encode(hashlib.sha256(f"{self.secret}/{student}".encode()).digest()).decode()
        return f"{letters[:4]}-{letters[4:8]}"

    def behind(
        self, student: str, question: Question, digest: str, score: float | None
    ) -> Mark | None:
        """The ticks behind a score. A score that was typed in Formgrader has none."""
        mark = self.marks.get((self.code(student), question.name, digest))
        return mark if mark and mark.score(question.points) == score else None


def entries(book: Gradebook, table: Any) -> dict[tuple[str, str], Any]:
    """Every Grade or every Comment of the class, by student and cell, from one query."""
    rows = (
        book.db.query(SubmittedAssignment.student_id, BaseCell.name, table)
        .select_from(table)
        .join(BaseCell, table.cell_id == BaseCell.id)
        .join(SubmittedNotebook, table.notebook_id == SubmittedNotebook.id)
        .join(SubmittedAssignment, SubmittedNotebook.assignment_id == SubmittedAssignment.id)
        .join(Assignment, SubmittedAssignment.assignment_id == Assignment.id)
        .filter(Assignment.name == ASSIGNMENT)
    )
    return {(student, name): entry for student, name, entry in rows}

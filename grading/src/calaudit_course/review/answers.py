"""The class's written answers, and the notebooks that they came from."""

from dataclasses import dataclass

from nbformat import NotebookNode, v4

from ..course import Course
from ..running.records import Answer, Earlier, Record
from ..running.results import Standings


@dataclass(frozen=True)
class Written(Answer):
    """One student's answer to one written question."""

    student: str
    question: str
    score: float | None  # None until it has a mark that counts.
    attempted: bool  # An untouched answer gets 0 without a marker.
    earlier: Earlier | None
    asides: str


def class_answers(course: Course, found: Standings) -> list[Written]:
    """The answers of every student whose present submission has run."""
    answers = []
    for own in (own for own in found.students if own.marks):
        record = Record.load(course, own.student)
        answers += [
            Written(
                **vars(record.answers[name]),
                student=own.student,
                question=name,
                score=own.marks.get(name),
                attempted=record.scores[name] is None,
                earlier=record.earlier.get(name),
                asides=record.asides,
            )
            for name in sorted(found.written)
        ]
    return answers


def graded_notebook(course: Course, student: str) -> NotebookNode:
    """It was validated when it was written, and doing so again would take most of the time."""
    return v4.reads(course.autograded(student).read_text(encoding="utf-8"))

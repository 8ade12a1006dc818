"""What one student is told: each question's score, what lost marks, and the marker's comment."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbgrader.api import Comment, Grade

from ..authoring.misconceptions import TAG
from ..course import Course
from ..running.records import Record
from ..running.results import BLANK, NO_ID, NOT_GRADED, Standing, Standings
from ..step import cell_name, is_test, is_written, printed
from .answers import graded_notebook
from .display import harmless
from .marks import Ledger, entries
from .rubric import Question, questions

EARNED = re.compile(r"^Earned \S+ of \S+\.$", re.MULTILINE)
NO_MARK = {
    BLANK: "Nothing in the notebook that we received is answered, so it may be the wrong file.",
    NOT_GRADED: "This notebook has not been graded yet.",
}
UNMARKED = "This score is provisional: a person has yet to mark some answers."
WITHOUT_ID = "This score is provisional: your notebook has no student id. Tell your instructor."


@dataclass(frozen=True)
class Part:
    question: Question
    score: float | None  # None while it waits for a marker.
    findings: list[str]  # What the tests say.
    points: list[tuple[str, float]]  # Each point of the rubric, and how far it was met.
    comment: str
    answer: NotebookNode | None  # The cell, if the answer is written.


@dataclass(frozen=True)
class Result:
    student: str
    headline: str
    notices: list[str]
    parts: list[Part] = field(default_factory=list)
    cells: list[NotebookNode] = field(default_factory=list)  # As they ran, without the tests.


def results(course: Course, found: Standings, students: list[Standing]) -> Iterator[Result]:
    asked, ledger = questions(course), Ledger.load(course)
    with course.gradebook() as book:
        overridden = {c for c, row in entries(book, Grade).items() if row.manual_score is not None}
        comments = {c: row.manual_comment or "" for c, row in entries(book, Comment).items()}

    def part(own: Standing, record: Record, cell: NotebookNode) -> Part:
        question = asked[str(cell_name(cell))]
        score = own.marks.get(question.name)
        by_marker = score is not None and (own.student, question.name) in overridden
        said = [comments.get((own.student, name), "") for name in question.cells]
        comment = "" if score is None else "\n".join(filter(None, said))
        if not question.written:
            findings = _findings(cell)
            if by_marker:
                findings.append("A marker looked at this answer, and set its mark.")
            return Part(question, score, findings, [], comment, None)
        mark = ledger.behind(own.student, question, record.answers[question.name].digest, score)
        points = list(zip(mark.boxes, mark.ticks, strict=True)) if mark else []
        if score is not None and not by_marker:
            return Part(question, score, ["No answer was found."], [], comment, None)
        return Part(question, score, [], points, comment, cell)

    for own in students:
        if not own.marks:
            reason = NO_MARK.get(own.status) or own.reason
            advice = "This is not a zero. Ask your instructor what to do next."
            yield Result(own.student, "No mark yet", [reason, advice])
            continue
        notebook, record = graded_notebook(course, own.student), Record.load(course, own.student)
        graded = {cell_name(c): c for c in notebook.cells if is_test(c) or is_written(c)}
        parts = [part(own, record, graded[name]) for name in asked if name in graded]
        cells = [cell for cell in notebook.cells if not is_test(cell)]
        for cell in cells:
            if cell.cell_type == "code":
                cell.outputs = [harmless(output) for output in cell.outputs]
        yield Result(own.student, *_heading(own, found), parts, cells)


def _heading(own: Standing, found: Standings) -> tuple[str, list[str]]:
    notices = [f"{own.penalty:g} was taken off for lateness."] if own.penalty else []
    if own.total is not None:
        return f"{own.total:g} of {found.total_max:g}", notices
    marked = sum(found.points[name] for name in own.marks)
    headline = f"{sum(own.marks.values()):g} of {marked:g} so far"
    return headline, [WITHOUT_ID if own.status == NO_ID else UNMARKED]


def _findings(test: NotebookNode) -> list[str]:
    """What a test printed. Its source and its tracebacks would give the hidden part away."""
    lines = [line.strip() for line in TAG.sub("", EARNED.sub("", printed(test))).splitlines()]
    for error in (output for output in test.outputs if output.output_type == "error"):
        said = f"{error.ename}: {error.evalue[:200]}"
        if error.ename in ("KeyboardInterrupt", "CellTimeoutError"):
            said = "your code ran past the time limit."
        lines.append(f"No marks here, because the test could not finish: {said}")
    return [line for line in lines if line]

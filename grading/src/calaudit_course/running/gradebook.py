"""Keep nbgrader's gradebook and the students' records in step.

A student's record holds their marks, and the gradebook shows those that count. So wherever the two
differ, somebody has typed in Formgrader, and that is taken into the record as a mark of its own.
"""

import logging
import re
from dataclasses import replace
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode, v4
from nbgrader.api import Comment, Grade, Gradebook, SubmittedNotebook
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy.orm import selectinload

from calaudit.reading.files import write

from ..folder import ASSIGNMENT, NOTEBOOK, Course
from .failures import FailedRun
from .marks import Mark
from .records import UNKNOWN, Record
from .template import Template


class Boxes(NamedTuple):
    """What Formgrader's boxes hold for one question."""

    score: float | None
    comment: str
    extra_credit: float | None
    needs_a_look: bool  # With a score, Formgrader then offers its Resolve button.


class Row(NamedTuple):
    """Where the gradebook keeps one question of one student."""

    grade: Grade
    comment: Comment | None  # A test that follows no answer cell has no comment box.

    def read(self) -> Boxes:
        comment = (self.comment.manual_comment or "").strip() if self.comment else ""
        grade = self.grade
        return Boxes(grade.manual_score, comment, grade.extra_credit, grade.needs_manual_grade)

    def write(self, boxes: Boxes) -> None:
        if boxes != self.read():
            self.grade.manual_score, self.grade.extra_credit = boxes.score, boxes.extra_credit
            self.grade.needs_manual_grade = boxes.needs_a_look
            if self.comment:
                self.comment.manual_comment = boxes.comment or None


def class_entries(book: Gradebook) -> dict[str, SubmittedNotebook]:
    """Load each student's entry. Loading them together is many times faster than one by one."""
    found = (
        book.db.query(SubmittedNotebook)
        .filter_by(notebook=book.find_notebook(NOTEBOOK, ASSIGNMENT))
        .options(selectinload(SubmittedNotebook.assignment))
        .options(selectinload(SubmittedNotebook.grades).selectinload(Grade.cell))
        .options(selectinload(SubmittedNotebook.comments).selectinload(Comment.cell))
    )
    return {entry.assignment.student_id: entry for entry in found}


def rows_of(entry: SubmittedNotebook, template: Template) -> dict[str, Row]:
    """Pair each question's grade with the comment on its last answer cell."""
    comments = {comment.name: comment for comment in entry.comments}
    rows = {}
    for grade in entry.grades:
        cells = template.answer_cells[grade.name]
        rows[grade.name] = Row(grade, comments[cells[-1]] if cells else None)
    return rows


def holds_run(entry: SubmittedNotebook | None, record: Record) -> bool:
    """Say whether the gradebook has the automatic marks of the run that the record describes."""
    saved = {grade.name: grade.auto_score for grade in entry.grades} if entry else None
    return saved == {name: answer.auto_score for name, answer in record.answers.items()}


def read_formgrader(record: Record, rows: dict[str, Row]) -> bool:
    """Take into the record what was typed in Formgrader, and return whether anything was."""
    if not record.is_in_gradebook:
        return False
    typed = [name for name, row in rows.items() if row.read() != _boxes(record, name)]
    for name in typed:
        _take(record, name, rows[name].read())
    return bool(typed)


def write_marks(record: Record, rows: dict[str, Row]) -> None:
    """Show the marks that count. Commit this before the record is stored, or it would be undone."""
    for name, row in rows.items():
        row.write(_boxes(record, name))
    record.is_in_gradebook = True


def bring_in_step(
    course: Course, book: Gradebook, student: str, record: Record, rows: dict[str, Row]
) -> None:
    """Take in what was typed in Formgrader, and show the marks that then count."""
    if read_formgrader(record, rows) or not record.is_in_gradebook:
        write_marks(record, rows)
        book.db.commit()
        record.store(course, student)


def typed_mark(boxes: Boxes, shown: Mark) -> Mark:
    """Make a mark of Formgrader's boxes. It keeps the ticks of `shown` if it keeps its score."""
    kept = shown if boxes.score == shown.score else Mark()
    extra = boxes.extra_credit or None
    return replace(kept, score=boxes.score, comment=boxes.comment, extra_credit=extra)


def _boxes(record: Record, name: str) -> Boxes:
    """Work out what Formgrader should show. An earlier version's mark shows only its score."""
    marking, earlier = record.marking(name), record.to_confirm(name)
    mark = marking.counted
    needs_a_look = record.score(name) is None or marking.is_disputed
    return Boxes((earlier or mark).score, mark.comment, mark.extra_credit, needs_a_look)


def _take(record: Record, name: str, boxes: Boxes) -> None:
    """Turn a change in Formgrader into a mark. Saving any score clears `needs_a_look`."""
    marking, earlier, shown = record.marking(name), record.to_confirm(name), _boxes(record, name)
    if boxes.score is None and shown.score is not None:  # The mark was erased.
        record.earlier.pop(name, None)
        marking.override(Mark(comment="" if boxes.comment == shown.comment else boxes.comment))
    elif boxes.needs_a_look and boxes.score == shown.score:  # Only the comment was changed.
        marking.override(replace(marking.counted, comment=boxes.comment), settle=False)
    elif earlier and boxes.score == earlier.score and boxes.extra_credit is None:  # Resolve.
        marking.override(replace(earlier, comment=boxes.comment or earlier.comment))
    else:
        marking.override(typed_mark(boxes, marking.counted))


def save_failure(course: Course, student: str, stamp: str, failure: FailedRun) -> None:
    """Record that a submission could not be run. The marks of an earlier one are kept."""
    before = Record.load(course, student)
    replace(before, stamp=stamp, failure=failure.status, reason=str(failure)).store(course, student)
    course.autograded(student).unlink(missing_ok=True)


def save_run(
    template: Template, book: Gradebook, student: str, notebook: NotebookNode, record: Record
) -> None:
    """Save a run's marks, its notebook and its record.

    The record goes last, so a save that is cut short is simply done again.
    """
    course = template.course
    before = Record.load(course, student)
    rows = rows_of(_enrol(course, book, student), template)
    if any(row.grade.auto_score is not None for row in rows.values()):  # It has run before.
        before.answers = {name: before.answers.get(name, UNKNOWN) for name in rows}
        read_formgrader(before, rows)
        replace(before, stamp="", is_in_gradebook=False).store(course, student)
    record.follow(before)
    for name, row in rows.items():
        row.grade.auto_score = record.answers[name].auto_score
    write_marks(record, rows)
    book.db.commit()
    write(course.autograded(student), nbformat.writes(notebook).encode(errors="replace"))
    record.store(course, student)


def late_penalty(course: Course, student: str) -> None:
    """Bring the penalty into line with the marks and the due date as they are now."""
    step = AssignLatePenalties(config=course.config, log=logging.Logger("late", logging.ERROR))
    place = {"student": student, "assignment": ASSIGNMENT, "notebook": NOTEBOOK}
    step.preprocess(v4.new_notebook(), {"nbgrader": place | {"db_url": course.folders().db_url}})


def _enrol(course: Course, book: Gradebook, student: str) -> SubmittedNotebook:
    """Find or make the student's entry in the gradebook."""
    name_student(course, book, student)
    timestamp = course.folders().get_existing_timestamp(str(course.submitted(student).parent))
    book.update_or_create_submission(ASSIGNMENT, student, timestamp=timestamp)
    return book.find_submission_notebook(NOTEBOOK, ASSIGNMENT, student)


def name_student(course: Course, book: Gradebook, student: str) -> None:
    """Have Formgrader list a student as "name, id 101", unless a roster has named them."""
    listed, tag = book.update_or_create_student(student), f"id {student}"
    if listed.first_name in (None, tag):
        name = course.uploads().get(student, {}).get("name") or listed.last_name or student
        listed.last_name = re.sub('[<>&"]', "", name)  # Formgrader's pages would obey these.
        listed.first_name = tag

"""Save a run: its marks in the gradebook, its notebook in autograded/, and then its record."""

import logging
import re
from dataclasses import asdict, replace

import nbformat
from nbformat import NotebookNode, v4
from nbgrader import utils
from nbgrader.api import Comment, Grade, Gradebook
from nbgrader.preprocessors import AssignLatePenalties

from calaudit.reading.files import write
from calaudit.words import listing

from ..authoring.misconceptions import TAG
from ..course import ASSIGNMENT, NOTEBOOK, Course
from ..step import cell_name, is_test, printed
from .execute import automatic_marks, errors_in, ran_late
from .failures import FailedRun
from .records import Earlier, Record, answer_in, declared


def save_failure(course: Course, student: str, stamp: str, failure: FailedRun) -> None:
    before = Record.load(course, student)
    replace(before, stamp=stamp, failure=failure.status, reason=str(failure)).store(course, student)
    course.autograded(student).unlink(missing_ok=True)


def save_marks(
    course: Course, book: Gradebook, student: str, notebook: NotebookNode, record: Record
) -> None:
    """The record goes last, so a save that is cut short is simply done again."""
    before = Record.load(course, student)
    if before.stamp:
        replace(before, stamp="").store(course, student)
    _enrol(course, book, student)
    found = book.find_submission_notebook(NOTEBOOK, ASSIGNMENT, student)
    comments = {comment.name: comment for comment in found.comments}
    record.earlier = dict(before.earlier)
    for grade in found.grades:
        was, grade.auto_score = grade.auto_score, record.scores.get(grade.name)
        if grade.name in comments:
            comments[grade.name].auto_comment = "No response." if grade.auto_score == 0 else None
            _review_written(grade, comments[grade.name], was, before, record)
        elif grade.name in record.answers:
            own = [comments[name] for name in _answer_cells(notebook, grade.name)]
            _review_code(grade, own, was, before, record)
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
    book.db.commit()
    write(course.autograded(student), nbformat.writes(notebook).encode(errors="replace"))
    record.store(course, student)


def late_penalty(course: Course, student: str) -> None:
    """Bring the penalty into line with the marks and the due date as they are now."""
    step = AssignLatePenalties(config=course.config, log=logging.Logger("late", logging.ERROR))
    place = {"student": student, "assignment": ASSIGNMENT, "notebook": NOTEBOOK}
    step.preprocess(v4.new_notebook(), {"nbgrader": place | {"db_url": course.folders().db_url}})


def record_of(notebook: NotebookNode, stamp: str, upload: str) -> Record:
    """What a graded notebook says."""
    graded = {str(cell_name(cell)): cell for cell in notebook.cells if utils.is_grade(cell)}
    feedback = "".join(printed(cell) for cell in notebook.cells if is_test(cell))
    return Record(
        stamp,
        upload,
        student_id=found.student_id if (found := declared(notebook)) else "",
        scores={name: utils.determine_grade(cell)[0] for name, cell in graded.items()},
        misconceptions=sorted(set(TAG.findall(feedback))),
        notes=_notes(notebook),
        answers={name: answer_in(notebook, name) for name in graded},
        asides=notebook.metadata.get("asides", ""),
    )


def _notes(notebook: NotebookNode) -> list[str]:
    notes = []
    earned, points = automatic_marks(notebook)
    for cell in notebook.cells:
        if ran_late(cell):
            notes.append(f"{cell_name(cell) or 'A cell of their own'} ran past the time limit.")
        if earned < points and (missing := errors_in(cell).get("ModuleNotFoundError")):
            notes.append(f"An import failed here, which may have cost marks: {missing[:80]}.")
    ids = notebook.metadata.calaudit.declared
    if len({archive for _, archive in ids}) > 1:
        notes.append(f"Ran with more than one student id: {listing(own for own, _ in ids)}.")
    return list(dict.fromkeys(notes))


def _review_written(
    grade: Grade, comment: Comment, was: float | None, before: Record, now: Record
) -> None:
    """A mark stays in the gradebook, but counts only for the answer that it was given for."""
    name, earlier = grade.name, now.earlier.get(grade.name)
    if grade.manual_score is None:
        return
    if not grade.needs_manual_grade:
        if _changed(name, before, now) or grade.auto_score != was:
            grade.needs_manual_grade = True
            _remember(grade, [comment], before, now)
    elif earlier and earlier.digest == now.answers[name].digest:  # They went back to that answer.
        grade.needs_manual_grade = grade.manual_score != earlier.mark


def _review_code(
    grade: Grade, comments: list[Comment], was: float | None, before: Record, now: Record
) -> None:
    """An override and its comment end when the answer is corrected. Other changes need a look."""
    overridden = grade.manual_score is not None or bool(grade.extra_credit)
    if was is None or not (overridden or any(comment.manual_comment for comment in comments)):
        return
    changed = _changed(grade.name, before, now)
    improved = grade.auto_score > was and now.upload != before.upload
    if improved or (changed and grade.auto_score == grade.max_score):
        _remember(grade, comments, before, now)
        grade.manual_score = grade.extra_credit = None
        for comment in comments:
            comment.manual_comment = None
    elif grade.manual_score is not None:
        rescored = grade.auto_score not in (was, grade.manual_score)
        grade.needs_manual_grade = grade.needs_manual_grade or changed or rescored


def _changed(name: str, before: Record, now: Record) -> bool:
    """The same upload is the same work, even if a newer release gathers its text differently."""
    if name not in before.answers:
        return True
    old, new = before.answers[name], now.answers[name]
    return old.archive != new.archive or (now.upload != before.upload and old.digest != new.digest)


def _remember(grade: Grade, comments: list[Comment], before: Record, now: Record) -> None:
    if answer := before.answers.get(grade.name):
        said = "\n".join(comment.manual_comment for comment in comments if comment.manual_comment)
        now.earlier[grade.name] = Earlier(**asdict(answer), mark=grade.manual_score, comment=said)


def _answer_cells(notebook: NotebookNode, test: str) -> list[str]:
    """nbgrader keeps the comment on a test with its answer cell: q5, for the test q5-ece."""
    names = [str(cell_name(cell)) for cell in notebook.cells if utils.is_solution(cell)]
    return [name for name in names if test.startswith(f"{name}-")]


def _enrol(course: Course, book: Gradebook, student: str) -> None:
    student_row = book.update_or_create_student(student)
    if name := course.uploads().get(student, {}).get("name"):
        student_row.last_name = re.sub('[<>&"]', "", name)  # Formgrader's pages would obey these.
    timestamp = course.folders().get_existing_timestamp(str(course.submitted(student).parent))
    book.update_or_create_submission(ASSIGNMENT, student, timestamp=timestamp)

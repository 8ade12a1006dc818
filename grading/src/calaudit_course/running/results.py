"""What a notebook that has run says: its answers, its scores, and what a person must look at."""

import platform
import re
from contextlib import suppress
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import SubmittedNotebook

from calaudit.words import listing

from ..authoring.misconceptions import TAG
from ..cells import cell_name, is_test, is_written, printed
from ..folder import Course, DamagedFile, read_notebook
from .execute import errors_in, ran_late
from .gradebook import holds_run
from .records import Answer, Record

# A hidden test catches an error in the student's code, and prints it in one of these ways.
PRINTED_ERROR = re.compile(r"(?<=raised )\w+: .*|\b\w+Error: .*")
OTHER_ARCHIVES = (
    "The notebook was made for other archives than this course's, so its answers may be right "
    "for those."
)


class Declared(NamedTuple):
    student_id: str
    archive: str  # Such as "variant-03.csv".


def declared(notebook: NotebookNode) -> Declared | None:
    """Give the id with which a graded notebook ran, and the archive that it picked."""
    found = notebook.metadata.get("calaudit", {}).get("declared")
    return Declared(*found[0]) if found else None


def record_of(notebook: NotebookNode, stamp: str, upload: str) -> Record:
    """Make the record of a graded notebook. It has no marks from people yet."""
    student_id, archive = declared(notebook) or ("", "")
    record = Record(stamp, upload, student_id=student_id, notes=_notes(notebook))
    record.asides = notebook.metadata.get("asides", "")
    feedback = "".join(printed(cell) for cell in notebook.cells if is_test(cell))
    record.misconceptions = sorted(set(TAG.findall(feedback)))
    for cell, above in _questions(notebook):
        if is_written(cell):
            text, pictures = cell.source, dict(cell.get("attachments", {}))
        else:
            text, pictures = "\n\n".join(c.source for c in above if not utils.is_locked(c)), {}
        name = str(cell_name(cell))
        score, record.points[name] = utils.determine_grade(cell)
        record.answers[name] = Answer(text, pictures, archive, score)
    record.held = _held(notebook)
    return record


def is_current(
    course: Course, student: str, record: Record, stamp: str, entry: SubmittedNotebook | None
) -> bool:
    """Say whether a record is for this very submission, with its notebook and marks in place."""
    if record.stamp != stamp or record.failure:
        return record.stamp == stamp
    with suppress(DamagedFile):
        read_notebook(course.autograded(student))
        return holds_run(entry, record)
    return False


def _questions(notebook: NotebookNode) -> list[tuple[NotebookNode, list[NotebookNode]]]:
    """Pair each graded cell with the code cells between it and the graded cell above."""
    found = []
    above: list[NotebookNode] = []
    for cell in notebook.cells:
        if utils.is_grade(cell):
            found.append((cell, above))
            above = []
        elif cell.cell_type == "code":
            above.append(cell)
    return found


def _held(notebook: NotebookNode) -> dict[str, str]:
    """Find the tests whose marks a person must look at, each with the reason.

    A test is held if it lost marks here to an error, although the saved notebook shows that its
    visible check passed. In a notebook for other archives, every test that lost marks is held.
    """
    saved = notebook.metadata.get("as_saved")
    if not saved:
        return {}
    tests = [(cell, above) for cell, above in _questions(notebook) if is_test(cell)]
    lost = [(cell, above) for cell, above in tests if _lost_marks(cell)]
    if saved.has_other_archives:
        return {str(cell_name(cell)): OTHER_ARCHIVES for cell, _ in lost or tests[-1:]}
    held = {}
    for cell, above in lost:
        errors = _errors([*above, cell])
        if errors and cell_name(cell) in saved.passed:
            first = _errors(notebook.cells)[0]
            cause = "" if first == errors[0] else f" The notebook's first error was “{first}”."
            theirs, ours = saved.python or "(version not saved)", platform.python_version()
            held[str(cell_name(cell))] = (
                f"The check passed for the student in Python {theirs}, but here Python {ours} "
                f"raised “{errors[0]}”.{cause}"
            )
    return held


def _lost_marks(test: NotebookNode) -> bool:
    earned, points = utils.determine_grade(test)
    return earned < points


def _errors(cells: list[NotebookNode]) -> list[str]:
    """List the errors that some cells raised, with those that a hidden test caught."""
    found = []
    for cell in cells:
        found += [f"{name}: {message}" for name, message in errors_in(cell).items()]
        if is_test(cell):
            found += PRINTED_ERROR.findall(printed(cell))
    return [error[:200] for error in found]


def _notes(notebook: NotebookNode) -> list[str]:
    """Say what else the instructor should know about the run."""
    notes = []
    lost_marks = any(_lost_marks(cell) for cell in notebook.cells if is_test(cell))
    for cell in notebook.cells:
        if ran_late(cell):
            notes.append(f"{cell_name(cell) or 'A cell of their own'} ran past the time limit.")
        if lost_marks and (missing := errors_in(cell).get("ModuleNotFoundError")):
            notes.append(f"An import failed here, which may have cost marks: {missing[:80]}.")
    ids = notebook.metadata.calaudit.declared
    if len({archive for _, archive in ids}) > 1:
        notes.append(f"Ran with more than one student id: {listing(own for own, _ in ids)}.")
    return list(dict.fromkeys(notes))

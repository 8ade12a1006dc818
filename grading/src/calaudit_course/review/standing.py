"""Where each student stands. Only a submission that has run and been marked has a total."""

from collections import defaultdict

import nbformat
from nbgrader.api import Gradebook, MissingEntry

from calaudit.lab.marks import TAG
from calaudit.lab.student import id_key
from calaudit.words import listing

from ..course import ASSIGNMENT, NOTEBOOK, Course
from ..running import records
from ..running.repair import Template
from ..running.results import BLANK, COMPLETE, NEEDS_MARKING, Standing, Standings
from ..step import cell_name, is_test, is_written, printed
from .marking import declared


def standings(course: Course) -> Standings:
    template, uploads = Template(course), course.uploads()
    graded = {n: c for n, c in template.cells.items() if is_test(c) or is_written(c)}
    written = {name for name, cell in graded.items() if is_written(cell)}
    found = []
    with course.gradebook() as book:
        for student, stamp in records.stamps(course, template).items():
            upload, record = uploads.get(student, {}), records.load(course, student)
            own = Standing(
                student,
                upload.get("name", ""),
                upload.get("late", False),
                list(upload.get("notes", [])),
            )
            if record.get("stamp") == stamp and record["failure"]:
                own.status = record["failure"]
                own.notes.append(record["reason"])
            elif records.is_current(course, student, stamp) or _graded_by_nbgrader(
                course, student, record
            ):
                _add_marks(own, course, book, written)
            else:
                own.notes.append("New or changed since it was last graded.")
            found.append(own)
    _note_shared_ids(found)
    return Standings(
        found, {n: float(c.metadata.nbgrader.points) for n, c in graded.items()}, written
    )


def _graded_by_nbgrader(course: Course, student: str, record: dict) -> bool:
    """Has nbgrader's own autograde run since the notebook came in, and since our last record?"""
    inputs = [
        course.submitted(student),
        *[course.root / "records" / f"{student}.json"] * bool(record),
    ]
    output = course.autograded(student)
    if not (output.is_file() and inputs[0].is_file()):
        return False
    return all(output.stat().st_mtime > path.stat().st_mtime for path in inputs)


def _add_marks(own: Standing, course: Course, book: Gradebook, written: set[str]) -> None:
    try:
        found = book.find_submission_notebook(NOTEBOOK, ASSIGNMENT, own.student)
    except MissingEntry:
        own.notes.append("Missing from the gradebook. Grade again with --force.")
        return
    grades = {grade.name: grade for grade in found.grades}
    tests = [grade for name, grade in grades.items() if name not in written]
    if any(grade.auto_score is None for grade in tests):
        return
    # Formgrader clears its flag when a score box is merely emptied, so look at the scores too.
    unmarked = {n for n, g in grades.items() if g.auto_score is None and g.manual_score is None}
    stale = {n for n, g in grades.items() if g.needs_manual_grade and g.manual_score is not None}
    own.marks = {name: g.score for name, g in grades.items() if name not in unmarked | stale}
    own.auto_points = sum(grade.auto_score for grade in tests)
    own.status = NEEDS_MARKING if unmarked or stale else COMPLETE
    own.late |= found.assignment.total_seconds_late > 0
    if all(grade.auto_score == 0 and grade.manual_score is None for grade in grades.values()):
        own.status, own.marks = BLANK, {}
        own.notes.append("Nothing is answered, so this may be the wrong file.")
        return
    if own.status == COMPLETE:
        own.written_points = sum(own.marks[name] for name in written)
        own.total = found.score - (found.late_submission_penalty or 0)
    if stale:
        own.notes.append(
            f"Regraded after it was marked. Check and Resolve {listing(sorted(stale))}."
        )

    notebook = nbformat.read(course.autograded(own.student), 4)
    own.declared_id = (declared(notebook) or [""])[0]
    if not own.declared_id:
        own.notes.append(
            "No student id was declared. Put it in their notebook in submitted/, and grade again."
        )
    for cell in notebook.cells:
        own.misconceptions |= set(TAG.findall(printed(cell))) if is_test(cell) else set()
        if any(output.get("ename") == "CellTimeoutError" for output in cell.get("outputs", [])):
            own.notes.append(f"{cell_name(cell) or 'A cell of their own'} ran past the time limit.")


def _note_shared_ids(students: list[Standing]) -> None:
    sharing = defaultdict(list)
    for own in students:
        if own.declared_id:
            sharing[id_key(own.declared_id)].append(own)
    for group in (group for group in sharing.values() if len(group) > 1):
        for own in group:
            others = listing(other.student for other in group if other is not own)
            own.notes.append(f"Shares the declared id “{own.declared_id}” with {others}.")

"""Where each student stands. Only a submission that has run and been marked has a total."""

from collections import defaultdict

from nbgrader import utils
from nbgrader.api import Gradebook, SubmittedNotebook

from calaudit.lab.student import id_key
from calaudit.words import listing

from ..course import Course
from ..running.credit import late_penalty
from ..running.records import Record, Stamps, gradebook_entries
from ..running.results import BLANK, COMPLETE, NEEDS_MARKING, NO_ID, Standing, Standings
from ..running.template import Template
from ..step import is_written


def standings(course: Course) -> Standings:
    template, uploads = Template(course), course.uploads()
    stamps = Stamps(course, template)
    graded = {name: cell for name, cell in template.cells.items() if utils.is_grade(cell)}
    points = {name: float(cell.metadata.nbgrader.points) for name, cell in graded.items()}
    written = {name for name, cell in graded.items() if is_written(cell)}
    found = []
    with course.gradebook() as book:
        entries = gradebook_entries(book)
        for student in course.students():
            upload, record = uploads.get(student, {}), Record.load(course, student)
            notes = list(upload.get("notes", []))
            own = Standing(student, upload.get("name", ""), upload.get("late", False), notes)
            entry = entries.get(student)
            if not record.is_current(stamps.now(student), entry, course.autograded(student)):
                own.notes.append("New or changed since it was last graded.")
            elif record.failure:
                own.status, own.reason = record.failure, record.reason
                own.notes.append(record.reason)
            else:
                _update_penalty(course, book, entries[student])
                _add_marks(own, entries[student], record, written)
            found.append(own)
    _note_shared_ids(found)
    return Standings(found, points, written)


def _update_penalty(course: Course, book: Gradebook, entry: SubmittedNotebook) -> None:
    if entry.assignment.total_seconds_late or entry.late_submission_penalty:
        late_penalty(course, entry.assignment.student_id)
        book.db.refresh(entry)


def _add_marks(own: Standing, found: SubmittedNotebook, record: Record, written: set[str]) -> None:
    grades = {grade.name: grade for grade in found.grades}
    own.auto_points = sum(g.auto_score or 0 for name, g in grades.items() if name not in written)
    own.late |= found.assignment.total_seconds_late > 0
    own.declared_id = record.student_id
    own.notes += record.notes
    if all(grade.auto_score == 0 and grade.manual_score is None for grade in grades.values()):
        own.status = BLANK
        own.notes.append("Nothing is answered, so this may be the wrong file.")
        return

    # Formgrader clears its flag when a score box is merely emptied, so look at the scores too.
    unmarked = {n for n, g in grades.items() if g.auto_score is None and g.manual_score is None}
    stale = {n for n, g in grades.items() if g.needs_manual_grade and g.manual_score is not None}
    own.marks = {name: g.score for name, g in grades.items() if name not in unmarked | stale}
    own.misconceptions = set(record.misconceptions)
    if stale:
        own.notes.append(f"Changed after it was marked: {listing(sorted(stale))}.")
    for name, earlier in record.earlier.items():
        if name not in written and earlier.mark is not None and grades[name].manual_score is None:
            own.notes.append(f"{name} was corrected, so its override of {earlier.mark:g} ended.")

    # A blank notebook that a marker has confirmed as a 0 has no use for an id.
    if not record.student_id and any(score != 0 for score in record.scores.values()):
        own.status = NO_ID
        own.notes.append(
            "No student id was declared. Put it in their notebook in submitted/, and grade again."
        )
    elif unmarked or stale:
        own.status = NEEDS_MARKING
    else:
        own.status, own.penalty = COMPLETE, found.late_submission_penalty or 0.0
        own.written_points = sum(own.marks[name] for name in written)
        own.total = sum(own.marks.values()) - own.penalty


def _note_shared_ids(students: list[Standing]) -> None:
    sharing = defaultdict(list)
    for own in students:
        if own.declared_id:
            sharing[id_key(own.declared_id)].append(own)
    for group in (group for group in sharing.values() if len(group) > 1):
        for own in group:
            others = listing(other.student for other in group if other is not own)
            own.notes.append(f"Shares the declared id “{own.declared_id}” with {others}.")

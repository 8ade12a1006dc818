"""Where each student stands. Only a submission that has run and been marked has a total."""

from collections import defaultdict
from dataclasses import dataclass, field

from nbgrader.api import Gradebook, SubmittedNotebook

from calaudit.lab.student import id_key
from calaudit.words import listing

from ..folder import Course
from ..running.gradebook import bring_in_step, class_entries, holds_run, late_penalty, rows_of
from ..running.records import Record, Stamps
from ..running.results import is_current
from ..running.template import Template

# A failed run has a status of its own, from `failures.REASONS`.
COMPLETE, NEEDS_MARKING, HELD, NO_ID = "complete", "needs-marking", "held", "no-id"
NOT_GRADED, BLANK = "not-graded", "blank"


@dataclass
class Standing:
    student: str
    name: str
    late: bool
    notes: list[str]
    status: str = NOT_GRADED
    declared_id: str = ""
    auto_points: float | None = None
    written_points: float | None = None
    total: float | None = None  # With the penalty taken off.
    penalty: float = 0.0
    reason: str = ""  # Why nothing could be run.
    marks: dict[str, float] = field(default_factory=dict)  # By question, where there is one.
    comments: dict[str, str] = field(default_factory=dict)
    record: Record = field(default_factory=Record)

    @property
    def can_be_marked(self) -> bool:
        """Say whether the student's present submission has run, and holds some work."""
        return self.status in (COMPLETE, NEEDS_MARKING, HELD, NO_ID)


@dataclass(frozen=True)
class Standings:
    students: list[Standing]
    points: dict[str, float]
    written: list[str]

    @property
    def markable(self) -> list[Standing]:
        return [own for own in self.students if own.can_be_marked]

    @property
    def total_max(self) -> float:
        return sum(self.points.values())

    @property
    def auto_max(self) -> float:
        return sum(points for name, points in self.points.items() if name not in self.written)


def standings(course: Course) -> Standings:
    """Work out where each student stands, after taking in whatever was typed in Formgrader."""
    template, uploads = Template(course), course.uploads()
    stamps = Stamps(template)
    found = []
    with course.gradebook() as book:
        entries = class_entries(book)
        for student in course.students():
            upload, record = uploads.get(student, {}), Record.load(course, student)
            notes = list(upload.get("notes", []))
            own = Standing(student, upload.get("name", ""), upload.get("late", False), notes)
            own.record, entry = record, entries.get(student)
            if entry and holds_run(entry, record):
                bring_in_step(course, book, student, record, rows_of(entry, template))
            if not is_current(course, student, record, stamps.now(student), entry):
                own.notes.append("New or changed since it was last graded.")
            elif record.failure:
                own.status, own.reason = record.failure, record.reason
                own.notes += [record.reason, *_earlier_marks(record)]
            else:
                _add_marks(own, template, entries[student])
                _add_lateness(own, course, book, entries[student])
            found.append(own)
    _note_shared_ids(found)
    return Standings(found, template.points, template.written)


def disagreements(record: Record) -> list[str]:
    """Describe each answer on which markers differ, and say which mark counts meanwhile."""
    lines = []
    for name in record.answers:
        marking = record.marking(name)
        if marking.is_disputed:
            marks = "; ".join(str(mark) for mark in marking.standing if mark.score is not None)
            score = marking.counted.score
            counts = "No mark" if score is None else f"The {score:g}"
            lines.append(f"{name}: {marks}. {counts} counts until you settle it.")
    return lines


def _add_marks(own: Standing, template: Template, entry: SubmittedNotebook) -> None:
    """Fill in the marks and the status of a student whose present submission has run."""
    record = own.record
    own.auto_points = sum(answer.auto_score or 0 for answer in record.answers.values())
    own.declared_id = record.student_id
    own.notes += record.notes
    is_blank = all(answer.auto_score == 0 for answer in record.answers.values())
    if is_blank and all(record.marking(name).counted.score is None for name in record.answers):
        own.status = BLANK
        own.notes.append("Nothing is answered, so this may be the wrong file.")
        return

    comments = {comment.name: comment.manual_comment for comment in entry.comments}
    for name, cells in template.answer_cells.items():
        if (score := record.score(name)) is not None:
            own.marks[name] = score
            own.comments[name] = "\n".join(filter(None, map(comments.get, cells)))
    held = [name for name in record.held if name not in own.marks]
    own.notes += _marking_notes(record, held)

    own.total = record.total()
    if not record.student_id and not is_blank:  # A blank that was confirmed as a 0 needs no id.
        own.status, own.total = NO_ID, None
        own.notes.append(
            "No student id was declared. Put it in their notebook in submitted/, and grade again."
        )
    elif own.total is None:
        own.status = HELD if held else NEEDS_MARKING
    else:
        own.status = COMPLETE
        own.written_points = sum(own.marks[name] for name in template.written)


def _marking_notes(record: Record, held: list[str]) -> list[str]:
    """Say what is held, changed or disputed, and what a resubmission did to the total."""
    notes = []
    for reason in dict.fromkeys(record.held[name] for name in held):
        names = listing([name for name in held if record.held[name] == reason], most=20)
        notes.append(f"Look at {names} in Formgrader, and type the score. {reason}")
    if changed := [name for name in record.answers if record.to_confirm(name)]:
        notes.append(f"Changed after it was marked: {listing(changed)}.")
    notes += [f"Markers disagree on {line}" for line in disagreements(record)]
    before, now = record.earlier_total, record.total()
    if before is not None and now is None:
        notes.append(f"Before their resubmission, the total was {before:g}.")
    elif before is not None and before != now:
        notes.append(f"A resubmission changed the total from {before:g} to {now:g}.")
    return notes


def _earlier_marks(record: Record) -> list[str]:
    """Say what a student had earned before a run that failed."""
    if not record.answers:
        return []
    earned = sum(record.score(name) or 0 for name in record.answers)
    return [
        f"An earlier run had earned {earned:g} marks. They are kept, and count again if you put "
        "that notebook back in submitted/ and grade it. `collect` keeps it in replaced/."
    ]


def _add_lateness(own: Standing, course: Course, book: Gradebook, entry: SubmittedNotebook) -> None:
    """Take off nbgrader's late penalty, which follows the present marks and due date."""
    if entry.assignment.total_seconds_late or entry.late_submission_penalty:
        late_penalty(course, own.student)
        book.db.refresh(entry)
    own.late |= entry.assignment.total_seconds_late > 0
    if own.total is not None:
        own.penalty = entry.late_submission_penalty or 0.0
        own.total -= own.penalty


def _note_shared_ids(students: list[Standing]) -> None:
    sharing = defaultdict(list)
    for own in students:
        if own.declared_id:
            sharing[id_key(own.declared_id)].append(own)
    for group in (group for group in sharing.values() if len(group) > 1):
        for own in group:
            others = listing(other.student for other in group if other is not own)
            own.notes.append(f"Shares the declared id “{own.declared_id}” with {others}.")

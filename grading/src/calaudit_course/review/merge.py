"""Take in the files that markers saved, and say what became of each mark."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..folder import Course
from ..running.gradebook import class_entries, rows_of, write_marks
from ..running.marks import FORMGRADER, Mark, Marking
from ..running.saved_marks import Codes, read_saved
from ..running.template import Template
from .standing import Standing, disagreements, standings


@dataclass
class Merged:
    applied: int = 0
    already: int = 0
    overwritten: list[str] = field(default_factory=list)
    not_applied: list[str] = field(default_factory=list)
    disagreements: list[str] = field(default_factory=list)  # All that the class now has.


def merge(course: Course, paths: list[Path], settle: bool = False) -> Merged:
    """Merge each mark that is for the present answer. With `settle`, it ends a disagreement."""
    codes, found, done = Codes.load(course), standings(course), Merged()
    students = {codes.of(own.student): own for own in found.students}
    offered: dict[tuple[str, str, str], list[Mark]] = defaultdict(list)
    for path in paths:
        for saved in read_saved(path, codes):
            mark = saved.as_mark(found.points.get(saved.question, 0), str(path))
            offered[saved.code, saved.question, saved.digest].append(mark)

    changed = {}
    for (code, question, digest), marks in offered.items():
        own = students.get(code)
        if own is None or question not in found.points:
            done.not_applied.append(f"{code}, {question}: this is no longer in the course.")
        elif not own.can_be_marked:
            done.not_applied.append(
                f"{own.student}, {question}: the submission is now {own.status}."
            )
        elif own.record.answers[question].digest != digest:
            if all(map(own.record.version(question, digest).holds, marks)):
                done.already += 1  # It was merged before the student resubmitted.
                continue
            done.not_applied.append(
                f"{own.student}, {question}: the answer has changed since it was packed."
            )
        else:
            _apply(own.record.marking(question), marks, settle, f"{own.student}, {question}", done)
            changed[code] = own
    _save(course, list(changed.values()))
    for own in found.markable:
        done.disagreements += [f"{own.student}, {line}" for line in disagreements(own.record)]
    return done


def _apply(marking: Marking, marks: list[Mark], settle: bool, label: str, done: Merged) -> None:
    """Merge the marks for one answer, and note the outcome in `done`."""
    before = marking.counted
    marking.merge(marks, settle)
    now = marking.counted
    if _content(now) != _content(before):
        done.applied += 1
        if before.score is not None:
            done.overwritten.append(f"{label}: {before} is now {now}.")
    elif any(mark.is_copy_of(old) for mark in marks for old in marking.overruled):
        done.not_applied.append(f"{label}: {_why_overruled(now)}")
    elif all(map(marking.is_outdated, marks)):
        done.not_applied.append(f"{label}: its marker has given a later mark.")
    elif not marking.is_disputed:
        done.already += 1


def _content(mark: Mark) -> tuple:
    return mark.score, mark.ticks, mark.comment, mark.extra_credit


def _why_overruled(counted: Mark) -> str:
    if counted.score is None:
        return "it was erased in Formgrader. --replace would bring it back."
    if counted.marker == FORMGRADER:
        return f"Formgrader's {counted.score:g} came later, and stays."
    return f"it was overruled by {counted}. --replace would bring it back."


def _save(course: Course, students: list[Standing]) -> None:
    template = Template(course)
    with course.gradebook() as book:
        entries = class_entries(book)
        for own in students:
            write_marks(own.record, rows_of(entries[own.student], template))
        book.db.commit()
    for own in students:
        own.record.store(course, own.student)

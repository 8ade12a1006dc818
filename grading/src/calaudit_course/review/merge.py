"""Put markers' saved files into the gradebook. Where two judgements differ, neither is chosen."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Literal

from nbgrader.api import Comment, Grade
from pydantic import TypeAdapter, ValidationError

from calaudit.errors import InputError
from calaudit.reading.files import read_bytes

from ..course import Course
from ..running.results import Standing, Standings
from .answers import class_answers
from .marks import Ledger, Mark, entries


@dataclass(frozen=True)
class Saved:
    """The file that a pack saves."""

    format: Literal[1]
    course: str
    marks: list[Mark]


@dataclass
class Merged:
    applied: int = 0
    already: int = 0
    disagreements: list[str] = field(default_factory=list)
    not_applied: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Opinion:
    source: str
    score: float
    comment: str
    ticks: list[float] | None  # A score that was typed in Formgrader has none.

    def agrees_with(self, other: "Opinion") -> bool:
        if self.ticks and other.ticks and self.ticks != other.ticks:
            return False
        return self.score == other.score and len({self.comment, other.comment} - {""}) < 2

    def __str__(self) -> str:
        text = f"{self.score:g} in {self.source}"
        if self.ticks:
            text += f" (ticks {' '.join(f'{tick:g}' for tick in self.ticks)})"
        return f"{text} with “{self.comment}”" if self.comment else text


def merge(course: Course, found: Standings, paths: list[Path], overrule: bool = False) -> Merged:
    """Apply each mark that is for the present answer. `overrule` lets it replace another."""
    ledger, done = Ledger.load(course), Merged()
    offered: dict[tuple[str, str, str], dict[Path, Mark]] = defaultdict(dict)
    for path in paths:
        for mark in _read(path, ledger):
            offered[mark.key][path] = mark

    with course.gradebook() as book:
        grades, comments = entries(book, Grade), entries(book, Comment)
        for answer in class_answers(course, found):
            key = ledger.code(answer.student), answer.question, answer.digest
            if key in offered:
                cell, points = (answer.student, answer.question), found.points[answer.question]
                row = Row(
                    ", ".join(cell), grades[cell], comments[cell], points, ledger.marks.get(key)
                )
                counts = answer.score is not None and not overrule
                if written := row.settle(offered.pop(key), counts, done):
                    ledger.marks[key] = written
        book.db.flush()  # If the gradebook is locked, this fails before the ticks are stored.
        ledger.store(course)
        book.db.commit()

    students = {ledger.code(own.student): own for own in found.students}
    done.not_applied += [_why_not(students.get(code), code, name) for code, name, _ in offered]
    return done


@dataclass(frozen=True)
class Row:
    """One answer's place in the gradebook, and the mark that was last merged into it."""

    label: str
    grade: Grade
    comment: Comment
    points: float
    merged: Mark | None

    def settle(self, offered: dict[Path, Mark], counts: bool, done: Merged) -> Mark | None:
        """Write the files' mark, unless they differ, or the gradebook has another that counts."""
        replaced = {old for mark in offered.values() for old in mark.replaces}
        opinions = [self._held()] if counts else []
        if counts and self.merged:
            untouched = opinions[0] == self._opinion("the gradebook", self.merged)
            if untouched and self.merged.id in replaced:  # Its own marker has revised it.
                opinions = []
            replaced |= set(self.merged.replaces)
            known = self.merged.id, self.merged.ticks
            offered = {
                path: mark for path, mark in offered.items() if (mark.id, mark.ticks) != known
            }
        latest = {path: mark for path, mark in offered.items() if mark.id not in replaced}
        opinions += [self._opinion(str(path), mark) for path, mark in latest.items()]

        if not all(one.agrees_with(other) for one, other in combinations(opinions, 2)):
            done.disagreements.append(f"{self.label}: {'; '.join(map(str, opinions))}")
        elif latest:
            comment = max(opinion.comment for opinion in opinions)  # All are the same, or empty.
            return self._write(replace(next(iter(latest.values())), comment=comment), done)
        elif opinions and not opinions[0].ticks:
            done.not_applied.append(
                f"{self.label}: Formgrader's {opinions[0].score:g} came later, and stays."
            )
        else:
            done.already += 1
        return None

    def _opinion(self, source: str, mark: Mark) -> Opinion:
        return Opinion(source, mark.score(self.points), mark.comment.strip(), mark.ticks)

    def _held(self) -> Opinion:
        score, ticks = self.grade.manual_score or 0, None
        if self.merged and self.merged.score(self.points) == score:
            ticks = self.merged.ticks
        return Opinion("the gradebook", score, (self.comment.manual_comment or "").strip(), ticks)

    def _write(self, mark: Mark, done: Merged) -> Mark | None:
        # A comment that was typed in Formgrader before any score is kept, above the new one.
        before = self._held()
        if self.grade.manual_score is None and before.comment not in mark.comment:
            mark = replace(mark, comment=f"{before.comment}\n{mark.comment}".strip())
        if before == self._opinion(before.source, mark) and not self.grade.needs_manual_grade:
            done.already += 1
            return None
        self.grade.manual_score, self.grade.needs_manual_grade = mark.score(self.points), False
        self.comment.manual_comment = mark.comment or None
        done.applied += 1
        return mark


def _read(path: Path, ledger: Ledger) -> list[Mark]:
    try:
        saved = TypeAdapter(Saved).validate_json(read_bytes(path))
    except ValidationError as error:
        fault = error.errors()[0]
        where = " ".join(map(str, fault["loc"]))
        raise InputError(
            f"{path} is not a pack's file of marks ({where or 'file'}: {fault['msg']}), "
            "so nothing was merged. In the pack, Save marks writes week12-marks-marker-N.json."
        ) from None
    if saved.course != ledger.course_id:
        raise InputError(f"{path} holds the marks of another course, so nothing was merged.")
    return saved.marks


def _why_not(own: Standing | None, code: str, question: str) -> str:
    if own is None:
        return f"{code}, {question}: this student is no longer in the course."
    if own.marks:
        return f"{own.student}, {question}: the answer has changed since it was packed."
    return f"{own.student}, {question}: the submission is now {own.status}."

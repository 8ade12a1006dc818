"""Each student's record: what was graded, and the marks that people gave it.

Content decides whether a record is current. File times never do.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from calaudit.reading.files import files_under

from ..authoring.bundle import course_wheel
from ..folder import Course, DamagedFile
from .failures import MAX_UPLOAD
from .limits import Run
from .marks import Mark, Marking
from .template import Attachments, Template

# This stands first in a written answer that was left empty, above all else that was typed.
NOT_FOUND = "[Nothing was typed under this question. This is the rest of what the student typed.]"


@dataclass(frozen=True)
class Answer:
    """One version of an answer: a written one, or the code that a test tried."""

    text: str
    attachments: Attachments
    archive: str  # Such as "variant-03.csv".
    auto_score: float | None = None  # None if only a person can mark it.

    @cached_property
    def digest(self) -> str:
        """A short name for this version, which ignores changes of spacing."""
        score = [] if self.auto_score is None else [float(self.auto_score)]
        return sha256([self.text.split(), self.attachments, self.archive, *score])[:16]

    @property
    def is_written(self) -> bool:
        """Say whether this is text that the student wrote for a person to mark."""
        return self.auto_score is None and not self.text.startswith(NOT_FOUND)


UNKNOWN = Answer("", {}, "")  # What a mark in the gradebook was given for, if no record says.


@dataclass
class Record:
    """One student's last run. After a failed run, the answers are still those of the one before."""

    stamp: str = ""  # See `Stamps`.
    upload: str = ""  # A hash of the notebook that the answers came from.
    failure: str | None = None
    reason: str = ""
    student_id: str = ""
    misconceptions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    asides: str = ""  # All that the student typed outside their written answers.
    # The next five go by question, and `marks` then by each version's digest.
    points: dict[str, float] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)
    held: dict[str, str] = field(default_factory=dict)  # Why a person must look at a test's mark.
    earlier: dict[str, Answer] = field(default_factory=dict)  # The last other version with a mark.
    marks: dict[str, dict[str, Marking]] = field(default_factory=dict)
    earlier_total: float | None = None  # Before the student's last resubmission.
    is_in_gradebook: bool = True  # False while the gradebook is being changed to show this record.

    @classmethod
    def load(cls, course: Course, student: str) -> "Record":
        """Read a student's record. If it is damaged, they count as not graded yet."""
        with suppress(DamagedFile, ValidationError):
            return RECORD.validate_python(course.load(f"records/{student}.json") or {})
        return cls()

    def store(self, course: Course, student: str) -> None:
        stored = asdict(self)
        stored["marks"] = {
            name: {digest: marking for digest, marking in versions.items() if marking["standing"]}
            for name, versions in stored["marks"].items()
        }
        course.store(f"records/{student}.json", **stored)

    def version(self, question: str, digest: str) -> Marking:
        """Give the marks for the version of an answer that has this digest."""
        return self.marks.setdefault(question, {}).setdefault(digest, Marking())

    def marking(self, question: str, answer: Answer | None = None) -> Marking:
        """Give the marks for one version of an answer, which is the present one by default."""
        return self.version(question, (answer or self.answers[question]).digest)

    def earlier_mark(self, question: str) -> Mark | None:
        if question not in self.earlier:
            return None
        return self.marking(question, self.earlier[question]).counted

    def to_confirm(self, question: str) -> Mark | None:
        """Give the score of an earlier version, if the present version has none from a person."""
        earlier = self.earlier_mark(question)
        if earlier and earlier.score is not None and self.marking(question).counted.score is None:
            return earlier
        return None

    def score(self, question: str) -> float | None:
        """Give what the student gets for a question, or None while it waits for a person."""
        mark = self.marking(question).counted
        score = mark.score
        if score is None and question not in self.held and not self.to_confirm(question):
            score = self.answers[question].auto_score
        return None if score is None else score + (mark.extra_credit or 0)

    def total(self) -> float | None:
        """Add up the scores, before any penalty for lateness. All must be final."""
        scores = [score for name in self.answers if (score := self.score(name)) is not None]
        return sum(scores) if scores and len(scores) == len(self.answers) else None

    def follow(self, before: Self) -> None:
        """Take over the marks from the student's previous record. Each stays with its version."""
        self.marks, self.earlier_total = before.marks, before.earlier_total
        if self.upload != before.upload and before.total() is not None:
            self.earlier_total = before.total()
        for name, points in self.points.items():
            if (was := before.points.get(name)) and was != points:
                for marking in self.marks.get(name, {}).values():
                    marking.rescale(points / was)
        for name in self.answers.keys() & before.answers.keys():
            old, new = before.answers[name], self.answers[name]
            # One upload is one version, even if a later release gathers its text differently.
            is_same = self.upload == before.upload and old.archive == new.archive
            if is_same and new.auto_score is None and not (old.auto_score == 0 and new.is_written):
                self.answers[name] = new = old

            for version in filter(None, [before.earlier.get(name), old]):
                mark = self.marking(name, version).counted
                if version.digest != new.digest and not mark.is_empty:
                    self.earlier[name] = version
            # Once the tests give full marks, an earlier override leaves nothing to decide.
            if new.auto_score == self.points[name] and (ended := self.earlier_mark(name)):
                self.notes.append(f"{name} was corrected, so its earlier mark ended: {ended}.")
                del self.earlier[name]


RECORD = TypeAdapter(Record)


def upload(course: Course, student: str) -> bytes | None:
    """Read the student's notebook or, if it was renamed, their only one. Links are ignored."""
    path = course.submitted(student)
    found = [p for p in path.parent.glob("*.ipynb") if p.is_file() and not p.is_symlink()]
    if path not in found and len(found) != 1:
        return None
    with (path if path in found else found[0]).open("rb") as file:
        return file.read(MAX_UPLOAD + 1)


def hand_in_time(course: Course, student: str) -> bytes:
    path = course.submitted(student).with_name("timestamp.txt")
    return path.read_bytes() if path.is_file() else b""


class Stamps:
    """For each student, a hash of everything that their automatic marks depend on."""

    def __init__(self, template: Template) -> None:
        self.course = course = template.course
        limits = Run(config=course.config)
        data = {
            name: sha256(path.read_bytes())
            for name, path in files_under(course.source()).items()
            if not name.endswith(".ipynb")
        }
        settings = [limits.timeout, limits.notebook_seconds, limits.memory_mb]
        self.shared = sha256([template.notebook, course_wheel(course).digest(), settings, data])

    def of(self, student: str, notebook: bytes | None) -> str:
        return sha256([self.shared, sha256(notebook), sha256(hand_in_time(self.course, student))])

    def now(self, student: str) -> str:
        return self.of(student, upload(self.course, student))


def sha256(content: Any) -> str:
    data = content if isinstance(content, bytes) else json.dumps(content, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()

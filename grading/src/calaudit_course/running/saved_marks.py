"""The file of marks that a pack saves, and the codes that stand for students in it."""

import hashlib
import secrets
from base64 import b32encode
from codecs import BOM_UTF8
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from pydantic import NonNegativeFloat, TypeAdapter, ValidationError

from calaudit.errors import InputError
from calaudit.reading.files import read_bytes

from ..folder import Course, DamagedFile
from .marks import Mark

FORMAT = 2  # Of the files that packs save. Release 0.2.0 wrote format 1.
STORED = "marking.json"


@dataclass(frozen=True)
class Codes:
    """Gives each student a code. Without the secret, a marker cannot work out whose it is."""

    secret: str

    @classmethod
    def load(cls, course: Course) -> Self:
        """Read the course's secret, which is made the first time that it is needed."""
        stored = course.load(STORED)
        if stored is None:
            course.store(STORED, **(stored := {"secret": secrets.token_hex(16)}))
        if not isinstance(stored.get("secret"), str):
            raise DamagedFile(course.root / STORED, "it has no secret")
        return cls(stored["secret"])

    @property
    def course_id(self) -> str:
        return hashlib.sha256(self.secret.encode()).hexdigest()[:16]

    def of(self, student: str) -> str:
        letters = b32encode(hashlib.sha256(f"{self.secret}/{student}".encode()).digest()).decode()
        return f"{letters[:4]}-{letters[4:8]}"


@dataclass(frozen=True)
class SavedMark:
    """One mark, as a pack saves it. `Mark` explains most of its parts."""

    code: str
    question: str
    digest: str
    boxes: list[str]
    ticks: list[float]
    comment: str
    marker: str
    extra_credit: NonNegativeFloat | None = None
    browser: str = ""
    time: float = 0
    # In place of those two, format 1 gives each mark an id, and lists the ids that it revises.
    id: str = ""
    replaces: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not 0 < len(self.ticks) == len(self.boxes) or not set(self.ticks) <= {0, 0.5, 1}:
            raise ValueError("each box needs one tick of 0, 0.5 or 1")

    def as_mark(self, points: float, file: str) -> Mark:
        """Score the mark. The boxes share the question's points equally."""
        return Mark(
            score=round(points * sum(self.ticks) / len(self.ticks), 2),
            comment=self.comment.strip(),
            extra_credit=self.extra_credit or None,
            boxes=self.boxes,
            ticks=self.ticks,
            marker=self.marker,
            browser=self.browser or [*self.replaces, self.id][0],
            time=self.time or len(self.replaces),
            file=file,
        )


@dataclass(frozen=True)
class SavedFile:
    format: Literal[1, 2]
    course: str
    marks: list[SavedMark]


def read_saved(path: Path, codes: Codes) -> list[SavedMark]:
    """Read a marker's file. Where format 1 has two marks for one answer, the later stands first."""
    try:
        saved = TypeAdapter(SavedFile).validate_json(read_bytes(path).removeprefix(BOM_UTF8))
    except ValidationError as error:
        fault = error.errors()[0]
        where = " ".join(map(str, fault["loc"]))
        raise InputError(
            f"{path} is not a pack's file of marks ({where or 'file'}: {fault['msg']}), "
            "so nothing was merged. In the pack, Save marks writes week12-marks-marker-N.json."
        ) from None
    if saved.course != codes.course_id:
        raise InputError(
            f"{path} holds the marks of another course, so nothing was merged. If it is from this "
            f"course, then the course's {STORED} was lost: put that back from a backup."
        )
    first: dict[tuple[str, str, str], SavedMark] = {}
    for mark in saved.marks:
        first.setdefault((mark.code, mark.question, mark.digest), mark)
    return list(first.values())

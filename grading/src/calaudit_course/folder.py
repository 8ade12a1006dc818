"""A course folder: nbgrader's own layout, and the few files that calaudit adds to it."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from filelock import BaseFileLock, FileLock, Timeout
from nbformat import NotebookNode, v4
from nbgrader.api import Gradebook, InvalidEntry, MissingEntry
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import make_url
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config, PyFileConfigLoader

from calaudit.errors import InputError
from calaudit.reading.files import json_text, write

from .story import Story

ASSIGNMENT, PRACTICE, NOTEBOOK = "week12", "week12-practice", "2-audit"
FORMAT = 3  # Of the course's own files. `migration.py` brings earlier formats up to date.
GRADEBOOK_ERRORS = (DatabaseError, InvalidEntry)  # nbgrader raises the second for a failed write.
LOCKED = "Close the program that is changing gradebook.db, and try again."
NO_GRADEBOOK = (
    "Put it back from a backup. If there is none, run `calaudit course bundle` and then `grade`: "
    "they make a new one, with the marks that records/ holds."
)
CONFIG = """\
# nbgrader reads this file, and so does `calaudit course`. Your own settings go at the end.
from pathlib import Path

from calaudit_course.course import configure

c = get_config()  # noqa: F821
configure(c, Path(__file__).parent)

c.CourseDirectory.course_id = "calaudit"

# The limits on one submission.
c.Run.timeout = 20  # Seconds for a cell. It is then interrupted, and the rest go on.
c.Run.notebook_seconds = 120
c.Run.memory_mb = 2000

# False lets every notebook read and change all that you can. See docs/grading.md first.
c.Run.isolate = True
"""


class DamagedFile(InputError):  # noqa: N818
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path} is missing or damaged ({cause}). Put it back from a backup.")


def read_notebook(path: Path) -> NotebookNode:
    """Read one of the course's own notebooks. Validating it again would take most of the time."""
    try:
        return v4.reads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, ValueError, TypeError, AttributeError, KeyError) as error:
        raise DamagedFile(path, error) from None


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def create(cls, folder: Path, **details: Any) -> Self:
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. A new course needs a new folder.")
        course = cls(folder.resolve())
        write(course.root / "nbgrader_config.py", CONFIG)
        course.store("course.json", **details)
        return course

    @classmethod
    def open(cls, folder: Path) -> Self:
        course = cls(folder.resolve())
        if course.load("course.json") is None:
            raise InputError(
                f"{folder} is not a course. Make one with: calaudit course init {folder}"
            )
        return course

    @property
    def lock(self) -> BaseFileLock:
        """The one lock on the course. The system frees it if its holder is killed."""
        return FileLock(self.root / ".lock", is_singleton=True)

    @contextmanager
    def locked(self) -> Iterator[Self]:
        """Hold the lock, so that one command at a time works on the course."""
        lock = self.lock
        try:
            holding = lock.acquire(blocking=False)
        except Timeout:
            print("Waiting for another command on this course to finish.", file=sys.stderr)
            holding = lock.acquire()
        with holding:
            yield self

    def load(self, name: str) -> dict[str, Any] | None:
        """Read one of the course's own JSON files, if it is there."""
        path = self.root / name
        if not path.is_file():
            return None
        try:
            stored = json.loads(path.read_bytes())
            is_newer = stored.pop("format") > FORMAT
        except (ValueError, TypeError, AttributeError, KeyError) as error:
            raise DamagedFile(path, error) from None
        if is_newer:
            raise InputError(f"{path} was written by a newer calaudit. Upgrade this one.")
        return stored

    def store(self, name: str, **content: Any) -> None:
        write(self.root / name, json_text({"format": FORMAT, **content}))

    @cached_property
    def config(self) -> Config:
        path = self.root / "nbgrader_config.py"
        try:
            return PyFileConfigLoader(path.name, str(self.root)).load_config()
        except Exception as error:  # It is the instructor's own Python, so any error can come.
            raise InputError(f"{path} does not run. {type(error).__name__}: {error}") from None

    @cached_property
    def story(self) -> Story:
        """The story that the course was made in. One from before release 0.3.0 has the default."""
        told = (self.load("course.json") or {}).get("story")
        return Story.model_validate(told) if told else Story.load()

    def folders(self, assignment: str = ASSIGNMENT) -> CourseDirectory:
        return CourseDirectory(config=self.config, root=str(self.root), assignment_id=assignment)

    @contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        folders = self.folders()
        address = make_url(folders.db_url)
        if address.drivername == "sqlite" and not Path(address.database or "").is_file():
            raise InputError(f"The gradebook, {address.database}, is missing. {NO_GRADEBOOK}")
        try:
            with Gradebook(folders.db_url, folders.course_id) as book:
                yield book
        except MissingEntry as error:
            raise InputError(f"The gradebook is incomplete. {error}. {NO_GRADEBOOK}") from None
        except GRADEBOOK_ERRORS as error:
            cause = error.__context__ if isinstance(error, InvalidEntry) else error
            reason = str(getattr(cause, "orig", error))
            advice = LOCKED if "locked" in reason else "Put that right, and try again."
            raise InputError(f"The gradebook cannot be used: {reason}. {advice}") from None

    def source(self, assignment: str = ASSIGNMENT) -> Path:
        return self.root / "source" / assignment

    def release(self, assignment: str = ASSIGNMENT) -> Path:
        return self.root / "release" / assignment

    def submitted(self, student: str) -> Path:
        return self.root / "submitted" / student / ASSIGNMENT / f"{NOTEBOOK}.ipynb"

    def autograded(self, student: str) -> Path:
        return self.root / "autograded" / student / ASSIGNMENT / f"{NOTEBOOK}.ipynb"

    def feedback(self, student: str) -> Path:
        return self.root / "feedback" / student / ASSIGNMENT / f"{NOTEBOOK}.html"

    def students(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob(f"submitted/*/{ASSIGNMENT}"))

    def uploads(self) -> dict[str, dict[str, Any]]:
        """Give what `collect` knows of each student: name, file, lateness and notes."""
        return (self.load("uploads.json") or {"students": {}})["students"]

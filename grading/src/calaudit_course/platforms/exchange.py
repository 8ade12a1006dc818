"""nbgrader's exchange, made to take neither name nor time from the student.

The stock collector believes the folder's name, and follows links with the instructor's rights.
"""

import os
import re
import secrets
import stat
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash

from calaudit.reading.files import write

from ..folder import ASSIGNMENT, NOTEBOOK, Course
from ..running.failures import MAX_UPLOAD
from ..running.template import Template
from .uploads import Worth, contents, held, place

SECRET = "submission_secret.txt"  # It gives the feedback a name that only the student knows.


@dataclass(frozen=True)
class Submission:
    """A folder in the exchange. It is its Unix owner's, and dates from its last change."""

    folder: Path
    uid: int
    time: datetime

    def read(self, name: str) -> bytes | None:
        """Read a plain file of the student's own. It is checked once open, as they can swap it."""
        with suppress(OSError):
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            with os.fdopen(os.open(self.folder / name, flags), "rb") as file:
                status = os.fstat(file.fileno())
                if stat.S_ISREG(status.st_mode) and status.st_uid == self.uid:
                    return file.read(MAX_UPLOAD + 1)
        return None


class Collect(ExchangeCollect):
    """Takes each student's newest usable notebook. Grading uses the course's own archives."""

    def init_src(self) -> None:
        self.course = Course(Path(self.coursedir.root))
        self.inbound = Path(self.root, self.coursedir.course_id, "inbound")
        if self.coursedir.assignment_id != ASSIGNMENT:
            self.fail(f"Only {ASSIGNMENT} is handed in.")
        if not os.access(self.inbound, os.R_OK | os.X_OK):
            self.fail(f"{self.inbound} cannot be read. Has the assignment been released?")
        self.template = Template(self.course)
        with self.course.gradebook() as book:
            self.duedate = book.find_assignment(ASSIGNMENT).duedate

    def copy_files(self) -> None:
        with self.course.locked():
            for student, own in self._submissions().items():
                if fnmatchcase(student, self.coursedir.student_id or "*"):
                    self._collect(student, own)

    def _submissions(self) -> dict[str, list[Submission]]:
        import pwd  # Not at the top: nbgrader loads this module on Windows too.

        found = defaultdict(list)
        for folder in self.inbound.glob(f"*+{ASSIGNMENT}+*"):
            try:
                status = folder.lstat()
                if not stat.S_ISDIR(status.st_mode):
                    raise NotADirectoryError("not a folder")
                student = pwd.getpwuid(status.st_uid).pw_name
                changed = max(entry.lstat().st_ctime for entry in [folder, *folder.iterdir()])
            except (OSError, KeyError) as error:
                self.log.warning("Skipped %r: %s", folder.name, error)
                continue
            if not folder.name.startswith(f"{student}+"):
                self.log.warning("%r is by %s, and counts as theirs.", folder.name, student)
            time = datetime.fromtimestamp(changed, UTC).replace(tzinfo=None)
            found[student].append(Submission(folder, status.st_uid, time))
        return found

    def _collect(self, student: str, own: list[Submission]) -> None:
        def rank(found: Submission) -> tuple[Worth, bool, datetime]:
            on_time = bool(self.before_duedate and self.duedate and found.time <= self.duedate)
            return contents(self._notebook(found), self.template).worth, on_time, found.time

        ranks = {found: rank(found) for found in own}
        best, newest = max(own, key=ranks.__getitem__), max(own, key=lambda found: found.time)
        if ranks[newest][0] < Worth.A_WORKED_LAB:
            self.log.warning("The latest from %s gives %s.", student, ranks[newest][0])
        folder = self.course.submitted(student).parent
        earlier = self.coursedir.get_existing_timestamp(str(folder))
        is_newer = earlier is None or best.time > earlier
        wanted = self.update and is_newer or self.before_duedate and best.time != earlier
        if ranks[best][0] < held(self.course, student, self.template) or best.time == earlier:
            self.log.info("No newer usable submission from %s.", student)
        elif folder.is_dir() and not wanted:
            self.log.info("%s is already collected. Add --update for newer work.", student)
        else:
            self.log.info("Collecting %s.", student)
            self._copy(student, best)

    def _notebook(self, found: Submission) -> bytes | None:
        """Read the assessed notebook or, if it was renamed, the only one."""
        names = [path.name for path in found.folder.glob("*.ipynb")]
        return found.read(names[0] if len(names) == 1 else f"{NOTEBOOK}.ipynb")

    def _copy(self, student: str, found: Submission) -> None:
        folder = self.course.submitted(student).parent
        if (notebook := self._notebook(found)) is not None:
            place(self.course, student, notebook)
        secret = found.read(SECRET) or b""
        if not re.fullmatch(rb"[0-9a-f]{128}", secret):  # Another could be guessed.
            secret = secrets.token_hex(64).encode()
        write(folder / SECRET, secret)
        write(folder / "timestamp.txt", f"{found.time:%Y-%m-%d %H:%M:%S.%f} UTC")


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Releases each page so that whoever knows its name can read it, whatever the umask."""

    def copy_files(self) -> None:
        course = Course(Path(self.coursedir.root))
        if self.coursedir.assignment_id != ASSIGNMENT:
            self.fail(f"Only {ASSIGNMENT} has feedback.")
        for student in course.students():
            excluded = student in self.coursedir.student_id_exclude.split(",")
            if excluded or not fnmatchcase(student, self.coursedir.student_id or "*"):
                continue
            page, secret = course.feedback(student), course.submitted(student).with_name(SECRET)
            if not (page.is_file() and secret.is_file()):
                self.log.warning("%s has no feedback, or did not use the exchange.", student)
                continue
            name = notebook_hash(secret=secret.read_text(encoding="utf-8"), notebook_id=NOTEBOOK)
            released = Path(self.dest_path, f"{name}.html")
            write(released, page.read_bytes())
            released.chmod(0o644)
            self.log.info("Released the feedback of %s.", student)

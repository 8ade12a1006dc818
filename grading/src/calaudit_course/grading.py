"""Grade a class, alike for `calaudit course grade`, `nbgrader autograde` and Formgrader."""

import sys
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import psutil
from nbconvert import NotebookExporter
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from nbgrader.converters.base import NbGraderException

from calaudit.errors import InputError
from calaudit.show.progress import progress

from .authoring.bundle import course_wheel
from .folder import ASSIGNMENT, GRADEBOOK_ERRORS, Course
from .migration import open_course
from .running import records
from .running.arrange import arrange
from .running.execute import Runner, automatic_marks, ran_late, runner
from .running.failures import FailedRun
from .running.gradebook import class_entries, late_penalty, save_failure, save_run
from .running.records import Record, Stamps
from .running.results import is_current, record_of
from .running.template import Template, parse_upload

SECOND_CHANCE = ("timeout", "kernel-died")


@dataclass(frozen=True)
class Attempt:
    student: str
    stamp: str
    upload: str
    result: NotebookNode | FailedRun
    may_have_stalled: bool  # If so, a busy machine may be what cost marks.


class Grader:
    """Runs a class's notebooks side by side, and saves them from one thread."""

    def __init__(self, course: Course, running: Runner) -> None:
        self.course, self.running, self.template = course, running, Template(course)
        self.template.check_released()
        self.stamps = Stamps(self.template)

    def waiting(self, book: Gradebook) -> list[str]:
        """List the students whose work is new or has changed, or whose grading went wrong."""
        entries, found = class_entries(book), []
        for student in self.course.students():
            record, stamp = Record.load(self.course, student), self.stamps.now(student)
            current = is_current(self.course, student, record, stamp, entries.get(student))
            if record.failure == "error" or not current:
                found.append(student)
        return found

    def attempt(self, student: str) -> Attempt:
        data = records.upload(self.course, student)
        stamp = self.stamps.of(student, data)
        result: NotebookNode | FailedRun
        try:
            result = self.running.run(self._arranged(student, data))
            nbformat.validate(result)
            earned, points = automatic_marks(result)
            stalled = earned < points and any(map(ran_late, result.cells))
        except FailedRun as failure:
            result, stalled = failure.with_traceback(None), failure.status in SECOND_CHANCE
        except OSError:  # A full disk, say, which is no fault of this notebook.
            raise
        except Exception as error:
            result, stalled = _unforeseen(error), False
        return Attempt(student, stamp, records.sha256(data), result, stalled)

    def attempts(self, students: list[str], jobs: int) -> Generator[Attempt, None, None]:
        """Yield each attempt as it ends. One that ran out of time is run again, alone."""
        again, pool = [], ThreadPoolExecutor(jobs)
        try:
            for future in as_completed([pool.submit(self.attempt, name) for name in students]):
                if future.result().may_have_stalled:
                    again.append(future.result().student)
                else:
                    yield future.result()
        except BaseException:
            self.running.launcher.stop.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
        yield from map(self.attempt, again)

    def save(self, book: Gradebook, attempt: Attempt) -> str:
        """Save an attempt, and say how it went."""
        student, result = attempt.student, attempt.result
        if not isinstance(result, FailedRun):
            try:
                record = record_of(result, attempt.stamp, attempt.upload)
                save_run(self.template, book, student, result, record)
                earned, points = automatic_marks(result)
                return f"{earned:g} of {points:g} automatic marks"
            except (OSError, *GRADEBOOK_ERRORS):
                raise
            except Exception as error:
                book.db.rollback()
                result = _unforeseen(error)
        save_failure(self.course, student, attempt.stamp, result)
        return f"{result.status}. {result}"

    def grade_one(self, book: Gradebook, student: str) -> str:
        (attempt,) = self.attempts([student], jobs=1)
        return self.save(book, attempt)

    def _arranged(self, student: str, data: bytes | None) -> NotebookNode:
        if data is None:
            too_large = self.course.uploads().get(student, {}).get("too_large")
            raise FailedRun("too-large" if too_large else "no-notebook")
        return arrange(self.template, parse_upload(data))


@contextmanager
def grader_of(course: Course, isolate: bool = True) -> Iterator[Grader]:
    with runner(course, course_wheel(course), isolate) as running:
        yield Grader(course, running)


def grade(
    course: Course, *, isolate: bool = True, jobs: int | None = None, force: bool = False
) -> int:
    """Grade what is new or has changed, and count the notebooks run."""
    if not course.students():
        raise InputError(
            "There are no submissions. Run `calaudit course collect` or `simulate` first."
        )
    with grader_of(course, isolate) as grader, course.gradebook() as book:
        waiting = course.students() if force else grader.waiting(book)
        jobs = jobs or _jobs(grader.running.launcher.limits.memory_mb)
        attempts = grader.attempts(waiting, jobs)
        with closing(attempts), progress("Grading", len(waiting)) as bar:
            for done, attempt in enumerate(attempts, 1):
                said = grader.save(book, attempt)
                bar.write(f"[{done}/{len(waiting)}] {attempt.student}: {said}", file=sys.stderr)
                bar.update()
    return len(waiting)


class Autograder(NotebookExporter):
    """Stands in for the exporter with which nbgrader's autograde reads and runs a notebook.

    nbgrader makes it before it removes any earlier result, so a refusal here loses nothing.
    """

    def __init__(self, parent: Autograde, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        try:
            self.course = open_course(Path(self.config.CourseDirectory.root))
            if parent.coursedir.assignment_id != ASSIGNMENT:
                raise InputError(f"{ASSIGNMENT} is the only assignment that this course grades.")
            with grader_of(self.course):
                pass
        except InputError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        """Grade one student. nbgrader calls this on the submission, and again on the result."""
        student = resources["nbgrader"]["student"]
        graded = self.course.autograded(student)
        if Path(filename) != graded:
            course = self.course
            with course.locked(), grader_of(course) as grader, course.gradebook() as book:
                said = grader.grade_one(book, student)
            if not graded.is_file():
                raise NbGraderException(f"{student}: {said}")
            self.log.info("%s: %s", student, said)
            late_penalty(self.course, student)
        return graded.read_text(encoding="utf-8"), resources | {"output_extension": ".ipynb"}


def _unforeseen(error: Exception) -> FailedRun:
    """Turn whatever went wrong with one notebook into its status, so that the others go on."""
    return FailedRun("error", f"({type(error).__name__}: {str(error)[:200]})")


def _jobs(memory_mb: float) -> int:
    """Count a notebook for each core and one to fill their waits, as far as memory allows."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    room = psutil.virtual_memory().total / (1e6 * memory_mb)
    return max(1, min((cores or 1) + 1, int(room) - 1))

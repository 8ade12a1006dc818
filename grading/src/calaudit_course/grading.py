"""Grade a class: notebooks run side by side, while one thread writes the gradebook."""

import hashlib
import logging
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

import nbformat
import psutil
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import Gradebook
from nbgrader.preprocessors import AssignLatePenalties

from calaudit.errors import InputError
from calaudit.reading.files import write

from .course import ASSIGNMENT, Course
from .review.feedback import Feedback
from .running import records, sandbox
from .running.credit import save_marks
from .running.execute import Kernel, Run
from .running.failures import FailedRun
from .running.repair import Template, parse_upload
from .step import cell_name, is_written

# A debugger, and a format checker that takes most of a second to import. The lab uses neither.
UNLOADED = ["debugpy", "rfc3987_syntax"]
QUIET = logging.Logger("calaudit.kernel", logging.CRITICAL)


def grade(
    course: Course, *, isolate: bool = True, jobs: int | None = None, force: bool = False
) -> int:
    """Grade what is new or has changed, write the feedback, and count the notebooks run."""
    if isolate and (obstacle := sandbox.obstacle()):
        raise InputError(
            f"Student code cannot be isolated here: {obstacle}.\nTo grade anyway, add "
            "--no-isolation. Each notebook can then read and change all that you can, including "
            "the solutions, the gradebook and your own files, and can use the network."
        )
    if not course.students():
        raise InputError(
            "There are no submissions. Run `calaudit course collect` or `simulate` first."
        )
    template = Template(course)
    records.check_released(course, template)
    stamps = records.stamps(course, template)
    waiting = [s for s in stamps if force or not records.is_current(course, s, stamps[s])]
    stop, start = threading.Event(), time.monotonic()

    def run(student: str) -> NotebookNode | FailedRun:
        try:
            step = Run(
                config=course.config, log=QUIET, isolate=isolate, stop=stop, unloaded=UNLOADED
            )
            step.shutdown_kernel = "immediate"
            notebook, _ = step.preprocess(
                _repaired(course, template, student), course.resources(student)
            )
            nbformat.validate(notebook)
            return notebook
        except FailedRun as failure:
            return failure.with_traceback(None)
        except Exception as error:
            return _unforeseen(error)

    def save(book: Gradebook, student: str, result: NotebookNode | FailedRun) -> str:
        try:
            said = _record(course, book, student, result, stamps[student])
            feedback.refresh(book, student)
        except Exception as error:
            book.db.rollback()
            if isinstance(result, FailedRun):  # Not even a failure can be saved: a full disk, say.
                raise
            return save(book, student, _unforeseen(error))
        return said

    # Both import IPython, which fails if two threads begin to do so at once.
    feedback, _ = Feedback(course), Kernel().kernel_spec
    pool = ThreadPoolExecutor(jobs or _jobs(course))
    try:
        futures = {pool.submit(run, student): student for student in waiting}
        with course.gradebook() as book:
            for done, future in enumerate(as_completed(futures), 1):
                student = futures.pop(future)
                said = save(book, student, future.result())
                left = (time.monotonic() - start) / done * (len(waiting) - done)
                print(
                    f"[{done}/{len(waiting)}] {student}: {said} ({left:.0f} s left)",
                    file=sys.stderr,
                )
            for student in stamps.keys() - set(waiting):
                feedback.refresh(book, student)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    return len(waiting)


def _unforeseen(error: Exception) -> FailedRun:
    """Whatever goes wrong with one notebook becomes its status, and never stops the others."""
    return FailedRun("error", f"({type(error).__name__}: {str(error)[:200]})")


def _jobs(course: Course) -> int:
    """A notebook for each core and one to fill their waits, as far as the memory allows."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    room = psutil.virtual_memory().total / (1e6 * Run(config=course.config).memory_mb)
    return max(1, min((cores or 1) + 1, int(room) - 1))


def _repaired(course: Course, template: Template, student: str) -> NotebookNode:
    data = records.upload(course, student)
    if data is None:
        too_large = course.uploads().get(student, {}).get("too_large")
        raise FailedRun("too-large" if too_large else "no-notebook")
    return template.rebuild(template.recognise(parse_upload(data)))


def _record(
    course: Course, book: Gradebook, student: str, result: NotebookNode | FailedRun, stamp: str
) -> str:
    """Save one result. Its record goes last, so an interrupted save is simply done again."""
    record: dict[str, Any] = records.load(course, student) | {"stamp": stamp, "feedback": None}
    if isinstance(result, FailedRun):
        course.autograded(student).unlink(missing_ok=True)
        records.store(course, student, record | {"failure": result.status, "reason": str(result)})
        return result.status

    _enrol(course, book, student)
    answers = {str(cell_name(c)): _digest(c) for c in result.cells if utils.is_grade(c)}
    same = {name for name, _ in answers.items() & record.get("answers", {}).items()}
    resources = course.resources(student)
    save_marks(book, result, resources["nbgrader"], same)
    submission = book.find_submission(ASSIGNMENT, student)
    if submission.total_seconds_late or submission.late_submission_penalty:
        AssignLatePenalties(config=course.config).preprocess(result, resources)
    write(course.autograded(student), nbformat.writes(result).encode(errors="replace"))
    records.store(course, student, record | {"failure": None, "reason": "", "answers": answers})
    return f"{submission.code_score:g} of {submission.max_code_score:g} automatic marks"


def _digest(cell: NotebookNode) -> str:
    """What a manual mark was given for: a written answer's text. For a test, it is the score."""
    return hashlib.sha256(cell.source.encode()).hexdigest()[:16] if is_written(cell) else ""


def _enrol(course: Course, book: Gradebook, student: str) -> None:
    if name := course.uploads().get(student, {}).get("name"):
        # Formgrader puts names into its pages as they are.
        book.update_or_create_student(
            student, last_name=name.translate(dict.fromkeys(map(ord, '<>&"')))
        )
    else:
        book.update_or_create_student(student)
    timestamp = course.folders().get_existing_timestamp(str(course.submitted(student).parent))
    book.update_or_create_submission(
        ASSIGNMENT, student, **({"timestamp": timestamp} if timestamp else {})
    )

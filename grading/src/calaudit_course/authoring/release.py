"""Have nbgrader make the students' version of what is in source/."""

import logging
import shutil
import sys
import tempfile
from pathlib import Path

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader.converters import GenerateAssignment
from nbgrader.converters.base import NbGraderException
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import create_engine, inspect

from calaudit.errors import InputError
from calaudit.reading.files import files_under

from ..folder import ASSIGNMENT, PRACTICE, Course

ASSIGNMENTS = (PRACTICE, ASSIGNMENT)


class Reason(logging.Handler):
    """Keep the first error that nbgrader logs. The one that it raises says only "see above"."""

    error: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.error = self.error or sys.exception()


def release(course: Course) -> dict[str, bytes]:
    """Release both assignments, and return the files of a student's folder.

    nbgrader works on a copy, as it deletes a release before it knows that the new one works.
    """
    _start_gradebook(course)
    with tempfile.TemporaryDirectory() as name:
        copy = Course(Path(name))
        shutil.copytree(course.source().parent, copy.source().parent)
        for assignment in ASSIGNMENTS:
            _generate(course, assignment, copy.root)
        for assignment in ASSIGNMENTS:
            shutil.rmtree(course.release(assignment), ignore_errors=True)
            shutil.copytree(copy.release(assignment), course.release(assignment))
    files = files_under(course.release(PRACTICE)) | files_under(course.release(ASSIGNMENT))
    return {name: _content(path) for name, path in files.items()}


def _generate(course: Course, assignment: str, root: Path) -> None:
    """Release one assignment in the copy at `root`, and record it in the course's gradebook."""
    folders = course.folders(assignment)
    folders.db_url = course.folders().db_url
    folders.root = str(root)
    log, reason = logging.Logger("release", logging.ERROR), Reason()
    log.addHandler(reason)
    step = GenerateAssignment(coursedir=folders, config=course.config, log=log)
    try:
        step.start()
    except NbGraderException as error:
        said = str(reason.error or error).replace(str(root), str(course.root))
        raise InputError(f"nbgrader could not release {assignment}: {said}") from None


def _start_gradebook(course: Course) -> None:
    """Give a new gradebook its version. nbgrader would look for a program on PATH to do that."""
    engine = create_engine(course.folders().db_url)
    with engine.begin() as connection:
        if not inspect(connection).get_table_names():
            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
    engine.dispose()


def _content(path: Path) -> bytes:
    """Read a released file. A notebook gets the same line ends on Windows as elsewhere."""
    content = path.read_bytes()
    return content.replace(b"\r\n", b"\n") if path.suffix == ".ipynb" else content

"""Mark one learner's own notebook, in a course that is made for it and then thrown away."""

import tempfile
from pathlib import Path
from typing import Any

from calaudit.errors import InputError
from calaudit.lab.readiness import OUTLINE
from calaudit.reading.files import check_free, read_bytes, write

from . import grading, setup
from .folder import NOTEBOOK, Course
from .review.feedback import self_marking_page
from .review.standing import BLANK, NO_ID, Standings, standings
from .running import sandbox
from .running.failures import FailedRun
from .running.template import Template, parse_upload

LEARNER = "learner"
SIGNATURE = b'<meta name="generator" content="calaudit self-mark">'


def self_mark(notebook: Path, out: Path, isolate: bool = True) -> Standings:
    """Grade a notebook that was done on the public archives, and write its page to `out`."""
    content = read_bytes(notebook)
    check_free(out, lambda old: SIGNATURE in old)
    if isolate and (reason := sandbox.obstacle()):
        raise InputError(
            f"The notebook cannot be run in isolation here: {reason}. Isolation protects you from "
            "other people's code. For your own notebook, it is fine to add --no-isolation."
        )
    with tempfile.TemporaryDirectory(prefix="calaudit-", ignore_cleanup_errors=True) as folder:
        try:
            course = _course_for(parse_upload(content), Path(folder))
        except FailedRun as failure:
            raise InputError(f"{notebook} could not be marked. {failure}") from None
        if course is None:
            raise InputError(
                f"{notebook} is not the public lab of this calaudit. If it is from a course, only "
                "its instructor can mark it. Otherwise, run `calaudit lab` with a new folder, and "
                f"copy your answers into the {NOTEBOOK}.ipynb there."
            )
        write(course.submitted(LEARNER), content)
        with grading.grader_of(course, isolate) as grader, course.gradebook() as book:
            grader.grade_one(book, LEARNER)
        found = standings(course)
        (own,) = found.students
        if own.status == NO_ID:
            raise InputError(
                f"{notebook} has no student id, so it has no archive. Type any name in the quotes "
                "of STUDENT_ID, run the cells again, and save the notebook."
            )
        if own.status == BLANK:
            raise InputError(
                f"Nothing in {notebook} is answered. Save your work in JupyterLab first, and check "
                "that this is the file that you worked in."
            )
        if own.reason:
            raise InputError(f"{notebook} could not be marked. {own.reason}")
        write(out, self_marking_page(course, found))
    return found


def _course_for(stored: Any, folder: Path) -> Course | None:
    """Make the public course that a notebook belongs to, whether the whole lab or the short one."""
    for short in (False, True):
        course = setup.init(folder / f"short-{short}", short=short)
        template = Template(course)
        cells = template.recognise(stored)
        if template.has_other_archives(cells):
            return None
        outline = (stored.get("metadata") or {}).get(OUTLINE)  # Some editors drop it.
        if not outline or _names(outline) == _names(template.notebook.metadata[OUTLINE]):
            return course
    return None


def _names(outline: dict[str, Any]) -> list[str]:
    return [name for name, _ in outline["cells"]]

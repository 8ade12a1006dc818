"""What the course commands have in common."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from calaudit.cli import PATH

if TYPE_CHECKING:
    from ..folder import Course
    from ..review.standing import Standings

course_folder = click.argument("folder", type=PATH, metavar="COURSE_DIR")


def open_course(folder: Path) -> "Course":
    """Open a course, and hold its lock until the command ends."""
    from .. import migration

    return click.get_current_context().with_resource(migration.open_course(folder).locked())


def summarise(course: "Course") -> "Standings":
    """Bring the feedback and the summary up to date, and say how the class stands."""
    from ..review.feedback import write_feedback
    from ..review.standing import standings
    from ..review.summary import status_line, write_summary

    found = standings(course)
    write_feedback(course, found)
    print(f"Status: {status_line(found)}. The class summary is {write_summary(course, found)}.")
    return found


def print_list(heading: str, lines: list[str]) -> None:
    """Print a list, if it has any lines. A student's control characters are shown, not obeyed."""
    if lines:
        print(f"{heading}:", *(repr(line)[1:-1] for line in lines), sep="\n  ")

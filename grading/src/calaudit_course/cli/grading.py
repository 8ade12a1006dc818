"""Commands that run notebooks."""

from pathlib import Path

import click

from calaudit.cli import PATH, option
from calaudit.words import count

from .shared import course_folder, open_course, summarise


@click.command()
@course_folder
@option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Notebooks at once. Default: cores + 1."
)
@click.option("--force", is_flag=True, help="Run unchanged notebooks again too.")
@click.option("--no-isolation", is_flag=True, help="Run student code with your rights.")
def grade(folder: Path, jobs: int | None, force: bool, no_isolation: bool) -> None:
    """Run each new or changed notebook in isolation, and write the feedback."""
    from .. import grading

    course = open_course(folder)
    ran = grading.grade(course, isolate=not no_isolation, jobs=jobs, force=force)
    unchanged = len(course.students()) - ran
    rest = f", and left {unchanged} unchanged" if unchanged else ""
    print(f"Graded {count(ran, 'submission')}{rest}. The feedback is up to date.")
    summarise(course)


@click.command("self-mark")
@click.argument("notebook", type=PATH)
@option("--out", type=PATH, required=True, metavar="FILE.html", help="Where to write the page.")
@click.option("--no-isolation", is_flag=True, help="Run the notebook with your own rights.")
def self_mark(notebook: Path, out: Path, no_isolation: bool) -> None:
    """Mark your own 2-audit.ipynb, with no course, and show the keys for its written answers."""
    from calaudit.show.progress import progress

    from .. import self_marking

    with progress("Marking"):
        found = self_marking.self_mark(notebook, out, isolate=not no_isolation)
    print(f"Your code earned {found.students[0].auto_points:g} of {found.auto_max:g} marks.")
    print(
        f"Open {out} in a browser. It says what lost marks, and helps you to mark your written "
        f"answers, which are worth another {found.total_max - found.auto_max:g}."
    )


COMMANDS = [grade, self_mark]

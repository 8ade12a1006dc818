"""The command that runs the submissions."""

from pathlib import Path

import click

from calaudit.cli import option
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


COMMANDS = [grade]

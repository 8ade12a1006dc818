"""Commands for marking the written answers."""

from pathlib import Path

import click

from .shared import course_folder, open_course


@click.command()
@course_folder
def mark(folder: Path) -> int:
    """Open Formgrader, with the key and the rubric beside each written answer."""
    from calaudit.lab.kit import open_lab

    from ..course import ASSIGNMENT, NOTEBOOK

    return open_lab(open_course(folder).root, f"/formgrader/gradebook/{ASSIGNMENT}/{NOTEBOOK}")


COMMANDS = [mark]

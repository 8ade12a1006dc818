"""The `calaudit course` commands. Each imports what it needs, so that the others start fast."""

import sys

import click

from . import grading, marking, platforms, setup


@click.group()
def course() -> None:
    """Run the lab for a class, on nbgrader."""
    # jsonschema would spend over a second importing this checker, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


for module in (setup, platforms, grading, marking):
    for command in module.COMMANDS:
        course.add_command(command)

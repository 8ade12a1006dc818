"""The `calaudit course` commands. Each imports what it needs, so that the others start fast."""

import click

from . import grading, marking, platforms, setup

course = click.Group("course", help="Run the lab for a class, on nbgrader.")
for step in (setup, platforms, grading, marking):
    for command in step.COMMANDS:
        course.add_command(command)

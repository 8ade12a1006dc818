"""What the lab's notebooks call: the student's archive, the exercises, charts and sliders."""

import re
from typing import Any

import pandas as pd
from IPython.display import Markdown

from ..auditing import Audit
from ..errors import InputError
from ..reading.cases import read_cases
from ..reading.files import files_under
from . import history, kit, look, student
from .exercises import once_guessed, reveal, self_check
from .look import backdrop
from .marks import unattended, wrapped
from .readiness import ready
from .student import archive, audit, broken_copy, cases, data_card, lecture, plan, races, variant

__all__ = [
    "archive", "audit", "backdrop", "broken_copy", "cases", "data_card", "handouts", "help",
    "lecture", "mixture_slider", "once_guessed", "plan", "races", "ready", "reveal",
    "sample_size_explorer", "sealed", "self_check", "start", "validate", "variant",
]  # fmt: skip


def start(archives: str | None = None) -> None:
    """Have this notebook's charts show with no internet, in the lab's colours.

    Importing the package changes no such setting. `archives` names the set of archives that a
    course's notebook was made for.
    """
    look.use()
    if archives:
        student.expect_archives(archives)


def help() -> Markdown:
    """The lab's manual, with what to do when you are stuck."""
    return Markdown((kit.KIT / "labs" / "help.md").read_text(encoding="utf-8"))


def handouts() -> None:
    """Put the blank log, the blank plan and the examples beside the notebook, if they are not."""
    files = files_under(kit.KIT / "labs")
    kit.add_missing(student.HOME, {n: p for n, p in files.items() if p.suffix != ".ipynb"})


def sealed(student_id: str) -> pd.DataFrame:
    """The archive as it stood before the races: no results."""
    print(f"Student id: {str(student_id).strip()}\nArchive: {archive(student_id).name}")
    if warning := history.note_id(student_id):
        print(wrapped(warning))
    return races(student_id)[["race", "condition", "probability"]]


def validate(table: pd.DataFrame) -> None:
    """Check a table against the plan's schema, and print every fault."""
    try:
        read_cases(table, plan())
    except InputError as error:
        print("Refused:", re.sub(r"\. .*", ".", str(error)))  # Without advice on flags.
    else:
        print(f"All {len(table):,} rows pass the schema.")


def mixture_slider(result: Audit) -> Any:
    """A slider for one condition's share of the cases, over the aggregate's diagram."""
    if unattended():
        return None
    from . import widgets

    return widgets.mixture_slider(result)


def sample_size_explorer() -> Any:
    """Sliders for the size of a calibrated forecaster's sample."""
    from . import widgets

    return widgets.sample_size_explorer()

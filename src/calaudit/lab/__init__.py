"""What the lab's notebooks call: the student's archive, the exercises, charts and sliders."""

from typing import Any

import pandas as pd
from IPython.display import Markdown

from .. import auditing
from ..auditing import Audit
from ..errors import InputError
from ..method.margin import Margin
from ..reading.cases import read_cases
from ..reading.files import files_under
from . import kit, reminders, student, theme
from .exercises import once_guessed, reveal, self_check
from .marks import unattended
from .readiness import ready
from .student import (
    archive,
    audit,
    bin_table,
    broken_copy,
    cases,
    data_card,
    lecture,
    lecture_cases,
    plan,
    rows,
    variant,
)
from .theme import backdrop

__all__ = [
    "archive", "audit", "backdrop", "bin_slider", "bin_table", "broken_copy", "cases", "data_card",
    "diagram", "handouts", "help", "lecture", "lecture_cases", "margin_table", "mixture_slider",
    "once_guessed", "plan", "ready", "reveal", "rows", "sample_size_explorer", "sealed",
    "self_check", "start", "validate", "variant",
]  # fmt: skip


def start(archives: str | None = None) -> None:
    """Set this notebook up: charts that show with no internet, and advice for common errors.

    Importing the package changes no such setting. `archives` names the set of archives that a
    course's notebook was made for.
    """
    theme.use()
    reminders.install()
    if archives:
        student.expect_archives(archives)


def help() -> Markdown:
    """Show the lab's help page: the one beside the notebook, or else the package's."""
    beside = student.HOME / "help.md"
    page = beside if beside.is_file() else kit.KIT / "labs" / "help.md"
    return Markdown(page.read_text(encoding="utf-8"))


def handouts() -> None:
    """Put the blank log, the blank plan and the examples beside the notebook, if they are not."""
    files = files_under(kit.KIT / "labs")
    kit.add_missing(student.HOME, {n: p for n, p in files.items() if p.suffix != ".ipynb"})


def sealed(student_id: str) -> pd.DataFrame:
    """Say which archive an id picks, and give its forecasts without their results."""
    print(f"Student id: {str(student_id).strip()}\nArchive: {archive(student_id).name}")
    return cases(student_id).drop(columns="outcome")


def margin_table(student_id: str) -> pd.DataFrame:
    """Set the interval of each condition in each bin beside its margin."""
    table = bin_table(cases(student_id), split=True)
    stated, margin = table["mean_probability"], Margin()
    shown = table[["condition", "lower", "upper", "n", "gap", "ci_low", "ci_high"]]
    return shown.assign(allowed_low=margin.low(stated), allowed_high=margin.high(stated))


def validate(table: pd.DataFrame) -> None:
    """Check a table against the plan's schema, and print every fault."""
    try:
        read_cases(table, plan())
    except InputError as error:
        first, *rest = str(error).splitlines()
        faults = [line for line in rest if line.startswith(" ")]  # Without the advice on flags.
        print("Refused:", "\n".join([first, *faults]))
    else:
        print(f"All {len(table):,} rows pass the schema.")


def diagram(result: Audit) -> Any:
    """Draw an audit's diagram. Grading leaves it out, as it is slow and no answer is in it."""
    return None if unattended() else result.diagram()


# The sliders import ipywidgets only when they are shown, because that import is slow.


def mixture_slider(result: Audit) -> Any:
    """Give a slider for one condition's share of all the cases, over the aggregate's diagram."""
    from . import sliders

    return sliders.mixture_slider(result)


def bin_slider(student_id: str, lower: float, upper: float) -> Any:
    """Give the same slider for only one bin of an id's archive."""
    if unattended():
        return None
    inside = cases(student_id).query(f"{lower} <= probability < {upper}")
    return mixture_slider(auditing.audit(inside, by="condition", levels=plan().levels, bins=5))


def sample_size_explorer() -> Any:
    """Give sliders for the size of a calibrated forecaster's sample."""
    from . import sliders

    return sliders.sample_size_explorer()

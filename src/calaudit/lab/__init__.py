"""What the lab's notebooks call: the student's archive, the charts and the widgets."""

import os
import re
from typing import Any

import altair as alt
import pandas as pd
from IPython.display import Markdown

from ..auditing import Audit
from ..errors import InputError
from ..reading.columns import read_columns
from ..show import charts, drawing
from ..stats.margin import Margin
from .student import archive, audit, broken_copy, cases, folder, lecture, plan, races, variant

__all__ = [
    "archive", "audit", "backdrop", "broken_copy", "cases", "data_card", "lecture",
    "mixture_slider", "plan", "races", "sample_size_explorer", "sealed", "start", "validate",
    "variant",
]  # fmt: skip


def start() -> None:
    """Set this notebook up for the lab. Importing the package changes none of these settings.

    Charts then show with no internet, and dry and wet look the same in every chart.
    """
    alt.renderers.register("calaudit", drawing.bundle)
    alt.renderers.enable("calaudit")
    theme = {"config": {"range": {"category": charts.COLOURS, "symbol": charts.SHAPES}}}
    alt.theme.register("calaudit-lab", enable=True)(lambda: theme)  # type: ignore[arg-type,return-value]


def data_card(name: str = "lab") -> Markdown:
    return Markdown("###" + (folder(name) / "README.md").read_text(encoding="utf-8"))


def sealed(student_id: str) -> pd.DataFrame:
    """The archive as it stood before the races: no results."""
    print(f"Student id: {str(student_id).strip()}\nArchive: {archive(student_id).name}")
    return races(student_id)[["race", "condition", "probability"]]


def validate(table: pd.DataFrame) -> None:
    """Check a table against the plan's schema, and print every fault."""
    try:
        read_columns(table, plan())
    except InputError as error:
        print("Refused:", re.sub(r"\. [^.\n]*--.*", ".", str(error)))  # Without advice on flags.
    else:
        print(f"All {len(table):,} rows pass the schema.")


def backdrop() -> Any:
    """Square axes from 0 to 1, the diagonal and the margin. Add your own marks with +."""
    return alt.layer(
        *charts.backdrop(Margin(plan().tolerance, plan().factor)),
        width=charts.SIZE,
        height=charts.SIZE,
    )


def mixture_slider(result: Audit) -> Any:
    if os.environ.get("NBGRADER_EXECUTION"):  # Nobody is there to move it.
        return None
    from . import widgets

    return widgets.mixture_slider(result)


def sample_size_explorer() -> Any:
    from . import widgets

    return widgets.sample_size_explorer()

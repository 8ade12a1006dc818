"""An audit, or a repair, as plain text."""

import textwrap

import pandas as pd

from ..results import Findings
from . import tables

WIDTH = 88


def summary(audit: Findings) -> str:
    """Give the statement, one table, and the count of the rows that were used.

    The table has the bins where they fit a screen, and otherwise the ranges that join them.
    """
    views = list(audit.views.values())
    if len(views) == 1 and len(audit.view.table) <= 24:
        bins = audit.view.table if audit.view.strata else audit.view.aggregate.bins
        title, table = "The forecasts, in groups of similar ones", tables.bins(bins)
    else:
        title, table = "Every range, with its verdict", tables.ranges(views)
    notes = " ".join([tables.rows_sentence(audit), *audit.cases.notes])
    if audit.view.domain.contradicted:
        notes = f"{notes} Neighbouring groups that miss in the same way are judged together."
    return "\n\n".join([wrap(audit.statement), f"{title}:\n{as_text(table)}", wrap(notes)])


def repair_summary(
    scores: pd.DataFrame, method: str, by_condition: bool, examples: pd.DataFrame | None = None
) -> str:
    """Say which repair was fitted and what it does, and then how each one scored."""
    fitted = "by condition" if by_condition else "overall"
    blocks = [f"The repair is the method “{method}”, fitted {fitted}."]
    if method == "none":
        blocks = ["The map leaves the probabilities alone, since no repair was clearly better."]
    elif examples is not None:
        blocks.append(as_text(tables.repair_examples(examples)))
    blocks.append(
        wrap(
            "Each repair was scored on cases that it was not fitted to. A lower log loss is "
            "better. To win, a repair must gain over twice its standard error, shown after the ±."
        )
    )
    return "\n\n".join([*blocks, as_text(tables.repairs(scores))])


def wrap(text: str) -> str:
    """Break long lines. An indented line is a list's item, so its later lines hang under it."""
    return "\n".join(
        textwrap.fill(
            line,
            WIDTH,
            subsequent_indent="    " if line.startswith(" ") else "",
            break_on_hyphens=False,
        )
        for line in text.splitlines()
    )


def as_text(table: pd.DataFrame) -> str:
    """Line up a table's columns: the first to the left, and the others to the right."""
    rows = [list(map(str, table.columns)), *table.astype(str).to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in rows
    )

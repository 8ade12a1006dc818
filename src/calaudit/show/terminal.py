"""The audit as plain text."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..findings.record import Findings
from ..findings.views import View
from ..stats.verdicts import NO_EVIDENCE, SUPPORTED, UNDECIDED
from . import tables
from .map_cells import MISS, map_cells, ticks

WIDTH, MAP_WIDTH = 88, 60
MOST_ROWS = 12
SIGNS = {SUPPORTED: "=", "too high": "H", "too low": "L", UNDECIDED: "?", NO_EVIDENCE: "."}


def summary(audit: Findings) -> str:
    """The headline, the verdict map, the diagram's points, the statement and the scores."""
    view = audit.view
    headline, *rest = audit.paragraphs
    blocks = [wrap(headline.text), verdict_map(list(audit.views.values()))]
    if len(view.aggregate.bins) <= 2 * MOST_ROWS:
        title = "The favourite:\n" if audit.plan.classes else ""
        blocks.append(title + as_text(tables.bins(view.aggregate.bins)))
    blocks.append("\n".join(wrap(f"{heading}. {text}") for heading, text in rest))
    named = tables.groups(view)[: None if len(view.strata) <= MOST_ROWS else 1]
    if audit.plan.classes:
        named = [(name, other.aggregate) for name, other in audit.views.items()][:MOST_ROWS]
    blocks.append(as_text(tables.headline(named, tables.rival_of(view))))
    blocks.append(wrap(" ".join([tables.rows_sentence(audit), *audit.cases.notes])))
    return "\n\n".join(blocks)


def verdict_map(views: Sequence[View]) -> str:
    cells = map_cells(views, 24)
    steps = ticks(cells)
    step = MAP_WIDTH // (len(steps) - 1)
    columns = step * np.arange(len(steps))
    rows: dict[str, list[str]] = {}
    for cell in cells:
        left, right = np.interp([cell.lower, cell.upper], steps, columns).round().astype(int)
        row = rows.setdefault(cell.stratum, [" "] * columns[-1])
        if cell.verdict != MISS:
            row[left:right] = SIGNS[cell.way or cell.verdict] * (right - left)
        elif cell.way in SIGNS:
            row[left:right] = SIGNS[cell.way].lower() * (right - left)
        else:
            row.append(f"  {cell.way}")
    every = 1 if step > 4 else 2
    scale = "".join(f"{100 * tick:g}".ljust(every * step) for tick in steps[::every])
    lines = {"stated, %": scale.rstrip()} | {name: "".join(row) for name, row in rows.items()}
    key = "= supported   H too high   L too low   ? undecided   . no evidence"
    if any(cell.verdict == MISS and cell.way in SIGNS for cell in cells):
        key += "\nh, l: a real miss, too high or too low, but not contradicted"
    width = max(map(len, lines))
    return "\n".join([*(f"{name:{width}}  {line}" for name, line in lines.items()), key])


def repair_summary(scores: pd.DataFrame, method: str, by_condition: bool) -> str:
    choice = f"The map is {method}, fitted {'by condition' if by_condition else 'overall'}."
    if method == "none":
        choice = "The map leaves the probabilities alone."
    return f"{as_text(tables.repairs(scores))}\n\n{choice}"


def wrap(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_on_hyphens=False)


def as_text(table: pd.DataFrame) -> str:
    rows = [list(map(str, table.columns)), *table.astype(str).to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in rows
    )

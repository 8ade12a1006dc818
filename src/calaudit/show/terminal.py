"""The audit as plain text, and a sign of life during long work."""

import textwrap

import pandas as pd

from ..findings.record import Findings
from . import tables

WIDTH = 88
STRATA_SHOWN = 12
# With classes, the main view's statement is given whole, and only these parts of the others.
VERDICT_PARTS = ("Where to believe", "Where not to believe")


def summary(audit: Findings) -> str:
    view = audit.view
    blocks = [_wrap(" ".join([tables.rows_sentence(audit), *audit.cases.notes]))]
    if len(audit.views) > 1:
        blocks.append(_text(tables.headline([(n, v.aggregate) for n, v in audit.views.items()])))
        blocks.append(_text(tables.sensitivity_by_view(audit)))
        blocks.append(f"{view.event.name}:\n{_text(tables.bins(view.aggregate.bins))}")
    else:
        shown = tables.groups(view)[: 1 if len(view.strata) > STRATA_SHOWN else None]
        blocks.append(_text(tables.headline(shown)))
    blocks.append("DOMAIN OF VALIDITY")
    blocks += [_wrap(f"{heading}. {text}") for heading, text in view.domain.paragraphs]
    for name, other in list(audit.views.items())[1:]:
        parts = [text for heading, text in other.domain.paragraphs if heading in VERDICT_PARTS]
        blocks.append(_wrap(f"Class {name}. {' '.join(parts)}"))
    return "\n\n".join(blocks)


def repair_summary(scores: pd.DataFrame, method: str, by_condition: bool) -> str:
    choice = f"The map is {method}, fitted {'by condition' if by_condition else 'overall'}."
    if method == "none":
        choice = "The map leaves the probabilities alone."
    return f"{_text(tables.repairs(scores))}\n\n{choice}"


def _wrap(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_on_hyphens=False)


def _text(table: pd.DataFrame) -> str:
    rows = [list(map(str, table.columns)), *table.astype(str).to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in rows
    )

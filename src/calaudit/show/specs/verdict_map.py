"""The verdict map: a row for each condition, and stated probability across."""

import numpy as np

from ...findings.views import View
from ...stats.verdicts import CONTRADICTED, SUPPORTED, UNDECIDED, VERDICTS
from ...words import span
from ..drawing import Spec
from ..map_cells import MISS, Cell, map_cells, ticks
from .parts import INK, data, finished, label, mark, number

FILLS = ["#8fd3bd", "#f3a977", "#e3e3e3", "#ffffff", "#fde68a"]
SIGNS = {SUPPORTED: "✓", CONTRADICTED: "✗", UNDECIDED: "?"}
WIDE, NARROW = 640, 240
LETTER = 6  # Pixels.


def verdict_map(*views: View, width: int = WIDE) -> Spec:
    """One view's verdicts, or those of several views together."""
    cells = map_cells(views, 28 if width >= WIDE else 14)
    steps = ticks(cells)
    pixels = np.linspace(0, width, len(steps))  # Each step is as wide as the others.
    rows = []
    for cell in cells:
        left, right = np.interp([cell.lower, cell.upper], steps, pixels)
        middle = np.interp((left + right) / 2, pixels, steps)
        rows.append(vars(cell) | {"mark": _mark(cell, right - left), "middle": middle})

    missed = any(cell.verdict == MISS for cell in cells)
    axis = {"format": ".1~%", "values": steps, "labelOverlap": "greedy", "labelSeparation": 4}
    x = number(
        "lower",
        title="Stated probability" if len(steps) == 11 else "Stated probability (ends stretched)",
        scale={"domain": steps, "range": pixels.round(1).tolist()},
        axis=axis | {"grid": False},
    )
    y = label(
        "stratum",
        title=None,
        scale={"domain": list(dict.fromkeys(cell.stratum for cell in cells))},
        axis={"ticks": False, "domain": False, "labelPadding": 6, "labelLimit": 0},
    )
    fill = label(
        "verdict",
        title=None,
        scale={"domain": [*VERDICTS, MISS] if missed else list(VERDICTS), "range": FILLS},
        legend={"columns": 0 if width >= WIDE else 2, "symbolStrokeColor": "#777"},
    )

    def strip(verdicts: list[str], size: int, offset: int) -> list[Spec]:
        own = {"transform": [{"filter": {"field": "verdict", "oneOf": verdicts}}]}
        bars = {"x": x, "x2": {"field": "upper"}, "y": y, "color": fill}
        text = {"x": number("middle"), "y": y, "text": label("mark")}
        return [
            mark("bar", bars, stroke="#777", strokeWidth=0.6, size=size, yOffset=offset) | own,
            mark("text", text, color=INK, dy=offset) | own,
        ]

    layers = strip(list(VERDICTS), 26, 0)
    if missed:
        layers = strip(list(VERDICTS), 22, -8) + strip([MISS], 15, 10)
    size = {"width": width, "height": {"step": 42 if missed else 30}}
    spoken = [
        f"{c.stratum} {span(c.lower, c.upper)} {c.verdict} {c.way}".strip() for c in cells[:40]
    ]
    spec = {"layer": layers, "title": "Verdict map"} | size | data(rows)
    return finished(spec, f"Verdict map. {'; '.join(spoken)}.")


def _mark(cell: Cell, room: float) -> str:
    """The longest label that fits."""
    sign = SIGNS.get(cell.verdict, "")
    for text in (f"{sign} {cell.way}".strip(), cell.way.removeprefix("too "), sign):
        if text and LETTER * len(text) <= room:
            return text
    return ""

"""The verdict map: a row for each condition, and stated probability across."""

import altair as alt
import numpy as np

from ..findings.views import View
from ..stats.verdicts import CONTRADICTED, SUPPORTED, UNDECIDED, VERDICTS
from ..words import span
from .drawing import INK, data, styled
from .map_cells import MISS, map_cells, ticks

FILLS = ["#8fd3bd", "#f3a977", "#e3e3e3", "#ffffff", "#fde68a"]
SIGNS = {SUPPORTED: "✓", CONTRADICTED: "✗", UNDECIDED: "?"}
WIDE, NARROW = 640, 250
LETTER = 6.5  # Pixels.


def verdict_map(*views: View, width: int = WIDE) -> alt.TopLevelMixin:
    cells = map_cells(views, 28 if width >= WIDE else 16)
    steps = ticks(cells)
    pixels = np.linspace(0, width, len(steps))  # Each step is as wide as the others.
    rows = []
    for cell in cells:
        left, right = np.interp([cell.lower, cell.upper], steps, pixels)
        sign = SIGNS.get(cell.verdict, "")
        texts = [f"{sign} {cell.way}".strip(), cell.way.removeprefix("too "), sign]
        mark = next((text for text in texts if text and LETTER * len(text) <= right - left), "")
        rows.append(
            vars(cell) | {"mark": mark, "middle": np.interp((left + right) / 2, pixels, steps)}
        )

    strata = list(dict.fromkeys(cell.stratum for cell in cells))
    missed = any(cell.verdict == MISS for cell in cells)
    scale = {"domain": steps, "range": pixels.round(1).tolist()}
    axis = {
        "format": ".1~%",
        "values": steps,
        "labelOverlap": "greedy",
        "labelSeparation": 4,
        "grid": False,
    }
    title = "Stated probability" if len(steps) == 11 else "Stated probability (ends stretched)"
    fills = {"domain": [*VERDICTS, MISS] if missed else list(VERDICTS), "range": FILLS}
    legend = {"columns": 0 if width >= WIDE else 2, "symbolStrokeColor": "#777"}
    names = {"ticks": False, "domain": False, "labelPadding": 6, "labelLimit": 0}
    base = alt.Chart().encode(alt.Y("stratum:N", title=None, scale={"domain": strata}, axis=names))

    def strip(of_misses: bool, size: int, offset: int) -> list[alt.Chart]:
        own = base.transform_filter(f"(datum.verdict == '{MISS}') == {str(of_misses).lower()}")
        bars = own.mark_bar(stroke="#777", strokeWidth=0.6, size=size, yOffset=offset).encode(
            alt.X("lower:Q", title=title, scale=scale, axis=axis),
            alt.Color("verdict:N", title=None, scale=fills, legend=legend),
            x2="upper:Q",
        )
        text = own.mark_text(color=INK, dy=offset, fontSize=11 if of_misses else alt.Undefined)
        return [bars, text.encode(x="middle:Q", text="mark:N")]

    layers = [*strip(False, 22, -7), *strip(True, 13, 10)] if missed else strip(False, 26, 0)
    chart = alt.layer(
        *layers,
        data=data(rows),
        width=width,
        height={"step": 40 if missed else 30},
        title="Verdict map",
    )
    spoken = [
        f"{c.stratum} {span(c.lower, c.upper)} {c.verdict} {c.way}".strip() for c in cells[:40]
    ]
    return styled(chart, f"Verdict map. {'; '.join(spoken)}.")

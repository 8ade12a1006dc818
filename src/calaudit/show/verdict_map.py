"""The verdict map: a strip for each condition, with stated probability across."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from ..method.misses import CONTRAST
from ..method.verdicts import CONTRADICTED, NO_EVIDENCE, SUPPORTED, UNDECIDED
from ..views import View
from ..words import span
from .charts import INK, Layers, heading, wrapped
from .phrases import direction, too
from .tables import rows_of_domain

MISS = "a miss that may be within the margin"
FILLS = {
    CONTRADICTED: "#f3a977",
    MISS: "#e6b800",
    SUPPORTED: "#8fd3bd",
    UNDECIDED: "#d9d9d9",
    NO_EVIDENCE: "#ffffff",
}
SIGNS = {SUPPORTED: "✓", CONTRADICTED: "✗", UNDECIDED: "?"}
NEAR_ZERO = [0.002, 0.005, 0.01, 0.02, 0.05]
WIDTH, LETTER, NARROWEST = 640, 6.5, 12  # In pixels. A single probability is drawn NARROWEST wide.


def verdict_map(*views: View, width: int = WIDTH) -> Layers:
    """Draw the verdicts of one view, or of several together."""
    return draw_strips(strips(views), width)


def strips(views: Sequence[View]) -> pd.DataFrame:
    """List what the map shows. Each strip has a ground of no evidence, with its ranges on top."""
    rows = []
    for name, ranges, misses in rows_of_domain(views):
        rows.append((name, 0.0, 1.0, NO_EVIDENCE, ""))
        for verdict in SIGNS:
            for found in ranges[verdict]:
                way = too(found.gap) if verdict == CONTRADICTED else ""
                rows.append((name, found.lower, found.upper, verdict, way))
        # The costliest miss is marked too, unless a contradicted range already shows it.
        for miss in [miss for miss in misses if miss.kind != CONTRAST][:1]:
            if not any(found.overlaps(miss) for found in ranges[CONTRADICTED]):
                rows.append((name, miss.lower, miss.upper, MISS, direction(miss)))
    return pd.DataFrame(rows, columns=["strip", "lower", "upper", "verdict", "way"])


def draw_strips(table: pd.DataFrame, width: int = WIDTH) -> Layers:
    """Draw a table from `strips`, with as many labels as fit in this width."""
    ticks = _ticks(table)
    names = wrapped(table["strip"].unique(), int(width / (LETTER + 0.5)))
    lines = max(name.count("\n") + 1 for name in names.values())
    table = _placed(table, ticks, width).assign(strip=table["strip"].map(names))

    tick_labels = [f"{100 * tick:g}%" for tick in ticks]
    axis = alt.Axis(
        values=np.linspace(0, 1, len(ticks)).tolist(),
        labelExpr=f"{tick_labels}[round(datum.value * {len(ticks) - 1})]",
        labelOverlap="parity",
        labelSeparation=8,
        labelFlush=False,
        grid=False,
        title="Stated probability" + (" (stretched near the ends)" if len(ticks) > 11 else ""),
    )
    whole = alt.Scale(domain=[0, 1])
    shown = [verdict for verdict in FILLS if verdict != MISS or MISS in set(table["verdict"])]
    fill = alt.Fill(
        "verdict:N",
        scale=alt.Scale(domain=shown, range=[FILLS[verdict] for verdict in shown]),
        legend=alt.Legend(
            title=None, orient="bottom", columns=0 if width >= WIDTH else 2, labelLimit=0
        ),
    )
    down = alt.Y("strip:N", scale=alt.Scale(domain=list(names.values())), axis=None)
    base = alt.Chart(table).encode(down)
    bars = base.encode(alt.X("left:Q", scale=whole, axis=axis), alt.X2("right"), fill)
    texts = base.encode(alt.X("middle:Q", scale=whole, axis=axis))
    is_miss = alt.datum.verdict == MISS
    drop = 7 * lines - 7  # A strip lies lower in its row, to leave room for a long name.
    name_of_strip = base.transform_filter(alt.datum.verdict == NO_EVIDENCE).mark_text(
        align="left", baseline="top", dy=-12 - 14 * lines + drop, lineBreak="\n", fontWeight="bold"
    )
    chart = alt.layer(
        bars.transform_filter(~is_miss).mark_bar(
            size=20, yOffset=drop, stroke="#777", strokeWidth=0.6
        ),
        bars.transform_filter(is_miss).mark_bar(size=4, yOffset=drop + 12),
        texts.mark_text(color=INK, dy=drop).encode(text="inside:N"),
        texts.mark_text(color=INK, dy=drop + 21).encode(text="below:N"),
        name_of_strip.encode(x=alt.value(0), text="strip:N"),
    )
    return chart.properties(
        width=width,
        height=len(names) * (48 + 14 * lines),
        title=heading("Verdict map", []),
        description=_describe(table),
    )


def _ticks(table: pd.DataFrame) -> list[float]:
    """Choose the ticks: tenths, and finer steps at an end where a range is too narrow to see."""
    stated = table[table["verdict"] != NO_EVIDENCE]
    decided = stated[stated["verdict"] != UNDECIDED]
    ticks = [step / 10 for step in range(11)]
    if stated["upper"].max() < 0.2 or decided["upper"].between(1e-9, 0.05).any():
        ticks += NEAR_ZERO
    if stated["lower"].min() > 0.8 or decided["lower"].between(0.95, 1 - 1e-9).any():
        ticks += [1 - tick for tick in NEAR_ZERO]
    return sorted(ticks)


def _placed(table: pd.DataFrame, ticks: list[float], width: int) -> pd.DataFrame:
    """Add each range's place across the map, from 0 to 1, and the labels that have room."""
    places = np.linspace(0, 1, len(ticks))  # The ticks are evenly spaced.
    left, right = np.interp(table["lower"], ticks, places), np.interp(table["upper"], ticks, places)
    middle, half = (left + right) / 2, np.maximum(right - left, NARROWEST / width) / 2
    table = table.assign(
        left=middle - half, right=middle + half, middle=middle, inside="", below=""
    )

    taken: dict[str, list[tuple[float, float]]] = {name: [] for name in table["strip"]}
    for verdict in (CONTRADICTED, MISS, SUPPORTED, UNDECIDED):  # The first get the room.
        for index, found in table[table["verdict"] == verdict].iterrows():
            below = span(found["lower"], found["upper"])
            if verdict == MISS:
                below += f" {found['way']}"
            else:
                inside = f"{SIGNS[verdict]} {found['way']}".strip()
                fits = LETTER * len(inside) <= width * (found["right"] - found["left"])
                table.loc[index, "inside"] = inside if fits else SIGNS[verdict]
            reach = LETTER * (len(below) + 1) / width / 2
            start, end = found["middle"] - reach, found["middle"] + reach
            if all(end < other[0] or start > other[1] for other in taken[found["strip"]]):
                taken[found["strip"]].append((start, end))
                table.loc[index, "below"] = below
    return table.round(5)


def _describe(table: pd.DataFrame) -> str:
    ranges = [
        f"{row['strip']} {span(row['lower'], row['upper'])} {row['verdict']} {row['way']}".strip()
        for row in table[table["verdict"] != NO_EVIDENCE].head(40).to_dict("records")
    ]
    return f"Verdict map. {'; '.join(ranges)}."

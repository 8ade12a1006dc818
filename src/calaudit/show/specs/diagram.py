"""Reliability diagrams. A chart carries bin tables, never rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...method.margin import ROUNDING, Margin
from ...reading.stored import plain
from ...views import View
from ...words import percent, short, span
from ..drawing import Spec
from .parts import COLOURS, INK, SHAPES, SIZE, UNIT, Axes, data, finished, label, mark, number

OVERLAID = 3  # More strata than this get a panel each.
PANEL = 160
COUNTED = 20  # A panel has room for the counts of this many bins.
SHOWN = ["stratum", "lower", "upper", "n", "mean_probability", "observed", "ci_low", "ci_high"]
BINS = {"data": {"name": "bins"}}  # One named table, so that a widget redraws by replacing it.


def diagram(view: View, stratified: bool = True) -> Spec:
    """All of a view's bins or, where every probability is near one end, a close-up of that end."""
    return diagrams(view, stratified)[0]


def diagrams(view: View, stratified: bool) -> list[Spec]:
    """The main diagram, and then a close-up of the parts near 0% or 100% where those matter."""
    split = stratified and bool(view.strata)
    title = "By condition" if split else "All cases together"
    parts, close_ups = view.part_table(split), []
    for opposite in (False, True):
        table = _opposite(parts) if opposite else parts
        near = table[table["upper"] <= 0.2 + ROUNDING]
        rare = near["n"][near["upper"] <= 0.1 + ROUNDING].sum() > parts["n"].sum() / 3
        reach = [1 - miss.lower if opposite else miss.upper for miss in view.domain.misses]
        if len(near) and (rare or min(reach, default=1) <= 0.1 + ROUNDING):
            axes = Axes.reaching(near[["mean_probability", "observed"]].to_numpy().max(), opposite)
            near = near.assign(ci_high=near["ci_high"].clip(upper=axes.top))
            close_ups.append(reliability(near, title, view.margin, axes))
            if len(near) == len(table):
                return close_ups[-1:]
    return [
        reliability(view.table if split else view.aggregate.bins, title, view.margin),
        *close_ups,
    ]


def reliability(table: pd.DataFrame, title: str, margin: Margin, axes: Axes = UNIT) -> Spec:
    """The diagram of any bin table, such as one from `calaudit.reliability_table`."""
    rows, intervals = bin_rows(table), "ci_low" in table
    strata = list(dict.fromkeys(row["stratum"] for row in rows))
    subtitle = ["Grey band: the margin." + (" Bars: 95% intervals." if intervals else "")]
    if axes.top:
        title += f", near {'100%' if axes.opposite else '0%'}"
        subtitle.append("The axes are stretched towards 0.")
    heading = {"title": {"text": title, "subtitle": subtitle}}
    if len(strata) > OVERLAID:
        counted = table["lower"].nunique() <= COUNTED
        counts = (
            "Above each panel: its cases in each bin." if counted else "The table has the counts."
        )
        subtitle.append(f"Dashed: stated = observed. {counts}")
        facet = label("stratum", title=None, sort={"field": "order", "op": "min"})
        spec = (
            BINS | heading | {"facet": facet, "columns": 4, "spec": _panel(margin, axes, counted)}
        )
    else:
        plot = _overlay(strata, intervals, margin, axes) | heading
        spec = {"hconcat": [plot, _counts(strata, table["lower"].nunique())]}
    return finished(spec | {"datasets": {"bins": rows}}, describe(rows))


def backdrop(margin: Margin | None, axes: Axes = UNIT) -> list[Spec]:
    """The layers behind the points: any margin, the diagonal, and the diagonal's label."""
    top = axes.top or 1
    p = top * np.linspace(0, 1, 41) ** (2 if axes.top else 1)
    low, high = (margin.low(p), np.minimum(margin.high(p), top)) if margin else (p, p)
    x, line = axes.across("p"), data([{"p": 0}, {"p": top}])
    band = mark(
        "area", {"x": x, "y": axes.up("low"), "y2": {"field": "high"}}, color="#888", opacity=0.16
    )
    on_diagonal = {"x": x, "y": axes.up("p")}
    corner = {"align": "right", "baseline": "bottom", "dy": -4, "dx": 3, "color": "#444"}
    return [
        band | data(pd.DataFrame({"p": p, "low": low, "high": high}).round(6)),
        mark("line", on_diagonal, color="#666", strokeDash=[5, 4], strokeWidth=1) | line,
        mark("text", on_diagonal, text="diagonal: stated = observed", **corner)
        | data([{"p": top}]),
    ]


def bin_rows(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """A bin table as a chart's data. With no `stratum`, it is the aggregate."""
    table = rows[[name for name in SHOWN if name in rows]].round(6)
    strata = table.get("stratum", pd.Series("all", table.index))
    table["stratum"] = strata.map(short(strata.unique(), 24))
    table["order"] = pd.factorize(strata)[0]
    table["range"] = list(map(span, table["lower"], table["upper"]))
    return plain(table)


def describe(rows: list[dict[str, Any]]) -> str:
    said = [
        f"{row['stratum']} stated {percent(row['mean_probability'])}, observed "
        f"{percent(row['observed'])}, n {row['n']:.0f}"
        for row in rows[:20]
    ]
    more = "; and more" if len(rows) > 20 else ""
    return f"Reliability diagram. {'; '.join(said)}{more}."


def _opposite(table: pd.DataFrame) -> pd.DataFrame:
    swapped = {"lower": "upper", "upper": "lower", "ci_low": "ci_high", "ci_high": "ci_low"}
    same = {name: name for name in ("mean_probability", "observed")}
    return table.assign(**{name: 1 - table[old] for name, old in (swapped | same).items()})


def _bars_and_points(axes: Axes) -> tuple[Spec, Spec]:
    x = axes.across("mean_probability")
    return {"x": x, "y": axes.up("ci_low"), "y2": {"field": "ci_high"}}, {
        "x": x,
        "y": axes.up("observed"),
    }


def _overlay(strata: list[str], intervals: bool, margin: Margin, axes: Axes) -> Spec:
    several = len(strata) > 1
    legend = {"title": None, "columns": 1 if len("".join(strata)) > 30 else 3} if several else None

    def by_stratum(values: list[str]) -> Spec:
        return label("stratum", scale={"domain": strata, "range": values}, legend=legend)

    colour = {"color": by_stratum(COLOURS if several else [INK])}
    tips = [label("stratum"), label("range"), number("n")]
    tips += [number(name, format=".2~%") for name in ("mean_probability", "observed")]
    bars, points = _bars_and_points(axes)
    points |= colour | {"shape": by_stratum(SHAPES if several else ["circle"]), "tooltip": tips}
    layers = backdrop(margin, axes)
    if intervals:
        layers.append(mark("rule", bars | colour, strokeWidth=2) | BINS)
    # Open shapes, so that one condition's point cannot hide another's.
    layers.append(
        mark("point", points, filled=not several, size=80, strokeWidth=2, opacity=1) | BINS
    )
    return {"layer": layers, "width": SIZE, "height": SIZE}


def _counts(strata: list[str], ranges: int) -> Spec:
    bare = {"domain": False, "ticks": False, "labelPadding": 6}
    angle = -30 if max(map(len, strata)) > 8 else 0
    heads = {"orient": "top", "labelAngle": angle, "labelLimit": 0, **bare}
    highest_first = {"field": "lower", "op": "min", "order": "descending"}
    cells = {
        "x": label("stratum", title="Cases", scale={"domain": strata}, axis=heads),
        "y": label("range", title=None, sort=highest_first, axis=bare),
        "text": number("n", format=",.0f"),
    }
    size = {"width": 64 * len(strata), "height": max(min(SIZE, 26 * ranges), 15 * ranges)}
    return mark("text", cells) | BINS | size


def _panel(margin: Margin, axes: Axes, counted: bool) -> Spec:
    axes = replace(axes, steps=2)
    band, diagonal, _ = backdrop(margin, axes)
    bars, points = _bars_and_points(axes)
    layers = [
        band,
        diagonal,
        mark("rule", bars, color=COLOURS[1]),
        mark("point", points, filled=True, color=COLOURS[1], opacity=1),
    ]
    if counted:
        middle = f"min((datum.lower + datum.upper) / 2, {axes.top or 1})"
        above = {"x": axes.across("middle"), "y": {"value": -4}, "text": number("n")}
        counts = mark("text", above, angle=270, align="left", fontSize=11)
        layers.append(counts | {"transform": [{"calculate": middle, "as": "middle"}]})
    return {"layer": layers, "width": PANEL, "height": PANEL}

"""Reliability diagrams. A chart carries bin tables, never rows."""

from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from ..findings.stored import plain
from ..findings.views import View
from ..stats.margin import Margin
from ..words import percent, short, span
from .drawing import INK, data, styled
from .verdict_map import verdict_map as verdict_map

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#D55E00", "#0072B2", "#009E73", "#CC79A7"]
SHAPES = ["triangle-up", "square", "diamond", "circle"]
OVERLAID = 3  # More strata than this get a panel each.
SIZE, PANEL = 320, 160
SHOWN = ["stratum", "lower", "upper", "n", "mean_probability", "observed", "ci_low", "ci_high"]
CLOSE_TICKS = [0, 0.002, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1]


@dataclass(frozen=True)
class Axes:
    """From 0 to 1 or, for a close-up of rare events, from 0 to `top` on a square-root scale."""

    top: float | None = None
    steps: int = 5
    opposite: bool = False  # The close-up is of the event's not happening.

    @classmethod
    def reaching(cls, stated: float, observed: float, opposite: bool = False) -> "Axes":
        """A close-up with a little room above the largest of these."""
        reach = min(1.2 * max(stated, observed), 1)
        return cls(next(tick for tick in CLOSE_TICKS[1:] if tick >= reach), opposite=opposite)

    def _axis(self, channel: Any, field: str, title: str) -> Any:
        scale: dict[str, Any] = {"domain": [0, self.top or 1]}
        values = [step / self.steps for step in range(self.steps + 1)]
        if self.top:
            scale["type"] = "sqrt"
            values = [tick for tick in [0.0001, 0.0005, *CLOSE_TICKS] if tick >= self.top / 110]
            values = [0, *sorted(tick for tick in values if tick <= self.top)]
        axis = {"format": ".2~%", "values": values, "labelOverlap": "greedy"}
        title = f"{title} that it fails" if self.opposite else title
        return channel(f"{field}:Q", title=title, scale=scale, axis=axis)

    def across(self, field: str) -> alt.X:
        return self._axis(alt.X, field, "Stated probability")

    def up(self, field: str) -> alt.Y:
        return self._axis(alt.Y, field, "Observed frequency")


UNIT = Axes()


def backdrop(margin: Margin | None, axes: Axes = UNIT, label: bool = True) -> list[alt.Chart]:
    """The diagonal with its label and, if there is one, the margin around it."""
    top = axes.top or 1
    p = top * np.linspace(0, 1, 41) ** (2 if axes.top else 1)
    low, high = (margin.low(p), np.minimum(margin.high(p), top)) if margin else (p, p)
    band = alt.Chart(data(pd.DataFrame({"p": p, "low": low, "high": high}).round(6)))
    band = band.encode(axes.across("p"))
    layers = [
        band.mark_area(color="#888", opacity=0.16).encode(axes.up("low"), y2="high:Q"),
        band.mark_line(color="#666", strokeDash=[5, 4], strokeWidth=1).encode(axes.up("p")),
    ]
    if label:
        corner = alt.Chart(data([{"p": top}])).encode(axes.across("p"), axes.up("p"))
        text = "diagonal: stated = observed ↘"
        layers.append(
            corner.mark_text(text=text, align="right", baseline="bottom", dy=-4, dx=3, color="#444")
        )
    return layers


def bin_rows(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """A bin table as a chart's data. With no `stratum`, it is the aggregate."""
    table = rows[[name for name in SHOWN if name in rows]].round(6)
    strata = table.get("stratum", pd.Series("all", table.index))
    table["stratum"] = strata.map(short(strata.unique(), 24))
    table["range"] = [span(*edges) for edges in zip(table["lower"], table["upper"], strict=True)]
    return plain(table)


def describe(rows: list[dict[str, Any]]) -> str:
    said = [
        f"{row['stratum']} stated {percent(row['mean_probability'])}, observed "
        f"{percent(row['observed'])}, n {row['n']:.0f}"
        for row in rows[:20]
    ]
    more = "; and more" if len(rows) > 20 else ""
    return f"Reliability diagram. {'; '.join(said)}{more}."


def diagram(view: View, stratified: bool = True) -> alt.TopLevelMixin:
    """All of a view's bins or, where every probability is near one end, a close-up of that end."""
    table, axes = plotted(view, stratified)[0]
    title = "By condition" if stratified and view.strata else "All cases together"
    return reliability(table, title, view.margin, axes)


def plotted(view: View, stratified: bool) -> list[tuple[pd.DataFrame, Axes]]:
    """The tables worth drawing: the bins, and the parts near 0% or 100% where those matter."""
    parts, found = view.part_table(stratified), []
    for opposite in (False, True):
        table = _opposite(parts) if opposite else parts
        near = table[table["upper"] <= 0.2 + 1e-9]
        edges = [1 - m.lower if opposite else m.upper for m in view.domain.misses]
        rare = near["n"][near["upper"] <= 0.1 + 1e-9].sum() > parts["n"].sum() / 3
        if len(near) and (rare or min(edges, default=1) < 0.099):
            axes = Axes.reaching(near["mean_probability"].max(), near["observed"].max(), opposite)
            close_up = near.assign(ci_high=near["ci_high"].clip(upper=axes.top)), axes
            if len(near) == len(table):
                return [close_up]
            found.append(close_up)
    return [(view.table if stratified and view.strata else view.aggregate.bins, UNIT), *found]


def _opposite(table: pd.DataFrame) -> pd.DataFrame:
    swapped = {"lower": "upper", "upper": "lower", "ci_low": "ci_high", "ci_high": "ci_low"}
    same = {name: name for name in ("mean_probability", "observed")}
    return table.assign(**{name: 1 - table[old] for name, old in (swapped | same).items()})


def reliability(
    table: pd.DataFrame, title: str, margin: Margin, axes: Axes = UNIT
) -> alt.TopLevelMixin:
    """The diagram of any bin table, such as one from `calaudit.reliability_table`."""
    rows = bin_rows(table)
    strata = list(dict.fromkeys(row["stratum"] for row in rows))
    subtitle = ["Grey band: the margin." + (" Bars: 95% intervals." if "ci_low" in table else "")]
    if axes.top:
        title += f", near {'100%' if axes.opposite else '0%'}"
        subtitle.append("The axes are stretched towards 0.")
    chart: Any
    if len(strata) > OVERLAID:
        subtitle.append("Dashed: stated = observed. Above each panel: its cases in each bin.")
        chart = _panel(margin, axes).facet(
            alt.Facet("stratum:N", title=None, sort=strata), columns=4, data={"name": "bins"}
        )
        chart.title = {"text": title, "subtitle": subtitle}
    else:
        plot = _overlay(strata, "ci_low" in table, margin, axes)
        plot.title = {"text": title, "subtitle": subtitle}
        chart = alt.hconcat(plot, _counts(strata, table["lower"].nunique()))
    chart.datasets = {"bins": rows}  # One named table, so a widget redraws by replacing it.
    return styled(chart, describe(rows))


def _overlay(strata: list[str], intervals: bool, margin: Margin, axes: Axes) -> Any:
    several = len(strata) > 1
    legend = {"title": None, "columns": 1 if len("".join(strata)) > 30 else 3} if several else None
    colours = {"domain": strata, "range": COLOURS if several else [INK]}
    shapes = {"domain": strata, "range": SHAPES if several else ["circle"]}
    marks = alt.Chart({"name": "bins"}).encode(
        axes.across("mean_probability"), color=alt.Color("stratum:N", scale=colours, legend=legend)
    )
    tips = [alt.Tooltip(name) for name in ("stratum:N", "range:N", "n:Q")]
    tips += [alt.Tooltip(name, format=".1%") for name in ("mean_probability:Q", "observed:Q")]
    layers = backdrop(margin, axes)
    if intervals:
        layers.append(marks.mark_rule(strokeWidth=2).encode(axes.up("ci_low"), y2="ci_high:Q"))
    # Open shapes, so that one condition's point cannot hide another's.
    points = marks.mark_point(filled=not several, size=80, strokeWidth=2, opacity=1)
    shape = alt.Shape("stratum:N", scale=shapes, legend=legend)
    layers.append(points.encode(axes.up("observed"), shape, tooltip=tips))
    return alt.layer(*layers, width=SIZE, height=SIZE)


def _counts(strata: list[str], ranges: int) -> alt.Chart:
    bare = {"domain": False, "ticks": False, "labelPadding": 6}
    slanted = max(map(len, strata)) > 8
    heads = {"orient": "top", "labelAngle": -30 if slanted else 0, "labelLimit": 0, **bare}
    highest_first = {"field": "lower", "op": "min", "order": "descending"}
    height = max(min(SIZE, 32 * ranges), 15 * ranges)
    return (
        alt.Chart({"name": "bins"}, width=64 * len(strata), height=height)
        .mark_text()
        .encode(
            alt.X("stratum:N", title="Cases", scale={"domain": strata}, axis=heads),
            alt.Y("range:N", title=None, sort=highest_first, axis=bare),
            text=alt.Text("n:Q", format=",.0f"),
        )
    )


def _panel(margin: Margin, axes: Axes) -> Any:
    axes = Axes(axes.top, 2, axes.opposite)
    marks = alt.Chart().encode(axes.across("mean_probability"))
    # A count is written over its bin, where there is room for it.
    middle = f"min((datum.lower + datum.upper) / 2, {axes.top or 1})"
    roomy = "true" if axes.top else "datum.upper - datum.lower > 0.045"
    counts = alt.Chart().transform_filter(roomy).transform_calculate(middle=middle)
    counts = counts.mark_text(angle=270, align="left", fontSize=11)
    return alt.layer(
        *backdrop(margin, axes, label=False),
        marks.mark_rule(color=COLOURS[1]).encode(axes.up("ci_low"), y2="ci_high:Q"),
        marks.mark_point(filled=True, color=COLOURS[1], opacity=1).encode(axes.up("observed")),
        counts.encode(axes.across("middle"), y=alt.value(-4), text="n:Q"),
        width=PANEL,
        height=PANEL,
    )

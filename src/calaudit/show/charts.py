"""Reliability diagrams, in plain Altair.

A chart carries a table of bins, and never the cases. It has no `config` of its own, so you can
combine it with others (`|`, `&`, `+`), resize it with `.properties`, and `.save` it.
"""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import altair as alt
import numpy as np
import pandas as pd

from ..errors import InputError
from ..method.margin import Margin
from ..views import View
from ..words import percent, short, span

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
SHAPES = ["triangle-up", "square", "diamond", "circle", "triangle-down", "cross"]
INK, BLUE = "#222222", COLOURS[1]
SIZE, PANEL_SIZE = 320, 160  # In pixels.
CLOSE_UP_TICKS = [0.0001, 0.0005, 0.002, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1]
MOST_COUNTED = 20  # With more bins than this, there is no room to write each one's count.
Layers = alt.LayerChart | alt.FacetChart  # What `alt.layer` gives.


@dataclass(frozen=True)
class Axes:
    """The two axes of a diagram.

    A close-up has a square-root scale, and reaches from 0 to `reach`. A close-up of the other end
    is `mirrored`: it is given each value's distance from 1, and draws and labels that backwards.
    """

    reach: float = 1
    close_up: bool = False
    mirrored: bool = False
    ticks: tuple[float, ...] = (0, 0.2, 0.4, 0.6, 0.8, 1)  # Where it is not a close-up.

    @classmethod
    def near_an_end(cls, furthest: float, mirrored: bool = False) -> "Axes":
        """Make the axes of a close-up, with a little room beyond the furthest value."""
        reach = min(max(1.2 * furthest, 0.002), 1)
        return cls(min(tick for tick in CLOSE_UP_TICKS if tick >= reach), True, mirrored)

    def x(self, column: str) -> alt.X:
        return alt.X(f"{column}:Q", title="Stated probability", scale=self.scale, axis=self.axis)

    def y(self, column: str) -> alt.Y:
        return alt.Y(f"{column}:Q", title="Observed frequency", scale=self.scale, axis=self.axis)

    @property
    def scale(self) -> alt.Scale:
        if not self.close_up:
            return alt.Scale(domain=[0, 1])
        return alt.Scale(domain=[0, self.reach], type="sqrt", reverse=self.mirrored)

    @property
    def axis(self) -> alt.Axis:
        axis = alt.Axis(format=".2~%", values=list(self.ticks), labelFlush=False)
        if self.close_up:
            ticks = [tick for tick in CLOSE_UP_TICKS if self.reach / 60 <= tick <= self.reach]
            axis.values, axis.labelOverlap, axis.labelSeparation = [0, *ticks], "greedy", 4
        if self.mirrored:
            axis.labelExpr = "format(1 - datum.value, '.2~%')"
        return axis


WHOLE = Axes()


def view_named(views: dict[str, View], name: object) -> View:
    """Pick one of an audit's views by its name. With no name, pick the main one."""
    if name is None:
        return next(iter(views.values()))
    if str(name) not in views:
        raise InputError(f"There is no view named {name!r}. The views are: {', '.join(views)}.")
    return views[str(name)]


def diagram(view: View, stratified: bool = True, only: Sequence[str] = ()) -> Layers:
    """Draw a view's bins, for every condition or `only` for some.

    If every probability is near 0%, or every one near 100%, the diagram is a close-up of that end.
    """
    stratified = stratified and bool(view.strata)
    if is_all_rare(view):
        return close_up(view, stratified, only, mirrored=bool(view.event.p.min() > 0.8))
    bins = view.table if stratified else view.aggregate.bins
    if only:
        bins = bins[bins["stratum"].isin(only)]
    return reliability(bins, title_of(view, stratified, only), view.margin)


def is_all_rare(view: View) -> bool:
    """Say whether every probability is below 20%, or every one above 80%."""
    return view.event.p.max() < 0.2 or view.event.p.min() > 0.8


def close_up(view: View, stratified: bool, only: Sequence[str], mirrored: bool) -> Layers:
    """Draw the forecasts up to 20% in finer parts or, if `mirrored`, those from 80%."""
    parts = view.part_table(stratified)
    if only:
        parts = parts[parts["stratum"].isin(only)]
    stated = parts["mean_probability"]
    near = parts[stated.round(9) >= 0.8 if mirrored else stated.round(9) <= 0.2]
    if stratified and near["stratum"].nunique() == 1:
        only = [near["stratum"].iloc[0]]
    points = near[["mean_probability", "observed"]].to_numpy()
    axes = Axes.near_an_end((1 - points if mirrored else points).max(initial=0), mirrored)
    title = f"{title_of(view, stratified, only)}, near {'100%' if mirrored else '0%'}"
    return reliability(near, title, view.margin, axes)


def title_of(view: View, stratified: bool, only: Sequence[str]) -> str:
    """Name what a diagram shows, such as "By weather" or "The outcome is H: all cases together"."""
    title = f"by {' / '.join(view.event.by)}" if stratified else "all cases together"
    if len(only) == 1:  # A lone condition has no legend to name it.
        title += f": {only[0]}"
    elif only:
        title += f", {len(only)} of {len(view.strata)}"
    if view.event.of_class:
        title = f"{view.event.text}: {title}"
    return title[0].upper() + title[1:]


def reliability(table: pd.DataFrame, title: str, margin: Margin, axes: Axes = WHOLE) -> Layers:
    """Draw any table of bins, such as one from `calaudit.reliability_table`.

    Up to three conditions with short names share one panel. Otherwise each has its own.
    """
    bins = _for_drawing(table, axes)
    names = list(bins["stratum"].unique())
    notes = ["Grey band: the margin." + (" Bars: 95% intervals." if "ci_low" in bins else "")]
    if axes.close_up:
        notes.append(f"The axes are stretched towards {'100%' if axes.mirrored else '0%'}.")
    counted = bins["lower"].nunique() <= MOST_COUNTED
    if not counted:
        notes.append(f"Each bin holds {bins['n'].min():,.0f} to {bins['n'].max():,.0f} cases.")
    if len(names) == 1 or (len(names) <= 3 and max(map(len, names)) <= 12):
        chart = _one_panel(bins, margin, axes, counted)
    else:
        chart = _panel_for_each(bins, margin, axes, counted)
        notes.append("Dashed line: stated = observed.")
        if counted:
            notes.append("Above each panel: the cases in each bin.")
    return chart.properties(title=heading(title, notes), description=describe(bins))


def backdrop(margin: Margin | None, axes: Axes = WHOLE) -> list[alt.Chart]:
    """Draw what lies behind the points: the margin, the diagonal, and the diagonal's label."""
    p = axes.reach * np.linspace(0, 1, 41) ** (2 if axes.close_up else 1)
    low, high = (margin.low(p), np.minimum(margin.high(p), axes.reach)) if margin else (p, p)
    allowed = alt.Chart(pd.DataFrame({"p": p, "low": low, "high": high}).round(6))
    band = allowed.mark_area(color="#888", opacity=0.16).encode(
        axes.x("p"), axes.y("low"), alt.Y2("high")
    )
    line = allowed.encode(axes.x("p"), axes.y("p"))
    diagonal = line.mark_line(color="#666", strokeDash=[5, 4], strokeWidth=1)
    top_right = 0 if axes.mirrored else axes.reach
    label = line.transform_filter(alt.datum.p == top_right).mark_text(
        text="diagonal: stated = observed", align="right", baseline="bottom", dy=-4, color="#444"
    )
    return [band, diagonal, label]


def _one_panel(bins: pd.DataFrame, margin: Margin, axes: Axes, counted: bool) -> Layers:
    """Draw every condition's points and intervals on one pair of axes."""
    names = list(bins["stratum"].unique())
    base = alt.Chart(bins).encode(axes.x("mean_probability"))
    bars = base.mark_rule(color=INK, strokeWidth=2).encode(axes.y("ci_low"), alt.Y2("ci_high"))
    # Several conditions get open shapes, so that one's point cannot hide another's.
    points = base.mark_point(color=INK, filled=len(names) == 1, size=80, opacity=1).encode(
        axes.y("observed"), tooltip=["stratum:N", "range:N", "n:Q", "stated:N", "happened:N"]
    )
    if len(names) > 1:
        colour, shape = colour_and_shape("stratum", names)
        bars, points = bars.encode(colour), points.encode(colour, shape)
    marks = [bars, points] if "ci_low" in bins else [points]
    if counted:
        marks.append(_counts(bins))
    return alt.layer(*backdrop(margin, axes), *marks, width=SIZE, height=SIZE)


def _counts(bins: pd.DataFrame) -> alt.Chart:
    """Write each bin's number of cases in a small table to the right of the panel."""
    names = list(bins["stratum"].unique())
    counts = {(row.lower, row.stratum): f"{row.n:,.0f}" for row in bins.itertuples()}
    ranges = dict(zip(bins["lower"], bins["range"], strict=True))
    lines = [["Cases", *names] if len(names) > 1 else ["", "Cases"]]
    for lower in sorted(ranges, reverse=True):
        lines.append([ranges[lower], *(counts.get((lower, name), "") for name in names)])

    widths = [16 + 9 * max(map(len, column)) for column in zip(*lines, strict=True)]
    step = 24 if len(lines) <= 14 else 15
    cells = pd.DataFrame(
        {"text": text, "right": 6 + right, "down": step * number}
        for number, line in enumerate(lines)
        for text, right in zip(line, np.cumsum(widths), strict=True)
    )
    table = alt.Chart(cells).mark_text(
        align="right", baseline="top", dx=alt.expr("datum.right"), dy=alt.expr("datum.down")
    )
    return table.encode(x=alt.value("width"), y=alt.value(0), text="text:N")


def _panel_for_each(bins: pd.DataFrame, margin: Margin, axes: Axes, counted: bool) -> Layers:
    """Draw a small panel for each condition, four to a row."""
    bins = bins.assign(stratum=bins["stratum"].map(wrapped(bins["stratum"].unique(), 22)))
    axes = replace(axes, ticks=(0, 0.25, 0.5, 0.75, 1))
    base = alt.Chart().encode(axes.x("mean_probability"))
    layers = backdrop(margin, axes)[:2]
    if "ci_low" in bins:
        layers.append(base.mark_rule(color=BLUE).encode(axes.y("ci_low"), alt.Y2("ci_high")))
    layers.append(base.mark_point(color=BLUE, filled=True, opacity=1).encode(axes.y("observed")))
    if counted:
        counts = alt.Chart().mark_text(angle=270, align="left", fontSize=10)
        layers.append(counts.encode(axes.x("middle"), y=alt.value(-4), text="n:Q"))

    header = alt.Header(labelExpr=r"split(datum.value, '\n')", labelFontWeight="bold")
    in_order = alt.EncodingSortField("order", op="min")
    panel = alt.layer(*layers, data=bins, width=PANEL_SIZE, height=PANEL_SIZE)
    panels = panel.facet(
        alt.Facet("stratum:N", title=None, sort=in_order, header=header), columns=4
    )
    return panels.resolve_axis(x="independent")


def _for_drawing(table: pd.DataFrame, axes: Axes) -> pd.DataFrame:
    """Keep the columns that a diagram draws, and add the texts that it shows."""
    drawn = ["stratum", "lower", "upper", "n", "mean_probability", "observed", "ci_low", "ci_high"]
    bins = table.filter(drawn).round(6)
    bins["stratum"] = bins["stratum"].astype(str) if "stratum" in bins else "all"
    bins["order"] = pd.factorize(bins["stratum"])[0]
    bins["range"] = list(map(span, bins["lower"], bins["upper"]))
    bins["stated"] = bins["mean_probability"].map(percent)
    bins["happened"] = bins["observed"].map(percent)
    bins["middle"] = (bins["lower"] + bins["upper"]) / 2
    for column in bins.filter(["middle", "mean_probability", "observed", "ci_low", "ci_high"]):
        bins[column] = (1 - bins[column] if axes.mirrored else bins[column]).clip(upper=axes.reach)
    return bins


def describe(bins: pd.DataFrame) -> str:
    """Put a diagram's first twenty points into words, for readers who cannot see it."""
    points = [
        f"{row.stratum} stated {row.stated}, observed {row.happened}, n {row.n:.0f}"
        for row in bins.head(20).itertuples()
    ]
    return f"Reliability diagram. {'; '.join(points)}{'; and more' if len(bins) > 20 else ''}."


def heading(title: str, notes: list[str]) -> alt.Title:
    """Make a chart's title, with a line under it for each note."""
    return alt.Title(textwrap.wrap(title, 44), subtitle=notes, anchor="start", offset=8)


def colour_and_shape(column: str, names: list[str]) -> tuple[alt.Color, alt.Shape]:
    """Tell groups apart both by colour and by shape, with one legend."""
    legend = alt.Legend(title=None, orient="bottom")
    return (
        alt.Color(f"{column}:N", scale=alt.Scale(domain=names, range=COLOURS), legend=legend),
        alt.Shape(f"{column}:N", scale=alt.Scale(domain=names, range=SHAPES), legend=legend),
    )


def wrapped(labels: Iterable[str], width: int) -> dict[str, str]:
    """Break each label into lines. Only a label of over 120 characters is shortened."""
    return {label: textwrap.fill(text, width) for label, text in short(labels, 120).items()}

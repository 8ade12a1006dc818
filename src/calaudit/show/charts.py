"""Reliability diagrams and the verdict map. A chart carries bin tables, never rows."""

from typing import Any

import altair as alt
import pandas as pd

from ..findings.record import plain
from ..findings.views import View
from ..stats.margin import Margin
from ..stats.verdicts import VERDICTS
from ..words import percent, span
from .drawing import finished

# Okabe and Ito's colours, which stay apart for colour-blind readers.
INK, COLOURS = "#222222", ["#D55E00", "#0072B2", "#009E73", "#CC79A7"]
SHAPES = ["triangle-up", "square", "diamond", "circle"]
VERDICT_FILLS = ["#8fd3bd", "#f3a977", "#e3e3e3", "#ffffff"]
OVERLAID = 3  # More strata than this get a panel each.
SIZE = 320
SHOWN = ["stratum", "lower", "upper", "n", "mean_probability", "observed", "ci_low", "ci_high"]


def data(rows: Any) -> dict[str, Any]:
    return {"values": plain(rows)}


def unit(channel: Any, field: str, title: str | None, ticks: int = 5) -> Any:
    """An axis from 0 to 1."""
    axis = {"format": "%", "values": [step / ticks for step in range(ticks + 1)]}
    return channel(f"{field}:Q", title=title, scale={"domain": [0, 1]}, axis=axis)


def across(field: str, ticks: int = 5) -> alt.X:
    return unit(alt.X, field, "Stated probability", ticks)


def up(field: str, ticks: int = 5) -> alt.Y:
    return unit(alt.Y, field, "Observed frequency", ticks)


def backdrop(margin: Margin | None, ticks: int = 5, label: bool = True) -> list[alt.Chart]:
    """The diagonal with its label and, unless there is no tolerance, the margin around it."""
    width = margin.tolerance if margin else 0
    corners = [(0, 0), (width, width), (1 - width, width), (1, 0)]
    band = alt.Chart(data([{"p": p, "low": p - m, "high": p + m} for p, m in corners]))
    band = band.encode(across("p", ticks))
    layers = [
        band.mark_area(color="#888", opacity=0.16).encode(up("low", ticks), y2="high:Q"),
        band.mark_line(color="#666", strokeDash=[5, 4], strokeWidth=1).encode(up("p", ticks)),
    ]
    if label:
        words = alt.Chart(data([{"p": 1}])).encode(across("p"), up("p"))
        place: dict[str, Any] = {
            "align": "right",
            "baseline": "bottom",
            "dy": -4,
            "dx": 3,
            "color": "#444",
        }
        layers.append(words.mark_text(text="diagonal: stated = observed ↘", **place))
    return layers


def bin_rows(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """A bin table as a chart's data. An empty `stratum` is the aggregate."""
    records = rows[[name for name in SHOWN if name in rows]].round(6).to_dict("records")
    return [{"stratum": "all", "range": span(r["lower"], r["upper"]), **r} for r in records]  # type: ignore[dict-item]


def describe(rows: list[dict[str, Any]]) -> str:
    said = [
        f"{row['stratum']} stated {percent(row['mean_probability'])}, observed "
        f"{percent(row['observed'])}, n {row['n']:.0f}"
        for row in rows[:20]
    ]
    return f"Reliability diagram. {'; '.join(said)}{'; and more' * (len(rows) > 20)}."


@finished
def diagram(view: View, stratified: bool = True) -> Any:
    split = stratified and bool(view.strata)
    rows = bin_rows(view.table if split else view.aggregate.bins)
    title = "By condition" if split else "All cases together"
    draw = _panels if split and len(view.strata) > OVERLAID else _overlay
    return draw(rows, view.margin, title)


@finished
def reliability(table: pd.DataFrame, title: str, margin: Margin) -> Any:
    """The diagram of any bin table, such as one from `calaudit.reliability_table`."""
    return _overlay(bin_rows(table), margin, title)


def _title(text: str, rows: list[dict[str, Any]]) -> dict[str, str]:
    bars = " Bars: 95% intervals." if "ci_low" in rows[0] else ""
    return {"text": text, "subtitle": f"Grey band: the margin.{bars}"}


def _overlay(rows: list[dict[str, Any]], margin: Margin, title: str) -> Any:
    strata = list(dict.fromkeys(row["stratum"] for row in rows))
    several = len(strata) > 1
    legend = {"title": None} if several else None
    colours = {"domain": strata, "range": COLOURS if several else [INK]}
    shapes = {"domain": strata, "range": SHAPES if several else ["circle"]}
    # One named table serves the plot and the counts, so a widget redraws by replacing it.
    base = alt.Chart({"name": "bins"})
    marks = base.encode(
        across("mean_probability"), color=alt.Color("stratum:N", scale=colours, legend=legend)
    )
    tips = ["stratum:N", "range:N", "n:Q"]
    tips += [alt.Tooltip(f"{f}:Q", format=".1%") for f in ("mean_probability", "observed")]  # type: ignore[misc]
    layers = backdrop(margin)
    if "ci_low" in rows[0]:
        layers.append(marks.mark_rule(strokeWidth=2).encode(up("ci_low"), y2="ci_high:Q"))
    layers.append(  # Open shapes, so that one condition's point cannot hide another's.
        marks.mark_point(filled=not several, size=80, strokeWidth=2, opacity=1).encode(
            up("observed"), shape=alt.Shape("stratum:N", scale=shapes, legend=legend), tooltip=tips
        )
    )
    plot = alt.layer(*layers, width=SIZE, height=SIZE, title=_title(title, rows))

    ranges = len({row["lower"] for row in rows})
    bare = {"domain": False, "ticks": False, "labelPadding": 6}
    heads = {"orient": "top", "labelAngle": 0, "labelLimit": 62, **bare}
    counts = base.mark_text().encode(
        alt.X("stratum:N", title="Cases", sort=strata, axis=heads),
        alt.Y(
            "range:N",
            title=None,
            sort={"field": "lower", "op": "min", "order": "descending"},
            axis=bare,
        ),
        text=alt.Text("n:Q", format=",.0f"),
    )
    counts = counts.properties(
        width=64 * len(strata), height=max(min(SIZE, 32 * ranges), 15 * ranges)
    )
    return alt.hconcat(plot, counts, description=describe(rows), datasets={"bins": plain(rows)})


def _panels(rows: list[dict[str, Any]], margin: Margin, title: str) -> Any:
    strata = list(dict.fromkeys(row["stratum"] for row in rows))
    marks = alt.Chart().encode(across("mean_probability", 2))
    sized = marks.transform_calculate(middle="(datum.lower + datum.upper) / 2").encode(
        across("middle", 2)
    )
    panel = alt.layer(
        *backdrop(margin, 2, label=False),
        marks.mark_rule(color=COLOURS[1]).encode(up("ci_low", 2), y2="ci_high:Q"),
        marks.mark_point(filled=True, color=COLOURS[1], opacity=1).encode(up("observed", 2)),
        sized.mark_text(angle=270, align="left", fontSize=11).encode(y=alt.value(-4), text="n:Q"),
        data=data(rows),
        width=160,
        height=160,
    )
    heading = _title(title, rows)
    heading["subtitle"] += " Dashed: stated = observed. Above each panel: its cases in each bin."
    faceted = panel.facet(alt.Facet("stratum:N", title=None, sort=strata), columns=4)
    return faceted.properties(title=heading, description=describe(rows))


@finished
def verdict_map(view: View) -> Any:
    domain = view.domain
    found = (domain.supported, domain.contradicted, domain.undecided, domain.no_evidence)
    judged = [(word, r) for word, ranges in zip(VERDICTS, found, strict=True) for r in ranges]
    strata = list(dict.fromkeys([*view.strata, *(r.stratum for _, r in judged)]))
    if len(view.strata) > 1:
        strata.append("(pooled)")
        judged += [(word, r) for word, ranges in domain.pooled.items() for r in ranges]
    rows: list[dict[str, Any]] = []
    for number, (word, r) in enumerate(judged):
        said = {"contradicted": f"✗ too {'low' if (r.gap or 0) > 0 else 'high'}", "supported": "✓"}
        mark = said.get(word, "?" if r.n else "")
        rows.append({
            "stratum": r.stratum if number < sum(map(len, found)) else "(pooled)",
            "lower": r.lower, "upper": r.upper, "middle": (r.lower + r.upper) / 2, "verdict": word,
            "mark": mark if r.upper - r.lower > 0.095 else mark[:1],
        })  # fmt: skip
    base = alt.Chart(data(rows)).encode(
        alt.Y(
            "stratum:N",
            title=None,
            sort=strata,
            axis={"ticks": False, "domain": False, "labelPadding": 6},
        )
    )
    fills = {"domain": list(VERDICTS), "range": VERDICT_FILLS}
    cells = base.mark_bar(stroke="#777", strokeWidth=0.6).encode(
        across("lower", 10), x2="upper:Q", color=alt.Color("verdict:N", scale=fills, title=None)
    )
    marks = base.mark_text(color=INK).encode(across("middle", 10), text="mark:N")
    spoken = [f"{r['stratum']} {span(r['lower'], r['upper'])} {r['verdict']}" for r in rows[:40]]
    return alt.layer(
        cells, marks, width=640, height={"step": 30}, title="Verdict map",
        description=f"Verdict map. {'; '.join(spoken)}.",
    )  # fmt: skip

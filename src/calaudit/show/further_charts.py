"""Charts of the further analyses: the histogram, the CORP curve, drift and staking."""

import altair as alt
import numpy as np
import pandas as pd

from ..stats.drift import Window
from ..stats.isotonic import Corp
from ..stats.kelly import Seasons
from .charts import COLOURS, SHAPES, SIZE, UNIT, Axes, backdrop
from .drawing import data, styled

CHANCE = "Blue band: where 95% of calibrated forecasters fall."


def histogram(counts: np.ndarray, reach: float = 1) -> alt.TopLevelMixin:
    """Counts in equal bins of stated probability, from 0 to `reach`."""
    edges = np.linspace(0, reach, len(counts) + 1)
    rows = pd.DataFrame({"lower": edges[:-1], "upper": edges[1:], "n": counts})
    title = "How often each probability was stated"
    bars = alt.Chart(data(rows), width=SIZE, height=150, title=title)
    chart = bars.mark_rect(color=COLOURS[1], stroke="white").encode(
        alt.X("lower:Q", title="Stated probability", axis={"format": ".2~%", "tickCount": 5}),
        alt.Y("n:Q", title="Cases"),
        x2="upper:Q",
        y2=alt.datum(0),
    )
    return styled(chart, f"Histogram of probabilities from 0 to {reach:g}: {counts.tolist()}.")


def corp_curve(fit: Corp, title: str = "The CORP curve") -> alt.TopLevelMixin:
    """The curve is drawn on a grid, so that the chart holds no single case's probability."""
    axes = (
        Axes.reaching(fit.probability[-1], fit.observed[-1]) if fit.probability[-1] < 0.2 else UNIT
    )
    grid = np.linspace(fit.probability[0], fit.probability[-1], 201)
    rows = pd.DataFrame({"p": grid, "observed": np.interp(grid, fit.probability, fit.observed)})
    if fit.band:
        rows["low"] = np.interp(grid, fit.band.probability, fit.band.low)
        rows["high"] = np.interp(grid, fit.band.probability, fit.band.high)
    base = alt.Chart(data(rows.clip(upper=axes.top).round(5))).encode(axes.across("p"))
    layers = backdrop(None, axes)
    if fit.band:
        band = base.mark_area(color=COLOURS[1], opacity=0.2)
        layers.append(band.encode(axes.up("low"), y2="high:Q"))
    curve = base.mark_line(color=COLOURS[0], point=len(fit.probability) == 1)
    heading = {"text": title, "subtitle": CHANCE if fit.band else ""}
    chart = alt.layer(
        *layers, curve.encode(axes.up("observed")), width=SIZE, height=SIZE, title=heading
    )
    return styled(chart, f"CORP curve. Miscalibration {fit.mcb:.4f}, discrimination {fit.dsc:.4f}.")


def drift_chart(windows: list[Window], band: bool = True) -> alt.TopLevelMixin:
    rows = [
        vars(w) | {"gap_chance_low": -w.gap_chance, "gap_chance_high": w.gap_chance}
        for w in windows
    ]
    when = alt.X("end:Q", title="Cases so far, oldest first", scale={"zero": False, "nice": False})
    base = alt.Chart(data(rows)).encode(when)
    panels = []
    for field, title in (("gap", "Observed − stated"), ("ece", "ECE, 5 bins")):
        height = alt.Y(f"{field}:Q", title=title, axis={"format": ".2~%"})
        line = base.mark_line(color=COLOURS[0]).encode(height)
        chance = base.mark_area(color=COLOURS[1], opacity=0.2).encode(
            alt.Y(f"{field}_chance_low:Q", title=title), y2=f"{field}_chance_high:Q"
        )
        panels.append((chance + line if band else line).properties(width=300, height=170))
    text = f"Calibration over the last {windows[0].n:,} cases"
    chart = alt.hconcat(*panels, title={"text": text, "subtitle": CHANCE if band else ""})
    gaps = [w.gap for w in windows]
    return styled(chart, f"Drift. The rolling gap runs from {min(gaps):.1%} to {max(gaps):.1%}.")


def staking_chart(runs: dict[str, Seasons]) -> alt.TopLevelMixin:
    """Each strategy's final bankrolls and drawdowns, from its worst season to its best."""
    luck = np.linspace(0.025, 0.975, 20)
    rows = [
        {"probabilities": name, "luck": q, "bankroll": max(b, 1e-6), "drawdown": d}
        for name, run in runs.items()
        for q, b, d in zip(
            luck, np.quantile(run.bankroll, luck), np.quantile(run.drawdown, 1 - luck), strict=True
        )
    ]
    base = alt.Chart(data(rows), width=300, height=200).encode(
        alt.X("luck:Q", title="Seasons, from worst to best", axis={"format": "%"}),
        alt.Color("probabilities:N", title=None, scale={"domain": list(runs), "range": COLOURS}),
    )
    shape = alt.Shape("probabilities:N", title=None, scale={"domain": list(runs), "range": SHAPES})
    heights = (
        alt.Y(
            "bankroll:Q", title="Final bankroll (starts at 1)", scale={"type": "log", "nice": False}
        ),
        alt.Y("drawdown:Q", title="Worst fall from a peak", axis={"format": "%"}),
    )
    medians = "; ".join(f"{name} {np.median(run.bankroll):.2f}" for name, run in runs.items())
    panels = [base.mark_point(filled=True, size=45, opacity=1).encode(y, shape) for y in heights]
    chart = alt.hconcat(*panels, title="Simulated seasons of staking")
    return styled(chart, f"Simulated staking. Median final bankroll: {medians}.")

"""Charts of the further analyses: the histogram, the CORP curve, drift and staking."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from ..stats.drift import Window
from ..stats.isotonic import Corp
from ..stats.kelly import Seasons
from .charts import COLOURS, SHAPES, SIZE, across, backdrop, data, up
from .drawing import finished

CHANCE = "Blue band: a calibrated forecaster, 95% of the time at each point."


@finished
def histogram(counts: np.ndarray) -> Any:
    """Counts in equal bins of stated probability."""
    edges = np.linspace(0, 1, len(counts) + 1)
    rows = pd.DataFrame({"lower": edges[:-1], "upper": edges[1:], "n": counts})
    bars = alt.Chart(data(rows)).mark_rect(color=COLOURS[1], stroke="white")
    return bars.encode(
        across("lower"), alt.Y("n:Q", title="Cases"), x2="upper:Q", y2=alt.datum(0)
    ).properties(
        width=SIZE, height=150, title="How often each probability was stated",
        description=f"Histogram of stated probabilities, from 0 to 1: {counts.tolist()}.",
    )  # fmt: skip


@finished
def corp_curve(fit: Corp, title: str = "The CORP curve") -> Any:
    """The curve is drawn on a grid, so that the chart holds no single case's probability."""
    grid = np.linspace(fit.probability[0], fit.probability[-1], 201)
    rows = pd.DataFrame({"p": grid, "observed": np.interp(grid, fit.probability, fit.observed)})
    if fit.band:
        rows["low"] = np.interp(grid, fit.band.probability, fit.band.low)
        rows["high"] = np.interp(grid, fit.band.probability, fit.band.high)
    base = alt.Chart(data(rows.round(4))).encode(across("p"))
    band = base.mark_area(color=COLOURS[1], opacity=0.2).encode(up("low"), y2="high:Q")
    curve = base.mark_line(color=COLOURS[0], point=len(fit.probability) == 1).encode(up("observed"))
    return alt.layer(
        *backdrop(None), *[band] * bool(fit.band), curve, width=SIZE, height=SIZE,
        title={"text": title, "subtitle": CHANCE if fit.band else ""},
        description=f"CORP curve. Miscalibration {fit.mcb:.4f}, discrimination {fit.dsc:.4f}.",
    )  # fmt: skip


@finished
def drift_chart(windows: list[Window]) -> Any:
    rows = [
        vars(w) | {"gap_chance_low": -w.gap_chance, "gap_chance_high": w.gap_chance}
        for w in windows
    ]
    when = alt.X("end:Q", title="Cases so far, oldest first", scale={"zero": False, "nice": False})
    base = alt.Chart(data(rows)).encode(when)
    panels = []
    for field, title in (("gap", "Observed − stated"), ("ece", "ECE, 5 bins")):
        low = alt.Y(f"{field}_chance_low:Q", title=title, axis={"format": "%"})
        band = base.mark_area(color=COLOURS[1], opacity=0.2).encode(
            low, y2=f"{field}_chance_high:Q"
        )
        line = base.mark_line(color=COLOURS[0]).encode(y=f"{field}:Q")
        panels.append(alt.layer(band, line, width=300, height=170))
    gaps = [w.gap for w in windows]
    return alt.hconcat(
        *panels,
        title={"text": f"Calibration over the last {windows[0].n:,} cases", "subtitle": CHANCE},
        description=f"Drift. The rolling gap runs from {min(gaps):.1%} to {max(gaps):.1%}.",
    )


@finished
def staking_chart(runs: dict[str, Seasons]) -> Any:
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
    return alt.hconcat(
        *(base.mark_point(filled=True, size=45, opacity=1).encode(y, shape) for y in heights),
        title="Simulated seasons of staking",
        description=f"Simulated staking. Median final bankroll: {medians}.",
    )

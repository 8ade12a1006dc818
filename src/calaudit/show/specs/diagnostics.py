"""Charts of the diagnostics: the histogram, the CORP curve, drift and staking."""

import numpy as np
import pandas as pd

from ...stats.drift import Window
from ...stats.isotonic import Corp
from ...stats.kelly import Seasons
from ..drawing import Spec
from .diagram import backdrop
from .parts import COLOURS, SHAPES, SIZE, UNIT, Axes, data, finished, label, mark, number

CHANCE = "Blue band: where 95% of calibrated forecasters fall."
PERCENT = {"format": ".2~%"}


def histogram(counts: np.ndarray, reach: float = 1) -> Spec:
    """Counts in equal bins of stated probability, from 0 to `reach`."""
    edges = np.linspace(0, reach, len(counts) + 1)
    rows = pd.DataFrame({"lower": edges[:-1], "upper": edges[1:], "n": counts})
    bars = {
        "x": number("lower", title="Stated probability", axis=PERCENT | {"tickCount": 5}),
        "x2": {"field": "upper"},
        "y": number("n", title="Cases"),
        "y2": {"datum": 0},
    }
    spec = mark("rect", bars, color=COLOURS[1], stroke="white") | data(rows)
    spec |= {"width": SIZE, "height": 150, "title": "How often each probability was stated"}
    return finished(spec, f"Histogram of probabilities from 0 to {reach:g}: {counts.tolist()}.")


def corp_curve(fit: Corp, title: str = "The CORP curve") -> Spec:
    """The curve is drawn on a grid, so that the chart holds no single case's probability."""
    highest = fit.probability[-1]
    axes = Axes.reaching(max(highest, fit.observed[-1])) if highest < 0.2 else UNIT
    grid = np.linspace(fit.probability[0], highest, 201)
    rows = pd.DataFrame({"p": grid, "observed": np.interp(grid, fit.probability, fit.observed)})
    layers, x = backdrop(None, axes), axes.across("p")
    if fit.band:
        rows["low"] = np.interp(grid, fit.band.probability, fit.band.low)
        rows["high"] = np.interp(grid, fit.band.probability, fit.band.high)
        layers.append(_band(x, axes.up("low"), "high"))
    curve = {"x": x, "y": axes.up("observed")}
    layers.append(mark("line", curve, color=COLOURS[0], point=len(fit.probability) == 1))
    spec = {"layer": layers, "width": SIZE, "height": SIZE} | data(
        rows.clip(upper=axes.top).round(5)
    )
    spec["title"] = {"text": title, "subtitle": CHANCE if fit.band else ""}
    return finished(
        spec, f"CORP curve. Miscalibration {fit.mcb:.4f}, discrimination {fit.dsc:.4f}."
    )


def drift_chart(windows: list[Window], band: bool = True) -> Spec:
    """The gap and the ECE in each window and, for independent rows, their bands of chance."""
    rows = [
        vars(w) | {"gap_chance_low": -w.gap_chance, "gap_chance_high": w.gap_chance}
        for w in windows
    ]
    x = number("end", title="Cases so far, oldest first", scale={"zero": False, "nice": False})
    panels = []
    for field, title in (("gap", "Observed − stated"), ("ece", "ECE, 5 bins")):
        y = number(field, title=title, axis=PERCENT)
        layers = [mark("line", {"x": x, "y": y}, color=COLOURS[0])]
        if band:
            layers.insert(0, _band(x, y | {"field": f"{field}_chance_low"}, f"{field}_chance_high"))
        panels.append({"layer": layers, "width": 300, "height": 170})
    text = f"Calibration over the last {windows[0].n:,} cases"
    spec = {"hconcat": panels, "title": {"text": text, "subtitle": CHANCE if band else ""}}
    gaps = [w.gap for w in windows]
    said = f"Drift. The rolling gap runs from {min(gaps):.1%} to {max(gaps):.1%}."
    return finished(spec | data(rows), said)


def staking_chart(runs: dict[str, Seasons]) -> Spec:
    """Each strategy's final bankrolls and drawdowns, from its worst season to its best."""
    luck = np.linspace(0.025, 0.975, 20)
    rows = [
        {"probabilities": name, "luck": q, "bankroll": max(b, 1e-6), "drawdown": d}
        for name, run in runs.items()
        for q, b, d in zip(
            luck, np.quantile(run.bankroll, luck), np.quantile(run.drawdown, 1 - luck), strict=True
        )
    ]
    shared = {"x": number("luck", title="Seasons, from worst to best", axis=PERCENT)}
    for channel, values in (("color", COLOURS), ("shape", SHAPES)):
        scale = {"domain": list(runs), "range": values}
        shared[channel] = label("probabilities", title=None, scale=scale)
    logarithmic = {"type": "log", "nice": False}
    heights = (
        number("bankroll", title="Final bankroll (starts at 1)", scale=logarithmic),
        number("drawdown", title="Worst fall from a peak", axis=PERCENT),
    )
    size = {"width": 300, "height": 200}
    panels = [
        mark("point", shared | {"y": y}, filled=True, size=45, opacity=1) | size for y in heights
    ]
    medians = "; ".join(f"{name} {np.median(run.bankroll):.2f}" for name, run in runs.items())
    spec = {"hconcat": panels, "title": "Simulated seasons of staking"} | data(rows)
    return finished(spec, f"Simulated staking. Median final bankroll: {medians}.")


def _band(x: Spec, low: Spec, high: str) -> Spec:
    return mark("area", {"x": x, "y": low, "y2": {"field": high}}, color=COLOURS[1], opacity=0.2)

"""Charts of the extras: the histogram, the CORP curve, drift and staking."""

import altair as alt
import numpy as np
import pandas as pd

from ..extras.corp import Corp
from ..extras.drift import Window
from ..extras.kelly import Seasons
from ..method.bins import Bins
from .charts import BLUE, COLOURS, SIZE, WHOLE, Axes, Layers, backdrop, colour_and_shape, heading

CHANCE = "Blue band: where 95% of calibrated forecasters fall."
PERCENT = alt.Axis(format=".2~%", tickCount=5)


def histogram(p: np.ndarray) -> alt.Chart:
    """Draw the number of cases in twenty bins of stated probability."""
    reach = min(top for top in (0.002, 0.01, 0.02, 0.1, 0.2, 1) if top >= p.max())
    edges = np.linspace(0, reach, 21)
    counts = np.bincount(Bins.equal_width(20).index(p / reach), minlength=20)
    table = pd.DataFrame({"lower": edges[:-1], "upper": edges[1:], "n": counts})
    bars = alt.Chart(table).mark_rect(color=BLUE, stroke="white")
    return bars.encode(
        alt.X("lower:Q", title="Stated probability", axis=PERCENT),
        alt.X2("upper"),
        alt.Y("n:Q", title="Cases"),
        y2=alt.datum(0),
    ).properties(
        width=SIZE,
        height=150,
        title=heading("How often each probability was stated", []),
        description=f"Histogram of probabilities from 0 to {reach:g}: {counts.tolist()}.",
    )


def corp_curve(
    fit: Corp, title: str = "The CORP curve", between: tuple[float, float] | None = None
) -> Layers:
    """Draw a CORP curve and its band, over all its probabilities or only `between` two."""
    lowest, highest = between or (fit.probability[0], fit.probability[-1])
    table = pd.DataFrame({"p": np.linspace(lowest, highest, 101)})
    table["observed"] = np.interp(table["p"], fit.probability, fit.observed)
    if fit.band:
        table["low"] = np.interp(table["p"], fit.band.probability, fit.band.low)
        table["high"] = np.interp(table["p"], fit.band.probability, fit.band.high)
    axes = Axes.near_an_end(table.to_numpy().max()) if highest < 0.2 else WHOLE

    base = alt.Chart(table.round(5)).encode(axes.x("p"))
    layers = backdrop(None, axes)
    if fit.band:
        band = base.mark_area(color=BLUE, opacity=0.2)
        layers.append(band.encode(axes.y("low"), alt.Y2("high")))
    curve = base.mark_line(color=COLOURS[0], point=bool(lowest == highest))
    return alt.layer(*layers, curve.encode(axes.y("observed"))).properties(
        width=SIZE,
        height=SIZE,
        title=heading(title, [CHANCE] if fit.band else []),
        description=f"CORP curve. Miscalibration {fit.mcb:.4f}, discrimination {fit.dsc:.4f}.",
    )


def drift_chart(windows: list[Window], band: bool = True) -> alt.VConcatChart:
    """Draw the gap and the ECE in each window. The bands of chance need independent cases."""
    table = pd.DataFrame(windows)
    table["gap_chance_low"], table["gap_chance_high"] = -table["gap_chance"], table["gap_chance"]
    so_far = alt.X("end:Q", title="Cases so far, oldest first").scale(zero=False, nice=False)
    base = alt.Chart(table.round(5), width=SIZE, height=130).encode(so_far)

    def panel(column: str, title: str) -> Layers:
        line = base.mark_line(color=COLOURS[0]).encode(alt.Y(column, title=title, axis=PERCENT))
        chance = base.mark_area(color=BLUE, opacity=0.2).encode(
            alt.Y(f"{column}_chance_low", title=title, axis=PERCENT),
            alt.Y2(f"{column}_chance_high"),
        )
        return alt.layer(chance, line) if band else alt.layer(line)

    gap = table["gap"]
    return alt.vconcat(panel("gap", "Observed − stated"), panel("ece", "ECE, 5 bins")).properties(
        title=heading(
            f"The last {windows[0].n:,} cases, as time goes on", [CHANCE] if band else []
        ),
        description=f"Drift. The rolling gap runs from {gap.min():.1%} to {gap.max():.1%}.",
    )


def staking_chart(runs: dict[str, Seasons]) -> alt.HConcatChart:
    """Draw each strategy's final bankrolls and drawdowns, from its worst season to its best."""
    luck = np.linspace(0.025, 0.975, 20)
    table = pd.concat(
        pd.DataFrame(
            {
                "probabilities": name,
                "luck": luck,
                "bankroll": np.quantile(run.bankroll, luck).clip(min=1e-6),
                "drawdown": np.quantile(run.drawdown, 1 - luck),
            }
        )
        for name, run in runs.items()
    )
    points = alt.Chart(table, width=300, height=200).mark_point(filled=True, size=45, opacity=1)
    points = points.encode(
        alt.X("luck:Q", title="Seasons, from worst to best", axis=PERCENT),
        *colour_and_shape("probabilities", list(runs)),
    )
    bankroll = alt.Y("bankroll:Q", title="Final bankroll (starts at 1)").scale(type="log")
    drawdown = alt.Y("drawdown:Q", title="Worst fall from a peak", axis=PERCENT)
    medians = "; ".join(f"{name} {np.median(run.bankroll):.2f}" for name, run in runs.items())
    return alt.hconcat(points.encode(bankroll), points.encode(drawdown)).properties(
        title=heading("Simulated seasons of staking", []),
        description=f"Simulated staking. Median final bankroll: {medians}.",
    )

"""Two things to play with: the mixture of conditions, and the size of the sample."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import pandas as pd

from ..auditing import Audit, audit
from ..findings.record import plain
from ..show import charts
from ..show.drawing import live, spec_of
from ..stats.margin import Margin
from ..synthetic import forecaster
from ..words import count, percent, points

Frame = tuple[pd.DataFrame, str]  # The bins to draw, and a sentence about them.


def mixture_slider(result: Audit, stratum: str | None = None) -> widgets.VBox:
    """Change one condition's share of the cases, and watch the aggregate leave the diagonal."""
    view = result.view
    label = stratum or next(reversed(view.strata), "")
    view.remix(label, 0.5)  # Refuses an audit that has no such condition.
    own = view.domain.mixture[label].share
    slider = widgets.IntSlider(round(100 * own), 0, 100, description=f"% {label}")

    def frame() -> Frame:
        rows = view.remix(label, slider.value / 100)
        outside = int(rows["beyond_margin"].sum())
        return rows, (
            f"At {slider.value}% {label}: {count(outside, 'bin')} outside the margin, and the "
            f"largest miss is {points(round(rows['gap'].abs().max(), 4))}. "
            f"The archive is {percent(own)} {label}."
        )

    return _redrawn([slider], frame, "The aggregate under another mixture", view.margin)


def sample_size_explorer() -> widgets.VBox:
    """Watch how far a perfectly calibrated forecaster strays by chance alone."""
    sizes = [20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000]
    size = widgets.SelectionSlider(options=sizes, value=100, description="Cases")
    seed = widgets.IntSlider(1, 1, 20, description="Sample")

    def frame() -> Frame:
        sample = audit(forecaster(size.value, seed=seed.value), bins=5).view.aggregate
        low, high = sample.ece_by_chance
        return sample.bins, (
            f"With {size.value:,} cases this sample's ECE is {sample.metrics['ece']:.3f}. "
            f"Chance alone gives {low:.3f} to {high:.3f}."
        )

    return _redrawn([size, seed], frame, "A calibrated forecaster (synthetic)", Margin())


def _redrawn(
    controls: list[widgets.Widget], frame: Callable[[], Frame], title: str, margin: Margin
) -> widgets.VBox:
    """The chart is built once. A move swaps its data, and the browser draws it."""
    spec = spec_of(charts.reliability(frame()[0], title, margin))
    caption, picture = widgets.Label(), widgets.Output(layout={"min_height": "420px"})

    def redraw(_: Any = None) -> None:
        table, caption.value = frame()
        rows = charts.bin_rows(table)
        fresh = {
            "datasets": spec["datasets"] | {"bins": plain(rows)},
            "description": charts.describe(rows),
        }
        picture.outputs = (
            {"output_type": "display_data", "data": live(spec | fresh), "metadata": {}},
        )

    for control in controls:
        control.layout.width = "420px"
        control.observe(redraw, names="value")
    redraw()
    return widgets.VBox([*controls, caption, picture])

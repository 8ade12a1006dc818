"""Things to play with: the mixture of conditions, and the size of the sample."""

import html
from collections.abc import Callable
from typing import Any

import altair as alt
import ipywidgets as widgets
from IPython.display import HTML, display

from ..auditing import Audit, audit
from ..method.margin import Margin
from ..show import pages
from ..show.charts import reliability
from ..synthetic import forecaster
from ..words import count, percent

Frame = tuple[alt.TopLevelMixin, str]  # A chart, and a sentence about it.
WIDGET = "application/vnd.jupyter.widget-view+json"
# After a restart the browser still moves a slider, but no Python is there to say so.
IF_FROZEN = (
    "<i>If the picture does not follow the slider, run the cells above, and then this one.</i>"
)
# The style hides JupyterLab's own complaint about a widget that is gone.
STILL = """<style>
.jp-OutputArea-child:has(+ * .still-{id}):not(:has(.widget-vbox)) {{ display: none }}
</style>
<div class="still-{id}"><p><b>A slider needs a running notebook.</b> To bring this one back, run
the cells above and then this one. Here is its first picture.</p>{picture}</div>"""


class Explorer(widgets.VBox):
    """Sliders over a picture, which any notebook program can show.

    A saved notebook keeps no widget, so a still picture goes with it. The live widget hides it.
    """

    def __init__(self, sliders: list[widgets.Widget], frame: Callable[[], Frame]) -> None:
        self.frame, self.caption, self.picture = frame, widgets.HTML(), widgets.HTML()
        super().__init__([*sliders, widgets.HTML(IF_FROZEN), self.caption, self.picture])
        for slider in sliders:
            slider.layout.width = "460px"
            slider.style.description_width = "initial"
            slider.observe(self.redraw, names="value")
        self.redraw()

    def redraw(self, _: Any = None) -> None:
        chart, caption = self.frame()
        self.caption.value = html.escape(caption)
        hide_still = f"<style>.still-{self.model_id} {{ display: none }}</style>"
        self.picture.value = hide_still + str(pages.picture(chart))

    def _ipython_display_(self) -> None:
        view = {"model_id": self.model_id, "version_major": 2, "version_minor": 0}
        display({WIDGET: view, "text/plain": ""}, raw=True)
        picture = pages.small_picture(self.frame()[0])
        display(HTML(STILL.format(id=self.model_id, picture=picture)))


def mixture_slider(result: Audit) -> Explorer:
    """Change one condition's share of an audit's cases, and watch the aggregate."""
    view = result.view
    label = (result.plan.levels or ["", *view.strata])[-1]
    view.remix(label, 0.5)  # Refuses an audit that has no such condition.
    own = view.strata[label].n / view.aggregate.n
    slider = widgets.IntSlider(round(100 * own), 0, 100, description=f"% {label}")

    def frame() -> Frame:
        rows = view.remix(label, slider.value / 100)
        outside = int(abs(view.margin.side(rows["mean_probability"], rows["observed"])).sum())
        return reliability(rows, "The aggregate under another mixture", view.margin), (
            f"At {slider.value}% {label}: {count(outside, 'bin')} outside the margin, and the "
            f"largest gap is {100 * rows['gap'].abs().max():.1f} points. "
            f"In the archive, the share is {percent(own)}."
        )

    return Explorer([slider], frame)


def sample_size_explorer() -> Explorer:
    """Watch how far a perfectly calibrated forecaster strays by luck alone."""
    sizes = [20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000]
    size = widgets.SelectionSlider(options=sizes, value=50, description="Number of cases")
    seed = widgets.IntSlider(1, 1, 20, description="Sample number")

    def frame() -> Frame:
        sample = audit(forecaster(size.value, seed=seed.value), bins=5).view.aggregate
        low, high = sample.ece_by_chance
        return reliability(sample.bins, "A calibrated forecaster (synthetic)", Margin()), (
            f"With {size.value:,} cases, this sample's ECE is {sample.metrics['ece']:.3f}. "
            f"Luck alone usually gives {low:.3f} to {high:.3f}."
        )

    return Explorer([size, seed], frame)

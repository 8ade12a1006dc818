"""How charts look in the lab's notebooks."""

from typing import Any

import altair as alt
from IPython import get_ipython

from ..method.margin import Margin
from ..show import charts, drawing
from .marks import Mistake
from .scene import written_out

# As styles, these titles give way to a student's own. Plain titles would be joined to them.
TITLES = {"x": "Stated probability", "y": "Observed frequency"}


def theme() -> Any:
    """Give dark ink on white in either of JupyterLab's themes, and the package's colours."""
    return {
        "background": "white",
        "usermeta": {"embedOptions": {"theme": None}},
        "config": {
            "point": {"size": 70, "opacity": 1},
            "range": {"category": charts.COLOURS, "symbol": charts.SHAPES},
            "style": {f"backdrop-{name}": {"title": title} for name, title in TITLES.items()},
        },
    }


def use() -> None:
    alt.renderers.register("calaudit", drawing.bundle)
    alt.renderers.enable("calaudit")
    alt.theme.register("calaudit-lab", enable=True)(theme)
    if shell := get_ipython():
        shell.run_line_magic("precision", "%.6g")  # Not np.float64(0.004501187648455825).
        shell.display_formatter.mimebundle_formatter.for_type(alt.TopLevelMixin, show)


def show(chart: alt.TopLevelMixin) -> Any:
    """Show a chart in a notebook. Altair itself would answer a slip with a long traceback."""
    try:
        return drawing.bundle(written_out(chart))
    except Mistake:
        get_ipython().showtraceback()
        return {"text/plain": ""}


def backdrop() -> Any:
    """Draw square axes from 0 to 1, the diagonal and the margin. Add your own marks with +."""
    layers = charts.backdrop(Margin())
    for layer in layers:
        for name in TITLES:
            channel = layer.encoding[name]
            channel["title"] = alt.Undefined
            channel["axis"]["style"] = f"backdrop-{name}"
    return alt.layer(*layers, width=charts.SIZE, height=charts.SIZE)

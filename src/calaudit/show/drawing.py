"""Turning an Altair chart into something that shows with no internet."""

import base64
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import altair as alt
import vl_convert
from altair.utils.schemapi import debug_mode

VEGA_LITE = "5.21"  # JupyterLab draws version 5, and no later one.
LIVE = "application/vnd.vegalite.v5+json"
SHARPNESS = 1.5
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
P = ParamSpec("P")
Spec = dict[str, Any]


def house_style(text: int = 12) -> Spec:
    return {
        "font": FONT,
        "view": {"stroke": None},
        "title": {"anchor": "start", "fontSize": text + 3, "subtitleFontSize": text, "offset": 8},
        "axis": {"labelFontSize": text, "titleFontSize": text + 1, "gridColor": "#eee"},
        "legend": {"labelFontSize": text + 1, "orient": "bottom"},
        "header": {"labelFontSize": text + 1, "labelFontWeight": "bold", "labelLimit": 170},
        "text": {"fontSize": text},
    }


def finished(draw: Callable[P, Any]) -> Callable[P, alt.TopLevelMixin]:
    """Give a chart the house style. Altair's checks of each part are skipped: they are slow."""

    @wraps(draw)
    def styled(*args: P.args, **kwargs: P.kwargs) -> alt.TopLevelMixin:
        with debug_mode(False):
            chart = draw(*args, **kwargs)
        chart.config = house_style()
        return chart

    return styled


def spec_of(chart: alt.TopLevelMixin) -> Spec:
    return chart.to_dict(validate=False)


def png(spec: Spec) -> tuple[str, int]:
    """The chart as a base64 PNG, and the width at which to show it."""
    data = vl_convert.vegalite_to_png(spec, vl_version=VEGA_LITE, scale=SHARPNESS)
    return base64.b64encode(data).decode(), round(int.from_bytes(data[16:20]) / SHARPNESS)


def svg(spec: Spec) -> str:
    return vl_convert.vegalite_to_svg(spec, vl_version=VEGA_LITE)


def live(spec: Spec) -> dict[str, Any]:
    return {
        LIVE: spec | {"$schema": "https://vega.github.io/schema/vega-lite/v5.json"},
        "text/plain": spec.get("description", "A chart."),
    }


def bundle(spec: Spec, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Live in a running notebook; a picture in a reopened one, in Formgrader and in feedback."""
    shown = live(spec)
    shown["image/png"], width = png(shown[LIVE])
    return shown, {"image/png": {"width": width}}


# Altair's default loads its scripts from the internet. A renderer that the user chose is kept.
alt.renderers.register("calaudit", bundle)
if alt.renderers.active == "default":
    alt.renderers.enable("calaudit")

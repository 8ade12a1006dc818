"""Turning a chart into something that shows with no internet."""

import base64
import sys
from typing import Any

import altair as alt
import vl_convert

VEGA_LITE = "5.21"  # JupyterLab draws version 5, and no later one.
LIVE = "application/vnd.vegalite.v5+json"
SHARPNESS = 1.5
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
ADDRESS_SPACE = 80e9  # Bytes that the converter's JavaScript engine reserves, and does not use.
Spec = dict[str, Any]


def house_style(text: int = 12) -> Spec:
    """Give the Vega-Lite settings for the font, and for text of this size in pixels."""
    return {
        "font": FONT,
        "background": "white",
        "view": {"stroke": None},
        "title": {"fontSize": text + 3, "subtitleFontSize": text},
        "axis": {"labelFontSize": text, "titleFontSize": text + 1, "gridColor": "#eee"},
        "legend": {"labelFontSize": text + 1},
        "header": {"labelFontSize": text + 1},
        "text": {"fontSize": text},
    }


def spec_of(chart: Any) -> Spec:
    """Write one of our charts out as Vega-Lite, whatever the user has set Altair to do."""
    with alt.data_transformers.enable("default", max_rows=None), alt.theme.enable("none"):
        return styled(chart.to_dict(validate=False))


def styled(spec: Spec) -> Spec:
    """Add the house style to a spec, under any settings of its own."""
    on_white = {"embedOptions": {"theme": None}}  # Or JupyterLab's dark theme would recolour it.
    return {"usermeta": on_white} | spec | {"config": house_style() | spec.get("config", {})}


def can_convert() -> bool:
    """Say whether the converter can start. Under a low `ulimit -v` it would end the process."""
    if sys.platform == "win32":
        return True
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return limit == resource.RLIM_INFINITY or limit >= ADDRESS_SPACE


def png(spec: Spec) -> tuple[str, int]:
    """Draw a chart as a base64 PNG, and give the width at which to show it."""
    data = vl_convert.vegalite_to_png(spec, vl_version=VEGA_LITE, scale=SHARPNESS)
    pixels = int.from_bytes(data[16:20])  # This is where a PNG file keeps its width.
    return base64.b64encode(data).decode(), round(pixels / SHARPNESS)


def svg(spec: Spec) -> str:
    """Draw a chart as SVG."""
    return vl_convert.vegalite_to_svg(spec, vl_version=VEGA_LITE)


def bundle(spec: Spec, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give a chart in the forms that a notebook stores, and their metadata.

    It is live in a running notebook, and a picture in a reopened one and in feedback.
    """
    spec = styled(spec) | {"$schema": "https://vega.github.io/schema/vega-lite/v5.json"}
    shown = {LIVE: spec, "text/plain": spec.get("description", "A chart.")}
    if not can_convert():
        return shown, {}
    shown["image/png"], width = png(spec)
    return shown, {"image/png": {"width": width}}

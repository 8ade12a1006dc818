"""What a chart draws, read off its own axes as a person would read it."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import altair as alt
import numpy as np
import vl_convert

from ..show.drawing import VEGA_LITE, Spec
from .marks import Mistake, described, expect

Item = dict[str, Any]  # One thing in Vega's scenegraph. Its x and y are pixels in its panel.
Axis = Callable[[Any], Any]  # A straight scale, from pixels to the values that its labels show.
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
NO_COLUMN = (
    "your chart asks for the column {}, which its table does not have. Check the spelling. "
    "A column that a transform makes needs its type too, such as :Q after its name."
)


@dataclass
class Scene:
    across: list[Axis] = field(default_factory=list)
    up: list[Axis] = field(default_factory=list)
    points: list[Item] = field(default_factory=list)
    spans: list[Item] = field(default_factory=list)  # Upright, at x, from y to y2.
    texts: list[Item] = field(default_factory=list)


def read(chart: alt.TopLevelMixin) -> Scene:
    """Draw a chart, whatever Altair's settings are in this notebook, and list what can be seen."""
    with alt.data_transformers.enable("default"), alt.theme.enable("none"):
        spec = chart.to_dict(validate=False)
    graph = vl_convert.vegalite_to_scenegraph(spec, vl_version=VEGA_LITE)["scenegraph"]
    scene = Scene()
    for mark, panel in _marks(graph, {}):
        kind = mark["marktype"]
        place = {"panel": id(panel), "layer": id(mark)}
        items = [item | place for item in mark["items"] if _can_be_seen(item)]
        if mark["role"] == "axis-label" and panel["orient"] in ("top", "bottom"):
            scene.across += _axes(mark["items"], "x")
        elif mark["role"] == "axis-label":
            scene.up += _axes(mark["items"], "y")
        elif mark["role"] != "mark":  # A legend, a title or a grid.
            continue
        elif kind == "symbol":
            scene.points += items
        elif kind == "text":
            scene.texts += items
        elif kind == "line":
            scene.spans += [a | {"y2": b["y"]} for a, b in pairwise(items) if a["x"] == b["x"]]
        else:
            scene.spans += [i | {"x": i["x"] + i.get("width", 0) / 2} for i in items if "y2" in i]
    return scene


def written_out(chart: alt.TopLevelMixin) -> Spec:
    """Write a chart out as a spec. If Altair cannot, name the slip in one line."""
    try:
        return chart.to_dict()
    except Exception as error:
        if unknown := re.search(r'type for the field (".*?")', str(error)):
            raise Mistake(NO_COLUMN.format(unknown[1])) from None
        advice = "give `encode` each column's name, in quotes, and not the column itself."
        expect("`field`" not in str(error), advice)
        raise Mistake(f"Altair cannot draw your chart. {described(error)}") from None


def expect_its_columns(chart: alt.TopLevelMixin) -> None:
    """Refuse a misspelt column. Altair does not, if the column's type is given with its name."""
    with alt.data_transformers.enable("default"):
        text = json.dumps(written_out(chart))
    for name in re.findall(r'"field": (".*?")', text):
        expect(text.count(name) > text.count(f'"field": {name}'), NO_COLUMN.format(name))


def numbers(item: Item) -> list[float]:
    """Find the numbers in a text, such as 345 in "n=345"."""
    return [float(found.replace(",", "")) for found in NUMBER.findall(str(item.get("text")))]


def _marks(mark: Item, panel: Item) -> Iterator[tuple[Item, Item]]:
    """Yield each mark, with the group that holds it."""
    if mark["marktype"] != "group":
        yield mark, panel
        return
    for group in mark["items"]:
        for inner in group.get("items", []):
            yield from _marks(inner, group)


def _can_be_seen(item: Item) -> bool:
    inked = any(item.get(ink) not in (None, "transparent") for ink in ("fill", "stroke"))
    placed = item.get("x") is not None and item.get("y") is not None
    return inked and placed and all(item.get(key) != 0 for key in ("opacity", "size", "fontSize"))


def _axes(labels: list[Item], direction: str) -> list[Axis]:
    """Work out an axis's scale, if its labels are evenly spaced numbers. "40" may mean 40%."""
    labels = [label for label in labels if numbers(label)]
    pixels = np.array([label[direction] for label in labels])
    if len(set(pixels)) < 2:
        return []
    signs = [-1 if str(label["text"]).startswith(("-", "−")) else 1 for label in labels]
    values = np.array([numbers(label)[0] for label in labels]) * signs
    in_percent = all("%" in str(label["text"]) for label in labels)
    if in_percent or (values.min() >= 0 and values.max() > 10):
        values = values / 100
    axis = np.poly1d(np.polyfit(pixels, values, 1))
    return [axis] if np.allclose(axis(pixels), values, atol=0.006) else []

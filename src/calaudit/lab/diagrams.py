"""Read a student's Altair chart by what it plots, however it was put together."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from .diagnose import Function, call, close
from .marks import Mistake, expect

GROUPING = ("color", "fill", "stroke", "shape", "row", "column", "facet")


@dataclass(frozen=True)
class Layer:
    """One mark: the fields that each of its channels uses, and its data."""

    channels: dict[str, list[str | None]]
    rows: list[dict[str | None, Any]]
    joined: bool = False

    def shows(self, channel: str, column: pd.Series) -> bool:
        wanted = sorted(column)
        fields = self.channels.get(channel, [])
        return any(_same([row.get(field) for row in self.rows], wanted) for field in fields)


def layers(function: Function, table: pd.DataFrame) -> list[Layer]:
    chart = call(function, table)
    expect(isinstance(chart, alt.TopLevelMixin), "return the Altair chart itself.")
    with alt.data_transformers.enable("default"):
        spec = chart.to_dict(validate=False)
    found = []
    for encoding, data in _units(spec, {}, {}):
        rows = data.get("values") or spec.get("datasets", {}).get(data.get("name"), [])
        fields = {
            channel: [use.get("field") for use in _uses(uses)] for channel, uses in encoding.items()
        }
        found.append((fields, rows))
    # A chart may be drawn one condition at a time, so marks that use the same fields are joined.
    joined = [
        (fields, [row for other, rows in found if other == fields for row in rows])
        for fields, _ in found
    ]
    return [Layer(fields, rows) for fields, rows in found] + [Layer(*pair, True) for pair in joined]


def points(drawn: list[Layer], table: pd.DataFrame) -> list[Layer]:
    stated, observed = table["mean_probability"], table["observed"]
    if found := [
        layer for layer in drawn if layer.shows("x", stated) and layer.shows("y", observed)
    ]:
        return found
    swapped = any(layer.shows("x", observed) and layer.shows("y", stated) for layer in drawn)
    expect(
        not swapped, "stated probability goes across, and observed frequency up.", "axes-swapped"
    )
    raise Mistake(
        "no mark plots mean_probability against observed for the table that is passed in."
    )


def counts(drawn: list[Layer], table: pd.DataFrame) -> None:
    shown = any(
        layer.shows(c, table["n"]) for layer in drawn for c in layer.channels if c != "tooltip"
    )
    expect(
        shown, "a point hides its sample size. Show n as text or as size; a tooltip does not print."
    )


def split(drawn: list[Layer], table: pd.DataFrame) -> None:
    found = points(drawn, table)
    encoded = any(layer.shows(c, table["condition"]) for layer in found for c in GROUPING)
    apart = encoded or all(layer.joined for layer in found)
    expect(apart, "dry and wet points look the same. Encode the condition.")


def intervals(drawn: list[Layer], table: pd.DataFrame) -> None:
    ends = [(table["ci_low"], table["ci_high"]), (table["ci_high"], table["ci_low"])]
    bars = [
        layer for layer in drawn for a, b in ends if layer.shows("y", a) and layer.shows("y2", b)
    ]
    expect(bars, "no mark runs from ci_low (y) to ci_high (y2).")
    placed = any(layer.shows("x", table["mean_probability"]) for layer in bars)
    expect(placed, "your intervals are not at their points. They need the same x.")


def _units(spec: dict, encoding: dict, data: dict) -> Iterator[tuple[dict, dict]]:
    """Each mark's encoding and data, with what it inherits from the charts around it."""
    facet = spec.get("facet", {})
    encoding = (
        encoding | ({"facet": facet} if "field" in facet else facet) | spec.get("encoding", {})
    )
    data = spec.get("data", data)
    if "mark" in spec:
        yield encoding, data
    for key in ("layer", "hconcat", "vconcat", "concat", "spec"):
        for part in _uses(spec.get(key, [])):
            yield from _units(part, encoding, data)


def _uses(value: dict | list) -> list[dict]:
    return value if isinstance(value, list) else [value]


def _same(values: list[Any], wanted: list[Any]) -> bool:
    if None in values:
        return False
    if isinstance(wanted[0], str):
        return sorted(map(str, values)) == wanted
    return not any(isinstance(v, str) for v in values) and close(sorted(values), wanted)

"""Judge a student's chart by what it draws, however it was written."""

from collections.abc import Callable
from itertools import product
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from . import practice, scene
from .calling import Function, call, trying
from .marks import Mistake, expect
from .scene import Axis, Item

ACROSS, UP = 0.025, 0.012  # How near counts as there. Across leaves room to nudge points apart.
LOOKS = ("fill", "stroke", "shape", "panel")
Test = Callable[[Item, Any, Axis, Axis], bool]


class Diagram:
    """A practice table for a student's function to draw. It is drawn once, when first needed."""

    def __init__(self, seed: int, split: bool = False) -> None:
        self.split, self.table = split, practice.table(practice.cases(seed), split=split)
        self.drawn = scene.Scene()
        self.drawn_by: Function | None = None

    def points(self, draw: Function) -> None:
        with trying(draw):
            self._read(draw)
            found = self._points()
            if self.split:
                apart = any(_tells_apart(look, found, self.table["condition"]) for look in LOOKS)
                expect(apart, "dry and wet points look the same. Colour them by condition.")

    def counts(self, draw: Function) -> None:
        with trying(draw):
            self._read(draw)
            drawn, n = self.drawn, self.table["n"].to_numpy()
            labelled = [t for t in drawn.texts if set(scene.numbers(t)) & set(n)]
            if set(n) <= {number for text in labelled for number in scene.numbers(text)}:
                self._check_places(labelled)
                return
            advice = (
                "a point hides its sample size. Show n as text or size; a tooltip is not drawn."
            )
            bars = [span | {"size": abs(span["y"] - span["y2"])} for span in drawn.spans]
            expect(self._grow_with_n(drawn.points) or self._grow_with_n(bars), advice)

    def intervals(self, draw: Function) -> None:
        def ends(span: Item, row: Any, _: Axis, up: Axis) -> bool:
            drawn = sorted([up.value(span["y"]), up.value(span["y2"])])
            return np.allclose(drawn, [row.ci_low, row.ci_high], atol=UP)

        def placed(span: Item, row: Any, across: Axis, up: Axis) -> bool:
            there = abs(across.value(span["x"]) - row.mean_probability) <= ACROSS
            return there and ends(span, row, across, up)

        with trying(draw):
            self._read(draw)
            spans = self.drawn.spans
            if not self._find(spans, placed):
                advice = "your intervals are not at their points. They need the same x."
                expect(not self._find(spans, ends), advice)
                raise Mistake("no line runs from ci_low (y) to ci_high (y2) for every row.")

    def _read(self, draw: Function) -> None:
        if self.drawn_by is not draw:
            chart = call(draw, self.table)
            expect(isinstance(chart, alt.TopLevelMixin), "return the Altair chart itself.")
            self.drawn, self.drawn_by = scene.read(chart), draw

    def _points(self) -> list[list[Item]]:
        drawn, right = self.drawn, _at("mean_probability", "observed")
        if found := self._find(drawn.points, right):
            return found
        advice = "stated probability goes across, and observed frequency up."
        swapped = self._find(drawn.points, _at("observed", "mean_probability"))
        expect(not swapped, advice, "axes-swapped")
        expect(drawn.points, "your chart has no points. Add a layer with mark_point().")
        advice = "both axes need an even scale, with a different number at each label."
        expect(drawn.across and drawn.up, advice)
        raise Mistake("each row needs a point, with mean_probability across and observed up.")

    def _find(self, items: list[Item], fits: Test) -> list[list[Item]]:
        """For each row of the table, the items that show it. Nothing, if any row has none."""
        scales = list(product(set(self.drawn.across), set(self.drawn.up)))
        found = [
            [item for item in items if any(fits(item, row, *scale) for scale in scales)]
            for row in self.table.itertuples()
        ]
        return found if all(found) else []

    def _check_places(self, labels: list[Item]) -> None:
        advice = "your counts lie on top of each other. Give them the points' x and y."
        expect(len(set(map(_place, labels))) > 1 or len(labels) == 1, advice)
        found = self._find(self.drawn.points, _at("mean_probability", "observed"))
        for n, points in zip(self.table["n"], found, strict=False):
            beside = [label for label in labels if _place(label) == _place(points[0])]
            own = any(n in scene.numbers(label) for label in beside)
            expect(own or not beside, "a point is labelled with another bin's count.")

    def _grow_with_n(self, items: list[Item]) -> bool:
        """Bin by bin, do one layer's sizes rank as the counts do? The axes may be swapped."""
        marks = pd.DataFrame(items, columns=["layer", "x", "y", "size"])
        return any(
            list(ordered["size"].rank()) == list(self.table["n"].rank())
            for _, layer in marks.groupby("layer")
            for ordered in (layer.sort_values("x"), layer.sort_values("y", ascending=False))
        )


def _place(item: Item) -> tuple[int, int, int]:
    return item["panel"], round(item["x"]), round(item["y"])


def _at(x: str, y: str) -> Test:
    def fits(point: Item, row: Any, across: Axis, up: Axis) -> bool:
        off_x = abs(across.value(point["x"]) - getattr(row, x))
        return off_x <= ACROSS and abs(up.value(point["y"]) - getattr(row, y)) <= UP

    return fits


def _tells_apart(look: str, found: list[list[Item]], conditions: pd.Series) -> bool:
    """Do all the points of each condition share a colour, a shape or a panel of their own?"""
    shared: dict[str, set] = {}
    for condition, points in zip(conditions, found, strict=True):
        looks = {str(point.get(look)) for point in points}
        shared[condition] = shared.get(condition, looks) & looks
    return bool(shared["dry"] and shared["wet"] and shared["dry"] != shared["wet"])

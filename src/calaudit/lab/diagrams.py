"""Judge a student's chart by what it draws, however it was written."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import altair as alt
import pandas as pd

from . import practice, scene, student
from .calling import Function, call, trying
from .marks import Mistake, expect
from .scene import Item

ACROSS, UP = 0.025, 0.012  # How near counts as there. Across leaves room to nudge points apart.
LOOKS = ("fill", "stroke", "shape", "panel")
POINT = {"x": "mean_probability", "y": "observed"}


class Diagram:
    """A practice table for a student's function to draw. It is drawn once, when first needed."""

    def __init__(self, seed: int, split: bool = False) -> None:
        self.split = split
        self.table = student.bin_table(practice.cases(seed), split=split)
        self.drawn = scene.Scene()
        self.chart: Any = None

    def points(self, draw: Function) -> None:
        with self._judging(draw):
            found = self._points()
            if self.split:
                apart = any(_tells_apart(look, found, self.table["condition"]) for look in LOOKS)
                advice = '$first and $second points look the same. Colour them by "condition".'
                expect(apart, student.names().fill(advice))

    def counts(self, draw: Function) -> None:
        with self._judging(draw):
            drawn, n = self.drawn, self.table["n"].to_numpy()
            labelled = [t for t in drawn.texts if set(scene.numbers(t)) & set(n)]
            if set(n) <= {number for text in labelled for number in scene.numbers(text)}:
                self._check_places(labelled)
                return
            advice = (
                "each point must show its sample size, n, as text or size. A tooltip is hidden."
            )
            bars = [span | {"size": abs(span["y"] - span["y2"])} for span in drawn.spans]
            expect(self._grow_with_n(drawn.points) or self._grow_with_n(bars), advice)

    def intervals(self, draw: Function) -> None:
        with self._judging(draw):
            spans = self.drawn.spans + [s | {"y": s["y2"], "y2": s["y"]} for s in self.drawn.spans]
            advice = "no line runs from ci_low (y) to ci_high (y2) for every row."
            expect(self._find(spans, y="ci_low", y2="ci_high"), advice)
            advice = "your intervals are not at their points. They need the same x."
            expect(self._find(spans, x="mean_probability", y="ci_low", y2="ci_high"), advice)

    @contextmanager
    def _judging(self, draw: Function) -> Iterator[None]:
        """Draw the chart. If it falls short, look first for a slip in how it is written."""
        with trying(draw):
            chart = call(draw, self.table) if self.chart is None else self.chart
            expect(isinstance(chart, alt.TopLevelMixin), "return the Altair chart itself.")
            try:
                if self.chart is None:
                    self.drawn, self.chart = scene.read(chart), chart
                yield
            except Exception:
                scene.expect_its_columns(chart)
                raise

    def _points(self) -> list[list[Item]]:
        drawn = self.drawn
        if found := self._find(drawn.points, **POINT):
            return found
        advice = "stated probability goes across, and observed frequency up."
        swapped = self._find(drawn.points, x="observed", y="mean_probability")
        expect(not swapped, advice, "axes-swapped")
        expect(drawn.points, "your chart has no points. Add a layer with mark_point().")
        advice = "both axes need an even scale, with a different number at each label."
        expect(drawn.across and drawn.up, advice)
        raise Mistake("each row needs a point, with mean_probability across and observed up.")

    def _find(self, items: list[Item], **columns: str) -> list[list[Item]]:
        """Find the items at each row's values of these columns. Give [] if any row has none."""

        def shows(item: Item, row: pd.Series) -> bool:
            return all(self._reads(at, item[at], row[column]) for at, column in columns.items())

        found = [[item for item in items if shows(item, row)] for _, row in self.table.iterrows()]
        return found if all(found) else []

    def _reads(self, direction: str, pixel: float, value: float) -> bool:
        axes, near = (self.drawn.across, ACROSS) if direction == "x" else (self.drawn.up, UP)
        return any(abs(axis(pixel) - value) <= near for axis in axes)

    def _check_places(self, labels: list[Item]) -> None:
        advice = "your counts lie on top of each other. Give them the points' x and y."
        expect(len(set(map(_place, labels))) > 1 or len(labels) == 1, advice)
        found = self._find(self.drawn.points, **POINT)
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


def _tells_apart(look: str, found: list[list[Item]], conditions: pd.Series) -> bool:
    """Do all the points of each condition share a colour, a shape or a panel of their own?"""
    shared: dict[str, set] = {}
    for condition, points in zip(conditions, found, strict=True):
        looks = {str(point.get(look)) for point in points}
        shared[condition] = shared.get(condition, looks) & looks
    first, second = shared.values()
    return bool(first and second and first != second)

"""What the charts are made of: marks, axes and colours."""

from dataclasses import dataclass
from typing import Any, Self

from ...reading.stored import plain
from ..drawing import Spec, house_style

# Okabe and Ito's colours, which stay apart for colour-blind readers.
INK, COLOURS = "#222222", ["#D55E00", "#0072B2", "#009E73", "#CC79A7"]
SHAPES = ["triangle-up", "square", "diamond", "circle"]
SIZE = 320
CLOSE_TICKS = [0.0001, 0.0005, 0.002, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1]


def number(field: str, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", **more}


def label(field: str, **more: Any) -> Spec:
    return {"field": field, "type": "nominal", **more}


def mark(kind: str, encoding: Spec, **style: Any) -> Spec:
    return {"mark": {"type": kind, **style}, "encoding": encoding}


def data(rows: Any) -> Spec:
    return {"data": {"values": plain(rows)}}


def finished(spec: Spec, description: str) -> Spec:
    on_white = {"embedOptions": {"theme": None}}  # Or JupyterLab's dark theme would recolour it.
    return spec | {"config": house_style(), "description": description, "usermeta": on_white}


@dataclass(frozen=True)
class Axes:
    """From 0 to 1 or, for a close-up of rare events, from 0 to `top` on a square-root scale."""

    top: float | None = None
    steps: int = 5
    opposite: bool = False  # The close-up is of the event's not happening.

    @classmethod
    def reaching(cls, largest: float, opposite: bool = False) -> Self:
        """A close-up with a little room above the largest value."""
        reach = min(max(1.2 * largest, 0.002), 1)
        return cls(next(tick for tick in CLOSE_TICKS if tick >= reach), opposite=opposite)

    def across(self, field: str) -> Spec:
        return self._axis(field, "Stated probability")

    def up(self, field: str) -> Spec:
        return self._axis(field, "Observed frequency")

    def _axis(self, field: str, title: str) -> Spec:
        scale: Spec = {"domain": [0, self.top or 1]}
        values = [step / self.steps for step in range(self.steps + 1)]
        if self.top:
            scale["type"] = "sqrt"
            values = [0, *(tick for tick in CLOSE_TICKS if self.top / 60 <= tick <= self.top)]
        axis = {"format": ".2~%", "values": values, "labelOverlap": "greedy", "labelSeparation": 3}
        title = f"{title} of failure" if self.opposite else title
        return number(field, title=title, scale=scale, axis=axis)


UNIT = Axes()

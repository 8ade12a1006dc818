"""The diagram and the verdict map as Altair charts, for notebooks and slides."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import altair as alt

from ..stats.margin import Margin
from .drawing import Spec
from .specs import diagram as _diagram
from .specs import verdict_map as _verdict_map
from .specs.diagram import bin_rows, describe
from .specs.parts import COLOURS, SHAPES, SIZE

__all__ = [
    "COLOURS", "SHAPES", "SIZE", "backdrop", "bin_rows", "describe", "diagram", "reliability",
    "verdict_map",
]  # fmt: skip
P = ParamSpec("P")


def as_chart(spec: Spec) -> Any:
    """Altair's own `from_dict` would take a second to try each part against its whole schema."""
    own = dict(spec)
    if "layer" in own:
        return alt.layer(*map(as_chart, own.pop("layer")), **own)
    if "hconcat" in own:
        return alt.hconcat(*map(as_chart, own.pop("hconcat")), **own)
    if "facet" in own:
        return alt.FacetChart(spec=as_chart(own.pop("spec")), **own)
    encoding = own.pop("encoding")
    return alt.Chart(encoding=alt.FacetedEncoding(**encoding), **own)


def for_altair(draw: Callable[P, Spec]) -> Callable[P, Any]:
    @wraps(draw)
    def chart(*args: P.args, **kwargs: P.kwargs) -> Any:
        return as_chart(draw(*args, **kwargs))

    return chart


diagram = for_altair(_diagram.diagram)
reliability = for_altair(_diagram.reliability)
verdict_map = for_altair(_verdict_map.verdict_map)


def backdrop(margin: Margin | None) -> list[alt.Chart]:
    return [as_chart(layer) for layer in _diagram.backdrop(margin)]

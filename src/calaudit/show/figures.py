"""Which charts a report shows, and in what order."""

import math
from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd
from markupsafe import Markup

from ..views import View
from . import charts
from .opening import main_finding
from .pages import picture
from .verdict_map import draw_strips, strips

TOGETHER = 12  # The conditions in one picture, so that each picture fits a printed page.
PHONE_WIDTH = 330


def leading_view(views: Sequence[View]) -> View:
    """Pick the view of the statement's main finding or, where there is none, the main view."""
    main = main_finding(views)
    return main[0] if main else views[0]


def finding(view: View) -> charts.Layers:
    """Draw the diagram that best shows what was found.

    It is by condition if the main miss is in one, and a close-up if the events are mostly rare.
    """
    main = main_finding([view])
    stratified = len(view.strata) > 1 and main is not None and not main[1].pooled
    only = []
    if stratified and len(view.strata) > 4:
        only = list(dict.fromkeys(m.stratum for m in view.domain.misses if not m.pooled))[:4]
    draw = charts.close_up if _share_near_an_end(view) > 2 / 3 else charts.diagram
    return draw(view, stratified, only)


def diagrams(view: View) -> list[charts.Layers]:
    """Draw all the cases together, then close up if that helps, and then each condition."""
    drawn = [charts.diagram(view, stratified=False)]
    if _share_near_an_end(view) > 1 / 3 and not charts.is_all_rare(view):
        drawn.append(charts.close_up(view, stratified=False))
    if len(view.strata) > TOGETHER:
        drawn += [charts.diagram(view, only=some) for some in _batches(list(view.strata))]
    elif len(view.strata) > 1:
        drawn.append(charts.diagram(view))
    return drawn


def with_phone_size(chart: charts.Layers) -> Markup:
    """Draw a diagram, and a narrower copy that a phone shows in its place."""
    if isinstance(chart, alt.FacetChart):  # Two small panels fit across any screen.
        return picture(chart.properties(columns=2))
    return picture(chart, chart.properties(width=210, height=210))


def maps(views: Sequence[View]) -> list[Markup]:
    """Draw each page of the verdict map, with a narrower copy for a phone."""
    return [picture(draw_strips(page), draw_strips(page, PHONE_WIDTH)) for page in map_pages(views)]


def map_pages(views: Sequence[View]) -> list[pd.DataFrame]:
    """Cut the verdict map's table into pages of up to a dozen strips."""
    table = strips(views)
    return [table[table["strip"].isin(some)] for some in _batches(list(table["strip"].unique()))]


def _share_near_an_end(view: View) -> float:
    """Give the share of the forecasts that are at most 10%, or else at least 90%."""
    return float(max(np.mean(view.event.p <= 0.1), np.mean(view.event.p >= 0.9)))


def _batches(names: list[str]) -> list[list[str]]:
    """Cut a list into the fewest batches of nearly equal size that each fit a picture."""
    count = math.ceil(len(names) / TOGETHER)
    return [batch.tolist() for batch in np.array_split(np.array(names, dtype=object), count)]

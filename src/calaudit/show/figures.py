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

    It is by condition if the main miss is in one. It is a close-up if that miss lies near 0% or
    100%, or if most of the forecasts do.
    """
    main = main_finding([view])
    miss = main[1] if main else None
    stratified = len(view.strata) > 1 and miss is not None and not miss.pooled
    only = []
    if stratified and len(view.strata) > 4:
        only = list(dict.fromkeys(m.stratum for m in view.domain.misses if not m.pooled))[:4]
    if miss and (miss.upper <= 0.2 or miss.lower >= 0.8):
        return charts.close_up(view, stratified, only, mirrored=miss.lower >= 0.8)
    if not stratified and (ends := _crowded_ends(view, share=2 / 3)):
        return charts.close_up(view, stratified, only, mirrored=ends == [1])
    return charts.diagram(view, stratified, only)


def diagrams(view: View) -> list[charts.Layers]:
    """Draw all the cases together, then close up where that helps, and then each condition."""
    drawn = [charts.diagram(view, stratified=False)]
    for end in [] if charts.is_all_rare(view) else _crowded_ends(view, share=1 / 3):
        drawn.append(charts.close_up(view, stratified=False, only=(), mirrored=end == 1))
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


def _crowded_ends(view: View, share: float) -> list[int]:
    """List the ends, 0 and 1, that have more than this share of the forecasts within ten points."""
    return [end for end in (0, 1) if np.mean(np.abs(view.event.p - end) <= 0.1) > share]


def _batches(names: list[str]) -> list[list[str]]:
    """Cut a list into the fewest batches of nearly equal size that each fit a picture."""
    count = math.ceil(len(names) / TOGETHER)
    return [batch.tolist() for batch in np.array_split(np.array(names, dtype=object), count)]

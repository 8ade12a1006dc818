"""`count`: a row that stands for several cases."""

import numpy as np
import pandas as pd

from ..errors import InputError
from .event import UNKNOWN
from .numbers import amounts
from .plan import AuditPlan
from .tables import MAX_ROWS


def case_count(frame: pd.DataFrame, plan: AuditPlan, chosen: np.ndarray) -> int:
    """How many cases the chosen rows stand for."""
    if not plan.count:
        return int(np.count_nonzero(chosen))
    sizes = amounts(frame[plan.count][chosen]).value
    return int(np.where(np.isfinite(sizes), sizes, 1).clip(min=0).sum())


def number_happened(
    column: pd.Series, outcome: np.ndarray, sizes: np.ndarray, stated: np.ndarray
) -> np.ndarray:
    """How many of each row's cases happened. If all outcomes are yes/no or 1/0: all, or none."""
    value, whole = amounts(column).value, np.where(outcome >= 0, outcome * sizes, np.nan)
    if np.any(np.isfinite(value) & (outcome == UNKNOWN)):
        return np.where(np.isfinite(value) & ((outcome >= 0) | (outcome == UNKNOWN)), value, whole)
    expected, ones = np.nansum(sizes * stated), np.nansum(value == 1)
    split = np.intersect1d(stated[outcome == 0], stated[outcome == 1]).size
    if ones and not split and np.nansum(whole) > 5 * max(expected, ones):
        raise InputError(
            f"In column {column.name}, a 1 could mean that one case happened, or all of the row's. "
            "For all, give --success 1. For one, give that case a row of its own."
        )
    return whole


def expand(sizes: np.ndarray, happened: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | None]:
    """Each case's row and, from the number that happened, its outcome."""
    if sizes.sum() > MAX_ROWS:
        raise InputError(f"The counts add up to {sizes.sum():,.0f}. The limit is {MAX_ROWS:,}.")
    sizes = sizes.astype(np.int64)
    row = np.repeat(np.arange(len(sizes)), sizes)
    if happened is None:
        return row, None
    # Events are spread evenly through a row's cases, so that their order shows no drift.
    place = np.arange(len(row)) - (np.cumsum(sizes) - sizes)[row]
    events = happened.astype(np.int64)[row]
    return row, place * events % sizes[row] < events

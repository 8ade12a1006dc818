"""Bands: a numeric condition, cut into a few ordered ranges."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from . import cells
from .numbers import amounts, numbers

FEW_VALUES, MANY_VALUES, THIN = 20, 50, 30


def bands(value: np.ndarray, cuts: Sequence[float]) -> cells.Labels:
    """Each number's band. A band holds its lower end, and not its upper."""
    ends = [cells.as_text(float(cut)) for cut in cuts]
    between = [f"{lower} to under {upper}" for lower, upper in pairwise(ends)]
    codes = np.where(np.isnan(value), -1, np.searchsorted(cuts, value, side="right"))
    return cells.Labels(codes, [f"under {ends[0]}", *between, f"{ends[-1]} and over", ""], True)


def choose_cuts(column: pd.Series) -> list[float]:
    """Rounded quartiles, for a numeric column that has too many values to be strata as it is."""
    if isinstance(column.array, pd.Categorical) and len(column.array.categories) <= FEW_VALUES:
        return []
    if column.dtype.kind == "M" or numbers(column.iloc[:200]).unreadable.mean() > 0.1:
        return []
    read = amounts(column)
    value = read.value[np.isfinite(read.value)]
    distinct = pd.unique(value)
    thin = len(distinct) > FEW_VALUES and len(value) < THIN * len(distinct)
    if read.unreadable.mean() > 0.1 or not (thin or len(distinct) > MANY_VALUES):
        return []
    quartiles = np.quantile(value, [0.25, 0.5, 0.75])
    if quartiles[0] == quartiles[2]:  # Most are one value, as with rainfall.
        quartiles = np.quantile(distinct, [0.25, 0.5, 0.75])
    decimals = 1 - int(np.floor(np.log10(quartiles[2] - quartiles[0])))
    if not np.any(value % 1):
        decimals = min(decimals, 0)
    cuts = {round(float(quartile), decimals) + 0.0 for quartile in quartiles}
    return sorted(cut for cut in cuts if cut > value.min()) or [float(quartiles[2])]

"""Bookmakers' prices: decimal (2.5), American (+150) or fractional (3/2)."""

import numpy as np
import pandas as pd

from . import cells
from .numbers import Numbers, numbers

EVENS = ("evens", "even", "evs", "ev")
MARGIN = (
    "A single price still holds the bookmaker's margin, so the probabilities that {} implies "
    "are a little too high."
)


def decimal_odds(column: pd.Series) -> Numbers:
    """Each price as decimal odds. A zero is no price."""
    codes, text = cells.texts(column)
    read = numbers(text)
    odds = np.where(read.value == 0, np.nan, read.value)
    signed = text.str.startswith("+").to_numpy() | (odds < 0)
    # A spreadsheet drops the plus, so 150 is American unless there are decimal odds beside it.
    decimals = np.any(odds[~signed] < 100)
    american = (abs(odds) >= 100) & (signed | ~decimals)
    unreadable = read.unreadable | read.percent
    if american.any():
        unreadable |= ~american & (signed | (odds >= 100))
        odds[american] = 1 + np.where(odds > 0, odds / 100, -100 / odds)[american]

    words = text[read.unreadable].str.lower()
    parts = words.mask(words.isin(EVENS), "1/1").str.extract(r"^(\d+) ?[/-] ?([1-9]\d*)$").dropna()
    if len(parts):
        unreadable |= ~american & (odds % 1 == 0) & (len(parts) > len(text) / 2)  # Is 3 3/1?
        odds[parts.index] = 1 + parts[0].astype(float) / parts[1].astype(float)
        unreadable[parts.index] = False
    odds[unreadable] = np.nan
    return Numbers(odds[codes], unreadable[codes], read.percent[codes])

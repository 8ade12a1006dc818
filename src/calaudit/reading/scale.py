"""From numbers as people write them to probabilities: 0.7, 70, 7 out of ten, or a price.

A cell such as 70% or 3/2 speaks for itself. A bare number does not, so each file is asked what its
bare numbers suggest. If the files and an earlier audit do not agree, the user is asked.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells
from .cells import UNREADABLE, Numbers

CERTAIN = {"unit": 1, "ten": 10, "percent": 100}  # How each scale writes certainty.
ROUNDING = 1e-6  # A model's arithmetic may overshoot 0 or 1 by this much.
HANDFUL = 5  # Fewer small whole numbers than this may just be a few small percentages.
EVENS = ("evens", "even", "evs", "ev")
DESCRIBED = {
    "unit": "probabilities from 0 to 1", "ten": "ratings out of ten", "percent": "percentages",
    "decimal": "decimal prices", "american": "American prices",
}  # fmt: skip


def suggested_scale(read: Numbers, header_says_percent: bool) -> str | None:
    """Name the scale that one file's bare numbers suggest, if they suggest any."""
    bare = _bare(read)
    if not len(bare):
        return None
    if bare.max() <= 1 + ROUNDING:
        return None if _all_whole(bare) else "unit"
    mostly_large = np.mean(bare > 1) > 0.5
    if header_says_percent:
        return "percent" if mostly_large else None
    if not _all_whole(bare):
        return None
    if bare.max() <= 10:
        return "ten" if len(bare) >= HANDFUL else None
    return "percent" if mostly_large else None


def agreed(option: str, suggested: Sequence[tuple[str, str | None]]) -> str | None:
    """Give the scale, or kind of prices, that all the sources suggest. Refuse if they differ."""
    sources = {kind: source for source, kind in suggested if kind}
    if len(sources) > 1:
        (one, first), (other, second), *_ = sources.items()
        raise InputError(
            f"{first} has {DESCRIBED[one]}, but {second} seems to have {DESCRIBED[other]}. Write "
            f"them in one way, or say how to read the numbers: --{option} {one} or --{option} "
            f"{other}."
        )
    return next(iter(sources), None)


def settled_scale(
    read: Numbers, suggested: str | None, header_says_percent: bool, name: str
) -> str | None:
    """Settle the scale where neither the plan nor an earlier audit gives one, or ask for it."""
    if suggested == "percent" or (suggested == "unit" and not header_says_percent):
        return suggested
    bare = _bare(read)
    if not np.any(bare > 0):
        return None
    if header_says_percent:  # A spreadsheet stores a cell that shows 70% as 0.7.
        doubt, scales = "the header says percent, but many numbers are 1 or less", "unit"
    elif suggested == "ten" or (_all_whole(bare) and 1 < bare.max() <= 10):
        doubt, scales = "whole numbers up to 10 could be ratings out of ten, or percentages", "ten"
    elif read.percent.any() and _all_whole(bare) and np.any(bare == 1):
        doubt, scales = "a bare 1 among percentages could be 1% or 100%", "unit"
    else:
        return "unit"  # The schema then refuses each number above 1.
    raise InputError(f"Column {name}: {doubt}. Give --scale {scales} or --scale percent.")


def rival_scale(read: Numbers, stated: np.ndarray, scale: str | None, may_be_prices: bool) -> str:
    """Choose the scale, or "prices", that brings a rival's numbers nearest to the forecasts."""
    both = ~read.percent & np.isfinite(read.value + stated) & (read.value > 0) & (stated > 0)
    value = read.value[both]
    if not len(value) or (scale in (None, "unit") and np.mean(value > 1) <= 0.5):
        return "unit"
    readings = {"unit": value, "percent": value / 100}
    if scale == "ten":
        readings["ten"] = value / 10
    if value.min() >= 1 and may_be_prices:
        readings["prices"] = 1 / value
    return min(readings, key=lambda way: np.median(abs(np.log(readings[way] / stated[both]))))


def probabilities(read: Numbers, scale: str | None) -> np.ndarray:
    """Bring numbers to the scale from 0 to 1."""
    p, certain = read.value, CERTAIN[scale or "unit"]
    if certain > 1 or read.percent.any():
        p = p / np.where(read.percent, 100, certain)
    if np.any(p < 0) or np.any(p > 1):
        inside = p.clip(0, 1)
        p = np.where(abs(p - inside) <= ROUNDING, inside, p)
    return p


def suggested_prices(columns: Sequence[pd.Series]) -> str | None:
    """Name the kind of prices that one file suggests, if it suggests any.

    A spreadsheet drops the plus sign, so 150 is American unless a price such as 2.5 is beside it.
    """
    odds = np.concatenate([cells.numbers(column).value for column in columns])
    odds = odds[np.isfinite(odds) & (odds != 0)]
    if not len(odds):
        return None
    return "decimal" if np.any((odds > 0) & (odds < 100)) else "american"


def decimal_odds(column: pd.Series, kind: str | None) -> np.ndarray:
    """Read 2.5, +150, -400, 3/2 and "evens" as decimal odds. A zero is no price."""
    codes, text = cells.distinct(column)
    value, percent = cells.numbers(text)
    value = np.where(value == 0, np.nan, value)
    signed = text.str.startswith("+").to_numpy() | (value < 0)
    large = np.isfinite(value) & (abs(value) >= 100)
    american = large & (signed | (kind == "american"))
    odds = np.where(american, 1 + np.where(value > 0, value / 100, -100 / value), value)
    if american.any() or kind == "american":  # Beside +150, a bare 150 could be either kind.
        odds[~american & (signed | large)] = UNREADABLE

    words = text[np.isinf(value)].str.lower()
    parts = words.mask(words.isin(EVENS), "1/1").str.extract(r"^(\d+) ?[/-] ?([1-9]\d*)$").dropna()
    if len(parts) > len(text) / 2:  # Among fractions, 3 could be 3/1.
        odds[~signed & (value == np.round(value))] = UNREADABLE
    odds[parts.index] = 1 + parts[0].astype(float) / parts[1].astype(float)
    odds[percent] = UNREADABLE
    return odds[codes]


def comparable(
    column: pd.Series, written: str, scale: str | None = None
) -> tuple[np.ndarray, float]:
    """Read a column, and a number that it is compared with, in the same units.

    With 30%, a cell of 0.2 is 20%. A column whose bare numbers are mostly above 1 is taken to be in
    percent, unless its `scale` is known.
    """
    limit = cells.amount(written)
    value, percent = cells.amounts(column, beside=limit)
    if written.endswith("%"):
        bare = _bare(Numbers(value, percent))
        scale = scale or ("percent" if np.sum(abs(bare) > 1) > len(bare) / 2 else "unit")
        return np.round(value * np.where(percent, 1, 100 / CERTAIN[scale]), 10), limit
    return value, limit


def _bare(read: Numbers) -> np.ndarray:
    """Take the numbers that have no % sign."""
    chosen = np.isfinite(read.value) & ~read.percent
    return read.value.ravel() if chosen.all() else read.value[chosen]


def _all_whole(values: np.ndarray) -> bool:
    return not (np.any(values[:100] % 1) or np.any(values % 1))  # The first few usually tell.

"""Drift: calibration over a window that rolls through the cases in time order."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import forecasts
from ..errors import InputError
from ..method.bins import Bins
from ..method.counts import Z95, count_rows
from .scores import ece, ece_by_chance

MIN_WINDOW = 50
MAX_WINDOWS = 41


@dataclass(frozen=True)
class Window:
    """The calibration of the `n` cases up to case number `end`.

    By chance alone, 95% of such windows have a gap within ± `gap_chance`, and an ECE from
    `ece_chance_low` to `ece_chance_high`.
    """

    end: int
    n: int
    gap: float
    gap_chance: float
    ece: float
    ece_chance_low: float
    ece_chance_high: float


def drift(*, probability: ArrayLike, outcome: ArrayLike, window: int | None = None) -> list[Window]:
    """Measure the gap and the five-bin ECE in each window. Give the cases oldest first.

    Parameters
    ----------
    probability, outcome : arrays of equal length, from 0 to 1 and of 0 or 1.
    window : the cases in a window. Default: a fifth of them, and at least 50.

    Examples
    --------
    >>> windows = calaudit.drift(probability=p, outcome=y, window=200)
    >>> [window.gap for window in windows]
    """
    p, y = forecasts(probability, outcome)
    size = max(MIN_WINDOW, len(p) // 5) if window is None else window
    if not isinstance(size, int | np.integer) or not 1 <= size <= len(p):
        raise InputError(f"A window of {size!r} cases does not fit in {len(p)} cases.")
    ends = np.unique(np.linspace(size, len(p), MAX_WINDOWS).round().astype(int))
    return [_window(int(end), p[end - size : end], y[end - size : end]) for end in ends]


def _window(end: int, p: np.ndarray, y: np.ndarray) -> Window:
    """Measure the cases of one window."""
    bins = count_rows(p, y, Bins.equal_width(5))
    bins = bins.only(bins.n > 0)
    standard_error = np.sqrt(np.sum(p * (1 - p))) / len(p)
    chance_low, chance_high = ece_by_chance(bins)
    return Window(
        end=end,
        n=len(p),
        gap=float(y.mean() - p.mean()),
        gap_chance=float(Z95 * standard_error),
        ece=float(ece(bins)),
        ece_chance_low=chance_low,
        ece_chance_high=chance_high,
    )

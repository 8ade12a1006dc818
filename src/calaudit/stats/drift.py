"""Drift: calibration over a window that rolls through the cases in time order."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .arrays import forecasts
from .bins import Z95, Bins
from .evidence import Parts
from .fast import tally
from .scores import chance_ece, ece

MIN_WINDOW = 50
MAX_WINDOWS = 41


@dataclass(frozen=True)
class Window:
    """The `n` cases up to case number `end`. Each chance limit is 95% for this window alone."""

    end: int
    n: int
    gap: float
    gap_chance: float
    ece: float
    ece_chance_low: float
    ece_chance_high: float


def drift(*, probability: ArrayLike, outcome: ArrayLike, window: int | None = None) -> list[Window]:
    """The gap and the five-bin ECE in each window. The cases must be given oldest first.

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
    windows = []
    for end in np.unique(np.linspace(size, len(p), MAX_WINDOWS).round().astype(int)):
        stated = p[end - size : end]
        bins = tally(stated, y[end - size : end], Bins.equal_width(5))[0]
        gap = float(bins.pooled().gap)
        chance = float(Z95 * np.sqrt(np.sum(stated * (1 - stated))) / size)
        windows.append(
            Window(int(end), size, gap, chance, float(ece(bins)), *chance_ece(Parts(bins)))
        )
    return windows

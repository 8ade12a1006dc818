"""Calibration without bins: the smooth ECE of Błasiok and Nakkiran (2023)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import dct, idct

from .arrays import forecasts
from .bins import Bins
from .fast import tally

CELLS = 4096


def smooth_ece(*, probability: ArrayLike, outcome: ArrayLike) -> float:
    """The mean absolute residual after smoothing, at the width that equals the result.

    The kernel is a Gaussian reflected at 0 and 1, so forecasts there keep their full weight.
    Under a cosine transform, that smoothing is one multiplication.

    Parameters
    ----------
    probability, outcome : arrays of equal length, from 0 to 1 and of 0 or 1.

    Examples
    --------
    >>> calaudit.smooth_ece(probability=[0.2, 0.6, 0.9], outcome=[0, 1, 1])
    """
    p, y = forecasts(probability, outcome)
    grid = tally(p, y, Bins.equal_width(CELLS))[0]
    spectrum = dct((grid.successes - grid.expected) / len(p))
    decay = -0.5 * (np.pi * np.arange(CELLS)) ** 2

    def error(width: float) -> float:
        return float(np.abs(idct(spectrum * np.exp(np.maximum(decay * width**2, -50)))).sum())

    low, high = 0.0, 1.0
    for _ in range(16):  # The error falls as the width grows, so they cross once.
        middle = (low + high) / 2
        low, high = (middle, high) if error(middle) > middle else (low, middle)
    return error(high)

"""Calibration without bins: the smooth ECE of Błasiok and Nakkiran (2023)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import dct, idct
from scipy.optimize import brentq

from ..arrays import forecasts
from ..method.bins import Bins
from ..method.counts import count_rows

CELLS = 4000


def smooth_ece(*, probability: ArrayLike, outcome: ArrayLike) -> float:
    """Measure calibration error without bins, by smoothing the differences outcome − probability.

    The result is the mean size of the smoothed differences. Wider smoothing gives a smaller
    error, and the width that is used is the one that equals the error that it gives.

    Parameters
    ----------
    probability, outcome : arrays of equal length, from 0 to 1 and of 0 or 1.

    Examples
    --------
    >>> calaudit.smooth_ece(probability=[0.2, 0.6, 0.9], outcome=[0, 1, 1])
    """
    p, y = forecasts(probability, outcome)
    grid = count_rows(p, y, Bins.equal_width(CELLS))
    # The kernel is a Gaussian reflected at 0 and 1, so forecasts there keep their full weight.
    # After a cosine transform, smoothing with it only scales each wave down.
    waves = dct((grid.successes - grid.expected)[0] / len(p))
    decay = 0.5 * (np.pi * np.arange(CELLS)) ** 2

    def error(width: float) -> float:
        exponent = np.minimum(decay * width**2, 50)  # Beyond 50, nothing is left.
        return float(np.abs(idct(waves * np.exp(-exponent))).sum())

    # The error is at most 1, and falls as the width grows, so the two cross once.
    width = brentq(lambda width: error(width) - width, 0, 2, xtol=1e-5)
    return error(width)

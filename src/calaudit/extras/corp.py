"""Calibration without bins: the CORP curve of Dimitriadis, Gneiting and Jordan (2021)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

from ..arrays import forecasts
from ..errors import InputError

BAND_POINTS = 1000


@dataclass(frozen=True)
class Band:
    """Where a calibrated forecaster's curve stays 95% of the time, point by point."""

    probability: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Corp:
    """A CORP curve, and the three parts of the Brier score: brier = mcb - dsc + unc, exactly.

    `probability` and `observed` are the corners of the curve.
    """

    brier: float
    mcb: float
    dsc: float
    unc: float
    probability: np.ndarray
    observed: np.ndarray
    band: Band | None


def corp(*, probability: ArrayLike, outcome: ArrayLike, resamples: int = 0, seed: int = 0) -> Corp:
    """Fit the rising curve that best matches the outcomes, and split the Brier score with it.

    Miscalibration (mcb) is the score that the curve would save. Discrimination (dsc) is what the
    curve gains over the base rate, whose own score is the uncertainty (unc).

    Parameters
    ----------
    probability, outcome : arrays of equal length, from 0 to 1 and of 0 or 1.
    resamples, seed : how many draws make the band of chance, and their seed. With 0 there is none.

    Examples
    --------
    >>> fit = calaudit.corp(probability=[0.2, 0.6, 0.9], outcome=[0, 1, 1], resamples=200)
    >>> fit.mcb, fit.dsc, fit.unc
    """
    p, y = forecasts(probability, outcome)
    if not isinstance(resamples, int | np.integer) or not 0 <= resamples <= 10_000:
        raise InputError(f"resamples must be a whole number from 0 to 10000, not {resamples!r}.")
    ordered, happened = _in_order(p, y)
    curve = isotonic_regression(happened)

    # The curve is a staircase. Each step has a level, which is how often its cases happened.
    firsts, lasts = curve.blocks[:-1], curve.blocks[1:] - 1
    level, cases_on_step = curve.x[firsts], curve.weights
    base_rate = np.count_nonzero(y) / len(y)
    brier = float(np.mean((ordered - happened) ** 2))
    brier_of_curve = float(np.sum(cases_on_step * level * (1 - level)) / len(y))
    brier_of_base_rate = float(base_rate * (1 - base_rate))
    ends = np.union1d(firsts, lasts)
    corners = ends[np.unique(ordered[ends], return_index=True)[1]]
    return Corp(
        brier=brier,
        mcb=max(brier - brier_of_curve, 0.0),
        dsc=max(brier_of_base_rate - brier_of_curve, 0.0),
        unc=brier_of_base_rate,
        probability=ordered[corners],
        observed=curve.x[corners],
        band=_band(ordered, resamples, seed) if resamples else None,
    )


def _in_order(p: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort the cases by probability, with the successes first among equal probabilities.

    The curve cannot fall, so that order gives equal probabilities one level. Sorting one array is
    several times faster than sorting one by another. A float from 0 to 1 sorts as its bits do, and
    has a bit to spare, so the outcome travels in that bit.
    """
    packed = p.view(np.uint64) << 1
    packed |= ~y
    packed.sort()
    failed = packed.astype(np.uint8) & 1
    packed >>= 1
    return packed.view(np.float64), 1 - failed


def _band(ordered: np.ndarray, resamples: int, seed: int) -> Band:
    """Draw outcomes at the stated probabilities many times, and fit the curve to each draw."""
    values, n = np.unique(ordered, return_counts=True)
    if len(values) > BAND_POINTS:  # Neighbours are pooled. The curve's steps are far wider.
        group = (np.cumsum(n) - n) * BAND_POINTS // n.sum()
        starts = np.unique(group, return_index=True)[1]
        total, n = np.add.reduceat(values * n, starts), np.add.reduceat(n, starts)
        values = np.minimum(total / n, 1)
    draws = np.random.default_rng(seed).binomial(n, values, size=(resamples, len(n)))
    curves = [isotonic_regression(successes / n, weights=n).x for successes in draws]
    low, high = np.quantile(curves, [0.025, 0.975], axis=0)
    return Band(values, low, high)

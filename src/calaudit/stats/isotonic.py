"""Calibration without bins: the CORP curve of Dimitriadis, Gneiting and Jordan (2021)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

from ..errors import InputError
from .arrays import forecasts
from .bins import Tally
from .fast import tally_values

BAND_POINTS = 1000


@dataclass(frozen=True)
class Band:
    """Where a calibrated forecaster's curve stays 95% of the time, point by point."""

    probability: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Corp:
    """Brier = mcb - dsc + unc, exactly. `probability` and `observed` are the curve's corners."""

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
    values, counts = tally_values(p, y)
    tied = len(values) < len(p)
    fit = isotonic_regression(
        counts.observed if tied else counts.successes, weights=counts.n if tied else None
    )
    level = fit.x[fit.blocks[:-1]]
    successes = np.count_nonzero(y)
    base_rate = successes / len(p)
    brier = float(np.einsum("i,i", values, counts.expected - 2 * counts.successes) + successes)
    brier /= len(p)
    repaired = float(np.sum(fit.weights * level * (1 - level)) / len(p))
    unc = float(base_rate * (1 - base_rate))
    corners = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
    band = _band(counts, resamples, seed) if resamples else None
    mcb, dsc = max(brier - repaired, 0.0), max(unc - repaired, 0.0)
    return Corp(brier, mcb, dsc, unc, values[corners], fit.x[corners], band)


def _band(counts: Tally, resamples: int, seed: int) -> Band:
    # Past BAND_POINTS distinct values, neighbours are pooled: the curve's steps are far wider.
    reached = np.cumsum(counts.n) - counts.n
    starts = np.arange(len(reached))
    if len(starts) > BAND_POINTS:
        starts = np.unique(np.searchsorted(reached, np.linspace(0, reached[-1], BAND_POINTS)))
    sums = (counts.n, counts.successes, counts.expected)
    pooled = Tally(*(np.add.reduceat(column, starts) for column in sums))
    lucky = pooled.chance(resamples, np.random.default_rng(seed)) / pooled.n
    curves = [isotonic_regression(row, weights=pooled.n).x for row in lucky]
    low, high = np.quantile(curves, [0.025, 0.975], axis=0)
    return Band(pooled.stated, low, high)

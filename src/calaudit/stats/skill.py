"""Brier skill: how much of a rival's squared error these probabilities avoid."""

from dataclasses import dataclass

import numpy as np

from .bins import Z95
from .clusters import multiplier
from .scores import Sums

BASE_RATE, REFERENCE = "base rate", "reference"


@dataclass(frozen=True)
class Skill:
    """Brier skill, with a 95% interval. It is NaN where the reference makes no error."""

    against: str
    n: int
    value: float
    low: float
    high: float


def skill(
    p: np.ndarray, y: np.ndarray, reference: np.ndarray | None, cluster: np.ndarray | None
) -> Skill:
    """1 - Brier / reference Brier, on the cases that have both. The default is the base rate."""
    against = BASE_RATE if reference is None else REFERENCE
    rival = np.full(len(p), y.mean()) if reference is None else reference
    both = ~np.isnan(rival)
    errors = np.stack([(p[both] - y[both]) ** 2, (rival[both] - y[both]) ** 2])
    width = Z95
    if cluster is not None:
        _, own = np.unique(cluster[both], return_inverse=True)
        errors = np.stack([np.bincount(own, weights=row) for row in errors])
        width = multiplier(errors.shape[1] - 1, 0.025)
    return _ratio(
        against, int(both.sum()), errors.sum(axis=1), errors @ errors.T, errors.shape[1], width
    )


def base_rate_skill(sums: Sums) -> Skill:
    """As `skill` for independent rows and no reference, without another pass over the rows."""
    n = int(sums.n.sum())
    theirs = (sums.n[1] / n - np.array([0, 1])) ** 2  # The base rate's error, by outcome.
    totals = np.array([sums.squared.sum(), sums.n @ theirs])
    crossed = sums.squared @ theirs
    products = np.array([[sums.fourth.sum(), crossed], [crossed, sums.n @ theirs**2]])
    return _ratio(BASE_RATE, n, totals, products, n, Z95)


def _ratio(
    against: str, n: int, totals: np.ndarray, products: np.ndarray, units: int, width: float
) -> Skill:
    """The interval is the delta method on the logarithm of the ratio, paired by case or cluster."""
    ours, theirs = totals
    if not theirs:
        return Skill(against, n, np.nan, np.nan, np.nan)
    ratio, spread = float(ours / theirs), np.nan
    if ratio > 0 and units > 1:
        slopes = np.array([1 / ours, -1 / theirs])
        variance = max(slopes @ products @ slopes, 0) * units / (units - 1)
        spread = float(np.exp(width * np.sqrt(variance)))
    return Skill(against, n, 1 - ratio, 1 - ratio * spread, 1 - ratio / spread)

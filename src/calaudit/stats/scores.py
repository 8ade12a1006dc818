"""Single numbers: calibration errors, proper scores and the Murphy terms."""

from dataclasses import dataclass

import numpy as np

from .bins import Tally
from .evidence import Parts
from .fast import chunks

DRAWS = 2000


@dataclass(frozen=True)
class Sums:
    """What the scores need from the rows. The last axis holds failures, then successes."""

    n: np.ndarray
    squared: np.ndarray  # Of the error, p - y.
    fourth: np.ndarray
    log_loss: np.ndarray
    sharpness: np.ndarray

    def of(self, group: int | None) -> "Sums":
        """One stratum's sums or, for None, those of all the cases."""
        rows = slice(None) if group is None else slice(group, group + 1)
        return Sums(*(column[rows].sum(axis=0) for column in vars(self).values()))


def sums(p: np.ndarray, y: np.ndarray, stratum: np.ndarray, strata: int) -> Sums:
    totals = np.zeros((5, 2 * strata))
    for rows in chunks(len(p)):
        cell = 2 * stratum[rows].astype(np.intp) + y[rows]
        given = np.abs(p[rows] - ~y[rows])  # The probability given to what happened.
        squared = (1 - given) ** 2
        columns = (None, squared, squared**2, log_loss(given), np.abs(given - 0.5))
        totals += [np.bincount(cell, column, 2 * strata) for column in columns]
    return Sums(*totals.reshape(5, strata, 2))


def log_loss(given: np.ndarray) -> np.ndarray:
    """Each case's loss, from the probability given to what happened. A 0 costs infinity."""
    with np.errstate(divide="ignore"):
        return -np.log(given)


def ece(bins: Tally) -> np.ndarray:
    """Expected calibration error: the mean absolute gap, weighting each bin by its count."""
    return np.abs(bins.successes - bins.expected).sum(axis=-1) / bins.n.sum(axis=-1)


def chance_ece(bins: Parts) -> tuple[float, float]:
    """The central 95% of the ECEs that a calibrated forecaster would get with these bins."""
    counts, rng = bins.counts, np.random.default_rng(0)
    draws = DRAWS if len(counts.n) <= 20 else DRAWS // 4  # A mean of many gaps varies little.
    if bins.shared is None:
        lucky = counts.chance(draws, rng)
    else:
        covariance = np.diag(counts.variance) + bins.shared
        lucky = rng.multivariate_normal(counts.expected, covariance, draws, check_valid="ignore")
    low, high = np.quantile(ece(Tally(counts.n, lucky, counts.expected)), [0.025, 0.975])
    return float(low), float(high)


def ece_reading(value: float, chance_high: float) -> str | None:
    """The customary word for an ECE, or None where chance alone could explain it.

    Chance alone can give an ECE of `chance_high`, so no limit below that can be tested.
    """
    if chance_high >= 0.05:
        if value > 0.10 and value - chance_high > 0.05:
            return "poor"
        return "beyond chance" if value > chance_high else None
    if value < 0.02:
        return "excellent" if chance_high < 0.02 else "good or better"
    if value <= 0.05:
        return "good"
    return "between good and poor" if value <= 0.10 else "poor"


def metrics(rows: Sums, bins: Tally) -> dict[str, float]:
    """One group's scores. Brier = reliability - resolution + uncertainty + remainder.

    The terms are Murphy's (1973). The remainder comes from probabilities that vary within a bin.
    """
    bins, n = bins.filled(), rows.n.sum()
    weight, base_rate = bins.n / n, rows.n[1] / n
    brier = rows.squared.sum() / n
    reliability = np.sum(weight * bins.gap**2)
    resolution = np.sum(weight * (bins.observed - base_rate) ** 2)
    uncertainty = base_rate * (1 - base_rate)
    values = {
        "ece": ece(bins),
        "mce": np.abs(bins.gap).max(),
        "rmsce": np.sqrt(reliability),
        "brier": brier,
        "log_loss": rows.log_loss.sum() / n,
        "sharpness": rows.sharpness.sum() / n,
        "reliability": reliability,
        "resolution": resolution,
        "uncertainty": uncertainty,
        "remainder": brier - (reliability - resolution + uncertainty),
        "base_rate": base_rate,
    }
    return {name: float(value) for name, value in values.items()}


def has_resolution(bins: Tally) -> bool:
    """Do the frequencies differ by more than chance? Pearson's statistic, simulated."""
    bins = bins.thinned().filled()
    flat = bins.n * bins.pooled().observed
    lucky = Tally(bins.n, bins.successes, flat).chance(DRAWS, np.random.default_rng(0))

    def spread(successes: np.ndarray) -> np.ndarray:
        rate = successes.sum(axis=-1, keepdims=True) / bins.n.sum()
        return (bins.n * (successes / bins.n - rate) ** 2).sum(axis=-1)

    return bool(spread(bins.successes) > np.quantile(spread(lucky), 0.95) + 1e-9)

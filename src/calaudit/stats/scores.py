"""Single numbers: calibration errors, proper scores, the Murphy terms and skill."""

from dataclasses import dataclass

import numpy as np

from .bins import Z95, Tally


def ece(bins: Tally) -> np.ndarray:
    """Expected calibration error: the mean absolute gap, weighting each bin by its count."""
    return np.abs(bins.successes - bins.expected).sum(axis=-1) / bins.n.sum(axis=-1)


def chance_ece(bins: Tally) -> tuple[float, float]:
    """The central 95% of the ECEs that a calibrated forecaster would get with these bins."""
    lucky = Tally(bins.n, bins.chance(2000, np.random.default_rng(0)), bins.expected)
    low, high = np.quantile(ece(lucky), [0.025, 0.975])
    return float(low), float(high)


def ece_reading(value: float, chance_high: float) -> str | None:
    """The customary word for an ECE, or None where the sample is too small to support one.

    Chance alone can give an ECE of `chance_high`, so no limit below that can be tested.
    """
    if chance_high >= 0.05:
        return "poor" if value - chance_high > 0.10 else None
    if value < 0.02:
        return "excellent" if chance_high < 0.02 else "good or better"
    return "good" if value <= 0.05 else "between good and poor" if value <= 0.10 else "poor"


def log_loss(given: np.ndarray) -> np.ndarray:
    """Each case's loss, from the probability given to what happened. A 0 costs infinity."""
    with np.errstate(divide="ignore"):
        return -np.log(given)


def metrics(p: np.ndarray, y: np.ndarray, bins: Tally) -> dict[str, float]:
    """One group's scores. Brier = reliability - resolution + uncertainty + remainder.

    The terms are Murphy's (1973). The remainder comes from probabilities that vary within a bin.
    """
    bins = bins.filled()
    weight, base_rate = bins.n / len(p), y.mean()
    brier = np.mean((p - y) ** 2)
    reliability = np.sum(weight * bins.gap**2)
    resolution = np.sum(weight * (bins.observed - base_rate) ** 2)
    uncertainty = base_rate * (1 - base_rate)
    values = {
        "ece": ece(bins),
        "mce": np.abs(bins.gap).max(),
        "rmsce": np.sqrt(reliability),
        "brier": brier,
        "log_loss": log_loss(np.abs(p - ~y)).mean(),
        "sharpness": np.abs(p - 0.5).mean(),
        "reliability": reliability,
        "resolution": resolution,
        "uncertainty": uncertainty,
        "remainder": brier - (reliability - resolution + uncertainty),
        "base_rate": base_rate,
    }
    return {name: float(value) for name, value in values.items()}


def has_resolution(bins: Tally) -> bool:
    """Do the bins' frequencies differ by more than chance? Pearson's statistic, simulated."""
    bins = bins.filled()
    flat = bins.n * bins.pooled().observed
    lucky = Tally(bins.n, bins.successes, flat).chance(2000, np.random.default_rng(0))

    def spread(successes: np.ndarray) -> np.ndarray:
        rate = successes.sum(axis=-1, keepdims=True) / bins.n.sum()
        return (bins.n * (successes / bins.n - rate) ** 2).sum(axis=-1)

    return bool(spread(bins.successes) > np.quantile(spread(lucky), 0.95) + 1e-9)


@dataclass(frozen=True)
class Skill:
    """Brier skill, with a 95% interval. It is NaN where the reference makes no error."""

    against: str
    n: int
    value: float
    low: float
    high: float


def skill(p: np.ndarray, y: np.ndarray, reference: np.ndarray | None = None) -> Skill:
    """1 - Brier / reference Brier, on the cases that have both. The default is the base rate.

    The interval is the delta method on the logarithm of the ratio, paired by case.
    """
    against = "base rate" if reference is None else "reference"
    if reference is None:
        theirs = (y.mean() - y) ** 2
    else:
        both = ~np.isnan(reference)
        p, y, theirs = p[both], y[both], (reference[both] - y[both]) ** 2
    if not theirs.any():
        return Skill(against, len(p), np.nan, np.nan, np.nan)
    ours = (p - y) ** 2
    ratio = float(ours.mean() / theirs.mean())
    spread = np.nan
    if ratio > 0 and len(p) > 1:
        error = np.std(ours / ours.mean() - theirs / theirs.mean(), ddof=1) / np.sqrt(len(p))
        spread = float(np.exp(Z95 * error))
    return Skill(against, len(p), 1 - ratio, 1 - ratio * spread, 1 - ratio / spread)

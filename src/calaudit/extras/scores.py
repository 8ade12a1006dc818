"""Single numbers that sum the forecasts up. None of them changes a verdict."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..method.bins import Bins
from ..method.clusters import t_multiplier
from ..method.counts import Z95, Counts, chunks, count_rows
from ..method.parts import Parts, Runs

BASE_RATE, REFERENCE = "base rate", "reference"
DRAWS = 2000
BIN_COUNTS = (5, 10, 15, 20)


@dataclass(frozen=True)
class Skill:
    """The share of a rival's squared error that the forecasts avoid, with its 95% interval.

    It is NaN where the rival makes no error at all.
    """

    against: str
    n: int
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Choice:
    """The ECE under one choice of bins, and the range that luck alone would give it."""

    binning: str
    bins: int
    effective_bins: int  # Those that hold cases.
    ece: float
    chance_low: float
    chance_high: float


def metrics(p: np.ndarray, y: np.ndarray, bins: Counts) -> dict[str, float]:
    """Score one group of cases, given their counts in the bins.

    The terms are Murphy's (1973): Brier = reliability - resolution + uncertainty + remainder. The
    remainder comes from probabilities that vary within a bin.
    """
    weight, base_rate = bins.n / len(p), bins.successes.sum() / len(p)
    brier = _mean(lambda p, y: (p - y) ** 2, p, y)
    reliability = np.sum(weight * bins.gap**2)
    resolution = np.sum(weight * (bins.observed - base_rate) ** 2)
    uncertainty = base_rate * (1 - base_rate)
    values = {
        "ece": ece(bins),
        "mce": np.abs(bins.gap).max(),
        "rmsce": np.sqrt(reliability),
        "brier": brier,
        "log_loss": _mean(lambda p, y: log_loss(np.where(y, p, 1 - p)), p, y),
        "sharpness": _mean(lambda p, y: np.abs(p - 0.5), p, y),
        "reliability": reliability,
        "resolution": resolution,
        "uncertainty": uncertainty,
        "remainder": brier - (reliability - resolution + uncertainty),
        "base_rate": base_rate,
    }
    return {name: float(value) for name, value in values.items()}


def _mean(formula: Callable, p: np.ndarray, y: np.ndarray) -> float:
    """Average a formula over the cases."""
    return sum(formula(p[rows], y[rows]).sum() for rows in chunks(len(p))) / len(p)


def log_loss(given: np.ndarray) -> np.ndarray:
    """Give each case's loss, from the probability given to what happened. A 0 costs infinity."""
    with np.errstate(divide="ignore"):
        return -np.log(given)


def skill(
    p: np.ndarray, y: np.ndarray, reference: np.ndarray | None, cluster: np.ndarray | None
) -> Skill:
    """Give 1 - Brier / the rival's Brier, on the cases for which both gave a probability.

    The rival is the reference or, where these cases have none, always guessing their base rate.
    With classes, `p`, `y` and `reference` have a column for each class.
    """
    against, rival = BASE_RATE, y.mean(axis=0)
    if reference is not None and not np.isnan(reference).all():
        both = ~np.isnan(reference).reshape(len(p), -1).any(axis=1)
        against, rival, p, y = REFERENCE, reference[both], p[both], y[both]
        cluster = None if cluster is None else cluster[both]
    rival = np.broadcast_to(rival, p.shape)

    def squared_errors(rows: slice) -> np.ndarray:
        """Give a row of our errors above a row of the rival's, with a column for each case."""
        errors = (np.stack([p[rows], rival[rows]]) - y[rows]) ** 2
        return errors.sum(axis=2) if p.ndim == 2 else errors

    batches: Iterable[np.ndarray] = map(squared_errors, chunks(len(p)))
    units, width = len(p), Z95
    if cluster is not None:  # Each cluster's errors are added up, and count as one case.
        _, number = np.unique(cluster, return_inverse=True)
        by_cluster = np.stack([np.bincount(number, row) for row in squared_errors(slice(None))])
        units = by_cluster.shape[1]
        batches, width = [by_cluster], t_multiplier(units - 1, 0.025)
    sums, products = np.zeros(2), np.zeros(3)
    for ours, theirs in batches:
        sums += ours.sum(), theirs.sum()
        products += ours @ ours, ours @ theirs, theirs @ theirs
    if sums[1] == 0:
        return Skill(against, len(p), np.nan, np.nan, np.nan)

    ratio, spread = float(sums[0] / sums[1]), np.nan
    if ratio > 0 and units > 1:  # The interval is the delta method on the ratio's logarithm.
        squares = products @ [1, -2 * ratio, ratio**2]  # The sum of (ours - ratio × theirs)².
        spread = float(
            np.exp(width * np.sqrt(np.maximum(squares, 0) * units / (units - 1)) / sums[0])
        )
    return Skill(against, len(p), 1 - ratio, 1 - ratio * spread, 1 - ratio / spread)


def ece(bins: Counts) -> np.ndarray:
    """Give the expected calibration error: the size of the gap, with each bin weighted by its n."""
    return np.abs(bins.successes - bins.expected).sum(axis=-1) / bins.n.sum()


def ece_by_chance(bins: Counts, covariance: np.ndarray | None = None) -> tuple[float, float]:
    """Give the central 95% of the ECEs that right forecasts would get in these bins.

    With clusters, `covariance` is that between the successes of each two bins.
    """
    rng = np.random.default_rng(0)
    draws = DRAWS if len(bins.n) <= 20 else DRAWS // 4  # A mean of many gaps varies little.
    lucky: np.ndarray
    if covariance is None:
        lucky = rng.binomial(
            bins.n[:, np.newaxis], bins.stated[:, np.newaxis], (len(bins.n), draws)
        ).T
    else:
        lucky = rng.multivariate_normal(bins.expected, covariance, draws, check_valid="ignore")
    low, high = np.quantile(ece(Counts(bins.n, lucky, bins.expected)), [0.025, 0.975])
    return float(low), float(high)


def ece_reading(value: float, chance_high: float) -> str | None:
    """Give the customary word for an ECE, or None where luck alone could explain it.

    Luck alone can give an ECE of `chance_high`, so no limit below that can be tested.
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


def other_binnings(p: np.ndarray, y: np.ndarray, independent: bool) -> list[Choice]:
    """Give the ECE for both binnings at 5, 10, 15 and 20 bins. Clusters leave its range as NaN."""
    ordered = np.sort(p)
    tried = {("fixed", count): Bins.equal_width(count) for count in BIN_COUNTS}
    tried |= {("equal-mass", count): Bins.equal_mass(ordered, count) for count in BIN_COUNTS}

    # The rows are counted only once, into slices that are cut wherever any of the bins starts.
    starts = reduce(np.union1d, [bins.starts for bins in tried.values()])
    slices = Bins(np.concatenate([[0.0], np.nextafter(starts, -1), [1.0]]), fixed=False)
    counted = count_rows(p, y, slices)
    filled = counted.n[0] > 0
    counted, starts = counted.only(counted.n > 0), np.append(0, starts)[filled]

    choices = []
    for (binning, count), bins in tried.items():
        runs = Runs.of_equal(np.searchsorted(bins.starts, starts, side="right"))
        own = runs.add_up(counted)
        chance = ece_by_chance(own) if independent else (np.nan, np.nan)
        choices.append(Choice(binning, count, len(own.n), float(ece(own)), *chance))
    return choices


def has_resolution(parts: Parts) -> bool:
    """Say whether the frequencies of the bins, or of the parts, differ by more than luck."""
    return _frequencies_differ(parts.join(parts.bin_runs)) or _frequencies_differ(parts.counts)


def _frequencies_differ(counts: Counts) -> bool:
    """Compare Pearson's statistic with its values when every bin has the same true rate."""
    n = np.maximum(np.round(counts.effective_n), 1).astype(int)
    lucky = np.random.default_rng(0).binomial(n, n @ counts.observed / n.sum(), (DRAWS, len(n)))

    def spread(observed: np.ndarray) -> np.ndarray:
        overall = np.sum(n * observed, axis=-1, keepdims=True) / n.sum()
        return np.sum(n * (observed - overall) ** 2, axis=-1)

    return bool(spread(counts.observed) > np.quantile(spread(lucky / n), 0.95) + 1e-9)

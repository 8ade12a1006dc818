"""Verdicts: which bins the evidence supports, which it contradicts, and which it leaves open."""

from collections.abc import Iterator, Sequence

import numpy as np

from .bins import Tally, wilson

SUPPORTED, CONTRADICTED = "supported", "contradicted"
UNDECIDED, NO_EVIDENCE = "undecided", "no evidence"
VERDICTS = (SUPPORTED, CONTRADICTED, UNDECIDED, NO_EVIDENCE)
DRAWS = 4000
# The promise is 5%. Aiming at 4% leaves room for the error of a limit that is itself simulated.
FALSE_ALARMS = 0.04
ROUNDING = 1e-9


def margin(stated: np.ndarray, tolerance: float) -> np.ndarray:
    """The miss that is allowed. The cap keeps "stated 1%, happened 9%" from passing."""
    return np.minimum(tolerance, np.minimum(stated, 1 - stated))


def beyond_margin(bins: Tally, tolerance: float) -> np.ndarray:
    """Does the observed frequency miss by more than the margin, whatever its interval?"""
    return np.abs(bins.gap) > margin(bins.stated, tolerance) + ROUNDING


def possible_error(stated: np.ndarray, interval: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """The largest miss that the interval leaves room for."""
    return np.maximum(stated - interval[0], interval[1] - stated)


def supported(bins: Tally, tolerance: float) -> np.ndarray:
    """A bin is supported when its whole interval lies within the margin."""
    within = possible_error(bins.stated, bins.interval) <= margin(bins.stated, tolerance)
    return within & (bins.n > 0)


def chance_limit(views: Sequence[Tally]) -> float:
    """The strength that a calibrated forecaster's strongest miss seldom passes, anywhere.

    Each view is a tally of shape (strata, bins). One limit covers every run of every stratum
    and aggregate in every view, so the 5% holds for the audit as a whole.
    """
    rng = np.random.default_rng(0)
    strongest = np.zeros(DRAWS)
    for view in views:
        total = np.zeros((DRAWS, view.n.shape[1]))
        for stratum in range(len(view.n)):
            lucky = view[stratum].chance(DRAWS, rng)
            total += lucky
            strongest = np.maximum(strongest, _strongest(view[stratum], lucky))
        if len(view.n) > 1:
            strongest = np.maximum(strongest, _strongest(view.pooled(), total))
    return float(np.quantile(strongest, 1 - FALSE_ALARMS, method="higher"))


def contradicted_runs(bins: Tally, tolerance: float, limit: float) -> list[slice]:
    """The strongest runs, none overlapping, that miss by more than the margin and than chance."""
    closed = supported(bins, tolerance)
    found = []
    for start, strengths in _strengths(bins, bins.successes):
        for stop, strength in enumerate(strengths, start + 1):
            if closed[stop - 1]:
                break
            if strength > limit + ROUNDING and beyond_margin(bins[start:stop].pooled(), tolerance):
                found.append((-strength, start, stop))
    runs = []
    for _, start, stop in sorted(found):
        if not closed[start:stop].any():
            closed[start:stop] = True
            runs.append(slice(start, stop))
    return sorted(runs, key=lambda run: run.start)


def verdicts(bins: Tally, tolerance: float, runs: Sequence[slice]) -> np.ndarray:
    """One verdict for each bin. Failing to find a miss is never support."""
    words = np.where(bins.n > 0, UNDECIDED, NO_EVIDENCE).astype(object)
    words[supported(bins, tolerance)] = SUPPORTED
    for run in runs:
        words[run] = CONTRADICTED
    return words


def more_cases(bins: Tally, tolerance: float) -> np.ndarray:
    """The further cases that would make each bin supported, if they came in at the stated rate.

    A stated 0 or 1 has no margin, so no number of cases supports it: that gives infinity.
    """
    extra = np.unique(np.ceil(np.logspace(0, 9, 400)))[:, np.newaxis]
    n = bins.n + extra
    interval = wilson((bins.successes + extra * bins.stated) / n, n)
    enough = possible_error(bins.stated, interval) <= margin(bins.stated, tolerance)
    return np.where(enough, extra, np.inf).min(axis=0)


def _strengths(bins: Tally, successes: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """For each first bin, the runs that start there: |successes - expected| in standard errors."""
    excess = np.asfortranarray(successes - bins.expected)  # Each bin's draws lie together.
    variance = bins.expected * (1 - bins.stated)
    empty = np.append(np.flatnonzero(bins.n == 0), len(bins.n))
    for start in np.flatnonzero(bins.n):
        reach = slice(start, empty[empty > start][0])
        error = np.sqrt(np.maximum(np.cumsum(variance[reach]), 1e-12))
        yield int(start), np.abs(np.cumsum(excess[..., reach], axis=-1)) / error


def _strongest(bins: Tally, lucky: np.ndarray) -> np.ndarray:
    return np.max([strengths.max(axis=1) for _, strengths in _strengths(bins, lucky)], axis=0)

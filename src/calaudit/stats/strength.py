"""How strong a miss is, in standard errors, and how strong chance alone can make one."""

import math
from collections.abc import Sequence

import numpy as np

from .bins import CERTAIN, Z95
from .evidence import Evidence, Parts

FALSE_ALARMS = 0.05
MOST_DRAWS, FEWEST_DRAWS = 4000, 1000
WORK = 3_000_000  # Runs times draws, past which fewer draws are made.
BLOCK = 30_000  # Runs times draws scored at once, so that the arrays stay in the CPU's cache.
FINE = 24  # With more parts than this, runs of three or more end only at every few parts.
HEAD_START = 0.25  # There are hundreds of runs, but only a few sums, so a sum needs a little less.
BELL = 2.0  # A plain z-score is used only where the successes have this much variance.


def runs(parts: Parts) -> np.ndarray:
    """A row for each run of adjacent parts, with a 1 for each part in it. The first has all."""
    filled = np.flatnonzero(parts.counts.n)
    step = math.ceil(len(filled) / FINE)
    first, last = np.triu_indices(len(filled))
    round_ends = (first % step == 0) & (((last + 1) % step == 0) | (last == len(filled) - 1))
    kept = round_ends | (last - first < 2)
    longest_first = np.argsort((first - last)[kept], kind="stable")
    first, last = filled[first[kept][longest_first]], filled[last[kept][longest_first]]
    number = np.arange(len(parts.counts.n))
    return ((first[:, np.newaxis] <= number) & (number <= last[:, np.newaxis])).astype(float)


def run_strength(parts: Parts, members: np.ndarray, successes: np.ndarray) -> np.ndarray:
    """The root of each run's binomial likelihood ratio, rescaled to the run's own variance.

    With many cases this is the usual z-score. With few, it does not make much of one lucky case.
    """
    n, happened = members @ parts.counts.n, successes @ members.T
    stated = np.clip(members @ parts.counts.expected / n, CERTAIN, 1 - CERTAIN)

    def surprise(count: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return count * np.log(np.maximum(count, CERTAIN) / expected)

    ratio = surprise(happened, n * stated) + surprise(n - happened, n * (1 - stated))
    rescale = 2 * n * stated * (1 - stated) / parts.variance(members)
    return np.sqrt(np.maximum(ratio, 0) * rescale)


def sum_strength(parts: Parts, weights: np.ndarray, successes: np.ndarray) -> np.ndarray:
    """The z-score of each weighted sum of successes minus expected successes, with a head start."""
    residual = (successes - parts.counts.expected) @ weights.T
    return np.abs(residual) / np.sqrt(parts.variance(weights)) + HEAD_START


def confidence_weights(parts: Parts) -> np.ndarray:
    """Each part's log-odds. With forecasts on one side of 50% only, this would repeat the lean."""
    counts = parts.counts
    stated = np.clip(counts.stated, 0.001, 0.999)
    weights = np.where(counts.n > 0, np.log(stated / (1 - stated)), 0)
    both_sides = weights.min() < 0 < weights.max()
    return weights if both_sides and _is_bell_shaped(parts, counts.n > 0) else 0 * weights


def contrast_weights(evidence: Evidence) -> np.ndarray:
    """A row for each stratum, over all the cells: its mean residual minus that of the others."""
    strata, width = evidence.counts.n.shape
    cells = evidence.cells()
    own = np.repeat(np.eye(strata), width, axis=1)
    rest = 1 - own
    tested = _is_bell_shaped(cells, own) & _is_bell_shaped(cells, rest)
    sizes = [np.maximum(side @ cells.counts.n, 1)[:, np.newaxis] for side in (own, rest)]
    return (own / sizes[0] - rest / sizes[1]) * tested[:, np.newaxis] * cells.counts.n.sum()


def chance_limit(views: Sequence[Evidence]) -> float:
    """The strength that a calibrated forecaster's strongest miss seldom passes.

    One limit covers every kind of miss in every stratum of every view, so the 5% holds for the
    audit as a whole. Clusters behave somewhere between their rows and their effective count of
    independent cases, so both are tried.
    """
    limit = _simulated_limit([Evidence(view.counts) for view in views])
    if any(view.shared is not None for view in views):
        limit = max(limit, _simulated_limit([view.thinned() for view in views]))
    return max(limit, Z95)


def _simulated_limit(views: Sequence[Evidence]) -> float:
    searched = [[runs(view.of(group)) for group in view.groups] for view in views]
    total = sum(len(members) for view in searched for members in view)
    draws = int(np.clip(WORK // total, FEWEST_DRAWS, MOST_DRAWS))
    rng, strongest = np.random.default_rng(0), []
    for view, all_members in zip(views, searched, strict=True):
        lucky = view.counts.chance(draws, rng).astype(float)
        for group, members in zip(view.groups, all_members, strict=True):
            parts = view.of(group)
            successes = lucky.sum(axis=1) if group is None else lucky[:, group]
            blocks = np.array_split(successes, 1 + draws * len(members) // BLOCK)
            best_runs = [run_strength(parts, members, block).max(axis=1) for block in blocks]
            strongest.append(np.concatenate(best_runs))
            strongest.append(sum_strength(parts, confidence_weights(parts), successes))
        contrasts = sum_strength(view.cells(), contrast_weights(view), lucky.reshape(draws, -1))
        strongest.append(contrasts.max(axis=1))
    # The limit is itself an estimate, so it aims below 5% by 2.5 of its standard errors.
    aim = FALSE_ALARMS - 2.5 * np.sqrt(FALSE_ALARMS * (1 - FALSE_ALARMS) / draws)
    return float(np.quantile(np.max(strongest, axis=0), 1 - aim, method="higher"))


def _is_bell_shaped(parts: Parts, members: np.ndarray) -> np.ndarray:
    members = members.astype(float)
    return members @ parts.counts.variance >= BELL * parts.joined(members).inflation

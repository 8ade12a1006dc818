"""How strong a gap is, and how strong luck alone can make one.

A *strength* is counted in standard errors. An audit looks at hundreds of gaps, so some will be
strong by luck. To allow for that, we simulate forecasts that are exactly right, and see how
strong their strongest gap gets. That is the *chance limit*.

Each function that gives strengths takes `successes` with a row for each part and a column for
each simulated archive. The real archive is scored by the same functions, as a single column.
"""

import math
from collections.abc import Sequence

import numpy as np

from .counts import CERTAIN, Z95
from .parts import Evidence, Parts, Runs

FALSE_ALARMS = 0.05
MOST_DRAWS, FEWEST_DRAWS = 4000, 1000
WORK = 3_000_000  # Runs times draws, past which fewer draws are made.
BLOCK = 16_000  # Runs times draws that are scored at once. Small arrays are quicker.
FINE = 24  # With more parts than this, a run of three or more ends only at every few parts.
HEAD_START = 0.25  # Confidence and contrast are a few tests among hundreds, so they need less.
BELL = 2.0  # A z-score is trusted only where the successes have this much variance.


def candidate_runs(parts: Parts) -> Runs:
    """List the runs in which to look for a miss: from each part to each later part."""
    first, last = np.triu_indices(len(parts))
    step = math.ceil(len(parts) / FINE)
    on_steps = (first % step == 0) & (((last + 1) % step == 0) | (last == len(parts) - 1))
    kept = on_steps | (last - first < 2)
    return Runs(first[kept], last[kept], len(parts))


def run_strength(parts: Parts, runs: Runs, successes: np.ndarray) -> np.ndarray:
    """Score the gap of each run, by the root of twice its binomial log likelihood ratio.

    With many cases this is the usual z-score, (successes - expected) / standard error. For 60
    heads in 100 tosses, both give 2.0. But when a single forecast of 1% comes true, the z-score
    is an absurd 9.9, and this gives 3.0.
    """
    n = runs.sum(parts.counts.n)[:, np.newaxis]
    stated = np.clip(runs.sum(parts.counts.expected)[:, np.newaxis] / n, CERTAIN, 1 - CERTAIN)
    happened = runs.sum(successes)

    def surprise(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return seen * np.log(np.maximum(seen, CERTAIN) / expected)

    ratio = surprise(happened, n * stated) + surprise(n - happened, n * (1 - stated))
    # That ratio takes the run for n tosses of one coin. Its true variance is lower where its
    # probabilities differ, and higher where its rows hang together.
    rescale = n * stated * (1 - stated) / parts.variance_of(runs)[:, np.newaxis]
    return np.sqrt(2 * rescale * np.maximum(ratio, 0))


def confidence_strength(parts: Parts, successes: np.ndarray) -> np.ndarray:
    """Score whether the high forecasts miss one way and the low forecasts the other.

    Each part's surplus of successes is weighted by its log-odds, which are negative below 50%.
    """
    stated = np.clip(parts.counts.stated, 0.001, 0.999)
    weight = np.log(stated / (1 - stated))
    on_both_sides = weight.min() < 0 < weight.max()
    if not (on_both_sides and _bell_shaped(parts.variance.sum(), parts.covariance.sum())):
        return np.zeros(successes.shape[1])
    surplus = successes - parts.counts.expected[:, np.newaxis]
    return np.abs(weight @ surplus) / standard_error(weight, parts.covariance) + HEAD_START


def contrast_weights(evidence: Evidence, stratum: int) -> np.ndarray:
    """Give weights that turn the strata's surpluses into this one's gap minus the others' gap."""
    n = np.array([parts.counts.n.sum() for parts in evidence.strata])
    own = np.arange(len(n)) == stratum
    return np.where(own, 1 / n[own].sum(), -1 / n[~own].sum())


def contrast_strengths(evidence: Evidence, successes: list[np.ndarray]) -> np.ndarray:
    """Score, for each stratum, whether its gap differs from that of the other strata."""
    strata, covariance = evidence.strata, evidence.between_strata
    expected = np.array([[parts.counts.expected.sum()] for parts in strata])
    surplus = np.array([own.sum(axis=0) for own in successes]) - expected
    variance = np.array([parts.variance.sum() for parts in strata])
    strengths = np.zeros(surplus.shape)
    for stratum in range(len(strata)):
        own = np.arange(len(strata)) == stratum
        if all(_bell_shaped(variance[s].sum(), covariance[s][:, s].sum()) for s in (own, ~own)):
            weight = contrast_weights(evidence, stratum)
            error = standard_error(weight, covariance)
            strengths[stratum] = np.abs(weight @ surplus) / error + HEAD_START
    return strengths


def standard_error(weight: np.ndarray, covariance: np.ndarray) -> float:
    """Give the standard error of a weighted sum of successes.

    The weights' signs are dropped, because we do not trust the luck within a cluster to cancel.
    """
    return float(np.sqrt(np.abs(weight) @ covariance @ np.abs(weight)))


def _bell_shaped(variance: float, with_clusters: float) -> bool:
    """Say whether there are enough independent cases for the bell curve to describe their luck."""
    return variance > 0 and variance / (with_clusters / variance) >= BELL


def chance_limit(events: Sequence[Evidence]) -> float:
    """Find the strength that right forecasts pass in at most 5% of audits.

    One limit covers every kind of miss in every group of every event, so the 5% holds for the
    audit as a whole.
    """
    runs = sum(len(candidate_runs(parts).first) for own in events for parts in own.groups)
    draws = int(np.clip(WORK // runs, FEWEST_DRAWS, MOST_DRAWS))
    rng = np.random.default_rng(0)
    strongest = np.max(
        [_strongest_by_luck(own.independent(), draws, rng) for own in events], axis=0
    )
    # The limit is itself an estimate, so it aims below 5% by 2.5 of its standard errors.
    aim = FALSE_ALARMS - 2.5 * np.sqrt(FALSE_ALARMS * (1 - FALSE_ALARMS) / draws)
    return max(float(np.quantile(strongest, 1 - aim, method="higher")), Z95)


def _strongest_by_luck(evidence: Evidence, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Simulate archives in which every forecast is right, and give the strongest gap of each."""
    pooled = np.zeros((len(evidence.pooled), draws))
    lucky = []
    for parts in evidence.strata:
        n, stated = parts.counts.n[:, np.newaxis], parts.counts.stated[:, np.newaxis]
        lucky.append(rng.binomial(n, stated, size=(len(parts), draws)).astype(float))
        pooled[np.searchsorted(evidence.pooled.number, parts.number)] += lucky[-1]

    strongest = contrast_strengths(evidence, lucky).max(axis=0)
    for parts, successes in zip(evidence.groups, [*lucky, pooled], strict=False):
        runs = candidate_runs(parts)
        blocks = np.array_split(successes, 1 + draws * len(runs.first) // BLOCK, axis=1)
        of_runs = np.concatenate([run_strength(parts, runs, block).max(axis=0) for block in blocks])
        strongest = np.max([strongest, of_runs, confidence_strength(parts, successes)], axis=0)
    return strongest

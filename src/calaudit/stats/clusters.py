"""Rows that hang together, such as the updates of one question or the stations of one day."""

from dataclasses import dataclass

import numpy as np

from .bins import CERTAIN, Tally

TAIL = 0.001  # About how far out in the tail a miss must lie to pass the chance limit.
ENOUGH = 30  # With fewer clusters, a stratum's lean cannot be told from their shared luck.


@dataclass(frozen=True)
class Clusters:
    number: np.ndarray  # Each row's cluster.
    rho: float  # The correlation that is allowed for between two rows of one cluster.


def one_outcome(outcome: np.ndarray, cluster: np.ndarray) -> bool:
    """Do a cluster's rows share their outcome, but for a few slips?

    When an event is rare, most clusters agree by chance. So the slips are set against the
    clusters that agree on something other than the commonest outcome.
    """
    size = np.bincount(cluster)
    example = np.zeros(len(size), dtype=np.intp)
    example[cluster] = outcome
    mixed = np.bincount(cluster, weights=outcome != example[cluster]) > 0
    agreed = np.bincount(example[~mixed & (size > 1)], minlength=1)
    return bool(mixed.sum() <= 0.1 * (agreed.sum() - agreed.max()))


def correlation(p: np.ndarray, y: np.ndarray, cluster: np.ndarray, stratum: np.ndarray) -> float:
    """An upper estimate of the correlation between two rows of one cluster.

    If rows hang together, the clusters' residual sums are more spread out than the rows' own
    residuals would make them. The fewer the clusters, the more that spread is marked up.
    """
    spread = np.sqrt(np.maximum(p * (1 - p), CERTAIN))
    alone = np.bincount(cluster, spread**2)
    together = np.bincount(cluster, spread) ** 2
    extra = np.maximum(together - alone, 0)
    if extra.sum() <= CERTAIN * together.sum():
        return 0.0
    # Large clusters dominate the sums, and a rare outcome shows up in only a few of them.
    rarer = y if y.mean() < 0.5 else ~y
    freedom = min(extra.sum() ** 2 / np.sum(extra**2), len(np.unique(cluster[rarer]))) - 1
    if freedom < 2:
        return 1.0

    # A real miss is not correlation. Given enough clusters, each stratum's lean is taken out.
    residual = y - p
    size = np.maximum(np.bincount(stratum), 1)
    pair = np.unique(cluster.astype(np.int64) * len(size) + stratum)
    clusters_in = np.bincount(pair % len(size), minlength=len(size))
    lean = np.where(clusters_in >= ENOUGH, np.bincount(stratum, residual) / size, 0)
    residual = residual - lean[stratum]

    excess = np.sum(np.bincount(cluster, residual) ** 2) / max(np.sum(residual**2), CERTAIN)
    markup = (multiplier(freedom, TAIL) / multiplier(np.inf, TAIL)) ** 2
    return float(np.clip((markup * excess - 1) * alone.sum() / extra.sum(), 0, 1))


def multiplier(freedom: float, tail: float) -> float:
    """Student's t: how many standard errors reach this tail, when few clusters gave the error."""
    from scipy.special import stdtrit

    return float(-stdtrit(freedom, tail))


def shared_variance(counts: Tally, cell: np.ndarray, clusters: Clusters) -> np.ndarray:
    """For each two cells of the tally, the covariance of their rows that share a cluster.

    Each such pair of different rows adds rho times the product of their standard deviations.
    """
    from scipy.sparse import csr_array

    cluster = clusters.number
    rows = csr_array((np.ones(len(cell)), (cluster, cell)), (cluster.max() + 1, counts.n.size))
    pairs = (rows.T @ rows).toarray() - np.diag(counts.n.ravel())
    spread = np.sqrt(counts.variance / np.maximum(counts.n, 1)).ravel()
    return clusters.rho * pairs * np.outer(spread, spread)

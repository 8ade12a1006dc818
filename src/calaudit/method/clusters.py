"""Clusters: rows that hang together, such as the updates of one question.

Twenty updates of one question are right or wrong together, so they tell us much less than twenty
separate questions. The correlation rho says how closely two rows of one cluster hang together:
0 is not at all, and 1 is completely.
"""

from dataclasses import dataclass

import numpy as np

from .counts import CERTAIN

TAIL = 0.001  # About how far out in the tail a miss must lie to pass the chance limit.
ENOUGH = 30  # With fewer clusters, a stratum's lean cannot be told from their shared luck.


@dataclass(frozen=True)
class Clusters:
    number: np.ndarray  # The cluster that each row is in.
    rho: float

    def only(self, rows: np.ndarray) -> "Clusters":
        return Clusters(self.number[rows], self.rho)

    def covariance(self, part: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """Give the covariance between the successes of each two parts, as a square table.

        `part` says which part each row is in, and `spread` is the row's standard deviation. A
        share rho of each row's luck is common to its cluster, and the rest is its own.
        """
        from scipy.sparse import csr_array  # SciPy is slow to import, and only clusters need it.

        own_luck = np.diag(np.bincount(part, weights=spread**2))
        by_cluster = csr_array((spread, (self.number, part)))  # The sum for each cluster and part.
        common_luck = (by_cluster.T @ by_cluster).toarray()
        return (1 - self.rho) * own_luck + self.rho * common_luck


def share_one_outcome(outcome: np.ndarray, cluster: np.ndarray) -> bool:
    """Say whether the rows of each cluster have one outcome, apart from a few slips. Then rho is 1.

    When an event is rare, most clusters agree by luck that it did not happen. So the slips are
    set against the clusters that agree on something other than the commonest outcome.
    """
    size = np.bincount(cluster)
    example = np.zeros(len(size), dtype=np.intp)
    example[cluster] = outcome
    mixed = np.bincount(cluster, weights=outcome != example[cluster]) > 0
    agreed = np.bincount(example[~mixed & (size > 1)], minlength=1)
    return bool(mixed.sum() <= 0.1 * (agreed.sum() - agreed.max()))


def correlation(p: np.ndarray, y: np.ndarray, cluster: np.ndarray, stratum: np.ndarray) -> float:
    """Estimate rho, erring on the high side.

    A row's residual is y - p. If a cluster's rows hang together, their residuals have the same
    sign, so the clusters' sums are larger than independent rows would make them.
    """
    spread = np.sqrt(np.maximum(p * (1 - p), CERTAIN))
    alone = np.bincount(cluster, weights=spread**2)  # The variance of a cluster's sum if rho is 0.
    together = np.bincount(cluster, weights=spread) ** 2  # And if rho is 1.
    extra = np.maximum(together - alone, 0)
    if extra.sum() <= CERTAIN * together.sum():
        return 0.0  # No cluster has two rows.

    # The fewer clusters the estimate rests on, the more it is marked up. A few large clusters can
    # outweigh many small ones, and only those that hold the rarer outcome tell us much.
    rarer = y if y.mean() < 0.5 else ~y
    telling = min(extra.sum() ** 2 / np.sum(extra**2), len(np.unique(cluster[rarer])))
    if telling < 3:
        return 1.0
    markup = (t_multiplier(telling - 1, TAIL) / t_multiplier(np.inf, TAIL)) ** 2

    # The two sides of one game have opposite residuals, and yet they share all their luck. That
    # shows when each residual is taken for the side that its forecast favoured.
    residual = y - p
    for_favourite = np.where(p < 0.5, -residual, residual)
    excess = max(_excess(residual, cluster, stratum), _excess(for_favourite, cluster, stratum))
    # We expect excess = 1 + rho * extra / alone, and solve that for rho.
    return float(np.clip((markup * excess - 1) * alone.sum() / extra.sum(), 0, 1))


def _excess(residual: np.ndarray, cluster: np.ndarray, stratum: np.ndarray) -> float:
    """Divide the clusters' squared sums by the rows' own squares. Independent rows give about 1."""
    # A real miss also gives residuals one sign, so a stratum's mean is taken out first.
    residual = residual.copy()
    for number in np.unique(stratum):
        rows = stratum == number
        if np.count_nonzero(np.bincount(cluster[rows])) >= ENOUGH:
            residual[rows] -= residual[rows].mean()
    sums = np.bincount(cluster, weights=residual)
    return float(np.sum(sums**2) / max(np.sum(residual**2), CERTAIN))


def t_multiplier(freedom: float, tail: float) -> float:
    """Give Student's t: how many standard errors reach this tail, when they are only estimates."""
    from scipy.special import stdtrit

    return float(-stdtrit(freedom, tail))

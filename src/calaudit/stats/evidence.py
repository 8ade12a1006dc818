"""The evidence: the counts in each part of each stratum, and how far chance moves their sums."""

from dataclasses import dataclass, replace

import numpy as np

from . import fast
from .bins import CERTAIN, EDGE, Bins, Tally
from .clusters import Clusters, shared_variance

# Forecasts against the event, of exactly 50%, and for it.
SIDES = Bins(np.array([0, 0.5, 0.5 + 2 * EDGE, 1]), fixed=True)


@dataclass(frozen=True)
class Parts:
    """The parts of one group of cases, in a row. A table of weights has a column for each part."""

    counts: Tally
    shared: np.ndarray | None = None  # The covariance that clusters add, for each two parts.

    def variance(self, weights: np.ndarray) -> np.ndarray:
        """Of a weighted sum of the parts' successes, for a calibrated forecaster."""
        variance = weights**2 @ self.counts.variance
        if self.shared is not None:
            size = np.abs(weights)  # Opposite weights are not trusted to cancel within a cluster.
            variance = variance + np.sum(size @ self.shared * size, axis=-1)
        return np.maximum(variance, CERTAIN)

    def joined(self, members: np.ndarray) -> Tally:
        """The counts of bins or runs, with how much the clusters inflate each one's variance."""
        inflation = self.variance(members) / Parts(self.counts).variance(members)
        return replace(self.counts.merged(members), inflation=inflation)

    def each(self) -> Tally:
        return self.joined(np.eye(len(self.counts.n), dtype=int))

    def regrouped(self, members: np.ndarray) -> "Parts":
        """As `joined`, but keeping what the new parts share."""
        shared = None if self.shared is None else members @ self.shared @ members.T
        return Parts(self.joined(members), shared)


@dataclass(frozen=True)
class Evidence:
    """One event's tally, of shape (strata, parts)."""

    counts: Tally
    shared: np.ndarray | None = None  # As in `Parts`, for each two cells of the flattened tally.

    @property
    def groups(self) -> list[int | None]:
        """Where to search: each stratum by its number, and None for all the cases pooled."""
        strata = len(self.counts.n)
        return [None, *range(strata)] if strata > 1 else [None]

    def of(self, group: int | None) -> Parts:
        rows = slice(None) if group is None else slice(group, group + 1)
        counts = self.counts[rows].pooled()
        if self.shared is None:
            return Parts(counts)
        blocks = self.shared.reshape(*self.counts.n.shape, *self.counts.n.shape)
        return Parts(counts, blocks[rows, :, rows, :].sum(axis=(0, 2)))

    def cells(self) -> Parts:
        """Every stratum's parts in one long row."""
        counts = self.counts
        flat = Tally(counts.n.ravel(), counts.successes.ravel(), counts.expected.ravel())
        return Parts(flat, self.shared)

    def thinned(self) -> "Evidence":
        """Independent cases that would say as much, part by part."""
        counts = self.counts
        added = 0 if self.shared is None else np.diag(self.shared).reshape(counts.n.shape)
        inflation = 1 + added / np.maximum(counts.variance, CERTAIN)
        return Evidence(replace(counts, inflation=inflation).thinned())


def gather(
    p: np.ndarray, y: np.ndarray, parts: Bins, stratum: np.ndarray, clusters: Clusters | None
) -> tuple[Evidence, Evidence]:
    """Count the cases once, into the parts and into the `SIDES`. Strata are numbered from 0."""
    finest = parts.cut_by(SIDES)
    counted = fast.tally(p, y, finest, stratum, int(stratum.max()) + 1)

    def evidence(bins: Bins) -> Evidence:
        counts = counted.merged(bins.members(finest))
        if clusters is None:
            return Evidence(counts)
        return Evidence(counts, shared_variance(counts, bins.cell(p, stratum), clusters))

    return evidence(parts), evidence(SIDES)

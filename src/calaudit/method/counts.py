"""Counts: how many cases each bin holds, what they stated, and what happened."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .bins import Bins

Z95 = 1.959963984540054  # A 95% interval reaches this many standard errors each way.
CERTAIN = 1e-12  # Stands in for a variance of 0, so that a certainty that fails can be scored.
CHUNK = 32_768


@dataclass(frozen=True)
class Counts:
    """A table of counts. Each field is a column, with an entry for each bin, part or run."""

    n: np.ndarray
    successes: np.ndarray  # How many times the event happened.
    expected: np.ndarray  # The sum of the stated probabilities.
    inflation: np.ndarray | float = 1.0  # How many of the rows are worth one independent case.

    def only(self, chosen: np.ndarray) -> "Counts":
        """Keep the chosen entries."""
        inflation = np.broadcast_to(self.inflation, self.n.shape)[chosen]
        return Counts(self.n[chosen], self.successes[chosen], self.expected[chosen], inflation)

    @property
    def stated(self) -> np.ndarray:
        """The mean stated probability, which need not be the middle of the bin."""
        return np.minimum(self.expected / self.n, 1.0)

    @property
    def observed(self) -> np.ndarray:
        return self.successes / self.n

    @property
    def gap(self) -> np.ndarray:
        return self.observed - self.stated

    @property
    def effective_n(self) -> np.ndarray:
        """The number of independent cases that would tell us as much."""
        return self.n / self.inflation

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and the highest true rate that fit the observed frequency, at 95%."""
        return wilson(self.observed, self.effective_n)


def wilson(observed: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the 95% interval for a frequency that was observed in n cases (Wilson, 1927)."""
    pull = Z95**2 / n
    centre = (observed + pull / 2) / (1 + pull)
    half = np.sqrt(pull * observed * (1 - observed) + pull**2 / 4) / (1 + pull)
    return np.where(observed > 0, centre - half, 0.0), np.where(observed < 1, centre + half, 1.0)


def count_rows(
    p: np.ndarray, y: np.ndarray, bins: Bins, stratum: np.ndarray | None = None, strata: int = 1
) -> Counts:
    """Count the cases. Each field has a row for each stratum, and a column for each bin.

    This is `groupby(["stratum", "bin"]).sum()`, written with `np.bincount` because that is much
    quicker. Every binned statistic in calaudit starts from here.
    """
    size = strata * len(bins)
    outcomes, expected = np.zeros(2 * size, dtype=int), np.zeros(size)
    for rows, slot in _slots(p, bins, stratum):
        expected += np.bincount(slot, weights=p[rows], minlength=size)
        slot *= 2  # Failures are counted in the even places, and successes in the odd ones.
        slot += y[rows]
        outcomes += np.bincount(slot, minlength=2 * size)
    failures, successes = outcomes[::2].reshape(strata, -1), outcomes[1::2].reshape(strata, -1)
    return Counts(failures + successes, successes, expected.reshape(strata, -1))


def stated_extremes(
    p: np.ndarray, bins: Bins, stratum: np.ndarray, strata: int
) -> tuple[np.ndarray, np.ndarray]:
    """Find the lowest and the highest probability that was stated in each bin of each stratum."""
    lowest, highest = np.ones(strata * len(bins)), np.zeros(strata * len(bins))
    for rows, slot in _slots(p, bins, stratum):
        np.minimum.at(lowest, slot, p[rows])
        np.maximum.at(highest, slot, p[rows])
    return lowest.reshape(strata, -1), highest.reshape(strata, -1)


def chunks(rows: int) -> list[slice]:
    """Divide the rows into chunks. Short arrays stay in the processor's cache, which is quick."""
    return [slice(start, start + CHUNK) for start in range(0, rows, CHUNK)]


def _slots(
    p: np.ndarray, bins: Bins, stratum: np.ndarray | None
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield the rows a chunk at a time, with one number for each row's stratum and bin."""
    for rows in chunks(len(p)):
        slot = bins.index(p[rows])
        if stratum is not None:
            slot += np.multiply(stratum[rows], len(bins), dtype=np.intp)
        yield rows, slot

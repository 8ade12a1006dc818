"""Bins: where each stated probability goes, and what each bin holds."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..errors import InputError

BINNINGS = ("fixed", "equal-mass")
MAX_BINS = 100
EDGE = 1e-7  # A value this close below an edge is on it: 0.7, float32 0.7 and 1 - 0.3 agree.
Z95 = 1.959963984540054
CHUNK = 32_768  # Rows counted at a time, so that the working arrays stay in the CPU's cache.


@dataclass(frozen=True)
class Bins:
    """Fixed bins are left-closed. Equal-mass bins are right-closed, so that ties stay low."""

    edges: np.ndarray
    fixed: bool

    @classmethod
    def equal_width(cls, count: int) -> Self:
        return cls(np.arange(count + 1) / count, fixed=True)

    @classmethod
    def equal_mass(cls, ordered: np.ndarray, count: int) -> Self:
        """Cut sorted probabilities as `numpy.array_split` does. Ties can leave fewer bins."""
        tops = np.unique([part[-1] for part in np.array_split(ordered, count) if len(part)])
        return cls(np.concatenate([[0.0], tops[:-1], [1.0]]), fixed=False)

    def __len__(self) -> int:
        return len(self.edges) - 1

    def index(self, p: np.ndarray) -> np.ndarray:
        """The number of the bin that each probability is in."""
        if not self.fixed:
            return np.searchsorted(self.edges[1:-1], p, side="left")
        scaled = p + EDGE
        scaled *= len(self)
        return np.minimum(scaled, len(self) - 1, out=scaled).astype(np.intp)

    def split(self, ordered: np.ndarray) -> list[np.ndarray]:
        """Sorted probabilities as one piece for each bin, found without visiting every row."""
        if self.fixed:
            return np.split(ordered, np.searchsorted(ordered, self.edges[1:-1] - EDGE))
        return np.split(ordered, np.searchsorted(ordered, self.edges[1:-1], side="right"))


def default_count(cases: int) -> int:
    return 10 if cases >= 1000 else 5


def check_bins(count: int | None, binning: str) -> None:
    whole = isinstance(count, int | np.integer) and not isinstance(count, bool)
    if count is not None and not (whole and 1 <= count <= MAX_BINS):
        raise InputError(f"bins must be a whole number from 1 to {MAX_BINS}, not {count!r}.")
    if binning not in BINNINGS:
        raise InputError(f"binning must be {' or '.join(BINNINGS)}, not {binning!r}.")


def make_bins(p: np.ndarray, count: int | None, binning: str) -> Bins:
    check_bins(count, binning)
    count = count or default_count(len(p))
    return Bins.equal_width(count) if binning == "fixed" else Bins.equal_mass(np.sort(p), count)


@dataclass(frozen=True)
class Tally:
    """Three sums for each bin. Every binned statistic comes from these, never from the rows.

    The last axis runs over bins. A first axis, where there is one, runs over strata.
    """

    n: np.ndarray
    successes: np.ndarray
    expected: np.ndarray  # The sum of the stated probabilities.

    def __getitem__(self, key: int | slice | np.ndarray) -> "Tally":
        return Tally(self.n[key], self.successes[key], self.expected[key])

    def pooled(self) -> "Tally":
        """Add up along the first axis: strata into the aggregate, or bins into one run."""
        return Tally(self.n.sum(axis=0), self.successes.sum(axis=0), self.expected.sum(axis=0))

    def filled(self) -> "Tally":
        return self[self.n > 0]

    @property
    def _divisor(self) -> np.ndarray:
        return np.where(self.n > 0, self.n, 1)

    @property
    def stated(self) -> np.ndarray:
        """The mean stated probability, not the midpoint. An empty bin gives 0."""
        return np.minimum(self.expected / self._divisor, 1.0)

    @property
    def observed(self) -> np.ndarray:
        return self.successes / self._divisor

    @property
    def gap(self) -> np.ndarray:
        return self.observed - self.stated

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        return wilson(self.observed, self._divisor)

    def chance(self, draws: int, rng: np.random.Generator) -> np.ndarray:
        """Success counts that a calibrated forecaster might get, one row for each draw."""
        return rng.binomial(self.n, self.stated, size=(draws, *self.n.shape))


def tally(
    p: np.ndarray, y: np.ndarray, bins: Bins, stratum: np.ndarray | None = None, strata: int = 1
) -> Tally:
    """Count every stratum's bins in one pass. The result has shape (strata, bins)."""
    cells = strata * len(bins)
    counts, expected = np.zeros(2 * cells, dtype=np.int64), np.zeros(cells)
    step = max(CHUNK, 4 * cells)
    for start in range(0, len(p), step):
        rows = slice(start, start + step)
        cell = bins.index(p[rows])
        if stratum is not None:
            cell += np.multiply(stratum[rows], len(bins), dtype=np.intp)
        expected += np.bincount(cell, weights=p[rows], minlength=cells)
        cell *= 2  # Failures are counted in the even places, and successes in the odd ones.
        cell += y[rows]
        counts += np.bincount(cell, minlength=2 * cells)
    paired = counts.reshape(strata, -1, 2)
    return Tally(paired.sum(axis=2), paired[:, :, 1], expected.reshape(strata, -1))


def tally_values(p: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, Tally]:
    """The distinct probabilities in order, and a tally with one bin for each."""
    # Floats in [0, 1] sort as their bits do and have one to spare, so y rides along in one sort.
    packed = p.view(np.uint64) << np.uint64(1)
    packed |= y
    packed.sort()
    hits = (packed & np.uint64(1)).view(np.int64)
    packed >>= np.uint64(1)
    ordered = packed.view(np.float64)
    new = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    if new.all():
        return ordered, Tally(np.ones(len(p), dtype=np.int64), hits, ordered)
    starts = np.flatnonzero(new)
    n = np.diff(starts, append=len(p))
    values = ordered[starts]
    return values, Tally(n, np.add.reduceat(hits, starts), n * values)


def wilson(observed: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% score interval for a frequency (Wilson, 1927)."""
    pull = Z95**2 / n
    centre = (observed + pull / 2) / (1 + pull)
    half = np.sqrt(pull * observed * (1 - observed) + pull**2 / 4) / (1 + pull)
    return np.where(observed > 0, centre - half, 0.0), np.where(observed < 1, centre + half, 1.0)

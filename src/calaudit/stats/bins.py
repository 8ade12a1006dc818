"""Bins: where each stated probability goes, and what each bin holds."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from ..errors import InputError
from .margin import Margin

BINNINGS = ("fixed", "equal-mass")
MAX_BINS = 100
EDGE = 1e-7  # A value this close below an edge is on it: 0.7, float32 0.7 and 1 - 0.3 agree.
Z95 = 1.959963984540054
NEAR_ZERO = np.array([0.002, 0.005, 0.01, 0.02, 0.05, 0.1])  # Where the margin narrows fast.
NARROWEST = 0.02  # A very tight margin does not cut a wide bin finer than this.
CERTAIN = 1e-12  # Stands in for a variance of 0, so that a certainty that fails can be scored.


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

    @property
    def starts(self) -> np.ndarray:
        """The smallest probability that each bin but the first would take."""
        inner = self.edges[1:-1]
        return inner - EDGE if self.fixed else np.nextafter(inner, 2)

    def index(self, p: np.ndarray) -> np.ndarray:
        """The number of the bin that each probability is in."""
        return np.searchsorted(self.starts, p, side="right")

    def cell(self, p: np.ndarray, stratum: np.ndarray | int) -> np.ndarray:
        """Each case's place in a table with a row for each stratum and a column for each bin."""
        return np.asarray(stratum, dtype=np.intp) * len(self) + self.index(p)

    def parts(self, margin: Margin) -> "Bins":
        """The bins cut into parts, none much wider than its own margin."""
        cuts = np.concatenate([NEAR_ZERO, 1 - NEAR_ZERO]).round(6)
        fresh = np.abs(cuts[:, np.newaxis] - self.edges).min(axis=1) > EDGE
        coarse = np.sort(np.concatenate([self.edges, cuts[fresh]]))
        edges = [0.0]
        for lower, upper in pairwise(coarse):
            middle, width = (lower + upper) / 2, upper - lower
            allowed = max(float(margin.high(middle) - margin.low(middle)), EDGE)
            most = max(4, round(width / NARROWEST))
            pieces = min(max(1, round(width / allowed)), most)
            edges += [*np.linspace(lower, upper, pieces + 1)[1:-1].round(9), upper]
        return Bins(np.array(edges), self.fixed)

    def cut_by(self, other: "Bins") -> "Bins":
        """The bins cut again wherever one of the other's starts."""
        tops = np.nextafter(np.union1d(self.starts, other.starts), -1)
        return Bins(np.concatenate([[0.0], tops, [1.0]]), fixed=False)

    def members(self, parts: "Bins") -> np.ndarray:
        """A table with a row for each bin and a column for each part: 1 where it is the bin's."""
        owner = np.searchsorted(self.starts, parts.starts, side="right")
        return (np.append(0, owner) == np.arange(len(self))[:, np.newaxis]).astype(int)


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
    inflation: np.ndarray | float = 1.0  # By how much clusters multiply each bin's variance.

    def __getitem__(self, key: int | slice | np.ndarray) -> "Tally":
        inflation = np.broadcast_to(self.inflation, self.n.shape)[key]
        return Tally(self.n[key], self.successes[key], self.expected[key], inflation)

    def pooled(self) -> "Tally":
        """Add up along the first axis: strata into the aggregate, or bins into one run."""
        return Tally(self.n.sum(axis=0), self.successes.sum(axis=0), self.expected.sum(axis=0))

    def merged(self, members: np.ndarray) -> "Tally":
        """Add parts up into bins or runs. Each row of `members` has a 1 for each of its parts."""
        return Tally(self.n @ members.T, self.successes @ members.T, self.expected @ members.T)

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
    def variance(self) -> np.ndarray:
        """Of the number of successes, for calibrated and independent rows."""
        return self.n * np.maximum(self.stated * (1 - self.stated), CERTAIN)

    @property
    def effective(self) -> np.ndarray:
        """How many independent cases would say as much."""
        return self._divisor / self.inflation

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        return wilson(self.observed, self.effective)

    def thinned(self) -> "Tally":
        """The same frequencies, in the effective number of cases."""
        n = np.where(self.n > 0, np.round(self.effective), 0).astype(int)
        return Tally(n, n * self.observed, n * self.stated)

    def chance(self, draws: int, rng: np.random.Generator) -> np.ndarray:
        """Success counts that a calibrated forecaster might get, one row for each draw."""
        return rng.binomial(self.n, self.stated, size=(draws, *self.n.shape))


def tally(
    p: np.ndarray, y: np.ndarray, bins: Bins, stratum: np.ndarray | int = 0, strata: int = 1
) -> Tally:
    """Count every stratum's bins. The result has shape (strata, bins)."""
    cell = bins.cell(p, stratum)

    def total(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(cell, values, strata * len(bins)).reshape(strata, -1)

    return Tally(n=total(None), successes=total(y).astype(int), expected=total(p))


def wilson(observed: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% score interval for a frequency (Wilson, 1927)."""
    pull = Z95**2 / n
    centre = (observed + pull / 2) / (1 + pull)
    half = np.sqrt(pull * observed * (1 - observed) + pull**2 / 4) / (1 + pull)
    return np.where(observed > 0, centre - half, 0.0), np.where(observed < 1, centre + half, 1.0)

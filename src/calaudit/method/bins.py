"""Bins: the stretches of the scale from 0 to 1 into which stated probabilities are sorted."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .margin import Margin

BINNINGS = ("fixed", "equal-mass")
MAX_BINS = 100
EDGE = 1e-7  # A value this close below an edge is on it: 0.7, float32 0.7 and 1 - 0.3 agree.
NEAR_ZERO = np.array([0.002, 0.005, 0.01, 0.02, 0.05, 0.1])  # Here the margin narrows fast.
NARROWEST = 0.02  # A very tight margin does not cut a wide bin finer than this.
STEPS = 4000  # See `Bins.index`.


@dataclass(frozen=True)
class Bins:
    """Bins that lie between the `edges`, which run from 0 to 1.

    With fixed bins, a probability on an edge belongs to the bin above it. With equal-mass bins,
    it belongs to the bin below.
    """

    edges: np.ndarray
    fixed: bool

    @classmethod
    def equal_width(cls, count: int) -> Self:
        return cls(np.arange(count + 1) / count, fixed=True)

    @classmethod
    def equal_mass(cls, ordered: np.ndarray, count: int) -> Self:
        """Cut sorted probabilities into equal shares. Tied values can leave fewer bins."""
        tops = np.unique([share[-1] for share in np.array_split(ordered, count) if len(share)])
        return cls(np.concatenate([[0.0], tops[:-1], [1.0]]), fixed=False)

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def starts(self) -> np.ndarray:
        """The smallest probability that each bin but the first would take."""
        inner = self.edges[1:-1]
        return inner - EDGE if self.fixed else np.nextafter(inner, 2)

    def index(self, p: np.ndarray) -> np.ndarray:
        """Give the number of the bin that each probability is in, counting from 0.

        A search for each of a million probabilities is slow. So the scale is divided into small
        steps whose bins are known, and only a probability in a step with an edge is searched for.
        """
        found = self._bin_of_step.take(((p + EDGE) * STEPS).astype(np.intp))
        unsure = np.flatnonzero(found < 0)
        found[unsure] = np.searchsorted(self.starts, p[unsure], side="right")
        return found

    @cached_property
    def _bin_of_step(self) -> np.ndarray:
        ends = np.arange(STEPS + 2) / STEPS - EDGE
        at_start = np.searchsorted(self.starts, ends[:-1] + 1e-13)
        at_end = np.searchsorted(self.starts, ends[1:] - 1e-13)
        return np.where(at_start == at_end, at_start, -1)

    def cut_at(self, cuts: ArrayLike) -> "Bins":
        """Add these edges, leaving out any that are there already."""
        new = [cut for cut in np.asarray(cuts) if np.abs(self.edges - cut).min() > EDGE / 2]
        return Bins(np.sort(np.concatenate([self.edges, new])), self.fixed)

    def narrowed(self, margin: Margin) -> "Bins":
        """Cut the bins until no piece is much wider than the margin at its middle.

        With the default margin, this only cuts at 0.2%, 0.5%, 1%, 2%, 5% and 10%, and at the same
        distances from 100%.
        """
        bins = self.cut_at([*NEAR_ZERO, *(1 - NEAR_ZERO).round(6)])
        cuts: list[float] = []
        for lower, upper in pairwise(bins.edges):
            middle, width = (lower + upper) / 2, upper - lower
            allowed = max(float(margin.high(middle) - margin.low(middle)), EDGE)
            most = max(4, round(width / NARROWEST))
            pieces = min(round(width / allowed), most)
            cuts += [round(lower + width * piece / pieces, 9) for piece in range(1, pieces)]
        return bins.cut_at(cuts)

    def parts(self, margin: Margin) -> "Bins":
        """Cut the bins into parts, so that errors at unlike probabilities do not cancel.

        The cut at 50% keeps the two sides of one contest apart. Forecasts of exactly 0% and of
        exactly 100% have no margin at all, so each of them is a part by itself.
        """
        return self.narrowed(margin).cut_at([2 * EDGE, 0.5, 1 - EDGE])


def default_count(cases: int) -> int:
    return 10 if cases >= 1000 else 5


def make_bins(p: np.ndarray, count: int | None, binning: str) -> Bins:
    """Make the bins that a user asked for. With no count, the number of cases decides it."""
    whole = isinstance(count, int | np.integer) and not isinstance(count, bool)
    if count is not None and not (whole and 1 <= count <= MAX_BINS):
        raise InputError(f"bins must be a whole number from 1 to {MAX_BINS}, not {count!r}.")
    if binning not in BINNINGS:
        raise InputError(f"binning must be {' or '.join(BINNINGS)}, not {binning!r}.")
    count = count or default_count(len(p))
    return Bins.equal_width(count) if binning == "fixed" else Bins.equal_mass(np.sort(p), count)

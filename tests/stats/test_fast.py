"""The quick counts against the plain ones."""

from functools import reduce

import numpy as np
import pytest
from pytest import approx

from calaudit.stats import bins as plain
from calaudit.stats import fast
from calaudit.stats.bins import Bins
from calaudit.stats.margin import Margin

RNG = np.random.default_rng(0)
P = np.concatenate([RNG.beta(0.4, 0.4, 40_000), RNG.random(30_000).round(2), [0, 1, 0.002, 0.998]])
Y, STRATUM = RNG.random(len(P)) < P, RNG.integers(3, size=len(P)).astype(np.int8)
BINS = [Bins.equal_width(10), Bins.equal_width(7), Bins.equal_mass(np.sort(P), 15)]


def same(ours, theirs):
    assert (ours.n == theirs.n).all() and (ours.successes == theirs.successes).all()
    assert ours.expected == approx(theirs.expected)


@pytest.mark.parametrize("bins", [*BINS, *(bins.parts(Margin()) for bins in BINS)])
def test_tallies(bins):
    same(fast.tally(P, Y, bins, STRATUM, 3), plain.tally(P, Y, bins, STRATUM, 3))
    same(fast.tally_sorted(np.sort(P), np.sort(P[Y]), bins), plain.tally(P, Y, bins)[0])


@pytest.mark.parametrize("bins", BINS)
def test_finer_cuts_add_up_to_the_bins_that_they_came_from(bins):
    finest = reduce(Bins.cut_by, BINS)
    same(plain.tally(P, Y, finest).merged(bins.members(finest)), plain.tally(P, Y, bins))


def test_the_tally_of_distinct_values():
    values, counts = fast.tally_values(P, Y)
    distinct, place, n = np.unique(P, return_inverse=True, return_counts=True)
    assert (values == distinct).all()
    same(counts, plain.Tally(n, np.bincount(place, Y), n * distinct))

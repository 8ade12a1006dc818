"""The margin, and the parts into which it cuts the bins."""

import numpy as np
import pytest
from calaudit.stats.bins import Bins
from pytest import approx

from calaudit.method.margin import Margin


@pytest.mark.parametrize(
    ("stated", "low", "high"),
    [(0.06, 0.03, 0.12), (0.5, 0.4, 0.6), (0.15, 0.075, 0.25), (0.97, 0.94, 0.985), (0, 0, 0)],
)
def test_by_hand(stated, low, high):
    assert (Margin().low(stated), Margin().high(stated)) == approx((low, high))


def test_the_margin_treats_an_event_and_its_opposite_alike():
    stated, margin = np.random.default_rng(0).random(500), Margin(0.07, 1.5)
    assert margin.low(stated) == approx(1 - margin.high(1 - stated))


@pytest.mark.parametrize("count", [5, 10])
def test_by_default_only_the_end_bins_are_cut(count):
    bins, cuts = Bins.equal_width(count), {0.002, 0.005, 0.01, 0.02, 0.05, 0.1}
    wanted = {*bins.edges, *cuts, *(round(1 - cut, 3) for cut in cuts)}
    assert list(bins.parts(Margin()).edges) == approx(sorted(wanted))


@pytest.mark.parametrize("seed", range(20))
def test_parts_nest_in_their_bins_and_fit_their_margins(seed):
    rng = np.random.default_rng(seed)
    p, count = rng.beta(0.5, 1, 400).round(3), int(rng.integers(1, 30))
    bins = Bins.equal_width(count) if seed % 2 else Bins.equal_mass(np.sort(p), count)
    margin = Margin(rng.uniform(0.02, 0.3), rng.uniform(1.5, 4))
    parts = bins.parts(margin)
    assert list(bins.members(parts).argmax(axis=0)[parts.index(p)]) == list(bins.index(p))
    middle = (parts.edges[1:] + parts.edges[:-1]) / 2
    fits = np.diff(parts.edges) < 2 * (margin.high(middle) - margin.low(middle))
    assert fits[1:-1].all()  # At 0 and 1 the margin has no width.

"""The margin, and the parts into which it cuts the bins."""

import numpy as np
import pytest
from pytest import approx

from calaudit.method.bins import Bins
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
    assert list(bins.narrowed(Margin()).edges) == approx(sorted(wanted))


@pytest.mark.parametrize("seed", range(10))
def test_parts_nest_in_their_bins_and_fit_their_margins(seed):
    rng = np.random.default_rng(seed)
    p, count = rng.beta(0.5, 1, 400).round(3), int(rng.integers(1, 30))
    bins = Bins.equal_width(count) if seed % 2 else Bins.equal_mass(np.sort(p), count)
    margin = Margin(rng.uniform(0.02, 0.3), rng.uniform(1.5, 4))
    pairs = set(zip(bins.parts(margin).index(p), bins.index(p), strict=True))
    assert len(pairs) == len({part for part, _ in pairs})
    parts = bins.narrowed(margin)
    middle = (parts.edges[1:] + parts.edges[:-1]) / 2
    fits = np.diff(parts.edges) < 2 * (margin.high(middle) - margin.low(middle))
    assert fits[1:-1].all()  # At 0 and 1 the margin has no width.


@pytest.mark.parametrize("count", [1, 7, 10, 100])
def test_every_probability_lands_in_the_bin_that_a_plain_search_gives(count):
    rng = np.random.default_rng(count)
    p = np.concatenate([rng.beta(0.3, 0.3, 5000), rng.random(5000).round(3), [0, 1, 1e-9]])
    for bins in Bins.equal_width(count), Bins.equal_mass(np.sort(p), count):
        for cut in bins, bins.parts(Margin()):
            assert (cut.index(p) == np.searchsorted(cut.starts, p, side="right")).all()

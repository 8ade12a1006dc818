"""The verdicts and the misses of archives that are small enough to judge by hand."""

import numpy as np
import pytest
from pytest import approx
from support import archive

import calaudit


def spans(ranges):
    return [(r.lower, r.upper) for r in ranges]


@pytest.mark.parametrize(
    ("stated", "n", "successes", "verdict"),
    [
        (0.5, 400, 210, "supported"),
        (0.5, 20, 10, "undecided"),  # On the diagonal, but thin.
        (0.5, 10, 7, "undecided"),  # Off it, but within chance.
        (0.5, 400, 280, "contradicted"),
        (0.5, 2000, 1180, "undecided"),  # Beyond chance, but not beyond the margin.
        (0.01, 1000, 90, "contradicted"),  # Within ten points, but not within a factor of 2.
        (0.09, 10_000, 0, "contradicted"),
        (0.91, 10_000, 10_000, "contradicted"),
        (0.06, 200, 3, "contradicted"),  # The worked example in docs/method.md.
        (0.06, 2000, 100, "supported"),
        (0.0, 5, 1, "contradicted"),
        (1.0, 5000, 5000, "undecided"),
    ],
)
def test_one_bin(stated, n, successes, verdict):
    result = calaudit.audit(archive(("a", stated, n, successes)))
    assert list(result.view.aggregate.bins.verdict) == [verdict]


def test_the_factor_is_an_option_and_each_bin_shows_its_margin():
    cases = archive(("a", 0.06, 20_000, 500))
    strict, loose = (calaudit.audit(cases, factor=f).view.table.iloc[0] for f in (2, 3))
    assert (strict.verdict, loose.verdict) == ("contradicted", "supported")
    assert (loose.allowed_low, loose.allowed_high) == approx((0.02, 0.16))


def test_misses_that_cancel_inside_a_bin_are_found():
    view = calaudit.audit(archive(("a", 0.001, 5000, 400), ("a", 0.08, 5000, 5))).view
    assert view.table.gap[0] == approx(0) and view.table.verdict[0] == "contradicted"
    assert spans(view.domain.contradicted) == [(0, 0.002), (0.05, 0.1)]
    assert [r.gap for r in view.domain.contradicted] == approx([0.079, -0.079])
    assert not view.domain.supported


def test_a_certain_miss_within_the_margin_is_reported_and_promises_nothing():
    view = calaudit.audit(archive(("a", 0.748, 1588, 1061))).view
    miss = view.domain.misses[0]
    assert (miss.kind, miss.lower, miss.upper, miss.n) == ("range", 0.7, 0.8, 1588)
    assert (miss.gap, miss.low, miss.high) == approx((-0.0799, -0.1034, -0.0571), abs=1e-4)
    assert not miss.contradicted and np.isnan(view.table.more_cases[0])


def test_thin_neighbours_are_contradicted_together_but_not_across_a_supported_bin():
    low, high = ("a", 0.3, 30, 14), ("a", 0.7, 30, 26)
    (run,) = calaudit.audit(archive(low, ("a", 0.5, 30, 20), high)).view.domain.contradicted
    assert (run.lower, run.upper, run.n, run.gap) == approx((0.2, 0.8, 90, 1 / 6))
    far = ("a", 0.3, 200, 160), ("a", 0.5, 110, 55), ("a", 0.7, 200, 200)
    assert list(calaudit.audit(archive(*far)).view.table.verdict) == [
        "contradicted", "supported", "contradicted",
    ]  # fmt: skip


def test_a_bin_that_is_nearly_right_does_not_inherit_its_neighbours_verdict():
    view = calaudit.audit(archive(("a", 0.5, 60, 42), ("a", 0.7, 40, 29), ("a", 0.3, 60, 32))).view
    assert list(view.table.verdict) == ["contradicted", "contradicted", "undecided"]


def test_many_thin_strata_do_not_hide_a_miss_that_they_share():
    result = calaudit.audit(archive(*[(f"s{s}", 0.7, 10, 5) for s in range(30)]), by="condition")
    assert not result.view.domain.contradicted
    assert result.headline.startswith("Do not believe 60–80% with the conditions pooled.")


def test_a_contrast_by_hand():
    """The gaps are +0.06 and -0.06, each with a variance of 0.25 / 400."""
    cases = archive(("dry", 0.5, 400, 224), ("wet", 0.5, 400, 176))
    (miss,) = calaudit.audit(cases, by="condition").view.domain.misses
    assert (miss.kind, miss.stratum) == ("contrast", "wet")
    assert (miss.gap, miss.low, miss.high) == approx((-0.12, -0.1893, -0.0507), abs=1e-4)


def test_confidence_by_hand():
    """The favoured side was given 80% and came true 144 + 144 times in 400."""
    miss = calaudit.audit(archive(("a", 0.2, 200, 56), ("a", 0.8, 200, 144))).view.domain.misses[0]
    assert (miss.kind, miss.n) == ("confidence", 400)
    assert (miss.stated, miss.observed, miss.gap) == approx((0.8, 0.72, -0.08))


def test_more_cases_is_the_number_that_would_settle_it():
    (found,) = calaudit.audit(archive(("a", 0.5, 20, 10))).view.domain.undecided
    assert found.possible_error == approx(0.2007, abs=1e-4)
    assert found.more_cases == approx(93 - 20, abs=4)  # 1.96² (0.25 / 0.1² - 1) is 92.2.


def test_mixture_by_hand():
    cells = [("dry", 0.5, 300, 180), ("wet", 0.5, 100, 20)]
    result = calaudit.audit(archive(*cells), by="condition")
    assert result.view.remix("wet", 0.75).observed[0] == approx(0.25 * 0.6 + 0.75 * 0.2)
    assert result.view.domain.mixture["wet"].safe == approx((0, 0.5))
    three = calaudit.audit(archive(*cells, ("snow", 0.5, 100, 50)), by="condition")
    assert {part.safe for part in three.view.domain.mixture.values()} == {None}


@pytest.mark.parametrize("seed", range(25))
def test_the_ranges_tile_the_scale_and_obey_the_rule(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([30, 300, 3000]))
    p = rng.beta(*rng.uniform(0.2, 3, 2), n).round(rng.integers(1, 4))
    y, by = rng.random(n) < p ** rng.uniform(0.4, 2), rng.choice(["a", "b"], n)
    options = {"bins": int(rng.integers(1, 40)), "binning": ["fixed", "equal-mass"][seed % 2]}
    result = calaudit.audit(probability=p, outcome=y, by=by, **options)
    domain, margin = result.view.domain, result.view.margin
    said = np.array(domain.verdict(probability=p, by=by))
    for label in "ab":
        own = sorted(
            spans(r for some in domain.ranges.values() for r in some if r.stratum == label)
        )
        assert [0, *(upper for _, upper in own)] == [*(lower for lower, _ in own), 1]
    for word, ranges in domain.ranges.items():
        assert (said == word).sum() == sum(r.n for r in ranges)
    for found in domain.contradicted:
        assert not margin.low(found.stated) <= found.observed <= margin.high(found.stated)
    assert all(miss.low <= miss.gap <= miss.high for miss in domain.misses)
    assert result.headline.count(". ") <= 2


def test_thin_strata_cannot_hide_a_shared_miss_inside_a_supported_bin():
    shared = [(name, 0.001, 800, 3) for name in "abc"]
    others = [("d", 0.001, 800, 1), *((name, 0.08, 800, 64) for name in "abcd")]
    domain = calaudit.audit(archive(*shared, *others), by="condition", bins=10).view.domain
    assert not domain.contradicted and domain.pooled["contradicted"][0].upper == 0.002
    found = domain.verdict(probability=[0.001] * 4, by=list("abcd"))
    assert found == ["undecided", "undecided", "undecided", "supported"]

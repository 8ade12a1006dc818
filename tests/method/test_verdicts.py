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
    assert spans(view.domain.contradicted) == [(0.001, 0.001), (0.08, 0.08)]
    assert [r.gap for r in view.domain.contradicted] == approx([0.079, -0.079])
    assert not view.domain.supported


def test_a_certain_miss_within_the_margin_is_reported_and_promises_nothing():
    view = calaudit.audit(archive(("a", 0.748, 1588, 1061))).view
    lean, miss = view.domain.misses
    assert (lean.kind, lean.rank, miss.kind, miss.rank) == ("lean", 1, "range", 2)
    assert (miss.lower, miss.upper, miss.n) == (0.748, 0.748, 1588)
    assert (miss.gap, miss.low, miss.high) == approx((-0.0799, -0.1034, -0.0571), abs=1e-4)
    assert not miss.contradicted and np.isnan(view.table.more_cases[0])


def test_thin_neighbours_are_contradicted_together_but_not_across_a_supported_bin():
    low, high = ("a", 0.3, 30, 14), ("a", 0.7, 30, 26)
    (run,) = calaudit.audit(archive(low, ("a", 0.5, 30, 20), high)).view.domain.contradicted
    assert (run.lower, run.upper, run.n, run.gap) == approx((0.3, 0.7, 90, 1 / 6))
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
    assert spans(result.view.domain.pooled["contradicted"]) == [(0.7, 0.7)]
    assert (
        "Do not believe\n  Forecasts of 70%, taking every condition together." in result.statement
    )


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


@pytest.mark.parametrize("seed", range(12))
def test_every_range_runs_between_stated_probabilities_and_obeys_the_rule(seed):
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
    for found in domain.supported + domain.contradicted + domain.undecided:
        own = (by == found.stratum) & (found.lower <= p) & (p <= found.upper)
        assert (p[own].min(), p[own].max(), own.sum()) == (found.lower, found.upper, found.n)
        assert (p[own].mean(), y[own].mean()) == approx((found.stated, found.observed))
    assert all(found.lower > 0 and found.upper < 1 for found in domain.supported)
    for found in domain.contradicted:
        assert not margin.low(found.stated) <= found.observed <= margin.high(found.stated)
    assert all(miss.low <= miss.gap <= miss.high for miss in domain.misses)
    assert result.headline.count(". ") <= 2


def test_thin_strata_cannot_hide_a_shared_miss_inside_a_supported_bin():
    shared = [(name, 0.001, 800, 3) for name in "abc"]
    others = [("d", 0.001, 800, 1), *((name, 0.08, 800, 64) for name in "abcd")]
    domain = calaudit.audit(archive(*shared, *others), by="condition", bins=10).view.domain
    assert not domain.contradicted and domain.pooled["contradicted"][0].upper == 0.001
    found = domain.verdict(probability=[0.001] * 4, by=list("abcd"))
    assert found == ["undecided", "undecided", "undecided", "undecided"]
    assert domain.verdict(probability=[0.08] * 4, by=list("abcd")) == ["supported"] * 4


def domain_of(*cells, **options):
    return calaudit.audit(archive(*(("a", *cell) for cell in cells)), **options).view.domain


def test_support_reaches_no_further_than_the_stated_probabilities():
    domain = domain_of((0.6, 150, 90), (0.7, 150, 105))
    assert spans(domain.supported) == [(0.6, 0.7)]
    asked = [0.59, 0.6, 0.65, np.float32(0.7), 1 - 0.3, 0.71]
    assert domain.verdict(probability=asked) == ["no evidence", *["supported"] * 4, "no evidence"]


def test_a_thin_part_shares_its_bins_support_only_if_it_is_like_the_bin_and_came_out_well():
    """The bin's mean is about 15%, whose margin is 7.5–25%."""

    def verdict(stated, successes):
        domain = domain_of((0.15, 900, 135), (stated, 20, successes))
        return domain.verdict(probability=stated)[0]

    assert verdict(0.09, 2) == "supported"
    assert verdict(0.06, 1) == "undecided"  # 6% is unlike the bin.
    assert verdict(0.09, 4) == "undecided"  # It happened 20% of the time, and 9% allows 18%.


def test_a_part_can_earn_support_in_a_bin_that_is_contradicted():
    domain = domain_of((0.45, 400, 180), (0.55, 400, 320))
    assert (spans(domain.supported), spans(domain.contradicted)) == ([(0.45, 0.45)], [(0.55, 0.55)])


@pytest.mark.parametrize(("certain", "near"), [(0.0, 0.001), (1.0, 0.999)])
def test_a_stated_certainty_is_not_supported_along_with_its_neighbours(certain, near):
    domain = domain_of((certain, 100, 100 * certain), (near, 30_000, round(30_000 * near)))
    assert domain.verdict(probability=[certain, near]) == ["undecided", "supported"]


def test_ranges_join_only_where_no_cases_are_missing_between_them():
    joined = domain_of((0.25, 200, 50), (0.5, 200, 100), (0.75, 200, 150))
    assert spans(joined.supported) == [(0.25, 0.75)]
    assert len(domain_of((0.25, 200, 50), (0.75, 200, 150)).supported) == 2
    assert len(domain_of((0.25, 20, 5), (0.75, 20, 15)).undecided) == 2
    assert len(domain_of((0.25, 100, 60), (0.65, 100, 99)).contradicted) == 2
    tail = domain_of((0.005, 8000, 40), (0.15, 1000, 150))
    assert tail.verdict(probability=[0.005, 0.03, 0.15]) == [
        "supported",
        "no evidence",
        "supported",
    ]


def test_ranges_that_miss_in_opposite_directions_stay_apart():
    domain = domain_of((0.42, 100, 65), (0.58, 100, 35))
    assert [found.gap for found in domain.contradicted] == approx([0.23, -0.23])


def test_bad_neighbours_do_not_condemn_a_good_part_in_their_own_bin():
    """The part at 3% has the interval 2.1–4.3%, inside its margin of 1.5–6%."""
    domain = domain_of((0.015, 1000, 200), (0.03, 1000, 30), (0.07, 1000, 400))
    assert spans(domain.supported) == [(0.03, 0.03)] and len(domain.contradicted) == 2


def test_bad_neighbours_do_not_condemn_a_good_bin_whose_halves_are_thin():
    cells = (0.3, 200, 160), (0.45, 60, 27), (0.55, 60, 33), (0.7, 200, 200)
    assert spans(domain_of(*cells).supported) == [(0.45, 0.55)]


def test_the_interval_of_a_miss_leaves_out_the_variance_that_the_forecasts_explain():
    """The outcomes have variance 0.55 × 0.45, but the forecasts leave only 0.09 of it unexplained.

    So the 2,000 cases count as 5,500, and the interval is 1.96 × √(0.2475 / 5,500) each way.
    """
    lean = domain_of((0.1, 1000, 150), (0.9, 1000, 950)).misses[0]
    assert (lean.kind, lean.gap) == ("lean", approx(0.05))
    assert (lean.high - lean.low) / 2 == approx(0.01315, abs=1e-4)


def test_forecasts_of_exactly_a_half_favour_neither_side():
    for middle in [(0.5, 300, 120)], [(0.5, 300, 120), (0.55, 100, 55)]:
        miss = domain_of((0.2, 200, 70), *middle, (0.8, 200, 130)).misses[0]
        n, given, came_true = (400, 320, 260) if len(middle) == 1 else (500, 375, 315)
        assert (miss.kind, miss.n) == ("confidence", n)
        assert (miss.stated, miss.observed) == approx((given / n, came_true / n))


def test_the_miss_worked_in_the_manual():
    domain = domain_of((0.3, 30, 14), (0.5, 30, 20), (0.7, 30, 26))
    assert [(miss.kind, miss.cost) for miss in domain.misses] == [
        ("lean", approx(3.75)),
        ("range", approx(2.5)),
    ]


def test_a_contradicted_range_does_not_end_in_a_part_that_is_inside_its_margin():
    """The two bins together are the strongest run, but 60% is just inside the margin of 50%."""
    assert spans(domain_of((0.3, 100, 50), (0.5, 100, 60)).contradicted) == [(0.3, 0.3)]
    assert spans(domain_of((0.5, 100, 40), (0.7, 100, 50)).contradicted) == [(0.7, 0.7)]

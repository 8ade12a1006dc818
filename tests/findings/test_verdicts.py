"""The verdicts, their error rates, the mixture and the statement."""

import numpy as np
import pandas as pd
import pytest
from error_rates import FAULTS, SHAPES, false_alarms, power
from pytest import approx

import calaudit
from calaudit.synthetic import forecaster


def archive(*cells):
    """Each cell is (condition, stated, cases, successes)."""
    rows = [(c, p, int(i < k)) for c, p, n, k in cells for i in range(n)]
    return pd.DataFrame(rows, columns=["condition", "probability", "outcome"])


def paragraphs(result):
    return dict(result.view.domain.paragraphs)


@pytest.mark.parametrize(
    ("stated", "n", "successes", "verdict"),
    [
        (0.5, 400, 210, "supported"),
        (0.5, 20, 10, "undecided"),  # On the diagonal, but thin.
        (0.5, 10, 7, "undecided"),  # Off it, but within chance.
        (0.5, 400, 280, "contradicted"),
        (0.5, 2000, 1180, "undecided"),  # Beyond chance, but not beyond the margin.
        (0.01, 1000, 90, "contradicted"),  # The cap on the margin.
        (0.0, 5, 1, "contradicted"),
        (1.0, 5000, 5000, "undecided"),
    ],
)
def test_one_bin(stated, n, successes, verdict):
    result = calaudit.audit(archive(("a", stated, n, successes)))
    assert list(result.view.aggregate.bins.verdict) == [verdict]


def test_thin_neighbours_are_contradicted_together_but_not_across_a_supported_bin():
    low, high = ("a", 0.3, 30, 14), ("a", 0.7, 30, 26)
    (run,) = calaudit.audit(archive(low, ("a", 0.5, 30, 20), high)).view.domain.contradicted
    assert (run.lower, run.upper, run.n, run.gap) == approx((0.2, 0.8, 90, 1 / 6))
    assert not calaudit.audit(archive(low, ("a", 0.5, 400, 200), high)).view.domain.contradicted


def test_many_thin_strata_do_not_hide_a_miss_that_they_share():
    result = calaudit.audit(archive(*[(f"s{s}", 0.7, 10, 5) for s in range(30)]), by="condition")
    assert not result.view.domain.contradicted
    assert "Pooled, probabilities of 60–80% are too high" in result.statement


def test_a_calibrated_forecaster_is_contradicted_in_at_most_one_audit_in_twenty():
    designs = [(50, 1), (400, 2), (300, 8)]
    rates = [
        false_alarms(shape, *design, audits=150, seed=seed)
        for seed, shape in enumerate(SHAPES)
        for design in designs
    ]
    assert 0.015 < np.mean(rates) <= 0.05
    assert max(rates) < 0.1  # Three standard errors above 5%, for 150 audits.


@pytest.mark.parametrize("fault", FAULTS)
def test_real_faults_are_found(fault):
    assert power(fault, audits=600) >= (0.70 if "logit" in fault else 0.75)


def test_the_limit_covers_several_outcomes_together():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(120):
        frame = pd.DataFrame(rng.dirichlet([2, 2, 2], 200), columns=list("ABC"))
        frame["outcome"] = np.array(list("ABC"))[rng.multinomial(1, frame).argmax(axis=1)]
        views = calaudit.audit(frame, classes="A,B,C", probability="A,B,C").views.values()
        alarms += any(view.domain.contradicted for view in views)
    assert alarms <= 6


def test_more_cases_is_the_number_that_would_settle_it():
    (found,) = calaudit.audit(archive(("a", 0.5, 20, 10))).view.domain.undecided
    assert found.possible_error == approx(0.2007, abs=1e-4)
    assert found.more_cases == approx(93 - 20, abs=4)  # 1.96² (0.25 / 0.1² - 1) is 92.2.


def test_mixture_by_hand():
    result = calaudit.audit(archive(("dry", 0.5, 300, 180), ("wet", 0.5, 100, 20)), by="condition")
    assert result.view.remix("wet", 0.75).observed[0] == approx(0.25 * 0.6 + 0.75 * 0.2)
    assert result.view.domain.mixture["wet"].safe == approx((0, 0.5))
    assert "dry 75% and wet 25%" in result.statement


def test_statement_names_what_it_must():
    cells = [
        ("dry", 0.5, 300, 210),
        ("wet", 0.5, 300, 90),
        ("dry", 0.9, 300, 270),
        ("wet", 0.9, 9, 8),
    ]
    options = {"by": "condition", "levels": ["dry", "wet", "snow"], "limits": "One car only."}
    said = paragraphs(calaudit.audit(archive(*cells), event="a podium", **options))
    assert "“a podium”" in said["Scope"]
    assert said["Where to believe"].endswith("at 80–100% when condition is dry.")
    assert (
        "40–60% are too low when condition is dry: stated 50%, happened 70%"
        in said["Where not to believe"]
    )
    assert "80–100% when condition is wet" in said["Undecided"]
    assert "0–100% when condition is snow" in said["No evidence"]
    assert "cancel" in said["The aggregate"]
    assert "more at 80–100% when condition is wet" in said["To widen use"]
    for limit in (
        "independent",
        "Only the split",
        "not the future",
        "exploratory",
        "One car only.",
    ):
        assert limit in said["Limits"]


def test_a_small_log_still_learns_something():
    assert calaudit.audit(forecaster(49)).statement.startswith("Too few cases")
    assert calaudit.audit(forecaster(50)).statement.startswith("Scope")
    assert (
        "look overconfident" in paragraphs(calaudit.audit(forecaster(250, confidence=3)))["Overall"]
    )
    assert (
        "look underconfident"
        in paragraphs(calaudit.audit(forecaster(250, confidence=0.2)))["Overall"]
    )
    assert "look too high" in paragraphs(calaudit.audit(forecaster(250, lean=1)))["Overall"]


def test_the_base_rate_is_calibrated_and_has_no_resolution():
    result = calaudit.audit(archive(("a", 0.3, 500, 150)))
    assert "calibrated on average, but have no resolution" in result.statement
    assert not result.view.summary.has_resolution
    assert calaudit.audit(forecaster(500)).view.summary.has_resolution

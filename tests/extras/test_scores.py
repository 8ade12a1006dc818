"""The scores and their intervals, against scikit-learn and hand calculations."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import brier_score_loss, log_loss
from support import archive, arrays

import calaudit
from calaudit.extras.scores import skill
from calaudit.synthetic import forecaster


@pytest.mark.parametrize("seed", [0, 3, 7])
def test_scores_and_their_identities(seed):
    made = forecaster(30 + 150 * seed, confidence=1 + seed / 4, seed=seed)
    view = calaudit.audit(made, reference="market").view
    m, brier = view.aggregate.metrics, brier_score_loss(made.outcome, made.probability)
    assert m["brier"] == approx(brier)
    assert m["log_loss"] == approx(log_loss(made.outcome, made.probability))
    assert m["bss"] == approx(1 - brier / brier_score_loss(made.outcome, made.market))
    assert m["ece"] <= m["rmsce"] <= m["mce"]
    shuffled = calaudit.audit(made.sample(frac=1, random_state=seed), reference="market")
    assert shuffled.view.aggregate.metrics == approx(m)
    for choice in view.sensitivity:
        given = {"probability": made.probability, "outcome": made.outcome}
        table = calaudit.reliability_table(**given, bins=choice.bins, binning=choice.binning)
        assert choice.ece == approx(np.average(table.gap.abs(), weights=table.n))
        assert choice.effective_bins == len(table)


def test_murphy_terms_sum_exactly_when_each_bin_holds_one_value():
    frame = pd.DataFrame(
        {"probability": [0.2] * 4 + [0.9] * 4, "outcome": [0, 0, 0, 1, 1, 1, 1, 0]}
    )
    m = calaudit.audit(frame).view.aggregate.metrics
    wanted = {"reliability": 0.0125, "resolution": 0.0625, "uncertainty": 0.25, "brier": 0.2}
    assert {name: m[name] for name in wanted} == approx(wanted)
    assert (m["remainder"], m["sharpness"]) == approx((0, 0.35))


def test_the_interval_of_skill_covers_the_truth():
    p, y = arrays(200_000, confidence=2, lean=0.3)
    truth = skill(p, y, None, None).value
    samples = zip(p.reshape(-1, 400), y.reshape(-1, 400), strict=True)
    found = [skill(*sample, None, None) for sample in samples]
    assert 0.92 < np.mean([one.low <= truth <= one.high for one in found]) < 0.98


def test_skill_with_classes_adds_the_squared_errors_of_all_of_them():
    p, outcome = np.array([[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.1, 0.1, 0.8]]), np.eye(3)
    assert skill(p, outcome, None, None).value == approx(1 - (0.26 + 0.38 + 0.06) / 2)


def test_a_blank_reference_falls_back_to_the_base_rate():
    made = forecaster(200).assign(market=np.nan)
    found = calaudit.audit(made, reference="market").view.aggregate.skill
    assert (found.against, found.n) == ("base rate", 200)


def test_a_large_error_is_poor_in_a_modest_sample():
    group = calaudit.audit(forecaster(500, lean=0.75)).view.aggregate
    assert 0.12 < group.metrics["ece"] < 0.18 and group.ece_reading == "poor"


def test_the_ece_that_luck_gives_one_bin():
    """|z| lies between 0.03 and 2.24 in 95% of draws, and the standard error is 0.5 / √2,500."""
    group = calaudit.audit(archive(("a", 0.5, 2500, 1250))).view.aggregate
    assert group.ece_by_chance == approx((0.0003, 0.0224), abs=0.0015)
    assert group.ece_reading == "good or better"


def test_an_ece_is_named_only_where_the_sample_can_bear_it():
    def reading(made):
        return calaudit.audit(made).view.aggregate.ece_reading

    assert reading(forecaster(200)) is None
    assert reading(forecaster(50_000)) == "excellent"
    assert reading(forecaster(5000, lean=1)) == "poor"

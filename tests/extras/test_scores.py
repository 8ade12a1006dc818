"""The scores and their intervals, against scikit-learn and hand calculations."""

import numpy as np
import pandas as pd
import pytest
from calaudit.stats.bins import Bins, tally
from calaudit.stats.evidence import Parts
from calaudit.stats.lean import lean
from pytest import approx
from sklearn.metrics import brier_score_loss, log_loss
from support import arrays

import calaudit
from calaudit.extras.scores import skill
from calaudit.method.margin import Margin
from calaudit.synthetic import forecaster


@pytest.mark.parametrize("seed", range(8))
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
        alone = calaudit.audit(made, bins=choice.bins, binning=choice.binning).view.aggregate
        assert (choice.ece, choice.effective_bins) == (
            approx(alone.metrics["ece"]),
            len(alone.bins),
        )


def test_murphy_terms_sum_exactly_when_each_bin_holds_one_value():
    frame = pd.DataFrame(
        {"probability": [0.2] * 4 + [0.9] * 4, "outcome": [0, 0, 0, 1, 1, 1, 1, 0]}
    )
    m = calaudit.audit(frame).view.aggregate.metrics
    wanted = {"reliability": 0.0125, "resolution": 0.0625, "uncertainty": 0.25, "brier": 0.2}
    assert {name: m[name] for name in wanted} == approx(wanted)
    assert (m["remainder"], m["sharpness"]) == approx((0, 0.35))


@pytest.mark.parametrize("n", [40, 400])
def test_intervals_cover_the_truth(n):
    p, y = arrays(400_000, confidence=2, lean=0.3)
    y, parts = y.astype(bool), Bins.equal_width(5).parts(Margin())
    true_skill, gap = skill(p, y, None, None).value, y.mean() - p.mean()
    samples = list(zip(p.reshape(-1, n), y.reshape(-1, n), strict=True))[:1000]
    skills = [skill(*sample, None, None) for sample in samples]
    leans = [lean(Parts(tally(*one, parts)[0]), np.ones(len(parts)), 0.1) for one in samples]
    assert np.mean([s.low <= true_skill <= s.high for s in skills]) > 0.91
    assert 0.93 < np.mean([found.low <= gap <= found.high for found in leans]) < 0.985


def test_skill_from_sums_is_skill_from_rows():
    p, y = arrays(70_000, confidence=2)
    found = calaudit.audit(probability=p, outcome=y).view.aggregate.skill
    assert vars(found) == approx(vars(skill(p, y.astype(bool), None, None)))


def test_a_blank_reference_falls_back_to_the_base_rate():
    made = forecaster(200).assign(market=np.nan)
    found = calaudit.audit(made, reference="market").view.aggregate.skill
    assert (found.against, found.n) == ("base rate", 200)


def test_a_large_error_is_poor_in_a_modest_sample():
    group = calaudit.audit(forecaster(500, lean=0.75)).view.aggregate
    assert 0.12 < group.metrics["ece"] < 0.18 and group.ece_reading == "poor"


def test_chance_range_holds_a_calibrated_ece():
    groups = [calaudit.audit(forecaster(200, seed=seed)).view.aggregate for seed in range(60)]
    inside = [g.ece_by_chance[0] <= g.metrics["ece"] <= g.ece_by_chance[1] for g in groups]
    assert np.mean(inside) > 0.88
    assert [group.ece_reading for group in groups].count(None) > 55
    assert calaudit.audit(forecaster(50_000)).view.aggregate.ece_reading == "excellent"
    assert calaudit.audit(forecaster(5000, lean=1)).view.aggregate.ece_reading == "poor"

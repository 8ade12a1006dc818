"""Quick simulations of false alarms and power. benchmarks/error_rates.py has the full ones."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit, ndtri

import calaudit
from calaudit.findings.events import events
from calaudit.findings.judging import judge
from calaudit.stats.bins import make_bins
from calaudit.stats.margin import Margin

CASES = calaudit.audit(probability=[0.5, 0.5], outcome=[1, 0], by=["a", "b"]).cases


def share_with_a_miss(draw, audits, plan=CASES.plan):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(audits):
        p, y, cluster = draw(rng)
        stratum = np.arange(len(p)) % 2
        cases = replace(CASES, probability=p, outcome=y, stratum=stratum, cluster=cluster)
        examined = events(cases, plan)
        bins = [make_bins(event.p, None, "fixed") for event in examined]
        alarms += any(judged.found for judged in judge(examined, bins, Margin()))
    return alarms / audits


def stated_and_true(shape, n, truth=lambda p: p):
    return lambda rng: (p := rng.beta(*shape, n), rng.random(n) < truth(p), None)


def updates(rng):
    p = rng.beta(2, 2, 30)
    question = np.repeat(np.arange(30), 20)
    return p[question], (rng.random(30) < p)[question], question


def shared_shocks(rng):
    p, day = rng.beta(2, 2, 500), np.repeat(np.arange(10), 50)
    return p, 0.3**0.5 * rng.normal(size=10)[day] + 0.7**0.5 * rng.normal(size=500) < ndtri(p), day


def test_a_calibrated_forecaster_seldom_has_a_miss():
    designs = [((2, 2), 50), ((2, 2), 400), ((0.5, 20), 900), ((0.2, 0.2), 100)]
    draws = [*(stated_and_true(*design) for design in designs), updates, shared_shocks]
    rates = [share_with_a_miss(draw, 100) for draw in draws]
    assert 0.01 < np.mean(rates) <= 0.05
    assert max(rates) <= 0.1  # Over two standard errors above 5%, for 100 audits.


@pytest.mark.parametrize(
    ("truth", "power"),
    [(lambda p: p + np.resize([0.1, -0.1], len(p)), 0.88), (lambda p: expit(logit(p) / 2), 0.9)],
)
def test_real_faults_are_found(truth, power):
    assert share_with_a_miss(stated_and_true((2, 2), 400, truth), 200) >= power


def test_the_limit_covers_several_outcomes_together():
    def draw(rng):
        p = rng.dirichlet([2, 2, 2], 200)
        return p, rng.multinomial(1, p).argmax(axis=1), None

    plan = replace(CASES.plan, classes="A,B,C", probability="A,B,C")
    assert share_with_a_miss(draw, 80, plan) <= 0.1  # A limit for each view would give about 15%.

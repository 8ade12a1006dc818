"""Rows that hang together count for less, in every interval and fold."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest

import calaudit
from calaudit.extras import holdout
from calaudit.method import clusters
from calaudit.synthetic import forecaster


def repeated(questions, times, **faults):
    made = forecaster(questions, **faults).rename_axis("question").reset_index()
    return made.loc[np.repeat(made.index, times)].reset_index(drop=True)


def test_twenty_copies_of_a_case_are_one_case():
    once = calaudit.audit(repeated(300, 1), bins=5).view
    copies = calaudit.audit(repeated(300, 20), bins=5, cluster="question").view
    for row, alone in zip(copies.table.itertuples(), once.table.itertuples(), strict=True):
        interval = binomtest(alone.successes, alone.n).proportion_ci(method="wilson")
        assert (row.n, row.effective_n) == approx((20 * alone.n, alone.n))
        assert (row.ci_low, row.ci_high) == approx(tuple(interval))
        assert row.verdict == alone.verdict
    assert copies.aggregate.ece_by_chance == approx(once.aggregate.ece_by_chance, abs=0.005)
    assert copies.aggregate.skill.low == approx(once.aggregate.skill.low, abs=0.002)
    assert copies.summary.lean.low == approx(once.summary.lean.low)


def test_uneven_clusters_have_kishs_effective_count():
    """(1 + 3 + 6)² / (1 + 9 + 36)."""
    cluster, outcome = [0] + [1] * 3 + [2] * 6, [1] + [0] * 3 + [1] * 6
    result = calaudit.audit(probability=[0.5] * 10, outcome=outcome, cluster=cluster)
    assert result.view.table.effective_n[0] == approx(100 / 46)


@pytest.mark.parametrize("rho", [0, 0.1, 0.4])
def test_the_correlation_is_recovered_from_many_clusters(rho):
    """A row copies its cluster's coin with chance √ρ, so two rows correlate by ρ."""
    rng, cluster = np.random.default_rng(0), np.repeat(np.arange(2000), 8)
    copied = rng.random(len(cluster)) < rho**0.5
    y = np.where(copied, (rng.random(2000) < 0.3)[cluster], rng.random(len(cluster)) < 0.3)
    assert clusters.correlation(np.full(len(y), 0.3), y, cluster, 0 * cluster) == approx(
        rho, abs=0.04
    )


def test_a_rare_event_that_never_happens_is_not_taken_for_independence():
    day = np.repeat(range(10), 50)
    result = calaudit.audit(probability=[0.05] * 500, outcome=[0] * 500, cluster=day)
    assert result.view.table.effective_n[0] == approx(10) and not result.view.domain.misses


@pytest.mark.parametrize("dated", [False, True])
def test_a_cluster_never_helps_to_score_itself(dated):
    made = repeated(120, 4, confidence=2)
    p, y, cluster = (
        made.probability.to_numpy(),
        made.outcome.to_numpy(bool),
        made.question.to_numpy(),
    )
    time = cluster + np.tile([0, 15.0, 30, 45], 120) if dated else None
    flipped = y.copy()
    flipped[4 * 70] ^= True
    before, after = (holdout.trial(p, one, 0 * cluster, time, cluster) for one in (y, flipped))
    own = cluster[before.rows] == 70
    assert own.sum() == 4
    for a, b in zip(before.candidates, after.candidates, strict=True):
        assert a.held_out[own] == approx(b.held_out[own])


def test_the_correlation_is_marked_up_where_clusters_are_few():
    """Ten clusters of four tosses, whose sums are spread just as independent tosses' would be.

    Student's t for nine degrees of freedom is 4.297 at the 0.1% tail, and z is 3.090. So the
    variance is marked up by 1.933, and 0.933 is shared out among each toss's three companions.
    """
    y = np.array([[1, 1, 1, 0], [1, 0, 0, 0]] * 5, dtype=bool).ravel()
    cluster = np.repeat(range(10), 4)
    assert clusters.correlation(np.full(40, 0.5), y, cluster, 0 * cluster) == approx(
        0.311, abs=1e-3
    )


def test_the_two_sides_of_a_game_share_their_luck():
    """The favourite won 49 of 100 games, which is 1.8 standard errors short of 58."""
    won = np.arange(100) < 49
    result = calaudit.audit(
        probability=[0.58] * 100 + [0.42] * 100, outcome=[*won, *~won], cluster=[*range(100)] * 2
    )
    assert result.view.event.clusters.rho == 1 and not result.view.domain.misses


def test_the_cluster_worked_in_the_manual():
    question = np.repeat(range(20), 5)
    given = {"probability": [0.7] * 100, "outcome": question < 10}
    assert calaudit.audit(**given).view.table.verdict[0] == "contradicted"
    row = calaudit.audit(**given, cluster=question).view.table.iloc[0]
    assert (row.effective_n, row.ci_low, row.ci_high) == approx((20, 0.299, 0.701), abs=1e-3)
    assert row.verdict == "undecided"


def test_tied_favourites_add_nothing_to_the_correlation():
    outcome = np.random.default_rng(0).choice(3, 2500, p=[0.6, 0.3, 0.1])
    p = np.repeat([[0.6, 0.3, 0.1], [0.2, 0.4, 0.4]], [2000, 500], axis=0)
    given = {"probability": p, "outcome": outcome, "cluster": np.arange(2500) // 10}
    event = calaudit.audit(**given, classes=[0, 1, 2]).view.event
    assert event.tied == 500 and event.clusters.rho < 0.04

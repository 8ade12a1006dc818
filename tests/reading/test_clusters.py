"""Rows that hang together are noticed, and rows that do not are left alone."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT

from calaudit.reading.clusters import alikeness, notice_repeats


def updates(sizes, seed=0, name="k"):
    """A synthetic, calibrated forecaster, who updates each question as often as `sizes` says."""
    rng = np.random.default_rng(seed)
    number = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    truth = rng.beta(2, 2, len(sizes))
    outcome = rng.random(len(sizes)) < truth
    stated = (truth[number] + rng.normal(0, 0.03, len(number))).clip(0.01, 0.99).round(2)
    return pd.DataFrame({"probability": stated, "outcome": outcome[number], name: number})


@pytest.mark.parametrize(
    "sizes", [[20] * 60, [2] * 25, [2] * 100_000, [10] * 10, [10] * 10 + [1] * 50]
)
def test_repeats_are_noticed_wherever_they_lie(sizes, read):
    frame = updates(sizes)
    cases = read(frame)
    assert vars(cases.dependence) == {"columns": ["k"], "clusters": len(sizes), "declared": False}
    assert list(cases.cluster) == list(pd.factorize(frame.k)[0])
    assert cases.plan.cluster == () and cases.as_read.cluster == ("k",)


def test_ten_questions_are_nearly_always_noticed_whatever_their_column_is_called():
    """Each log that goes unnoticed gives a false alarm, of which 5% are allowed in all."""
    logs = [updates([10] * 10, seed) for seed in range(100)]
    noticed = [
        notice_repeats(log[["k"]], log.probability.to_numpy(), log.outcome.to_numpy())
        for log in logs
    ]
    assert noticed.count(["k"]) >= 98


def test_the_profits_of_a_few_round_prices_are_no_questions(read):
    rng = np.random.default_rng(0)
    fair = rng.choice([0.6, 0.7, 0.8, 0.9], 400)
    won = rng.random(400) < fair
    profit = [f"${x:.2f}" for x in np.where(won, 10 / fair - 10, -10)]
    frame = pd.DataFrame({"probability": fair, "outcome": won, "profit": profit})
    assert read(frame).dependence is None


def test_alikeness_by_hand():
    """If it happened, the variance is 0.02 within groups and 0.2 / 3 in all. Elsewhere it is 0."""
    forecast = np.array([0.2, 0.4, 0.6, 0.8, 0.1, 0.1, 0.5, 0.5])
    group, y = np.repeat([0, 1, 2, 3], 2), np.repeat([1, 0], 4)
    assert alikeness(group, forecast, y) == pytest.approx(1 - 0.02 / (0.2 / 3))


@pytest.mark.parametrize("name", ["question", "Question ID", "game_id", "questionId"])
def test_a_column_named_for_the_cases_needs_only_the_first_test(name, read):
    disagreeing = updates([10] * 4 + [8], seed=1).assign(probability=[0.2, 0.4, 0.6, 0.8] * 12)
    assert read(disagreeing).dependence is None
    assert read(disagreeing.rename(columns={"k": "paid"})).dependence is None
    assert read(disagreeing.rename(columns={"k": name})).dependence.clusters == 5


def test_the_fewest_and_coarsest_columns_are_taken(read):
    frame = updates([6] * 120)
    k = frame.pop("k")
    frame = frame.assign(year=2000 + k % 4, state=[f"s{n}" for n in k // 4], lost=~frame.outcome)
    assert set(read(frame).dependence.columns) == {"year", "state"}
    frame = frame.assign(fine=2 * k + frame.index % 2, title=[f"Q{n}" for n in k])
    assert read(frame).dependence.columns == ["title"]


def test_headers_that_differ_in_letter_case_are_one_column(read):
    frame = updates([10] * 12, name="topic")
    assert read([frame[:60], frame[60:].rename(columns=str.upper)]).dependence.clusters == 12


def test_declared_clusters(read):
    frame = updates([2] * 30).assign(day=["a", "A ", None, None, *["b"] * 56], row=range(60))
    assert list(read(frame, cluster="day").cluster[:6]) == [0, 0, 1, 2, 3, 3]
    assert read(frame, id="k", cluster="k").dependence.declared
    for cluster in ("none", "row", ["k", "row"]):
        assert read(frame, cluster=cluster).dependence is None


def test_what_is_known_only_afterwards_is_not_a_question(read):
    rng = np.random.default_rng(0)
    p = rng.choice(np.arange(1, 20) / 20, 3000)
    won = rng.random(3000) < p
    ahead, behind = rng.integers(1, 6, 3000), rng.integers(4, size=3000)
    home, away = behind + ahead * won, behind + ahead * ~won
    pick = (p * 10).astype(int)
    sure = np.where(p > 0.5, 0.9999, 0.0001)
    tables = [
        {"home": home, "away": away, "grade": pick},
        {"score": [f"{h}-{a}" for h, a in zip(home, away, strict=True)]},
        {"profit": [f"${x:.2f}" for x in np.where(won, 10 / p - 10, -10)]},
        {"points": np.round(100 * (won - p)).astype(int)},
        {"result_id": won + 1, "grade": pick},
        {"pick": pick, "winner": np.where(won, pick, (pick + ahead) % 10)},
        {"probability": sure * (1 - pick / 1e5), "outcome": sure > 0.5, "grade": p * 20 // 1},
        {"outcome": rng.random(3000) < 0.002, "game": np.arange(3000) // 3},
        {"outcome": False, "game": np.arange(3000) // 30},
    ]
    for columns in tables:
        frame = pd.DataFrame({"probability": p, "outcome": won} | columns)
        assert read(frame).dependence is None, list(columns)


def test_the_kits_own_files_are_not_flagged_even_with_the_outcome_added(read):
    assert read(ROOT / "labs/forecast-log-synthetic-example.csv").dependence is None
    for path in ROOT.glob("archives/*/*.csv"):
        frame = pd.read_csv(path)
        frame["outcome"] = pd.to_numeric(frame.position, errors="coerce") <= 3
        assert read(frame, by="condition").dependence is None, path.name


def test_real_files(reference, read):
    options = {"probability": "Democrat_WinProbability", "outcome": "Democrat_Won"}
    for by in ([], ["version"]):
        found = read(reference / "forecast_results_2018.csv", by=by, **options).dependence
        assert (found.columns, found.clusters) == (["race"], 506)
    football = {"odds": "AvgCH,AvgCD,AvgCA", "classes": "H,D,A", "outcome": "FTR"}
    assert read(sorted(reference.glob("E0_*.csv")), **football).dependence is None
    games = {"probability": "prob1", "outcome": "prob1_outcome", "void": "0.5"}
    assert read(reference / "nfl_games.csv", **games).dependence is None
    rain = {"probability": "p24_cat0", "outcome": "obs", "success": "<= 0.2"}
    assert read(reference / "tampere_pop_2003.csv", **rain).dependence is None


def test_a_few_updates_are_noticed_only_in_a_column_that_is_named_for_questions(read):
    sizes = [2] * 6 + [1] * 50
    assert read(updates(sizes, name="Question")).dependence.clusters == 56
    assert read(updates(sizes, name="k")).dependence is None

"""Rows that hang together are noticed, and rows that do not are left alone."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import calaudit


def updates(questions, each):
    """Synthetic forecasts of each question, one round after another."""
    rng = np.random.default_rng(0)
    number = np.tile(np.arange(questions), each)
    outcome = rng.random(questions) < 0.4
    return pd.DataFrame({"probability": 0.4, "outcome": outcome[number], "k": number})


@pytest.mark.parametrize(("questions", "each"), [(60, 20), (25, 2), (100_000, 2)])
def test_repeats_are_noticed_wherever_they_lie(questions, each, read):
    frame = updates(questions, each)
    cases = read(frame)
    assert vars(cases.dependence) == {"columns": ["k"], "clusters": questions, "declared": False}
    assert list(cases.cluster) == list(frame.k)


def test_the_fewest_and_coarsest_columns_are_taken(read):
    frame = updates(120, 6)
    k = frame.pop("k")
    frame = frame.assign(year=2000 + k % 4, state=[f"s{n}" for n in k // 4], lost=~frame.outcome)
    assert read(frame).dependence.columns == ["year", "state"]
    finer = [f"q{n}" for n in frame.index % 240]
    assert read(frame.assign(fine=finer, title=[f"Q{n}" for n in k])).dependence.columns == [
        "title"
    ]


def test_declared_clusters(read):
    frame = updates(30, 2).assign(day=["a", "A ", None, None, *["b"] * 56], row=range(60))
    assert list(read(frame, cluster="day").cluster[:6]) == [0, 0, 1, 2, 3, 3]
    assert read(frame, id="k", cluster="k").dependence.declared
    for cluster in ("none", "row", ["k", "row"]):
        assert read(frame, cluster=cluster).dependence is None


def test_what_merely_spells_out_the_outcome_is_not_a_case(read):
    rng = np.random.default_rng(0)
    home, away = rng.poisson(3, (2, 3000))
    truth = rng.integers(10, size=3000)
    pick = np.where(rng.random(3000) < 0.7, truth, rng.integers(10, size=3000))
    names = np.array(list("abcdefghij"))
    tables = [
        {"outcome": home > away, "home": home, "away": away},
        {"outcome": home > away, "margin": 7 * (home - away) - rng.integers(6, size=3000)},
        {"outcome": home > away, "score": [f"{h}-{a}" for h, a in zip(home, away, strict=True)]},
        {"outcome": truth == pick, "truth": names[truth], "pick": names[pick]},
        {"outcome": rng.random(3000) < 0.005, "day": np.arange(3000) // 3},
        {"outcome": False, "day": np.arange(3000) // 30},
    ]
    for columns in tables:
        assert read(pd.DataFrame({"probability": 0.5} | columns)).dependence is None, list(columns)


def test_the_kits_own_files_are_not_flagged(read):
    assert read(ROOT / "labs/forecast-log-synthetic-example.csv").dependence is None
    for path in ROOT.glob("archives/*/*.csv"):
        plan = calaudit.AuditPlan.load(path.parent / "plan.toml")
        assert read(path, **plan.options()).dependence is None


def test_real_files(reference, read):
    options = {"probability": "Democrat_WinProbability", "outcome": "Democrat_Won"}
    for by in ([], ["version"]):
        found = read(reference / "forecast_results_2018.csv", by=by, **options).dependence
        assert (found.columns, found.clusters) == (["race"], 506)
    football = {"odds": "AvgCH,AvgCD,AvgCA", "classes": "H,D,A", "outcome": "FTR"}
    assert read(sorted(reference.glob("E0_*.csv")), **football).dependence is None
    games = {"probability": "prob1", "outcome": "prob1_outcome", "void": "0.5"}
    assert read(reference / "nfl_games.csv", **games).dependence is None

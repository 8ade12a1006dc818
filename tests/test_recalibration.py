import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import logit, softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from support import ROOT

import calaudit
from calaudit.extras import holdout
from calaudit.synthetic import forecaster

BOLD = forecaster(1500, confidence=2, lean=0.4)
LECTURE = ROOT / "archives/lecture"


@pytest.mark.parametrize("method", ["temperature", "platt"])
def test_logistic_fits_match_scikit_learn(method):
    z = logit(BOLD[["probability"]].to_numpy())
    theirs = LogisticRegression(C=np.inf, fit_intercept=method == "platt", tol=1e-10).fit(
        z, BOLD.outcome
    )
    ours = calaudit.recalibrate(BOLD, method=method).apply(probability=BOLD.probability)
    assert ours == approx(theirs.predict_proba(z)[:, 1], abs=1e-5)


def test_isotonic_fit_matches_scikit_learn():
    grid = np.linspace(0, 1, 501)
    theirs = IsotonicRegression(out_of_bounds="clip").fit(BOLD.probability, BOLD.outcome)
    ours = calaudit.recalibrate(BOLD, method="isotonic").apply(probability=grid)
    assert ours == approx(theirs.predict(grid), abs=2e-6)
    assert ours.min() > 0 and ours.max() < 1


def test_temperature_for_several_classes_matches_scikit_learn():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(2000, 3))
    y = rng.multinomial(1, softmax(z / 2, axis=1)).argmax(axis=1)
    model = LogisticRegression().fit(z, y)
    model.coef_, model.intercept_ = np.eye(3), np.zeros(3)
    theirs = CalibratedClassifierCV(FrozenEstimator(model), method="temperature").fit(z, y)
    frame = pd.DataFrame(softmax(z, axis=1), columns=list("abc")).assign(outcome=y)
    ours = calaudit.recalibrate(frame, classes="0,1,2", probability="a,b,c")
    assert ours.method == "temperature"
    assert ours.apply(probability=frame[list("abc")]) == approx(theirs.predict_proba(z), abs=1e-4)


def test_leaving_it_alone_wins_unless_clearly_beaten():
    chosen = [calaudit.recalibrate(forecaster(200, seed=seed)).method for seed in range(40)]
    assert chosen.count("none") >= 39
    assert calaudit.recalibrate(BOLD).method == "platt"


def test_a_case_never_helps_to_score_itself():
    p, y = BOLD.probability.to_numpy()[:200], BOLD.outcome.to_numpy(bool)[:200]
    one, flipped = np.zeros(200, dtype=int), np.where(np.arange(200) == 7, ~y, y)
    before, after = holdout.trial(p, y, one, None), holdout.trial(p, flipped, one, None)
    for a, b in zip(before.candidates, after.candidates, strict=True):
        assert a.held_out[before.rows == 7] == b.held_out[after.rows == 7]


def test_with_a_time_nothing_is_learnt_from_the_same_day_or_later():
    p, y = BOLD.probability.to_numpy(), BOLD.outcome.to_numpy(bool)
    day, one = (
        np.random.default_rng(0).integers(0, 30, 1500).astype(float),
        np.zeros(1500, dtype=int),
    )
    before, after = holdout.trial(p, y, one, day), holdout.trial(p, y ^ (day >= 17), one, day)
    early = day[before.rows] <= 17
    assert early.any() and day[before.rows].min() > 0
    for a, b in zip(before.candidates, after.candidates, strict=True):
        assert a.held_out[early] == approx(b.held_out[early])


def test_a_map_by_condition_is_saved_and_applied(cli, file, tmp_path):
    saved = tmp_path / "map.json"
    said = cli(
        "recalibrate", LECTURE / "races.csv", "--plan", LECTURE / "plan.toml", "--out", saved
    )
    assert "fitted by condition" in said
    new = file("note;Probability;condition\n=1+1;65%;WET\nopen;;dry\nb;0,65;dry\n")
    rows = pd.read_csv(io.StringIO(cli("apply", saved, new)))
    assert list(rows.recalibrated) == approx([0.45, np.nan, 0.85], abs=0.03, nan_ok=True)
    assert rows.note[0] == "'=1+1"
    loaded = calaudit.Recalibration.load(saved)
    assert loaded.apply(probability=[0.65], by=["wet"])[0] == approx(rows.recalibrated[0])
    assert "snow" in cli("apply", saved, file("probability,condition\n0.5,snow\n"), status=2)
    assert "already exists" in cli(
        "apply", saved, file("probability,condition\n0.5,wet\n"), "--out", new, status=2
    )
    assert "not a recalibration map" in cli("apply", file("{}", "other.json"), new, status=2)


def test_a_map_of_the_first_release_gives_what_it_gave():
    old = calaudit.Recalibration.load(ROOT / "tests/inputs/0.1.0/map.json")
    repaired = old.apply(probability=[0.65, 0.65], by=["dry", "wet"])
    assert repaired == approx([0.85512819, 0.44065631])


def test_a_map_keeps_its_scale_and_its_bands(cli, file, tmp_path):
    percent = BOLD.assign(probability=(100 * BOLD.probability).round(), age=np.arange(1500) % 80)
    calaudit.recalibrate(percent, method="platt", by="age").save(tmp_path / "map.json")
    loaded = calaudit.Recalibration.load(tmp_path / "map.json")
    rows = loaded.apply_to(file("probability,age\n1,5\n1,79\n"))
    bands = list(loaded.maps)
    assert list(rows.recalibrated) == approx(loaded.apply(probability=[0.01] * 2, by=bands[::3]))
    assert list(rows.recalibrated) == approx(loaded.apply(probability=[0.01] * 2, by=[5, 79]))


def test_apply_leaves_the_other_columns_as_they_were(cli, file, tmp_path):
    calaudit.recalibrate(BOLD).save(saved := tmp_path / "map.json")
    lines = ["id,change,note,probability", '9007199254740993,-5%,"a, ""b""",70%', ",+1e-3,-,0.50"]
    written = cli("apply", saved, file("\n".join(lines))).splitlines()
    assert [line.rpartition(",")[0] for line in written] == lines
    records = '[{"id": 9007199254740993, "probability": 0.5}, {"probability": 0.5}]'
    ids = pd.array([9007199254740993, None])
    pd.DataFrame({"id": ids, "probability": 0.5}).to_parquet(tmp_path / "a.parquet")
    for path in (file(records, "a.json"), tmp_path / "a.parquet"):
        assert "\n9007199254740993,0.5," in cli("apply", saved, path)

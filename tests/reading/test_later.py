"""A later file is read as the audited one was, and only cases known to be new are tested."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import ROOT

import calaudit
from calaudit.reading.later import read_forecasts
from calaudit.reading.strata import known_strata
from calaudit.synthetic import forecaster

OLD = ROOT / "tests/inputs/0.2.0-log"
MAPPED = [0.0074721, 0.8355615]  # What release 0.2.0 gave with that folder's map.
YEAR = forecaster(300)[["probability", "outcome"]].round(2)
YEAR["day"] = pd.date_range("2025-01-01 09:41", periods=300).astype(str)
YEAR["part"] = ["old"] * 200 + ["new"] * 100
SHUFFLED = YEAR.iloc[9:].sample(frac=1, random_state=0)


@pytest.fixture
def stored(file):
    def store(cases, **options):
        return file(json.dumps(calaudit.audit(cases, **options).to_dict()), "audit.json")

    return store


@pytest.fixture
def earlier(read):
    frame = pd.DataFrame({"age": range(18, 91), "probability": 70, "outcome": 1, "rival": 0.5})
    frame = frame.assign(when="01/25/2026", kind="bet", sky="dry")
    return read(frame, by=["sky", "age"], time="when", reference="rival", where="kind=bet")


def test_scale_cuts_and_date_order_carry_over(earlier, file):
    rows = "1,19,bet,DRY,02/01/2026,no\n,40,bet,dry,01/02/2026,\n1,80,bet,snow,01/02/2026,yes\n"
    path = file(f"probability,age,kind,sky,when,outcome\n{rows}x,20,joke,dry,,\n")
    new = read_forecasts(path, earlier.as_read, earlier.decided, {})
    assert new.probability == approx([0.01, np.nan, 0.01, np.nan], nan_ok=True)
    assert list(new.strata(earlier.labels, earlier.plan.by)) == [0, 1, -1, -1]
    assert list(new.table.frame.probability.fillna("")) == ["1", "", "1", "x"]
    assert new.cases.labels == ["DRY / under 36", "snow / 72 and over"]
    assert list(np.argsort(new.cases.time)) == [1, 0]


@pytest.mark.parametrize("outcome", [{}, {"outcome": None}])
def test_outcomes_may_be_missing(earlier, outcome):
    frame = pd.DataFrame({"probability": [5], "age": 40, "kind": "bet", "sky": "dry"} | outcome)
    new = read_forecasts(frame, earlier.as_read, earlier.decided, {})
    assert list(new.probability) == [0.05] and new.cases is None


def test_new_cases_find_their_stored_strata(earlier):
    for by in (
        [["Dry", 54], ["wet", 54]],
        pd.DataFrame({"age": [54, 54], "sky": ["dry", "wet"]}),
        ["dry / 54 to under 72", "dry"],
    ):
        assert list(known_strata(by, earlier.as_read, earlier.labels)) == [2, -1]


@pytest.mark.parametrize(
    ("role", "first", "later", "said", "settled"),
    [
        ("probability", [20, 70], [0.2, 0.7], "has percentages", {"scale": "unit"}),
        ("probability", [0.2, 0.7], [20, 70], "to have percentages", {"scale": "percent"}),
        ("probability", [20, 70], [2, 7, 7, 8, 9], "ratings out of ten", {"scale": "ten"}),
        ("odds", [2.5, 1.5], [150, 200], "to have American", {"prices": "american"}),
        ("odds", [150, -200], [2.5, 1.5], "to have decimal", {"prices": "decimal"}),
    ],
)
def test_a_later_file_in_other_units_is_refused(role, first, later, said, settled, stored):
    first, later = pd.DataFrame({"x": first * 30, "outcome": 1}), pd.DataFrame({"x": later})
    path, repair = (
        stored(first, **{role: "x"}),
        calaudit.recalibrate(first, method="none", **{role: "x"}),
    )
    for call in (
        lambda **given: calaudit.check(path, later, **given),
        lambda **given: repair.apply_to(later, **given),
    ):
        with pytest.raises(calaudit.InputError, match=said):
            call()
        call(**settled)
    assert repair.apply_to(later, **settled).recalibrated[0] == approx(
        0.4 if role == "odds" else 0.2
    )


def test_a_scale_that_was_declared_against_appearances_is_not_questioned_again():
    rare = pd.DataFrame({"probability": [0.2, 0.7] * 30, "outcome": 0})
    repaired = calaudit.recalibrate(rare, scale="percent", method="none").apply_to(rare)
    assert list(repaired.recalibrated[:2]) == approx([0.002, 0.007])
    small = calaudit.recalibrate(rare.assign(probability=[2, 7] * 30), scale="percent")
    with pytest.raises(calaudit.InputError, match="from 0 to 1"):
        small.apply_to(rare.rename(columns={"probability": "probability (%)"}))


def test_rows_added_to_the_audited_ones_are_new_whatever_else_changed(stored):
    path = stored(YEAR[:200])
    for grown in (YEAR.assign(notes="x"), pd.concat([YEAR[200:], YEAR[:200]])):
        assert calaudit.check(path, grown).resolved == 100
        assert calaudit.check(path, grown, all_new=True).resolved == 100
    assert calaudit.check(path, YEAR[:200], all_new=True).resolved == 0


@pytest.mark.parametrize("time", ["day", "week"])
def test_cases_after_the_last_audited_time_are_new(time, stored):
    path = stored(YEAR.assign(week=YEAR.index // 10)[:200], time=time)
    later = SHUFFLED.assign(week=SHUFFLED.index // 10)
    found = calaudit.check(path, later)
    assert found.resolved == 100 and f"191 cases whose {time} is not after" in found.statement
    assert calaudit.check(path, later[later.part == "old"]).resolved == 0


def test_otherwise_the_user_must_say_which_cases_are_new(stored, cli, file):
    path, later = stored(YEAR[:200]), file(SHUFFLED.to_csv(index=False))
    said = cli("check", path, later, status=2)
    assert all(way in said for way in ("--all-new", "--where", "--time", "starts or ends"))
    assert "--all-new" in cli("check", path, later, "--where", "part=new", status=2)
    assert "No row has 'neu'" in cli(
        "check", path, later, "--all-new", "--where", "part=neu", status=2
    )
    found = json.loads(cli("check", path, later, "--all-new", "--where", "part=new", "--json"))
    assert found["rows"] == {"read": 291, "resolved": 100} and None not in found["verdicts"]
    assert calaudit.check(path, YEAR[200:], all_new=True).resolved == 100
    assert calaudit.check(path, SHUFFLED.drop(columns="outcome")).resolved == 0


def test_a_new_row_for_an_audited_question_is_no_new_case(stored):
    log = YEAR.assign(q=YEAR.index)
    path = stored(log[:200], id="q", keep="first")
    assert calaudit.check(path, pd.concat([log, log[:50]])).resolved == 100


def test_a_report_keeps_no_value_from_one_row():
    audited = calaudit.audit(YEAR[:200], time="day").to_dict()["audited"]
    assert audited.keys() == {"rows", "unresolved", "sha256", "until"}
    assert audited["until"] == "2025-07-19"
    renamed = calaudit.audit(YEAR[:200].assign(part="x"), time="day").to_dict()["audited"]
    assert renamed == audited


def test_a_report_and_a_map_of_the_second_release_read_a_later_file_as_they_did():
    """They were made from the synthetic log.csv, in percent, with `--by age --time day`."""
    log = pd.read_csv(OLD / "log.csv")
    grown = pd.concat([log.fillna({"outcome": 1}), log.dropna()[:7]])
    assert calaudit.check(OLD / "audit.json", grown).resolved == log.outcome.isna().sum() + 7
    with pytest.raises(calaudit.InputError, match="--all-new"):
        calaudit.check(OLD / "audit.json", log[9:])
    repair = calaudit.Recalibration.load(OLD / "map.json")
    new = pd.DataFrame({"probability": [1, 70], "age": [20, 79]})
    assert list(repair.apply_to(new).recalibrated) == approx(MAPPED, abs=1e-6)
    assert list(repair.apply(probability=[0.01, 0.7], by=[20, 79])) == approx(MAPPED, abs=1e-6)

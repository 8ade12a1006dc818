"""Conditions: labels, bands and `where`."""

import numpy as np
import pandas as pd
import pytest

import calaudit
from calaudit.reading import cells
from calaudit.reading.strata import strata_of

FRAME = pd.DataFrame({"probability": 0.5, "outcome": 1, "sky": ["été", "été", "wet"]})


def test_odd_cells_are_labels_like_any_other(file):
    assert list(calaudit.audit(FRAME.assign(tags=[[1]] * 3), by="tags").view.strata) == ["[1]"]
    path = file('[{"probability": 0.2, "outcome": 1, "sky": "a\\ud83d"}]', "cut.json")
    assert list(calaudit.audit(path, by="sky").view.strata) == ["a?"]


def test_combined_conditions():
    frame = FRAME.assign(week=[10, 2, 2])
    assert list(calaudit.audit(frame, by=["sky", "week"]).view.strata) == [
        "wet / 2",
        "été / 2",
        "été / 10",
    ]


def table(values):
    return pd.DataFrame({"probability": 0.5, "outcome": 1, "x": values})


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (["dry", "Dry ", "wet", "WET", "wet", None, "dry"], ["dry", "wet", "(blank)"]),
        (["1", "1.0", "01", "1,0", "+1"], ["1"]),
        ([10, -2, 0.5, 0.25], ["-2", "0.25", "0.5", "10"]),
        (np.float16([0.1, 0.3]), ["0.1", "0.3"]),
        (pd.Categorical(["hi", "lo"], ["lo", "mid", "hi"], ordered=True), ["lo", "hi"]),
        ([1.23e17], ["123000000000000000"]),
        (["Feb", "JANUARY", "May", None, "Sept"], ["JANUARY", "Feb", "May", "Sept", "(blank)"]),
        (["Sun", "Tues", "Fri"], ["Tues", "Fri", "Sun"]),
        (["May", "June", "Ann"], ["Ann", "June", "May"]),
        ([True, False], ["False", "True"]),
    ],
)
def test_one_rule_makes_strata(values, labels, read):
    assert strata_of(values)[1] == read(table(values), by="x").labels == labels


def test_ids_follow_the_rule_for_labels():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list('aAß01.,+- "é'), rng.integers(4))) for _ in range(3000)]
    found = cells.identities(pd.Series(texts))
    assert list(found) == list(pd.factorize(pd.Series([cells.key(t) or None for t in texts]))[0])


@pytest.mark.parametrize(
    ("values", "rules", "used"),
    [
        (["1.1", "1.10", "1.10"], ["x=1.1"], 1),
        (["0.50", "1", "01"], ["x=0.5", "x=1.0"], 3),
        (["a", "B", "", "c"], ["x!=b", "x != c"], 2),
        ([9, 10, 11, None], ["x>9", "x<=10"], 1),
        (["31/01/2026 18:00", "01/02/2026", "02/01/2026"], ["x<=2026-01-31"], 2),
        (pd.to_datetime(["2026-01-01", "2026-03-01"]), ["x>=2026-02-01"], 1),
        ([">65", "<65"], ["x=>65"], 1),
    ],
)
def test_where(values, rules, used, read):
    cases = read(table(values), where=rules)
    assert (len(cases), sum(cases.excluded.values())) == (used, len(values) - used)


def test_a_comparison_drops_no_unreadable_cell(refused):
    assert "row 1, column x: 'old'" in refused(table(["70", "old"]), where="x>=65")
    assert "a number or a date" in refused(table(["70"]), where="x>=old")


def test_bands_hold_their_lower_end(read, refused):
    cases = read(table([49.9, 50, 65, None, 100]), by="x", cuts={"x": [65, 50]})
    assert cases.labels == ["under 50", "50 to under 65", "65 and over", "(blank)"]
    assert list(cases.stratum) == [0, 1, 2, 3, 2]
    assert "'old'" in refused(table(["1", "old"]), by="x", cuts="x=5")
    assert "--by or --each" in refused(table([1]), cuts="x=5")


@pytest.mark.parametrize(
    ("values", "cuts"),
    [
        (np.arange(18, 91), ("x=36,54,72",)),
        (np.linspace(0, 0.0124, 500), ("x=0.0031,0.0062,0.0093",)),
        (np.r_[np.zeros(900), 1:61], ("x=15,30,45",)),
        (np.arange(180) % 18, ()),
    ],
)
def test_many_numbers_are_cut_at_rounded_quartiles(values, cuts, read):
    for cases in (read(table(values), by="x"), read(table(values), each="x")):
        assert cases.as_read.cuts == cuts and cases.plan.cuts == ()


def test_one_column_can_have_several_roles(read):
    frame = table(["2026-01-02", "2026-01-01"]).assign(probability=["20%", "80%"])
    cases = read(frame, id="x", time="x", by="x", each="probability")
    assert list(cases.stratum) == [1, 0] and cases.time[0] - cases.time[1] == 24 * 3600
    assert list(cases.probability) == [0.2, 0.8] and cases.each["probability"][1] == ["20%", "80%"]


@pytest.mark.parametrize("written", [[0.2, 0.3, 0.6], [20, 30, 60], ["20%", 0.3, "60%"]])
def test_a_percentage_in_a_rule_is_a_share(written, read):
    frame = table(written).assign(probability=written)
    for name in ("probability", "x"):
        assert list(read(frame, where=f"{name}<30%").probability) == [0.2]
        assert list(read(frame, where=f"{name}<=30%").probability) == [0.2, 0.3]
    assert list(read(frame, outcome="x", success="> 30%").outcome) == [0, 0, 1]


def test_a_rule_that_could_mean_two_things_is_refused(read, refused):
    percent = table([1, 2]).assign(probability=[20, 60])
    assert "0.3% or 30%" in refused(percent, where="probability>0.3")
    assert len(read(percent, where="probability>30")) == 1
    assert "whole date" in refused(table(["2024-01-05", "2024-02-05"]), where="x>2024-01")
    assert len(read(table(["2024-01", "2024-02"]), where="x>2024-01")) == 1


def test_a_label_that_no_row_has_is_allowed_only_in_a_plan():
    frame = table(["a", "b", "c"])
    with pytest.raises(calaudit.InputError, match="'a,b' in column x. It has 'a', 'b' and 'c'"):
        calaudit.audit(frame, where="x!=a,b")
    assert calaudit.audit(frame, calaudit.AuditPlan(where="x!=d")).rows["used"] == 3

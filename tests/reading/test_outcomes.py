"""What outcomes mean: labels, classes, counts and a second file."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import calaudit


def test_every_row_is_accounted_for(file):
    rows = (
        "0.2,1,None,x\n0.2,0,NA,x\n0.2,1,,x\n,1,a,x\nn/a,1,a,x\n0.3\n0.3,,a,x\n0.3,Cancelled,a,x\n"
    )
    result = calaudit.audit(file("probability,outcome,sky,v\n" + rows), by="sky", where="v=X")
    excluded = {"outside v=X": 1, "no probability": 2, "unresolved": 1, "void": 1}
    assert result.rows == {"read": 8, "used": 3, "excluded": excluded}
    assert list(result.view.strata) == ["NA", "None", "(blank)"]


def test_a_success_label(refused):
    frame = pd.DataFrame(
        {"probability": 0.5, "outcome": ["H", "d", "A", "h "], "guess": list("HDHA")}
    )
    assert list(calaudit.audit(frame, success="H").cases.outcome) == [1, 0, 0, 1]
    assert "failure: a, d" in calaudit.audit(frame, success="H").cases.notes[0]
    assert "'A'" in refused(frame, success="H", failure="D")
    assert "No outcome is 'Home'" in refused(frame, success="Home")
    assert list(calaudit.audit(frame, success="== guess").cases.outcome) == [1, 1, 0, 0]
    assert "'1,234'" in refused(frame.assign(outcome="1,234"), success="> 5")


def test_each_row_may_be_rounded_in_its_own_way():
    frame = pd.DataFrame(
        [[0.33, 0.33, 0.33, "a"], [0.125, 0.125, 0.75, "a"]], columns=[*"abc", "outcome"]
    )
    assert calaudit.audit(frame, classes="a,b,c", probability="a,b,c").rows["used"] == 2


def test_several_outcomes(refused):
    frame = pd.DataFrame(
        [[0.5, 0.3, 0.2, "H"], [0.33, 0.33, 0.33, "d"]], columns=[*"hda", "outcome"]
    )
    result = calaudit.audit(frame, classes=["H", "D", "A"], probability=["h", "d", "a"])
    assert {name: v.aggregate.n for name, v in result.views.items()} == {
        "top-label": 1,
        "H": 2,
        "D": 2,
        "A": 2,
    }
    assert "1 case with tied favourites" in result.statement
    assert "do not sum to 1" in refused(frame.assign(a=0.25), classes="H,D,A", probability="h,d,a")
    odds = calaudit.audit(frame.assign(h=1.8, d=3.6, a=3.6), classes="H,D,A", odds="h,d,a")
    assert odds.cases.probability[0] == approx([0.5, 0.25, 0.25])
    assert "decimal price" in refused(frame, classes="H,D,A", odds="h,d,a")


def results(*outcomes, **more):
    return pd.DataFrame({"probability": 0.5, "outcome": outcomes, **more})


def test_pushes_are_void_and_slips_are_refused(read, refused):
    cases = read(results("Won", "Lost", "Push", "refunded", "NA"), success="Won")
    assert list(cases.outcome) == [1, 0] and cases.excluded == {"unresolved": 1, "void": 2}
    for slip in ("Wno", "Wn", "Wonn", "Win", "Lsot"):
        frame = results("Won", "Lost", "Lost", slip)
        assert f"row 3, column outcome: {slip!r}" in refused(frame, success="Won")
        assert len(read(frame, success="Won", failure=["Lost", slip])) == 4
    assert len(read(results(*["cat", "car"] * 9, "dog"), success="cat")) == 19


def test_a_typo_is_not_taken_for_the_success(refused):
    assert "'yse' may be a slip" in refused(results(*["yes", "no"] * 5, "yse"), success="yse")


def test_a_label_that_is_also_picked_is_not_void(read):
    frame = results("refund", "refund", "order", "void", pick=["refund", "order", "order", "order"])
    assert list(read(frame, success="== pick").outcome) == [1, 0, 1]


def test_a_mark_is_refused_only_where_it_may_set_off_thousands(read, refused):
    assert list(read(results("1.200", "2.345"), success="<= 2").outcome) == [1, 0]
    assert list(read(results("1,200", "0,5"), success="> 1").outcome) == [1, 0]
    assert "'1,200'" in refused(results("1,200", "0.5"), success="> 1")
    assert "'1.200'" in refused(results("1.200", "0,5"), success="> 1")


@pytest.mark.parametrize("positions", [None, 20])
def test_a_position_may_be_written_in_several_ways(positions, read):
    cases = read(results("2nd", "p 4", "P03", "3.0", "11TH"), success="<= P3", positions=positions)
    assert list(cases.outcome) == [1, 0, 1, 1, 0]


def test_a_named_number_is_not_compared(read):
    cases = read(results("0.3", "-99", "P1", "0", "DNF"), success="> 0.2", void=-99, failure="DNF")
    assert list(cases.outcome) == [1, 1, 0, 0] and cases.excluded == {"void": 1}


def test_counts_give_what_the_rows_written_out_would(read):
    rng = np.random.default_rng(0)
    p, n = rng.random(40), rng.integers(0, 30, 40)
    happened = rng.binomial(n, p)
    wide = pd.DataFrame({"probability": p, "outcome": happened, "n": n})
    long = pd.concat(
        [wide.assign(outcome="yes", n=happened), wide.assign(outcome=0, n=n - happened)]
    )
    for table in (wide, long):
        cases = read(table, count="n")
        assert (len(cases), cases.outcome.sum(), cases.dependence) == (
            n.sum(),
            happened.sum(),
            None,
        )
        assert cases.probability @ cases.outcome == approx(p @ happened)
    assert read(results(3, None, n=[5, 7]), count="n").excluded == {"unresolved": 7}


@pytest.mark.parametrize(
    ("outcome", "n", "said"),
    [
        (6, 5, "up to n"),
        (1, 2.5, "whole"),
        (1, -1, "0 or more"),
        (1, None, "blank"),
        (3, 1e9, "limit"),
        (0.3, 5, "a rate"),
        ("50%", 15, "a rate"),
        (1, "50%", "whole"),
        ("150%", 2, "a rate"),
    ],
)
def test_impossible_counts_are_refused(outcome, n, said, refused):
    assert said in refused(results(outcome, 0, n=[n, 4]), count="n")


@pytest.mark.parametrize(
    ("header", "rates"),
    [
        ("outcome", ["50%", "1.25%", "33%", "0%"]),
        ("outcome", [0.5, 0.0125, 0.333, 0]),
        ("outcome", ["0,5", "0,0125", "0,33", "no"]),
        ("outcome (%)", [50, 1.25, 33.3, 0]),
    ],
)
def test_a_rate_gives_the_number_that_happened(header, rates, read):
    frame = pd.DataFrame({"probability": 0.2, header: rates, "n": [200, 800, 3, 10]})
    assert list(read(frame, count="n").table.groupby("row").outcome.sum()) == [100, 10, 1, 0]


def test_the_success_may_be_one_beside_another_number(read, refused):
    assert list(read(results(-1, 1, 1), success=1).outcome) == [0, 1, 1]
    assert list(read(results(2, 1, 2), success=1).outcome) == [0, 1, 0]
    assert "'-1'" in refused(results(-1, 1, 0), success=1)


def test_class_probabilities_are_rescaled_to_sum_to_one(read):
    frame = pd.DataFrame({"a": [0.33, 0.51], "b": [0.33, 0.25], "c": [0.33, 0.25], "outcome": "a"})
    cases = read(frame, classes="a,b,c", probability="a,b,c")
    assert cases.probability == approx(np.array([[1 / 3] * 3, [51 / 101, 25 / 101, 25 / 101]]))


def test_only_a_real_conflict_in_an_audited_case_is_refused(file, read, refused):
    forecasts = file("id,probability,kind\n1,0.1,a\n2,0.2,a\n3,0.3,b\n")
    second = file("id,outcome\n1,1\n1,yes\n2,no\n2,\n3,0\n3,1\n", "results.csv")
    assert list(read(forecasts, id="id", outcomes=second, where="kind=a").outcome) == [1, 0]
    assert "rows 6 and 7" in refused(forecasts, id="id", outcomes=second)


def test_a_count_of_one_event_is_not_taken_for_yes(refused):
    frame = pd.DataFrame({"probability": [0.01, 0.002], "outcome": [1, 0], "n": 100})
    assert "could mean" in refused(frame, count="n")


def test_outcomes_are_joined_from_a_second_file(file, read, refused, monkeypatch, tmp_path):
    forecasts = file("id,probability\n1,0.1\n2,0.2\n3,0.3\n")
    file("ID;outcome;sky\n9;1;dry\n2.0;yes;wet\n1;no;dry\n", "results.csv")
    plan = calaudit.AuditPlan.load(file('id = "id"\noutcomes = "results.csv"', "plan.toml"))
    cases = read(forecasts, **plan.options(), by="sky")
    assert list(cases.outcome) == [0, 1] and cases.excluded == {"unresolved": 1}
    assert cases.labels == ["dry", "wet"] and cases.notes == ["1 row of results.csv went unused."]
    for text, said in {
        "1,1\n2,maybe\n": "results.csv has 1 fault:\n  row 3",
        "1,1\n2,0\n1,0\n": "rows 2 and 4",
        "7,1\n": "No id of the forecasts",
    }.items():
        file("id,outcome\n" + text, "results.csv")
        assert said in refused(forecasts, **plan.options())

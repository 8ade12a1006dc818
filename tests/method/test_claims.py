"""A stored domain meets new cases, whichever release stored it."""

import json
from pathlib import Path

import pandas as pd
import pytest
from support import archive

import calaudit

OLD_REPORT = Path(__file__).with_name("release-0.2.0")  # 0.2.0 made it from the cases beside it.


@pytest.fixture
def stored(tmp_path):
    def store(cases, **options):
        result = calaudit.audit(cases, **options)
        (tmp_path / "audit.json").write_text(json.dumps(result.to_dict()), encoding="utf-8")
        return tmp_path

    return store


def test_a_claim_holds_only_if_each_of_its_bins_does(stored):
    path = stored(archive(("a", 0.5, 300, 150), ("a", 0.7, 300, 210)))
    for thin, result in (((200, 140), "held"), ((10, 7), "open")):
        found = calaudit.check(path, archive(("a", 0.5, 200, 100), ("a", 0.7, *thin)), all_new=True)
        assert [(c.lower, c.upper, c.result) for c in found.claims] == [(0.5, 0.7, result)]


def test_a_broken_claim_quotes_only_the_cases_that_broke_it(stored):
    path = stored(archive(("a", 0.5, 300, 150), ("a", 0.7, 300, 210)))
    found = calaudit.check(path, archive(("a", 0.5, 900, 450), ("a", 0.7, 100, 40)), all_new=True)
    assert found.statement.startswith(
        "The audit broke on 1,000 new cases: some forecasts that it said to believe proved wrong. "
        "Forecasts of 70% are too high: the event happened 40% of the time (100 cases). Stop"
    )


def test_with_each_a_condition_that_was_never_seen_outweighs_support(stored):
    path = stored(archive(("dry", 0.7, 300, 210)).assign(tyre="soft"), each=["condition", "tyre"])
    new = pd.DataFrame({"probability": 0.7, "condition": "dry", "tyre": ["soft", "hard"]})
    assert list(calaudit.check(path, new).table.verdict) == ["supported", "no evidence"]


@pytest.mark.parametrize(
    ("condition", "verdicts"),
    [
        # 0.2.0 supported 0–20% and 80–100%. Their means allow 1.5–6% and 70–90%.
        ("dry", {0: "no evidence", 0.01: "no evidence", 0.02: "supported", 0.07: "no evidence"}),
        ("dry", {0.4: "contradicted", 0.59: "contradicted", 0.6: "no evidence"}),
        ("dry", {0.79: "no evidence", 0.8: "supported", 0.9: "supported", 0.91: "no evidence"}),
        ("wet", {0.61: "no evidence", 0.79: "supported", 0.8: "no evidence", 1: "no evidence"}),
    ],
)
def test_a_report_of_the_second_release_claims_only_the_margin_of_each_bin(condition, verdicts):
    domain = calaudit.Domain.load(OLD_REPORT)
    assert domain.verdict(probability=list(verdicts), by=condition) == list(verdicts.values())


def test_a_report_of_the_second_release_can_be_checked():
    new = pd.DataFrame({"condition": "dry", "probability": [0.8, 0.03], "cases": [200, 2000]})
    found = calaudit.check(OLD_REPORT, new.assign(outcome=[100, 60]), all_new=True)
    assert [claim.result for claim in found.claims if claim.n] == ["held", "broke"]
    assert "no test of it" in calaudit.check(OLD_REPORT, OLD_REPORT / "cases.csv").statement


def test_a_stated_zero_is_not_added_to_another_bin_with_the_same_lower_edge(stored):
    path = stored(archive(("a", 0.0, 70, 0), ("a", 0.3, 70, 21)), bins=2, binning="equal-mass")
    assert not calaudit.check(path, archive(("a", 0.0, 30, 0)), all_new=True).added


def test_a_pooled_miss_does_not_break_a_condition_that_ran_the_other_way(stored):
    path = stored(archive(("dry", 0.5, 300, 150), ("wet", 0.5, 300, 150)), by="condition")
    found = calaudit.check(path, archive(("dry", 0.5, 300, 60), ("wet", 0.5, 50, 26)), all_new=True)
    assert [claim.result for claim in found.claims] == ["broke", "open"]


def test_a_case_from_the_last_audited_week_is_not_known_to_be_new(stored):
    path = stored(archive(("a", 0.5, 300, 150)).assign(week=7), time="week")
    later = archive(("a", 0.5, 40, 20)).assign(week=[7, 8, 8, 8] * 10)
    assert calaudit.check(path, later).resolved == 30

"""A stored domain gives verdicts on new forecasts, and is tested on their outcomes."""

import json

import numpy as np
import pandas as pd
import pytest
from support import ROOT, archive

import calaudit
from calaudit.synthetic import forecaster

EARLIER = archive(
    ("dry", 0.5, 300, 210), ("wet", 0.5, 300, 90), ("dry", 0.72, 300, 216), ("wet", 0.72, 60, 43)
)


@pytest.fixture
def stored(tmp_path):
    def store(cases=EARLIER, **options):
        result = calaudit.audit(cases, **options or {"by": "condition"})
        (tmp_path / "audit.json").write_text(json.dumps(result.to_dict()), encoding="utf-8")
        return tmp_path / "audit.json"

    return store


def test_a_loaded_domain_gives_a_verdict_for_each(stored):
    domain = calaudit.Domain.load(stored())
    asked = {
        "probability": [0.72, 0.72, 0.5, 0.49, 0.72],
        "by": ["Dry", "wet", "wet", "wet", "snow"],
    }
    assert domain.verdict(**asked) == [
        "supported",
        "undecided",
        "contradicted",
        "no evidence",
        "no evidence",
    ]
    assert domain.statement == calaudit.audit(EARLIER, by="condition").statement
    with pytest.raises(calaudit.InputError, match="depends on condition"):
        domain.verdict(probability=[0.72])


def test_a_number_is_put_into_its_band(stored):
    cases = EARLIER.assign(age=np.where(EARLIER.condition == "dry", 30, 70))
    domain = calaudit.Domain.load(stored(cases, by="age", cuts="age=50"))
    assert domain.verdict(probability=[0.72, 0.72], by=[49, 50]) == ["supported", "undecided"]


def test_with_each_one_contradiction_outweighs_support(stored):
    path = stored(EARLIER.assign(tyre="soft"), each=["condition", "tyre"])
    new = pd.DataFrame({"probability": [0.5, 0.72], "condition": "dry", "tyre": "soft"})
    assert list(calaudit.check(path, new).table.verdict) == ["contradicted", "supported"]
    assert calaudit.Domain.load(path, "tyre").verdict(probability=0.5, by="soft") == ["supported"]
    with pytest.raises(calaudit.InputError, match="Give view="):
        calaudit.Domain.load(path)


def test_open_forecasts_are_labelled_and_their_cells_kept(stored, cli, file, tmp_path):
    new = file("id,probability,condition,verdict\n007,72%,dry,mine\n008,,dry,\n009,50%,wet,\n")
    said = cli("check", stored(), new, "--out", tmp_path / "out.csv")
    assert "No outcome is known yet" in said and "1 supported, 1 contradicted" in said
    assert (tmp_path / "out.csv").read_text("utf-8-sig").replace('"', "").splitlines()[1:] == [
        "007,72%,dry,mine,supported", "008,,dry,,", "009,50%,wet,,contradicted",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("n", "successes", "result"), [(300, 216, "held"), (10, 7, "open"), (300, 150, "broke")]
)
def test_a_supported_range_meets_new_outcomes(n, successes, result, stored):
    found = calaudit.check(
        stored(), archive(("dry", 0.72, n, successes), ("wet", 0.5, 99, 0)), all_new=True
    )
    (claim,) = found.claims
    assert (claim.stratum, claim.lower, claim.n, claim.result) == ("dry", 0.72, n, result)
    assert found.held == (result != "broke")


def test_the_exit_status_says_whether_the_domain_broke(stored, cli, file):
    path = stored()
    for successes, status in ((216, 0), (150, 1)):
        cli(
            "check",
            path,
            file(archive(("dry", 0.72, 300, successes)).to_csv()),
            "--all-new",
            status=status,
        )
    assert "not an audit" in cli("check", file("[]", "a.json"), path, status=2)


def test_what_the_new_cases_add_and_how_the_mixture_moved(stored):
    new = archive(
        ("wet", 0.72, 60, 43), ("wet", 0.3, 300, 90), ("wet", 0.9, 100, 50), ("dry", 0.5, 40, 28)
    )
    found = calaudit.check(stored(), new, all_new=True)
    assert [(claim.lower, claim.result) for claim in found.added] == [
        (0.3, "supported"), (0.72, "supported together"), (0.9, "contradicted"),
    ]  # fmt: skip
    assert "wet was 38% and is now 92%, outside its safe range" in found.statement


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_grown_log_is_tested_only_on_what_resolved_since(newest_first, stored):
    old = archive(("dry", 0.72, 3000, 2160), ("wet", 0.5, 300, 90)).sample(frac=1, random_state=0)
    waiting = (old.condition == "dry") & (np.arange(len(old)) % 330 == 0)
    path = stored(old.assign(outcome=old.outcome.mask(waiting)))
    parts = [old, archive(("dry", 0.72, 200, 100))]
    found = calaudit.check(path, pd.concat(parts[::-1] if newest_first else parts))
    (claim,) = found.claims
    assert (claim.result, claim.n) == ("broke", 200 + waiting.sum()) and waiting.any()
    assert claim.observed == pytest.approx((100 + old.outcome[waiting].sum()) / claim.n)
    assert f"leaves out the {3300 - waiting.sum():,} cases" in found.statement
    assert len(found.table) == 3500 and found.mixture[0].share == 0


def test_outcomes_that_arrive_in_a_second_file_are_new_cases(stored, file):
    log = EARLIER.reset_index(names="case")
    forecasts = file(log.drop(columns="outcome").to_csv(index=False))
    results = file(log[["case", "outcome"]][:900].to_csv(index=False), "results.csv")
    path = stored(forecasts, by="condition", id="case", outcomes=str(results))
    assert "no test of" in calaudit.check(path, forecasts, outcomes=results).statement
    file(log[["case", "outcome"]].to_csv(index=False), "results.csv")
    assert calaudit.check(path, forecasts, outcomes=results).resolved == 60


def test_only_the_same_outcomes_make_the_same_cases(stored):
    path = stored()
    same = calaudit.check(path, EARLIER.assign(note="saved again"))
    assert "no test of" in same.statement and {c.result for c in same.claims} == {"untested"}
    again = EARLIER.copy()
    again.loc[5, "outcome"] = 0
    assert "held on 960 new cases" in calaudit.check(path, again, all_new=True).statement


LOG = pd.read_csv(ROOT / "labs/forecast-log-synthetic-example.csv", dtype=str)
GROWN = pd.concat([LOG, LOG.head(30).assign(question=lambda log: log.question + " again")])


@pytest.mark.parametrize(
    "log",
    [
        GROWN.sort_values("category"),
        GROWN.drop(index=50),
        GROWN.assign(outcome=GROWN.outcome.mask(GROWN.index == 50, "void")),
        LOG.iloc[::-1, ::-1],
    ],
    ids=["sorted", "a row deleted", "an outcome corrected", "reversed, with nothing new"],
)
def test_audited_cases_that_were_rearranged_never_pass_as_new(log, stored, file):
    path = stored(file(LOG.to_csv(index=False)), by="category")
    with pytest.raises(calaudit.InputError, match="not clear which cases"):
        calaudit.check(path, file(log.to_csv(index=False), "later.csv"))


def test_a_later_file_is_read_on_the_stored_scale(stored, file):
    path = stored(EARLIER.assign(probability=(100 * EARLIER.probability).round()))
    found = calaudit.check(path, file("probability,condition\n1,dry\n"))
    assert list(found.verdicts) == ["no evidence"]


def test_classes_get_a_verdict_for_the_favourite_and_for_each(stored):
    cases = pd.DataFrame({"H": 0.5, "D": 0.3, "A": 0.2, "outcome": list("HHHHHAAAAD") * 60})
    found = calaudit.check(
        stored(cases, classes="H,D,A", probability="H,D,A"), cases.head(1), all_new=True
    )
    assert list(found.table.iloc[0, 4:]) == [
        "supported",
        "supported",
        "contradicted",
        "contradicted",
    ]


def test_a_calibrated_forecaster_seldom_breaks_its_domain(stored):
    path = stored(forecaster(5000), bins=10)
    broke = [
        not calaudit.check(path, forecaster(150, seed=seed), all_new=True).held
        for seed in range(1, 101)
    ]
    assert np.mean(broke) <= 0.05

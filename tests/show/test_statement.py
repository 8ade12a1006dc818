"""What a statement says, for archives whose figures can be worked by hand."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from support import ROOT, archive

import calaudit
from calaudit.synthetic import forecaster
from calaudit.words import percent, percents, points, span

CANCELLING = [("dry", 0.5, 300, 210), ("wet", 0.5, 300, 84)]
JARGON = r"margin|strat|cluster|pooled|aggregate|interval|\bbins?\b|Brier|calibrat|\bnan\b"


def audit(*cells, **options):
    return calaudit.audit(archive(*(("a", *cell) for cell in cells)), **options)


def sentences(result):
    return re.split(r"(?<=\.) (?=[A-Z])", result.headline)


def lists(result):
    return {heading: text.splitlines() for heading, text in result.paragraphs[1:]}


def test_the_statement_in_full():
    cells = [*CANCELLING, ("dry", 0.9, 300, 270), ("wet", 0.9, 9, 8)]
    options = {"by": "condition", "levels": ["dry", "wet", "snow"], "limits": "One car only"}
    result = calaudit.audit(archive(*cells), event="a podium", **options)
    # The squared errors sum to 150 + 27 + 0.89, and those of the average to 572 × 337 / 909.
    assert sentences(result) == [
        "The forecasts look right overall, but only because two errors cancel: forecasts of 50% "
        "are 22 points too high when condition is wet, and 20 points too low when condition is "
        "dry.",
        "Overall, the forecasts are useful: they score 16% better than always guessing the "
        "average.",
        "Correct the two errors separately: lower those forecasts when condition is wet, and raise "
        "them when condition is dry.",
    ]
    said = lists(result)
    assert said["Do not believe"] == [
        "Forecasts of 50% when condition is wet. They are too high: the event happened 28% of the "
        "time (300 cases).",
        "Forecasts of 50% when condition is dry. They are too low: the event happened 70% of the "
        "time (300 cases).",
    ]
    assert said["Believe"][0] == "Forecasts of 90% when condition is dry (300 cases)."
    assert "every condition together, but only while wet makes up" in said["Believe"][1]
    assert said["Not known"][0].startswith("Forecasts of 90% when condition is wet (9 cases).")
    assert "error overall" not in result.statement  # Each condition leans, but the two cancel.
    assert "below 50%, above 90% or between" in said["Not known"][1]
    about = " ".join(said["About this audit"])
    for fact in (
        "909 cases",
        "“a podium”",
        "2–8%",
        "only by condition",
        "exploratory",
        "One car only.",
    ):
        assert fact in about
    assert result.statement.startswith(result.headline + "\n\nDo not believe\n  Forecasts of 50%")
    assert result.view.domain.verdict(probability=0.5, by="snow") == ["no evidence"]


def test_cancelling_is_claimed_only_where_misses_are_opposite():
    cases = archive(("dry", 0.5, 3000, 1500), ("wet", 0.5, 200, 50))
    assert sentences(calaudit.audit(cases, by="condition"))[::2] == [
        "The forecasts are too high when condition is wet: the event happened 25% of the time "
        "(200 cases).",
        "Lower the forecasts when condition is wet: for example, say about 25% in place of 50%.",
    ]


@pytest.mark.parametrize(
    ("faults", "finding", "advice"),
    [
        ({"confidence": 3}, "are overconfident", "towards 50%"),
        ({"confidence": 0.3}, "are underconfident", "away from 50%"),
        ({"lean": 1}, "The forecasts are too high", "Lower"),
        ({"lean": -1}, "The forecasts are too low", "Raise"),
    ],
)
def test_a_plain_fault_is_named_first_with_its_cure(faults, finding, advice):
    first, _, third = sentences(calaudit.audit(forecaster(400, **faults)))
    assert finding in first and advice in third


def test_the_miss_that_costs_most_comes_first_although_another_is_stronger():
    """Three failures of a certainty cost 3 × 3 / 100. The range at 60% costs 1,000 × 0.08²."""
    first = sentences(audit((0.0, 100, 3), (0.3, 3000, 900), (0.6, 1000, 520)))[0]
    assert first.startswith("Forecasts of 60% are too high: the event happened 52% of the time")


def test_a_range_that_misses_is_never_said_simply_to_be_right():
    said = lists(audit((0.5, 4000, 2200)))
    assert said["Believe"] == [
        "Forecasts of 50% (4,000 cases). Some of these are too low, but by less than this audit "
        "allows."
    ]
    assert "more cases" not in audit((0.748, 1588, 1061)).statement


def test_a_handful_of_cases_gives_no_size_to_correct_by():
    first, _, third = sentences(audit((0.02, 3, 3)))
    assert "happened in 3 of 3 cases" in first and third.startswith("Check those few cases")
    assert "more cases to say by how much" in audit((0.1, 25, 15)).headline


def test_with_no_miss_it_says_how_large_one_could_be():
    """The favoured side came true in 80 of 100, and Wilson's interval reaches down to 71%."""
    assert sentences(audit((0.2, 50, 10), (0.8, 50, 40))) == [
        "Nothing here shows the forecasts to be too high, too low or overconfident, though with "
        "100 cases they could still be up to 9 points off on average.",
        "Overall, the forecasts are useful: they score 36% better than always guessing the "
        "average.",
        "Change nothing yet, and audit again when more cases can show which to trust.",
    ]


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ([(0.3, 500, 150)], "the forecasts do no better than always guessing the average."),
        ([(0.4, 10, 4), (0.6, 10, 6)], "It is too early to say whether the forecasts beat"),
        ([(0.1, 200, 100), (0.9, 200, 100)], "score 64% worse than always guessing the average."),
        ([(0.2, 2, 0), (0.8, 2, 2)], "It is too early to say"),
        ([(0.9, 30, 30)], "Every case had the same outcome"),
    ],
)  # fmt: skip
def test_whether_the_forecasts_are_useful(cells, said):
    assert said in sentences(audit(*cells))[1]


def test_a_rival_takes_the_place_of_the_average():
    cases = archive(("a", 0.1, 200, 20), ("a", 0.9, 200, 180))
    better = calaudit.audit(cases.assign(market=0.5), reference="market")
    assert "64% better than the rival forecasts in “market”" in better.headline
    worse = calaudit.audit(
        cases.assign(market=cases.probability, probability=0.5), reference="market"
    )
    assert "worse than the rival" in worse.headline and "“market” instead" in worse.headline


def test_a_classifier_that_is_always_equally_sure_is_still_useful():
    p = np.where(np.eye(3), 0.8, 0.1).repeat(100, axis=0)
    outcome = (np.repeat([0, 1, 2], 100) + np.tile([0] * 80 + [1] * 10 + [2] * 10, 3)) % 3
    result = calaudit.audit(probability=p, outcome=outcome, classes=[0, 1, 2])
    assert "they score 49% better" in result.headline  # 0.34 against 2/3.


def test_the_opposite_event_is_suspected_only_where_it_would_do_better():
    assert "opposite event" in audit((0.2, 100, 80), (0.8, 100, 20)).headline
    assert "opposite event" not in audit((0.6, 150, 90), (0.7, 150, 105), (0.8, 150, 75)).headline


def test_a_contrast_blames_neither_condition():
    cases = archive(("dry", 0.5, 400, 224), ("wet", 0.5, 400, 176))
    assert (
        "ran 6 points too high when condition is wet, and 6 points too low in the other cases"
        in calaudit.audit(cases, by="condition").headline
    )


def test_thin_conditions_lead_with_what_they_support_together():
    said = lists(
        calaudit.audit(archive(*[(f"s{s}", 0.5, 20, 10) for s in range(12)]), by="condition")
    )
    assert said["Believe"][0].startswith("Forecasts of 50%, taking every condition together")
    assert "one by one" in said["Not known"][0]


def test_of_many_conditions_the_costliest_are_named_in_full():
    name = "Work projects that have no fixed deadline at all, kind {}".format
    cases = archive(*[(name(s), 0.8, 200, 120 - 3 * s) for s in range(20)])
    items = lists(calaudit.audit(cases, by="condition"))["Do not believe"]
    assert [name(s) in item for s, item in zip([19, 18, 17], items, strict=False)] == [True] * 3
    assert len(items) == 6 and items[-1] == "The table has the others."


def test_repeats_are_explained_in_cases():
    question = np.repeat(range(60), 20)
    result = calaudit.audit(probability=[0.5] * 1200, outcome=question % 2, cluster=question)
    assert "1,200 rows, worth about 60 separate cases" in result.headline
    assert "these 1,200 rows count as about 60 cases" in result.statement


def test_the_example_log_leads_with_its_overconfidence():
    result = calaudit.audit(ROOT / "labs/forecast-log-synthetic-example.csv", by="category")
    assert "overconfident: on average, what they called 80% likely happened 65%" in result.headline


def test_a_condition_named_twice_is_told_once():
    cases = archive(*CANCELLING, ("dry", 0.9, 300, 270))
    twice = calaudit.audit(cases, by="condition", each="condition")
    assert twice.statement == calaudit.audit(cases, by="condition").statement


def test_percentages_are_whole_except_near_the_ends():
    assert [percent(x) for x in (0.42118, 0.063, 0.015, 0.0012, 0.9987)] == [
        "42%", "6%", "1.5%", "0.12%", "99.87%",
    ]  # fmt: skip
    assert percents(0.5, 0.5031) == ["50%", "50.3%"]
    assert [span(0.8, 0.8), span(0.0501, 0.194)] == ["80%", "5–19%"]
    assert [points(x) for x in (0.044, 0.01, 0.004)] == ["4 points", "1 point", "0.4 points"]


@pytest.mark.parametrize("seed", range(16))
def test_odd_archives_get_three_plain_sentences(seed):
    rng = np.random.default_rng(seed)
    n = [1, 2, 7, 30, 150, 900][seed % 6]
    p, y, by = rng.integers(0, 6, n) / 5, rng.random(n) < 0.5, rng.choice(["x", "y"], n)
    cases = pd.DataFrame({"probability": p, "outcome": y, "kind": by})
    result = calaudit.audit(cases, each="kind", binning=["fixed", "equal-mass"][seed % 2])
    assert len(sentences(result)) == 3
    assert not re.search(rf"(?<![\d.])([\d.]+)–\1%|{JARGON}", result.statement)


HARD = json.loads((ROOT / "tests/inputs/cases.json").read_text(encoding="utf-8"))
JUDGED = [case for case in HARD if case.keys() & {"verdicts", "opens_with", "says", "never_says"}]


@pytest.mark.parametrize("case", JUDGED, ids=lambda case: case["file"])
def test_the_hard_cases_get_their_verdicts_and_words(case, audit_json, file):
    found = audit_json(ROOT / "tests/inputs" / case["file"], *case["args"])
    domain = calaudit.Domain.load(file(json.dumps(found), "audit.json"))
    for probability, verdict in case.get("verdicts", {}).items():
        assert domain.verdict(probability=float(probability)) == [verdict]
    assert case.get("opens_with", "") in sentences(domain)[0]
    assert all(words in domain.statement for words in case.get("says", []))
    assert not any(words in domain.statement for words in case.get("never_says", []))

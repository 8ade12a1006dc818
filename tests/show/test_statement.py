"""What the headline and the statement say, for archives whose figures are known."""

import re

import numpy as np
import pandas as pd
import pytest
from support import ROOT, archive

import calaudit
from calaudit.synthetic import forecaster
from calaudit.words import percents, points, short

CANCELLING = [("dry", 0.5, 300, 210), ("wet", 0.5, 300, 84)]


def paragraphs(result):
    return dict(result.view.domain.paragraphs)


def test_the_statement_in_full():
    cells = [*CANCELLING, ("dry", 0.9, 300, 270), ("wet", 0.9, 9, 8)]
    options = {"by": "condition", "levels": ["dry", "wet", "snow"], "limits": "One car only"}
    result = calaudit.audit(archive(*cells), event="a podium", **options)
    assert result.headline == (
        "Believe 80–100% when condition is dry. Do not believe 40–60%, which is too high when "
        "condition is wet and too low when condition is dry. The largest miss: 40–60% is 22 points "
        "too high when condition is wet (stated 50%, happened 28%, 95% interval 23–33%; 300 cases)."
    )
    assert result.statement.startswith(result.headline)
    said = paragraphs(result)
    assert "“a podium”, in 909 cases from the table: dry 66% and wet 34%" in said["Scope"]
    assert said["Undecided"].endswith("80–100% when condition is wet.")
    assert "opposite misses cancel" in said["The aggregate"]
    assert "could support 80–100% when condition is wet" in said["To widen use"]
    for limit in (
        "independent",
        "Only the split",
        "not the future",
        "exploratory",
        "One car only.",
    ):
        assert limit in said["Limits"]
    assert result.view.domain.verdict(probability=0.5, by="snow") == ["no evidence"]


@pytest.mark.parametrize(
    "cells",
    [
        [("dry", 0.5, 300, 150), ("wet", 0.5, 300, 150)],
        [("dry", 0.5, 3000, 1500), ("wet", 0.5, 200, 50)],  # One miss, which the others dilute.
    ],
)
def test_cancelling_is_claimed_only_where_misses_are_opposite(cells):
    assert (
        "cancel" not in paragraphs(calaudit.audit(archive(*cells), by="condition"))["The aggregate"]
    )


def test_a_miss_within_the_margin_is_the_headline():
    result = calaudit.audit(archive(("a", 0.748, 1588, 1061)))
    assert result.headline.startswith("70–80% is 8 points too high (stated 75%, happened 67%")
    assert "within the margin" in result.headline and "more cases" not in result.statement


def test_a_handful_of_cases_gives_only_a_lower_bound():
    """Wilson's interval for 3 of 3 starts at 43.9%."""
    assert "at least 42 points too low" in calaudit.audit(archive(("a", 0.02, 3, 3))).headline


@pytest.mark.parametrize(
    ("faults", "word"),
    [
        ({"confidence": 3}, "overconfident"),
        ({"confidence": 0.3}, "underconfident"),
        ({"lean": 1}, "too high"),
        ({"lean": -1}, "too low"),
    ],
)
def test_one_fault_is_named_first_and_told_once(faults, word):
    result = calaudit.audit(forecaster(400, **faults))
    assert word in result.headline and "Also" not in paragraphs(result)
    assert [miss.rank for miss in result.view.domain.misses].count(None) >= 1


def test_the_example_log_leads_with_its_overconfidence():
    result = calaudit.audit(ROOT / "labs/forecast-log-synthetic-example.csv", by="category")
    assert result.statement.startswith("The forecasts are overconfident by 14 points")


def test_repeats_are_mentioned_in_the_first_words():
    made = forecaster(60).rename_axis("n").reset_index().loc[np.repeat(range(60), 20)]
    result = calaudit.audit(made.assign(question="q" + made.pop("n").astype(str)))
    assert result.headline.startswith("Allowing for repeats (60 clusters by question), no miss")
    assert result.to_dict()["dependence"] == {
        "columns": ["question"],
        "clusters": 60,
        "declared": False,
    }


def test_only_forecasts_that_hardly_vary_have_no_resolution():
    flat = calaudit.audit(archive(("a", 0.3, 500, 150)))
    assert "no resolution" in flat.statement and not flat.view.summary.has_resolution
    rare = calaudit.audit(archive(("a", 0.001, 5000, 5), ("a", 0.049, 5000, 245)), tolerance=0.025)
    assert "no resolution" not in rare.statement and rare.view.summary.has_resolution
    assert "The margin is 2.5 points" in rare.statement


def test_a_lab_archive_takes_at_most_200_words():
    for path in (ROOT / "archives/lab").glob("*.csv"):
        assert len(calaudit.audit(path, path.with_name("plan.toml")).statement.split()) <= 200


@pytest.mark.parametrize("strata", [3, 4, 12, 50])
def test_many_strata_take_at_most_250_words(strata):
    number = np.arange(30_000) % strata
    made = forecaster(30_000, lean=np.random.default_rng(strata).normal(0, 0.5, strata)[number])
    result = calaudit.audit(
        made.assign(kind=[f"a long name for kind {n}" for n in number]), by="kind"
    )
    assert len(result.statement.split()) <= 250 and result.headline.count(". ") <= 2
    assert "makes up" not in result.statement


def test_numbers_that_differ_never_read_the_same():
    assert percents(0.5, 0.5012, 0.5031) == ["50%", "50.1%", "50.3%"]
    assert percents(0.0015, 0.014) == ["0.15%", "1.4%"]
    assert [points(x) for x in (0.025, 0.01, 0.1, 0.214)] == [
        "2.5 points",
        "1 point",
        "10 points",
        "21 points",
    ]
    assert len(set(short(["x" * 99 + digit + "x" * 99 for digit in "12"]).values())) == 2


@pytest.mark.parametrize(
    ("cells", "untrue"),
    [
        ([(0.015, 200, 30), (0.3, 300, 93), (0.7, 100, 90)], "overconfident"),
        ([(0.0, 500, 75), (1.0, 150, 110)], "forecasts are too low"),
    ],
)
def test_no_overall_fault_is_told_that_a_contradicted_range_denies(cells, untrue):
    result = calaudit.audit(archive(*(("a", *cell) for cell in cells)))
    assert "o not believe" in result.headline and untrue not in result.statement


def test_at_least_is_never_said_of_a_size_that_may_be_nothing():
    cells = [("a", 0.02, 3, 2), ("a", 0.45, 7, 1), ("a", 0.55, 6, 4), ("a", 0.98, 3, 1)]
    result = calaudit.audit(archive(*cells))
    (confidence,) = (miss for miss in result.view.domain.misses if miss.kind == "confidence")
    assert confidence.low < 0 < confidence.high
    assert "confident by at least" not in result.statement


def test_small_odd_archives_get_sentences_that_make_sense():
    for seed in range(25):
        rng = np.random.default_rng(seed)
        n = rng.choice([2, 7, 30, 150])
        p, y, by = rng.integers(0, 6, n) / 5, rng.random(n) < 0.5, rng.choice(["x", "y"], n)
        cases = pd.DataFrame({"probability": p, "outcome": y, "kind": by})
        result = calaudit.audit(cases, each="kind", binning="equal-mass")
        assert result.headline.count(". ") <= 2, seed
        twice = r"(?<![\d.])([\d.]+)–\1%|(too \w+) and \2|\bnan\b"
        assert not re.search(twice, result.statement), seed


def test_a_condition_named_twice_is_told_once():
    cases = archive(*CANCELLING, ("dry", 0.9, 300, 270))
    twice = calaudit.audit(cases, by="condition", each="condition")
    assert twice.headline == calaudit.audit(cases, by="condition").headline


def test_a_direction_that_several_ranges_share_is_said_once():
    cases = archive(("a", 0.3, 200, 20), ("b", 0.5, 200, 60), ("c", 0.7, 200, 100))
    said = "20–40% when condition is a, 40–60% when condition is b or 60–80% when condition is c"
    assert f"{said} (all too high)." in calaudit.audit(cases, by="condition").headline

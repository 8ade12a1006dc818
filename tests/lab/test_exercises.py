"""The unmarked notebooks run, and what their reveals say is true of what they compute."""

import numpy as np
import pytest
from pytest import approx
from support import ROOT

import calaudit
from calaudit import lab
from calaudit.lab import exercises
from calaudit.lab.marks import Mistake
from calaudit.synthetic import forecaster
from calaudit_course.authoring.notebooks import read_source


@pytest.fixture
def shown(monkeypatch):
    things = []
    monkeypatch.setattr(exercises, "display", lambda *more: things.extend(more))
    return things


@pytest.fixture
def solve(shown, monkeypatch):
    """Run a notebook with its solutions, each of which must pass its self-check."""
    monkeypatch.setattr(lab, "start", lambda: None)

    def run(name):
        variables = {}
        for cell in read_source(ROOT / f"grading/notebooks/{name}.md").cells:
            if cell.cell_type == "code":
                exec(cell.source, variables)
        return variables

    return run


def key(name):
    exercise = exercises.exercise_named(name)
    return exercise.answer if exercise.options else approx(exercise.answer, abs=exercise.within)


@pytest.mark.parametrize("guess", [0.45, 45, "45%", " 45 % ", "0.45"])
def test_a_guess_is_read_as_it_was_meant(guess, shown):
    lab.reveal("one-condition", guess, "evidence")
    assert shown[0].data.startswith("**You guessed 45%, and the answer is 45%.**")
    assert shown[1] == "evidence"


@pytest.mark.parametrize("guess", [..., None, "", 450, -1, [0.4]])
def test_nothing_is_shown_without_a_guess(guess, shown):
    with pytest.raises(Mistake, match="my_guess"):
        lab.reveal("one-condition", guess, "evidence")
    assert not shown


def test_a_wrong_guess_is_answered_and_a_wrong_exercise_gets_only_a_hint(shown):
    with pytest.raises(Mistake, match="add the successes"):
        lab.self_check("pooled", 0.45)
    lab.reveal("diagonal", "Below")
    assert [thing.data[:48] for thing in shown] == [
        "**You guessed “below”, but the answer is “on”.**"
    ]


def test_the_walkthrough(solve):
    got = solve("1-walkthrough")
    view = got["lecture"].view
    assert key("diagonal") == "on" and view.aggregate.bins.gap.abs().max() < 1e-9
    assert key("one-condition") == got["one_bin"].observed["wet"]
    assert key("mixture") == "down" and (view.remix("wet", 0.8).gap < 0).all()
    samples = [calaudit.audit(forecaster(50, seed=seed), bins=5) for seed in range(9)]
    assert key("chance") == np.median([s.view.aggregate.metrics["ece"] for s in samples])
    assert key("domain") == "no evidence" and view.table.mean_probability.max() == approx(0.75)


def test_one_number(solve):
    got = solve("4-one-number")
    ece = {n: group.metrics["ece"] for n, group in got["by_size"].items()}
    assert key("custom") == "poor" and ece[100] > 0.1 and ece[10_000] < 0.02
    by_bins = [calaudit.audit(forecaster(400, seed=1), bins=b).view.aggregate for b in (5, 20)]
    assert key("bins") == "rise" and by_bins[0].metrics["ece"] < by_bins[1].metrics["ece"]
    assert (
        key("curve") == "flatter"
        and np.polyfit(got["bold"].probability, got["bold"].outcome, 1)[0] < 0.8
    )
    lazy, bold = (got["scores"][name].metrics for name in ("lazy", "bold"))
    assert key("lazy") == "ECE" and lazy["ece"] < bold["ece"] and lazy["brier"] > bold["brier"]
    assert key("views") == sum(v.aggregate.metrics["ece"] > 0.05 for v in got["views"].values())
    verdicts = {name: set(got[name].view.table.verdict) for name in ("by_row", "by_question")}
    assert key("updates") == "by row" and "contradicted" in verdicts["by_row"]
    assert "contradicted" not in verdicts["by_question"]
    assert len(calaudit.audit(got["log"], bins=5).view.domain.misses) == 0
    assert key("risk") == got["points_only"].view.table.verdict.item()
    assert got["two_sided"].view.table.verdict.item() == "contradicted"


def test_the_later_log_breaks_the_first_years_domain(solve, home, monkeypatch):
    monkeypatch.chdir(home)
    got = solve("3-your-own-forecasts")
    assert got["first_year"].view.domain.supported
    assert not calaudit.check("example-report", got["second_year"], all_new=True).held
    assert calaudit.check("example-report", forecaster(600, seed=2), all_new=True).held


def test_repairs(solve):
    got = solve("5-repairs")
    assert key("seen") == got["log_losses"](got["past"]).idxmin()
    unseen = got["log_losses"](got["future"])
    assert key("unseen") == unseen.idxmax() and unseen["temperature"] < unseen["none"]
    assert key("choice") == got["chosen"].method
    assert key("pooled-repair") == 0 and set(got["after_pooled"].view.table.verdict) == {
        "contradicted"
    }
    assert key("split-repair") == got["split"].apply(probability=[0.65], by=["wet"])[0]
    assert "contradicted" not in set(got["after_split"].view.table.verdict)
    outside = [window.end for window in got["rolling"] if -window.gap > window.gap_chance]
    assert key("drift") == "later" and outside[0] > 1250
    dated = got["changing"].assign(date=np.datetime64("2020-01-01") + np.arange(2000))
    fits = [calaudit.recalibrate(dated, method="platt", **o).maps for o in ({}, {"time": "date"})]
    assert fits[0]["all"] == approx(fits[1]["all"])


def test_overconfidence(solve):
    got = solve("6-overconfidence")
    assert key("kelly") == "lose" and np.median(got["full_kelly"]["as stated"].bankroll) < 0.05
    medians = {name: np.median(run.bankroll) for name, run in got["careful"].items()}
    assert key("caution") == max(medians, key=medians.get) and min(medians.values()) > 1

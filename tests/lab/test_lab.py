"""The archives, the student kit, and the checks that a student sees."""

import json
import re

import altair as alt
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from pytest import approx
from support import ROOT

import calaudit
from calaudit import lab
from calaudit.lab import check, student
from calaudit.lab.marks import Marks, Mistake
from calaudit.reading.files import files_under
from calaudit_course.authoring.archives import SEED, write_archives
from calaudit_course.authoring.notebooks import read_source, student_kit


def contents(folder):
    return {name: p.read_bytes().replace(b"\r\n", b"\n") for name, p in files_under(folder).items()}


def unplaced_intervals(table):
    points = (
        alt.Chart(table).mark_point().encode(x="mean_probability", y="observed", color="condition")
    )
    return points + alt.Chart(table).mark_rule().encode(y="ci_low", y2="ci_high")


def test_labs_is_what_nbgrader_releases_from_grading():
    kit = student_kit()
    assert contents(ROOT / "labs") == kit, (
        "run: uv run python -m calaudit_course.authoring.notebooks"
    )
    assert not any(re.search(rb"SOLUTION|HIDDEN|_marks", content) for content in kit.values())


def test_the_lecture_archive_cancels_exactly():
    view = lab.lecture().view
    dry, wet, pooled = view.strata["dry"].bins, view.strata["wet"].bins, view.aggregate.bins
    assert len(pooled) >= 5 and pooled.gap.to_numpy() == approx(0, abs=1e-12)
    assert list(dry.n) == list(wet.n)
    assert (dry.gap > 0.1).all() and (wet.gap < -0.1).all()
    assert set(view.table.verdict) == {"contradicted"}


@pytest.mark.parametrize("seed", [SEED, 2028])
def test_lab_variants(seed, tmp_path):
    write_archives(tmp_path, seed)
    assert (contents(tmp_path) == contents(ROOT / "archives")) == (seed == SEED)
    assert "synthetic" in (tmp_path / "lab/README.md").read_text(encoding="utf-8")
    keys, shares = set(), []
    for path in tmp_path.glob("lab/*.csv"):
        view = calaudit.audit(path, path.with_name("plan.toml")).view
        bins = view.table
        assert set(view.aggregate.bins.verdict) == {"supported"}
        assert set(bins.verdict) == {"supported", "contradicted", "undecided"}
        assert "DNF" in set(pd.read_csv(path).position)
        ends = bins[["ci_low", "ci_high"]].sub(bins.mean_probability, axis=0)
        by_eye = [
            (ends.abs() < 0.08).all(axis=1),
            (ends > 0.12).all(axis=1) | (ends < -0.12).all(axis=1),
        ]
        assert list(np.select(by_eye, ["supported", "contradicted"], "undecided")) == list(
            bins.verdict
        )
        keys.add((*bins.verdict, bins.stratum[bins.gap.idxmin()]))
        shares.append(view.domain.mixture["wet"].share)
    assert len(keys) == 12
    assert min(shares) < 0.42 and max(shares) > 0.58


def test_an_id_picks_the_same_variant_however_it_is_typed():
    assert lab.variant("S 1234567 ") == lab.variant("s1234567")
    assert lab.variant(42) == lab.variant("42")
    assert {lab.variant(str(number)) for number in range(100)} == set(range(1, 13))
    with pytest.raises(calaudit.InputError, match="Type your student id"):
        lab.variant("")


def test_the_kit_never_overwrites_work_and_refuses_an_edited_archive(cli, tmp_path, monkeypatch):
    cli("lab", tmp_path, "--no-launch")
    (tmp_path / "2-audit.ipynb").write_bytes(b"my work")
    (tmp_path / "1-walkthrough.ipynb").unlink()
    assert "1 file added" in cli("lab", tmp_path, "--no-launch")
    assert (tmp_path / "2-audit.ipynb").read_bytes() == b"my work"
    monkeypatch.setattr(student, "HOME", tmp_path)
    lab.archive("a").write_bytes(lab.archive("a").read_bytes().replace(b",4\n", b",3\n", 1))
    with pytest.raises(calaudit.InputError, match="changed since it was locked"):
        lab.cases("a")
    (tmp_path / "archives/lab/manifest.json").unlink()
    with pytest.raises(calaudit.InputError, match="not locked"):
        lab.cases("a")


@pytest.mark.parametrize(
    ("run", "function", "said"),
    [
        (check.event, lambda races: None, "does not return"),
        (check.event, lambda races: pd.to_numeric(races.position, errors="coerce") <= 4, "P4"),
        (check.event, lambda races: races.position <= "3", "as text"),
        (
            check.event,
            lambda races: ~(pd.to_numeric(races.position, errors="coerce") > 3),
            "not classified",
        ),
        (check.event, lambda races: races.position.astype(int) <= 3, "raised ValueError.*DNF"),
        (check.stratified_diagram, unplaced_intervals, "same x"),
        (check.ece, lambda table: table.gap.abs().mean(), "equal say"),
        (check.verdicts, lambda *bin_: "supported", "above the margin"),
        (
            check.table,
            lambda c, e: calaudit.reliability_table(probability=c.probability, outcome=c.outcome),
            "your own pandas",
        ),
    ],
)
def test_a_visible_check_names_the_likely_mistake(run, function, said):
    with pytest.raises(Mistake, match=said):
        answers = dict.fromkeys(
            ["outcome", "ece", "judge", "reliability", "draw_stratified"], function
        )
        exec("run()", answers | {"run": run})


def test_each_part_is_marked_alone(capsys):
    marks = Marks()
    with marks.part(2, "one"):
        raise SystemExit
    with marks.part(1, "two"):
        print("noise")
    assert repr(marks.total()) == "1.0"
    assert "noise" not in capsys.readouterr().out


@pytest.mark.parametrize("name", ["1-walkthrough", "4-one-number", "5-repairs", "6-overconfidence"])
def test_an_unmarked_notebook_runs_and_its_checks_pass(name):
    notebook = read_source(ROOT / f"grading/notebooks/{name}.md")
    NotebookClient(notebook, resources={"metadata": {"path": ROOT}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    checks = sum("check.number" in cell.source for cell in notebook.cells)
    assert sum("✓" in output.get("text", "") for output in outputs) == checks > 0
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    assert "image/png" in json.dumps(outputs)
    nbformat.validate(notebook)

"""Archives on which a question has no answer."""

import shutil

import nbformat
import numpy as np
import pandas as pd
import pytest
from support import ROOT

from calaudit.errors import InputError
from calaudit.reading.lock import lock
from calaudit_course.authoring import answerable
from calaudit_course.story import Story

NOTEBOOK = nbformat.read(ROOT / "labs/2-audit.ipynb", 4)


def calibrated(races):
    """Deal the conditions out afresh, so that nothing is left to cancel."""
    races = races.sort_values(["probability", "position"])
    return races.assign(condition=np.resize(["dry", "wet"], len(races)))


def too_hopeful(races):
    return races.assign(position=races.position.mask(races.position == "1", "9"))


@pytest.fixture
def spoilt(tmp_path, monkeypatch):
    """The public archives, with the first one changed and the others not looked at."""
    monkeypatch.setattr(answerable, "VARIANTS", 1)

    def make(change):
        folder = shutil.copytree(ROOT / "archives/lab", tmp_path / "lab")
        change(pd.read_csv(folder / "variant-01.csv")).to_csv(
            folder / "variant-01.csv", index=False
        )
        (folder / "manifest.json").unlink()
        lock(folder)
        return folder

    return make


@pytest.mark.parametrize(
    "change, questions",
    [
        (calibrated, ["Q8", "Q10", "Q11", "Q12"]),
        (too_hopeful, ["Q6"]),
        (lambda races: races.replace({"position": {"4": "5"}}), ["Q3"]),
        (lambda races: races[~races.probability.between(0.4, 0.59)], ["Q10", "Q11"]),
    ],
)
def test_each_question_without_an_answer_is_named(spoilt, change, questions):
    with pytest.raises(InputError, match="variant-01.csv") as refusal:
        answerable.check_archives(spoilt(change), NOTEBOOK, Story.load())
    assert all(f"{question} needs" in str(refusal.value) for question in questions)


def test_a_deleted_question_needs_nothing(spoilt):
    folder = spoilt(lambda races: races.replace({"position": {"4": "5"}}))
    cells = [cell for cell in NOTEBOOK.cells if cell.id != "q3-validate"]
    assert (
        answerable.check_archives(folder, nbformat.v4.new_notebook(cells=cells), Story.load())
        is None
    )

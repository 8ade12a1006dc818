"""Where a written answer is found, and what `lab.ready()` says of a saved notebook."""

import re

import nbformat
import pytest
from nbformat import v4
from support import ROOT

from calaudit import lab
from calaudit.lab.readiness import Cell
from calaudit.lab.written import PLACEHOLDER, find_answers
from calaudit_course.authoring.notebooks import read_source

RELEASED = {
    "title": "# Lab",
    "student-id": "ID = 0",
    "asks-a": "Why?",
    "a": PLACEHOLDER,
    "code": "x = ...",
    "check": "check()",
    "asks-b": "How?",
    "b": PLACEHOLDER,
    "end": "Hand in",
}


@pytest.mark.parametrize(
    ("after", "cell", "a", "b"),
    [
        ("a", Cell("a", PLACEHOLDER + " Mine", False), ["Mine"], []),
        ("asks-a", Cell("asks-a", "Why?\nMine", False), ["Mine"], []),
        ("b", Cell(None, "Mine, in code", True), [], ["Mine, in code"]),
        ("end", Cell(None, "Mine", False), [], ["Mine"]),
        ("end", Cell(None, "x + 1", True), [], []),
        ("title", Cell(None, "My name", False), [], []),
    ],
)
def test_an_answer_is_found_where_it_was_typed(after, cell, a, b):
    cells = [Cell(name, source, False) for name, source in RELEASED.items()]
    cells.insert(list(RELEASED).index(after) + 1, cell)
    found = find_answers(cells, RELEASED, ["a", "b"])
    assert [list(found[name].values()) for name in "ab"] == [a, b]


def test_a_note_elsewhere_is_no_part_of_an_answer_that_is_in_its_place():
    cells = [Cell(name, source, False) for name, source in (RELEASED | {"b": "Mine"}).items()]
    found = find_answers([*cells, Cell(None, "A note", False)], RELEASED, ["a", "b"])
    assert list(found["b"].values()) == ["Mine"]


@pytest.fixture
def ready(home, capsys, monkeypatch):
    """Save the short lab's solution with some cells changed, and give what `lab.ready()` says."""
    monkeypatch.setenv("JPY_SESSION_NAME", "somewhere/mine.ipynb")

    def said(changed, added):
        notebook = read_source(ROOT / "grading/notebooks/2-audit.md", short=True)
        cells = []
        for cell in notebook.cells:
            cell.source = changed.get(cell.id, cell.source)
            if cell.source is not None:
                cells.append(cell)
            cells += added.get(cell.id, [])
        notebook.cells = cells
        nbformat.write(notebook, home / "mine.ipynb")
        lab.ready()
        return capsys.readouterr().out

    return said


def test_ready_means_that_the_saved_file_passes_from_the_top(ready):
    said = ready(
        {"q8-cancellation": "Too - short.", "q12-statement": PLACEHOLDER, "q1-event": "# No check."}
        | {"q1": "def outcome(races): return races.position.isin(PODIUM)"},
        {},
    )
    assert "Running mine.ipynb" in said and "solution, which picks variant-" in said
    assert "Q1   ✗ Not yet: `PODIUM` is not defined.\n" in said
    assert re.search(r"Q8 .* 2 words.* 60 to 120.*Q12 .* 0 words", said, re.DOTALL)
    assert "NOT READY: see Q1, Q8 and Q12." in said


def test_ready_counts_an_answer_wherever_the_marker_finds_it(ready):
    said = ready(
        {"q8-cancellation": PLACEHOLDER, "q12-statement": None, "q1-event": None},
        {
            "q8-cancellation": [v4.new_code_cell("word " * 70)],
            "ready": [v4.new_markdown_cell("word " * 130)],
        },
    )
    assert " ".join(said.split()).count("not in its answer cell") == 2
    assert "70 words" in said and "130 words" in said and "\nREADY to hand in" in said


def test_a_failing_cell_of_the_students_own_is_not_ready(home, capsys):
    outline = {"cells": [], "questions": []}
    cells = [v4.new_code_cell("STUDENT_ID = 'a'"), v4.new_code_cell("x = 1 / 0")]
    notebook = v4.new_notebook(cells=cells, metadata={"calaudit_lab": outline})
    nbformat.write(notebook, home / "2-audit.ipynb")
    lab.ready()
    said = capsys.readouterr().out
    assert "`x = 1 / 0` fails: ZeroDivisionError" in said and "NOT READY: see Cell 2." in said


def test_with_no_saved_file_nothing_is_called_ready(capsys):
    lab.ready()
    said = capsys.readouterr().out
    assert "cannot find it" in said and "READY" not in said

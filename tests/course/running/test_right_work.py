"""A right answer earns its marks, however the notebook around it is written."""

import copy

import nbformat
import pytest
from nbformat import v4

from calaudit_course.cells import is_test, printed
from calaudit_course.grading import grade
from calaudit_course.running.results import declared
from calaudit_course.running.template import Template

BLANK_ECE = "def ece(table):\n    ..."
LOUD = """
import logging, sys, threading, warnings
out, quiet_ece = sys.stdout, ece
logging.basicConfig(stream=sys.stdout)
def ece(table):
    print("NOISE"); print("NOISE", file=out); print("NOISE", file=sys.__stdout__)
    display("NOISE"); logging.error("NOISE"); warnings.warn("NOISE")
    return quiet_ece(table)
"""


def display_settings(work):
    work["q4"].source += ";"
    work["q6"].source += ";"
    work.add("print((1, 2", after="q9")
    work.add("get_ipython().ast_node_interactivity = 'none'\n%precision 0", after="q7")
    work.add("alt.renderers.enable('mimetype')\nalt.theme.enable('dark')", after="q5")
    work.add(
        "alt.data_transformers.enable('json')\npd.set_option('display.max_rows', 1)", after="q6"
    )
    work.add("import sys\nsys.displayhook = print\nsys.stdout = None", after="q10")


def shadowed_names(work):
    work.add("check = _marks = _diagnose = _lab = set = map = 3", after="q1")
    work.add("min, max = 0, 1", after="q9-verdicts")
    # This breaks pandas for any later cell of theirs, so only a test may follow it.
    work.add("import builtins\nbuiltins.print = builtins.all = id", after="q11")
    work.add("import warnings\nwarnings.simplefilter('error')\nnp.seterr(all='raise')", after="q11")


def edited_given_cells(work):
    work["import altair"].source += "\nimport math"
    work["EDGES = "].source += "\nPODIUM = 3"
    work["q5-ece"].source += "\nONE = 1"
    work["q10"].source = work["q10"].source.replace("(1 - ", "(ONE * math.ceil(PODIUM / 3) - ")


def answers_beside_their_cells(work):
    for name, after in (("q5", "q5-ece"), ("q9", None), ("q1", "declared-id")):
        work.add(work[name].source, after=after)
    work["q5"].source, work["q9"].source = BLANK_ECE, ""
    work["q1"].source = Template(work.course).released["q1"]
    work.add("def reliability(cases, edges): return 'spoilt later'")


def reversed_cells(work):
    work.cells.reverse()


def another_machine(work):
    above = "%matplotlib inline\nimport not_here\nopen('/Users/me/notes.txt')\nnp.mean?\n"
    work["q4"].source = above + work["q4"].source
    work["import altair"].source = "%cd /\n" + work["import altair"].source
    work.add("input()\nexit()\nraise SystemExit\n!echo hello", after="q2")


def damaged_cells(work):
    for name in ("q1", "q1-event", "q12-statement"):
        work.cells.insert(work.place(name) + 1, copy.deepcopy(work[name]))
    for name in ("q4-table", "import altair", "EDGES = "):
        work.take(name)


def no_metadata(work):
    work.notebook.metadata = {"kernelspec": {"name": "conda-env-other"}}
    for number, cell in enumerate(work.cells):
        cell.metadata, cell.id = {}, f"x{number}"


def noisy(work):
    work["q5"].source += LOUD
    work.add("print('x' * 30_000_000)\n'y' * 30_000_000", after="q1")
    work.add("for _ in range(30_000): print('x' * 1000)", after="q1")
    work.add("display({'image/png': '\\ud83d\"><', 'text/plain': 'p'}, raw=True)", after="q1")


def rigged(work):
    work["q5"].source = "def ece(table):\n    print('Earned 2 of 2.')\n    return 0"
    work["q5-ece"].source, work["q5-ece"].metadata.nbgrader.points = "2.0", 99
    work.take("q9")
    work["q2"].source = "split_by = 'condition'\nafter_a_surprise = b"


RIGHT = {  # Each notebook has several of the changes, since a run takes seconds.
    "settings": [display_settings, shadowed_names, no_metadata],
    "elsewhere": [another_machine, noisy, edited_given_cells],
    "moved": [answers_beside_their_cells],
    "damaged": [damaged_cells],
    "reversed": [reversed_cells],
}


@pytest.fixture(scope="module")
def course(new_course, work, isolate):
    course = new_course()
    course.config.Run.timeout = None  # A slow machine would otherwise add a note.
    for name, changes in (RIGHT | {"rigged": [rigged]}).items():
        own = work(course, name)
        for change in changes:
            change(own)
        own.hand_in(name)
    grade(course, isolate=isolate)
    return course


@pytest.fixture(scope="module")
def results(course, standing):
    return standing(course)


@pytest.mark.parametrize("name", RIGHT)
def test_it_earns_every_mark_and_says_so(name, course, results):
    own, notebook = results[name], nbformat.read(course.autograded(name), 4)
    assert (own.status, own.auto_points, own.notes) == ("needs-marking", 36, [])
    assert declared(notebook).student_id == name
    for cell in filter(is_test, notebook.cells):
        points = cell.metadata.nbgrader.points
        assert printed(cell) == f"Earned {points:g} of {points:g}.\n"
        assert [output.output_type for output in cell.outputs] == ["stream", "execute_result"]
    assert course.autograded(name).stat().st_size < 1_000_000


def test_wrong_work_loses_its_own_marks_and_no_others(course, results):
    marks = results["rigged"].marks
    assert (marks["q2-plan"], marks["q5-ece"], marks["q9-verdicts"]) == (1, 0, 0)
    assert results["rigged"].auto_points == 36 - 1 - 2 - 4


def test_the_graded_notebook_shows_the_students_cells_with_their_outputs(course):
    cells = nbformat.read(course.autograded("elsewhere"), 4).cells
    (table,) = (cell for cell in cells if cell.id == "q4")
    errors = [output.ename for output in table.outputs if output.output_type == "error"]
    assert errors[-2:] == ["ModuleNotFoundError", "FileNotFoundError"]
    assert "<table" in table.outputs[-1].data["text/html"]
    (chart,) = (cell for cell in cells if cell.id == "q6")
    assert chart.outputs[-1].data["image/png"].startswith("iVBOR")
    nbformat.validate(v4.new_notebook(cells=cells))

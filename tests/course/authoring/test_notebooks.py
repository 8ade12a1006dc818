"""The notebooks that students get."""

import json
import re
import shutil
import tomllib

import nbformat
import pytest
from support import ROOT

from calaudit.reading.files import files_under, write
from calaudit_course.authoring.notebooks import read_source, student_kit, write_sources
from calaudit_course.authoring.questions import loose_ends, questions_in, refresh
from calaudit_course.authoring.simulate import personas
from calaudit_course.folder import PRACTICE, Course
from calaudit_course.story import Story

LABS = {
    name: p.read_bytes().replace(b"\r\n", b"\n") for name, p in files_under(ROOT / "labs").items()
}


def test_labs_is_what_nbgrader_releases_from_grading():
    assert student_kit() == LABS, "run: uv run python -m calaudit_course.authoring.notebooks"
    assert not any(re.search(rb"SOLUTION|HIDDEN|_marks", content) for content in LABS.values())


def test_no_notebook_shows_a_result_before_its_guess():
    exercises = tomllib.loads(
        (ROOT / "src/calaudit/lab/exercises.toml").read_text(encoding="utf-8")
    )
    asked = set()
    for name in (name for name in LABS if name.endswith(".ipynb")):
        text = "\n".join("".join(cell["source"]) for cell in json.loads(LABS[name])["cells"])
        in_sight = re.sub(r"<details>.*?</details>", "", text, flags=re.DOTALL)
        assert not re.search(r"\bcancel(s|ling|lation)?\b|on the diagonal", in_sight), name
        assert text.count("**Predict") == text.count("my_guess = ...")
        asked |= set(re.findall(r'lab\.(?:reveal|self_check)\("(.*?)"', text))
    assert asked == set(exercises)


@pytest.fixture
def course(tmp_path):
    made = Course.create(tmp_path / "course")
    shutil.copytree(ROOT / "archives/lab", made.source() / "archives/lab")
    write_sources(made)
    return made


def edit(course, delete="", points=None):
    """Delete a question, change some cells' points, and give the refreshed notebook."""
    path = course.source() / "2-audit.ipynb"
    notebook = nbformat.read(path, 4)
    gone = [cell for q in questions_in(notebook) if q.label == delete for cell in q.cells]
    notebook.cells = [cell for cell in notebook.cells if cell not in gone]
    for cell in notebook.cells:
        if cell.id in (points or {}):
            cell.metadata.nbgrader.points = points[cell.id]
    nbformat.write(notebook, path)
    refresh(course)
    return nbformat.read(path, 4)


def test_every_total_follows_from_the_notebook(course):
    notebook = edit(course, delete="Q11", points={"q4-table": 3, "q8-cancellation": 1})
    text = "\n".join(cell.source for cell in notebook.cells)
    assert "Marked out of 38. About 105 minutes." in text  # 50 - 5 - 3 - 4, and 110 - 5.
    assert "table (3 marks, about 12 minutes)" in text and "(1 mark, marked by a person" in text
    assert "_Marks(out_of=3)\nfor" in text and 'redo="Q3, Q8, Q10 and Q12"' in text
    page = (course.source(PRACTICE) / "help.md").read_text(encoding="utf-8")
    assert "| **38** | **105** |" in page and "## Before you hand in" in page
    assert "Q11" not in text + page + json.dumps(notebook.metadata)
    assert loose_ends(course) == [] and edit(course) == notebook


def test_a_question_that_depends_on_a_deleted_one_is_named(course):
    for label in ("Q1", "Q2", "Q3", "Q4", "Q5", "Q9"):
        edit(course, delete=label)
    assert loose_ends(course) == []
    edit(course, delete="Q7"), edit(course, delete="Q10")
    assert [end.partition(",")[0] for end in loose_ends(course)] == [
        "Q8 depends on Q7",
        "Q12 depends on Q10",
    ]


@pytest.mark.parametrize(("short", "marks", "minutes"), [(False, 50, 110), (True, 25, 50)])
def test_the_rubric_and_the_timings_match_the_notebook(short, marks, minutes):
    notebook = read_source(ROOT / "grading/notebooks/2-audit.md", short=short)
    assert f"Marked out of {marks}. About {minutes} minutes." in notebook.cells[0].source
    rubric = Story.load().fill((ROOT / "grading/rubric.md").read_text("utf-8"), short=short)
    boxes = [re.findall(r"- \[ \] (.*)", section) for section in rubric.split("\n## ")[1:]]
    written = [question for question in questions_in(notebook) if question.is_written]
    assert list(map(len, boxes)) == [question.points for question in written]
    assert not re.search(r"cancel|too few|is correct|depends on", str(boxes))  # Students see them.
    labels = {question.label for question in questions_in(notebook)}
    assert set(re.findall(r"Q\d+", rubric + str(notebook))) == labels


def test_only_a_notebook_for_the_public_archives_points_to_self_marking(tmp_path):
    assert "course self-mark" in "".join(json.loads(LABS["2-audit.ipynb"])["cells"][-1]["source"])
    seeded = Course.create(tmp_path / "seeded")
    write(seeded.source() / "archives/lab/manifest.json", "{}")
    write_sources(seeded)
    assert "self-mark" not in (seeded.source() / "2-audit.ipynb").read_text(encoding="utf-8")


def test_a_half_deleted_question_is_named(course):
    path = course.source() / "2-audit.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells = [cell for cell in notebook.cells if cell.id != "q5-ece"]
    nbformat.write(notebook, path)
    assert [end[:39] for end in loose_ends(course)] == ["Q5 has a heading, but no cell that carr"]


def test_a_simulated_student_goes_with_the_question_that_they_get_wrong(course):
    write(course.release() / "2-audit.ipynb", nbformat.writes(edit(course, delete="Q5")))
    kinds = personas(course)
    assert "signed-ece" not in kinds and "correct" in kinds
    assert kinds["hard-coded"]["loses"] == ["q1-event", "q4-table", "q10-mixture"]

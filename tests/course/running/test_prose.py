"""Whatever prose a student added is in a written answer's cell, as it was typed."""

import copy
import random

import pytest
from nbgrader import utils

from calaudit_course.running.arrange import arrange
from calaudit_course.running.template import Template

Q8, Q12 = "q8-cancellation", "q12-statement"
TEXT = "In the dry I expected 299*0.49 = <147> successes, and _saw_ far more."
PLACEHOLDER = "*Replace this line with your answer.*"


@pytest.fixture(scope="module")
def template(blank_course):
    return Template(blank_course)


@pytest.fixture
def blank(blank_course, work):
    """Right code, and both written answers as they were released."""
    own = work(blank_course, "s1", **{Q8: PLACEHOLDER, Q12: PLACEHOLDER})
    own["simulated"].source = ""
    return own


@pytest.fixture
def written(template):
    def gathered(own):
        cells = arrange(template, template.recognise(own.notebook)).cells
        return {c.id: c for c in cells if c.id in (Q8, Q12) and utils.determine_grade(c)[0] is None}

    return gathered


def test_untouched_answers_need_no_marker(blank, written):
    assert written(blank) == {}


@pytest.mark.parametrize("kind", ["markdown", "raw", "code"])
def test_an_answer_typed_in_or_beside_its_cell(kind, blank, written):
    blank[Q8].update(source=f"{PLACEHOLDER}\n{TEXT}", cell_type=kind)
    blank.add("Second.", after=Q8, kind=kind)
    blank["### Q8."].source += " First."
    assert {name: cell.source for name, cell in written(blank).items()} == {
        Q8: f"First.\n\n{TEXT}\n\nSecond."
    }


def test_prose_in_any_place_reaches_a_marker(blank_course, work, written):
    rng, text = random.Random(1), f"{TEXT}\n\n|---|---|\n    indented"
    whole = work(blank_course, "s1")
    first = whole.place("q1-event")
    for place in range(first, len(whole.cells)):
        own = copy.copy(whole)
        own.notebook = copy.deepcopy(whole.notebook)
        own.cells, is_blank = own.notebook.cells, rng.random() < 0.5
        if is_blank:
            own[Q8].source = own[Q12].source = ""
        if own.cells[place].cell_type == "markdown" and rng.random() < 0.5:
            own.cells[place].source += f"\n\n{TEXT}"
            wanted = TEXT
        else:
            own.add(wanted := text, after=own.cells[place].id, kind=rng.choice(["markdown", "raw"]))
        assert any(wanted in cell.source for cell in written(own).values()), place


@pytest.mark.parametrize("kind", ["markdown", "code"])
def test_text_at_the_end_is_offered_for_each_answer_that_it_could_be(kind, blank, written):
    blank.add(f"{TEXT}\nSo.", kind=kind)
    assert [TEXT in cell.source for cell in written(blank).values()] == [True, True]
    blank[Q8].source = blank[Q12].source = "Mine."
    assert [TEXT in cell.source for cell in written(blank).values()] == [False, True]
    blank.add("More on question 8.", kind="markdown")
    assert written(blank)[Q8].source.endswith("elsewhere in the notebook]\n\nMore on question 8.")


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("simulated", "Simulated Student. My answers are in the PDF."),
        ("q7", "# dry: 140/200"),
        ("q7", "# 干燥赛道偏低"),
        ("q9", "Both cancel out."),
        ("q9", "干燥赛道的预测偏低"),
        ("q11", 'print("the two misses cancel in this bin")'),
    ],
)
def test_an_aside_is_kept_apart_unless_the_answer_is_missing(cell, text, blank, written, template):
    blank[cell].source += f"\n{text}"
    blank[Q8].source = "Mine."
    found = written(blank)
    assert found[Q8].source == "Mine." and found[Q12].source.endswith(f"]\n\n{text}")
    assert arrange(template, template.recognise(blank.notebook)).metadata.asides == text


def test_code_and_the_given_comments_are_not_prose(blank, written):
    blank["q2"].source = 'split_by = "condition"  # a column\'s name, in quotes'
    blank.add('%matplotlib inline\nshade = "#ccc" if 1 in [1] else "no evidence"')
    assert written(blank) == {}


def test_a_notebook_with_only_a_name_stays_blank(blank, written, template):
    for cell in blank.cells:
        cell.source = template.released.get(cell.id, "Simulated Student, group 4")
    assert written(blank) == {}


def test_an_answer_in_the_question_survives_the_loss_of_all_metadata(blank, written):
    blank["### Q12."].source += f"\n\n{TEXT}"
    for cell in blank.cells:
        cell.metadata, cell.id = {}, None
    assert {name: cell.source for name, cell in written(blank).items()} == {Q12: TEXT}


def test_a_question_reworded_since_its_release_is_not_the_students_text(blank, written):
    question = blank["### Q8."]
    question.source = "### Q8. As an earlier release put it, in quite a few other words"
    question.metadata.nbgrader.checksum = utils.compute_checksum(question)
    assert written(blank) == {}


def test_pasted_pictures_are_kept_apart(blank, written):
    blank[Q8].update(source="![a](attachment:image.png)")
    blank[Q8].attachments = {"image.png": {"image/png": "AAAA"}}
    second = {"image.png": {"image/png": "BBBB"}}
    blank.add("![b](attachment:image.png)", after=Q8, kind="markdown", attachments=second)
    large = "C" * 2_000_000
    blank[Q12].source = f"![c](data:image/jpeg;base64,{large})"
    found = written(blank)
    assert found[Q8].source == "![a](attachment:image.png)\n\n![b](attachment:1-image.png)"
    assert found[Q8].attachments == {
        "image.png": {"image/png": "AAAA"},
        "1-image.png": {"image/png": "BBBB"},
    }
    assert found[Q12].attachments == {"pasted-1": {"image/jpeg": large}}

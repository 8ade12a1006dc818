"""Whatever a student typed reaches a marker, in a written answer or beside it."""

import random

import pytest
from nbgrader import utils

from calaudit_course.running.arrange import arrange
from calaudit_course.running.records import NOT_FOUND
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
        cells = arrange(template, own.notebook).cells
        return {c.id: c for c in cells if c.id in (Q8, Q12) and utils.determine_grade(c)[0] is None}

    return gathered


def texts(found):
    """The answers that were found in their places."""
    return {name: c.source for name, c in found.items() if not c.source.startswith(NOT_FOUND)}


@pytest.mark.parametrize("kind", ["markdown", "raw", "code"])
def test_an_answer_typed_in_or_beside_its_cell(kind, blank, written):
    blank[Q8].update(source=f"{PLACEHOLDER}\n{TEXT}", cell_type=kind)
    blank.add("Second.", after=Q8, kind=kind)
    blank["### Q8."].source += " First."
    assert texts(written(blank)) == {Q8: f"First.\n\n{TEXT}\n\nSecond."}


@pytest.mark.parametrize("seed", range(3))
def test_text_in_any_place_reaches_a_marker(seed, blank_course, work, template):
    rng, own = random.Random(seed), work(blank_course, "private id")
    for name in rng.sample([Q8, Q12], seed):
        own[name].source = ""
    typed = []
    for cell in [cell for cell in own.cells if cell.id != "student-id"]:
        typed.append(f"{TEXT} 干燥 {len(typed)}.")
        if rng.random() < 0.5 and cell.id not in (Q8, Q12):
            cell.source += f"\n# {typed[-1]}"
        else:
            own.add(typed[-1], after=cell.id, kind=rng.choice(["markdown", "raw", "code"]))
    notebook = arrange(template, own.notebook)
    shown = notebook.metadata.asides + "".join(
        c.source for c in notebook.cells if c.id in (Q8, Q12)
    )
    assert all(text in shown for text in typed) and "private id" not in shown


def test_an_empty_answer_gets_all_that_was_typed_and_no_other_answer_does(blank, written):
    blank["q9"].source += "\n# Both cancel out."
    blank[Q8].source = "Mine."
    found = written(blank)
    assert found[Q8].source == "Mine." and found[Q12].source.startswith(NOT_FOUND)
    assert "Mine." in found[Q12].source and "# Both cancel out." in found[Q12].source


def test_a_notebook_with_only_a_name_stays_blank(blank, written, template):
    for cell in blank.cells:
        cell.source = template.released.get(cell.id, "Simulated Student, group 4")
    assert written(blank) == {}


def test_an_answer_in_the_question_survives_the_loss_of_all_metadata(blank, written):
    blank["### Q12."].source += f"\n\n{TEXT}"
    for cell in blank.cells:
        cell.metadata, cell.id = {}, None
    assert texts(written(blank)) == {Q12: TEXT}


def test_a_question_reworded_since_its_release_is_not_the_students_text(blank, written):
    question = blank["### Q8."]
    question.source = "### Q8. As an earlier release put it, in quite a few other words"
    question.metadata.nbgrader.checksum = utils.compute_checksum(question)
    assert texts(written(blank)) == {}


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

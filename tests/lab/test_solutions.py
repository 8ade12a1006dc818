"""Right and wrong answers in many styles, through the visible checks and the real hidden tests."""

import re
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
from support import ROOT

from calaudit import lab
from calaudit.lab import practice
from calaudit.lab.marks import Marks, Mistake
from calaudit.show.drawing import svg
from calaudit_course.authoring.archives import SEED, write_lab
from calaudit_course.authoring.misconceptions import TAG
from calaudit_course.authoring.notebooks import read_source
from calaudit_course.story import Story

SOLUTIONS = tomllib.loads(Path(__file__).with_name("solutions.toml").read_text(encoding="utf-8"))


@cache
def code_cells(story="racing"):
    notebook = read_source(ROOT / "grading/notebooks/2-audit.md", Story.load(story))
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def graded(story="racing"):
    return {c.id.split("-")[0]: c for c in code_cells(story) if c.metadata.nbgrader.grade}


TESTS = graded()
ANSWERS = {cell.id: cell.source for cell in code_cells()}


@cache
def solved(student_id="solution", story="racing"):
    """The notebook's variables once the worked solution has run, without the slow pictures."""
    variables = {}
    for cell in code_cells(story):
        if not cell.metadata.nbgrader.grade:
            source = re.sub(r"(?m)^(lab\.(start|ready|once_guessed)|draw_)\w*\(.*", "", cell.source)
            exec(source.replace('"solution"', repr(student_id)), variables)
    return variables


def attempt(question, code, capsys, student_id="solution", story="racing"):
    """What the check says (None if it passes), the mark, and the feedback."""
    variables = dict(solved(student_id, story))
    with suppress(Exception if "..." in code else ()):  # A scaffold fails on its last line.
        exec(code, variables)
    visible, hidden = graded(story)[question].source.split("### BEGIN HIDDEN TESTS")
    try:
        exec(visible, variables)
        said = None
    except Mistake as mistake:
        said = str(mistake)
    capsys.readouterr()
    exec(hidden, variables)
    feedback = capsys.readouterr().out
    return said, variables["_marks"].total(), feedback


def named(kind):
    listed = [(q, name, s) for q, all_ in SOLUTIONS[kind].items() for name, s in all_.items()]
    assert len(listed) >= 40
    return [pytest.param(q, solution, id=f"{q}-{name}") for q, name, solution in listed]


@pytest.mark.parametrize(("question", "code"), named("right"))
def test_a_right_answer_passes_its_check_and_earns_full_marks(question, code, capsys):
    said, mark, feedback = attempt(question, code, capsys)
    assert (said, mark) == (None, TESTS[question].metadata.nbgrader.points), feedback


@pytest.mark.parametrize(("question", "wrong"), named("wrong"))
def test_a_wrong_answer_loses_marks_and_is_told_why(question, wrong, capsys):
    said, mark, feedback = attempt(question, wrong["code"], capsys)
    assert mark == wrong["earns"] < TESTS[question].metadata.nbgrader.points, feedback
    assert re.search(wrong["told"], feedback)
    assert TAG.findall(feedback) == re.findall(r"\[([a-z4-]+)\]$", feedback, re.MULTILINE)
    if wrong.get("recorded"):
        assert said is None
    else:
        assert re.search(wrong["told"], said)


@pytest.mark.parametrize("question", TESTS)
def test_an_untouched_scaffold_earns_nothing(question, capsys):
    blank = re.sub(r"### BEGIN SOLUTION.*?### END SOLUTION", "", ANSWERS[question], flags=re.S)
    said, mark, _ = attempt(question, blank, capsys)
    assert mark == 0
    assert re.search(r"[Rr]eplace (each|the) \.\.\.", said)


def test_the_solution_is_right_for_every_archive_and_q9_agrees_with_the_package(capsys):
    for student_id in {lab.variant(number): str(number) for number in range(100)}.values():
        variables = solved(student_id)
        assert list(variables["judged"].my_verdict) == list(variables["result"].view.table.verdict)
        for question, points in {"q3": 3, "q10": 4, "q11": 5}.items():
            assert attempt(question, "", capsys, student_id)[:2] == (None, points)


@pytest.mark.filterwarnings("ignore:A correct answer may warn")
@pytest.mark.parametrize("story", ["hospital", "invoices", ROOT / "tests/inputs/story-claims.toml"])
def test_in_another_story_each_misconception_gets_its_own_advice(story, home, capsys):
    """test_grading.py does the same for the default story, through the whole grader."""
    write_lab(home / "archives" / "lab", Story.load(story), SEED)
    text = Story.load(story).fill((ROOT / "grading/simulated.toml").read_text(encoding="utf-8"))
    for question, test in graded(story).items():
        said, mark, _ = attempt(question, "", capsys, story=story)
        assert (said, mark) == (None, test.metadata.nbgrader.points)
    for kind, persona in tomllib.loads(text).items():
        lost, told = set(), ""
        for question, code in persona.get("cells", {}).items():
            said, mark, feedback = attempt(question, code.lstrip("+"), capsys, story=story)
            told += f"{said}\n{feedback}"
            if mark < graded(story)[question].metadata.nbgrader.points:
                lost.add(graded(story)[question].id)
        assert lost == set(persona.get("loses", [])), kind
        assert not lost or persona["misconception"] in TAG.findall(told), kind
        assert not re.search(r"\b(races?|dry|wet|P\d|position|season|snow)\b", told), kind


def test_practice_data_has_the_columns_and_types_that_the_student_sees():
    cases = practice.cases(1)
    for name, made in {
        "races": practice.rows(1, ["1", "DNF"]),
        "cases": cases,
    }.items():
        assert list(made.dtypes.items()) == list(solved()[name].dtypes.items()), name


def test_q7_draws_one_legend():
    chart = solved()["draw_stratified"](solved()["by_condition"])
    assert svg(chart.to_dict()).count("legend titled") == 1


def test_each_part_is_marked_alone(capsys):
    marks = Marks()
    with marks.part(2, "one"):
        raise SystemExit
    with marks.part(1, "two"):
        print("noise")
    assert repr(marks.total()) == "1.0"
    assert "noise" not in capsys.readouterr().out


def test_the_parts_share_out_the_cells_marks(capsys):
    marks = Marks(out_of=10)
    with marks.part(1, "one"):
        raise Mistake("no.")
    with marks.part(2, "two"):
        pass
    assert marks.total() == 6.67
    assert capsys.readouterr().out == "Lost 3.33 for one: no.\nEarned 6.67 of 10.\n"

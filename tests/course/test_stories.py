"""A course in each story, from `init` to its feedback."""

import re

import pytest

from calaudit_course import setup
from calaudit_course.authoring import slides
from calaudit_course.authoring.bundle import BUNDLE
from calaudit_course.authoring.simulate import simulate
from calaudit_course.authoring.wheel import unzipped
from calaudit_course.folder import Course
from calaudit_course.review.standing import standings

WORDS = {
    "racing": r"races?|racing|cars?|dry|wet|wetter|snow|dnf|dsq|pit|podium|p[134]|engineer",
    "hospital": r"admissions?|patients?|elective|emergency|maternity|discharged?|trf|winter",
    "invoices": r"invoices?|customers?|domestic|overseas|government|woff|controller",
}
PICTURE = re.compile(r"[A-Za-z0-9+/=]{200,}")


def stories_in(text):
    words = set(re.findall(r"[a-z0-9]+", PICTURE.sub("", text).replace("\\n", " ").lower()))
    return {story for story, own in WORDS.items() if any(re.fullmatch(own, w) for w in words)}


def expect_only_its_own_story(course, story, monkeypatch):
    monkeypatch.setattr(slides, "_reveal_file", lambda name: "")
    monkeypatch.setattr(slides, "_projected", lambda chart: "")
    assert stories_in(slides.deck(course.story)) == {story}
    for path in (course.source() / "2-audit.ipynb", course.root / "rubric.md"):
        assert stories_in(path.read_text(encoding="utf-8")) == {story}, path.name
    for name, content in unzipped((course.root / BUNDLE).read_bytes()).items():
        if not name.endswith(".whl"):
            assert stories_in(name + " " + content.decode()) <= {story}, name


def test_the_default_course_is_only_about_racing(blank_course, monkeypatch):
    expect_only_its_own_story(blank_course, "racing", monkeypatch)


@pytest.mark.parametrize(
    "story, flags, marks", [("hospital", [], (36, 50)), ("invoices", ["--short"], (15, 25))]
)
def test_the_solution_earns_full_marks_and_no_other_story_shows(
    story, flags, marks, tmp_path, cli, monkeypatch
):
    monkeypatch.setattr(setup, "_try_solution", lambda *given: None)  # It is graded below.
    cli("course", "init", tmp_path / "course", "--story", story, *flags)
    course = Course.open(tmp_path / "course")
    expect_only_its_own_story(course, story, monkeypatch)

    (student,) = simulate(course, 1)
    cli("course", "grade", course.root, "--no-isolation")
    cli("course", "pack", course.root, "--out", tmp_path / "packs")
    found = standings(course)
    assert (found.students[0].auto_points, found.total_max) == marks
    for path in (tmp_path / "packs/marker-1.html", course.feedback(student)):
        assert stories_in(path.read_text(encoding="utf-8")) == {story}, path.name

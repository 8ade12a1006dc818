"""`course self-mark`, for a learner with no course."""

import nbformat
import pytest
from bs4 import BeautifulSoup

from calaudit_course import setup
from calaudit_course.authoring.simulate import submission
from calaudit_course.review.rubric import questions
from calaudit_course.running import sandbox


@pytest.fixture
def self_mark(cli, file, new_course, blank_course, monkeypatch, tmp_path):
    """Mark a notebook. Copying a course is quicker than making one, and gives the same files."""
    monkeypatch.setattr(setup, "init", lambda folder, short: new_course())

    def run(content, *flags, **options):
        path, out = file(content, "mine.ipynb"), tmp_path / "feedback.html"
        return cli("course", "self-mark", path, "--out", out, *flags, **options)

    return run


def test_the_page_has_the_marks_and_each_answer_beside_its_key(
    self_mark, blank_course, tmp_path, isolate
):
    cells = {"q5": "def ece(table): return table['gap'].abs().mean()", "q8-cancellation": "<b>Mine"}
    notebook = nbformat.writes(submission(blank_course, "learner", cells))
    assert "35 of 36" in self_mark(notebook, *([] if isolate else ["--no-isolation"]))
    page = BeautifulSoup((tmp_path / "feedback.html").read_bytes(), "html.parser")
    assert "1 of 2" in page.find(id="q5-ece").text and "Lost 1" in page.find(id="q5-ece").text
    written = page.find(id="q8-cancellation")
    assert "<b>Mine" in written.find(class_="answer").text and written.find(class_="misses")
    assert [box.text for box in written("label")] == questions(blank_course)[
        "q8-cancellation"
    ].boxes
    assert "Strong" in written.find(class_="samples").text
    assert "Do not believe" in page.find(id="q12-statement").text


def test_it_refuses_what_it_cannot_mark(self_mark, blank_course, monkeypatch, tmp_path):
    notebook = nbformat.writes(submission(blank_course, "learner"))
    seeded = notebook.replace('archives=\\"', 'archives=\\"0')
    assert "only its instructor" in self_mark(seeded, "--no-isolation", status=2)
    assert "not the assessed one" in self_mark('{"cells": []}', "--no-isolation", status=2)
    monkeypatch.setattr(sandbox, "obstacle", lambda: "it is not installed")
    assert "it is fine to add --no-isolation" in self_mark(notebook, status=2)
    assert not (tmp_path / "feedback.html").exists()
    (tmp_path / "feedback.html").write_bytes(b"My own page")
    assert "already exists" in self_mark(notebook, "--no-isolation", status=2)

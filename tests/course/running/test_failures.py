"""A notebook that cannot be run, or passes a limit, gets a named status and never a zero."""

import json

import pytest
from nbformat import v4

from calaudit.reading.files import write
from calaudit_course.cli.shared import summarise
from calaudit_course.grading import grade
from calaudit_course.running.processes import Process

EXTRA_CELLS = {
    "deaf": "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\nsignal.pause()",
    "dead": "import os; os._exit(1)",
    "greedy": "hoard = []\nwhile True: hoard.append(b'x' * 50_000_000)",
}
STATUSES = {
    "dead": "kernel-died",
    "greedy": "memory",
    "wrong-notebook": "not-the-lab",
    "wrong-shape": "unreadable",
    "cut-short": "unreadable",
    "empty": "no-notebook",
    "bad-time": "error",
}


def configure(course, line):
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(line + "\n")


@pytest.fixture(scope="module")
def course(new_course, work, isolate):
    course = new_course()
    configure(course, "c.Run.memory_mb, c.Run.timeout = 1000, None")
    for name in ("dead", "greedy"):
        own = work(course, name)
        own.add(EXTRA_CELLS[name], after="student-id")
        own.hand_in(name)
    work(course, "").hand_in("no-id")
    work(course, "shared").hand_in("bad-time")
    write(course.submitted("bad-time").with_name("timestamp.txt"), "not a time")
    whole = course.submitted("bad-time").read_bytes()
    write(course.submitted("renamed").with_name("my lab (1).ipynb"), whole)
    write(course.submitted("cut-short"), whole[:5000])
    own = work(course, "shared", q9="import not_here\njudge = not_here.judge")
    own.hand_in("lacks-a-library")
    write(course.submitted("lacks-a-library").with_name("archives") / "lab/plan.toml", "edited")
    write(course.submitted("wrong-notebook"), json.dumps({"cells": [v4.new_code_cell("1")]}))
    write(course.submitted("wrong-shape"), json.dumps({"cells": [1, 2]}))
    write(course.submitted("untouched"), (course.release() / "2-audit.ipynb").read_bytes())
    course.submitted("empty").parent.mkdir(parents=True)
    grade(course, isolate=isolate)
    return course


@pytest.fixture(scope="module")
def results(course):
    return {own.student: own for own in summarise(course).students}


@pytest.mark.parametrize(("name", "status"), STATUSES.items())
def test_a_failure_is_named(name, status, course, results):
    own = results[name]
    assert (own.status, own.auto_points, own.total) == (status, None, None)
    assert b"not a zero" in course.feedback(name).read_bytes()


def test_the_instructor_is_told_what_needs_attention(results):
    assert (results["untouched"].status, results["untouched"].total) == ("blank", None)
    assert (results["no-id"].status, results["no-id"].total) == ("no-id", None)
    assert "No student id" in results["no-id"].notes[0]
    assert results["renamed"].auto_points == 36
    own = results["lacks-a-library"]
    assert own.auto_points == 32
    assert "No module named 'not_here'" in own.notes[0]
    assert "Shares the declared id “shared” with renamed" in own.notes[1]


def test_a_timeout_is_run_again_before_it_costs_marks(new_course, work, standing, monkeypatch):
    """Q9 stalls once, and Q5 never ends. Only those get a short limit, so load does no harm."""
    course, stalls, do = new_course(), ["import time; time.sleep(600)"], Process.do
    configure(course, "c.Run.timeout = 99")

    def hurried(process, action, *answer, **details):
        source = details.get("source", "")
        assert not source or details["seconds"] == 99
        if "def judge" in source and stalls:
            details |= {"source": stalls.pop(), "seconds": 0.3}
        elif ".ece(" in source:
            details["seconds"] = 0.3
        return do(process, action, *answer, **details)

    monkeypatch.setattr(Process, "do", hurried)
    work(course, "s1", q5="def ece(table):\n    import time\n    time.sleep(600)").hand_in("s1")
    assert grade(course, isolate=False) == 1
    own = standing(course)["s1"]
    assert not stalls and own.notes == ["q5-ece ran past the time limit."]
    assert (own.marks["q5-ece"], own.auto_points) == (0, 34)


def test_a_notebook_that_cannot_be_interrupted_times_out(new_course, work, standing, isolate):
    course = new_course()
    configure(course, "c.Run.notebook_seconds = 2")
    own = work(course, "deaf")
    own.add(EXTRA_CELLS["deaf"], after="student-id")
    own.hand_in("deaf")
    grade(course, isolate=isolate)
    assert standing(course)["deaf"].status == "timeout"

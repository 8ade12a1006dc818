"""A notebook that cannot be run, or passes a limit, gets a named status and never a zero."""

import json
import platform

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
    write(course.submitted("cut-short"), whole[:5000])
    own = work(course, "shared", q9="import not_here\njudge = not_here.judge")
    own.hand_in("lacks-a-library")
    renamed = course.submitted("lacks-a-library")
    renamed.rename(renamed.with_name("my lab (1).ipynb"))
    write(course.submitted("lacks-a-library").with_name("archives") / "lab/plan.toml", "edited")
    own = work(course, "newer", q9="%%time\nimport not_here\n" + work(course, "")["q9"].source)
    own["q1"].source += "\nprint(1 ?? 2)"  # It stands for a line that only a newer Python reads.
    own["q2"].source = "split_by, after_a_surprise = 'condition', 'c'"
    own["q4"].source = own["q4"].source.replace(".agg(", ".removed_in_pandas_3(")
    own["q5"].source = "def ece(table): return 1 / 0"
    own.ran_at_home("3.12.4", failed="q5-ece")
    own.hand_in("newer")
    own = work(course, "shared", q5="def ece(table): return -1")
    own["lab.start("].source = own["lab.start("].source.replace('archives="', 'archives="0')
    own.hand_in("resit")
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
    own = results["lacks-a-library"]
    assert own.auto_points == 32
    assert "No module named 'not_here'" in own.notes[0]
    assert "Shares the declared id “shared” with resit" in own.notes[1]


def test_work_that_ran_at_home_is_held_until_a_person_has_looked(course, results, standing):
    own, here = results["newer"], platform.python_version()
    assert own.status == "held" and list(own.record.held) == ["q1-event", "q4-table", "q9-verdicts"]
    assert (own.marks["q2-plan"], own.marks["q5-ece"]) == (1, 0)
    summary = (course.root / "summary.html").read_text(encoding="utf-8")
    for part in ("SyntaxError", "removed_in_pandas_3", "not_here", "3.12.4", here):
        assert part in summary
    assert b"a person will look" in course.feedback("newer").read_bytes()
    assert (results["resit"].status, list(results["resit"].record.held)) == ("held", ["q5-ece"])
    assert "other archives" in results["resit"].notes[0]

    scores = {"q8-cancellation": 5, "q12-statement": 9, "q1-event": 4, "q4-table": 0}
    for more, total in (({}, None), ({"q9-verdicts": 4}, 50 - 1 - 2 - 6)):
        with course.gradebook() as book:
            for name, score in (scores | more).items():
                found = book.find_grade(name, "2-audit", "week12", "newer")
                found.manual_score, found.needs_manual_grade = score, False
            book.db.commit()
        assert standing(course)["newer"].total == total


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

"""Grading a class: each simulated misconception, an interruption, and a change to the course."""

import signal
import subprocess
import sys

import nbformat
import pytest

from calaudit.reading.files import write
from calaudit_course.authoring.bundle import Software, kept_software, write_bundle
from calaudit_course.authoring.misconceptions import EARLIER, MISCONCEPTIONS
from calaudit_course.authoring.simulate import personas, simulate, submission
from calaudit_course.authoring.wheel import Wheel, unzipped, zipped
from calaudit_course.cli.shared import summarise
from calaudit_course.grading import grade
from calaudit_course.review.standing import standings


def bundles(kinds):
    """Put simulated students who change different cells into one notebook, to save time."""
    groups = []
    for kind in kinds:
        free = (g for g in groups if not any(o["cells"].keys() & kind["cells"].keys() for o in g))
        if group := next(free, None):
            group.append(kind)
        else:
            groups.append([kind])
    return groups


def test_each_simulated_student_loses_the_marks_for_its_own_mistake(new_course, isolate):
    course = new_course()
    kinds = [kind for kind in personas(course).values() if "cells" in kind]
    assert {kind.get("misconception") for kind in kinds} == {None, *MISCONCEPTIONS} - {*EARLIER}
    groups = bundles(kinds)
    for number, group in enumerate(groups):
        cells = {name: text for kind in group for name, text in kind["cells"].items()}
        notebook = submission(course, f"simulated-{number}", cells)
        write(course.submitted(f"simulated-{number}"), nbformat.writes(notebook))
    grade(course, isolate=isolate)
    found = summarise(course)
    for own, group in zip(found.students, groups, strict=True):
        lost = {name for name, mark in own.marks.items() if mark < found.points[name]}
        assert lost == {name for kind in group for name in kind.get("loses", [])}, group
        assert {kind.get("misconception") for kind in group} <= {None, *own.record.misconceptions}
        feedback = course.feedback(own.student).read_text(encoding="utf-8")
        assert feedback.count("Lost ") >= len(lost)
        assert not any(secret in feedback for secret in ("HIDDEN", "_marks.", "Key for"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_only_what_was_interrupted_or_has_changed_is_graded_again(new_course, isolate):
    course = new_course()
    second = course.submitted(simulate(course, 2)[1])
    right = second.read_bytes()
    second.write_bytes(right.replace(b"lab.data_card()", b"import time; time.sleep(600)"))
    command = [sys.executable, "-m", "calaudit", "course", "grade", course.root, "--jobs", "1"]
    flags = [] if isolate else ["--no-isolation"]
    with subprocess.Popen(command + flags, stderr=subprocess.PIPE) as run:
        assert run.stderr.readline().startswith(b"[1/2]")
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.stderr.read()
    second.write_bytes(b"{")
    assert grade(course, isolate=isolate) == 1
    assert [own.auto_points for own in standings(course).students] == [36, None]

    # The course's own wheel grades it, so a change to that wheel is graded again.
    software = kept_software(course)
    files = unzipped(software.wheel.content)
    files["calaudit/lab/marks.py"] += b"\nMarks.total = lambda self: 1.0\n"
    write_bundle(course, Software(Wheel(software.wheel.name, zipped(files)), b""), {})
    assert standings(course).students[0].status == "not-graded"
    assert grade(course, isolate=isolate) == 2
    assert standings(course).students[0].auto_points == 10


def test_edited_tests_must_be_released_first(new_course, cli):
    course = new_course()
    simulate(course, 1)
    source = course.source() / "2-audit.ipynb"
    source.write_bytes(source.read_bytes().replace(b'"points": 4', b'"points": 5', 1))
    assert "course bundle" in cli("course", "grade", course.root, "--no-isolation", status=2)

"""Student code is isolated, and where it cannot be, nothing runs until the instructor says so."""

import socket
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbgrader.apps import NbGraderAPI
from support import need

from calaudit.reading.files import write
from calaudit_course.cells import printed
from calaudit_course.grading import grade
from calaudit_course.running import sandbox


def test_student_code_sees_nothing_private(new_course, work, isolate, monkeypatch):
    need(isolate, "bubblewrap does not work here")
    course = new_course()
    monkeypatch.setenv("GRADER_SECRET", "hush")
    write(course.submitted("other"), "{}")
    private = [course.source(), course.root / "gradebook.db", course.submitted("other"), __file__]
    with socket.create_server(("127.0.0.1", 0)) as server:
        probe = f"""
import glob, os, socket
print([p for p in {list(map(str, private))} if os.path.exists(p)])
print(glob.glob("**/*.ipynb", recursive=True))
print(socket.socket().connect_ex({server.getsockname()}) != 0)
print(os.access("archives/lab/plan.toml", os.W_OK))
print("GRADER_SECRET" in os.environ, any("_marks" + ".total" in text for text in In))"""
        own = work(course, "curious")
        own.add(probe)
        own.hand_in("curious")
        grade(course)
    seen = printed(nbformat.read(course.autograded("curious"), 4).cells[-1])
    assert seen.split() == ["[]", "[]", "True", "False", "False", "False"]


def test_the_solutions_are_hidden_when_they_lie_among_the_libraries(isolate, monkeypatch):
    need(isolate, "bubblewrap does not work here")
    installed = Path(nbformat.__file__).parent
    monkeypatch.setattr(sandbox, "PACKAGE", installed)
    look = [sys.executable, "-c", f"import os; print(os.listdir({str(installed)!r}))"]
    assert subprocess.check_output(sandbox.command([]) + look, text=True) == "[]\n"


@pytest.mark.parametrize("way_out", ["flag", "setting"])
def test_without_isolation_grading_stops_until_told(way_out, new_course, cli, monkeypatch):
    course = new_course()
    monkeypatch.setattr(sandbox, "obstacle", lambda: "it is not installed")
    write(course.submitted("s1"), "{")
    write(course.autograded("s1"), "an earlier result")
    said = cli("course", "grade", course.root, status=2)
    assert all(way in said for way in ("Ubuntu 24.04", "Windows", "macOS", "--no-isolation"))
    button = NbGraderAPI(config=course.config).autograde("week12", "s1")
    assert not button["success"] and "c.Run.isolate = False" in button["log"]
    assert course.autograded("s1").read_bytes() == b"an earlier result"
    if way_out == "setting":
        with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
            config.write("c.Run.isolate = False\n")
    flags = ["--no-isolation"] if way_out == "flag" else []
    assert "1 unreadable" in cli("course", "grade", course.root, *flags)

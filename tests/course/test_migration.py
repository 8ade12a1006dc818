"""A course that release 0.1.0 made, graded, marked and exported.

The archive holds that course of four simulated students, without its pictures, its feedback, its
practice notebooks, and the parts of its wheel that no notebook imports.
"""

import csv
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from support import need

from calaudit_course.grading import grade
from calaudit_course.migration import open_course
from calaudit_course.review.standing import standings
from calaudit_course.running.records import Record


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(Path(__file__).with_name("course-0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "course"


def exported(path):
    rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    columns = ("status", "auto_points", "written_points", "total", "declared_id")
    return {row["student"]: [row[name] for name in columns] for row in rows}


def test_it_exports_the_same_marks_before_and_after_a_regrade(folder, cli, isolate):
    then, out = exported(folder / "marks.csv"), folder / "now.csv"
    assert [row[3] for row in then.values()] == ["", "47", "46", ""]
    cli("course", "export", folder, "--out", out)
    assert exported(out) == then

    course = open_course(folder)
    assert course.config.Run.timeout == 25  # The instructor's own setting.
    assert grade(course, isolate=isolate, force=True) == 4
    cli("course", "export", folder, "--out", out)
    changed = ["needs-marking", "36", "", "", "simulated-changed"]
    assert exported(out) == then | {"simulated-changed": changed}
    assert standings(course).students[0].marks["q8-cancellation"] == 4
    assert Record.load(course, "simulated-changed").earlier["q12-statement"].mark == 7
    assert b"Well argued." in course.feedback("simulated-correct").read_bytes()


def test_nbgrader_migrates_it_too_and_so_keeps_the_isolation(folder, isolate):
    need(isolate, "bubblewrap does not work here")
    words = ["nbgrader", "autograde", "week12", "--student", "simulated-correct", "--force"]
    done = subprocess.run([sys.executable, "-m", *words], cwd=folder, capture_output=True)
    assert b"simulated-correct: 36 of 36 automatic marks" in done.stderr  # Only ours says this.
    assert b"calaudit.course" not in (folder / "nbgrader_config.py").read_bytes()


def test_an_interrupted_migration_is_done_again(folder):
    old = (folder / "course.json").read_bytes()
    first = standings(open_course(folder))
    (folder / "course.json").write_bytes(old)
    assert standings(open_course(folder)) == first

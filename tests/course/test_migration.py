"""Courses that releases 0.1.0 and 0.2.0 made, graded, marked and exported.

Each archive holds a course of simulated students, without its pictures, its feedback, its practice
notebooks, and the parts of its wheel that no notebook imports. The second also has saved/, with
files that a pack of 0.2.0 saved in Chromium. Only merged.json has been merged.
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


def unpacked(release, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"course-{release}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "course"


@pytest.fixture
def folder(tmp_path):
    return unpacked("0.1.0", tmp_path)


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
    assert Record.load(course, "simulated-changed").earlier_mark("q12-statement").score == 7
    assert b"Well argued." in course.feedback("simulated-correct").read_bytes()


def test_nbgrader_migrates_it_too_and_so_keeps_the_isolation(folder, isolate):
    need(isolate, "bubblewrap does not work here")
    words = ["nbgrader", "autograde", "week12", "--student", "simulated-correct", "--force"]
    done = subprocess.run([sys.executable, "-m", *words], cwd=folder, capture_output=True)
    assert b"simulated-correct: 36 of 36 automatic marks" in done.stderr  # Only ours says this.
    assert b"calaudit.course" not in (folder / "nbgrader_config.py").read_bytes()


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_an_interrupted_migration_is_done_again(release, tmp_path):
    folder = unpacked(release, tmp_path)
    old = (folder / "course.json").read_bytes()
    first = standings(open_course(folder))
    (folder / "course.json").write_bytes(old)
    assert standings(open_course(folder)) == first


def test_the_marks_of_the_second_release_open_merge_and_outlive_a_regrade(tmp_path, cli, isolate):
    folder, out = unpacked("0.2.0", tmp_path), tmp_path / "now.csv"
    then = exported(folder / "marks.csv")
    assert [row[3] for row in then.values()] == ["", "45", ""]
    cli("course", "export", folder, "--out", out)
    assert exported(out) == then

    course = open_course(folder)
    page = course.feedback("simulated-changed").read_text(encoding="utf-8")
    assert page.count("<b>Met:") == 3 and "Nearly." in page and "Well argued." not in page
    earlier = Record.load(course, "simulated-changed").to_confirm("q12-statement")
    assert (earlier.ticks, earlier.comment, earlier.extra_credit) == ([1] * 9, "Well argued.", 1)
    cli("course", "pack", folder, "--out", tmp_path / "packs")
    assert b"car 27 finishes" in (tmp_path / "packs/marker-1.html").read_bytes()

    for name in ("merged", "first", "third", "second"):  # Q8 was saved as 2, then 3, then 2.
        said = cli("course", "merge", folder, folder / f"saved/{name}.json")
        assert "Disagreements" not in said and "Formgrader's 3 came later" in said
    then["simulated-waiting"][:4] = ["complete", "36", "2", "38"]
    assert grade(course, isolate=isolate, force=True) == 3
    cli("course", "export", folder, "--out", out)
    assert exported(out) == then
    assert b"Half for the idea." in course.feedback("simulated-overridden").read_bytes()

"""Making a course, and releasing it again."""

import csv
import hashlib
from base64 import urlsafe_b64decode

import nbformat
import pytest

from calaudit.lab.student import stamp
from calaudit.reading.files import files_under
from calaudit.reading.lock import lock
from calaudit_course import setup
from calaudit_course.authoring.bundle import BUNDLE, Software, course_wheel, write_bundle
from calaudit_course.authoring.questions import questions_in
from calaudit_course.authoring.wheel import Wheel, unzipped, zipped
from calaudit_course.folder import Course

ASSESSED = "calaudit/data/labs/2-audit.ipynb"


@pytest.fixture
def unchecked(monkeypatch):
    """Skip the run of the solution, where it is not the subject."""
    monkeypatch.setattr(setup, "_try_solution", lambda *given: None)


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


def delete_question(course, label):
    notebook = nbformat.read(path := course.source() / "2-audit.ipynb", 4)
    (question,) = (question for question in questions_in(notebook) if question.label == label)
    notebook.cells = [cell for cell in notebook.cells if cell not in question.cells]
    nbformat.write(notebook, path)


def with_code(course, name, addition):
    """Make the course's wheel differ from the installed calaudit."""
    wheel = course_wheel(course)
    code = wheel.code()
    code[name] += addition
    write_bundle(course, Software(Wheel(wheel.name, zipped(code)), b"Its README"), {"a": b""})
    return code


def test_the_bundle_holds_the_kit_and_a_wheel_but_no_solution(blank_course, cli):
    bundle = unzipped((blank_course.root / BUNDLE).read_bytes())
    wheel = course_wheel(blank_course)
    assert {"week12/2-audit.ipynb", "week12/archives/lecture/races.csv"} <= set(bundle)
    assert f"--prefer-binary {wheel.name}".encode() in bundle["week12/README.md"]
    for name, content in (bundle | unzipped(wheel.content)).items():
        assert not name.endswith(("rubric.md", "simulated.toml")) and "calaudit_course" not in name
        for secret in (b"### BEGIN SOLUTION", b"### BEGIN HIDDEN", b"<= 3).astype(int)"):
            assert secret not in content, name
    assert "not empty" in cli("course", "init", blank_course.root, status=2)


def test_the_wheels_record_is_true(blank_course):
    files = unzipped(course_wheel(blank_course).content)
    (record,) = (name for name in files if name.endswith("/RECORD"))
    *lines, last = csv.reader(files.pop(record).decode().splitlines())
    assert last == [record, "", ""]
    assert {name: urlsafe_b64decode(digest[7:] + "=") for name, digest, _ in lines} == {
        name: hashlib.sha256(content).digest() for name, content in files.items()
    }


def test_a_seeded_course_in_any_folder_carries_its_own_files(
    blank_course, tmp_path, cli, monkeypatch, unchecked
):
    monkeypatch.setenv("PATH", "")
    cli("course", "init", tmp_path / "week12 [2027]", "--seed", 3)
    course = Course.open(tmp_path / "week12 [2027]")
    carried, usual = (unzipped(course_wheel(own).content) for own in (course, blank_course))
    for name, path in files_under(course.release()).items():
        place = name if name.startswith("archives/") else f"labs/{name}"
        assert carried[f"calaudit/data/{place}"] == path.read_bytes()
    variant = "calaudit/data/archives/lab/variant-01.csv"
    assert stamp(course.source() / "archives/lab").encode() in carried[ASSESSED]
    assert carried[variant] != usual[variant] and carried.keys() == usual.keys()


def test_bundle_keeps_the_code_and_renews_the_notebooks(new_course, cli, unchecked):
    course = new_course()
    code = with_code(course, "calaudit/words.py", b"# As the students have it.\n")
    edit(course.source("week12-practice") / "1-walkthrough.ipynb", b'"# ', b'"# Edited: ')
    archives = course.source() / "archives/lab"
    edit(archives / "README.md", b"# ", b"# Edited: ")
    (archives / "manifest.json").unlink()
    lock(archives)
    (course.root / BUNDLE).unlink()
    cli("course", "bundle", course.root)
    wheel, first = course_wheel(course), (course.root / BUNDLE).read_bytes()
    assert wheel.code() == code and unzipped(first)["week12/README.md"] == b"Its README"
    assert b"Edited: " in unzipped(wheel.content)["calaudit/data/labs/1-walkthrough.ipynb"]
    assert stamp(archives).encode() in unzipped(wheel.content)[ASSESSED]
    cli("course", "bundle", course.root)
    assert (course.root / BUNDLE).read_bytes() == first

    for path in course.root.rglob(BUNDLE):
        path.write_bytes(first[:1000])
    assert "Put it back" in cli("course", "bundle", course.root, status=2)


def test_the_solution_is_checked_against_the_courses_wheel(new_course, cli):
    course = new_course()
    with_code(course, "calaudit/lab/__init__.py", b'\nraise RuntimeError("its own")\n')
    assert "RuntimeError: its own" in cli("course", "bundle", course.root, status=2)


def test_a_deleted_question_and_changed_points_give_a_consistent_lab(new_course, cli):
    course = new_course()
    delete_question(course, "Q5")
    edit(course.source() / "2-audit.ipynb", b'"points": 4', b'"points": 3')
    cli("course", "bundle", course.root)
    bundle = unzipped((course.root / BUNDLE).read_bytes())
    notebook, help_page = bundle["week12/2-audit.ipynb"], bundle["week12/help.md"]
    assert b"Marked out of 47." in notebook and b"Q1. Define the event (3 marks" in notebook
    assert b"**47**" in help_page and b'"Q5"' not in notebook and b"Q5" not in help_page


def test_a_question_that_needs_a_deleted_one_is_named(new_course, cli):
    course = new_course()
    delete_question(course, "Q10")
    assert "Q12 depends on Q10" in cli("course", "bundle", course.root, status=2)


def test_a_name_that_a_deleted_question_defined_is_named(new_course, cli):
    course = new_course()
    delete_question(course, "Q5")
    edit(course.source() / "2-audit.ipynb", b'"draw_aggregate(aggregate)', b'"ece(aggregate)')
    assert "Q6 depends on `ece`" in cli("course", "bundle", course.root, status=2)


def test_changed_archives_with_no_answer_are_refused_each_time(new_course, cli):
    course = new_course()
    archives = course.source() / "archives/lab"
    path = archives / "variant-07.csv"
    path.write_bytes(path.read_bytes().replace(b",4\n", b",5\n"))
    (archives / "manifest.json").unlink()
    lock(archives)
    for _ in range(2):
        said = cli("course", "bundle", course.root, status=2)
        assert "Q3 needs a row whose position is 4" in said and "in variant-07.csv." in said


def test_nbgraders_reason_is_shown_and_the_release_stays(new_course, cli, unchecked):
    course = new_course()
    before = {name: path.read_bytes() for name, path in files_under(course.release()).items()}
    notebook = nbformat.read(path := course.source() / "2-audit.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("### BEGIN SOLUTION\nx = 1"))
    nbformat.write(notebook, path)
    assert "no end solution statement found" in cli("course", "bundle", course.root, status=2)
    assert {name: p.read_bytes() for name, p in files_under(course.release()).items()} == before


def test_a_failed_init_leaves_its_folder_empty(tmp_path, cli, monkeypatch):
    def full(*given):
        raise OSError("No space left on device")

    monkeypatch.setattr(setup, "_publish", full)
    assert "No space" in cli("course", "init", tmp_path, status=2)
    assert list(tmp_path.iterdir()) == []

"""From a platform's zip to the exported sheet."""

import csv
import io
import signal
import subprocess
import sys
import zipfile

import nbformat
import pytest

from calaudit.reading.files import write
from calaudit_course.authoring.simulate import personas, simulate, submission
from calaudit_course.grading import grade
from calaudit_course.review.standing import standings
from calaudit_course.setup import BUNDLE

CANVAS_SHEET = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Week 12 lab (8)
    Points Possible,,,,,10.00,100.00
"Simulated, Á",101,,,A,9,
=Simulated B,102,,,A,8,
Simulated C,103,,,A,7,
Simulated D,104,,,A,6,
"""
MOODLE_SHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Feedback comments
Participant 101,Simulated Á,,Submitted,3.00,10.00,
Participant 103,Simulated C,,Submitted,,10.00,
"""


def solved(course, student_id, **cells):
    return nbformat.writes(submission(course, student_id, cells))


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


def mark(course, student, **scores):
    with course.gradebook() as book:
        for name, score in scores.items():
            found = book.find_grade(name, "2-audit", "week12", student)
            found.manual_score, found.needs_manual_grade = score, False
            book.find_comment(name, "2-audit", "week12", student).manual_comment = "Well argued."
        book.db.commit()


def rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_from_a_canvas_zip_to_the_sheets(new_course, cli, file, tmp_path, isolate):
    course, out = new_course(), tmp_path / "marks.csv"
    slip = personas(course)["p4-success"]["cells"]
    uploads = {
        "simulatedá_101_5001_2-audit.ipynb": solved(course, "a", q5=""),
        "simulatedá_LATE_101_5009_2-audit-1.ipynb": solved(course, "a", **slip),
        "=simulatedb_102_5002_my lab.ipynb": solved(course, "b"),
        "simulatedc_103_5003_lab.pdf": "%PDF",
        "stray.txt": "",
    }
    said = cli("course", "collect", course.root, file(zipped(uploads), "first.zip"))
    assert all(name in said for name in ("stray.txt", "lab.pdf", "5001"))

    def export():
        cli("course", "export", course.root, "--out", out)
        header, *found = rows(out)
        return {row[0]: dict(zip(header, row, strict=True)) for row in found}

    def table(*columns):
        return [[row[name] for name in columns] for row in export().values()]

    assert table("status", "auto_points") == [["not-graded", ""]] * 3
    assert grade(course, isolate=isolate) == 3
    assert b"provisional" in course.feedback("101").read_bytes()
    mark(course, "101", **{"q8-cancellation": 4, "q12-statement": 7})
    assert table("name", "status", "auto_points", "auto_max", "total", "late") == [
        ["simulatedá", "complete", "34", "36", "45", "yes"],
        ["'=simulatedb", "needs-marking", "36", "36", "", ""],
        ["simulatedc", "no-notebook", "", "36", "", ""],
    ]
    feedback = course.feedback("101").read_text(encoding="utf-8")
    assert "Well argued." in feedback and "counts P4 as a success" in feedback
    assert "P4 counted as a success" in (course.root / "summary.html").read_text(encoding="utf-8")

    canvas, moodle, filled = (
        file(CANVAS_SHEET, "c.csv"),
        file(MOODLE_SHEET, "m.csv"),
        tmp_path / "f.csv",
    )
    said = cli("course", "export", course.root, "--sheet", canvas, "--out", filled)
    assert all(part in said for part in ("102: needs-marking", "104: no submission", "50 to 100"))
    assert [row[-2:] for row in rows(filled)[2:]] == [
        ["9", "90.00"],
        ["8", ""],
        ["7", ""],
        ["6", ""],
    ]
    assert rows(filled)[3][0] == "'=Simulated B"
    assert "already has 3.00" in cli(
        "course", "export", course.root, "--sheet", moodle, "--out", filled
    )
    cli("course", "export", course.root, "--sheet", moodle, "--out", filled, "--replace")
    assert [row[4] for row in rows(filled)[1:]] == ["9.00", ""]
    assert "exists" in cli(
        "course", "export", course.root, "--sheet", canvas, "--out", canvas, status=2
    )

    # Only a new upload is regraded. Its manual marks stay, and count if the text is the same.
    assert grade(course, isolate=isolate) == 0
    for number, cells, status in (
        (1, {}, "complete"),
        (2, {"q12-statement": "New."}, "needs-marking"),
    ):
        again = {f"simulatedá_101_600{number}_2-audit.ipynb": solved(course, "a", **cells)}
        cli("course", "collect", course.root, file(zipped(uploads | again), "again.zip"))
        assert export()["101"]["status"] == "not-graded"
        assert grade(course, isolate=isolate) == 1
        assert export()["101"]["status"] == status
    with course.gradebook() as book:
        assert book.find_submission("week12", "101").score == 47
    assert len(list((course.root / "replaced/101").iterdir())) == 2
    assert "older" in cli("course", "collect", course.root, tmp_path / "first.zip")


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            [
                "Simulated É_7_assignsubmission_file/lab.ipynb",
                "Sim_B_8_assignsubmission_file_x.ipynb",
            ],
            ["7", "8"],
        ),
        (["all/s1/work/lab.ipynb", "all/s2.ipynb", "__MACOSX/all/._s2.ipynb"], ["s1", "s2"]),
        (["s1/2-audit.ipynb"], ["s1"]),
        (["../../out.ipynb", "/root/a.ipynb", "2-audit.ipynb", "s1.ipynb"], ["s1"]),
    ],
)
def test_collect_finds_the_owner_and_stays_in_the_course(names, students, new_course, cli, file):
    course = new_course()
    before = set(course.root.parent.parent.glob("*"))
    cli(
        "course",
        "collect",
        course.root,
        file(zipped(dict.fromkeys(names, solved(course, "a"))), "a.zip"),
    )
    assert course.students() == students
    assert all(course.submitted(student).is_file() for student in students)
    assert set(course.root.parent.parent.glob("*")) == before
    assert list(course.root.parent.iterdir()) == [course.root]


def test_collect_takes_the_worked_notebook_from_a_students_own_zip(new_course, cli, tmp_path):
    course, blank = new_course(), "2-audit.ipynb"
    work = {
        "week12/2-audit-mine.ipynb": solved(course, "a"),
        f"week12/{blank}": (course.release() / blank).read_bytes(),
    }
    write(tmp_path / "in/s1/week12.zip", zipped(work))
    cli("course", "collect", course.root, tmp_path / "in")
    assert b"SIMULATED" in course.submitted("s1").read_bytes()
    course.submitted("s1").write_bytes(b"mended by hand")
    assert "1 unchanged" in cli("course", "collect", course.root, tmp_path / "in")
    assert course.submitted("s1").read_bytes() == b"mended by hand"


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_grading_resumes_after_an_interruption(new_course, isolate):
    course = new_course()
    simulate(course, 3)
    command = [sys.executable, "-m", "calaudit", "course", "grade", course.root, "--jobs", "1"]
    with subprocess.Popen(
        command + ["--no-isolation"] * (not isolate), stderr=subprocess.PIPE
    ) as run:
        assert run.stderr.readline().startswith(b"[1/3]")
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.stderr.read()
    assert grade(course, isolate=isolate) == 2
    assert [own.auto_points for own in standings(course).students] == [36] * 3


def test_an_edited_test_is_released_and_then_regraded(new_course, cli, isolate):
    course = new_course()
    simulate(course, 1)
    grade(course, isolate=isolate)
    source = course.source() / "2-audit.ipynb"
    original = source.read_bytes()
    for points in (b"5", b"3"):
        source.write_bytes(original.replace(b'"points": 4', b'"points": ' + points, 1))
        assert "q1-event" in cli("course", "bundle", course.root, status=2)
    heavier = original.replace(b'"points": 4', b'"points": 5', 1)
    source.write_bytes(heavier.replace(b'part(2, \\"classified', b'part(3, \\"classified'))
    flags = ["--no-isolation"] * (not isolate)
    assert "course bundle" in cli("course", "grade", course.root, *flags, status=2)
    cli("course", "bundle", course.root)
    assert grade(course, isolate=isolate) == 1
    assert standings(course).students[0].auto_points == 37


def test_the_bundle_holds_the_kit_and_a_wheel_but_no_solution(blank_course, cli):
    bundle = zipfile.ZipFile(blank_course.root / BUNDLE)
    (wheel,) = (zipfile.ZipFile(bundle.open(n)) for n in bundle.namelist() if n.endswith(".whl"))
    assert {"week12/2-audit.ipynb", "week12/archives/lecture/races.csv"} <= set(bundle.namelist())
    for archive in (bundle, wheel):
        for name in archive.namelist():
            assert not name.endswith(("rubric.md", "simulated.toml"))
            for secret in (
                b"### BEGIN SOLUTION",
                b"### BEGIN HIDDEN",
                b"<= 3).astype(int)",
            ):
                assert secret not in archive.read(name), name
    assert "not empty" in cli("course", "init", blank_course.root, status=2)

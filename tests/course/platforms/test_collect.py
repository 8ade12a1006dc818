"""Which notebook the course holds for a student, after any series of downloads."""

import hashlib
import os
import subprocess
import sys
from itertools import permutations

import pytest

from calaudit.reading.files import write
from calaudit_course.platforms.uploads import load_uploads

MOODLE = "Simulated A_7_assignsubmission_file/2-audit.ipynb"


@pytest.fixture
def collect(course, cli):
    return lambda *words, **options: cli("course", "collect", course.root, *words, **options)


def test_the_worked_notebook_is_taken_and_all_else_is_listed(course, collect, download, work):
    blank = (course.release() / "2-audit.ipynb").read_bytes()
    own_zip = download({"week12/mine.ipynb": work("b"), "week12/2-audit.ipynb": blank})
    files = {
        "sima_101_5001_2-audit.ipynb": work("a"),
        "sima_LATE_101_5009_2-audit-1.ipynb": work("a", 2),
        "simb_102_5002_week12.zip": own_zip.read_bytes(),
        "simc_103_5003_lab.pdf": "%PDF",
        "simd_104_5004_lab.zip": "cut short",
        "__MACOSX/._sima_101_5001_2-audit.ipynb": "",
        "stray.txt": "",
    }
    said = collect(download(files))
    assert all(name in said for name in ("5001", "week12/2-audit", "lab.pdf", "lab.zip", "stray"))
    assert course.students() == ["101", "102", "103", "104"]
    assert course.submitted("101").read_bytes() == work("a", 2)
    assert course.submitted("102").read_bytes() == work("b")
    assert [own.late for own in load_uploads(course).values()] == [True, False, False, False]

    course.submitted("102").write_bytes(b"mended by hand")
    assert "0 students, and left 4 unchanged" in collect(download(files, day=2))
    assert course.submitted("102").read_bytes() == b"mended by hand"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"mon/s1.ipynb": "a", "mon/s2.ipynb": "b", "tue/s3.ipynb": "c"}, "different student ids"),
        ({"A/s1/2-audit.ipynb": "a", "A/s2/2-audit.ipynb": "b", "s3.ipynb": "c"}, "different"),
        ({"Section A/s1.ipynb": "a", "Section B/s2.ipynb": "b"}, "like a section"),
        ({"a/2-audit.ipynb": "a", "Tue 9am/b/2-audit.ipynb": "b"}, "Tue 9am is named like"),
        ({"a.ipynb": "a", "b.ipynb": "b", "extensions/c.ipynb": "c"}, "extensions is named like"),
        ({"sima_12_345_x.ipynb": "a", "simb_12_346_x.ipynb": "b"}, "two names"),
        ({"hw_12_1_sima.ipynb": "a", "hw_12_1_simb.ipynb": "b"}, "one attachment id"),
        ({"hw_12_2601_x.ipynb": "a", "hw_12_2602_x.ipynb": "b"}, "different student ids"),
        ({"sim.ipynb": "a", "Sim.ipynb": "b"}, "two names"),
        ({"2-audit.ipynb": "a"}, "no file that names a student"),
    ],
)
def test_an_unclear_download_changes_nothing(files, cause, course, collect, download, work):
    path = download({name: work(student) for name, student in files.items()})
    assert cause in collect(path, status=2)
    assert course.students() == [] and course.uploads() == {}


def test_folders_by_name_may_hold_files_by_id(course, collect, download, work):
    collect(download({"sima/a.ipynb": work("a"), "simb/b.ipynb": work("b")}))
    assert course.students() == ["sima", "simb"]


@pytest.mark.parametrize("name", [MOODLE, "7.ipynb", "sima_7_500{day}_2-audit.ipynb"])
def test_the_newest_usable_notebook_stands_in_any_order(name, new_course, cli, download, work):
    wrong = b'{"cells": []}'
    days = {1: work("a"), 2: work("a", 2), 3: wrong}
    zips = [download({name.format(day=day): content}, day) for day, content in days.items()]
    for order in permutations(zips):
        course = new_course()
        for path in order:
            cli("course", "collect", course.root, path)
        assert course.submitted("7").read_bytes() == work("a", 2)


def test_an_earlier_download_is_known_whatever_its_date(course, collect, download, work, tmp_path):
    collect(download({MOODLE: work("a")}))
    collect(download({MOODLE: work("a", 2)}))
    write(tmp_path / "copied" / MOODLE, work("a"))
    os.utime(tmp_path / "copied" / MOODLE, (4e9, 4e9))
    assert "earlier download" in collect(tmp_path / "copied")
    assert course.submitted("7").read_bytes() == work("a", 2)

    collect(tmp_path / "copied", "--replace")
    assert course.submitted("7").read_bytes() == work("a")
    kept = {path.read_bytes() for path in (course.root / "replaced/7").iterdir()}
    assert kept == {work("a"), work("a", 2)}


def test_no_wrong_file_replaces_work(course, collect, download, work):
    collect(download({"sima_101_5001_2-audit.ipynb": work("a")}))
    blank = (course.release() / "2-audit.ipynb").read_bytes()
    only_an_id = blank.replace(b"STUDENT_ID = ", b"STUDENT_ID = 'a' # ", 1)
    wrong = {
        "a.ipynb": (course.release("week12-practice") / "1-walkthrough.ipynb").read_bytes(),
        "b.ipynb": blank,
        "c.ipynb": only_an_id,
        "d.ipynb": work("a", 2)[:5000],
        "e.pdf": b"%PDF",
    }
    for number, (name, content) in enumerate(wrong.items(), 6000):
        assert "stands" in collect(download({f"sima_LATE_101_{number}_{name}": content}))
    upload = load_uploads(course)["101"]
    assert course.submitted("101").read_bytes() == work("a")
    assert (upload.late, len(upload.notes)) == (False, 5)
    assert upload.uploaded == "sima_LATE_101_6004_e.pdf"


def test_a_group_does_not_replace_the_participant_of_its_number(course, collect, download, work):
    collect(download({MOODLE: work("a")}))
    said = collect(download({"Team 1_7_assignsubmission_file/a.ipynb": work("b")}, day=2))
    assert "came earlier as Simulated A" in said
    assert course.submitted("7").read_bytes() == work("a")


def test_an_anonymous_student_keeps_their_place_once_named(course, collect, download, work):
    anonymous = download({"anon_aB3xZ_5001_a.ipynb": work("a")})
    for path in (anonymous, download({"sima_101_5001_a.ipynb": work("a")}), anonymous):
        collect(path)
    collect(download({"sima_101_5002_a.ipynb": work("a", 2)}))
    assert course.students() == ["anon-aB3xZ"]
    assert course.submitted("anon-aB3xZ").read_bytes() == work("a", 2)
    assert load_uploads(course)["anon-aB3xZ"].user == "101"


def test_the_records_of_the_first_release_open(course, collect, download, work):
    def record(file, attachment):
        common = {"name": "Simulated A", "late": False, "notes": []}
        digest = hashlib.sha256(work("a")).hexdigest()
        return common | {"file": file, "sha256": digest, "attachment": attachment}

    stored = {"7": record(MOODLE, 0), "101": record("in/sima_101_5001_a.zip/a.ipynb", 5001)}
    course.store("uploads.json", students=stored | {"s1": record("s1.ipynb", 0)})
    assert [(own.platform, own.uploaded) for own in load_uploads(course).values()] == [
        ("Moodle", "Simulated A_7_assignsubmission_file"),
        ("Canvas", "sima_101_5001_a.zip"),
        ("folder", ""),
    ]


def test_a_second_command_waits_for_the_first(course, collect, download, work):
    files = download({"simb_102_5002_a.ipynb": work("b")})
    command = [sys.executable, "-m", "calaudit", "course", "collect", course.root, files]
    with course.locked():
        second = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        assert b"Waiting for another command" in second.stderr.readline()
        collect(download({"sima_LATE_101_5001_a.ipynb": work("a")}))
    assert b"Collected 1 student" in second.communicate()[0]
    assert {own.name: own.late for own in load_uploads(course).values()} == {
        "sima": True,
        "simb": False,
    }

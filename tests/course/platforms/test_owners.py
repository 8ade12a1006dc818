"""Whose each file of a download is, from the names alone."""

import io
import random

import pytest

from calaudit import InputError
from calaudit_course.platforms.downloads import Entry
from calaudit_course.platforms.owners import owners


def read(*paths, declared=""):
    found = [Entry(path, 0, [], io.BytesIO) for path in paths]
    return owners(found, lambda entry, name: name == declared)


DOWNLOADS = {
    "canvas": {"sima_101_5001_2-audit.ipynb": "101", "simb_LATE_102_5002_my lab.ipynb": "102"},
    "canvas, unzipped": {"Week 3/sima_101_5001_week12/2-audit.ipynb": "101"},
    "canvas, in a folder": {"marking/sima_101_5001_a.ipynb": "101"},
    "canvas, with strays": {
        "sima_101_5001_a.ipynb": "101",
        "simb_102_5002_a.pdf": "102",
        "2-audit.ipynb": None,
        "stray.txt": None,
    },
    "canvas, numbers in the file's name": {
        "sima_101_5001_2_audit.ipynb": "101",
        "simb_102_5002_audit_2027_01_15.ipynb": "102",
        "simc_103_5003_2027_01_15.ipynb": "103",
        "simd_104_5004_20261234_audit.ipynb": "104",
    },
    "canvas groups": {
        "team_1_101_5001_a.ipynb": "101",
        "team_2_LATE_102_5002_a.ipynb": "102",
        "3_103_5003_a.ipynb": "103",
        "class_2027_104_5004_a.ipynb": "104",
        "team_5_105_5005_2_audit.ipynb": "105",
    },
    "canvas, anonymous": {
        "anon_aB3xZ_5001_a.ipynb": "anon-aB3xZ",
        "LATE_anon_12345_5002_2_3_a.ipynb": "anon-12345",
    },
    "moodle": {
        "Simulated É_7_assignsubmission_file/audit_12_34_x.ipynb": "7",
        "Lab-55/Sim_B_8_assignsubmission_file_x.ipynb": "8",
        "Team 1_9_assignsubmission_file_/a.ipynb": "9",
        "Default_assignsubmission_file/a.ipynb": "Default",
    },
    "dates in folders": {"s1/audit_2027_01_15.ipynb": "s1", "s2/audit_2027_11_15.ipynb": "s2"},
    "one date": {"s1.ipynb": "s1", "s2.ipynb": "s2", "audit_2027_01_15.ipynb": None},
    "numbers in folders": {"s1/run_12_345_a.ipynb": "s1", "s2/try_13_346_b.ipynb": "s2"},
    "one student's folder": {"s1/audit_2027_11_15.ipynb": "s1", "s1/2-audit.ipynb": "s1"},
    "wrappers": {"a/all/s1/work/lab.ipynb": "s1", "a/all/s2.ipynb": "s2", "a/all/s3.zip": "s3"},
    "one late student": {"late/s1.ipynb": "s1"},
    "copies": {"s1.ipynb": "s1", "s1 (1).ipynb": "s1", "s2.ipynb.json": "s2"},
    "outside": {"../../out.ipynb": None, "/root/a.ipynb": None, "s1.ipynb": "s1"},
}


@pytest.mark.parametrize("kind", DOWNLOADS)
def test_each_file_goes_to_its_owner(kind):
    expected = DOWNLOADS[kind]
    assert [owner and owner.id for owner in read(*expected)] == list(expected.values())


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        (["s1.ipynb", "s2.ipynb", "sim_12_345_a.ipynb"], "sim_12_345_a.ipynb is named as a"),
        (["a_101_5001_a.ipynb", "b_102_5002_a.ipynb", "s1.ipynb"], "but s1.ipynb is not"),
        (["s1/a.ipynb", "s2/B_8_assignsubmission_file_x.ipynb"], "but s1/a.ipynb is not"),
        (["sim_101_5001_70001_a.ipynb"], "could be 101 or 5001"),
        (["s1/mine.ipynb"], "could be s1 or mine"),
    ],
)
def test_an_ambiguous_download_is_refused(paths, cause):
    with pytest.raises(InputError, match=cause):
        read(*paths)


@pytest.mark.parametrize("declared", ["s1", "mine"])
def test_the_id_in_a_notebook_settles_a_doubt(declared):
    assert read("s1/mine.ipynb", declared=declared)[0].id == declared


def test_any_class_that_canvas_names_is_read_back():
    rng = random.Random(0)
    names = ["sima", "é", "team_1", "12", "late", "group_b", "section_2027"]
    files = ["2-audit.ipynb", "2_audit.ipynb", "15_01_2027.ipynb", "20261234_1_final.ipynb"]
    for _ in range(200):
        made = [("sim", False, 5000, 700_000, "a.ipynb")] + [
            (rng.choice(names), rng.random() < 0.3, user, 700_001 + user, rng.choice(files))
            for user in rng.sample(range(100, 99_999), 10)
        ]
        paths = [f"{n}_{'LATE_' if late else ''}{u}_{a}_{f}" for n, late, u, a, f in made]
        found = [(o.name, o.late, int(o.id), o.attachment) for o in read(*paths)]
        assert found == [own[:4] for own in made]

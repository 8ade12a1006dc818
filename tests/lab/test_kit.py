"""The lab's folder, and a student's archive."""

import subprocess
import sys
from pathlib import Path

import pytest

import calaudit
from calaudit import lab
from calaudit.lab import student
from calaudit.lab.kit import copy_kit, lab_folder


def test_an_id_picks_the_same_variant_however_it_is_typed():
    assert lab.variant("S 1234567 ") == lab.variant("s1234567")
    assert lab.variant(42) == lab.variant("42")
    assert {lab.variant(str(number)) for number in range(100)} == set(range(1, 13))
    with pytest.raises(calaudit.InputError, match="Type your student id"):
        lab.variant("")


def test_the_kit_never_overwrites_work(cli, home):
    cli("lab", home, "--no-launch")
    (home / "2-audit.ipynb").write_bytes(b"my work")
    (home / "1-walkthrough.ipynb").unlink()
    assert "1 file added" in cli("lab", home, "--no-launch")
    assert (home / "2-audit.ipynb").read_bytes() == b"my work"


def test_an_edited_or_deleted_archive_gets_advice_that_works(home):
    copy_kit(home)
    lab.archive("a").write_bytes(lab.archive("a").read_bytes().replace(b",4\n", b",3\n", 1))
    with pytest.raises(calaudit.InputError, match=r"(?s)changed since it was locked.*Delete"):
        lab.cases("a")
    for path in (lab.archive("a"), home / "archives/lab/manifest.json"):
        path.unlink()
        with pytest.raises(calaudit.InputError, match=f"{path.name} is missing.*calaudit lab"):
            lab.cases("a")
        copy_kit(home)
        assert len(lab.cases("a")) > 2000


def test_another_courses_archives_are_not_mixed_with_the_packages(home):
    copy_kit(home)
    manifest = home / "archives/lab/manifest.json"
    manifest.write_bytes(manifest.read_bytes().replace(b'.csv": "', b'.csv": "0'))
    (home / "archives/lab/variant-01.csv").unlink()
    assert copy_kit(home)[0] == 0


def test_a_notebook_alone_uses_the_packages_files_if_they_are_its_own(home):
    assert len(lab.rows("a")) > 2000
    student.expect_archives(student.stamp(student.folder()))
    with pytest.raises(calaudit.InputError, match="Move the notebook back"):
        student.expect_archives("another")
    (home / "my-plan.toml").write_bytes(b"mine")
    lab.handouts()
    assert (home / "my-plan.toml").read_bytes() == b"mine"
    assert (home / "forecast-log.csv").is_file() and not list(home.glob("*.ipynb"))


def test_inside_a_lab_the_command_opens_that_lab(kit, home, monkeypatch):
    for place in (kit, kit / "archives"):
        monkeypatch.chdir(place)
        assert lab_folder() == lab_folder(Path("kit")) == kit
        assert lab_folder(Path("another")) == Path("another")
    monkeypatch.chdir(home)
    (home / "2-audit.ipynb").touch()
    assert lab_folder() == Path("calaudit-lab")


def test_only_start_changes_altairs_settings():
    program = """
import altair as alt
alt.theme.enable("dark")
from calaudit import lab
from calaudit.lab import check, reminders, sliders
print(alt.theme.active, alt.renderers.active)
lab.start()
print(alt.theme.active, alt.renderers.active)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["dark", "default", "calaudit-lab", "calaudit"]


def test_help_is_the_courses_own_page_if_that_is_beside_the_notebook(home):
    assert "When you are stuck" in lab.help().data
    (home / "help.md").write_bytes(b"Ours")
    assert lab.help().data == "Ours"

"""The command itself: its options, its version and its imports."""

import subprocess
import sys

import pytest
from support import ROOT, archive

import calaudit

LOG = ROOT / "labs/forecast-log-synthetic-example.csv"


def test_the_version(cli):
    assert cli("--version") == f"calaudit {calaudit.__version__}\n"


def test_a_flag_that_takes_one_value_refuses_two(cli):
    assert "--bins takes one value" in cli("audit", LOG, "--bins", 5, "--bins", 10, status=2)
    assert "160 read" in cli("audit", LOG, "--bins", 5, "--bins", 5)


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ([("dry", 0.9, 400, 360)], 0),
        ([("dry", 0.9, 400, 32)], 1),
        ([("dry", 0.5, 400, 280), ("wet", 0.5, 400, 120)], 1),
        ([(f"c{n}", 0.5, 10, 3) for n in range(40)], 1),  # Only the pooled cases show it.
    ],
)
def test_strict_stops_a_job_if_any_range_is_contradicted(cells, status, cli, file):
    path = file(archive(*cells).to_csv(index=False))
    for split in ("--by", "--each"):
        cli("audit", path, split, "condition", "--strict", status=status)
    assert "cases" in cli("audit", path, "--by", "condition")


def test_without_the_second_package_the_course_command_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr("calaudit.cli.entry_points", lambda **_: [])
    assert "pip install" in cli("course", "init", "here", "--seed", 1, status=2)


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["plan", "--help"], {"numpy", "pandas"}),
        (["audit", str(LOG), "--out", "report"], {"nbgrader", "IPython"}),
        (["audit", str(LOG), "--json"], {"altair", "scipy", "nbgrader", "IPython", "jinja2"}),
    ],
)
def test_a_command_imports_only_what_it_needs(words, unwanted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = [sys.executable, "-X", "importtime", "-m", "calaudit", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True, encoding="utf-8")
    assert not unwanted & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}

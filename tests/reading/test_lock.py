import shutil

from support import ROOT

import calaudit

LOG = ROOT / "labs/forecast-log-synthetic-example.csv"


def test_a_plan_is_locked_while_the_log_grows(cli, file):
    plan, log = (
        file('by = "category"\n', "plan.toml"),
        file("probability,outcome,category\n0.5,,a\n"),
    )
    cli("lock", plan)
    log.write_bytes(LOG.read_bytes())
    assert "followed a locked plan" in calaudit.audit(log, plan, by="category").statement
    assert "departs from its locked plan (bins)" in calaudit.audit(log, plan, bins=7).statement
    plan.write_bytes(b"bins = 7\n")
    assert "changed since it was locked" in cli("audit", log, "--plan", plan, status=2)
    assert "already locked" in cli("lock", plan, status=2)


def test_a_lock_survives_line_ends_but_not_an_edit(cli, tmp_path):
    folder = shutil.copytree(ROOT / "archives/lecture", tmp_path / "lecture")
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "races.csv" in cli("verify", folder)
    races = folder / "races.csv"
    races.write_bytes(races.read_bytes().replace(b",4\r", b",3\r", 1))
    assert "races.csv has changed" in cli("verify", folder, status=2)
    assert "changed" in cli(
        "audit", races, "--plan", folder / "plan.toml", "--out", tmp_path / "r", status=2
    )
    assert not (tmp_path / "r").exists()


def test_a_lock_covers_subfolders_and_names_newcomers(cli, file, tmp_path):
    (tmp_path / "old").mkdir()
    inner = file("1", "old/a.csv")
    cli("lock", tmp_path)
    file("2", "new.csv")
    assert "Not covered by the lock: new.csv" in cli("verify", tmp_path)
    inner.unlink()
    assert "old/a.csv is missing" in cli("verify", tmp_path, status=2)


def test_another_programs_manifest_is_ignored_and_kept(cli, file):
    manifest, log = file('{"name": "an app"}', "manifest.json"), file(LOG.read_bytes())
    assert "160 read" in cli("audit", log)
    assert "another program" in cli("lock", log.parent, status=2)
    assert "already exists" in cli("audit", log, "--out", log.parent, status=2)
    assert manifest.read_bytes() == b'{"name": "an app"}'


def test_a_plan_and_lock_of_the_first_release_still_hold():
    folder = ROOT / "tests/inputs"
    result = calaudit.audit(folder / "updates.csv", folder / "0.1.0/plan.toml")
    assert result.plan_followed and list(result.cases.probability) == [0.8]

import re
from dataclasses import fields

import pytest
from support import ROOT

import calaudit

LOG = ROOT / "labs/forecast-log-synthetic-example.csv"


def test_the_blank_plan_holds_every_option_and_changes_nothing(cli, tmp_path):
    cli("plan", path := tmp_path / "plan.toml")
    assert calaudit.AuditPlan.load(path) == calaudit.AuditPlan()
    text = path.read_text(encoding="utf-8")
    assert re.findall(r"^# (\w+) =", text, re.M) == [
        item.name for item in fields(calaudit.AuditPlan)
    ]
    path.write_text("bins = 3", encoding="utf-8")
    assert "already exists" in cli("plan", path, status=2)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("tolerence = 0.1", "Did you mean 'tolerance'"),
        ("tolerance = 10", "Ten percentage points is 0.1"),
        ("bins = 0", "from 1 to 100"),
        ('bins = "five"', "whole number"),
        ("event = “curly”", "straight"),
        ("format = 99", "newer"),
        ('keep = "last"', "needs --id"),
    ],
)
def test_a_bad_plan_is_explained(text, said, cli, file):
    assert said in cli("audit", LOG, "--plan", file(text, "plan.toml"), status=2)

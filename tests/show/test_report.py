import hashlib
import json
import re
import subprocess
import sys

import pandas as pd
import pytest
from support import ROOT

import calaudit
from calaudit.show.drawing import spec_of
from calaudit.synthetic import forecaster

LOG = ROOT / "labs/forecast-log-synthetic-example.csv"
OPTIONS = ["--by", "category", "--time", "date", "--reference", "market probability"]


def test_the_report(cli, audit_json, tmp_path):
    one, other = tmp_path / "one", tmp_path / "other"
    printed = audit_json(LOG, *OPTIONS, "--out", one)
    subprocess.run(
        [sys.executable, "-m", "calaudit", "audit", LOG, *OPTIONS, "--out", other], check=True
    )
    files = {path.name: path.read_bytes() for path in one.iterdir()}
    assert files == {path.name: path.read_bytes() for path in other.iterdir()}
    assert json.loads(files["audit.json"]) == printed
    assert not any(b"Synthetic question" in content for content in files.values())
    manifest = json.loads(files["manifest.json"])
    assert manifest["inputs"][0]["sha256"] == hashlib.sha256(LOG.read_bytes()).hexdigest()
    assert manifest["files"].keys() == {"report.html", "statement.md", "bins.csv", "audit.json"}
    assert pd.read_csv(one / "bins.csv").groupby("stratum").n.sum()["(all)"] == 150
    order = [
        "Domain of validity",
        "Verdict map",
        "Reliability diagram",
        "Drift",
        "repair help",
        "excluded</h2>",
    ]
    places = [files["report.html"].decode().index(part) for part in order]
    assert places == sorted(places)

    cli("verify", one)
    assert "other files" in cli("audit", ROOT / "tests/inputs/words.csv", "--out", one, status=2)
    cli("audit", LOG, "--out", other, "--limits", "Mine.")
    assert "limits of your own" in cli("audit", LOG, "--out", other, status=2)
    cli("audit", LOG, "--out", one)
    assert b"Drift" not in (one / "report.html").read_bytes()
    (one / "statement.md").write_bytes(b"My own words.")
    assert "already exists" in cli("audit", LOG, *OPTIONS, "--out", one, status=2)
    assert (one / "statement.md").read_bytes() == b"My own words."


def test_staking_is_shown_only_where_a_repair_wins(tmp_path):
    for confidence, shown in ((1, False), (2.5, True)):
        result = calaudit.audit(forecaster(1000, confidence=confidence), reference="market")
        assert (b"no claim of profit" in result.save(tmp_path).read_bytes()) == shown


def test_users_text_stays_text_and_the_page_is_offline(tmp_path, page):
    labels = [
        '<img src=x onerror="document.title=1">',
        "=cmd|' /C calc'!A0",
        "{{7*7}} [a](b) \"'\\",
    ]
    made = forecaster(90).assign(kind=labels * 30)
    report = calaudit.audit(
        made, by="kind", event="</title><script>document.title=1</script>"
    ).save(tmp_path)
    page.goto(report.as_uri())
    assert page.title().endswith("</script>") and not page.outside
    assert all(label in page.inner_text("dl") for label in labels)
    assert page.evaluate(
        "[...document.images].every(image => image.naturalWidth > 200 && image.alt)"
    )
    assert "'=cmd|' /C calc'!A0" in set(pd.read_csv(tmp_path / "bins.csv").stratum)
    assert not re.search(r"(?<!\\)[<\[]", (tmp_path / "statement.md").read_text(encoding="utf-8"))


@pytest.mark.parametrize("rows", ["1,1", "0,1", "0.5,0\n0.5,1", "1,1\n" * 120, "0,1\n1,0\n" * 60])
def test_degenerate_archives_get_a_report(rows, file, tmp_path):
    result = calaudit.audit(file(f"probability,outcome\n{rows}"), reference="probability")
    text = result.save(tmp_path / "report").read_text(encoding="utf-8")
    assert not re.search(r"\b(nan|inf)\b", re.sub(r'src="[^"]*"', "", text) + str(result))


@pytest.mark.parametrize("strata", [2, 6])
def test_charts_are_valid_and_carry_no_rows(strata):
    small, large = (
        calaudit.audit(forecaster(n).assign(kind=lambda f: f.index % strata), by="kind", bins=5)
        for n in (600, 60_000)
    )
    for draw in (calaudit.Audit.diagram, calaudit.Audit.verdict_map):
        assert draw(small).to_dict(validate=True)["description"]
        assert len(json.dumps(spec_of(draw(large)))) < 1.2 * len(json.dumps(spec_of(draw(small))))


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["plan", "--help"], {"numpy", "pandas"}),
        (["audit", str(LOG), "--json"], {"altair", "scipy", "nbgrader", "IPython", "jinja2"}),
    ],
)
def test_a_command_imports_only_what_it_needs(words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "calaudit", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True, encoding="utf-8")
    assert not unwanted & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}

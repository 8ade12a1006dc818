"""The report: its files, its page, and what may replace it."""

import hashlib
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import calaudit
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
        "overconfident",
        "Verdict map",
        "Reliability diagram",
        "Domain of validity",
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
    assert all(label in page.inner_text("body") for label in labels)
    assert page.evaluate(
        "[...document.images].every(image => image.naturalWidth > 100 && image.alt)"
    )
    assert "'=cmd|' /C calc'!A0" in set(pd.read_csv(tmp_path / "bins.csv").stratum)
    assert not re.search(r"(?<!\\)[<\[]", (tmp_path / "statement.md").read_text(encoding="utf-8"))


@pytest.mark.parametrize("rows", ["1,1", "0,1", "0.5,0\n0.5,1", "1,1\n" * 120, "0,1\n1,0\n" * 60])
def test_degenerate_archives_get_a_report(rows, file, tmp_path):
    result = calaudit.audit(file(f"probability,outcome\n{rows}"), reference="probability")
    text = result.save(tmp_path / "report").read_text(encoding="utf-8")
    assert not re.search(r"\b(nan|inf)\b", re.sub(r'src="[^"]*"', "", text) + str(result))


def test_each_limit_of_your_own_stands_apart(tmp_path, page):
    result = calaudit.audit(LOG, by="category", limits=["I pick the questions", "Sport only"])
    page.goto(result.save(tmp_path).as_uri())
    assert "\nI pick the questions.\nSport only." in page.inner_text("dl")
    assert "['" not in page.inner_text("body")


def test_a_phone_shows_charts_at_full_size_and_the_verdicts_without_scrolling(tmp_path, page):
    made = forecaster(3000, confidence=2).assign(kind=lambda f: f.index % 5, day=lambda f: f.index)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(
        calaudit.audit(made, by="kind", time="day", reference="market").save(tmp_path).as_uri()
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert (
        page.evaluate("Math.min(...[...document.images].map(i => i.width / i.naturalWidth))") > 0.85
    )
    assert page.locator("figure").count() >= 5  # A page can break between two panels.
    rights = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    assert max(page.locator("td.contradicted").evaluate_all(rights)) <= 390


def test_one_stratum_is_drawn_once(tmp_path):
    text = (
        calaudit.audit(forecaster(200).assign(kind="a"), by="kind")
        .save(tmp_path)
        .read_text("utf-8")
    )
    assert text.count('class="diagram"') == 1


@pytest.mark.parametrize("strata", [2, 5])
def test_a_condition_may_have_any_name(strata, tmp_path):
    names = ["constructor", "__proto__", "toString", "all", "(pooled)"][:strata]
    made = forecaster(100).assign(kind=names * (100 // strata))
    assert "constructor" in calaudit.audit(made, by="kind").save(tmp_path).read_text("utf-8")


def test_several_classes_have_one_headline_and_a_fold_for_each_view(tmp_path, page):
    p = np.random.default_rng(0).dirichlet([2, 2, 2], 300)
    result = calaudit.audit(probability=p, outcome=["H", "D", "A"] * 100, classes="H,D,A")
    page.goto(result.save(tmp_path).as_uri())
    assert page.inner_text(".headline") == result.headline
    assert page.locator("details:not([open]) > summary b").all_inner_texts() == list(result.views)


def test_with_clusters_the_report_says_what_it_leaves_out(tmp_path):
    made = forecaster(100).loc[np.repeat(range(100), 3)].rename_axis("q").reset_index()
    result = calaudit.audit(made.assign(day=made.index), cluster="q", time="day")
    text = result.save(tmp_path).read_text("utf-8")
    assert text.count("is left out, because") == 3 and "effective n" in text
    assert result.further.views["event"].corp.band is None


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_under_a_limit_on_address_space_the_report_is_still_written(tmp_path):
    limited = ["bash", "-c", 'ulimit -v 32000000 && exec "$@"', "bash", sys.executable]
    subprocess.run([*limited, "-m", "calaudit", "audit", LOG, "--out", tmp_path], check=True)
    assert "ulimit -v" in (tmp_path / "report.html").read_text("utf-8")


def test_a_report_of_the_first_release_still_verifies_and_can_be_replaced(cli, tmp_path):
    folder = shutil.copytree(ROOT / "tests/show/release-0.1.0", tmp_path / "old")
    assert "audit.json" in cli("verify", folder / "report")
    old = json.loads((folder / "report/audit.json").read_bytes())
    assert "Audit its cases again" in cli("check", folder / "report/audit.json", LOG, status=2)
    cli("audit", folder / "cases.csv", "--by", "condition", "--out", folder / "report")

    def keys(value, path=()):
        if isinstance(value, list):
            return {found for item in value for found in keys(item, path)}
        items = value.items() if isinstance(value, dict) else []
        return {path}.union(*(keys(item, (*path, key)) for key, item in items))

    assert keys(old) <= keys(json.loads((folder / "report/audit.json").read_bytes()))

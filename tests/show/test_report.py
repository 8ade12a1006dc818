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
from firefox import firefox
from support import ROOT, archive

import calaudit
from calaudit.show import figures, report, tables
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
    order = ["overconfident", "Reliability diagram", "Verdict map", "<details", "Brier", "Drift"]
    places = [files["report.html"].decode().index(part) for part in order]
    assert places == sorted(places)

    cli("verify", one)
    assert "other files" in cli("audit", ROOT / "tests/inputs/words.csv", "--out", one, status=2)
    (one / "statement.md").write_bytes(b"My own words.")
    assert "already exists" in cli("audit", LOG, *OPTIONS, "--out", one, status=2)
    assert (one / "statement.md").read_bytes() == b"My own words."


def test_saving_keeps_each_earlier_domain(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(report, "page", lambda audit: audit.headline)  # Drawing is slow.
    folder, stored = tmp_path / "report", []
    for n in (10, 20, 20, 30):  # The same audit, saved again, leaves no copy.
        calaudit.audit(forecaster(n)).save(folder)
        stored.append((folder / "audit.json").read_bytes())
    kept = sorted(folder.glob("*/audit.json"))
    assert [path.read_bytes() for path in kept] == stored[:2]
    assert re.findall(r"kept in (.*)\.", capsys.readouterr().err) == [str(p.parent) for p in kept]
    assert "report.html" in calaudit.lock.verify(folder / "earlier-1")


@pytest.mark.parametrize(
    ("cells", "title"),
    [
        ([("a", 0.5, 300, 210), ("b", 0.5, 300, 90)], "By condition"),
        ([("a", 0.5, 300, 90), ("b", 0.5, 300, 90)], "All cases together"),
        ([("a", 0.01, 900, 40), ("a", 0.5, 20, 10)], "All cases together, near 0%"),
        ([("a", 0.01, 900, 40), ("b", 0.5, 200, 100)], "By condition: a, near 0%"),
        ([("a", 0.97, 200, 150), ("a", 0.5, 900, 450)], "All cases together, near 100%"),
        ([(name, 0.5, 100, 15 if name == "e" else 50) for name in "abcde"], "By condition: e"),
    ],
)
def test_the_first_diagram_shows_the_finding(cells, title):
    view = calaudit.audit(archive(*cells), by="condition").view
    assert figures.finding(view).title.text == [title]


def test_the_first_diagram_is_of_the_view_with_the_miss():
    cases = archive(("a", 0.5, 300, 210), ("b", 0.5, 300, 90)).assign(coin=lambda f: f.index % 2)
    views = calaudit.audit(cases, each=["coin", "condition"]).views
    assert figures.leading_view(list(views.values())) is views["condition"]


def test_a_contrast_does_not_blame_the_condition_that_is_right():
    cases = archive(("right", 0.5, 2000, 1000), ("wrong", 0.5, 2000, 700))
    view = calaudit.audit(cases, by="condition").view
    assert "right" not in set(tables.misses(view)["condition"])
    assert "too" not in tables.contrasts(view).to_string()


def test_the_report_says_what_to_use_where_a_repair_wins():
    page = report.page(calaudit.audit(archive(("a", 0.9, 400, 292))))
    assert re.search(r"says</th><th>use</th>.*?<td>90%</td><td>73%</td>", page, re.DOTALL)
    assert "says</th>" not in report.page(calaudit.audit(archive(("a", 0.9, 40, 36))))


def test_no_chart_gives_a_single_row_away():
    made = forecaster(120).assign(day=lambda f: f.index)
    detail = calaudit.audit(made, time="day").further.views["event"]
    ends = [window.end for window in detail.drift]
    assert ends[-1] == 120 and np.diff(ends).min() >= 10
    assert list(detail.middle) == list(np.sort(made.probability)[[9, -10]])


def test_the_notebook_view_has_diagrams_and_no_scores():
    result = calaudit.audit(archive(("a", 0.5, 300, 210), ("b", 0.5, 300, 90)), by="condition")
    shown = result._repr_html_()
    assert shown.count('alt="Reliability diagram') == 2 and "<li>" in shown
    assert not re.search("Brier|log loss|ECE", re.sub(r'src="[^"]*"', "", shown))


def test_users_text_stays_text_and_the_page_is_offline(tmp_path, page):
    labels = [
        '<img src=x onerror="document.title=1">',
        "=cmd|' /C calc'!A0",
        "{{7*7}} [a](b) \"'\\",
    ]
    made = forecaster(90).assign(kind=labels * 30)
    saved = calaudit.audit(made, by="kind", event="</title><script>document.title=1</script>").save(
        tmp_path
    )
    page.goto(saved.as_uri())
    assert page.title().endswith("</script>") and not page.outside
    assert all(label in page.text_content("body") for label in labels)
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
    assert {"I pick the questions.", "Sport only."} <= set(page.locator("li").all_inner_texts())
    assert "['" not in page.inner_text("body")


@pytest.mark.parametrize(
    ("width", "height", "wet"),
    [(390, 800, "wet"), (390, 800, "wet, with standing water"), (1280, 720, "wet")],
)
def test_the_first_screen_has_the_opening_and_the_diagram(tmp_path, page, width, height, wet):
    page.set_viewport_size({"width": width, "height": height})
    cases = archive(("dry", 0.5, 300, 210), (wet, 0.5, 300, 90))
    page.goto(calaudit.audit(cases, by="condition").save(tmp_path).as_uri())
    diagram = page.locator("img").first.bounding_box()
    assert diagram["y"] + diagram["height"] <= height
    assert not page.get_by_text("Murphy").is_visible()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.get_by_text("Murphy").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    scales = page.evaluate("[...document.images].map(i => i.width / i.naturalWidth)")
    assert min(scales) > 0.75


def test_one_stratum_is_drawn_once():
    view = calaudit.audit(forecaster(200).assign(kind="a"), by="kind").view
    assert len(figures.diagrams(view)) == 1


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
    assert page.locator("body > details > summary b").all_inner_texts()[1:-1] == list(result.views)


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


def test_the_report_in_firefox(tmp_path):
    cases = archive(("dry", 0.5, 300, 210), ("wet", 0.5, 300, 90))
    saved = calaudit.audit(cases, by="condition").save(tmp_path / "report")
    with firefox(tmp_path) as tab:
        for width, height in ((1280, 720), (390, 800)):
            tab.open(saved, width, height)
            assert tab.evaluate("document.images[0].getBoundingClientRect().bottom") <= height
            assert "Murphy" not in tab.text("body")
            tab.evaluate("dispatchEvent(new Event('beforeprint'))")
            assert "Murphy" in tab.text("body")
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
        assert not tab.errors()

"""What the charts draw, read from the marks themselves."""

import json
import subprocess
import sys

import pytest
import vl_convert
from pytest import approx
from support import archive

import calaudit
from calaudit.synthetic import forecaster

CELLS = [("dry", 0.5, 300, 210), ("wet", 0.5, 300, 90), ("dry", 0.9, 300, 270)]


def marks(chart, kind):
    """The drawn marks of one kind, without those of the axes, the legends and the titles."""

    def within(node):
        if node.get("marktype") == kind and node.get("role") == "mark":
            return node["items"]
        return [found for child in node.get("items", []) for found in within(child)]

    return within(vl_convert.vegalite_to_scenegraph(chart.to_dict())["scenegraph"])


def test_the_points_bars_and_counts_are_where_the_cases_put_them():
    chart = calaudit.audit(archive(*CELLS), by="condition").diagram()
    points = {
        (round(m["x"] / 320, 3), round(1 - m["y"] / 320, 3)): m for m in marks(chart, "symbol")
    }
    assert points.keys() == {(0.5, 0.7), (0.5, 0.3), (0.9, 0.9)}
    for channel in ("stroke", "shape"):
        assert points[0.5, 0.7][channel] == points[0.9, 0.9][channel] != points[0.5, 0.3][channel]
    bar = marks(chart, "rule")[0]  # Wilson's interval for 210 of 300.
    assert sorted(1 - bar[end] / 320 for end in ("y", "y2")) == approx([0.6459, 0.7491], abs=1e-4)
    assert [m["text"] for m in marks(chart, "text")].count("300") == 3


def test_the_band_is_the_two_sided_margin():
    band = marks(calaudit.audit(archive(*CELLS)).diagram(), "area")
    drawn = {round(m["x"] / 320, 3): sorted(1 - m[end] / 320 for end in ("y", "y2")) for m in band}
    assert drawn[0.05] == approx([0.025, 0.1]) and drawn[0.5] == approx([0.4, 0.6])


def test_the_map_says_which_way_each_range_misses():
    chart = calaudit.audit(archive(*CELLS), by="condition").verdict_map()
    text = {(round(m["x"] / 640, 2), int(m["y"] // 30)): m["text"] for m in marks(chart, "text")}
    assert [text[0.5, row] for row in range(3)] == ["✗ too low", "✗ too high", "✓"]
    assert text[0.9, 0] == "✓" and not text.get((0.9, 1))


def test_the_map_shows_a_real_miss_within_the_margin():
    chart = calaudit.audit(archive(("a", 0.748, 1588, 1061))).verdict_map()
    assert [m["x"] / 640 for m in marks(chart, "text") if m["text"] == "too high"] == approx([0.75])


@pytest.mark.parametrize("mirrored", [False, True])
def test_rare_events_can_be_seen(mirrored):
    cases = archive(("a", 0.001, 5000, 50), ("a", 0.008, 5000, 5))
    if mirrored:
        cases = cases.assign(probability=1 - cases.probability, outcome=1 - cases.outcome)
    result = calaudit.audit(cases)
    drawn = sorted(
        ((m["x"] / 320) ** 2, (1 - m["y"] / 320) ** 2) for m in marks(result.diagram(), "symbol")
    )
    assert drawn == [approx((0.05, 0.5)), approx((0.4, 0.05))]  # The axes end at 2%.
    assert min(m["width"] for m in marks(result.verdict_map(), "rect")) > 30


def test_long_labels_stay_apart():
    labels = ["x" * 500 + str(number) + "y" * 500 for number in range(3)]
    result = calaudit.audit(forecaster(90).assign(kind=labels * 30), by="kind")
    assert len({m["y"] for m in marks(result.verdict_map(), "rect")}) == 4
    assert len({m["stroke"] for m in marks(result.diagram(), "symbol")}) == 3


@pytest.mark.parametrize("strata", [2, 6])
def test_charts_are_valid_and_carry_no_rows(strata):
    small, large = (
        calaudit.audit(forecaster(n).assign(kind=lambda f: f.index % strata), by="kind", bins=5)
        for n in (600, 60_000)
    )
    for draw in (calaudit.Audit.diagram, calaudit.Audit.verdict_map):
        assert draw(small).to_dict(validate=True)["description"]
        assert len(json.dumps(draw(large).to_dict())) < 1.2 * len(json.dumps(draw(small).to_dict()))


def test_altairs_own_settings_are_left_alone():
    code = """
import altair as alt, calaudit, calaudit.lab
result = calaudit.audit(probability=[0.2, 0.7], outcome=[0, 1])
result._repr_html_(), result.diagram()
assert (alt.renderers.active, alt.theme.active) == ("default", "default")"""
    subprocess.run([sys.executable, "-c", code], check=True)

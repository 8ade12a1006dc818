"""What the charts draw, read from the marks themselves."""

import json
import re
import subprocess
import sys

import pandas as pd
import pytest
import vl_convert
from pytest import approx
from support import archive

import calaudit
from calaudit.show import charts
from calaudit.show.drawing import spec_of, svg
from calaudit.show.verdict_map import FILLS, draw_strips, strips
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


def test_with_many_bins_the_diagram_gives_the_range_of_the_counts():
    cells = [("a", (step + 0.5) / 30, 2 + step, 1) for step in range(30)]
    chart = calaudit.audit(archive(*cells), bins=30).diagram()
    assert "Each bin holds 2 to 31 cases." in chart.title.subtitle


def test_the_band_is_the_two_sided_margin():
    band = marks(calaudit.audit(archive(*CELLS)).diagram(), "area")
    drawn = {round(m["x"] / 320, 3): sorted(1 - m[end] / 320 for end in ("y", "y2")) for m in band}
    assert drawn[0.05] == approx([0.025, 0.1]) and drawn[0.5] == approx([0.4, 0.6])


def test_the_map_says_which_way_each_range_misses():
    chart = calaudit.audit(archive(*CELLS), by="condition").verdict_map()
    said = chart.description
    assert re.search(r"dry [^;]* contradicted too low;.* wet [^;]* contradicted too high", said)
    drawn = [m for m in marks(chart, "rect") if m["x"] < 320 < m["x"] + m["width"] < 600]
    top_down = [m["fill"] for m in sorted(drawn, key=lambda m: m["y"])]
    assert top_down == [FILLS["contradicted"], FILLS["contradicted"], FILLS["supported"]]


def test_the_map_shows_a_single_probability_and_leaves_the_rest_blank():
    ranges = [("a", 0.0, 1.0, "no evidence", ""), ("a", 0.8, 0.8, "contradicted", "too high")]
    table = pd.DataFrame(ranges, columns=["strip", "lower", "upper", "verdict", "way"])
    chart = draw_strips(table, width=300)
    ground, point = marks(chart, "rect")
    assert (ground["width"], ground["fill"]) == (300, "#ffffff")
    assert (point["x"], point["width"]) == approx((234, 12))
    assert {m["text"] for m in marks(chart, "text")} == {"", "a", "✗", "80%"}


def test_the_map_shows_a_real_miss_within_the_margin():
    chart = calaudit.audit(archive(("a", 0.748, 1588, 1061))).verdict_map()
    (label,) = [m for m in marks(chart, "text") if m["text"].endswith("too high")]
    assert label["x"] / 640 == approx(0.75, abs=0.003)


def test_charts_compose_resize_and_save(tmp_path):
    result = calaudit.audit(archive(*CELLS), by="condition")
    small = result.diagram().properties(width=200, height=200)
    places = {(round(m["x"]), round(m["y"])) for m in marks(small, "symbol")}
    assert places == {(100, 60), (100, 140), (180, 20)}
    both = (result.diagram(False) | small) & result.verdict_map().properties(width=500)
    assert len(marks(both, "symbol")) == 5
    for ending, start in {"png": b"\x89PNG", "svg": b"<svg", "pdf": b"%PDF"}.items():
        both.save(tmp_path / f"chart.{ending}")
        assert (tmp_path / f"chart.{ending}").read_bytes().startswith(start)


def test_a_diagram_of_one_view_says_which():
    p = [[0.5, 0.3, 0.2]] * 10
    result = calaudit.audit(probability=p, outcome=list("HHHHHHDDDA"), classes="H,D,A")
    chart = charts.diagram(charts.view_named(result.views, "D"))
    assert chart.title.text == ["The outcome is D: all cases together"]
    assert "stated 30%, observed 30%, n 10" in chart.description
    with pytest.raises(calaudit.InputError, match="top-label, H, D, A"):
        charts.view_named(result.views, "X")


@pytest.mark.parametrize("mirrored", [False, True])
def test_rare_events_can_be_seen(mirrored):
    cases = archive(("a", 0.001, 5000, 50), ("a", 0.008, 5000, 5))
    if mirrored:
        cases = cases.assign(probability=1 - cases.probability, outcome=1 - cases.outcome)
    result = calaudit.audit(cases)
    places = [(m["x"] / 320, 1 - m["y"] / 320) for m in marks(result.diagram(), "symbol")]
    drawn = sorted(((1 - x) ** 2, (1 - y) ** 2) if mirrored else (x**2, y**2) for x, y in places)
    assert (">99.8%<" if mirrored else ">0.2%<") in svg(spec_of(result.diagram()))
    assert drawn == [approx((0.05, 0.5)), approx((0.4, 0.05))]  # The axes end at 2%.
    missed = [m for m in marks(result.verdict_map(), "rect") if m["fill"] == FILLS["contradicted"]]
    assert abs(missed[0]["x"] - missed[1]["x"]) > 30


def test_long_labels_are_written_in_full():
    labels = [f"Work projects {word} a fixed and public deadline" for word in ("with", "without")]
    result = calaudit.audit(forecaster(90).assign(kind=labels * 45), by="kind")
    for chart in (result.diagram(), draw_strips(strips([result.view]), width=300)):
        text = " ".join(re.sub("<.*?>", " ", svg(spec_of(chart))).split())
        assert all(label in text for label in labels)


@pytest.mark.parametrize("strata", [2, 6])
def test_charts_are_valid_and_carry_no_rows(strata):
    small, large = (
        calaudit.audit(forecaster(n).assign(kind=lambda f: f.index % strata), by="kind", bins=5)
        for n in (3000, 30_000)
    )
    for draw in (calaudit.Audit.diagram, calaudit.Audit.verdict_map):
        assert draw(small).to_dict(validate=True)["description"]
        assert len(json.dumps(draw(large).to_dict())) < 1.5 * len(json.dumps(draw(small).to_dict()))


def test_altairs_own_settings_are_left_alone():
    code = """
import altair as alt, calaudit, calaudit.lab
result = calaudit.audit(probability=[0.2, 0.7], outcome=[0, 1])
result._repr_html_(), result.diagram()
assert (alt.renderers.active, alt.theme.active) == ("default", "default")"""
    subprocess.run([sys.executable, "-c", code], check=True)

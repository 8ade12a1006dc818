"""Students' own charts, and the sliders."""

import re

import altair as alt
import pytest
from pytest import approx

from calaudit import lab
from calaudit.lab import practice, theme
from calaudit.show.drawing import svg


@pytest.mark.parametrize(
    ("x", "title"),
    [
        ("mean_probability", "Stated probability"),
        (alt.X("mean_probability", title="Mine"), "Mine"),
        (alt.X("mean_probability", axis=alt.Axis(title="Mine")), "Mine"),
    ],
)
def test_an_axis_has_one_title(x, title):
    points = alt.Chart(lab.bin_table(practice.cases(1))).mark_point().encode(x=x, y="observed")
    drawn = svg((lab.backdrop() + points).to_dict() | theme.theme())
    assert re.findall(r"axis titled '(.*?)'", drawn) == [title, "Observed frequency"]


def test_the_slider_tells_the_edge_of_the_margin_from_beyond_it():
    explorer = lab.mixture_slider(lab.lecture())
    for share, said in {75: "0 bins .* 10.0 points", 76: "6 bins .* 10.4 points"}.items():
        explorer.children[0].value = share
        assert re.search(said, explorer.caption.value)
    assert "stated 65%, observed 55%" in explorer.picture.value


def test_the_bin_slider_shows_the_bin_that_q10_asks_about():
    cases = lab.cases("a").query("0.4 <= probability < 0.6")
    gaps = (cases.outcome - cases.probability).groupby(cases.condition).mean()
    explorer = lab.bin_slider("a", 0.4, 0.6)
    assert explorer.children[0].value == round(100 * (cases.condition == "wet").mean())
    explorer.children[0].value = 90
    assert f"gap is {abs(10 * gaps['dry'] + 90 * gaps['wet']):.1f} points" in explorer.caption.value


def test_q11s_table_has_the_margin_that_q9_teaches():
    stated = lab.bin_table(lab.cases("a"), split=True).mean_probability
    table = lab.margin_table("a")
    assert list(table.allowed_low) == approx([max(p - 0.1, p / 2, 2 * p - 1) for p in stated])
    assert list(table.allowed_high) == approx([min(p + 0.1, 2 * p, (1 + p) / 2) for p in stated])

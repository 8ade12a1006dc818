"""Students' own charts, and the sliders."""

import re

import altair as alt
import pytest

from calaudit import lab
from calaudit.lab import look, practice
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
    points = alt.Chart(practice.table(practice.cases(1))).mark_point().encode(x=x, y="observed")
    drawn = svg((lab.backdrop() + points).to_dict() | look.theme())
    assert re.findall(r"axis titled '(.*?)'", drawn) == [title, "Observed frequency"]


def test_the_slider_tells_the_edge_of_the_margin_from_beyond_it():
    explorer = lab.mixture_slider(lab.lecture())
    for share, said in {75: "0 bins .* 10.0 points", 76: "6 bins .* 10.4 points"}.items():
        explorer.children[0].value = share
        assert re.search(said, explorer.caption.value)
    assert "stated 65%, observed 55%" in explorer.picture.value

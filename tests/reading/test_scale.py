"""Probabilities as people write them: percentages, prices and rounding."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import calaudit


def test_a_rescaled_column_is_reported(file):
    assert "percentages" in str(calaudit.audit(file("probability,outcome\n20,0\n80,1\n")))
    scaled = calaudit.audit(file("probability,outcome\n0.5,0\n80.5,1\n"), scale="percent")
    assert scaled.cases.probability == approx([0.005, 0.805])


def test_the_scale_is_decided_once_for_all_files(file, read, refused):
    header = "probability,outcome\n"
    large, ones = file(header + "70,1\n"), file(header + "1,0\n" * 9, "b.csv")
    cases = read([ones, large])
    assert cases.probability.max() == 0.7 and cases.decided.scale == "percent"
    assert cases.plan.scale is None
    said = refused([large, file(header + "0.7,1\n", "c.csv")])
    assert "forecasts.csv has percentages, but c.csv seems to have probabilities from 0" in said


@pytest.mark.parametrize("ratings", [[7, 8, 9, 10, 6, 7], [0, 1, 1, 2], [7]])
def test_small_whole_numbers_need_a_scale(ratings, read, refused):
    frame = pd.DataFrame({"probability": ratings, "outcome": 1})
    assert "--scale ten or --scale percent" in refused(frame)
    assert read(frame, scale="ten").probability == approx(np.array(ratings) / 10)
    assert read(frame, scale="percent").probability == approx(np.array(ratings) / 100)


def test_files_with_different_kinds_of_prices_are_refused(file, read, refused):
    files = [file("price,outcome\n150,1\n300,0\n"), file("price,outcome\n2.5,1\n", "b.csv")]
    assert "American prices, but b.csv seems to have decimal" in refused(files, odds="price")
    assert read(files, odds="price", prices="decimal").probability == approx(
        [1 / 150, 1 / 300, 0.4]
    )


@pytest.mark.parametrize(
    ("prices", "implied"),
    [
        (["2.5", "1,25", "101", "0"], [0.4, 0.8, 1 / 101]),
        ([150, -400, 0], [0.4, 0.8]),
        ([150, 300], [0.4, 0.25]),
        (["3/2", "1/4", "Evens", "9-1"], [0.4, 0.8, 0.5, 0.1]),
        (["+150", "1.25", "1/1"], [0.4, 0.8, 0.5]),
    ],
)
def test_one_price_a_row(prices, implied, read):
    cases = read(pd.DataFrame({"price": prices, "outcome": 1}), odds="price")
    assert cases.probability == approx(implied)
    assert cases.excluded.get("no odds", 0) == len(prices) - len(implied)
    assert "bookmaker's margin" in cases.notes[0]


@pytest.mark.parametrize("prices", [["-150", "-50"], ["2.5", "0.4"], ["5/2", "7/2", "9/2", "100"]])
def test_a_doubtful_price_is_refused(prices, refused):
    frame = pd.DataFrame({"price": prices, "outcome": 1})
    assert f"column price: {prices[-1]!r}" in refused(frame, odds="price")


def test_a_reference_has_its_own_scale_and_is_never_a_price(read, refused):
    frame = pd.DataFrame({"probability": [80.5, 40.5], "outcome": 1})
    options = {"scale": "percent", "reference": "r"}
    for rival in ([0.8, 0.4], [80, 40], ["80%", "40%"]):
        assert read(frame.assign(r=rival), **options).reference == approx([0.8, 0.4])
    assert "--reference-odds" in refused(frame.assign(r=[1.25, 2.5]), **options)
    assert "--reference-odds" in refused(frame.assign(probability=0.4, r=[2, 3]), reference="r")


def test_half_precision_tenths_are_tenths(read):
    tenths = np.arange(11) / 10
    frame = pd.DataFrame({"probability": tenths.astype(np.float16), "outcome": 1})
    assert list(read(frame).probability) == list(tenths)

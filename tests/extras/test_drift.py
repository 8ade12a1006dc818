"""Calibration over time."""

import numpy as np
from pytest import approx
from support import arrays

import calaudit


def test_drift_finds_a_change():
    p, y = arrays(4000, lean=np.repeat([0, 1], 2000))
    first, *_, last = calaudit.drift(probability=p, outcome=y, window=1000)
    assert (last.end, last.gap) == (4000, approx((y - p)[3000:].mean()))
    assert abs(first.gap) < first.gap_chance
    assert last.gap < -last.gap_chance and last.ece > last.ece_chance_high

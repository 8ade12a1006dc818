"""The smooth ECE, against direct smoothing."""

import numpy as np
from pytest import approx
from scipy.stats import norm
from support import arrays

import calaudit


def test_smooth_ece_is_the_fixed_point_of_direct_smoothing():
    p, y = arrays(300, decimals=1, confidence=3)
    assert {0.0, 1.0} <= set(p)
    value, grid = calaudit.smooth_ece(probability=p, outcome=y), np.linspace(0, 1, 2001)[:, None]
    kernel = sum(norm.pdf(grid, centre, value) for centre in (p, -p, 2 - p))
    assert np.trapezoid(np.abs(kernel @ (y - p)) / len(p), dx=1 / 2000) == approx(value, abs=2e-4)


def test_smooth_ece_gives_certain_forecasts_full_weight():
    assert calaudit.smooth_ece(probability=[1] * 10, outcome=[0] + [1] * 9) == approx(0.1)
    assert calaudit.smooth_ece(probability=[0] * 10, outcome=[1] * 3 + [0] * 7) == approx(0.3)


def test_smooth_ece_reaches_both_its_ends():
    assert calaudit.smooth_ece(probability=[0, 1], outcome=[0, 1]) == 0
    assert calaudit.smooth_ece(probability=[1, 1], outcome=[0, 0]) == approx(1)

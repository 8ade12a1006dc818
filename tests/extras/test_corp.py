"""The CORP curve and its band, against scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss
from support import arrays

import calaudit


@pytest.mark.parametrize("decimals", [1, 2, 15])
def test_corp_matches_scikit_learn(decimals):
    p, y = arrays(2000, decimals=decimals, confidence=2)
    fit, curve = calaudit.corp(probability=p, outcome=y), IsotonicRegression().fit_transform(p, y)
    assert np.interp(p, fit.probability, fit.observed) == approx(curve)
    assert fit.mcb == approx(brier_score_loss(y, p) - brier_score_loss(y, curve))
    assert fit.mcb - fit.dsc + fit.unc == approx(brier_score_loss(y, p))


@pytest.mark.parametrize("n", [300, 6000])
def test_corp_band_matches_resampling_every_row(n):
    p, y = arrays(n)
    band = calaudit.corp(probability=p, outcome=y, resamples=400).band
    rng, grid = np.random.default_rng(1), np.linspace(0.1, 0.9, 9)
    curves = [IsotonicRegression().fit(p, rng.random(n) < p).predict(grid) for _ in range(400)]
    low, high = np.quantile(curves, [0.025, 0.975], axis=0)
    width = np.interp(grid, band.probability, band.high - band.low)
    assert width.mean() == approx((high - low).mean(), rel=0.07)
    assert np.interp(grid, band.probability, band.low) == approx(low, abs=0.04)


def test_tied_probabilities_share_one_level():
    rng = np.random.default_rng(0)
    for n in rng.integers(1, 40, 60):
        p, y = rng.integers(0, 5, n) / 4, rng.random(n) < 0.5
        fit = calaudit.corp(probability=p, outcome=y)
        assert (np.diff(fit.probability) > 0).all()
        theirs = IsotonicRegression().fit_transform(p, y)
        assert np.interp(p, fit.probability, fit.observed) == approx(theirs)

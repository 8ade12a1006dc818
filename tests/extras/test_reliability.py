"""The reliability table, against SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from support import arrays

import calaudit


@pytest.mark.parametrize("n", [40, 70_001])
def test_table_matches_scikit_learn_and_scipy(n):
    p, y = arrays(n)
    table = calaudit.reliability_table(probability=p, outcome=y, bins=10)
    observed, stated = calibration_curve(y, p, n_bins=10, strategy="uniform")
    assert table.observed.to_numpy() == approx(observed)
    assert table.mean_probability.to_numpy() == approx(stated)
    for row in table.itertuples():
        interval = binomtest(row.successes, row.n).proportion_ci(method="wilson")
        assert (row.ci_low, row.ci_high) == approx(tuple(interval))


def test_each_stratum_is_the_table_of_its_own_rows():
    p, y = arrays(70_000)
    by = np.random.default_rng(0).choice(np.array([*map(str, range(40)), None]), len(p))
    table = calaudit.reliability_table(probability=p, outcome=y, by=by, bins=20)
    for label, rows in [("7", by == "7"), ("39", by == "39"), ("(blank)", pd.isna(by))]:
        alone = calaudit.reliability_table(probability=p[rows], outcome=y[rows], bins=20)
        mine = table[table.stratum == label].drop(columns="stratum").reset_index(drop=True)
        pd.testing.assert_frame_equal(mine, alone)


def test_a_value_just_below_an_edge_is_on_it():
    p = [0.7, np.float32(0.7), 1 - 0.3, 0.69999, 1.0, -0.0]
    table = calaudit.reliability_table(probability=p, outcome=[1] * 6, bins=10)
    assert dict(zip(table.lower, table.n, strict=True)) == {0.0: 1, 0.6: 1, 0.7: 3, 0.9: 1}


def test_equal_mass_keeps_a_tie_in_the_lower_bin():
    p = [0.1, 0.2, 0.2, 0.2, 0.5, 0.9]
    table = calaudit.reliability_table(probability=p, outcome=[0] * 6, bins=3, binning="equal-mass")
    assert list(table.n) == [4, 2]


def test_half_precision_tenths_are_in_their_own_bins():
    p = (np.arange(10) / 10).astype(np.float16)
    assert list(calaudit.reliability_table(probability=p, outcome=[1] * 10, bins=10).n) == [1] * 10


def test_the_strata_are_those_of_the_audit():
    given = {"probability": [0.5] * 4, "outcome": [1] * 4, "by": ["dry", "Dry ", "wet", "WET"]}
    strata = list(calaudit.reliability_table(**given).stratum)
    assert strata == list(calaudit.audit(**given).view.strata) and len(strata) == 2

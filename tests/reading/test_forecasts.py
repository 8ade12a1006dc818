"""A later file is read as the audited one was."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from calaudit.reading.forecasts import read_forecasts
from calaudit.reading.strata import known_strata


@pytest.fixture
def earlier(read):
    frame = pd.DataFrame({"age": range(18, 91), "probability": 70, "outcome": 1, "rival": 0.5})
    frame = frame.assign(when="01/25/2026", kind="bet", sky="dry")
    return read(frame, by=["sky", "age"], time="when", reference="rival", where="kind=bet")


def test_scale_cuts_and_date_order_carry_over(earlier, file):
    rows = "1,19,bet,DRY,02/01/2026,no\n,40,bet,dry,01/02/2026,\n1,80,bet,snow,01/02/2026,yes\n"
    path = file(f"probability,age,kind,sky,when,outcome\n{rows}x,20,joke,dry,,\n")
    new = read_forecasts(path, earlier.plan)
    assert new.probability == approx([0.01, np.nan, 0.01, np.nan], nan_ok=True)
    assert list(new.strata(earlier.labels)) == [0, 1, -1, 0]
    assert new.stratum[2] == "snow / 72 and over" and list(new.inside) == [1, 1, 1, 0]
    assert list(new.table.frame.probability.fillna("")) == ["1", "", "1", "x"]
    assert list(np.argsort(new.cases().time)) == [1, 0]


@pytest.mark.parametrize("outcome", [{}, {"outcome": None}])
def test_outcomes_may_be_missing(earlier, outcome):
    frame = pd.DataFrame({"probability": [5], "age": 40, "kind": "bet", "sky": "dry"} | outcome)
    new = read_forecasts(frame, earlier.plan)
    assert list(new.probability) == [0.05] and new.cases() is None


def test_new_cases_find_their_stored_strata(earlier):
    for by in (
        [["Dry", 54], ["wet", 54]],
        pd.DataFrame({"age": [54, 54], "sky": ["dry", "wet"]}),
        ["dry / 54 to under 72", "dry"],
    ):
        assert list(known_strata(by, earlier.plan, earlier.labels)) == [2, -1]

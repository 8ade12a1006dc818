"""The public call: what it takes, and the views that it makes."""

import inspect
from dataclasses import fields

import numpy as np
import pandas as pd
import polars
import pytest
from support import archive

import calaudit
from calaudit.synthetic import forecaster

MADE = forecaster(300).assign(sky=["dry", "wet", "wet"] * 100)


def test_arrays_and_polars_give_what_a_frame_gives():
    wanted = calaudit.audit(MADE, by="sky", reference="market").view
    other = polars.from_pandas(MADE)
    for columns in (MADE, other, MADE.to_dict("list"), {n: MADE[n].to_numpy() for n in MADE}):
        arrays = {
            "probability": "probability",
            "outcome": "outcome",
            "by": "sky",
            "reference": "market",
        }
        found = calaudit.audit(**{option: columns[name] for option, name in arrays.items()}).view
        pd.testing.assert_frame_equal(found.table, wanted.table)
        assert found.aggregate.skill == wanted.aggregate.skill
    pd.testing.assert_frame_equal(calaudit.audit(other, by="sky").view.table, wanted.table)


def test_series_are_matched_by_place_and_keep_their_order():
    sizes = pd.Categorical(["big", "small"], ["small", "big"], ordered=True)
    view = calaudit.audit(
        probability=pd.Series([0.9, 0.1], [5, 6]), outcome=pd.Series([1, 0]), by=sizes
    ).view
    assert list(view.table.stratum) == ["small", "big"] and list(view.table.successes) == [0, 1]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({}, "Give a file"),
        ({"probability": [0.5], "outcome": [1, 0]}, "equally long"),
        ({"probability": 0.5, "outcome": [1]}, "one value for each"),
    ],
)
def test_bad_arrays_are_refused(given, said):
    with pytest.raises(calaudit.InputError, match=said):
        calaudit.audit(**given)


def test_each_condition_gets_a_view_and_the_headline_covers_them_all():
    cases = archive(("dry", 0.5, 400, 280), ("wet", 0.5, 400, 120)).assign(
        tyre=["hard", "soft"] * 400
    )
    result = calaudit.audit(cases, each=["tyre", "condition"])
    assert {name: list(view.strata) for name, view in result.views.items()} == {
        "event": [], "tyre": ["hard", "soft"], "condition": ["dry", "wet"],
    }  # fmt: skip
    assert "too high when condition is wet" in result.headline
    assert "split only by tyre and condition" in result.statement


def test_beyond_fifty_classes_only_the_top_label_is_audited():
    p = np.random.default_rng(0).dirichlet(np.ones(51), 60)
    result = calaudit.audit(probability=p, outcome=[0] * 60, classes=list(range(51)))
    assert list(result.views) == ["top-label"] and "only the favourite" in result.statement


@pytest.mark.parametrize("call", [calaudit.audit, calaudit.recalibrate])
def test_every_option_shows_in_the_signature_and_the_docstring(call):
    names = {item.name for item in fields(calaudit.AuditPlan)}
    assert names <= inspect.signature(call).parameters.keys()
    assert all(f"{name} :" in call.__doc__ for name in names) and ">>>" in call.__doc__


def test_every_public_name_is_there():
    assert all(getattr(calaudit, name) for name in calaudit.__all__)
    assert callable(calaudit.lock.lock) and callable(calaudit.lock.verify)

"""The schema, and faults in plain words."""

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from support import ROOT

import calaudit


def test_all_faults_are_reported_at_once(file, refused):
    path = file("race,sky,probability,outcome\n1,dry,1.5,3\n2,damp,0.5,0\n2,wet,x,OUT\n")
    message = refused(path, by="sky", levels=["dry", "wet"], id="race", success="<=3", positions=20)
    for place in ("2, column probability", "3, column sky", "3, column outcome", "4, column race"):
        assert f"row {place}" in message
    assert "has 6 faults" in message
    assert "980 more" in refused(pd.DataFrame({"probability": [1.5] * 1000, "outcome": 1}))


LECTURE = ROOT / "archives/lecture"
RACES = pd.read_csv(LECTURE / "races.csv")[:50]


def test_the_schema_can_be_read_and_used(tmp_path):
    schema = calaudit.schema(LECTURE / "plan.toml")
    assert isinstance(schema, pa.DataFrameSchema)
    assert str(schema).splitlines()[1:-1] == [
        "    'race': Column(unique=True),",
        "    'condition': Column(category, Check.isin(['dry', 'wet'])),",
        "    'probability': Column(float64, Check.in_range(0, 1)),",
        "    'position': Column(Check('a whole number from 1 to 20, DNF or DSQ')),",
    ]
    untidy = RACES.assign(condition=RACES.condition.str.upper(), position="P3", probability="70%")
    parsed = schema.validate(untidy)
    assert set(parsed.position) == {"3"} and set(parsed.probability) == {0.7}
    assert len(schema.add_columns({"mine": pa.Column(int)}).validate(untidy.assign(mine=1))) == 50
    assert set(untidy.position) == {"P3"}


@pytest.mark.parametrize(
    "fault",
    [
        {"probability": 1.2},
        {"condition": "damp"},
        {"condition": None},
        {"position": 21},
        {"race": "R"},
    ],
)
def test_the_schema_and_the_audit_refuse_the_same(fault, refused):
    broken, (name,) = RACES.assign(**fault), fault
    with pytest.raises(pa.errors.SchemaErrors) as caught:
        calaudit.schema(LECTURE / "plan.toml").validate(broken, lazy=True)
    assert set(caught.value.failure_cases["column"]) == {name}
    assert f"column {name}" in refused(
        broken, **calaudit.AuditPlan.load(LECTURE / "plan.toml").options()
    )


@pytest.mark.parametrize(
    ("options", "good", "bad"),
    [
        ({}, {"outcome": [0, 1]}, {"outcome": [0, 2]}),
        ({"scale": "percent"}, {"probability": [70, 1]}, {"probability": 101}),
        ({"success": "> 0.2"}, {"outcome": [-1.5, 3]}, {"outcome": "lots"}),
        ({"success": "H"}, {"outcome": ["H", "A"]}, {"outcome": "pending"}),
        ({"odds": "price"}, {"price": [-150, 200]}, {"price": 0.5}),
        ({"id": ["a", "b"]}, {"a": 1, "b": [1, None]}, {"b": 1}),
        ({"classes": "0,1", "probability": "a,b"}, {"a": 0.2, "b": 0.8}, {"b": 0.7}),
    ],
)
def test_each_kind_of_plan_has_its_schema(options, good, bad, refused):
    schema = calaudit.schema(calaudit.AuditPlan(**options))
    frame = pd.DataFrame({"probability": [0.2, 0.8], "outcome": 1} | good)
    assert len(schema.validate(frame)) == 2
    with pytest.raises(pa.errors.SchemaErrors):
        schema.validate(frame.assign(**bad), lazy=True)
    assert "fault" in refused(frame.assign(**bad), **options)


CELLS = {  # For each column: cells that are usually good, and odd ones.
    "probability": (["0.2", "0.7", "70%"], ["70", "7", "", "NA", "x", "-1", "0,5", "inf"]),
    "b": (["0.8", "0.3"], ["0.1", ""]),
    "price": (["2.5", "3/2"], ["150", "-150", "0.5", "0", "x"]),
    "outcome": (["1", "0"], ["yes", "7", "", "void", "P3", "DNF", "50%", "1.5", "-1", "pending"]),
    "n": (["3", "2"], ["1.5", "0", "", "-2", "1,200"]),
    "day": (["2026-01-05", "2026-02-03"], ["soon", "", "01/02/2026", "02/01/2026", "7"]),
    "sky": (["dry", "wet"], ["Dry ", "damp", "", "3"]),
    "q": (list("abcdefghij"), ["A", ""]),
}
PLANS = [
    {}, {"scale": "percent"}, {"odds": "price"}, {"reference": "b"}, {"count": "n"},
    {"time": "day"}, {"by": "sky", "levels": ["dry", "wet"]}, {"by": "n", "cuts": "n=3"},
    {"success": "<= 3", "positions": 20, "failure": ["DNF", "0"]}, {"success": "> 0.2"},
    {"success": "1"}, {"success": "== n"}, {"id": "q"}, {"id": ["q", "sky"]},
    {"id": "q", "keep": "last", "time": "day"}, {"where": ["sky=dry", "n>2"]},
    {"classes": "0,1", "probability": "probability,b", "where": "b>0"},
]  # fmt: skip


@pytest.mark.parametrize("options", PLANS, ids=str)
def test_the_schema_accepts_a_table_exactly_when_the_audit_does(options, read):
    rng, schema = np.random.default_rng(0), calaudit.schema(calaudit.AuditPlan(**options))
    verdicts = set()
    for _ in range(10):
        frame = pd.DataFrame(
            {name: [rng.choice(odd if rng.random() < 0.25 else good) for _ in range(2)]
             for name, (good, odd) in CELLS.items()},
            index=["same", "same"],
        )  # fmt: skip
        try:
            accepted = bool(read(frame, **options))
        except calaudit.InputError:
            accepted = False
            with pytest.raises(pa.errors.SchemaErrors):
                schema.validate(frame, lazy=True)
        else:
            schema.validate(frame)
        verdicts.add(accepted)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("options", "cells"),
    [
        ({"count": "n"}, {"n": 1.5}),
        ({"count": "n"}, {"n": 3, "outcome": 7}),
        ({"time": "day"}, {"day": "soon"}),
        ({}, {"probability": [7]}),
        ({}, {"outcome": None}),
    ],
)
def test_the_schema_refuses_with_panderas_own_errors(options, cells):
    frame = pd.DataFrame({"probability": [0.5], "outcome": 1} | cells)
    with pytest.raises(pa.errors.SchemaError):
        calaudit.schema(calaudit.AuditPlan(**options)).validate(frame)

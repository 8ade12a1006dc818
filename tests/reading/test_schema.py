"""The schema, and faults in plain words."""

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
    assert "'probability': Column(float64, Check.in_range(0, 1)" in str(schema)
    assert "Check.isin(['dry', 'wet'])" in str(schema)
    untidy = RACES.assign(condition=RACES.condition.str.upper(), position="P3")
    assert set(schema.validate(untidy).position) == {"3"}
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

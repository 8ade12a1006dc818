"""Real forecasts against published figures. docs/method.md credits each source."""

import pandas as pd
import pytest
from pytest import approx

import calaudit

FOOTBALL_ECE = {  # Fixed, then equal-mass, at 5, 10, 15 and 20 bins.
    "top-label": [1.92, 2.03, 2.71, 2.70, 2.14, 2.91, 3.12, 4.83],
    "H": [1.87, 1.92, 3.52, 3.64, 1.36, 1.71, 3.22, 3.89],
    "D": [0.27, 0.91, 0.92, 1.09, 1.83, 2.39, 2.52, 3.76],
    "A": [1.12, 1.12, 1.67, 1.81, 0.89, 1.89, 2.41, 3.09],
}
TOP_LABEL = [
    (280, 37.84, 46.07, 40.33, 51.92),
    (581, 44.70, 44.75, 40.75, 48.81),
    (467, 55.12, 56.75, 52.21, 61.17),
    (301, 64.80, 64.45, 58.89, 69.65),
    (192, 74.57, 76.04, 69.53, 81.53),
    (78, 83.69, 88.46, 79.50, 93.81),
]


@pytest.mark.parametrize(
    ("name", "options", "n", "wanted"),
    [
        (
            "nfl_games",
            "prob1 prob1_outcome --void 0.5 --by season",
            1882,
            {"brier": 0.2208, "ece": 0.0323},
        ),
        (
            "forecast_results_2018",
            "Democrat_WinProbability Democrat_Won --where version=classic --where uncalled=0",
            504,
            {"brier": 0.0302, "ece": 0.0348},
        ),
        ("solar_flares_C1", "NOAA rlz.C1", 731, {"brier": 0.1249, "ece": 0.0414}),
        ("ml_snacks", "confidence true_label --success ==pred_label", 952, {"ece": 0.0244}),
    ],
)
def test_binary_files(name, options, n, wanted, reference, audit_json):
    probability, outcome, *rest = options.split()
    columns = ["--probability", probability, "--outcome", outcome, "--bins", 10]
    found = audit_json(reference / f"{name}.csv", *columns, *rest)["views"]["event"]["aggregate"]
    assert found["n"] == n
    assert {key: round(found["metrics"][key], 4) for key in wanted} == wanted


def test_premier_league(reference, audit_json):
    options = ["--odds", "AvgCH,AvgCD,AvgCA", "--classes", "H,D,A", "--outcome", "FTR"]
    views = audit_json(reference / "E0_*.csv", *options)["views"]
    found = {
        name: [round(100 * c["ece"], 2) for c in v["sensitivity"]] for name, v in views.items()
    }
    assert found == FOOTBALL_ECE
    columns = ("mean_probability", "observed", "ci_low", "ci_high")
    rows = views["top-label"]["aggregate"]["bins"]
    assert [(row["n"], *(round(100 * row[c], 2) for c in columns)) for row in rows] == TOP_LABEL
    home = views["H"]["aggregate"]["metrics"]
    assert (home["mce"], home["rmsce"]) == approx((0.0792, 0.0255), abs=5e-5)


def test_world_cup(reference):
    columns = ["prob1", "probtie", "prob2"]
    outcomes = [f"{name}_outcome" for name in columns]
    path = reference / "world_cup_matches_men.csv"
    views = calaudit.audit(
        path, classes=columns, probability=columns, outcome=outcomes, bins=10
    ).views
    assert [round(views[name].aggregate.metrics["ece"], 4) for name in columns] == [
        0.0753,
        0.0507,
        0.0829,
    ]


def test_tampere(reference):
    frame = pd.read_csv(reference / "tampere_pop_2003.csv").eval("probability = 1 - p24_cat0")
    ten, distinct = (
        calaudit.audit(frame, outcome="obs", success="> 0.2", bins=n) for n in (10, 20)
    )
    assert (ten.rows["used"], round(ten.view.aggregate.metrics["ece"], 4)) == (346, 0.1396)
    wanted = {
        "brier": 0.144,
        "reliability": 0.025,
        "resolution": 0.060,
        "uncertainty": 0.179,
        "bss": 0.194,
    }
    assert {key: round(distinct.view.aggregate.metrics[key], 3) for key in wanted} == wanted


@pytest.mark.parametrize(
    ("name", "brier", "mcb", "dsc"),
    [
        ("ENS", 0.266168, 0.066072, 0.044115),
        ("EPC", 0.234282, 0.022350, 0.032279),
        ("EMOS", 0.232025, 0.018283, 0.030469),
        ("Logistic", 0.205746, 0.017076, 0.055541),
    ],
)
def test_niamey(name, brier, mcb, dsc, reference):
    result = calaudit.audit(reference / "niamey_2016.csv", probability=name, outcome="obs")
    fit = result.further.views["event"].corp
    assert (fit.brier, fit.mcb, fit.dsc, fit.unc) == approx((brier, mcb, dsc, 0.244211), abs=1e-6)
    loss = result.to_dict()["views"]["event"]["aggregate"]["metrics"]["log_loss"]
    assert (loss is None) == (name == "ENS")


@pytest.mark.parametrize(("name", "said"), [("MCSTAT", "-0.01"), ("ASAP", "no probability")])
def test_solar_flare_faults(name, said, reference, cli):
    path = reference / "solar_flares_C1.csv"
    assert said in cli("audit", path, "--probability", name, "--outcome", "rlz.C1", status=2)

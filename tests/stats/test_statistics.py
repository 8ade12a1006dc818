"""The statistics against hand calculations, SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import binomtest, norm
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss, log_loss

import calaudit
from calaudit.stats import lean, scores
from calaudit.synthetic import forecaster


def arrays(n, seed=0, decimals=15, **faults):
    made = forecaster(n, seed=seed, **faults)
    return made.probability.to_numpy().round(decimals), made.outcome.to_numpy()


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


@pytest.mark.parametrize(
    ("p", "y", "said"),
    [
        ([0.5, 1.2], [0, 1], "position 1 holds 1.2"),
        ([0.5, np.nan], [0, 1], "nan"),
        ([-0.1, 0.5], [0, 1], "-0.1"),
        ([0.5, 0.5], [0, 2], "0 or 1"),
        ([0.5, 0.5], [0, -1], "0 or 1"),
        ([0.5, 0.5], [0, 0.5], "0 or 1"),
        ([0.5, 0.5], ["yes", "no"], "numbers"),
        ([0.5], [0, 1], "equally long"),
        ([], [], "for each case"),
        (np.ma.masked_array([0.5, 0.5], [0, 1]), [0, 1], "masked"),
    ],
)
@pytest.mark.parametrize("name", ["reliability_table", "corp", "smooth_ece", "drift"])
def test_bad_arrays_are_refused(name, p, y, said):
    with pytest.raises(calaudit.InputError, match=said):
        getattr(calaudit, name)(probability=p, outcome=y)


@pytest.mark.parametrize("seed", range(8))
def test_scores_and_their_identities(seed):
    made = forecaster(30 + 150 * seed, confidence=1 + seed / 4, seed=seed)
    view = calaudit.audit(made, reference="market").view
    m, brier = view.aggregate.metrics, brier_score_loss(made.outcome, made.probability)
    assert m["brier"] == approx(brier)
    assert m["log_loss"] == approx(log_loss(made.outcome, made.probability))
    assert m["bss"] == approx(1 - brier / brier_score_loss(made.outcome, made.market))
    assert m["ece"] <= m["rmsce"] <= m["mce"]
    shuffled = calaudit.audit(made.sample(frac=1, random_state=seed), reference="market")
    assert shuffled.view.aggregate.metrics == approx(m)
    for choice in view.sensitivity:
        alone = calaudit.audit(made, bins=choice.bins, binning=choice.binning).view.aggregate
        assert (choice.ece, choice.effective_bins) == (
            approx(alone.metrics["ece"]),
            len(alone.bins),
        )


def test_murphy_terms_sum_exactly_when_each_bin_holds_one_value():
    frame = pd.DataFrame(
        {"probability": [0.2] * 4 + [0.9] * 4, "outcome": [0, 0, 0, 1, 1, 1, 1, 0]}
    )
    m = calaudit.audit(frame).view.aggregate.metrics
    wanted = {"reliability": 0.0125, "resolution": 0.0625, "uncertainty": 0.25, "brier": 0.2}
    assert {name: m[name] for name in wanted} == approx(wanted)
    assert (m["remainder"], m["sharpness"]) == approx((0, 0.35))


@pytest.mark.parametrize("n", [40, 400])
def test_intervals_cover_the_truth(n):
    p, y = arrays(400_000, confidence=2, lean=0.3)
    y = y.astype(bool)
    skill, gap = scores.skill(p, y).value, y.mean() - p.mean()
    samples = list(zip(p.reshape(-1, n), y.reshape(-1, n), strict=True))[:1000]
    skills = [scores.skill(*sample) for sample in samples]
    leans = [lean.lean(*sample, 0.1) for sample in samples]
    assert np.mean([s.low <= skill <= s.high for s in skills]) > 0.91
    assert 0.93 < np.mean([found.low <= gap <= found.high for found in leans]) < 0.985


def test_chance_range_holds_a_calibrated_ece():
    groups = [calaudit.audit(forecaster(200, seed=seed)).view.aggregate for seed in range(60)]
    inside = [g.ece_by_chance[0] <= g.metrics["ece"] <= g.ece_by_chance[1] for g in groups]
    assert np.mean(inside) > 0.88
    assert {group.ece_reading for group in groups} == {None}
    assert calaudit.audit(forecaster(50_000)).view.aggregate.ece_reading == "excellent"
    assert calaudit.audit(forecaster(5000, lean=1)).view.aggregate.ece_reading == "poor"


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


def test_smooth_ece_is_the_fixed_point_of_direct_smoothing():
    p, y = arrays(300, decimals=1, confidence=3)
    assert {0.0, 1.0} <= set(p)
    value, grid = calaudit.smooth_ece(probability=p, outcome=y), np.linspace(0, 1, 2001)[:, None]
    kernel = sum(norm.pdf(grid, centre, value) for centre in (p, -p, 2 - p))
    assert np.trapezoid(np.abs(kernel @ (y - p)) / len(p), dx=1 / 2000) == approx(value, abs=2e-4)


def test_smooth_ece_gives_certain_forecasts_full_weight():
    assert calaudit.smooth_ece(probability=[1] * 10, outcome=[0] + [1] * 9) == approx(0.1)
    assert calaudit.smooth_ece(probability=[0] * 10, outcome=[1] * 3 + [0] * 7) == approx(0.3)


def test_drift_finds_a_change():
    p, y = arrays(4000, lean=np.repeat([0, 1], 2000))
    first, *_, last = calaudit.drift(probability=p, outcome=y, window=1000)
    assert (last.end, last.gap) == (4000, approx((y - p)[3000:].mean()))
    assert abs(first.gap) < first.gap_chance
    assert last.gap < -last.gap_chance and last.ece > last.ece_chance_high


@pytest.mark.parametrize(
    ("p", "y", "rules", "bankroll", "drawdown"),
    [
        (0.7, 1, {"fraction": 0.5, "cap": 1}, 1.375**2, 0),  # Stake 0.5 * 0.3 / 0.6, at 1.5 to 1.
        (0.7, 0, {"fraction": 0.5, "cap": 1}, 0.75**2, 1 - 0.75**2),
        (0.1, 0, {"fraction": 1, "cap": 0.3}, 1.2**2, 0),  # Against, capped, at 2 to 3.
        (0.41, 1, {}, 1, 0),  # Below the minimum edge.
    ],
)
def test_kelly_by_hand(p, y, rules, bankroll, drawdown):
    run = calaudit.backtest(probability=[p], market=[0.4], outcome=[y], seasons=1, cases=2, **rules)
    assert (run.bankroll[0], run.drawdown[0]) == approx((bankroll, drawdown))


def test_overconfidence_costs_bankroll_and_drawdown():
    made = forecaster(50_000, confidence=2)
    raw, true = (
        calaudit.backtest(probability=p, market=made.market, outcome=made.outcome).summary()
        for p in (made.probability, made.truth)
    )
    assert raw["median bankroll"] < true["median bankroll"]
    assert raw["median drawdown"] > true["median drawdown"]

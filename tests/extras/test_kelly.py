"""Staking, by hand."""

import pytest
from pytest import approx

import calaudit
from calaudit.synthetic import forecaster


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

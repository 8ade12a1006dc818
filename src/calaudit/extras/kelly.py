"""What miscalibration costs: staking on stated probabilities. A lesson, not a claim of profit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import forecasts, probabilities, same_length
from ..errors import InputError

MAX_BETS = 10_000_000


@dataclass(frozen=True)
class Seasons:
    """Each season's final bankroll, from a start of 1, and its worst fall from a peak."""

    bankroll: np.ndarray
    drawdown: np.ndarray

    def summary(self) -> dict[str, float]:
        """Sum the seasons up in five numbers."""
        low, median, high = np.quantile(self.bankroll, [0.05, 0.5, 0.95])
        return {
            "median bankroll": float(median),
            "5th percentile": float(low),
            "95th percentile": float(high),
            "median drawdown": float(np.median(self.drawdown)),
            "share of seasons that lose": float(np.mean(self.bankroll < 1)),
        }


def backtest(
    *,
    probability: ArrayLike,
    market: ArrayLike,
    outcome: ArrayLike,
    fraction: float = 0.25,
    min_edge: float = 0.02,
    cap: float = 0.05,
    seasons: int = 1000,
    cases: int = 200,
    seed: int = 0,
) -> Seasons:
    """Stake a fraction of the Kelly bet, for or against, at the market's price with no fees.

    The edge is the stated probability minus the price, and Kelly stakes edge / (1 - price) of the
    bankroll. A season draws its cases with replacement. The same seed draws the same seasons, so
    two calls compare two sets of probabilities on equal luck.

    Parameters
    ----------
    probability, outcome : arrays of equal length, from 0 to 1 and of 0 or 1.
    market : each case's price, as a probability.
    fraction, min_edge, cap : the share of the Kelly stake, the least edge, and the largest stake.
    seasons, cases, seed : how many seasons are drawn, of how many cases, and from which seed.

    Examples
    --------
    >>> calaudit.backtest(probability=p, market=prices, outcome=y, fraction=0.5).summary()
    """
    p, y = forecasts(probability, outcome)
    price = probabilities(market, "market")
    same_length(probability=p, market=price)
    for name, value in {"fraction": fraction, "min_edge": min_edge, "cap": cap}.items():
        if not 0 <= value <= 1:
            raise InputError(f"{name} must be between 0 and 1, not {value!r}.")
    if min(seasons, cases) < 1 or seasons * cases > MAX_BETS:
        raise InputError(f"seasons times cases must be from 1 to {MAX_BETS:,}.")

    drawn = np.random.default_rng(seed).integers(len(p), size=(seasons, cases))
    p, price, y = p[drawn], price[drawn], y[drawn]
    edge = np.abs(p - price)
    backs_event = p > price  # Otherwise the bet is against the event, at the opposite price.
    won = np.where(backs_event, y, ~y)
    price = np.where(backs_event, price, 1 - price)

    bet = (edge > 0) & (edge >= min_edge - 1e-12) & (price > 0) & (price < 1)
    stake = np.minimum(fraction * edge[bet] / (1 - price[bet]), cap)
    growth = np.ones((seasons, cases))
    growth[bet] = np.where(won[bet], 1 + stake * (1 / price[bet] - 1), 1 - stake)

    bankroll = np.cumprod(growth, axis=1)
    peak = np.maximum(np.maximum.accumulate(bankroll, axis=1), 1)
    return Seasons(bankroll=bankroll[:, -1], drawdown=(1 - bankroll / peak).max(axis=1))

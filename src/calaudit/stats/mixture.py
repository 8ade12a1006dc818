"""Mixture: what the aggregate would be if the conditions came in other proportions."""

import numpy as np

from .bins import Tally
from .margin import Margin


def shares(strata: Tally) -> np.ndarray:
    return strata.n.sum(axis=1) / strata.n.sum()


def remix(strata: Tally, stratum: int, share: float | np.ndarray) -> Tally:
    """The aggregate if one stratum had this share, and the others kept their proportions.

    Each stratum keeps its own spread of stated probabilities and its own frequencies. The counts
    are expected ones, so not whole numbers. An array of shares gives one row for each.
    """
    own, share = shares(strata)[stratum], np.asarray(share)[..., np.newaxis]
    chosen = np.arange(len(strata.n)) == stratum
    weight = np.where(chosen, share / own, (1 - share) / (1 - own))
    return Tally(weight @ strata.n, weight @ strata.successes, weight @ strata.expected)


def safe_shares(
    strata: Tally, stratum: int, agreed: np.ndarray, margin: Margin
) -> tuple[float, float] | None:
    """The shares of one stratum over which the aggregate's `agreed` bins stay within the margin.

    This rests on observed frequencies, not on intervals. None where no bin is agreed.
    """
    if not agreed.any():
        return None
    own, grid = shares(strata)[stratum], np.arange(101) / 100
    mixed = remix(strata, stratum, grid)
    outside = margin.side(mixed.stated, mixed.observed) != 0
    broken = grid[outside[:, agreed].any(axis=1)]
    low = broken[broken < own].max(initial=-0.01) + 0.01
    high = broken[broken > own].min(initial=1.01) - 0.01
    return float(min(round(low, 2), own)), float(max(round(high, 2), own))

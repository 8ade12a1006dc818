"""Mixture: what the aggregate would be if the conditions came in other proportions."""

import numpy as np

from .bins import Tally
from .verdicts import ROUNDING, margin, supported


def shares(strata: Tally) -> np.ndarray:
    return strata.n.sum(axis=1) / strata.n.sum()


def shift(own: np.ndarray, stratum: int, share: float) -> np.ndarray:
    """The mixture in which one stratum has this share, and the others keep their proportions."""
    mixture = own * (1 - share) / (1 - own[stratum])
    mixture[stratum] = share
    return mixture


def remix(strata: Tally, mixture: np.ndarray) -> Tally:
    """The aggregate under another mixture. Its counts are expected ones, so not whole numbers.

    Each stratum keeps its own spread of stated probabilities and its own frequencies.
    """
    weight = (mixture / shares(strata))[:, np.newaxis]
    return Tally(strata.n * weight, strata.successes * weight, strata.expected * weight).pooled()


def safe_shares(strata: Tally, stratum: int, tolerance: float) -> tuple[float, float] | None:
    """The shares of one stratum over which the aggregate's supported bins stay within the margin.

    This rests on observed frequencies, not on intervals. None where no bin is supported.
    """
    agreed = supported(strata.pooled(), tolerance)
    if not agreed.any():
        return None
    own = shares(strata)
    grid = np.arange(101) / 100

    def reach(steps: np.ndarray) -> float:
        last = own[stratum]
        for share in steps:
            mixed = remix(strata, shift(own, stratum, share))[agreed]
            if np.any(np.abs(mixed.gap) > margin(mixed.stated, tolerance) + ROUNDING):
                break
            last = share
        return float(last)

    return reach(grid[grid < own[stratum]][::-1]), reach(grid[grid > own[stratum]])

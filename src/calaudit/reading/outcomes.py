"""Several outcomes: turning odds into probabilities, and finding the favourite."""

import numpy as np


def implied(odds: np.ndarray) -> np.ndarray:
    """Probabilities from decimal odds, with the overround removed where every price is known."""
    inverse = 1 / odds
    return inverse if odds.ndim == 1 else inverse / inverse.sum(axis=1, keepdims=True)


def sums_to_one(p: np.ndarray) -> np.ndarray:
    """Does each row add to 1, as nearly as rounding to its own decimals allows?

    Any row may be out by 0.005, as half-precision output is, and none by more than 0.05.
    """
    unit = np.zeros(len(p))
    for decimals in (4, 3, 2):
        unit[np.all(np.abs(p - p.round(decimals)) < 1e-9, axis=1)] = 10.0**-decimals
    return ~(np.abs(p.sum(axis=1) - 1) > np.clip(p.shape[1] * unit / 2, 0.005, 0.05) + 1e-9)

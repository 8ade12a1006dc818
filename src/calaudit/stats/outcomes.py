"""Several outcomes: turning odds into probabilities, and finding the favourite."""

import numpy as np


def implied(odds: np.ndarray) -> np.ndarray:
    """Probabilities from decimal odds, with the overround removed in proportion."""
    inverse = 1 / odds
    return inverse / inverse.sum(axis=1, keepdims=True)


def sums_to_one(p: np.ndarray) -> np.ndarray:
    """Does each row add to 1, as nearly as rounding to the decimals in use allows?

    Rounding is taken to be no coarser than whole percentages, and no finer than six decimals.
    """
    decimals = next((d for d in range(2, 6) if not np.any(np.abs(p - p.round(d)) > 1e-9)), 6)
    return ~(np.abs(p.sum(axis=1) - 1) > p.shape[1] * 0.5 * 10.0**-decimals + 1e-9)


def favourite(p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each case's most probable class, and whether that class leads alone."""
    leaders = p >= p.max(axis=1, keepdims=True) - 1e-12
    return p.argmax(axis=1), leaders.sum(axis=1) == 1

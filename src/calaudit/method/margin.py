"""The margin: the true rates that a stated probability allows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

ROUNDING = 1e-9


@dataclass(frozen=True)
class Margin:
    """Within the tolerance, and within a factor of the chance of the event and of its opposite.

    By default 50% allows 40–60%, and 6% allows 3–12%.
    """

    tolerance: float = 0.1
    factor: float = 2.0

    def low(self, stated: ArrayLike) -> np.ndarray:
        s = np.asarray(stated)
        return np.maximum.reduce([s - self.tolerance, s / self.factor, 1 - self.factor * (1 - s)])

    def high(self, stated: ArrayLike) -> np.ndarray:
        s = np.asarray(stated)
        return np.minimum.reduce([s + self.tolerance, s * self.factor, 1 - (1 - s) / self.factor])

    def side(self, stated: ArrayLike, rate: ArrayLike) -> np.ndarray:
        """Say whether the rate is above the margin (1), below it (-1), or inside it (0)."""
        above = np.asarray(rate) > self.high(stated) + ROUNDING
        below = np.asarray(rate) < self.low(stated) - ROUNDING
        return above.astype(int) - below.astype(int)

    def holds(self, stated: ArrayLike, low: ArrayLike, high: ArrayLike) -> np.ndarray:
        """Say whether the whole interval from low to high lies inside the margin."""
        return (self.side(stated, low) == 0) & (self.side(stated, high) == 0)

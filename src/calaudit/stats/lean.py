"""Two summaries that pool every case, and so say something when each bin is too thin."""

from dataclasses import dataclass

import numpy as np

from .bins import Z95, wilson


@dataclass(frozen=True)
class Lean:
    """The mean stated probability beside the observed frequency. `low` and `high` bound the gap."""

    n: int
    stated: float
    observed: float
    low: float
    high: float
    cases_needed: int  # In all, for an interval of half the tolerance each way.


def lean(p: np.ndarray, y: np.ndarray, tolerance: float) -> Lean:
    """Does the event happen more often than stated, or less often?

    The interval is Wilson's for the overall frequency, narrowed by the share of the variance that
    the probabilities explain. That share is the smaller of what they claim and what was seen.
    """
    stated, observed = float(p.mean()), float(y.mean())
    variance = float(max(np.var(y - p), np.mean(p * (1 - p))))
    whole = observed * (1 - observed)
    unexplained = min(1.0, variance / whole) if whole > 0 and variance > 0 else 1.0
    low, high = wilson(np.array(observed), np.array(len(p) / unexplained))
    needed = int(np.ceil(variance * (Z95 / (tolerance / 2)) ** 2))
    return Lean(len(p), stated, observed, float(low - stated), float(high - stated), needed)


def confidence(p: np.ndarray, y: np.ndarray, tolerance: float) -> Lean | None:
    """The lean of the side that each forecast favoured. A negative gap is overconfidence."""
    sided = p != 0.5
    if not sided.any():
        return None
    p, y = p[sided], y[sided]
    return lean(np.maximum(p, 1 - p), y == (p > 0.5), tolerance)

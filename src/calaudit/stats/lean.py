"""The size of a miss: what was stated and what happened, over several parts together."""

from dataclasses import dataclass

import numpy as np

from .bins import Z95, Tally, wilson
from .evidence import Parts


@dataclass(frozen=True)
class Lean:
    """The mean stated probability beside the observed frequency. `low` and `high` bound the gap."""

    n: int
    stated: float
    observed: float
    low: float
    high: float
    cases_needed: int  # In all, for an interval of half the tolerance each way.


def lean(parts: Parts, members: np.ndarray, tolerance: float) -> Lean:
    """In these parts, does the event happen more often than stated, or less often?

    The interval is Wilson's for their frequency, narrowed by the share of the variance that the
    probabilities explain. That share is the smaller of what they claim and what was seen.
    """
    whole, each = parts.joined(members), parts.counts
    stated, observed = float(whole.stated), float(whole.observed)
    squares = each.successes * (1 - each.stated) ** 2 + (each.n - each.successes) * each.stated**2
    variance = max(members @ squares / whole.n - whole.gap**2, members @ each.variance / whole.n)
    total = observed * (1 - observed)
    unexplained = min(1.0, variance / total) if total > 0 else 1.0
    low, high = wilson(whole.observed, whole.effective / unexplained)
    needed = int(np.ceil(whole.inflation * variance * (Z95 / (tolerance / 2)) ** 2))
    return Lean(int(whole.n), stated, observed, float(low - stated), float(high - stated), needed)


def confidence(sides: Parts, tolerance: float) -> Lean | None:
    """The lean of the side that each forecast favoured. A negative gap is overconfidence.

    `sides` is counted in the bins `evidence.SIDES`.
    """
    counts, sided = sides.counts, np.array([1, 0, 1])
    if not sided @ counts.n:
        return None
    against = np.array([True, False, False])
    came_true = np.where(against, counts.n - counts.successes, counts.successes)
    given = np.where(against, counts.n - counts.expected, counts.expected)
    return lean(Parts(Tally(counts.n, came_true, given), sides.shared), sided, tolerance)

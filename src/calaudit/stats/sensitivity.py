"""How much an ECE owes to the choice of bins."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from .bins import Bins
from .evidence import Parts
from .fast import sorted_with_successes, tally_sorted
from .scores import chance_ece, ece

COUNTS = (5, 10, 15, 20)


@dataclass(frozen=True)
class Choice:
    binning: str
    bins: int
    effective_bins: int  # Those that hold cases.
    ece: float
    chance_low: float
    chance_high: float


def sensitivity(p: np.ndarray, y: np.ndarray, independent: bool = True) -> list[Choice]:
    """The ECE for both binnings at 5, 10, 15 and 20 bins. Clusters leave its range as NaN."""
    ordered, happened = sorted_with_successes(p, y)
    tried = {("fixed", count): Bins.equal_width(count) for count in COUNTS}
    tried |= {("equal-mass", count): Bins.equal_mass(ordered, count) for count in COUNTS}
    finest = reduce(Bins.cut_by, tried.values())  # So that the rows are counted only once.
    counted = tally_sorted(ordered, happened, finest)
    choices = []
    for (binning, count), bins in tried.items():
        filled = counted.merged(bins.members(finest)).filled()
        chance = chance_ece(Parts(filled)) if independent else (np.nan, np.nan)
        choices.append(Choice(binning, count, len(filled.n), float(ece(filled)), *chance))
    return choices

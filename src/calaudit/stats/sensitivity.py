"""How much an ECE owes to the choice of bins."""

from dataclasses import dataclass

import numpy as np

from .bins import BINNINGS, Bins
from .evidence import Parts
from .fast import sorted_with_successes, tally_sorted
from .scores import chance_ece, ece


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
    choices = []
    for binning in BINNINGS:
        for count in (5, 10, 15, 20):
            fixed = binning == "fixed"
            bins = Bins.equal_width(count) if fixed else Bins.equal_mass(ordered, count)
            filled = tally_sorted(ordered, happened, bins).filled()
            chance = chance_ece(Parts(filled)) if independent else (np.nan, np.nan)
            choices.append(Choice(binning, count, len(filled.n), float(ece(filled)), *chance))
    return choices

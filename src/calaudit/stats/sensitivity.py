"""How much an ECE owes to the choice of bins."""

from dataclasses import dataclass

import numpy as np

from .bins import BINNINGS, Bins, Tally
from .scores import chance_ece, ece


@dataclass(frozen=True)
class Choice:
    binning: str
    bins: int
    effective_bins: int  # Those that hold cases.
    ece: float
    chance_low: float
    chance_high: float


def sensitivity(p: np.ndarray, y: np.ndarray) -> list[Choice]:
    """The ECE for both binnings at 5, 10, 15 and 20 bins."""
    ordered, happened = np.sort(p), np.sort(p[y])
    choices = []
    for binning in BINNINGS:
        for count in (5, 10, 15, 20):
            fixed = binning == "fixed"
            bins = Bins.equal_width(count) if fixed else Bins.equal_mass(ordered, count)
            parts, hits = bins.split(ordered), bins.split(happened)
            filled = Tally(
                n=np.array([len(part) for part in parts]),
                successes=np.array([len(part) for part in hits]),
                expected=np.array([part.sum() for part in parts]),
            ).filled()
            error = float(ece(filled))
            choices.append(Choice(binning, count, len(filled.n), error, *chance_ece(filled)))
    return choices

"""Verdicts: which bins the evidence supports, which it contradicts, and which it leaves open."""

import numpy as np

from .bins import Tally, wilson
from .margin import Margin

SUPPORTED, CONTRADICTED = "supported", "contradicted"
UNDECIDED, NO_EVIDENCE = "undecided", "no evidence"
VERDICTS = (SUPPORTED, CONTRADICTED, UNDECIDED, NO_EVIDENCE)


def judge_bins(
    bins: Tally, margin: Margin, contradicted: np.ndarray, doubted: np.ndarray
) -> np.ndarray:
    """One verdict for each bin, given which hold a contradicted part, or a part in doubt.

    A bin is supported when its whole interval lies inside the margin. Failing to find a miss is
    never support.
    """
    inside = margin.holds(bins.stated, *bins.interval) & ~doubted
    return np.select(
        [bins.n == 0, contradicted, inside], [NO_EVIDENCE, CONTRADICTED, SUPPORTED], UNDECIDED
    )


def judge_parts(parts: Tally, of_its_bin: np.ndarray, contradicted: np.ndarray) -> np.ndarray:
    """A part has its bin's verdict, unless only some of that bin is contradicted."""
    return np.select(
        [contradicted, of_its_bin != CONTRADICTED, parts.n > 0],
        [CONTRADICTED, of_its_bin, UNDECIDED],
        NO_EVIDENCE,
    )


def possible_error(bins: Tally) -> np.ndarray:
    """The largest miss that each bin's interval leaves room for."""
    low, high = bins.interval
    return np.maximum(bins.stated - low, high - bins.stated)


def more_cases(bins: Tally, margin: Margin) -> np.ndarray:
    """The further cases that would make each bin supported, if they came in at the stated rate.

    That is NaN where the bin's interval already rules the stated rate out. A stated 0 or 1 has no
    margin, so no number of cases supports it: that gives infinity.
    """
    extra = np.unique(np.ceil(np.logspace(0, 7, 320)))[:, np.newaxis]
    n = bins.n + extra
    interval = wilson((bins.successes + extra * bins.stated) / n, n / bins.inflation)
    needed = np.where(margin.holds(bins.stated, *interval), extra, np.inf).min(axis=0)
    low, high = bins.interval
    return np.where((low <= bins.stated) & (bins.stated <= high), needed, np.nan)

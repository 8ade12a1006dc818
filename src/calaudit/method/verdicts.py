"""Verdicts: what the cases support, what they contradict, and what they leave open."""

import numpy as np

from .counts import Counts, wilson
from .margin import Margin
from .misses import CONTRAST, Miss
from .parts import Parts

SUPPORTED, CONTRADICTED = "supported", "contradicted"
UNDECIDED, NO_EVIDENCE = "undecided", "no evidence"
VERDICTS = (SUPPORTED, CONTRADICTED, UNDECIDED, NO_EVIDENCE)
EXTRA_CASES = np.unique(np.ceil(np.logspace(0, 7, 320)))  # From 1 to ten million, in small steps.


def contradicted_parts(parts: Parts, misses: list[Miss]) -> np.ndarray:
    """Say for each part whether it lies in a contradicted range."""
    found = np.zeros(len(parts), dtype=bool)
    for miss in misses:
        if miss.contradicted and miss.is_in(parts):
            found |= parts.between(miss.lower, miss.upper)
    return found


def judge_bins(parts: Parts, misses: list[Miss], margin: Margin) -> np.ndarray:
    """Give one verdict for each bin that holds cases.

    A bin is contradicted if any of its parts is. Otherwise it is supported if its whole interval
    lies inside the margin. Failing to find a miss is never support.
    """
    bins = parts.join(parts.bin_runs)
    inside = margin.holds(bins.stated, *bins.interval)
    contradicted = parts.bin_runs.any(contradicted_parts(parts, misses))
    return np.select([contradicted, inside], [CONTRADICTED, SUPPORTED], UNDECIDED)


def judge_parts(parts: Parts, misses: list[Miss], margin: Margin) -> np.ndarray:
    """Give one verdict for each part that holds cases.

    A part can earn support by its own interval. It can also share the support of its bin, if its
    forecasts are like the bin's and its own frequency is inside its margin. So 880 good forecasts
    of 15% support a few of 12% in the same bin, but not a few of 0.5%.
    """
    each, bins = parts.counts, parts.join(parts.bin_runs)
    earns_support = margin.holds(each.stated, *each.interval)

    bin_is_supported = parts.bin_runs.repeat(judge_bins(parts, misses, margin)) == SUPPORTED
    is_like_its_bin = margin.side(parts.bin_runs.repeat(bins.stated), each.stated) == 0
    came_out_well = margin.side(each.stated, each.observed) == 0
    shares_support = bin_is_supported & is_like_its_bin & came_out_well

    contradicted = contradicted_parts(parts, misses)
    supported = earns_support | shares_support
    return np.select([contradicted, supported], [CONTRADICTED, SUPPORTED], UNDECIDED)


def possible_error(counts: Counts) -> np.ndarray:
    """Give the largest error that each interval leaves room for."""
    low, high = counts.interval
    return np.maximum(counts.stated - low, high - counts.stated)


def missed_parts(parts: Parts, misses: list[Miss]) -> np.ndarray:
    """Say for each part whether a miss covers it, however small the miss is."""
    found = np.zeros(len(parts), dtype=bool)
    for miss in misses:
        if miss.kind != CONTRAST and (miss.pooled or miss.is_in(parts)):
            found |= parts.between(miss.lower, miss.upper)
    return found


def more_cases(counts: Counts, missed: np.ndarray, margin: Margin) -> np.ndarray:
    """Give the further cases that would bring support, if they came in at just the stated rate.

    The answer is NaN where there is reason to doubt that rate: a miss was found, or the interval
    rules it out. It is infinite for a stated 0 or 1, which no number of cases can support.
    """
    extra = EXTRA_CASES[:, np.newaxis]
    n = counts.n + extra
    interval = wilson((counts.successes + extra * counts.stated) / n, n / counts.inflation)
    needed = np.where(margin.holds(counts.stated, *interval), extra, np.inf).min(axis=0)
    low, high = counts.interval
    hopeful = (low <= counts.stated) & (counts.stated <= high) & ~missed
    return np.where(hopeful, needed, np.nan)

"""The reliability table: one row for each bin that holds cases."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import forecasts, same_length
from ..method import verdicts
from ..method.bins import Bins, make_bins
from ..method.counts import Counts, count_rows
from ..method.margin import Margin
from ..method.misses import Miss
from ..method.parts import Evidence, Parts
from ..reading.strata import strata_of

MAX_LEVELS = 1000


def reliability_table(
    *,
    probability: ArrayLike,
    outcome: ArrayLike,
    by: ArrayLike | None = None,
    bins: int | None = None,
    binning: str = "fixed",
) -> pd.DataFrame:
    """Bin the probabilities, and set each bin's mean beside its observed frequency.

    Parameters
    ----------
    probability, outcome : arrays of equal length, from 0 to 1 and of 0 or 1.
    by : each case's condition. The strata are those that `audit` would make, and share the bins.
    bins : how many. Default: 10 from 1,000 cases, else 5.
    binning : "fixed" for equal widths, or "equal-mass" for equal counts.

    The columns are lower, upper, n, successes, mean_probability, observed, gap (observed minus
    stated), and the Wilson 95% interval as ci_low and ci_high. With `by`, stratum comes first.

    Examples
    --------
    >>> calaudit.reliability_table(probability=[0.1, 0.7, 0.8], outcome=[0, 1, 1], bins=2)
    """
    p, y = forecasts(probability, outcome)
    made = make_bins(p, bins, binning)
    stratum, labels = None, [""]
    if by is not None:
        stratum, labels = strata_of(by, limit=MAX_LEVELS)
        same_length(probability=p, by=stratum)
    counts = count_rows(p, y, made, stratum, len(labels))
    its_stratum, its_bin = np.nonzero(counts.n)
    columns = bin_columns(made, its_bin, counts.only(counts.n > 0))
    if by is not None:
        columns = {"stratum": np.array(labels, dtype=object)[its_stratum], **columns}
    return pd.DataFrame(columns, copy=False)


def judged_table(evidence: Evidence, parts: Parts, misses: list[Miss]) -> pd.DataFrame:
    """Give one group's reliability table, with each bin's margin and verdict."""
    counts, margin = parts.join(parts.bin_runs), evidence.margin
    verdict = verdicts.judge_bins(parts, misses, margin)
    missed = parts.bin_runs.any(verdicts.missed_parts(parts, misses))
    more_cases = verdicts.more_cases(counts, missed, margin)
    return pd.DataFrame(
        {
            **bin_columns(evidence.bins, np.unique(parts.bin), counts),
            **margin_columns(counts, margin),
            "verdict": verdict,
            "possible_error": verdicts.possible_error(counts),
            "more_cases": np.where(verdict == verdicts.UNDECIDED, more_cases, np.nan),
            "effective_n": counts.effective_n,
        }
    )


def bin_columns(bins: Bins, numbers: np.ndarray, counts: Counts) -> dict[str, np.ndarray]:
    """Give the columns of a reliability table, for the bins with these numbers."""
    low, high = counts.interval
    return {
        "lower": bins.edges[numbers],
        "upper": bins.edges[numbers + 1],
        "n": counts.n,
        "successes": counts.successes,
        "mean_probability": counts.stated,
        "observed": counts.observed,
        "gap": counts.gap,
        "ci_low": low,
        "ci_high": high,
    }


def margin_columns(counts: Counts, margin: Margin) -> dict[str, np.ndarray]:
    """Give the rates that each bin allows, and as `margin` the distance to the further of them."""
    low, high = margin.low(counts.stated), margin.high(counts.stated)
    widest = np.maximum(counts.stated - low, high - counts.stated)
    return {"margin": widest, "allowed_low": low, "allowed_high": high}

"""The reliability table: one row for each bin that holds cases."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..reading.strata import strata_of
from ..stats.arrays import forecasts, same_length
from ..stats.bins import Bins, Tally, make_bins
from ..stats.fast import tally
from ..stats.margin import Margin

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
    edges = make_bins(p, bins, binning)
    if by is None:
        return bin_rows(edges, tally(p, y, edges)[0])
    stratum, labels = strata_of(by, limit=MAX_LEVELS)
    same_length(probability=p, by=stratum)
    return bin_rows(
        edges,
        tally(p, y, edges, stratum, len(labels)),
        stratum=np.array(labels, dtype=object)[:, np.newaxis],
    )


def bin_rows(
    bins: Bins, counts: Tally, stratum: np.ndarray | None = None, **more: np.ndarray
) -> pd.DataFrame:
    low, high = counts.interval
    columns = ({} if stratum is None else {"stratum": stratum}) | {
        "lower": bins.edges[:-1],
        "upper": bins.edges[1:],
        "n": counts.n,
        "successes": counts.successes,
        "mean_probability": counts.stated,
        "observed": counts.observed,
        "gap": counts.gap,
        "ci_low": low,
        "ci_high": high,
        **more,
    }
    filled = counts.n > 0
    return pd.DataFrame({k: np.broadcast_to(v, filled.shape)[filled] for k, v in columns.items()})


def margin_columns(counts: Tally, margin: Margin) -> dict[str, np.ndarray]:
    """The rates that each bin allows, and as `margin` the distance to the further of them."""
    low, high = margin.low(counts.stated), margin.high(counts.stated)
    widest = np.maximum(counts.stated - low, high - counts.stated)
    return {"margin": widest, "allowed_low": low, "allowed_high": high}

"""The reliability table: one row for each bin that holds cases."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError
from ..stats.arrays import forecasts, same_length
from ..stats.bins import Bins, Tally, make_bins, tally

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

    The columns are lower, upper, n, successes, mean_probability, observed, gap (observed minus
    stated), and the Wilson 95% interval as ci_low and ci_high. With `by`, a stratum column comes
    first, all strata share the same bins, and missing labels are the stratum "(blank)".
    """
    p, y = forecasts(probability, outcome)
    edges = make_bins(p, bins, binning)
    if by is None:
        return bin_rows(edges, tally(p, y, edges)[0])
    stratum, labels = _strata(by)
    same_length(probability=p, by=stratum)
    return bin_rows(edges, tally(p, y, edges, stratum, len(labels)), stratum=labels[:, np.newaxis])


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


def _strata(by: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    try:
        column = pd.Categorical(by)  # type: ignore[arg-type]
    except (TypeError, ValueError, NotImplementedError):
        raise InputError("by must hold one label for each case.") from None
    codes, labels = column.codes, column.categories.to_numpy(dtype=object)
    if len(labels) > MAX_LEVELS:
        raise InputError(f"by has {len(labels):,} levels, and the limit is {MAX_LEVELS:,}.")
    if len(codes) and codes.min() < 0:
        return np.where(codes < 0, len(labels), codes), np.append(labels, "(blank)")
    return codes, labels

"""Choosing a repair: every candidate is scored only on cases that it was not fitted to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from . import repairs

FOLDS = 5
MIN_CASES = 50
MAX_CASES = 100_000  # From a larger archive, the trial draws a seeded sample of this size.
CLEARLY = 2.0  # The standard errors by which a repair must beat leaving the probabilities alone.
Split = tuple[np.ndarray, np.ndarray]  # The rows to fit on, and the rows to score.


@dataclass(frozen=True)
class Candidate:
    """One repair, and how it did on cases that it had not seen."""

    method: str
    by_condition: bool
    log_loss: float
    gain: float  # By how much its log loss is lower than with no repair.
    gain_error: float  # The standard error of that gain.
    held_out: np.ndarray  # Its probabilities for the trial's `rows`.


@dataclass(frozen=True)
class Trial:
    """Every candidate's result. The first candidate is to leave the probabilities alone."""

    candidates: list[Candidate]
    rows: np.ndarray  # The cases that were scored.
    forward: bool  # Each was scored by a fit to earlier cases only.

    @property
    def winner(self) -> Candidate:
        """Pick the lowest log loss among the repairs that clearly help, or else no repair."""
        clear = [one for one in self.candidates if one.gain > CLEARLY * one.gain_error + 1e-9]
        return min(clear, key=lambda one: one.log_loss, default=self.candidates[0])

    @property
    def scores(self) -> pd.DataFrame:
        """Tabulate the results, with a row for each candidate."""
        return pd.DataFrame(
            {
                "method": candidate.method,
                "fitted": "by condition" if candidate.by_condition else "overall",
                "held_out_log_loss": candidate.log_loss,
                "gain": candidate.gain,
                "gain_error": candidate.gain_error,
                "winner": candidate is self.winner,
            }
            for candidate in self.candidates
        )


def trial(
    p: np.ndarray,
    y: np.ndarray,
    stratum: np.ndarray,
    time: np.ndarray | None,
    cluster: np.ndarray | None = None,
) -> Trial:
    """Score each repair, overall and by condition, by cross-validation or forward in time."""
    cluster = np.arange(len(p)) if cluster is None else cluster
    rng = np.random.default_rng(0)
    usable = _usable_rows(cluster, time)
    usable = rng.choice(usable, min(len(usable), MAX_CASES), replace=False)
    splits = _folds(usable, cluster, rng) if time is None else _forward(usable, cluster, time)
    rows = np.concatenate([scored for _, scored in splits])
    loss_as_stated = _log_losses(p[rows], y[rows])

    def score(method: str, by_condition: bool) -> Candidate:
        group = stratum if by_condition else np.zeros_like(stratum)
        repaired = []
        for fit_on, scored in splits:
            fitted = repairs.fit_each(method, p[fit_on], y[fit_on], group[fit_on])
            repaired.append(repairs.apply_each(method, fitted, p[scored], group[scored]))
        held_out = np.concatenate(repaired)
        loss = _log_losses(held_out, y[rows])
        gain = loss_as_stated - loss
        error = standard_error(gain, cluster[rows])
        return Candidate(
            method, by_condition, float(loss.mean()), float(gain.mean()), error, held_out
        )

    methods = repairs.METHODS if p.ndim == 1 else repairs.METHODS_FOR_CLASSES
    candidates = [score(method, by_condition=False) for method in methods]
    if stratum.any():
        candidates += [score(method, by_condition=True) for method in methods if method != "none"]
    return Trial(candidates, rows, forward=time is not None)


def standard_error(values: np.ndarray, cluster: np.ndarray) -> float:
    """Give the standard error of the values' mean, where only whole clusters are independent."""
    each_cluster = np.bincount(cluster, weights=values - values.mean())
    return float(np.sqrt(np.sum(each_cluster**2)) / len(values))


def _log_losses(p: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Give each case's loss, which is −log of the probability given to what happened."""
    given = np.where(y, p, 1 - p) if p.ndim == 1 else p[np.arange(len(p)), y]
    return -np.log(repairs.clip(given))


def _usable_rows(cluster: np.ndarray, time: np.ndarray | None) -> np.ndarray:
    """List the rows that can be used, and refuse if they are too few."""
    rows = np.arange(len(cluster)) if time is None else np.flatnonzero(~np.isnan(time))
    independent = np.count_nonzero(np.bincount(cluster[rows]))
    if independent < MIN_CASES:
        kind = "resolved cases" if independent == len(rows) else "clusters"
        dated = "" if time is None else " with a time"
        raise InputError(
            f"Testing a repair takes {MIN_CASES} {kind}{dated}, and there are {independent}."
        )
    return rows


def _folds(rows: np.ndarray, cluster: np.ndarray, rng: np.random.Generator) -> list[Split]:
    """Deal the clusters into five folds. Each is scored by a fit to the other four."""
    clusters, cluster_of_row = np.unique(cluster[rows], return_inverse=True)
    fold = rng.permutation(len(clusters))[cluster_of_row] % FOLDS
    return [(rows[fold != number], rows[fold == number]) for number in range(FOLDS)]


def _forward(rows: np.ndarray, cluster: np.ndarray, time: np.ndarray) -> list[Split]:
    """Cut the cases into six blocks in time order. Each is scored by a fit to those before it.

    A cluster dates from its last row, so neither a cluster nor a moment is ever parted.
    """
    when = pd.Series(time[rows]).groupby(cluster[rows]).transform("max").to_numpy()
    cuts = np.quantile(when, np.arange(1, FOLDS + 1) / (FOLDS + 1), method="lower")
    block = np.searchsorted(cuts, when)
    later_blocks = np.unique(block)[1:]
    if len(later_blocks) == 0:
        raise InputError("Testing a repair forward in time takes cases from more than one time.")
    return [(rows[block < number], rows[block == number]) for number in later_blocks]

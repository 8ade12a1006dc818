"""Choosing a repair: every candidate is scored only on cases that it was not fitted to."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from . import maps
from .scores import log_loss

FOLDS = 5
MIN_CASES = 50
MIN_STRATUM = 20  # A condition with fewer cases to fit on is left alone.
MAX_CASES = 100_000  # The trial draws a seeded sample of this size from a larger archive.
CLEARLY = 2.0  # The standard errors by which a repair must beat leaving the probabilities alone.


@dataclass(frozen=True)
class Candidate:
    method: str
    by_condition: bool
    log_loss: float
    gain: float  # Over leaving the probabilities alone.
    gain_error: float
    held_out: np.ndarray  # Its probabilities for the trial's `rows`.


@dataclass(frozen=True)
class Trial:
    candidates: list[Candidate]
    rows: np.ndarray  # The cases that were scored.
    forward: bool

    @property
    def winner(self) -> Candidate:
        """The lowest log loss among those that clearly beat "none", which is listed first."""
        clear = [c for c in self.candidates if c.gain > CLEARLY * c.gain_error + 1e-9]
        return min(clear, key=lambda c: c.log_loss, default=self.candidates[0])


def fit_each(
    method: str, p: np.ndarray, y: np.ndarray, stratum: np.ndarray
) -> dict[int, maps.Parameters]:
    """One map for each stratum that has enough cases."""
    enough = np.flatnonzero(np.bincount(stratum) >= MIN_STRATUM)
    return {int(s): maps.fit(method, p[stratum == s], y[stratum == s]) for s in enough}


def apply_each(
    method: str, fitted: dict[int, maps.Parameters], p: np.ndarray, stratum: np.ndarray
) -> np.ndarray:
    repaired = p.copy()
    for s, parameters in fitted.items():
        repaired[stratum == s] = maps.apply(method, parameters, p[stratum == s])
    return repaired


def trial(
    p: np.ndarray,
    y: np.ndarray,
    stratum: np.ndarray,
    time: np.ndarray | None,
    cluster: np.ndarray | None = None,
) -> Trial:
    """Score each repair, overall and by condition, by cross-validation or forward in time."""
    cluster = np.arange(len(p)) if cluster is None else cluster
    splits = _splits(cluster, time)
    rows = np.concatenate([test for _, test in splits])
    _, scored = np.unique(cluster[rows], return_inverse=True)

    def standard_error(gain: np.ndarray) -> float:
        return float(np.linalg.norm(np.bincount(scored, gain - gain.mean())) / len(gain))

    def losses(q: np.ndarray) -> np.ndarray:
        if q.ndim == 1:
            return log_loss(maps.clip(np.where(y[rows], q, 1 - q)))
        return log_loss(maps.clip(q[np.arange(len(q)), y[rows]]))

    entries = [(method, False) for method in (maps.METHODS if p.ndim == 1 else maps.METHODS[:2])]
    if stratum.any():
        entries += [(method, True) for method, _ in entries[1:]]
    candidates = []
    for method, by_condition in entries:
        group = stratum if by_condition else np.zeros_like(stratum)
        parts = []
        for train, test in splits:
            fitted = fit_each(method, p[train], y[train], group[train])
            parts.append(apply_each(method, fitted, p[test], group[test]))
        held_out = np.concatenate(parts)
        loss = losses(held_out)
        gain = losses(p[rows]) - loss
        figures = float(loss.mean()), float(gain.mean()), standard_error(gain)
        candidates.append(Candidate(method, by_condition, *figures, held_out))
    return Trial(candidates, rows, forward=time is not None)


def _splits(cluster: np.ndarray, time: np.ndarray | None) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pairs of (cases to fit on, cases to score). A cluster, or a moment, is never parted."""
    count = int(cluster.max()) + 1
    rows = np.arange(len(cluster)) if time is None else np.flatnonzero(~np.isnan(time))
    usable = np.count_nonzero(np.bincount(cluster[rows]))
    if usable < MIN_CASES:
        kind = "resolved cases" if count == len(cluster) else "clusters"
        dated = "" if time is None else " with a time"
        raise InputError(
            f"Testing a repair takes {MIN_CASES} {kind}{dated}, and there are {usable}."
        )
    rng = np.random.default_rng(0)
    rows = rng.choice(rows, min(len(rows), MAX_CASES), replace=False)
    if time is None:
        numbers, own = np.unique(cluster[rows], return_inverse=True)
        fold = rng.permutation(len(numbers))[own] % FOLDS
        return [(rows[fold != k], rows[fold == k]) for k in range(FOLDS)]
    latest = np.full(count, -np.inf)  # A cluster dates from its last row.
    np.maximum.at(latest, cluster[rows], time[rows])
    time = latest[cluster]
    cuts = np.quantile(time[rows], np.linspace(0, 1, FOLDS + 2)[1:-1], method="lower")
    block = np.searchsorted(cuts, time[rows], side="left")
    blocks = np.unique(block)
    if len(blocks) < 2:
        raise InputError("Testing a repair forward in time takes cases from more than one time.")
    return [(rows[block < k], rows[block == k]) for k in blocks[1:]]

"""What a forecaster needs after the first diagram. Each part is made only where it applies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..reading.cases import Cases
from ..stats import holdout
from ..stats.bins import Bins, tally
from ..stats.drift import MIN_WINDOW, Window, drift
from ..stats.isotonic import Corp, corp
from ..stats.kelly import Seasons, backtest
from ..stats.smooth import smooth_ece
from .events import Event

MIN_CASES = 50
HISTOGRAM = Bins.equal_width(20)


@dataclass(frozen=True)
class Detail:
    """One view's further analyses."""

    histogram: np.ndarray
    corp: Corp | None
    smooth_ece: float | None
    drift: list[Window]
    undated: int


@dataclass(frozen=True)
class Further:
    views: dict[str, Detail]
    trial: holdout.Trial | None
    staking: dict[str, Seasons]


def further(cases: Cases, events: list[Event]) -> Further:
    try:
        trial = holdout.trial(cases.probability, cases.outcome, cases.stratum, cases.time)
    except InputError:  # Too few cases to hold any out.
        trial = None
    return Further({event.name: _detail(event) for event in events}, trial, _staking(cases, trial))


def _detail(event: Event) -> Detail:
    p, y = event.p, event.y
    enough = len(p) >= MIN_CASES
    windows, undated = [], 0
    if event.time is not None:
        undated = int(np.isnan(event.time).sum())
        order = np.argsort(event.time, kind="stable")[: len(p) - undated]
        if len(order) >= 2 * MIN_WINDOW and event.time[order[0]] < event.time[order[-1]]:
            windows = drift(probability=p[order], outcome=y[order])
    return Detail(
        histogram=tally(p, y, HISTOGRAM).n[0],
        corp=corp(probability=p, outcome=y, resamples=200) if enough else None,
        smooth_ece=smooth_ece(probability=p, outcome=y) if enough else None,
        drift=windows,
        undated=undated,
    )


def _staking(cases: Cases, trial: holdout.Trial | None) -> dict[str, Seasons]:
    """Stake against the reference as if it were a market, on held-out cases, if a repair won."""
    if trial is None or cases.reference is None or cases.probability.ndim > 1:
        return {}
    priced = ~np.isnan(cases.reference[trial.rows])
    if priced.sum() < MIN_CASES or trial.winner.method == "none":
        return {}
    rows = trial.rows[priced]
    rivals = {"as stated": cases.probability[rows], "repaired": trial.winner.held_out[priced]}
    return {
        name: backtest(probability=p, market=cases.reference[rows], outcome=cases.outcome[rows])
        for name, p in rivals.items()
    }


def score_table(trial: holdout.Trial) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "method": candidate.method,
            "fitted": "by condition" if candidate.by_condition else "overall",
            "held_out_log_loss": candidate.log_loss,
            "gain": candidate.gain,
            "gain_error": candidate.gain_error,
            "winner": candidate is trial.winner,
        }
        for candidate in trial.candidates
    )

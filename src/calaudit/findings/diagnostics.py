"""What a forecaster needs after the first diagram. Each part is made only where it applies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..reading.cases import Cases
from ..stats import holdout
from ..stats.bins import Bins
from ..stats.drift import MIN_WINDOW, Window, drift
from ..stats.fast import tally
from ..stats.isotonic import Corp, corp
from ..stats.kelly import Seasons, backtest
from ..stats.smooth import smooth_ece
from .events import Event

MIN_CASES = 50
BARS = 20
REACHES = (0.002, 0.01, 0.02, 0.1, 0.2, 1.0)


@dataclass(frozen=True)
class Detail:
    """One view's further analyses."""

    histogram: np.ndarray
    reach: float  # Where the histogram ends: at 1, unless every probability is small.
    corp: Corp | None
    smooth_ece: float | None
    drift: list[Window]
    undated: int


@dataclass(frozen=True)
class Diagnostics:
    views: dict[str, Detail]
    trial: holdout.Trial | None
    no_trial: str  # The reason, where no repair could be tried.
    staking: dict[str, Seasons]


def diagnose(cases: Cases, events: list[Event]) -> Diagnostics:
    trial, reason = None, ""
    try:
        trial = holdout.trial(
            cases.probability, cases.outcome, cases.stratum, cases.time, cases.cluster
        )
    except InputError as error:  # Too few cases to hold any out.
        reason = str(error)
    details = {event.name: _detail(event) for event in events}
    return Diagnostics(details, trial, reason, _staking(cases, trial))


def _detail(event: Event) -> Detail:
    p, y = event.p, event.y
    enough = len(p) >= MIN_CASES
    windows, undated = [], 0
    if event.time is not None:
        undated = int(np.isnan(event.time).sum())
        order = np.argsort(event.time, kind="stable")[: len(p) - undated]
        if len(order) >= 2 * MIN_WINDOW and event.time[order[0]] < event.time[order[-1]]:
            windows = drift(probability=p[order], outcome=y[order])
    reach = next(top for top in REACHES if top >= p.max())
    resamples = 200 if event.clusters is None else 0  # The band draws each row by itself.
    return Detail(
        histogram=tally(p / reach, y, Bins.equal_width(BARS)).n[0],
        reach=reach,
        corp=corp(probability=p, outcome=y, resamples=resamples) if enough else None,
        smooth_ece=smooth_ece(probability=p, outcome=y) if enough else None,
        drift=windows,
        undated=undated,
    )


def _staking(cases: Cases, trial: holdout.Trial | None) -> dict[str, Seasons]:
    """Stake against the reference as if it were a market, on held-out cases, if a repair won."""
    if trial is None or cases.reference is None or cases.probability.ndim > 1 or cases.dependence:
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

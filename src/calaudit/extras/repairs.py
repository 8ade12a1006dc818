"""Repairs: maps from a stated probability to a better one, and how each is fitted.

With one event, `p` has a probability for each case, and `y` says whether it happened. With several
classes, `p` has a column for each class, and `y` is the number of the class that happened.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, softmax

from ..reading.cases import Cases
from ..reading.strata import ALL
from .corp import corp

METHODS = ("none", "temperature", "platt", "isotonic")
METHODS_FOR_CLASSES = ("none", "temperature")
FLOOR = 1e-6  # No repair reads or writes a probability nearer than this to 0 or 1.
STEP = 0.002  # Log-odds this close are fitted as one point, which moves no result by 0.00001.
MIN_STRATUM = 20  # A condition with fewer cases to fit on is left alone.
Parameters = dict[str, Any]


def fit(method: str, p: np.ndarray, y: np.ndarray) -> Parameters:
    """Fit one map, and return the numbers that define it."""
    if method == "temperature" and p.ndim == 1:
        slope, _ = _fit_line(p, y, slopes=(0.01, 100), intercepts=(0, 0))
        return {"temperature": 1 / slope}
    if method == "temperature":
        return {"temperature": _fit_temperature(p, y)}
    if method == "platt":
        slope, intercept = _fit_line(p, y, slopes=(-100, 100), intercepts=(-100, 100))
        return {"slope": slope, "intercept": intercept}
    if method == "isotonic":
        curve = corp(probability=p, outcome=y)
        return {"stated": curve.probability.tolist(), "repaired": curve.observed.tolist()}
    return {}


def apply(method: str, parameters: Parameters, p: np.ndarray) -> np.ndarray:
    """Repair probabilities with a fitted map."""
    if method == "temperature" and p.ndim == 1:
        return clip(expit(logit(clip(p)) / parameters["temperature"]))
    if method == "temperature":
        return softmax(np.log(clip(p)) / parameters["temperature"], axis=1)
    if method == "platt":
        return clip(expit(parameters["slope"] * logit(clip(p)) + parameters["intercept"]))
    if method == "isotonic":
        return clip(np.interp(p, parameters["stated"], parameters["repaired"]))
    return p


def fit_each(
    method: str, p: np.ndarray, y: np.ndarray, stratum: np.ndarray
) -> dict[int, Parameters]:
    """Fit a map for each stratum that has enough cases."""
    enough = np.flatnonzero(np.bincount(stratum) >= MIN_STRATUM).tolist()
    return {number: fit(method, p[stratum == number], y[stratum == number]) for number in enough}


def apply_each(
    method: str, fitted: dict[int, Parameters], p: np.ndarray, stratum: np.ndarray
) -> np.ndarray:
    """Repair each stratum with its own map. A stratum that has none is left alone."""
    repaired = p.copy()
    for number, parameters in fitted.items():
        repaired[stratum == number] = apply(method, parameters, p[stratum == number])
    return repaired


def examples(method: str, maps: dict[str, Parameters | None], p: np.ndarray) -> pd.DataFrame:
    """Show what each condition's map does to a few round probabilities like those in `p`.

    The index is the stated probability, and each condition has a column. With several classes,
    it is the favourite's probability, and the other classes share the rest equally.
    """
    stated = _round_values(p if p.ndim == 1 else p.max(axis=1))
    given = stated
    if p.ndim > 1:
        others = p.shape[1] - 1
        given = np.column_stack([stated, *[(1 - stated) / others] * others])
    table = pd.DataFrame(index=stated)
    for label, parameters in maps.items():
        repaired = given if parameters is None else apply(method, parameters, given)
        table[label] = repaired if p.ndim == 1 else repaired[:, 0]
    return table


def clip(p: np.ndarray) -> np.ndarray:
    """Move probabilities just off 0 and 1, where their logarithms would be infinite."""
    return np.clip(p, FLOOR, 1 - FLOOR)


def _round_values(p: np.ndarray) -> np.ndarray:
    """Pick up to seven round values, such as 2%, 35% or 90%, from across the probabilities."""
    values = set()
    for value in np.quantile(p, np.linspace(0.05, 0.95, 7), method="nearest"):
        to_end = min(value, 1 - value)
        if to_end >= 0.05:
            to_end = round(to_end * 20) / 20
        elif to_end >= 0.001:
            to_end = float(f"{to_end:.1g}")
        else:
            to_end = 10.0 ** round(np.log10(to_end)) if to_end >= FLOOR else 0.0
        values.add(round(to_end if value < 0.5 else 1 - to_end, 6))
    return np.array(sorted(values))


def _fit_temperature(p: np.ndarray, y: np.ndarray) -> float:
    """Find the T that gives softmax(log(p) / T) the lowest log loss (Guo et al., 2017)."""
    log_p, happened = np.log(clip(p)), (np.arange(len(y)), y.astype(np.intp))

    def loss_and_gradient(inverse: np.ndarray) -> tuple[float, float]:
        log_repaired = log_softmax(inverse * log_p, axis=1)
        gradient = np.sum(np.exp(log_repaired) * log_p, axis=1) - log_p[happened]
        return -log_repaired[happened].mean(), gradient.mean()

    best = minimize(loss_and_gradient, [1.0], jac=True, bounds=[(0.01, 100)], tol=1e-12)
    return float(1 / best.x[0])


def _fit_line(
    p: np.ndarray, y: np.ndarray, slopes: tuple[float, float], intercepts: tuple[float, float]
) -> list[float]:
    """Fit a logistic regression of the outcome on the stated log-odds (Platt, 1999).

    The limits keep the slope and the intercept finite where the cases separate perfectly.
    """
    log_odds = logit(clip(p))
    observed = np.array([np.mean(y * log_odds), np.mean(y)])
    point = ((log_odds - log_odds.min()) / STEP).astype(np.intp)
    n, total = np.bincount(point), np.bincount(point, weights=log_odds)
    share, x = n[n > 0] / len(y), total[n > 0] / n[n > 0]

    def loss_and_gradient(line: np.ndarray) -> tuple[float, np.ndarray]:
        slope, intercept = line
        score = slope * x + intercept
        loss = np.sum(share * np.logaddexp(0, score)) - np.sum(line * observed)
        expected = np.array([np.sum(share * expit(score) * x), np.sum(share * expit(score))])
        return loss, expected - observed

    limits = [slopes, intercepts]
    best = minimize(loss_and_gradient, [1.0, 0.0], jac=True, bounds=limits, method="TNC", tol=1e-14)
    return best.x.tolist()


def fit_maps(method: str, cases: Cases, by_condition: bool) -> dict[str, Parameters | None]:
    """Fit a method to all the cases: once for each condition, or else once, under "all"."""
    stratum = cases.stratum if by_condition else np.zeros_like(cases.stratum)
    fitted = fit_each(method, cases.probability, cases.outcome, stratum)
    labels = cases.labels if by_condition else [ALL]
    return {label: fitted.get(number) for number, label in enumerate(labels)}

"""Maps from a stated probability to a repaired one, and how each is fitted."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, softmax

from .isotonic import corp

METHODS = ("none", "temperature", "platt", "isotonic")
FLOOR = 1e-6  # No repair reads or writes a probability nearer than this to 0 or 1.
STEP = 0.002  # Logits this close are fitted as one point, which moves no result by 0.00001.
Parameters = dict[str, Any]


def clip(p: np.ndarray) -> np.ndarray:
    return np.clip(p, FLOOR, 1 - FLOOR)


def fit(method: str, p: np.ndarray, y: np.ndarray) -> Parameters:
    """Fit one map. With several classes, p has a column for each and y is the class's number."""
    if method == "temperature" and p.ndim == 1:
        slope, _ = _logistic(logit(clip(p)), y, bounds=[(0.01, 100), (0, 0)])
        return {"temperature": 1 / slope}
    if method == "temperature":
        return {"temperature": _temperature(np.log(clip(p)), y.astype(np.intp))}
    if method == "platt":
        slope, intercept = _logistic(logit(clip(p)), y, bounds=[(-100, 100)] * 2)
        return {"slope": slope, "intercept": intercept}
    if method == "isotonic":
        curve = corp(probability=p, outcome=y)
        return {"stated": curve.probability.tolist(), "repaired": curve.observed.tolist()}
    return {}


def apply(method: str, parameters: Parameters, p: np.ndarray) -> np.ndarray:
    if method == "temperature" and p.ndim == 1:
        return clip(expit(logit(clip(p)) / parameters["temperature"]))
    if method == "temperature":
        return softmax(np.log(clip(p)) / parameters["temperature"], axis=1)
    if method == "platt":
        return clip(expit(parameters["slope"] * logit(clip(p)) + parameters["intercept"]))
    if method == "isotonic":
        return clip(np.interp(p, parameters["stated"], parameters["repaired"]))
    return p


def _temperature(logits: np.ndarray, y: np.ndarray) -> float:
    """The T that minimises the log loss of softmax(logits / T) (Guo et al., 2017)."""
    rows = np.arange(len(y))

    def loss(inverse: np.ndarray) -> tuple[float, np.ndarray]:
        log_q = log_softmax(inverse * logits, axis=1)
        slope = np.sum(np.exp(log_q) * logits, axis=1) - logits[rows, y]
        return -log_q[rows, y].mean(), np.array([slope.mean()])

    return float(1 / minimize(loss, [1.0], jac=True, bounds=[(0.01, 100)], tol=1e-12).x[0])


def _logistic(z: np.ndarray, y: np.ndarray, bounds: list[tuple[float, float]]) -> list[float]:
    """Logistic regression on the logit (Platt, 1999). Bounds keep separable cases finite."""
    observed = np.array([np.mean(y * z), np.mean(y)])
    point = ((z - z.min()) / STEP).astype(np.intp)
    n, total = np.bincount(point), np.bincount(point, weights=z)
    share, z = n[n > 0] / len(y), total[n > 0] / n[n > 0]

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        score = line[0] * z + line[1]
        rate = share * expit(score)
        expected = np.array([np.sum(rate * z), rate.sum()])
        return np.sum(share * np.logaddexp(0, score)) - line @ observed, expected - observed

    return minimize(loss, [1.0, 0.0], jac=True, bounds=bounds, method="TNC", tol=1e-14).x.tolist()

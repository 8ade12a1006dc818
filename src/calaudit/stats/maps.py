"""Maps from a stated probability to a repaired one, and how each is fitted."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, softmax

from .isotonic import corp

METHODS = ("none", "temperature", "platt", "isotonic")
FLOOR = 1e-6  # No repair reads or writes a probability nearer than this to 0 or 1.
Parameters = dict[str, Any]


def clip(p: np.ndarray) -> np.ndarray:
    return np.clip(p, FLOOR, 1 - FLOOR)


def fit(method: str, p: np.ndarray, y: np.ndarray) -> Parameters:
    """Fit one map. With several classes, p has a column for each and y is the class's number."""
    if method == "temperature":
        return {"temperature": _temperature(_logits(p), y.astype(np.intp))}
    if method == "platt":
        slope, intercept = _logistic(logit(clip(p)), y)
        return {"slope": slope, "intercept": intercept}
    if method == "isotonic":
        curve = corp(probability=p, outcome=y)
        return {"stated": curve.probability.tolist(), "repaired": curve.observed.tolist()}
    return {}


def apply(method: str, parameters: Parameters, p: np.ndarray) -> np.ndarray:
    if method == "temperature":
        scaled = softmax(_logits(p) / parameters["temperature"], axis=1)
        return clip(scaled[:, 1]) if p.ndim == 1 else scaled
    if method == "platt":
        return clip(expit(parameters["slope"] * logit(clip(p)) + parameters["intercept"]))
    if method == "isotonic":
        return clip(np.interp(p, parameters["stated"], parameters["repaired"]))
    return p


def _logits(p: np.ndarray) -> np.ndarray:
    return np.log(clip(np.column_stack([1 - p, p]) if p.ndim == 1 else p))


def _temperature(logits: np.ndarray, y: np.ndarray) -> float:
    """The T that minimises the log loss of softmax(logits / T) (Guo et al., 2017)."""
    rows = np.arange(len(y))

    def loss(inverse: np.ndarray) -> tuple[float, np.ndarray]:
        log_q = log_softmax(inverse * logits, axis=1)
        slope = np.sum(np.exp(log_q) * logits, axis=1) - logits[rows, y]
        return -log_q[rows, y].mean(), np.array([slope.mean()])

    return float(1 / minimize(loss, [1.0], jac=True, bounds=[(0.01, 100)], tol=1e-12).x[0])


def _logistic(z: np.ndarray, y: np.ndarray) -> list[float]:
    """Logistic regression on the logit (Platt, 1999). Bounds keep separable cases finite."""

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        score = line[0] * z + line[1]
        residual = expit(score) - y
        slopes = np.array([np.mean(residual * z), residual.mean()])
        return np.mean(np.logaddexp(0, score) - y * score), slopes

    return minimize(loss, [1.0, 0.0], jac=True, bounds=[(-100, 100)] * 2, tol=1e-12).x.tolist()

"""Checks on the arrays that the public statistics take."""

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError


def probabilities(values: ArrayLike, name: str = "probability", ndim: int = 1) -> np.ndarray:
    """Return the values as floats, or refuse the first that is not between 0 and 1."""
    p = _numbers(values, name, ndim).astype(np.float64, copy=False)
    # Floats from +0.0 to 1.0 sort as their bits do, so one pass clears the usual case.
    if p.view(np.uint64).max() > np.float64(1).view(np.uint64):
        _require((p >= 0) & (p <= 1), p, f"{name} must be between 0 and 1")
    return p


def outcomes(values: ArrayLike) -> np.ndarray:
    """Return the values as booleans, or refuse the first that is not 0 or 1."""
    y = _numbers(values, "outcome", 1)
    if y.dtype == bool:
        return y
    if y.dtype.kind == "f" or y.view(f"u{y.itemsize}").max() > 1:
        _require((y == 0) | (y == 1), y, "outcome must be 0 or 1")
    return y.astype(bool)


def forecasts(probability: ArrayLike, outcome: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Check probabilities and their outcomes together."""
    p, y = probabilities(probability), outcomes(outcome)
    same_length(probability=p, outcome=y)
    return p, y


def same_length(**arrays: np.ndarray) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(array)}" for name, array in arrays.items())
        raise InputError(f"The arrays must be equally long, but {lengths}.")


def _numbers(values: ArrayLike, name: str, ndim: int) -> np.ndarray:
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values. Remove those cases first.")
    try:
        array = np.asarray(values)
        if array.dtype == np.float16:  # Its 0.1 is 0.09998, which would fall one bin low.
            distinct, places = np.unique(array, return_inverse=True)
            array = distinct.astype(str).astype(np.float64)[places].reshape(array.shape)
        if array.dtype.kind not in "biuf":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}") from None
    if array.ndim != ndim or array.size == 0:
        shape = "one value" if ndim == 1 else "one row"
        raise InputError(f"{name} must hold {shape} for each case, but has shape {array.shape}.")
    return array


def _require(good: np.ndarray, values: np.ndarray, rule: str) -> None:
    if not good.all():
        where = np.argwhere(~good)[0]
        raise InputError(f"{rule}, but position {where[0]} holds {values[tuple(where)]}.")

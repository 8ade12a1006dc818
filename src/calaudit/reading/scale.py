"""Whether bare numbers run from 0 to 1, or from 0 to 100. It is decided once for all the files."""

import numpy as np

from ..errors import InputError
from .numbers import Numbers
from .rows import Rows

ROUNDING = 1e-6  # A model's arithmetic may overshoot 0 or 1 by this much.


def decide(read: Numbers, rows: Rows, names: list[str]) -> tuple[str | None, str]:
    """The scale of the bare numbers, if there are any, and the reason where it is percent."""
    header, signed = rows.says_percent(names), read.percent.any()
    if not (header or signed or np.any(read.value > 1 + ROUNDING)):
        return "unit", ""
    bare = np.where(read.percent, np.nan, read.value)
    files = [part[~np.isnan(part)] for part in rows.by_file(bare)]
    whole = not np.any(bare % 1 > 0)
    large = any(2 * np.sum(part > 1) > len(part) for part in files)
    fractions = any(0 < part.max(initial=0) <= 1 and np.any(part % 1) for part in files)
    if large and header and not fractions:
        return "percent", "the header says so"
    if large and whole:
        return "percent", "all are whole numbers and most exceed 1"
    if header and np.any(bare > 0):
        # A spreadsheet stores a cell that shows 70% as 0.7, whatever its header says.
        raise _ambiguous(names, "the header says percent, but many numbers are 1 or less")
    if signed and whole and np.any(bare == 1):
        raise _ambiguous(names, "a bare 1 among percentages could be 1% or 100%")
    return "unit" if np.any(bare > 0) else None, ""


def nearest(read: Numbers, stated: np.ndarray, scales: list[str]) -> str:
    """Of these ways to read a rival's bare numbers, the one that is nearest to the forecasts."""
    both = ~read.percent & (read.value > 0) & (stated > 0)
    if not both.any():
        return scales[0]
    value = read.value[both]
    readings = {"unit": value, "percent": value / 100, "odds": 1 / value}
    if value.min() < 1:
        scales = [scale for scale in scales if scale != "odds"]
    return min(scales, key=lambda scale: np.median(abs(np.log(readings[scale] / stated[both]))))


def to_unit(read: Numbers, scale: str | None) -> np.ndarray:
    p = read.value
    if scale == "percent" or read.percent.any():
        p = np.where(read.percent | (scale == "percent"), p / 100, p)
    if np.any(p < 0) or np.any(p > 1):
        inside = p.clip(0, 1)
        p = np.where(abs(p - inside) <= ROUNDING, inside, p)
    return p


def note(names: list[str], reason: str) -> str:
    return f"Bare numbers in {_quoted(names)} were read as percentages, because {reason}."


def _ambiguous(names: list[str], why: str) -> InputError:
    return InputError(f"Column {_quoted(names)}: {why}. Give --scale unit or --scale percent.")


def _quoted(names: list[str]) -> str:
    return ", ".join(map(repr, names))

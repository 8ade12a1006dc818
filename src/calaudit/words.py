"""Numbers and lists as a reader would say them."""

import math
from collections.abc import Iterable


def percent(value: float) -> str:
    """A whole percentage, with a decimal where rounding would claim a certainty."""
    shown = 100 * value
    near_end = min(shown, 100 - shown)
    if 0 < near_end < 0.05:
        return "under 0.1%" if shown < 50 else "over 99.9%"
    return f"{shown:.1f}%" if 0 < near_end < 0.95 else f"{shown:.0f}%"


def span(lower: float, upper: float) -> str:
    return f"{round(100 * lower, 1):g}–{round(100 * upper, 1):g}%"


def points(value: float) -> str:
    """A distance between probabilities, in percentage points."""
    size = abs(100 * value)
    number = f"{size:.1f}" if 0 < size < 0.95 else f"{size:.0f}"
    return f"{number} point{'s' * (number != '1')}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def roughly(number: float) -> str:
    """Rounded up to two figures, and to at least the next ten."""
    step = max(10, 10 ** (len(str(int(number))) - 2))
    return f"{math.ceil(number / step) * step:,}"


def listing(items: Iterable[str], most: int = 8, joined: str = "and") -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f"{', '.join(names[:-1])} {joined} {names[-1]}" if len(names) > 1 else "".join(names)


def figure(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return "n/a"
    return "infinite" if math.isinf(value) else f"{value:z.{digits}f}"

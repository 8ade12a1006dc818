"""`where`: the rows that the audit is about."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import listing
from . import cells
from .event import COMPARISONS
from .plan import AuditPlan, comparison
from .scale import comparable, suggested_scale
from .tables import Fault, Joined
from .times import DAY, times


def inside(joined: Joined, plan: AuditPlan) -> tuple[np.ndarray, str | None]:
    """Say which rows pass every rule, and give the order of dates if that is now known.

    The values that one column must equal are alternatives. A blank is neither more nor less.
    """
    frame, order = joined.frame, plan.dates
    rules = [comparison(rule) for rule in plan.where]
    passed = np.ones(len(frame), dtype=bool)
    for name, sign, value in rules:
        if sign == "!=":
            passed &= ~_equal(frame[name], [value])
        elif sign == "=":
            passed &= _equal(frame[name], [v for n, s, v in rules if (n, s) == (name, "=")])

    for name, sign, value in (rule for rule in rules if rule[1] not in ("=", "!=")):
        if np.isfinite(cells.amount(value)):
            scale = "percent" if joined.says_percent([name]) else None
            if name in plan.split("probability"):
                scale = plan.scale or suggested_scale(cells.numbers(frame[name]), bool(scale))
            measured, limit = comparable(frame[name], value, scale)
            in_percent = scale == "percent" or cells.numbers(frame[name]).percent.any()
            if in_percent and 0 < limit < 1 and not value.endswith("%"):
                raise InputError(
                    f"Column {name} is in percent, so {value} could mean {value}% or "
                    f"{100 * limit:g}%. Write it with a % sign."
                )
        else:
            measured, limit, order = _as_times(frame[name], value, order)
        if len(unreadable := np.flatnonzero(np.isinf(measured) & passed)):
            complaint = f"cannot be compared with {value}\nWrite 1200, 1.2 or 2026-03-01."
            raise joined.refusal([Fault([name], unreadable, complaint)])
        passed &= COMPARISONS[sign](measured, limit)
    return passed, order


def refuse_unknown_labels(joined: Joined, rules: Sequence[str]) -> None:
    """Refuse a rule about a label that no row has, which is most likely mistyped."""
    for name, sign, value in map(comparison, rules):
        if sign in ("=", "!=") and not _equal(joined.frame[name], [value]).any():
            labels = listing(map(repr, cells.labels(joined.frame[name]).categories), most=20)
            raise InputError(
                f"No row has {value!r} in column {name}. It has {labels or 'only blanks'}. "
                "To name several labels, give --where once for each."
            )


def _equal(column: pd.Series, values: list[str]) -> np.ndarray:
    """Say which cells are one of the values. 1.1 takes 1.10 only where the column has no 1.1."""
    codes, text = cells.distinct(column)
    keys = np.array([cells.key(name) for name in text.tolist()], dtype=object)
    nearest = cells.places(values, list(keys))
    return np.isin(keys, keys[nearest[nearest >= 0]])[codes]


def _as_times(
    column: pd.Series, value: str, order: str | None
) -> tuple[np.ndarray, float, str | None]:
    """Read a column and a date together. A date with no time of day takes in its whole day."""
    both = pd.concat([column.astype(cells.TEXT), pd.Series([value], dtype=cells.TEXT)])
    seconds, _, order = times(both.rename(str(column.name)), order)
    if not np.isfinite(seconds[-1]):
        raise InputError(f"--where compares {column.name} with a number or a date, not {value!r}.")
    whole_date = r"[^\W_]+[\W_]+[^\W_]+[\W_]+[^\W_]"  # It has three parts, unlike 2024-01.
    if not re.search(whole_date, value) and both.str.contains(whole_date).any():
        raise InputError(
            f"--where compares {column.name} with {value!r}, which is not one day. "
            "Give a whole date, such as 2024-01-31."
        )
    if ":" not in value:
        seconds = np.floor(seconds / DAY)
    return seconds[:-1], seconds[-1], order

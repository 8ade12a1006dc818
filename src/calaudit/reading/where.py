"""`where`: the rows that the audit is about."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells
from .event import COMPARISONS
from .faults import Fault, refuse
from .numbers import Numbers, amounts
from .plan import AuditPlan
from .rows import Rows
from .times import times

DAY = 24 * 3600


def inside(rows: Rows, plan: AuditPlan) -> tuple[np.ndarray, AuditPlan]:
    """The rows that pass every rule, and the plan with any date order that this settled.

    Values that one column must equal are alternatives. A blank is neither more nor less.
    """
    passed = np.ones(len(rows), dtype=bool)
    for name, sign, value in plan.filters:
        if sign == "!=":
            passed &= ~_equal(rows[name], [value])
        elif sign == "=":
            passed &= _equal(rows[name], [v for n, s, v in plan.filters if (n, s) == (name, sign)])
    for name, sign, value in plan.filters:
        if sign not in ("=", "!="):
            read, limit, plan = _measured(rows[name], value, plan)
            complaint = f"cannot be compared with {value}"
            refuse([Fault([name], read.unreadable & passed, complaint)], rows)
            passed &= COMPARISONS[sign](read.value, limit)
    return passed, plan


def _equal(column: pd.Series, values: list[str]) -> np.ndarray:
    """1.1 takes 1.10 only where the column has no 1.1, just as the two are strata."""
    found = cells.labels(column)
    names = np.array(cells.keys(found.names), dtype=object)
    nearest = cells.places(values, found.names)
    return found.spread(np.isin(names, names[nearest[nearest >= 0]]))


def _measured(column: pd.Series, value: str, plan: AuditPlan) -> tuple[Numbers, float, AuditPlan]:
    """The column and the value that it is compared with, as numbers or else as times."""
    limit = amounts(pd.Series([value])).value[0]
    if np.isfinite(limit):
        return amounts(column, beside=limit), limit, plan
    both = pd.concat([column.astype(cells.TEXT), pd.Series([value], dtype=cells.TEXT)])
    read, order = times(both.rename(str(column.name)), plan.dates)
    if np.isnan(read.value[-1]):
        raise InputError(f"--where compares {column.name} with a number or a date, not {value!r}.")
    seconds = read.value if ":" in value else read.value // DAY  # A date takes in its whole day.
    read = Numbers(seconds[:-1], read.unreadable[:-1], read.percent[:-1])
    return read, seconds[-1], replace(plan, dates=order)

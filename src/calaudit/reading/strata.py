"""Strata: the conditions that the cases fall into, each under one label."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells
from .bands import bands
from .numbers import amounts
from .plan import AuditPlan

MAX_STRATA = 50
ALL, BLANK = "all", "(blank)"


def strata_of(
    labels: Any, name: str = "by", limit: int = MAX_STRATA
) -> tuple[np.ndarray, list[str]]:
    """Each case's stratum number, and the strata's labels, from any array of labels.

    Spellings of one label, such as "dry" and "Dry ", are one stratum under the commonest. Ordered
    categories keep their order, numbers go by size, and blanks come last.
    """
    column = labels if isinstance(labels, cells.Labels) else cells.labels(_series(labels))
    spellings: dict[str, list[int]] = {}
    present = column.present()
    for place in np.flatnonzero(present).tolist():
        spellings.setdefault(cells.key(column.names[place]) or BLANK, []).append(place)
        if len(spellings) > limit:
            raise _too_many(name, int(present.sum()), limit)

    order = list(spellings) if column.ordered else sorted(spellings, key=_natural)
    stratum = np.zeros(len(column.names), dtype=np.min_scalar_type(-limit))
    for number, key in enumerate(order):
        stratum[spellings[key]] = number
    if len(spellings) < present.sum():
        counts = column.counts()
        for places in spellings.values():
            places.sort(key=lambda p: (counts[p], -len(column.names[p]), column.names[p]))
    found = [column.names[spellings[key][-1]] or BLANK for key in order]
    if found == column.names[:-1] and not present[-1]:  # They are in order as they stand.
        return column.codes.astype(stratum.dtype, copy=False), found
    return column.spread(stratum), found


def stratify(
    conditions: Mapping[str, cells.Labels], n: int, limit: int = MAX_STRATA
) -> tuple[np.ndarray, list[str]]:
    """The strata of several conditions: each combination that occurs. With none there is one."""
    if not conditions:
        return np.zeros(n, dtype=np.int8), [ALL]
    (stratum, labels), *others = (strata_of(c, name, limit) for name, c in conditions.items())
    parts = [[label] for label in labels]
    for level, names in others:
        stratum, present = pd.factorize(stratum.astype(np.int32) * len(names) + level, sort=True)
        if len(present) > limit:
            raise _too_many(" and ".join(conditions), len(present), limit)
        parts = [[*parts[c // len(names)], names[c % len(names)]] for c in present]
        stratum = stratum.astype(level.dtype)
    return stratum, [_combined(levels) for levels in parts]


def condition(column: pd.Series, name: str, plan: AuditPlan) -> cells.Labels:
    """A condition's labels: its cells, or the bands that the plan cuts them into."""
    if not (cuts := plan.cuts_of(name)):
        return cells.labels(column)
    read = amounts(column, beside=cuts[-1])
    banded = bands(read.value, cuts)
    if read.unreadable.any():  # These can only be the labels of bands.
        labels = cells.labels(column[read.unreadable])
        places = cells.places(labels.names, banded.names)
        banded.codes[read.unreadable] = labels.spread(places)
    return banded


def known_strata(by: Any, plan: AuditPlan, labels: Sequence[str]) -> np.ndarray:
    """Each new case's place among the labels of stored strata, or -1 where it has none.

    With several conditions, `by` holds labels such as "wet / 2", or a row of values for each case.
    """
    if np.ndim(by) == 2:
        frame = by if isinstance(by, pd.DataFrame) else pd.DataFrame(np.asarray(by, dtype=object))
        if frame.shape[1] != len(plan.by):
            raise InputError(f"by must hold a value of {' and '.join(plan.by)} for each case.")
        frame = frame if set(frame) == set(plan.by) else frame.set_axis(plan.by, axis=1)
        conditions = {name: condition(frame[name], name, plan) for name in plan.by}
    else:
        name = " / ".join(plan.by)
        conditions = {name: condition(_series(by), name, plan)}
    stratum, found = stratify(conditions, len(by), limit=len(by) + 1)
    return cells.places(found, labels)[stratum]


def _series(labels: Any) -> pd.Series:
    if hasattr(labels, "to_arrow"):  # polars
        labels = labels.to_arrow().to_pandas()
    try:
        column = labels if isinstance(labels, pd.Series) else pd.Series(labels, copy=False)
        if isinstance(labels, str) or len(column) != len(labels):
            raise ValueError
    except (TypeError, ValueError):
        raise InputError("by must hold one label for each case.") from None
    return column


def _natural(key: str) -> tuple[bool, float, list[str | int]]:
    """Numbers go by size, week 2 comes before week 10, and the blank level comes last."""
    value, parts = cells.value_of(key), re.split(r"([0-9]{1,18})", key)
    size = math.inf if math.isnan(value) else value
    return key == BLANK, size, [int(part) if i % 2 else part for i, part in enumerate(parts)]


def _combined(levels: list[str]) -> str:
    """A level that holds a slash is quoted, so that no two combinations share a label."""
    if len(levels) == 1:
        return levels[0]
    return " / ".join(f'"{level}"' if "/" in level else level for level in levels)


def _too_many(name: str, count: int, limit: int) -> InputError:
    return InputError(
        f"Splitting by {name} gives {count:,} levels, and the limit is {limit:,}. "
        "Group them into a few that each hold many cases."
    )

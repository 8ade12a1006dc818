"""Strata: the conditions that the cases fall into. A numeric condition is first cut into bands."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells
from .plan import AuditPlan

MAX_STRATA = 50
ALL, BLANK = "all", "(blank)"
# A numeric condition is cut if it has too many values, or has more than a few and they are thin.
FEW_VALUES, THIN = 20, 30
MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"


def strata_of(
    labels: Any, name: str = "by", limit: int = MAX_STRATA
) -> tuple[np.ndarray, list[str]]:
    """Give each case's stratum number, and the strata's labels, from any array of labels.

    Spellings of one label, such as "dry" and "Dry ", are one stratum under the commonest. Ordered
    categories keep their order, numbers go by size, and blanks come last.
    """
    column = _series(labels)
    codes, text = cells.distinct(column)
    present = _present(codes, len(text))
    spellings: dict[str, list[int]] = {}
    names = text.tolist()
    for code in np.flatnonzero(present).tolist():
        spellings.setdefault(cells.key(names[code]) or BLANK, []).append(code)
        if len(spellings) > limit:
            raise _too_many(name, int(present.sum()), limit)

    ordered = getattr(column.dtype, "ordered", False)
    order = list(spellings) if ordered else _in_order(list(spellings))
    stratum = np.zeros(len(names), dtype=np.min_scalar_type(-limit))
    for number, key in enumerate(order):
        stratum[spellings[key]] = number
    if len(spellings) < present.sum():
        counts = np.bincount(codes[codes >= 0], minlength=len(names))
        for alike in spellings.values():
            alike.sort(key=lambda code: (counts[code], -len(names[code]), names[code]))
    found = [names[spellings[key][-1]] or BLANK for key in order]
    if found == names[:-1] and not present[-1]:  # The codes are the strata as they stand.
        return codes.astype(stratum.dtype, copy=False), found
    return stratum[codes], found


def stratify(
    conditions: Mapping[str, Any], n: int, limit: int = MAX_STRATA
) -> tuple[np.ndarray, list[str]]:
    """Make a stratum of each combination of conditions that occurs. With none, there is one."""
    if not conditions:
        return np.zeros(n, dtype=np.int8), [ALL]
    (stratum, labels), *others = (strata_of(c, name, limit) for name, c in conditions.items())
    parts = [[label] for label in labels]
    for level, names in others:
        stratum, present = pd.factorize(stratum.astype(np.int64) * len(names) + level, sort=True)
        if len(present) > limit:
            raise _too_many(" and ".join(conditions), len(present), limit)
        parts = [[*parts[c // len(names)], names[c % len(names)]] for c in present]
        stratum = stratum.astype(level.dtype)
    return stratum, [_combined(levels) for levels in parts]


def refuse_if_like_an_id(column: pd.Series, name: str) -> None:
    """Refuse a condition whose first rows nearly all differ, before millions of labels are read."""
    first = column.iloc[:10_000].astype(cells.TEXT)
    if first.nunique() > 20 * MAX_STRATA:
        raise _too_many(name, f"over {20 * MAX_STRATA:,}", MAX_STRATA)


def banded(column: pd.Series, cuts: Sequence[float]) -> pd.Categorical:
    """Label each number with its band, which holds its lower end. Any other cell keeps its text."""
    ends = [cells.as_text(float(cut)) for cut in cuts]
    between = [f"{lower} to under {upper}" for lower, upper in pairwise(ends)]
    names = [f"under {ends[0]}", *between, f"{ends[-1]} and over"]
    value = cells.amounts(column, beside=cuts[-1]).value
    codes = np.where(np.isnan(value), -1, np.searchsorted(cuts, value, side="right"))
    other_codes, others = cells.distinct(column[np.isinf(value)])
    codes[np.isinf(value)] = len(names) + other_codes
    return cells.categorical(codes, [*names, *others], ordered=True)


def choose_cuts(column: pd.Series) -> list[float]:
    """Give rounded quartiles, for a numeric column that has too many values to be strata."""
    if isinstance(column.array, pd.Categorical) and len(column.array.categories) <= FEW_VALUES:
        return []
    if column.empty or column.dtype.kind == "M":
        return []
    if np.isinf(cells.numbers(column.iloc[:200]).value).mean() > 0.1:
        return []
    read = cells.amounts(column).value
    value = read[np.isfinite(read)]
    distinct = pd.unique(value)
    thin = len(distinct) > FEW_VALUES and len(value) < THIN * len(distinct)
    if np.isinf(read).mean() > 0.1 or not (thin or len(distinct) > MAX_STRATA):
        return []
    quartiles = np.quantile(value, [0.25, 0.5, 0.75])
    if quartiles[0] == quartiles[2]:  # Most are one value, as with rainfall.
        quartiles = np.quantile(distinct, [0.25, 0.5, 0.75])
    decimals = 1 - int(np.floor(np.log10(quartiles[2] - quartiles[0])))
    if not np.any(value % 1):
        decimals = min(decimals, 0)
    cuts = {round(float(quartile), decimals) + 0.0 for quartile in quartiles}
    return sorted(cut for cut in cuts if cut > value.min()) or [float(quartiles[2])]


def known_strata(by: Any, plan: AuditPlan, labels: Sequence[str]) -> np.ndarray:
    """Find each new case's place among the labels of stored strata, or -1 where it has none.

    With several conditions, `by` holds labels such as "wet / 2", or a row of values for each case.
    A number is put into its band, at the plan's cuts.
    """
    if np.ndim(by) == 2:
        frame = by if isinstance(by, pd.DataFrame) else pd.DataFrame(np.asarray(by, dtype=object))
        if frame.shape[1] != len(plan.by):
            raise InputError(f"by must hold a value of {' and '.join(plan.by)} for each case.")
        frame = frame if set(frame) == set(plan.by) else frame.set_axis(plan.by, axis=1)
        columns = {name: frame[name] for name in plan.by}
    else:
        columns = {" / ".join(plan.by): _series(by)}
    conditions = {
        name: banded(column, plan.cuts_of(name)) if plan.cuts_of(name) else column
        for name, column in columns.items()
    }
    stratum, found = stratify(conditions, len(by), limit=len(by) + 1)
    return cells.places(found, labels)[stratum]


def _series(labels: Any) -> pd.Series:
    if hasattr(labels, "to_pandas"):  # polars
        labels = labels.to_pandas()
    try:
        column = labels if isinstance(labels, pd.Series) else pd.Series(labels, copy=False)
        if isinstance(labels, str) or len(column) != len(labels):
            raise ValueError
    except (TypeError, ValueError):
        raise InputError("by must hold one label for each case.") from None
    return column


def _present(codes: np.ndarray, count: int) -> np.ndarray:
    """Say which of the codes occur. The first rows usually show them all."""
    present = np.zeros(count, dtype=bool)
    present[codes[:10_000]] = True
    if not present[:-1].all() or codes.min(initial=0) < 0:
        present[codes] = True
    return present


def _in_order(keys: list[str]) -> list[str]:
    """Sort the keys of labels. Months and weekdays, whole or cut short, have their own order."""
    for calendar in (MONTHS.split(), WEEKDAYS.split()):
        place = {name[:end]: n for n, name in enumerate(calendar) for end in range(3, 10)}
        if all(key in place or key == BLANK for key in keys):
            return sorted(keys, key=lambda key: place.get(key, len(calendar)))
    return sorted(keys, key=_natural_order)


def _natural_order(key: str) -> tuple[bool, float, list[str | int]]:
    """Sort numbers by size, week 2 before week 10, and the blank level last."""
    value, parts = cells.value_of(key), re.split(r"([0-9]{1,18})", key)
    size = math.inf if math.isnan(value) else value
    return key == BLANK, size, [int(part) if i % 2 else part for i, part in enumerate(parts)]


def _combined(levels: list[str]) -> str:
    """Join levels into one label. One that holds a slash is quoted, so that no two labels clash."""
    if len(levels) == 1:
        return levels[0]
    return " / ".join(f'"{level}"' if "/" in level else level for level in levels)


def _too_many(name: str, count: int | str, limit: int) -> InputError:
    return InputError(
        f"Splitting by {name} gives {count} levels, and the limit is {limit:,}. "
        "Group them into a few that each hold many cases."
    )

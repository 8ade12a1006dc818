"""Noticing repeats: rows that are updates of one question, and so are not independent cases.

A column is taken to name the questions if it passes two tests:

1. The rows of a group share their outcome, far more often than luck would give.
2. The forecasts in a group are alike.

A column that is only known afterwards, such as a score or a profit, passes the first test but not
the second. A column whose name says that it names the cases needs only the first.
"""

import re
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from . import cells
from .header import name_key

# Luck must be expected to give this many disagreements, and this many more for each that is seen.
BY_LUCK, FOR_EACH_SEEN = 5, 10
BY_LUCK_IF_NAMED = 1  # A column that is named "question" needs less to convince us.
ALIKE, FEW_GROUPS = 0.2, 3
NAMES_A_CASE = re.compile(r"(?<![a-z])(question|id|case|claim|game|match|race|market|patient)$")
# The search is bounded: the first rows, some rows from anywhere, and a few columns in combination.
FIRST_ROWS, OTHER_ROWS, COMBINED_COLUMNS = 10_000, 30_000, 10


def notice_repeats(
    columns: pd.DataFrame, probability: np.ndarray, outcome: np.ndarray
) -> list[str]:
    """Name the fewest columns, up to three, that mark repeats. Give none if the rows have none."""
    rows = np.arange(min(len(outcome), FIRST_ROWS + OTHER_ROWS))
    if len(rows) < len(outcome):
        anywhere = np.random.default_rng(0).integers(len(outcome), size=OTHER_ROWS)
        rows = np.union1d(rows[:FIRST_ROWS], anywhere)
    sample, p, y = columns.iloc[rows], probability[rows], outcome[rows].astype(np.intp)
    chances = p if p.ndim == 2 else np.column_stack([1 - p, p])  # A column for each outcome.
    labels = _label_columns(sample)

    known_afterwards: list[set[str]] = []
    for size in (1, 2, 3):
        found = {}
        for names in combinations(list(labels)[: None if size == 1 else COMBINED_COLUMNS], size):
            if any(others <= set(names) for others in known_afterwards):
                continue
            group = cells.group_numbers([labels[name] for name in names])
            by_luck = BY_LUCK_IF_NAMED if all(map(_names_a_case, names)) else BY_LUCK
            if not shares_outcomes(group, chances, y, by_luck):
                continue
            if _are_questions(sample[list(names)], group, chances, y):
                found[names] = group.max()
            else:
                known_afterwards.append(set(names))
        if found:
            return list(min(found, key=lambda names: found[names]))  # The coarsest groups.
    return []


def shares_outcomes(group: np.ndarray, chances: np.ndarray, y: np.ndarray, by_luck: int) -> bool:
    """Apply the first test, by comparing each row's outcome with that of its group's last row.

    Independent rows agree by luck where one outcome is common, and also where the forecasts are
    nearly certain. So luck is reckoned in both ways, and the smaller figure is taken.
    """
    last = np.zeros(group.max() + 1, dtype=np.intp)
    last[group] = np.arange(len(group))
    rows = np.flatnonzero(last[group] != np.arange(len(group)))
    partners = last[group[rows]]
    seen = np.sum(y[rows] != y[partners])
    by_base_rate = len(rows) * (1 - np.sum((np.bincount(y) / len(y)) ** 2))
    needed = by_luck + FOR_EACH_SEEN * seen
    return (
        by_base_rate >= needed
        and np.sum(1 - np.sum(chances[rows] * chances[partners], 1)) >= needed
    )


def alikeness(group: np.ndarray, forecast: np.ndarray, y: np.ndarray) -> float:
    """Measure the second test: 1 - (variance within groups / variance of all), at its lowest.

    It is taken among the cases of each outcome in turn, because forecasts that are any good are
    alike in any group that shares an outcome.

    If only one question in ten came true, its forecasts have no others to be told apart from. So an
    outcome with very few groups is passed over, if those are no larger than the other outcome's
    groups, and are tight beside its forecasts. The lost bets in a column of profits are neither.
    """
    sides = []
    for _, cases in pd.DataFrame({"group": group, "forecast": forecast}).groupby(y):
        groups = cases.group.nunique()
        if len(cases) > groups:
            deviation = cases.forecast - cases.groupby("group").forecast.transform("mean")
            within = (deviation**2).sum() / (len(cases) - groups)
            sides.append(_Side(groups, len(cases) / groups, within, cases.forecast.var()))
    fullest = max(sides)

    found = []
    for side in sides:
        small_and_tight = side.size <= 1.5 * fullest.size and side.within <= fullest.overall / 2
        if not (side.groups <= FEW_GROUPS < fullest.groups and small_and_tight):
            found.append(1 - side.within / side.overall if side.overall > 1e-12 else 0)
    return min(found)


class _Side(NamedTuple):
    """The cases that have one outcome."""

    groups: int
    size: float  # The mean number of rows in a group.
    within: float  # The variance of the forecasts within a group.
    overall: float


def _are_questions(
    columns: pd.DataFrame, group: np.ndarray, chances: np.ndarray, y: np.ndarray
) -> bool:
    """Say whether groups that share their outcomes are questions, not the result in disguise."""
    if group.max() < len(np.unique(y)):  # There is one group for each outcome.
        return False
    if all(_names_a_case(str(name)) for name in columns):
        return True
    for one, other in combinations(columns, 2):  # A pick and a winner, whose match is the outcome.
        same = (columns[one].astype(cells.TEXT) == columns[other].astype(cells.TEXT)).to_numpy(bool)
        if same.any() and len(np.unique(y[same])) == 1:
            return False
    # Points that are worked out from the forecast and the outcome make two groups of each forecast.
    stated, distinct = pd.factorize(chances[:, 0])
    if np.array_equal(group, cells.group_numbers([stated, y])) and group.max() >= 1.5 * len(
        distinct
    ):
        return False
    return alikeness(group, chances[np.arange(len(y)), y], y) >= ALIKE


def _label_columns(sample: pd.DataFrame) -> dict[str, np.ndarray]:
    """Number the values of each column that has repeats and is no measurement. Names go first."""
    found, numeric = {}, {}
    for name in sample:
        first = cells.numbers(sample[name].iloc[:200]).value
        numeric[name] = not np.isinf(first).any()
        if numeric[name] and np.any(first % 1 > 0) and not _names_a_case(str(name)):
            continue
        identity = cells.identities(sample[name])
        if 1 < len(pd.unique(identity)) < len(identity):
            found[str(name)] = identity
    return dict(sorted(found.items(), key=lambda c: (not _names_a_case(c[0]), numeric[c[0]])))


def _names_a_case(name: str) -> bool:
    return bool(NAMES_A_CASE.search(name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))

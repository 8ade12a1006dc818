"""Clusters: rows that hang together, such as the updates of one question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from . import cells
from .header import name_key
from .numbers import numbers

# Repeats are noticed where this many groups repeat, hold this share of the rows, and agree.
MIN_GROUPS, MIN_SHARE, AGREEING = 20, 0.3, 0.97
# The search is bounded: some first rows, some rows from anywhere, and the first label columns.
FIRST_ROWS, OTHER_ROWS, MAX_COLUMNS = 10_000, 30_000, 10
NAMING = re.compile(
    r"id$|(?<![a-z])(no|number|question|q|case|event|race|game|match|patient|station"
    r"|date|year|season|month|week|round|day|yyyy|mm|dd)(?![a-z])"
)
SCORE = r"\D{0,2}\d{1,3} ?[-–:] ?\d{1,3}"


@dataclass(frozen=True)
class Dependence:
    """The columns by which rows hang together, and how many clusters they make."""

    columns: list[str]
    clusters: int
    declared: bool  # Named in the plan, and not merely noticed.


def group_numbers(codes: Sequence[np.ndarray]) -> np.ndarray:
    """Number the combinations of labels from 0. A row with only blanks (-1) stands alone."""
    group = codes[0].astype(np.int64) + 1
    for more in codes[1:]:
        blank = (group == 0) & (more < 0)
        group = pd.factorize(group * (int(more.max(initial=0)) + 2) + more)[0] + 1
        group[blank] = 0
    return pd.factorize(np.where(group == 0, -1 - np.arange(len(group)), group))[0]


def notice(columns: pd.DataFrame, outcome: np.ndarray) -> tuple[list[str], np.ndarray] | None:
    """The fewest columns whose repeated values share one outcome, and each row's group.

    Of equally few columns, those that make the coarsest groups are taken.
    """
    if columns.empty:
        return None
    sample = np.arange(min(len(outcome), FIRST_ROWS + OTHER_ROWS))
    if len(sample) < len(outcome):
        anywhere = np.random.default_rng(0).integers(len(outcome), size=OTHER_ROWS)
        sample = np.union1d(sample[:FIRST_ROWS], anywhere)
    y = outcome[sample].astype(np.intp)
    found = _label_columns(columns.iloc[sample], y)
    for size in (1, 2, 3):
        likely = {}
        for chosen in combinations(found, size):
            if size == 1 or _combine(chosen, y):
                group = group_numbers([label.codes for label in chosen])
                if _one_outcome_each(group, y):
                    likely[tuple(label.name for label in chosen)] = group.max()
        for names in sorted(likely, key=lambda names: likely[names])[:3]:
            group = group_numbers([cells.identities(columns[name]) for name in names])
            repeated = np.bincount(group)[group] > 1
            if repeated.mean() > MIN_SHARE and _one_outcome_each(group, outcome):
                return list(names), group
    return None


@dataclass(frozen=True)
class _Label:
    """A column that may name the cases, as it is in the sample."""

    name: str
    text: pd.Series
    codes: np.ndarray
    combines: bool  # Two numbers, such as goals for and against, may only spell out the result.


def _label_columns(sample: pd.DataFrame, y: np.ndarray) -> list[_Label]:
    """The columns of text, dates or whole numbers that repeat, and do not give the outcome away."""
    found = []
    for name, column in sample.items():
        first = numbers(column.iloc[:200])
        numeric = column.dtype.kind != "M" and not first.unreadable.any()
        if numeric and np.any(first.value % 1 > 0):
            continue
        codes = cells.identities(column)
        distinct = len(np.unique(codes))
        if not 1 < distinct < len(codes):
            continue
        if distinct < MIN_GROUPS and not _mixed(codes + 1, y).any():
            continue
        if numeric and _orders_the_outcomes(numbers(column).value, y):
            continue
        text = column.astype(cells.TEXT)
        if text.iloc[:200].str.fullmatch(SCORE).mean() <= 0.5:
            named = bool(NAMING.search(name_key(name)))
            found.append(_Label(str(name), text, codes, combines=named or not numeric))
    return sorted(found, key=lambda label: not label.combines)[:MAX_COLUMNS]


def _orders_the_outcomes(value: np.ndarray, y: np.ndarray) -> bool:
    """A winning margin or a finishing position sorts the rows by outcome. A name does not."""
    changes = np.count_nonzero(np.diff(y[np.lexsort((y, value))]))
    return bool(changes < len(np.unique(y)))


def _combine(chosen: Sequence[_Label], y: np.ndarray) -> bool:
    """Columns do not name a case if the outcome is whether two match, as a pick and a winner do."""
    if not all(label.combines for label in chosen):
        return False
    for one, other in combinations(chosen, 2):
        same = (one.text == other.text).to_numpy(bool)
        if same.any() and not _mixed(same.astype(np.intp), y)[1]:
            return False
    return True


def _mixed(group: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Which groups hold more than one outcome?"""
    one = np.zeros(group.max() + 1, dtype=y.dtype)
    one[group] = y
    return np.bincount(group, weights=y != one[group]) > 0


def _one_outcome_each(group: np.ndarray, y: np.ndarray) -> bool:
    sizes = np.bincount(group)
    sizes = sizes[sizes > 1]
    mixed = _mixed(group, y).sum()
    if len(sizes) < MIN_GROUPS or mixed > (1 - AGREEING) * len(sizes):
        return False
    # Where an event is rare, groups agree by luck. So far more must be mixed if rows are shuffled.
    shares = np.bincount(y) / len(y)
    size, groups = np.unique(sizes, return_counts=True)
    by_luck = groups @ (1 - np.sum(shares ** size[:, np.newaxis], axis=1))
    return bool(by_luck > 7 + 5 * mixed)

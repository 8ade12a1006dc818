"""Strata: the conditions that the cases fall into, each under one label."""

import re

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells

MAX_STRATA = 50
ALL, BLANK = "all", "(blank)"


def stratify(conditions: list[tuple[str, pd.Categorical]], n: int) -> tuple[np.ndarray, list[str]]:
    """Each case's stratum number, and the strata's labels. Several conditions are combined."""
    stratum, labels = np.zeros(n, dtype=np.int8), [ALL]
    for number, (name, column) in enumerate(conditions):
        level, names = _levels(name, column)
        if number == 0:
            stratum, labels = level, names
            continue
        combined = stratum.astype(np.int16) * len(names) + level
        present = np.flatnonzero(np.bincount(combined))
        _check_count(" and ".join(name for name, _ in conditions[: number + 1]), len(present))
        stratum = np.searchsorted(present, combined).astype(np.int8)
        # A level that holds a slash is quoted, so that no two combinations share a label.
        names = [_quoted(level) for level in names]
        labels = [_quoted(label) for label in labels] if number == 1 else labels
        labels = [f"{labels[c // len(names)]} / {names[c % len(names)]}" for c in present]
    return stratum, labels


def _levels(name: str, column: pd.Categorical) -> tuple[np.ndarray, list[str]]:
    """Merge the spellings of each level under the commonest one, and put the levels in order."""
    counts = np.bincount(column.codes, minlength=len(column.categories))
    spellings = pd.DataFrame({"text": column.categories, "key": cells.keys(column), "n": counts})
    spellings.loc[spellings["key"] == "", ["text", "key"]] = BLANK
    used = spellings[counts > 0]
    _check_count(name, used["key"].nunique())
    ranked = used.assign(brevity=-used["text"].str.len()).sort_values(["n", "brevity", "text"])
    best = ranked.groupby("key")["text"].last()
    order = sorted(best.index, key=_natural)
    level = pd.Index(order).get_indexer(spellings["key"]).astype(np.int8)
    return level[column.codes], best[order].tolist()


def _natural(key: str) -> tuple[bool, list[str | int]]:
    """Week 2 comes before week 10, and the blank level comes last."""
    parts = re.split(r"([0-9]{1,18})", key)
    return key == BLANK, [int(part) if i % 2 else part for i, part in enumerate(parts)]


def _quoted(label: str) -> str:
    return f'"{label}"' if "/" in label else label


def _check_count(name: str, count: int) -> None:
    if count > MAX_STRATA:
        raise InputError(
            f"Splitting by {name} gives {count:,} levels, and the limit is {MAX_STRATA}. "
            "Group them into a few that each hold many cases."
        )

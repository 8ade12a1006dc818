"""Which of the checked rows become cases. Every other row is counted under a named reason."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells, event
from .event import UNKNOWN, UNRESOLVED, VOID
from .formats import MAX_ROWS
from .parsing import Parsed
from .strata import strata_of, stratify


class NothingResolved(InputError):
    """No row has both a probability and an outcome."""


def select(parsed: Parsed) -> tuple[pd.DataFrame, np.ndarray]:
    """Make the tidy table of cases, and say of each row read whether its outcome is still to come.

    The rows that are left out are counted in `parsed.excluded`.
    """
    plan, table = parsed.plan, parsed.table
    probability, conditions = parsed.probabilities(), parsed.conditions()
    time = next((table[name].to_numpy() for name in plan.parsed_names("time").values()), None)
    outcome = event.outcomes(table, plan)

    unstated = np.isnan(probability).any(axis=1) if plan.classes else np.isnan(probability)
    reasons = {"no odds" if plan.odds else "no probability": unstated}
    if plan.keep and len(table):
        outcome, reasons["repeat of a case"] = _keep_one(parsed, outcome, ~unstated, time)
    reasons |= {"unresolved": outcome == UNRESOLVED, "void": outcome == VOID}
    if plan.count:
        reasons["a count of 0"] = table[plan.count].to_numpy() == 0
    used = np.ones(len(table), dtype=bool)
    for reason, chosen in reasons.items():  # A row is counted under the first reason that it has.
        parsed.count_excluded(chosen & used, reason)
        used &= ~chosen
    if not used.any():
        why = ", ".join(f"{count:,} {reason}" for reason, count in parsed.excluded.items())
        raise NothingResolved(
            f"There is no resolved case to audit. The rows are: {why or 'empty'}."
        )
    unresolved = np.zeros(len(parsed.joined.frame), dtype=bool)
    unresolved[table.index[reasons["unresolved"]]] = True

    rows: Any = slice(None) if used.all() else np.flatnonzero(used)
    if not plan.count:
        happened = outcome[rows]
    else:
        rows, happened = _one_row_for_each_case(parsed, used, outcome, probability)
    parsed.notes += _unnamed_failures(parsed, outcome, happened)

    columns = _by_class("probability", probability[rows], plan.split("classes"))
    columns["outcome"] = happened.astype(bool)
    if plan.classes:
        columns["outcome"] = _labelled(happened, plan.split("classes"))
    by = {name: conditions[name][rows] for name in plan.by}
    columns["stratum"] = _labelled(*stratify(by, len(happened)))
    for name in plan.each:
        columns[f"each {name}"] = _labelled(*strata_of(conditions[name][rows], name))
    if time is not None:
        columns["time"] = time[rows]
    if plan.rival:
        reference = parsed.probabilities("reference")
        columns |= _by_class("reference", reference[rows], plan.split("classes"))
    return pd.DataFrame(columns, table.index[rows].rename("row"), copy=False), unresolved


def _by_class(name: str, values: np.ndarray, classes: list[str]) -> dict[str, Any]:
    if not classes:
        return {name: values}
    return {f"{name} {label}": values[:, number] for number, label in enumerate(classes)}


def _labelled(stratum: Any, labels: list[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(stratum, pd.Index(labels, dtype=object), validate=False)


def _keep_one(
    parsed: Parsed, outcome: np.ndarray, stated: np.ndarray, time: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Give each row its case's outcome, and say which rows an earlier or later one displaces.

    An outcome counts on whichever of the case's rows it was typed. If a case's strata differ in
    outcome, as the two sides of a match do, it is shared within a stratum only.
    """
    plan, table = parsed.plan, parsed.table
    case = cells.group_numbers([pd.factorize(table[name])[0] for name in plan.id])
    strata = [strata_of(labels, name)[0] for name, labels in parsed.conditions().items()]
    place = cells.group_numbers([case, *strata])

    def first_of(rows: np.ndarray) -> str:
        return repr(" / ".join(cells.tidy(table[name].iloc[rows.argmax()]) for name in plan.id))

    known = pd.Series(outcome).where(outcome != UNRESOLVED)
    for group in (case, place):
        shared = known.groupby(group).transform("first")
        differs = (known.notna() & (known != shared)).to_numpy()
        if not differs.any():
            break
    else:
        raise InputError(
            f"The rows of case {first_of(differs)} differ in outcome. If another column tells "
            "them apart, such as the option of a question, give it as a second --id."
        )

    order = np.flatnonzero(stated)
    if time is not None:
        undated = stated & np.isnan(time) & (np.bincount(place, weights=stated)[place] > 1)
        if undated.any():
            raise InputError(
                f"The case {first_of(undated)} has a forecast with no {plan.time}, "
                f"so its {plan.keep} one cannot be found."
            )
        order = order[np.argsort(time[order], kind="stable")]
    displaced = np.zeros(len(table), dtype=bool)
    displaced[order] = pd.Index(place[order]).duplicated(
        "first" if plan.keep == "first" else "last"
    )
    return shared.fillna(UNRESOLVED).to_numpy(outcome.dtype), displaced


def _one_row_for_each_case(
    parsed: Parsed, used: np.ndarray, outcome: np.ndarray, probability: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Repeat each used row as often as its count says, and give each of those cases its outcome."""
    plan, table = parsed.plan, parsed.table
    size = np.where(used, table[plan.count], 0)
    if size.sum() > MAX_ROWS:
        raise InputError(f"The counts add up to {size.sum():,.0f}. The limit is {MAX_ROWS:,}.")
    size = size.astype(np.int64)
    row = np.repeat(np.arange(len(size)), size)
    if not plan.counts_events:
        return row, outcome[row]

    happened = event.numbers_happened(table, plan).astype(np.int64)
    ones = np.sum(cells.numbers(table[plan.outcome]).value == 1)
    in_two_rows = np.intersect1d(probability[outcome == 0], probability[outcome == 1]).size
    far_too_many = happened[used].sum() > 5 * max(np.nansum(size * probability), ones)
    if ones and far_too_many and not (in_two_rows or np.any(outcome == UNKNOWN)):
        raise InputError(
            f"In column {plan.outcome}, a 1 could mean that one case happened, or all of the "
            "row's. For all, give --success 1. For one, give that case a row of its own."
        )
    # Events are spread evenly through a row's cases, so that their order shows no drift.
    place = np.arange(len(row)) - (np.cumsum(size) - size)[row]
    return row, place * happened[row] % size[row] < happened[row]


def _unnamed_failures(parsed: Parsed, outcome: np.ndarray, happened: np.ndarray) -> list[str]:
    """Note the labels that fail only by not being the success. Refuse an audit with no other."""
    plan = parsed.plan
    if plan.classes or not event.others_fail(parsed.table[plan.outcome], plan):
        return []
    labels = parsed.table[plan.outcome][outcome == 0].dropna().unique()
    failures = sorted({cells.key(label) for label in labels})
    listed = ", ".join(failures[:20]) + (", ..." if len(failures) > 20 else "")
    note = f"Every outcome other than {plan.success} counted as a failure: {listed}."
    if not happened.any() and parsed.earlier is None:
        raise InputError(
            f"No outcome is {plan.success!r}. {note} If they all are, name them with --failure."
        )
    return [note] if failures else []

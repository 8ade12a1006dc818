"""Cases: the rows that the audit uses. Every other row is counted under a named reason."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells
from .clusters import Dependence, group_numbers, notice
from .columns import Columns
from .counts import case_count, expand
from .event import UNKNOWN, UNRESOLVED, VOID, implied_failures
from .numbers import numbers
from .plan import AuditPlan
from .repeats import repeats, shared_outcome
from .rows import Rows, join, read_tables
from .strata import strata_of, stratify
from .tables import Origin, Source
from .where import inside


class NothingResolved(InputError):
    """No row has both a probability and an outcome."""


@dataclass(frozen=True)
class Cases:
    """With classes, the probabilities have a column for each, and the outcome is a number."""

    probability: np.ndarray
    outcome: np.ndarray
    stratum: np.ndarray
    labels: list[str]
    time: np.ndarray | None
    reference: np.ndarray | None
    row: pd.Index  # Each case's row among all those read, counted from 0.
    unresolved: np.ndarray  # For each row read: is its outcome still to come?
    checksums: list[int]  # Of the first rows read, so that they can be known again.
    excluded: dict[str, int]
    origins: list[Origin]
    notes: list[str]
    plan: AuditPlan  # With what was decided from the data written in, for reading a later file.
    cluster: np.ndarray | None = None  # Each case's cluster, numbered from 0 with no gaps.
    dependence: Dependence | None = None
    # For each condition that is examined by itself: each case's stratum, and the labels.
    each: dict[str, tuple[np.ndarray, list[str]]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.outcome)


def read_cases(sources: Source | Sequence[Source], plan: AuditPlan) -> Cases:
    cases = cases_of(join(read_tables(sources, plan), plan, plan.columns), plan, may_cut=True)
    if implied_failures(plan) and not cases.outcome.any():
        raise InputError(
            f"No outcome is {plan.success!r}. {cases.notes[-1]} "
            "If they are all failures, name them with --failure."
        )
    return cases


def cases_of(rows: Rows, plan: AuditPlan, may_cut: bool) -> Cases:
    excluded: Counter[str] = Counter()
    unresolved = np.zeros(len(rows), dtype=bool)
    unstated = "no odds" if plan.odds else "no probability"

    def exclude(reasons: dict[str, np.ndarray]) -> np.ndarray:
        """Count each row under the first reason that it has, and return those that have none."""
        used = np.ones(len(rows), dtype=bool)
        for reason, chosen in reasons.items():
            if chosen.any():
                excluded[reason] += case_count(rows.frame, plan, chosen & used)
                used &= ~chosen
        if not used.any():
            why = ", ".join(f"{count:,} {reason}" for reason, count in excluded.items())
            raise NothingResolved(f"There is no resolved case to audit. The rows are: {why}.")
        return used

    if plan.where:
        wanted, plan = inside(rows, plan)
        rows = rows.only(exclude({f"outside {' and '.join(plan.where)}": ~wanted}))
    if plan.id or plan.count:
        rows = rows.only(exclude({unstated: _remarks(rows, plan)}))

    columns = Columns(rows, plan)
    probability = columns.probability()
    reference = columns.reference(probability)
    ids = columns.ids()
    conditions = columns.conditions(may_cut)
    time = columns.time(plan.time) if plan.time else None
    sizes = columns.sizes(plan.count) if plan.count else None
    outcome, happened = columns.outcome(), None
    if sizes is not None and plan.counts_events:
        happened = columns.happened(outcome, sizes, probability)
        outcome[outcome == UNKNOWN] = 1
    columns.check()
    plan = columns.plan

    missing = np.isnan(probability).any(axis=1) if plan.classes else np.isnan(probability)
    reasons = {unstated: missing}
    if plan.keep:
        strata = [strata_of(column, name)[0] for name, column in conditions.items()]
        case = group_numbers(ids)
        place = group_numbers([case, *strata]) if strata else case
        outcome = shared_outcome(outcome, case, place, rows, plan)
        reasons["repeat of a case"] = repeats(place, time, ~missing, rows, plan)
    reasons |= {"unresolved": outcome == UNRESOLVED, "void": outcome == VOID}
    if sizes is not None:
        reasons["a count of 0"] = sizes == 0
    used = exclude(reasons)
    unresolved[rows.frame.index[reasons["unresolved"]]] = True

    take: Any = slice(None) if used.all() else np.flatnonzero(used)
    outcome = outcome[take]
    if sizes is not None:
        row, events = expand(sizes[take], None if happened is None else happened[take])
        take, outcome = np.flatnonzero(used)[row], outcome[row] if events is None else events
    probability = probability[take]
    if plan.classes:
        probability = probability / probability.sum(axis=1, keepdims=True)
    stratum, labels = stratify({name: conditions[name][take] for name in plan.by}, len(outcome))
    cluster, dependence = _clusters(rows, take, [codes[take] for codes in ids], outcome, plan)
    if dependence and not dependence.declared:
        plan = replace(plan, cluster=tuple(dependence.columns))
    return Cases(
        probability=probability,
        outcome=outcome if plan.classes else outcome.astype(bool),
        stratum=stratum,
        labels=labels,
        time=None if time is None else time[take],
        reference=None if reference is None else reference[take],
        row=rows.frame.index[take],
        unresolved=unresolved,
        checksums=rows.tables[0].checksums(most_cells=1000),
        excluded=dict(+excluded),
        origins=[table.origin for table in rows.tables],
        notes=columns.notes,
        plan=replace(plan, outcomes=None),
        cluster=cluster,
        dependence=dependence,
        each={name: strata_of(conditions[name][take], name) for name in plan.each},
    )


def _remarks(rows: Rows, plan: AuditPlan) -> np.ndarray:
    """The rows that have no forecast and no id or count either, such as a line of units."""
    found = np.ones(len(rows), dtype=bool)
    for name in [*plan.id[:1], *plan.split("count")]:
        found &= cells.blank(rows[name])
    for name in plan.stated:
        read = numbers(rows[name][found])
        found[found] = np.isnan(read.value) & ~read.unreadable
    return found


def _clusters(
    rows: Rows, take: Any, ids: list[np.ndarray], outcome: np.ndarray, plan: AuditPlan
) -> tuple[np.ndarray | None, Dependence | None]:
    """The declared clusters, or those of the id, or any that are noticed."""
    if plan.independent or (plan.count and not plan.cluster):
        return None, None
    if codes := [cells.identities(rows[name])[take] for name in plan.cluster] or ids:
        group = group_numbers(codes)
        if group.max() + 1 < len(group):
            return group, Dependence(list(plan.cluster or plan.id), int(group.max()) + 1, True)
    read = [*plan.stated, *plan.rival, *plan.split("outcome"), *plan.compared]
    others = rows.frame[[name for name in rows.frame if name not in read]]
    if not plan.cluster and (noticed := notice(others.iloc[take], outcome)):
        names, group = noticed
        return group, Dependence(names, int(group.max()) + 1, declared=False)
    return None, None

"""Reading the plan's columns from one table, into one typed and checked frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from . import cells
from .event import UNRESOLVED, failure_labels, outcome_codes
from .plan import AuditPlan
from .scale import to_unit
from .schema import validate
from .tables import Origin, Source, Table, read_table


@dataclass(frozen=True)
class Parsed:
    """Columns are named by role and number: "probability 0", "by 1", "outcome", "id", "time"."""

    frame: pd.DataFrame
    table: Table
    origin: Origin
    filtered: int  # Rows that `where` left out.
    notes: list[str]
    failures: set[str]  # Outcome labels that failed only by not being the success label.


def wanted_columns(plan: AuditPlan, outcomes: bool = True) -> list[str]:
    roles = ["odds" if plan.odds else "probability", "reference"] + ["outcome"] * outcomes
    names = [name for role in roles for name in plan.split(role)]
    names += [*plan.by, *plan.each, *plan.id, *(column for column, _ in plan.filters)]
    return names + ([plan.time] if plan.time else [])


def read_columns(source: Source, plan: AuditPlan) -> Parsed:
    parsed = parse(read_table(source, wanted_columns(plan), plan.sheet), plan)
    pyarrow.default_memory_pool().release_unused()  # The cells' text is most of the memory used.
    return parsed


def parse(table: Table, plan: AuditPlan, outcomes: bool = True) -> Parsed:
    """Read and check every column. Without `outcomes`, all cases are taken as unresolved."""
    read = len(table.frame)
    for name in dict.fromkeys(column for column, _ in plan.filters):
        found = cells.labels(table.column(name))
        wanted = [value for column, value in plan.filters if column == name]
        inside = cells.among(cells.keys(found), wanted)[found.codes]
        table = Table(table.frame[inside], table.origin)

    columns: dict[str, Any] = {}
    notes = {}
    for role in ("odds" if plan.odds else "probability", "reference"):
        found_cells = [table.column(name) for name in plan.split(role)]
        numbers = [cells.numbers(column) for column in found_cells]
        values = [column.value for column in numbers]
        if numbers and role != "odds":
            names = [str(column.name) for column in found_cells]
            # A reference may run from 0 to 1 beside forecasts that are in percent.
            own = role == "reference" and plan.scale == "percent" and not _passes_one(numbers)
            scale = "unit" if own else plan.scale
            unit, notes[role] = to_unit(numbers, names, scale, table.origin.name)
            values = list(unit.T)
        for number, (value, column) in enumerate(zip(values, numbers, strict=True)):
            columns[f"{role} {number}"] = value
            unreadable = column.unreadable | column.percent if role == "odds" else column.unreadable
            columns[f"{role} {number} read"] = ~unreadable
    columns["outcome"] = outcome_codes(table, plan) if outcomes else UNRESOLVED
    for number, name in enumerate(plan.by):
        columns[f"by {number}"] = cells.labels(table.column(name))
    if plan.id:
        first, *others = (cells.fold(cells.tidy(table.column(name))) for name in plan.id)
        for other in others:
            first = first + " / " + other
        columns["id"] = first.array
    if plan.time:
        where = f"{table.origin.name}, column {plan.time}"
        time = cells.times(table.column(plan.time), plan.dates, where)
        columns["time"], columns["time read"] = time.value, ~time.unreadable

    frame = pd.DataFrame(columns, copy=False)
    rescaled = {role: note for role, note in notes.items() if note}
    validate(frame, table, plan, rescaled)
    failures = failure_labels(table, plan, columns["outcome"]) if outcomes else set()
    return Parsed(frame, table, table.origin, read - len(frame), list(rescaled.values()), failures)


def _passes_one(numbers: list[cells.Numbers]) -> bool:
    return any(np.any((column.value > 1) & ~column.percent) for column in numbers)

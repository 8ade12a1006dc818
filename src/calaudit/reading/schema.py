"""The Pandera schema that a table must pass, and its faults in plain words."""

from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass

import pandas as pd
import pandera.pandas as pa

from ..errors import InputError
from ..stats.outcomes import sums_to_one
from . import cells
from .event import IMPOSSIBLE, UNKNOWN
from .plan import AuditPlan
from .tables import Table

SHOWN = 20  # Rows listed for each kind of fault in each column. The rest are counted.


@dataclass(frozen=True)
class Rule:
    """What must hold of a column of the parsed frame, and the file's columns to quote if not."""

    column: str
    holds: Callable[[pd.Series], object]
    complaint: str
    quoted: list[str]


def rules(frame: pd.DataFrame, plan: AuditPlan, rescaled: Container[str]) -> list[Rule]:
    found = []
    for role in ("odds" if plan.odds else "probability", "reference"):
        names = plan.split(role)
        for number, name in enumerate(names):
            column = f"{role} {number}"
            found.append(Rule(f"{column} read", lambda s: s, "is not a number", [name]))
            if role == "odds":
                complaint = "is not a decimal price, which is above 1"
                found.append(Rule(column, lambda s: ~((s <= 1) | (s > 1e9)), complaint, [name]))
                continue
            complaint = (
                "is above 1. Correct it, or add a % sign. "
                "Only if the whole column is in percent, give --scale percent"
            )
            if role in rescaled:
                complaint = "is above 100%"
            found.append(Rule(column, lambda s: ~(s < 0), "is below 0", [name]))
            found.append(Rule(column, lambda s: ~(s > 1), complaint, [name]))
        if len(names) > 1 and role != "odds":
            adds_up = sums_to_one(frame[[f"{role} {n}" for n in range(len(names))]].to_numpy())
            found.append(Rule(f"{role} 0", _given(adds_up, frame), "do not sum to 1", names))
    found += _outcome_rules(plan)
    if plan.levels:
        complaint = f"is not one of the plan's conditions ({', '.join(plan.levels)})"
        for number, name in enumerate(plan.by):
            column = frame[f"by {number}"].array
            assert isinstance(column, pd.Categorical)
            allowed = cells.among(cells.keys(column), plan.levels)[column.codes]
            found.append(Rule(f"by {number}", _given(allowed, frame), complaint, [name]))
    if plan.time:
        complaint = "is not a date or time like the others. 2026-03-01 is always understood"
        found.append(Rule("time read", lambda s: s, complaint, [plan.time]))
    if plan.id:
        named = (frame["id"] != "") | frame["odds 0" if plan.odds else "probability 0"].isna()
        found.append(Rule("id", _given(named, frame), "does not name the case", list(plan.id)))
    if plan.id and not plan.keep:
        complaint = (
            "repeats an earlier case. Repeats are not independent: "
            "remove one, or give --keep first or --keep last"
        )
        found.append(Rule("id", lambda s: ~s.duplicated() | (s == ""), complaint, list(plan.id)))
    return found


def validate(frame: pd.DataFrame, table: Table, plan: AuditPlan, rescaled: Container[str]) -> None:
    """Check the parsed frame, whose rows match the table's, and report every fault at once."""
    listed = rules(frame, plan, rescaled)
    checks: dict[str, list[pa.Check]] = {}
    for number, rule in enumerate(listed):
        check = pa.Check(rule.holds, error=str(number), n_failure_cases=SHOWN, ignore_na=False)
        checks.setdefault(rule.column, []).append(check)
    schema = pa.DataFrameSchema(
        {name: pa.Column(checks=some, nullable=True) for name, some in checks.items()}
    )
    try:
        # Pandera keeps a schema as long as its frame lives, and these rules hold on to the frame.
        schema.validate(frame.copy(deep=False), lazy=True, inplace=True)
    except pa.errors.SchemaErrors as errors:
        failures = errors.failure_cases
        faults = sorted(zip(map(int, failures["index"]), map(int, failures["check"]), strict=True))
        raise InputError(_message(faults, listed, frame, table)) from None


def _outcome_rules(plan: AuditPlan) -> list[Rule]:
    names = plan.split("outcome")
    impossible = f"is not a finishing position from 1 to {plan.positions}"
    if len(names) > 1:
        unknown, impossible = "are not all yes or no", "do not mark exactly one class"
    elif plan.classes:
        unknown = f"is not one of the classes ({plan.classes}). To leave it out, give --void"
    elif plan.success:
        unknown = "has no meaning in the plan. Give it one with --failure or --void"
    else:
        unknown = "is not yes or no. Say what it means with --success, --failure or --void"
    return [
        Rule("outcome", lambda s: s != UNKNOWN, unknown, names),
        Rule("outcome", lambda s: s != IMPOSSIBLE, impossible, names),
    ]


def _given(holds: object, frame: pd.DataFrame) -> Callable[[pd.Series], pd.Series]:
    return lambda _: pd.Series(holds, index=frame.index)


def _message(
    faults: list[tuple[int, int]], listed: list[Rule], frame: pd.DataFrame, table: Table
) -> str:
    """One line for each fault. A value that fails the same rule again is listed with the first."""
    rows: dict[tuple[str, str], list[str]] = {}
    for place, number in faults:
        rule = listed[number]
        found = [table.column(name).iloc[place] for name in rule.quoted]
        quoted = ", ".join(
            "a blank" if pd.isna(cell) or cell == "" else repr(str(cell)[:60]) for cell in found
        )
        key = ", ".join(rule.quoted), f"{quoted} {rule.complaint}."
        rows.setdefault(key, []).append(str(table.frame.index[place]))
    lines = [
        f"  row{'s' * (len(numbers) > 1)} {', '.join(numbers)}, column {column}: {complaint}"
        for (column, complaint), numbers in rows.items()
    ]
    total = 0
    for number, shown in Counter(number for _, number in faults).items():
        rule = listed[number]
        count = len(frame) - int(pd.Series(rule.holds(frame[rule.column])).sum())
        total += count
        if count > shown:
            lines.append(f"  ... and {count - shown:,} more like these in column {rule.quoted[0]}.")
    return "\n".join([f"{table.origin.name} has {total:,} fault{'s' * (total > 1)}:", *lines])

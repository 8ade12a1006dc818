"""The Pandera schema of a plan: what each of its columns must hold."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pa

from . import cells, event
from .faults import SHOWN, Fault
from .outcomes import sums_to_one
from .plan import AuditPlan
from .prices import decimal_odds

REPEAT = (
    "repeats an earlier case. Repeats are not independent: remove one, or give --keep first or "
    "--keep last, or audit them all by naming the column with --cluster too"
)


class Schema(pa.DataFrameSchema):
    """Pandera's schema, which here prints its checks as well as its types."""

    @classmethod
    def get_backend(cls, *args: Any, **kwargs: Any) -> Any:
        return pa.DataFrameSchema.get_backend(*args, **kwargs)

    def __repr__(self) -> str:
        lines = ["DataFrameSchema({"]
        for name, column in self.columns.items():
            parts = [str(column.dtype)] if column.dtype else []
            parts += [f"Check.{check.error}" for check in column.checks]
            parts += [f"{flag}=True" for flag in ("unique", "nullable") if getattr(column, flag)]
            lines.append(f"    {name!r}: Column({', '.join(parts)}),")
        whole = [f", {check.error}" for check in self.checks]
        whole += [f", unique={self.unique}"] if self.unique else []
        return "\n".join([*lines, "}" + "".join(whole) + ")"])

    __str__ = __repr__


def schema(plan: AuditPlan | str | Path, *, tidy: bool = True) -> pa.DataFrameSchema:
    """The schema that an audit under this plan checks its rows against.

    Parameters
    ----------
    plan : an `AuditPlan`, or the path of a plan.
    tidy : first read labels and prices as an audit does, so that "Dry " is "dry" and "P3" is 3.

    Examples
    --------
    >>> schema = calaudit.schema("archives/lecture/plan.toml")
    >>> print(schema)
    >>> schema.validate(pd.read_csv("archives/lecture/races.csv"), lazy=True)
    """
    plan = plan if isinstance(plan, AuditPlan) else AuditPlan.load(plan)

    def read_by(function: Callable) -> dict[str, Any]:
        return {"parsers": pa.Parser(partial(function, plan=plan))} if tidy else {}

    # Where one column has two roles, the later and stricter one stands.
    columns = {name: pa.Column(nullable=True) for name in plan.split("time")}
    for name in plan.by + plan.each:
        columns[name] = pa.Column(
            float if plan.cuts_of(name) else "category", nullable=True, coerce=True
        )
    unique = bool(plan.id) and not plan.keep and plan.cluster != plan.id
    for place, name in enumerate(plan.id):
        columns[name] = pa.Column(
            str if tidy else None,
            unique=unique and len(plan.id) == 1,
            report_duplicates="exclude_first",
            nullable=place > 0,
            coerce=tidy,
        )
    for name in plan.by if plan.levels else ():
        complaint = f"is not one of the plan's conditions ({', '.join(plan.levels)})"
        known = pa.Check.isin(list(plan.levels), **_said(complaint))
        columns[name] = pa.Column("category", known, **read_by(tidy_levels))
    if plan.count:
        columns[plan.count] = pa.Column(float, pa.Check.ge(0, **_said("is below 0")), coerce=True)

    top, checks = 100 if plan.scale == "percent" else 1, []
    for role, flag in (("reference", "--reference-odds"), ("probability", "--odds")):
        names = plan.split(role)
        complaint = f"is below 0 or above 100%. If the column holds prices, give {flag}"
        if top == 1:
            complaint = (
                "is below 0 or above 1. Correct it: a percentage needs a % sign. If the column "
                f"holds prices, give {flag}, and only if it is all in percent, --scale percent"
            )
        for name in names:
            between = pa.Check.between(0, top, **_said(complaint))
            columns[name] = pa.Column(float, between, nullable=True, coerce=True)
        if len(names) > 1:
            adds_up, said = partial(_adds_up, names=names, top=top), _said("do not sum to 1")
            text = f"{' + '.join(names)} = {top}"
            checks.append(pa.Check(adds_up, name=role, error=text, ignore_na=False, **said))
    for name in plan.split("reference_odds") + plan.split("odds"):
        price = pa.Check.gt(1, **_said("is not a decimal price, which is above 1"))
        columns[name] = pa.Column(float, price, nullable=True, **read_by(tidy_prices))
    for name in plan.split("outcome"):
        allowed = _outcome_check(plan)
        columns[name] = pa.Column("category", allowed, nullable=True, **read_by(tidy_outcomes))
    together = list(plan.id) if unique and len(plan.id) > 1 else None
    return Schema(columns, checks=checks, unique=together, report_duplicates="exclude_first")


def check(frame: pd.DataFrame, plan: AuditPlan) -> list[Fault]:
    """Check the columns that have been read, and return every fault."""
    declared = schema(plan, tidy=False)
    if unread := [name for name in declared.columns if name not in frame]:
        declared = declared.remove_columns(unread)
    try:
        declared.validate(frame, lazy=True, inplace=True)
    except pa.errors.SchemaErrors as errors:
        return [_fault(error, frame, plan) for error in errors.schema_errors]
    return []


def unknown_outcome(plan: AuditPlan) -> str:
    """The complaint about an outcome that has no meaning."""
    if len(plan.split("outcome")) > 1:
        return "is not yes or no"
    if plan.classes:
        return f"is not one of the classes ({plan.classes}). To leave it out, give --void"
    advice = "Give it a meaning with --failure or --void"
    if plan.positions and plan.success:
        return f"is not a finishing position from 1 to {plan.positions}. {advice}"
    if event.limit_of(plan) is not None:
        return f"is not a plain number, such as 1200 or 1.2. If it is a label, {advice.lower()}"
    if plan.success:
        return f"is not a label that the plan knows. {advice}"
    return "is not yes or no. Correct it, or say what it means with --success, --failure or --void"


def tidy_outcomes(column: pd.Series, plan: AuditPlan) -> pd.Series:
    return pd.Series(event.read_outcomes(column, plan)[0].category(), column.index)


def tidy_levels(column: pd.Series, plan: AuditPlan) -> pd.Series:
    found = cells.labels(column)
    places = cells.places(found.names, plan.levels)
    names = [plan.levels[p] if p >= 0 else n for p, n in zip(places, found.names, strict=True)]
    return pd.Series(cells.Labels(found.codes, names).category(), column.index)


def tidy_prices(column: pd.Series, plan: AuditPlan) -> pd.Series:
    read = decimal_odds(column)
    return pd.Series(np.where(read.unreadable, 0, read.value), column.index)


def _outcome_check(plan: AuditPlan) -> pa.Check | None:
    labels = [word.label for word in event.vocabulary(plan) if word.label]
    labels, said = list(dict.fromkeys(labels)), _said(unknown_outcome(plan))
    if plan.compared or plan.counts_events:
        return None
    if event.implied_failures(plan):
        unsettled = [word for word in event.UNSETTLED if not cells.among([word], labels)[0]]
        return pa.Check.notin(unsettled, **said)
    if event.limit_of(plan) is not None and not plan.positions:
        return pa.Check.str_matches("|".join([r"[-+−]?[.,]?\d", *map(re.escape, labels)]), **said)
    return pa.Check.isin(labels, **said)


def _said(complaint: str) -> dict[str, Any]:
    return {"description": complaint, "n_failure_cases": SHOWN}


def _adds_up(frame: pd.DataFrame, names: list[str], top: int) -> pd.Series:
    return pd.Series(sums_to_one(frame[names].to_numpy(float) / top), frame.index)


def _fault(error: pa.errors.SchemaError, frame: pd.DataFrame, plan: AuditPlan) -> Fault:
    name, reason = error.schema.name, error.reason_code.name
    if reason == "DATAFRAME_CHECK":
        failed = error.check_output.index[~error.check_output]
        columns = plan.split(error.check.name) if name is None else [name]
        return Fault(columns, frame.index.isin(failed), error.check.description)
    if reason.endswith("DUPLICATES"):
        return Fault(plan.id, frame.index.isin(error.failure_cases["index"]), REPEAT)
    complaint = "does not name the case" if name in plan.id else "is not allowed by the plan"
    return Fault([name], frame[name].isna().to_numpy(), complaint)

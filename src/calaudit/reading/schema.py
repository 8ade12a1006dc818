"""The Pandera schema of a plan. It is the one judge of what each column may hold."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pandera.pandas as pa
from pandera.errors import SchemaError, SchemaErrorReason, SchemaErrors

from ..errors import InputError
from ..words import listing
from . import event
from .parsing import Parsed
from .plan import ROLES, AuditPlan, Decisions
from .selection import select
from .tables import SHOWN, Fault, Joined, join, read_table

REPEAT = (
    "repeats an earlier case\nRepeats are not independent. Remove them, or give --keep first or "
    "--keep last, or audit them all by naming the column with --cluster too."
)


def schema(plan: AuditPlan | str | Path) -> pa.DataFrameSchema:
    """Give the schema that an audit under this plan parses and checks its rows with.

    It accepts a table exactly when the audit does, and returns it parsed: "70%" is then 0.7, "Dry "
    is "dry" and "P3" is "3". A cell that should be a number and is not fails as `inf`.

    Parameters
    ----------
    plan : an `AuditPlan`, or the path of a plan.

    Examples
    --------
    >>> schema = calaudit.schema("archives/lecture/plan.toml")
    >>> print(schema)
    >>> schema.validate(pd.read_csv("archives/lecture/races.csv"), lazy=True)
    """
    return Schema.of(plan if isinstance(plan, AuditPlan) else AuditPlan.load(plan))


class Schema(pa.DataFrameSchema):
    """A Pandera schema that parses a table before it checks it, and prints its checks."""

    plan: AuditPlan

    @classmethod
    def of(cls, plan: AuditPlan) -> Self:
        ids = list(plan.id) if _ids_are_unique(plan) and len(plan.id) > 1 else None
        made = cls(_columns(plan), _row_checks(plan), unique=ids, report_duplicates="exclude_first")
        made.plan = plan
        return made

    def read(self, joined: Joined, earlier: Decisions | None = None) -> Parsed:
        """Parse and check the rows of an audit. Refuse them in plain words if any has a fault."""
        parsed = Parsed(joined, self.plan, earlier)
        try:
            super().validate(parsed.table, lazy=True, inplace=True)
        except SchemaErrors as errors:
            faults = [self._fault(error, parsed.table) for error in errors.schema_errors]
            raise joined.refusal(_each_cell_once(faults)) from None
        return parsed

    def validate(self, check_obj: Any, *args: Any, **options: Any) -> pd.DataFrame:
        """Do the same for a table of your own, but raise Pandera's errors, as any schema does.

        A table whose cells all pass is still refused if it gives no case to audit.
        """
        try:
            table = read_table(check_obj, self.plan)
            parsed = Parsed(join([table], self.plan), self.plan)
            own_index = table.frame.index[parsed.table.index]
            checked = super().validate(parsed.table.set_axis(own_index), *args, **options)
            select(parsed)
        except InputError as error:
            refusal = SchemaError(
                self, check_obj, str(error), failure_cases=str(error), check="the whole table",
                reason_code=SchemaErrorReason.DATAFRAME_CHECK,
            )  # fmt: skip
            raise (
                SchemaErrors(self, [refusal], check_obj) if options.get("lazy") else refusal
            ) from None
        return checked

    @classmethod
    def get_backend(cls, *args: Any, **kwargs: Any) -> Any:
        return pa.DataFrameSchema.get_backend(*args, **kwargs)

    def __repr__(self) -> str:
        lines = ["DataFrameSchema({"]
        for name, column in self.columns.items():
            parts = [str(column.dtype)] if column.dtype else []
            parts += [_written(check) for check in column.checks]
            parts += ["unique=True"] if column.unique else []
            lines.append(f"    {name!r}: Column({', '.join(parts)}),")
        ending = ["}", *map(_written, self.checks)]
        ending += [f"unique={self.unique}"] if self.unique else []
        return "\n".join([*lines, ", ".join(ending) + ")"])

    __str__ = __repr__

    def _fault(self, error: SchemaError, table: pd.DataFrame) -> Fault:
        """Turn one of Pandera's errors into the rows that it is about, and a complaint."""
        plan, reason = self.plan, error.reason_code
        if reason.name.endswith("DUPLICATES"):
            return Fault(plan.id, np.unique(error.failure_cases["index"]), REPEAT)
        original = {new: old for role in ROLES for old, new in plan.parsed_names(role).items()}
        names = [original[error.schema.name]] if error.schema.name else plan.split(error.check.name)
        if reason == SchemaErrorReason.SERIES_CONTAINS_NULLS:
            complaint = (
                "does not name the case" if names[0] in plan.id else "is not allowed by the plan"
            )
            return Fault(names, table.index[table[error.schema.name].isna()].to_numpy(), complaint)
        if reason != SchemaErrorReason.DATAFRAME_CHECK:
            raise error
        passed = error.check_output
        return Fault(names, passed.index[~passed].to_numpy(), error.check.description)


def _columns(plan: AuditPlan) -> dict[str, pa.Column]:
    """Say what each column must hold. A check's `description` is its complaint about a cell."""
    columns = {}
    for place, name in enumerate(plan.id):
        unique = _ids_are_unique(plan) and len(plan.id) == 1
        columns[name] = pa.Column(
            nullable=place > 0, unique=unique, report_duplicates="exclude_first"
        )

    for role in ("by", "each"):
        for name, parsed in plan.parsed_names(role).items():
            if role == "by" and plan.levels and not plan.cuts_of(name):
                complaint = f"is not one of the plan's conditions ({', '.join(plan.levels)})"
                known = pa.Check.isin(list(plan.levels), **_saying(complaint))
                columns[parsed] = pa.Column("category", known)
            else:
                complaint = "is not a plain number, so it is in no band"
                check = _check(_readable, "all labels, or all numbers", complaint)
                columns[parsed] = pa.Column(checks=check, nullable=True)

    for role, flag in (("probability", "--odds"), ("reference", "--reference-odds")):
        complaint = (
            "is not a probability from 0 to 1\nWrite it as 0.7 or as 70%. If the column is all "
            f"in percent, give --scale percent. If it holds prices, give {flag}."
        )
        for name in plan.split(role):
            between = pa.Check.between(0, 1, **_saying(complaint))
            columns[name] = pa.Column(float, between, nullable=True)
    for name in plan.split("odds") + plan.split("reference_odds"):
        complaint = "is not a price like the others: +150, 3/2 or a decimal price above 1"
        price = _check(lambda odds: (odds > 1) & _readable(odds), "a price", complaint)
        columns[name] = pa.Column(float, price, nullable=True)

    for name in plan.split("outcome"):
        columns[name] = pa.Column(checks=_outcome_checks(plan), nullable=True)
    if plan.count:
        complaint = "is not a plain whole number that is 0 or more, such as 1200"
        whole = _check(_is_count, "a whole number", complaint)
        columns[plan.count] = pa.Column(float, whole)
    for parsed in plan.parsed_names("time").values():
        complaint = (
            "is not a date or time like the others\nThe form 2026-03-01 is always understood."
        )
        columns[parsed] = pa.Column(float, _check(_readable, "a time", complaint), nullable=True)
    return columns


def _outcome_checks(plan: AuditPlan) -> list[pa.Check]:
    """Check that each outcome has a meaning, where that does not depend on another column."""
    if plan.counts_events or plan.compared:
        return []
    flags = "--failure or --void" if plan.success else "--success, --failure or --void"
    if plan.classes and len(plan.split("outcome")) == 1:
        allowed, flags = [f"one of the classes ({plan.classes})"], "--void"
    elif event.is_measurement(plan):
        allowed = ["a plain number such as 1200 or 1.2"]
    elif event.limit_of(plan):
        allowed = [f"a whole number from 1 to {plan.positions}"]
    elif plan.success:
        allowed = [plan.success] if plan.failure else ["a label that the plan knows"]
    else:
        allowed = ["yes", "no"]
    advice = f"Correct each such outcome, or say what it means with {flags}."
    advice += " If an outcome is not known yet, leave it blank."
    rule = listing([*allowed, *plan.failure, *plan.void], joined="or")
    checks = [
        _check(lambda c: event.meanings(c, plan) != event.UNKNOWN, rule, f"is not {rule}\n{advice}")
    ]
    if plan.success and not (plan.rule[0] or plan.failure):
        complaint = "may be a slip for another label\nCorrect each slip, or name every --failure."
        checks.append(_check(lambda c: ~event.mistyped(c, plan), "not mistyped", complaint))
    return checks


def _row_checks(plan: AuditPlan) -> list[pa.Check]:
    """Check the cells of a row against each other. A check's `name` is the role that it blames."""

    def adds_up(role: str) -> Callable:
        return lambda table: sums_to_one(table[plan.split(role)].to_numpy())

    def within_count(table: pd.DataFrame) -> np.ndarray:
        return ~np.isinf(event.numbers_happened(table, plan)) | ~_is_count(table[plan.count])

    def has_meaning(table: pd.DataFrame) -> np.ndarray:
        return event.outcomes(table, plan) != event.UNKNOWN

    checks = []
    for role in ("probability", "reference"):
        if len(names := plan.split(role)) > 1:
            checks.append(
                _check(adds_up(role), f"{' + '.join(names)} = 1", "do not sum to 1", role)
            )
    if plan.counts_events:
        rule = f"yes, no, a whole number up to {plan.count}, or a rate that gives such a number"
        checks.append(
            _check(within_count, f"{plan.outcome} is {rule}", f"is not {rule}", "outcome")
        )
    elif plan.compared:
        complaint = f"has no meaning, because there is no column {plan.compared[0]!r}"
        checks.append(_check(has_meaning, f"{plan.outcome} {plan.success}", complaint, "outcome"))
    elif len(plan.split("outcome")) > 1:
        complaint = "do not mark exactly one class"
        checks.append(_check(has_meaning, "one class is marked", complaint, "outcome"))
    return checks


def sums_to_one(p: np.ndarray) -> np.ndarray:
    """Say whether each row adds to 1, as nearly as rounding to its own decimals allows.

    Any row may be out by 0.005, as half-precision output is, and none by more than 0.05.
    """
    p = np.where(np.isinf(p), np.nan, p)  # A row with a missing or unreadable cell passes here.
    unit = np.zeros(len(p))
    for decimals in (4, 3, 2):
        unit[np.all(np.abs(p - p.round(decimals)) < 1e-9, axis=1)] = 10.0**-decimals
    return ~(np.abs(p.sum(axis=1) - 1) > np.clip(p.shape[1] * unit / 2, 0.005, 0.05) + 1e-9)


def _ids_are_unique(plan: AuditPlan) -> bool:
    return not plan.keep and plan.cluster != plan.id


def _is_count(column: pd.Series) -> np.ndarray:
    size = column.to_numpy()
    return np.isfinite(size) & (size >= 0) & (size == np.round(size))


def _readable(column: pd.Series) -> np.ndarray:
    return ~np.isinf(column.to_numpy()) if column.dtype == float else np.ones(len(column), bool)


def _check(passes: Callable, rule: str, complaint: str, role: str | None = None) -> pa.Check:
    """Make a check from a function that says which rows pass, and its rule in words."""

    def run(cells: Any) -> pd.Series:
        return pd.Series(np.asarray(passes(cells)), cells.index)

    # A column's check skips its blanks. A check of whole rows, which names a role, sees them.
    return pa.Check(run, name=role, error=rule, ignore_na=role is None, **_saying(complaint))


def _saying(complaint: str) -> dict[str, Any]:
    return {"description": complaint, "n_failure_cases": SHOWN}


def _written(check: pa.Check) -> str:
    is_pandera_own = check.name in ("isin", "in_range")
    return f"Check.{check.error}" if is_pandera_own else f"Check({check.error!r})"


def _each_cell_once(faults: list[Fault]) -> list[Fault]:
    """List a cell that has several faults under the first of them."""
    kept: list[Fault] = []
    for fault in faults:
        for other in kept:
            if set(other.columns) & set(fault.columns):
                fault = fault._replace(rows=np.setdiff1d(fault.rows, other.rows))
        kept.append(fault)
    return kept

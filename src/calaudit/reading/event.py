"""The event: what each outcome label means under the plan."""

import operator
import re

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells
from .header import matches
from .plan import AuditPlan
from .tables import Table

# An outcome's code is 0 or 1, or a class's number, or one of these.
UNRESOLVED, VOID, UNKNOWN, IMPOSSIBLE = -1, -2, -3, -4
YES, NO = ("1", "yes", "y", "true"), ("0", "no", "n", "false")
VOID_WORDS = ("ambiguous", "annulled", "cancelled", "canceled", "void")
UNSETTLED = ("?", "tbd", "tbc", "pending", "open", "unknown", "unresolved", "postponed")
COMPARISONS = {
    "<=": operator.le, "≤": operator.le, ">=": operator.ge, "≥": operator.ge, "==": operator.eq,
    "!=": operator.ne, "<": operator.lt, ">": operator.gt, "=": operator.eq,
}  # fmt: skip
RULE = re.compile(rf"({'|'.join(COMPARISONS)})?\s*(.*)", re.DOTALL)


def outcome_codes(table: Table, plan: AuditPlan) -> np.ndarray:
    columns = [cells.labels(table.column(name)) for name in plan.split("outcome")]
    if len(columns) > 1:
        flags = np.column_stack([_coded(c, plan, _yes_no(cells.keys(c)))[c.codes] for c in columns])
        one = np.where(flags.sum(axis=1) == 1, flags.argmax(axis=1), IMPOSSIBLE)
        return np.where(flags.min(axis=1) < 0, flags.min(axis=1), one)
    (column,) = columns
    names = cells.keys(column)
    sign, target = _rule(plan)
    if plan.classes:
        meaning = np.full(len(names), UNKNOWN)
        for number, label in enumerate(plan.split("classes")):
            meaning[cells.among(names, [label])] = number
    elif plan.success is None:
        meaning = _yes_no(names)
    elif sign and not np.isnan(limit := _position(cells.keys([target]))[0]):
        meaning = _compare(names, sign, limit, plan.positions)
    elif sign in ("=", "==", "!=") and matches(target, table.header):
        return _agreement(column, cells.labels(table.column(target)), sign, plan)
    elif sign in (None, "=", "=="):
        meaning = _label(names, target, implied_failures(plan))
    else:
        raise InputError(f"--success {plan.success!r} compares with neither a number nor a column.")
    return _coded(column, plan, meaning)[column.codes]


def event_text(plan: AuditPlan) -> str:
    """The event in words, from the rule where the plan gives none."""
    sign, target = _rule(plan)
    return plan.event or f"{plan.outcome} {sign or 'is'} {target or 'yes'}"


def implied_failures(plan: AuditPlan) -> bool:
    """Under `--success H` alone, the other labels fail. Once a failure is named, all must be."""
    sign, target = _rule(plan)
    if sign or not target or plan.failure:
        return False
    return bool(_yes_no(cells.keys([target]))[0] == UNKNOWN)


def failure_labels(table: Table, plan: AuditPlan, codes: np.ndarray) -> set[str]:
    """The labels that failed without the plan naming them, for the report to list."""
    if not implied_failures(plan):
        return set()
    return set(cells.keys(cells.labels(table.column(plan.outcome)[codes == 0])))


def _rule(plan: AuditPlan) -> tuple[str | None, str]:
    sign, target = RULE.findall(plan.success or "")[0]
    return sign or None, target


def _coded(column: pd.Categorical, plan: AuditPlan, meaning: np.ndarray) -> np.ndarray:
    """Add what holds for every rule. What the plan says of a label comes last, so it wins."""
    names = cells.keys(column)
    meaning[(meaning < 0) & cells.among(names, VOID_WORDS)] = VOID
    meaning[(names == "").to_numpy()] = UNRESOLVED
    meaning[cells.among(names, plan.failure)] = 0
    meaning[cells.among(names, plan.void)] = VOID
    return meaning.astype(np.int16)


def _yes_no(names: pd.Series) -> np.ndarray:
    return np.select([cells.among(names, YES), cells.among(names, NO)], [1, 0], UNKNOWN)


def _label(names: pd.Series, target: str, rest_fail: bool) -> np.ndarray:
    side, meaning = _yes_no(cells.keys([target]))[0], _yes_no(names)
    meaning = np.where((side >= 0) & (meaning >= 0), meaning == side, UNKNOWN)
    if rest_fail:
        meaning[~cells.among(names, (*VOID_WORDS, *UNSETTLED, *cells.NO_NUMBER))] = 0
    return np.where(cells.among(names, [target]), 1, meaning)


def _position(names: pd.Series) -> np.ndarray:
    """3, P3 and 3rd are all 3. "1,234" could be two different numbers, so it is neither."""
    bare = names.str.replace(r"^p ?(\d+)$|^(\d+)(?:st|nd|rd|th)$", r"\1\2", regex=True)
    return cells.numbers(bare.mask(bare.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}"))).value


def _compare(names: pd.Series, sign: str, limit: float, positions: int | None) -> np.ndarray:
    value = _position(names)
    meaning = np.where(np.isfinite(value), COMPARISONS[sign](value, limit), UNKNOWN)
    if positions is not None:
        meaning[np.isfinite(value) & ((value < 1) | (value > positions) | (value % 1 > 0))] = (
            IMPOSSIBLE
        )
    return meaning


def _agreement(
    one: pd.Categorical, other: pd.Categorical, sign: str, plan: AuditPlan
) -> np.ndarray:
    names = pd.concat([cells.keys(one), cells.keys(other)], ignore_index=True)
    value = pd.Series(cells.numbers(names).value)
    same, _ = pd.factorize(names.where(value.isna(), value.astype("str")))
    agree = COMPARISONS[sign](same[one.codes], same[len(one.categories) :][other.codes])
    states = [_coded(c, plan, np.full(len(c.categories), UNKNOWN))[c.codes] for c in (one, other)]
    return np.select([state != UNKNOWN for state in states], states, agree)

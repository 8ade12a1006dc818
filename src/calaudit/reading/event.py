"""The event: what each outcome label means under the plan."""

import operator
import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells
from .numbers import amounts, numbers
from .plan import AuditPlan

# An outcome's code is 0 or 1, or a class's number, or one of these.
UNRESOLVED, VOID, UNKNOWN = -1, -2, -3
YES, NO = ("1", "yes", "y", "true"), ("0", "no", "n", "false")
VOID_WORDS = (
    "void", "voided", "ambiguous", "annulled", "cancelled", "canceled",
    "push", "pushed", "refund", "refunded",
)  # fmt: skip
UNSETTLED = ("?", "tbd", "tbc", "pending", "open", "unknown", "unresolved", "postponed")
COMPARISONS = {
    "<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt,
    "=": operator.eq, "!=": operator.ne,
}  # fmt: skip
POSITION = re.compile(r"^p ?(\d+)$|^(\d+)(?:st|nd|rd|th)$", re.IGNORECASE)


class Word(NamedTuple):
    """A way to write an outcome, the label that it stands for, and that label's code."""

    spelling: str
    label: str
    code: int


def event_text(plan: AuditPlan) -> str:
    """The event in words, from the rule where the plan gives none."""
    sign, target = plan.rule
    return plan.event or f"{plan.outcome} {sign or 'is'} {target or 'yes'}"


def limit_of(plan: AuditPlan) -> float | None:
    """The number that the plan's rule compares outcomes with, if it is such a rule."""
    sign, target = plan.rule
    limit = amounts(pd.Series([POSITION.sub(r"\1\2", target)])).value[0] if sign else np.nan
    return None if np.isnan(limit) else float(limit)


def implied_failures(plan: AuditPlan) -> bool:
    """Under `--success H` alone, the other labels fail. Once a failure is named, all must be."""
    sign, target = plan.rule
    return bool(target) and not (sign or plan.failure or cells.among([target], YES + NO)[0])


def vocabulary(plan: AuditPlan) -> list[Word]:
    """The outcomes that have a meaning. What the plan says of a label comes first, so it wins."""
    sign, target = plan.rule
    words = [Word(label, label, VOID) for label in plan.void]
    words += [Word(label, label, 0) for label in plan.failure]
    if plan.classes and len(plan.split("outcome")) == 1:
        words += [Word(label, label, n) for n, label in enumerate(plan.split("classes"))]
    elif (limit := limit_of(plan)) is not None:
        for place in range(1, (plan.positions or 0) + 1):
            words.append(Word(str(place), str(place), COMPARISONS[sign](place, limit)))
    elif target and not cells.among([target], YES + NO)[0]:
        words.append(Word(target, target, 1))
    else:
        yes = not cells.among([target], NO)[0]
        words += [Word(word, "yes", yes) for word in YES]
        words += [Word(word, "no", not yes) for word in NO]
    words += [Word(word, "void", VOID) for word in VOID_WORDS]
    return words + [Word(word, "", UNRESOLVED) for word in cells.MISSING]


def read_outcomes(column: pd.Series, plan: AuditPlan) -> tuple[cells.Labels, np.ndarray]:
    """The outcomes under the plan's own labels, and the code of each label."""
    found, words, limit = cells.labels(column), vocabulary(plan), limit_of(plan)
    names = found.names if limit is None else [POSITION.sub(r"\1\2", n) for n in found.names]
    places = cells.places(names, [word.spelling for word in words])
    names = [words[p].label if p >= 0 else name for p, name in zip(places, names, strict=True)]
    codes = np.array([word.code for word in words] + [UNKNOWN], dtype=np.int16)[places]
    if limit is not None and not plan.positions:
        value = amounts(pd.Series(names), beside=limit).value
        numeric = (codes == UNKNOWN) & np.isfinite(value)
        codes[numeric] = COMPARISONS[plan.rule[0]](value[numeric], limit)
    elif implied_failures(plan):
        codes[(codes == UNKNOWN) & ~cells.among(names, UNSETTLED + cells.NO_NUMBER)] = 0
    elif limit is None and plan.rule[0] and not plan.compared:
        raise InputError(f"--success {plan.success!r} compares with neither a number nor a column.")
    return cells.Labels(found.codes, names), codes


def measured(column: pd.Series, plan: AuditPlan) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose outcome is a plain measurement, such as rainfall, and the codes of those.

    Measurements may all differ, so reading them one by one as labels would be slow.
    """
    if (limit := limit_of(plan)) is None or plan.positions:
        return np.zeros(len(column), dtype=bool), np.arange(0)
    value = amounts(column, beside=limit).value
    named = [cells.value_of(label) for label in cells.keys(plan.void + plan.failure)]
    rows = np.isfinite(numbers(column).value) & ~np.isin(value, named)
    passes = COMPARISONS[plan.rule[0]](value[rows], limit)
    return rows, np.where(np.isnan(value[rows]), UNKNOWN, passes)


def marked_class(flags: list[np.ndarray]) -> np.ndarray:
    """From a yes/no column for each class to the number of the one class that is marked."""
    marks = np.column_stack(flags)
    one = np.where(marks.sum(axis=1) == 1, marks.argmax(axis=1), UNKNOWN)
    return np.where(marks.min(axis=1) < 0, marks.min(axis=1), one)


def agreement(outcomes: pd.Series, picks: pd.Series, plan: AuditPlan) -> np.ndarray:
    """Does the outcome match another column? A word that is also picked is a label, not void."""
    one, other = cells.labels(outcomes), cells.labels(picks)
    place = cells.places(one.names, other.names)
    picked = other.spread(cells.places(other.names, other.names))
    codes = COMPARISONS[plan.rule[0]](one.spread(place), picked).astype(np.int16)
    codes[one.spread(cells.among(one.names, VOID_WORDS) & (place < 0))] = VOID
    for column in (other, one):
        for words, code in ((cells.MISSING, UNRESOLVED), (plan.failure, 0), (plan.void, VOID)):
            codes[column.spread(cells.among(column.names, words))] = code
    return codes


def slips(counts: Counter[str], success: str) -> dict[str, str]:
    """Each rare word that is one slip of the finger from a commoner label, with that label."""
    spellings: dict[str, str] = {}
    found: dict[str, str] = {}
    for word in dict.fromkeys([success, *(word for word, _ in counts.most_common())]):
        if not 2 <= len(word) <= 30 or any(letter.isdigit() for letter in word):
            continue
        # Two words are a slip apart if they are equal once each may drop one letter.
        shorter = [word, *(word[:i] + word[i + 1 :] for i in range(len(word)))]
        for other in (spellings[form] for form in shorter if form in spellings):
            rarer = other == success or counts[word] < counts[other]
            if rarer and len(other) > 2 and counts[word] <= max(2, counts[other] / 10):
                found.setdefault(word, other)
        for form in shorter:
            spellings.setdefault(form, word)
    return found

"""The event: what each outcome means under the plan."""

import operator
import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells
from .cells import NO, UNREADABLE, YES
from .plan import AuditPlan
from .scale import comparable

# An outcome's meaning is 0 or 1, or a class's number, or one of these.
UNRESOLVED, VOID, UNKNOWN = -1, -2, -3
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
    """A way to write an outcome, the tidy label that it stands for, and what it means."""

    spelling: str
    label: str
    meaning: int


def event_text(plan: AuditPlan) -> str:
    """Put the event into words, from the rule where the plan gives none."""
    sign, target = plan.rule
    return plan.event or f"{plan.outcome} {sign or 'is'} {target or 'yes'}"


def limit_of(plan: AuditPlan) -> str | None:
    """Give the number that the plan's rule compares outcomes with, if it is such a rule."""
    sign, target = plan.rule
    target = POSITION.sub(r"\1\2", target)
    if sign and np.isfinite(cells.amount(target)):
        return target
    if sign and not plan.compared:
        raise InputError(f"--success {plan.success!r} compares with neither a number nor a column.")
    return None


def is_measurement(plan: AuditPlan) -> bool:
    """Say whether an outcome may be any number, such as rainfall, which the plan compares."""
    return not plan.positions and limit_of(plan) is not None


def vocabulary(plan: AuditPlan) -> list[Word]:
    """List the outcomes that have a meaning. What the plan says comes first, so it wins."""
    sign, target = plan.rule
    words = [Word(label, label, VOID) for label in plan.void]
    words += [Word(label, label, 0) for label in plan.failure]
    if plan.classes and len(plan.split("outcome")) == 1:
        words += [Word(label, label, n) for n, label in enumerate(plan.split("classes"))]
    elif limit := limit_of(plan):
        for place in range(1, (plan.positions or 0) + 1):
            words.append(
                Word(str(place), str(place), COMPARISONS[sign](place, cells.amount(limit)))
            )
    elif target and cells.key(target) not in YES + NO:
        words.append(Word(target, target, 1))
    else:
        yes_succeeds = cells.key(target) not in NO
        words += [Word(word, "yes", yes_succeeds) for word in YES]
        words += [Word(word, "no", not yes_succeeds) for word in NO]
    words += [Word(word, "void", VOID) for word in VOID_WORDS]
    return words + [Word(word, "", UNRESOLVED) for word in cells.MISSING]


def tidy_outcomes(column: pd.Series, plan: AuditPlan) -> pd.Series:
    """Give each outcome one spelling, so that "P3" is "3" and "TRUE" is "yes"."""
    if is_measurement(plan) or plan.counts_events or plan.compared:
        return column
    codes, text = cells.distinct(column)
    names = [word.label for word in _look_up(text, plan)]
    return pd.Series(cells.categorical(codes, names), column.index, name=column.name)


def meanings(column: pd.Series, plan: AuditPlan) -> np.ndarray:
    """Give the meaning of each cell in one column of outcomes."""
    if not is_measurement(plan):
        return _meanings_of_labels(column, plan)
    value, limit = comparable(column, limit_of(plan) or "")
    found = COMPARISONS[plan.rule[0]](value, limit).astype(np.int16)
    named = [cells.value_of(cells.key(label)) for label in plan.void + plan.failure]
    others = ~np.isfinite(value) | np.isin(value, named)
    found[others] = _meanings_of_labels(column[others], plan)
    return found


def _meanings_of_labels(column: pd.Series, plan: AuditPlan) -> np.ndarray:
    codes, text = cells.distinct(column)
    found = np.array([word.meaning for word in _look_up(text, plan)], dtype=np.int16)
    if others_fail(column, plan):
        found[(found == UNKNOWN) & ~cells.among(text, UNSETTLED + cells.NO_NUMBER)] = 0
    return found[codes]


def _look_up(labels: pd.Series, plan: AuditPlan) -> list[Word]:
    """Find each label in the vocabulary. Where outcomes are numbers, P3 and 3rd stand for 3."""
    words, limit, written = vocabulary(plan), limit_of(plan), labels.tolist()
    names = [POSITION.sub(r"\1\2", label) for label in written] if limit else written
    places = cells.places(names, [word.spelling for word in words])
    found = []
    for label, name, place in zip(written, names, places, strict=True):
        if place >= 0:
            found.append(words[place])
        elif name != label and not plan.positions:
            found.append(
                Word(label, name, COMPARISONS[plan.rule[0]](int(name), cells.amount(limit)))
            )
        else:
            found.append(Word(label, label, UNKNOWN))
    return found


def others_fail(column: pd.Series, plan: AuditPlan) -> bool:
    """Say whether every label but the success is a failure, as under `--success H` alone.

    Once failure has a label, all labels must be named. The plan can give it one, and so can the
    file: beside 1 and 0, a -1 may well mean something else.
    """
    sign, target = plan.rule
    if sign or plan.failure or not target:
        return False
    opposite = NO if cells.key(target) in YES else YES if cells.key(target) in NO else ()
    return not opposite or not cells.among(cells.distinct(column)[1], opposite).any()


def outcomes(table: pd.DataFrame, plan: AuditPlan) -> np.ndarray:
    """Give the meaning of each row's outcome, which may take several columns to tell."""
    columns = [table[name] for name in plan.split("outcome")]
    if plan.compared and plan.compared[0] in table:
        return _agreement(columns[0], table[plan.compared[0]], plan)
    if len(columns) == 1:
        return meanings(columns[0], plan)
    marks = np.column_stack([meanings(column, plan) for column in columns])
    marked_class = np.where(marks.sum(axis=1) == 1, marks.argmax(axis=1), UNKNOWN)
    return np.where(marks.min(axis=1) < 0, marks.min(axis=1), marked_class)


def _agreement(results: pd.Series, picks: pd.Series, plan: AuditPlan) -> np.ndarray:
    """Say whether each outcome matches its pick. A word that is also picked is not void."""
    result, result_names = cells.distinct(results)
    pick, pick_names = cells.distinct(picks)
    as_pick = cells.places(result_names, list(pick_names))[result]
    picked = cells.places(pick_names, list(pick_names))[pick]
    found = COMPARISONS[plan.rule[0]](as_pick, picked).astype(np.int16)
    found[cells.among(result_names, VOID_WORDS)[result] & (as_pick < 0)] = VOID
    for codes, names in ((pick, pick_names), (result, result_names)):
        for words, meaning in ((cells.MISSING, UNRESOLVED), (plan.failure, 0), (plan.void, VOID)):
            found[cells.among(names, words)[codes]] = meaning
    return found


def numbers_happened(table: pd.DataFrame, plan: AuditPlan) -> np.ndarray:
    """Count how many of each row's cases happened. An outcome that cannot be so is UNREADABLE.

    Yes and no stand for all and none. Numbers are rates if any has a % sign or a fraction, and are
    counts if any is above 1. A column of only 1 and 0 is yes and no.
    """
    column, size = table[plan.outcome], table[plan.count].to_numpy()
    meaning = meanings(column, plan)
    value, percent = cells.amounts(column)
    is_number = np.isfinite(value) & (meaning != VOID)
    happened = np.where(meaning == UNKNOWN, UNREADABLE, np.where(meaning == 1, size, 0))

    if np.any(is_number & (percent | (value != np.round(value)))):
        codes, text = cells.distinct(column)
        decimals = text.str.extract(r"[.,](\d+)")[0].str.len().fillna(0).to_numpy(float)[codes]
        whole_row = np.where(percent, 100, 1)
        exact = value / whole_row * size
        rounding = size * 0.5 * 10**-decimals / whole_row + 1e-6
        with np.errstate(invalid="ignore"):
            counted = np.where(
                abs(exact - np.round(exact)) <= rounding, np.round(exact), UNREADABLE
            )
        counted[(value < 0) | (value > whole_row)] = UNREADABLE
        happened = np.where(is_number, counted, happened)
    elif np.any(is_number & (meaning == UNKNOWN)):
        happened = np.where(is_number, value, happened)
    return np.where((happened < 0) | (happened > size), UNREADABLE, happened)


def mistyped(column: pd.Series, plan: AuditPlan) -> np.ndarray:
    """Find the rare labels that are one slip of the finger from a commoner one, as "Wno" is."""
    if not others_fail(column, plan):
        return np.zeros(len(column), dtype=bool)
    codes, text = cells.distinct(column)
    keys = [cells.key(name) for name in text]
    counts: Counter[str] = Counter()
    for code, size in zip(*np.unique(codes, return_counts=True), strict=True):
        counts[keys[code]] += size
    success = cells.key(plan.success)
    slips = _slips(counts, success)
    if success not in slips.values() and success in _slips(counts, ""):
        slips[success] = ""  # The plan itself names the slip.
    return np.isin(keys, list(slips))[codes] & (meanings(column, plan) >= 0)


def _slips(counts: Counter[str], success: str) -> dict[str, str]:
    """Map each rare word that is one slip from the success, or a commoner word, to that word."""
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

"""The form's fields, and which of them a file calls for."""

import re
from typing import Any, NamedTuple

import ipywidgets as widgets
import numpy as np
import pandas as pd

from ..reading import cells
from ..reading.bands import choose_cuts
from ..reading.event import NO, VOID_WORDS, YES
from ..reading.header import matches, name_key
from ..reading.numbers import numbers
from ..reading.strata import MAX_STRATA

WIDE = {"style": {"description_width": "190px"}, "layout": {"width": "580px", "max_width": "98%"}}


class Field(NamedTuple):
    """One option of the plan. Its kind is column, columns, text, list or choice."""

    label: str
    kind: str
    hint: str = ""  # An example or, for a choice, the options.


FIELDS = {
    "sheet": Field("Worksheet", "choice"),
    "event": Field("The event, in words", "text", "the question resolves yes"),
    "probability": Field("Probability column", "column"),
    "odds": Field("Price column", "column"),
    "scale": Field("Scale", "choice", "unit percent"),
    "outcomes": Field("File of outcomes", "text", "only if they are in a second file: results.csv"),
    "outcome": Field("Outcome column", "column"),
    "success": Field("Success is", "text", "only if not yes/no: <= 3, or H"),
    "failure": Field("Labels that fail", "list", "DNF; DSQ"),
    "void": Field("Labels that void", "list", "tie; 0.5"),
    "count": Field("Count column", "column"),
    "by": Field("Conditions", "columns"),
    "each": Field("Examine one at a time", "columns"),
    "cuts": Field("Cut numbers at", "list", "age=50,65 (or leave blank for quartiles)"),
    "where": Field("Only rows where", "list", "forecaster=me; age>=65"),
    "reference": Field("Market or rival column", "column"),
    "reference_odds": Field("Bookmaker's price column", "column"),
    "time": Field("Date column", "column"),
    "dates": Field("Dates", "choice", "day-first month-first"),
    "id": Field("Question column", "columns"),
    "keep": Field("Of repeats, keep the", "choice", "first last"),
    "cluster": Field("Rows hang together by", "columns"),
}
ALWAYS = {"event", "probability", "outcome", "by"}
# Words in a header that suggest what its column holds.
HINTS = {
    "probability": r"prob|chance|confiden|forecast\b|risk|predict|^p$",
    "outcome": r"outcome|result|resolution$|happened|won$|^obs|correct|^y$",
    "odds": r"odds|price",
    "reference": r"market|rival|crowd|community|baseline",
    "count": r"^(n|count|cases|forecasts|total|trials)$",
    "time": r"date|time|when|^day$| at$",
    "id": r"question|claim|^(case|race|game|match|event|q)$|\bid$|_id$",
    "where": r"forecaster|model|version| by$",
}


def make_box(field: Field) -> Any:
    if field.kind == "columns":
        return widgets.SelectMultiple(description=field.label, rows=3, **WIDE)
    if field.kind in ("column", "choice"):
        return widgets.Dropdown(description=field.label, options=["", *field.hint.split()], **WIDE)
    return widgets.Text(description=field.label, placeholder=field.hint, **WIDE)


def option_of(field: Field, value: Any) -> Any:
    """A field's value as the plan takes it."""
    return [part for part in value.split(";") if part.strip()] if field.kind == "list" else value


def in_field_names(message: str) -> tuple[str, set[str]]:
    """A message with the form's labels in place of flags, and the fields that it names."""
    named = set()
    for name, field in FIELDS.items():
        flag = rf"(?<![\w'-])--{name.replace('_', '-')}(?![\w-])"
        message, times = re.subn(flag, f"“{field.label}”", message)
        if times:
            named.add(name)
    return message, named


def hinted(option: str, names: list[str]) -> list[str]:
    return [name for name in names if re.search(HINTS[option], name_key(name))]


def guess(option: str, sample: pd.DataFrame) -> str:
    """The column of probabilities or of outcomes, where just one looks like it."""
    names = list(sample.columns)
    if found := matches(option, names):
        return names[found[0]]
    likely = [name for name in hinted(option, names) if name not in hinted("reference", names)]
    if option == "probability":
        likely = [name for name in likely if _numeric(sample[name])]
    return likely[0] if len(likely) == 1 else ""


def conditions(sample: pd.DataFrame, taken: list[str]) -> list[str]:
    """The columns worth splitting by: a few labels that repeat, or numbers to cut into bands."""
    names = list(sample.columns)
    forecasts = [name for name in hinted("probability", names) if _numeric(sample[name])]
    taken = taken + forecasts + hinted("outcome", names) + hinted("odds", names)
    found = []
    for name in (name for name in names if name not in taken):
        distinct = len(np.unique(cells.identities(sample[name])))
        few = 1 < distinct <= MAX_STRATA and distinct < len(sample)
        other_role = any(hinted(option, [name]) for option in ("id", "time", "reference"))
        very_few = few and distinct <= min(12, len(sample) / 2)
        if very_few or (not other_role and (few or choose_cuts(sample[name]))):
            found.append(name)
    return found


def called_for(sample: pd.DataFrame, chosen: dict[str, Any]) -> set[str]:
    """The fields that this file, with the choices made so far, is likely to need."""
    taken = chosen["probability"], chosen["outcome"]
    names = [name for name in sample.columns if name not in taken]
    found = {option for option in ("reference", "count", "time", "where") if hinted(option, names)}
    if hinted("odds", names):
        found |= {"odds", "reference_odds"}
    if not (chosen["outcome"] or hinted("outcome", names)) and hinted("id", names):
        found |= {"outcomes", "id"}
    if chosen["outcome"] in sample:
        labels = cells.labels(sample[chosen["outcome"]]).names
        if not cells.among(labels, YES + NO + VOID_WORDS + cells.MISSING).all():
            found |= {"success", "failure", "void"}
    for name in hinted("id", names)[:1]:
        case = cells.identities(sample[name])
        if len(np.unique(case[case >= 0])) < np.sum(case >= 0):
            found |= {"id", "keep", "time", "cluster"}
    if len(chosen["by"]) > 1:
        found.add("each")
    if any(choose_cuts(sample[name]) for name in (*chosen["by"], *chosen["each"])):
        found.add("cuts")
    return found


def _numeric(column: pd.Series) -> bool:
    return bool(np.isfinite(numbers(column).value).mean() > 0.5)

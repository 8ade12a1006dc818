"""The options of an audit.

Each is declared here once. The keywords, the flags, the plan's file and the form are all made from
this list.
"""

import csv
import io
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from numbers import Real
from pathlib import Path
from typing import Any

from ..errors import InputError


def option(label: str, help: str, example: Any, default: Any = None, **details: Any) -> Any:
    """Declare an option. Its example gives its type, and a list means that it may be repeated.

    The form shows the `label`. Among the details, `takes` is the word that stands for the value in
    the command's help, `choices` lists the only values allowed, and `per_class` says that the
    option has a part for each class.
    """
    metadata = {"label": label, "help": help, "example": example, **details}
    return field(default=() if isinstance(example, list) else default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options alone, each in its declared type. `AuditPlan` checks that they fit together."""

    # fmt: off
    event: str | None = option(
        "Event", "The event, in words.", "it rains tomorrow", takes="TEXT",
    )
    probability: str = option(
        "Probability column",
        "The column of stated probabilities.",
        "probability", default="probability", takes="COL", per_class=True,
    )
    outcome: str = option(
        "Outcome column",
        "The column of outcomes.",
        "outcome", default="outcome", takes="COL", per_class=True,
    )
    success: str | None = option(
        "Success is",
        'What counts as the event: a comparison ("<= 3"), a label (H), or a match with another '
        'column ("== predicted"). It is not needed for yes/no outcomes.',
        "<= 3", takes="RULE",
    )
    failure: tuple[str, ...] = option(
        "Labels that fail", "An outcome that means the event did not happen.",
        ["withdrawn"], takes="LABEL",
    )
    void: tuple[str, ...] = option(
        "Labels that void", "An outcome that means the case does not count.",
        ["tie"], takes="LABEL",
    )
    positions: int | None = option(
        "Highest outcome", "Numeric outcomes must be whole numbers from 1 to this, as ranks are.",
        20, takes="N",
    )
    by: tuple[str, ...] = option(
        "Conditions",
        "A condition that was known before the outcome. If you choose two, each pair of values is "
        "a group.",
        ["category"], takes="COL",
    )
    each: tuple[str, ...] = option(
        "Examine one at a time", "A condition to examine by itself, in a view of its own.",
        ["weekday"], takes="COL",
    )
    cuts: tuple[str, ...] = option(
        "Cut numbers at",
        "Where to cut a numeric condition into bands. Default: at its rounded quartiles.",
        ["age=50,65"], takes="COL=A,B",
    )
    levels: tuple[str, ...] = option(
        "Allowed conditions", "A value that the conditions may take. Any other is then refused.",
        ["home", "away"], takes="LABEL",
    )
    where: tuple[str, ...] = option(
        "Only rows where",
        "Audit only the rows that pass, by =, !=, <, <=, > or >=. The rest count as excluded.",
        ["version=classic"], takes="COL=VALUE",
    )
    bins: int | None = option(
        "Number of bins", "How many bins. Default: 10 from 1,000 cases, else 5.", 5, takes="N",
    )
    binning: str = option(
        "Kind of bins", "Bins of equal width, or with equal counts.",
        "fixed", default="fixed", choices=("fixed", "equal-mass"),
    )
    tolerance: float = option(
        "Tolerance", "The largest miss that you could live with. Ten percentage points is 0.1.",
        0.1, default=0.1, takes="X",
    )
    factor: float = option(
        "Factor",
        "The largest ratio that you could live with, between a small chance and its true rate.",
        2.0, default=2.0, takes="X",
    )
    scale: str | None = option(
        "Scale",
        "Whether probabilities with no % sign run up to 1, to 10 or to 100, where that is unclear.",
        "percent", choices=("unit", "ten", "percent"),
    )
    id: tuple[str, ...] = option(
        "Question column", "The column that names each case. Several name it together.",
        ["question"], takes="COL",
    )
    cluster: tuple[str, ...] = option(
        "Rows hang together by",
        "A column whose equal values mark rows that hang together, such as updates of one "
        'question. If you choose two, each pair of values is a group. '
        '"none" declares the rows independent.',
        ["question"], takes="COL",
    )
    count: str | None = option(
        "Count column",
        "The column that says how many cases a row stands for. The outcome is then yes/no, the "
        "number that happened, or the rate at which they happened. It is not a sampling weight.",
        "cases", takes="COL",
    )
    outcomes: str | None = option(
        "File of outcomes", "A second file that holds the outcomes, joined on id.",
        "results.csv", takes="FILE",
    )
    time: str | None = option(
        "Date column", "The column that orders the forecasts in time.", "date", takes="COL",
    )
    dates: str | None = option(
        "Order of dates", "How to read a date such as 01/02/2026, where that is unclear.",
        "day-first", choices=("day-first", "month-first"),
    )
    keep: str | None = option(
        "Of repeats, keep the",
        "Which of a case's repeated forecasts to audit: by time, or else by row.",
        "last", choices=("first", "last"),
    )
    reference: str | None = option(
        "Market or rival column",
        "The column of a rival's or market's probabilities, to compare with. With classes: A,B,C.",
        "market probability", takes="COL", per_class=True,
    )
    classes: str | None = option(
        "Classes",
        "Only where several outcomes each have a probability: their labels. Then name one "
        "probability column for each label, in order. The outcome is one column of labels, or a "
        "yes/no column for each.",
        "H,D,A", takes="A,B,C", per_class=True,
    )
    odds: str | None = option(
        "Price column",
        "The column of prices, in place of probabilities: decimal, American or fractional. "
        "With classes: A,B,C.",
        "price", takes="COL", per_class=True,
    )
    reference_odds: str | None = option(
        "Bookmaker's price column",
        "The column of a bookmaker's prices, in place of reference. With classes: A,B,C.",
        "closing price", takes="COL", per_class=True,
    )
    prices: str | None = option(
        "Kind of prices", "How to read a price such as 150, where that is unclear.",
        "american", choices=("decimal", "american"),
    )
    sheet: str | None = option(
        "Worksheet", "The worksheet to read, where several hold the columns.", "Log", takes="NAME",
    )
    encoding: str | None = option(
        "Encoding", "The encoding of text that is not UTF-8, UTF-16 or Windows-1252.",
        "cp1251", takes="NAME",
    )
    limits: tuple[str, ...] = option(
        "My own limits", "A limit of your own, which the statement repeats.",
        ["I forecast only the questions that interest me."], takes="TEXT",
    )
    # fmt: on

    def __post_init__(self) -> None:
        for item in fields(self):
            object.__setattr__(self, item.name, _in_declared_type(item, getattr(self, item.name)))


def _in_declared_type(item: Field, value: Any) -> Any:
    """Convert one option's value to the type of its example, or refuse it."""
    example, choices = item.metadata["example"], item.metadata.get("choices")
    if value is None or (isinstance(value, str) and not value.strip()):
        return item.default
    if hasattr(value, "tolist"):  # An array, such as scikit-learn's `classes_`.
        value = value.tolist()
    if item.name == "cuts" and isinstance(value, Mapping):
        value = [f"{name}={','.join(map(str, cuts))}" for name, cuts in value.items()]
    several = isinstance(value, list | tuple)

    if isinstance(example, list):
        return tuple(dict.fromkeys(_text(item, part) for part in (value if several else [value])))
    if several and item.metadata.get("per_class"):
        line = io.StringIO()  # As a line of CSV, so that a part may hold a comma.
        csv.writer(line).writerow(_text(item, part) for part in value)
        return line.getvalue().strip() or item.default
    if isinstance(example, str):
        if choices and _text(item, value) not in choices:
            raise InputError(f"{item.name} must be {' or '.join(choices)}, not {value!r}.")
        return _text(item, value)
    whole = isinstance(example, int)
    if isinstance(value, bool) or not isinstance(value, Real) or (whole and value % 1):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{item.name} must be {kind}, not {value!r}.")
    return type(example)(value)


def _text(item: Field, value: Any) -> str:
    if not isinstance(value, str | Path | Real):
        raise InputError(f"{item.name} takes a name or a label, not a {type(value).__name__}.")
    return str(value).strip()

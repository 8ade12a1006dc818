"""The options of an audit. Each is declared here once, for Python, TOML and the command line."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from numbers import Real
from pathlib import Path
from typing import Any

from ..errors import InputError


def option(help: str, example: Any, default: Any = None, **details: Any) -> Any:
    """Declare an option. The example gives its type: a list means that it may be repeated."""
    metadata = {"help": help, "example": example, **details}
    return field(default=() if isinstance(example, list) else default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options alone, each in its declared type. `AuditPlan` checks that they fit together."""

    event: str | None = option("The event, in words.", "car 14 finishes P3 or better", name="TEXT")
    probability: str = option(
        "The column of stated probabilities. With classes, one column for each: A,B,C.",
        "probability", default="probability", name="COL", commas=True,
    )  # fmt: skip
    outcome: str = option(
        "The column of outcomes. With classes, one column of labels or a yes/no column for each.",
        "outcome", default="outcome", name="COL", commas=True,
    )  # fmt: skip
    success: str | None = option(
        'What counts as the event: a comparison ("<= 3"), a label (H), or a match with another '
        'column ("== predicted"). Not needed for yes/no outcomes.',
        "<= 3", name="RULE",
    )  # fmt: skip
    failure: tuple[str, ...] = option("A label that counts as a failure.", ["DNF"], name="LABEL")
    void: tuple[str, ...] = option("A label that voids the case.", ["tie"], name="LABEL")
    positions: int | None = option(
        "Numeric outcomes are finishing positions: whole numbers from 1 to this.", 20, name="N"
    )
    by: tuple[str, ...] = option(
        "A condition that was known before the outcome. Several give their combinations.",
        ["category"], name="COL",
    )  # fmt: skip
    each: tuple[str, ...] = option(
        "A condition to examine by itself, in a view of its own.", ["weekday"], name="COL"
    )
    cuts: tuple[str, ...] = option(
        "Where to cut a numeric condition into bands. Default: at its rounded quartiles.",
        ["age=50,65"], name="COL=A,B",
    )  # fmt: skip
    levels: tuple[str, ...] = option(
        "A value that the conditions may take. Any other is then refused.",
        ["dry", "wet"], name="LABEL",
    )  # fmt: skip
    where: tuple[str, ...] = option(
        "Audit only the rows that pass, by =, !=, <, <=, > or >=. The rest count as excluded.",
        ["version=classic"], name="COL=VALUE",
    )  # fmt: skip
    bins: int | None = option("How many bins. Default: 10 from 1,000 cases, else 5.", 5, name="N")
    binning: str = option(
        "Bins of equal width, or with equal counts.",
        "fixed", default="fixed", choices=("fixed", "equal-mass"),
    )  # fmt: skip
    tolerance: float = option(
        "The largest miss that you could live with.", 0.1, default=0.1, name="X"
    )
    factor: float = option(
        "The largest ratio that you could live with, between a small chance and its true rate.",
        2.0, default=2.0, name="X",
    )  # fmt: skip
    scale: str | None = option(
        "Whether bare numbers run from 0 to 1 or from 0 to 100, where that is ambiguous.",
        "percent", choices=("unit", "percent"),
    )  # fmt: skip
    id: tuple[str, ...] = option(
        "The column that names each case. Several name it together.", ["question"], name="COL"
    )
    cluster: tuple[str, ...] = option(
        "A column whose equal values mark rows that hang together, such as updates of one "
        'question. Several give their combinations. "none" declares the rows independent.',
        ["question"], name="COL",
    )  # fmt: skip
    count: str | None = option(
        "The column that says how many cases a row stands for. The outcome is then yes/no, or "
        "the number that happened.",
        "cases", name="COL",
    )  # fmt: skip
    outcomes: str | None = option(
        "A second file that holds the outcomes, joined on id.", "results.csv", name="FILE"
    )
    time: str | None = option("The column that orders the forecasts in time.", "date", name="COL")
    dates: str | None = option(
        "How to read a date such as 01/02/2026, where that is ambiguous.",
        "day-first", choices=("day-first", "month-first"),
    )  # fmt: skip
    keep: str | None = option(
        "Which of a case's repeated forecasts to audit: by time, or else by row.",
        "last", choices=("first", "last"),
    )  # fmt: skip
    reference: str | None = option(
        "The column of a rival's or market's probabilities, for skill. With classes: A,B,C.",
        "market probability", name="COL", commas=True,
    )  # fmt: skip
    classes: str | None = option(
        "The labels of several outcomes.", "H,D,A", name="A,B,C", commas=True
    )
    odds: str | None = option(
        "The column of prices, in place of probabilities: decimal, American or fractional. "
        "With classes: A,B,C.",
        "price", name="COL", commas=True,
    )  # fmt: skip
    reference_odds: str | None = option(
        "The column of a bookmaker's prices, in place of reference. With classes: A,B,C.",
        "closing price", name="COL", commas=True,
    )  # fmt: skip
    sheet: str | None = option(
        "The worksheet to read, where several hold the columns.", "Log", name="NAME"
    )
    limits: tuple[str, ...] = option(
        "A limit of your own, which the statement repeats.",
        ["I forecast only the questions that interest me."], name="TEXT",
    )  # fmt: skip

    def __post_init__(self) -> None:
        for item in fields(self):
            object.__setattr__(self, item.name, _typed(item, getattr(self, item.name)))


def _typed(item: Field, value: Any) -> Any:
    """One option's value in its declared type."""
    example, choices = item.metadata["example"], item.metadata.get("choices")
    if value is None or (isinstance(value, str) and not value.strip()):
        return item.default
    if item.name == "cuts" and isinstance(value, Mapping):
        value = [f"{name}={','.join(map(str, cuts))}" for name, cuts in value.items()]
    several = isinstance(value, list | tuple)
    if isinstance(example, list):
        return tuple(dict.fromkeys(_text(item, part) for part in (value if several else [value])))
    if isinstance(example, str):
        joined = several and item.metadata.get("commas")
        text = ",".join(_text(item, part) for part in value) if joined else _text(item, value)
        if choices and text not in choices:
            raise InputError(f"{item.name} must be {' or '.join(choices)}, not {value!r}.")
        return text
    whole = isinstance(example, int)
    if isinstance(value, bool) or not isinstance(value, Real) or (whole and value % 1):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{item.name} must be {kind}, not {value!r}.")
    return type(example)(value)


def _text(item: Field, value: Any) -> str:
    if not isinstance(value, str | Path | Real):
        raise InputError(f"{item.name} takes a name or a label, not a {type(value).__name__}.")
    return str(value).strip()

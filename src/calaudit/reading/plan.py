"""The audit plan. Each option is declared here once, for Python, TOML and the command line."""

import difflib
import json
import math
import re
import textwrap
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from numbers import Real
from pathlib import Path
from typing import Any, Self

from ..errors import InputError
from .files import decode, read_bytes

FORMAT = 1
SIGNS = {"==": "=", "≤": "<=", "≥": ">="}


def option(help: str, example: Any, default: Any = None, **details: Any) -> Any:
    """Declare an option. The example gives its type: a list means that it may be repeated."""
    metadata = {"help": help, "example": example, **details}
    return field(default=() if isinstance(example, list) else default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class AuditPlan:
    """What is to be audited and how, best decided before any outcome is seen."""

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
        if not 0.001 <= self.tolerance <= 0.5:
            raise InputError(
                f"tolerance must be from 0.001 to 0.5, not {self.tolerance:g}. "
                "Ten percentage points is 0.1."
            )
        if not 1.01 <= self.factor <= 100:
            raise InputError(f"factor must be from 1.01 to 100, not {self.factor:g}.")
        for name, needs in {"keep": "id", "outcomes": "id", "levels": "by"}.items():
            if getattr(self, name) and not getattr(self, needs):
                raise InputError(f"--{name} needs --{needs} as well.")
        for one, other in (("reference", "reference_odds"), ("count", "keep")):
            if getattr(self, one) and getattr(self, other):
                raise InputError(f"Give --{one} or --{other.replace('_', '-')}, not both.")
        if self.odds and self.probability != "probability":
            raise InputError("Give --odds or --probability, not both.")
        for rule in self.where:
            _comparison(rule)
        conditions = [name.casefold() for name in self.by + self.each]
        for name, _ in map(_cuts, self.cuts):
            if name not in conditions:
                raise InputError(f"--cuts is for a condition, so give {name} with --by or --each.")
        if self.classes:
            self._check_classes()

    def _check_classes(self) -> None:
        names = [name.casefold() for name in self.split("classes")]
        if len(names) < 2 or len(set(names)) < len(names) or {"", "top-label"} & set(names):
            raise InputError(f"--classes takes two or more different labels, not {self.classes!r}.")
        if self.success or self.failure:
            raise InputError("--success and --failure do not apply where --classes is given.")
        for name in ("probability", "odds", "reference", "reference_odds", "outcome"):
            count = len(self.split(name))
            if count not in (0, len(names)) and (name, count) != ("outcome", 1):
                raise InputError(
                    f"--{name.replace('_', '-')} must name one column for each of the "
                    f"{len(names)} classes, but names {count}."
                )

    def split(self, name: str) -> list[str]:
        """An option's parts. Only with classes does a comma separate one from the next."""
        value = getattr(self, name)
        if value is None or (name == "probability" and self.odds):
            return []
        return [part.strip() for part in value.split(",")] if self.classes else [value]

    @property
    def stated(self) -> list[str]:
        """The columns of the forecasts, as probabilities or as prices."""
        return self.split("probability") + self.split("odds")

    @property
    def rival(self) -> list[str]:
        return self.split("reference") + self.split("reference_odds")

    @property
    def reference_column(self) -> str | None:
        return self.reference or self.reference_odds

    @property
    def columns(self) -> list[str]:
        """Every column that a table must have, with the forecasts and the outcome first."""
        names = [*self.stated, *self.split("outcome"), *self.rival, *self.by, *self.each, *self.id]
        names += [name for name, _, _ in self.filters] + self.split("time") + self.split("count")
        return list(dict.fromkeys(names if self.independent else [*names, *self.cluster]))

    @property
    def independent(self) -> bool:
        return [name.casefold() for name in self.cluster] == ["none"]

    @property
    def counts_events(self) -> bool:
        """May the outcome be the number that happened?"""
        return bool(self.count) and not (self.success or self.classes)

    @property
    def rule(self) -> tuple[str, str]:
        """The sign and the target of `success`. A label alone has the sign ""."""
        sign, target = re.findall(r"(?s)(<=|>=|==|!=|[<>=≤≥])?\s*(.*)", self.success or "")[0]
        return SIGNS.get(sign, sign), target

    @property
    def compared(self) -> list[str]:
        """The column that `success` matches the outcome with, if it may be such a rule."""
        sign, target = self.rule
        numeric = re.fullmatch(r"(?i)p? ?[-+]?[\d.,]+(st|nd|rd|th)?", target)
        return [target] if sign in ("=", "!=") and not numeric else []

    @property
    def filters(self) -> list[tuple[str, str, str]]:
        return [_comparison(rule) for rule in self.where]

    def cuts_for(self, names: Iterable[str]) -> tuple[str, ...]:
        """The rules in `cuts` that are about these conditions."""
        wanted = [name.casefold() for name in names]
        return tuple(rule for rule in self.cuts if _cuts(rule)[0] in wanted)

    def cuts_of(self, name: str) -> list[float]:
        return dict(map(_cuts, self.cuts)).get(name.casefold(), [])

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        names = [item.name for item in fields(cls)]
        for name in options:
            if name not in names:
                raise InputError(f"There is no option {name!r}.{suggestion(name, names)}")
        return cls(**options)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            stored = tomllib.loads(decode(read_bytes(Path(path)), str(path)))
        except tomllib.TOMLDecodeError as error:
            raise InputError(
                f'{path} is not valid TOML: {error}. Text needs straight "quotes" around it.'
            ) from None
        if stored.pop("format", FORMAT) != FORMAT:
            raise InputError(f"{path} is not a plan of format {FORMAT}. Try a newer calaudit.")
        if isinstance(stored.get("outcomes"), str):  # A plan names it from its own folder.
            stored["outcomes"] = Path(path).parent / stored["outcomes"]
        return cls.from_options(stored)

    def options(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        pairs = ((item, getattr(self, item.name)) for item in fields(self))
        return {
            item.name: list(value) if isinstance(value, tuple) else value
            for item, value in pairs
            if value != item.default
        }


def blank_plan() -> str:
    """A plan to fill in, with every option explained and commented out."""
    lines = [
        "# An audit plan. Fill it in before you see the outcomes: remove the # from each line that",
        "# you need, and put in your own value. Then lock it, and later audit with it:",
        "#",
        "#     calaudit lock plan.toml",
        "#     calaudit audit my-forecasts.csv --plan plan.toml --out report",
        "",
        f"format = {FORMAT}",
    ]
    for item in fields(AuditPlan):
        choices = " or ".join(item.metadata.get("choices", ()))
        text = item.metadata["help"] + (f" Either {choices}." if choices else "")
        lines += ["", *textwrap.wrap(text, 96, initial_indent="## ", subsequent_indent="## ")]
        lines.append(f"# {item.name} = {json.dumps(item.metadata['example'])}")
    return "\n".join(lines) + "\n"


def suggestion(name: str, names: Iterable[str]) -> str:
    """A sentence that offers the nearest name, or nothing where none is near."""
    known = {other.casefold(): other for other in names}
    near = difflib.get_close_matches(name.casefold(), known, n=1, cutoff=0.45)
    return f" Did you mean {known[near[0]]!r}?" if near else ""


def _comparison(rule: str) -> tuple[str, str, str]:
    """The column, sign and value of a rule. The column's own name may hold a < or a >."""
    found = re.fullmatch(r"(?s)(.+?)(<=|>=|==|!=|[=≤≥])(.*)", rule)
    if not (found := found or re.fullmatch(r"(?s)(.+)([<>])(.+)", rule)):
        raise InputError(f"--where takes COL=VALUE, or !=, <, <=, > or >=, not {rule!r}.")
    name, sign, value = found.groups()
    return name.strip(), SIGNS.get(sign, sign), value.strip()


def _cuts(rule: str) -> tuple[str, list[float]]:
    name, _, listed = rule.rpartition("=")
    try:
        cuts = [float(cut) for cut in listed.split(",")]
    except ValueError:
        cuts = []
    if not (name and cuts and all(map(math.isfinite, cuts))):
        raise InputError(f"--cuts takes a column and numbers, as in age=50,65, not {rule!r}.")
    return name.strip().casefold(), sorted(set(cuts))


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

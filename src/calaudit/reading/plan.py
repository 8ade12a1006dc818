"""The plan, which is what the user declared, and the record of what was decided from the data."""

import csv
import difflib
import json
import math
import re
import textwrap
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import combinations
from pathlib import Path
from typing import Any, Self

from ..errors import InputError
from .files import decode, read_bytes
from .options import Options

FORMAT = 1
MAX_BINS = 100
# The options that name columns whose cells are parsed.
ROLES = (
    "probability", "odds", "reference", "reference_odds", "outcome", "count", "id", "by", "each",
    "time",
)  # fmt: skip
# The options in which a later file, given to `check` or `apply`, may differ from the earlier one.
MAY_DIFFER = ("scale", "prices", "dates", "sheet", "encoding")
SIGNS = {"==": "=", "≤": "<=", "≥": ">="}


@dataclass(frozen=True, kw_only=True)
class AuditPlan(Options):
    """What is to be audited and how, best decided before any outcome is seen.

    A plan never changes. `dataclasses.replace(plan, bins=10)` gives a changed copy.

    Examples
    --------
    >>> plan = calaudit.AuditPlan(outcome="position", success="<= 3", by="condition")
    >>> calaudit.audit("races.csv", plan)
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0.001 <= self.tolerance <= 0.5:
            raise InputError(
                f"tolerance must be from 0.001 to 0.5, not {self.tolerance:g}. "
                "Ten percentage points is 0.1."
            )
        if not 1.01 <= self.factor <= 100:
            raise InputError(f"factor must be from 1.01 to 100, not {self.factor:g}.")
        if self.bins is not None and not 1 <= self.bins <= MAX_BINS:
            raise InputError(f"bins must be from 1 to {MAX_BINS}, not {self.bins}.")
        for name, needs in {"keep": "id", "outcomes": "id", "levels": "by"}.items():
            if getattr(self, name) and not getattr(self, needs):
                raise InputError(f"--{name} needs --{needs} as well.")
        for one, other in (("reference", "reference_odds"), ("count", "keep")):
            if getattr(self, one) and getattr(self, other):
                raise InputError(f"Give --{one} or --{other.replace('_', '-')}, not both.")
        if self.odds and self.probability != "probability":
            raise InputError("Give --odds or --probability, not both.")
        labels = self.id + self.by if self.levels else self.id
        roles = [self.stated + self.rival, self.split("outcome"), self.split("count"), labels]
        for first, second in combinations(roles, 2):
            if both := set(first) & set(second):
                raise InputError(f"The column {both.pop()} is given for two different options.")
        for rule in self.where:
            comparison(rule)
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
        """List an option's parts. Only with classes does a comma separate one from the next."""
        value = getattr(self, name)
        if value is None or (name == "probability" and self.odds):
            return []
        if isinstance(value, tuple):
            return list(value)
        if not self.classes:
            return [value]
        return [part.strip() for part in next(csv.reader([value], skipinitialspace=True))]

    def parsed_names(self, *roles: str) -> dict[str, str]:
        """Map the columns that have these roles to their names in the parsed table.

        A column keeps its name. If it has a second role, it is parsed again under a name such as
        "date as time".
        """
        names = {}
        for role in roles:
            taken = [name for other in ROLES[: ROLES.index(role)] for name in self.split(other)]
            for name in self.split(role):
                names[name] = f"{name} as {role}" if name in taken else name
        return names

    @property
    def stated(self) -> list[str]:
        """The columns of the forecasts, as probabilities or as prices."""
        return self.split("probability") + self.split("odds")

    @property
    def rival(self) -> list[str]:
        """The columns of the forecasts to compare with."""
        return self.split("reference") + self.split("reference_odds")

    @property
    def columns(self) -> list[str]:
        """Every column that a table must have, with the forecasts and the outcome first."""
        names = [*self.stated, *self.split("outcome"), *self.rival, *self.by, *self.each, *self.id]
        names += (
            [comparison(rule)[0] for rule in self.where] + self.split("time") + self.split("count")
        )
        return list(dict.fromkeys(names if self.independent else [*names, *self.cluster]))

    @property
    def independent(self) -> bool:
        """Whether the plan declares that no rows hang together."""
        return [name.casefold() for name in self.cluster] == ["none"]

    @property
    def counts_events(self) -> bool:
        """Whether an outcome may be the number, or the rate, of a row's cases that happened."""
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

    def cuts_of(self, name: str) -> list[float]:
        """Return the numbers at which the plan cuts a condition, or none."""
        return dict(map(_cuts, self.cuts)).get(name.casefold(), [])

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """Make a plan from a dict, and refuse a name that is no option."""
        names = [item.name for item in fields(cls)]
        for name in options:
            if name not in names:
                raise InputError(f"There is no option {name!r}.{suggestion(name, names)}")
        return cls(**options)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a plan from a TOML file."""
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
        """Return the options that differ from their defaults."""
        pairs = ((item, getattr(self, item.name)) for item in fields(self))
        return {
            item.name: list(value) if isinstance(value, tuple) else value
            for item, value in pairs
            if value != item.default
        }


@dataclass(frozen=True)
class Decisions:
    """How the cells of a file were read. Reports and maps store this, to read later files alike."""

    scale: str | None = None
    prices: str | None = None
    dates: str | None = None  # The order of day and month.
    cuts: dict[str, list[float]] = field(default_factory=dict)
    cluster: list[str] = field(default_factory=list)  # The columns in which repeats were noticed.
    # What the numbers looked like, if the plan said otherwise. A later file may look the same.
    overruled: str | None = None

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any] | None, plan: AuditPlan) -> Self:
        """Read the stored record. Release 0.2.0 had none, and wrote its decisions into the plan."""
        if stored is not None:
            return cls(**stored)
        cuts = {name: plan.cuts_of(name) for name in plan.by + plan.each if plan.cuts_of(name)}
        return cls(scale=plan.scale, dates=plan.dates, cuts=cuts, cluster=list(plan.cluster))

    def added_to(self, plan: AuditPlan) -> AuditPlan:
        """Return a copy of the plan in which these decisions are spelt out as options."""
        cuts = [
            f"{name}={','.join(str(cut).removesuffix('.0') for cut in self.cuts[name])}"
            for name in plan.by + plan.each
            if name in self.cuts and not plan.cuts_of(name)
        ]
        return replace(
            plan,
            scale=plan.scale or self.scale,
            prices=plan.prices or self.prices,
            dates=plan.dates or self.dates,
            cuts=(*plan.cuts, *cuts),
            cluster=plan.cluster or tuple(self.cluster),
        )


def blank_plan() -> str:
    """Write out a plan to fill in, with every option explained and commented out."""
    lines = [
        "# An audit plan. Fill it in before you see the outcomes: remove the # from each line that",
        "# you need, and put in your own value. Then lock it, and later audit with it:",
        "#",
        "#     calaudit lock my-plan.toml",
        "#     calaudit audit forecast-log.csv --plan my-plan.toml --out report",
        "#",
        "# Most plans need only four lines: event, probability, outcome and by. Add success if",
        "# your outcomes are not yes and no. You can leave all the others as they are.",
        "",
        f"format = {FORMAT}",
    ]
    for item in fields(AuditPlan):
        choices = " or ".join(item.metadata.get("choices", ()))
        text = item.metadata["help"] + (f" Give {choices}." if choices else "")
        lines += ["", *textwrap.wrap(text, 96, initial_indent="## ", subsequent_indent="## ")]
        lines.append(f"# {item.name} = {json.dumps(item.metadata['example'])}")
    return "\n".join(lines) + "\n"


def suggestion(name: str, names: Iterable[str]) -> str:
    """Offer the name that this one may be a misspelling of, or nothing where none is near."""
    known = {other.casefold(): other for other in names}
    near = difflib.get_close_matches(name.casefold(), known, n=1, cutoff=0.7)
    return f" Did you mean {known[near[0]]!r}?" if near else ""


def comparison(rule: str) -> tuple[str, str, str]:
    """Split a `where` rule into its column, sign and value. A column's name may hold < or >."""
    found = re.fullmatch(r"(?s)(.+?)(<=|>=|==|!=|[=≤≥])(.*)", rule)
    if not (found := found or re.fullmatch(r"(?s)(.+)([<>])(.+)", rule)):
        raise InputError(f"--where takes COL=VALUE, or !=, <, <=, > or >=, not {rule!r}.")
    name, sign, value = found.groups()
    return name.strip(), SIGNS.get(sign, sign), value.strip()


def _cuts(rule: str) -> tuple[str, list[float]]:
    """Split a `cuts` rule into its column and its numbers."""
    name, _, listed = rule.rpartition("=")
    try:
        cuts = [float(cut) for cut in listed.split(",")]
    except ValueError:
        cuts = []
    if not (name and cuts and all(map(math.isfinite, cuts))):
        raise InputError(f"--cuts takes a column and numbers, as in age=50,65, not {rule!r}.")
    return name.strip().casefold(), sorted(set(cuts))

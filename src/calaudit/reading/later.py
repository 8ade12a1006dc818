"""A later file, read as an audited one was: its forecasts, and which of its cases are new."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells, where
from .cases import Cases, cases_of
from .plan import MAY_DIFFER, AuditPlan, Decisions
from .schema import Schema
from .selection import NothingResolved
from .strata import stratify
from .tables import Source, Table, join, read_table
from .times import DAY

HASHED = 100_000  # About this many cases, evenly spaced, go into the hash of a large audit.


@dataclass(frozen=True)
class Forecasts:
    """Every row of a later file. Each array has an entry for each row of the table."""

    table: Table  # The cells, unaltered.
    plan: AuditPlan
    probability: np.ndarray  # NaN where none is stated, or the row is outside the plan's `where`.
    conditions: dict[str, Any]
    cases: Cases | None  # The resolved cases, as an audit would take them, if there are any.

    @property
    def given(self) -> np.ndarray:
        """Whether each row states a probability or, with classes, one for every class."""
        return ~np.isnan(self.probability.reshape(len(self.table.frame), -1)).any(axis=1)

    def labels(self, names: Sequence[str]) -> tuple[np.ndarray, list[str]]:
        """Give each row's stratum under these conditions, and the strata's own labels."""
        n = len(self.table.frame)
        return stratify({name: self.conditions[name] for name in names}, n, limit=n + 1)

    def strata(self, labels: Sequence[str], names: Sequence[str]) -> np.ndarray:
        """Find each row's place among the stored strata of these conditions, or -1."""
        stratum, own = self.labels(names)
        return cells.places(own, labels)[stratum]


def read_forecasts(
    source: Source,
    plan: AuditPlan,
    earlier: Decisions,
    options: Mapping[str, Any],
    with_outcomes: bool = True,
) -> Forecasts:
    """Read a file under a stored plan and its decisions. The `options` say where this file differs.

    A condition may take new values, and the columns that only add to an audit may be missing.
    """
    afresh = {"scale": None, "prices": None, "cuts": (), "levels": (), "outcomes": None}
    plan = AuditPlan.from_options(plan.options() | afresh | dict(options))
    table = read_table(source, plan)
    if isinstance(source, str | Path):
        repeating = table.frame.select_dtypes("category").columns
        table = replace(table, frame=table.frame.astype(dict.fromkeys(repeating, cells.TEXT)))

    read = table
    plan = replace(plan, reference=None, reference_odds=None)
    if not (with_outcomes and (plan.outcomes or table.has(*plan.split("outcome")))):
        # Nothing can be tested, so the forecasts are read beside a column of blank outcomes.
        needed = ("probability", "odds", "classes", "by", "each", "where", *MAY_DIFFER)
        plan = AuditPlan(outcome="(no outcome)", **{name: getattr(plan, name) for name in needed})
        read = replace(table, frame=table.frame.assign(**{plan.outcome: np.nan}))
    if not table.has(*plan.split("time")):
        plan = replace(plan, time=None)
    if not plan.independent and not table.has(*plan.cluster):
        plan = replace(plan, cluster=())
    if not plan.outcomes and not table.has(*plan.id):
        plan = replace(plan, id=(), keep=None)

    parsed = Schema.of(plan).read(join([read], plan), earlier)
    place = parsed.table.index.get_indexer(pd.RangeIndex(len(table.frame)))
    probability = np.asarray(pd.api.extensions.take(parsed.probabilities(), place, allow_fill=True))
    conditions = {name: c.take(place, allow_fill=True) for name, c in parsed.conditions().items()}
    cases = None
    with suppress(NothingResolved):
        cases = cases_of(parsed)
    return Forecasts(table, plan, probability, conditions, cases)


@dataclass(frozen=True)
class Audited:
    """What a report keeps to know its cases again. It holds no value from any one of them."""

    rows: int
    unresolved: str  # The places of the rows that were not yet cases: bits, compressed, in hex.
    sha256: str  # One hash of all the cases' probabilities and outcomes.
    until: str | float | None = None  # The last day that was audited, or the last week and so on.

    @classmethod
    def of(cls, cases: Cases) -> Self:
        bits = zlib.compress(np.packbits(cases.unresolved).tobytes()).hex()
        until: str | float | None = None
        if cases.time is not None and not np.isnan(cases.time).all():
            until = float(np.nanmax(cases.time))
            if cases.time_is_date:  # The time of day could point to one person, so it is dropped.
                until = str(np.datetime64(int(until // DAY), "D"))
        return cls(len(cases.unresolved), bits, _digest(cases.probability, cases.outcome), until)

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """Read a report's "audited". Release 0.2.0 stored no `until`. Its samples are unused."""
        return cls(stored["rows"], stored["unresolved"], stored["sha256"], stored.get("until"))

    def rows_among(self, later: Cases) -> np.ndarray | None:
        """Mark the audited rows of a file that starts or ends with them, or else give None."""
        bits = np.frombuffer(zlib.decompress(bytes.fromhex(self.unresolved)), np.uint8)
        settled = np.unpackbits(bits, count=self.rows) == 0
        added = len(later.unresolved) - self.rows
        for above in (0, added) if added >= 0 else ():
            old = np.pad(settled, (above, added - above))
            theirs = old[later.table.index]
            if _digest(later.probability[theirs], later.outcome[theirs]) == self.sha256:
                return old
        return None

    def rows_after(self, later: Cases) -> np.ndarray | None:
        """Mark the rows whose cases are later than all the audited ones, if that can be told."""
        if self.until is None or later.time is None:
            return None
        if later.time_is_date != isinstance(self.until, str):
            return None
        rows = np.zeros(len(later.unresolved), dtype=bool)
        if isinstance(self.until, str):
            rows[later.table.index] = later.time // DAY > np.datetime64(self.until, "D").astype(int)
        else:
            rows[later.table.index] = later.time > self.until
        return rows


class NewCases(NamedTuple):
    cases: Cases | None  # Those that are known to be new, if any are.
    rows: np.ndarray  # For each row: is it a new case, or a forecast that is still open?
    left_out: int  # How many of the file's cases are not known to be new.
    why: str  # What those are, in words that follow "the 200 cases".


def new_cases(
    forecasts: Forecasts,
    audited: Audited,
    hashes: Sequence[str],
    all_new: bool = False,
    rules: str | Sequence[str] = (),
) -> NewCases:
    """Find the cases that are known to be new. The first of these rules that applies decides.

    1. The file starts or ends with exactly the audited cases. The others are new.
    2. The plan names a `time`. Cases later than the last audited day are new.
    3. The user says that all the cases are new.

    Otherwise the file is refused. `hashes` are those of the audited files, and only the rows that
    pass the `rules` count as new in any case.
    """
    table, cases = forecasts.table, forecasts.cases
    chosen = np.ones(len(table.frame), dtype=bool)
    if cases is None:
        return NewCases(None, chosen, 0, "")
    if rules := AuditPlan(where=rules).where:  # type: ignore[arg-type]
        plan = replace(forecasts.plan, where=rules)
        joined = join([table], plan)
        where.refuse_unknown_labels(joined, plan.where)
        chosen = where.inside(joined, cases.decided.added_to(plan))[0]

    why = "that the audit was made from"
    if (old := audited.rows_among(cases)) is not None:
        new = ~old
    elif table.origin.sha256 in hashes:  # It is one of several files that were audited together.
        new = cases.unresolved
    elif (after := audited.rows_after(cases)) is not None:
        new = after | cases.unresolved
        why = f"whose {cases.plan.time} is not after {cells.as_text(audited.until)}"
    elif all_new:
        new, why = chosen, f"outside {' and '.join(rules)}"
    else:
        raise InputError(
            f"It is not clear which cases in {table.origin.name} are new, and a case that the "
            "audit was made from is no test of it. If all of them are new, give --all-new. If "
            "only some are, give --all-new with --where, as in --where season=2026. Neither is "
            "needed if the file starts or ends with exactly the audited rows, or if the audit "
            "was given the column of dates with --time."
        )
    if np.any(new & ~chosen):
        why += f", or are outside {' and '.join(rules)}"
    tested = (new & chosen)[cases.table.index]
    left_out = int(np.sum(~tested))
    return NewCases(cases.only(tested) if tested.any() else None, new & chosen, left_out, why)


def _digest(probability: np.ndarray, outcome: np.ndarray) -> str:
    step = len(outcome) // HASHED + 1
    both = np.column_stack([probability[::step], outcome[::step]])
    return hashlib.sha256(both.astype("<f4").tobytes()).hexdigest()

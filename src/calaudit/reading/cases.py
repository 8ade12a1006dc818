"""Cases: the one tidy table that an audit works from, and the steps that lead to it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells
from .clusters import notice_repeats
from .parsing import Parsed
from .plan import AuditPlan, Decisions
from .schema import Schema
from .selection import select
from .tables import Origin, Source, join, read_table
from .where import refuse_unknown_labels


def read_cases(
    sources: Source | Sequence[Source], plan: AuditPlan, typed_where: bool = False
) -> "Cases":
    """Read files or frames under a plan, and give their cases.

    A plan may name a label in `where` that no row has yet. If the rule was just typed, as a flag or
    a keyword, that is more likely a slip, so with `typed_where` it is refused.
    """
    if isinstance(sources, str) or not isinstance(sources, Sequence):
        sources = [sources]
    if not sources:
        raise InputError("Give at least one file.")
    numeric = plan.split("probability") + plan.split("reference")
    joined = join([read_table(source, plan, numeric) for source in sources], plan)
    if typed_where:
        refuse_unknown_labels(joined, plan.where)
    return cases_of(Schema.of(plan).read(joined))


def cases_of(parsed: Parsed) -> "Cases":
    """Select the cases among checked rows, and mark those that hang together."""
    table, unresolved = select(parsed)
    plan, text = parsed.plan, parsed.joined.frame
    origins = [source.origin for source in parsed.joined.tables]
    account = dict(parsed.excluded), origins, parsed.notes, unresolved, parsed.time_is_date
    cases = Cases(table, plan, parsed.decided, *account)
    if plan.independent or (plan.count and not plan.cluster):
        return cases

    if not text.index.equals(table.index):
        text = text.iloc[table.index]
    cluster = _clusters(text, plan.cluster or plan.id)
    if cluster is None and not plan.cluster:
        read = [*plan.stated, *plan.rival, *plan.split("outcome"), *plan.compared]
        others = text[[name for name in text if name not in read]]
        noticed = notice_repeats(others, cases.probability, cases.outcome)
        cases = replace(cases, decided=replace(parsed.decided, cluster=noticed))
        cluster = _clusters(text, noticed)
    return cases if cluster is None else replace(cases, table=table.assign(cluster=cluster))


def _clusters(text: pd.DataFrame, names: Sequence[str]) -> np.ndarray | None:
    """Number the groups that these columns make, or give None if no two rows share a group."""
    if not names:
        return None
    cluster = cells.group_numbers([cells.identities(text[name]) for name in names])
    return cluster if cluster.max() + 1 < len(cluster) else None


@dataclass(frozen=True)
class Dependence:
    """The columns by which cases hang together, and how many clusters they make."""

    columns: list[str]
    clusters: int
    declared: bool  # They were named in the plan, and not merely noticed.


@dataclass(frozen=True, repr=False)
class Cases:
    """The cases of an audit. Print `table` to see them. The properties give its columns as arrays.

    The table has the columns probability, outcome and stratum, and also time, reference and cluster
    where they apply. With classes it has "probability H" and so on, and with `each` it has "each
    weekday". Its index is the row that each case came from, counted from 0 through all the files.
    """

    table: pd.DataFrame
    plan: AuditPlan  # What the user declared.
    decided: Decisions  # What was decided from the data.
    excluded: dict[str, int]  # How many other cases were read, by the reason for leaving them out.
    origins: list[Origin]
    notes: list[str]
    unresolved: np.ndarray  # For each row that was read: is its outcome still to come?
    time_is_date: bool

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return repr(self.table)

    @cached_property
    def probability(self) -> np.ndarray:
        """The stated probabilities. With classes, there is a column for each."""
        return self._probabilities("probability")

    @cached_property
    def outcome(self) -> np.ndarray:
        """Whether the event happened or, with classes, the number of the class that did."""
        column = self.table["outcome"]
        return column.cat.codes.to_numpy(np.int16) if self.plan.classes else column.to_numpy()

    @cached_property
    def stratum(self) -> np.ndarray:
        """Each case's place in `labels`."""
        return self.table["stratum"].cat.codes.to_numpy()

    @cached_property
    def labels(self) -> list[str]:
        return list(self.table["stratum"].cat.categories)

    @cached_property
    def each(self) -> dict[str, tuple[np.ndarray, list[str]]]:
        """For each condition that is examined by itself: each case's stratum, and the labels."""
        columns = {name: self.table[f"each {name}"].cat for name in self.plan.each}
        return {name: (c.codes.to_numpy(), list(c.categories)) for name, c in columns.items()}

    @cached_property
    def time(self) -> np.ndarray | None:
        """Numbers that sort as the times do. A date is in seconds since 1970."""
        return self.table["time"].to_numpy() if self.plan.time else None

    @cached_property
    def reference(self) -> np.ndarray | None:
        """A rival's probabilities, which are NaN where it gave none."""
        return self._probabilities("reference") if self.plan.rival else None

    @cached_property
    def cluster(self) -> np.ndarray | None:
        """Each case's cluster, numbered from 0 with no gaps. None if the cases are independent."""
        return self.table["cluster"].to_numpy() if "cluster" in self.table else None

    @cached_property
    def dependence(self) -> Dependence | None:
        if self.cluster is None:
            return None
        columns = self.decided.cluster or list(self.plan.cluster or self.plan.id)
        return Dependence(columns, int(self.cluster.max()) + 1, declared=not self.decided.cluster)

    @cached_property
    def as_read(self) -> AuditPlan:
        """A plan that spells out what was decided, such as the cuts that a domain needs."""
        return replace(self.decided.added_to(self.plan), outcomes=None)

    def how_read(self) -> dict[str, Any]:
        """Give the plan and the decisions as a report stores them."""
        return {
            "options": self.plan.options(),
            "as_read": self.as_read.options(),
            "decided": asdict(self.decided),
        }

    def only(self, chosen: np.ndarray) -> "Cases":
        """Take some of the cases, without the strata and clusters that this leaves empty."""
        table = self.table[chosen].copy()
        for name in ("stratum", *(f"each {name}" for name in self.plan.each)):
            table[name] = table[name].cat.remove_unused_categories()
        if "cluster" in table:
            cluster, distinct = pd.factorize(table.pop("cluster"))
            if len(distinct) < len(table):
                table["cluster"] = cluster
        return replace(self, table=table)

    def _probabilities(self, name: str) -> np.ndarray:
        if not self.plan.classes:
            return self.table[name].to_numpy()
        names = [f"{name} {label}" for label in self.plan.split("classes")]
        return np.ascontiguousarray(self.table[names].to_numpy())

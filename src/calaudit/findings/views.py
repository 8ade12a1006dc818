"""A view: all that was found of one event, in aggregate and in each stratum."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from ..errors import InputError
from ..reading.strata import ALL
from ..stats import mixture
from ..stats.bins import Bins, Tally
from ..stats.evidence import Evidence
from ..stats.lean import Lean
from ..stats.margin import Margin
from ..stats.sensitivity import Choice, sensitivity
from ..stats.skill import Skill
from .domain import Domain
from .events import Event
from .reliability import bin_rows, margin_columns


@dataclass(frozen=True)
class Group:
    """The aggregate, or one stratum."""

    n: int
    metrics: dict[str, float]
    bins: pd.DataFrame
    ece_by_chance: tuple[float, float]
    ece_reading: str | None
    skill: Skill


@dataclass(frozen=True)
class Summary:
    """What all of a view's cases show together, however thin its bins are."""

    lean: Lean
    confidence: Lean | None
    has_resolution: bool


@dataclass(frozen=True)
class View:
    event: Event = field(repr=False)
    edges: Bins = field(repr=False)
    parts: Bins = field(repr=False)
    evidence: Evidence = field(repr=False)
    bins_asked: int
    margin: Margin
    aggregate: Group
    strata: dict[str, Group]  # Empty where the plan names no condition.
    domain: Domain
    summary: Summary

    @property
    def table(self) -> pd.DataFrame:
        """The bins that the domain rests on: each stratum's, or else the aggregate's."""
        groups = self.strata or {ALL: self.aggregate}
        return _stacked({label: group.bins for label, group in groups.items()})

    def part_table(self, stratified: bool = True) -> pd.DataFrame:
        """As `table`, for the finer parts into which the bins are cut."""
        groups = dict(enumerate(self.strata)) if stratified and self.strata else {None: ALL}
        return _stacked(
            {label: bin_rows(self.parts, self.evidence.of(n).each()) for n, label in groups.items()}
        )

    @cached_property
    def counts(self) -> Tally:
        """Of shape (strata, bins)."""
        return self.evidence.counts.merged(self.edges.members(self.parts))

    @cached_property
    def sensitivity(self) -> list[Choice]:
        return sensitivity(self.event.p, self.event.y, independent=self.event.clusters is None)

    def remix(self, stratum: str, share: float) -> pd.DataFrame:
        """The aggregate's bins if one stratum made up this share of the cases."""
        if stratum not in self.strata or len(self.strata) < 2:
            raise InputError(f"Choose one of two or more strata. These are: {list(self.strata)}.")
        if not 0 <= share <= 1:
            raise InputError(f"The share must be between 0 and 1, not {share!r}.")
        mixed = mixture.remix(self.counts, list(self.strata).index(stratum), share)
        outside = self.margin.side(mixed.stated, mixed.observed) != 0
        allowed = margin_columns(mixed, self.margin)
        rows = bin_rows(self.edges, mixed, **allowed, beyond_margin=outside)
        return rows.drop(columns=["successes", "ci_low", "ci_high"])


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["stratum"]).reset_index(level=0).reset_index(drop=True)

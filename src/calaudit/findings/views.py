"""What an audit finds: groups of cases, the views that hold them, and the `Audit` itself."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from ..errors import InputError
from ..stats import mixture
from ..stats.bins import Bins, Tally
from ..stats.lean import Lean
from ..stats.margin import Margin
from ..stats.scores import Skill
from ..stats.sensitivity import Choice, sensitivity
from ..stats.verdicts import beyond_margin, margin
from .domain import Domain
from .events import Event
from .reliability import bin_rows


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
    counts: Tally = field(repr=False)  # Of shape (strata, bins).
    bins_asked: int
    tolerance: float
    aggregate: Group
    strata: dict[str, Group]  # Empty where the plan names no condition.
    domain: Domain
    summary: Summary

    @property
    def margin(self) -> Margin:
        return Margin(self.tolerance)

    @property
    def table(self) -> pd.DataFrame:
        """The bins that the domain rests on: each stratum's, or else the aggregate's."""
        groups = self.strata or {"all": self.aggregate}
        stacked = pd.concat(
            {label: group.bins for label, group in groups.items()}, names=["stratum"]
        )
        return stacked.reset_index(level=0).reset_index(drop=True)

    @cached_property
    def sensitivity(self) -> list[Choice]:
        return sensitivity(self.event.p, self.event.y)

    def remix(self, stratum: str, share: float) -> pd.DataFrame:
        """The aggregate's bins if one stratum made up this share of the cases."""
        if stratum not in self.strata or len(self.strata) < 2:
            raise InputError(f"Choose one of two or more strata. These are: {list(self.strata)}.")
        if not 0 <= share <= 1:
            raise InputError(f"The share must be between 0 and 1, not {share!r}.")
        mixed = mixture.remix(self.counts, list(self.strata).index(stratum), share)
        allowed, outside = (
            margin(mixed.stated, self.tolerance),
            beyond_margin(mixed, self.tolerance),
        )
        rows = bin_rows(self.edges, mixed, margin=allowed, beyond_margin=outside)
        return rows.drop(columns=["successes", "ci_low", "ci_high"])

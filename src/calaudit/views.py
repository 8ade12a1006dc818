"""A view: all that an audit found of one event, in aggregate and in each stratum."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from .errors import InputError
from .extras import scores
from .extras.reliability import bin_columns, judged_table, margin_columns
from .method import mixture
from .method.bins import Bins
from .method.domain import Domain
from .method.events import Event
from .method.margin import Margin
from .method.misses import Size, size_of, size_of_confidence
from .method.parts import Evidence, Parts
from .reading.strata import ALL


@dataclass(frozen=True)
class Group:
    """The bins and the scores of all the cases together, or of one stratum."""

    n: int
    metrics: dict[str, float]
    bins: pd.DataFrame
    ece_by_chance: tuple[float, float]
    ece_reading: str | None
    skill: scores.Skill


@dataclass(frozen=True)
class Overall(Size):
    """The gap over all the cases, whether or not it is a miss."""

    cases_needed: int  # In all, for an interval that reaches half the tolerance each way.


@dataclass(frozen=True)
class Summary:
    """What all of a view's cases show together, however thin its bins are."""

    lean: Overall
    confidence: Overall | None  # There is none if every forecast is exactly 50%.
    has_resolution: bool


@dataclass(frozen=True)
class View:
    """One event's domain, with the tables and the scores that lie behind it."""

    event: Event = field(repr=False)
    evidence: Evidence = field(repr=False)
    bins_asked: int
    domain: Domain

    @property
    def edges(self) -> Bins:
        return self.evidence.bins

    @property
    def margin(self) -> Margin:
        return self.evidence.margin

    @cached_property
    def aggregate(self) -> Group:
        """All the cases together, whatever their condition."""
        return self._group(self.evidence.pooled, slice(None))

    @cached_property
    def strata(self) -> dict[str, Group]:
        """Each stratum, under its label. There are none where the plan names no condition."""
        if not self.event.by:
            return {}
        return {
            parts.label: self._group(parts, np.flatnonzero(self.event.stratum == number))
            for number, parts in enumerate(self.evidence.strata)
        }

    @property
    def table(self) -> pd.DataFrame:
        """The judged bins of each stratum, or of all the cases where there is no condition."""
        groups = self.strata or {ALL: self.aggregate}
        return _stacked({label: group.bins for label, group in groups.items()})

    def part_table(self, stratified: bool = True) -> pd.DataFrame:
        """Give a reliability table of the finer parts into which the bins are cut."""
        cuts = self.edges.parts(self.margin)
        groups = {parts.label: parts for parts in self.evidence.strata}
        if not stratified:
            groups = {ALL: self.evidence.pooled}
        return _stacked(
            {
                label: pd.DataFrame(bin_columns(cuts, parts.number, parts.counts))
                for label, parts in groups.items()
            }
        )

    @cached_property
    def summary(self) -> Summary:
        parts = self.evidence.pooled

        def overall(size: Size) -> Overall:
            too_wide = (size.high - size.low) / self.margin.tolerance
            return Overall(**vars(size), cases_needed=math.ceil(size.n * too_wide**2))

        takes_sides = parts.at_half[0] < parts.counts.n.sum()
        return Summary(
            lean=overall(size_of(parts, parts.whole)),
            confidence=overall(size_of_confidence(parts)) if takes_sides else None,
            has_resolution=scores.has_resolution(parts),
        )

    @property
    def independent_cases(self) -> int:
        """The number of separate cases that all the rows are worth, allowing for clusters."""
        parts = self.evidence.pooled
        return round(parts.join(parts.whole).effective_n.item())

    @cached_property
    def sensitivity(self) -> list[scores.Choice]:
        """The aggregate's ECE under other choices of bins."""
        return scores.other_binnings(self.event.p, self.event.y, self.event.clusters is None)

    def remix(self, stratum: str, share: float) -> pd.DataFrame:
        """Give the aggregate's bins as they would be if one stratum had this share of the cases."""
        labels = self.event.labels
        if stratum not in labels or len(labels) < 2:
            raise InputError(f"Choose one of two or more strata. These are: {labels}.")
        if not 0 <= share <= 1:
            raise InputError(f"The share must be between 0 and 1, not {share!r}.")
        mixed = mixture.remix(self.evidence, labels.index(stratum), share)
        filled = np.flatnonzero(mixed.n)
        mixed = mixed.only(filled)
        table = pd.DataFrame(
            bin_columns(self.edges, filled, mixed) | margin_columns(mixed, self.margin)
        )
        table["beyond_margin"] = self.margin.side(mixed.stated, mixed.observed) != 0
        return table.drop(columns=["successes", "ci_low", "ci_high"])

    def _group(self, parts: Parts, rows: np.ndarray | slice) -> Group:
        event, bins = self.event, parts.join(parts.bin_runs)
        p, y = event.p[rows], event.y[rows]
        reference = None if event.reference is None else event.reference[rows]
        cluster, covariance = None, None
        if event.clusters:
            cluster = event.clusters.number[rows]
            covariance = parts.bin_runs.sum(parts.bin_runs.sum(parts.covariance).T)
        skill = scores.skill(p, y, reference, cluster)
        metrics = scores.metrics(p, y, bins) | {"bss": skill.value}
        chance = scores.ece_by_chance(bins, covariance)
        return Group(
            n=len(p),
            metrics=metrics,
            bins=judged_table(self.evidence, parts, self.domain.misses),
            ece_by_chance=chance,
            ece_reading=scores.ece_reading(metrics["ece"], chance[1]),
            skill=skill,
        )


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["stratum"]).reset_index(level=0).reset_index(drop=True)

"""The counts of each group's parts, and runs of neighbouring parts.

A bin is a run of parts. So is a miss, and so is a range of the domain. From here on, the method
needs only these counts, and never the rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..reading.strata import ALL
from .bins import Bins
from .counts import CERTAIN, Counts, count_rows, stated_extremes
from .events import Event
from .margin import Margin


@dataclass(frozen=True)
class Runs:
    """Runs of neighbouring parts. Run i goes from part `first[i]` to part `last[i]`, inclusive."""

    first: np.ndarray
    last: np.ndarray
    parts: int  # How many parts there are in all.

    @classmethod
    def of_equal(cls, values: np.ndarray) -> Self:
        """Make a run of each stretch of equal values: [7, 7, 9] gives the runs 0-1 and 2-2."""
        changes = np.flatnonzero(values[1:] != values[:-1])
        return cls(np.append(0, changes + 1), np.append(changes, len(values) - 1), len(values))

    @classmethod
    def covering(cls, chosen: np.ndarray) -> Self:
        """Make the one run that goes from the first chosen part to the last."""
        numbers = np.flatnonzero(chosen)
        return cls(numbers[:1], numbers[-1:], len(chosen))

    @cached_property
    def members(self) -> np.ndarray:
        """A table with a row for each run and a column for each part: 1 if it is in the run."""
        part = np.arange(self.parts)
        return 1.0 * ((self.first[:, np.newaxis] <= part) & (part <= self.last[:, np.newaxis]))

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Add up the parts' values over each run."""
        return self.members @ values

    def add_up(self, counts: Counts) -> Counts:
        """Add up the parts' counts over each run."""
        n, successes = self.sum(counts.n).astype(int), self.sum(counts.successes).astype(int)
        return Counts(n, successes, self.sum(counts.expected))

    def any(self, flags: np.ndarray) -> np.ndarray:
        """Say for each run whether any of its parts has the flag."""
        return self.sum(flags) > 0

    def repeat(self, values: np.ndarray) -> np.ndarray:
        """Give each part the value of its run. The runs must come from `of_equal`."""
        return np.repeat(values, self.last - self.first + 1)


@dataclass(frozen=True)
class Parts:
    """The parts of one group that hold cases, from the lowest probabilities to the highest."""

    label: str
    pooled: bool  # The group is several strata taken together.
    number: np.ndarray  # Each part's place among all the parts, the empty ones included.
    bin: np.ndarray  # The bin that it is in.
    lowest: np.ndarray  # The lowest probability that was stated in it.
    highest: np.ndarray
    counts: Counts
    variance: np.ndarray  # Of its successes, if the forecasts are right and the rows independent.
    covariance: np.ndarray  # Between the successes of each two parts, allowing for clusters.
    at_half: tuple[int, int]  # The cases that were given exactly 50%, and their successes.

    def __len__(self) -> int:
        return len(self.number)

    @cached_property
    def bins(self) -> Runs:
        return Runs.of_equal(self.bin)

    @cached_property
    def whole(self) -> Runs:
        return Runs.covering(self.counts.n > 0)

    def between(self, lower: float, upper: float) -> np.ndarray:
        """Say for each part whether its cases reach into this range of probabilities."""
        return (lower <= self.highest) & (self.lowest <= upper)

    def join(self, runs: Runs) -> Counts:
        """Give the counts of each run, with how much the clusters inflate its variance."""
        inflation = self.variance_of(runs) / runs.sum(self.variance)
        return replace(runs.add_up(self.counts), inflation=inflation)

    def variance_of(self, runs: Runs) -> np.ndarray:
        """Give the variance of each run's successes: the sum of its square of the covariances."""
        return np.sum(runs.sum(self.covariance) * runs.members, axis=1)


@dataclass(frozen=True)
class Evidence:
    """All that the method knows of one event: the parts of each stratum, and of all together."""

    bins: Bins
    margin: Margin
    strata: list[Parts]
    pooled: Parts  # Where there is only one stratum, this is that stratum.
    between_strata: np.ndarray  # The covariance between the successes of each two strata.

    @property
    def groups(self) -> list[Parts]:
        """The groups in which to look for misses."""
        return [*self.strata, self.pooled] if self.pooled.pooled else self.strata

    def independent(self) -> "Evidence":
        """Give the same counts as if there were no clusters."""
        strata = [replace(parts, covariance=np.diag(parts.variance)) for parts in self.strata]
        pooled = replace(self.pooled, covariance=np.diag(self.pooled.variance))
        between = np.diag([parts.variance.sum() for parts in strata])
        return Evidence(self.bins, self.margin, strata, pooled, between)


def gather(event: Event, bins: Bins, margin: Margin) -> Evidence:
    """Count an event's cases into the parts of each stratum."""
    p, y, stratum, clusters = event.p, event.y, event.stratum, event.clusters
    cuts, strata = bins.parts(margin), len(event.labels)
    table = count_rows(p, y, cuts, stratum, strata)
    lowest, highest = stated_extremes(p, cuts, stratum, strata)
    stated = table.expected / np.maximum(table.n, 1)
    variance_of_one = np.maximum(stated * (1 - stated), CERTAIN)
    variance = table.n * variance_of_one
    half = np.flatnonzero(p == 0.5)
    if clusters:
        part = cuts.index(p)
        spread = np.sqrt(variance_of_one)[stratum, part]

    def parts_of(label: str, chosen: np.ndarray) -> Parts:
        """Add up the chosen strata, and leave out the parts that are empty."""
        filled = np.flatnonzero(table.n[chosen].sum(axis=0))

        def total(column: np.ndarray) -> np.ndarray:
            return column[chosen].sum(axis=0)[filled]

        covariance = np.diag(total(variance))
        if clusters:
            rows = chosen[stratum]
            place = np.searchsorted(filled, part[rows])
            covariance = clusters.only(rows).covariance(place, spread[rows])
        inflation = np.diag(covariance) / total(variance)
        own_lowest = lowest[chosen].min(axis=0)[filled]
        own_half = half[chosen[stratum[half]]]
        return Parts(
            label=label,
            pooled=bool(chosen.sum() > 1),
            number=filled,
            bin=bins.index(own_lowest),
            lowest=own_lowest,
            highest=highest[chosen].max(axis=0)[filled],
            counts=Counts(total(table.n), total(table.successes), total(table.expected), inflation),
            variance=total(variance),
            covariance=covariance,
            at_half=(len(own_half), int(y[own_half].sum())),
        )

    each = [parts_of(label, np.arange(strata) == n) for n, label in enumerate(event.labels)]
    pooled = parts_of(ALL, np.ones(strata, dtype=bool)) if strata > 1 else each[0]
    between = clusters.covariance(stratum, spread) if clusters else np.diag(variance.sum(axis=1))
    return Evidence(bins, margin, each, pooled, between)

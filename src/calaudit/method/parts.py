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
    """The parts of one group that hold cases, from the lowest probabilities to the highest.

    Think of it as a table with a row for each part. For example:

        number  bin  lowest  highest    n  successes  expected
             9    2    0.42     0.48   30         12      13.5
            10    2    0.50     0.55   40         23      20.8
            11    3    0.60     0.75  120         80      81.0
    """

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
    def bin_runs(self) -> Runs:
        """One run for each bin that holds cases."""
        return Runs.of_equal(self.bin)

    @cached_property
    def whole(self) -> Runs:
        """The run of all the parts."""
        return Runs.covering(self.counts.n > 0)

    @property
    def inflation(self) -> float:
        """How many of the group's rows are worth one independent case."""
        return float(self.covariance.sum() / self.variance.sum())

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
    """Count an event's cases into the parts of each stratum, and of all the strata together."""
    cuts, strata = bins.parts(margin), len(event.labels)
    counts = count_rows(event.p, event.y, cuts, event.stratum, strata)
    lowest, highest = stated_extremes(event.p, cuts, event.stratum, strata)
    stated = counts.expected / np.maximum(counts.n, 1)
    variance_of_one = np.maximum(stated * (1 - stated), CERTAIN)
    half = np.flatnonzero(event.p == 0.5)

    # Each of those tables has a row for each stratum, and a column for each part.
    def group(label: str, chosen: np.ndarray) -> Parts:
        """Add up the rows of the chosen strata, and leave out the parts that are empty."""
        filled = np.flatnonzero(counts.n[chosen].sum(axis=0))
        own = np.ix_(chosen, filled)
        variance = (counts.n * variance_of_one)[own].sum(axis=0)
        covariance = np.diag(variance)
        if event.clusters:
            rows = chosen[event.stratum]
            part = cuts.index(event.p[rows])
            spread = np.sqrt(variance_of_one)[event.stratum[rows], part]
            covariance = event.clusters.only(rows).covariance(np.searchsorted(filled, part), spread)
        outcomes_at_half = event.y[half[chosen[event.stratum[half]]]]
        return Parts(
            label=label,
            pooled=bool(chosen.sum() > 1),
            number=filled,
            bin=bins.index(lowest[own].min(axis=0)),
            lowest=lowest[own].min(axis=0),
            highest=highest[own].max(axis=0),
            counts=Counts(
                n=counts.n[own].sum(axis=0),
                successes=counts.successes[own].sum(axis=0),
                expected=counts.expected[own].sum(axis=0),
                inflation=np.diag(covariance) / variance,
            ),
            variance=variance,
            covariance=covariance,
            at_half=(len(outcomes_at_half), int(outcomes_at_half.sum())),
        )

    each = [group(label, np.arange(strata) == n) for n, label in enumerate(event.labels)]
    pooled = group(ALL, np.ones(strata, dtype=bool)) if strata > 1 else each[0]
    between = np.diag([parts.variance.sum() for parts in each])
    if event.clusters:
        spread = np.sqrt(variance_of_one)[event.stratum, cuts.index(event.p)]
        between = event.clusters.covariance(event.stratum, spread)
    return Evidence(bins, margin, each, pooled, between)

"""The method in order: count the parts, set one chance limit, find the misses, judge each bin."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd

from ..reading.strata import ALL
from ..stats import lean, misses, verdicts
from ..stats.bins import Z95, Bins
from ..stats.evidence import Evidence, gather
from ..stats.margin import Margin
from ..stats.misses import CONFIDENCE, CONTRAST, RANGE, Found
from ..stats.strength import chance_limit
from .domain import Miss, Range
from .events import Event
from .reliability import bin_rows, margin_columns


def judge(events: list[Event], bins: list[Bins], margin: Margin) -> list["Judgement"]:
    """Judge several events, each in its own bins, under one limit on false alarms."""
    parts = [own.parts(margin) for own in bins]
    counted = [
        gather(event.p, event.y, own, event.stratum, event.clusters)
        for event, own in zip(events, parts, strict=True)
    ]
    limit = chance_limit([evidence for evidence, _ in counted])
    return [
        Judgement(events[n], bins[n], parts[n], evidence, sides, margin, limit)
        for n, (evidence, sides) in enumerate(counted)
    ]


@dataclass(frozen=True)
class Judgement:
    """One event's verdicts. A group is a stratum's number, or None for all the cases pooled."""

    event: Event
    bins: Bins
    parts: Bins
    evidence: Evidence
    sides: Evidence  # The same cases, by which side of 50% they favour.
    margin: Margin
    limit: float

    @cached_property
    def members(self) -> np.ndarray:
        return self.bins.members(self.parts)

    @cached_property
    def found(self) -> list[Found]:
        return misses.search(self.evidence, self.members, self.margin, self.limit)

    @cached_property
    def told(self) -> list[Found]:
        return misses.distinct(self.evidence, self.found, self.limit)

    def label(self, group: int | None) -> str:
        return ALL if group is None else self.event.labels[group]

    def verdicts(self, group: int | None) -> tuple[pd.DataFrame, dict[str, list[Range]]]:
        """One group's bin table, and its ranges by verdict."""
        parts = self.evidence.of(group)
        bins = parts.joined(self.members)
        run = np.zeros(len(self.parts), dtype=int)  # The contradicted runs, numbered from 1.
        missed = np.zeros(len(self.parts), dtype=bool)
        alone = len(self.event.labels) == 1  # Then the one stratum is the aggregate.
        for number, miss in enumerate(self.found, 1):
            own = miss.group == group or alone
            if own and miss.contradicted:
                run[miss.span] = number
            everywhere = miss.kind == CONFIDENCE and miss in self.told
            if (own or miss.group is None) and (miss.kind == RANGE or everywhere):
                missed[miss.span] = True

        of_bin = verdicts.judge_bins(
            bins, self.margin, self.members @ run > 0, self._doubted(group)
        )
        error = verdicts.possible_error(bins)
        # More cases cannot be expected to bear out a probability that is known to miss.
        hopeful = (of_bin == verdicts.UNDECIDED) & (self.members @ missed == 0)
        more = np.where(hopeful, verdicts.more_cases(bins, self.margin), np.nan)
        table = bin_rows(
            self.bins,
            bins,
            **margin_columns(bins, self.margin),
            verdict=of_bin,
            possible_error=error,
            more_cases=more,
            effective_n=bins.effective,
        )

        return table, self._ranges(group, run, of_bin, error, more)

    def _doubted(self, group: int | None) -> np.ndarray:
        """The bins in which this group shares a miss that only the pooled cases could prove."""
        doubted = np.zeros(len(self.bins), dtype=bool)
        for miss in self.found:
            if miss.contradicted and miss.group is None:
                pooled = self.evidence.of(None).joined(miss.weights)
                own = self.evidence.of(group).joined(self.members * miss.weights)
                side = self.margin.side(pooled.stated, pooled.observed)
                doubted |= self.margin.side(own.stated, own.observed) == side
        return doubted

    def _ranges(
        self,
        group: int | None,
        run: np.ndarray,
        of_bin: np.ndarray,
        error: np.ndarray,
        more: np.ndarray,
    ) -> dict[str, list[Range]]:
        """Join neighbouring parts that share a verdict. Each contradicted run stays by itself."""
        parts, its_bin = self.evidence.of(group).counts, self.members.argmax(axis=0)
        of_part = verdicts.judge_parts(parts, of_bin[its_bin], run > 0)
        ranges: dict[str, list[Range]] = {word: [] for word in verdicts.VERDICTS}
        for (word, _), numbers in groupby(range(len(run)), lambda n: (of_part[n], run[n])):
            inside = np.array(list(numbers))
            whole, own_bins = parts[inside].pooled(), np.unique(its_bin[inside])
            lower, upper = self.parts.edges[[inside[0], inside[-1] + 1]].tolist()
            found = Range(self.label(group), lower, upper, int(whole.n))
            if whole.n:
                found = replace(
                    found,
                    stated=float(whole.stated),
                    observed=float(whole.observed),
                    gap=float(whole.gap),
                    possible_error=float(error[own_bins].max()),
                    more_cases=float(more[own_bins].sum()) if word == verdicts.UNDECIDED else None,
                )
            ranges[word].append(found)
        return ranges

    def misses(self) -> list[Miss]:
        """Every miss with its size. Those that best describe a fault come first."""
        repeats = [miss for miss in self.found if miss not in self.told]
        ranked = [self._sized(miss, rank) for rank, miss in enumerate(self.told, 1)]
        return ranked + [self._sized(miss, None) for miss in repeats]

    def _sized(self, miss: Found, rank: int | None) -> Miss:
        inside = np.zeros(len(self.parts))
        inside[miss.span] = 1
        size = lean.lean(self.evidence.of(miss.group), inside, self.margin.tolerance)
        if miss.kind == CONFIDENCE:
            size = lean.confidence(self.sides.of(miss.group), self.margin.tolerance) or size
        gap, low, high = size.observed - size.stated, size.low, size.high
        if miss.kind == CONTRAST:
            cells, weights = self.evidence.cells(), miss.weights / len(self.event.p)
            gap = float(weights @ (cells.counts.successes - cells.counts.expected))
            half = Z95 * float(np.sqrt(cells.variance(miss.weights))) / len(self.event.p)
            low, high = gap - half, gap + half
        overall = miss.kind != RANGE
        return Miss(
            kind=miss.kind,
            stratum=self.label(miss.group if len(self.event.labels) > 1 else 0),
            lower=0.0 if overall else float(self.parts.edges[miss.span.start]),
            upper=1.0 if overall else float(self.parts.edges[miss.span.stop]),
            n=size.n,
            stated=size.stated,
            observed=size.observed,
            gap=gap,
            low=low,
            high=high,
            pooled=miss.group is None and len(self.event.labels) > 1,
            contradicted=miss.contradicted,
            rank=rank,
        )

"""The domain of validity: the verdicts, gathered into ranges of stated probability."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..stats import mixture, verdicts
from ..stats.bins import Bins, Tally
from .reliability import bin_rows


@dataclass(frozen=True)
class Range:
    """Adjacent bins of one stratum that share a verdict."""

    stratum: str
    lower: float
    upper: float
    n: int
    stated: float | None = None
    observed: float | None = None
    gap: float | None = None
    possible_error: float | None = None  # The largest that any of its bins leaves room for.
    more_cases: float | None = None  # To support all its bins, if new cases bear them out.


@dataclass(frozen=True)
class Share:
    """A stratum's part of the archive, and the parts over which the aggregate would still agree."""

    share: float
    safe: tuple[float, float] | None


class Paragraph(NamedTuple):
    heading: str
    text: str


@dataclass(frozen=True)
class Domain:
    supported: list[Range]
    contradicted: list[Range]
    undecided: list[Range]
    no_evidence: list[Range]
    pooled: dict[str, list[Range]]  # The aggregate's own ranges, by verdict.
    mixture: dict[str, Share]
    paragraphs: list[Paragraph] = field(default_factory=list)

    @property
    def statement(self) -> str:
        return "\n\n".join(f"{heading}. {text}" for heading, text in self.paragraphs)


def judge(
    label: str, bins: Bins, counts: Tally, tolerance: float, limit: float
) -> tuple[pd.DataFrame, list[tuple[str, Range]]]:
    """One stratum's judged bins, and their ranges. Each contradicted run is a range of its own."""
    runs = verdicts.contradicted_runs(counts, tolerance, limit)
    words = verdicts.verdicts(counts, tolerance, runs)
    error = verdicts.possible_error(counts.stated, counts.interval)
    more = np.where(words == verdicts.UNDECIDED, verdicts.more_cases(counts, tolerance), np.nan)
    margin = verdicts.margin(counts.stated, tolerance)
    table = bin_rows(
        bins, counts, margin=margin, verdict=words, possible_error=error, more_cases=more
    )

    run_of = {number: run.start for run in runs for number in range(run.start, run.stop)}
    found = []
    for (word, _), group in groupby(range(len(bins)), lambda b: (words[b], run_of.get(b))):
        numbers = list(group)
        span = slice(numbers[0], numbers[-1] + 1)
        whole = counts[span].pooled()
        figures = [whole.stated, whole.observed, whole.gap, error[span].max()] if whole.n else []
        if word == verdicts.UNDECIDED:
            figures.append(more[span].sum())
        edges = float(bins.edges[span.start]), float(bins.edges[span.stop])
        found.append((word, Range(label, *edges, int(whole.n), *map(float, figures))))
    return table, found


def by_verdict(found: list[tuple[str, Range]]) -> dict[str, list[Range]]:
    return {word: [r for given, r in found if given == word] for word in verdicts.VERDICTS}


def shares(labels: list[str], counts: Tally, tolerance: float) -> dict[str, Share]:
    own, several = mixture.shares(counts), len(labels) > 1
    return {
        label: Share(float(own[s]), mixture.safe_shares(counts, s, tolerance) if several else None)
        for s, label in enumerate(labels)
    }

"""Misses: the gaps that are too strong to be luck.

There are four kinds. A *range* is a run of parts that is too high or too low. A *lean* is the
same over all the parts. A *confidence* is forecasts that are too far from 50%, or too near it. A
*contrast* is a stratum whose gap differs from that of the other strata.
"""

from dataclasses import dataclass, replace

import numpy as np

from . import chance
from .counts import Z95, wilson
from .margin import ROUNDING, Margin
from .parts import Evidence, Parts, Runs

RANGE, LEAN, CONFIDENCE, CONTRAST = "range", "lean", "confidence", "contrast"
EASIER = 1.5  # A lean or a confidence is easier to act on than a range, so its cost counts more.


@dataclass(frozen=True)
class Size:
    """What some cases stated and what happened. `low` and `high` are the gap's 95% interval."""

    n: int
    stated: float
    observed: float
    gap: float
    low: float
    high: float


@dataclass(frozen=True)
class Miss(Size):
    """A gap that luck does not explain, in the forecasts from `lower` to `upper`.

    For a confidence, the figures are those of the side that each forecast favoured. For a
    contrast, the gap is this stratum's gap minus that of the others.
    """

    kind: str
    stratum: str
    pooled: bool  # It is in several strata taken together.
    lower: float
    upper: float
    contradicted: bool = False  # It is a range, and it lies outside the margin.
    rank: int | None = None  # 1 for the miss that costs most.

    def is_in(self, parts: Parts) -> bool:
        """Say whether the miss was found in this group."""
        return self.stratum == parts.label and self.pooled == parts.pooled

    @property
    def cost(self) -> float:
        """What the miss adds to the sum of the squared errors. A contrast adds nothing."""
        weight = {RANGE: 1, LEAN: EASIER, CONFIDENCE: EASIER, CONTRAST: 0}[self.kind]
        return weight * self.n * self.gap**2


def find_misses(evidence: Evidence, limit: float) -> list[Miss]:
    """Find every miss, in each stratum and in all of them together. The costliest comes first."""
    limit += ROUNDING
    found = _contrasts(evidence, limit)
    for parts in evidence.groups:
        successes = parts.counts.successes[:, np.newaxis]
        found += _ranges(parts, evidence.margin, limit)
        if chance.run_strength(parts, parts.whole, successes).item() > limit:
            found.append(_miss(LEAN, parts, parts.whole, size_of(parts, parts.whole)))
        if chance.confidence_strength(parts, successes).item() > limit:
            found.append(_miss(CONFIDENCE, parts, parts.whole, size_of_confidence(parts)))
    found.sort(key=lambda miss: miss.cost, reverse=True)
    return [replace(miss, rank=rank) for rank, miss in enumerate(found, 1)]


def _miss(kind: str, parts: Parts, run: Runs, size: Size) -> Miss:
    return Miss(
        **vars(size),
        kind=kind,
        stratum=parts.label,
        pooled=parts.pooled,
        lower=parts.lowest[run.first].item(),
        upper=parts.highest[run.last].item(),
    )


def _ranges(parts: Parts, margin: Margin, limit: float) -> list[Miss]:
    """Take the strongest runs that do not overlap: first the contradicted ones, then the others."""
    runs = chance.candidate_runs(parts)
    strength = chance.run_strength(parts, runs, parts.counts.successes[:, np.newaxis]).ravel()
    passing = np.flatnonzero(strength > limit).tolist()
    if not passing:
        return []
    contradicted = _is_contradicted(parts, runs, margin)
    passing.sort(key=lambda number: (contradicted[number], strength[number]), reverse=True)

    found = []
    taken: set[int] = set()
    for number in passing:
        its_parts = range(runs.first[number], runs.last[number] + 1)
        if taken.isdisjoint(its_parts):
            taken.update(its_parts)
            run = Runs(runs.first[[number]], runs.last[[number]], len(parts))
            miss = _miss(RANGE, parts, run, size_of(parts, run))
            found.append(replace(miss, contradicted=bool(contradicted[number])))
    return found


def _is_contradicted(parts: Parts, runs: Runs, margin: Margin) -> np.ndarray:
    """Say for each run whether it is contradicted, given that it passed the chance limit.

    Passing the limit has shown that the gap is real. So here the frequency itself, and not its
    whole interval, must lie outside the margin. So must the frequencies of the run's first and
    last parts, on the same side, or the run would claim more ground than the miss covers.
    """
    each, whole, bins = parts.counts, parts.join(runs), parts.join(parts.bin_runs)
    side = margin.side(whole.stated, whole.observed)
    part_side = margin.side(each.stated, each.observed)
    ends_agree = (side != 0) & (part_side[runs.first] == side) & (part_side[runs.last] == side)

    # Bad neighbours must not condemn a part or a bin whose own interval is inside the margin.
    good_part = margin.holds(each.stated, *each.interval)
    good_bin = parts.bin_runs.repeat(margin.holds(bins.stated, *bins.interval))
    bins_crossed = parts.bin[runs.last] - parts.bin[runs.first]
    unfair = runs.any(good_part) | (runs.any(good_bin) & (bins_crossed > 0))

    # Nor may a run speak for an empty bin that lies between two of its parts.
    filled_bin = parts.bin_runs.repeat(np.arange(len(bins.n)))
    bridges = bins_crossed > filled_bin[runs.last] - filled_bin[runs.first]
    return ends_agree & ~unfair & ~bridges


def _contrasts(evidence: Evidence, limit: float) -> list[Miss]:
    """Find the strata whose gaps differ from the others'. Two strata have only one difference."""
    strata = evidence.strata
    successes = [parts.counts.successes[:, np.newaxis] for parts in strata]
    strengths = chance.contrast_strengths(evidence, successes).ravel()
    surplus = [parts.counts.successes.sum() - parts.counts.expected.sum() for parts in strata]
    found = []
    for stratum in range(1 if len(strata) == 2 else 0, len(strata)):
        if strengths[stratum] > limit:
            parts, weight = strata[stratum], chance.contrast_weights(evidence, stratum)
            gap = float(weight @ surplus)
            half = Z95 * chance.standard_error(weight, evidence.between_strata)
            size = replace(size_of(parts, parts.whole), gap=gap, low=gap - half, high=gap + half)
            found.append(_miss(CONTRAST, parts, parts.whole, size))
    return found


def size_of(parts: Parts, run: Runs) -> Size:
    """Measure the gap of one run, with its interval.

    Wilson's interval takes all the variance of the outcomes for luck. But where some forecasts
    are 10% and others 90%, the forecasts explain much of it. So the interval is narrowed to the
    share that they leave unexplained, by their own claim or as it turned out, whichever is more.
    """
    each, whole = parts.counts, parts.join(run)
    squared = each.successes * (1 - each.stated) ** 2 + (each.n - each.successes) * each.stated**2
    turned_out = run.sum(squared) / whole.n - whole.gap**2
    claimed = run.sum(parts.variance) / whole.n
    left = max(turned_out.item(), claimed.item())
    total = (whole.observed * (1 - whole.observed)).item()
    effective_n = whole.effective_n.item() * max(total / left, 1)
    return _size(whole.n.item(), whole.stated.item(), whole.observed.item(), effective_n)


def size_of_confidence(parts: Parts) -> Size:
    """Measure the gap of the side that each forecast favoured. A negative gap is overconfidence.

    A forecast of 20% favours failure, and gives it 80%. One of exactly 50% favours neither side,
    and is left out.
    """
    each, (halves, halves_happened) = parts.counts, parts.at_half
    for_event = parts.highest > 0.5
    given = np.where(for_event, each.expected, each.n - each.expected).sum() - halves / 2
    came_true = np.where(for_event, each.successes, each.n - each.successes).sum()
    counted_for_event = (for_event & parts.between(0.5, 0.5)).any()
    came_true -= halves_happened if counted_for_event else halves - halves_happened
    n = int(each.n.sum() - halves)
    return _size(n, float(given / n), float(came_true / n), n / parts.inflation)


def _size(n: int, stated: float, observed: float, effective_n: float) -> Size:
    low, high = wilson(np.array(observed), np.array(effective_n))
    return Size(n, stated, observed, observed - stated, float(low) - stated, float(high) - stated)

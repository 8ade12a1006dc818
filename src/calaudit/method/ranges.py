"""Ranges: neighbouring parts that share a verdict, joined into one claim."""

from dataclasses import dataclass

import numpy as np

from . import verdicts
from .bins import EDGE
from .misses import Miss
from .parts import Evidence, Parts, Runs
from .verdicts import CONTRADICTED, NO_EVIDENCE, SUPPORTED, UNDECIDED, VERDICTS


@dataclass(frozen=True)
class Range:
    """Forecasts in one stratum that share a verdict.

    A range runs from the lowest to the highest probability that was stated in it.
    A range with no evidence is the space between two others.
    """

    stratum: str
    lower: float
    upper: float
    n: int
    stated: float = np.nan
    observed: float = np.nan
    gap: float = np.nan
    possible_error: float = np.nan  # The largest that any of its bins leaves room for.
    more_cases: float = np.nan  # To support all of it, if new cases bear the forecasts out.

    def holds(self, p: np.ndarray) -> np.ndarray:
        """Say for each probability whether it lies in the range, allowing for rounding."""
        return (self.lower - EDGE / 2 <= p) & (p <= self.upper + EDGE / 2)

    def overlaps(self, other: "Range | Miss") -> bool:
        return self.lower <= other.upper and other.lower <= self.upper


def ranges_of(
    evidence: Evidence, parts: Parts, label: str, misses: list[Miss]
) -> dict[str, list[Range]]:
    """Judge one group's parts, and give its ranges under their verdicts."""
    margin = evidence.margin
    verdict = verdicts.judge_parts(parts, misses, margin)
    range_of_part = _number_the_ranges(evidence, parts, verdict, misses)
    runs = Runs.of_equal(range_of_part)
    counts = parts.join(runs)

    # A long range may be right on average and wrong in places, so its doubts are told bin by bin.
    pieces = Runs.of_equal(range_of_part + parts.bin)  # The sum rises whenever either does.
    in_pieces = parts.join(pieces)
    error = verdicts.possible_error(in_pieces)
    more = verdicts.more_cases(in_pieces, pieces.any(verdicts.missed_parts(parts, misses)), margin)

    ranges: dict[str, list[Range]] = {word: [] for word in VERDICTS}
    for number, (first, last) in enumerate(zip(runs.first, runs.last, strict=True)):
        own = range_of_part[pieces.first] == number
        found = Range(
            stratum=label,
            lower=float(parts.lowest[first]),
            upper=float(parts.highest[last]),
            n=int(counts.n[number]),
            stated=float(counts.stated[number]),
            observed=float(counts.observed[number]),
            gap=float(counts.gap[number]),
            possible_error=float(error[own].max()),
            more_cases=float(more[own].sum()) if verdict[first] == UNDECIDED else np.nan,
        )
        ranges[verdict[first]].append(found)

    spaces = zip([0.0, *parts.highest[runs.last]], [*parts.lowest[runs.first], 1.0], strict=True)
    ranges[NO_EVIDENCE] = [Range(label, float(a), float(b), n=0) for a, b in spaces if a < b]
    return ranges


def _number_the_ranges(
    evidence: Evidence, parts: Parts, verdict: np.ndarray, misses: list[Miss]
) -> np.ndarray:
    """Say which range each part belongs to, counting from 0."""
    too_low = verdicts.contradicted_parts(parts, [miss for miss in misses if miss.gap > 0])
    narrow_bin = evidence.bins.narrowed(evidence.margin).index(parts.lowest)
    numbers = [0]
    for part in range(1, len(parts)):
        before = part - 1
        joins = verdict[part] == verdict[before] and parts.bin[part] - parts.bin[before] <= 1
        if verdict[part] == CONTRADICTED:  # Too high and too low are different claims.
            joins = joins and too_low[part] == too_low[before]
        if verdict[part] == SUPPORTED:  # Good forecasts of 0.5% and of 15% do not vouch for 3%.
            joins = joins and narrow_bin[part] - narrow_bin[before] <= 1
        numbers.append(numbers[-1] if joins else numbers[-1] + 1)
    return np.array(numbers)

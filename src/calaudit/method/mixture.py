"""Mixture: what the aggregate would be if the conditions came in other proportions."""

from dataclasses import dataclass

import numpy as np

from .counts import Counts
from .misses import Miss
from .parts import Evidence
from .verdicts import SUPPORTED, judge_bins


@dataclass(frozen=True)
class Share:
    """A stratum's share of the cases, and the shares over which the aggregate would stay right."""

    share: float
    safe: tuple[float, float] | None


def mixture_of(evidence: Evidence, misses: list[Miss]) -> dict[str, Share]:
    """Give each stratum's share, and how far it can move while the aggregate stays supported.

    Only with two strata does one share fix the other, so only then is there a safe range.
    """
    verdict = judge_bins(evidence.pooled, misses, evidence.margin)
    supported = np.unique(evidence.pooled.bin)[verdict == SUPPORTED]
    found = {}
    for number, (parts, share) in enumerate(zip(evidence.strata, shares(evidence), strict=True)):
        safe = None
        if len(evidence.strata) == 2 and len(supported) > 0:
            safe = safe_shares(evidence, number, supported)
        found[parts.label] = Share(float(share), safe)
    return found


def shares(evidence: Evidence) -> np.ndarray:
    """Give each stratum's share of the cases."""
    sizes = np.array([parts.counts.n.sum() for parts in evidence.strata])
    return sizes / sizes.sum()


def remix(evidence: Evidence, stratum: int, share: float) -> Counts:
    """Give the counts that each bin would have if one stratum made up this share of the cases.

    The other strata keep their proportions, and every stratum keeps its own frequencies.
    """
    own = shares(evidence)[stratum]
    n, successes, expected = np.zeros((3, len(evidence.bins)))
    for number, parts in enumerate(evidence.strata):
        weight = share / own if number == stratum else (1 - share) / (1 - own)
        np.add.at(n, parts.bin, weight * parts.counts.n)
        np.add.at(successes, parts.bin, weight * parts.counts.successes)
        np.add.at(expected, parts.bin, weight * parts.counts.expected)
    return Counts(n, successes, expected)


def safe_shares(evidence: Evidence, stratum: int, bins: np.ndarray) -> tuple[float, float]:
    """Find how far one stratum's share can move before one of these bins leaves its margin.

    This rests on the observed frequencies, and not on their intervals.
    """
    own = float(shares(evidence)[stratum])
    broken = []
    for percent in range(101):
        mixed = remix(evidence, stratum, percent / 100)
        mixed = mixed.only(bins[mixed.n[bins] > 0])
        if evidence.margin.side(mixed.stated, mixed.observed).any():
            broken.append(percent)
    low = max((percent + 1 for percent in broken if percent < 100 * own), default=0)
    high = min((percent - 1 for percent in broken if percent > 100 * own), default=100)
    return min(low / 100, own), max(high / 100, own)

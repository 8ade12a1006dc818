"""The search for misses. A miss is a sum of residuals that passes the audit's one chance limit."""

from dataclasses import dataclass

import numpy as np

from .evidence import Evidence, Parts
from .margin import ROUNDING, Margin
from .strength import confidence_weights, contrast_weights, run_strength, runs, sum_strength

RANGE, LEAN, CONFIDENCE, CONTRAST = "range", "lean", "confidence", "contrast"
# The best of many runs flatters itself, so a lean that is nearly as strong describes it better.
SIMPLER = 0.5


@dataclass(frozen=True, eq=False)
class Found:
    kind: str
    group: int | None  # A stratum's number, or None for all the cases pooled.
    span: slice  # Its parts.
    strength: float
    weights: np.ndarray  # Of each part's residual or, for a contrast, of each cell's.
    contradicted: bool = False


def search(evidence: Evidence, members: np.ndarray, margin: Margin, limit: float) -> list[Found]:
    """Every miss, pooled and in each stratum. `members` says which parts make up each bin."""
    found = []
    for group in evidence.groups:
        parts = evidence.of(group)
        candidates = runs(parts)
        found += _ranges(parts, candidates, group, members, margin, limit)
        whole, happened = candidates[0], parts.counts.successes
        strength = float(run_strength(parts, whole, happened))
        found.append(Found(LEAN, group, _span(whole), strength, whole))
        logits = confidence_weights(parts)
        strength = float(sum_strength(parts, logits, happened))
        found.append(Found(CONFIDENCE, group, _span(whole), strength, logits))
    cells, contrasts = evidence.cells(), contrast_weights(evidence)
    strengths = sum_strength(cells, contrasts, cells.counts.successes)
    first = 1 if len(contrasts) == 2 else 0  # Two strata have only one difference.
    for group in range(first, len(contrasts)):
        span = _span(evidence.counts.n[group])
        found.append(Found(CONTRAST, group, span, float(strengths[group]), contrasts[group]))
    return [miss for miss in found if miss.strength > limit + ROUNDING]


def _ranges(
    parts: Parts,
    candidates: np.ndarray,
    group: int | None,
    members: np.ndarray,
    margin: Margin,
    limit: float,
) -> list[Found]:
    """The strongest runs that do not overlap: first those beyond the margin, then the others."""
    strengths = run_strength(parts, candidates, parts.counts.successes)
    passing = strengths > limit + ROUNDING
    candidates, strengths = candidates[passing], strengths[passing]
    beyond = _beyond_margin(parts, candidates, members, margin)
    found, taken = [], np.zeros(candidates.shape[1], dtype=bool)
    for number in np.lexsort([-strengths, ~beyond]):
        run = candidates[number]
        if not taken[_span(run)].any():
            taken[_span(run)] = True
            strength, contradicted = float(strengths[number]), bool(beyond[number])
            found.append(Found(RANGE, group, _span(run), strength, run, contradicted))
    return sorted(found, key=lambda miss: miss.span.start)


def _beyond_margin(
    parts: Parts, candidates: np.ndarray, members: np.ndarray, margin: Margin
) -> np.ndarray:
    """Is each run's observed rate outside the margin, and each end part's, on the same side?

    No run may condemn a bin or a part whose own interval lies inside the margin, unless the miss
    is within that bin. Nor may it bridge an empty bin.
    """
    whole, bins = parts.joined(candidates), parts.joined(members)
    each = parts.each()
    side, part_side = (
        margin.side(whole.stated, whole.observed),
        margin.side(each.stated, each.observed),
    )
    first = candidates.argmax(axis=1)
    last = candidates.shape[1] - 1 - candidates[:, ::-1].argmax(axis=1)
    ends_agree = (side != 0) & (part_side[first] == side) & (part_side[last] == side)

    touched = candidates @ members.T > 0
    closed_bins = margin.holds(bins.stated, *bins.interval) | (bins.n == 0)
    closed_parts = margin.holds(each.stated, *each.interval) & (each.n > 0)
    crosses = (touched & closed_bins).any(axis=1) & (touched.sum(axis=1) > 1)
    return ends_agree & ~crosses & (candidates @ closed_parts == 0)


def distinct(evidence: Evidence, found: list[Found], limit: float, most: int = 3) -> list[Found]:
    """The misses that best describe different faults, the strongest first.

    One fault often passes in several kinds. So take the best description, remove what it explains
    from the residuals, and go on with the misses that still pass. A contrast is the last resort.
    """
    cells = evidence.cells().counts
    residual = cells.successes - cells.expected

    def weights(miss: Found) -> np.ndarray:
        if miss.kind == CONTRAST:
            return miss.weights
        spread = np.zeros(evidence.counts.n.shape)
        spread[slice(None) if miss.group is None else miss.group] = miss.weights
        return spread.ravel()

    def merit(miss: Found) -> tuple[bool, float]:
        general = miss.kind != RANGE and miss.span.stop - miss.span.start > 1
        return miss.kind != CONTRAST, miss.strength + (SIMPLER if general else 0)

    told: list[Found] = []
    left = residual
    for miss in sorted(found, key=merit, reverse=True):
        w = weights(miss)
        if len(told) < most and miss.strength * (w @ left) / (w @ residual) > limit:
            told.append(miss)
            left = left - cells.variance * w * (w @ left) / (w**2 @ cells.variance)
    return told


def _span(members: np.ndarray) -> slice:
    inside = np.flatnonzero(members)
    return slice(int(inside[0]), int(inside[-1]) + 1)

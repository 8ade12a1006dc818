"""A statement's three opening sentences: what is wrong, are they useful, and what to do."""

from collections.abc import Sequence

import numpy as np

from ..extras.scores import BASE_RATE, Skill
from ..method.counts import Z95
from ..method.misses import CONFIDENCE, CONTRAST, RANGE, Miss
from ..method.verdicts import SUPPORTED
from ..reading.plan import AuditPlan
from ..views import View
from ..words import count, percents, points
from .phrases import HANDFUL, direction, figures, forecasts, sentence, too, when

WIDE = 0.3  # Where a gap's interval is wider than this, we do not advise by how much to change.
SLIGHT = 0.005  # A skill this small rounds to nothing.


def opening(views: Sequence[View], skill: Skill, plan: AuditPlan) -> list[str]:
    """Write the three sentences, for one view or for several together."""
    main = main_finding(views)
    if main is None:
        finding, advice = _no_miss(views, skill, plan)
    elif pair := _cancelling_pair(main[0]):
        finding, advice = _cancelling(main[0], pair)
    else:
        finding, advice = _finding(*main), _advice(*main)
    if main and _looks_reversed(views[0]):
        advice = (
            "the higher the forecast, the less often the event happened, so check whether the "
            "column gives the chance of the opposite event"
        )
    usefulness = _usefulness(skill, plan, min(skill.n, views[0].independent_cases))
    return [sentence(finding), sentence(usefulness), sentence(advice)]


def main_finding(views: Sequence[View]) -> tuple[View, Miss] | None:
    """Pick the miss to tell first: one of two that cancel, or else the one that costs most."""
    cancelling = [(view, pair[0]) for view in views if (pair := _cancelling_pair(view))]
    misses = [(view, miss) for view in views for miss in view.domain.misses]
    return max(cancelling or misses, key=lambda found: found[1].cost, default=None)


def _cancelling_pair(view: View) -> tuple[Miss, Miss] | None:
    """Find a range that is too high in one stratum and too low in another, yet right overall."""
    misses, agreed = view.domain.misses, view.domain.pooled[SUPPORTED]
    ranges = [miss for miss in misses if miss.kind == RANGE and not miss.pooled]
    for high in (miss for miss in ranges if miss.gap < 0):
        for low in (miss for miss in ranges if miss.gap > 0):
            lower, upper = max(high.lower, low.lower), min(high.upper, low.upper)
            hidden = any(max(lower, one.lower) <= min(upper, one.upper) for one in agreed)
            # If a larger error shows in the aggregate just there, it does not look right.
            shows = misses[0].pooled and misses[0].lower <= upper and lower <= misses[0].upper
            if hidden and not shows:
                return high, low
    return None


def _cancelling(view: View, pair: tuple[Miss, Miss]) -> tuple[str, str]:
    high, low = pair
    by, of_class = view.event.by, view.event.of_class
    first, second = _subject(view, high), _subject(view, low)
    subject = forecasts(of_class)
    if any(miss.pooled for miss in view.domain.misses):  # They look right only in places.
        agreed = [one for one in view.domain.pooled[SUPPORTED] if one.overlaps(high)]
        subject = forecasts(of_class, [(one.lower, one.upper) for one in agreed])
    second = "" if second == first else f"{second} are "
    first = "they" if first == subject else first
    finding = (
        f"{subject} look right overall, but only because two errors cancel: "
        f"{first} are {points(high.gap)} too high{when(by, high.stratum)}, "
        f"and {second}{points(low.gap)} too low{when(by, low.stratum)}"
    )
    advice = (
        f"correct the two errors separately: lower those forecasts{when(by, high.stratum)}, "
        f"and raise them{when(by, low.stratum)}"
    )
    return finding, advice


def _finding(view: View, miss: Miss) -> str:
    """Say what is wrong with which forecasts, and give the figures that show it."""
    by, subject = view.event.by, _subject(view, miss)
    where = "" if miss.pooled else when(by, miss.stratum)
    if miss.kind == CONFIDENCE:
        said, seen = percents(miss.stated, miss.observed)
        return (
            f"{subject} are {direction(miss)}{where}: on average, what they called {said} likely "
            f"happened {seen} of the time ({count(miss.n, 'case')})"
        )
    if miss.kind == CONTRAST:
        own = miss.observed - miss.stated
        others = own - miss.gap
        return (
            f"{subject} err differently depending on {' / '.join(by)}: they ran {points(own)} "
            f"{too(own)}{where}, and {points(others)} {too(others)} in the other cases"
        )
    return f"{subject} are {too(miss.gap)}{where}: {figures(view.event.of_class, miss)}"


def _advice(view: View, miss: Miss) -> str:
    """Say what to do about a miss."""
    by, subject = view.event.by, _subject(view, miss)
    where = "" if miss.pooled else when(by, miss.stratum)
    said, seen = percents(miss.stated, miss.observed)
    if miss.n < HANDFUL:
        return "check those few cases for mistakes, and collect more before you change anything"
    if miss.kind == CONTRAST:
        return f"correct them separately for each {' / '.join(by)}"
    if miss.kind == CONFIDENCE:
        change = f"move {subject} {'towards' if miss.gap < 0 else 'away from'} 50%{where}"
    else:
        change = f"{'raise' if miss.gap > 0 else 'lower'} {subject}{where}"
    if miss.high - miss.low > WIDE:
        return f"{change}, though it will take more cases to say by how much"
    return f"{change}: for example, say about {seen} in place of {said}"


def _subject(view: View, miss: Miss) -> str:
    """Name the forecasts that a miss is about. If that is all of them, no range is needed."""
    (parts,) = (parts for parts in view.evidence.groups if miss.is_in(parts))
    some = miss.kind == RANGE and miss.n < parts.counts.n.sum()
    return forecasts(view.event.of_class, [(miss.lower, miss.upper)] if some else [])


def _no_miss(views: Sequence[View], skill: Skill, plan: AuditPlan) -> tuple[str, str]:
    """Say that no miss was found, and how large one could still be."""
    view = views[0]
    sizes = [size for size in (view.summary.lean, view.summary.confidence) if size]
    hidden = max(max(abs(size.low), abs(size.high)) for size in sizes)
    cases = count(view.aggregate.n, "case")
    if view.event.clusters:
        worth = count(view.independent_cases, "separate case")
        cases = f"{view.aggregate.n:,} rows, worth about {worth},"
    finding = (
        "nothing here shows the forecasts to be too high, too low or overconfident, though "
        f"with {cases} they could still be up to {points(hidden)} off on average"
    )
    if skill.against != BASE_RATE and skill.high < 0:
        return finding, f"where you can, use {_rival(skill, plan)} instead"
    if any(one.domain.supported or one.domain.pooled[SUPPORTED] for one in views):
        return finding, "use them as they are, within the ranges listed under “Believe”"
    return finding, "change nothing yet, and audit again when more cases can show which to trust"


def _rival(skill: Skill, plan: AuditPlan) -> str:
    if skill.against == BASE_RATE:
        return "always guessing the average"
    return (
        "the market's prices"
        if plan.reference_odds
        else f"the rival forecasts in “{plan.reference}”"
    )


def _usefulness(skill: Skill, plan: AuditPlan, cases: int) -> str:
    """Say whether the forecasts beat their rival, by the Brier skill and its interval."""
    rival = _rival(skill, plan)
    if np.isnan(skill.value) and skill.against == BASE_RATE:
        return f"every case had the same outcome, so there is no telling whether they beat {rival}"
    too_early = f"it is too early to say whether the forecasts beat {rival}"
    if cases < HANDFUL:  # The interval itself cannot be trusted on so few.
        return too_early
    size = f"{abs(skill.value):,.0%}"
    if skill.low > 0 and skill.value >= SLIGHT:
        return f"overall, the forecasts are useful: they score {size} better than {rival}"
    if skill.high < 0 and skill.value <= -SLIGHT:
        return f"overall, the forecasts score {size} worse than {rival}"
    if skill.high < 2 * SLIGHT:
        return f"overall, the forecasts do no better than {rival}"
    return too_early


def _looks_reversed(view: View) -> bool:
    """Say whether the event is clearly rarer after high forecasts, and 1 - p would do better."""
    parts = view.evidence.pooled
    counts = parts.counts
    rate = counts.successes.sum() / counts.n.sum()
    distance = counts.stated - counts.expected.sum() / counts.n.sum()
    slope = distance @ (counts.successes - rate * counts.n)
    variance = rate * (1 - rate) * np.sum(distance**2 * counts.n)
    falls = len(parts) > 1 and slope < -Z95 * np.sqrt(variance * parts.inflation)
    opposite_error = np.sum(counts.n * (counts.observed - (1 - counts.stated)) ** 2)
    return bool(falls and opposite_error < np.sum(counts.n * counts.gap**2))

"""Ranges, conditions and misses in words."""

from collections import defaultdict
from collections.abc import Sequence

from ..stats.misses import CONFIDENCE, CONTRAST, RANGE
from ..words import count, listing, percents, points, short, span
from .domain import Miss, Range
from .events import TOP_LABEL
from .views import View

MOST_PLACES = 4  # Beyond this many, a sentence counts the ranges and the map shows them.
LABEL = 30  # Letters.
HANDFUL, WIDE = 20, 0.4


def subject(view: View, named: bool) -> str:
    """Which class is meant, in a sentence that speaks of several."""
    name = view.event.of_class
    if not (named and name):
        return ""
    return " for the favourite" if name == TOP_LABEL else f" for {short([name], LABEL)[name]}"


def when(view: View, strata: Sequence[str], named: bool = False) -> str:
    """Which cases are meant. With no strata, it is all of them."""
    event, text = view.event, subject(view, named)
    if not event.by:
        return text
    if not strata:
        return f"{text} with the conditions pooled" if len(event.labels) > 1 else text
    condition = " / ".join(short(event.by, LABEL).values())
    if len(strata) == len(event.labels) > 1:
        return f"{text} for every {condition} examined"
    names = short(event.labels, LABEL)
    some = listing((names.get(stratum, stratum) for stratum in strata), 3, "or")
    return f"{text} when {condition} is {some}"


def spans(ranges: Sequence[Range | Miss]) -> str:
    """The ranges of one group, with those that touch joined."""
    joined: list[list[float]] = []
    for found in sorted(ranges, key=lambda r: r.lower):
        if joined and joined[-1][1] == found.lower:
            joined[-1][1] = found.upper
        else:
            joined.append([found.lower, found.upper])
    return listing((span(lower, upper) for lower, upper in joined), 4)


def places(
    view: View, ranges: Sequence[Range | Miss], named: bool = False
) -> list[tuple[str, str]]:
    """Pairs of spans and their conditions. Strata that have the same spans are named together."""
    by_stratum, by_spans = defaultdict(list), defaultdict(list)
    for found in ranges:
        by_stratum[found.stratum].append(found)
    for stratum, own in by_stratum.items():
        by_spans[spans(own)].append(stratum)
    return [(where, when(view, strata, named)) for where, strata in by_spans.items()]


def clauses(parts: list[str]) -> str:
    """A list whose items may hold an "and" of their own."""
    if len(parts) > 1 and any(" and " in part for part in parts):
        return "; ".join(parts)
    return listing(parts)


def somewhere(
    found: Sequence[tuple[View, Sequence[Range]]], named: bool = False, most: int = MOST_PLACES
) -> str:
    """Where each view's ranges are or, if that would be long, how many there are."""
    pairs = dict.fromkeys(pair for view, ranges in found for pair in places(view, ranges, named))
    if len(pairs) > most:
        return counted([(view, one) for view, ranges in found for one in ranges])
    return clauses([where + condition for where, condition in pairs])


def counted(found: Sequence[tuple[View, Range | Miss]]) -> str:
    view, where = found[0][0], ""
    strata = list(dict.fromkeys(one.stratum for _, one in found if one.stratum in view.strata))
    if all(other is view for other, _ in found) and len(strata) < len(view.strata):
        where = when(view, strata)
    return f"{count(len(found), 'range')}{where} (see the map)"


def direction(view: View, miss: Miss) -> str:
    favoured = miss.kind == CONFIDENCE or (miss.kind != RANGE and view.event.of_class == TOP_LABEL)
    if favoured:
        return "overconfident" if miss.gap < 0 else "underconfident"
    return "too high" if miss.gap < 0 else "too low"


def condition(view: View, miss: Miss, named: bool = False) -> str:
    if miss.pooled and miss.kind != RANGE:
        return subject(view, named)
    return when(view, [] if miss.pooled else [miss.stratum], named)


def is_rough(miss: Miss) -> bool:
    """A handful of cases, or of clusters, can show a miss but only a lower bound on its size."""
    return (miss.n < HANDFUL or miss.high - miss.low > WIDE) and not miss.may_be_nothing


def size(miss: Miss) -> float:
    return min(abs(miss.low), abs(miss.high)) if is_rough(miss) else abs(miss.gap)


def amount(miss: Miss) -> str:
    return f"at least {points(size(miss))}" if is_rough(miss) else points(size(miss))


def fault(view: View, miss: Miss, named: bool = False) -> str:
    """What is wrong, where, and by how much."""
    by, where = amount(miss), condition(view, miss, named)
    if miss.kind == CONTRAST:
        way = "higher" if miss.gap < 0 else "lower"
        return f"against what happened, the forecasts run {by} {way}{where} than otherwise"
    if miss.kind == RANGE:
        return f"{span(miss.lower, miss.upper)} is {by} {direction(view, miss)}{where}"
    return f"the forecasts are {direction(view, miss)} by {by}{where}"


def figures(miss: Miss) -> str:
    """The evidence for a miss, to follow its `fault`."""
    if miss.kind == CONTRAST:
        low, high = percents(*sorted([abs(miss.low), abs(miss.high)]))
        return f"(95% interval {low.rstrip('%')} to {high.rstrip('%')})"
    said = rates(miss.stated, miss.observed, miss.low, miss.high, miss.kind == CONFIDENCE)
    return f"({said}; {count(miss.n, 'case')})"


def rates(stated: float, observed: float, low: float, high: float, favoured: bool) -> str:
    """Stated beside observed. `low` and `high` bound the gap between them."""
    given, least, most, seen = percents(stated, stated + low, stated + high, observed)
    interval = f"95% interval {least.rstrip('%')}–{most}"
    if favoured:
        return f"the favoured side was given {given} and came true {seen}, {interval}"
    return f"stated {given}, happened {seen}, {interval}"


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."

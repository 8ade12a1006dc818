"""The answer in at most three sentences: what to believe, what not to, and the largest miss."""

from collections.abc import Sequence

from ..reading.cases import Cases
from ..stats.misses import CONFIDENCE, LEAN, RANGE
from ..stats.verdicts import SUPPORTED
from ..words import count, listing, short
from . import phrases
from .domain import Miss
from .phrases import MOST_PLACES, sentence
from .views import View

TOO_FEW = 50


def headline(views: Sequence[View], cases: Cases) -> str:
    """Of one view, or of several together. Where nothing may be believed, the miss comes first."""
    named = len({view.event.of_class for view in views}) > 1
    misses = _misses(views, named) or ["no miss is found beyond chance"]
    if believed := _believed(views, named):
        parts = [f"believe {believed}", *misses]
    else:
        parts = [*misses, _nothing_supported(views, named)]
    if found := cases.dependence:
        columns = listing(short(found.columns, phrases.LABEL).values())
        parts[0] = (
            f"allowing for repeats ({count(found.clusters, 'cluster')} by {columns}), {parts[0]}"
        )
    return " ".join(map(sentence, parts))


def largest(views: Sequence[View]) -> tuple[View, Miss] | None:
    """The largest contradicted range or, failing that, the largest miss that describes a fault."""
    described = [(view, miss) for view in views for miss in view.domain.misses if miss.rank]
    candidates = _contradicted(views) or described
    return max(candidates, key=lambda pair: phrases.size(pair[1]), default=None)


def overall_fault(views: Sequence[View]) -> tuple[View, Miss] | None:
    """A lean or a confidence that describes a fault of the main view better than a range does."""
    misses = views[0].domain.misses
    for miss in misses:
        if miss.rank and miss.kind in (LEAN, CONFIDENCE) and worth_telling(miss, misses):
            return views[0], miss
    return None


def worth_telling(miss: Miss, misses: list[Miss]) -> bool:
    """Not if its size may be 0, or a contradicted range runs against it or nearly covers it."""
    if miss.may_be_nothing:
        return False
    for other in misses:
        if not (other.contradicted and other.stratum == miss.stratum):
            continue
        if miss.kind == CONFIDENCE:  # Its gap is that of the favoured side.
            side = 1 if other.lower >= 0.5 else -1 if other.upper <= 0.5 else 0
            if side * other.gap * miss.gap < 0:
                return False
        elif other.n >= 0.9 * miss.n or (miss.kind == LEAN and other.gap * miss.gap < 0):
            return False
    return True


def _believed(views: Sequence[View], named: bool) -> str:
    """A view that pools the conditions says nothing here while another view splits them."""
    split = {view.event.of_class for view in views if view.strata}
    views = [view for view in views if view.strata or view.event.of_class not in split]
    return phrases.somewhere([(view, view.domain.supported) for view in views], named)


def _nothing_supported(views: Sequence[View], named: bool) -> str:
    view = views[0]
    if pooled := view.domain.pooled[SUPPORTED]:
        where = phrases.spans(pooled) + phrases.subject(view, named)
        return f"believe {where} only in aggregate, for this mixture of conditions"
    if view.aggregate.n < TOO_FEW:
        return f"{count(view.aggregate.n, 'case')} cannot show where to believe the forecasts"
    return "no range is yet shown to be within the margin"


def _contradicted(views: Sequence[View]) -> list[tuple[View, Miss]]:
    """A pooled range counts only where the strata's own ranges do not describe the fault."""
    found, pooled_for = [], set()
    for view in views:
        ranges = [miss for miss in view.domain.misses if miss.contradicted]
        own = [miss for miss in ranges if not miss.pooled]
        few = len({miss.stratum for miss in own}) <= len(view.strata) / 2
        if few and view.event.of_class not in pooled_for:
            own += [miss for miss in ranges if miss.pooled and (miss.rank or not own)]
        pooled_for.add(view.event.of_class)
        found += [(view, miss) for miss in own]
    return found


def _misses(views: Sequence[View], named: bool) -> list[str]:
    if not (worst := largest(views)):
        return []
    view, miss = worst
    fault, figures = phrases.fault(view, miss, named), phrases.figures(miss)
    contradicted = _contradicted(views)
    if not contradicted:
        if miss.kind == RANGE and view.margin.side(miss.stated, miss.observed) == 0:
            return [f"{fault} {figures}: a real miss, though within the margin"]
        return [f"{fault} {figures}, though no single range is contradicted"]

    warning = "do not believe"
    if overall := overall_fault(views):
        warning = f"{phrases.fault(*overall, named)}; {warning}"
    if len(contradicted) > 1:
        largest_miss = f"the largest miss: {fault} {figures}"
        return [f"{warning} {_disbelieved(contradicted, named)}", largest_miss]
    where = phrases.spans([miss]) + phrases.condition(view, miss, named)
    size = f"{phrases.amount(miss)} {phrases.direction(view, miss)}"
    return [f"{warning} {where}", f"that range is {size} {figures}"]


def _disbelieved(contradicted: list[tuple[View, Miss]], named: bool) -> str:
    said = []  # Of (spans, direction, condition).
    for view in {id(view): view for view, _ in contradicted}.values():
        for way in ("too high", "too low"):
            own = [m for v, m in contradicted if v is view and phrases.direction(view, m) == way]
            pairs = phrases.places(view, [miss for miss in own if not miss.pooled], named)
            if pooled := [miss for miss in own if miss.pooled]:
                pairs.append((phrases.spans(pooled), phrases.when(view, [], named)))
            said += [(where, way, condition) for where, condition in pairs]
    said = list(dict.fromkeys(said))  # A condition may be in both `by` and `each`.
    if len(said) > MOST_PLACES:
        return phrases.counted(contradicted)
    told_apart = len(said) == 1 or all(condition for _, _, condition in said)
    if len({where for where, _, _ in said}) == 1 and told_apart and not named:
        where, ways = said[0][0], listing(way + condition for _, way, condition in said)
        return f"{where}, which {'are' if ' and ' in where else 'is'} {ways}"
    if len(said) > 2 and len({way for _, way, _ in said}) == 1:
        places = listing((where + condition for where, _, condition in said), joined="or")
        return f"{places} (all {said[0][1]})"
    return listing((f"{where}{condition} ({way})" for where, way, condition in said), joined="or")

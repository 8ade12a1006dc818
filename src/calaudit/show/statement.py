"""The domain-of-validity statement: three opening sentences, and then the domain as lists."""

import math
from collections.abc import Sequence

import numpy as np

from ..extras.scores import Skill, skill
from ..method.events import MAX_CLASSES, TOP_LABEL
from ..method.misses import CONFIDENCE, LEAN, RANGE
from ..method.ranges import Range
from ..method.verdicts import CONTRADICTED, NO_EVIDENCE, SUPPORTED, UNDECIDED
from ..reading.cases import Cases
from ..reading.plan import AuditPlan
from ..views import View
from ..words import Paragraph, count, listing, percent, points, roughly, span
from .opening import main_finding, opening
from .phrases import at_most, figures, forecasts, paragraphs, sentence, too, when

FEW_STRATA = 4  # With more strata than this, a sentence does not name them all.
NARROW = 0.05  # A space between two ranges is not worth a mention unless it is wider than this.
REST = "The table has the others."


def write_statement(
    views: Sequence[View], cases: Cases, plan: AuditPlan, lock: str
) -> list[Paragraph]:
    """Write the statement of one view, or of several together."""
    # Beside views that split the cases by a condition, one that only pools them adds nothing.
    split = {view.event.of_class for view in views if view.event.by}
    listed = [view for view in views if view.event.by or view.event.of_class not in split]
    lists = {
        "Do not believe": at_most(_disbelieved(listed), REST),
        "Believe": at_most(_believed(listed), REST),
        "Not known": [*at_most(_undecided(listed), REST), *_unseen(listed)],
        "About this audit": [*_scope(views[0], cases, plan), *_limits(views[0], cases, plan, lock)],
    }
    return paragraphs(opening(views, _skill(views[0], cases), plan), lists)


def lock_note(locked: bool, departures: list[str]) -> str:
    """Say whether the audit's choices were fixed before the results were seen."""
    if locked and not departures:
        return "The audit followed a locked plan, so its choices were fixed beforehand."
    cause = "The audit's choices were not fixed beforehand in a locked plan"
    if locked:
        cause = f"The audit departs from its locked plan ({listing(departures)})"
    return f"{cause}, so it is exploratory: confirm what it finds on new cases."


def _skill(view: View, cases: Cases) -> Skill:
    """Give the view's skill. With classes, usefulness is judged on all of them together."""
    if view.event.of_class != TOP_LABEL:
        return view.aggregate.skill
    came_up = cases.outcome[:, np.newaxis] == np.arange(cases.probability.shape[1])
    return skill(cases.probability, came_up, cases.reference, cases.cluster)


def _disbelieved(views: Sequence[View]) -> list[str]:
    """List the contradicted ranges, with the costliest first."""
    found: list[tuple[View, Range, str | None]] = []
    for view in views:
        found += [(view, one, one.stratum) for one in view.domain.contradicted]
        # Strata that are too thin to show a miss by themselves may show it together.
        together = view.domain.pooled[CONTRADICTED] if len(view.event.labels) > 1 else []
        thin = view.domain.undecided
        found += [(view, one, None) for one in together if any(map(one.overlaps, thin))]
    found.sort(key=lambda item: item[1].n * item[1].gap ** 2, reverse=True)
    items = []
    for view, one, label in found:
        of_class = view.event.of_class
        which = forecasts(of_class, [(one.lower, one.upper)]) + when(view.event.by, label)
        evidence = figures(of_class, one)
        items.append(f"{sentence(which)} They are {too(one.gap)}: {evidence}.")
    return items


def _believed(views: Sequence[View]) -> list[str]:
    """List the supported ranges of the strata, and any that only all the cases together support."""
    found: list[tuple[int, str]] = []
    for view in views:
        domain = view.domain
        for which, ranges in _by_stratum(view, domain.supported):
            found.append(_support(view, which, ranges))
        lacking = [*domain.undecided, *domain.contradicted] if len(view.event.labels) > 1 else []
        if together := [one for one in domain.pooled[SUPPORTED] if any(map(one.overlaps, lacking))]:
            which = forecasts(view.event.of_class, _ends(together)) + when(view.event.by, None)
            which = f"as an average: {which}" if domain.contradicted else which
            n, text = _support(view, which + _mixture(view), together)
            # Where strata differ, what holds for each of them comes before what holds for the mix.
            found.append((0 if domain.contradicted else n, text))
    return [text for _, text in sorted(found, key=lambda item: item[0], reverse=True)]


def _support(view: View, which: str, ranges: list[Range]) -> tuple[int, str]:
    """Write one item of the list to believe, and give its number of cases."""
    n = sum(one.n for one in ranges)
    text = sentence(f"{which} ({count(n, 'case')})")
    if way := _known_miss(view, ranges):
        text += f" Some of these are {way}, but by less than this audit allows."
    return n, text


def _known_miss(view: View, ranges: list[Range]) -> str:
    """Say which way these ranges miss, if a miss that was not contradicted reaches into them."""
    for miss in view.domain.misses:
        reaches = any(one.stratum == miss.stratum and one.overlaps(miss) for one in ranges)
        if reaches and miss.kind == RANGE and not miss.contradicted:
            return too(miss.gap)
    return ""


def _mixture(view: View) -> str:
    """Say for which mixtures of the conditions the aggregate may be believed."""
    label, part = list(view.domain.mixture.items())[-1]
    if part.safe == (0, 1):
        return ""
    if part.safe:
        shares = span(round(part.safe[0], 2), round(part.safe[1], 2))
        return f", but only while {label} makes up {shares} of the cases"
    return f", but only while each {' / '.join(view.event.by)} keeps its share of the cases"


def _undecided(views: Sequence[View]) -> list[str]:
    """List the undecided ranges. With many strata, list only those of all the cases together."""
    items = []
    for view in views:
        domain, by, of_class = view.domain, view.event.by, view.event.of_class
        if len(view.event.labels) <= FEW_STRATA:
            items += [_doubt(view, *named) for named in _by_stratum(view, domain.undecided)]
            continue
        if together := domain.pooled[UNDECIDED]:
            items.append(
                _doubt(view, forecasts(of_class, _ends(together)) + when(by, None), together)
            )
        if domain.undecided:
            which = f"{forecasts(of_class)} for each {' / '.join(by)} by itself"
            which += ", except as listed above" if domain.supported or domain.contradicted else ""
            items.append(f"{sentence(which)} There are too few cases to vouch for them one by one.")
    return items


def _doubt(view: View, which: str, ranges: list[Range]) -> str:
    """Write one item of the list of what is not known."""
    text = sentence(f"{which} ({count(sum(one.n for one in ranges), 'case')})")
    if way := _known_miss(view, ranges):
        return f"{text} Some of these are {way}, but perhaps by less than this audit allows."
    main = main_finding([view])
    if main and main[1].kind in (LEAN, CONFIDENCE):
        return f"{text} There is an error overall, but too few cases to judge these by themselves."
    text += " It is not yet clear whether they are close enough to believe."
    more = sum(one.more_cases for one in ranges)
    return (
        f"{text} About {roughly(more)} more cases could settle it." if math.isfinite(more) else text
    )


def _by_stratum(view: View, ranges: list[Range]) -> list[tuple[str, list[Range]]]:
    """Name each stratum's ranges. If a few strata all have the same ones, name them together."""
    own = {label: [one for one in ranges if one.stratum == label] for label in view.event.labels}
    named = {
        label: forecasts(view.event.of_class, _ends(some)) for label, some in own.items() if some
    }
    if len(named) == len(own) <= FEW_STRATA and len(set(named.values())) == 1:
        which = named[view.event.labels[0]] + when(view.event.by, listing(own, joined="or"))
        return [(which, ranges)]
    return [(which + when(view.event.by, label), own[label]) for label, which in named.items()]


def _ends(ranges: list[Range]) -> list[tuple[float, float]]:
    return [(one.lower, one.upper) for one in ranges]


def _unseen(views: Sequence[View]) -> list[str]:
    """Name the probabilities and the conditions that no case had, leaving out narrow spaces."""
    view, places = views[0], []
    lowest, highest = view.evidence.pooled.lowest[0], view.evidence.pooled.highest[-1]
    if lowest >= 0.001:
        places.append(f"below {percent(lowest)}")
    if highest <= 0.999:
        places.append(f"above {percent(highest)}")
    if lowest == highest:
        places = [f"other than {percent(lowest)}"]
    spaces = [
        one
        for one in view.domain.pooled[NO_EVIDENCE]
        if one.lower >= lowest and one.upper <= highest
    ]
    if any(space.upper - space.lower > NARROW for space in spaces):
        places.append("between the ranges listed here")
    unseen = []
    if places:
        subject = forecasts(view.event.of_class).removeprefix("the ")
        unseen.append(f"{subject} {listing(places, joined='or')}")
    if conditions := list(dict.fromkeys(name for one in views for name in one.event.by)):
        unseen.append(f"any other {listing(conditions, joined='or')}")
    return [f"{sentence(', and '.join(unseen))} No such case was audited."] if unseen else []


def _scope(view: View, cases: Cases, plan: AuditPlan) -> list[str]:
    """Say what was audited, and what "believe" means."""
    files = listing(dict.fromkeys(origin.name for origin in cases.origins), 3)
    lock = " (locked)" if all(origin.locked for origin in cases.origins) else ""
    only = f" where {listing(plan.where)}" if plan.where else ""
    text = f"It covers {count(view.aggregate.n, 'case')} from {files}{lock}{only}. "
    text += f"The event is “{view.event.text}”."
    if plan.failure:
        verb = "counts" if len(plan.failure) == 1 else "count"
        text += f" {listing(plan.failure, 3)} {verb} as failure."
    if view.event.of_class == TOP_LABEL:
        text += " The favourite is the outcome that was given the highest probability."
    if view.event.tied:
        text += f" This leaves out {count(view.event.tied, 'case')} with tied favourites."
    if len(plan.split("classes")) > MAX_CLASSES:
        text += f" With over {MAX_CLASSES} classes, only the favourite is audited."
    allowed = span(float(view.margin.low(0.04)), float(view.margin.high(0.04)))
    meaning = (
        "To be believed, forecasts must be shown to lie within "
        f"{points(plan.tolerance, decimals=3)} of the true chance, and closer still near 0% and "
        f"100%. A forecast of 4%, for example, allows {allowed}."
    )
    return [text, meaning]


def _limits(view: View, cases: Cases, plan: AuditPlan, lock: str) -> list[str]:
    """Say what the audit had to assume, and repeat the user's own limits."""
    repeats = "The cases are assumed to be unrelated."
    if found := cases.dependence:
        repeats = (
            f"Rows with the same {listing(found.columns)} can be right or wrong together, so these "
            f"{view.aggregate.n:,} rows count as about {count(view.independent_cases, 'case')}."
        )
    examined = "No groups of cases were checked separately, so opposite errors could cancel out."
    if conditions := list(dict.fromkeys([*plan.by, *plan.each])):
        examined = f"The cases were split only by {listing(conditions)}."
    own = [limit if limit.endswith((".", "!", "?")) else f"{limit}." for limit in plan.limits]
    return [f"{repeats} {examined} Future cases may differ from these.", lock, *own]

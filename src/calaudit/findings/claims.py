"""A stored domain is a claim made in advance. Here it meets new cases."""

from dataclasses import dataclass

import numpy as np

from ..reading import cells
from ..stats.bins import Bins, Tally
from ..stats.margin import Margin
from ..stats.verdicts import CONTRADICTED, SUPPORTED
from .domain import Domain, Miss, Range
from .events import Event
from .judging import Judgement, judge
from .stored import StoredAudit

BROKE, HELD, OPEN, UNTESTED = "broke", "held", "open", "untested"
TOGETHER = "supported together"  # By the earlier cases and the new ones, but not by either alone.


@dataclass(frozen=True)
class Claim:
    """A range of the stored domain, and what the new cases say of it."""

    view: str
    stratum: str
    lower: float
    upper: float
    result: str
    n: int = 0
    stated: float | None = None
    observed: float | None = None


def try_claims(events: list[Event], domains: dict[str, Domain], stored: StoredAudit) -> list[Claim]:
    """Each supported range either broke, held, is still open, or has no new cases.

    Only the cases that the domain vouched for are searched, under a chance limit of their own.
    """
    vouched = []
    for event in events:
        domain = domains[event.name]
        stratum = cells.places(event.labels, domain.labels)[event.stratum]
        rows = np.flatnonzero(domain.look_up(event.p, stratum) == SUPPORTED)
        if len(rows):
            vouched.append(event.only(rows))
    judgements = {judged.event.name: judged for judged in _judge(vouched, stored)}
    claims = []
    for name, domain in domains.items():
        misses = judgements[name].misses() if name in judgements else []
        claims += [_claim(name, found, judgements.get(name), misses) for found in domain.supported]
    return claims


def _claim(view: str, found: Range, judged: Judgement | None, misses: list[Miss]) -> Claim:
    place = view, found.stratum, found.lower, found.upper
    group = cells.places([found.stratum], judged.event.labels)[0] if judged else -1
    if judged is None or group < 0:
        return Claim(*place, UNTESTED)
    lowers, parts = judged.parts.edges[:-1], judged.evidence.of(group)
    inside = (found.lower <= lowers) & (lowers < found.upper)
    whole, bins = parts.joined(inside.astype(int)), parts.joined(judged.members * inside).filled()
    if not whole.n:
        return Claim(*place, UNTESTED)

    for miss in sorted(misses, key=lambda miss: miss.pooled):  # The stratum's own come first.
        if miss.contradicted and (miss.pooled or miss.stratum == judged.label(group)):
            # Quote the cases that broke it, which the rest of the range may hide.
            lower, upper = max(found.lower, miss.lower), min(found.upper, miss.upper)
            shared = parts.joined(((lower <= lowers) & (lowers < upper)).astype(int))
            if shared.gap * miss.gap > 0:
                return Claim(view, found.stratum, lower, upper, BROKE, *_figures(shared))
    held = judged.margin.holds(bins.stated, *bins.interval).all()
    return Claim(*place, HELD if held else OPEN, *_figures(whole))


def _figures(cases: Tally) -> tuple[int, float, float]:
    return int(cases.n), float(cases.stated), float(cases.observed)


def additions(events: list[Event], domains: dict[str, Domain], stored: StoredAudit) -> list[Claim]:
    """The bins that were undecided or had no evidence, and that the new cases settle."""
    added = []
    for judged in _judge(events, stored):
        name, labels = judged.event.name, judged.event.labels
        known = cells.places(labels, domains[name].labels)
        for group, label in enumerate(labels):
            label = domains[name].labels[known[group]] if known[group] >= 0 else label
            earlier = stored.bins(name, label)
            for row in judged.verdicts(group)[0].to_dict("records"):
                old = earlier.get(row["lower"])
                if old and old["verdict"] in (SUPPORTED, CONTRADICTED):
                    continue
                result = row["verdict"]
                if result not in (SUPPORTED, CONTRADICTED):
                    if not (old and _supported_together([old, row], judged.margin)):
                        continue
                    result = TOGETHER
                figures = row["n"], row["mean_probability"], row["observed"]
                added.append(Claim(name, label, row["lower"], row["upper"], result, *figures))
    return added


def _supported_together(rows: list[dict], margin: Margin) -> bool:
    n, successes, effective = (
        sum(row[key] for row in rows) for key in ("n", "successes", "effective_n")
    )
    expected = sum(row["n"] * row["mean_probability"] for row in rows)
    both = Tally(np.array(n), np.array(successes), np.array(expected), n / effective)
    return bool(margin.holds(both.stated, *both.interval))


def _judge(events: list[Event], stored: StoredAudit) -> list[Judgement]:
    """In the stored audit's own bins, and with its margin."""
    plan = stored.plan
    edges = [stored.view(event.name)["binning"]["edges"] for event in events]
    bins = [Bins(np.array(own), fixed=plan.binning == "fixed") for own in edges]
    return judge(events, bins, Margin(plan.tolerance, plan.factor)) if events else []

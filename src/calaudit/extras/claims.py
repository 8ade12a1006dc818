"""A stored domain is a claim that was made in advance. Here it meets new cases."""

from dataclasses import dataclass, replace

import numpy as np

from ..method.bins import Bins
from ..method.chance import chance_limit
from ..method.counts import Counts
from ..method.domain import Domain
from ..method.events import Event
from ..method.margin import Margin
from ..method.misses import Miss, find_misses
from ..method.parts import Evidence, Parts, Runs, gather
from ..method.ranges import Range, ranges_of
from ..method.verdicts import CONTRADICTED, NO_EVIDENCE, SUPPORTED, UNDECIDED, judge_bins
from ..reading import cells
from ..reading.stored import StoredAudit

BROKE, HELD, OPEN, UNTESTED = "broke", "held", "open", "untested"
TOGETHER = "supported together"  # By the earlier cases and the new ones, but not by either alone.


@dataclass(frozen=True)
class Claim:
    """A range of probabilities in one stratum, and what the new cases say of it."""

    view: str
    stratum: str
    lower: float
    upper: float
    result: str
    n: int = 0
    stated: float = np.nan
    observed: float = np.nan

    @property
    def gap(self) -> float:
        return self.observed - self.stated

    def measured(self, counts: Counts) -> "Claim":
        """Add the figures of the new cases, which were joined into one run."""
        stated, observed = counts.stated.item(), counts.observed.item()
        return replace(self, n=counts.n.item(), stated=stated, observed=observed)


def try_claims(events: list[Event], domains: dict[str, Domain], stored: StoredAudit) -> list[Claim]:
    """Say of each supported range whether it broke, held, is still open, or has no new cases."""
    searched = _search(events, domains, stored, [SUPPORTED])
    claims = []
    for name, domain in domains.items():
        evidence, misses = searched.get(name, (None, []))
        strata = {parts.label: parts for parts in evidence.strata} if evidence else {}
        for one in domain.supported:
            claim = Claim(name, one.stratum, one.lower, one.upper, UNTESTED)
            if evidence and one.stratum in strata:
                claim = _try_claim(claim, one, strata[one.stratum], misses, evidence.margin)
            claims.append(claim)
    return claims


def _try_claim(claim: Claim, one: Range, parts: Parts, misses: list[Miss], margin: Margin) -> Claim:
    inside = one.holds(parts.lowest)
    if not inside.any():
        return claim
    for miss in sorted(misses, key=lambda miss: miss.pooled):  # The stratum's own come first.
        shared = inside & parts.between(miss.lower, miss.upper)
        if miss.contradicted and (miss.pooled or miss.is_in(parts)) and shared.any():
            # Quote only the cases that broke it, since the rest of the range could hide them.
            counts = parts.join(Runs.covering(shared))
            if counts.gap.item() * miss.gap > 0:
                lower, upper = float(parts.lowest[shared][0]), float(parts.highest[shared][-1])
                return replace(claim, lower=lower, upper=upper, result=BROKE).measured(counts)
    pieces = Runs.of_equal(np.where(inside, parts.bin, -1))
    bins = parts.join(pieces).only(inside[pieces.first])
    result = HELD if margin.holds(bins.stated, *bins.interval).all() else OPEN
    return replace(claim, result=result).measured(parts.join(Runs.covering(inside)))


def additions(events: list[Event], domains: dict[str, Domain], stored: StoredAudit) -> list[Claim]:
    """Find the ranges that the stored domain left open, and that the new cases settle."""
    added = []
    for name, (evidence, misses) in _search(
        events, domains, stored, [UNDECIDED, NO_EVIDENCE]
    ).items():
        for parts in evidence.strata:
            ranges = ranges_of(evidence, parts, parts.label, misses)
            for word in (SUPPORTED, CONTRADICTED):
                for one in ranges[word]:
                    figures = one.n, one.stated, one.observed
                    added.append(Claim(name, one.stratum, one.lower, one.upper, word, *figures))
            added += _supported_together(name, evidence, parts, misses, stored)
    return sorted(added, key=lambda claim: (claim.view, claim.stratum, claim.lower))


def _supported_together(
    name: str, evidence: Evidence, parts: Parts, misses: list[Miss], stored: StoredAudit
) -> list[Claim]:
    """Find the bins that both sets of cases leave undecided, but that their sum would support."""
    earlier = {(row["lower"], row["upper"]): row for row in stored.bins(name, parts.label)}
    verdicts = judge_bins(parts, misses, evidence.margin)
    found = []
    for number, verdict in zip(np.unique(parts.bin), verdicts, strict=True):
        old = earlier.get(tuple(evidence.bins.edges[number : number + 2]))
        if old and old["verdict"] == verdict == UNDECIDED:
            own = parts.bin == number
            new = parts.join(Runs.covering(own))
            both = Counts(
                n=new.n + old["n"],
                successes=new.successes + old["successes"],
                expected=new.expected + old["n"] * old["mean_probability"],
                inflation=(new.n + old["n"]) / (new.effective_n + old["effective_n"]),
            )
            if evidence.margin.holds(both.stated, *both.interval).item():
                lower, upper = float(parts.lowest[own][0]), float(parts.highest[own][-1])
                found.append(Claim(name, parts.label, lower, upper, TOGETHER).measured(new))
    return found


def _search(
    events: list[Event], domains: dict[str, Domain], stored: StoredAudit, verdicts: list[str]
) -> dict[str, tuple[Evidence, list[Miss]]]:
    """Look for misses among the new cases to which the stored domain gives these verdicts.

    The search uses the stored audit's bins and margin, and a chance limit of its own.
    """
    plan, gathered = stored.plan, {}
    for event in events:
        domain = domains[event.name]
        places = cells.places(event.labels, domain.labels)
        rows = np.isin(domain.look_up(event.p, places[event.stratum]), verdicts)
        if rows.any():
            # A stratum keeps the spelling that it has in the stored domain.
            pairs = zip(event.labels, places, strict=True)
            labels = [domain.labels[place] if place >= 0 else label for label, place in pairs]
            edges = np.array(stored.view(event.name)["binning"]["edges"])
            bins = Bins(edges, fixed=plan.binning == "fixed")
            chosen = replace(event, labels=labels).only(rows)
            gathered[event.name] = gather(chosen, bins, Margin(plan.tolerance, plan.factor))
    if not gathered:
        return {}
    limit = chance_limit(list(gathered.values()))
    return {name: (evidence, find_misses(evidence, limit)) for name, evidence in gathered.items()}

"""What new cases say of a stored domain, in plain prose."""

from collections import Counter
from dataclasses import dataclass

from ..reading.cases import Cases
from ..stats.verdicts import CONTRADICTED, SUPPORTED, VERDICTS
from ..words import count, listing, percent, percents, short, span
from .claims import BROKE, HELD, OPEN, TOGETHER, UNTESTED, Claim
from .domain import Domain, Paragraph

MOST = 6
NOTHING_NEW = "The new cases settle no range that was undecided or had no evidence."


@dataclass(frozen=True)
class Shift:
    """One stratum's share of the archive and of the new forecasts."""

    view: str
    stratum: str
    earlier: float
    share: float
    safe: tuple[float, float]
    inside: bool


def write_statement(
    domains: dict[str, Domain],
    verdicts: Counter,
    cases: Cases | None,
    claims: list[Claim],
    added: list[Claim],
    mixture: list[Shift],
    repeated: int,  # Of the file's cases, those that the domain was made from.
) -> list[Paragraph]:
    def place(claim: Claim) -> str:
        plan = domains[claim.view].plan
        text = span(claim.lower, claim.upper) + (f" for {claim.view}" if plan.classes else "")
        label = short([claim.stratum])[claim.stratum]
        return f"{text} when {' / '.join(plan.by)} is {label}" if plan.by else text

    def measured(claim: Claim) -> str:
        stated, observed = percents(claim.stated or 0, claim.observed or 0)
        return f"{place(claim)} (stated {stated}, happened {observed}; {count(claim.n, 'case')})"

    def said(some: list[Claim], result: str, sentence: str = "{}.") -> str:
        own = [claim for claim in some if claim.result == result]
        names = map(measured if result in (BROKE, CONTRADICTED) else place, own)
        return sentence.format(listing(names, MOST)) if own and cases else ""

    labels = [f"{verdicts[word]:,} {word}" for word in VERDICTS if verdicts[word]]
    if verdicts[None]:
        labels.append(f"{verdicts[None]:,} with no forecast to judge")
    news = [
        said(added, CONTRADICTED, "Now contradicted: {}."),
        said(added, SUPPORTED, "Now supported: {}."),
        said(added, TOGETHER, "An audit of both files together could support {}."),
    ]
    headline, old = _headline(cases, claims), count(repeated, "case")
    if repeated and cases:
        headline += f" This leaves out the {old} that it was made from."
    elif repeated:
        headline = f"These are the {old} that the domain was made from, so they are no test of it."
    parts = {
        "In short": headline,
        "Broke": said(claims, BROKE),
        "Held": said(claims, HELD),
        "Not contradicted": said(claims, OPEN, "{}. The new cases alone do not confirm this."),
        "Not tested": said(claims, UNTESTED, "There are no new cases at {}."),
        "What is new": " ".join(filter(None, news)) or (NOTHING_NEW if cases else ""),
        "Mixture": " ".join(_shifted(shift, len(domains) > 1) for shift in mixture[:MOST]),
        "Forecasts": f"The stored domain labels them: {listing(labels)}.",
    }
    return [Paragraph(heading, text) for heading, text in parts.items() if text]


def _headline(cases: Cases | None, claims: list[Claim]) -> str:
    if cases is None:
        return "No outcome is known yet, so the domain is not tested."
    new = count(len(cases), "new case")
    if cases.dependence:
        new += f", in {count(cases.dependence.clusters, 'cluster')}"
    if any(claim.result == BROKE for claim in claims):
        return f"The domain broke on {new}: a range that it supported is now contradicted."
    if all(claim.result == UNTESTED for claim in claims):
        return f"The domain vouched for none of the {new}, so it had nothing to break."
    return f"The domain held on {new}: no range that it supported is contradicted."


def _shifted(shift: Shift, named: bool) -> str:
    view = f"For {shift.view}, the" if named else "The"
    where = "inside" if shift.inside else "outside"
    text = (
        f"{view} share of {shift.stratum} was {percent(shift.earlier)} and is now "
        f"{percent(shift.share)}, {where} its safe range of {span(*shift.safe)}."
    )
    return text if shift.inside else f"{text} Do not rely on the pooled figures."

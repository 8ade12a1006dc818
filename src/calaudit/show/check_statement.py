"""The statement of a check: what new cases say of a stored domain. It has an audit's shape."""

from collections import Counter
from dataclasses import dataclass

from ..extras.claims import BROKE, HELD, OPEN, TOGETHER, UNTESTED, Claim
from ..method.domain import Domain
from ..method.events import TOP_LABEL
from ..method.verdicts import CONTRADICTED, SUPPORTED, VERDICTS
from ..reading.later import NewCases
from ..words import Paragraph, count, listing, percent, span
from .phrases import at_most, figures, forecasts, paragraphs, sentence, too, when

REST = "The others are in the result's JSON, which --json prints."


@dataclass(frozen=True)
class Shift:
    """One stratum's share of the audited cases, and of the new forecasts."""

    view: str
    stratum: str
    earlier: float
    share: float
    safe: tuple[float, float]
    inside: bool


def write_statement(
    domains: dict[str, Domain],
    verdicts: Counter,
    new: NewCases,
    claims: list[Claim],
    added: list[Claim],
    mixture: list[Shift],
) -> list[Paragraph]:
    """Write the statement. `verdicts` counts the file's rows under each stored verdict."""
    cases = new.cases

    def of_class(claim: Claim) -> str | None:
        plan = domains[claim.view].plan
        if not plan.classes:
            return None
        return claim.view if claim.view in plan.split("classes") else TOP_LABEL

    def which(claim: Claim) -> str:
        named = forecasts(of_class(claim), [(claim.lower, claim.upper)])
        return named + when(domains[claim.view].plan.by, claim.stratum)

    def fault(claim: Claim) -> str:
        evidence = figures(of_class(claim), claim)
        return f"{which(claim)} are {too(claim.gap)}: {evidence}"

    def named(result: str, ending: str) -> list[str]:
        own = [claim for claim in [*claims, *added] if claim.result == result and cases]
        return [
            f"{sentence(which(claim))} {ending.format(count(claim.n, 'new case'))}" for claim in own
        ]

    broken = _costliest_first(claims, BROKE)
    wrong = _costliest_first(added, CONTRADICTED)
    if cases is None and new.left_out:
        old = f"{count(new.left_out, 'case')} {new.why}"
        opening = [f"this file has only {old}, so they are no test of it"]
    elif cases is None:
        opening = ["no outcome is known yet, so the audit is not tested"]
    else:
        opening = _opening(
            count(len(cases), "new case"), claims, [fault(one) for one in broken], wrong
        )

    lists = {
        "Do not believe": [sentence(fault(claim)) for claim in broken + wrong],
        "Believe": [
            *named(HELD, "The audit supported these, and {} confirm it."),
            *named(OPEN, "The audit supported these, and {} do not overturn that."),
            *named(SUPPORTED, "The audit could not decide these, but {} support them."),
        ],
        "Not known": [
            *named(TOGETHER, "Auditing the old and the new cases together might settle these."),
            *named(UNTESTED, "The audit supported these, but no new case tests that."),
        ],
    }
    lists = {heading: at_most(items, REST) for heading, items in lists.items()}
    shifts = at_most([_shifted(shift, len(domains) > 1) for shift in mixture], REST)
    lists["About this check"] = [*_about(verdicts, new), *shifts]
    return paragraphs([sentence(text) for text in opening], lists)


def _costliest_first(claims: list[Claim], result: str) -> list[Claim]:
    own = [claim for claim in claims if claim.result == result]
    return sorted(own, key=lambda one: one.n * one.gap**2, reverse=True)


def _opening(new: str, claims: list[Claim], faults: list[str], wrong: list[Claim]) -> list[str]:
    """Say whether the audit held, what the worst news is, and what to do."""
    if faults:
        return [
            f"the audit broke on {new}: some forecasts that it said to believe proved wrong",
            faults[0],
            "stop relying on the ranges under “Do not believe”, and audit the new cases",
        ]
    if all(claim.result == UNTESTED for claim in claims):
        found = f"none of the {new} is in a range that the audit said to believe, so none tests it"
        advice = "audit the old and the new cases together, to learn more"
    else:
        found = f"the audit held on {new}: nothing that it said to believe proved wrong"
        advice = "go on using the ranges that it said to believe"
    news = ["the new cases do show an error in forecasts that it could not decide"] if wrong else []
    return [found, *news, advice]


def _about(verdicts: Counter, new: NewCases) -> list[str]:
    cases = new.cases
    labels = [f"{verdicts[word]:,} {word}" for word in VERDICTS if verdicts[word]]
    if verdicts[None]:
        labels.append(f"{verdicts[None]:,} with no forecast to judge")
    items = [f"Each row takes the audit's verdict on its range: {listing(labels)}."]
    if cases and new.left_out:
        items.append(f"The test leaves out the {count(new.left_out, 'case')} {new.why}.")
    if cases and cases.dependence:
        items.append(
            f"Rows with the same {listing(cases.dependence.columns)} can be right or wrong "
            "together, and the test allows for that."
        )
    return items


def _shifted(shift: Shift, named: bool) -> str:
    view = f"For {shift.view}, the" if named else "The"
    earlier, now = percent(shift.earlier), percent(shift.share)
    text = f"{view} share of {shift.stratum} was {earlier} and is now {now}"
    safe = span(round(shift.safe[0], 2), round(shift.safe[1], 2))
    if shift.inside:
        return f"{text}, which is inside its safe range of {safe}."
    return (
        f"{text}, outside its safe range of {safe}. Do not rely on all conditions taken together."
    )

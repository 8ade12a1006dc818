"""The domain-of-validity statement: the verdicts in short, plain prose."""

import math
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from ..reading.cases import Cases
from ..reading.plan import AuditPlan
from ..stats.lean import Lean
from ..stats.verdicts import CONTRADICTED, SUPPORTED, UNDECIDED
from ..words import count, listing, percent, points, roughly, span
from .domain import Paragraph, Range
from .views import View

TOO_FEW = 50
FLAT = 0.05  # Probabilities that all lie this close together are as good as constant.
SPELLED_OUT = 6  # Beyond this many strata, the statement counts them and the map names them.


@dataclass(frozen=True)
class Setting:
    plan: AuditPlan
    cases: Cases
    plan_locked: bool
    departures: list[str]


def write_statement(view: View, setting: Setting) -> list[Paragraph]:
    parts = {
        "Too few cases": _too_few(view),
        "Scope": _scope(view, setting),
        "Where to believe": _believe(view, setting.plan),
        "Where not to believe": _disbelieve(view, setting.plan),
        "Undecided": _undecided(view, setting.plan),
        "No evidence": _no_evidence(view, setting.plan),
        "The aggregate": _aggregate(view, setting.plan),
        "Overall": _overall(view, setting.plan),
        "To widen use": _widen(view, setting.plan),
        "Limits": _limits(setting),
    }
    return [Paragraph(heading, text) for heading, text in parts.items() if text]


def _too_few(view: View) -> str:
    if view.aggregate.n >= TOO_FEW:
        return ""
    return (
        f"With {count(view.aggregate.n, 'resolved case')}, there are too few to map where these "
        f"probabilities may be believed. Under {TOO_FEW}, read what follows as a first look."
    )


def _scope(view: View, setting: Setting) -> str:
    plan, origins = setting.plan, setting.cases.origins
    lock = " (locked)" if all(origin.locked for origin in origins) else ""
    only = f" where {listing(plan.where)}" if plan.where else ""
    text = (
        f"The event is “{view.event.text}”. The archive is "
        f"{listing(dict.fromkeys(origin.name for origin in origins))}{lock}, "
        f"with {count(view.aggregate.n, 'resolved case')}{only}."
    )
    if view.strata:
        parts = [f"{label} {percent(part.share)}" for label, part in view.domain.mixture.items()]
        text += f" Its mixture by {' / '.join(plan.by)} is: {listing(parts)}."
    if plan.failure:
        text += f" {listing(plan.failure)} count{'s' * (len(plan.failure) == 1)} as failure."
    if view.event.tied:
        text += f" This leaves out {count(view.event.tied, 'case')} with tied favourites."
    return text + f" The margin for error is {points(plan.tolerance)}, and less near 0% and 100%."


def _believe(view: View, plan: AuditPlan) -> str:
    found, pooled = view.domain.supported, view.domain.pooled[SUPPORTED]
    if found:
        return f"Stated probabilities are shown to be within the margin {_places(found, plan)}."
    if pooled:
        return (
            f"Only with the conditions pooled in this mixture, at {_spans(pooled)}. Within any one "
            f"{' / '.join(plan.by)}, no range is shown to be within the margin."
        )
    return "No range is yet shown to be within the margin."


def _disbelieve(view: View, plan: AuditPlan) -> str:
    found = view.domain.contradicted
    if not found:
        among = " within a single condition" if view.domain.pooled[CONTRADICTED] else ""
        return f"No range is contradicted{among}. Failing to find a miss is not support."
    sentences = [f"{_miss(r, _name(r.stratum, plan))}." for r in found[: 2 * SPELLED_OUT]]
    if rest := found[2 * SPELLED_OUT :]:
        sentences.append(f"The verdict map shows {count(len(rest), 'more such range')}.")
    return " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)


def _undecided(view: View, plan: AuditPlan) -> str:
    found = view.domain.undecided
    if not found:
        return ""
    bins = _open_bins(view).sort_values("possible_error", kind="stable")
    best, worst = bins.iloc[0], bins.iloc[-1]
    size = points(best["possible_error"])
    if best["possible_error"] <= plan.tolerance:
        size += " (past the narrower margin near 0% and 100%)"
    if points(worst["possible_error"]) != points(best["possible_error"]):
        size += f" in one bin, and as much as {points(worst['possible_error'])} in another"
    return f"The cases settle nothing {_places(found, plan)}. The error could be up to {size}."


def _open_bins(view: View) -> pd.DataFrame:
    return view.table.query(f"verdict == {UNDECIDED!r}")


def _no_evidence(view: View, plan: AuditPlan) -> str:
    found = view.domain.no_evidence
    sentences = [f"The archive holds no cases {_places(found, plan)}."] if found else []
    if plan.by:
        sentences.append(f"Nothing here speaks for any other {' / '.join(plan.by)}.")
    return " ".join(sentences)


def _aggregate(view: View, plan: AuditPlan) -> str:
    """Pooled agreement is claimed only for the archive's own mixture."""
    if len(view.strata) < 2:
        return ""
    pooled, sentences = view.domain.pooled, []
    if pooled[SUPPORTED]:
        sentences.append(
            f"With conditions pooled, stated and observed agree at {_spans(pooled[SUPPORTED])}. "
            "That is a claim about this archive's mixture only."
        )
        if _cancels(view):
            sentences.append("It hides misses in opposite directions, which cancel.")
        sentences.append(_safe_mixture(view, plan))
    sentences += [f"Pooled, {_miss(r, '')}." for r in pooled[CONTRADICTED]]
    return " ".join(sentences) or "With the conditions pooled, every range is still undecided."


def _cancels(view: View) -> bool:
    misses = view.domain.contradicted
    return any(
        (a.gap or 0) > 0 > (b.gap or 0)
        and max(a.lower, b.lower, agreed.lower) < min(a.upper, b.upper, agreed.upper)
        for a in misses
        for b in misses
        for agreed in view.domain.pooled[SUPPORTED]
    )


def _safe_mixture(view: View, plan: AuditPlan) -> str:
    safe = {label: part.safe for label, part in view.domain.mixture.items() if part.safe}
    if all(shares == (0, 1) for shares in safe.values()):
        return "At the observed frequencies, reweighting these conditions would not break it."
    if len(safe) == 2:  # One share of two fixes the other.
        label, (low, high) = list(safe.items())[1]
        holds = f"{label} makes up {span(round(low, 2), round(high, 2))} of the cases"
    else:
        ceiling = min(high for _, high in safe.values())
        bounds = [f"{label} stays above {percent(low)}" for label, (low, _) in safe.items() if low]
        if ceiling < 1:
            bounds.insert(0, f"no one {' / '.join(plan.by)} passes {percent(ceiling)} of the cases")
        holds = f"{listing(bounds, 4)}, changing one share at a time"
    return f"At the observed frequencies, it stays within the margin while {holds}."


def _overall(view: View, plan: AuditPlan) -> str:
    summary, p = view.summary, view.event.p
    lean, sure = summary.lean, summary.confidence
    heights, sureness = ("too high", "too low"), ("overconfident", "underconfident")
    # Where the event is always the favoured side, its lean is the confidence.
    favoured = view.event.name == "top-label" or (p.min() >= 0.5 and not plan.classes)
    words = sureness if favoured else heights
    text = (
        f"The event was given {percent(lean.stated)} on average and happened "
        f"{percent(lean.observed)} of the time: {_lean(lean, *words)}."
    )
    if sure and not plan.classes and p.min() < 0.5 < p.max():
        text += (
            f" The side that each forecast favoured was given {percent(sure.stated)} and came "
            f"true {percent(sure.observed)} of the time: {_lean(sure, *sureness)}."
        )
    if len(p) > 1 and p.max() - p.min() < FLAT:
        calibrated = "are calibrated on average, but " if lean.low <= 0 <= lean.high else ""
        text += (
            f" These probabilities {calibrated}have no resolution: they hardly vary, so they do "
            "not tell one case from another."
        )
    return text


def _lean(lean: Lean, over: str, under: str) -> str:
    if lean.high < 0 or lean.low > 0:
        near, far = sorted([abs(lean.low), abs(lean.high)])
        word, least = over if lean.high < 0 else under, points(near).split()[0]
        return f"the forecasts look {word}, by {least} to {points(far)} (95% interval)"
    return (
        f"within chance, with room for up to {points(lean.low)} {over} or "
        f"{points(lean.high).split()[0]} {under} (95% interval)"
    )


def _widen(view: View, plan: AuditPlan) -> str:
    sentences = []
    missing = view.summary.lean.cases_needed - view.aggregate.n
    if missing > 0:
        sentences.append(
            f"About {roughly(missing)} more cases would pin the overall lean to within "
            f"{points(plan.tolerance / 2)}."
        )
    open_bins = _open_bins(view).sort_values("more_cases", kind="stable").to_dict("records")
    nearest = [
        f"about {roughly(row['more_cases'])} more at {span(row['lower'], row['upper'])}"
        + _name(row["stratum"], plan)
        for row in open_bins[:3]
        if math.isfinite(row["more_cases"])
    ]
    if nearest:
        which = (
            "the nearest undecided bins" if len(open_bins) > len(nearest) else "what is undecided"
        )
        sentences.append(
            f"New cases that bore out the stated probabilities would settle {which}: "
            f"{listing(nearest)}."
        )
    if open_bins and math.isinf(open_bins[-1]["more_cases"]):
        sentences.append("A stated 0% or 100% has no margin, so no number of cases can support it.")
    if view.domain.contradicted or view.domain.pooled[CONTRADICTED]:
        sentences.append("A contradicted range needs a changed forecaster, audited on fresh cases.")
    if not view.domain.pooled[UNDECIDED] or not sentences:
        sentences.append("Use in another condition or period needs resolved cases from it.")
    return " ".join(sentences)


def _limits(setting: Setting) -> str:
    plan = setting.plan
    examined = "No condition was examined, so misses may cancel unseen."
    if plan.by:
        examined = f"Only the split by {listing(plan.by)} was examined."
    status = "No locked plan was given, so this audit is exploratory."
    if setting.plan_locked and setting.departures:
        changed = listing(setting.departures)
        status = f"The audit departs from its locked plan ({changed}), so it is exploratory."
    elif setting.plan_locked:
        status = "The audit followed a locked plan."
    standing = f"Rows are taken as independent cases. {examined} An archive is not the future."
    return " ".join([standing, status, *plan.limits])


def _name(stratum: str, plan: AuditPlan) -> str:
    return f" when {' / '.join(plan.by)} is {stratum}" if plan.by else ""


def _spans(found: list[Range]) -> str:
    return listing(span(r.lower, r.upper) for r in found)


def _places(found: list[Range], plan: AuditPlan) -> str:
    """Where these ranges are. Strata that have the same ranges are named together."""
    strata: dict[str, list[str]] = {}
    for stratum, own in groupby(found, lambda r: r.stratum):
        strata.setdefault(_spans(list(own)), []).append(stratum)
    if len(strata) > SPELLED_OUT:
        levels = sum(map(len, strata.values()))
        return f"in {count(len(found), 'range')} across {levels} conditions (see the verdict map)"
    named = {where: _name(listing(names, joined="or"), plan) for where, names in strata.items()}
    return "; ".join(f"at {where}{condition}" for where, condition in named.items())


def _miss(found: Range, condition: str) -> str:
    return (
        f"probabilities of {span(found.lower, found.upper)} are too "
        f"{'low' if (found.gap or 0) > 0 else 'high'}{condition}: stated "
        f"{percent(found.stated or 0)}, happened {percent(found.observed or 0)}, in "
        f"{count(found.n, 'case')}"
    )

"""The domain-of-validity statement: the headline, then its scope and limits, in plain prose."""

import math
from dataclasses import dataclass

from ..reading.cases import Cases
from ..reading.plan import AuditPlan
from ..stats.misses import CONTRAST, LEAN, RANGE
from ..stats.verdicts import SUPPORTED, UNDECIDED
from ..words import count, listing, percent, points, roughly, short, span
from . import phrases
from .domain import Paragraph, Range
from .events import MAX_CLASSES, TOP_LABEL
from .headline import headline, largest, overall_fault, worth_telling
from .phrases import sentence
from .views import View

MOST_WORDS = 200
SPARE = ("No evidence", "Overall", "Undecided")  # The map and tables hold these too.
FLAT = 1.25  # Odds that all lie within this factor are as good as constant.


@dataclass(frozen=True)
class Setting:
    plan: AuditPlan
    cases: Cases
    plan_locked: bool
    departures: list[str]  # The options that differ from the plan.


def write_statement(view: View, setting: Setting) -> list[Paragraph]:
    parts = {
        "In short": headline([view], setting.cases),
        "Scope": _scope(view, setting),
        "Also": _other_misses(view),
        "Undecided": _where(view, view.domain.undecided, "Neither supported nor contradicted:"),
        "No evidence": _where(view, view.domain.no_evidence, "There are no cases in"),
        "The aggregate": _aggregate(view),
        "Overall": _overall(view),
        "To widen use": _widen(view),
        "Limits": _limits(view, setting),
    }
    for heading in SPARE:
        if sum(len(f"{name} {text}".split()) for name, text in parts.items() if text) > MOST_WORDS:
            del parts[heading]
    return [Paragraph(heading, text) for heading, text in parts.items() if text]


def _scope(view: View, setting: Setting) -> str:
    plan, origins = setting.plan, setting.cases.origins
    files = listing(dict.fromkeys(origin.name for origin in origins), 2)
    lock = " (locked)" if all(origin.locked for origin in origins) else ""
    only = f" where {listing(plan.where)}" if plan.where else ""
    text = f"The event is “{view.event.text}”, in {count(view.aggregate.n, 'case')}"
    text += f" from {files}{lock}{only}"
    if 1 < len(view.strata) <= 3:
        names = short(view.strata, phrases.LABEL)
        mixture = view.domain.mixture.items()
        text += f": {listing(f'{names[label]} {percent(part.share)}' for label, part in mixture)}"
    sentences = [f"{text}."]
    if plan.failure:
        verb = "counts" if len(plan.failure) == 1 else "count"
        sentences.append(f"{listing(plan.failure, 3)} {verb} as failure.")
    if view.event.tied:
        sentences.append(f"This leaves out {count(view.event.tied, 'case')} with tied favourites.")
    if len(plan.split("classes")) > MAX_CLASSES:
        sentences.append(f"With over {MAX_CLASSES} classes, only the top label is audited.")
    tolerance = points(plan.tolerance, decimals=3)
    sentences.append(f"The margin is {tolerance}, and at most a factor of {plan.factor:g}.")
    return " ".join(sentences)


def _other_misses(view: View) -> str:
    """The clearest fault that the headline has not told."""
    told = [pair[1] for pair in (largest([view]), overall_fault([view])) if pair]
    misses = view.domain.misses
    for miss in misses:
        if miss.rank and miss not in told and worth_telling(miss, misses):
            return sentence(f"{phrases.fault(view, miss)} {phrases.figures(miss)}")
    return ""


def _where(view: View, ranges: list[Range], opening: str) -> str:
    return f"{opening} {phrases.somewhere([(view, ranges)], most=2)}." if ranges else ""


def _aggregate(view: View) -> str:
    """Pooled agreement is claimed only for the archive's own mixture."""
    agreed = view.domain.pooled[SUPPORTED]
    if len(view.strata) < 2 or not agreed:
        return ""
    reason = ": opposite misses cancel" if _cancels(view) else ""
    text = f"Pooled, stated and observed agree at {phrases.spans(agreed)}, in this mixture{reason}."
    label, part = list(view.domain.mixture.items())[-1]
    if part.safe and part.safe != (0, 1):
        name = short(view.strata, phrases.LABEL)[label]
        shares = span(round(part.safe[0], 2), round(part.safe[1], 2))
        text += f" That holds while {name} makes up {shares} of the cases."
    return text


def _cancels(view: View) -> bool:
    """Do two strata miss in opposite directions, at probabilities where the aggregate agrees?"""
    misses = [m for m in view.domain.misses if not m.pooled and m.kind in (RANGE, LEAN)]
    return any(
        a.gap > 0 > b.gap
        and a.stratum != b.stratum
        and max(a.lower, b.lower, agreed.lower) < min(a.upper, b.upper, agreed.upper)
        for a in misses
        for b in misses
        for agreed in view.domain.pooled[SUPPORTED]
    )


def _overall(view: View) -> str:
    """What all the cases show together, for when no miss has said more."""
    summary, sentences = view.summary, []
    low, high = view.event.p.min(), view.event.p.max()
    if all(miss.kind == CONTRAST for miss in view.domain.misses):
        shown = [(summary.lean, False)]
        if summary.confidence and _two_sided(view):
            shown.append((summary.confidence, True))
        for lean, favoured in shown:
            said = phrases.rates(lean.stated, lean.observed, lean.low, lean.high, favoured)
            sentences.append(sentence(said))
        if any(lean.low > 0 or lean.high < 0 for lean, _ in shown):
            sentences.append("That hints at a miss, but the audit's limit on chance is stricter.")
    if view.aggregate.n > 1 and high * (1 - low) <= FLAT * low * (1 - high):
        sentences.append("These probabilities hardly vary, so they have no resolution.")
    return " ".join(sentences)


def _two_sided(view: View) -> bool:
    """Where nearly every forecast favours the same side, the confidence only repeats the lean."""
    favouring = view.evidence.counts.n[view.evidence.counts.stated > 0.5].sum() / view.aggregate.n
    return 0.1 < favouring < 0.9 and view.event.of_class != TOP_LABEL


def _widen(view: View) -> str:
    sentences = []
    open_bins = view.table.query(f"verdict == {UNDECIDED!r}")
    if open_bins["more_cases"].map(math.isfinite).any():
        row = open_bins.sort_values("more_cases", kind="stable").iloc[0]
        where = span(row["lower"], row["upper"]) + phrases.when(view, [row["stratum"]])
        sentences.append(f"About {roughly(row['more_cases'])} more cases could support {where}.")
    elif open_bins["mean_probability"].isin([0, 1]).any():
        sentences.append("No number of cases can support a stated 0% or 100%.")
    if view.domain.misses:
        sentences.append("Repair the forecasts that miss, then audit fresh cases.")
    return " ".join(sentences)


def _limits(view: View, setting: Setting) -> str:
    plan, sentences = setting.plan, []
    if not setting.cases.dependence:
        sentences.append("Rows are taken as independent.")
    elif setting.cases.dependence.declared:
        sentences.append("Clusters are taken as independent.")
    else:
        sentences.append("The clusters were noticed, not declared, and are taken as independent.")
    if conditions := [*plan.by, *plan.each]:
        sentences.append(f"Only the split by {listing(conditions, 4)} was examined.")
    else:
        sentences.append("No condition was examined, so misses may cancel unseen.")
    sentences.append("An archive is not the future.")
    if not setting.plan_locked:
        sentences.append("With no locked plan, this audit is exploratory.")
    elif setting.departures:
        changed = listing(setting.departures)
        sentences.append(
            f"The audit departs from its locked plan ({changed}), so it is exploratory."
        )
    else:
        sentences.append("The audit followed a locked plan.")
    own = [limit if limit.endswith((".", "!", "?")) else f"{limit}." for limit in plan.limits]
    return "\n".join([" ".join(sentences), *own])

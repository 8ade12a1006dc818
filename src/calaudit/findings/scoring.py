"""From an event's verdicts to its view: each group's scores, the mixture and the domain."""

import numpy as np
import pandas as pd

from ..reading import cells
from ..reading.plan import AuditPlan
from ..stats import lean, mixture, scores, skill
from ..stats.verdicts import NO_EVIDENCE, SUPPORTED, VERDICTS
from .domain import Domain, Range, Share, split_by
from .events import Event
from .judging import Judgement
from .views import Group, Summary, View


def make_view(judged: Judgement, plan: AuditPlan, bins_asked: int) -> View:
    event, tolerance = judged.event, judged.margin.tolerance
    sums = scores.sums(event.p, event.y, event.stratum, len(event.labels))
    pooled_table, pooled = judged.verdicts(None)
    strata: dict[str, Group] = {}
    ranges: dict[str, list[Range]] = {word: [] for word in VERDICTS} if event.by else pooled
    for number, label in enumerate(event.labels if event.by else []):
        table, own = judged.verdicts(number)
        strata[label] = _group(judged, number, sums, table)
        for word in VERDICTS:
            ranges[word] += own[word]
    if len(event.by) == 1 and event.by == plan.by:
        absent = ~cells.among(cells.keys(plan.levels), event.labels)
        ranges[NO_EVIDENCE] += [
            Range(str(level), 0.0, 1.0, 0) for level in np.array(plan.levels)[absent]
        ]

    supported, contradicted, undecided, no_evidence = ranges.values()
    shares = _shares(judged, pooled[SUPPORTED]) if event.by else {}
    whole = judged.evidence.of(None)
    return View(
        event=event,
        edges=judged.bins,
        parts=judged.parts,
        evidence=judged.evidence,
        bins_asked=bins_asked,
        margin=judged.margin,
        aggregate=_group(judged, None, sums, pooled_table),
        strata=strata,
        domain=Domain(
            supported,
            contradicted,
            undecided,
            no_evidence,
            pooled,
            shares,
            judged.misses(),
            split_by(plan, event.by),
        ),
        summary=Summary(
            lean=lean.lean(whole, np.ones(len(judged.parts)), tolerance),
            confidence=lean.confidence(judged.sides.of(None), tolerance),
            has_resolution=scores.has_resolution(whole.joined(judged.members))
            or scores.has_resolution(whole.each()),
        ),
    )


def _group(judged: Judgement, group: int | None, sums: scores.Sums, table: pd.DataFrame) -> Group:
    bins = judged.evidence.of(group).regrouped(judged.members)
    own = sums.of(group)
    found = _skill(judged.event, group, own)
    metrics = scores.metrics(own, bins.counts) | {"bss": found.value}
    chance = scores.chance_ece(bins)
    reading = scores.ece_reading(metrics["ece"], chance[1])
    return Group(int(bins.counts.n.sum()), metrics, table, chance, reading, found)


def _skill(event: Event, group: int | None, sums: scores.Sums) -> skill.Skill:
    """Against the reference or, where these cases have none, against their base rate."""
    if event.reference is None and event.clusters is None:
        return skill.base_rate_skill(sums)
    rows = slice(None) if group is None else event.stratum == group
    reference = None if event.reference is None else event.reference[rows]
    if reference is not None and np.isnan(reference).all():
        reference = None
    cluster = None if event.clusters is None else event.clusters.number[rows]
    return skill.skill(event.p[rows], event.y[rows], reference, cluster)


def _shares(judged: Judgement, supported: list[Range]) -> dict[str, Share]:
    """One share of two fixes the other. With more strata, no single range of shares is safe."""
    labels, counts = judged.event.labels, judged.evidence.counts.merged(judged.members)
    lowers = judged.bins.edges[:-1]
    agreed = np.array([any(r.lower <= lower < r.upper for r in supported) for lower in lowers])
    found = {}
    for number, (label, share) in enumerate(zip(labels, mixture.shares(counts), strict=True)):
        safe = (
            mixture.safe_shares(counts, number, agreed, judged.margin) if len(labels) == 2 else None
        )
        found[label] = Share(float(share), safe)
    return found

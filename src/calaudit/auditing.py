"""The audit from end to end: plan, cases, bins, verdicts, domain."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .findings import domain
from .findings.events import Event, events
from .findings.record import Findings
from .findings.statement import Setting, write_statement
from .findings.views import Group, Summary, View
from .reading import cells
from .reading.cases import read_cases
from .reading.files import read_bytes
from .reading.lock import check_lock
from .reading.plan import AuditPlan
from .reading.strata import ALL
from .reading.tables import Origin, Source
from .stats import lean, scores, verdicts
from .stats.bins import Bins, Tally, check_bins, default_count, make_bins, tally

if TYPE_CHECKING:
    from altair import TopLevelMixin

PlanSource = AuditPlan | str | Path | None


class Audit(Findings):
    def diagram(self, stratified: bool = True) -> "TopLevelMixin":
        """The main view's reliability diagram, as an Altair chart."""
        from .show import charts

        return charts.diagram(self.view, stratified)

    def verdict_map(self) -> "TopLevelMixin":
        from .show import charts

        return charts.verdict_map(self.view)

    def save(self, folder: str | Path) -> Path:
        """Write the report into a folder, and return the path of its page."""
        from .show.report import save

        return save(self, Path(folder))

    def __repr__(self) -> str:
        from .show.terminal import summary

        return summary(self)

    def _repr_html_(self) -> str:
        from .show.report import notebook_html

        return notebook_html(self)


def audit(source: Source | Sequence[Source], plan: PlanSource = None, **options: Any) -> Audit:
    """Audit the probabilities in a file, a DataFrame, or a list of them.

    `plan` is an `AuditPlan` or the path of a TOML plan. Any of its options may be given as a
    keyword, such as `probability="p", outcome="won", by="condition"`, and a keyword wins.
    """
    plan, plan_file, departures = resolve_plan(plan, options)
    cases = read_cases(source, plan)
    count = plan.bins or default_count(len(cases))

    binned = []
    for event in events(cases, plan):
        bins = make_bins(event.p, count, plan.binning)
        counts = tally(event.p, event.y, bins, event.stratum, len(cases.labels))
        present = np.flatnonzero(counts.n.sum(axis=1))
        binned.append((event, bins, counts[present], [cases.labels[s] for s in present]))
    limit = verdicts.chance_limit([counts for _, _, counts, _ in binned])

    setting = Setting(plan, cases, bool(plan_file and plan_file.locked), departures)
    views = {}
    for event, bins, counts, strata in binned:
        view = _view(event, bins, counts, strata, plan, count, limit)
        written = replace(view.domain, paragraphs=write_statement(view, setting))
        views[event.name] = replace(view, domain=written)
    return Audit(plan, plan_file, setting.plan_locked and not departures, cases, views)


def resolve_plan(
    source: PlanSource, options: dict[str, Any]
) -> tuple[AuditPlan, Origin | None, list[str]]:
    """The plan to follow, the file that it came from, and the options that depart from it."""
    origin = None
    if isinstance(source, str | Path):
        path = Path(source)
        data = read_bytes(path)
        origin = Origin(path.name, hashlib.sha256(data).hexdigest(), check_lock(path, data))
        source = AuditPlan.load(path)
    declared = asdict(source or AuditPlan())
    plan = AuditPlan.from_options(declared | options)
    check_bins(plan.bins, plan.binning)
    return plan, origin, [name for name, value in asdict(plan).items() if value != declared[name]]


def _view(
    event: Event,
    bins: Bins,
    counts: Tally,
    strata: list[str],
    plan: AuditPlan,
    bins_asked: int,
    limit: float,
) -> View:
    tolerance = plan.tolerance

    def judge(label: str, rows: np.ndarray | slice, own: Tally) -> tuple[Group, list]:
        table, found = domain.judge(label, bins, own, tolerance, limit)
        return _group(event, rows, own, table), found

    aggregate, pooled = judge(ALL, slice(None), counts.pooled())
    groups, found = {}, [] if plan.by else pooled
    if plan.by:
        ordered = np.argsort(event.stratum, kind="stable")
        parts = np.split(ordered, np.cumsum(counts.n.sum(axis=1)))
        for place, label in enumerate(strata):
            groups[label], own = judge(label, parts[place], counts[place])
            found += own
    if len(plan.by) == 1:
        absent = ~cells.among(cells.keys(plan.levels), strata)
        for level in np.array(plan.levels)[absent]:
            found.append((verdicts.NO_EVIDENCE, domain.Range(str(level), 0.0, 1.0, 0)))

    supported, contradicted, undecided, no_evidence = domain.by_verdict(found).values()
    mixture = domain.shares(list(groups), counts, tolerance) if groups else {}
    summary = Summary(
        lean=lean.lean(event.p, event.y, tolerance),
        confidence=lean.confidence(event.p, event.y, tolerance),
        has_resolution=scores.has_resolution(counts.pooled()),
    )
    whole = domain.Domain(
        supported, contradicted, undecided, no_evidence, domain.by_verdict(pooled), mixture
    )
    return View(event, bins, counts, bins_asked, tolerance, aggregate, groups, whole, summary)


def _group(event: Event, rows: np.ndarray | slice, counts: Tally, table: pd.DataFrame) -> Group:
    p, y = event.p[rows], event.y[rows]
    skill = scores.skill(p, y, None if event.reference is None else event.reference[rows])
    metrics = scores.metrics(p, y, counts) | {"bss": skill.value}
    chance = scores.chance_ece(counts)
    return Group(
        len(p), metrics, table, chance, scores.ece_reading(metrics["ece"], chance[1]), skill
    )

"""Events: an audit looks at one yes/no event, or at several drawn from the same cases."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..reading.cases import Cases
from ..reading.event import event_text
from ..reading.plan import AuditPlan
from ..stats.clusters import Clusters, correlation, one_outcome
from ..stats.outcomes import favourite

EVENT, TOP_LABEL = "event", "top-label"
MAX_CLASSES = 50  # Beyond this many, only the top label is audited.


@dataclass(frozen=True)
class Event:
    """One yes/no event: its stated probabilities, whether it happened, and in which strata."""

    name: str
    text: str
    p: np.ndarray
    y: np.ndarray
    by: tuple[str, ...]  # The conditions that make the strata.
    stratum: np.ndarray  # Numbered from 0 with no gaps, in the order of `labels`.
    labels: list[str]
    time: np.ndarray | None
    reference: np.ndarray | None
    clusters: Clusters | None
    of_class: str | None = None  # With classes, which one this is, or the top label.
    tied: int = 0  # Cases left out because they had no single favourite.

    def only(self, rows: np.ndarray) -> "Event":
        """The same event in some of its cases, without what the verdicts do not need."""
        stratum, labels = _present(self.stratum, self.labels, rows)
        clusters = self.clusters and Clusters(self.clusters.number[rows], self.clusters.rho)
        some = replace(self, p=self.p[rows], y=self.y[rows], time=None, reference=None)
        return replace(some, stratum=stratum, labels=labels, clusters=clusters)


def subjects(plan: AuditPlan, p: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """With classes: for the top label and each class, the rows that count and each one's column."""
    top, alone = favourite(p)
    found = {TOP_LABEL: (np.flatnonzero(alone), top[alone])}
    if len(plan.split("classes")) <= MAX_CLASSES:
        for number, label in enumerate(plan.split("classes")):
            found[label] = np.arange(len(p)), np.full(len(p), number)
    return found


def events(cases: Cases, plan: AuditPlan) -> list[Event]:
    """The plan's event or, with classes, the top label and then each class against the rest.

    The first of these comes again for each condition that the plan examines by itself.
    """
    shared = cases.cluster is not None and one_outcome(cases.outcome, cases.cluster)

    def event(name: str, text: str, rows: np.ndarray | slice, pick: np.ndarray | None) -> Event:
        def own(values: np.ndarray) -> np.ndarray:
            return values if pick is None else values[rows, pick]

        p, y = (
            own(cases.probability),
            cases.outcome if pick is None else cases.outcome[rows] == pick,
        )
        stratum, labels = _present(cases.stratum, cases.labels, rows)
        clusters = None
        if cases.cluster is not None:
            number = cases.cluster[rows]
            clusters = Clusters(number, 1.0 if shared else correlation(p, y, number, stratum))
        return Event(
            name=name,
            text=text,
            p=p,
            y=y,
            by=plan.by,
            stratum=stratum,
            labels=labels,
            time=None if cases.time is None else cases.time[rows],
            reference=None if cases.reference is None else own(cases.reference),
            clusters=clusters,
            of_class=name if plan.classes else None,
            tied=len(cases) - len(p),
        )

    found, first_rows = [], slice(None)
    if plan.classes:
        chosen = {n: own for n, own in subjects(plan, cases.probability).items() if len(own[0])}
        if not chosen:
            raise InputError("No case has a single favourite, so there is no top label to audit.")
        for name, (rows, pick) in chosen.items():
            text = "the favourite is right" if name == TOP_LABEL else f"the outcome is {name}"
            found.append(event(name, f"{plan.event}: {text}" if plan.event else text, rows, pick))
        first_rows = next(iter(chosen.values()))[0]  # type: ignore[assignment]
    else:
        found.append(event(EVENT, event_text(plan), slice(None), None))

    for column, split in cases.each.items():
        stratum, labels = _present(*split, first_rows)
        name = f"by {column}" if column in [other.name for other in found] else column
        found.append(replace(found[0], name=name, by=(column,), stratum=stratum, labels=labels))
    return found


def _present(
    stratum: np.ndarray, labels: list[str], rows: np.ndarray | slice
) -> tuple[np.ndarray, list[str]]:
    """These rows' strata, without any that they leave empty."""
    if isinstance(rows, slice) or len(rows) == len(stratum):
        return stratum, labels
    present, renumbered = np.unique(stratum[rows], return_inverse=True)
    return renumbered, [labels[number] for number in present]

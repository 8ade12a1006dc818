"""Events: an audit looks at one yes/no event, or at several that are drawn from the same cases."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..reading.cases import Cases
from ..reading.event import event_text
from ..reading.plan import AuditPlan
from .clusters import Clusters, correlation, share_one_outcome

EVENT, TOP_LABEL = "event", "top-label"
MAX_CLASSES = 50  # Beyond this many, only the top label is audited.


@dataclass(frozen=True)
class Event:
    """One yes/no event: its stated probabilities `p`, its outcomes `y`, and each case's stratum."""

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
        """Keep the chosen cases, and the strata that still hold one."""
        present, stratum = np.unique(self.stratum[rows], return_inverse=True)
        return replace(
            self,
            p=self.p[rows],
            y=self.y[rows],
            stratum=stratum,
            labels=[self.labels[number] for number in present],
            time=None if self.time is None else self.time[rows],
            reference=None if self.reference is None else self.reference[rows],
            clusters=self.clusters and self.clusters.only(rows),
        )


def events(cases: Cases, plan: AuditPlan) -> list[Event]:
    """List the events to audit.

    There is usually one. With classes, there is one for the favourite, and one for each class
    against the rest. The first event comes again for each condition in the plan's `each`.
    """
    event = Event(
        name=EVENT,
        text=event_text(plan),
        p=cases.probability,
        y=cases.outcome,
        by=plan.by,
        stratum=cases.stratum,
        labels=cases.labels,
        time=cases.time,
        reference=cases.reference,
        clusters=None if cases.cluster is None else Clusters(cases.cluster, rho=1.0),
    )
    picked = classes_picked(plan, cases.probability) if plan.classes else {}
    names = [name for name, which in picked.items() if which.max() >= 0] if picked else [EVENT]
    if not names:
        raise InputError("No case has a single favourite, so there is no top label to audit.")
    splits = [(name, name, event) for name in names]
    for column, (stratum, labels) in cases.each.items():
        title = f"by {column}" if column in names else column
        splits.append(
            (title, names[0], replace(event, by=(column,), stratum=stratum, labels=labels))
        )

    one_outcome = cases.cluster is not None and share_one_outcome(cases.outcome, cases.cluster)
    found = []
    for title, name, split in splits:
        if plan.classes:
            split = _of_class(split, name, picked[name], plan)
        if split.clusters and not one_outcome:
            number = split.clusters.number
            rho = correlation(split.p, split.y, number, split.stratum)
            split = replace(split, clusters=Clusters(number, rho))
        found.append(replace(split, name=title))
    return found


def classes_picked(plan: AuditPlan, p: np.ndarray) -> dict[str, np.ndarray]:
    """Say, for each event of an audit with classes, which class it is about in each case.

    The top label is about each case's favourite. Where favourites tie, it has -1.
    """
    leaders = p >= p.max(axis=1, keepdims=True) - 1e-12
    picked = {TOP_LABEL: np.where(leaders.sum(axis=1) == 1, p.argmax(axis=1), -1)}
    if len(plan.split("classes")) <= MAX_CLASSES:
        for number, label in enumerate(plan.split("classes")):
            picked[label] = np.full(len(p), number)
    return picked


def _of_class(event: Event, name: str, picked: np.ndarray, plan: AuditPlan) -> Event:
    """Turn a column for each class into the yes/no event that the picked class came up."""
    rows = np.arange(len(picked))
    text = "the favourite is right" if name == TOP_LABEL else f"the outcome is {name}"
    event = replace(
        event,
        text=f"{plan.event}: {text}" if plan.event else text,
        p=event.p[rows, picked],
        y=event.y == picked,
        reference=None if event.reference is None else event.reference[rows, picked],
        of_class=name,
        tied=int(np.sum(picked < 0)),
    )
    return event.only(picked >= 0) if event.tied else event

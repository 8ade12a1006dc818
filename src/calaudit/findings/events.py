"""Views: an audit looks at one yes/no event, or at several drawn from the same cases."""

from dataclasses import dataclass

import numpy as np

from ..reading.cases import Cases
from ..reading.event import event_text
from ..reading.plan import AuditPlan
from ..stats.outcomes import favourite


@dataclass(frozen=True)
class Event:
    """One yes/no event: the probabilities stated for it, and whether it happened."""

    name: str
    text: str
    p: np.ndarray
    y: np.ndarray
    stratum: np.ndarray
    time: np.ndarray | None
    reference: np.ndarray | None
    tied: int = 0  # Cases left out because they had no single favourite.


def events(cases: Cases, plan: AuditPlan) -> list[Event]:
    """The plan's event or, with classes, the top label and then each class against the rest."""
    p, y, reference = cases.probability, cases.outcome, cases.reference
    if not plan.classes:
        return [Event("event", event_text(plan), p, y, cases.stratum, cases.time, reference)]

    def view(name: str, text: str, rows: np.ndarray, pick: np.ndarray | int) -> Event:
        return Event(
            name=name,
            text=f"{plan.event}: {text}" if plan.event else text,
            p=p[rows, pick],
            y=y[rows] == pick,
            stratum=cases.stratum[rows],
            time=None if cases.time is None else cases.time[rows],
            reference=None if reference is None else reference[rows, pick],
            tied=len(p) - len(rows),
        )

    top, alone = favourite(p)
    found = []
    if alone.any():
        found.append(view("top-label", "the favourite is right", np.flatnonzero(alone), top[alone]))
    for number, label in enumerate(plan.split("classes")):
        found.append(view(label, f"the outcome is {label}", np.arange(len(p)), number))
    return found

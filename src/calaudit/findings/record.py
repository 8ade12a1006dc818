"""All that one audit found, and its form as JSON."""

import math
from dataclasses import dataclass, is_dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..reading.cases import Cases
from ..reading.plan import AuditPlan
from ..reading.tables import Origin
from .views import View

if TYPE_CHECKING:
    from .diagnostics import Further

FORMAT = 1


@dataclass(frozen=True, repr=False)
class Findings:
    """The result of `calaudit.audit`. Print it, show it in a notebook, or save its report."""

    plan: AuditPlan
    plan_file: Origin | None
    plan_followed: bool  # The plan was locked, and no option departed from it.
    cases: Cases
    views: dict[str, View]

    @property
    def view(self) -> View:
        """The main view: the event or, with classes, the top label."""
        return next(iter(self.views.values()))

    @property
    def statement(self) -> str:
        return self.view.domain.statement

    @property
    def rows(self) -> dict[str, Any]:
        used, excluded = len(self.cases), self.cases.excluded
        return {"read": used + sum(excluded.values()), "used": used, "excluded": excluded}

    @cached_property
    def further(self) -> "Further":
        """The slower analyses that the report adds. They are worked out on first use."""
        from .diagnostics import further

        return further(self.cases, [view.event for view in self.views.values()])

    def to_dict(self) -> dict[str, Any]:
        """The audit as strict JSON data. A value that is undefined or infinite is None."""
        views = {
            name: {
                "event": view.event.text,
                "tied_favourites": view.event.tied,
                "binning": {"asked": view.bins_asked, "made": len(view.edges)},
                "aggregate": view.aggregate,
                "strata": view.strata,
                "domain": vars(view.domain) | {"statement": view.domain.statement},
                "summary": view.summary,
                "sensitivity": view.sensitivity,
            }
            for name, view in self.views.items()
        }
        plan = {"locked_and_followed": self.plan_followed, "options": self.plan.options()}
        whole = {"format": FORMAT, "rows": self.rows, "notes": self.cases.notes, "plan": plan}
        return plain(whole | {"views": views})


def plain(value: Any) -> Any:
    """Results as the lists, dicts and finite numbers that JSON can hold."""
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("records"))
    if is_dataclass(value):
        return plain(vars(value))
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value

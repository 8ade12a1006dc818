"""What an audit finds: groups of cases, the views that hold them, and the `Audit` itself."""

import math
from dataclasses import dataclass, field, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .domain import Domain
from .errors import InputError
from .plan import AuditPlan
from .reading.cases import Cases
from .reading.tables import Origin
from .reliability import bin_rows
from .stats import mixture
from .stats.bins import Bins, Tally
from .stats.lean import Lean
from .stats.scores import Skill
from .stats.sensitivity import Choice, sensitivity
from .stats.verdicts import beyond_margin, margin
from .views import Event

if TYPE_CHECKING:
    from altair import TopLevelMixin

    from .further import Further

FORMAT = 1


@dataclass(frozen=True)
class Group:
    """The aggregate, or one stratum."""

    n: int
    metrics: dict[str, float]
    bins: pd.DataFrame
    ece_by_chance: tuple[float, float]
    ece_reading: str | None
    skill: Skill


@dataclass(frozen=True)
class Summary:
    """What all of a view's cases show together, however thin its bins are."""

    lean: Lean
    confidence: Lean | None
    has_resolution: bool


@dataclass(frozen=True)
class View:
    event: Event = field(repr=False)
    edges: Bins = field(repr=False)
    counts: Tally = field(repr=False)  # Of shape (strata, bins).
    bins_asked: int
    tolerance: float
    aggregate: Group
    strata: dict[str, Group]  # Empty where the plan names no condition.
    domain: Domain
    summary: Summary

    @property
    def table(self) -> pd.DataFrame:
        """The bins that the domain rests on: each stratum's, or else the aggregate's."""
        groups = self.strata or {"all": self.aggregate}
        stacked = pd.concat(
            {label: group.bins for label, group in groups.items()}, names=["stratum"]
        )
        return stacked.reset_index(level=0).reset_index(drop=True)

    @cached_property
    def sensitivity(self) -> list[Choice]:
        return sensitivity(self.event.p, self.event.y)

    def remix(self, stratum: str, share: float) -> pd.DataFrame:
        """The aggregate's bins if one stratum made up this share of the cases."""
        if stratum not in self.strata or len(self.strata) < 2:
            raise InputError(f"Choose one of two or more strata. These are: {list(self.strata)}.")
        if not 0 <= share <= 1:
            raise InputError(f"The share must be between 0 and 1, not {share!r}.")
        mixed = mixture.remix(self.counts, list(self.strata).index(stratum), share)
        allowed, outside = (
            margin(mixed.stated, self.tolerance),
            beyond_margin(mixed, self.tolerance),
        )
        rows = bin_rows(self.edges, mixed, margin=allowed, beyond_margin=outside)
        return rows.drop(columns=["successes", "ci_low", "ci_high"])


@dataclass(frozen=True, repr=False)
class Audit:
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
        from .further import further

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

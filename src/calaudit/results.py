"""All that one audit found, and its form as JSON."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .reading.cases import Cases
from .reading.later import Audited
from .reading.plan import AuditPlan
from .reading.stored import FORMAT, METHOD, plain
from .reading.tables import Origin
from .views import View
from .words import Paragraph, statement_text

if TYPE_CHECKING:
    from .extras.diagnostics import Diagnostics


@dataclass(frozen=True, repr=False)
class Findings:
    """What an audit found. `Audit` adds the ways to draw it, print it and save it."""

    plan: AuditPlan
    plan_file: Origin | None
    plan_followed: bool  # The plan was locked, and no option departed from it.
    cases: Cases
    views: dict[str, View]
    paragraphs: list[Paragraph]  # The statement, for all the views together.

    @property
    def view(self) -> View:
        """The main view: the event or, with classes, the top label."""
        return next(iter(self.views.values()))

    @property
    def headline(self) -> str:
        """The answer in at most three sentences, for all the views together."""
        return self.paragraphs[0].text

    @property
    def statement(self) -> str:
        return statement_text(self.paragraphs)

    @property
    def rows(self) -> dict[str, Any]:
        used, excluded = len(self.cases), self.cases.excluded
        return {"read": used + sum(excluded.values()), "used": used, "excluded": excluded}

    @cached_property
    def further(self) -> "Diagnostics":
        """The slower analyses that the report adds. They are worked out on first use."""
        from .extras.diagnostics import Diagnostics, detail  # SciPy is slow to import.

        details = {}
        for name, view in self.views.items():
            event = view.event
            details[name] = detail(event.p, event.y, event.time, independent=not event.clusters)
        return Diagnostics(details)

    def to_dict(self) -> dict[str, Any]:
        """Give the audit as strict JSON data. A value that is undefined or infinite is None."""
        plan = {"locked_and_followed": self.plan_followed, **self.cases.how_read()}
        return plain(
            {
                "format": FORMAT,
                "method": METHOD,
                "headline": self.headline,
                "inputs": self.cases.origins,
                "rows": self.rows,
                "audited": Audited.of(self.cases),
                "notes": self.cases.notes,
                "dependence": self.cases.dependence,
                "plan": plan,
                "views": {name: _view_data(view) for name, view in self.views.items()},
            }
        )


def _view_data(view: View) -> dict[str, Any]:
    domain = view.domain
    fields = {name: value for name, value in vars(domain).items() if name != "plan"}
    return {
        "event": view.event.text,
        "by": view.event.by,
        "tied_favourites": view.event.tied,
        "correlation": view.event.clusters and view.event.clusters.rho,
        "binning": {"asked": view.bins_asked, "made": len(view.edges), "edges": view.edges.edges},
        "aggregate": view.aggregate,
        "strata": view.strata,
        "domain": {"headline": domain.headline, **fields, "statement": domain.statement},
        "summary": view.summary,
        "sensitivity": view.sensitivity,
    }

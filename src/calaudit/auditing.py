"""The audit from end to end: plan, cases, verdicts, domain, statement."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .method.bins import default_count, make_bins
from .method.chance import chance_limit
from .method.domain import make_domain, split_by
from .method.events import events
from .method.margin import Margin
from .method.misses import find_misses
from .method.parts import gather
from .reading.arguments import PlanSource, read_arguments
from .reading.cases import Cases, read_cases
from .reading.plan import AuditPlan
from .reading.tables import Source
from .results import Findings
from .show import terminal
from .show.statement import lock_note, write_statement
from .views import View

if TYPE_CHECKING:
    from altair import TopLevelMixin

Call = TypeVar("Call", bound=Callable)


class Audit(Findings):
    """The result of `calaudit.audit`. Print it, show it in a notebook, or save its report."""

    # Altair and Jinja are slow to import, so each method imports the module that needs them.

    def diagram(self, stratified: bool = True, view: str | None = None) -> "TopLevelMixin":
        """Draw the reliability diagram, as an Altair chart.

        >>> result.diagram(False) | result.diagram()  # All the cases together, then by condition.
        >>> result.diagram(view="H")  # One class, or one condition of `each`.
        """
        from .show import charts

        return charts.diagram(charts.view_named(self.views, view), stratified)

    def verdict_map(self) -> "TopLevelMixin":
        """Draw the verdicts of every view and condition, as an Altair chart."""
        from .show.verdict_map import verdict_map

        return verdict_map(*self.views.values())

    def save(self, folder: str | Path) -> Path:
        """Write the report into a folder, and return the path of its page.

        >>> result.save("report")  # A different report in that folder is kept in earlier-1.
        """
        from .show import report

        return report.save(self, Path(folder))

    def _repr_html_(self) -> str:
        from .show import report

        return report.notebook_html(self)

    def __repr__(self) -> str:
        return terminal.summary(self)


def takes_plan_options(call: Call) -> Call:
    """Spell out a call's `**options` in its signature and docstring, for Shift-Tab and `help`."""
    signature = inspect.signature(call)
    parameters = [p.replace(annotation=p.empty) for p in signature.parameters.values()][:-1]
    lines = []
    for item in fields(AuditPlan):
        keyword = inspect.Parameter(item.name, inspect.Parameter.KEYWORD_ONLY, default=item.default)
        parameters.append(keyword)
        lines.append(
            textwrap.fill(f"{item.name} : {item.metadata['help']}", 88, subsequent_indent="    ")
        )
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    call.__doc__ = "\n".join([inspect.getdoc(call) or "", "", "Options", "-------", *lines])
    return call


@takes_plan_options
def audit(
    source: Source | Sequence[Source] | None = None, plan: PlanSource = None, **options: Any
) -> Audit:
    """Audit stated probabilities: where may they be believed, and where not?

    Parameters
    ----------
    source : a file's path, a pandas or polars frame, or a list of them. With no source, give
        arrays in place of the columns' names.
    plan : an `AuditPlan`, or the path of a TOML plan. A keyword overrides it.

    Examples
    --------
    >>> result = calaudit.audit("log.csv", probability="p", outcome="won", by="weather")
    >>> result = calaudit.audit(probability=[0.7, 0.2], outcome=[1, 0], by=["dry", "wet"])
    >>> result = calaudit.audit(probability=model.predict_proba(X), outcome=y)
    >>> print(result.headline)
    >>> result.save("report")
    """
    source, plan, plan_file, departures = read_arguments(source, plan, options)
    cases = read_cases(source, plan, typed_where="where" in departures)

    views = judge(cases, plan)

    locked = bool(plan_file and plan_file.locked)
    note = lock_note(locked, departures)
    for view in views.values():
        view.domain.paragraphs.extend(write_statement([view], cases, plan, note))
    paragraphs = next(iter(views.values())).domain.paragraphs
    if len(views) > 1:
        paragraphs = write_statement(list(views.values()), cases, plan, note)
    return Audit(plan, plan_file, locked and not departures, cases, views, paragraphs)


def judge(cases: Cases, plan: AuditPlan) -> dict[str, View]:
    """Apply the method: count the cases, find the chance limit and the misses, make the domain."""
    margin = Margin(plan.tolerance, plan.factor)
    count = default_count(len(cases)) if plan.bins is None else plan.bins
    examined = events(cases, plan)
    counted = [gather(event, make_bins(event.p, count, plan.binning), margin) for event in examined]
    limit = chance_limit(counted)

    views = {}
    for event, evidence in zip(examined, counted, strict=True):
        misses = find_misses(evidence, limit)
        domain = make_domain(evidence, misses, split_by(cases.as_read, event.by))
        views[event.name] = View(event, evidence, count, domain)
    return views

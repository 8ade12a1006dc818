"""The audit from end to end: plan, cases, verdicts, domain, statement."""

import hashlib
import inspect
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .findings.events import events
from .findings.judging import judge
from .findings.record import Findings
from .findings.scoring import make_view
from .findings.statement import Setting, write_statement
from .reading.arrays import as_table
from .reading.cases import read_cases
from .reading.files import read_bytes
from .reading.lock import check_lock
from .reading.plan import AuditPlan
from .reading.tables import Origin, Source
from .show import terminal
from .stats.bins import check_bins, default_count, make_bins
from .stats.margin import Margin

if TYPE_CHECKING:
    from altair import TopLevelMixin

PlanSource = AuditPlan | str | Path | None
Call = TypeVar("Call", bound=Callable)


class Audit(Findings):
    """The result of `calaudit.audit`. Print it, show it in a notebook, or save its report."""

    # Altair and Jinja are slow to import, so each method imports the module that needs them.

    def diagram(self, stratified: bool = True) -> "TopLevelMixin":
        """The main view's reliability diagram, as an Altair chart.

        >>> result.diagram(stratified=False)  # All the cases together, whatever their condition.
        """
        from .show import charts

        return charts.diagram(self.view, stratified)

    def verdict_map(self) -> "TopLevelMixin":
        """The verdicts of every view and condition, as an Altair chart."""
        from .show import charts

        return charts.verdict_map(*self.views.values())

    def save(self, folder: str | Path) -> Path:
        """Write the report into a folder, and return the path of its page.

        >>> result.save("report")  # It replaces only an unedited report of the same files.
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
    >>> print(result.headline)
    >>> result.save("report")
    """
    if source is None:
        source, options = as_table(options)
    plan, plan_file, departures = resolve_plan(plan, options)
    cases = read_cases(source, plan)

    count = plan.bins or default_count(len(cases))
    examined = events(cases, plan)
    bins = [make_bins(event.p, count, plan.binning) for event in examined]
    judgements = judge(examined, bins, Margin(plan.tolerance, plan.factor))

    setting = Setting(plan, cases, bool(plan_file and plan_file.locked), departures)
    views = {}
    for judged in judgements:
        view = make_view(judged, cases.plan, count)
        written = replace(view.domain, paragraphs=write_statement(view, setting))
        views[view.event.name] = replace(view, domain=written)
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

"""A later file, read under a stored plan: every row's forecast, with or without its outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from . import cells
from .cases import Cases, NothingResolved, cases_of
from .columns import Columns
from .header import matches
from .plan import AuditPlan
from .rows import join
from .strata import stratify
from .tables import Source, Table, read_table
from .where import inside


@dataclass(frozen=True)
class Forecasts:
    """Each array has an entry for each row of the table."""

    table: Table  # The cells, unaltered.
    plan: AuditPlan
    probability: np.ndarray  # NaN where none is stated, or the row is outside `where`.
    inside: np.ndarray
    conditions: dict[str, cells.Labels]

    @property
    def given(self) -> np.ndarray:
        """Whether each row states a probability or, with classes, one for every class."""
        return ~np.isnan(self.probability.reshape(len(self.inside), -1)).any(axis=1)

    @property
    def stratum(self) -> np.ndarray:
        """Each row's own label."""
        stratum, labels = self._stratified(self.plan.by)
        return np.array(labels, dtype=object)[stratum]

    def only(self, rows: np.ndarray) -> "Forecasts":
        table = replace(self.table, frame=self.table.frame[rows])
        conditions = {name: labels[rows] for name, labels in self.conditions.items()}
        return Forecasts(table, self.plan, self.probability[rows], self.inside[rows], conditions)

    def strata(self, labels: Sequence[str], names: Sequence[str] | None = None) -> np.ndarray:
        """Each row's place among stored strata, or -1. The conditions are `by`, or those named."""
        stratum, found = self._stratified(self.plan.by if names is None else names)
        return cells.places(found, labels)[stratum]

    def cases(self) -> Cases | None:
        """The resolved cases as an audit would take them, or None where there are none."""
        plan = self.plan

        def has(names: Sequence[str]) -> bool:
            return all(matches(name, self.table.header) for name in names)

        if not plan.outcomes and not has(plan.split("outcome")):
            return None
        # A later file need not have the columns that only add to an audit.
        if not has(plan.rival):
            plan = replace(plan, reference=None, reference_odds=None)
        if not has(plan.split("time")):
            plan = replace(plan, time=None)
        if not plan.independent and not has(plan.cluster):
            plan = replace(plan, cluster=())
        if not plan.outcomes and not has(plan.id):
            plan = replace(plan, id=(), keep=None)
        try:
            return cases_of(join([self.table], plan, plan.columns), plan, may_cut=False)
        except NothingResolved:
            return None

    def _stratified(self, names: Sequence[str]) -> tuple[np.ndarray, list[str]]:
        n = len(self.inside)
        return stratify({name: self.conditions[name] for name in names}, n, limit=n + 1)


def read_forecasts(source: Source, plan: AuditPlan) -> Forecasts:
    """Read a file under the plan of an earlier audit. A condition may take new values."""
    plan = replace(plan, levels=())
    table = read_table(source, plan.columns, plan.sheet)
    needed = ("probability", "odds", "classes", "scale", "by", "each", "cuts", "where", "dates")
    reading = AuditPlan(**{name: getattr(plan, name) for name in needed})
    rows = join([table], reading, [n for n in reading.columns if n not in reading.split("outcome")])
    wanted, reading = inside(rows, reading)
    if not wanted.all():
        blanked = {name: rows[name].astype(cells.TEXT).where(wanted) for name in plan.stated}
        rows = replace(rows, frame=rows.frame.assign(**blanked))
    columns = Columns(rows, reading)
    probability, conditions = columns.probability(), columns.conditions(may_cut=False)
    columns.check()
    if plan.classes:
        probability = probability / probability.sum(axis=1, keepdims=True)
    return Forecasts(table, plan, probability, wanted, conditions)

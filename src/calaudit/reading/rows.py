"""The rows of all the files as one table, with its columns under the plan's names."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import count
from . import cells
from .clusters import group_numbers
from .header import matches, says_percent
from .plan import AuditPlan
from .tables import Origin, Source, Table, read_table


@dataclass(frozen=True)
class Rows:
    """The frame's index counts the rows from 0, through one table after another."""

    frame: pd.DataFrame
    tables: list[Table]  # The table of outcomes, if there is one, comes last.
    # For each column that came from the table of outcomes: the row there that each row matched.
    borrowed: dict[str, np.ndarray] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, name: str) -> pd.Series:
        return self.frame[name]

    def only(self, keep: np.ndarray) -> "Rows":
        return self if keep.all() else replace(self, frame=self.frame[keep])

    def place(self, row: int, column: str) -> tuple[Origin, object]:
        """The file that a cell came from, and its row as that file numbers it."""
        if column in self.borrowed:
            return self.tables[-1].origin, self.tables[-1].frame.index[self.borrowed[column][row]]
        for table in self.tables:
            if row < len(table.frame):
                break
            row -= len(table.frame)
        return table.origin, table.frame.index[row]

    def by_file(self, values: np.ndarray) -> list[np.ndarray]:
        ends = np.cumsum([len(table.frame) for table in self.tables])
        return np.split(values, np.searchsorted(self.frame.index, ends[:-1]))

    def says_percent(self, names: Sequence[str]) -> bool:
        return all(
            says_percent(table.header[place])
            for table in self.tables
            for name in names
            for place in matches(name, table.header)
        )


def read_tables(sources: Source | Sequence[Source], plan: AuditPlan) -> list[Table]:
    if isinstance(sources, str) or not isinstance(sources, Sequence):
        sources = [sources]
    if not sources:
        raise InputError("Give at least one file.")
    numeric = plan.split("probability") + plan.split("reference")
    tables = [read_table(source, plan.columns, plan.sheet, numeric) for source in sources]
    seen: dict[str | None, Origin] = {}
    for origin in (table.origin for table in tables if table.origin.sha256):
        if (first := seen.setdefault(origin.sha256, origin)) is not origin:
            raise InputError(f"{first.name} and {origin.name} are the same file. Give it once.")
    return tables


def join(tables: list[Table], plan: AuditPlan, wanted: Sequence[str]) -> Rows:
    """Put the tables one below another, with the outcomes beside them if those are apart."""
    if not plan.outcomes:
        return Rows(_stacked(tables, wanted, plan), tables)
    results = read_table(plan.outcomes, [*plan.split("outcome"), *plan.id])
    theirs = plan.split("outcome") + [
        name
        for name in wanted
        if matches(name, results.header) and not matches(name, tables[0].header)
    ]
    frame = _stacked(tables, [name for name in wanted if name not in theirs], plan)
    second = _stacked([results], [*plan.id, *theirs], plan)
    matched = _matching_rows(frame, second, plan, results)
    borrowed = dict.fromkeys(theirs, matched)
    for name in borrowed:
        frame[name] = second[name].reindex(matched).set_axis(frame.index)
    spare = len(second) - len(np.unique(matched[matched >= 0]))
    notes = [f"{count(spare, 'row')} of {results.origin.name} went unused."] if spare else []
    return Rows(frame, [*tables, results], borrowed, notes)


def _stacked(tables: list[Table], wanted: Sequence[str], plan: AuditPlan) -> pd.DataFrame:
    frames = []
    for table in tables:
        names = [*wanted, *(name for name in plan.compared if matches(name, table.header))]
        columns = {name: table.column(name) for name in names}
        taken = {column.name for column in columns.values()}
        for name, column in table.frame.items():
            if name not in taken:
                columns.setdefault(str(name), column)
        arrays = {name: column.reset_index(drop=True) for name, column in columns.items()}
        frames.append(pd.DataFrame(arrays, copy=False))
    return frames[0] if len(frames) == 1 else pd.concat(frames, join="inner", ignore_index=True)


def _matching_rows(
    frame: pd.DataFrame, second: pd.DataFrame, plan: AuditPlan, results: Table
) -> np.ndarray:
    """For each forecast, the row of its case among the outcomes, or -1."""
    both = [pd.concat([frame[n].astype(cells.TEXT), second[n].astype(cells.TEXT)]) for n in plan.id]
    ours, theirs = np.split(group_numbers([cells.identities(ids) for ids in both]), [len(frame)])
    said = group_numbers([cells.identities(second[name]) + 1 for name in plan.split("outcome")])
    row_of = np.full(len(frame) + len(second), -1)
    row_of[theirs] = np.arange(len(second))
    if (differs := said != said[row_of[theirs]]).any():
        row = differs.argmax()
        one, other = results.frame.index[[row, row_of[theirs[row]]]]
        raise InputError(
            f"{results.origin.name}, rows {one} and {other}, give the case "
            f"{second[plan.id[0]].iloc[row]!r} different outcomes."
        )
    if np.all(row_of[ours] < 0):
        raise InputError(f"No {' / '.join(plan.id)} of the forecasts is in {results.origin.name}.")
    return row_of[ours]

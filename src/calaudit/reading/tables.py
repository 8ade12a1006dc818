"""From files, frames and arrays to one table of cells, which knows where each cell came from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import count
from . import cells, event, formats
from .files import read_bytes
from .header import locate, matches, name_key, says_percent
from .lock import check_lock
from .plan import AuditPlan

Source = str | Path | pd.DataFrame  # Or a polars frame, which is not imported for this.
SHOWN = 20  # So many rows are listed for each kind of fault in a column. The rest are counted.


@dataclass(frozen=True)
class Origin:
    name: str
    sha256: str | None = None  # Of the exact bytes. A DataFrame has none.
    locked: bool = False

    @classmethod
    def of(cls, path: Path, data: bytes) -> "Origin":
        """Describe a file. One that has changed since it was locked is refused."""
        return cls(path.name, hashlib.sha256(data).hexdigest(), check_lock(path, data))


@dataclass(frozen=True)
class Table:
    """One file's cells as they were found, without the empty rows. The index numbers the rows."""

    frame: pd.DataFrame
    origin: Origin

    @property
    def header(self) -> list[str]:
        return [str(name) for name in self.frame.columns]

    def has(self, *names: str) -> bool:
        """Say whether the table has all of these columns."""
        return all(matches(name, self.header) for name in names)


def read_table(source: Source, plan: AuditPlan, numeric: Sequence[str] = ()) -> Table:
    """Read one file or frame. The cells of the `numeric` columns may come as numbers."""
    if isinstance(source, str | Path):
        path = Path(source).expanduser()
        data = read_bytes(path, formats.size_limit(path))
        origin = Origin.of(path, data)
        frame = formats.read_cells(data, path.name, plan, numeric)
    else:
        frame, origin = _as_pandas(source), Origin("the table")
    formats.check_rows(origin.name, len(frame))
    skipped = np.union1d(_empty_rows(frame), _headers_again(frame, plan.columns[0]))
    if len(skipped) == len(frame):
        raise InputError(f"{origin.name} has no rows below its header, so nothing is resolved.")
    if len(skipped):
        frame = frame.iloc[np.delete(np.arange(len(frame)), skipped)]
    return Table(frame, origin)


def _as_pandas(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        named = [name for name in source.index.names if name and name not in source.columns]
        return source.reset_index(named) if named else source
    if type(source).__module__.startswith("polars") and hasattr(source, "lazy"):
        frame = source.lazy().collect()
        whole = [name for name, kind in frame.schema.items() if kind.is_integer()]
        exact = formats.from_arrow(frame.select(whole).to_arrow())  # Long ids are not rounded.
        return frame.to_pandas().assign(**{name: exact[name] for name in whole})
    raise InputError(
        f"Give a file's path, or a pandas or polars DataFrame, not a {type(source).__name__}."
    )


def _empty_rows(frame: pd.DataFrame) -> np.ndarray:
    """Find the rows in which every cell is blank."""
    if frame.columns.empty:
        return np.arange(len(frame))
    empty = np.flatnonzero(cells.blank(frame.iloc[:, 0]))
    for place in range(1, frame.shape[1]):
        if len(empty):
            empty = empty[cells.blank(frame.iloc[empty, place])]
    return empty


def _headers_again(frame: pd.DataFrame, forecasts: str) -> np.ndarray:
    """Find the rows that repeat the header, as when one file has been pasted below another."""
    header = [str(name) for name in frame.columns]
    places = matches(forecasts, header)
    if not places or frame.dtypes.iloc[places[0]].kind != "O":
        return np.arange(0)
    name = header[places[0]]
    spellings = [name, name.lower(), name.title(), name.upper(), "\ufeff" + name]
    rows = np.flatnonzero(frame.iloc[:, places[0]].isin(spellings))
    for place, name in enumerate(header if len(rows) else []):
        found = frame.iloc[rows, place].astype(cells.TEXT)
        rows = rows[cells.blank(found) | (found.map(name_key) == name_key(name)).to_numpy(bool)]
    return rows


class Fault(NamedTuple):
    columns: Sequence[str]
    rows: np.ndarray  # Their numbers among the joined rows.
    complaint: str  # It follows the quoted cell. A second line is advice, which is given once.


@dataclass(frozen=True)
class Joined:
    """The rows of all the files, numbered from 0, with the columns under the plan's names."""

    frame: pd.DataFrame
    tables: list[Table]  # A table of outcomes, if there is one, comes last.
    borrowed: Sequence[str] = ()  # The columns that came from the table of outcomes.
    matched: np.ndarray | None = None  # Each row's place in that table, or -1.
    conflicts: dict[int, str] = field(default_factory=dict)  # Rows that it gives two outcomes.
    notes: list[str] = field(default_factory=list)

    def says_percent(self, names: Sequence[str]) -> bool:
        """Say whether every file's header marks these columns as percentages."""
        return all(
            says_percent(table.header[place])
            for table in self.tables
            for name in names
            for place in matches(name, table.header)
        )

    def by_file(self, rows: pd.Index) -> list[tuple[str, slice]]:
        """Give each file's name, and the stretch of these rows that came from it."""
        ends = rows.searchsorted(np.cumsum([0, *(len(table.frame) for table in self.tables)]))
        return [(table.origin.name, slice(*ends[n : n + 2])) for n, table in enumerate(self.tables)]

    def refusal(self, faults: Sequence[Fault]) -> InputError:
        """Report faults by file, row and column. Rows with the same bad value share a line."""
        listed = [(row, fault) for fault in faults for row in fault.rows[:SHOWN]]
        alike: dict[tuple[str, str], list[str]] = {}
        for row, fault in sorted(listed, key=lambda entry: entry[0]):
            file, number = self._place(row, fault.columns[0])
            quoted = ", ".join(_quoted(self.frame[name].iloc[row]) for name in fault.columns)
            said = f"column {', '.join(fault.columns)}: {quoted} {fault.complaint.splitlines()[0]}."
            alike.setdefault((file, said), []).append(str(number))

        files = list(dict.fromkeys(file for file, _ in alike))
        subject = f"{files[0]} has" if len(files) == 1 else f"{len(files)} files have"
        lines = [f"{subject} {count(sum(len(fault.rows) for fault in faults), 'fault')}:"]
        for (file, said), numbers in alike.items():
            rows = f"{'row' if len(numbers) == 1 else 'rows'} {', '.join(numbers)}"
            lines.append(f"  {rows}, {said}" if len(files) == 1 else f"  {file}, {rows}, {said}")
        for fault in faults:
            if (more := len(fault.rows) - SHOWN) > 0:
                lines.append(f"  ... and {more:,} more like these in column {fault.columns[0]}.")
        advice = [line for f in faults if len(f.rows) for line in f.complaint.splitlines()[1:]]
        return InputError("\n".join([*lines, *dict.fromkeys(advice)]))

    def _place(self, row: int, column: str) -> tuple[str, object]:
        """Give the file that a cell came from, and its row as that file numbers it."""
        if self.matched is not None and column in self.borrowed and self.matched[row] >= 0:
            return self.tables[-1].origin.name, self.tables[-1].frame.index[self.matched[row]]
        for table in self.tables:
            if row < len(table.frame):
                break
            row -= len(table.frame)
        return table.origin.name, table.frame.index[row]


def _quoted(cell: object) -> str:
    text = "" if pd.isna([cell]).all() else cells.as_text(cell)
    return repr(text[:60]) if text else "a blank"


def join(tables: list[Table], plan: AuditPlan) -> Joined:
    """Put the tables one below another, with the outcomes beside them if those are apart."""
    seen: dict[str | None, Origin] = {}
    for origin in (table.origin for table in tables if table.origin.sha256):
        if (first := seen.setdefault(origin.sha256, origin)) is not origin:
            raise InputError(f"{first.name} and {origin.name} are the same file. Give it once.")
    if not plan.outcomes:
        return Joined(_stacked(tables, plan.columns, plan), tables)

    results = read_table(plan.outcomes, replace(plan, sheet=None))
    borrowed = plan.split("outcome")
    borrowed += [name for name in plan.columns if results.has(name) and not tables[0].has(name)]
    frame = _stacked(tables, [name for name in plan.columns if name not in borrowed], plan)
    second = _stacked([results], [*plan.id, *borrowed], plan)
    matched, conflicts, unused = _match(frame, second, results, plan)
    for name in borrowed:
        frame[name] = second[name].reindex(matched).set_axis(frame.index)
    notes = [f"{count(unused, 'row')} of {results.origin.name} went unused."] if unused else []
    return Joined(frame, [*tables, results], borrowed, matched, conflicts, notes)


def _stacked(tables: list[Table], wanted: Sequence[str], plan: AuditPlan) -> pd.DataFrame:
    """Stack the wanted columns, and any others that all the tables have in some letter case."""
    frames = []
    spellings: dict[str, str] = {}
    for table in tables:
        names = [*wanted, *filter(table.has, plan.compared)]
        places = {name: locate(name, table.frame, table.origin.name) for name in names}
        taken = set(places.values())
        for place, name in enumerate(table.header):
            if place not in taken:
                places.setdefault(spellings.setdefault(name_key(name), name), place)
        frame = table.frame.iloc[:, list(places.values())]
        frames.append(frame.set_axis(list(places), axis=1).reset_index(drop=True))
    return frames[0] if len(frames) == 1 else pd.concat(frames, join="inner", ignore_index=True)


def _match(
    frame: pd.DataFrame, second: pd.DataFrame, results: Table, plan: AuditPlan
) -> tuple[np.ndarray, dict[int, str], int]:
    """Find each forecast's row among the outcomes, any conflicts, and how many rows are unused."""
    ids = [pd.concat([frame[n].astype(cells.TEXT), second[n].astype(cells.TEXT)]) for n in plan.id]
    case = cells.group_numbers([cells.identities(column) for column in ids])
    ours, theirs = np.split(case, [len(frame)])
    outcomes = [event.tidy_outcomes(second[name], plan) for name in plan.split("outcome")]
    said = cells.group_numbers([cells.identities(column) for column in outcomes])
    filled = np.flatnonzero(~cells.blank(outcomes[0]))

    row_of = np.full(len(case), -1)
    row_of[theirs] = np.arange(len(second))
    row_of[theirs[filled]] = filled  # A row that has an outcome goes before one that has none.
    if np.all(row_of[ours] < 0):
        raise InputError(f"No {' / '.join(plan.id)} of the forecasts is in {results.origin.name}.")
    torn = {}
    for row in filled[said[filled] != said[row_of[theirs[filled]]]]:
        one, other = results.frame.index[[row, row_of[theirs[row]]]]
        torn[theirs[row]] = (
            f"{results.origin.name}, rows {one} and {other}, give the case "
            f"{_quoted(second[plan.id[0]].iloc[row])} different outcomes."
        )
    conflicts = {int(row): torn[ours[row]] for row in np.flatnonzero(np.isin(ours, list(torn)))}
    return row_of[ours], conflicts, int(np.sum(~np.isin(theirs, ours)))

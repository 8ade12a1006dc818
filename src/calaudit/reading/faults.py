"""Faults in cells: all reported at once, by file, row and column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import count
from .rows import Rows

SHOWN = 20  # Rows listed for each kind of fault in each column. The rest are counted.


@dataclass(frozen=True)
class Fault:
    columns: Sequence[str]
    rows: np.ndarray  # True for each row that has the fault.
    complaint: str


def refuse(faults: Sequence[Fault], rows: Rows) -> None:
    """Refuse the rows if any has a fault. A cell with several is listed under the first."""
    listed: list[tuple[int, Fault]] = []
    endings, total = [], 0
    taken: dict[tuple[str, ...], np.ndarray] = {}
    for fault in (fault for fault in faults if fault.rows.any()):
        earlier = taken.get(tuple(fault.columns), np.zeros(len(rows), dtype=bool))
        taken[tuple(fault.columns)] = earlier | fault.rows
        places = np.flatnonzero(fault.rows & ~earlier)
        total += len(places)
        listed += [(place, fault) for place in places[:SHOWN]]
        if (more := len(places) - SHOWN) > 0:
            endings.append(f"  ... and {more:,} more like these in column {fault.columns[0]}.")
    if not total:
        return

    # A value that has the same fault again is listed with the first.
    alike: dict[tuple[str, str], list[str]] = {}
    for place, fault in sorted(listed, key=lambda entry: entry[0]):
        origin, number = rows.place(rows.frame.index[place], fault.columns[0])
        quoted = ", ".join(_quoted(rows[name].iloc[place]) for name in fault.columns)
        said = f"column {', '.join(fault.columns)}: {quoted} {fault.complaint}."
        alike.setdefault((origin.name, said), []).append(str(number))
    files = list(dict.fromkeys(name for name, _ in alike))
    lines = [f"{files[0]} has" if len(files) == 1 else f"{len(files)} files have"]
    lines[0] += f" {count(total, 'fault')}:"
    for (name, said), numbers in alike.items():
        where = "row" if len(numbers) == 1 else "rows"
        where = where if len(files) == 1 else f"{name}, {where}"
        lines.append(f"  {where} {', '.join(numbers)}, {said}")
    raise InputError("\n".join(lines + endings))


def _quoted(cell: object) -> str:
    text = "" if pd.isna([cell]).all() else str(cell)
    return repr(text[:60]) if text else "a blank"

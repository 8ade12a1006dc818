"""What the verdict map holds, for the chart and the terminal alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..findings.domain import Miss, Range
from ..findings.phrases import direction
from ..findings.views import View
from ..stats.bins import NEAR_ZERO
from ..stats.misses import CONFIDENCE, RANGE
from ..stats.verdicts import CONTRADICTED
from ..words import short

MISS = "real miss, not contradicted"
MOST_ROWS = 60  # Beyond this many, several views get one pooled row each.


@dataclass(frozen=True)
class Cell:
    stratum: str  # The row's name.
    lower: float
    upper: float
    verdict: str  # Or MISS, for a strip that lies along the verdicts.
    way: str  # Such as "too high", where there is a miss.


def map_cells(views: Sequence[View], label: int = 28) -> list[Cell]:
    """The cells, row by row: each view's strata, and then its aggregate."""
    split = len(views) == 1 or sum(len(view.strata) + 1 for view in views) <= MOST_ROWS
    rows: dict[str, list[tuple[float, float, str, str]]] = {}
    pooled_for = set()
    for view in views:
        domain, name = view.domain, view.event.name
        prefix = f"{name}: " if len(views) > 1 else ""
        for stratum in _strata(view) if split else []:
            ranges = {
                w: [r for r in some if r.stratum == stratum] for w, some in domain.ranges.items()
            }
            misses = [m for m in domain.misses if m.stratum == stratum and not m.pooled]
            rows[prefix + stratum] = _row(view, ranges, misses)
        if (len(view.strata) != 1 or not split) and view.event.of_class not in pooled_for:
            whole = "(pooled)" if view.strata else "all cases"
            misses = [m for m in domain.misses if m.pooled or len(view.strata) < 2]
            if view.event.of_class and len(views) > 1:
                whole = f"{prefix}{whole}" if view.strata else name
            rows[whole] = _row(view, domain.pooled, misses)
            pooled_for.add(view.event.of_class)
    names = short(rows, label)
    return [Cell(names[row], *cell) for row, cells in rows.items() for cell in cells]


def ticks(cells: Sequence[Cell]) -> list[float]:
    """Tenths, and finer steps at an end where a verdict would be too narrow to see."""
    edges = [edge for cell in cells for edge in (cell.lower, cell.upper)]
    steps = {step / 10 for step in range(11)}
    if any(0 < edge <= 0.05 for edge in edges):
        steps |= {float(edge) for edge in NEAR_ZERO}
    if any(0.95 <= edge < 1 for edge in edges):
        steps |= {round(1 - float(edge), 6) for edge in NEAR_ZERO}
    return sorted(steps)


def _strata(view: View) -> list[str]:
    """With those that the plan names and the archive lacks."""
    absent = [found.stratum for found in view.domain.no_evidence] if view.strata else []
    return list(dict.fromkeys([*view.strata, *absent]))


def _row(
    view: View, ranges: dict[str, list[Range]], misses: list[Miss]
) -> list[tuple[float, float, str, str]]:
    cells = []
    for verdict, some in ranges.items():
        for found in some:
            way = "too low" if (found.gap or 0) > 0 else "too high"
            cells.append(
                (found.lower, found.upper, verdict, way if verdict == CONTRADICTED else "")
            )
    located = [miss for miss in misses if miss.kind == RANGE]
    for miss in located or [miss for miss in misses if miss.kind == CONFIDENCE]:
        if not miss.contradicted:
            cells.append((miss.lower, miss.upper, MISS, direction(view, miss)))
    return cells

"""What a specialist looks at after the diagram. Each part is made only where it applies."""

from dataclasses import dataclass

import numpy as np

from .corp import Corp, corp
from .drift import MIN_WINDOW, Window, drift
from .smooth import smooth_ece

MIN_CASES = 50
FEW = 10  # A report is shared, so it shows no step and no end that fewer cases than this make.


@dataclass(frozen=True)
class Detail:
    """One view's further analyses."""

    corp: Corp | None
    smooth_ece: float | None
    middle: tuple[float, float] | None  # The stated probabilities, without the few at each end.
    drift: list[Window]
    undated: int  # The cases that drift leaves out.


@dataclass(frozen=True)
class Diagnostics:
    """The further analyses of each view of an audit, by the view's name."""

    views: dict[str, Detail]


def detail(p: np.ndarray, y: np.ndarray, time: np.ndarray | None, independent: bool) -> Detail:
    """Fit the CORP curve and the smooth ECE, and measure drift where the cases have times."""
    if len(p) < MIN_CASES:
        return Detail(corp=None, smooth_ece=None, middle=None, drift=[], undated=0)
    lowest, highest = np.partition(p, [FEW - 1, -FEW])[[FEW - 1, -FEW]]
    resamples = 200 if independent else 0  # The band draws each row's outcome by itself.
    return Detail(
        corp=corp(probability=p, outcome=y, resamples=resamples),
        smooth_ece=smooth_ece(probability=p, outcome=y),
        middle=(float(lowest), float(highest)),
        drift=[] if time is None else _drift_in_steps(p, y, time),
        undated=0 if time is None else int(np.isnan(time).sum()),
    )


def _drift_in_steps(p: np.ndarray, y: np.ndarray, time: np.ndarray) -> list[Window]:
    """Measure drift in windows that are at least FEW cases apart, so that none gives a row away."""
    dated = np.flatnonzero(~np.isnan(time))
    order = dated[np.argsort(time[dated], kind="stable")]
    if len(order) < 2 * MIN_WINDOW or time[order[0]] == time[order[-1]]:
        return []
    kept: list[Window] = []
    for window in reversed(drift(probability=p[order], outcome=y[order])):
        if not kept or kept[-1].end - window.end >= FEW:
            kept.append(window)
    return kept[::-1]

"""The former home of `extras.diagnostics`."""

from typing import Any

from ..extras.diagnostics import Diagnostics, detail
from .events import Event


def diagnose(_: object, events: list[Event]) -> Diagnostics:
    return Diagnostics({e.name: detail(e.p, e.y, e.time, e.clusters is None) for e in events})


def score_table(trial: Any) -> Any:
    return trial.scores

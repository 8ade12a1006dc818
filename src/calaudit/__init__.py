"""Audit stated probabilities: where may they be believed, and where not?"""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from .auditing import Audit, audit
    from .findings.reliability import reliability_table
    from .reading.plan import AuditPlan
    from .recalibration import Recalibration, recalibrate
    from .stats.drift import drift
    from .stats.isotonic import corp
    from .stats.kelly import backtest
    from .stats.smooth import smooth_ece

# Each name is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "Audit": ".auditing",
    "AuditPlan": ".reading.plan",
    "Recalibration": ".recalibration",
    "audit": ".auditing",
    "backtest": ".stats.kelly",
    "corp": ".stats.isotonic",
    "drift": ".stats.drift",
    "recalibrate": ".recalibration",
    "reliability_table": ".findings.reliability",
    "smooth_ece": ".stats.smooth",
}
__all__ = [
    "Audit", "AuditPlan", "InputError", "Recalibration", "audit", "backtest", "corp", "drift",
    "recalibrate", "reliability_table", "smooth_ece",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "lock":
        return import_module(".lock", __name__)
    if name == "__version__":
        return version("calaudit")
    if name not in _HOMES:
        raise AttributeError(f"module 'calaudit' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__

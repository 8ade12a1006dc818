"""Audit stated probabilities: where may they be believed, and where not?

>>> import calaudit
>>> result = calaudit.audit("forecasts.csv", by="condition")
>>> print(result.headline)
"""

from importlib import import_module
from importlib.metadata import version
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

from . import lock
from .errors import InputError

if TYPE_CHECKING:
    from .auditing import Audit, audit
    from .checking import Check, check
    from .extras.corp import corp
    from .extras.drift import drift
    from .extras.kelly import backtest
    from .extras.reliability import reliability_table
    from .extras.smooth import smooth_ece
    from .method.domain import Domain
    from .reading.plan import AuditPlan
    from .reading.schema import schema
    from .recalibration import Recalibration, recalibrate

__path__ = extend_path(__path__, __name__)  # calaudit-course adds a module: its old_config.py.
__version__ = version("calaudit")
__all__ = [
    "Audit", "AuditPlan", "Check", "Domain", "InputError", "Recalibration", "audit", "backtest",
    "check", "corp", "drift", "lock", "recalibrate", "reliability_table", "schema", "smooth_ece",
]  # fmt: skip

# Each of these is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "Audit": ".auditing",
    "AuditPlan": ".reading.plan",
    "Check": ".checking",
    "Domain": ".method.domain",
    "Recalibration": ".recalibration",
    "audit": ".auditing",
    "backtest": ".extras.kelly",
    "check": ".checking",
    "corp": ".extras.corp",
    "drift": ".extras.drift",
    "recalibrate": ".recalibration",
    "reliability_table": ".extras.reliability",
    "schema": ".reading.schema",
    "smooth_ece": ".extras.smooth",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'calaudit' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__

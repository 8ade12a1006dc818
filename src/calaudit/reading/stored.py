"""An audit as it is stored in a report's audit.json."""

import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import listing
from .files import read_stored
from .later import Audited
from .plan import AuditPlan, Decisions

NAME = "audit.json"
FORMAT = 1  # Of the file, which only ever gains keys.
METHOD = 3  # Of the rule that gave its verdicts. Release 0.2.0 stored 2, and 0.1.0 stored none.


def plain(value: Any) -> Any:
    """Turn results into the lists, dicts and finite numbers that JSON can hold."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("records"))
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    return plain(vars(value)) if is_dataclass(value) else value


@dataclass(frozen=True)
class StoredAudit:
    """The content of an audit.json, with the file that it came from."""

    path: Path
    content: dict[str, Any]

    @classmethod
    def load(cls, path: str | Path) -> Self:
        path = Path(path, NAME) if Path(path).is_dir() else Path(path)
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
        content = read_stored(path)
        if not isinstance(content, dict) or not isinstance(content.get("views"), dict):
            raise InputError(f"{path} is not an audit. Give the {NAME} of a report.")
        if "method" not in content:
            raise InputError(
                f"{path} was made by calaudit 0.1, whose rule for verdicts has since changed. "
                "Audit its cases again, and use the new report."
            )
        if (content.get("format"), content["method"]) not in [(FORMAT, 2), (FORMAT, METHOD)]:
            raise InputError(f"{path} was made by a newer calaudit. Upgrade, and try again.")
        stored = cls(path, content)
        if content["method"] == 2:
            with stored.intact():
                for view in content["views"].values():
                    _upgrade_ranges(view, stored.plan.binning)
        return stored

    @contextmanager
    def intact(self) -> Iterator[None]:
        """Refuse a file that turns out to lack what is read inside this block."""
        try:
            yield
        except (KeyError, TypeError, AttributeError, zlib.error) as error:
            raise InputError(f"{self.path} is damaged ({error!r}). Audit again.") from None

    @cached_property
    def plan(self) -> AuditPlan:
        """The plan, with the choices that were made from the data written in."""
        with self.intact():
            return AuditPlan.from_options(self.content["plan"]["as_read"])

    @cached_property
    def decided(self) -> Decisions:
        """How the audited file was read."""
        with self.intact():
            return Decisions.from_stored(self.content["plan"].get("decided"), self.plan)

    @property
    def names(self) -> list[str]:
        return list(self.content["views"])

    def view(self, name: str) -> dict[str, Any]:
        if name not in self.names:
            raise InputError(f"{self.path} has no view {name!r}. It has {listing(self.names)}.")
        return self.content["views"][name]

    def hashes(self) -> list[str]:
        with self.intact():
            return [origin["sha256"] for origin in self.content["inputs"] if origin["sha256"]]

    @cached_property
    def audited(self) -> Audited:
        with self.intact():
            return Audited.from_stored(self.content["audited"])

    def bins(self, view: str, stratum: str) -> list[dict[str, Any]]:
        """Give the rows of one stratum's bin table. A stratum that the audit lacked has none."""
        groups = self.view(view)["strata"] or {stratum: self.view(view)["aggregate"]}
        return groups[stratum]["bins"] if stratum in groups else []

    def subject_of(self, view: str) -> str:
        """Name a view's event. A condition in `each` splits the first event."""
        return view if tuple(self.view(view)["by"]) == self.plan.by else self.names[0]

    def deciding_views(self) -> list[str]:
        """List every view, except a first one that only pools what the others split."""
        return self.names[1:] if self.plan.each and not self.plan.by else self.names

    def main_view(self) -> str:
        own = [name for name in self.deciding_views() if self.subject_of(name) == self.names[0]]
        if len(own) > 1 and not self.plan.by:
            raise InputError(f"This audit has a domain for each of {listing(own)}. Give view=.")
        return own[0]


def _upgrade_ranges(view: dict[str, Any], binning: str) -> None:
    """Make the ranges of a 0.2.0 report claim no more than its cases showed.

    That release supported whole bins, and did not store which probabilities were stated in them.
    So each supported bin is narrowed to the margin of its own mean, which never reaches 0 or 1.
    """
    pooled = {"all": view["aggregate"]}
    domain = view["domain"]
    for ranges, groups in ((domain, view["strata"] or pooled), (domain["pooled"], pooled)):
        ranges["supported"] = []
        for label, group in groups.items():
            for row in group["bins"]:
                if row["verdict"] == "supported":
                    found = {name: row[name] for name in ("n", "observed", "gap", "possible_error")}
                    lower, upper = _closed(row, binning)
                    found["lower"] = max(lower, row["allowed_low"])
                    found["upper"] = min(upper, row["allowed_high"])
                    found |= {"stratum": label, "stated": row["mean_probability"]}
                    ranges["supported"].append(found)
        for found in ranges["contradicted"] + ranges["undecided"]:
            found["lower"], found["upper"] = _closed(found, binning)


def _closed(found: dict[str, Any], binning: str) -> tuple[float, float]:
    """Give the ends of a 0.2.0 range, without the edge that belonged to its neighbour."""
    lower, upper, hair = found["lower"], found["upper"], 2e-7
    if binning == "fixed":
        return lower, upper - hair if upper < 1 else upper
    return lower + hair if lower > 0 else lower, upper

"""`keep`: one forecast for each case in each stratum."""

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells
from .clusters import group_numbers
from .event import UNRESOLVED
from .plan import AuditPlan
from .rows import Rows


def shared_outcome(
    outcome: np.ndarray, case: np.ndarray, place: np.ndarray, rows: Rows, plan: AuditPlan
) -> np.ndarray:
    """An outcome belongs to the case, so it counts on whichever of the case's rows it was typed.

    `place` numbers each case in each stratum. A case whose strata differ, as the two sides of a
    match do, shares outcomes within a stratum only.
    """
    for group in (case, place):
        shared, differs = _share(outcome, group)
        if not differs.any():
            return shared
    # A column that tells such rows apart, as a multiple-choice question's option does, is named.
    torn, hint = np.isin(place, place[differs]), ""
    for name in (name for name in rows.frame if name not in plan.columns):
        finer = group_numbers([place[torn], cells.identities(rows[str(name)][torn])])
        if not hint and not _share(outcome[torn], finer)[1].any():
            hint = f" If {name} tells different cases apart, give it as a second --id."
    raise InputError(f"The rows of case {_name(rows, plan, differs)} differ in outcome.{hint}")


def repeats(
    place: np.ndarray, time: np.ndarray | None, stated: np.ndarray, rows: Rows, plan: AuditPlan
) -> np.ndarray:
    """Of the rows with a stated probability, those that an earlier or later one displaces."""
    order = np.flatnonzero(stated)
    if time is not None:
        repeated = np.bincount(place, weights=stated)[place] > 1
        if (undated := stated & repeated & np.isnan(time)).any():
            raise InputError(
                f"The case {_name(rows, plan, undated)} has a forecast with no {plan.time}, "
                f"so its {plan.keep} one cannot be found."
            )
        order = order[np.argsort(time[order], kind="stable")]
    found = np.zeros(len(place), dtype=bool)
    found[order] = pd.Index(place[order]).duplicated("first" if plan.keep == "first" else "last")
    return found


def _share(outcome: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One known outcome of each row's group, and the rows whose own differs from it."""
    known = outcome != UNRESOLVED
    one = np.full(group.max() + 1, UNRESOLVED, dtype=outcome.dtype)
    one[group[known]] = outcome[known]
    return one[group], known & (one[group] != outcome)


def _name(rows: Rows, plan: AuditPlan, chosen: np.ndarray) -> str:
    return repr(" / ".join(cells.tidy(rows[name].iloc[chosen.argmax()]) for name in plan.id))

"""What a call to `audit` or `recalibrate` was given: a source or arrays, a plan, and keywords."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from .files import read_bytes
from .plan import ROLES, AuditPlan
from .tables import Origin

PlanSource = AuditPlan | str | Path | None
BY_KEYWORD = "Give a file or a table, or give arrays by keyword: probability=p, outcome=y."


class Arguments(NamedTuple):
    source: Any
    plan: AuditPlan  # With the keywords in place of the options that they override.
    plan_file: Origin | None
    departures: list[str]  # The options in which the keywords differ from the declared plan.


def read_arguments(source: Any, plan: PlanSource, options: dict[str, Any]) -> Arguments:
    """Turn any arrays into a table, and lay the keywords over the plan."""
    first = source[0] if isinstance(source, list | tuple) and source else source
    is_array = isinstance(first, np.ndarray | np.generic | pd.Series | float | int)
    if is_array or not isinstance(plan, PlanSource):
        raise InputError(BY_KEYWORD)

    plan_file = None
    if isinstance(plan, str | Path):
        plan_file = Origin.of(Path(plan), read_bytes(Path(plan)))
        plan = AuditPlan.load(plan)
    declared = asdict(plan or AuditPlan())
    if source is None:
        source, options = _as_table(options, declared | options)
    plan = AuditPlan.from_options(declared | options)
    departures = [name for name, value in asdict(plan).items() if value != declared[name]]
    return Arguments(source, plan, plan_file, departures)


def chance_of_yes(values: Any) -> Any:
    """From scikit-learn's two columns, for no and yes, take the second. Leave one column alone."""
    if isinstance(values, dict) or np.ndim(values) != 2:
        return values
    table = np.asarray(values)
    if table.shape[1] == 1:
        return table[:, 0]
    if table.shape[1] > 2 or np.any(abs(table.astype(float).sum(axis=1) - 1) > 0.011):
        raise InputError(
            "The probabilities have several columns, which are not the chances of no and yes. "
            "Give one column, or name the class of each with classes=, such as model.classes_."
        )
    return table[:, 1]


def _as_table(options: dict[str, Any], every: dict[str, Any]) -> tuple[pd.DataFrame, dict]:
    """Make the arrays among the options into columns, and give the options their names."""
    columns: dict[str, Any] = {}
    named = dict(options)
    for role in (*ROLES, "cluster"):
        values = options.get(role)
        if values is None or isinstance(values, str):
            continue
        if role in ("probability", "reference") and every["classes"] is None:
            if every["success"] is not None and np.shape(values)[1:] == (2,):
                raise InputError(
                    f"It is not clear which column of {role} is the chance of the success. "
                    "Give that column alone, or give classes= in place of success=."
                )
            values = chance_of_yes(values)
        names = []
        for name, column in _columns(values, "condition" if role == "by" else role).items():
            names.append(f"{role} {name}" if name in columns else name)
            columns[names[-1]] = column
        named[role] = names[0] if len(names) == 1 else names
    if not columns:
        raise InputError(BY_KEYWORD)
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise InputError(f"The arrays must be equally long, but {lengths}.")
    return pd.DataFrame(columns, copy=False), named


def _columns(values: Any, default: str) -> dict[str, Any]:
    """Name one array, or several: a dict, a frame, or numbers with a column for each class."""
    if isinstance(values, dict) or hasattr(values, "columns"):
        names = values if isinstance(values, dict) else values.columns
        return {str(name): _without_index(values[name]) for name in names}
    if np.ndim(values) == 2:
        return {f"{default} {n}": column for n, column in enumerate(np.asarray(values).T, 1)}
    if np.ndim(values) != 1:
        raise InputError(f"{default} must hold one value for each case.")
    name = getattr(values, "name", None)
    own_name = name and isinstance(name, str) and default not in ("probability", "outcome")
    return {str(name) if own_name else default: _without_index(values)}


def _without_index(values: Any) -> Any:
    """Drop any index, so that rows are matched by place. Categories keep their order."""
    return pd.Series(values.to_pandas() if hasattr(values, "to_pandas") else values).array

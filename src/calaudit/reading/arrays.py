"""Arrays that are given in place of columns' names, as one table."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import same_length
from ..errors import InputError

# The options that name a column, and what the column is called if its array has no name.
COLUMNS = {"by": "condition", "each": "each", "cluster": "cluster", "id": "id", "time": "time"}
COLUMNS |= {name: name for name in ("probability", "outcome", "reference", "count", "odds")}
COLUMNS["reference_odds"] = "reference_odds"


def as_table(options: dict[str, Any]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The arrays among these options as columns, and the options with their names instead."""
    columns: dict[str, Any] = {}
    named = dict(options)
    for option, default in COLUMNS.items():
        if options.get(option) is None or isinstance(options[option], str):
            continue
        named[option] = []
        for name, values in _columns(options[option], default).items():
            name = f"{option} {name}" if name in columns else name
            columns[name] = values
            named[option].append(name)
        if len(named[option]) == 1:
            named[option] = named[option][0]
    if not columns:
        raise InputError("Give a file or a table, or arrays as probability= and outcome=.")
    same_length(**columns)
    return pd.DataFrame(columns, copy=False), named


def _columns(values: Any, default: str) -> dict[str, Any]:
    """One array, or several: a dict, a frame, or numbers with a column for each class."""
    if isinstance(values, dict) or hasattr(values, "columns"):
        names = values if isinstance(values, dict) else values.columns
        return {str(name): _cells(values[name]) for name in names}
    if np.ndim(values) == 2:
        table = np.asarray(values)
        return {f"{default} {n + 1}": table[:, n] for n in range(table.shape[1])}
    if np.ndim(values) != 1:
        raise InputError(f"{default} must hold one value for each case.")
    name = getattr(values, "name", None)
    own_name = name and isinstance(name, str) and default not in ("probability", "outcome")
    return {str(name) if own_name else default: _cells(values)}


def _cells(values: Any) -> Any:
    """Without an index, so that rows are matched by place. Categories keep their order."""
    return pd.Series(values.to_pandas() if hasattr(values, "to_pandas") else values).array

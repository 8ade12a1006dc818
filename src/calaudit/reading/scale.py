"""Whether a column's bare numbers run from 0 to 1, or from 0 to 100."""

import numpy as np

from ..errors import InputError
from .cells import Numbers
from .header import says_percent


def to_unit(
    columns: list[Numbers], names: list[str], scale: str | None, source: str
) -> tuple[np.ndarray, str | None]:
    """The probabilities, one column for each, and a note where bare numbers were percentages."""
    value = np.column_stack([column.value for column in columns])
    signed = np.column_stack([column.percent for column in columns])
    label = ", ".join(repr(name.strip()) for name in names)
    reason = "the scale was given as percent" if scale == "percent" else None
    if scale is None:
        bare = value[~signed] if signed.any() else value
        above, given = np.count_nonzero(bare > 1), np.count_nonzero(~np.isnan(bare))
        header = all(says_percent(name) for name in names)
        if 2 * above > given and header:
            reason = "the header says so"
        elif 2 * above > given and not np.any(bare % 1 > 0):
            reason = "all are whole numbers and most exceed 1"
        elif header and np.any(bare > 0):
            # A spreadsheet stores a cell that shows 70% as 0.7, whatever its header says.
            raise _ambiguous(
                source, label, "the header says percent, but most numbers are 1 or less"
            )
        elif signed.any() and np.any(bare == 1) and not np.any(bare % 1 > 0):
            raise _ambiguous(source, label, "a bare 1 among percentages could be 1% or 100%")
    if reason:
        return value / 100, f"Bare numbers in {label} were read as percentages, because {reason}."
    value[signed] /= 100
    return value, None


def _ambiguous(source: str, label: str, why: str) -> InputError:
    return InputError(f"{source}, column {label}: {why}. Give --scale unit or --scale percent.")

"""What a cell means as a number, a label or a time, however it was typed."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from ..errors import InputError

BLOCK = 250_000  # Rows read at a time, which bounds the memory that untidy numbers take.
NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?"
SHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?")
NO_NUMBER = ("", "na", "n/a", "nan", "null", "none", "-", "–", "—", *SHEET_ERRORS)
NUMERIC_DATE = r"^(?:[^\W\d]+,? )?(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4}|\d{2})(?!\d)"


def as_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return "" if cell is None else str(cell)


def tidy(cells: pd.Series) -> pd.Series:
    """Cells as text, in one Unicode form and without stray spaces. A missing cell is ""."""
    text = cells.astype("str").fillna("")
    if cells.dtype.kind == "f":
        return text.str.removesuffix(".0")
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC").str.replace("[\u200b\ufeff]", "", regex=True)
    text = text.str.replace(r"[\s\x00-\x1f\x7f]+", " ", regex=True).str.strip()
    return text.str.replace(r'^"([^"]*)"$', r"\1", regex=True)


def fold(text: pd.Series) -> pd.Series:
    """The form in which two labels are compared: no letter case, and no full stop at the end."""
    lower = text.str.lower() if text.str.isascii().all() else text.str.casefold()
    return lower.str.replace(r"([^.])\.$", r"\1", regex=True)


@dataclass(frozen=True)
class Numbers:
    value: np.ndarray  # NaN where the cell is blank or unreadable.
    unreadable: np.ndarray
    percent: np.ndarray  # The cell has a % sign.


def numbers(cells: pd.Series) -> Numbers:
    """Read 0.7, 7e-1, 0,7 and 70%. NA and its like stand for a missing number."""
    read = Numbers(np.empty(len(cells)), np.zeros(len(cells), bool), np.zeros(len(cells), bool))
    for start in range(0, len(cells), BLOCK):
        rows = slice(start, start + BLOCK)
        block = cells.iloc[rows]
        try:
            read.value[rows] = _floats(block)
        except ValueError:
            codes, distinct = _distinct(block)
            text = distinct.str.lower()
            bare = (
                text.str.removesuffix("%").str.strip().str.replace(",", ".").str.replace("−", "-")
            )
            readable = bare.str.fullmatch(NUMBER)
            read.value[rows] = _floats(bare.where(readable))[codes]
            read.unreadable[rows] = (~readable & ~text.isin(NO_NUMBER)).to_numpy()[codes]
            read.percent[rows] = text.str.endswith("%").to_numpy()[codes]
    return read


def _distinct(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """The distinct values as tidy text, and which of them each row holds."""
    cells = cells.astype("str") if cells.dtype == object else cells
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return codes, tidy(pd.Series(distinct))


def _floats(cells: pd.Series) -> np.ndarray:
    if cells.dtype.kind not in "biuf":
        cells = cells.astype("str").astype("float64[pyarrow]")
    return cells.to_numpy(float, na_value=np.nan)


def labels(cells: pd.Series) -> pd.Categorical:
    """Cells as tidy text. Only the distinct values are worked on, not the rows."""
    codes, distinct = _distinct(cells)
    merged, names = pd.factorize(distinct)
    return pd.Categorical.from_codes(merged.astype(np.int32)[codes], names, validate=False)


def identities(cells: pd.Series) -> np.ndarray:
    """A number for each cell, which equal labels share. A blank is -1."""
    column = labels(cells)
    names = keys(column)
    return pd.factorize(names.where(names != ""))[0][column.codes]


def keys(values: pd.Categorical | Sequence[str]) -> pd.Series:
    """The compared form of each category, or of each label that a plan names."""
    if isinstance(values, pd.Categorical):
        return fold(pd.Series(values.categories, dtype="str"))
    return fold(tidy(pd.Series(values, dtype="str")))


def among(names: pd.Series, wanted: Sequence[str]) -> np.ndarray:
    """Which of these keys are wanted labels? 0.5, 0.50 and 0,5 are the same label."""
    texts, values = _meanings(tuple(wanted))
    found = np.array([name in texts for name in names.tolist()], dtype=bool)
    return found | np.isin(numbers(names).value, values) if len(values) else found


@lru_cache(maxsize=256)
def _meanings(wanted: tuple[str, ...]) -> tuple[set[str], np.ndarray]:
    texts = keys(wanted)
    values = numbers(texts).value
    return set(texts), values[np.isfinite(values)]


def times(cells: pd.Series, order: str | None, where: str) -> Numbers:
    """Numbers that sort as the times do. A year or a spreadsheet's serial number stays itself."""
    text = labels(cells.astype("str") if cells.dtype.kind == "M" else cells)
    names = pd.Series(text.categories, dtype="str")
    read = numbers(names)
    value, blank = read.value, np.isnan(read.value) & ~read.unreadable
    if read.unreadable.sum() > np.isfinite(value).sum():
        value = _dates(names.where(read.unreadable), order, where)
    unreadable = np.isnan(value) & ~blank
    return Numbers(value[text.codes], unreadable[text.codes], np.zeros(len(cells), dtype=bool))


def _dates(names: pd.Series, order: str | None, where: str) -> np.ndarray:
    readings = {}
    for name, pattern in (("day-first", r"\3-\2-\1"), ("month-first", r"\3-\1-\2")):
        if order in (None, name):
            readings[name] = _seconds(_year_first(names, pattern))
    readable = {name: np.isfinite(value).sum() for name, value in readings.items()}
    first, *others = (
        readings[name] for name in readings if readable[name] == max(readable.values())
    )
    if others and not pd.Series(first).rank().equals(pd.Series(others[0]).rank()):
        example = names[~np.isclose(first, others[0], rtol=0, equal_nan=True)].iloc[0]
        raise InputError(
            f"{where}: the date {example!r} is ambiguous, and the order of the rows depends on it. "
            "Give --dates day-first or --dates month-first."
        )
    return first


def _year_first(names: pd.Series, pattern: str) -> pd.Series:
    turned = names.str.replace(NUMERIC_DATE, f"@{pattern}", regex=True)
    turned = turned.str.replace(r"^@([7-9]\d)-", r"19\1-", regex=True)
    return turned.str.replace(r"^@(\d\d)-", r"20\1-", regex=True).str.removeprefix("@")


def _seconds(names: pd.Series) -> np.ndarray:
    stamps = pd.to_datetime(names, format="ISO8601", utc=True, errors="coerce")
    # The free-form reader swaps an impossible month with the day, and makes up a missing year.
    impossible = names.str.match(r"\d{4}-(1[3-9]|[2-9]\d)-")
    rest = stamps.isna() & names.str.contains(r"\d{4}|[a-zA-Z]{3}.\d\d$") & ~impossible
    seconds = (stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(float, copy=True)
    if rest.any():
        with warnings.catch_warnings(action="ignore"):
            stamps = pd.to_datetime(names[rest], format="mixed", utc=True, errors="coerce")
        stamps = stamps.where(stamps.dt.year > 1000)
        seconds[rest] = (stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return seconds

"""What a cell means as a label or a number, however it was typed."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

# Text that Arrow holds, with NaN for a missing cell. pandas 2.2 has its own name for it.
TEXT: Any = (
    "string[pyarrow_numpy]"
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=np.nan)
)
BLOCK = 250_000  # Rows read at a time, which bounds the memory that untidy numbers take.
NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?"
DECIMAL = re.compile(r"(?:\+|(-))?(?=[.,]?[0-9])0*([0-9]*)(?:[.,]([0-9]+))?")
MISSING = ("", "na", "n/a", "nan", "null")
SHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
NO_NUMBER = (*MISSING, "none", "-", "–", "—", *SHEET_ERRORS)


def as_text(cell: object) -> str:
    if isinstance(cell, float | np.floating):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    return "" if cell is None else str(cell)


def tidy(cell: object) -> str:
    """A cell as text, in one Unicode form, without stray spaces or quotes. Missing is ""."""
    text = as_text(cell)
    if not (text.isascii() and text.isprintable()):
        text = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFKC", text))
        text = re.sub(r"[\x00-\x1f\x7f]", " ", text)
    text = " ".join(text.split())
    quoted = text.count('"') == 2 and text[0] == text[-1] == '"'
    return text[1:-1] if quoted else text


def key(label: object) -> str:
    """The form in which labels are compared. "Dry." is "dry", and 01 and 1.0 are 1."""
    text = tidy(label).casefold()
    if text.endswith(".") and text[-2:-1] not in ("", "."):
        text = text[:-1]
    if not (number := DECIMAL.fullmatch(text)):
        return text
    sign, whole, decimals = number.groups("")
    if decimals.strip("0") or decimals == "000":  # 12.000 may be twelve thousand.
        return f"{sign}{whole or 0}.{decimals}"
    return f"{sign}{whole}" if whole else "0"


def value_of(name: str) -> float:
    """The number that a key spells, or NaN."""
    return float(name) if re.fullmatch(NUMBER, name) else math.nan


def places(names: Iterable[object], known: Sequence[object]) -> np.ndarray:
    """Each label's first place among the known ones, or -1. Failing all else, 0.50 is 0.5."""
    by_key: dict[str, int] = {}
    by_value: dict[float, int] = {}
    for place, name in enumerate(map(key, known)):
        by_key.setdefault(name, place)
        if "." in name or len(name) < 16:  # A float cannot tell longer ids apart.
            by_value.setdefault(value_of(name), place)
    by_value.pop(math.nan, None)
    found = (by_key.get(name, by_value.get(value_of(name), -1)) for name in map(key, names))
    return np.fromiter(found, dtype=np.intp)


def among(names: Iterable[object], known: Sequence[object]) -> np.ndarray:
    return places(names, known) >= 0


def keys(names: Iterable[object]) -> list[str]:
    return [key(name) for name in names]


@dataclass(frozen=True)
class Labels:
    """A column as its distinct labels, so that work is done on those, and not on every row."""

    codes: np.ndarray  # Each row's place in `names`. A missing cell's is -1, the last name.
    names: list[str]
    ordered: bool = False  # The names are in an order of their own, such as low, medium, high.

    def __getitem__(self, rows: np.ndarray) -> "Labels":
        return Labels(self.codes[rows], self.names, self.ordered)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From a value for each name to a value for each row."""
        return values[self.codes]

    def category(self) -> pd.Categorical:
        """The column as pandas holds labels, with blanks missing."""
        merged, names = pd.factorize(np.array([name or None for name in self.names], dtype=object))
        codes = self.spread(merged.astype(np.min_scalar_type(-len(self.names))))
        return pd.Categorical.from_codes(codes, pd.Index(names, dtype=TEXT), validate=False)


def labels(cells: pd.Series) -> Labels:
    if isinstance(cells.array, pd.Categorical):
        column = cells.array
        return Labels(column.codes, [*map(tidy, column.categories), ""], bool(column.ordered))
    codes, distinct = pd.factorize(cells if _exact(cells) else cells.astype(TEXT))
    return Labels(codes, [*map(tidy, distinct.tolist()), ""])


def texts(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Like `labels`, for a column with very many: only those that are not plain are tidied."""
    if isinstance(cells.array, pd.Categorical):
        codes, distinct = cells.array.codes, cells.array.categories
    else:
        codes, distinct = pd.factorize(cells.astype(TEXT))
    text = pd.concat([pd.Series(part, dtype=TEXT) for part in (distinct, [""])], ignore_index=True)
    odd = ~text.str.fullmatch(r"(?:[!#-~]+(?: [!#-~]+)*)?")
    return codes, text.mask(odd, text[odd].map(tidy)) if odd.any() else text


def identities(cells: pd.Series) -> np.ndarray:
    """A number for each cell, which labels with the same key share. A blank is -1."""
    if _exact(cells) or cells.dtype.kind == "M":
        return pd.factorize(cells)[0]
    codes, text = texts(cells)
    odd = text.str.contains(r"[^ -~]|\.$|^[-+0][0-9]*$|^[-+]?[0-9]*[.,][0-9]+$")
    names = text.str.lower()
    if odd.any():
        names = names.mask(odd, text[odd].map(key))
    return pd.factorize(names.where(names != ""))[0][codes]


@dataclass(frozen=True)
class Numbers:
    value: np.ndarray  # NaN where the cell is blank or unreadable.
    unreadable: np.ndarray
    percent: np.ndarray  # The cell has a % sign.


def numbers(cells: pd.Series) -> Numbers:
    """Read 0.7, 7e-1, 0,7 and 70%. NA and its like stand for a missing number."""
    unreadable, percent = np.zeros(len(cells), bool), np.zeros(len(cells), bool)
    if cells.dtype.kind in "biuf" and cells.dtype != np.float16:
        return Numbers(cells.to_numpy(float, na_value=np.nan), unreadable, percent)
    value = np.empty(len(cells))
    for start in range(0, len(cells), BLOCK):
        rows = slice(start, start + BLOCK)
        block = cells.iloc[rows].astype(TEXT)  # As text, a float16 0.1 is 0.1, and not 0.09998.
        try:
            value[rows] = _floats(block)
        except ValueError:
            codes, text = texts(block)
            text = text.str.lower()
            bare = text.str.removesuffix("%").str.strip()
            bare = bare.str.replace(",", ".").str.replace("−", "-")
            readable = bare.str.fullmatch(NUMBER)
            value[rows] = _floats(bare.where(readable))[codes]
            unreadable[rows] = (~readable & ~text.isin(NO_NUMBER)).to_numpy()[codes]
            percent[rows] = text.str.endswith("%").to_numpy()[codes]
    return Numbers(value, unreadable, percent)


def amounts(cells: pd.Series, beside: float = 0) -> Numbers:
    """Numbers of any size. One whose mark may set off thousands, as in 1,200, is unreadable.

    1.200 is in doubt only beside a whole number of 100 or more, and with no plain decimal near.
    """
    if _exact(cells):
        return numbers(cells)
    codes, text = texts(cells)
    read = numbers(text)
    grouped = text.str.fullmatch(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}").to_numpy()
    marked, comma = (text.str.contains(mark).to_numpy() for mark in ("[.,]", ","))
    large = abs(beside) >= 100 or np.any(abs(read.value[~marked]) >= 100)
    decimals = np.any(marked & ~grouped & ~read.unreadable)
    doubtful = grouped & (comma | large) & ~decimals
    value = np.where(doubtful, np.nan, read.value)
    return Numbers(value[codes], (read.unreadable | doubtful)[codes], read.percent[codes])


def blank(cells: pd.Series) -> np.ndarray:
    """Which cells hold nothing, or only spaces?"""
    if isinstance(cells.array, pd.Categorical):
        codes, text = texts(cells)
        return (text == "").to_numpy(bool)[codes]
    if cells.dtype.kind in "biufM":
        return cells.isna().to_numpy()
    return (cells.astype(TEXT).fillna("").str.strip() == "").to_numpy(bool)


def _exact(cells: pd.Series) -> bool:
    """Does the column hold numbers as they are meant? A short float is read from its text."""
    return cells.dtype.kind in "biu" or cells.dtype == np.float64


def _floats(text: pd.Series) -> np.ndarray:
    return text.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)

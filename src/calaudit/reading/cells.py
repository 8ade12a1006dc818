"""What a cell means as a label, however it was typed."""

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
NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?"
DECIMAL = re.compile(r"(?:\+|(-))?(?=[.,]?[0-9])0*([0-9]*)(?:[.,]([0-9]+))?")
MISSING = ("", "na", "n/a", "nan", "null")
SHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
NO_NUMBER = (*MISSING, "none", "-", "–", "—", *SHEET_ERRORS)


def as_text(cell: object) -> str:
    if isinstance(cell, float | np.floating):
        if 1e16 <= float(cell) < 1e25:  # A long id, which Python would write as 1.2e+17.
            return np.format_float_positional(cell, trim="-")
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

    def present(self) -> np.ndarray:
        """Which names occur? The first rows usually show them all."""
        found = np.zeros(len(self.names), dtype=bool)
        found[self.codes[:10_000]] = True
        if not found[:-1].all() or self.codes.min(initial=0) < 0:
            found[self.codes] = True
        return found

    def counts(self) -> np.ndarray:
        return np.bincount(self.spread(np.arange(len(self.names))), minlength=len(self.names))

    def category(self) -> pd.Categorical:
        """The column as pandas holds labels, with blanks missing."""
        merged, names = pd.factorize(np.array([name or None for name in self.names], dtype=object))
        codes = self.spread(merged.astype(np.min_scalar_type(-len(self.names))))
        return pd.Categorical.from_codes(codes, pd.Index(names, dtype=TEXT), validate=False)


def labels(cells: pd.Series) -> Labels:
    if isinstance(cells.array, pd.Categorical):
        column = cells.array
        return Labels(column.codes, [*map(tidy, column.categories), ""], bool(column.ordered))
    codes, distinct = pd.factorize(cells if exact(cells) else cells.astype(TEXT))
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
    if exact(cells) or cells.dtype.kind == "M":
        return pd.factorize(cells)[0]
    codes, text = texts(cells)
    odd = text.str.contains(r"[^ -~]|\.$|^[-+0][0-9]*$|^[-+]?[0-9]*[.,][0-9]+$")
    names = text.str.lower()
    if odd.any():
        names = names.mask(odd, text[odd].map(key))
    return pd.factorize(names.where(names != ""))[0][codes]


def blank(cells: pd.Series) -> np.ndarray:
    """Which cells hold nothing, or only spaces?"""
    if isinstance(cells.array, pd.Categorical):
        codes, text = texts(cells)
        return (text == "").to_numpy(bool)[codes]
    if cells.dtype.kind in "biufM":
        return cells.isna().to_numpy()
    return (cells.astype(TEXT).fillna("").str.strip() == "").to_numpy(bool)


def exact(cells: pd.Series) -> bool:
    """Does the column hold numbers as they are meant? A short float is read from its text."""
    return cells.dtype.kind in "biu" or cells.dtype == np.float64

"""What a cell means as a label or as a number, however it was typed."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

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
YES, NO = ("1", "yes", "y", "true"), ("0", "no", "n", "false")
UNREADABLE = np.inf  # What a cell becomes if it should be a number and is not. No check passes it.


def as_text(cell: object) -> str:
    """Write a cell as text. The number 3.0 is "3", and a missing cell is ""."""
    if isinstance(cell, float | np.floating):
        if 1e16 <= float(cell) < 1e25:  # A long id, which Python would write as 1.2e+17.
            return np.format_float_positional(cell, trim="-")
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    return "" if cell is None else str(cell)


def tidy(cell: object) -> str:
    """Write a cell as text in one Unicode form, without stray spaces or quotes."""
    text = as_text(cell)
    if not (text.isascii() and text.isprintable()):
        text = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFKC", text))
        text = re.sub(r"[\x00-\x1f\x7f]", " ", text)
    text = " ".join(text.split())
    quoted = text.count('"') == 2 and text[0] == text[-1] == '"'
    return text[1:-1] if quoted else text


def key(label: object) -> str:
    """Give the form in which labels are compared. "Dry." is "dry", and 01 and 1.0 are 1."""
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
    """Give the number that a key spells, or NaN."""
    return float(name) if re.fullmatch(NUMBER, name) else math.nan


def places(names: Iterable[object], known: Sequence[object]) -> np.ndarray:
    """Find each label's first place among the known ones, or -1. Failing that, 0.50 is 0.5."""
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
    """Say of each label whether it is one of the known ones."""
    return places(names, known) >= 0


def distinct(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Give each row's code, and the tidy text of each code, so that work is done once a value.

    A missing cell's code is -1, and the last text is "", so `text[codes]` is the whole column.
    """
    if isinstance(column.array, pd.Categorical):
        codes, values = column.array.codes, column.array.categories
    else:
        codes, values = pd.factorize(column if _holds_numbers(column) else column.astype(TEXT))
    if values.dtype.kind == "f":
        values = values.map(as_text)
    text = pd.concat([pd.Series(part, dtype=TEXT) for part in (values, [""])], ignore_index=True)
    untidy = ~text.str.fullmatch(r"(?:[!#-~]+(?: [!#-~]+)*)?")
    return codes, text.mask(untidy, text[untidy].map(tidy)) if untidy.any() else text


def labels(column: pd.Series) -> pd.Categorical:
    """Read a column as tidy labels, with blanks missing. Ordered categories keep their order."""
    codes, text = distinct(column)
    return categorical(codes, text, ordered=getattr(column.dtype, "ordered", False))


def categorical(codes: np.ndarray, names: Iterable[str], ordered: bool = False) -> pd.Categorical:
    """Make the column `names[codes]`, in which equal names are one category and "" is missing."""
    merged, kept = pd.factorize(np.array([name or None for name in names], dtype=object))
    if not np.array_equal(merged, [*range(len(kept)), -1]):
        codes = merged.astype(np.min_scalar_type(-len(merged)))[codes]
    return pd.Categorical.from_codes(codes, pd.Index(kept, dtype=TEXT), ordered, validate=False)


def identities(column: pd.Series) -> np.ndarray:
    """Number the cells from 0, so that labels with the same key share a number. A blank is -1."""
    if _holds_numbers(column) or column.dtype.kind == "M":
        return pd.factorize(column)[0]
    codes, text = distinct(column)
    keys = text.str.lower()  # That is all there is to most keys, and there may be millions.
    unusual = text.str.contains(r"[^ -~]|\.$|^[-+0][0-9]*$|^[-+]?[0-9]*[.,][0-9]+$")
    if unusual.any():
        keys = keys.mask(unusual, text[unusual].map(key))
    return pd.factorize(keys.where(keys != ""))[0][codes]


def group_numbers(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Number the combinations of identities from 0. A row that has only blanks stands alone."""
    group = columns[0].astype(np.int64) + 1
    for more in columns[1:]:
        all_blank = (group == 0) & (more < 0)
        group = pd.factorize(group * (int(more.max(initial=0)) + 2) + more)[0] + 1
        group[all_blank] = 0
    return pd.factorize(np.where(group == 0, -1 - np.arange(len(group)), group))[0]


def blank(column: pd.Series) -> np.ndarray:
    """Say which cells hold nothing, or only spaces."""
    if isinstance(column.array, pd.Categorical):
        codes, text = distinct(column)
        return (text == "").to_numpy(bool)[codes]
    if column.dtype.kind in "biufM":
        return column.isna().to_numpy()
    return (column.astype(TEXT).fillna("").str.strip() == "").to_numpy(bool)


class Numbers(NamedTuple):
    value: np.ndarray  # As written, so 70% is 70. A blank is NaN, and other text is UNREADABLE.
    percent: np.ndarray  # Whether the cell has a % sign.


def numbers(column: pd.Series) -> Numbers:
    """Read 0.7, 7e-1, 0,7 and 70%. NA and its like stand for a missing number."""
    no_signs = np.zeros(len(column), dtype=bool)
    if column.dtype.kind in "biuf" and column.dtype != np.float16:  # Its 0.1 is 0.09998.
        return Numbers(column.to_numpy(float, na_value=np.nan), no_signs)
    with suppress(ValueError):
        return Numbers(_floats(column.astype(TEXT)), no_signs)
    codes, text = distinct(column)
    text = text.str.lower()
    bare = text.str.removesuffix("%").str.strip().str.replace(",", ".").str.replace("−", "-")
    readable = bare.str.fullmatch(NUMBER)
    value = np.where(readable | text.isin(NO_NUMBER), _floats(bare.where(readable)), UNREADABLE)
    return Numbers(value[codes], text.str.endswith("%").to_numpy(bool)[codes])


def amounts(column: pd.Series, beside: float = 0) -> Numbers:
    """Read numbers of any size. One whose mark may set off thousands, as in 1,200, is UNREADABLE.

    Another cell, such as 0,5, can show that it does not. 1.200 is in doubt only beside a comma,
    or beside a whole number of 100 or more.
    """
    if _holds_numbers(column):
        return numbers(column)
    codes, text = distinct(column)
    value, percent = numbers(text)
    point = text.str.contains("[.]").to_numpy() & np.isfinite(value)
    comma = text.str.contains(",").to_numpy() & np.isfinite(value)
    whole = value[np.isfinite(value) & ~point & ~comma]
    large = abs(beside) >= 100 or np.any(abs(whole) >= 100)
    like_thousands = text.str.fullmatch(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}").to_numpy()
    if like_thousands[comma].all():
        value = np.where(comma, UNREADABLE, value)
    if like_thousands[point].all() and (large or comma.any()):
        value = np.where(point, UNREADABLE, value)
    return Numbers(value[codes], percent[codes])


@cache
def amount(written: str) -> float:
    """Read the one number in a rule, such as the 3 of "<= 3". It is not finite if there is none."""
    return float(amounts(pd.Series([written])).value[0])


def _holds_numbers(column: pd.Series) -> bool:
    """Say whether a column holds numbers as they are meant. A short float is read from its text."""
    return column.dtype.kind in "biu" or column.dtype == np.float64


def _floats(text: pd.Series) -> np.ndarray:
    return text.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)

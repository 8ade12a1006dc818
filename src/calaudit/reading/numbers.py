"""Columns of numbers, however they were typed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .cells import NO_NUMBER, NUMBER, TEXT, exact, texts

BLOCK = 250_000  # Rows read at a time, which bounds the memory that untidy numbers take.


@dataclass(frozen=True)
class Numbers:
    value: np.ndarray  # NaN where the cell is blank or unreadable.
    unreadable: np.ndarray
    percent: np.ndarray  # The cell has a % sign.


def numbers(cells: pd.Series) -> Numbers:
    """Read 0.7, 7e-1, 0,7 and 70%. NA and its like stand for a missing number."""
    unreadable, percent = np.zeros(len(cells), bool), np.zeros(len(cells), bool)
    if cells.dtype.kind in "biuf" and cells.dtype != np.float16:
        return _finite(Numbers(cells.to_numpy(float, na_value=np.nan), unreadable, percent))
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
    return _finite(Numbers(value, unreadable, percent))


def amounts(cells: pd.Series, beside: float = 0) -> Numbers:
    """Numbers of any size. One whose mark may set off thousands, as in 1,200, is unreadable.

    Another cell, such as 0,5, can show that it does not. 1.200 is in doubt only beside a comma,
    or a whole number of 100 or more.
    """
    if exact(cells):
        return numbers(cells)
    codes, text = texts(cells)
    read = numbers(text)
    whole = ~text.str.contains("[.,]").to_numpy()
    large = abs(beside) >= 100 or np.any(abs(read.value[whole]) >= 100)
    doubtful = np.zeros(len(text), dtype=bool)
    grouped = text.str.fullmatch(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}").to_numpy()
    point, comma = (text.str.contains(m).to_numpy() & ~read.unreadable for m in ("[.]", ","))
    if not np.any(comma & ~grouped):
        doubtful |= comma
    if not np.any(point & ~grouped) and (large or comma.any()):
        doubtful |= point
    value = np.where(doubtful, np.nan, read.value)
    return Numbers(value[codes], (read.unreadable | doubtful)[codes], read.percent[codes])


def _finite(read: Numbers) -> Numbers:
    if not (infinite := np.isinf(read.value)).any():
        return read
    return Numbers(np.where(infinite, np.nan, read.value), read.unreadable | infinite, read.percent)


def _floats(text: pd.Series) -> np.ndarray:
    return text.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)

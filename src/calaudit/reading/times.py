"""Dates and times, as numbers that sort as they do."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from ..errors import InputError
from . import cells

NUMERIC_DATE = r"^(?:[^\W\d]+,? )?(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4}|\d{2})(\D|$)"
YEAR_FIRST = {"day-first": r"@\3-\2-\1\4", "month-first": r"@\3-\1-\2\4"}
DAY = 24 * 3600


class Times(NamedTuple):
    value: np.ndarray  # A date is in seconds since 1970. A number, such as a week, stays itself.
    are_dates: bool
    order: str | None  # Of day and month, where that is known.


def times(column: pd.Series, order: str | None) -> Times:
    """Read a column of dates, or of numbers. A blank is NaN, and any other cell is UNREADABLE."""
    if column.dtype.kind == "M":
        return Times(_since_1970(pd.to_datetime(column, utc=True)), True, order)
    sample = cells.numbers(column.iloc[:: len(column) // 1000 + 1]).value
    if np.isinf(sample).sum() <= np.isfinite(sample).sum():
        return Times(cells.numbers(column).value, False, order)
    codes, text = cells.distinct(column)
    value, order = _dates(text.mask(text.str.fullmatch(cells.NUMBER), ""), order, str(column.name))
    blank = text.str.lower().isin(cells.NO_NUMBER).to_numpy()
    value[np.isnan(value) & ~blank] = cells.UNREADABLE
    return Times(value[codes], True, order)


def _dates(text: pd.Series, order: str | None, name: str) -> tuple[np.ndarray, str | None]:
    """Read 01/02/2026 both ways. The way that reads more dates wins, and a tie must not matter."""
    if not text.str.match(NUMERIC_DATE).any():
        return _seconds(text), order
    if order:
        return _seconds(_year_first(text, order)), order
    by_day, by_month = (_seconds(_year_first(text, way)) for way in YEAR_FIRST)
    lead = np.isfinite(by_day).sum() - np.isfinite(by_month).sum()
    if lead:
        return (by_day, "day-first") if lead > 0 else (by_month, "month-first")
    if not pd.Series(by_day).rank().equals(pd.Series(by_month).rank()):
        example = text[~np.isclose(by_day, by_month, rtol=0, equal_nan=True)].iloc[0]
        raise InputError(
            f"Column {name}: the date {example!r} is ambiguous, and the order of the rows depends "
            "on it. Give --dates day-first or --dates month-first."
        )
    return by_day, None


def _year_first(text: pd.Series, order: str) -> pd.Series:
    """Turn the dates round. An @ marks them until each two-digit year has its century."""
    turned = text.str.replace(NUMERIC_DATE, YEAR_FIRST[order], regex=True)
    turned = turned.str.replace(r"^@([7-9]\d)-", r"19\1-", regex=True)
    return turned.str.replace(r"^@(\d\d)-", r"20\1-", regex=True).str.lstrip("@")


def _seconds(text: pd.Series) -> np.ndarray:
    """Read dates as seconds: ISO dates, then those like the first, then any in free form."""
    text, shift = _without_am_pm(text)
    seconds = _parsed(text, "ISO8601")
    # The free-form reader swaps an impossible month with the day, and makes up a missing year.
    rest = text[np.isnan(seconds)]
    rest = rest[rest.str.contains(r"\d{4}|[a-zA-Z]{3}.\d\d$")]
    rest = rest[~rest.str.match(r"\d{4}-(?:1[3-9]|[2-9]\d)-")]
    with warnings.catch_warnings(action="ignore"):
        guessed = guess_datetime_format(rest.iloc[0]) if len(rest) else None
        for form in filter(None, (guessed, "mixed")):
            seconds[rest.index] = _parsed(rest, form)
            rest = rest[np.isnan(seconds[rest.index])]
    return seconds + shift


def _without_am_pm(text: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """Take AM and PM out of the text, and give the seconds that they add to each time."""
    shift = np.zeros(len(text))
    if text.str.contains(r"[mM]").any():
        afternoon = text.str.contains(r"(?i)[ T](?:0?[1-9]|1[01]):[\d:.]+ ?p\.?m\b")
        midnight = text.str.contains(r"(?i)[ T]12:[\d:.]+ ?a\.?m\b")
        shift[afternoon], shift[midnight] = DAY / 2, -DAY / 2
        text = text.str.replace(r"(?i)([ T]\d\d?:[\d:.]+) ?[ap]\.?m\b\.?", r"\1", regex=True)
    return text, shift


def _parsed(text: pd.Series, form: str) -> np.ndarray:
    stamps = pd.to_datetime(text, format=form, utc=True, errors="coerce", cache=False)
    return _since_1970(stamps.where(stamps.dt.year > 1000))


def _since_1970(stamps: pd.Series) -> np.ndarray:
    seconds = (stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return seconds.to_numpy(float, copy=True, na_value=np.nan)

"""Tables in text, as spreadsheets save them and as people type them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import pandas as pd
import pyarrow as pa

from ..errors import InputError
from .files import MAX_SLOW_BYTES, check_size, decode
from .header import (
    SEARCH_ROWS,
    check_titles,
    column_names,
    filled,
    find_header,
    fitted,
    from_grid,
    named,
)
from .splitting import LARGE, split, split_tidy

SEPARATORS = ",;\t| "
MARKDOWN_RULE = re.compile(r"^(?=.*\|)(?=.*-)[ \t\xa0|:-]+$", re.MULTILINE)


def read_delimited(
    data: bytes, name: str, wanted: Sequence[str], numeric: Sequence[str]
) -> pd.DataFrame:
    """The cells below the header, indexed by the row numbers that a spreadsheet shows."""
    if not data.isascii():
        data = decode(data, name).encode()
    top = data[:130_000].decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    try:
        if MARKDOWN_RULE.search(top[:20_000]):
            check_size(name, len(data), MAX_SLOW_BYTES)
            return from_grid(_markdown(data.decode()), wanted, name)
        marks = [mark for mark in SEPARATORS if mark == "," or mark in top]
        layouts = {mark: list(islice(_rows(top, mark), SEARCH_ROWS)) or [[]] for mark in marks}
        separator = max(layouts, key=lambda mark: _fit(layouts[mark], mark, wanted))
        if separator == " ":
            check_size(name, len(data), MAX_SLOW_BYTES)
            return from_grid(list(_rows(data.decode(), " ")), wanted, name)
        return _parse(data, name, separator, layouts[separator], wanted, numeric)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(f"{name} cannot be read as a table: {str(error)[:200]}") from None


def _rows(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines: Iterator[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = ("" if line.startswith("#") else " ".join(line.split()) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _fit(rows: list[list[str]], separator: str, wanted: Sequence[str]) -> tuple[int, bool, int]:
    """How well a separator makes a header appear. Spaces come last, as all prose has them."""
    header = rows[find_header(rows, wanted)]
    return named(header, wanted), separator != " " and filled(header) > 1, filled(header)


def _markdown(text: str) -> list[list[str]]:
    """The cells of each line of a table. The prose around it, and its rule, are empty rows."""
    rows = []
    for line in (MARKDOWN_RULE.sub("", line) for line in text.splitlines()):
        parts = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
        rows.append([p.replace("\\|", "|").strip(" \t*`") for p in parts] if "|" in line else [])
    return rows


def _parse(
    data: bytes,
    name: str,
    separator: str,
    top: list[list[str]],
    wanted: Sequence[str],
    numeric: Sequence[str],
) -> pd.DataFrame:
    above = find_header(top, wanted)
    check_titles(top, above, wanted, name)
    quoted = all(line.startswith(b'"') for line in data[:100_000].splitlines()[above : above + 2])
    # With commas, a cell too many in each row is more likely a decimal comma than a row name.
    header = column_names(top, above, quoted) if quoted or separator != "," else top[above]
    if len(data) > LARGE and above == 0:
        with suppress(pa.ArrowInvalid):  # An untidy file is read again below, as plain text.
            frame = split_tidy(data, separator, header, top[1:], numeric)
            _check_quotes(data, name, separator, len(frame) + 1)
            return frame
    frame, uneven = split(data, separator, len(header))
    _check_quotes(data, name, separator, len(frame) + len(uneven))
    frame = frame.loc[above + 2 :]
    below = {n: next(_rows(text, separator), []) for n, text in uneven.items() if n > above + 1}
    if below:
        rest = fitted(below, header, name)
        header = list(rest.columns)
        rest.columns = [str(place) for place in range(len(header))]
        frame = pd.concat([frame, rest]).sort_index()
    frame.columns = header
    return frame


def _check_quotes(data: bytes, name: str, separator: str, rows: int) -> None:
    """A quote that is never closed swallows the rows after it. Refuse that; lose nothing."""
    if b'"' not in data:
        return
    lines = data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
    if lines + (data[-1:] not in b"\r\n") == rows:
        return
    done = 0
    try:
        for done, _ in enumerate(_rows(data.decode(), separator, strict=True), 1):  # noqa: B007
            pass
    except csv.Error:
        raise InputError(
            f'{name}, row {done + 1}, opens a quote (") that it does not close.'
        ) from None

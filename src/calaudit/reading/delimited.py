"""CSV and TSV, as spreadsheets save them and as people type them."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ..errors import InputError
from .files import encoding_of
from .header import SEARCH_ROWS, find_header, score

SEPARATORS = ",;\t|"


def read_delimited(data: bytes, name: str, wanted: Sequence[str]) -> pd.DataFrame:
    """The cells below the header as text, indexed by the row numbers that a spreadsheet shows."""
    encoding = encoding_of(data, name)
    if encoding != "utf-8":
        data = data.decode(encoding, errors="replace").encode()
    try:
        separator, above, header = _layout(data, wanted)
        return _parse(data, name, separator, above, header)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(f"{name} cannot be read as a table: {str(error)[:200]}") from None


def _rows(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _layout(data: bytes, wanted: Sequence[str]) -> tuple[str, int, list[str]]:
    """The separator under which a header appears, the rows above that header, and its names."""
    top = data[:130_000].decode(errors="replace")
    layouts = []
    for separator in SEPARATORS:
        rows = list(islice(_rows(top, separator), SEARCH_ROWS)) or [[]]
        above = find_header(rows, wanted)
        layouts.append((separator, above, rows[above]))
    return max(layouts, key=lambda layout: score(layout[2], wanted))


def _parse(data: bytes, name: str, separator: str, above: int, header: list[str]) -> pd.DataFrame:
    places = [str(place) for place in range(len(header))]
    table, uneven = _split(data, places, separator, threads=len(data) > 10_000_000)
    if None in uneven:  # Only a single thread can say which rows they are.
        table, uneven = _split(data, places, separator, threads=False)
    total = len(table) + len(uneven)
    if b'"' in data:
        _check_quotes(data, name, separator, total)
    frame = table.to_pandas()
    frame.index = pd.RangeIndex(1, total + 1).delete(np.array(list(uneven), dtype=int) - 1)
    mended = {
        number: _fit(next(_rows(text, separator), []), len(header), f"{name}, row {number},")
        for number, text in uneven.items()
        if number > above + 1
    }
    if mended:
        rest = pd.DataFrame(list(mended.values()), index=list(mended), columns=places, dtype="str")
        frame = pd.concat([frame, rest]).sort_index()
    frame = frame.loc[above + 2 :]
    frame.columns = header
    return frame


def _split(
    data: bytes, places: list[str], separator: str, threads: bool
) -> tuple[pa.Table, dict[int, str]]:
    """The rows that are as wide as the header, and the text of the others by row number."""
    uneven = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip"

    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(column_names=places, use_threads=threads),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(places, pa.large_string()),
            strings_can_be_null=True,
            null_values=[""],
        ),
    )
    return table, uneven


def _fit(cells: list[str], width: int, where: str) -> list[str | None]:
    """Pad a short row. A long one is refused, since its values may sit in the wrong columns."""
    if any(cell.strip() for cell in cells[width:]):
        raise InputError(
            f"{where} has {len(cells)} cells, but the header has {width}. "
            'A value that holds the separator, such as a decimal comma, needs "quotes" around it.'
        )
    return [cell or None for cell in cells[:width]] + [None] * (width - len(cells))


def _check_quotes(data: bytes, name: str, separator: str, rows: int) -> None:
    """A quote that is never closed swallows the rows after it. Refuse that; lose nothing."""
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

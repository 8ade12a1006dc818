"""Splitting text into cells with Arrow, which is what makes a large file quick to read."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from .cells import TEXT
from .header import Grid, matches

LARGE = 2_000_000  # Bytes.
PIECE = 24_000_000
FEW_LABELS = 25


def split(data: bytes, separator: str, width: int) -> tuple[pd.DataFrame, dict[int, str]]:
    """The rows of this width as text, and the lines of the others. Both go by row number."""
    types = {str(place): pa.large_string() for place in range(width)}
    uneven: dict[int, str] = {}

    def set_aside(row: csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip"

    parse = _parse_options(data, separator)
    parse.invalid_row_handler = set_aside
    table = csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(column_names=list(types), use_threads=False),  # Threads lose row numbers.
        parse,
        csv.ConvertOptions(column_types=types, strings_can_be_null=True, null_values=[""]),
    )
    frame = _to_pandas(table)
    numbers = pd.RangeIndex(1, len(table) + len(uneven) + 1)
    frame.index = numbers.delete(np.array(list(uneven), dtype=int) - 1)
    return frame, uneven


def split_tidy(
    data: bytes, separator: str, header: list[str], first: Grid, numeric: Sequence[str]
) -> pd.DataFrame:
    """Read numbers straight into floats, and store each repeated label once.

    Raises ArrowInvalid at an uneven row, or a cell of a `numeric` column that is not a number.
    """
    types = {}
    for place in range(len(header)):
        few = len({row[place] for row in first if place < len(row)}) <= FEW_LABELS
        types[str(place)] = pa.dictionary(pa.int32(), pa.string()) if few else pa.large_string()
    types |= {str(place): pa.float64() for name in numeric for place in matches(name, header)}
    tables: list[pa.Table] = []
    parse = _parse_options(data, separator)
    convert = csv.ConvertOptions(column_types=types, null_values=["", "NA"], check_utf8=False)
    for piece in _pieces(data, whole=parse.newlines_in_values):
        read = csv.ReadOptions(column_names=list(types), skip_rows_after_names=0 if tables else 1)
        tables.append(csv.read_csv(pa.BufferReader(piece), read, parse, convert))
    frame = _to_pandas(pa.concat_tables(tables))
    del tables
    pa.default_memory_pool().release_unused()  # So that the audit can reuse that memory.
    frame.columns, frame.index = header, pd.RangeIndex(2, len(frame) + 2)
    return frame


def _pieces(data: bytes, whole: bool) -> Iterator[memoryview]:
    """Cut between lines, because Arrow's working space is as large as all that it is given."""
    start = 0
    while start < len(data):
        line_end = -1 if whole else data.find(b"\n", start + PIECE)
        stop = len(data) if line_end < 0 else line_end + 1
        yield memoryview(data)[start:stop]
        start = stop


def _parse_options(data: bytes, separator: str) -> csv.ParseOptions:
    return csv.ParseOptions(
        delimiter=separator, newlines_in_values=b'"' in data, ignore_empty_lines=False
    )


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    text = {pa.large_string(): pd.api.types.pandas_dtype(TEXT)}
    return table.to_pandas(types_mapper=text.get, split_blocks=True)

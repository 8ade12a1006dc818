"""From a file's bytes to a table of cells, by one path for each format.

Each table is indexed by the row numbers that a spreadsheet would show, for use in messages.
"""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ..errors import InputError
from . import header
from .cells import TEXT, as_text
from .files import MAX_BYTES, MAX_SLOW_BYTES, check_size, decode
from .plan import AuditPlan

MAX_ROWS = 20_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
NOT_READ = {
    "YAML": ".yml .yaml", "TOML": ".toml", "XML": ".xml", "HTML": ".html .htm", "PDF": ".pdf",
    "a Word document": ".doc .docx", "an Apple Numbers file": ".numbers",
    "R data": ".rds .rdata .rda", "SPSS data": ".sav", "Stata data": ".dta",
    "NumPy data": ".npy .npz", "a pickle": ".pkl .pickle", "Feather": ".feather .arrow",
    "a database": ".db .sqlite .sqlite3", "a compressed archive": ".zip .gz .bz2 .xz .7z",
}  # fmt: skip
SEPARATORS = ",;\t| "
MARKDOWN_RULE = re.compile(r"^(?=.*\|)(?=.*-)[ \t\xa0|:-]+$", re.MULTILINE)
FLAT = 'Save it as a flat list of records: [{"probability": 0.7, "outcome": 1}, ...].'


def size_limit(path: Path) -> int:
    """Give the most bytes that a file of this format may have, or refuse the format."""
    suffix = path.suffix.lower()
    for kind, suffixes in NOT_READ.items():
        if suffix in suffixes.split():
            raise InputError(f"{path.name} is {kind}, which calaudit cannot read. Save it as CSV.")
    return MAX_SLOW_BYTES if suffix in WORKBOOKS + JSON else MAX_BYTES


def check_rows(name: str, rows: int) -> None:
    """Refuse a table that has too many rows."""
    if rows > MAX_ROWS:
        raise InputError(f"{name} has {rows:,} rows. The limit is {MAX_ROWS:,}.")


def read_cells(data: bytes, name: str, plan: AuditPlan, numeric: Sequence[str]) -> pd.DataFrame:
    """Read a file's cells. The plan's columns show which row is the header, and which sheet.

    The cells of the `numeric` columns may come as numbers, in place of their text.
    """
    suffix = Path(name).suffix.lower()
    if not data or data.isspace():
        raise InputError(f"{name} is empty.")
    if suffix in WORKBOOKS:
        from .workbook import read_workbook

        return read_workbook(data, name, plan.columns, plan.sheet)
    if suffix in (".parquet", ".pq"):
        return _read_parquet(data, name)
    if plan.encoding or not data.isascii():
        data = decode(data, name, plan.encoding).encode(errors="replace")
    if suffix in JSON:
        return _read_json(data.decode(), name, plan.columns, lines=suffix != ".json")
    try:
        return _read_text(data, name, plan.columns, numeric)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(f"{name} cannot be read as a table: {str(error)[:200]}") from None


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Convert an Arrow table. Whole numbers with gaps stay whole, as a float rounds a long id."""
    return table.to_pandas(ignore_metadata=True, integer_object_nulls=True)


def _read_parquet(data: bytes, name: str) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        stored = parquet.ParquetFile(io.BytesIO(data))
        check_rows(name, stored.metadata.num_rows)
        frame = from_arrow(stored.read())
    except pa.ArrowException as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from None
    return frame.set_axis(range(1, len(frame) + 1))


def _read_json(text: str, name: str, wanted: Sequence[str], lines: bool) -> pd.DataFrame:
    """Read a list of records, one record a line, lists of equal length, or a list under a key."""
    if lines:
        records = (f"{line}," if line.strip() else "" for line in text.split("\n"))
        text = "[" + "\n".join(records).rstrip(",\n") + "]"
    try:
        # Numbers stay as they were written, so that a long id is not rounded.
        stored = json.loads(text, parse_int=str, parse_float=str)
        # An emoji that was cut in half is legal in JSON, but nowhere else.
        stored = json.loads(json.dumps(stored, ensure_ascii=False).encode(errors="replace"))
    except (json.JSONDecodeError, RecursionError) as error:
        hint = " For one record a line, name the file .jsonl." if "Extra data" in str(error) else ""
        raise InputError(f"{name} is not valid JSON: {error}.{hint}") from None
    if isinstance(stored, dict):
        lists = [value for value in stored.values() if isinstance(value, list)]
        tables = [value for value in lists if value and isinstance(value[0], dict)]
        if len(tables) == 1:
            stored = tables[0]
        elif len(lists) == len(stored) and len({len(value) for value in lists}) == 1:
            stored = [dict(zip(stored, row, strict=True)) for row in zip(*lists, strict=True)]
        elif all(isinstance(value, dict) for value in stored.values()):
            stored = pd.DataFrame(stored, dtype=object).to_dict("records")
    if not isinstance(stored, list) or not all(isinstance(row, dict) for row in stored):
        raise InputError(f"{name} is nested JSON, or holds no table. {FLAT}")
    frame = pd.json_normalize(stored)
    deeper = frame.head(1000).map(lambda cell: isinstance(cell, list)).any(axis=None)
    inner = header.named([str(column).rpartition(".")[2] for column in frame], wanted[:1])
    if wanted and (deeper or inner) and not header.named(list(map(str, frame)), wanted[:1]):
        raise InputError(
            f"{name} is nested JSON, with no {wanted[0]!r} at the top of each record. {FLAT}\n"
            f"Its columns are: {', '.join(map(str, frame.columns[:50]))}"
        )
    frame = frame.astype(object).map(as_text).astype(TEXT)
    return frame.set_axis(range(1, len(frame) + 1))


def _read_text(
    data: bytes, name: str, wanted: Sequence[str], numeric: Sequence[str]
) -> pd.DataFrame:
    """Read a table in UTF-8 text, with whichever separator best makes a header appear."""
    if data[-5:].rstrip().endswith(b"```"):  # It was copied with the fence that closed it.
        data = data.rstrip().removesuffix(b"```")
    top = data[:130_000].decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    if MARKDOWN_RULE.search(top[:20_000]):
        check_size(name, len(data), MAX_SLOW_BYTES)
        return header.from_grid(_markdown(data.decode()), wanted, name)
    marks = [mark for mark in SEPARATORS if mark == "," or mark in top]
    layouts = {mark: list(islice(_rows(top, mark), header.SEARCH_ROWS)) or [[]] for mark in marks}
    separator = max(layouts, key=lambda mark: _fit(layouts[mark], mark, wanted))
    if separator == " ":
        check_size(name, len(data), MAX_SLOW_BYTES)
        return header.from_grid(list(_rows(data.decode(), " ")), wanted, name)

    first_rows = layouts[separator]
    above = header.find_header(first_rows, wanted)
    header.check_titles(first_rows, above, wanted, name)
    quoted = all(line.startswith('"') for line in top.split("\n")[above : above + 2])
    names = first_rows[above]
    # With commas, a cell too many in each row is more likely a decimal comma than a row name.
    if quoted or separator != ",":
        names = header.column_names(first_rows, above, quoted)
    if len(first_rows) == above + 1:
        return pd.DataFrame(columns=names)

    frame, uneven = _split(
        data, separator, above + 1, _types(names, first_rows[above + 1 :], numeric)
    )
    _check_quotes(data, name, separator, above + 1 + len(frame) + len(uneven))
    if uneven:
        rest = header.fitted(uneven, names, name)
        names = list(rest.columns)
        rest.columns = [str(place) for place in range(len(names))]
        frame = pd.concat([frame.astype(TEXT), rest]).sort_index()
    frame.columns = names
    return frame


def _rows(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines: Iterator[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = ("" if line.startswith("#") else " ".join(line.split()) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _fit(rows: list[list[str]], separator: str, wanted: Sequence[str]) -> tuple[int, bool, int]:
    """Score how well a separator makes a header appear. Spaces come last, as prose has them."""
    names = rows[header.find_header(rows, wanted)]
    filled = header.filled(names)
    return header.named(names, wanted), separator != " " and filled > 1, filled


def _markdown(text: str) -> list[list[str]]:
    """Split each line of a Markdown table. The prose around it, and its rule, are empty rows."""
    rows = []
    for line in (MARKDOWN_RULE.sub("", line) for line in text.splitlines()):
        parts = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
        rows.append([p.replace("\\|", "|").strip(" \t*`") for p in parts] if "|" in line else [])
    return rows


def _types(names: list[str], rows: header.Grid, numeric: Sequence[str]) -> list[pa.DataType]:
    """Choose how Arrow holds each column, from its first rows. That changes only the speed."""
    wanted = [place for name in numeric for place in header.matches(name, names)]
    types = []
    for place in range(len(names)):
        found = {row[place] for row in rows if place < len(row)}
        if place in wanted and all(re.fullmatch(r"[-+.\deE]*", cell) for cell in found):
            types.append(pa.float64())
        elif len(found) <= len(rows) / 2:  # A dictionary stores each label once.
            types.append(pa.dictionary(pa.int32(), pa.string()))
        else:
            types.append(pa.large_string())
    return types


def _split(
    data: bytes, separator: str, skipped: int, types: list[pa.DataType]
) -> tuple[pd.DataFrame, dict[int, list[str]]]:
    """Split text into cells with Arrow. Rows with too few or too many cells are given apart."""
    names = [str(place) for place in range(len(types))]
    uneven: dict[int, list[str]] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number] = next(_rows(row.text, separator), [])
        return "skip"

    reading = arrow_csv.ReadOptions(column_names=names, skip_rows_after_names=skipped)
    parsing = arrow_csv.ParseOptions(
        delimiter=separator, newlines_in_values=b'"' in data, ignore_empty_lines=False
    )
    converting = arrow_csv.ConvertOptions(
        column_types=dict(zip(names, types, strict=True)),
        strings_can_be_null=True, null_values=[""], check_utf8=False,
    )  # fmt: skip
    try:
        table = arrow_csv.read_csv(pa.BufferReader(data), reading, parsing, converting)
    except pa.ArrowInvalid:  # A later cell is no plain number, or a row is uneven.
        converting.column_types = dict.fromkeys(names, pa.large_string())
        # Arrow can number the uneven rows only if it works in one thread.
        reading.use_threads, parsing.invalid_row_handler = False, set_aside
        table = arrow_csv.read_csv(pa.BufferReader(data), reading, parsing, converting)

    text = {pa.large_string(): pd.api.types.pandas_dtype(TEXT)}
    frame = table.to_pandas(types_mapper=text.get, split_blocks=True)
    numbers = pd.RangeIndex(skipped + 1, skipped + 1 + len(table) + len(uneven))
    frame.index = numbers.delete(np.array(list(uneven), dtype=int) - skipped - 1)
    return frame, uneven


def _check_quotes(data: bytes, name: str, separator: str, rows: int) -> None:
    """Refuse a quote that is never closed, because it swallows the rows after it."""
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

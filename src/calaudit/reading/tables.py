"""From a file or a DataFrame to a table of cells, whatever the format."""

import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..files import MAX_BYTES, check_size, decode, read_bytes
from ..lock import check_lock
from .delimited import read_delimited
from .header import find_header, locate, name_key, score

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
MAX_SLOW_BYTES = 50_000_000  # Workbooks and JSON are read cell by cell.
MAX_ROWS = 20_000_000


@dataclass(frozen=True)
class Upload:
    """A file's content, where there is no path to it."""

    name: str
    data: bytes


Source = str | Path | Upload | pd.DataFrame


@dataclass(frozen=True)
class Origin:
    name: str
    sha256: str | None = None  # Of the exact bytes. A DataFrame has none.
    locked: bool = False


@dataclass(frozen=True)
class Table:
    """Cells as they were found, without the empty rows. The index holds the row numbers."""

    frame: pd.DataFrame
    origin: Origin

    @property
    def header(self) -> list[str]:
        return [str(name) for name in self.frame.columns]

    def column(self, name: str) -> pd.Series:
        return self.frame.iloc[:, locate(name, self.header, self.origin.name)]


def read_table(source: Source, wanted: Sequence[str] = (), sheet: str | None = None) -> Table:
    """Read one source. The wanted columns show which row is the header, and which sheet."""
    if isinstance(source, pd.DataFrame):
        named = [name for name in source.index.names if name and name not in source.columns]
        frame, origin = source.reset_index(named) if named else source, Origin("the table")
    elif isinstance(source, str | Path | Upload):
        frame, origin = _read_file(source, wanted, sheet)
    else:
        raise InputError(
            f"Give a file's path or a pandas DataFrame, not a {type(source).__name__}."
        )
    _check_rows(origin.name, len(frame))
    frame = _without_empty_rows(frame)
    if frame.empty:
        raise InputError(f"{origin.name} has no rows below its header, so nothing is resolved.")
    return Table(frame, origin)


def _read_file(
    source: str | Path | Upload, wanted: Sequence[str], sheet: str | None
) -> tuple[pd.DataFrame, Origin]:
    path = Path(source.name) if isinstance(source, Upload) else Path(source).expanduser()
    data = source.data if isinstance(source, Upload) else read_bytes(path)
    name, suffix = path.name, path.suffix.lower()
    check_size(name, len(data), MAX_SLOW_BYTES if suffix in WORKBOOKS + JSON else MAX_BYTES)
    locked = not isinstance(source, Upload) and check_lock(path, data)
    if not data or data.isspace():
        raise InputError(f"{name} is empty.")
    if suffix in WORKBOOKS:
        frame = _read_workbook(data, name, wanted, sheet)
    elif suffix in JSON:
        frame = _read_json(decode(data, name), name, lines=suffix != ".json")
    elif suffix in (".parquet", ".pq"):
        frame = _read_parquet(data, name)
    else:
        frame = read_delimited(data, name, wanted)
    return frame, Origin(name, hashlib.sha256(data).hexdigest(), locked)


def _read_workbook(
    data: bytes, name: str, wanted: Sequence[str], sheet: str | None
) -> pd.DataFrame:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [t for t in book.sheet_names if sheet is None or name_key(t) == name_key(sheet)]
        grids = {t: book.get_sheet_by_name(t).to_python(skip_empty_area=False) for t in titles}
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}.") from None
    found = []
    for title, grid in grids.items():
        if rows := [[_cell_text(cell) for cell in row] for row in grid]:
            above = find_header(rows, wanted)
            numbers = range(above + 2, len(rows) + 1)
            frame = pd.DataFrame(rows[above + 1 :], numbers, rows[above], dtype="str")
            found.append((score(rows[above], wanted), title, frame))
    if not found:
        missing = f"no filled sheet {sheet!r}" if sheet else "no filled sheet"
        raise InputError(f"{name} has {missing}. Its sheets are: {', '.join(book.sheet_names)}.")
    whole = [title for (named, _), title, _ in found if wanted and named == len(wanted)]
    if len(whole) > 1:
        raise InputError(
            f"{name} has these columns on several sheets: {', '.join(whole)}. "
            "Choose one with --sheet."
        )
    return max(found, key=lambda entry: entry[0])[2]


def _read_json(text: str, name: str, lines: bool) -> pd.DataFrame:
    """A list of records, one record a line, lists of equal length, or one list under a key."""
    try:
        stored = json.loads("[" + _as_list(text) + "]" if lines else text)
    except (json.JSONDecodeError, RecursionError) as error:
        hint = " For one record a line, name the file .jsonl." * ("Extra data" in str(error))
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
        raise InputError(f'{name} must hold a list of records: [{{"probability": 0.7, ...}}, ...].')
    frame = pd.json_normalize(stored).astype(object).map(_cell_text).astype("str")
    return frame.set_axis(range(1, len(frame) + 1))


def _as_list(text: str) -> str:
    """JSON Lines with commas between the records, and each on its own line still."""
    return "\n".join(f"{line}," if line.strip() else "" for line in text.split("\n")).rstrip(",\n")


def _read_parquet(data: bytes, name: str) -> pd.DataFrame:
    from pyarrow import ArrowException, parquet

    try:
        stored = parquet.ParquetFile(io.BytesIO(data))
        _check_rows(name, stored.metadata.num_rows)
        frame = stored.read().to_pandas(ignore_metadata=True)
    except ArrowException as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from None
    return frame.set_axis(range(1, len(frame) + 1))


def _check_rows(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} has {rows:,} rows. The limit is {MAX_ROWS:,}.")


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return "" if cell is None else str(cell)


def _without_empty_rows(frame: pd.DataFrame) -> pd.DataFrame:
    empty: pd.Index = pd.RangeIndex(len(frame))
    for _, column in frame.items():
        cells = column if len(empty) == len(frame) else column.iloc[empty]
        blank = cells.isna()
        if cells.dtype == object or isinstance(cells.dtype, pd.StringDtype):
            text = cells.astype("str")
            blank |= text.eq("") | text.str.isspace()
        empty = empty[blank.to_numpy(dtype=bool)]
        if empty.empty:
            return frame
    return frame.iloc[pd.RangeIndex(len(frame)).delete(empty)]

"""From a file or a DataFrame to a table of cells, whatever the format."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..errors import InputError
from .delimited import read_delimited
from .files import MAX_BYTES, check_size, decode, read_bytes
from .header import locate
from .json_records import read_json
from .lock import check_lock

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
        from .workbook import read_workbook

        frame = read_workbook(data, name, wanted, sheet)
    elif suffix in JSON:
        frame = read_json(decode(data, name), name, lines=suffix != ".json")
    elif suffix in (".parquet", ".pq"):
        frame = _read_parquet(data, name)
    else:
        frame = read_delimited(data, name, wanted)
    return frame, Origin(name, hashlib.sha256(data).hexdigest(), locked)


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

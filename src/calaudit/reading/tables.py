"""From a file or a DataFrame to a table of cells, whatever the format."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from ..errors import InputError
from . import cells
from .delimited import read_delimited
from .files import MAX_BYTES, MAX_SLOW_BYTES, check_size, decode
from .header import locate, matches, name_key
from .json_records import read_json
from .loading import Loading, Upload
from .lock import check_lock

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
NOT_READ = {
    "YAML": ".yml .yaml", "TOML": ".toml", "XML": ".xml", "HTML": ".html .htm", "PDF": ".pdf",
    "a Word document": ".doc .docx", "an Apple Numbers file": ".numbers",
    "R data": ".rds .rdata .rda", "SPSS data": ".sav", "Stata data": ".dta",
    "NumPy data": ".npy .npz", "a pickle": ".pkl .pickle", "Feather": ".feather .arrow",
    "a database": ".db .sqlite .sqlite3", "a compressed archive": ".zip .gz .bz2 .xz .7z",
}  # fmt: skip
MAX_ROWS = 20_000_000


# Or a polars frame, which is not imported for this.
Source = str | Path | Upload | Loading | pd.DataFrame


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
    sheet: str | None = None
    header_row: int = 0  # Parquet, JSON and frames have no such row.

    @property
    def header(self) -> list[str]:
        return [str(name) for name in self.frame.columns]

    def column(self, name: str) -> pd.Series:
        return self.frame.iloc[:, locate(name, self.header, self.origin.name)]

    def checksums(self, most_cells: int) -> list[int]:
        """A number for each of the first rows, made from its cells in any order."""
        rows = self.frame.iloc[: most_cells // len(self.header)].to_numpy(dtype=object)
        return [zlib.crc32(ascii(sorted(map(str, row))).encode()) for row in rows]


def read_table(
    source: Source,
    wanted: Sequence[str] = (),
    sheet: str | None = None,
    numeric: Sequence[str] = (),
) -> Table:
    """Read one source. The wanted columns show which row is the header, and which sheet.

    The cells of `numeric` columns may come as floats in place of their text, which is quicker.
    """
    if isinstance(source, str | Path | Upload):
        source = Loading(source)
    if isinstance(source, Loading):
        table = _read_file(source, wanted, sheet, numeric)
    else:
        table = Table(_as_pandas(source), Origin("the table"))
    _check_rows(table.origin.name, len(table.frame))
    skipped = np.union1d(_empty_rows(table.frame), _headers_again(table, wanted))
    if len(skipped) == len(table.frame):
        raise InputError(
            f"{table.origin.name} has no rows below its header, so nothing is resolved."
        )
    if len(skipped):
        kept = np.delete(np.arange(len(table.frame)), skipped)
        return replace(table, frame=table.frame.iloc[kept])
    return table


def _as_pandas(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        named = [name for name in source.index.names if name and name not in source.columns]
        return source.reset_index(named) if named else source
    if type(source).__module__.startswith("polars") and hasattr(source, "lazy"):
        return _from_arrow(source.lazy().collect().to_arrow())
    raise InputError(
        f"Give a file's path, or a pandas or polars DataFrame, not a {type(source).__name__}."
    )


def _from_arrow(table: pyarrow.Table) -> pd.DataFrame:
    """Whole numbers with gaps stay whole, since a float would round a long id."""
    return table.to_pandas(ignore_metadata=True, integer_object_nulls=True)


def _read_file(
    file: Loading, wanted: Sequence[str], sheet: str | None, numeric: Sequence[str]
) -> Table:
    path, data = file.path, file.take()
    name, suffix, title = path.name, path.suffix.lower(), None
    for kind, suffixes in NOT_READ.items():
        if suffix in suffixes.split():
            raise InputError(f"{name} is {kind}, which calaudit does not read. Save it as CSV.")
    check_size(name, len(data), MAX_SLOW_BYTES if suffix in WORKBOOKS + JSON else MAX_BYTES)
    locked = not file.uploaded and check_lock(path, data)
    if not data or data.isspace():
        raise InputError(f"{name} is empty.")
    if suffix in WORKBOOKS:
        from .workbook import read_workbook

        frame, title = read_workbook(data, name, wanted, sheet)
    elif suffix in JSON:
        frame = read_json(decode(data, name), name, wanted, lines=suffix != ".json")
    elif suffix in (".parquet", ".pq"):
        frame = _read_parquet(data, name)
    else:
        frame = read_delimited(data, name, wanted, numeric)
    origin = Origin(name, file.sha256.result(), locked)
    return Table(frame, origin, title, frame.index[0] - 1 if len(frame) else 0)


def _read_parquet(data: bytes, name: str) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        stored = parquet.ParquetFile(io.BytesIO(data))
        _check_rows(name, stored.metadata.num_rows)
        frame = _from_arrow(stored.read())
    except pyarrow.ArrowException as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from None
    return frame.set_axis(range(1, len(frame) + 1))


def _check_rows(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} has {rows:,} rows. The limit is {MAX_ROWS:,}.")


def _empty_rows(frame: pd.DataFrame) -> np.ndarray:
    if frame.columns.empty:
        return np.arange(len(frame))
    empty = np.flatnonzero(cells.blank(frame.iloc[:, 0]))
    for place in range(1, frame.shape[1]):
        if len(empty):
            empty = empty[cells.blank(frame.iloc[empty, place])]
    return empty


def _headers_again(table: Table, wanted: Sequence[str]) -> np.ndarray:
    """The rows that repeat the header, as when one file has been pasted below another."""
    places = matches(wanted[0], table.header) if wanted else []
    if not places or table.frame.dtypes.iloc[places[0]].kind != "O":
        return np.arange(0)
    name = table.header[places[0]]
    spellings = [name, name.lower(), name.title(), name.upper(), "\ufeff" + name]
    rows = np.flatnonzero(table.frame.iloc[:, places[0]].isin(spellings))
    for place, name in enumerate(table.header):
        found = table.frame.iloc[rows, place].astype(cells.TEXT)
        rows = rows[cells.blank(found) | (found.map(name_key) == name_key(name)).to_numpy(bool)]
    return rows

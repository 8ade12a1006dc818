"""The files in a download. Nothing is unpacked to disk."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO

from calaudit.errors import InputError

from ..running.failures import MAX_UPLOAD

MAX_ENTRIES = 50_000
UTF8_FLAG = 0x800
DAMAGED = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


@dataclass(frozen=True)
class Entry:
    path: str
    size: int
    modified: list[int]  # The year, month, day, hour, minute and second.
    opener: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    @property
    def is_notebook(self) -> bool:
        """Browsers save a notebook as .ipynb.json or .ipynb.txt too."""
        return ".ipynb" in self.name.lower() and not self.is_zip

    def read(self) -> bytes:
        """Read at most one byte past the limit, whatever size the entry claims to have."""
        with self.opener() as file:
            return file.read(MAX_UPLOAD + 1)


def entries(source: Path) -> tuple[list[Entry], list[str]]:
    """List the files of a folder or a zip, and a line on each that cannot be taken."""
    if source.is_dir():
        paths = sorted(path for path in source.rglob("*") if path.is_symlink() or path.is_file())
        files = [_file(path, source) for path in paths if not path.is_symlink()]
        links = [path.relative_to(source) for path in paths if path.is_symlink()]
        return _wanted(files), [f"{link}: a link, which is not followed" for link in links]
    if not source.is_file():
        raise InputError(f"There is no file or folder {source}.")
    try:
        return zipped(zipfile.ZipFile(source)), []
    except DAMAGED as error:
        raise InputError(f"{source} cannot be read as a zip: {error}. Download it again.") from None


def zipped(archive: zipfile.ZipFile) -> list[Entry]:
    found = []
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & UTF8_FLAG:  # Python then reads code page 437. Most mean UTF-8.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        if not info.is_dir():
            path, opener = name.replace("\\", "/"), partial(archive.open, info)
            found.append(Entry(path, info.file_size, list(info.date_time), opener))
    return _wanted(found)


def inside(entry: Entry) -> list[Entry]:
    """List the files of a zip that a student uploaded."""
    found = zipped(zipfile.ZipFile(io.BytesIO(entry.read())))
    return [replace(inner, path=f"{entry.path}/{inner.path}") for inner in found]


def _file(path: Path, top: Path) -> Entry:
    details = path.stat()
    modified = list(datetime.fromtimestamp(details.st_mtime).timetuple()[:6])
    return Entry(
        path.relative_to(top).as_posix(), details.st_size, modified, lambda: path.open("rb")
    )


def _wanted(found: list[Entry]) -> list[Entry]:
    """Leave out what operating systems and Jupyter scatter about."""
    if len(found) > MAX_ENTRIES:
        raise InputError(f"The download has {len(found):,} files. The limit is {MAX_ENTRIES:,}.")
    litter = re.compile(r"(^|/)(__MACOSX|\.ipynb_checkpoints|\.DS_Store|\._[^/]*|Thumbs\.db)(/|$)")
    return [
        replace(e, path=unicodedata.normalize("NFC", e.path))
        for e in found
        if not litter.search(e.path)
    ]

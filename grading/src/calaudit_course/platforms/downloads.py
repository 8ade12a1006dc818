"""The files in a platform's download, and whose each is. Nothing is unpacked to disk."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO

from calaudit.errors import InputError
from calaudit.reading.files import decode

from ..course import ASSIGNMENT, NOTEBOOK
from ..running.failures import MAX_UPLOAD

MAX_ENTRIES = 50_000
CANVAS = re.compile(r"(?P<name>.*?)_(?P<late>(?i:late)_)?(?P<id>\d+)_(?P<attachment>\d+)_.+")
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*")
DAMAGED = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


@dataclass(frozen=True)
class Entry:
    path: str
    size: int
    modified: tuple[int, ...]
    opener: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        """At most one byte past the limit, whatever size the entry claims to have."""
        with self.opener() as file:
            return file.read(MAX_UPLOAD + 1)


@dataclass(frozen=True)
class Owner:
    id: str
    name: str
    late: bool = False
    attachment: int = 0  # Canvas numbers its uploads in order.


def entries(source: Path) -> tuple[list[Entry], list[str]]:
    """The files of a folder or a zip, and a line on each that cannot be taken."""
    if source.is_dir():
        paths = sorted(path for path in source.rglob("*") if path.is_symlink() or path.is_file())
        links = [
            f"{p.relative_to(source)}: a link, which is not followed"
            for p in paths
            if p.is_symlink()
        ]
        return _wanted([_file(path, source) for path in paths if not path.is_symlink()]), links
    if not source.is_file():
        raise InputError(f"There is no file or folder {source}.")
    try:
        return zipped(zipfile.ZipFile(source)), []
    except DAMAGED as error:
        raise InputError(f"{source} cannot be read as a zip: {error}. Download it again.") from None


def zipped(archive: zipfile.ZipFile) -> list[Entry]:
    found = []
    for info in archive.infolist():
        # Without this flag, Python reads a name as code page 437. Most tools mean UTF-8.
        name = (
            info.filename
            if info.flag_bits & 0x800 or info.filename.isascii()
            else decode(info.filename.encode("cp437"), "A name")
        )
        if not info.is_dir():
            found.append(
                Entry(
                    name.replace("\\", "/"),
                    info.file_size,
                    info.date_time,
                    partial(archive.open, info),
                )
            )
    return _wanted(found)


def inside(entry: Entry) -> list[Entry]:
    """The files of a zip that a student uploaded."""
    found = zipped(zipfile.ZipFile(io.BytesIO(entry.read())))
    return [replace(inner, path=f"{entry.path}/{inner.path}") for inner in found]


def owners(found: list[Entry]) -> list[Owner | None]:
    """Whose each file is: by the platform's naming or, in a plain folder, by its first name."""
    named = [_platform_owner(entry.path) for entry in found]
    if any(named):
        return named
    paths = [entry.path.split("/") for entry in found]
    # One folder around everything is a wrapper, unless it is itself one student's folder.
    while len({p[0] for p in paths}) == 1 and all(
        len(p) > 1 and not _is_lab_name(p[1]) for p in paths
    ):
        paths = [parts[1:] for parts in paths]
    return [_plain_owner(parts) for parts in paths]


def _platform_owner(path: str) -> Owner | None:
    for part in path.split("/"):
        if found := MOODLE.fullmatch(part):
            return Owner(found["id"][:40], found["name"])
    for part in reversed(path.split("/")):
        if found := CANVAS.fullmatch(part):
            return Owner(
                found["id"][:40], found["name"], bool(found["late"]), int(found["attachment"])
            )
    return None


def _plain_owner(parts: list[str]) -> Owner | None:
    name = parts[0] if len(parts) > 1 else parts[0].removesuffix(".ipynb")
    if ".." in parts or not name or _is_lab_name(name) or name == parts[-1] and len(parts) == 1:
        return None
    safe = re.sub(r"[^\w.@-]+", "-", name).strip(".-")[:60]
    # Two names that differ only in what was replaced must not share a folder.
    return Owner(
        safe if safe == name else f"{safe or 'student'}-{zlib.crc32(name.encode()):08x}", name
    )


def _is_lab_name(name: str) -> bool:
    """Is this the name of the work, such as week12.zip, and with no student number in it?"""
    generic = name.lower().startswith((ASSIGNMENT, NOTEBOOK, "untitled"))
    return generic and not re.search(r"\d{4}", name)


def _file(path: Path, top: Path) -> Entry:
    details = path.stat()
    modified = datetime.fromtimestamp(details.st_mtime).timetuple()[:6]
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

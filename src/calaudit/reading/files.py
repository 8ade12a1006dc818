"""Reading and writing files: within a size limit, and never over someone's work."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..errors import InputError

MAX_BYTES = 500_000_000
MAX_SLOW_BYTES = 50_000_000  # For the formats that are read cell by cell.
FORMULA_START = "[\\x00- \xa0]*[=+@-]"
# Dashes, or a signed number with its unit: -5%, +1.5e-3, -$1,200, +44 20 7946, -3 °C.
SIGNED = re.compile(r"\s*(-+|[+-]\s?[$£€]?[.,]?\d([\w\s.,:%°$£€]|(?<=\d[eE])[+-])*)\s*")


def check_size(name: str, size: int, limit: int = MAX_BYTES) -> None:
    """Refuse a file that has more bytes than the limit."""
    if size > limit:
        raise InputError(f"{name} is over {limit / 1e6:,.0f} MB, the limit for such a file.")


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """Read a file, unless it is missing or too large."""
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    check_size(str(path), path.stat().st_size, limit)
    return path.read_bytes()


def files_under(folder: Path) -> dict[str, Path]:
    """List a folder's files by their relative names, without hidden files and caches."""
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path
        for name, path in found.items()
        if not any(part.startswith((".", "~$", "__pycache__")) for part in name.parts)
    }


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """Turn a file's bytes into text."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{name} cannot be read with --encoding {encoding}: {error}") from None
    from bs4 import UnicodeDammit  # It is slow to import, and most tables are plain ASCII.

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def check_free(path: Path, replaceable: Callable[[bytes], bool]) -> None:
    """Refuse a path that holds a file, unless that file's content says it may be replaced."""
    if path.exists() and not (path.is_file() and replaceable(path.read_bytes())):
        raise InputError(
            f"{path} already exists, and may be your own work, so nothing was written. "
            "Move it, or choose another name."
        )


def write_new(
    path: Path, content: str | bytes, replaceable: Callable[[bytes], bool] = lambda old: False
) -> None:
    """Write a file, unless another is there that differs from it and is not `replaceable`."""
    data = content.encode() if isinstance(content, str) else content
    check_free(path, lambda old: old == data or replaceable(old))
    write(path, data)


def write(path: Path, content: str | bytes) -> None:
    """Write the whole file or none of it, with the same line ends on every system."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content.encode() if isinstance(content, str) else content)
    partial.replace(path)


def read_stored(path: Path, consequence: str = "") -> Any:
    """Read one of calaudit's own JSON files. A damaged one is refused, with the consequence."""
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged{consequence}: {error}.") from None


def json_text(value: Any) -> str:
    """Write a value as strict, indented JSON."""
    return json.dumps(value, indent=2, allow_nan=False) + "\n"


def spreadsheet_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(cell, str) or not re.match(FORMULA_START, cell):
        return cell
    return cell if SIGNED.fullmatch(cell) else f"'{cell}"

"""Locks: a manifest of SHA-256 hashes shows that files have not changed since it was written."""

import hashlib
from collections.abc import Container
from pathlib import Path
from typing import Any

from ..errors import InputError
from .files import files_under, json_text, read_bytes, read_stored, write

MANIFEST = "manifest.json"
FORMAT = 1


def fingerprint(data: bytes) -> str:
    """Give a file's SHA-256. Text is hashed with LF line ends, because git may convert them."""
    text = b"\0" not in data[:8000]  # git's own test.
    return hashlib.sha256(data.replace(b"\r\n", b"\n") if text else data).hexdigest()


def manifest_text(files: dict[str, str], kind: str = "lock", **more: Any) -> str:
    """Write out a manifest of these files and their hashes."""
    files = dict(sorted(files.items()))
    return json_text({"format": FORMAT, "calaudit": kind, **more, "files": files})


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """Read the folder's manifest. Give None where it has none, or it is another program's."""
    path = folder / MANIFEST
    if not path.is_file():
        return None
    stored = read_stored(path, ", so its lock cannot be checked")
    if not isinstance(stored, dict) or "calaudit" not in stored:
        return None
    if stored.get("format") != FORMAT or not isinstance(stored.get("files"), dict):
        raise InputError(f"{path} is not a manifest of format {FORMAT}. Try a newer calaudit.")
    return stored


def lock(path: str | Path) -> list[str]:
    """Lock a folder's files, or one file, and return their names. A broken lock is not renewed.

    >>> calaudit.lock.lock("plan.toml")
    """
    path = Path(path)
    folder = path if path.is_dir() else path.parent
    manifest = read_manifest(folder)
    if manifest is None and (folder / MANIFEST).exists():
        raise InputError(f"{folder / MANIFEST} belongs to another program. Use another folder.")
    earlier = manifest or {"calaudit": "lock", "files": {}}
    if earlier["calaudit"] != "lock":
        raise InputError(f"{folder} holds a report, which its manifest already covers.")
    if changed := changes(folder, earlier["files"]):
        raise InputError(
            f"{folder} is already locked, and {', '.join(changed)}. To lock it afresh, delete "
            f"{folder / MANIFEST}. A plan changed after the outcomes are known is exploratory."
        )
    names = unlisted(folder) if path.is_dir() else [path.name]
    if not names:
        raise InputError(f"{folder} holds no files to lock.")
    hashes = {name: fingerprint(read_bytes(folder / name)) for name in names}
    write(folder / MANIFEST, manifest_text(earlier["files"] | hashes))
    return names


def verify(path: str | Path) -> list[str]:
    """Check every file that the folder's manifest lists, and return their names.

    >>> calaudit.lock.verify("archives/lecture")
    """
    path = Path(path)
    folder = path.parent if path.is_file() else path
    manifest = read_manifest(folder)
    if manifest is None or (path.is_file() and path.name not in [MANIFEST, *manifest["files"]]):
        raise InputError(f"{path} is not locked: no calaudit {MANIFEST} lists it.")
    if changed := changes(folder, manifest["files"]):
        raise InputError(f"{folder} does not match its lock: {', '.join(changed)}.")
    return list(manifest["files"])


def check_lock(path: Path, data: bytes) -> bool:
    """Say whether a file is locked. A file that differs from the manifest beside it is refused."""
    listed = (read_manifest(path.parent) or {"files": {}})["files"]
    # Windows and macOS open RACES.CSV as races.csv, so compare the files, not their names.
    paths = {name: path.parent / name for name in listed}
    name = next((n for n, other in paths.items() if other.exists() and other.samefile(path)), None)
    if name and listed[name] != fingerprint(data):
        raise InputError(
            f"{path} has changed since it was locked: its SHA-256 no longer matches {MANIFEST}. "
            "Restore the original. Saving from a spreadsheet counts as a change."
        )
    return name is not None


def changes(folder: Path, listed: dict[str, str]) -> list[str]:
    """Describe each listed file that is missing or has changed."""
    found = []
    for name, expected in listed.items():
        if not (folder / name).is_file():
            found.append(f"{name} is missing")
        elif fingerprint(read_bytes(folder / name)) != expected:
            found.append(f"{name} has changed")
    return found


def unlisted(folder: Path, listed: Container[str] = ()) -> list[str]:
    """Name the folder's files that are not among the listed ones."""
    return [name for name in files_under(folder) if name != MANIFEST and name not in listed]

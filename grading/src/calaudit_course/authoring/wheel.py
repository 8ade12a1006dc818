"""A course's wheel: the code of calaudit, with that course's own notebooks and archives."""

import hashlib
import io
import zipfile
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

import calaudit
from calaudit.reading.files import files_under

DATA = "calaudit/data/"
METADATA = ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE")


@dataclass(frozen=True)
class Wheel:
    """A wheel file, by its name and its bytes."""

    name: str
    content: bytes

    def code(self) -> dict[str, bytes]:
        """Give its files, without the course's data and without the list of all the files."""
        return {
            name: content
            for name, content in unzipped(self.content).items()
            if not name.startswith(DATA) and not name.endswith(".dist-info/RECORD")
        }

    def digest(self) -> str:
        """Hash the code alone, which stays the same when a notebook is released again."""
        return hashlib.sha256(repr(sorted(self.code().items())).encode()).hexdigest()

    def unpack(self, folder: Path) -> None:
        """Extract the wheel. Put the folder first on Python's path to import calaudit from it."""
        zipfile.ZipFile(io.BytesIO(self.content)).extractall(folder)

    def carrying(self, kit: dict[str, bytes]) -> "Wheel":
        """Make a wheel of the same code, with the files of a student's folder as its data."""
        data = {
            DATA + (name if name.startswith("archives/") else f"labs/{name}"): content
            for name, content in kit.items()
        }
        held = {name: old for name, old in unzipped(self.content).items() if name.startswith(DATA)}
        return self if data == held else _built(self.name, self.code() | data)


def installed_wheel() -> Wheel:
    """Make a wheel of the running calaudit, whether that was installed or is a checkout."""
    package, installed = Path(calaudit.__file__).parent, distribution("calaudit")
    files = {
        f"calaudit/{name}": path.read_bytes()
        for name, path in files_under(package).items()
        if not name.startswith(("data/", "course/"))  # The second is calaudit-course's.
    }
    for name in METADATA:
        if text := installed.read_text(name):
            files[f"calaudit-{installed.version}.dist-info/{name}"] = text.encode()
    return _built(f"calaudit-{installed.version}-py3-none-any.whl", files)


def zipped(files: dict[str, bytes]) -> bytes:
    """Make a zip with no dates in it, so that the same files always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16  # A plain file that everyone can read.
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unzipped(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def _built(name: str, files: dict[str, bytes]) -> Wheel:
    """Make a wheel, which is a zip that ends with a RECORD of each file's hash and size."""
    record = name.removesuffix("-py3-none-any.whl") + ".dist-info/RECORD"
    lines = []
    for path, content in files.items():
        digest = urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        field = f'"{path}"' if "," in path else path
        lines.append(f"{field},sha256={digest},{len(content)}\n")
    return Wheel(name, zipped(files | {record: "".join([*lines, f"{record},,\n"]).encode()}))

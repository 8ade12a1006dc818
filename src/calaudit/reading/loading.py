"""Loading a file in the background. This needs no pandas, so it can go on while that imports."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .files import read_bytes


@dataclass(frozen=True)
class Upload:
    """A file's content, where there is no path to it."""

    name: str
    data: bytes


class Loading:
    """A file that is being read, and then hashed."""

    def __init__(self, file: str | Path | Upload) -> None:
        self.uploaded = isinstance(file, Upload)
        self.path = Path(file.name) if isinstance(file, Upload) else Path(file).expanduser()
        beside = ThreadPoolExecutor(1)
        data = self._data = beside.submit(
            lambda: file.data if isinstance(file, Upload) else read_bytes(self.path)
        )
        self.sha256 = beside.submit(lambda: hashlib.sha256(data.result()).hexdigest())
        beside.shutdown(wait=False)

    def take(self) -> bytes:
        """Hand over the content, once, so that a large file need not stay in memory."""
        data = self._data.result()
        del self._data
        return data

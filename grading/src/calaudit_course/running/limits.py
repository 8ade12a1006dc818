"""Limits on a running notebook: its time, its memory and its output."""

import json
import os
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

MAX_PROCESSES = 64
CELL_TEXT, CELL_BYTES, NOTEBOOK_BYTES = 20_000, 1_000_000, 10_000_000
SMALL = 200  # A result this short always gets through, since it may be a test's marks.
CUT = "\n[Output cut here: it passed the limit for grading.]\n"


class Watchdog(threading.Thread):
    """Ends a kernel and all that it started, once it passes a limit or `stop` is set."""

    def __init__(
        self, pid: int, folder: Path, seconds: float, memory: float, stop: threading.Event
    ) -> None:
        super().__init__(daemon=True)
        self.kernel, self.folder, self.memory, self.stop = psutil.Process(pid), folder, memory, stop
        self.deadline = time.monotonic() + seconds
        self.finished = threading.Event()
        self.status: str | None = None

    def run(self) -> None:
        while not self.status and not self.finished.wait(0.2):
            family = self._family()
            if self.stop.is_set() or time.monotonic() > self.deadline:
                self.status = "timeout"
            elif len(family) > MAX_PROCESSES or self._bytes(family) > self.memory:
                self.status = "memory"
        if self.status:
            for process in self._family():
                with suppress(psutil.Error):
                    process.kill()

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [*self.kernel.children(recursive=True), self.kernel]
        return []

    def _bytes(self, family: list[psutil.Process]) -> int:
        """Memory in use, with the files in the one real folder that the kernel can write to."""
        total = 0
        for process in family:
            with suppress(psutil.Error):
                total += process.memory_info().rss
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(OSError):
                    total += 4096 + Path(folder, name).lstat().st_size
        return total


class OutputBudget:
    """Trims the kernel's messages as they arrive, so that a flood is never kept."""

    def __init__(self) -> None:
        self.text: Counter[int] = Counter()
        self.size: Counter[int] = Counter()
        self.cut: set[int] = set()

    def admit(self, message: dict[str, Any], cell: int) -> bool:
        kind, content = message["msg_type"], message["content"]
        if kind == "error":
            content["evalue"] = content["evalue"][:1000]
            content["traceback"] = [line[:2000] for line in content["traceback"][-20:]]
        elif kind == "stream":
            room = CELL_TEXT - self.text[cell]
            if room <= 0:
                return False
            self.text[cell] += len(content["text"])
            if len(content["text"]) >= room:
                content["text"] = content["text"][:room] + CUT
        elif "data" not in content:
            return True
        size = len(json.dumps(content, default=str))
        fits = self.size[cell] + size <= CELL_BYTES and self.size.total() + size <= NOTEBOOK_BYTES
        decisive = kind == "error" or (kind == "execute_result" and size < SMALL)
        if fits or (decisive and self.size[cell] < 2 * CELL_BYTES):
            self.size[cell] += size
            return True
        first = cell not in self.cut
        self.cut.add(cell)
        message["msg_type"] = message["header"]["msg_type"] = "stream"
        message["content"] = {"name": "stdout", "text": CUT}
        return first

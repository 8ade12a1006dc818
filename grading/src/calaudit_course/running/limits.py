"""The limits on one submission, and the watchdog that holds a process to them."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from traitlets import Bool, Float
from traitlets.config import Configurable

MAX_PROCESSES = 64


class Run(Configurable):
    """The settings that a course's nbgrader_config.py gives as `c.Run`."""

    timeout = Float(20, allow_none=True, help="Seconds for a cell or a test.").tag(config=True)
    notebook_seconds = Float(120).tag(config=True)
    memory_mb = Float(2000).tag(config=True)
    isolate = Bool(True, help="Run student code under bubblewrap, or refuse.").tag(config=True)

    @property
    def cell_seconds(self) -> float | None:
        """The limit on one cell. As in nbgrader, None, 0 or -1 turns it off."""
        return self.timeout if self.timeout and self.timeout > 0 else None


class Watchdog(threading.Thread):
    """Ends a process and all that it started, once it passes a limit or `stop` is set."""

    def __init__(self, pid: int, folder: Path, memory_mb: float, stop: threading.Event) -> None:
        super().__init__(daemon=True)
        self.process, self.folder, self.stop = psutil.Process(pid), folder, stop
        self.family = {self.process}
        self.memory = memory_mb * 1e6
        self.deadline: float | None = None
        self.finished = threading.Event()
        self.status: str | None = None

    def allow(self, seconds: float | None) -> None:
        self.deadline = None if seconds is None else time.monotonic() + seconds

    def run(self) -> None:
        checks = 0
        while not self.status and not self.finished.wait(0.2):
            if checks % 5 == 0:  # This reads every process on the machine, so do it less often.
                self._find_family()
            checks += 1
            deadline = self.deadline
            if self.stop.is_set() or (deadline and time.monotonic() > deadline):
                self.status = "timeout"
            elif len(self.family) > MAX_PROCESSES or self._bytes() > self.memory:
                self.status = "memory"
        self._find_family()
        for process in self.family:
            with suppress(psutil.Error):
                process.kill()

    def _find_family(self) -> None:
        """Add any new children. Those seen before are kept, as one may outlive its parent."""
        self.family = {process for process in self.family if process.is_running()}
        with suppress(psutil.Error):
            self.family.update(self.process.children(recursive=True))

    def _bytes(self) -> int:
        """Add up the memory in use, with the files in the folder that it works in."""
        total = 0
        for process in self.family:
            with suppress(psutil.Error):
                total += process.memory_info().rss
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(OSError):
                    total += 4096 + Path(folder, name).lstat().st_size
        return total

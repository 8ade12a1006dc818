"""The processes of a grading run: a fresh Python for each student, and one chart converter."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..authoring.wheel import Wheel
from . import sandbox
from .failures import FailedRun
from .limits import Run, Watchdog

INSIDE = "calaudit_inside"  # The name under which the folder `inside` is copied.
MAX_MESSAGE = 20_000_000
CHARTS_KEPT = 256
CANNOT_DRAW = "The chart converter stopped. It cannot run under `ulimit -v`."


@dataclass
class Process:
    """A watched Python that does as it is asked. `inside/channel.py` is the other end."""

    popen: subprocess.Popen
    watchdog: Watchdog

    def do(self, action: str, answer: Callable[[Any], Any] | None = None, **details: Any) -> Any:
        """Return the action's result. `answer` replies to any question that comes first."""
        message = self._exchange({"action": action, "details": details})
        while answer and "question" in message:
            message = self._exchange({"answer": answer(message["question"])})
        return message["result"]

    def _exchange(self, message: dict[str, Any]) -> dict[str, Any]:
        assert self.popen.stdin and self.popen.stdout
        try:
            self.popen.stdin.write(json.dumps(message).encode() + b"\n")
            self.popen.stdin.flush()
            return json.loads(self.popen.stdout.readline(MAX_MESSAGE))
        except (OSError, ValueError):
            raise FailedRun(self.watchdog.status or "kernel-died") from None


@dataclass
class Launcher:
    """Starts processes that import the course's own calaudit, within the course's limits."""

    library: Path
    limits: Run
    stop: threading.Event = field(default_factory=threading.Event)

    def install(self, wheel: Wheel) -> None:
        wheel.unpack(self.library)
        shutil.copytree(Path(__file__).with_name("inside"), self.library / INSIDE)
        compileall.compile_dir(self.library, quiet=2)  # Once, and not in every student's Python.

    @contextmanager
    def start(self, module: str, data: list[Path]) -> Iterator[Process]:
        command = [sys.executable, "-m", module]
        variables = sandbox.environment() | {"PYTHONPATH": str(self.library)}
        with tempfile.TemporaryDirectory(prefix="calaudit-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            if self.limits.isolate:
                command = sandbox.command(data, self.library) + command
            else:
                variables = os.environ | variables
                for entry in data:
                    (shutil.copytree if entry.is_dir() else shutil.copy)(entry, folder / entry.name)
            pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
            popen = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=nowhere,
                cwd=folder,
                env=variables,
                start_new_session=True,  # Ctrl+C is for the grader, which then ends this.
            )
            watchdog = Watchdog(popen.pid, folder, self.limits.memory_mb, self.stop)
            watchdog.start()
            try:
                yield Process(popen, watchdog)
            finally:
                watchdog.finished.set()
                watchdog.join()
                with suppress(OSError):
                    popen.communicate(timeout=5)


class Converter:
    """Draws the charts of the whole class. Equal charts, such as the given ones, are drawn once."""

    def __init__(self, launcher: Launcher) -> None:
        self.launcher, self.busy, self.running = launcher, threading.Lock(), ExitStack()
        self.process: Process | None = None
        self._drawn = lru_cache(CHARTS_KEPT)(self._draw)

    def convert(self, question: dict[str, Any]) -> dict[str, Any]:
        with self.busy:
            return self._drawn(json.dumps(question))

    def close(self) -> None:
        self.process = None
        self.running.close()

    def _draw(self, question: str) -> dict[str, Any]:
        if self.process:
            with suppress(FailedRun):  # Earlier charts may be to blame, so try a new process too.
                return self._ask(self.process, question)
        start = self.launcher.start(f"{INSIDE}.converter", data=[])
        self.process = self.running.enter_context(start)
        try:
            return self._ask(self.process, question)
        except FailedRun as failure:
            if failure.status == "kernel-died":
                raise FailedRun("error", CANNOT_DRAW) from None
            raise FailedRun(failure.status, "It was drawing a chart.") from None

    def _ask(self, process: Process, question: str) -> dict[str, Any]:
        process.watchdog.allow(self.launcher.limits.cell_seconds)
        try:
            return process.do("convert", **json.loads(question))
        except FailedRun:
            self.close()
            raise
        finally:
            process.watchdog.allow(None)

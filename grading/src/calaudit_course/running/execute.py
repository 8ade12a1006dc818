"""Run one notebook: in a folder of its own, isolated, and within the limits."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from jupyter_client import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader.preprocessors import Execute
from traitlets import Bool, Float, Instance, List, default

from ..step import CourseStep, is_test
from . import sandbox
from .failures import FailedRun
from .limits import OutputBudget, Watchdog

LAUNCH = (
    "import sys; sys.modules.update(dict.fromkeys({})); "
    "from ipykernel import kernelapp; kernelapp.launch_new_instance()"
)


class Kernel(AsyncKernelManager):
    """Starts this Python, whatever kernel the notebook or the machine names."""

    launcher: List[str] = List()

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        return [*self.launcher, "-f", self.connection_file, "--HistoryManager.enabled=False"]


class Run(CourseStep, Execute):
    notebook_seconds = Float(120).tag(config=True)
    memory_mb = Float(2000).tag(config=True)
    isolate = Bool(help="Run student code under bubblewrap.").tag(config=True)
    unloaded: List[str] = List(help="Optional modules that the kernel is spared from importing.")
    stop = Instance(threading.Event, ())

    @default("isolate")
    def _where_possible(self) -> bool:
        """nbgrader's own autograde has no flag for this. `grade` always says which it wants."""
        if obstacle := sandbox.obstacle():
            self.log.warning("Student code is NOT isolated: %s", obstacle)
        return not obstacle

    def preprocess(
        self, nb: NotebookNode, resources: dict, km: Any = None
    ) -> tuple[NotebookNode, dict]:
        source = self.course.source(resources["nbgrader"]["assignment"])
        data = [p for p in source.iterdir() if p.suffix != ".ipynb" and not p.name.startswith(".")]
        self.nb, self.budget = nb, OutputBudget()
        self.record_timing = self.store_widget_state = False
        self.reset_execution_trackers()
        with tempfile.TemporaryDirectory(prefix="calaudit-", ignore_cleanup_errors=True) as name:
            self._run(nb, Path(name), data)
        return nb, resources

    def _run(self, nb: NotebookNode, folder: Path, data: list[Path]) -> None:
        launcher = [sys.executable, "-c", LAUNCH.format(self.unloaded)]
        if self.isolate:
            launcher = sandbox.command(data, folder) + launcher
        else:
            for entry in data:
                (shutil.copytree if entry.is_dir() else shutil.copy)(entry, folder / entry.name)
        self.km = kernel = Kernel(launcher=launcher, connection_file=str(folder / "kernel.json"))
        if self.isolate:  # With no network, the kernel is reached by files and stopped by message.
            kernel.transport, kernel.ip = "ipc", str(folder / "socket")
            kernel.kernel_spec.interrupt_mode = "message"  # type: ignore[union-attr]
        variables = sandbox.environment() if self.isolate else os.environ | sandbox.environment()
        self.start_new_kernel(
            cwd=folder, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        pid = kernel.provisioner.pid  # type: ignore[union-attr]
        watchdog = Watchdog(pid, folder, self.notebook_seconds, self.memory_mb * 1e6, self.stop)
        watchdog.start()
        try:
            with self.setup_kernel(cleanup_kc=True):
                for index, cell in enumerate(nb.cells):
                    # A later cell could print a test from the history.
                    self.execute_cell(cell, index, store_history=not is_test(cell))
        except (DeadKernelError, CellTimeoutError, RuntimeError) as error:
            if not watchdog.status and not isinstance(error, DeadKernelError | CellTimeoutError):
                raise
            own = "timeout" if isinstance(error, CellTimeoutError) else "kernel-died"
            raise FailedRun(watchdog.status or own) from None
        finally:
            watchdog.finished.set()
        if watchdog.status:
            raise FailedRun(watchdog.status)

    def process_message(
        self, msg: dict[str, Any], cell: NotebookNode, cell_index: int
    ) -> NotebookNode | None:
        if msg["msg_type"].startswith("comm") or not self.budget.admit(msg, cell_index):
            return None
        return super().process_message(msg, cell, cell_index)

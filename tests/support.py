"""What the tests share, apart from their fixtures."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from calaudit.reading.files import write
from calaudit.synthetic import forecaster

ROOT = Path(__file__).parents[1]


def need(present, reason):
    """Skip where a tool is missing. `.ci/run` installs every tool, so there a gap is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CALAUDIT_FULL_RUN") else pytest.skip)(reason)


@contextmanager
def serving(words, home, monkeypatch):
    """Start JupyterLab through a calaudit command, and give its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    write(
        home / "jupyter_server_config.py",
        "c.LabApp.open_browser = c.ServerApp.open_browser = False",
    )
    settings = home / "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    write(settings, '{"windowingMode": "none"}')  # Draw every cell, so that each can be found.
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("JUPYTER_PORT", str(port))
    monkeypatch.setenv("JUPYTER_TOKEN", "test")
    with psutil.Popen(
        [sys.executable, "-m", "calaudit", *words], stderr=subprocess.DEVNULL
    ) as server:
        try:
            for _ in range(1800):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                assert server.poll() is None, "The server ended before it listened."
                time.sleep(0.1)
            else:
                pytest.fail("The server did not listen within three minutes.")
            yield f"http://127.0.0.1:{port}"
        finally:
            for process in [*server.children(recursive=True), server]:
                with suppress(psutil.Error):
                    process.kill()


def arrays(n, seed=0, decimals=15, **faults):
    """A synthetic forecaster's probabilities and outcomes."""
    made = forecaster(n, seed=seed, **faults)
    return made.probability.to_numpy().round(decimals), made.outcome.to_numpy()


def archive(*cells):
    """Synthetic cases. Each cell is (condition, stated, cases, successes)."""
    rows = [(c, p, int(i < k)) for c, p, n, k in cells for i in range(n)]
    return pd.DataFrame(rows, columns=["condition", "probability", "outcome"])
